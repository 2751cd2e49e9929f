#include "sim/prove/fact.h"

#include <string.h>

/* Columns are mostly copies of each other, and so are a tile's channels of one direction. */
static bool actors_alike(actor_id a, actor_id b)
{
    return a != NO_ACTOR && b != NO_ACTOR && actor_kind(a) == actor_kind(b) &&
           actor_tile(a).row == actor_tile(b).row && actor_direction(a) == actor_direction(b);
}

bool facts_alike(const struct fact *a, const struct fact *b)
{
    enum finding_kind kind = fact_finding_kind(a->kind);
    return kind == fact_finding_kind(b->kind) &&
           (finding_kind_is(kind, KIND_ONCE) || actors_alike(a->actor, b->actor) ||
            (a->origin && a->origin == b->origin) || (a->identity && a->identity == b->identity));
}

bool has_rival_channels(const struct contest *lock)
{
    actor_id last[] = {[S2MM] = NO_ACTOR, [MM2S] = NO_ACTOR};
    for (size_t i = 0; lock->resource < FIRST_ARBITER && i < lock->count; i++) {
        actor_id party = lock->turns[i];
        if (actor_kind(party) != ACTOR_CHANNEL)
            continue;
        if (last[actor_direction(party)] != NO_ACTOR && last[actor_direction(party)] != party)
            return true;
        last[actor_direction(party)] = party;
    }
    return false;
}

void assumptions_add(struct assumptions *assumptions, unsigned assumption)
{
    g_assert(assumption < ASSUMPTIONS);
    if (!memchr(assumptions->items, (int)assumption, assumptions->count))
        assumptions->items[assumptions->count++] = (uint8_t)assumption;
}
