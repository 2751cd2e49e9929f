/* Decides, for each core, whether its machine code runs, its MLIR body, or neither. */
#include "load/cores/cores.h"

#include "sim/chip/core/code/plan.h"
#include "sim/explain/explain.h"

#include <string.h>

/* For all the cores of a design: about two seconds. */
enum { MAX_DESIGN_BUNDLES = 8 * MAX_PLAN_BUNDLES };
/* With more changes of its parameters, a core is quicker to run from its MLIR. */
enum { FEW_CHANGES = 16 };

/* The MLIR's buffers are the build's only if it says where they lie. */
static void add_named_buffers(struct core_loader *loader)
{
    VEC_FOR (buffer, loader->image->buffers)
        if (device_tile_kind(loader->device, buffer->tile.row) == TILE_CORE && buffer->bytes)
            ranges_add(loader->arena, &loaded_tile_at(loader->array, buffer->tile)->named,
                       (struct code_range){buffer->address, buffer->address + buffer->bytes});
}

static unsigned parameter_changes(struct core_loader *loader, const struct planned_core *core)
{
    unsigned changes = 0;
    struct tile tile;
    for (unsigned window = 0; window < CORE_WINDOWS && core->shared->plan->parameters; window++)
        if ((window == CORE_OWN || core->shared->knows_neighbours) &&
            core_window_tile(loader->device, core->core->tile, window, &tile))
            changes += loaded_tile_at(loader->array, tile)->changes;
    return changes;
}

static void make_code(struct core_loader *loader, struct planned_core *core)
{
    const struct shared_plan *shared = core->shared;
    core->code = ARENA_NEW(loader->arena, struct core_code);
    *core->code = (struct core_code){core->core->tile,
                                     core->core->origin ? core->core->origin : core->binary->origin,
                                     .setting = shared->blind ? shared->blind : shared->setting,
                                     &shared->values,
                                     parameter_changes(loader, core) > 0,
                                     shared->plan};
}

/* Some of AMD's overlays load a program that only waits; the real one comes later. */
static bool is_stub(const struct code_plan *plan)
{
    return plan->ending == ENDS_IDLING && !plan->steps.items->releases && plan->locks;
}

/* NULL if the code can be run. */
static const char *why_not_followed(struct core_loader *loader, const struct planned_core *core)
{
    const struct code_plan *plan = core->shared->plan;
    const struct generation *generation = core_binary_generation(core->binary);
    struct tile tile;
    if (generation->isa != loader->device->generation->isa && plan->ending == ENDS_INVALID)
        return arena_printf(loader->arena, "has a program for %s", generation->name);
    if (!plan_is_whole(plan))
        return explain_plan_ending(loader->arena, plan);
    for (unsigned window = 0; window < CORE_WINDOWS; window++)
        if ((uint16_t)(plan->locks >> window * CORE_WINDOW_LOCKS) &&
            !core_window_tile(loader->device, core->core->tile, window, &tile))
            return "takes a lock of a neighbour that it does not have";
    if (core->waits_for_zero)
        return "cannot show whether an acquire of 0 waits";
    if (is_stub(plan) && !core->core->code)
        return "holds only a stub, as some of AMD's overlays do";
    return core->core->code && parameter_changes(loader, core) > FEW_CHANGES
               ? "is steered by parameters that change often"
               : NULL;
}

/* One finding stands for all the cores that have this plan. */
static void report_not_followed(struct core_loader *loader, const struct planned_core *core,
                                const char *why)
{
    struct findings *findings = loader->assembly->findings;
    enum plan_ending ending = core->shared->plan->ending;
    bool is_bad = ending == ENDS_INVALID || ending == ENDS_CUT_OFF;
    struct tile_text name = tile_text(loader->device, core->core->tile);
    if (!core->core->code)
        findings_add(findings,
                     is_bad                         ? FINDING_INPUT
                     : ending >= ENDS_AT_STEP_LIMIT ? FINDING_LIMIT
                                                    : FINDING_UNMODELLED,
                     SEVERITY_UNDECIDED, core->binary->origin, "%s %s", name.text, why)
            ->hint =
            is_bad ? "build again"
                   : "give the design's MLIR too, if there is any, and its core bodies run instead";
    else
        findings_add(findings, is_bad ? FINDING_INPUT : FINDING_UNMODELLED,
                     is_bad ? SEVERITY_WARNING : SEVERITY_NOTE, core->core->origin,
                     "the MLIR body is run, since the machine code of %s %s", name.text, why);
}

/* Bit 0 takes the cascade from the west, not the north; bit 1 sends it east, not south (AM025). */
static void link_cascade(struct core_loader *loader, struct tile from)
{
    bool goes_east = loaded_tile_at(loader->array, from)->cascade_control & 2;
    struct tile to = tile_in(from.col + (unsigned)goes_east, from.row - (unsigned)!goes_east);
    VEC_FOR (link, loader->image->cascades)
        if (tile_equal(link->from, from))
            return;
    VEC_FOR (core, loader->image->cores)
        if (tile_equal(core->tile, to) &&
            (loaded_tile_at(loader->array, to)->cascade_control & 1) == goes_east)
            *VEC_ADD(loader->arena, loader->image->cascades) = (struct cascade_link){from, to};
}

static bool has_cascade_trouble(const struct core_loader *loader)
{
    bool uses = false, lacks = loader->cores.count < loader->image->cores.count;
    VEC_FOR (core, loader->cores) {
        uses |= core->shared->plan->cascades_in || core->shared->plan->cascades_out;
        lacks |= !core->code;
    }
    return uses && lacks;
}

