/* Whether the files that were given are of one design. The MLIR is the reference. */
#include "load/assembly.h"
#include "load/compare/mismatch.h"

/* A copy or a checkout writes a folder's files within this, in any order. */
static const double same_moment_seconds = 2;

static const char rebuild[] = "build again, or name the files of one build";

/* False if the build was placed in another way, so that its configuration is sure to differ. */
static bool hold_instructions(struct assembly *assembly)
{
    struct program *program = assembly->program;
    struct findings *findings = assembly->findings;
    const char *name = assembly->instructions->file->source.path;
    const char *mlir = assembly->design->source.path;
    if (!program->written.origin || program->written.refusal) {
        findings_assume(findings, "%s was built from %s, which cannot be checked: %s", name, mlir,
                        program->written.origin ? program->written.refusal->message
                                                : "the device has no runtime sequence");
        return true;
    }
    bool placed_otherwise;
    struct finding *finding =
        match_transfers(program, assembly->options.instructions, name, &placed_otherwise, findings);
    if (finding && finding->kind == FINDING_MISMATCH)
        finding->hint = "build again; if they still differ, the compiler is at fault";
    if (placed_otherwise)
        *VEC_ADD(assembly->arena, program->gaps) = (struct gap){
            arena_printf(assembly->arena,
                         "%s makes these transfers on other channels than aiesim chose; give the "
                         "build's input_physical.mlir, or aiecc's options under [compile]",
                         name),
            program->written.origin};
    return !placed_otherwise;
}

/* The finding is not yet part of the report. */
static struct finding *difference(struct arena *arena, const struct program *program,
                                  const struct image *design, const struct image *built,
                                  const char *name)
{
    return match_configuration(program, design, built, name, &(struct findings){.arena = arena});
}

/* NULL if the part is one of the MLIR's devices; else how it differs from the likeliest. */
static struct finding *match_part(const struct assembly *assembly, const struct config_part *part)
{
    const struct program *program = assembly->program;
    const struct image built = {.config = part->writes};
    const char *path = part->input->file->source.path;
    const char *name =
        part->name == path ? path : arena_printf(assembly->arena, "%s of %s", part->name, path);
    struct finding *likeliest = NULL;
    VEC_FOR (image, program->images) {
        if (!image->origin || (!image->config.count && image != program->boot))
            continue;
        struct finding *finding = difference(assembly->arena, program, image, &built, name);
        if (!finding)
            return NULL;
        if (image == program->boot ? !likeliest || image->config.count
                                   : !likeliest || !program->boot->config.count)
            likeliest = finding;
    }
    return likeliest;
}

static void report_configuration(struct assembly *assembly, struct finding *finding)
{
    finding->hint = rebuild;
    if (assembly->program->is_placed_here) {
        finding->severity = SEVERITY_UNDECIDED;
        finding_note(assembly->findings, finding, NULL,
                     "what was run is aiesim's own lowering; a compiler of another age may lower "
                     "the same design in another way");
        finding->hint = "give the build's input_physical.mlir or aiecc's options, or build again";
    }
    *VEC_ADD(assembly->arena, assembly->findings->list) = finding;
}

/* An xclbin may hold the PDIs of other designs too, so one part of each file must match. */
static void hold_configurations(struct assembly *assembly, const struct input_list *configs)
{
    struct config_parts parts = gather_configs(assembly, configs);
    struct finding *unmatched = NULL;
    const struct input *matched = NULL;
    VEC_FOR (part, parts) {
        if (unmatched && (part->input != part[-1].input || has_full_elf(assembly)))
            break;
        bool is_empty = !part->summary->masters_enabled && !part->summary->pushes;
        if (part->input == matched || (is_empty && parts.count > 1))
            continue;
        struct finding *finding = match_part(assembly, part);
        unmatched = finding && unmatched ? unmatched : finding;
        matched = finding || has_full_elf(assembly) ? NULL : part->input;
    }
    if (unmatched)
        report_configuration(assembly, unmatched);
}

static bool is_on_core_tile(const struct device *device, actor_id channel)
{
    return channel != NO_ACTOR && device_tile_kind(device, actor_tile(channel).row) == TILE_CORE;
}

/* Compilers agree on transfers, and on the chains that feed a core. They lower the rest in
 * different ways, and cores are not compared: there the files' ages tell an edit from another
 * compiler. */
static void hold_source(struct assembly *assembly)
{
    const struct program *lowered = assembly->program;
    const struct input_file *file = assembly->inputs->source;
    const char *name = assembly->design->source.path;
    struct findings *findings = assembly->findings, quiet = {.arena = assembly->arena};
    struct compile_options options = assembly->options;
    options.instructions = &lowered->sequence;
    struct program source = {0};
    bool compiled = compile_mlir(&file->source, &options, &source, &quiet), placed_otherwise;
    struct finding *finding =
        compiled && source.written.insns.items
            ? match_transfers(&source,
                              lowered->written.insns.items ? &lowered->written.insns
                                                           : &lowered->sequence,
                              name, &placed_otherwise, &quiet)
            : NULL;
    double age = file->modified - assembly->design->modified;
    bool changed = finding != NULL;
    if (compiled && !finding &&
        (finding = difference(assembly->arena, &source, source.boot, lowered->boot, name)))
        changed = age > same_moment_seconds || is_on_core_tile(source.device, finding->actor);
    if (changed) {
        finding_note(findings, finding, NULL,
                     "%s is what was run, and was made from another version of this file", name);
        finding->hint = rebuild;
        *VEC_ADD(assembly->arena, findings->list) = finding;
    } else if (age > same_moment_seconds) {
        findings_add(findings, FINDING_MISMATCH, SEVERITY_WARNING,
                     file_origin(assembly->arena, file),
                     "this file is newer than %s, which is what was run", name)
            ->hint = rebuild;
    } else if (finding || !compiled) {
        findings_assume(findings, "%s was made from %s by a compiler that differs from aiesim: %s",
                        name, file->source.path,
                        finding ? finding->message
                                : quiet.list.items[quiet.list.count - 1]->message);
    } else if (age > 0) {
        findings_assume(findings, "the cores of %s have not changed since %s was made",
                        file->source.path, name);
    }
}

void check_agreement(struct assembly *assembly)
{
    const struct inputs *inputs = assembly->inputs;
    size_t before = assembly->findings->list.count;
    if (assembly->instructions && !hold_instructions(assembly))
        return;
    if (assembly->options.fifo_depths.count) {
        if (inputs->fallback.count || has_full_elf(assembly) ||
            VEC_ANY(input, inputs->binaries, input->role == ROLE_CONFIG))
            findings_assume(assembly->findings,
                            "the configuration is built again with the depths given");
        return;
    }
    hold_configurations(assembly, &inputs->binaries);
    if (inputs->fallback.count)
        hold_configurations(assembly, &inputs->fallback);
    if (inputs->source && assembly->findings->list.count == before)
        hold_source(assembly);
}
