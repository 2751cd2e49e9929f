#include "tests/load/products.h"

#include "load/listing.h"
#include "model/registers.h"
#include "tests/support/npu.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>

const char loopback_config[] =
    "lock mem 0,1 0 value=1\n"
    "bd mem 0,1 0 length=16 address=0x20000 next=0 acquire_lock=64 acquire_value=-1 "
    "release_lock=65 release_value=1\n"
    "bd mem 0,1 1 length=16 address=0x20000 next=1 acquire_lock=65 acquire_value=-1 "
    "release_lock=64 release_value=1\n"
    "push mem 0,1 S2MM 0 bd=0\n"
    "push mem 0,1 MM2S 0 bd=1\n"
    "master shim 0,0 North:0 enable from=South:3\nslave shim 0,0 South:3 enable\n"
    "master mem 0,1 DMA:0 enable from=South:0\nslave mem 0,1 South:0 enable\n"
    "master mem 0,1 South:0 enable from=DMA:0\nslave mem 0,1 DMA:0 enable\n"
    "master shim 0,0 South:2 enable from=North:0\nslave shim 0,0 North:0 enable\n"
    "mux shim 0,0 mm2s0=1 mask=0xC00\n"
    "demux shim 0,0 s2mm0=1 mask=0x30\n";

const char loopback_steps[] = "bd shim 0,0 0 length=16\n"
                              "patch shim 0,0 0 arg=0\n"
                              "push shim 0,0 MM2S 0 bd=0\n"
                              "bd shim 0,0 1 length=16\n"
                              "patch shim 0,0 1 arg=1 offset=64\n"
                              "push shim 0,0 S2MM 0 bd=1 token\n"
                              "sync shim 0,0 S2MM 0\n";

struct insn_list parse_steps(struct arena *arena, const char *steps)
{
    struct insn_list insns = {0};
    struct findings findings = {.arena = arena};
    g_auto(GStrv) lines = g_strsplit(steps, "\n", 0);
    for (char **line = lines; *line; line++)
        if (**line && !listing_parse(REAL_NPU, *line, NULL, &insns, &findings))
            g_error("%s: %s", *line, findings.list.items[0]->message);
    return insns;
}

/* With no bytes, appends zeros. Returns where they start. */
static uint32_t append(struct arena *arena, struct blob *blob, const void *bytes, size_t size)
{
    while (blob->size + size > blob->capacity)
        blob->bytes = vec_grow(arena, blob->bytes, &blob->capacity, 1);
    if (bytes && size)
        memcpy(blob->bytes + blob->size, bytes, size);
    blob->size += size;
    return (uint32_t)(blob->size - size);
}

static uint32_t append_blob(struct arena *arena, struct blob *blob, struct blob more)
{
    return append(arena, blob, more.bytes, more.size);
}

struct blob blob_of(struct arena *arena, const void *bytes, size_t size)
{
    struct blob blob = {0};
    append(arena, &blob, bytes, size);
    return blob;
}

void set_word(struct blob blob, size_t byte, uint32_t word)
{
    memcpy(blob.bytes + byte, &word, sizeof word);
}

static uint32_t checksum(const uint8_t *bytes, size_t words)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < words; i++)
        sum += ((const uint32_t *)bytes)[i];
    return ~sum;
}

struct blob make_stream(struct arena *arena, const char *device, enum stream_version version,
                        const char *steps)
{
    struct insn_list insns = parse_steps(arena, steps);
    struct word_span span =
        stream_encode(arena, device_find(device), &insns, (struct stream_format){version, false});
    return blob_of(arena, span.words, 4 * span.count);
}

struct blob make_legacy_stream(struct arena *arena, struct blob ops)
{
    struct blob blob = WORDS(arena, 0x11, 0x01000405);
    append(arena, &blob, NULL, 15 * sizeof(uint32_t));
    append_blob(arena, &blob, ops);
    return blob;
}

struct blob make_hex(struct arena *arena, struct blob words)
{
    struct blob blob = {0};
    for (size_t i = 0; i < words.size / 4; i++) {
        char line[16];
        snprintf(line, sizeof line, "%08X\n", ((const uint32_t *)words.bytes)[i]);
        append(arena, &blob, line, strlen(line));
    }
    return blob;
}

