/* What the fifo and layout passes share: questions about tiles, and makers of common ops. */
#ifndef AIESIM_ALLOC_LAYOUT_BUILD_H
#define AIESIM_ALLOC_LAYOUT_BUILD_H

#include "alloc/mlir/ir.h"

typedef VEC(struct ir_op *) op_list;

/* A core reaches its own memory and that to its north, south and west; a mem tile its own and
 * that to its east and west. */
bool tile_reaches_memory(const struct device *device, struct tile user, struct tile owner);

/* The packet id of a tile op's tokens; it is given the usual one if it has none. */
int64_t controller_id(struct ir *ir, struct ir_op *tile);

/* A shim's first channel sends control packets to the lower half of its column, and its second to
 * the upper half. */
static inline unsigned control_channel(const struct device *device, struct tile tile)
{
    return tile.row >= device->rows / 2;
}

/* A copy of a VEC of pointers, by rising key; equals keep their order. */
#define SORTED(arena, vec, key) sort_by_key(arena, (const void *)(vec).items, (vec).count, key)
void *sort_by_key(struct arena *arena, const void *pointers, size_t count,
                  int64_t (*key)(const void *item));

/* Each maker returns a loose op. */
struct ir_op *make_buffer(struct ir *ir, const struct origin *origin, struct ir_value *tile,
                          const struct ir_type *type, const char *name);
struct ir_op *make_lock(struct ir *ir, const struct origin *origin, struct ir_value *tile,
                        int64_t initial, const char *name);
struct ir_op *make_use_lock(struct ir *ir, const struct origin *origin, struct ir_value *lock,
                            enum lock_action action, int64_t value);
struct ir_op *make_packet_flow(struct ir *ir, const struct origin *origin, int64_t id,
                               bool keeps_header);
/* Appends a source or a destination, as `kind` says. */
void add_packet_port(struct ir *ir, struct ir_op *flow, enum ir_kind kind, struct ir_value *tile,
                     struct port port);
const struct ir_type *make_row_type(struct ir *ir, const struct ir_type *element, int64_t elements);

/* Where another compiler put a buffer or a lock, as far as its instructions show. */
struct inferred_place {
    struct ir_op *op; /* a buffer with no address, or a lock with no id */
    int64_t place;    /* its address or id */
};
typedef VEC(struct inferred_place) inferred_places;

/* `kind` is IR_BUFFER or IR_LOCK. Empty unless the options bring instructions. Where the sequence
 * depends on a place that cannot be told, that is listed as an assumption. */
inferred_places infer_places(struct ir *ir, const struct ir_op *device, enum ir_kind kind);

#endif
