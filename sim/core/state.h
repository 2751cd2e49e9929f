/* A running core, as the files of this folder share it. */
#ifndef AIESIM_SIM_CORE_STATE_H
#define AIESIM_SIM_CORE_STATE_H

#include "model/core_compute.h"
#include "sim/core/core.h"

enum { LEG_COUNTERS = 4, SEPARATE_ACCESSES = 32 };
enum { ACCESS_SORTS = ACCESS_KERNEL + 2 }; /* each kind, and the read of a flag */

/* What a leg needs of a loop counter, and what it leaves there: (count & keep) + add. */
struct counter_use {
    int64_t *count;
    int64_t least, most, keep, add;
};

/* A remembered run from one action to the next, which depended on no memory. */
struct leg {
    struct stop *to;
    struct leg *other; /* from the same stop, for other counts */
    uint64_t reloads;  /* a bit for each counter that it sets or finds run out */
    unsigned use_count;
    struct counter_use uses[LEG_COUNTERS];
    struct core_action action;
};

/* A core at an action, but for its loop counters. */
struct stop {
    struct leg *legs;
    const struct core_insn *next;
    struct stop *same_hash;
    struct core_value values[]; /* of the pause's registers */
};

struct replay {
    struct stop *stop; /* where the core is, or NULL if that is not remembered */
    bool is_ahead;     /* legs have been replayed, so only the counters' registers are current */
    bool is_recording; /* the run so far can become `leg` */
    uint64_t runs, reloads;
    unsigned stop_count;
    struct stop **table;
    struct leg leg;
};

struct core {
    struct replay replay;
    struct core_environment environment;
    const struct core_program *program;
    const struct core_insn *code, *next;
    const struct core_pause *pause;
    struct core_value *registers;
    struct memory **memories; /* by buffer; NULL until it is used */

    struct core_action action;
    double cycles;
    /* Since the last action that was not CORE_BUSY. */
    uint64_t busy_calls, busy_fingerprint, spun;
    uint32_t skipped_cause;
    struct core_access *accesses;
    uint32_t *accessed_buffers;
    uint32_t data[CORE_TRANSFER_WORDS];
    uint8_t known[CORE_TRANSFER_WORDS];
};

/* Interprets the code up to the next action, and leaves that in core->action. */
void core_run(struct core *core);

/* These end the run with an action that says why, and return false. */
bool stop_undecided(struct core *core, const struct core_insn *insn, const char *message);
bool stop_on_unknown(struct core *core, const struct core_insn *insn, uint32_t cause);
/* False once the core has an action; true if the op turned out to be none. */
bool run_action(struct core *core, const struct core_insn *insn);

/* Each is false if the access leaves the tile's memory. */
bool run_load(struct core *core, const struct core_insn *insn);
bool run_store(struct core *core, const struct core_insn *insn);
bool run_range(struct core *core, const struct core_insn *insn);

/* Runs to the next action, and remembers the way there if it can be replayed. */
struct core_action *run_and_record(struct core *core);
void record_count(struct replay *replay, int64_t *count);
void record_arm(struct replay *replay, int64_t *count);

#endif
