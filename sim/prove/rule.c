#include "sim/prove/rule.h"

bool nominal_speaks(struct showing showing, struct run_summary runs)
{
    bool is_overruled = showing.nominal == SEVERITY_UNDECIDED && runs.orders &&
                        finding_kind_is(showing.kind, KIND_OF_ORDER);
    return showing.nominal < showing.elsewhere && !is_overruled;
}

static bool error_is_certain(struct showing showing, struct run_summary runs)
{
    /* Where timing is seen to matter, runs that all fail say too little of those not tried. */
    bool no_timing_passes =
        !runs.some_run_passed && (runs.complete || (runs.nominal_fails && !runs.has_race));
    if (!nominal_speaks(showing, runs))
        return no_timing_passes && !showing.avoidable;
    /* What the nominal run alone shows is the consequence of a race, or a matter of data. */
    bool has_one_outcome = runs.complete && runs.orders == 1;
    return !runs.has_race && (no_timing_passes || showing.is_inherent ||
                              (has_one_outcome && finding_kind_is(showing.kind, KIND_OF_BYTES)));
}

/* For a suspected race that no timed run brings about. */
static enum severity without_witness(struct showing showing, struct run_summary runs)
{
    if (runs.nominal_fails) /* the replay may have ended at that error first */
        return runs.has_fault ? SEVERITY_ERROR : NOT_SHOWN;
    /* It is no error, but only a hold against clocks that cannot be kept rules it out. */
    return showing.from_clocks || runs.is_explained ? NOT_SHOWN : SEVERITY_UNDECIDED;
}

struct ruling rule_on(struct showing showing, struct run_summary runs)
{
    if (runs.nominal_only)
        return (struct ruling){showing.nominal,
                               showing.avoidable && showing.nominal != SEVERITY_ERROR, true};
    if (showing.only == IN_REPLAY_OF_ANOTHER)
        return (struct ruling){SEVERITY_ERROR, true, false};
    if (showing.only != IN_ITSELF) /* the author may never meet it */
        return (struct ruling){SEVERITY_WARNING, showing.avoidable, false};

    bool by_nominal = nominal_speaks(showing, runs);
    enum severity severity = by_nominal ? showing.nominal : showing.elsewhere;
    bool nominal = severity == showing.nominal;
    if (severity == NOT_SHOWN && showing.is_dismissed && !runs.is_explained &&
        showing.replay != REPLAY_FAILS)
        /* Channels that count on one pair of locks have hung on silicon, whatever the bounds say.
         */
        return (struct ruling){showing.shares_locks ? SEVERITY_WARNING : SEVERITY_NOTE,
                               showing.shares_locks, false};
    if (severity != SEVERITY_ERROR)
        return (struct ruling){severity, !by_nominal && showing.avoidable, nominal};
    if (error_is_certain(showing, runs))
        return (struct ruling){SEVERITY_ERROR, false, nominal};
    if (nominal || showing.replay != REPLAY_FAILS)
        return (struct ruling){SEVERITY_ERROR, true, nominal};
    return (struct ruling){without_witness(showing, runs), true, false};
}
