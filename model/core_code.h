/* A core's machine code, worked out into a plan: its actions in order, with what it computes and
 * touches between them. sim/chip/core/code makes and runs plans; load/cores says what for. */
#ifndef AIESIM_MODEL_CORE_CODE_H
#define AIESIM_MODEL_CORE_CODE_H

#include "model/isa/binary.h"

enum { MAX_CODE_BUFFERS = 254, MAX_PARAMETERS = 64 };

/* Addresses here are as the core sees them, so that alike cores can share a plan. */
struct code_range {
    uint32_t first, end;
};

/* All that a plan depends on, but for the values of the parameters. */
struct code_setting {
    const struct isa *isa;
    const struct core_binary *binary;
    VEC(struct code_range) buffers; /* apart; fewer than MAX_CODE_BUFFERS */
    bool lists_all_buffers; /* of its own tile, so whatever else it touches there is a variable */
    VEC(struct code_range) shared; /* what a DMA or another core may write in its own memory */
    VEC(uint32_t) parameters;      /* words that the sequence writes; at most MAX_PARAMETERS */
};

/* What the parameters hold from the work before action number `from` on. */
struct parameter_values {
    uint64_t from;
    uint64_t known; /* a bit for each */
    uint32_t words[MAX_PARAMETERS];
};

/* Branches on data make a range of it. Each bundle takes a cycle. */
struct code_time {
    uint64_t least, most; /* bundles */
    uint64_t stalls;
    uint64_t is_unbounded; /* 1: a loop's count is data, so `most` is only a guess */
};

struct code_access {
    struct code_range range;
    struct code_range buffer; /* that its pointer was made from; empty if only its start is known */
    uint16_t pc;
    bool is_write;
    bool has_gaps;
    bool perhaps;     /* it may not happen, or not reach the ends of the range */
    bool is_variable; /* of the program's own, which no one else uses */
};

/* Calls of a function that takes no action, from one that does. */
struct code_calls {
    uint64_t function, count;
    struct code_time time; /* of them all */
};

enum plan_op {
    PLAN_ACQUIRE, /* lock, value; a positive one waits for just that value */
    PLAN_RELEASE,
    PLAN_GET, /* a word */
    PLAN_PUT,
    PLAN_CASCADE_GET,
    PLAN_CASCADE_PUT,
    PLAN_END,   /* the plan's `ending` says how */
    PLAN_LOOP,  /* sets a counter to `trips`; the loop ends before the step `body` */
    PLAN_AGAIN, /* takes 1 from it, and unless that leaves 0 goes to `body` */
};

/* An action, and the work that leads up to it. */
struct code_action {
    enum plan_op op;
    uint32_t lock;
    int32_t value;
    uint16_t pc, caller; /* the return address, since Chess takes every lock in one function */
    uint64_t depth;      /* of calls */
    struct code_time time;
    uint64_t parameters; /* a bit for each that it reads */
    const struct code_access *accesses;
    const struct code_calls *calls;
    uint32_t access_count, call_count;
    uint32_t number; /* in the plan's actions */
};

struct plan_step {
    enum plan_op op;
    uint32_t counter, body;
    uint64_t trips, trip_actions;
    uint64_t releases;                /* a bit for each lock that may be released from here on */
    const struct code_action *action; /* up to PLAN_END */
};

enum plan_ending {
    ENDS_DONE,
    ENDS_IDLING,  /* in a loop that does nothing */
    ENDS_NEVER,   /* no run gets through all its actions */
    ENDS_INVALID, /* from here on, it could not be followed further */
    ENDS_CUT_OFF,
    ENDS_AT_UNKNOWN_BRANCH, /* with an action under it */
    ENDS_AT_UNKNOWN_OPERAND,
    ENDS_AT_UNKNOWN_TARGET,
    ENDS_AWAITING_FLAG,
    ENDS_AT_SPECIAL_STREAM,
    ENDS_AT_TILE_ACCESS,
    ENDS_AT_STEP_LIMIT,
    ENDS_AT_DEPTH_LIMIT,
};

/* An access that is wrong whatever the memory holds. `pc` is 0 if there was none. */
struct odd_access {
    uint32_t pc, function, address, bytes;
};

struct code_plan {
    VEC(struct plan_step) steps;
    VEC(const struct code_action *) actions; /* each once */
    uint32_t counters;
    enum plan_ending ending;
    uint32_t ending_pc;
    uint64_t bundles_run; /* to work it out */

    struct code_range stack;
    uint32_t stack_written; /* the end of what is surely stored there */
    uint32_t deepest_function;
    struct odd_access misaligned, stray_write;
    VEC(struct code_range) relied_on; /* own variables whose values it has kept track of */
    uint64_t parameters;              /* a bit for each that it reads */
    uint64_t locks;                   /* a bit for each that it uses */
    bool receives, cascades_in, cascades_out;
    bool stores_blindly; /* through an address that is not known */
    bool reads_core_id;
};

static inline bool plan_is_whole(const struct code_plan *plan)
{
    return plan->ending < ENDS_INVALID;
}

/* The place of an action in the program: for one in a function of its own, that of the call. */
static inline uint32_t action_site(const struct code_action *action)
{
    return (uint32_t)action->caller << 16 | action->pc;
}

/* What the MLIR has at a site: the op, and the kernel call or access that comes before it. */
struct code_site {
    uint32_t site;
    const struct origin *origin, *work;
};

struct code_kernel {
    uint32_t function;
    uint16_t kernel; /* in the Program's kernels */
};

NAMED_VEC(code_kernels, struct code_kernel);

struct core_code {
    struct tile tile;
    const struct origin *origin, *outer_loop;
    const struct code_setting *setting;
    const struct parameter_values *parameters; /* that the plan was made for */
    bool parameters_vary;
    const struct code_plan *plan;
    VEC(struct code_site) sites;
    struct code_kernels kernels;
    VEC(uint16_t) inlined; /* kernels of the MLIR that are no function of the code */
};

#endif
