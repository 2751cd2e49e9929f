/* Moves single words along the plain model's wires and through its junctions. */
#include "tests/oracle/plain_parts.h"

#include <string.h>

static bool has_room(struct move *move, unsigned index)
{
    const struct plain_wire *wire = &move->plain->wires[index];
    unsigned capacity = wire->capacity;
    if (move->state->fill[index] >= capacity && wire->receiver != NO_ACTOR)
        capacity += plain_channel_intake(move, wire->receiver);
    return move->state->fill[index] < capacity;
}

static void append(struct move *move, unsigned wire, struct stream_word word)
{
    unsigned at = move->plain->wires[wire].first + move->state->fill[wire]++;
    move->state->words[at] = word.marks;
    if (move->plain->record)
        move->plain->record->words[at] = word.data;
}

static struct stream_word head(const struct move *move, unsigned wire)
{
    unsigned at = move->plain->wires[wire].first;
    struct stream_word word = {move->state->words[at], {0, false}};
    if (move->plain->record)
        word.data = move->plain->record->words[at];
    return word;
}

static void remove_head(struct move *move, unsigned wire)
{
    unsigned at = move->plain->wires[wire].first, rest = --move->state->fill[wire];
    struct plain_record *record = move->plain->record;
    uint16_t *words = move->state->words + at;
    memmove(words, words + 1, rest * sizeof *words);
    words[rest] = 0;
    if (record)
        memmove(record->words + at, record->words + at + 1, rest * sizeof *record->words);
}

/* Numbered from 1; 0 if no route takes the word. */
static unsigned route_for(const struct plain_junction *junction, struct stream_word word)
{
    for (unsigned i = 0; i < junction->route_count; i++)
        if (((word.marks ^ junction->routes[i].id) & junction->routes[i].mask) == 0)
            return i + 1;
    return 0;
}

/* Gives the word to every wire of the route, or to none. */
static bool pass(struct move *move, unsigned index, unsigned route, struct stream_word word)
{
    const struct plain_junction *junction = &move->plain->junctions[index];
    __auto_type state = &move->state->junctions[index];
    uint32_t wires = junction->routes[route - 1].wires;
    for (uint32_t rest = wires; rest; rest &= rest - 1) {
        unsigned wire = (unsigned)__builtin_ctz(rest);
        if (junction->packet && !state->past_header && move->plain->wires[wire].drops_header)
            wires &= ~(1U << wire);
        else if (!has_room(move, wire))
            return false;
    }
    for (; wires; wires &= wires - 1)
        append(move, (unsigned)__builtin_ctz(wires), word);
    state->past_header = junction->packet && !(word.marks & WORD_TLAST);
    state->route = (state->past_header ? route : 0) & 7;
    return true;
}

bool plain_send(struct move *move, actor_id sender, struct stream_word word)
{
    for (unsigned i = 0; i < move->plain->junction_count; i++) {
        const struct plain_junction *junction = &move->plain->junctions[i];
        if (junction->sender != sender)
            continue;
        unsigned route = move->state->junctions[i].route;
        route = route ? route : route_for(junction, word);
        return route && pass(move, i, route, word);
    }
    return false;
}

static void note_landing(struct move *move, struct plain_channel *receiver, struct stream_word word,
                         unsigned bd)
{
    if (receiver->landed == PLAIN_LANDINGS)
        return;
    uint16_t *senders =
        &move->plain->landings[receiver - move->state->channels][receiver->landed++][bd];
    *senders |= (uint16_t)BIT(field_get(WORD_SENDER, word.marks));
    move->plain->packets_swap |= (*senders & (*senders - 1)) != 0;
}

bool plain_receive(struct move *move, actor_id receiver, struct stream_word *word)
{
    for (unsigned wire = 0; wire < move->plain->wire_count; wire++) {
        if (move->plain->wires[wire].receiver != receiver || !move->state->fill[wire])
            continue;
        *word = head(move, wire);
        remove_head(move, wire);
        struct plain_channel *state = channel_state(move, receiver);
        if (state->phase == PHASE_LOAD)
            note_landing(move, state, *word, field_get(WORD_BD, word->marks));
        else if (move->plain->wires[wire].drops_header)
            note_landing(move, state, *word, 0);
        return true;
    }
    return false;
}

enum arbiter_use { ARBITER_ALONE, ARBITER_SHARED, ARBITER_HELD };

static enum arbiter_use arbiter_use(const struct move *move, unsigned asker, unsigned arbiter)
{
    enum arbiter_use use = ARBITER_ALONE;
    for (unsigned i = 0; arbiter && i < move->plain->junction_count; i++)
        for (unsigned r = 0; i != asker && r < move->plain->junctions[i].route_count; r++)
            if (move->plain->junctions[i].routes[r].arbiter == arbiter)
                use = MAX(use,
                          move->state->junctions[i].route == r + 1 ? ARBITER_HELD : ARBITER_SHARED);
    return use;
}

/* Winning the arbiter is one step, and passing a word another. */
static bool forward(struct move *move, unsigned index, enum arbiter_use most)
{
    const struct plain_junction *junction = &move->plain->junctions[index];
    if (junction->wire == PLAIN_NONE || !move->state->fill[junction->wire])
        return false;
    struct stream_word word = head(move, junction->wire);
    unsigned route = junction->packet ? move->state->junctions[index].route : 1;
    if (route) {
        if (!pass(move, index, route, word))
            return false;
        remove_head(move, junction->wire);
        return true;
    }
    route = route_for(junction, word);
    if (!route || arbiter_use(move, index, junction->routes[route - 1].arbiter) > most)
        return false;
    move->state->junctions[index].route = route & 7;
    return true;
}

bool plain_junction_step(struct move *move, unsigned junction)
{
    return forward(move, junction, ARBITER_SHARED);
}

void plain_settle(struct plain *plain, struct plain_state *state)
{
    struct move move = {plain, state, NULL};
    for (bool moved = true; moved;) {
        moved = false;
        for (unsigned junction = 0; junction < plain->junction_count; junction++)
            moved |= forward(&move, junction, ARBITER_ALONE);
    }
}
