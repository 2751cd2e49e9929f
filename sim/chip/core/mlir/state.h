/* A core that runs an MLIR body (model/core_program.h), as the files of this folder share it. */
#ifndef AIESIM_SIM_CHIP_CORE_MLIR_STATE_H
#define AIESIM_SIM_CHIP_CORE_MLIR_STATE_H

#include "model/core_compute.h"
#include "sim/chip/core/core.h"

enum {
    PATH_COUNTERS = 4,      /* a run that passes more loop ends is rare, and is interpreted */
    PATH_WORDS = 4,         /* of memory, likewise; a fifo that is lowered dynamically has one */
    SEPARATE_ACCESSES = 32, /* between two actions; further ones join those of their buffer */
};
enum { ACCESS_SORTS = ACCESS_KERNEL + 2 }; /* each kind, and the read of a flag */

/* What a path needs of a loop counter, and what it leaves there: (count & keep) + add. */
struct counter_use {
    int64_t *count;
    int64_t least, most, keep, add;
};

/* A word of a tile's memory that a path loads or stores. */
struct word_use {
    uint32_t *word;
    uint8_t *known;
    uint32_t before, after;
    bool is_loaded; /* before any store, so it must hold `before` */
};

/* A remembered run from one action to the next. */
struct core_path {
    struct core_point *to;
    uint64_t reloads; /* a bit for each counter that it sets or finds run out */
    unsigned use_count, word_count;
    struct core_action action;
    struct core_path *other; /* from the same point, for other counts */
    struct word_use words[PATH_WORDS];
    struct counter_use uses[PATH_COUNTERS];
};

/* A core at an action, but for its loop counters. */
struct core_point {
    struct core_path path; /* the first that was found; none if it leads to NULL */
    const struct core_insn *next;
    struct core_point *same_hash;
    struct core_value values[]; /* of the pause's registers */
};

struct core_replay {
    /* clang-format off */
    PART(repeats,
        struct core_point *point; /* where the core is, or NULL if that is not remembered */
        bool is_ahead; /* paths have been replayed, so only the counters' registers are current */
    );
    /* clang-format on */
    bool is_recording; /* the run so far can become `path` */
    uint64_t runs, reloads;
    unsigned point_count;
    struct core_point **table;
    VEC(uint64_t *) memory; /* all that the paths use, with its entries of `known` */
    struct core_path path;
};

struct mlir_core {
    struct core base;
    struct core_replay replay;
    struct core_environment environment;
    const struct core_program *program;
    const struct core_insn *code, *next;
    const struct core_pause *pause;
    struct core_value *registers;
    bool *is_reached;         /* by instruction of the lean code, for actions */
    struct memory **memories; /* by buffer; NULL until it is used */

    struct core_action action;
    double cycles;
    /* Since the last action that was not CORE_BUSY. */
    uint64_t busy_calls, busy_fingerprint, spun;
    uint32_t skipped_cause;
    struct core_value *arguments; /* of the next stand-in; NULL until one is passed */
    bool has_called;              /* the last kernel's stand-in ran, and returned `returned` */
    uint64_t returned;
    struct core_access *accesses;
    uint32_t *accessed_buffers;
    uint32_t data[CORE_TRANSFER_WORDS];
    uint8_t known[CORE_TRANSFER_WORDS];
};

/* Interprets the code up to the next action, and leaves that in core->action. */
void core_run(struct mlir_core *core);

/* These end the run with an action that says why, and return false. */
bool stop_at(struct mlir_core *core, const struct core_insn *insn, struct core_stop stop);
bool stop_on_unknown(struct mlir_core *core, const struct core_insn *insn, uint32_t cause);
/* False once the core has an action; true if the op turned out to be none. */
bool run_action(struct mlir_core *core, const struct core_insn *insn);

/* Each is false if the access leaves the tile's memory. */
bool run_load(struct mlir_core *core, const struct core_insn *insn);
bool run_store(struct mlir_core *core, const struct core_insn *insn);
bool run_range(struct mlir_core *core, const struct core_insn *insn);

/* DO_PASS and DO_CALL. */
void run_stand_in(struct mlir_core *core, const struct core_insn *insn);

/* The memory that `pointer` is in, its offset there, and the bytes from there to its buffer's end.
 * NULL if the pointer is unknown. */
struct memory *pointed_memory(struct mlir_core *core, struct core_value pointer, int64_t *address,
                              int64_t *room);

/* Runs to the next action, and remembers the way there if it can be replayed. */
struct core_action *run_and_record(struct mlir_core *core);
uint64_t mlir_core_fingerprint(const struct core *base);
void mlir_core_map(struct core *base, struct state_map *map);
void record_count(struct core_replay *replay, int64_t *count);
void record_arm(struct core_replay *replay, int64_t *count);
/* Called after the load or store, of a word that is then known. */
void record_word(struct mlir_core *core, struct memory *memory, uint32_t address, bool loads);

#endif
