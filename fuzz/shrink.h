/* Cuts a failing case down until no single edit leaves it failing in the same way. */
#ifndef AIESIM_FUZZ_SHRINK_H
#define AIESIM_FUZZ_SHRINK_H

#include "fuzz/case/case.h"

/* Only cases that keep the contract are put to the test. */
typedef bool case_test(void *context, const struct fuzz_case *c);

void shrink_case(struct fuzz_case *c, case_test *still_fails, void *context);

/* ---- edits.c: the ways to make a case simpler ---- */
void remove_ops(struct fuzz_case *c, unsigned first, unsigned count);

/* Changes the case at the given place, in a way that no other edit undoes. False if it cannot. */
typedef bool edit(struct fuzz_case *c, unsigned place);

/* The places of the option and probe edits; and those of each transfer and each op. */
enum { OPTION_EDITS = 7, PROBE_EDITS = 4, TRANSFER_EDITS = 15, OP_EDITS = 5 };

edit remove_stream, reverse_stream, remove_packets;                       /* of a stream */
edit make_end_static, remove_program, move_to_even_channel, move_to_shim; /* of an end */
edit remove_and_lower_ids, restart_earlier;                               /* of an op */
edit merge_ends, simplify_option, simplify_transfer, simplify_op, lower_probe_count;

#endif
