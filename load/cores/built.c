/* Finds, for an image, the build's own configuration and core programs. */
#include "load/cores/cores.h"

#include <string.h>

static struct loaded_array *array_of(const struct core_loader *loader,
                                     const struct insn_list *writes)
{
    struct loaded_array *array = loaded_array_create(loader->arena, loader->device);
    VEC_FOR (write, *writes)
        loaded_array_write(array, write, false);
    return array;
}

/* Where the MLIR stands for them, the Program's sequence has lost the cores' programs. */
static void add_sequence(const struct core_loader *loader, struct loaded_array *array)
{
    const struct program *program = loader->assembly->program;
    const struct insn_list *given = loader->assembly->options.instructions;
    if (!given || given->count != program->sequence.count)
        given = &program->sequence;
    bool is_loaded = loader->image == program->boot;
    for (size_t i = 0; i < given->count; i++) {
        const struct insn *insn = &program->sequence.items[i];
        if (insn->op == OP_LOAD_PDI)
            is_loaded = insn->value == loader->image->pdi_id;
        else if (is_loaded)
            loaded_array_write(array, insn->op == OP_NOTHING ? &given->items[i] : insn, true);
    }
}

static bool has_same_layout(const struct loaded_array *a, const struct loaded_array *b)
{
    return ALL_BELOW(i, TILE_LIMIT,
                     (a->tiles[i] ? a->tiles[i]->bd_hash : 0) ==
                         (b->tiles[i] ? b->tiles[i]->bd_hash : 0));
}

static bool has_cores_of(const struct config_part *part, const struct image *image)
{
    uint64_t cores = 0;
    VEC_FOR (core, image->cores)
        cores |= (uint64_t)!core->dormant << tile_index(core->tile);
    return cores && part->summary->cores == cores;
}

static bool is_named_for(const char *path, const struct image *image, const char *after)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *start = g_strconcat(image->name ? image->name : "main", after, NULL);
    return g_str_has_prefix(name, start);
}

/* The only part that can be the image. */
static const struct config_part *part_for(const struct core_loader *loader,
                                          const struct config_parts *parts)
{
    const struct image *image = loader->image;
    const struct config_part *only = NULL;
    size_t count = 0;
    VEC_FOR (part, *parts) {
        if (!has_cores_of(part, image))
            continue;
        if (has_full_elf(loader->assembly)
                ? part->id == image->pdi_id
                : is_named_for(part->input->file->source.path, image, "."))
            return part;
        only = part;
        count++;
    }
    VEC_FOR (other, loader->assembly->program->images)
        count += only && other != image && image != loader->assembly->program->boot &&
                 has_cores_of(only, other);
    return count == 1 && !has_full_elf(loader->assembly) ? only : NULL;
}

static bool holds_program(const struct core_binary *loaded, const struct core_binary *elf)
{
    return loaded->text_size >= elf->text_size &&
           memcmp(loaded->text, elf->text, elf->text_size) == 0;
}

/* An ELF gives its symbols to the same program. It stands in for a program only if no
 * configuration does. */
static void add_elfs(struct core_loader *loader, struct loaded_array *array, bool stand_in)
{
    const struct assembly *assembly = loader->assembly;
    VEC_FOR (elf, assembly->inputs->core_elfs) {
        const struct core_binary *binary = elf->binary;
        struct core_binary **loaded = &array->binaries.of[tile_index(binary->tile)];
        bool is_for_image = is_named_for(binary->origin->file->path, loader->image, "_core_") ||
                            assembly->program->images.count == 1;
        if (stand_in && !elf->is_stray && is_for_image && !core_binary_has_code(*loaded))
            *loaded = arena_copy(loader->arena, binary, sizeof *binary);
        if (!*loaded || !holds_program(*loaded, binary))
            continue;
        (*loaded)->functions = binary->functions;
        (*loaded)->origin = binary->origin;
        VEC_FOR (core, loader->image->cores)
            loader->elf_is_used[elf - assembly->inputs->core_elfs.items] |=
                tile_equal(core->tile, binary->tile);
    }
}

struct loaded_array *built_array(struct core_loader *loader, const struct config_parts *parts,
                                 bool *same_layout)
{
    struct loaded_array *array = array_of(loader, &loader->image->config);
    const struct config_part *part = part_for(loader, parts);
    *same_layout = true;
    if (part) {
        struct loaded_array *built = array_of(loader, &part->writes);
        *same_layout = has_same_layout(array, built);
        array = built;
    }
    add_elfs(loader, array, !part && loader->has_mlir);
    add_sequence(loader, array);
    return ANY_BELOW(i, TILE_LIMIT, core_binary_has_code(array->binaries.of[i])) ? array : NULL;
}
