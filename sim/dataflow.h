/* The account of where the data of the first dispatch goes, at nominal timing. */
#ifndef AIESIM_SIM_DATAFLOW_H
#define AIESIM_SIM_DATAFLOW_H

#include "model/grid.h"
#include "model/program.h"

/* Bytes of an argument that are all read, and written, equally often. */
struct argument_part {
    struct grid bytes;
    uint32_t reads, writes;
    bool is_trace; /* a drain of trace data may write it */
};

static inline bool part_is_idle(const struct argument_part *part)
{
    return !part->reads && !part->writes && !part->is_trace;
}

struct argument_account {
    bool is_counted; /* false: its transfers are too many or too scattered */
    uint64_t bytes;  /* its size, or as far as transfers reach if that is not known */
    uint64_t bytes_read, bytes_written; /* at least once */
    uint64_t bytes_idle;                /* neither, nor meant for a trace */
    VEC(struct argument_part) parts;    /* they make up the whole of it */
};

/* One receiving end of a fifo, or of a flow or a lock that has no name. It counts in objects. */
struct fifo_account {
    const char *name; /* may be NULL */
    actor_id sender;  /* NO_ACTOR if there are several */
    actor_id receiver;
    lock_id lock;          /* that counts the objects which are ready, or NO_LOCK */
    uint64_t object_bytes; /* 0: not known */
    uint64_t sent, taken, left;
    uint64_t odd_bytes; /* left as well, and short of an object */
};

NAMED_VEC(fifo_accounts, struct fifo_account);

struct host_part {
    size_t arg;
    struct grid bytes;
};

/* A call is what a core does to memory between two actions: a kernel, or a loop. They count from 1.
 */
struct call_range {
    actor_id core;
    uint32_t first, last;
};

/* The nearest ends of an object's way: the host, or other calls. */
struct whereabouts {
    VEC(struct host_part) host;
    VEC(struct call_range) calls;
    bool is_cut_short;
};

struct call_operand {
    const struct named_buffer *buffer; /* may be NULL */
    bool takes, makes;
    struct whereabouts from, to;
};

struct call_account {
    actor_id core;
    uint64_t call, calls;
    const char *kernel; /* or NULL */
    const struct origin *origin;
    VEC(struct call_operand) operands;
};

struct call_accounts {
    struct call_account *items;
    size_t count, capacity;
    bool is_cut_short; /* the run that followed them was */
};

struct dataflow {
    struct argument_account *args; /* by argument */
    struct fifo_accounts fifos;
    struct call_accounts calls; /* only if the options ask */
};

/* The places as the memref's own indices, such as "A[64:128, 0:64]". A pattern that its shape
 * cannot express gets a shape that can: "A.reshape(-1, 512)[64:128, 0:64]". */
const char *slice_text(struct arena *arena, const struct program *program, size_t arg,
                       struct grid bytes);

#endif
