/* Chooses the ids of a task's BDs: the pinned ones, then the lowest that are free. */
#include "alloc/sequence/allocator.h"
#include "alloc/sequence/audit.h"
#include "model/iron_words.h"

enum { SEPARATE_REUSE_WARNINGS = 32 };

#define MULTIPLES_OF_FOUR UINT64_C(0x1111111111111111)

/* The free that gave up an id, if its task is still not known to be over. */
static const struct step *unproven_free(struct allocator_state *allocator, struct tile tile,
                                        unsigned id)
{
    const struct step *early = tile_ids(allocator, tile)->early_frees[id];
    return early && !is_finished(allocator, early->task) ? early : NULL;
}

/* The task that the user vouches for, against a warning, when that id is used again. */
static uint32_t excused_task(struct allocator_state *allocator, struct tile tile, unsigned id)
{
    const struct step *early = unproven_free(allocator, tile, id);
    return early ? early->task : NO_TASK;
}

/* One warning for each BD in the source; in a long sequence, one for the rest of each channel. */
static struct finding *earlier_warning(struct allocator_state *allocator, const struct task_bd *bd,
                                       const struct channel_progress *channel)
{
    if (allocator->reuse_warnings.count >= SEPARATE_REUSE_WARNINGS)
        return channel->reuse_warning;
    struct finding **same =
        VEC_FIND(item, allocator->reuse_warnings, (*item)->origin == bd->origin);
    return same && bd->origin ? *same : NULL;
}

static struct finding *warn_of_reuse(struct allocator_state *allocator, const struct task_bd *bd,
                                     const struct step *early)
{
    struct lowering *lowering = allocator->lowering;
    struct channel_progress *channel = channel_progress(allocator, early->channel);
    struct finding *warning = earlier_warning(allocator, bd, channel);
    if (warning) {
        warning->repeats++;
        return warning;
    }
    warning = channel_warning(lowering->sequence, COMPILE_BD_REUSE, early->channel, bd->origin,
                              "this rewrites BD %u, but nothing on %s proves that the task that "
                              "last used it is over",
                              bd->id, channel_text(lowering->device, early->channel).text);
    finding_note(lowering->findings, warning, early->origin, "%s is freed here",
                 task_text(task_at(lowering, early->task)).text);
    warning->hint = in_words_of(
        warning->origin, "first take the token of that task, or of a later one on its channel",
        "first call dma_await_task on that task, or on a later one of its channel",
        "give that transfer wait=True");
    *VEC_ADD(lowering->arena, allocator->reuse_warnings) = warning;
    return channel->reuse_warning = warning;
}

static void take_id(struct allocator_state *allocator, const struct dma_task *task,
                    const struct task_bd *bd)
{
    struct lowering *lowering = allocator->lowering;
    const struct step *early = unproven_free(allocator, task->channel.tile, bd->id);
    if (early && !lowering->sequence->options.quiet_bd_reuse)
        lowering->reuses[bd->id] = warn_of_reuse(allocator, bd, early);
    tile_ids(allocator, task->channel.tile)->early_frees[bd->id] = NULL;
    generator_for(allocator, task)->assigned |= bd_bit(bd->id);
}

static bool take_pinned(struct allocator_state *allocator, const struct dma_task *task,
                        const struct task_bd *bd)
{
    struct lowering *lowering = allocator->lowering;
    struct tile tile = task->channel.tile;
    bd_ids reachable = reachable_bds(lowering->device, task->channel);
    if (bd->id >= MAX_BDS || !(reachable & bd_bit(bd->id)))
        return refuse_design(lowering->findings, bd->origin,
                             "%s cannot reach BD %u: its ids are %d to %d",
                             channel_text(lowering->device, task->channel).text, bd->id,
                             __builtin_ctzll(reachable), 63 - __builtin_clzll(reachable));
    if (generator_for(allocator, task)->assigned & bd_bit(bd->id))
        return refuse_design(lowering->findings, task->origin,
                             "BD %u of %s is still in use; await or free the task that has it, "
                             "or pin another id",
                             bd->id, tile_text(lowering->device, tile).text);
    if (lowering->audit &&
        !audit_pinned(lowering->audit, tile, bd, excused_task(allocator, tile, bd->id)))
        return false;
    take_id(allocator, task, bd);
    return true;
}

