/* The causes that a campaign knows. */
#ifndef AIESIM_FUZZ_FINDS_H
#define AIESIM_FUZZ_FINDS_H

#include "fuzz/case/traits.h"
#include "fuzz/judge/trial.h"

/* A failing case. Once it is shrunk, its kind of failure and its traits stand for a cause. */
struct find {
    struct fuzz_case smallest;
    struct fuzz_trial trial; /* of that case */
    struct arena arena;      /* holds the trial */
    trait_set traits;
    uint64_t index;    /* of the case that it was shrunk from */
    bool is_new;       /* or smaller, since the finds were last announced */
    bool is_duplicate; /* another face of a known cause: steered round, but not reported */
};

NAMED_VEC(find_list, struct find *); /* each from g_new */

void find_free(struct find *find);
/* Of one kind; and refusals, for one reason. */
bool fail_alike(const struct fuzz_trial *a, const struct fuzz_trial *b);
/* Smaller cases first, and then earlier ones. */
int compare_sizes(const struct find *a, const struct find *b);

bool has_cause(trait_set traits, const struct find *known);
/* Whether a known cause accounts for a failure that is not shrunk, so that it is not worth it. */
bool is_explained(const struct find_list *finds, const struct find *failure);
/* Takes over a shrunk failure. */
void add_find(struct arena *arena, struct find_list *finds, struct find *find);
size_t count_reported(const struct find_list *finds);

/* A random case that lacks a trait of each known cause, since a cause hides what lies behind it.
 * If a trial `is_costly`, the case is most often small, and has a trait chosen evenly from all. */
void draw_steered_case(struct fuzz_case *c, uint64_t seed, feature_set barred,
                       const struct find_list *finds, bool is_costly);

#endif
