/* What a run of this program leaves out, or takes on trust. */
#include "load/assembly.h"

#include <string.h>

enum { DEVICES_SHOWN = 8 };

bool check_device_names(const struct program *program, struct findings *findings)
{
    VEC_FOR (image, program->images)
        for (const struct image *earlier = program->images.items; earlier < image; earlier++)
            if (strcmp(earlier->name, image->name) == 0) {
                struct finding *finding = findings_add(
                    findings, FINDING_INPUT, SEVERITY_ERROR, image->origin,
                    "this is a second device named @%s, and only one would be run", image->name);
                finding_note(findings, finding, earlier->origin, "the first is here");
                finding->hint =
                    "give each a name or a file of its own; a device with no name is @main";
                return false;
            }
    return true;
}

/* An expanded load has an image of its own, with its device's origin. */
static void name_devices_left_out(const struct program *program, struct findings *findings)
{
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    g_hash_table_add(used, (void *)program->boot->origin);
    VEC_FOR (insn, program->sequence)
        if (insn->op == OP_LOAD_PDI && program_image(program, insn->value))
            g_hash_table_add(used, (void *)program_image(program, insn->value)->origin);
    g_autoptr(GString) names = g_string_new(NULL);
    size_t count = 0;
    VEC_FOR (image, program->images)
        if (image->origin && image->config.count && !g_hash_table_contains(used, image->origin) &&
            ++count <= DEVICES_SHOWN)
            g_string_append_printf(names, "%s@%s", count > 1 ? ", " : "", image->name);
    if (count > DEVICES_SHOWN)
        g_string_append_printf(names, " and %zu more", count - DEVICES_SHOWN);
    if (count)
        findings_assume(findings,
                        "only @%s and what it loads is to be run, not %s; --device chooses another",
                        program->boot->name, names->str);
}

/* A circuit has its links to itself, whichever they are. Packets wait for each other. */
static void name_missing_routes(const struct program *program, struct findings *findings)
{
    VEC_FOR (image, program->images)
        VEC_FOR (flow, image->flows)
            if (flow->is_packet &&
                (flow->from.port.bundle == BUNDLE_DMA || flow->from.port.bundle == BUNDLE_CORE))
                findings_assume(findings, "the router lets no two packet flows share a link or an "
                                          "arbiter; input_physical.mlir has the real routes");
}

static bool does_nothing(const struct insn_list *insns)
{
    return !VEC_ANY(insn, *insns, insn->op != OP_NOTHING && insn->op != OP_PREEMPT);
}

/* Routes alone leave nothing for a sequence to drive. */
static bool has_actors(const struct image *image)
{
    return !image || image->cores.count || image->channels.count || image->buffers.count;
}

void state_omissions(struct assembly *assembly)
{
    struct program *program = assembly->program;
    if (assembly->design && assembly->design == assembly->inputs->mlir) {
        name_devices_left_out(program, assembly->findings);
        name_missing_routes(program, assembly->findings);
    }
}

void state_emptiness(struct assembly *assembly)
{
    struct program *program = assembly->program;
    /* A sequence may well do nothing for some values of its scalars. */
    if (!does_nothing(&program->sequence) || program->gaps.count ||
        (!assembly->instructions &&
         (!has_actors(program->boot) || assembly->options.scalars.count)))
        return;
    if (program->written.origin && does_nothing(&program->written.insns) &&
        !program->written.refusal)
        findings_add(assembly->findings, FINDING_UNMODELLED, SEVERITY_WARNING,
                     program->written.origin,
                     "this sequence is empty, so a dispatch moves nothing and waits for nothing");
    else if (assembly->instructions)
        *VEC_ADD(assembly->arena, program->gaps) =
            (struct gap){"this stream is empty, so nothing was run",
                         file_origin(assembly->arena, assembly->instructions->file)};
}
