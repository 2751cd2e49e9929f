/* A log of who sent which packets where, and of what each sender knew then. From it, merges.h tells
 * whether the order in which they met can matter. */
#ifndef AIESIM_SIM_PROVE_RACE_TRAFFIC_H
#define AIESIM_SIM_PROVE_RACE_TRAFFIC_H

#include "sim/prove/race/races.h"

/* What an actor knew at one of its steps. */
struct knowledge {
    const struct actor *actor;
    uint64_t step;
    const uint64_t *suspects;
};

struct sent_packet {
    struct knowledge sender; /* just before the header */
    unsigned id, bd;
    uint32_t task;
    bool from_sequence;
    bool releases; /* its BD adds to a lock */
    bool has_reached_a_sink;
    unsigned arrivals; /* sinks that have taken all of it */
    uint64_t first_word, words;
    int arg;        /* the host buffer that it is read from, or -1 */
    uint64_t place; /* a hash of where in it */
    const struct origin *origin;
};

/* A packet's words at one receiver. */
struct arrival {
    const struct sent_packet *packet;
    struct knowledge ready; /* the receiver's, when it last got a task or a lock for them */
    uint64_t last_step;
    uint64_t first_byte, last_byte;  /* that its first BD covers */
    const struct transfer *transfer; /* a copy of that BD */
    bool keeps_header, is_one_bd, acquires, releases, ends_task;
    /* Who else has touched those bytes is known to have done so, by `ready` or by the sender. */
    bool is_free_when_ready, is_free_when_sent;
};

struct lock_step {
    struct knowledge knew; /* for an arrival's release, what its sender did */
    const struct actor *actor;
    uint64_t step;
    int64_t value;
    const struct sent_packet *packet; /* whose arrival it is, or NULL */
};

struct lock_traffic {
    VEC(struct lock_step) releases, acquires;
    int64_t first_value;
    bool is_set; /* by a write */
};

struct actor_traffic {
    VEC(struct sent_packet *) sent;
    VEC(struct arrival) arrivals;
    struct knowledge ready;
    bool has_acquired; /* since its last word */
};

struct traffic_log {
    struct races *races;
    bool with_locks;                           /* and with all else that a proof needs */
    struct actor_traffic *actors[ACTOR_LIMIT]; /* by index */
    struct lock_traffic **locks;               /* by id */
    size_t entries;
    /* Something has happened that the log does not cover; or the sequence may rely on a step that
     * another order would not have taken yet. */
    bool is_beyond;
};

/* It must see each event after `races` has. */
struct observer traffic_watch(struct traffic_log *traffic, struct races *races, bool with_locks);
bool traffic_is_whole(const struct traffic_log *traffic); /* false once it is too long to keep */
bool gets_packets(const struct actor *actor);
/* Whether the other actor's step is certainly over. It may ask for another run to find out. */
bool knows_step(struct races *races, struct knowledge knowledge, const struct actor *other,
                uint64_t step);

#endif
