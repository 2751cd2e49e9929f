/* A device's fifos as pools of objects, the endpoints that work them, and the routes between. */
#ifndef AIESIM_ALLOC_FIFO_PLAN_H
#define AIESIM_ALLOC_FIFO_PLAN_H

#include "alloc/layout/build.h"

enum { UNASSIGNED = -1, MAX_FIFO_DEPTH = 256, MAX_FIFO_COUNT = 65536 };

typedef VEC(struct endpoint *) endpoint_list;

/* A part of every object, with a lock pair of its own. Both arrays are by enum fifo_port. */
struct segment {
    int64_t offset, size;
    struct ir_value *locks[2]; /* the one that each end takes: of free objects, of full ones */
    bool manual[2];            /* a hand-written DMA program works that end */
};

struct pool {
    struct ir_op *op;            /* where its faults are reported */
    const struct origin *origin; /* of what is made for it */
    const char *name;            /* as the user knows it */
    const char *prefix;          /* of the names of its buffers and locks */
    struct ir_value *tile;
    struct tile at;
    enum tile_kind kind; /* of that tile */
    const struct ir_type *type;
    int64_t depth, repeat;
    const struct ir_attr *initial; /* a list of the objects that start full, or NULL */
    bool unsynchronized;
    bool is_contiguous; /* all its `buffers` are one, in which the objects lie side by side */
    struct ir_value **buffers; /* `depth` of them, or NULL until they are allocated */
    VEC(struct segment) segments;
    endpoint_list endpoints;
};

enum endpoint_kind { END_CORE, END_DMA, END_BARE /* a channel or port with no pool */ };

struct endpoint {
    enum endpoint_kind kind;
    struct ir_op *op;
    const char *name; /* as the user knows it: what the sequence calls it */
    const char *fifo; /* or NULL */
    struct ir_value *tile;
    struct tile at;
    bool drains; /* of a channel: it sends */

    struct pool *pool;
    VEC(size_t) segments; /* indices into the pool's */
    bool selects;         /* it names its segments */

    /* END_CORE */
    struct ir_op *core;
    op_list accesses;           /* its acquires and releases, in text order */
    const struct ir_attr *push; /* {channel, bd_tags}: releasing buffer k pushes tag k */

    /* END_DMA and END_BARE */
    enum bundle bundle;
    int64_t channel;
    const struct ir_attr *packet; /* the header that it sends */
    VEC(struct route *) routes;

    /* END_DMA */
    const struct ir_attr *dimensions, *padding; /* a list for each of its segments, or NULL */
    int64_t pad_value;
    int64_t iterations;     /* passes over the pool; 0: endless */
    endpoint_list dispatch; /* object k goes to entry k mod n */
    endpoint_list turns;    /* on its channel, BD k serves entry k mod n; the first leads them */
    bool out_of_order;
    bool core_pushes; /* the filling core starts each transfer */
    int64_t first_tag;
};

struct route {
    struct ir_op *op;
    endpoint_list sources, destinations;
    bool is_packet, keeps_header;
    int64_t packet_id, packet_type;
    const struct ir_attr *header; /* once the id is assigned */
};

/* Every list is in the order of declaration, which decides who gets which channel and id. */
struct plan {
    struct ir *ir;
    struct ir_op *device;
    VEC(struct pool *) pools;
    endpoint_list endpoints;
    VEC(struct route *) routes;
    op_list resets, starts, named_tasks;
    int64_t next_tag; /* above every bd_tag in use */
};

/* Counts stop growing here, far above any that means something. */
#define COUNT_CEILING (INT64_C(1) << 60)

static inline int64_t count_times(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? COUNT_CEILING : MIN(product, COUNT_CEILING);
}

static inline int64_t count_plus(int64_t a, int64_t b)
{
    return MIN(a + b, COUNT_CEILING);
}

static inline enum tile_kind plan_tile_kind(const struct plan *plan, struct tile tile)
{
    return device_tile_kind(plan->ir->device, tile.row);
}

static inline struct segment *endpoint_segment(const struct endpoint *end, size_t position)
{
    return &end->pool->segments.items[end->segments.items[position]];
}

static inline enum direction endpoint_direction(const struct endpoint *end)
{
    return end->drains ? MM2S : S2MM;
}

/* How often the endpoint moves each object. */
static inline int64_t endpoint_repeat(const struct endpoint *end)
{
    return end->drains ? end->pool->repeat : 1;
}

