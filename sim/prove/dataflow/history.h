/* Who touched which words of which memory, in the order of one timed run. It holds patterns and
 * positions in streams, and no data, so it costs one entry for each descriptor or call. */
#ifndef AIESIM_SIM_PROVE_DATAFLOW_HISTORY_H
#define AIESIM_SIM_PROVE_DATAFLOW_HISTORY_H

#include "sim/chip/query.h"
#include "sim/prove/dataflow/grids.h"

struct checker;

/* Words that one actor comes back to. */
struct data_place {
    const struct actor *actor;
    struct memory_history *memory;
    enum access_kind kind;
    struct pattern pattern;
    uint64_t first, last; /* addresses */
    uint64_t words;       /* of the pattern, that have been reached */
    size_t first_touch;
    unsigned dispatch; /* of that touch */
    bool sparse;
    bool is_fed, is_drained;           /* another actor writes it; reads it */
    const struct named_buffer *buffer; /* or NULL */
    const struct origin *origin;
    const struct lock *acquire, *release; /* of a BD that counts on both by one amount; or NULL */
};

/* Words `from` to `to` - 1 of a place. */
struct data_touch {
    const struct data_place *place;
    uint32_t from, to;
    union {
        struct {
            uint64_t position;          /* of word `from`, in the count of its sender */
            const struct actor *sender; /* may be NULL */
        };
        struct {
            uint32_t call; /* from 1; 0: it only reads parameters */
            uint16_t kernel;
            const struct origin *origin;
        };
    };
};

/* A word that the sequence or a control packet writes. */
struct parameter_write {
    uint64_t word;
    size_t touches_before;
    const struct origin *origin;
};

struct memory_history {
    int id;
    int arg;                         /* or -1, for a tile */
    VEC(struct data_place *) places; /* in the order of their first touches */
    VEC(struct data_touch) touches;
    struct used_grids presets; /* what the configuration writes */
    VEC(struct parameter_write) parameters;
};

struct touch_index {
    const struct memory_history *memory;
    size_t index;
};

/* What a core holds of a fifo. */
struct holding {
    const char *fifo;
    int64_t units;
    const struct origin *released_at; /* NULL until it first has */
};

/* What a core has done to a lock. */
struct lock_tally {
    lock_id lock;
    int64_t acquired, released, amount; /* in units; the last is of its latest action */
    const struct origin *released_at;
};

struct stream_history {
    VEC(struct touch_index) sends;    /* in order */
    VEC(struct touch_index) receipts; /* of what this actor sent */
    struct touch_index open;          /* its latest, which more words may extend */
    struct {
        uint32_t serial;
        struct data_place *place;
    } decoded[MAX_BDS];
    uint32_t calls;
    VEC(struct holding) holdings;
    VEC(struct lock_tally) tallies; /* of locks that are no fifo's, in the order of first use */
};

struct data_history {
    struct arena arena;
    struct checker *checker;
    const struct machine *machine;
    VEC(struct memory_history *) memories;
    struct memory_history *tiles[TILE_LIMIT], *args[MAX_HOST_BUFFERS];
    VEC(struct stream_history *) actors;
    GHashTable *tile_places;
    const struct named_lock *locks[LOCK_LIMIT]; /* those looked up so far */
};

static inline bool place_takes(const struct data_place *place)
{
    return place->kind == ACCESS_READ || (place->kind == ACCESS_KERNEL && place->is_fed);
}

static inline bool place_makes(const struct data_place *place)
{
    return place->kind == ACCESS_WRITE || (place->kind == ACCESS_KERNEL && place->is_drained);
}

static inline bool places_meet(const struct data_place *a, const struct data_place *b)
{
    return a->first <= b->last && b->first <= a->last;
}

static inline bool is_certain_load(const struct data_place *place)
{
    return place->kind == ACCESS_READ && !place->sparse && place->buffer &&
           place->actor->kind == ACTOR_CORE;
}

static inline const struct data_touch *touch_at(struct touch_index at)
{
    return &at.memory->touches.items[at.index];
}

/* history.c. The history starts zeroed, and must not outlive the machine. */
struct observer history_watch(struct data_history *history, struct checker *checker);
/* Call it after the run, before any question. */
void history_close(struct data_history *history);
void history_free(struct data_history *history);
struct stream_history *history_of(struct data_history *history, const struct actor *actor);

/* holdings.c: finds objects that a core uses after releasing them. */
void holdings_change(struct data_history *history, const struct event *event);
void holdings_check(struct data_history *history, const struct data_place *place,
                    const struct origin *origin);

/* trail.c */
NAMED_VEC(word_list, uint64_t); /* addresses, in order */

/* Where words come from, or go to, through any number of channels. */
struct data_trail {
    struct used_grids *host; /* by argument, in words */
    VEC(const struct data_touch *) calls;
    const struct data_touch *host_touch; /* the first */
    bool is_cut_short;
};

void words_add_range(struct arena *arena, struct word_list *words, uint64_t first, uint64_t count);
/* Follows the words from that touch, back to who made them or on to who takes them. */
struct data_trail trail_of(struct data_history *history, struct touch_index from,
                           struct word_list words, bool forward);

/* unwritten.c */
struct unwritten_use {
    const struct data_place *place; /* the first to read the words */
    uint64_t first, words;
    const struct data_touch *user; /* a drain or a core's load */
};

void check_unwritten(struct data_history *history);

/* misplaced.c: BDs as long as their buffers, whose patterns miss some of them. */
void check_misplaced(struct data_history *history);

/* parameters.c */
struct wrong_parameter {
    const struct data_place *load; /* of the word that is not written */
    uint64_t unset;
    const struct parameter_write *write, *twin; /* the twin writes the same word; or NULL */
};

void check_parameters(struct data_history *history);

/* calls.c: one call of each core, or with `core` not NO_ACTOR that call of that core. */
struct call_accounts account_for_calls(struct data_history *history, actor_id core, uint64_t call,
                                       struct arena *arena);

#endif
