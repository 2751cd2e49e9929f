/* A DMA channel, with its tasks, its tokens and the BD that it runs. */
#ifndef AIESIM_SIM_CHIP_STATE_CHANNEL_H
#define AIESIM_SIM_CHIP_STATE_CHANNEL_H

#include "model/insn.h"
#include "model/pattern.h"
#include "sim/chip/state/net.h"

/* A BD as one channel reads it. */
struct transfer {
    /* clang-format off */
    PART(setup, /* the rest never changes once it is decoded */
        struct channel *reader; /* for whom this was decoded; NULL once the BD is written */
        uint32_t serial;        /* tells one decoding from the next, and is never 0 */
        float host_load;        /* its cost to host memory, for each byte */
    );
    /* clang-format on */
    struct lock *acquire, *release;
    struct lock_op acquire_op;
    uint32_t length; /* with its header */
    uint32_t pace;
    enum status_flag error;
    int arg; /* a shim's host buffer, or -1 */
    int16_t release_value;
    uint8_t bd, next;
    bool chains, iterates, has_header, inspects_words, has_last;
    uint8_t out_of_order_id;
    uint8_t dram_channels; /* a shim's: a bit for each that it touches */
    uint32_t header;
    uint64_t safe_words;  /* the words before the first that is out of bounds */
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
    /* clang-format off */
    PART(repeats,
        const struct transfer *transfer;
        uint8_t bd; /* to load next, or loaded */
        bool starting;
    );
    PART(setup, uint32_t tasks_begun, tasks_ended;);
    /* clang-format on */
    struct tile_state *tile;
    struct transfer *const *transfers; /* its tile's, of which there are `bd_count` */
    uint8_t bd_count, queued, number;
    bool sends, awaits_header, overflowed;
    bool out_of_order; /* that bit of `control`, which every step asks for */
    uint32_t control, headers;
    uint64_t runs_left; /* after this one */
    struct tap tap;
    uint64_t longest_static; /* of the BDs that it has run for no task of the sequence */
    enum status_flag error;
    uint32_t pad_value, tokens_asked;
    uint32_t killed; /* `tasks_begun` when a reset or a PDI load last took a task */
    const struct origin *killed_at;
    struct far_actor *far;
    struct net net;
    struct task task, queue[MAX_QUEUE_DEPTH + 1];
    VEC(struct token) tokens;
    size_t tokens_taken;
    VEC(uint32_t) counts;  /* finish-on-TLAST results, for the pop register */
    struct transfer spare; /* a running BD moves here when its registers are read again */
    struct taken_token last_taken;
};

#define as_channel(actor) ACTOR_AS(struct channel, actor)

#endif
