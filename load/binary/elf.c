/* NPU ELFs: one stream, or a whole design. The patch ops remain, so relocations are not needed. */
#include "load/binary/product.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAME = 256 };

struct elf_reader {
    struct product *product;
    Elf *elf;
    size_t names, sections;
    size_t *stream_of; /* by section: 1 + the index of the stream that it holds, or 0 */
    struct findings *findings;
};

struct elf_section {
    Elf_Scn *handle;
    GElf_Shdr header;
    const char *name;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

static bool refuse_damage(const struct elf_reader *reader)
{
    const char *cause = elf_errmsg(0);
    return refuse_input(
        reader->findings, file_origin(reader->findings->arena, reader->product->file),
        "the ELF is truncated or damaged: %s", cause ? cause : "its sections are missing");
}

static bool section_at(const struct elf_reader *reader, size_t index, struct elf_section *section)
{
    section->handle = elf_getscn(reader->elf, index);
    section->name = gelf_getshdr(section->handle, &section->header)
                        ? elf_strptr(reader->elf, reader->names, section->header.sh_name)
                        : NULL;
    return section->name != NULL;
}

static const char *copy_name(const struct elf_reader *reader, const char *name, size_t length)
{
    return arena_strndup(reader->findings->arena, name, strnlen(name, MIN(length, MAX_NAME)));
}

static bool section_words(const struct elf_reader *reader, const struct elf_section *section,
                          struct word_span *span)
{
    return product_part(reader->product, copy_name(reader, section->name, MAX_NAME),
                        section->header.sh_offset, section->header.sh_size, 0, span,
                        reader->findings);
}

/* A note is three words, its owner "XRT", and here the partition's width. */
static bool read_width(struct elf_reader *reader, const struct elf_section *section)
{
    enum { WIDTH_WORD = 4 };
    struct word_span note;
    if (strcmp(section->name, ".note.xrt.configuration") != 0)
        return true;
    if (!section_words(reader, section, &note))
        return false;
    reader->product->is_full_elf = true;
    reader->product->columns = note.count > WIDTH_WORD ? note.words[WIDTH_WORD] : 0;
    return true;
}

static bool read_code(struct elf_reader *reader, const struct elf_section *section)
{
    struct product *product = reader->product;
    struct word_span span;
    if (g_str_has_prefix(section->name, ".ctrltext")) {
        if (!section_words(reader, section, &span) ||
            !read_stream(product, &span, reader->findings))
            return false;
        product->streams.items[product->streams.count - 1].section =
            copy_name(reader, section->name, MAX_NAME);
        reader->stream_of[elf_ndxscn(section->handle)] = product->streams.count;
    } else if (g_str_has_prefix(section->name, ".pdi.")) {
        if (!section_words(reader, section, &span) || !read_pdi(product, &span, reader->findings))
            return false;
        const char *id = copy_name(reader, section->name + strlen(".pdi."), MAX_NAME);
        product_name_pdi(product, (uint32_t)strtoul(id, NULL, 10), reader->findings->arena);
    }
    return true;
}

/* .ctrldata.N belongs to .ctrltext.N. */
static bool read_packets(struct elf_reader *reader, const struct elf_section *section)
{
    const size_t prefix = strlen(".ctrldata");
    if (!g_str_has_prefix(section->name, ".ctrldata"))
        return true;
    VEC_FOR (stream, reader->product->streams)
        if (strcmp(stream->section + prefix, section->name + prefix) == 0)
            return section_words(reader, section, &stream->packets) &&
                   check_control_packets(&stream->packets, reader->findings);
    return true;
}

static const char *symbol_name(const struct elf_reader *reader, size_t table, size_t index,
                               GElf_Sym *symbol)
{
    struct elf_section symbols;
    if (index > INT_MAX || !section_at(reader, table, &symbols) ||
        !gelf_getsym(elf_getdata(symbols.handle, NULL), (int)index, symbol))
        return NULL;
    return elf_strptr(reader->elf, symbols.header.sh_link, symbol->st_name);
}

/* "_Z4mainPc" is main. */
static const char *demangle(const struct elf_reader *reader, const char *name)
{
    const char *copy = copy_name(reader, name, MAX_NAME);
    char *rest;
    size_t length = g_str_has_prefix(copy, "_Z") ? strtoul(copy + 2, &rest, 10) : 0;
    return length ? copy_name(reader, rest, length) : copy;
}

/* A group's symbol is a runtime sequence, whose section index is its kernel's symbol. */
static bool read_group(struct elf_reader *reader, const struct elf_section *section)
{
    if (section->header.sh_type != SHT_GROUP)
        return true;
    GElf_Sym symbol;
    size_t table = section->header.sh_link;
    const char *sequence = symbol_name(reader, table, section->header.sh_info, &symbol);
    const char *kernel = sequence ? symbol_name(reader, table, symbol.st_shndx, &symbol) : NULL;
    struct word_span members;
    if (!kernel)
        return refuse_damage(reader);
    if (!section_words(reader, section, &members))
        return false;
    for (size_t i = 1; i < members.count; i++) {
        size_t index =
            members.words[i] < reader->sections ? reader->stream_of[members.words[i]] : 0;
        struct product_stream *stream = index ? &reader->product->streams.items[index - 1] : NULL;
        if (stream && !stream->kernel) {
            stream->kernel = demangle(reader, kernel);
            stream->sequence = copy_name(reader, sequence, MAX_NAME);
        }
    }
    return true;
}

static bool each_section(struct elf_reader *reader,
                         bool (*read)(struct elf_reader *, const struct elf_section *))
{
    for (size_t i = 1; i < reader->sections; i++) {
        struct elf_section section;
        if (!section_at(reader, i, &section))
            return refuse_damage(reader);
        if (!read(reader, &section))
            return false;
    }
    return true;
}

bool read_elf(struct product *product, struct findings *findings)
{
    const struct input_file *file = product->file;
    const struct origin *origin = file_origin(findings->arena, file);
    /* Otherwise libelf would swap bytes in place, or set up any number of sections. */
    const Elf32_Ehdr *header = (const Elf32_Ehdr *)file->bytes;
    if (file->size < sizeof *header || header->e_ident[EI_CLASS] != ELFCLASS32 ||
        header->e_ident[EI_DATA] != ELFDATA2LSB || header->e_shnum == 0)
        return refuse_input(findings, origin,
                            "expected the header of a 32-bit little-endian ELF with sections");
    if (!decompress_elf(product, findings))
        return false;
    file = product->file;
    elf_version(EV_CURRENT);
    elf_errno();
    g_autoptr(Elf) elf = elf_memory((char *)file->bytes, file->size);
    struct elf_reader reader = {product, elf, .findings = findings};
    if (!elf || elf_getshdrnum(elf, &reader.sections) != 0 || reader.sections == 0 ||
        elf_getshdrstrndx(elf, &reader.names) != 0)
        return refuse_damage(&reader);
    reader.stream_of = ARENA_ARRAY(findings->arena, size_t, reader.sections);
    if (!each_section(&reader, read_width) || !each_section(&reader, read_code) ||
        !each_section(&reader, read_packets) || !each_section(&reader, read_group))
        return false;
    return product->streams.count > 0 ||
           refuse_input(findings, origin, "the ELF has no .ctrltext section, so no instructions");
}
