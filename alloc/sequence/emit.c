/* The instructions for each step, once its BDs have ids. */
#include "alloc/sequence/audit.h"

bool emit_insn(struct lowering *lowering, const struct insn *insn)
{
    if (lowering->audit && !audit_insn(lowering->audit, insn))
        return false;
    *VEC_ADD(lowering->arena, *lowering->out) = *insn;
    return true;
}

static bool emit_masked(struct lowering *lowering, uint32_t address, uint32_t mask, uint32_t field,
                        const struct origin *origin)
{
    return emit_insn(lowering, &(struct insn){.op = OP_MASK_WRITE,
                                              .address = address,
                                              .value = field_put(mask, field),
                                              .mask = mask,
                                              .origin = origin});
}

static bool emit_update(struct lowering *lowering, uint32_t address, struct bd_update update,
                        const struct origin *origin)
{
    return !update.factor ||
           emit_insn(lowering,
                     &(struct insn){.op = OP_UPDATE,
                                    .address = address,
                                    .update = {update.factor, update.index, UPDATE_MULTIPLY},
                                    .origin = origin});
}

static bool emit_address(struct lowering *lowering, const struct tile_spec *spec,
                         const struct task_bd *bd, uint32_t address)
{
    if (bd->addressing == ADDRESS_OF_TILE)
        return emit_masked(lowering, address, spec->bd[BD_ADDRESS].mask, (uint32_t)bd->address,
                           bd->origin);
    return bd->addressing == ADDRESS_IN_WORDS ||
           emit_insn(lowering, &(struct insn){.op = OP_PATCH,
                                              .address = address,
                                              .patch = {bd->address, bd->arg},
                                              .origin = bd->origin});
}

static void record_reuse(struct lowering *lowering, unsigned id)
{
    if (!lowering->reuses[id])
        return;
    *VEC_ADD(lowering->arena, lowering->sequence->program->unproven_reuses) =
        (struct unproven_reuse){lowering->reuses[id], lowering->out->count - 1};
    lowering->reuses[id] = NULL;
}

static bool emit_bd(struct lowering *lowering, const struct dma_task *task, struct task_bd *bd)
{
    const struct tile_spec *spec = device_tile(lowering->device, task->channel.tile.row);
    if (bd->has_next) {
        bd_set(spec, bd->words, BD_NEXT, task->bds[bd->next].id);
        bd_set(spec, bd->words, BD_USE_NEXT, 1);
    }
    uint32_t base = bd_register(lowering->device, task->channel.tile, bd->id, 0);
    if (!emit_insn(lowering, &(struct insn){.op = OP_BLOCK_WRITE,
                                            .address = base,
                                            .block = {bd->words, spec->bd_words},
                                            .origin = bd->origin}))
        return false;
    record_reuse(lowering, bd->id);
    uint32_t address = base + 4U * spec->bd[BD_ADDRESS].word;
    return emit_address(lowering, spec, bd, address) &&
           emit_update(lowering, address, bd->offset_update, bd->origin) &&
           emit_update(lowering, base, bd->length_update, bd->origin);
}

static bool emit_bds(struct lowering *lowering, const struct dma_task *task)
{
    return ALL_BELOW(i, task->bd_count, emit_bd(lowering, task, &task->bds[i]));
}

static bool emit_guard(struct lowering *lowering, struct step *step)
{
    const struct device *device = lowering->device;
    const struct tile_spec *spec = channel_tile(device, step->channel);
    struct step push = *step;
    if (!lowering->sequence->guards_placed) {
        struct queue *queue = &lowering->queues[channel_number(device, step->channel)];
        if (!push.guarded && queue_is_full(queue, spec->queue_depth))
            guard_push(lowering->sequence, &push, queue->count);
        queue_make_room(queue, spec->queue_depth);
        queue_push(queue, step->token);
    }
    if (!push.guarded)
        return true;
    EXPLAIN(lowering, step->origin,
            "poll for room in the queue of %s: %d earlier pushes are not known to be over",
            channel_text(device, step->channel).text, spec->queue_depth);
    struct insn poll =
        status_poll(device, step->channel, status_queue_full(spec), FOR_QUEUE_SPACE, step->origin);
    return emit_insn(lowering, &poll);
}

