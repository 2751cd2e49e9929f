/* Which configuration is loaded at the start, and which one each load in the stream means. */
#include "load/assembly.h"

#include <string.h>

#define NO_PDI_ID UINT32_MAX

/* A PDI id that the stream loads. */
struct load {
    const struct insn *insn;
    bool only_resets; /* the stream then writes a whole configuration itself */
    uint64_t cores;   /* that it then enables */
};

NAMED_VEC(loads, struct load);

static bool is_empty(const struct insn_summary *summary)
{
    return !summary->masters_enabled && !summary->cores_enabled && !summary->pushes;
}

static struct loads find_loads(const struct assembly *assembly)
{
    const struct insn_list *insns = assembly->options.instructions;
    struct loads loads = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int_hash, g_int_equal);
    for (size_t i = 0; i < insns->count; i++) {
        struct insn *insn = &insns->items[i];
        if (insn->op != OP_LOAD_PDI)
            continue;
        size_t index = GPOINTER_TO_SIZE(g_hash_table_lookup(seen, &insn->value));
        uint64_t cores;
        bool only_resets = is_expanded_load(assembly_npu(assembly), insns, i, &cores);
        if (!index) {
            *VEC_ADD(assembly->arena, loads) = (struct load){insn, only_resets, 0};
            index = loads.count;
            g_hash_table_insert(seen, &insn->value, GSIZE_TO_POINTER(index));
        }
        loads.items[index - 1].cores |= cores;
    }
    return loads;
}

static void add_empty_image(struct assembly *assembly, uint32_t id, uint64_t cores)
{
    struct image image = reset_image(assembly->arena, NULL, cores);
    image.pdi_id = id;
    *VEC_ADD(assembly->arena, assembly->program->images) = image;
}

static const char *why_unmodelled(const struct device *device, const struct insn *write)
{
    if (write->op == OP_UNKNOWN || write->op == OP_MASK_POLL)
        return "this configuration command is not modelled";
    if (write->op != OP_BLOCK_WRITE && reg_at(device, write->address).kind == REG_PROCESSOR_BUS &&
        write->value & 1)
        return "this lets a core write registers, so its program, which is not known, may set up "
               "and start DMAs";
    return NULL;
}

static bool add_image(struct assembly *assembly, const struct config_part *part, uint32_t id)
{
    *VEC_ADD(assembly->arena, assembly->program->images) =
        (struct image){part->name, id, .config = part->writes};
    assembly->configured_columns = MAX(assembly->configured_columns, part->summary->columns);
    assembly->design = part->input->file;
    assembly->width = part->input->product->columns;
    const struct device *npu = assembly_npu(assembly);
    const struct insn *odd = VEC_FIND(write, part->writes, why_unmodelled(npu, write));
    if (odd)
        *VEC_ADD(assembly->arena, assembly->program->gaps) =
            (struct gap){why_unmodelled(npu, odd), odd->origin};
    return refuse_impossible(part->summary, assembly->findings);
}

static const char *list_names(struct arena *arena, const struct config_parts *parts)
{
    g_autoptr(GString) names = g_string_new(NULL);
    VEC_FOR (part, *parts)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", part->name);
    return arena_strdup(arena, names->str);
}

static bool could_serve(const struct insn_summary *config, const struct insn_summary *stream)
{
    return config->masters_enabled && !unjoined_channels(stream, config->joined);
}

