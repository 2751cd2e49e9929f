/* Patches that the simulator cannot see to be wrong. */
#include "load/compare/mismatch.h"
#include "load/compare/pushes.h"
#include "load/compare/routes.h"

#include <inttypes.h>

static bool is_passed(const struct program *program, int64_t arg)
{
    return arg < 0 || ((size_t)arg < program->args.count &&
                       (program->args.items[arg].origin || program->args.items[arg].bytes));
}

/* Traces and control packets run between a shim and ports that are neither DMAs nor cores. */
static bool carries_data(struct arena *arena, const struct program *program, actor_id channel)
{
    VEC_FOR (image, program->images) {
        struct traced_routes routes = trace_routes(arena, program->device, image);
        VEC_FOR (route, routes) {
            struct flow_end end = actor_direction(channel) == MM2S ? route->from : route->to;
            if (tile_equal(end.tile, actor_tile(channel)) &&
                end.port.channel == actor_channel(channel))
                return true;
        }
    }
    return false;
}

static const struct pushed_bd *first_beyond(const struct program *program,
                                            const struct pushed_tasks *tasks)
{
    VEC_FOR (task, *tasks)
        for (const struct pushed_bd *bd = task->bds; bd < task->bds + task->count; bd++)
            if (!is_passed(program, bd->arg))
                return bd;
    return NULL;
}

static const struct origin *patch_of(const struct program *program, int32_t arg)
{
    VEC_FOR (insn, program->sequence)
        if (insn->op == OP_PATCH && insn->patch.arg == (uint32_t)arg)
            return insn->origin;
    return NULL;
}

static void check_alignment(const struct program *program, struct findings *findings)
{
    const struct insn *odd = VEC_FIND(insn, program->sequence,
                                      insn->op == OP_PATCH && insn->patch.offset % 4 &&
                                          reg_at(program->device, insn->address).kind == REG_BD);
    if (!odd)
        return;
    struct finding *finding =
        findings_add(findings, FINDING_MISALIGNED, SEVERITY_ERROR, odd->origin,
                     "this transfer starts at byte %" PRIu64 " of argument %u, but a BD holds only "
                     "addresses of 32-bit words, so it would start at byte %" PRIu64,
                     odd->patch.offset, odd->patch.arg, odd->patch.offset / 4 * 4);
    finding->nominal = true;
    finding->hint = "start the transfer, and the view that it names, on a multiple of 4 bytes";
}

static void check_signature(const struct program *program, struct findings *findings)
{
    if (!program->written.origin ||
        !VEC_ANY(insn, program->sequence,
                 insn->op == OP_PATCH && !is_passed(program, insn->patch.arg)))
        return;
    struct arena scratch = {0};
    const struct pushes_by_channel *pushes =
        read_pushes(&scratch, program->device, &program->sequence);
    for (actor_id channel = 0; pushes && channel < (actor_id)FAR_END_BIT; channel++) {
        const struct pushed_bd *bd = first_beyond(program, &pushes->of[channel]);
        if (!bd || !carries_data(&scratch, program, channel))
            continue;
        struct dispatch dispatch =
            program_dispatch(program, program_dispatch_of_arg(program, (size_t)bd->arg));
        size_t declared = 0;
        for (size_t arg = dispatch.first_arg; arg < dispatch.end_arg; arg++)
            declared += program->args.items[arg].origin == dispatch.origin;
        struct finding *finding = findings_add(
            findings, FINDING_OUT_OF_BOUNDS, SEVERITY_ERROR, patch_of(program, bd->arg),
            "%s %s argument %d, but there is no such argument: the sequence has %zu, "
            "counted from %zu",
            channel_phrase(&scratch, program->device, program->boot, channel),
            actor_direction(channel) == MM2S ? "reads" : "writes", bd->arg, declared,
            dispatch.first_arg);
        finding->actor = channel;
        finding->nominal = true;
        finding_note(findings, finding, dispatch.origin, "the sequence is declared here");
        finding->hint = arena_printf(
            findings->arena, "if the host passes one all the same, give arg%d.size", bd->arg);
    }
    arena_free(&scratch);
}

bool check_patches(const struct program *program, struct findings *findings)
{
    size_t before = findings->list.count;
    check_alignment(program, findings);
    check_signature(program, findings);
    return findings->list.count == before;
}
