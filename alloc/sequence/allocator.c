/* The allocator's walk: when ids go back. */
#include "alloc/sequence/allocator.h"

#include "alloc/sequence/audit.h"

struct allocator_state *allocator_new(struct lowering *lowering)
{
    struct allocator_state allocator = {.lowering = lowering, .loads = 1};
    allocator.tiles = ARENA_ARRAY(lowering->arena, struct tile_ids *, tile_slots(lowering->device));
    allocator.tasks =
        ARENA_ARRAY(lowering->arena, struct task_progress, lowering->sequence->tasks.count);
    return arena_copy(lowering->arena, &allocator, sizeof allocator);
}

static struct push_mark note_push(struct allocator_state *allocator, const struct step *step)
{
    struct queue *queue = &channel_progress(allocator, step->channel)->queue;
    if (step->guarded && step->kind == STEP_START)
        queue_drain(queue, queue_depth(allocator->lowering->device, step->channel));
    return queue_push(queue, step->token);
}

static bool holds_ids(const struct allocator_state *allocator, const struct task_progress *progress)
{
    return !progress->settled && progress->loads == allocator->loads;
}

static bool release(struct allocator_state *allocator, uint32_t number, const struct step *step)
{
    struct lowering *lowering = allocator->lowering;
    struct task_progress *progress = &allocator->tasks[number];
    const struct dma_task *task = task_at(lowering, number);
    struct id_generator *generator = generator_for(allocator, task);
    bd_ids ids = task_bds(task);
    /* The safe allocator does not blame a task whose id a stale release took away. */
    if (ids & ~generator->assigned && (progress->released || !lowering->audit))
        return refuse_design(lowering->findings, step->origin,
                             "this releases %s of %s a second time",
                             bds_text(ids & ~generator->assigned).text,
                             tile_text(lowering->device, task->channel.tile).text);
    generator->assigned &= ~ids;
    progress->released = true;
    progress->pending = false;
    return true;
}

static bool free_task(struct allocator_state *allocator, const struct step *step)
{
    struct lowering *lowering = allocator->lowering;
    struct task_progress *progress = &allocator->tasks[step->task];
    const struct dma_task *task = task_at(lowering, step->task);
    if (lowering->audit)
        audit_free(lowering->audit, step->task);
    if (progress->loads != allocator->loads)
        progress->late_free = step;
    if (!holds_ids(allocator, progress))
        return true;
    if (!release(allocator, step->task, step))
        return false;
    if (progress->last_push.pushes &&
        !queue_has_awaited(task_queue(allocator, step->task), progress->last_push))
        for (uint32_t i = 0; i < task->bd_count; i++)
            tile_ids(allocator, step->channel.tile)->early_frees[task->bds[i].id] = step;
    EXPLAIN(lowering, step->origin, "%s releases %s: it is freed, %s", task_text(task).text,
            bds_text(task_bds(task)).text,
            !progress->last_push.pushes          ? "and was never started"
            : is_finished(allocator, step->task) ? "and known to be over"
                                                 : "though not known to be over");
    return true;
}

/* An awaited task gives its ids back once the token order proves it over for good. */
static bool release_pending(struct allocator_state *allocator, struct channel_progress *channel,
                            const struct step *step)
{
    struct lowering *lowering = allocator->lowering;
    size_t kept = 0;
    VEC_FOR (number, channel->pending) {
        struct task_progress *progress = &allocator->tasks[*number];
        const struct dma_task *task = task_at(lowering, *number);
        if (!progress->pending || !holds_ids(allocator, progress))
            continue;
        if (!queue_has_awaited(&channel->queue, progress->last_push) ||
            task->last_start > lowering->now) {
            channel->pending.items[kept++] = *number;
            continue;
        }
        if (!release(allocator, *number, step))
            return false;
        progress->settled = true;
        EXPLAIN(lowering, step->origin,
                "%s releases %s: it was awaited, and the tokens taken so far prove it over",
                task_text(task).text, bds_text(task_bds(task)).text);
    }
    channel->pending.count = kept;
    return true;
}

/* The allocator misses the tokens that a sync over several tiles takes, and forgets its tasks at a
 * load that the firmware may skip. A free then earns its usual warning. */
