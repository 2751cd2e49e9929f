/* The bodies of a device's cores to core programs. */
#ifndef AIESIM_ALLOC_CORE_COMPILE_H
#define AIESIM_ALLOC_CORE_COMPILE_H

#include "alloc/mlir/ir.h"

/* Fills in the image's cores. Fifos must be lowered, and lock ids, BD ids and addresses assigned;
 * the sequence must not be lowered yet, as it shows which buffers hold run-time parameters. */
bool cores_compile(struct ir *ir, struct ir_op *device, struct image *image);

#endif
