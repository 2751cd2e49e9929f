/* Folds the event stream into histories. This is a hot path: it only appends small records. */
#include "sim/observe/trace/recording.h"

#include "sim/chip/core/core.h"

#define DEFAULT_BYTE_LIMIT ((size_t)2 << 30)

#define ACTIVITY_SPEC(id, name, group) {name, GROUP_##group},
const struct activity_spec activities[ACTIVITY_COUNT] = {ACTIVITIES(ACTIVITY_SPEC)};

static const uint8_t wait_activities[] = {
    [WAIT_NONE] = ACTIVITY_IDLE,       [WAIT_LOCK] = ACTIVITY_LOCK,
    [WAIT_DATA] = ACTIVITY_STARVED,    [WAIT_ROOM] = ACTIVITY_PUSHED_BACK,
    [WAIT_ARBITER] = ACTIVITY_ARBITER, [WAIT_TOKEN] = ACTIVITY_TOKEN,
    [WAIT_POLL] = ACTIVITY_POLL,       [WAIT_TOKEN_FIFO] = ACTIVITY_TOKEN_FIFO,
    [WAIT_TASK] = ACTIVITY_IDLE,       [WAIT_HOLD] = ACTIVITY_HELD,
    [WAIT_FOREVER] = ACTIVITY_ENDED,
};

static inline struct actor_history *history_of(struct recording *recording, actor_id actor)
{
    struct actor_history **history = &recording->actors[actor];
    if (!*history) {
        *history = ARENA_NEW(&recording->arena, struct actor_history);
        (*history)->actor = actor;
        (*history)->tile = device_tile(recording->device, actor_tile(actor).row);
    }
    return *history;
}

/* Files `now` as a sample, and returns it for the details. It replaces one that took no time. */
static inline struct sample *begin(struct recording *recording, struct actor_history *history,
                                   uint64_t cycle, enum activity activity)
{
    if (history->last && cycle <= history->last->cycle)
        cycle = history->last->cycle;
    else
        history->last = SERIES_ADD(&recording->arena, history->samples);
    struct sample *sample = history->last;
    *sample = history->now;
    sample->cycle = cycle;
    sample->activity = (uint8_t)activity;
    return sample;
}

static inline void resume(struct recording *recording, struct actor_history *history,
                          uint64_t cycle)
{
    switch (actor_kind(history->actor)) {
    case ACTOR_CORE:
        begin(recording, history, cycle, ACTIVITY_COMPUTING)->kernel = NO_KERNEL;
        break;
    case ACTOR_CONTROLLER:
        begin(recording, history, cycle, ACTIVITY_EXECUTING);
        break;
    default:
        begin(recording, history, cycle, ACTIVITY_STARTING);
    }
}

static void end_wait(struct recording *recording, const struct event *event)
{
    struct actor_history *history = history_of(recording, event->actor);
    if (history->last && activities[history->last->activity].group >= GROUP_LOCK)
        resume(recording, history, event->cycle);
}

static void record_wait(struct recording *recording, const struct event *event)
{
    struct actor_history *history = history_of(recording, event->actor);
    if (history->last && history->last->activity == ACTIVITY_ERROR)
        return;
    if (actor_kind(event->actor) == ACTOR_CORE && event->origin)
        history->now.origin = event->origin;
    struct sample *sample = begin(recording, history, event->cycle, wait_activities[event->index]);
    sample->subject = event->index == WAIT_LOCK ? event->lock : event->other;
    sample->wanted = (int16_t)event->value;
}

static void record_move(struct recording *recording, const struct event *event)
{
    struct actor_history *history = history_of(recording, event->actor);
    begin(recording, history, event->since, ACTIVITY_MOVING)->moved = (uint32_t)event->value;
    if (actor_kind(event->actor) != ACTOR_CORE)
        history->now.done += (uint32_t)event->value;
    /* A receiver that still wants words goes on waiting, and no event says so again. */
    enum actor_kind kind = actor_kind(event->actor);
    bool wants_more =
        kind == ACTOR_CHANNEL ? history->now.done < history->now.length : kind != ACTOR_CORE;
    if (event->other != event->actor && wants_more)
        begin(recording, history, event->cycle, ACTIVITY_STARVED)->subject = event->other;
    else
        resume(recording, history, event->cycle);
}

