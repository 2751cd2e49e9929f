#include "fuzz/judge/situations.h"

#include <string.h>

#define IF(condition, name) ((condition) ? UINT32_C(1) << SITUATION_##name : 0)

static situation_set note_push(struct situation_watch *watch, const struct event *event)
{
    const struct tile_spec *tile = device_tile(watch->device, actor_tile(event->other).row);
    enum tile_kind kind = tile->kind;
    watch->unfinished_in_all++;
    return IF(++watch->unfinished[event->other] > tile->queue_depth, FULL_QUEUE) |
           IF(kind == TILE_SHIM, SHIM_TASK) | IF(kind == TILE_MEM, MEM_TASK) |
           IF(kind == TILE_CORE, CORE_TASK) | IF(event->value > MAX_REPEAT, LONGEST_REPEAT);
}

static bool retire(struct situation_watch *watch, actor_id channel, unsigned most)
{
    unsigned tasks = channel < FAR_END_BIT ? MIN(most, watch->unfinished[channel]) : 0;
    if (tasks)
        watch->unfinished[channel] -= (uint8_t)tasks;
    watch->unfinished_in_all -= tasks;
    return tasks;
}

static situation_set note_load(struct situation_watch *watch, const struct event *event)
{
    actor_id *reader = &watch->readers[tile_index(actor_tile(event->actor))][event->bd];
    actor_id before = *reader;
    *reader = event->actor + 1;
    return IF(before && before != *reader, BD_AGAIN);
}

static situation_set situations_of(struct situation_watch *watch, const struct event *event)
{
    switch (event->kind) {
    case EV_PUSH:
        return note_push(watch, event);
    case EV_BD_LOAD:
        return note_load(watch, event);
    case EV_TASK_END:
        retire(watch, event->actor, 1);
        return 0;
    case EV_RESET:
        return IF(retire(watch, event->other, UINT8_MAX), BUSY_RESET);
    case EV_TOKEN:
        return IF(++watch->tokens[event->actor] > 1, SEVERAL_TOKENS);
    case EV_TOKEN_TAKEN:
        watch->tokens[event->other]--;
        return 0;
    case EV_WAIT:
        return IF(event->index == WAIT_POLL, WAITING_POLL) |
               IF(event->index == WAIT_TOKEN, WAITING_SYNC) |
               IF(event->index == WAIT_LOCK && actor_kind(event->actor) == ACTOR_CHANNEL,
                  LOCK_STALL) |
               IF(event->index == WAIT_ROOM, BACK_PRESSURE);
    case EV_IMAGE:
        memset(watch->unfinished, 0, sizeof watch->unfinished);
        watch->unfinished_in_all = 0;
        watch->dispatching = false; /* the image's own pushes follow */
        return IF(true, RELOAD);
    case EV_DISPATCH_END:
        return IF(watch->unfinished_in_all, LEFTOVER);
    default:
        return IF(event->kind == EV_PUSH_DROPPED, DROPPED_PUSH);
    }
}

static void notify(void *context, const struct event *event)
{
    struct situation_watch *watch = context;
    watch->dispatching |= event->kind == EV_INSN_BEGIN;
    if (watch->dispatching)
        watch->reached |= situations_of(watch, event);
}

struct observer watch_situations(struct situation_watch *watch, const struct device *device)
{
    *watch = (struct situation_watch){.device = device};
    uint32_t wants = EVENT_BIT(EV_PUSH) | EVENT_BIT(EV_PUSH_DROPPED) | EVENT_BIT(EV_BD_LOAD) |
                     EVENT_BIT(EV_TASK_END) | EVENT_BIT(EV_RESET) | EVENT_BIT(EV_TOKEN) |
                     EVENT_BIT(EV_TOKEN_TAKEN) | EVENT_BIT(EV_WAIT) | EVENT_BIT(EV_IMAGE) |
                     EVENT_BIT(EV_DISPATCH_END) | EVENT_BIT(EV_INSN_BEGIN);
    return (struct observer){wants, notify, watch};
}

const char *situation_description(enum situation situation)
{
#define SITUATION_DESCRIPTION(id, description) description,
    static const char *const descriptions[] = {SITUATIONS(SITUATION_DESCRIPTION)};
    return descriptions[situation];
}
