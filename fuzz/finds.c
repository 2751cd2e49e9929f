#include "fuzz/finds.h"

#include "fuzz/reasons.h"

enum {
    /* A cause with no traits cannot be avoided, so one of its failures in this many is shrunk. */
    SHRINK_ODDS = 32,
    LONG_FIND = 12, /* ops; such a cause probably accounts for a find that stays longer */
};

void find_free(struct find *find)
{
    arena_free(&find->arena);
    g_free(find);
}

bool fail_alike(const struct fuzz_trial *a, const struct fuzz_trial *b)
{
    return a->kind == b->kind &&
           (a->kind != FAILURE_REFUSAL || reason_key(a->message) == reason_key(b->message));
}

int compare_sizes(const struct find *a, const struct find *b)
{
    int order = (int)case_size(&a->smallest) - (int)case_size(&b->smallest);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

/* The run-time pool is an allocator of its own. */
bool has_cause(trait_set traits, const struct find *known)
{
    return !(known->traits & ~traits) && !((known->traits ^ traits) & TRAIT(POOL));
}

bool is_explained(const struct find_list *finds, const struct find *failure)
{
    return VEC_ANY(known, *finds,
                   has_cause(failure->traits, *known) &&
                       fail_alike(&(*known)->trial, &failure->trial) &&
                       ((*known)->traits || hash_mix(0, failure->index) % SHRINK_ODDS));
}

/* A case of the cause that has kept needless traits, or another symptom of it. */
static bool is_duplicate(const struct find *find, const struct find *known)
{
    if (fail_alike(&known->trial, &find->trial))
        return has_cause(find->traits, known) &&
               (known->traits || case_size(&find->smallest) > LONG_FIND);
    return known->traits == find->traits && failure_is(find->trial.kind, KIND_SYMPTOM) &&
           failure_is(known->trial.kind, KIND_SYMPTOM | KIND_ROOT_CAUSE);
}

static int compare_causes(const void *first, const void *second)
{
    const struct find *a = *(struct find *const *)first, *b = *(struct find *const *)second;
    int order = __builtin_popcountll(a->traits) - __builtin_popcountll(b->traits);
    order = order ? order : (a->traits > b->traits) - (a->traits < b->traits);
    order = order ? order : (int)a->trial.kind - (int)b->trial.kind;
    return order ? order : compare_sizes(a, b);
}

void add_find(struct arena *arena, struct find_list *finds, struct find *find)
{
    find->is_new = true;
    VEC_FOR (known, *finds) {
        if ((*known)->traits == find->traits && fail_alike(&(*known)->trial, &find->trial)) {
            find->is_duplicate = (*known)->is_duplicate;
            bool is_smaller = compare_sizes(find, *known) < 0;
            find_free(is_smaller ? *known : find);
            *known = is_smaller ? find : *known;
            return;
        }
        /* Two refusals with the same traits would share a folder. */
        find->is_duplicate |=
            is_duplicate(find, *known) ||
            ((*known)->traits == find->traits && (*known)->trial.kind == find->trial.kind);
    }
    *VEC_ADD(arena, *finds) = find;
    VEC_SORT(*finds, compare_causes);
}

size_t count_reported(const struct find_list *finds)
{
    size_t count = 0;
    VEC_FOR (find, *finds)
        count += !(*find)->is_duplicate;
    return count;
}
