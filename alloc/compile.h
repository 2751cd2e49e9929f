/* The compiler half's front door: MLIR text at any stage in, a Program out. */
#ifndef AIESIM_ALLOC_COMPILE_H
#define AIESIM_ALLOC_COMPILE_H

#include "model/finding.h"
#include "model/program.h"

/* Of one start with a long repeat count. */
enum { MAX_PUSHES_PER_START = 1 << 16 };

enum allocator { ALLOCATOR_UPSTREAM, ALLOCATOR_SAFE };

struct named_value {
    const char *name;
    int64_t value;
};

/* The locks that an external kernel takes itself, as in "acquire in 1, call, release out 1". */
struct kernel_locks {
    const char *name, *steps;
    const struct origin *origin;
};

struct compile_options {
    enum allocator allocator;
    bool enforce_queue_depth, reclaim_bds;
    bool quiet_bd_reuse; /* no warning where a freed task is not proved finished */
    bool redispatched;   /* several dispatches must work: the safe allocator then assumes nothing */
    bool explain;        /* add a note for each task's ids, each poll and each release */
    bool for_output;     /* the stream will be written, so what cannot be put in it is refused */
    bool whole_bds;      /* a task's BD is refused where it would be split */
    bool expand_loads;   /* as aiecc's --expand-load-pdis */
    unsigned max_pushes; /* for one start; 0: MAX_PUSHES_PER_START */
    bool ignores_machine_code;     /* read by load/: cores run their MLIR bodies, or are unknown */
    const char *device, *sequence; /* which of several; NULL: the main one */
    /* Run-time scalars, named "argN" by their place among all the sequence's arguments. */
    VEC(struct named_value) scalars;
    /* For one of a list of dispatches, whose arguments are numbered on from those before it. */
    bool is_listed;
    unsigned first_argument;
    const char *loses_state; /* read by load/: before which dispatches, as run.lose_state has it */
    /* What aiecc's --alloc-scheme=basic-sequential, --packet-sw-objFifos, --skip-objectFifo-verify,
     * --generate-ctrl-pkt-overlay and --cores-per-col (0: no limit) ask for. */
    bool sequential_addresses, packet_fifos, skip_fifo_checks, control_overlay;
    unsigned cores_per_column;
    /* Depths that replace the declared ones, by fifo name or pattern. The first that fits counts.
     */
    VEC(struct named_value) fifo_depths;
    VEC(struct kernel_locks) kernel_locks;
    const struct stand_in_source *stand_ins; /* for every kernel; or NULL */
    const struct edit *edit;                 /* made before anything else; see alloc/edit.h */
    /* Instructions from another compiler. They become the sequence, matched back to their ops
     * where they can be, and a fault in compiling the MLIR's own sequence is no longer an error. */
    const struct insn_list *instructions;
};

/* Everything is allocated in the findings' arena. False if the design is refused. */
bool compile_mlir(const struct source_file *source, const struct compile_options *options,
                  struct program *program, struct findings *findings);

#endif
