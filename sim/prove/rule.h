/* The rule that turns what the runs have shown into the severity and timing of a finding. */
#ifndef AIESIM_SIM_PROVE_RULE_H
#define AIESIM_SIM_PROVE_RULE_H

#include "model/finding.h"

#define NOT_SHOWN ((enum severity)(SEVERITY_NOTE + 1))

/* What the runs have shown of one cause. */
struct showing {
    enum finding_kind kind;
    enum severity nominal; /* in the nominal run, or NOT_SHOWN */
    enum severity
        elsewhere;    /* the gravest in the runs of the proof and the samples, or NOT_SHOWN */
    bool avoidable;   /* the run that found it saw a way round it */
    bool is_inherent; /* it follows from counts, which only the nominal run looks at */
    bool from_clocks; /* it is a lack of ordering, which clocks can wrongly suspect */
    enum { REPLAY_NOT_TRIED, REPLAY_SHOWS_IT, REPLAY_FAILS } replay;
    enum {
        IN_ITSELF,
        IN_REPLAY_OF_ANOTHER,
        IN_DISPATCH_NOT_ASKED_FOR,
        WITHOUT_FIFOS,
    } only;
    bool shares_locks; /* it is a matter of which channel gets a lock that several take from */
    bool is_dismissed; /* it takes a speed outside the bounds */
};

/* What they have shown of the design as a whole. */
struct run_summary {
    bool nominal_only;
    bool complete;        /* the lazy runs cover every timing */
    unsigned orders;      /* of turns, each with its lazy run */
    bool some_run_passed; /* without an error that its timing could not have avoided */
    bool nominal_fails;   /* with such an error */
    bool has_race;        /* a run could have avoided an error, or a reset has caught motion */
    bool has_fault;       /* some cause is ruled an error at every timing */
    bool is_explained;    /* some other cause stands as an error, or has been left open */
};

struct ruling {
    enum severity severity; /* NOT_SHOWN: it is not reported */
    bool some_timings, nominal;
};

/* Whether the nominal run's account of the cause is the one to report. */
bool nominal_speaks(struct showing showing, struct run_summary runs);
struct ruling rule_on(struct showing showing, struct run_summary runs);

#endif