struct blob make_raw_cdo(struct arena *arena, struct blob commands)
{
    struct blob blob = WORDS(arena, 4, 0x004F4443, 0x200, (uint32_t)commands.size / 4, 0);
    set_word(blob, 16, checksum(blob.bytes, 4));
    append_blob(arena, &blob, commands);
    return blob;
}

struct blob make_cdo(struct arena *arena, const char *steps)
{
    struct insn_list insns = parse_steps(arena, steps);
    struct blob body = {0};
    VEC_FOR (insn, insns) {
        if (insn->op == OP_WRITE) {
            append_blob(arena, &body, WORDS(arena, 0x20103, insn->address, insn->value));
        } else if (insn->op == OP_MASK_WRITE) {
            append_blob(arena, &body,
                        WORDS(arena, 0x30102, insn->address, insn->mask, insn->value));
        } else {
            append_blob(arena, &body,
                        WORDS(arena, 0xFF0105, insn->block.count + 2, 0, insn->address));
            append(arena, &body, insn->block.words, sizeof(uint32_t) * insn->block.count);
        }
    }
    return make_raw_cdo(arena, body);
}

struct blob make_pdi(struct arena *arena, struct blob cdo, uint32_t run_bytes)
{
    struct blob blob =
        WORDS(arena, 0xDD, 0x11223344, 0x55667788, 0x99AABBCC, 0x40000, 0, 0, 1, 0x34);
    append(arena, &blob, NULL, 0x150 - blob.size);
    set_word(blob, 0x8C, checksum(blob.bytes + 0x10, 31));
    set_word(blob, 0xD4, (uint32_t)cdo.size / 4);
    set_word(blob, 0xF0, 0x54);
    set_word(blob, 0xF4, 0x02000006);
    set_word(blob, 0x14C, checksum(blob.bytes + 0xD0, 31));
    set_word(blob, 0x140, run_bytes != 0);
    set_word(blob, 0x144, run_bytes);
    append_blob(arena, &blob, cdo);
    return blob;
}

struct blob make_xclbin(struct arena *arena, unsigned width, const struct blob *pdis, size_t count)
{
    struct blob section = blob_of(arena, NULL, 192 + 96 * count);
    set_word(section, 32, width);
    set_word(section, 40, 2);
    set_word(section, 44, 184);
    set_word(section, 184, 0x00020001);
    set_word(section, 120, (uint32_t)count);
    set_word(section, 124, 192);
    for (size_t i = 0; i < count; i++) {
        uint32_t offset = append_blob(arena, &section, pdis[i]);
        set_word(section, 192 + 96 * i + 16, (uint32_t)pdis[i].size);
        set_word(section, 192 + 96 * i + 20, offset);
    }
    struct blob blob = blob_of(arena, "xclbin2", 8);
    append(arena, &blob, NULL, 536 - blob.size);
    set_word(blob, 448, 2);
    set_word(blob, 496, 32);
    set_word(blob, 520, 536);
    set_word(blob, 528, (uint32_t)section.size);
    append_blob(arena, &blob, section);
    return blob;
}

struct elf {
    struct arena *arena;
    struct blob file, headers, names, symbols;
};

static uint32_t add_name(struct elf *elf, const char *name)
{
    return append(elf->arena, &elf->names, name, strlen(name) + 1);
}

/* Section 1 holds all names, and section 2 the symbols. */
static uint32_t add_section(struct elf *elf, const char *name, uint32_t type, struct blob content,
                            uint32_t info)
{
    Elf32_Shdr header = {add_name(elf, name), type, .sh_size = (uint32_t)content.size,
                         .sh_link = type == SHT_GROUP ? 2 : 1, .sh_info = info};
    header.sh_offset = append_blob(elf->arena, &elf->file, content);
    return append(elf->arena, &elf->headers, &header, sizeof header) / sizeof header;
}

static uint16_t add_symbol(struct elf *elf, const char *name, uint16_t section)
{
    Elf32_Sym symbol = {add_name(elf, name), .st_shndx = section};
    return (uint16_t)(append(elf->arena, &elf->symbols, &symbol, sizeof symbol) / sizeof symbol);
}

static void fill_section(struct elf *elf, size_t index, struct blob content)
{
    Elf32_Shdr *header = (Elf32_Shdr *)elf->headers.bytes + index;
    header->sh_size = (uint32_t)content.size;
    header->sh_offset = append_blob(elf->arena, &elf->file, content);
}

