/* Finds what can come in either order in a run: accesses to the same bytes, and a release that
 * would take a lock past its limit. */
#ifndef AIESIM_SIM_PROVE_RACE_RACES_H
#define AIESIM_SIM_PROVE_RACE_RACES_H

#include "sim/prove/check/checker.h"
#include "sim/prove/groups.h"
#include "sim/prove/race/clocks.h"
#include "sim/prove/race/footprints.h"

enum { CACHED_FOOTPRINTS = 64 };

struct lock_order {
    struct stamps releases; /* marked with the units supplied before each */
    uint64_t taken;
    struct stamps acquires; /* those that the feeder may not know of, marked with their units */
    uint64_t units_unknown;
};

struct actor_order {
    struct stamps moves; /* marked with the actor's word count */
    struct stamps pushes, tokens, task_ends;
    struct stamps awaited; /* marked with the first step of the controller that comes after */
    struct cached_footprint {
        uint64_t key;
        struct footprint *footprint;
    } cache[CACHED_FOOTPRINTS];
};

struct races {
    struct checker *checker;
    const struct machine *machine;
    struct clocks clocks;
    struct footprints footprints;
    struct lock_order *locks[TILE_LIMIT];
    struct actor_order *actors[ACTOR_LIMIT];
    struct suspects *more_suspects; /* gains those whom the present suspects leave unordered */
    const bool *host_written;
    bool only_early_reads;
    struct tile_groups *groups; /* are joined where they touch the same memory */
    uint64_t *work;             /* the run's */
    uint64_t units_unknown; /* a weighted sum over the locks; it must come round again in a skip */
    uint64_t unordered_pairs; /* of accesses, or of a release and an acquire */
    uint64_t reports, splits;
    uint64_t sweep_due; /* the `host_work` at which footprints are next dropped */
};

/* Races are reported only when their first access is by one of `suspects`; others who may race are
 * added to `more_suspects`, for another run. */
struct observer races_watch(struct races *races, struct checker *checker,
                            const struct suspects *suspects, struct suspects *more_suspects,
                            uint64_t *work);
void races_map(void *context, struct state_map *map);
/* The bounds on speed put all the steps that the actor has taken before the controller's next. */
void races_learn_in_time(void *context, const struct actor *actor);
void races_free(struct races *races);

static inline struct actor_order *races_history(struct races *races, const struct actor *actor)
{
    struct actor_order **slot = &races->actors[actor->index];
    return *slot ? *slot : (*slot = ARENA_NEW(races->machine->arena, struct actor_order));
}

/* Like clocks_known, but also by way of the tokens that the controller has taken. That is how most
 * host transfers are ordered, and it needs no suspects. */
uint64_t races_known(struct races *races, const struct actor *actor, const struct actor *other);
/* Whether the actor has been noted for the next run. */
bool races_put_off(struct races *races, const struct actor *actor);
/* False, after noting it for the next run, if the actor is not a suspect in this one. */
bool races_can_judge(struct races *races, const struct actor *actor);

/* The net that the actor moves words on, or NULL; and how many of its words it has moved. */
static inline const struct net *net_in_use(const struct actor *actor)
{
    return actor->in ? actor->in->net : actor->out;
}

static inline uint64_t stream_position(const struct actor *actor)
{
    return actor->in ? actor->in->taken : actor->out->sent;
}

/* How many words the actor can be ahead of another sink of its net. */
static inline uint64_t lead_over(const struct actor *actor, const struct tap *tap)
{
    return actor->in ? stream_lead(actor->in, tap) : tap->capacity + tap->intake_size;
}

/* sweep.c. Drops the footprints on the host that are history, once they slow the run. */
void sweep_if_crowded(struct races *races);

/* accesses.c */
/* False if the channel knows all other accesses to its transfer's bytes to be over. */
bool transfer_may_race(struct races *races, const struct channel *channel);
/* Words `from` to `to` - 1 of the channel's transfer, the last of them at step `step`. Returns
 * where it stopped: with suspects, perhaps at a word that later knowledge could put in order. */
uint64_t access_by_channel(struct races *races, const struct channel *channel, uint64_t from,
                           uint64_t to, uint64_t step);
/* Those on its way to the action. */
void accesses_by_core(struct races *races, const struct actor *core,
                      const struct core_action *action);
/* A register write that may be to memory. Step 0 is before everything. */
void access_by_writer(struct races *races, const struct actor *writer, uint32_t address,
                      uint32_t words, uint64_t step, const struct origin *origin);

#endif
