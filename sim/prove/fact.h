/* What a run has shown to be wrong, or could not follow. Facts are typed, and hold no text. */
#ifndef AIESIM_SIM_PROVE_FACT_H
#define AIESIM_SIM_PROVE_FACT_H

#include "model/finding.h"
#include "sim/chip/query.h"

/* The comments name the members of `struct fact_detail` that are set, besides `actor`. */
/* clang-format off */
#define FACT_KINDS(X) \
    X(FULL_QUEUE,      full_queue,      DROPPED_PUSH)  /* hazard */                              \
    X(PUSH_IN_RESET,   push_in_reset,   DROPPED_PUSH)                                            \
    X(BD_NEEDED,       bd_needed,       BD_REUSE)      /* hazard */                              \
    X(DEADLOCK,        deadlock,        DEADLOCK)      /* deadlock */                            \
    X(ENDLESS_SPIN,    endless_spin,    DEADLOCK)                                                \
    X(NO_HEADER,       no_header,       DEADLOCK)                                                \
    X(NO_TOKEN,        no_token,        BAD_TOKEN)     /* the actor may be NULL */               \
    X(WRONG_TOKEN,     wrong_token,     BAD_TOKEN)     /* taken */                               \
    X(TOKEN_FLOOD,     token_flood,     BAD_TOKEN)     /* limit */                               \
    X(TOKEN_LEFT,      token_left,      BAD_TOKEN)                                               \
    X(BAD_BD,          bad_bd,          INVALID_BD)                                              \
    X(BD_BOUNDS,       bd_bounds,       OUT_OF_BOUNDS)                                           \
    X(HOST_BOUNDS,     host_bounds,     OUT_OF_BOUNDS)                                           \
    X(CORE_BOUNDS,     core_bounds,     OUT_OF_BOUNDS)                                           \
    X(BUFFER_BOUNDS,   buffer_bounds,   OUT_OF_BOUNDS) /* overrun */                             \
    X(LOCK_RANGE,      lock_range,      LOCK_RANGE)    /* lock, with its value */                \
    X(LOCK_RUNS_AHEAD, lock_runs_ahead, LOCK_RANGE)    /* lock, with its taker */                \
    X(DATA_RACE,       data_race,       DATA_RACE)     /* race */                                \
    X(PACKETS_SWAP,    packets_swap,    DATA_RACE)     /* swap */                                \
    X(PACKET_WAITS,    packet_waits,    DATA_RACE)     /* swap, with who is stalled */           \
    X(UNWRITTEN_READ,  unwritten_read,  DATA_RACE)     /* unwritten */                           \
    X(UNWRITTEN_USE,   unwritten_use,   DATA_RACE)     /* unwritten_use */                       \
    X(USE_AFTER_RELEASE, use_after_release, DATA_RACE) /* late_use */                            \
    X(LATE_DRAIN,      late_drain,      UNFINISHED)    /* drain */                               \
    X(STARVED_DRAIN,   starved_drain,   UNFINISHED)    /* drain */                               \
    X(RESULTS_LEFT,    results_left,    UNFINISHED)    /* leftover */                            \
    X(OBJECTS_LEFT,    objects_left,    UNFINISHED)    /* leftover */                            \
    X(CORE_IN_MID_STEP, core_in_mid_step, UNFINISHED)  /* leftover */                            \
    X(STUCK_FILL,      stuck_fill,      UNFINISHED)                                              \
    X(NEVER_BEGINS,    never_begins,    UNFINISHED)                                              \
    X(TRACE_OVER_RESULTS,  trace_over_results,  DATA_RACE) /* misuse */                          \
    X(RESULTS_OVERWRITTEN, results_overwritten, LOST_DATA) /* misuse */                          \
    X(PART_LEFT_OUT,       part_left_out,       LOST_DATA) /* misuse */                          \
    X(WRONG_ARGUMENT,      wrong_argument,      LOST_DATA) /* misuse */                          \
    X(WRONG_PART,          wrong_part,          LOST_DATA) /* misuse */                          \
    X(UNEVEN_READS,        uneven_reads,        LOST_DATA) /* misuse */                          \
    X(MISPLACED_WORDS,     misplaced_words,     LOST_DATA) /* missed */                          \
    X(WRONG_PARAMETER,     wrong_parameter,     LOST_DATA) /* parameter */                       \
    X(DRIFT,               drift,               LOST_DATA) /* drift */                           \
    X(WRONG_BYTES,     wrong_bytes,     WRONG_DATA)    /* elements; no actor from here on */ \
    X(UNWRITTEN_BYTES, unwritten_bytes, WRONG_DATA)    /* elements */                            \
    X(UNKNOWN_BYTES,   unknown_bytes,   UNMODELLED)    /* elements */                            \
    X(ASSERTION,       assertion,       ASSERTION)     /* reading */                             \
    X(UNMODELLED,      unmodelled,      UNMODELLED)    /* unmodelled */                          \
    X(STEP_LIMIT,      step_limit,      LIMIT)         /* limit */                               \
    X(MEMORY_LIMIT,    memory_limit,    LIMIT)                                                   \
    X(TIME_LIMIT,      time_limit,      LIMIT)         /* limit */
/* clang-format on */

#define FACT_KIND_ENUM(id, name, finding) FACT_##id,
enum fact_kind { FACT_KINDS(FACT_KIND_ENUM) FACT_KIND_COUNT };

static inline enum finding_kind fact_finding_kind(enum fact_kind kind)
{
#define FACT_FINDING_KIND(id, name, finding) FINDING_##finding,
    static const enum finding_kind kinds[] = {FACT_KINDS(FACT_FINDING_KIND)};
    return kinds[kind];
}

