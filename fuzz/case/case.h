/* A test case: a small design and its runtime sequence, as plain data to be copied and cut. */
#ifndef AIESIM_FUZZ_CASE_CASE_H
#define AIESIM_FUZZ_CASE_CASE_H

#include "fuzz/case/probe.h"
#include "model/device.h"

enum {
    CASE_COLUMNS = 2,
    CASE_ROWS = 5,
    CASE_STREAMS = 4,
    CASE_ENDS = 2 * CASE_STREAMS,
    CASE_TRANSFERS = 80,
    CASE_OPS = 400,
    LONGEST_CHAIN = 4,
    LONGEST_BD = 2, /* units; but for a wide pattern */
    DEEPEST_NESTING = 3,
    NO_ID = 0xFF,
    NO_STREAM = 0xFF,
};

/* What the design itself runs on a channel, one unit at a time. */
enum static_program { STATIC_NONE, STATIC_ONCE, STATIC_RING, STATIC_DMA_LOOP };

struct case_end {
    struct tile tile;
    uint8_t channel;
    uint8_t program; /* enum static_program */
};

/* An aie.flow; or two objectFIFOs, linked on a mem tile or joined by a core that copies. */
enum stream_route { ROUTE_NONE, ROUTE_FLOW, ROUTE_LINK, ROUTE_CORE };

/* A stream from one channel to another. Its ends are numbered 2 * stream + direction. */
struct case_stream {
    struct case_end ends[2];
    struct case_end via;
    uint8_t route;   /* enum stream_route */
    uint8_t depth;   /* of its objectFIFOs */
    uint8_t burst;   /* its core takes this many units at once */
    uint8_t partner; /* a stream that the same core serves in step; or NO_STREAM */
    bool packets;    /* its flow is a packet flow, with the id stream_packet_id() */
};

/* dma_configure_task, the same by name, dma_memcpy_nd, and writebd with raw pushes. */
enum transfer_form { FORM_TASK, FORM_TASK_FOR, FORM_COPY, FORM_RAW };

/* The order in which a BD takes its words. Those from SHAPE_CUBE on need a multiple of 4. */
enum case_shape {
    SHAPE_LINEAR,
    SHAPE_TRANSPOSED, /* the even words, then the odd ones */
    SHAPE_SPARSE,     /* every second word of a host buffer */
    SHAPE_CUBE,       /* three dimensions */
    SHAPE_PADDED_ROWS,
    SHAPE_PADDED_BLOCK,
};

struct transfer_spec {
    uint8_t end, form, shape;
    uint8_t bds, units; /* each BD moves `units` */
    uint16_t repeat;
    uint8_t id;    /* of the first BD, or NO_ID */
    uint8_t inbox; /* a tile sends what this stream has delivered; or NO_STREAM */
    bool token, cyclic;
    bool iterates;     /* each run moves other words */
    bool locked;       /* each BD takes a lock of its end, and gives it back */
    bool outer_offset; /* a copy's offset is given in its outermost dimension */
    bool twin;         /* it names its tile's second declaration */
};

enum case_op_kind {
    DO_CONFIGURE, /* transfer */
    DO_START,     /* transfer, START_* flags, count */
    DO_AWAIT,     /* transfer */
    DO_FREE,      /* transfer */
    DO_SYNC,      /* end, SYNC_* flags */
    DO_POLL,      /* end; count: the most pushes that it leaves unfinished */
    DO_RESET,     /* end */
    DO_LOAD,      /* of the design, which is loaded already */
    DO_RELOAD,    /* of an empty device, then of the design */
    DO_BEGIN,     /* REGION_* flags; count: trips */
    DO_END,
};

enum { START_NO_TOKEN = 1, START_OWN_REPEAT = 2, START_BY_WRITE = 4 };
enum { SYNC_BY_NAME = 1, SYNC_WIDE = 2 };
enum { REGION_BRANCH = 1, REGION_RUN_TIME = 2 };

struct case_op {
    uint8_t kind, flags;
    uint8_t subject; /* a transfer or an end */
    uint16_t count;
};

struct fuzz_case {
    const struct device *device;
    uint8_t unit; /* words; every length is a multiple of it */
    uint8_t dispatches;
    bool announced; /* the compiler is told of the dispatches */
    bool unenforced, reclaims, slow_cores;
    struct case_stream streams[CASE_STREAMS];
    struct transfer_spec transfers[CASE_TRANSFERS];
    struct case_op ops[CASE_OPS];
    unsigned transfer_count, op_count;
    struct fifo_probe probe; /* in place of all the rest, if it acquires anything */
};

