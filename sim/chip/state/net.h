/* Streams: circuits, their receiving ends, and the packet switches between them. */
#ifndef AIESIM_SIM_CHIP_STATE_NET_H
#define AIESIM_SIM_CHIP_STATE_NET_H

#include "sim/chip/state/lock.h"

/* The words between two TLASTs. Only nets whose receivers care keep these. */
struct packet {
    uint64_t start, end; /* positions in the net; the end is ENDLESS until TLAST */
    struct actor *source;
    uint64_t source_start; /* the source's word count at `start` */
    uint32_t header;
    bool has_header, header_known;
    bool is_assumed; /* its header is not known, and is taken to match if there is no choice */
    uint8_t out_of_order_id;
};

/* One receiving end of a net, with the FIFOs that lead to it. */
struct tap {
    /* clang-format off */
    PART(repeats,
        uint32_t intake; /* more capacity, for words of a BD that is loaded */
        uint32_t pace;   /* ticks for each word */
    );
    PART(counts, uint64_t taken;);
    /* clang-format on */
    uint64_t want; /* what its sink can take now */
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
    /* clang-format off */
    PART(repeats,
        uint32_t pace;
        uint16_t idle_taps;
        bool near_end;   /* a transfer is so near its end that FIFO space alone could finish it */
        bool all_accept; /* every tap can take all that was sent within its present transfer */
    );
    PART(clocks, ticks began, time;); /* when the first and last word of the latest chunk went in */
    PART(counts, uint64_t sent;);
    /* clang-format on */
    uint64_t offer;       /* what its source can send now */
    uint32_t span;        /* the most words that any tap can hold */
    bool has_bare_branch; /* some tap has no FIFO of its own */
    bool has_trunk;       /* some taps share FIFOs */
    bool framed;          /* it keeps packets */
    struct actor *source;
    VEC(struct tap *) taps;
    bool to_host, is_trace;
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
    bool awake, visited, measuring;
    struct tap in;
    VEC(struct rule) rules;
    const struct rule *granted;
    struct junction *next_awake;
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

#endif
