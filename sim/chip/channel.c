/* A DMA channel: its task queue, and the round of load, acquire, transfer and release. Tasks run in
 * the order of their pushes (AM020 ch. 1). AM025 gives the rest: a push onto a full queue is
 * dropped, a repeat runs the whole chain again, and the token follows the last run. */
#include "sim/chip/steps.h"

#include <string.h>

enum {
    FINISH_WITH_COUNTS = 3, /* the mode of finish-on-TLAST that fills the pop register */
    MAX_COUNTS = 1024,      /* the real depth is not known; this bounds a run that never pops */
};

unsigned channel_queue_size(const struct machine *machine, const struct channel *channel)
{
    bool looks_ahead =
        channel->tile->kind == TILE_SHIM && channel->sends && machine->timing.shim_lookahead > 0;
    return channel->tile->spec->queue_depth + (unsigned)looks_ahead;
}

static void begin_task(struct machine *machine, struct channel *channel)
{
    g_assert(channel->queued > 0);
    channel->task = channel->queue[0];
    memmove(channel->queue, channel->queue + 1, --channel->queued * sizeof *channel->queue);
    actor_reach(&channel->actor, channel->task.pushed);
    channel->task.begun = channel->actor.time;
    channel->task.words_before = channel->actor.words;
    channel->bd = channel->task.bd;
    channel->runs_left = channel->task.runs - 1U;
    channel->starting = true;
    channel->tasks_begun++;
    channel->actor.phase = PHASE_LOAD;
    EMIT(machine, EV_TASK_BEGIN, &channel->actor, .task = channel->task.number,
         .bd = channel->task.bd, .origin = channel->task.origin);
    actor_wake(machine, &channel->actor);
}

static struct task make_task(struct machine *machine, const struct actor *writer,
                             const struct channel *channel, uint32_t value)
{
    const struct tile_spec *spec = channel->tile->spec;
    return (struct task){
        .number = machine->tasks_pushed++,
        .runs = (uint16_t)(field_get(spec->queue_repeat, value) + 1),
        .bd = (uint8_t)field_get(spec->queue_bd, value),
        .token = (value & spec->queue_token) != 0,
        .from_sequence = !machine->configuring && writer->kind == ACTOR_CONTROLLER,
        .dispatch = machine->controller.dispatch,
        .insn = machine->controller.pc,
        .waits_before = machine->controller.waits_passed,
        .pushed = writer->time,
        .origin = machine->write_origin,
    };
}

void channel_push(struct machine *machine, struct actor *writer, struct channel *channel,
                  uint32_t value)
{
    struct task task = make_task(machine, writer, channel, value);
    bool in_reset =
        channel->tile->kind != TILE_SHIM && (channel->control & channel->tile->spec->control_reset);
    bool dropped = in_reset || channel->queued == channel_queue_size(machine, channel);
    task.bd_origin = task.bd < channel->tile->spec->bds ? channel->tile->bd_origins[task.bd] : NULL;
    machine->totals.pushes += task.from_sequence;
    channel->tokens_asked += task.token;
    if (writer->kind != ACTOR_CONTROLLER)
        INTERFERES(machine, INTERFERENCE_PUSH);
    if (!machine->image && !channel->far)
        far_end_assume(machine, channel);
    EMIT(machine, dropped ? EV_PUSH_DROPPED : EV_PUSH, writer, .other = channel->actor.id,
         .bd = task.bd, .value = task.runs, .flag = task.token, .task = task.number,
         .origin = task.origin);
    if (in_reset) {
        NOTIFY(machine, NOTICE_PUSH_IN_RESET, .actor = &channel->actor);
    } else if (dropped) {
        channel->overflowed = true;
    } else {
        channel->queue[channel->queued++] = task;
        if (channel->actor.phase == PHASE_IDLE)
            begin_task(machine, channel);
    }
}

void channel_reset(struct machine *machine, struct channel *channel)
{
    if (channel_busy(channel)) {
        channel->killed = channel->tasks_begun;
        channel->killed_at = machine->write_origin;
    }
    channel->tap.intake = 0;
    actor_abandon(machine, &channel->actor);
    channel->tasks_ended = channel->tasks_begun;
    channel->queued = 0;
    channel->error = 0;
    channel->awaits_header = false;
}

