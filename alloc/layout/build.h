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

/* Sorts an array of pointers by rising key; equals keep their order. */
void sort_by_key(void *pointers, size_t count, int64_t (*key)(const void *item));

/* Each maker returns a loose op. */
struct ir_op *make_on(struct ir *ir, enum ir_kind kind, const struct origin *origin,
                      struct ir_value *operand, unsigned results);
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

#endif
