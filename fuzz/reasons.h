/* Messages, counted by what they say once their numbers and names are left out. */
#ifndef AIESIM_FUZZ_REASONS_H
#define AIESIM_FUZZ_REASONS_H

#include "model/arena.h"

struct reason {
    uint64_t key, cases;
    uint64_t first_case;
    const char *message; /* of that case */
};

NAMED_VEC(reason_list, struct reason);

uint64_t reason_key(const char *message);
void count_reason(struct arena *arena, struct reason_list *reasons, const char *message,
                  uint64_t index);
/* The most frequent first. */
void sort_reasons(struct reason_list *reasons);

#endif
