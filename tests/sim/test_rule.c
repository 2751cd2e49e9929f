/* The rule that weighs what the runs have shown, case by case. */
#include "sim/prove/rule.h"
#include "tests/support/test.h"

#define ERROR SEVERITY_ERROR
#define SHOWN(in_nominal, in_others, ...)                                                        \
    {                                                                                            \
        .kind = FINDING_BD_REUSE, .nominal = (in_nominal), .elsewhere = (in_others), __VA_ARGS__ \
    }
#define PROVED(...)                                \
    {                                              \
        .complete = true, .orders = 1, __VA_ARGS__ \
    }

static const struct {
    const char *name;
    struct showing showing;
    struct run_summary runs;
    struct ruling ruling;
} cases[] = {
    {"no timing avoids it",
     SHOWN(ERROR, ERROR),
     PROVED(.nominal_fails = true),
     {ERROR, false, true}},
    {"the nominal run meets a race",
     SHOWN(ERROR, ERROR, .avoidable = true),
     PROVED(.some_run_passed = true, .has_race = true),
     {ERROR, true, true}},
    {"a race with a witness",
     SHOWN(NOT_SHOWN, ERROR, .avoidable = true, .replay = REPLAY_SHOWS_IT),
     PROVED(.some_run_passed = true),
     {ERROR, true, false}},
    {"one order fails, another passes",
     SHOWN(NOT_SHOWN, ERROR),
     {.complete = true, .orders = 2, .some_run_passed = true},
     {ERROR, true, false}},
    {"a race without a witness stays open",
     SHOWN(NOT_SHOWN, ERROR, .avoidable = true, .replay = REPLAY_FAILS),
     PROVED(.some_run_passed = true),
     {SEVERITY_UNDECIDED, true, false}},
    {"unless only clocks suspected it",
     SHOWN(NOT_SHOWN, ERROR, .avoidable = true, .from_clocks = true, .replay = REPLAY_FAILS),
     PROVED(.some_run_passed = true),
     {NOT_SHOWN, true, false}},
    {"samples that all fail prove no fault unless the nominal run does too",
     SHOWN(NOT_SHOWN, ERROR),
     {.orders = 1},
     {ERROR, true, false}},
    {"then they do", SHOWN(ERROR, ERROR), {.nominal_fails = true}, {ERROR, false, true}},
    {"but not beside a race",
     SHOWN(ERROR, ERROR),
     {.nominal_fails = true, .has_race = true},
     {ERROR, true, true}},
    {"a proof overrules a timed run's guess",
     SHOWN(SEVERITY_UNDECIDED, NOT_SHOWN),
     PROVED(),
     {NOT_SHOWN, false, false}},
    {"one timed run is taken at its word",
     SHOWN(SEVERITY_WARNING, NOT_SHOWN, .avoidable = true),
     {.nominal_only = true},
     {SEVERITY_WARNING, true, true}},
    {"a later dispatch",
     SHOWN(NOT_SHOWN, NOT_SHOWN, .only = IN_DISPATCH_NOT_ASKED_FOR),
     PROVED(),
     {SEVERITY_WARNING, false, false}},
    {"a consequence in a replay",
     SHOWN(NOT_SHOWN, NOT_SHOWN, .only = IN_REPLAY_OF_ANOTHER),
     PROVED(),
     {ERROR, true, false}},
    {"outside the bounds",
     SHOWN(NOT_SHOWN, NOT_SHOWN, .is_dismissed = true),
     PROVED(),
     {SEVERITY_NOTE, false, false}},
    {"outside the bounds, on shared locks",
     SHOWN(NOT_SHOWN, NOT_SHOWN, .is_dismissed = true, .shares_locks = true),
     PROVED(),
     {SEVERITY_WARNING, true, false}},
    {"outside the bounds, beside an error",
     SHOWN(NOT_SHOWN, NOT_SHOWN, .is_dismissed = true),
     PROVED(.is_explained = true),
     {NOT_SHOWN, false, false}},
    {"the bounds never dismiss what the nominal run shows",
     SHOWN(ERROR, NOT_SHOWN, .is_dismissed = true),
     PROVED(.some_run_passed = true),
     {ERROR, true, true}},
};

TEST(each_case_gets_its_ruling)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct ruling got = rule_on(cases[i].showing, cases[i].runs), wanted = cases[i].ruling;
        if (got.severity != wanted.severity ||
            (got.severity != NOT_SHOWN &&
             (got.some_timings != wanted.some_timings || got.nominal != wanted.nominal)))
            fail_msg("%s: severity %d, some timings %d, nominal %d", cases[i].name, got.severity,
                     got.some_timings, got.nominal);
    }
}
