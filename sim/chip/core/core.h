/* A core, whatever form its program has: it runs from one action that others can see to the next.
 */
#ifndef AIESIM_SIM_CHIP_CORE_CORE_H
#define AIESIM_SIM_CHIP_CORE_CORE_H

#include "model/program.h"
#include "sim/chip/state_map.h"
#include "sim/memory.h"
#include "sim/options.h"

enum core_action_kind {
    CORE_ACQUIRE,       /* lock, value: wait for at least `value`, and take it */
    CORE_ACQUIRE_EQUAL, /* lock, value */
    CORE_RELEASE,       /* lock, value */
    CORE_WRITE,         /* address, value: a register of its own tile, such as a task queue */
    CORE_POLL,          /* address, value, mask */
    CORE_PUT,           /* words, on stream port `value` or, with `cascade`, on the cascade */
    CORE_GET,           /* the same; the processor fills `data` and `known` before the next call */
    CORE_BUSY,          /* it goes round a loop without an action; call again */
    CORE_END,
    CORE_OUT_OF_BOUNDS, /* stop: it cannot go on */
    CORE_UNDECIDED,     /* stop: what it does next rests on something unknown, or on a limit */
};

enum access_kind { ACCESS_READ, ACCESS_WRITE, ACCESS_KERNEL };

/* Bytes of one tile's memory. A kernel may read or write what it is given. */
struct core_access {
    enum access_kind kind;
    struct tile tile;
    uint32_t address, bytes;
    bool sparse;  /* only some of the bytes in that range are touched, perhaps none */
    bool is_flag; /* the core waits for a write to them */
    const struct origin *origin;
};

enum { NO_KERNEL = 0xFFFF, CORE_TRANSFER_WORDS = 16 };
/* IRON writes "for ever" as a counted loop; no dispatch gets through so many trips. */
enum { ENDLESS_TRIPS = 1000000 };

/* Why a core cannot be followed further. */
struct core_stop {
    enum {
        CORE_STOP_COMPILED,   /* name: the compiler half's reason */
        CORE_STOP_STEP_LIMIT, /* bytes: the limit */
        CORE_STOP_TRIP_COUNT, /* these three need a value that is not known */
        CORE_STOP_BRANCH,
        CORE_STOP_OPERAND,
        CORE_STOP_READ, /* these two leave the memory of `tile`: `bytes` from `first` of a buffer */
        CORE_STOP_WRITE,
        CORE_STOP_CODE, /* plan: its ending says why */
    } reason;
    enum {
        FROM_ANYWHERE,
        FROM_LOAD, /* name: the buffer */
        FROM_STREAM,
        FROM_NAMED_OP,
        FROM_UNDEFINED_RESULT,
    } source; /* of the unknown value */
    const struct origin *source_origin;
    const char *name; /* may be NULL */
    int64_t first, bytes;
    uint32_t buffer_bytes;
    const struct code_plan *plan;
    struct tile tile;
};

struct core_action {
    /* clang-format off */
    PART(repeats,
        enum core_action_kind kind;
        lock_id lock;
        uint16_t kernel; /* the costliest kernel called on the way here, or NO_KERNEL */
        int32_t value;
    );
    /* clang-format on */
    uint64_t cycles; /* computed since the last action */
    /* They are a count of its own work: no stand-in for a kernel, and nothing whose time depends on
     * data. */
    bool is_timed;
    uint16_t pc; /* of machine code; else 0 */

    /* What was touched since the last action; listed only if the environment asks. */
    uint32_t access_count;
    const struct core_access *accesses;

    const struct origin *origin;
    uint32_t address, mask;
    bool cascade;
    uint8_t words;
    uint32_t *data; /* up to CORE_TRANSFER_WORDS, with an entry of `known` each */
    uint8_t *known;
    const struct core_stop *stop;
    /* CORE_BUSY: only a write to what it has read can end this. Each call costs 1/16 more. */
    bool spins;
};

