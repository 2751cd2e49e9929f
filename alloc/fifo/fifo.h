/* ObjectFIFOs, pools and routes to buffers, locks, DMA programs, flows and shim allocations. */
#ifndef AIESIM_ALLOC_FIFO_FIFO_H
#define AIESIM_ALLOC_FIFO_FIFO_H

#include "alloc/mlir/ir.h"

/* Checks and lowers all of a placed device's fifos. Does nothing if it has none. */
bool lower_fifos(struct ir *ir, struct ir_op *device);

#endif