static bool emit_controller_id(struct lowering *lowering, const struct step *step)
{
    const uint8_t *ids = lowering->sequence->controller_ids;
    struct tile tile = step->channel.tile;
    unsigned id = ids ? ids[tile_slot(lowering->device, tile)]
                      : default_controller_id(lowering->device, tile.row) + 1;
    /* mlir-aie writes only as many bits of the field as a packet id has. */
    uint32_t written =
        field_put(device_tile(lowering->device, tile.row)->control_controller_id, HEADER_ID);
    return !id ||
           emit_masked(lowering, channel_register(lowering->device, step->channel, REG_CONTROL),
                       written, id - 1, step->origin);
}

static bool emit_push(struct lowering *lowering, struct step *step, unsigned head)
{
    if (!emit_guard(lowering, step) || (step->token && !emit_controller_id(lowering, step)))
        return false;
    const struct tile_spec *spec = device_tile(lowering->device, step->channel.tile.row);
    uint32_t command = field_put(spec->queue_bd, head) | (step->token ? spec->queue_token : 0);
    struct insn push = {.address = channel_register(lowering->device, step->channel, REG_QUEUE),
                        .origin = step->origin};
    if (!step->has_parameter) {
        push.op = OP_WRITE;
        push.value = command | field_put(spec->queue_repeat, step->repeat);
    } else if (head % 4) {
        return refuse_design(lowering->findings, step->origin,
                             "a push with a repeat parameter clears the low two bits of its BD "
                             "id, so the id must be a multiple of 4, not %u",
                             head);
    } else {
        push.op = OP_UPDATE;
        push.update.operand = command;
        push.update.index = step->parameter;
        push.update.function = UPDATE_ADD;
    }
    return emit_insn(lowering, &push);
}

static bool emit_await(struct lowering *lowering, const struct step *step)
{
    struct dma_channel channel = step->channel;
    return emit_insn(lowering,
                     &(struct insn){.op = OP_SYNC,
                                    .sync = {channel.tile, 1, 1, channel.direction, channel.index,
                                             task_at(lowering, step->task)->started_at},
                                    .origin = step->origin});
}

static bool emit_reset(struct lowering *lowering, const struct step *step)
{
    uint32_t control = channel_register(lowering->device, step->channel, REG_CONTROL);
    uint32_t reset = channel_tile(lowering->device, step->channel)->control_reset;
    return emit_masked(lowering, control, reset, 1, step->origin) &&
           emit_masked(lowering, control, reset, 0, step->origin);
}

static void credit_queues(struct lowering *lowering, const struct step *step)
{
    struct dma_channel channel;
    const struct insn *poll = step_polls(lowering->sequence, step, &channel);
    if (poll && poll_makes_room(lowering->device, poll))
        queue_make_room(&lowering->queues[channel_number(lowering->device, channel)],
                        queue_depth(lowering->device, channel));
    else if (step_awaits(lowering->sequence, step, &channel))
        queue_await(&lowering->queues[channel_number(lowering->device, channel)]);
}

bool emit_step(struct lowering *lowering, struct step *step)
{
    struct dma_task *task = step->kind <= STEP_COPY ? task_at(lowering, step->task) : NULL;
    switch (step->kind) {
    case STEP_CONFIGURE:
        return (!task->out_of_order ||
                emit_masked(lowering,
                            channel_register(lowering->device, task->channel, REG_CONTROL),
                            channel_tile(lowering->device, task->channel)->control_out_of_order, 1,
                            task->origin)) &&
               emit_bds(lowering, task);
    case STEP_COPY:
        return emit_bds(lowering, task) && emit_push(lowering, step, task->bds[0].id);
    case STEP_START:
        /* An await of a task that is started again and again names no one start. */
        task->started_at = task->starts_emitted++ ? NULL : step->origin;
        return emit_push(lowering, step, task->bds[0].id);
    case STEP_PUSH:
        return emit_push(lowering, step, step->bd);
    case STEP_AWAIT:
        credit_queues(lowering, step);
        return emit_await(lowering, step);
    case STEP_RESET:
        return emit_reset(lowering, step);
    case STEP_RAW:
        credit_queues(lowering, step);
        return emit_insn(lowering, &lowering->sequence->raws.items[step->raw]);
    default:
        return true;
    }
}
