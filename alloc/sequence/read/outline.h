/* What the readers of loops, branches and other regions share. */
#ifndef AIESIM_ALLOC_SEQUENCE_READ_OUTLINE_H
#define AIESIM_ALLOC_SEQUENCE_READ_OUTLINE_H

#include "alloc/sequence/read/reader.h"

extern const struct value unknown_number;

/* In the first reading. A scope is named by the index of its step. */
uint32_t open_outline_scope(struct sequence_reader *reader, enum step_kind kind);
void close_outline_scope(struct sequence_reader *reader, uint32_t marker, size_t middle);
uint32_t new_variable(struct sequence_reader *reader);
struct value make_unknown(struct sequence_reader *reader, struct value value, uint32_t variable);
bool join_values(struct sequence_reader *reader, const struct ir_op *op, struct value joined,
                 struct value value);

struct scope enter_scope(struct sequence_reader *reader);
/* Copies `operands` to `targets`, among which they may be themselves. */
bool pass_values(struct sequence_reader *reader, const struct ir_op *op,
                 struct ir_value *const *operands, const struct ir_value *targets, unsigned count,
                 bool runtime);

#endif
