/* The state of the chip. The engine's functions are steps on it; a scheduler picks their order. */
#ifndef AIESIM_SIM_ENGINE_MACHINE_H
#define AIESIM_SIM_ENGINE_MACHINE_H

#include "sim/engine/state/channel.h"
#include "sim/engine/state/other_actors.h"
#include "sim/sim.h"

struct tile_state {
    struct tile at;
    enum tile_kind kind;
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

enum trouble {
    TROUBLE_CHANNEL,     /* the channel stopped; its `error` says why */
    TROUBLE_HOST_BOUNDS, /* its transfer has left the host buffer */
    TROUBLE_CORE_BOUNDS, /* its action has the message */
    TROUBLE_LOCK_RANGE,  /* with the lock, and the value that it would have had */
    TROUBLE_LOST_PUSH,   /* a push while the channel was held in reset */
};

/* Checkers look at the machine through these. Each may be NULL. */
struct monitor {
    void *context;
    /* The writes that can go wrong, told before they happen: to a BD, a queue, a channel's control
     * register, a core's, a lock; and, with REG_COLUMN_RESET and no tile, a PDI load. */
    void (*before_write)(void *context, struct actor *writer, struct tile_state *tile,
                         struct reg reg, uint32_t value);
    void (*trouble)(void *context, enum trouble trouble, struct actor *actor, struct lock *lock,
                    int value);
};

/* The timing parameters that steps use, in ticks. */
struct costs {
    uint32_t pace, core_pace, task_start, next_bd, lock_wake, core_lock, arbitrate;
};

/* A patched shim BD holds its buffer's number above the offset. */
enum { HOST_ARG_SHIFT = 40, MAX_HOST_ARGS = 255 };
enum { MAX_OBSERVERS = 3 };

struct machine {
    struct actor *awake;
    uint32_t wants; /* the events that some observer wants */
    bool with_data;
    bool on_demand;     /* receivers take only the words that they must */
    bool watches_words; /* an observer needs each word taken as soon as it must be */
    bool used_slack;    /* a BD has ended with its words still in FIFOs */
    bool configuring;   /* an image is being loaded */
    bool routes_stale, forwarding;
    bool halted;          /* what follows cannot be known */
    bool needs_data;      /* an unknown byte has stopped something */
    bool steered_by_data; /* bytes may decide what happens, not only what comes out */
    bool has_unknowns;
    bool kernels_linked; /* by a cascade that only external kernels can be using */
    bool disturbed; /* a reset, pause or new route may have taken room from a chunk in flight */
    uint64_t work;  /* roughly, steps taken: what a run's limit is counted in */
    /* For shortcuts. A step that involves state which sim/schedule/machine_map.c leaves out adds to
     * `novelty`; one that changes such state so that other steps will differ adds to `epoch`. */
    uint64_t novelty, epoch;
    ticks earliest; /* no step is dated before this, however long its actor has waited */
    struct costs cost;
    unsigned observer_count;
    struct observer observers[MAX_OBSERVERS];
    struct junction *stirred;
    struct totals totals;
    struct tile_state *tiles[TILE_LIMIT];

    struct arena *arena;
    const struct program *program;
    const struct sim_options *options;
    struct timing timing;
    const struct image *image, *last_pdi;
    struct controller controller;
    VEC(struct actor *) actors;
    VEC(struct net *) nets;
    VEC(struct far_actor *) far_actors;
    struct net no_net; /* what an unconnected tap listens to */
    struct tile_memories memories;
    struct memory *host; /* by argument; empty where no bytes are kept */
    struct core_environment core_environment;
    uint32_t tasks_pushed, transfers_decoded, tokens_held_up;
    uint32_t slowest_pace, longest_static, longest_latency, widest_span;
    uint64_t work_skipped;
    uint64_t watched_state;            /* what must come round again, of what a checker keeps */
    const struct origin *write_origin; /* of the register write in progress */

    struct contest *contests;
    size_t contest_count;
    VEC(struct turn) turns;
    bool turns_impossible;                /* they would part a release from its last word */
    bool doubts_skip;                     /* a checker has needed counts that a skip left out */
    bool host_written[MAX_HOST_ARGS + 1]; /* by argument: an S2MM BD has named it */
    const char *irregular; /* why steps may not commute, for a reason other than a contest */
    VEC(struct gap) gaps;
    VEC(const char *) assumptions;
    struct monitor monitor;
};

/* Everything lives in the arena. Attach observers and contests, then boot. */
struct machine *machine_create(struct arena *arena, const struct program *program,
                               const struct sim_options *options, bool with_data);
void machine_observe(struct machine *machine, const struct observer *observer);
void machine_boot(struct machine *machine);
void machine_load_image(struct machine *machine, const struct image *image);

/* These make the thing if it has not been used yet. */
struct tile_state *machine_tile(struct machine *machine, struct tile at);
struct channel *machine_channel(struct machine *machine, struct tile_state *tile,
                                enum direction direction, unsigned number);
void machine_add_actor(struct machine *machine, struct actor *actor, actor_id id);
/* These give NULL instead. */
struct actor *machine_actor(const struct machine *machine, actor_id id);
struct contest *machine_contest(const struct machine *machine, uint32_t resource);

bool machine_has_contests(const struct machine *machine);
bool machine_turns_left(const struct machine *machine);
ticks machine_latest_time(const struct machine *machine);
/* Puts the scenario's contents into the host's buffers, as before each dispatch. */
void machine_fill_host(struct machine *machine);

/* Records something that bears on the verdict and is not modelled or not known. */
void machine_gap(struct machine *machine, const struct origin *origin, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void machine_assume(struct machine *machine, const char *assumption);
void machine_trouble(struct machine *machine, enum trouble trouble, struct actor *actor,
                     struct lock *lock, int value);

static inline void machine_emit(struct machine *machine, const struct event *event)
{
    for (unsigned i = 0; i < machine->observer_count; i++)
        if (machine->observers[i].wants & EVENT_BIT(event->kind))
            machine->observers[i].notify(machine->observers[i].context, event);
}

#define WANTED(machine, event_kind) G_UNLIKELY(EVENT_BIT(event_kind) & (machine)->wants)
#define EMIT(machine, event_kind, who, ...)                                        \
    do {                                                                           \
        if (WANTED(machine, event_kind))                                           \
            machine_emit(machine, &(struct event){.kind = event_kind,              \
                                                  .actor = (who)->id,              \
                                                  .subject = (who),                \
                                                  .cycle = to_cycles((who)->time), \
                                                  __VA_ARGS__});                   \
    } while (0)

/* How far behind the present a step can rightly be dated: a route's words at the slowest pace. */
static inline ticks machine_lateness(const struct machine *machine)
{
    return (ticks)(machine->widest_span + 1) * machine->slowest_pace + 256 * (ticks)TICKS_PER_CYCLE;
}

static inline void machine_note_most(struct machine *machine, uint32_t *most, uint32_t value)
{
    machine->epoch += value > *most;
    *most = MAX(*most, value);
}

static inline void actor_wake(struct machine *machine, struct actor *actor)
{
    if (actor->awake)
        return;
    actor->awake = true;
    actor->next_awake = machine->awake;
    machine->awake = actor;
}

#endif
