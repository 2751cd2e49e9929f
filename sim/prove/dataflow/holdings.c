/* A core may touch a buffer that is handed to and fro only while it holds one of its objects. */
#include "sim/prove/check/checker.h"
#include "sim/prove/dataflow/history.h"

#include <string.h>

static struct holding *holding_of(struct stream_history *core, const char *fifo)
{
    return VEC_FIND(holding, core->holdings, strcmp(holding->fifo, fifo) == 0);
}

static const char *fifo_of(struct data_history *history, lock_id lock)
{
    const struct named_lock **slot = &history->locks[lock];
    if (!*slot)
        *slot = image_lock(history->machine->image, lock);
    return *slot ? (*slot)->fifo : NULL;
}

static struct lock_tally *tally_of(struct stream_history *core, lock_id lock)
{
    return VEC_FIND(tally, core->tallies, tally->lock == lock);
}

static void add_to_tally(struct data_history *history, struct stream_history *core,
                         const struct event *event)
{
    struct lock_tally *tally = tally_of(core, event->lock);
    if (!tally) {
        tally = VEC_ADD(&history->arena, core->tallies);
        *tally = (struct lock_tally){.lock = event->lock};
    }
    tally->amount = event->value;
    *(event->kind == EV_ACQUIRE ? &tally->acquired : &tally->released) += event->value;
    if (event->kind == EV_RELEASE)
        tally->released_at = as_processor(event->subject)->action->origin;
}

void holdings_change(struct data_history *history, const struct event *event)
{
    if (event->kind == EV_IMAGE) {
        memset((void *)history->locks, 0, sizeof history->locks);
        if (event->value)
            memset((void *)history->tiles, 0, sizeof history->tiles);
        g_hash_table_remove_all(history->tile_places);
        VEC_FOR (actor, history->actors)
            if (*actor)
                (*actor)->holdings.count = (*actor)->tallies.count = 0;
        return;
    }
    if (event->subject->kind != ACTOR_CORE)
        return;
    const char *fifo = fifo_of(history, event->lock);
    struct stream_history *core = history_of(history, event->subject);
    if (!fifo) {
        add_to_tally(history, core, event);
        return;
    }
    struct holding *holding = holding_of(core, fifo);
    if (!holding) {
        holding = VEC_ADD(&history->arena, core->holdings);
        *holding = (struct holding){.fifo = fifo};
    }
    if (event->kind == EV_ACQUIRE) {
        holding->units += MAX(event->value, 1); /* a wait for an exact value takes nothing */
    } else {
        holding->units = MAX(holding->units - event->value, 0);
        holding->released_at = as_processor(event->subject)->action->origin;
    }
}

/* The release by which the core has given back all that the BD gave it, or NULL. A core that
 * begins with a release owns objects from the start, and nobody knows how many. */
static const struct origin *last_return_to(struct stream_history *core, const struct data_place *bd)
{
    const struct lock_tally *taken = bd->acquire ? tally_of(core, bd->release->id) : NULL,
                            *returned = taken ? tally_of(core, bd->acquire->id) : NULL;
    const struct channel *channel = as_channel(bd->actor);
    return returned && taken < returned && taken->amount == returned->amount && taken->acquired &&
                   taken->acquired == returned->released && channel_busy(channel) &&
                   channel->transfer && channel->transfer->acquire == bd->acquire
               ? returned->released_at
               : NULL;
}

/* With declared locks, the BDs say which of them guard a buffer. What is only being sent may still
 * be read. */
static const struct origin *release_to_channel(struct stream_history *core,
                                               const struct data_place *place)
{
    const struct origin *release = NULL;
    VEC_FOR (item, place->memory->places) {
        const struct data_place *bd = *item;
        if (bd->actor->kind != ACTOR_CHANNEL || !places_meet(bd, place))
            continue;
        const struct origin *origin = last_return_to(core, bd);
        if (!origin)
            return NULL;
        if (bd->kind == ACCESS_WRITE || place->kind == ACCESS_WRITE)
            release = origin;
    }
    return release;
}

void holdings_check(struct data_history *history, const struct data_place *place,
                    const struct origin *origin)
{
    if (place->sparse || !place->buffer)
        return;
    struct stream_history *core = history_of(history, place->actor);
    const struct holding *holding =
        place->buffer->fifo ? holding_of(core, place->buffer->fifo) : NULL;
    const struct origin *release = holding ? (holding->units ? NULL : holding->released_at)
                                   : core->tallies.count > 1 ? release_to_channel(core, place)
                                                             : NULL;
    if (release)
        checker_add(history->checker,
                    FACT(USE_AFTER_RELEASE, SEVERITY_ERROR, .is_inherent = true, .origin = release),
                    DETAIL(place->actor, .late_use = {place, origin}));
}
