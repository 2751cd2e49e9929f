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

void assumptions_add(struct assumptions *assumptions, unsigned assumption)
{
    g_assert(assumption < ASSUMPTIONS);
    if (!memchr(assumptions->items, (int)assumption, assumptions->count))
        assumptions->items[assumptions->count++] = (uint8_t)assumption;
}