static void record_compute(struct recording *recording, const struct event *event)
{
    struct actor_history *history = history_of(recording, event->actor);
    history->now.origin = event->origin;
    history->now.pc = event->core_action ? event->core_action->pc : 0;
    begin(recording, history, event->since, ACTIVITY_COMPUTING)->kernel = event->index;
}

static void record_load(struct recording *recording, const struct event *event)
{
    struct actor_history *history = history_of(recording, event->actor);
    history->now.bd = event->bd;
    history->now.done = 0;
    history->now.length = (uint32_t)event->value;
    if (event->bd == history->first_bd && history->now.run < UINT16_MAX)
        history->now.run++;
    begin(recording, history, event->cycle, ACTIVITY_STARTING);
}

static void record_push(struct recording *recording, const struct event *event)
{
    struct actor_history *channel = history_of(recording, event->other);
    __typeof__(&channel->tasks) list = event->kind == EV_PUSH ? &channel->tasks : &channel->dropped;
    const struct task_record *last = SERIES_LAST(*list);
    *SERIES_ADD(&recording->arena, *list) = (struct task_record){
        .pushed = MAX(event->cycle, last ? last->pushed : 0),
        .begun = NOT_YET,
        .ended = NOT_YET,
        .origin = event->origin,
        .number = event->task,
        .runs = (uint16_t)event->value,
        .pusher = event->actor,
        .bd = event->bd,
        .token = event->flag,
    };
    recording->pushes = MAX(recording->pushes, event->task + 1);
}

/* Shows the channel as starting the oldest task that has not ended, or as idle. */
static void turn_to_next_task(struct recording *recording, struct actor_history *channel,
                              uint64_t cycle)
{
    channel->now = (struct sample){0};
    bool has_task = channel->tasks_ended < channel->tasks_begun;
    if (has_task)
        channel->now.bd = channel->first_bd = SERIES_AT(channel->tasks, channel->tasks_ended)->bd;
    begin(recording, channel, cycle, has_task ? ACTIVITY_STARTING : ACTIVITY_IDLE);
}

static void record_task_begin(struct recording *recording, const struct event *event)
{
    struct actor_history *channel = history_of(recording, event->actor);
    if (channel->tasks_begun == SERIES_COUNT(channel->tasks))
        return;
    SERIES_AT(channel->tasks, channel->tasks_begun++)->begun = event->cycle;
    if (channel->tasks_begun == channel->tasks_ended + 1)
        turn_to_next_task(recording, channel, event->cycle);
}

static void record_task_end(struct recording *recording, const struct event *event)
{
    struct actor_history *channel = history_of(recording, event->actor);
    if (channel->tasks_ended == channel->tasks_begun)
        return;
    SERIES_AT(channel->tasks, channel->tasks_ended++)->ended = event->cycle;
    turn_to_next_task(recording, channel, event->cycle);
}

static void reset_actor(struct recording *recording, struct actor_history *history, uint64_t cycle)
{
    cycle = MAX(cycle, history->last ? history->last->cycle : 0);
    while (history->tasks_ended < SERIES_COUNT(history->tasks)) {
        struct task_record *task = SERIES_AT(history->tasks, history->tasks_ended++);
        task->begun = MIN(task->begun, cycle);
        task->ended = cycle;
    }
    history->tasks_begun = history->tasks_ended;
    turn_to_next_task(recording, history, cycle);
}

static void record_token(struct recording *recording, const struct event *event)
{
    struct actor_history *channel = history_of(recording, event->actor);
    *SERIES_ADD(&recording->arena, channel->tokens) =
        (struct token_record){event->cycle, NOT_YET, event->task};
}

