/* A plain model of the chip, one word at a time. It shares only model/ with the engine.
 *
 * A state is a value: copy it to fork a run. The model holds what no step changes, and gives each
 * channel, lock and BD a slot in the state when it is first mentioned. */
#ifndef AIESIM_TESTS_ORACLE_PLAIN_H
#define AIESIM_TESTS_ORACLE_PLAIN_H

#include "model/bd.h"
#include "model/rng.h"
#include "tests/support/rig.h"

enum {
    PLAIN_CHANNELS = 16,
    PLAIN_CORES = 4,
    PLAIN_LOCKS = 24,
    PLAIN_BDS = 96,
    PLAIN_VERSIONS = 1024,
    PLAIN_WIRES = 32,
    PLAIN_JUNCTIONS = 32,
    PLAIN_ROUTES = 4,
    PLAIN_WORDS = 2048,
    PLAIN_LANDINGS = 64,
    PLAIN_NAMED_BDS = 64, /* all that WORD_BD can hold */
    PLAIN_MOVERS = 1 + PLAIN_CHANNELS + PLAIN_CORES + PLAIN_JUNCTIONS,
    PLAIN_NONE = 0xFF,
    PLAIN_HOST = TILE_LIMIT, /* memory spaces are tiles, then arguments */
};

#define KIND_BIT(kind) (1U << (kind))

/* What routers and receivers can see of a word. Its value travels in struct plain_record. */
#define WORD_ID BITS(4, 0)
#define WORD_BD BITS(10, 5)
#define WORD_TLAST BIT(11)
#define WORD_SENDER BITS(15, 12) /* the slot of a packet's sender; only the search looks at it */

struct plain_task {
    uint8_t bd : 6, token : 1;
    uint8_t repeats;
};

enum plain_phase { PHASE_IDLE, PHASE_LOAD, PHASE_ACQUIRE, PHASE_HEADER, PHASE_MOVE };

struct plain_channel {
    struct plain_task running, queue[MAX_QUEUE_DEPTH];
    uint8_t phase, queued, bd, tokens;
    uint16_t loaded, moved; /* the version of the BD in use, and its words so far */
    uint8_t mode, controller_id;
    uint8_t landed; /* headers that name a BD, or words without headers, up to PLAIN_LANDINGS */
};

struct plain_state {
    uint64_t owed;      /* see bounds.h: a bit for each mover that must step in this tick */
    uint8_t ticks_left; /* before the controller may */
    uint16_t insn;
    uint8_t dispatch;
    bool in_dispatch;
    struct {
        uint8_t op, turn;
    } cores[PLAIN_CORES];
    uint8_t locks[PLAIN_LOCKS];
    uint16_t bds[PLAIN_BDS]; /* versions */
    struct {
        uint8_t route : 3; /* from 1, while a packet passes */
        uint8_t past_header : 1;
    } junctions[PLAIN_JUNCTIONS];
    uint8_t fill[PLAIN_WIRES];
    struct plain_channel channels[PLAIN_CHANNELS];
    uint16_t words[PLAIN_WORDS]; /* only what the wires need is ever used */
};

/* All the FIFOs from one place where words fork or merge to the next. */
struct plain_wire {
    unsigned first, capacity; /* first: its place in `words` */
    bool drops_header;
    actor_id receiver; /* or NO_ACTOR */
    unsigned port;     /* the master port that feeds it, where there is one */
};

struct plain_route {
    unsigned id, mask;
    unsigned arbiter; /* unique across the array; 0: none is needed */
    uint32_t wires;   /* a bit for each wire that gets the words */
};

/* Words come from a sender or from a wire. A circuit has one route, which matches everything. */
struct plain_junction {
    actor_id sender;
    unsigned wire;
    bool packet;
    unsigned route_count;
    struct plain_route routes[PLAIN_ROUTES];
};

struct plain_value {
    uint32_t value;
    bool known;
};

struct plain_version {
    uint32_t words[BD_WORDS];
};

/* What a run leaves behind that steers nothing, and so is no part of its state. */
struct plain_record {
    GHashTable *memory;
    struct plain_value words[PLAIN_WORDS];
    uint32_t pushes, tasks[PLAIN_CHANNELS][MAX_QUEUE_DEPTH + 1]; /* numbers of unfinished tasks */
    uint64_t history[FAR_END_BIT];                               /* by actor; see plain_history */
};

struct plain {
    const struct rig *rig;
    struct plain_record *record; /* may be NULL */
    unsigned channel_count, lock_count, bd_count, version_count;
    unsigned wire_count, junction_count, word_count;
    uint16_t channels[PLAIN_CHANNELS], locks[PLAIN_LOCKS], bds[PLAIN_BDS];
    struct plain_version versions[PLAIN_VERSIONS];
    struct plain_wire wires[PLAIN_WIRES];
    struct plain_junction junctions[PLAIN_JUNCTIONS];
    /* Over all runs: a bit for each sender whose word has landed there, by the BD it names. */
    uint16_t landings[PLAIN_CHANNELS][PLAIN_LANDINGS][PLAIN_NAMED_BDS];
    bool packets_swap; /* one of those has two */
};

struct plain_access {
    unsigned space;
    uint32_t address, words;
    bool writes;
};

struct plain_effect {
    uint32_t errors; /* KIND_BITs */
    bool marginal;   /* the error is a sixth task on a shim MM2S, which silicon may take */
    unsigned access_count;
    struct plain_access accesses[2];
};

/* Sets up the fabric and runs the configuration. */
void plain_start(struct plain *plain, const struct rig *rig, struct plain_record *record,
                 struct plain_state *state);
size_t plain_state_size(const struct plain *plain);
bool plain_finished(const struct plain *plain, const struct plain_state *state);

/* Movers are numbered: the controller, then cores, junctions and channels. */
unsigned plain_mover_count(const struct plain *plain);
/* Takes the mover's next step. Returns false, with nothing changed, if it has to wait. */
bool plain_step(struct plain *plain, struct plain_state *state, unsigned mover,
                struct plain_effect *effect);
/* Moves every word as far as it can go without winning an arbiter that others want too. */
void plain_settle(struct plain *plain, struct plain_state *state);

uint64_t plain_tile_bytes(const struct plain *plain); /* a hash of the known words in tiles */
struct plain_value plain_load(const struct plain *plain, unsigned space, uint32_t address);
/* Folds one thing that a channel did into a summary of all that it did, in order. */
static inline uint64_t plain_history(uint64_t history, enum event_kind kind, uint32_t subject)
{
    return hash_mix(history, (uint64_t)kind << 32 | subject);
}

#endif
