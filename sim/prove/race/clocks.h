/* Happens-before: what each actor can know, from its waits alone, of how far the others have got.
 *
 * Full vector clocks would cost every step the width of the array. Here an actor learns the step of
 * whoever it waited for, which proves most orders. Only the steps of suspects, whom that leaves
 * unordered, are passed on from actor to actor, in a second run. */
#ifndef AIESIM_SIM_PROVE_RACE_CLOCKS_H
#define AIESIM_SIM_PROVE_RACE_CLOCKS_H

#include "sim/chip/query.h"

#include <string.h>

/* An actor's knowledge at one of its steps. `mark` places it in its queue. */
struct stamp {
    uint64_t step, mark;
    uint64_t who; /* index of the actor */
    uint64_t suspects[];
};

/* Stamps in order. They are numbered for good, and dropped from the front. */
struct stamps {
    uint64_t *words;
    uint64_t first, end, capacity;
};

struct vector_clock {
    uint64_t *direct; /* by actor index */
    size_t direct_count;
    uint64_t *suspects;
    int slot; /* among the suspects, or -1 */
};

struct suspects {
    actor_id ids[ACTOR_LIMIT / 4];
    unsigned count;
};

struct clocks {
    const struct machine *machine;
    uint64_t *work;
    const struct suspects *suspects;
    size_t width, stride;        /* suspects, and words of a stamp */
    VEC(struct vector_clock) of; /* by actor index */
};

int suspect_slot(const struct suspects *suspects, actor_id id); /* or -1 */

void clocks_init(struct clocks *clocks, const struct machine *machine,
                 const struct suspects *suspects, uint64_t *work);
void clocks_grow(struct clocks *clocks);
void stamps_grow(struct clocks *clocks, struct stamps *stamps);
void clocks_learn_suspects(struct clocks *clocks, struct vector_clock *clock,
                           const struct stamp *stamp, uint64_t step);
/* The actor learns all that the other knows now, and that it has reached `step`. */
void clocks_meet(struct clocks *clocks, const struct actor *actor, const struct actor *other,
                 uint64_t step);
/* The number of the first stamp whose mark is at least `mark`; else `end`. */
uint64_t stamps_search(const struct clocks *clocks, const struct stamps *stamps, uint64_t mark);

static inline struct vector_clock *clock_of(struct clocks *clocks, const struct actor *actor)
{
    if (G_UNLIKELY(clocks->of.count < clocks->machine->actors.count))
        clocks_grow(clocks);
    return &clocks->of.items[actor->index];
}

static inline struct stamp *stamp_at(const struct clocks *clocks, const struct stamps *stamps,
                                     uint64_t number)
{
    return (struct stamp *)(stamps->words + (number & (stamps->capacity - 1)) * clocks->stride);
}

static inline void stamps_add(struct clocks *clocks, struct stamps *stamps,
                              const struct actor *actor, uint64_t step, uint64_t mark)
{
    if (G_UNLIKELY(stamps->end - stamps->first == stamps->capacity))
        stamps_grow(clocks, stamps);
    struct stamp *stamp = stamp_at(clocks, stamps, stamps->end++);
    stamp->step = step;
    stamp->mark = mark;
    stamp->who = actor->index;
    if (G_UNLIKELY(clocks->width))
        memcpy(stamp->suspects, clock_of(clocks, actor)->suspects,
               clocks->width * sizeof *stamp->suspects);
}

/* Learns the stamp, as of `step` of its maker. */
static inline void clocks_learn(struct clocks *clocks, struct vector_clock *clock,
                                const struct stamp *stamp, uint64_t step)
{
    clock->direct[stamp->who] = MAX(clock->direct[stamp->who], step);
    if (G_UNLIKELY(clocks->width))
        clocks_learn_suspects(clocks, clock, stamp, step);
}

/* The last step of the actor with index `other` that is certainly before the clock's present. */
static inline uint64_t clocks_known(const struct clocks *clocks, const struct vector_clock *clock,
                                    size_t other)
{
    uint64_t step = clock->direct[other];
    int slot = G_UNLIKELY(clocks->width) ? clocks->of.items[other].slot : -1;
    return slot < 0 ? step : MAX(step, clock->suspects[slot]);
}

#endif