/* What it takes to bring a fact about in a timed run. */
struct replay {
    bool holds;
    struct hold hold;
    const struct contest *order;
    size_t order_count;
    uint64_t jitter;
    double host_slowdown; /* or 0 */
    size_t kernel;
    uint64_t kernel_cycles; /* of that kernel; 0: as given */
    bool five_tasks;        /* a shim that holds no sixth task */
    bool from_clocks;       /* it was found from ordering, so the run has to look for that */
    unsigned dispatches;    /* 0: as many as were asked for */
};

/* A sync that returned while a task pushed before it was still unfinished. */
struct early_wait {
    actor_id channel;
    struct taken_token taken; /* none if its sync is NULL */
};

/* It outlives its run, and so names nothing by pointer into the machine. */
struct fact {
    enum fact_kind kind;
    enum severity severity; /* as far as this one run can tell */
    bool avoidable;         /* some other timing would have done without it */
    bool reads_too_early;   /* a data race in which this run has the harmful order */
    bool is_inherent;       /* it follows from counts, which only a race could change */
    actor_id actor;
    const struct origin *origin;
    uint64_t identity; /* if not 0, facts with the same one are the same */
    unsigned dispatch, repeats, other_lines;
    size_t insn;
    uint64_t cycle;
    struct {
        size_t arg;
        uint64_t bytes; /* the most that any transfer of the run needs; 0 for other kinds */
    } host_reach;
    struct replay replay;
    struct early_wait wait;  /* one that let it happen */
    struct fact *other_ways; /* of bringing it about, from other runs */
    struct finding *words;   /* the narrator's */
};

struct hazard {
    struct task victim;
    unsigned bd;
    bool searched;  /* a lazy run has tried to get the channel out of the way, */
    bool can_clear; /* and that can be done in time */
};

/* The rest of a fact, which is valid only while it is being told. */
struct fact_detail {
    const struct actor *actor;
    union {
        const struct hazard *hazard;
        const struct deadlock *deadlock;
        const struct taken_token *taken;
        const struct unmodelled *unmodelled;
        const struct data_left *leftover;
        const struct misuse *misuse;
        const struct unwritten_use *unwritten_use;
        const struct wrong_parameter *parameter;
        const struct drift *drift;
        struct {
            const struct data_place *place;
            uint64_t first, words;
        } missed;
        struct {
            const struct data_place *place;
            const struct origin *origin;
        } late_use;
        uint64_t limit;
        uint32_t reading; /* of the register that the controller's instruction names */
        struct {
            const struct lock *lock;
            const struct actor *taker;
            int value;
        } lock;
        struct {
            const struct task *task;
            uint64_t words_due;
            bool at_load; /* of a PDI; else at the end of the dispatch */
        } drain;
        struct {
            const struct footprint *reader, *writer, *earlier;
            uint64_t word;
        } race;
        struct {
            const struct arrival *first, *second;
            const struct actor *stalled; /* the receiver that keeps `first` in the FIFOs */
        } swap;
        struct {
            uint64_t word;
            bool in_part;
        } unwritten;
        struct {
            const struct named_buffer *buffer;
            uint64_t reach;
        } overrun;
        struct {
            size_t arg;
            uint64_t size, total, count, first; /* `size` in bytes, the others in elements */
        } elements;
    };
};

/* Puts a fact into words while the machine still shows it. Nothing that it does bears on a verdict.
 */
struct narrator {
    struct finding *(*tell)(struct arena *arena, const struct machine *machine,
                            const struct fact *fact, const struct fact_detail *detail);
    /* The same holds for another actor at another line. False if that adds nothing. */
    bool (*tell_again)(struct arena *arena, const struct machine *machine, const struct fact *fact,
                       const struct actor *actor, const struct origin *origin);
};

/* These go on from `enum assumption`. */
enum {
    ASSUME_SEPARATE_BYTES = CHIP_ASSUMPTIONS,
    ASSUME_FIFO_SIZES,
    ASSUME_BOUNDS,
    ASSUME_KERNELS_KEEP_TO_BUFFERS,
    ASSUME_CORES_KEEP_UP,
    ASSUME_FAR_ENDS_KEEP_UP,
    ASSUME_PROBES_ARE_NOMINAL,
    ASSUME_OPENING_IS_TYPICAL,
    ASSUME_ARGUMENTS_ARE_COVERED,
    ASSUMPTIONS,
};

struct assumptions {
    uint8_t items[ASSUMPTIONS]; /* each once, in the order made */
    size_t count;
};

/* Why not every timing is covered. These go on from `enum interference`, and 0 is none. */
enum {
    OBSTACLE_DRAIN_OUTLIVES = INTERFERENCES,
    OBSTACLE_TOKEN_OR_LOAD,
    OBSTACLE_STOPPED_IN_MOTION,
    OBSTACLE_OVERFLOW_OR_ACQUIRE,
    OBSTACLE_RUN_CUT_SHORT,
    OBSTACLE_NEVER_RESTS,
    OBSTACLE_TOO_MANY_ORDERS,
    OBSTACLE_ORDER_NOT_REPEATED,
    OBSTACLE_SEVERAL_ORDERS,
    OBSTACLE_NO_WITNESS,
    OBSTACLES,
};

/* Whether two facts, of one run or of two, are taken to have one cause. */
bool facts_alike(const struct fact *a, const struct fact *b);
/* Whether it is a lock at which two channels of one direction take turns. */
bool has_rival_channels(const struct contest *lock);
void assumptions_add(struct assumptions *assumptions, unsigned assumption);

#endif
