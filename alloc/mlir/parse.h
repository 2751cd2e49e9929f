/* MLIR text to IR. */
#ifndef AIESIM_ALLOC_MLIR_PARSE_H
#define AIESIM_ALLOC_MLIR_PARSE_H

#include "alloc/mlir/ir.h"

/* Sets ir->module, with every op in the form that ops.h gives. `ir` needs its arena and findings.
 * False if the text is refused. */
bool mlir_parse(struct ir *ir, const struct source_file *source);

#endif
