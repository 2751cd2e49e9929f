/* The actors that are not channels: cores, control ports, far ends and the controller. */
#ifndef AIESIM_SIM_CHIP_STATE_OTHER_ACTORS_H
#define AIESIM_SIM_CHIP_STATE_OTHER_ACTORS_H

#include "model/program.h"
#include "sim/chip/core/core.h"
#include "sim/chip/state/net.h"

/* An MLIR body that a load has put on a tile, and the core that ran it. */
struct loaded_core {
    const struct core_program *program;
    struct core *core;
};

struct processor {
    struct actor actor;
    struct core *core; /* NULL if unknown */
    /* clang-format off */
    PART(repeats,
        struct core_action *action;
        /* Of the locks that start empty, the first that it has taken since it last released one. */
        const struct lock *unanswered;
        /* That release, until it begins on another result. */
        const struct origin *trip_result;
    );
    /* clang-format on */
    bool enabled, in_reset; /* its control register */
    uint32_t action_cost;
    bool has_called; /* a kernel whose code is not run */
    ticks news;      /* when a task last ended during its poll */
    const struct image_core *source;
    VEC(struct loaded_core) loaded;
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

struct controller {
    struct actor actor;
    size_t pc, first, end; /* the dispatch has the instructions from `first` up to `end` */
    unsigned dispatch;
    ticks insn_began, dispatch_began;
    ticks news; /* when something last happened that its wait looks at */
    ticks debt; /* interrupts not yet paid for */
    uint64_t waits_passed;
    bool has_begun, has_slept, waiting;
    bool watches; /* its wait can end at any step, not only at the end of a task */
};

#define as_processor(actor) ACTOR_AS(struct processor, actor)
#define as_far_actor(actor) ACTOR_AS(struct far_actor, actor)

#endif