static inline int64_t endpoint_descriptors(const struct endpoint *end)
{
    return end->pool->depth * (int64_t)end->segments.count;
}

/* Its channel and its chain are those of another endpoint. */
static inline bool follows_in_turn(const struct endpoint *end)
{
    return end->turns.count && *end->turns.items != end;
}

/* Negative after a release of more than is held. */
static inline int64_t held_after_access(const struct ir_op *op, int64_t held)
{
    int64_t size = ir_get_int(op, KEY_size, 0);
    return op->kind == IR_FIFO_ACQUIRE ? MAX(held, size) : held - size;
}

/* plan.c. What is new is not yet in the plan's lists. */
struct pool *new_pool(struct plan *plan, struct ir_op *op, struct ir_value *tile);
struct endpoint *new_endpoint(struct plan *plan, enum endpoint_kind kind, struct ir_op *op,
                              struct ir_value *tile);
struct route *add_route(struct plan *plan, struct ir_op *op);
void add_segment(struct plan *plan, struct pool *pool, int64_t offset, int64_t size);
void route_connect(struct plan *plan, struct route *route, struct endpoint *end, bool is_source);
struct route *route_between(const struct endpoint *from, const struct endpoint *to); /* or NULL */
/* The first of the pool's endpoints of that kind and role, or NULL. */
struct endpoint *pool_endpoint(const struct pool *pool, enum endpoint_kind kind, bool drains);
bool pool_needs_locks(const struct plan *plan, const struct pool *pool);
/* Elements that one object puts on the channel, before padding. */
int64_t transfer_elements(const struct endpoint *end);
/* The fifo that a dma_channel_reset_for names; NULL if it names a binding. */
const char *reset_fifo(const struct plan *plan, const struct ir_op *reset);
/* The declared depth, unless the options replace it. */
int64_t chosen_depth(const struct plan *plan, const char *name, int64_t declared);

/* turns.c */
bool check_turns(struct plan *plan, const struct endpoint *end);
/* How many of the first `turns` BDs of the leader's chain serve `end`. */
int64_t turns_of(const struct endpoint *leader, const struct endpoint *end, size_t turns);
bool can_iterate(const struct plan *plan, const struct endpoint *end, int64_t bds);
/* The BDs after which every pool is back at its first object; past MAX_BDS, just some such number.
 */
int64_t turns_in_chain(const struct plan *plan, const struct endpoint *leader);

/* Each refuses the op unless what it is given is fit for a pool. */

bool require_object_type(struct plan *plan, const struct ir_op *op, const struct ir_attr *type);
bool require_range(struct plan *plan, const struct ir_op *op, const char *what, int64_t value,
                   int64_t low, int64_t high);

/* The stages, in order. */
bool read_pool(struct plan *plan, struct ir_op *op); /* these leave what they read in op->mark */
bool read_endpoint(struct plan *plan, struct ir_op *op);
bool connect_written_routes(struct plan *plan);
bool check_shapes(struct plan *plan);
bool check_connections(struct plan *plan);
bool check_cores(struct plan *plan);
bool check_dispatch_volumes(struct plan *plan);
bool check_out_of_order(struct plan *plan);
void allocate_pools(struct plan *plan);
bool assign_channels(struct plan *plan);
bool emit_flows(struct plan *plan);
bool bind_sequences(struct plan *plan);
bool emit_dma_programs(struct plan *plan);
void lower_accesses(struct ir *ir, const struct endpoint *end);

/* loops.c: what the loops around acquires and releases say about how often they run. */
enum { UNKNOWN_COUNT = -1 };

bool is_endless_while(const struct ir_op *op);
/* Such a while, or a for with a bound that no design counts to. */
bool is_endless_loop(const struct ir_op *op);
/* How often the op runs in one run of its core or sequence, or UNKNOWN_COUNT. */
int64_t count_runs(const struct ir_op *op);
/* How many objects the core holds when it ends, or UNKNOWN_COUNT. */
int64_t held_at_end(const struct endpoint *end);

/* One pass of the innermost loop around all of an endpoint's accesses, once it has settled. */
struct period {
    const struct ir_op *loop;
    const struct ir_op *first_acquire; /* or NULL */
    int64_t objects;                   /* that it moves through the pool */
};
bool find_period(struct plan *plan, const struct endpoint *end, struct period *period);

#endif
