/* The passes that say where things go, in the order they run. Each skips what is done already. */
#ifndef AIESIM_ALLOC_LAYOUT_LAYOUT_H
#define AIESIM_ALLOC_LAYOUT_LAYOUT_H

#include "alloc/mlir/ir.h"

enum { DEFAULT_STACK_BYTES = 1024 };

/* Once for the module: numbers the scratchpad parameters. A use such as {@offset_parameter} gains
 * {offset_state_table_idx}; likewise length, size and repeat. */
bool number_parameters(struct ir *ir, const struct ir_op *sequence);

/* Once for the module: puts a load of an empty device before each load that is to be expanded, and
 * makes loads of write_config and write_teardown. Each such load has {expand_mode}. */
void expand_loads(struct ir *ir);

/* Replaces logical tiles by tiles. */
bool place_tiles(struct ir *ir, struct ir_op *device);
/* Replaces trace ops by packet flows, and by writes in the sequence. */
bool lower_traces(struct ir *ir, struct ir_op *device);
/* After lower_fifos: replaces reads, waits and syncs of parameters by loads, locks and updates. */
bool lower_parameters(struct ir *ir, struct ir_op *device);
bool assign_lock_ids(struct ir *ir, struct ir_op *device);
/* Gives every tile a controller id, and packet flows to its tokens and control packets. */
bool add_control_routes(struct ir *ir, struct ir_op *device);
bool assign_addresses(struct ir *ir, struct ir_op *device);

#endif