/* The MLIR's configuration is what runs, so the code can only if it has the same ids. */
static bool match_bodies(struct core_loader *loader, bool same_layout)
{
    bool differs = false;
    VEC_FOR (core, loader->cores) {
        enum body_likeness likeness =
            core->core->code ? match_body(loader, core, !differs) : BODY_ALIKE;
        differs |= likeness == BODY_DIFFERS;
        same_layout &= likeness == BODY_ALIKE;
    }
    VEC_FOR (core, loader->cores)
        if (!differs)
            time_kernels(loader, core);
    if (!same_layout && !differs)
        findings_assume(
            loader->assembly->findings,
            "the cores run their MLIR bodies, with the kernels' cycles from the machine code: the "
            "build has other addresses or lock ids than aiesim chose");
    return same_layout;
}

/* Cores often differ only in their addresses. Findings from `first` on become notes of an earlier
 * one of their kind. */
static void fold_findings(struct core_loader *loader, size_t first)
{
    enum { MOST_NOTED = 2 };
    struct findings *findings = loader->assembly->findings;
    size_t kept = first;
    for (size_t i = first; i < findings->list.count; i++) {
        struct finding *finding = findings->list.items[i], *earlier = NULL;
        for (size_t k = loader->first_finding; k < first && !earlier; k++)
            if (findings->list.items[k]->kind == finding->kind &&
                findings->list.items[k]->severity == finding->severity)
                earlier = findings->list.items[k];
        if (!earlier)
            findings->list.items[kept++] = finding;
        else if (earlier->repeats++ < MOST_NOTED)
            finding_note(findings, earlier, finding->origin, "%s", finding->message);
    }
    findings->list.count = kept;
}

static void attach_to_image(struct core_loader *loader, const struct config_parts *parts)
{
    bool same_layout;
    loader->array = built_array(loader, parts, &same_layout);
    if (!loader->array) {
        if (parts->count > 1 && !has_full_elf(loader->assembly) && loader->image->config.count)
            findings_assume(loader->assembly->findings,
                            "the cores of @%s run their MLIR bodies: no one configuration has "
                            "their machine code",
                            loader->image->name);
        return;
    }
    if (same_layout && loader->is_laid_out)
        add_named_buffers(loader);
    plan_cores(loader);
    VEC_FOR (core, loader->cores)
        make_code(loader, core);
    bool can_run = match_bodies(loader, same_layout);
    VEC_FOR (core, loader->cores) {
        const char *why = why_not_followed(loader, core);
        size_t first = loader->assembly->findings->list.count;
        if (!core->shared->is_reported && (!why || core->core->code))
            report_code_faults(loader, core);
        if (why && !core->shared->is_reported)
            report_not_followed(loader, core, why);
        fold_findings(loader, first);
        core->shared->is_reported = true;
        core->code = why ? NULL : core->code;
    }
    /* A kernel's use of the cascade shows only in its code, so both ends must run theirs. */
    if (!can_run || has_cascade_trouble(loader))
        return;
    VEC_FOR (core, loader->cores) {
        core->core->machine_code = core->code;
        if (core->code && core->shared->plan->cascades_out)
            link_cascade(loader, core->core->tile);
    }
}

static bool has_mismatch(const struct findings *findings)
{
    return VEC_ANY(finding, findings->list,
                   (*finding)->kind == FINDING_MISMATCH &&
                       (*finding)->severity <= SEVERITY_UNDECIDED);
}

/* Without MLIR, only the writes that enable them say which cores there are. */
static void list_enabled_cores(const struct assembly *assembly, struct image *image)
{
    expect_cores(assembly->arena, image,
                 summarize_insns(assembly->program->device, &image->config).cores);
}

void attach_machine_code(struct assembly *assembly)
{
    const struct inputs *inputs = assembly->inputs;
    struct program *program = assembly->program;
    bool has_mlir = inputs->mlir && assembly->design == inputs->mlir;
    VEC_FOR (image, program->images)
        if (!has_mlir)
            list_enabled_cores(assembly, image);
    if (assembly->options.ignores_machine_code || assembly->options.fifo_depths.count ||
        !program->device->is_npu || has_mismatch(assembly->findings) ||
        (has_mlir && !inputs->binaries.count && !inputs->core_elfs.count))
        return;
    struct core_loader loader = {assembly, assembly->arena, program->device,
                                 .bundles_left = MAX_DESIGN_BUNDLES};
    loader.first_finding = assembly->findings->list.count;
    loader.elf_is_used = ARENA_ARRAY(loader.arena, bool, inputs->core_elfs.count);
    loader.has_mlir = has_mlir;
    loader.is_laid_out =
        has_mlir && !program->is_placed_here && strstr(inputs->mlir->source.text, "address =");
    struct config_parts parts = {0};
    if (has_mlir)
        parts = inputs->fallback.count ? gather_configs(assembly, &inputs->fallback)
                                       : gather_configs(assembly, &inputs->binaries);
    VEC_FOR (image, program->images) {
        loader.image = image;

        if (image->cores.count)
            attach_to_image(&loader, &parts);
    }
    for (size_t i = 0; i < inputs->core_elfs.count; i++)
        if (!loader.elf_is_used[i] && !inputs->core_elfs.items[i].is_stray)
            findings_assume(assembly->findings,
                            "%s is not used: no core is loaded with that program",
                            inputs->core_elfs.items[i].binary->origin->file->path);
    while (loader.kernel_times.count && loader.kernel_times.count < program->kernels.count)
        *VEC_ADD(loader.arena, loader.kernel_times) = (struct kernel_time){0};
    program->kernel_times = loader.kernel_times.items;
}
