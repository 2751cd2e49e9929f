/* Which case a campaign tries next. */
#include "fuzz/finds.h"

enum {
    /* Other causes may need all the traits of a known one, so one case in this many returns to one.
     * It is few enough that a refusal which is returned to stays a small share of the campaign. */
    RETURN_ODDS = 4,
    /* A large case takes a compiler several times as long, and ten times the runs to shrink. */
    LARGE_ODDS = 16,
    /* A draw takes a tenth of the time of our own trial, and a thousandth of another compiler's. */
    MOST_DRAWS = 32,
    MOST_COSTLY_DRAWS = 256,
};

static feature_set features_of(trait_set traits)
{
    feature_set features = 0;
    FOR_EACH_TRAIT (left, traits)
        features |= first_trait(left)->feature;
    return features;
}

static trait_set any_trait(struct rng *rng, trait_set traits)
{
    for (unsigned skipped = rng_below(rng, (unsigned)__builtin_popcountll(traits)); skipped--;)
        traits &= traits - 1;
    return traits & -traits;
}

static feature_set features_to_bar(struct rng *rng, const struct find_list *finds, trait_set aim)
{
    feature_set barred = 0;
    VEC_FOR (known, *finds) {
        trait_set choices = telling_traits((*known)->traits) & ~aim;
        if (choices && !(features_of(choices) & barred))
            barred |= features_of(any_trait(rng, choices));
    }
    return barred & ~features_of(aim);
}

static bool hits_aim(const struct fuzz_case *c, const struct find_list *finds, trait_set aim)
{
    trait_set traits = case_traits(c);
    return !(aim & ~traits) &&
           !VEC_ANY(known, *finds, (*known)->traits & ~aim && has_cause(traits, *known));
}

/* A refusal hides the most, as its cases are not judged at all, so it is the likeliest choice. */
static trait_set traits_to_return_to(struct rng *rng, const struct find_list *finds)
{
    bool wants_refusal = rng_below(rng, 2);
    size_t first = rng_below(rng, (unsigned)finds->count);
    for (size_t i = 0; wants_refusal && i < finds->count; i++) {
        const struct find *find = finds->items[(first + i) % finds->count];
        if (find->trial.kind == FAILURE_REFUSAL && rng_below(rng, 2))
            return find->traits;
    }
    return finds->items[first]->traits;
}

/* Those that a case can have, and that are no cause by themselves. */
static trait_set open_traits(feature_set barred, const struct find_list *finds)
{
    trait_set open = 0;
    for (trait_set trait = 1; trait < UINT64_C(1) << TRAIT_COUNT; trait <<= 1)
        open |= features_of(trait) & barred ? 0 : trait;
    VEC_FOR (known, *finds)
        if (__builtin_popcountll(telling_traits((*known)->traits)) == 1)
            open &= ~telling_traits((*known)->traits);
    return open;
}

/* Wanting or barring a feature makes its trait common or rare, and drawing again does the rest. */
void draw_steered_case(struct fuzz_case *c, uint64_t seed, feature_set barred,
                       const struct find_list *finds, bool is_costly)
{
    struct rng rng = {seed_at(seed, 1)};
    trait_set aim = 0;
    if (finds->count && rng_below(&rng, RETURN_ODDS) == 0)
        aim = traits_to_return_to(&rng, finds);
    else if (is_costly && rng_below(&rng, LARGE_ODDS) && open_traits(barred, finds))
        aim = any_trait(&rng, open_traits(barred, finds));
    for (unsigned draws = is_costly ? MOST_COSTLY_DRAWS : MOST_DRAWS; draws--;
         seed = seed_at(seed, 0)) {
        generate_case(c, seed, barred | features_to_bar(&rng, finds, aim), features_of(aim));
        if ((!aim && !finds->count) || hits_aim(c, finds, aim))
            return;
    }
}