static inline const struct device *case_device(const struct generation *generation)
{
    return device_for(generation, CASE_COLUMNS);
}

static inline unsigned end_number(unsigned stream, enum direction direction)
{
    return 2 * stream + direction;
}

static inline enum direction end_direction(unsigned end)
{
    return end % 2 ? MM2S : S2MM;
}

static inline const struct case_end *end_at(const struct fuzz_case *c, unsigned end)
{
    return &c->streams[end / 2].ends[end % 2];
}

static inline const struct tile_spec *end_spec(const struct fuzz_case *c, unsigned end)
{
    return device_tile(c->device, end_at(c, end)->tile.row);
}

/* A bit for each id that the end can use. */
static inline uint64_t end_bds(const struct fuzz_case *c, unsigned end)
{
    return channel_bds(end_spec(c, end), end_at(c, end)->channel);
}

static inline bool end_exists(const struct fuzz_case *c, unsigned end)
{
    return c->streams[end / 2].route != ROUTE_NONE;
}

static inline bool end_on_shim(const struct fuzz_case *c, unsigned end)
{
    return end_at(c, end)->tile.row == 0;
}

static inline bool end_is_endless(const struct fuzz_case *c, unsigned end)
{
    return end_at(c, end)->program >= STATIC_RING;
}

static inline bool is_task(const struct transfer_spec *transfer)
{
    return transfer->form <= FORM_TASK_FOR;
}

static inline bool is_padded(const struct transfer_spec *transfer)
{
    return transfer->shape == SHAPE_PADDED_ROWS || transfer->shape == SHAPE_PADDED_BLOCK;
}

static inline unsigned bd_words(const struct fuzz_case *c, const struct transfer_spec *transfer)
{
    return (unsigned)transfer->units * c->unit;
}

static inline unsigned stream_packet_id(unsigned stream)
{
    return stream + 1;
}

static inline bool end_sends_packets(const struct fuzz_case *c, unsigned end)
{
    return c->streams[end / 2].packets && end_direction(end) == MM2S;
}

/* What a locked BD takes, and all that its lock holds. */
static inline unsigned end_lock_value(unsigned end)
{
    return 1 + end % 3;
}

static inline bool op_names_transfer(const struct case_op *op)
{
    return op->kind <= DO_FREE;
}

static inline bool op_names_end(const struct case_op *op)
{
    return op->kind >= DO_SYNC && op->kind <= DO_RESET;
}

static inline unsigned start_runs(const struct fuzz_case *c, const struct case_op *start)
{
    return 1U +
           (start->flags & START_OWN_REPEAT ? start->count : c->transfers[start->subject].repeat);
}

static inline bool start_has_token(const struct fuzz_case *c, const struct case_op *start)
{
    return c->transfers[start->subject].token && !(start->flags & START_NO_TOKEN);
}

/* The end on that channel, or CASE_ENDS. */
unsigned find_end(const struct fuzz_case *c, struct tile tile, enum direction direction,
                  unsigned channel);
bool channel_is_taken(const struct fuzz_case *c, struct case_end at, enum direction direction);
bool tile_has_program(const struct fuzz_case *c, struct tile tile);
bool tile_has_static_bds(const struct fuzz_case *c, struct tile tile); /* that, or objectFIFOs */
/* The other end that a sync over two columns waits for, or CASE_ENDS. */
unsigned end_beside(const struct fuzz_case *c, unsigned end);
/* A core tile that no other stream uses. */
struct tile private_tile(unsigned stream);

/* What one BD of the end can hold: iterations, and words in its innermost dimension. */
unsigned most_iterations(const struct fuzz_case *c, unsigned end);
unsigned widest_row(const struct fuzz_case *c, unsigned end);
/* A compiler has to cut it into pieces, as it has too many runs; or to add a dimension to it. */
bool needs_cutting(const struct fuzz_case *c, const struct transfer_spec *transfer);
bool needs_factoring(const struct fuzz_case *c, const struct transfer_spec *transfer);

static inline unsigned ids_taken(const struct fuzz_case *c, const struct transfer_spec *transfer)
{
    return transfer->bds + (unsigned)(transfer->cyclic || needs_cutting(c, transfer));
}

bool case_has_op(const struct fuzz_case *c, enum case_op_kind kind);
/* The ops that the MLIR has in its sequence, constants apart. */
unsigned case_size(const struct fuzz_case *c);

/* Visits the ops from `first` to before `last` as they run, with loops unrolled, until false. */
typedef bool op_visitor(void *context, const struct case_op *op);
bool case_walk(const struct fuzz_case *c, unsigned first, unsigned last, op_visitor *visit,
               void *context);

#endif