static bool find_free_id(struct allocator_state *allocator, uint32_t number, struct task_bd *bd)
{
    struct lowering *lowering = allocator->lowering;
    const struct dma_task *task = task_at(lowering, number);
    bd_ids ids =
        reachable_bds(lowering->device, task->channel) & ~generator_for(allocator, task)->assigned;
    if (task->aligned_head && bd == task->bds)
        ids &= MULTIPLES_OF_FOUR;
    /* A reclaim can release an id a second time, after an earlier BD of this chain has taken it. */
    for (const struct task_bd *other = task->bds;
         lowering->audit && other < task->bds + task->bd_count; other++)
        if (other < bd || other->pinned)
            ids &= ~bd_bit(other->id);
    for (; ids; ids &= ids - 1) {
        bd->id = (uint8_t)__builtin_ctzll(ids);
        if (!lowering->audit || audit_allows(lowering->audit, number, bd->id,
                                             excused_task(allocator, task->channel.tile, bd->id)))
            return true;
    }
    return false;
}

static bool refuse_out_of_ids(struct allocator_state *allocator, const struct dma_task *task)
{
    struct lowering *lowering = allocator->lowering;
    bd_ids reachable = reachable_bds(lowering->device, task->channel);
    struct finding *error = findings_add(
        lowering->findings, FINDING_COMPILE, SEVERITY_ERROR, task->origin,
        "no BD is left for %s: %s can reach %d, and %s are in use", task_text(task).text,
        channel_text(lowering->device, task->channel).text, __builtin_popcountll(reachable),
        task->aligned_head ? "all that suit a repeat parameter" : "all");
    error->hint = lowering->sequence->options.reclaim_bds
                      ? "none can be taken back: each task that holds one is yet to start, starts "
                        "again later, or is on a channel that cannot be polled"
                      : in_words_of(error->origin,
                                    "await earlier tasks, free those that must be over, or let "
                                    "--reclaim-bds poll for them",
                                    "call dma_await_task on earlier tasks, or dma_free_task on "
                                    "those that must be over",
                                    "put earlier transfers in a TaskGroup, give its drains "
                                    "wait=True, and finish() it before this");
    return false;
}

static bool refuse_after_opaque_load(struct allocator_state *allocator, const struct task_bd *bd)
{
    struct findings *findings = allocator->lowering->findings;
    struct finding *error =
        findings_add(findings, FINDING_COMPILE, SEVERITY_ERROR, bd->origin,
                     "no id can be chosen for this BD, because the ids that the loaded PDI uses "
                     "are not known");
    finding_note(findings, error, allocator->opaque_load->origin, "this load names no device");
    error->hint = "give the load a device_ref, or pin a bd_id that the PDI leaves free";
    return false;
}

static bool take_lowest(struct allocator_state *allocator, uint32_t number, struct task_bd *bd)
{
    struct lowering *lowering = allocator->lowering;
    const struct dma_task *task = task_at(lowering, number);
    if (allocator->opaque_load)
        return refuse_after_opaque_load(allocator, bd);
    while (!find_free_id(allocator, number, bd))
        if (!(lowering->sequence->options.reclaim_bds && reclaim_for(allocator, task)) &&
            !(lowering->audit && release_audited(allocator, task->channel.tile)))
            return refuse_out_of_ids(allocator, task);
    take_id(allocator, task, bd);
    return true;
}

bool assign_ids(struct allocator_state *allocator, uint32_t number)
{
    struct lowering *lowering = allocator->lowering;
    const struct dma_task *task = task_at(lowering, number);
    uint32_t pinned = 0;
    for (uint32_t i = 0; i < task->bd_count; i++) {
        if (task->bds[i].pinned && !take_pinned(allocator, task, &task->bds[i]))
            return false;
        pinned += task->bds[i].pinned;
    }
    if (!ALL_BELOW(i, task->bd_count,
                   task->bds[i].pinned || take_lowest(allocator, number, &task->bds[i])))
        return false;
    if (lowering->sequence->options.reclaim_bds)
        *VEC_ADD(lowering->arena, generator_for(allocator, task)->holders) = number;
    EXPLAIN(lowering, task->origin, "%s on %s gets %s: %s", task_text(task).text,
            channel_text(lowering->device, task->channel).text, bds_text(task_bds(task)).text,
            pinned == task->bd_count ? "pinned"
            : task->aligned_head     ? "the lowest free, with a multiple of 4 for the head"
            : pinned                 ? "the pinned, and the lowest free"
                                     : "the lowest free");
    return true;
}