static bool is_paused(const struct channel *channel)
{
    const struct tile_spec *spec = channel->tile->spec;
    return spec->kind == TILE_SHIM &&
           (channel->control & (spec->control_reset | spec->control_pause_stream));
}

void channel_control(struct machine *machine, struct actor *writer, struct channel *channel,
                     uint32_t value)
{
    const struct tile_spec *spec = channel->tile->spec;
    uint32_t changed = channel->control ^ value;
    bool was_paused = is_paused(channel);
    channel->control = value;
    channel->out_of_order = value & spec->control_out_of_order;
    if (changed &
        (spec->control_out_of_order | spec->control_finish_on_tlast | spec->control_compression)) {
        machine->routes_stale = true;
        for (unsigned bd = 0; bd < channel->tile->spec->bds; bd++)
            descriptor_forget(channel->tile, bd);
    }
    if (is_paused(channel) != was_paused) {
        actor_reach(&channel->actor, writer->time);
        actor_set_hold(machine, &channel->actor, was_paused ? ENDLESS : channel->actor.steps);
    } else if (channel->tile->kind != TILE_SHIM && (changed & value & spec->control_reset)) {
        channel_reset(machine, channel);
        EMIT(machine, EV_RESET, writer, .other = channel->actor.id,
             .origin = machine->write_origin);
    }
}

unsigned channel_tokens_coming(const struct channel *channel)
{
    unsigned count = channel_busy(channel) && channel->task.token;
    for (unsigned i = 0; i < channel->queued; i++)
        count += channel->queue[i].token;
    return count;
}

static enum status_flag stall_of(const struct channel *channel)
{
    switch (channel->actor.phase) {
    case PHASE_ACT:
        return channel->actor.parked ? FLAG_STALLED_ACQUIRE : NO_FLAG;
    case PHASE_MOVE:
        return (channel->sends ? stream_room(&channel->net)
                               : tap_level(&channel->tap) + channel->tap.net->offer)
                   ? NO_FLAG
                   : FLAG_STALLED_STREAM;
    case PHASE_RELEASE:
        return FLAG_STALLED_RELEASE;
    case PHASE_TOKEN:
        return FLAG_STALLED_TOKEN;
    default:
        return NO_FLAG;
    }
}

uint32_t channel_status(const struct channel *channel)
{
    const struct tile_spec *spec = channel->tile->spec;
    if (!channel_busy(channel))
        return status_word(spec, STATUS_IS_IDLE, channel->queued, channel->bd, NO_FLAG,
                           channel->error, channel->overflowed);
    return status_word(spec, channel->starting ? STATUS_IS_STARTING : STATUS_IS_RUNNING,
                       MIN(channel->queued, spec->queue_depth), channel->bd, stall_of(channel),
                       channel->error, channel->overflowed);
}

static void stop(struct machine *machine, struct channel *channel, enum status_flag error)
{
    channel->error = error;
    channel->actor.phase = PHASE_STOPPED;
    channel->tap.intake = 0;
    EMIT(machine, EV_CHANNEL_ERROR, &channel->actor, .bd = channel->bd, .value = error,
         .task = channel->task.number, .origin = channel->transfer->origin);
    bool is_unwritten =
        error == FLAG_ERROR_BD_INVALID && !(channel->tile->bds_written >> channel->bd & 1);
    if (is_unwritten && (!machine->image || machine->has_unknowns)) {
        UNMODELLED(machine, UNMODELLED_UNWRITTEN_BD, channel->task.origin, channel->actor.id,
                   .value = channel->bd);
        machine->halted = true;
    } else {
        NOTIFY(machine, NOTICE_CHANNEL_STOPPED, .actor = &channel->actor);
    }
}

/* A task's fixed cost runs from its push, so a queued task hides it behind the one before. */
static ticks start_cost(const struct machine *machine, const struct channel *channel)
{
    const struct timing *timing = &machine->timing;
    if (channel->tile->kind != TILE_SHIM)
        return machine->cost.task_start;
    uint32_t earlier = channel->tasks_begun - 1;
    if (channel->sends)
        return to_ticks(timing->read_latency +
                        timing->first_read *
                            __builtin_powi(timing->first_read_decay, (int)MIN(earlier, 16)));
    ticks least = earlier ? 0 : to_ticks(timing->first_write);
    ticks moving = (ticks)channel->transfer->length * channel->transfer->pace;
    return MAX(to_ticks(timing->write_latency), least - MIN(least, moving));
}

