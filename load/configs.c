/* Gathers the configurations that the given files hold. */
#include "load/assembly.h"

/* After a push, aie-rt "enables" the channel with a masked write of 1 under mask 0, which changes
 * nothing. In a config.bin it becomes a plain write, and would clear the channel's mode. */
static struct insn_list without_enables(const struct assembly *assembly, const struct input *input)
{
    struct insn_list writes = {0};
    bool has_mode[FAR_END_BIT] = {0};
    VEC_FOR (write, input->product->streams.items->stream.insns) {
        struct tile tile = address_tile(write->address);
        struct reg reg = reg_at(assembly_npu(assembly), write->address);
        bool controls = reg.kind == REG_CONTROL && !input->summary->impossible &&
                        (write->op == OP_WRITE || write->op == OP_MASK_WRITE);
        bool *mode = controls ? &has_mode[channel_actor(tile, reg.direction, reg.index)] : NULL;
        if (mode && *mode && write->op == OP_WRITE && write->value == 1) {
            findings_assume(assembly->findings,
                            "the writes of 1 to channel controls in %s change nothing, as in a PDI",
                            input->file->source.path);
            continue;
        }
        if (mode)
            *mode |=
                (write->value &
                 ~(address_spec(assembly_npu(assembly), write->address)->control_reset | 1)) != 0;
        *VEC_ADD(assembly->arena, writes) = *write;
    }
    return writes;
}

static void add_parts(const struct assembly *assembly, struct config_parts *parts,
                      const struct input *input)
{
    struct arena *arena = assembly->arena;
    const struct product *product = input->product;
    if (input->file->kind == FILE_STREAM)
        *VEC_ADD(arena, *parts) = (struct config_part){
            input, input->file->source.path, 0, without_enables(assembly, input), input->summary};
    VEC_FOR (part, product->configurations)
        *VEC_ADD(arena, *parts) = (struct config_part){
            input, part->name ? part->name : input->file->source.path, part->id, part->writes,
            summary_of(arena, assembly_npu(assembly), &part->writes)};
}

/* A build's CDOs are one configuration: programs, then the rest, then the core enables. */
static void merge_cdos(const struct assembly *assembly, struct config_parts *parts)
{
    struct arena *arena = assembly->arena;
    enum { PROGRAMS, SETUP, ENABLES };
    struct config_part merged = *parts->items;
    merged.writes = (struct insn_list){0};
    for (int stage = PROGRAMS; stage <= ENABLES; stage++)
        VEC_FOR (part, *parts) {
            const struct insn_summary *summary = part->summary;
            int its_stage = summary->masters_enabled ? SETUP
                            : summary->cores_enabled ? ENABLES
                                                     : PROGRAMS;
            if (its_stage != stage)
                continue;
            if (stage == SETUP)
                merged.input = part->input, merged.name = part->name;
            VEC_EXTEND(arena, merged.writes, part->writes);
        }
    merged.summary = summary_of(arena, assembly_npu(assembly), &merged.writes);
    *parts->items = merged;
    parts->count = 1;
}

struct config_parts gather_configs(const struct assembly *assembly,
                                   const struct input_list *configs)
{
    static const enum file_kind kinds[] = {FILE_XCLBIN, FILE_PDI, FILE_CDO, FILE_STREAM};
    struct config_parts parts = {0};
    if (has_full_elf(assembly))
        add_parts(assembly, &parts, assembly->instructions);
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++)
        VEC_FOR (config, *configs) {
            if (config->role != ROLE_CONFIG || config->file->kind != kinds[k])
                continue;
            if (!parts.count || parts.items->input->file->kind == kinds[k])
                add_parts(assembly, &parts, config);
            else
                findings_assume(assembly->findings, "%s is not used: %s gives the configuration",
                                config->file->source.path, parts.items->input->file->source.path);
        }
    size_t routed = 0;
    VEC_FOR (part, parts)
        routed += part->summary->masters_enabled > 0;
    if (parts.count > 1 && parts.items->input->file->kind == FILE_CDO && routed <= 1)
        merge_cdos(assembly, &parts);
    return parts;
}
