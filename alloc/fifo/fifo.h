/* ObjectFIFOs, pools and routes to buffers, locks, DMA programs, flows and shim allocations. */
#ifndef AIESIM_ALLOC_FIFO_FIFO_H
#define AIESIM_ALLOC_FIFO_FIFO_H

#include "alloc/mlir/ir.h"

/* Checks and lowers all of a placed device's fifos. Does nothing if it has none.
 *
 * Acquires and releases stay in the cores, in a form that names no fifo. {index} numbers the
 * core's endpoints from 0, and for each the core keeps `first` and `held`, both 0 at its start.
 *
 *   acquire (`depth` buffers, then locks) {index, depth, size, repeatCount, offset} -> memrefs
 *     missing = max(0, size - held); take missing * repeatCount from each lock; held += missing.
 *     Result k is buffer (first + k) % depth, from element `offset` on.
 *   release (locks) {index, depth, size, repeatCount}
 *     Add size * repeatCount to each lock; held -= size; first = (first + size) % depth. */
bool lower_fifos(struct ir *ir, struct ir_op *device);

#endif