static void await_header(struct machine *machine, struct channel *channel)
{
    channel->awaits_header = true;
    channel->actor.host_load = 0;
    channel->tap.pace = machine->cost.pace;
    stream_open_receive(machine, &channel->actor, &channel->tap, 1);
}

/* What only some loads do: start a task, step an iteration, or fail. */
static G_GNUC_NO_INLINE void load_with_more(struct machine *machine, struct channel *channel)
{
    const struct transfer *transfer = channel->transfer;
    if (transfer->error) {
        stop(machine, channel, transfer->error);
        return;
    }
    if (channel->starting) {
        actor_reach(&channel->actor, channel->task.pushed + start_cost(machine, channel));
        EMIT(machine, EV_TASK_READY, &channel->actor, .task = channel->task.number);
    }
    channel->starting = false;
    if (transfer->iterates)
        descriptor_iterate(machine, channel, channel->bd);
}

static void load(struct machine *machine, struct channel *channel)
{
    struct actor *actor = &channel->actor;
    const struct transfer *transfer =
        channel->bd < channel->bd_count ? channel->transfers[channel->bd] : NULL;
    if (G_UNLIKELY(!transfer || transfer->reader != channel))
        transfer = descriptor_decode(machine, channel, channel->bd);
    channel->transfer = transfer;
    actor->inspects_words = transfer->inspects_words;
    actor->phase = PHASE_ACT;
    actor->steps++;
    EMIT(machine, EV_BD_LOAD, actor, .bd = channel->bd, .value = (int64_t)transfer->pattern.length,
         .task = channel->task.number, .origin = transfer->origin);
    actor->time += machine->cost.next_bd;
    if (G_UNLIKELY(channel->starting || transfer->iterates || transfer->error))
        load_with_more(machine, channel);
    if (!channel->sends && actor->phase == PHASE_ACT)
        stream_expect(machine, &channel->tap, transfer->length);
}

static bool acquire(struct machine *machine, struct channel *channel)
{
    struct actor *actor = &channel->actor;
    const struct transfer *transfer = channel->transfer;
    if (transfer->acquire && !lock_acquire(machine, actor, transfer->acquire, transfer->acquire_op))
        return false;
    actor->steps++;
    actor->host_load = transfer->host_load;
    if (G_UNLIKELY(transfer->arg >= 0))
        NOTIFY(machine, NOTICE_HOST_TRANSFER, .actor = actor);
    if (G_UNLIKELY(transfer->length == 0)) {
        channel_transfer_done(machine, channel);
    } else if (channel->sends) {
        channel->headers += transfer->has_header;
        channel->net.pace = transfer->pace;
        stream_open_send(actor, &channel->net, transfer->length);
    } else {
        channel->tap.pace = transfer->pace;
        stream_open_receive(machine, actor, &channel->tap, transfer->length);
    }
    return true;
}

static G_GNUC_NO_INLINE bool end_task(struct machine *machine, struct channel *channel)
{
    if (channel->task.token && !token_send(machine, channel)) {
        channel->actor.phase = PHASE_TOKEN;
        return false;
    }
    channel->tasks_ended++;
    g_assert(channel->tasks_ended == channel->tasks_begun);
    channel->actor.phase = PHASE_IDLE;
    EMIT(machine, EV_TASK_END, &channel->actor, .task = channel->task.number,
         .since = to_cycles(channel->task.begun), .origin = channel->task.origin);
    if (channel->queued)
        begin_task(machine, channel);
    struct processor *processor = channel->tile->processor;
    if (processor && processor->action && processor->action->kind == CORE_POLL) {
        processor->news = channel->actor.time;
        actor_wake(machine, &processor->actor);
    }
    if (machine->controller.waiting) {
        machine->controller.news = MAX(machine->controller.news, channel->actor.time);
        actor_wake(machine, &machine->controller.actor);
    }
    return true;
}

