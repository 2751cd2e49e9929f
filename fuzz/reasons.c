#include "fuzz/reasons.h"

#include "model/rng.h"

#include <string.h>

/* Words that say where, not what. */
static bool varies(const char *word, size_t length)
{
    static const char *const tiles[] = {"shim", "mem", "core"};
    return ANY_BELOW(i, G_N_ELEMENTS(tiles),
                     strlen(tiles[i]) == length && memcmp(word, tiles[i], length) == 0) ||
           strcspn(word, "0123456789%@/") < length;
}

uint64_t reason_key(const char *message)
{
    uint64_t key = 0;
    while (*(message += strspn(message, " "))) {
        size_t length = strcspn(message, " ");
        /* A plural is no other reason. */
        size_t counted = varies(message, length) ? 0 : length - (message[length - 1] == 's');
        for (size_t i = 0; i < counted; i++)
            key = hash_mix(key, (uint8_t)message[i]);
        message += length;
    }
    return key;
}

void count_reason(struct arena *arena, struct reason_list *reasons, const char *message,
                  uint64_t index)
{
    uint64_t key = reason_key(message);
    struct reason *reason = VEC_FIND(known, *reasons, known->key == key);
    if (!reason)
        *(reason = VEC_ADD(arena, *reasons)) = (struct reason){key, .first_case = UINT64_MAX};
    reason->cases++;
    if (index < reason->first_case) {
        reason->first_case = index;
        reason->message = arena_strdup(arena, message);
    }
}

static int compare_reasons(const void *first, const void *second)
{
    const struct reason *a = first, *b = second;
    if (a->cases != b->cases)
        return a->cases > b->cases ? -1 : 1;
    return (a->first_case > b->first_case) - (a->first_case < b->first_case);
}

void sort_reasons(struct reason_list *reasons)
{
    VEC_SORT(*reasons, compare_reasons);
}
