/* The state of the chip. The engine's functions are steps on it; a scheduler picks their order.
 *
 * Every actor has its own clock, which a step moves past the clocks of what the step waited for.
 * So times come out right even when a scheduler takes a step a little early or late. */
#ifndef AIESIM_SIM_ENGINE_MACHINE_H
#define AIESIM_SIM_ENGINE_MACHINE_H

#include "sim/core/core.h"
#include "sim/engine/pattern.h"
#include "sim/sim.h"

/* Fractions of a cycle, so that two words a cycle needs no rounding. */
typedef uint64_t ticks;
enum { TICKS_PER_CYCLE = 256 };
#define ENDLESS (UINT64_MAX / 4) /* words or steps; small enough to add to */

enum phase {
    PHASE_IDLE,    /* a channel without a task, a core that is off, a finished dispatch */
    PHASE_LOAD,    /* about to read a BD, compute, or begin an instruction */
    PHASE_ACT,     /* about to acquire, or to carry out an action or instruction */
    PHASE_MOVE,    /* sending or receiving words */
    PHASE_RELEASE, /* a BD's release waits for its turn */
    PHASE_TOKEN,   /* the token FIFO is full */
    PHASE_STOPPED,
};

enum timer { TIMER_NONE, TIMER_CLOCK, TIMER_HOST };

struct actor {
    uint8_t kind;  /* enum actor_kind */
    uint8_t phase; /* enum phase */
    uint8_t timer; /* enum timer: what the timed scheduler has it wait for */
    bool awake, parked;
    bool visited; /* for walks along wait chains */
    actor_id id;
    uint16_t index; /* in the machine's list */
    bool careful;   /* its words must be looked at, not just counted */
    bool punctual;  /* it shares a lock with other waiters, so it takes no step early */
    ticks time;
    uint64_t steps, hold; /* it takes no step past `hold` */
    uint64_t left;        /* words of the present transfer */
    struct actor *next_awake, *next_parked;
    uint64_t words;    /* ever moved */
    struct net *out;   /* where it is sending, or */
    struct tap *in;    /* where it is receiving */
    ticks due;         /* under TIMER_CLOCK */
    uint64_t chunk;    /* words that are sent when the timer fires */
    uint64_t firings;  /* of its timer, since that was last asked */
    uint64_t stuck_at; /* the lazy scheduler's moment at which it could not be made to move */
};

/* A lock or arbiter where the order of users is a choice. A party is an actor or a junction. */
struct contest {
    uint32_t resource;
    const uint16_t *turns; /* who goes next; anyone may, once these are used up */
    size_t count, next;
};
enum { FIRST_ARBITER = LOCK_LIMIT, FIRST_JUNCTION = ACTOR_LIMIT, PORT_STRIDE = 32 };

struct lock_op {
    enum { LOCK_TAKE, LOCK_TAKE_EQUAL, LOCK_ADD, LOCK_SET } kind;
    int32_t value;
};

/* One use of a contest's resource. `before` is a lock's value until then. */
struct turn {
    uint16_t contest, party;
    struct lock_op op;
    int before;
};

struct lock {
    int32_t value, last_added;
    lock_id id;
    bool contested; /* several actors wait on it or feed it, or a wait on it can turn false again */
    bool open;      /* its other side is unknown, and taken to be willing */
    struct actor *parked;
    struct actor *taker, *feeder;
    ticks changed, changed_before;
    struct contest *contest;
};

/* The words between two TLASTs. Only nets whose receivers care keep these. */
struct packet {
    uint64_t start, end; /* positions in the net; the end is ENDLESS until TLAST */
    struct actor *source;
    uint64_t source_start; /* the source's word count at `start` */
    uint32_t header;
    bool has_header, header_known;
    uint8_t out_of_order_id;
};

