/* The plain way to see what instructions move: every word of every task, one at a time. */
#ifndef AIESIM_TESTS_LOAD_MOVED_WORDS_H
#define AIESIM_TESTS_LOAD_MOVED_WORDS_H

#include "model/actor.h"
#include "model/insn.h"

struct moved_words {
    uint64_t digests[FAR_END_BIT]; /* by channel: of each word's buffer and address, in order */
    uint64_t words;
};

/* False if they move more than `most` words. */
bool list_moved_words(const struct device *device, const struct insn_list *insns, uint64_t most,
                      struct moved_words *moved);

#endif
