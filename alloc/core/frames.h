/* Faults in the use of a core's memory that the source alone shows. They are errors of the design,
 * which can still be run. */
#ifndef AIESIM_ALLOC_CORE_FRAMES_H
#define AIESIM_ALLOC_CORE_FRAMES_H

#include "alloc/mlir/ir.h"

/* Before addresses are assigned: newer compilers align the buffers that they place. */
bool check_vector_alignment(struct ir *ir, struct ir_op *device);
bool check_stacks(struct ir *ir, struct ir_op *device);
bool check_parameter_indices(struct ir *ir, struct ir_op *device);

#endif