bool release_audited(struct allocator_state *allocator, struct tile tile)
{
    struct lowering *lowering = allocator->lowering;
    const struct step **early_frees = tile_ids(allocator, tile)->early_frees;
    bool has_released = false, is_over;
    for (unsigned id = 0; id < device_tile(lowering->device, tile.row)->bds; id++) {
        uint32_t number = audit_bd_owner(lowering->audit, tile, id, &is_over);
        if (number == NO_TASK)
            continue;
        struct task_progress *progress = &allocator->tasks[number];
        if (is_over && progress->pending && progress->last_push.pushes && !progress->released &&
            holds_ids(allocator, progress)) {
            has_released |= release(allocator, number, current_step(lowering));
            progress->settled = true;
        } else if (!is_over && progress->late_free && !early_frees[id]) {
            early_frees[id] = progress->late_free;
            has_released = true;
        }
    }
    return has_released;
}

static void note_await(struct allocator_state *allocator, struct channel_progress *channel,
                       uint32_t last)
{
    for (uint32_t task = last - task_at(allocator->lowering, last)->slices_before; task <= last;
         task++)
        if (!allocator->tasks[task].pending) {
            allocator->tasks[task].pending = true;
            *VEC_ADD(allocator->lowering->arena, channel->pending) = task;
        }
}

/* A wait takes the oldest token of its channel, whichever task it names. */
static bool note_wait(struct allocator_state *allocator, const struct step *step,
                      struct dma_channel on)
{
    struct channel_progress *channel = channel_progress(allocator, on);
    queue_await(&channel->queue);
    if (step->kind == STEP_AWAIT)
        note_await(allocator, channel, step->task);
    return release_pending(allocator, channel, step);
}

static bool check_not_behind_loop(struct allocator_state *allocator, const struct step *step)
{
    struct lowering *lowering = allocator->lowering;
    /* The audit has this check too, and knows which loads the firmware skips. */
    if (lowering->audit || allocator->opaque_load ||
        channel_progress(allocator, step->channel)->reset_after == allocator->loads)
        return true;
    const struct image *image = allocator->loaded ? allocator->loaded : lowering->sequence->home;
    const struct static_channel *program =
        &static_tile(lowering->statics, image, step->channel.tile)
             ->channels[channel_slot(step->channel)];
    return !program->endless ||
           VEC_ANY(dma, lowering->sequence->dma_ops, *dma == program->origin) ||
           refuse_behind_loop(lowering, step->channel, step->origin, program->origin);
}

static bool start_task(struct allocator_state *allocator, const struct step *step)
{
    struct lowering *lowering = allocator->lowering;
    struct task_progress *progress = &allocator->tasks[step->task];
    const struct dma_task *task = task_at(lowering, step->task);
    if (progress->loads != allocator->loads)
        return refuse_design(lowering->findings, step->origin,
                             "%s was configured before a PDI load, which may have taken its BDs; "
                             "configure it after the load",
                             task_text(task).text);
    if (progress->released)
        return refuse_design(lowering->findings, step->origin,
                             "%s is started after it was freed, and its BDs may describe another "
                             "transfer by now; free it after its last start",
                             task_text(task).text);
    if (!check_not_behind_loop(allocator, step))
        return false;
    progress->last_push = note_push(allocator, step);
    progress->started_at = lowering->now;
    return true;
}

static void note_raw(struct allocator_state *allocator, const struct step *step)
{
    const struct sequence *sequence = allocator->lowering->sequence;
    const struct insn *insn = &sequence->raws.items[step->raw];
    struct dma_channel channel;
    if (insn->op == OP_LOAD_PDI) {
        allocator->loads++;
        allocator->loaded = step->opaque ? NULL : program_image(sequence->program, insn->value);
        allocator->opaque_load = allocator->loaded ? NULL : step;
    } else if (step_polls(sequence, step, &channel)) {
        queue_drain(&channel_progress(allocator, channel)->queue,
                    poll_bound(allocator->lowering->device, insn));
    }
}

bool allocator_step(struct allocator_state *allocator, const struct step *step)
{
    struct dma_channel channel;
    if (step_awaits(allocator->lowering->sequence, step, &channel))
        return note_wait(allocator, step, channel);
    switch (step->kind) {
    case STEP_CONFIGURE:
        allocator->tasks[step->task].loads = allocator->loads;
        return assign_ids(allocator, step->task);
    case STEP_START:
        return start_task(allocator, step);
    case STEP_FREE:
        return free_task(allocator, step);
    case STEP_RESET:
        if (!step->rearms)
            channel_progress(allocator, step->channel)->reset_after = allocator->loads;
        return true;
    case STEP_RAW:
        note_raw(allocator, step);
        return true;
    default:
        if (step->token)
            note_push(allocator, step);
        return true;
    }
}
