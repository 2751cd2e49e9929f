#include "sim/prove/race/clocks.h"

void clocks_init(struct clocks *clocks, const struct machine *machine,
                 const struct suspects *suspects, uint64_t *work)
{
    *clocks = (struct clocks){
        .machine = machine, .work = work, .suspects = suspects, .width = suspects->count};
    clocks->stride = sizeof(struct stamp) / sizeof(uint64_t) + clocks->width;
}

int suspect_slot(const struct suspects *suspects, actor_id id)
{
    for (unsigned i = 0; i < suspects->count; i++)
        if (suspects->ids[i] == id)
            return (int)i;
    return -1;
}

void clocks_grow(struct clocks *clocks)
{
    const struct machine *machine = clocks->machine;
    size_t actors = machine->actors.count;
    while (clocks->of.count < actors) {
        struct vector_clock clock = {
            .suspects = ARENA_ARRAY(machine->arena, uint64_t, clocks->width),
            .slot = suspect_slot(clocks->suspects, machine->actors.items[clocks->of.count]->id)};
        *VEC_ADD(machine->arena, clocks->of) = clock;
    }
    VEC_FOR (clock, clocks->of) {
        if (clock->direct_count >= actors)
            continue;
        size_t count = MAX(actors + 8, 2 * clock->direct_count);
        uint64_t *direct = ARENA_ARRAY(machine->arena, uint64_t, count);
        if (clock->direct_count)
            memcpy(direct, clock->direct, clock->direct_count * sizeof *direct);
        clock->direct = direct;
        clock->direct_count = count;
    }
}

void stamps_grow(struct clocks *clocks, struct stamps *stamps)
{
    struct stamps grown = *stamps;
    grown.capacity = MAX(4, 2 * stamps->capacity);
    grown.words = ARENA_ARRAY(clocks->machine->arena, uint64_t, grown.capacity * clocks->stride);
    for (uint64_t number = stamps->first; number < stamps->end; number++)
        memcpy(stamp_at(clocks, &grown, number), stamp_at(clocks, stamps, number),
               clocks->stride * sizeof(uint64_t));
    *stamps = grown;
}

static void learn(const struct clocks *clocks, struct vector_clock *clock, size_t who,
                  uint64_t step, const uint64_t *suspects)
{
    *clocks->work += clocks->width / 32; /* merging so many takes as long as one step of the chip */
    for (size_t i = 0, width = clocks->width; i < width; i++)
        clock->suspects[i] = MAX(clock->suspects[i], suspects[i]);
    int slot = clocks->of.items[who].slot;
    if (slot >= 0)
        clock->suspects[slot] = MAX(clock->suspects[slot], step);
    clock->direct[who] = MAX(clock->direct[who], step);
}

void clocks_learn_suspects(struct clocks *clocks, struct vector_clock *clock,
                           const struct stamp *stamp, uint64_t step)
{
    learn(clocks, clock, stamp->who, step, stamp->suspects);
}

void clocks_meet(struct clocks *clocks, const struct actor *actor, const struct actor *other,
                 uint64_t step)
{
    struct vector_clock *clock = clock_of(clocks, actor);
    learn(clocks, clock, other->index, step, clocks->of.items[other->index].suspects);
}

uint64_t stamps_search(const struct clocks *clocks, const struct stamps *stamps, uint64_t mark)
{
    /* It is nearly always among the newest, so the search widens from there. */
    uint64_t high = stamps->end, leap = 1;
    for (; leap <= high - stamps->first && stamp_at(clocks, stamps, high - leap)->mark >= mark;
         leap *= 2)
        high -= leap;
    for (uint64_t low = high - MIN(leap - 1, high - stamps->first); low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (stamp_at(clocks, stamps, middle)->mark < mark)
            low = middle + 1;
        else
            high = middle;
    }
    return high;
}
