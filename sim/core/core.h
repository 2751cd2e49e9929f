/* Runs a core's program from one action that others can see to the next. */
#ifndef AIESIM_SIM_CORE_CORE_H
#define AIESIM_SIM_CORE_CORE_H

#include "model/program.h"
#include "sim/memory.h"
#include "sim/state_map.h"

enum core_action_kind {
    CORE_ACQUIRE,       /* lock, value: wait for at least `value`, and take it */
    CORE_ACQUIRE_EQUAL, /* lock, value */
    CORE_RELEASE,       /* lock, value */
    CORE_WRITE,         /* address, value: a register of its own tile, such as a task queue */
    CORE_POLL,          /* address, value, mask */
    CORE_PUT,           /* words, on stream port `value` or, with `cascade`, on the cascade */
    CORE_GET,           /* the same; the engine fills `data` and `known` before the next call */
    CORE_BUSY,          /* it goes round a loop without an action; call again */
    CORE_END,
    CORE_OUT_OF_BOUNDS, /* message: it cannot go on */
    CORE_UNDECIDED,     /* message: what it does next rests on something unknown, or on a limit */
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

struct core_action {
    enum core_action_kind kind;
    lock_id lock;
    uint16_t kernel; /* the costliest kernel called on the way here, or NO_KERNEL */
    int32_t value;
    uint32_t address, mask;
    uint64_t cycles; /* computed since the last action */
    const struct origin *origin;

    /* What was touched since the last action; listed only if the environment asks. */
    const struct core_access *accesses;
    uint32_t access_count;

    bool cascade;
    uint8_t words;
    uint32_t *data; /* up to CORE_TRANSFER_WORDS, with an entry of `known` each */
    uint8_t *known;
    const char *message;
    /* CORE_BUSY: only a write to what it has read can end this. Each call costs 1/16 more. */
    bool spins;
    bool needs_data; /* CORE_UNDECIDED: an unknown byte of memory was the cause */
};

struct core_environment {
    struct arena *arena;
    struct tile_memories *memories;
    const uint64_t *kernel_cycles; /* by index in the program's kernels */
    double op_cycles;
    /* Without data, only stores that could steer a core are made, and a loop that neither acts nor
     * steers costs its time in one step. Time and actions are the same either way. */
    bool with_data;
    bool list_accesses;
    bool without_replay; /* interpret every step, to check the shortcut against */
};

struct core;

struct core *core_create(const struct core_environment *environment,
                         const struct core_program *program);
void core_restart(struct core *core);
/* Computes up to the next action. That stays valid until the next call. Actions are reused, so the
 * caller writes nothing but the data of a CORE_GET. */
struct core_action *core_next(struct core *core);
/* Equal for two states that act alike from here on. Counters of endless loops are left out. */
uint64_t core_fingerprint(const struct core *core);
/* Maps what changes while the core only repeats runs that it has made before. */
void core_map(struct core *core, struct state_map *map);
/* Whether some path from here, the pending action included, releases the lock. */
bool core_may_release(const struct core *core, lock_id lock);
/* Whether its code ever releases the lock, or ever writes a register. */
bool core_ever_releases(const struct core *core, lock_id lock);
bool core_ever_writes(const struct core *core);
bool core_ever_receives(const struct core *core); /* from its stream port or the cascade */
/* Whether bytes that it loads or receives can decide what it does. */
bool core_steered_by_data(const struct core *core);
/* The same, for one address that lies in a buffer of parameters. */
bool core_steered_by(const struct core *core, struct tile tile, uint32_t address);
bool core_names_lock(const struct core *core, lock_id lock);
/* The first counted loop that has an action in it, or NULL. */
const struct origin *core_outer_loop(const struct core *core);
/* Whether it has a kernel that could take locks without the scenario saying so. */
bool core_may_hide_locks(const struct core *core);
bool core_awaits_flag(const struct core *core);

#endif
