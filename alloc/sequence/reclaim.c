/* When a tile runs out of ids: takes back those of a task that is over, or polls until one is. */
#include "alloc/sequence/allocator.h"
#include "alloc/sequence/audit.h"

static bool is_candidate(const struct allocator_state *allocator, uint32_t number, bd_ids wanted)
{
    const struct dma_task *task = task_at(allocator->lowering, number);
    return allocator->tasks[number].last_push.pushes &&
           task->last_start < allocator->lowering->now && task_bds(task) & wanted;
}

static uint32_t pushes_behind(struct allocator_state *allocator, uint32_t number)
{
    return task_queue(allocator, number)->totals.pushes - allocator->tasks[number].last_push.pushes;
}

/* Lower is better: a task with pushes behind it needs no idle channel; then the oldest. */
static uint64_t rank(struct allocator_state *allocator, uint32_t number)
{
    return (uint64_t)!pushes_behind(allocator, number) << 32 | allocator->tasks[number].started_at;
}

static uint32_t choose_victim(struct allocator_state *allocator, struct id_generator *generator,
                              bd_ids wanted)
{
    struct lowering *lowering = allocator->lowering;
    uint32_t victim = NO_TASK;
    VEC_FOR (number, generator->holders) {
        struct dma_channel channel = task_at(lowering, *number)->channel;
        if (!is_candidate(allocator, *number, wanted))
            continue;
        if (is_finished(allocator, *number))
            return *number;
        if (channel_can_be_polled(lowering->device, channel) &&
            !(lowering->audit && audit_never_drains(lowering->audit, channel)) &&
            (victim == NO_TASK || rank(allocator, *number) < rank(allocator, victim)))
            victim = *number;
    }
    return victim;
}

/* A poll tests bits, so the bound on the queue is the largest 2^k - 1 below `behind`. */
static uint32_t mask_that_proves(const struct tile_spec *spec, uint32_t behind)
{
    if (!behind)
        return status_busy(spec);
    uint32_t bound = behind >= 4 ? 3 : behind >= 2 ? 1 : 0;
    return status_queue_beyond(spec, bound);
}

/* Unless each is to be explained, a tile's polls are folded into its first. */
static void remark(struct allocator_state *allocator, const struct dma_task *victim,
                   const struct insn *poll)
{
    struct lowering *lowering = allocator->lowering;
    struct finding **latest = &tile_ids(allocator, victim->channel.tile)->reclaim_remark;
    if (*latest && !lowering->sequence->options.explain) {
        (*latest)->repeats++;
        return;
    }
    *latest =
        findings_add(lowering->findings, FINDING_COMPILE, SEVERITY_NOTE, poll->origin,
                     "no BD is free, so a poll waits until %s %s, and takes back %s",
                     channel_text(lowering->device, victim->channel).text,
                     poll_bound(lowering->device, poll) ? "has moved on in its queue" : "is idle",
                     bds_text(task_bds(victim)).text);
    finding_note(lowering->findings, *latest, victim->origin, "it waits for %s",
                 task_text(victim).text);
}

static void poll_for(struct allocator_state *allocator, uint32_t victim,
                     const struct dma_task *task)
{
    struct lowering *lowering = allocator->lowering;
    struct dma_channel channel = task_at(lowering, victim)->channel;
    uint32_t mask =
        mask_that_proves(channel_tile(lowering->device, channel), pushes_behind(allocator, victim));
    struct insn poll = status_poll(lowering->device, channel, mask, FOR_BD_RECLAIM, task->origin);
    remark(allocator, task_at(lowering, victim), &poll);
    queue_drain(task_queue(allocator, victim), poll_bound(lowering->device, &poll));
    queue_make_room(&lowering->queues[channel_number(lowering->device, channel)],
                    queue_depth(lowering->device, channel));
    emit_insn(lowering, &poll); /* a poll is never refused */
}

bool reclaim_for(struct allocator_state *allocator, const struct dma_task *task)
{
    struct lowering *lowering = allocator->lowering;
    struct id_generator *generator = generator_for(allocator, task);
    VEC_KEEP(holder, generator->holders, !allocator->tasks[*holder].released);
    uint32_t number =
        choose_victim(allocator, generator, reachable_bds(lowering->device, task->channel));
    if (number == NO_TASK)
        return false;
    const struct dma_task *victim = task_at(lowering, number);
    if (is_finished(allocator, number))
        EXPLAIN(lowering, task->origin, "%s releases %s: no BD is free, and it is known to be over",
                task_text(victim).text, bds_text(task_bds(victim)).text);
    else
        poll_for(allocator, number, task);
    generator->assigned &= ~task_bds(victim);
    allocator->tasks[number].released = allocator->tasks[number].settled = true;
    return true;
}
