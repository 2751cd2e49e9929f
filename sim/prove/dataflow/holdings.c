/* A core may touch a fifo's buffers only while it holds one of its objects. */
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

void holdings_change(struct data_history *history, const struct event *event)
{
    if (event->kind == EV_IMAGE) {
        memset((void *)history->locks, 0, sizeof history->locks);
        if (event->value)
            memset((void *)history->tiles, 0, sizeof history->tiles);
        g_hash_table_remove_all(history->core_places);
        VEC_FOR (actor, history->actors)
            if (*actor)
                (*actor)->holdings.count = 0;
        return;
    }
    const char *fifo = event->subject->kind == ACTOR_CORE ? fifo_of(history, event->lock) : NULL;
    if (!fifo)
        return;
    struct stream_history *core = history_of(history, event->subject);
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

void holdings_check(struct data_history *history, const struct data_place *place,
                    const struct origin *origin)
{
    if (place->sparse || !place->buffer || !place->buffer->fifo)
        return;
    const struct holding *holding =
        holding_of(history_of(history, place->actor), place->buffer->fifo);
    if (holding && holding->released_at && holding->units == 0)
        checker_add(history->checker,
                    FACT(USE_AFTER_RELEASE, SEVERITY_ERROR, .is_inherent = true,
                         .origin = holding->released_at),
                    DETAIL(place->actor, .late_use = {place, origin}));
}