static void record_token_taken(struct recording *recording, const struct event *event)
{
    struct actor_history *channel = history_of(recording, event->other);
    if (channel->tokens_taken == SERIES_COUNT(channel->tokens))
        return;
    /* The controller's clock catches up with the token only when its instruction ends. */
    struct token_record *token = SERIES_AT(channel->tokens, channel->tokens_taken++);
    token->taken = MAX(event->cycle, token->arrived);
}

/* Two actors' events can come out of order, so a change may belong before the last few. */
static void insert_lock_change(struct lock_history *lock, uint64_t cycle, int change)
{
    size_t at = SERIES_COUNT(lock->samples) - 1;
    for (; at && SERIES_AT(lock->samples, at - 1)->cycle > cycle; at--) {
        struct lock_sample later = *SERIES_AT(lock->samples, at - 1);
        later.value = (int8_t)(later.value + change);
        *SERIES_AT(lock->samples, at) = later;
    }
    int before = at ? SERIES_AT(lock->samples, at - 1)->value : 0;
    *SERIES_AT(lock->samples, at) = (struct lock_sample){cycle, (int8_t)(before + change)};
}

static inline struct lock_history *set_lock(struct recording *recording, lock_id id, uint64_t cycle,
                                            int64_t value)
{
    struct lock_history *lock = recording->locks[id];
    if (!lock) {
        lock = recording->locks[id] = ARENA_NEW(&recording->arena, struct lock_history);
        lock->feeder = NO_ACTOR;
    }
    const struct lock_sample *before = lock->last;
    int8_t held = (int8_t)CLAMP(value, 0, LOCK_MAX);
    lock->last = SERIES_ADD(&recording->arena, lock->samples);
    if (before && cycle < before->cycle)
        insert_lock_change(lock, cycle, held - before->value);
    else
        *lock->last = (struct lock_sample){cycle, held};
    return lock;
}

static struct bd_version *next_version(struct recording *recording, struct bd_history *bd,
                                       uint64_t cycle)
{
    struct bd_version *last = SERIES_LAST(bd->versions);
    if (last && cycle <= last->cycle)
        return last;
    struct bd_version *version = SERIES_ADD(&recording->arena, bd->versions);
    if (last)
        *version = *last;
    version->cycle = cycle;
    return version;
}

static void record_bd_write(struct recording *recording, const struct event *event)
{
    struct bd_history **bd = &recording->bds[tile_index(event->tile)][event->bd];
    if (!*bd)
        *bd = ARENA_NEW(&recording->arena, struct bd_history);
    struct bd_version *version = next_version(recording, *bd, event->cycle);
    if (!event->flag) {
        version->written = true;
        version->origin = event->origin;
        if (version->words[event->index] != (uint32_t)event->value)
            version->pushes_before = recording->pushes;
    }
    version->words[event->index] = (uint32_t)event->value;
}

static void record_route(struct recording *recording, const struct event *event)
{
    VEC_FOR (route, recording->routes)
        if (route->from == event->actor && route->to == event->other && route->until == NOT_YET)
            return;
    *VEC_ADD(&recording->arena, recording->routes) =
        (struct route_record){event->actor, event->other, event->cycle, NOT_YET};
    history_of(recording, event->actor);
    history_of(recording, event->other);
}

static void record_image(struct recording *recording, const struct event *event)
{
    uint64_t cycle = event->cycle;
    *VEC_ADD(&recording->arena, recording->images) = event->image;
    VEC_FOR (route, recording->routes)
        route->until = MIN(route->until, cycle);
    for (unsigned actor = 0; actor < FAR_END_BIT; actor++)
        if (recording->actors[actor] && actor != CONTROLLER)
            reset_actor(recording, recording->actors[actor], cycle);
    for (unsigned lock = 0; lock < LOCK_LIMIT; lock++)
        if (recording->locks[lock])
            set_lock(recording, (lock_id)lock, cycle, 0);
    for (unsigned index = 0; index < TILE_LIMIT * MAX_BDS; index++) {
        struct bd_history *bd = recording->bds[index / MAX_BDS][index % MAX_BDS];
        if (bd) {
            struct bd_version *version = next_version(recording, bd, cycle);
            *version = (struct bd_version){.cycle = version->cycle};
        }
    }
}

