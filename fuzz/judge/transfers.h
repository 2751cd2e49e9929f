/* Holds the words that instructions move against the case itself, with no compiler in between. */
#ifndef AIESIM_FUZZ_JUDGE_TRANSFERS_H
#define AIESIM_FUZZ_JUDGE_TRANSFERS_H

#include "fuzz/case/access.h"
#include "model/insn.h"

/* The first word of any end that has another place, packet or lock; or NULL. A compiler may cut
 * and join transfers as it likes. */
const char *find_wrong_word(struct arena *arena, const struct fuzz_case *c,
                            const struct case_bytes *bytes, const struct insn_list *insns);

#endif
