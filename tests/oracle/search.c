/* A depth-first search over hashed states. It keeps the edges, because rings and cores can go
 * round for ever beside a controller that is stuck. */
#include "tests/oracle/search.h"

#include "tests/oracle/bounds.h"

#include <string.h>

enum { FINISHED = 1, CAN_FINISH = 2, CAN_FAIL = 4 };

struct edge {
    uint32_t from, to;
};

struct seen {
    uint64_t hash;
    uint32_t number; /* from 1 */
};

struct search {
    struct plain plain;
    struct arena arena;
    size_t state_size;
    struct seen *seen;
    size_t seen_mask;
    VEC(uint8_t) marks;
    VEC(struct edge) edges;
    VEC(uint32_t) pending;
    GByteArray *pending_states;
    struct search_result result;
};

static uint64_t hash_state(const struct plain_state *state, size_t size)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t piece;
        memcpy(&piece, (const char *)state + at, sizeof piece);
        if (piece)
            hash += hash_mix(at, piece);
    }
    return hash;
}

static uint32_t visit(struct search *search, const struct plain_state *state)
{
    uint64_t hash = hash_state(state, search->state_size);
    size_t at = hash & search->seen_mask;
    while (search->seen[at].number && search->seen[at].hash != hash)
        at = (at + 1) & search->seen_mask;
    if (!search->seen[at].number) {
        *VEC_ADD(&search->arena, search->pending) = (uint32_t)search->marks.count;
        *VEC_ADD(&search->arena, search->marks) =
            plain_finished(&search->plain, state) ? FINISHED | CAN_FINISH : 0;
        g_byte_array_append(search->pending_states, (const uint8_t *)state,
                            (unsigned)search->state_size);
        search->seen[at] = (struct seen){hash, (uint32_t)search->marks.count};
    }
    return search->seen[at].number - 1;
}

static bool conflict(const struct plain_effect *one, const struct plain_effect *other)
{
    for (const struct plain_access *a = one->accesses; a < one->accesses + one->access_count; a++)
        for (unsigned i = 0; i < other->access_count; i++) {
            const struct plain_access *b = &other->accesses[i];
            if (a->space == b->space && (a->writes || b->writes) &&
                a->address < b->address + b->words && b->address < a->address + a->words)
                return true;
        }
    return false;
}

/* Two steps that are both possible can come in either order. */
static void expand(struct search *search, uint32_t number, const struct plain_state *state,
                   struct plain_state *next)
{
    struct plain_effect effects[PLAIN_MOVERS + 1], *effect = effects;
    memcpy(next, state, search->state_size);
    for (unsigned count = plain_mover_count(&search->plain), mover = count + 1; mover-- > 0;) {
        if (!bounds_step(&search->plain, next, mover == count ? PLAIN_MOVERS : mover, effect))
            continue;
        for (const struct plain_effect *other = effects; other < effect; other++)
            if (conflict(effect, other))
                search->result.errors |= KIND_BIT(FINDING_DATA_RACE);
        if (effect->errors) {
            search->result.errors |= effect->errors;
            search->result.marginal |= effect->marginal;
            search->marks.items[number] |= CAN_FAIL;
        } else {
            struct edge edge = {number, visit(search, next)};
            *VEC_ADD(&search->arena, search->edges) = edge;
        }
        effect++;
        memcpy(next, state, search->state_size);
    }
}

static void judge(struct search *search)
{
    uint8_t *marks = search->marks.items;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = search->edges.count; i-- > 0;) {
            struct edge edge = search->edges.items[i];
            uint8_t news = marks[edge.to] & (CAN_FINISH | CAN_FAIL) & (uint8_t)~marks[edge.from];
            marks[edge.from] |= news;
            changed |= news != 0;
        }
    }
    VEC_FOR (mark, search->marks) {
        if (*mark == 0)
            search->result.errors |= KIND_BIT(FINDING_DEADLOCK);
        search->result.can_pass |= *mark == (FINISHED | CAN_FINISH);
    }
}

struct search_result search_all_orders(const struct rig *rig, size_t state_limit)
{
    g_autofree struct search *search = g_new0(struct search, 1);
    struct plain_state state, next;
    plain_start(&search->plain, rig, NULL, &state);
    bounds_start(&search->plain, &state);
    next = state;
    search->state_size = (plain_state_size(&search->plain) + 7) & ~(size_t)7;
    search->seen_mask = ((size_t)1 << g_bit_storage(state_limit + state_limit / 2)) - 1;
    search->seen = g_new0(struct seen, search->seen_mask + 1);
    search->pending_states = g_byte_array_new();
    visit(search, &state);
    while (search->pending.count && search->marks.count <= state_limit) {
        size_t top = --search->pending.count;
        memcpy(&state, search->pending_states->data + top * search->state_size, search->state_size);
        g_byte_array_set_size(search->pending_states, (unsigned)(top * search->state_size));
        expand(search, search->pending.items[top], &state, &next);
    }
    search->result.packets_swap = search->plain.packets_swap;
    search->result.states = search->marks.count;
    search->result.complete = search->pending.count == 0;
    if (search->result.complete)
        judge(search);
    g_byte_array_unref(search->pending_states);
    g_free(search->seen);
    arena_free(&search->arena);
    return search->result;
}

/* Whether some other possible step touches the same bytes. */
static bool has_rival(struct plain *plain, const struct plain_state *state, unsigned mover,
                      const struct plain_effect *effect)
{
    struct plain_state copy;
    struct plain_effect other;
    memcpy(&copy, state, plain_state_size(plain));
    for (unsigned each = 0; each < plain_mover_count(plain); each++) {
        if (each == mover || (each == 0 && state->ticks_left) ||
            !plain_step(plain, &copy, each, &other))
            continue;
        if (conflict(effect, &other))
            return true;
        memcpy(&copy, state, plain_state_size(plain));
    }
    return false;
}

/* Each mover, and time, has a pace of its own, so that some hurry while others do the least. */
uint32_t search_one_order(const struct rig *rig, uint64_t seed)
{
    static const uint32_t paces[] = {1, 1, 4, 30, 1000, 100000};
    g_autofree struct plain *plain = g_new(struct plain, 1);
    struct plain_state state, before;
    struct plain_effect effect;
    struct rng rng = {seed};
    uint64_t due[PLAIN_MOVERS + 1] = {0}, now = 0, stuck = 0;
    plain_start(plain, rig, NULL, &state);
    bounds_start(plain, &state);
    for (;;) {
        unsigned next = stuck >> PLAIN_MOVERS ? UINT_MAX : PLAIN_MOVERS;
        for (unsigned mover = 0; mover < plain_mover_count(plain); mover++)
            if (!(stuck >> mover & 1) && (next == UINT_MAX || due[mover] < due[next]))
                next = mover;
        if (next == UINT_MAX)
            return plain_finished(plain, &state) ? 0 : KIND_BIT(FINDING_DEADLOCK);
        if (!stuck)
            memcpy(&before, &state, plain_state_size(plain));
        stuck |= UINT64_C(1) << next;
        if (!bounds_step(plain, &state, next, &effect))
            continue;
        if (effect.errors || (effect.access_count && has_rival(plain, &before, next, &effect)))
            return effect.errors ? effect.errors : KIND_BIT(FINDING_DATA_RACE);
        now = MAX(now, due[next]);
        due[next] = now + rng_below(&rng, 2 * paces[seed_at(seed, next) % G_N_ELEMENTS(paces)]);
        stuck = 0;
    }
}