static void record_control(struct recording *recording, const struct event *event)
{
    struct actor_history *controller = history_of(recording, CONTROLLER);
    switch (event->kind) {
    case EV_DISPATCH_BEGIN:
        *VEC_ADD(&recording->arena, recording->dispatches) =
            (struct dispatch_record){event->cycle, NOT_YET};
        controller->now.run = (uint16_t)event->value;
        break;
    case EV_DISPATCH_END:
        if (recording->dispatches.count)
            recording->dispatches.items[recording->dispatches.count - 1].ended = event->cycle;
        begin(recording, controller, event->cycle, ACTIVITY_ENDED);
        break;
    case EV_INSN_BEGIN:
        controller->now.insn = (uint32_t)event->value;
        begin(recording, controller, event->cycle, ACTIVITY_EXECUTING);
        break;
    default:
        begin(recording, controller, event->cycle, ACTIVITY_IDLE);
    }
}

static void record(void *context, const struct event *event)
{
    struct recording *recording = context;
    if (recording->arena.total > recording->byte_limit) {
        recording->cut_short = true;
        return;
    }
    recording->events++;
    recording->end = MAX(recording->end, event->cycle);
    switch (event->kind) {
    case EV_DISPATCH_BEGIN:
    case EV_DISPATCH_END:
    case EV_INSN_BEGIN:
    case EV_INSN_END:
        record_control(recording, event);
        break;
    case EV_IMAGE:
        record_image(recording, event);
        break;
    case EV_ROUTE:
        record_route(recording, event);
        break;
    case EV_BD_WRITE:
        record_bd_write(recording, event);
        break;
    case EV_PUSH:
    case EV_PUSH_DROPPED:
        record_push(recording, event);
        break;
    case EV_TASK_BEGIN:
        record_task_begin(recording, event);
        break;
    case EV_TASK_END:
        record_task_end(recording, event);
        break;
    case EV_BD_LOAD:
        record_load(recording, event);
        break;
    case EV_MOVE:
        record_move(recording, event);
        break;
    case EV_RESET:
        reset_actor(recording, history_of(recording, event->other), event->cycle);
        break;
    case EV_CHANNEL_ERROR:
        history_of(recording, event->actor)->now.bd = event->bd;
        begin(recording, recording->actors[event->actor], event->cycle, ACTIVITY_ERROR)->error =
            (uint32_t)event->value;
        break;
    case EV_TOKEN:
        record_token(recording, event);
        break;
    case EV_TOKEN_TAKEN:
        record_token_taken(recording, event);
        break;
    case EV_ACQUIRE:
        set_lock(recording, event->lock, event->cycle, event->old - event->value);
        end_wait(recording, event);
        break;
    case EV_RELEASE:
        set_lock(recording, event->lock, event->cycle, event->old + event->value)->feeder =
            event->actor;
        break;
    case EV_LOCK_SET:
        set_lock(recording, event->lock, event->cycle, event->value);
        break;
    case EV_COMPUTE:
        record_compute(recording, event);
        break;
    case EV_WAIT:
        record_wait(recording, event);
        break;
    case EV_CORE_END:
        begin(recording, history_of(recording, event->actor), event->cycle, ACTIVITY_ENDED);
        break;
    default:
        break;
    }
}

struct recording *recording_create(const struct device *device)
{
    struct recording *recording = g_new0(struct recording, 1);
    recording->device = device;
    recording->byte_limit = DEFAULT_BYTE_LIMIT;
    history_of(recording, CONTROLLER);
    return recording;
}

void recording_free(struct recording *recording)
{
    if (recording)
        arena_free(&recording->arena);
    g_free(recording);
}

struct observer recording_observer(struct recording *recording)
{
    uint32_t unused = EVENT_BIT(EV_LOCK_USER) | EVENT_BIT(EV_TURN) | EVENT_BIT(EV_BD_END) |
                      EVENT_BIT(EV_MEMORY_WRITE);
    return (struct observer){ALL_EVENTS & ~unused, record, recording};
}
