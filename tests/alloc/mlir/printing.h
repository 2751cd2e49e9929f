/* Parses text and prints its IR on one line, so that two spellings can be compared. */
#ifndef AIESIM_TESTS_ALLOC_MLIR_PRINTING_H
#define AIESIM_TESTS_ALLOC_MLIR_PRINTING_H

#include "alloc/passes.h"

/* An op reads `name(operands){attributes}^successors[blocks]:types;`, with its attributes in the
 * order of their keys. A value is its name. An attribute that folds is its number. */
const char *print_op(struct arena *arena, const struct ir_op *op);
/* The module, or "LINE:COLUMN: message" if the text is refused. */
const char *parse_and_print(struct arena *arena, const char *text);
/* Fails the test if the text is refused. */
struct ir parse_text(struct arena *arena, const char *text);

#endif
