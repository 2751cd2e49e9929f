#include "alloc/sequence/completion.h"

#include <string.h>

static bool has_bit(const uint8_t *bits, unsigned index)
{
    return bits[index / 8] >> index % 8 & 1;
}

static void set_bit(uint8_t *bits, unsigned index)
{
    bits[index / 8] |= (uint8_t)(1U << index % 8);
}

void completion_normalise(struct completion *state, unsigned variables)
{
    uint8_t names[FRESH_IDENTITY + 1] = {0};
    uint8_t forgotten[sizeof state->forgotten] = {0};
    uint8_t used = 0;
    for (unsigned i = 0; i < variables; i++) {
        uint8_t old = state->identities[i];
        if (old && !names[old])
            names[old] = ++used;
        if (old && has_bit(state->forgotten, old))
            set_bit(forgotten, names[old]);
        state->identities[i] = names[old];
    }
    for (unsigned i = 0; i < state->unfinished.count; i++)
        state->owners[i] = names[state->owners[i]];
    memcpy(state->forgotten, forgotten, sizeof forgotten);
    queue_forget_totals(&state->unfinished);
}

static void drop_owners(struct completion *state, uint32_t count)
{
    memmove(state->owners, state->owners + count, sizeof state->owners - count);
    memset(state->owners + sizeof state->owners - count, 0, count);
    state->unknown_pushes = (uint8_t)(state->unknown_pushes - MIN(state->unknown_pushes, count));
}

/* All before the oldest push on the list are over. */
static void prove_forgotten(struct completion *state)
{
    if (!state->unknown_pushes)
        memset(state->forgotten, 0, sizeof state->forgotten);
}

/* Keeps the newest `limit` pushes. Unless `proved`, the others may still be running. */
static void keep_newest(struct completion *state, unsigned limit, bool proved)
{
    bool drains = proved && state->unfinished.count >= limit;
    uint32_t dropped = queue_keep_newest(&state->unfinished, limit);
    for (uint32_t i = 0; i < dropped && !proved; i++)
        if (state->owners[i])
            set_bit(state->forgotten, state->owners[i]);
    drop_owners(state, dropped);
    if (drains)
        prove_forgotten(state);
}

void completion_push(struct completion *state, unsigned depth, unsigned owner, bool token)
{
    state->owners[state->unfinished.count] = (uint8_t)owner;
    queue_push(&state->unfinished, token);
    keep_newest(state, depth + 1, false);
}

void completion_push_unknown(struct completion *state, unsigned depth, unsigned variables)
{
    for (unsigned i = 0; i < variables; i++)
        if (state->identities[i])
            set_bit(state->forgotten, state->identities[i]);
    state->unfinished.lost_track = true;
    state->unfinished.tokenless = 0;
    completion_push(state, depth, 0, false);
    state->unknown_pushes = (uint8_t)state->unfinished.count;
}

void completion_await(struct completion *state)
{
    uint32_t retired = queue_await(&state->unfinished);
    drop_owners(state, retired);
    if (retired)
        prove_forgotten(state);
}

/* Room in the queue leaves one task running and one place free. */
void completion_room(struct completion *state, unsigned depth)
{
    keep_newest(state, depth, !state->may_have_dropped);
}

/* The tokens are still there to be taken. */
void completion_idle(struct completion *state)
{
    memset(state->owners, 0, sizeof state->owners);
    state->unknown_pushes = 0;
    prove_forgotten(state);
}

bool completion_proves(const struct completion *state, unsigned variable)
{
    uint8_t owner = state->identities[variable];
    return owner && !has_bit(state->forgotten, owner) &&
           !memchr(state->owners, owner, state->unfinished.count);
}