struct blob make_elf(struct arena *arena, const struct elf_section *sections, size_t count)
{
    struct elf elf = {arena, .file = blob_of(arena, NULL, sizeof(Elf32_Ehdr)),
                      .headers = blob_of(arena, NULL, sizeof(Elf32_Shdr))};
    add_symbol(&elf, "", 0);
    add_section(&elf, ".strtab", SHT_STRTAB, (struct blob){0}, 0);
    add_section(&elf, ".symtab", SHT_SYMTAB, (struct blob){0}, 0);
    for (size_t i = 0; i < count; i++) {
        uint32_t index = add_section(&elf, sections[i].name, SHT_PROGBITS, sections[i].content, 0);
        if (sections[i].kernel)
            add_section(&elf, ".group", SHT_GROUP, WORDS(arena, 1, index),
                        add_symbol(&elf, "run", add_symbol(&elf, sections[i].kernel, 0)));
    }
    if (elf.symbols.size > sizeof(Elf32_Sym))
        add_section(&elf, ".note.xrt.configuration", SHT_NOTE, WORDS(arena, 4, 4, 6, 0x545258, 8),
                    0);
    fill_section(&elf, 2, elf.symbols);
    append(arena, &elf.names, NULL, -elf.names.size % 4);
    fill_section(&elf, 1, elf.names);
    Elf32_Ehdr header = {{0x7F, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT, 69},
                         ET_EXEC,
                         .e_version = EV_CURRENT,
                         .e_shoff = append_blob(arena, &elf.file, elf.headers),
                         .e_ehsize = sizeof header,
                         .e_shentsize = sizeof(Elf32_Shdr),
                         .e_shnum = (uint16_t)(elf.headers.size / sizeof(Elf32_Shdr)),
                         .e_shstrndx = 1};
    memcpy(elf.file.bytes, &header, sizeof header);
    return elf.file;
}

struct blob make_packets(struct arena *arena, size_t count)
{
    struct blob blob = {0};
    for (uint32_t i = 0; i < count; i++)
        append(arena, &blob, (uint32_t[]){with_parity(27), with_parity(0x1F000 + 16 * (i % 16)), i},
               12);
    return blob;
}

const struct sample *make_samples(struct arena *arena)
{
    struct blob stream = make_stream(arena, "npu2", STREAM_0_1, loopback_steps);
    struct blob loading = make_stream(arena, "npu2", STREAM_0_1,
                                      arena_printf(arena, "load-pdi id=2\n%s", loopback_steps));
    struct blob cdo = make_cdo(arena, loopback_config), pdi = make_pdi(arena, cdo, 0);
    struct blob runs = WORDS(arena, 3, 1, 0x1C0000, 1, 2, 1, 0x1F000, 0xC00, 0x400, 5, 2, 0,
                             0x100000, 0, 2, 0, 0x100010, 0, 0x10003, 7, 8);
    struct blob legacy = WORDS(arena, 0x06000112, 0, 16, 64, 0, 0, 0, 0, 0, 0x02000000, 0x02000000,
                               0x1D204, 0x80000002, 0x03000000, 0x00010100);
    const struct elf_section full[] = {{".pdi.2", pdi, NULL},
                                       {".ctrltext.0", stream, "_Z5otherPc"},
                                       {".ctrltext.1", loading, "_Z4mainPc"}};
    const struct elf_section plain[] = {{".ctrltext", stream, NULL},
                                        {".ctrldata", make_packets(arena, 5), NULL}};
    const struct sample samples[] = {
        {"insts.bin", stream},
        {"insts.txt", make_hex(arena, make_stream(arena, "npu1", STREAM_1_0, loopback_steps))},
        {"legacy.txt", make_hex(arena, make_legacy_stream(arena, legacy))},
        {"legacy.bin", make_legacy_stream(arena, legacy)},
        {"config.bin", make_stream(arena, "npu2", STREAM_0_1, loopback_config)},
        {"init.cdo", cdo},
        {"main.pdi", pdi},
        {"transformed.pdi", make_pdi(arena, make_raw_cdo(arena, runs), 19 * 4)},
        {"final.xclbin", make_xclbin(arena, 1, &pdi, 1)},
        {"full.elf", make_elf(arena, full, G_N_ELEMENTS(full))},
        {"insts.elf", make_elf(arena, plain, G_N_ELEMENTS(plain))},
        {"packets.bin", make_packets(arena, 5)},
        {0},
    };
    return arena_copy(arena, samples, sizeof samples);
}