/* When the array last did something for the first time. From then on a run only repeats accesses.
 */
struct novelty {
    const uint64_t *work; /* the machine's */
    uint64_t latest;
};

static inline void note_novelty(struct novelty *novelty)
{
    if (novelty)
        novelty->latest = *novelty->work;
}

struct core_environment {
    struct arena *arena;
    const struct program *program;
    const struct sim_options *options;
    struct tile_memories *memories;
    struct novelty *novelty;
    struct made_plan *plans; /* that machine code has needed so far, for other cores to share */
    const uint64_t *kernel_cycles; /* by index in the program's kernels */
    double op_cycles;
    /* Without data, only stores that could steer a core are made, and a loop that neither acts nor
     * steers costs its time in one step. Time and actions are the same either way. */
    bool with_data;
    bool list_accesses;
    bool is_trial;      /* give up on a long computation sooner */
    bool every_step;    /* work out anew what has been worked out before */
    bool skips_eagerly; /* remember it from the first action on */
};

/* What can be asked of a core's code. */
enum core_question {
    CORE_WILL_RELEASE,    /* subject: a lock. On some path from here, the pending action included */
    CORE_EVER_RELEASES,   /* subject: a lock */
    CORE_USES_LOCK,       /* subject: a lock */
    CORE_EVER_WRITES,     /* a register */
    CORE_EVER_RECEIVES,   /* from its stream port or the cascade */
    CORE_STEERED_BY_DATA, /* bytes that it loads or receives can decide what it does */
    CORE_STEERED_BY,      /* subject: a tile_address. The same, for that word */
    CORE_HIDES_LOCKS,     /* it calls a kernel that could take locks unseen */
    CORE_AWAITS_FLAG,     /* it goes round a loop until a word of memory changes */
};

enum answer { ANSWER_NO, ANSWER_YES, ANSWER_UNKNOWN };

/* The first member of each kind of core. */
struct core {
    const struct core_ops *ops;
};

struct core_ops {
    void (*restart)(struct core *core);
    /* Computes up to the next action. That stays valid until the next call. Actions are reused, so
     * the caller writes nothing but the data of a CORE_GET. */
    struct core_action *(*next)(struct core *core);
    /* Equal for two states that act alike from here on. Counters of endless loops are left out. */
    uint64_t (*fingerprint)(const struct core *core);
    /* Maps all that changes while `next` only repeats its way to a lock action from a table, and
     * marks as `still` a count of the calls that do anything else. */
    void (*map)(struct core *core, struct state_map *map);
    /* ANSWER_UNKNOWN is always allowed. It can cost a proof or a note, never a right verdict. */
    enum answer (*ask)(const struct core *core, enum core_question question, uint32_t subject);
    /* The first counted loop that has an action in it; NULL if there is none, or none is known. */
    const struct origin *(*outer_loop)(const struct core *core);
    bool is_machine_code; /* it runs its kernels too, and its `cycles` hold the action's own cost */
};

struct core *mlir_core_create(const struct core_environment *environment,
                              const struct core_program *program);
/* As good as new, but for the runs that it remembers. */
void mlir_core_reload(struct core *base);

/* NULL if only the MLIR body can do what the environment asks. */
struct core *code_core_create(struct core_environment *environment,
                              const struct image_core *source);

/* Both are false for NULL, a core whose program is not known. */
static inline bool core_may(const struct core *core, enum core_question question, uint32_t subject)
{
    return core && core->ops->ask(core, question, subject) != ANSWER_NO;
}

static inline bool core_surely(const struct core *core, enum core_question question,
                               uint32_t subject)
{
    return core && core->ops->ask(core, question, subject) == ANSWER_YES;
}

static inline bool is_lock_action(const struct core_action *action)
{
    return action->kind == CORE_ACQUIRE || action->kind == CORE_ACQUIRE_EQUAL ||
           action->kind == CORE_RELEASE;
}

#endif