/* One receiving end of a net, with the FIFOs that lead to it. */
struct tap {
    uint64_t taken;
    uint64_t want;   /* what its sink can take now */
    uint32_t intake; /* more capacity, for words of a BD that is loaded */
    uint32_t pace;   /* ticks for each word */
    uint32_t capacity, latency;
    struct net *net;
    struct actor *sink;
    struct junction *junction; /* with no sink, junction or exit, the route is a dead end */
    uint32_t intake_size;
    bool is_exit;      /* takes everything: the token exit, or an unknown core */
    bool ends_at_last; /* a TLAST ends the sink's transfer */
    bool from_trace, from_data;
    uint32_t trunk; /* capacity shared with the tap before it */
    uint16_t position;
    struct tile tile;
    uint64_t share; /* scratch, while words are handed out */
    struct net *last_net;
};

/* A circuit: one sender, or one packet-mode master, and everything that it feeds. */
struct net {
    uint64_t sent;

    uint64_t offer;    /* what its source can send now */
    ticks began, time; /* when the first and the last word of the latest chunk went in */
    uint32_t pace;
    uint32_t idle_taps;
    uint32_t span;        /* the most words that any tap can hold */
    bool has_bare_branch; /* some tap has no FIFO of its own */
    bool has_trunk;       /* some taps share FIFOs */
    bool framed;          /* it keeps packets */
    bool fine;            /* a transfer is so near its end that FIFO space alone could finish it */
    bool cleared;         /* every tap can take all that was sent within its present transfer */
    bool to_host, is_trace;
    struct actor *source;
    VEC(struct tap *) taps;
    VEC(struct packet) packets;
    struct arbiter *arbiter;
    VEC(struct junction *) feeders;
    struct tile tile;
    /* With data: the words from position `first` on. */
    uint32_t *data;
    uint8_t *known;
    uint64_t first, data_capacity;
    uint64_t oldest; /* while routes are compiled: where a new tap starts */
    bool listed, visited;
};

struct outlet {
    struct net *net;
    bool drops_header;
};

struct rule {
    uint8_t mask, id;
    VEC(struct outlet) outlets;
};

/* A slave port in packet mode. */
struct junction {
    uint16_t party;
    bool stirred, visited, measuring;
    struct tap in;
    VEC(struct rule) rules;
    const struct rule *granted;
    struct junction *next_stirred;
    ticks time;
};

struct arbiter {
    uint32_t resource;
    bool contested, carries_data;
    struct junction *holder, *user;
    VEC(struct junction *) waiting;
    ticks freed;
    struct contest *contest;
};

/* A BD as one channel reads it. */
struct transfer {
    struct channel *reader; /* for whom this was decoded; NULL once the BD is written */
    struct lock *acquire, *release;
    struct lock_op acquire_op;
    int32_t release_value;
    uint32_t length; /* with its header */
    uint32_t pace;
    uint32_t error; /* STATUS_ERROR_*, or 0 */
    uint8_t bd, next;
    bool chains, iterates, has_header, has_last, careful;
    uint8_t out_of_order_id;
    uint8_t dram_channels; /* a shim's: a bit for each that it touches */
    uint32_t header;
    int arg;              /* a shim's host buffer, or -1 */
    float host_load;      /* its cost to host memory, for each byte */
    uint64_t safe_words;  /* the words before the first that is out of bounds */
    uint32_t serial;      /* tells one decoding from the next */
    float lone_host_load; /* `host_load`, with its DRAM channels to itself */
    struct pattern pattern;
    const struct origin *origin;
};

struct task {
    uint32_t number;
    uint16_t runs;
    uint8_t bd;
    bool token;
    bool from_sequence;
    unsigned dispatch;
    size_t insn;
    uint64_t waits_before; /* how many waits the controller had passed at the push */
    uint64_t words_before; /* the channel's count when the task began */
    ticks pushed, begun;
    const struct origin *origin, *bd_origin;
};

struct token {
    struct task task;
    ticks arrives;
    enum { TOKEN_ARRIVED, TOKEN_HELD_UP, TOKEN_LOST } fate;
    unsigned packet_id;
};

