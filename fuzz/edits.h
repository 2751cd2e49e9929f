/* The ways to make a case simpler. */
#ifndef AIESIM_FUZZ_EDITS_H
#define AIESIM_FUZZ_EDITS_H

#include "fuzz/case/case.h"

void remove_ops(struct fuzz_case *c, unsigned first, unsigned count);

/* Changes the case at the given place, in a way that no other edit undoes. False if it cannot. */
typedef bool edit(struct fuzz_case *c, unsigned place);

/* The places of the option and probe edits; and those of each transfer and each op. */
enum { OPTION_EDITS = 7, PROBE_EDITS = 4, TRANSFER_EDITS = 15, OP_EDITS = 5 };

bool remove_stream(struct fuzz_case *c, unsigned number);
bool make_end_static(struct fuzz_case *c, unsigned end);
bool reverse_stream(struct fuzz_case *c, unsigned number);
bool remove_program(struct fuzz_case *c, unsigned end);
bool remove_packets(struct fuzz_case *c, unsigned number);
bool move_to_even_channel(struct fuzz_case *c, unsigned end);
bool move_to_shim(struct fuzz_case *c, unsigned end);
bool merge_ends(struct fuzz_case *c, unsigned place);
bool simplify_option(struct fuzz_case *c, unsigned option);
bool simplify_transfer(struct fuzz_case *c, unsigned place);
bool simplify_op(struct fuzz_case *c, unsigned place);
bool remove_and_lower_ids(struct fuzz_case *c, unsigned place);
bool restart_earlier(struct fuzz_case *c, unsigned place);
bool lower_probe_count(struct fuzz_case *c, unsigned place);

#endif
