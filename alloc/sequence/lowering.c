#include "alloc/sequence/lowering.h"

#include "alloc/sequence/allocator.h"
#include "alloc/sequence/audit.h"
#include "alloc/sequence/pool.h"
#include "model/iron_words.h"

static bool has_tasks(const struct sequence *sequence)
{
    return VEC_ANY(step, sequence->steps, step->kind == STEP_CONFIGURE);
}

/* Sizes the instruction list once, for the usual case. */
static void reserve_instructions(struct lowering *lowering)
{
    const struct sequence *sequence = lowering->sequence;
    size_t count = 0;
    VEC_FOR (step, sequence->steps) {
        if (step->kind == STEP_CONFIGURE || step->kind == STEP_COPY)
            count += 2 * (size_t)task_at(lowering, step->task)->bd_count;
        count += step_pushes(step) ? 2U + step->token : step->kind != STEP_FREE;
    }
    lowering->out->count = 0;
    RESERVE(lowering->arena, *lowering->out, count);
}

static bool walk(struct lowering *lowering)
{
    struct sequence *sequence = lowering->sequence;
    lowering->queues = ARENA_ARRAY(lowering->arena, struct queue, channel_count(lowering->device));
    bool needs_ids = has_tasks(sequence);
    struct allocator_state *allocator =
        needs_ids && sequence->ids == IDS_ALLOCATED ? allocator_new(lowering) : NULL;
    struct pool_allocator *pool =
        needs_ids && sequence->ids == IDS_FROM_POOL ? pool_allocator_new(lowering) : NULL;
    for (lowering->now = 0; lowering->now < sequence->steps.count; lowering->now++) {
        struct step *step = current_step(lowering);
        if ((allocator && !allocator_step(allocator, step)) ||
            (pool && !pool_allocator_step(pool, step)) || !emit_step(lowering, step))
            return false;
    }
    return true;
}

/* What the audit learns from one walk may change the choices of the next. */
static bool walk_until_sound(struct lowering *lowering)
{
    struct sequence *sequence = lowering->sequence;
    size_t findings = lowering->findings->list.count;
    size_t reuses = sequence->program->unproven_reuses.count;
    size_t channels = channel_count(lowering->device);
    const bool *reported = sequence->reported;
    lowering->audit = audit_new(lowering);
    for (;;) {
        sequence->reported = arena_copy(lowering->arena, reported, channels);
        enum audit_result result = audit_finish(lowering->audit, walk(lowering));
        if (result != AUDIT_AGAIN)
            return result == AUDIT_PASSED;
        lowering->findings->list.count = findings;
        sequence->program->unproven_reuses.count = reuses;
        lowering->out->count = 0;
    }
}

bool lower_steps(struct sequence *sequence)
{
    struct arena *arena = sequence->findings->arena;
    struct statics statics = {
        sequence->program, arena,
        ARENA_ARRAY(arena, struct static_tile **, sequence->program->images.count)};
    struct lowering lowering = {
        .sequence = sequence,
        .device = sequence->program->device,
        .findings = sequence->findings,
        .arena = arena,
        .statics = &statics,
        .out = &sequence->program->sequence,
    };
    if (!choose_spare_ids(&lowering))
        return false;
    reserve_instructions(&lowering);
    return sequence->options.allocator == ALLOCATOR_SAFE ? walk_until_sound(&lowering)
                                                         : walk(&lowering);
}

static bool check_awaits(struct sequence *sequence)
{
    VEC_FOR (step, sequence->steps) {
        if (step->kind != STEP_AWAIT || sequence->tasks.items[step->task].token)
            continue;
        const struct dma_task *task = &sequence->tasks.items[step->task];
        struct finding *error =
            findings_add(sequence->findings, FINDING_COMPILE, SEVERITY_ERROR, step->origin,
                         "%s cannot be awaited, because it issues no token", task_text(task).text);
        finding_note(sequence->findings, error, task->origin, "it is configured here");
        error->hint = in_words_of(task->origin, "give the task issue_token = true",
                                  "give the task issue_token=True", "give it wait=True");
        return false;
    }
    return true;
}

/* Whether the task's BDs were the last to be written under their ids, as they are afterwards. */
static bool claim_bds(const struct lowering *lowering, uint32_t *owners, uint32_t number)
{
    const struct dma_task *task = task_at(lowering, number);
    bool intact = true;
    for (const struct task_bd *bd = task->bds; bd < task->bds + task->bd_count; bd++) {
        uint32_t *owner =
            &owners[tile_slot(lowering->device, task->channel.tile) * MAX_BDS + bd->id];
        intact &= *owner == number;
        *owner = number;
    }
    return intact;
}

/* What the sequence means, whatever an allocator makes of it: a BD that another task has taken is
 * written again before each start, so any ids will do where the allocator has refused. */
static struct insn_list lower_as_written(struct sequence *sequence, bool has_ids)
{
    struct insn_list insns;
    struct lowering lowering = {.sequence = sequence,
                                .device = sequence->program->device,
                                .findings = sequence->findings,
                                .arena = sequence->findings->arena,
                                .out = &insns};
    lowering.queues = ARENA_ARRAY(lowering.arena, struct queue, channel_count(lowering.device));
    uint32_t *owners = ARENA_ARRAY(lowering.arena, uint32_t, tile_slots(lowering.device) * MAX_BDS);
    reserve_instructions(&lowering);
    sequence->guards_placed = true;
    VEC_FOR (task, sequence->tasks)
        for (uint8_t i = 0; !has_ids && i < task->bd_count; i++)
            task->bds[i].id = task->bds[i].pinned ? task->bds[i].id : i;
    VEC_FOR (step, sequence->steps) {
        bool has_bds =
            step->kind == STEP_CONFIGURE || step->kind == STEP_COPY || step->kind == STEP_START;
        if (has_bds && !claim_bds(&lowering, owners, step->task) && step->kind == STEP_START)
            emit_step(&lowering, &(struct step){.kind = STEP_CONFIGURE, .task = step->task});
        emit_step(&lowering, step);
    }
    return insns;
}

bool sequence_lower(struct sequence *sequence)
{
    bool checked = sequence->ids == IDS_ALLOCATED && has_tasks(sequence);
    bool lowered = check_awaits(sequence) && (!checked || check_channel_use(sequence)) &&
                   lower_steps(sequence);
    if (sequence->options.instructions)
        sequence->program->written.insns = lower_as_written(sequence, lowered);
    return lowered;
}