/* Of an xclbin's PDIs, the one that the user names, or that connects what the stream starts. */
static bool choose_boot(struct assembly *assembly, const struct config_parts *parts)
{
    const struct input_file *file = parts->items->input->file;
    const char *wanted = assembly->options.device;
    wanted = wanted && !device_find(wanted) ? wanted : NULL;
    if (parts->items[parts->count - 1].input->file != file)
        return refuse_input(
            assembly->findings, NULL, "%s and %s are both configurations; give one of them",
            file->source.path, parts->items[parts->count - 1].input->file->source.path);
    struct config_parts fitting = {0};
    VEC_FOR (part, *parts)
        if (wanted ? strcmp(part->name, wanted) == 0
                   : parts->count == 1 || could_serve(part->summary, assembly->summary))
            *VEC_ADD(assembly->arena, fitting) = *part;
    const char *names = list_names(assembly->arena, fitting.count ? &fitting : parts);
    if (wanted && !fitting.count)
        return refuse_input(assembly->findings, NULL, "%s is neither an NPU nor one of: %s", wanted,
                            names);
    if (fitting.count != 1) {
        *VEC_ADD(assembly->arena, assembly->program->gaps) = (struct gap){
            arena_printf(assembly->arena,
                         "it is not known which of its PDIs the instructions are for; choose with "
                         "--set design.device=NAME from %s",
                         names),
            file_origin(assembly->arena, file)};
        return true;
    }
    if (parts->count > 1 && !wanted)
        findings_assume(assembly->findings,
                        "the instructions are for %s of %s: no other connects their shim channels",
                        names, file->source.path);
    return add_image(assembly, fitting.items, NO_PDI_ID);
}

static bool link_by_id(struct assembly *assembly, const struct config_parts *parts,
                       const struct loads *loads)
{
    VEC_FOR (load, *loads) {
        const struct config_part *found = VEC_FIND(part, *parts, part->id == load->insn->value);
        if (!found)
            return refuse_input(assembly->findings, load->insn->origin,
                                "this loads PDI %u, which the ELF does not hold",
                                load->insn->value);
        if (load->only_resets && !found->writes.count)
            add_empty_image(assembly, found->id, load->cores);
        else if (!add_image(assembly, found, found->id))
            return false;
    }
    return true;
}

/* A bare PDI does not carry its id, so it can be matched only when there is no other choice. */
static bool link_by_elimination(struct assembly *assembly, const struct config_parts *parts,
                                const struct loads *loads)
{
    const struct load *open = NULL;
    const struct config_part *only = NULL;
    size_t open_count = 0, part_count = 0;
    VEC_FOR (load, *loads)
        if (load->only_resets) {
            add_empty_image(assembly, load->insn->value, load->cores);
            findings_assume(assembly->findings,
                            "PDI %u is empty: the stream writes a whole configuration after it",
                            load->insn->value);
        } else if (open_count++ == 0) {
            open = load;
        }
    VEC_FOR (part, *parts)
        if (!is_empty(part->summary)) {
            only = part;
            part_count++;
            if (!open)
                findings_assume(assembly->findings, "%s is not used: no load can mean it",
                                part->name);
        }
    if (open_count == 1 && part_count == 1) {
        findings_assume(assembly->findings, "PDI %u is %s", open->insn->value, only->name);
        return add_image(assembly, only, open->insn->value);
    }
    if (open)
        *VEC_ADD(assembly->arena, assembly->program->gaps) = (struct gap){
            arena_printf(assembly->arena,
                         "it is not known which configuration PDI %u is; the full ELF or the MLIR "
                         "would say",
                         open->insn->value),
            open->insn->origin};
    return true;
}

bool images_from_binaries(struct assembly *assembly, const struct input_list *configs)
{
    struct program *program = assembly->program;
    struct config_parts parts = gather_configs(assembly, configs);
    struct loads loads = find_loads(assembly);
    enum file_kind kind = has_full_elf(assembly) ? FILE_ELF
                          : parts.count          ? parts.items->input->file->kind
                                                 : FILE_UNKNOWN;
    if (kind == FILE_XCLBIN || (parts.count && kind != FILE_ELF && !loads.count)) {
        if (!choose_boot(assembly, &parts))
            return false;
        parts.count = 0;
    } else if (loads.count) {
        add_empty_image(assembly, NO_PDI_ID, 0);
    }
    bool boots = program->images.count > 0;
    size_t gaps = program->gaps.count;
    if (kind == FILE_ELF ? !link_by_id(assembly, &parts, &loads)
                         : !link_by_elimination(assembly, &parts, &loads))
        return false;
    if (boots && (kind == FILE_ELF || program->gaps.count == gaps))
        program->boot = program->images.items;
    return true;
}
