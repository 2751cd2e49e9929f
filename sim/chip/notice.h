/* What the chip tells its one monitor: writes before they happen, errors, and the limits of the
 * model. Everything is typed; sim/explain has the words. */
#ifndef AIESIM_SIM_CHIP_NOTICE_H
#define AIESIM_SIM_CHIP_NOTICE_H

#include "sim/chip/core/core.h"

/* Ways in which one actor's step can undo or redirect another's. */
enum interference {
    INTERFERENCE_NONE,
    INTERFERENCE_PUSH, /* by a core or a control packet */
    INTERFERENCE_CONTROL_PACKET,
    INTERFERENCE_MERGED_SYNC, /* it has a choice of tokens */
    INTERFERENCE_UNSTEADY_POLL,
    INTERFERENCE_ROUTE_CHANGE,
    INTERFERENCE_FLAG,
    INTERFERENCE_CORE_POLL,
    INTERFERENCE_CORE_SPIN,
    INTERFERENCE_TOKEN_ARBITER, /* a token shares one with data */
    INTERFERENCES,
};

enum assumption {
    ASSUME_COUNT_FIFO_HAS_ROOM,
    ASSUME_NO_PREEMPTION,
    ASSUME_ADDRESS_PARAMETERS_ZERO,
    ASSUME_STATIC_SHIM_BDS_FIT,
    CHIP_ASSUMPTIONS,
};

/* Something that bears on the verdict, and is not modelled or not known. The comments name the
 * members of `struct unmodelled` that are set. */
enum unmodelled_kind {
    UNMODELLED_CORE,        /* actor, stop */
    UNMODELLED_INSTRUCTION, /* value: its code */
    UNMODELLED_PDI,         /* value: its id */
    UNMODELLED_PATCH,
    UNMODELLED_PARAMETER, /* value: the scratchpad word */
    UNMODELLED_POLL,      /* value: enum reg_kind */
    UNMODELLED_CONFIGURATION,
    UNMODELLED_CONTROL_PACKET, /* tile */
    UNMODELLED_COMPRESSION,    /* actor */
    UNMODELLED_MISSING_HEADER, /* actor: an out-of-order receiver */
    UNMODELLED_UNKNOWN_HEADER, /* actor: the sender */
    UNMODELLED_UNPATCHED_BD,   /* tile, value: the BD */
    UNMODELLED_UNWRITTEN_BD,   /* actor, value: the BD */
    UNMODELLED_TWO_CIRCUITS,   /* tile */
    UNMODELLED_FLOW_PORT,
    UNMODELLED_PACKET_FLOW_PORT,
    UNMODELLED_WRITE_OUTSIDE, /* value: the address, as for the other writes */
    UNMODELLED_WRITE_PROGRAM,
    UNMODELLED_WRITE_MERGE,
    UNMODELLED_WRITE_ISOLATES,
    UNMODELLED_WRITE_UNKNOWN,
};

struct unmodelled {
    enum unmodelled_kind kind;
    const struct origin *origin;
    actor_id actor;
    struct tile tile;
    uint32_t value;
    const struct core_stop *stop;
};

enum notice_kind {
    /* Before it happens. Only writes that can go wrong are told: to a BD, a queue, or the control
     * register of a channel or core. */
    NOTICE_WRITE, /* actor: the writer; write */
    NOTICE_PDI_LOAD,
    NOTICE_HOST_TRANSFER, /* the channel is about to move words of a host buffer */

    NOTICE_CHANNEL_STOPPED, /* its `error` says why */
    NOTICE_HOST_BOUNDS,     /* the channel's transfer has left the host buffer */
    NOTICE_CORE_BOUNDS,     /* its action has the stop */
    NOTICE_LOCK_RANGE,      /* range */
    NOTICE_PUSH_IN_RESET,
    NOTICE_ASSERTION, /* the controller is at one, which may or may not hold */

    NOTICE_INTERFERENCE,
    NOTICE_ASSUMPTION,
    NOTICE_UNMODELLED,
};

struct decoded_write {
    const struct tile_state *tile;
    struct reg reg;
    uint32_t value;
};

struct notice {
    enum notice_kind kind;
    const struct actor *actor;
    union {
        struct decoded_write write;
        struct {
            const struct lock *lock;
            int value; /* that it would have had */
        } range;
        enum interference interference;
        enum assumption assumption;
        struct unmodelled unmodelled;
    };
};

/* It may look at the machine, but not change it. */
struct monitor {
    void (*notify)(void *context, const struct notice *notice);
    void *context;
};

#endif
