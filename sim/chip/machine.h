/* The state of the chip. steps.h changes it, in an order that its caller picks; query.h looks at
 * it. */
#ifndef AIESIM_SIM_CHIP_MACHINE_H
#define AIESIM_SIM_CHIP_MACHINE_H

#include "sim/chip/notice.h"
#include "sim/chip/state/channel.h"
#include "sim/chip/state/other_actors.h"
#include "sim/event.h"
#include "sim/options.h"

struct switch_state {
    /* clang-format off */
    PART(registers,
        uint32_t masters[MAX_PORTS], slaves[MAX_PORTS], slots[MAX_PORTS][SLOTS], mux[2];
    );
    /* clang-format on */
    struct junction *junctions[MAX_PORTS];
    struct net *master_nets[MAX_PORTS], *trace_nets[2];
    struct arbiter *arbiters[ARBITERS + MAX_PORTS]; /* a direct flow has one for each master */
};

struct tile_state {
    struct tile at;
    enum tile_kind kind;
    const struct tile_spec *spec;
    struct lock *locks;
    uint32_t (*bds)[BD_WORDS];
    struct transfer **transfers;
    const struct origin **bd_origins;
    uint64_t bds_written, bds_from_config; /* a bit for each */
    struct channel *channels[2 * MAX_CHANNELS];
    struct processor *processor;
    struct control_port *control_port;
    struct switch_state *switch_state;
};

struct machine;

/* A sink may be any amount slower than its stream. A throttle says how far words get; with none,
 * they get as far as they can. */
struct throttle {
    void (*deliver)(struct machine *machine, struct net *net); /* words have been sent */
    uint64_t (*limit)(const struct junction *junction);        /* on the words that it passes on */
};

/* The timing parameters that steps use, in ticks. */
struct costs {
    uint32_t pace, core_pace, task_start, next_bd, lock_wake, core_lock, arbitrate;
};

enum { MAX_OBSERVERS = 4 };

/* What a machine is made from. All of it must outlive the machine. */
struct machine_spec {
    const struct program *program;
    const struct sim_options *options;
    bool with_data, list_accesses;
    const struct contest *contests; /* their turns are kept to, and all their uses are logged */
    size_t contest_count;
    const struct throttle *throttle;
    struct monitor monitor;
};

struct machine {
    /* What every step uses. */
    struct actor *awake; /* a stack of those who may be able to move */
    struct junction *awake_junctions;
    const struct throttle *throttle;
    uint32_t wants; /* the events that some observer wants */
    bool with_data;
    bool halted;          /* what follows cannot be known */
    bool forwarding;      /* junctions_run is in progress */
    uint64_t work;        /* roughly, steps taken: what a run's limit is counted in */
    uint64_t rare_events; /* and notices, whether or not anyone wanted them */
    ticks earliest;       /* no step is dated before this, however long its actor has waited */
    struct costs cost;
    struct totals totals;

    /* clang-format off */
    PART(setup, /* what those steps rely on, and only rare ones change */
        const struct image *image;
        uint32_t route_compilations;
        uint32_t slowest_pace,  longest_latency, widest_span;
        bool disturbed; /* a reset, pause or new route may have taken room from a chunk in flight */
    );
    /* clang-format on */

    struct lock *locks[TILE_LIMIT]; /* each tile's, with no way round through the tile */
    struct tile_state *tiles[TILE_LIMIT];
    struct controller controller;
    VEC(struct actor *) actors;
    VEC(struct net *) nets;
    VEC(struct lock *) used_locks;
    VEC(struct far_actor *) far_actors;
    struct net no_net; /* what an unconnected tap listens to */
    struct tile_memories memories;
    struct memory *host; /* by argument; empty where no bytes are kept */
    struct contest *contests;
    size_t contest_count;
    VEC(struct turn) turns;
    const struct image *last_pdi;
    const struct origin *write_origin; /* of the register write in progress */
    uint32_t tasks_pushed, transfers_decoded, tokens_held_up;
    bool configuring; /* an image is being loaded */
    bool routes_stale;
    bool has_unknowns; /* a core or a far end is a stand-in */

    struct {                  /* so far. No step depends on these */
        bool used_slack;      /* a BD has ended with its words still in FIFOs */
        bool needs_data;      /* an unknown byte has stopped something */
        bool steered_by_data; /* bytes may decide what happens, not only what comes out */
        bool kernels_linked;  /* by a cascade that only external kernels can be using */
        const struct actor *headless_sender; /* a channel whose header has been assumed */
        const struct origin *headless_bd;
        bool host_written[MAX_HOST_BUFFERS + 1]; /* by argument: an S2MM BD has named it */
        bool host_read[MAX_HOST_BUFFERS + 1];    /* an MM2S BD has */
        bool runs_mlir;
        VEC(const struct image *) images;
        bool is_reloaded;       /* the present image has run before, on memory that has been kept */
        struct novelty novelty; /* a core's action, a BD in the array, or a write to its memory */
        uint64_t machine_code_cores; /* a bit for each by tile_index */
    } seen;

    struct arena *arena;
    const struct program *program;
    const struct sim_options *options;
    struct timing timing;
    struct core_environment core_environment;
    struct monitor monitor;
    unsigned observer_count;
    struct observer observers[MAX_OBSERVERS];
};

static inline struct contest *lock_contest(const struct machine *machine, const struct lock *lock)
{
    return lock->contest ? &machine->contests[lock->contest - 1] : NULL;
}

/* Everything lives in the arena. Attach observers, then boot. */
struct machine *machine_create(struct arena *arena, const struct machine_spec *spec);
void machine_observe(struct machine *machine, const struct observer *observer);
void machine_boot(struct machine *machine);
/* Puts the scenario's contents into the host's buffers, as before each round of dispatches. */
void machine_fill_host(struct machine *machine);
void machine_begin_dispatch(struct machine *machine, ticks time);

#endif