struct taken_token {
    const struct insn *sync; /* NULL if no sync has taken one */
    struct task task;
    unsigned dispatch;
    uint64_t waits_before;
};

struct channel {
    struct actor actor;
    struct tile_state *tile;
    const struct transfer *transfer;
    uint8_t bd; /* to load next, or loaded */
    uint8_t queued, number;
    bool sends, starting, awaits_header, overflowed;
    bool in_sequence;   /* its task was pushed by the sequence */
    uint64_t runs_left; /* after this one */
    uint32_t control;
    float host_load; /* of its transfer */
    struct tap tap;
    struct net net;
    uint32_t error, pad_value;
    uint32_t tasks_begun, tasks_ended, tokens_asked, headers;
    struct task task, queue[QUEUE_DEPTH + 1];
    VEC(struct token) tokens;
    size_t tokens_taken;
    VEC(uint32_t) counts;  /* finish-on-TLAST results, for the pop register */
    struct transfer spare; /* a running BD moves here when its registers are read again */
    struct far_actor *far;
    uint32_t killed; /* `tasks_begun` when a reset or a PDI load last took a task */
    const struct origin *killed_at;
    struct taken_token last_taken;
};

struct processor {
    struct actor actor;
    struct core *core; /* NULL if unknown */
    const struct image_core *source;
    struct core_action *action;
    uint32_t control;
    bool has_called; /* an external kernel */
    ticks news;      /* when a task last ended during its poll */
    struct net stream_out, cascade_out;
    struct tap stream_in, cascade_in;
};

struct control_port {
    struct actor actor;
    struct net net;
    struct tap tap;
    uint32_t word, command, words_due, offset;
    bool word_known, expects_command;
    uint32_t reply[5];
    uint8_t reply_known[5], reply_words;
};

struct far_actor {
    struct actor actor;
    struct far_end spec;
    struct lock credit; /* blocks that it may still move */
    VEC(struct far_actor *) followers;
    struct far_actor *leader;
    struct net net;
    struct tap tap;
    bool unknown;
};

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

struct controller {
    struct actor actor;
    size_t pc;
    unsigned dispatch;
    ticks insn_began, dispatch_began;
    ticks news; /* when something last happened that its wait looks at */
    ticks debt; /* interrupts not yet paid for */
    uint64_t waits_passed;
    bool has_begun, has_slept, waiting;
    bool watches; /* its wait can end at any step, not only at the end of a task */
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
    bool doubts_skip;                  /* a checker has needed counts that a skip left out */
    uint64_t watched_state;            /* what must come round again, of what a checker keeps */
    const struct origin *write_origin; /* of the register write in progress */

    struct contest *contests;
    size_t contest_count;
    VEC(struct turn) turns;
    bool turns_impossible;                /* they would part a release from its last word */
    bool host_written[MAX_HOST_ARGS + 1]; /* by argument: an S2MM BD has named it */
    const char *irregular; /* why steps may not commute, for a reason other than a contest */
    VEC(struct gap) gaps;
    VEC(const char *) assumptions;
    struct monitor monitor;
    struct observer observers[MAX_OBSERVERS];
    unsigned observer_count;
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

static inline uint64_t to_cycles(ticks time)
{
    return time / TICKS_PER_CYCLE;
}

static inline ticks to_ticks(double cycles)
{
    return (ticks)(cycles * TICKS_PER_CYCLE + 0.5);
}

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

static inline void actor_reach(struct actor *actor, ticks time)
{
    actor->time = MAX(actor->time, time);
}

static inline bool actor_held(const struct actor *actor)
{
    return actor->steps >= actor->hold;
}

static inline bool has_turn(const struct contest *contest, uint16_t party)
{
    return !contest || contest->next >= contest->count || contest->turns[contest->next] == party;
}

static inline struct channel *as_channel(struct actor *actor)
{
    return (struct channel *)actor;
}

static inline struct processor *as_processor(struct actor *actor)
{
    return (struct processor *)actor;
}

#endif
