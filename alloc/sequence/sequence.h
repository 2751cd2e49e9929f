/* Compiles a runtime sequence of lowered IR. */
#ifndef AIESIM_ALLOC_SEQUENCE_SEQUENCE_H
#define AIESIM_ALLOC_SEQUENCE_SEQUENCE_H

#include "alloc/mlir/ir.h"

/* The program's images must be built already: they say which BDs the static programs hold. */
bool sequence_compile(struct ir *ir, struct ir_op *sequence_op, struct insn_list *out);

#endif
