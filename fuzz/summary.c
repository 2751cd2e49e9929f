#include "fuzz/summary.h"

#include "driver/report.h"
#include "fuzz/reproducer.h"

#include <inttypes.h>

enum { MOST_REASONS_SHOWN = 10 };

static const struct {
    const char *key, *description;
} outcomes[OUTCOME_COUNT] = {
    [OUTCOME_PASSED] = {"passed", "passed"},
    [OUTCOME_REFUSED] = {"refused", "refused by the compiler"},
    [OUTCOME_EXCUSED] = {"excused", "failed as the compiler had warned"},
    [OUTCOME_UNDECIDED] = {"undecided", "undecided"},
    [OUTCOME_FAILED] = {"failed", "failed"},
};

static void print_row(FILE *stream, const char *description, uint64_t count)
{
    fprintf(stream, "  %-44s %10" PRIu64 "\n", description, count);
}

static void print_tables(FILE *stream, const struct campaign_tally *tally)
{
    fprintf(stream, "Cases, with %.0f transfers on average:\n",
            (double)tally->transfers / (double)MAX(tally->cases, 1));
    for (enum trial_outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
        print_row(stream, outcomes[outcome].description, tally->outcomes[outcome]);
        if (outcome == OUTCOME_PASSED)
            print_row(stream, "  of those, on sampled timings only", tally->sampled);
    }
    print_row(stream, "hangs that the objectFIFO checks foretold", tally->hangs_confirmed);
    fputs("Cases whose nominal run had:\n", stream);
    for (enum situation situation = 0; situation < SITUATION_COUNT; situation++)
        print_row(stream, situation_description(situation), tally->situations[situation]);
    fputs("The compiler's caution, in the cases that passed:\n", stream);
    print_row(stream, "polls inserted", tally->precautions.polls);
    print_row(stream, "  of those, proved needless", tally->precautions.needless_polls);
    print_row(stream, "warnings of a hazard that cannot happen",
              tally->precautions.needless_warnings);
}

static void print_reasons(FILE *stream, const char *title, const struct reason_list *reasons)
{
    if (reasons->count)
        fprintf(stream, "%s, with the first message of each sort:\n", title);
    for (size_t i = 0; i < MIN(reasons->count, (size_t)MOST_REASONS_SHOWN); i++)
        fprintf(stream, "  %10" PRIu64 "  %s\n", reasons->items[i].cases,
                reasons->items[i].message);
    if (reasons->count > MOST_REASONS_SHOWN)
        fprintf(stream, "  and %zu more, which --json lists\n",
                reasons->count - MOST_REASONS_SHOWN);
}

void summary_print(FILE *stream, const struct fuzz_campaign *campaign, const char *out)
{
    struct arena arena = {0};
    print_tables(stream, &campaign->tally);
    print_reasons(stream, "Refused cases", &campaign->refusals);
    print_reasons(stream, "Undecided cases", &campaign->doubts);
    VEC_FOR (item, campaign->finds) {
        const struct find *find = *item;
        if (!find->is_duplicate)
            fprintf(stream, "%s in %u ops, with %s\n  %s\n", failure_name(find->trial.kind),
                    case_size(&find->smallest), describe_traits(&arena, find->traits),
                    reproducer_path(&arena, out, find));
    }
    size_t finds = count_reported(&campaign->finds);
    fprintf(stream, "%zu find%s in %" PRIu64 " cases of seed %" PRIu64 " (%.1f s)\n", finds,
            plural(finds), campaign->tally.cases, campaign->seed, campaign->elapsed);
    arena_free(&arena);
}

static json_t *reasons_json(const struct reason_list *reasons)
{
    json_t *array = json_array();
    VEC_FOR (reason, *reasons)
        json_array_append_new(array, json_pack("{so sI sI}", "message", json_text(reason->message),
                                               "cases", (json_int_t)reason->cases, "first_case",
                                               (json_int_t)reason->first_case));
    return array;
}

static json_t *find_json(struct arena *arena, const struct find *find, const char *out)
{
    json_t *traits = json_array();
    FOR_EACH_TRAIT (left, telling_traits(find->traits))
        json_array_append_new(traits, json_string(first_trait(left)->name));
    return json_pack("{ss si so so sI}", "kind", failure_name(find->trial.kind), "ops",
                     (int)case_size(&find->smallest), "path",
                     json_text(reproducer_path(arena, out, find)), "traits", traits, "case",
                     (json_int_t)find->index);
}

void summary_json(json_t *object, const struct fuzz_campaign *campaign, const char *out)
{
    const struct campaign_tally *tally = &campaign->tally;
    struct arena arena = {0};
    json_t *finds = json_array(), *by_outcome = json_object(), *situations = json_object();
    VEC_FOR (find, campaign->finds)
        if (!(*find)->is_duplicate)
            json_array_append_new(finds, find_json(&arena, *find, out));
    for (enum trial_outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        json_set_count(by_outcome, outcomes[outcome].key, tally->outcomes[outcome]);
    for (enum situation situation = 0; situation < SITUATION_COUNT; situation++)
        json_set_count(situations, situation_description(situation), tally->situations[situation]);
    json_set_count(object, "seed", campaign->seed);
    json_set_count(object, "cases", tally->cases);
    json_object_update_new(object,
                           json_pack("{sf so so so}", "seconds", campaign->elapsed, "finds", finds,
                                     "outcomes", by_outcome, "situations", situations));
    json_object_set_new(object, "refusals", reasons_json(&campaign->refusals));
    json_object_set_new(object, "undecided", reasons_json(&campaign->doubts));
    json_set_count(object, "transfers", tally->transfers);
    json_set_count(object, "sampled", tally->sampled);
    json_set_count(object, "hangs_confirmed", tally->hangs_confirmed);
    json_set_count(object, "polls", tally->precautions.polls);
    json_set_count(object, "needless_polls", tally->precautions.needless_polls);
    json_set_count(object, "needless_warnings", tally->precautions.needless_warnings);
    arena_free(&arena);
}
