/* The locks and arbiters that runs have shown to be contested, and the turns taken at them. */
#ifndef AIESIM_SIM_PROVE_CONTESTS_H
#define AIESIM_SIM_PROVE_CONTESTS_H

#include "sim/chip/query.h"

struct contested_resource {
    uint32_t id;
    VEC(uint16_t) users;
    unsigned tile; /* one of its group */
    bool is_merge; /* an arbiter, or a lock that one actor takes from and others only add to */
};

struct known_contests {
    struct arena arena;
    VEC(struct contested_resource) resources;
    const struct known_contests *with_merges; /* if not NULL, its merges count as no contests */
    bool has_grown; /* by a contest, a user or a link, so that a search must start again */
};

/* The uses of a run in order, then those that were still waiting at its end. */
struct turn_log {
    VEC(struct turn) turns;
    size_t taken;
};

void contests_learn(struct known_contests *known, const struct machine *machine);
/* Of a machine that was given the known contests, in their order. It learns from it too. */
struct turn_log contests_log_turns(struct known_contests *known, const struct machine *machine,
                                   struct arena *arena);
struct contest *turns_by_contest(const struct machine *machine, const struct turn_log *log,
                                 struct arena *arena);
/* False if leaving them free is not worth a run: with no packets, a lock with rival takers leaves
 * as many orders. */
bool contests_mark_merges(struct known_contests *known, const struct turn_log *log);

#endif
