/* What makes the safe allocator safe: a second record, kept from the instructions as they
 * are emitted. It changes nothing until the plain allocator is about to do something unsound;
 * then it vetoes the id, adds a poll or refuses the sequence. */
#ifndef AIESIM_ALLOC_SEQUENCE_AUDIT_H
#define AIESIM_ALLOC_SEQUENCE_AUDIT_H

#include "alloc/sequence/lowering.h"

struct audit *audit_new(struct lowering *lowering);

/* Whether `task` may have that id. `excused` is a freed task whose reuse gets a warning. */
bool audit_allows(struct audit *audit, uint32_t task, unsigned id, uint32_t excused);
/* The same for an id that the user chose; false, with an error, if it cannot be had. */
bool audit_pinned(struct audit *audit, struct tile tile, const struct task_bd *bd,
                  uint32_t excused);
void audit_free(struct audit *audit, uint32_t task);
/* The task that wrote the BD last, or NO_TASK; and whether anything may still run the BD. */
uint32_t audit_bd_owner(struct audit *audit, struct tile at, unsigned id, bool *is_over);
bool audit_never_drains(struct audit *audit, struct dma_channel channel);

/* Called before an instruction is emitted. May emit polls of its own first. */
bool audit_insn(struct audit *audit, const struct insn *insn);

/* AUDIT_AGAIN: it has learnt something, and is ready for another walk over the steps. */
enum audit_result { AUDIT_PASSED, AUDIT_REFUSED, AUDIT_AGAIN };
enum audit_result audit_finish(struct audit *audit, bool is_whole);

/* The error for a push behind a chain that never ends; returns false. */
bool refuse_behind_loop(struct lowering *lowering, struct dma_channel channel,
                        const struct origin *push, const struct origin *loop);

#endif