static bool release(struct machine *machine, struct channel *channel)
{
    struct actor *actor = &channel->actor;
    const struct transfer *transfer = channel->transfer;
    if (transfer->release &&
        !lock_release(machine, actor, transfer->release, transfer->release_value)) {
        actor->phase = PHASE_RELEASE;
        return false;
    }
    machine->totals.descriptors++;
    EMIT(machine, EV_BD_END, actor, .bd = channel->bd, .task = channel->task.number);
    actor->phase = PHASE_LOAD;
    if (G_LIKELY(transfer->chains)) {
        channel->bd = transfer->next;
    } else if (channel->runs_left) {
        channel->runs_left--;
        channel->bd = channel->task.bd;
    } else {
        end_task(machine, channel);
    }
    return true;
}

static void count_words(struct machine *machine, struct channel *channel)
{
    const struct tile_spec *spec = channel->tile->spec;
    if (field_get(spec->control_finish_on_tlast, channel->control) != FINISH_WITH_COUNTS ||
        channel->counts.count == MAX_COUNTS)
        return;
    ASSUME(machine, ASSUME_COUNT_FIFO_HAS_ROOM);
    bool last = !channel->transfer->chains && !channel->runs_left;
    *VEC_ADD(machine->arena, channel->counts) =
        spec->count_pop_valid | (last ? spec->count_pop_last : 0) |
        field_put(spec->count_pop_bd, channel->bd) |
        field_put(spec->count_pop_words,
                  (uint32_t)(channel->transfer->length - channel->actor.left));
}

/* False if the BD is not over after all. */
static G_GNUC_NO_INLINE bool finish_framed(struct machine *machine, struct channel *channel)
{
    const struct tap *tap = &channel->tap;
    const struct packet *packet = tap->taken ? packet_at(tap->net, tap->taken - 1) : NULL;
    if (channel->awaits_header) {
        if (!packet || !packet->has_header || packet->start + 1 != tap->taken) {
            UNMODELLED(machine, UNMODELLED_MISSING_HEADER, channel->task.origin,
                       .actor = channel->actor.id);
            machine->halted = true;
        }
        channel->awaits_header = false;
        channel->headers++;
        channel->bd = packet ? packet->out_of_order_id : 0;
        channel->actor.phase = PHASE_LOAD;
        load(machine, channel);
        return false;
    }
    if (!(channel->control & channel->tile->spec->control_finish_on_tlast))
        return true;
    if (channel->transfer->length && (!packet || packet->end != tap->taken)) {
        stop(machine, channel, FLAG_ERROR_LENGTH);
        return false;
    }
    count_words(machine, channel);
    return true;
}

void channel_transfer_done(struct machine *machine, struct channel *channel)
{
    channel->tap.intake = 0;
    if (G_LIKELY(!channel->tap.ends_at_last && !channel->awaits_header) ||
        finish_framed(machine, channel))
        release(machine, channel);
}

bool channel_step(struct machine *machine, struct channel *channel)
{
    struct actor *actor = &channel->actor;
    if (G_UNLIKELY(actor_held(actor)) && actor->phase != PHASE_RELEASE &&
        actor->phase != PHASE_TOKEN)
        return false;
    switch (actor->phase) {
    case PHASE_LOAD:
        if (G_UNLIKELY(channel->out_of_order) && !channel->sends)
            await_header(machine, channel);
        else
            load(machine, channel);
        return true;
    case PHASE_ACT:
        return acquire(machine, channel);
    case PHASE_RELEASE:
        return release(machine, channel);
    case PHASE_TOKEN:
        return end_task(machine, channel);
    default:
        return false;
    }
}

bool channel_run(struct machine *machine, struct channel *channel, ticks horizon)
{
    struct actor *actor = &channel->actor;
    if (G_UNLIKELY(actor->hold != ENDLESS || channel->out_of_order))
        return channel_step(machine, channel);
    if (actor->phase == PHASE_LOAD) {
        load(machine, channel);
        if (actor->time > horizon)
            return true;
    }
    return actor->phase == PHASE_ACT ? acquire(machine, channel) : channel_step(machine, channel);
}
