/* ELFs whose sections aiebu has compressed. They are rare, so libzstd is loaded only for them. */
#include "load/binary/product.h"

#include <dlfcn.h>
#include <elf.h>
#include <string.h>

enum { COMPRESSED_BY_ZSTD = 2 };

typedef size_t zstd_decompressor(void *to, size_t room, const void *from, size_t size);

static Elf32_Shdr section_header(const uint8_t *bytes, size_t index)
{
    Elf32_Shdr section;
    memcpy(&section, bytes + ((const Elf32_Ehdr *)bytes)->e_shoff + index * sizeof section,
           sizeof section);
    return section;
}

/* False if the section is not compressed, or lies outside the file; the reader then refuses it. */
static bool read_prefix(const struct input_file *file, Elf32_Shdr section, Elf32_Chdr *prefix)
{
    if (!(section.sh_flags & SHF_COMPRESSED) || section.sh_size < sizeof *prefix ||
        (uint64_t)section.sh_offset + section.sh_size > file->size)
        return false;
    memcpy(prefix, file->bytes + section.sh_offset, sizeof *prefix);
    return true;
}

/* Each section's contents go after the end of the old file, and its header is made to say so. */
static bool expand_sections(const struct input_file *file, uint8_t *bytes,
                            zstd_decompressor *decompress)
{
    const Elf32_Ehdr *header = (const Elf32_Ehdr *)file->bytes;
    size_t end = file->size;
    for (size_t i = 0; i < header->e_shnum; i++) {
        Elf32_Shdr section = section_header(file->bytes, i);
        Elf32_Chdr prefix;
        if (!read_prefix(file, section, &prefix))
            continue;
        if (prefix.ch_type != COMPRESSED_BY_ZSTD ||
            decompress(bytes + end, prefix.ch_size, file->bytes + section.sh_offset + sizeof prefix,
                       section.sh_size - sizeof prefix) != prefix.ch_size)
            return false;
        section.sh_flags &= ~(Elf32_Word)SHF_COMPRESSED;
        section.sh_offset = (Elf32_Off)end;
        section.sh_size = prefix.ch_size;
        memcpy(bytes + header->e_shoff + i * sizeof section, &section, sizeof section);
        end += prefix.ch_size;
    }
    return true;
}

static uint64_t expanded_size(const struct input_file *file)
{
    const Elf32_Ehdr *header = (const Elf32_Ehdr *)file->bytes;
    uint64_t size = file->size;
    Elf32_Chdr prefix;
    if (header->e_shoff + (uint64_t)header->e_shnum * sizeof(Elf32_Shdr) <= file->size)
        for (size_t i = 0; i < header->e_shnum; i++)
            size += read_prefix(file, section_header(file->bytes, i), &prefix) ? prefix.ch_size : 0;
    return size;
}

bool decompress_elf(struct product *product, struct findings *findings)
{
    const struct input_file *file = product->file;
    const struct origin *origin = file_origin(findings->arena, file);
    uint64_t size = expanded_size(file);
    if (size == file->size)
        return true;
    if (size > MAX_FILE_BYTES)
        return refuse_input(findings, origin, "decompressed, this ELF is over the limit of %d MiB",
                            MAX_FILE_BYTES >> 20);
    void *library = dlopen("libzstd.so.1", RTLD_NOW);
    zstd_decompressor *decompress = NULL;
    *(void **)&decompress = library ? dlsym(library, "ZSTD_decompress") : NULL;
    if (!decompress)
        return refuse_input(findings, origin, "this ELF is compressed; install libzstd to read it");
    uint8_t *bytes = (uint8_t *)ARENA_ARRAY(findings->arena, uint64_t, size / 8 + 1);
    memcpy(bytes, file->bytes, file->size);
    bool expanded = expand_sections(file, bytes, decompress);
    dlclose(library);
    struct input_file *plain = arena_copy(findings->arena, file, sizeof *file);
    plain->bytes = bytes;
    plain->size = size;
    plain->words.words = (const uint32_t *)bytes;
    plain->words.count = size / 4;
    product->file = plain;
    return expanded || refuse_input(findings, origin,
                                    "a section of this ELF is damaged, or not compressed by zstd");
}
