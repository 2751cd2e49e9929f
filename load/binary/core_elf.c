/* The ELF of one core: its loadable segments, and the symbols of its functions. */
#include "load/binary/product.h"
#include "model/isa/binary.h"

#include <gelf.h>
#include <stdio.h>
#include <string.h>

enum { MAX_SYMBOL_NAME = 256, MAX_SEGMENTS = 256, MAX_SYMBOLS = 1 << 16 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

/* aiecc calls it core_COLUMN_ROW.elf, after the name of the device or not. Nothing inside says. */
bool core_elf_tile(const char *path, struct tile *tile)
{
    g_autofree char *name = g_path_get_basename(path);
    const char *start = g_strrstr(name, "core_");
    if (!start || strlen(start) != strlen("core_0_2.elf") || start[6] != '_' ||
        !g_str_has_suffix(start, ".elf"))
        return false;
    *tile = tile_in((unsigned)start[5] - '0', (unsigned)start[7] - '0');
    return tile->col < NPU_MAX_COLUMNS && tile->row < NPU_MAX_ROWS;
}

static bool read_segment(struct core_binary *binary, const struct input_file *file,
                         const GElf_Phdr *segment, struct findings *findings)
{
    uint64_t address = segment->p_paddr, size = MAX(segment->p_memsz, segment->p_filesz);
    bool is_text = address + size <= ISA_PROGRAM_BYTES;
    if (segment->p_offset + segment->p_filesz > file->size)
        return refuse_input(findings, binary->origin,
                            "the ELF is cut off: its segment at 0x%X ends beyond the file",
                            (unsigned)address);
    if (is_text)
        core_binary_put_text(binary, findings->arena, (uint32_t)address,
                             file->bytes + segment->p_offset, (uint32_t)segment->p_filesz);
    else if (address < ISA_PROGRAM_BYTES && segment->p_flags & PF_X)
        return refuse_input(findings, binary->origin,
                            "the program ends at 0x%X, and a core has room for %d KiB",
                            (unsigned)(address + size), ISA_PROGRAM_BYTES >> 10);
    if (address < CORE_OWN_START || address + size > CORE_DATA_END)
        return true;
    uint8_t *bytes = arena_alloc(findings->arena, size);
    memcpy(bytes, file->bytes + segment->p_offset, segment->p_filesz);
    *VEC_ADD(findings->arena, binary->data) =
        (struct data_segment){(uint32_t)address, (uint32_t)size, bytes};
    return true;
}

static void read_symbols(struct core_binary *binary, Elf *elf, struct arena *arena)
{
    GElf_Shdr header;
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(elf, section)) &&
           (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB))
        continue;
    GElf_Sym symbol;
    for (int i = 0;
         section && i < MAX_SYMBOLS && gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name && *name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
            symbol.st_value < binary->text_size)
            *VEC_ADD(arena, binary->functions) =
                (struct code_symbol){arena_strndup(arena, name, strnlen(name, MAX_SYMBOL_NAME)),
                                     (uint32_t)symbol.st_value};
    }
}

bool read_core_elf(struct product *product, struct findings *findings)
{
    const struct input_file *file = product->file;
    struct core_binary *binary = ARENA_NEW(findings->arena, struct core_binary);
    binary->origin = file_origin(findings->arena, file);
    core_elf_tile(file->source.path, &binary->tile);
    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf = elf_memory((char *)file->bytes, file->size);
    size_t count = 0;
    bool is_whole = elf && elf_getphdrnum(elf, &count) == 0 && count <= MAX_SEGMENTS;
    for (size_t i = 0; is_whole && i < count; i++) {
        GElf_Phdr segment;
        is_whole = gelf_getphdr(elf, (int)i, &segment) != NULL;
        if (is_whole && segment.p_type == PT_LOAD &&
            !read_segment(binary, file, &segment, findings))
            return false;
    }
    if (!is_whole || !binary->text_size)
        return refuse_input(findings, binary->origin,
                            is_whole ? "this ELF for a core holds no program; it may be an object "
                                       "file that is not yet linked"
                                     : "the ELF is truncated or damaged");
    read_symbols(binary, elf, findings->arena);
    product->core = binary;
    return true;
}
