/* What many runs have shown, with one entry for each cause. */
#ifndef AIESIM_SIM_PROVE_EVIDENCE_H
#define AIESIM_SIM_PROVE_EVIDENCE_H

#include "sim/prove/checked_run.h"
#include "sim/prove/rule.h"

/* How far from the nominal timing a race is. */
struct margin {
    enum {
        MARGIN_UNKNOWN,
        MARGIN_NOMINAL,
        MARGIN_SLOW_PART, /* `host_slowdown`, or over `cycles` of `kernel`, brings it about; 0: not
                           */
        MARGIN_LATE,      /* `actor` must be `cycles` late, for `other` to come first */
        MARGIN_OTHER_ORDER,
        MARGIN_FIVE_TASKS,
    } kind;
    actor_id actor, other;
    size_t kernel;
    uint64_t cycles, usual_cycles;
    double host_slowdown;
};

struct cause {
    struct fact fact; /* the account of it that is reported */
    struct showing showing;
    struct ruling ruling;
    struct margin margin;
    struct run *witness; /* if one was needed before the ruling */
    bool shows_changes;  /* what the first dispatch left changed bears on it */
};

struct evidence {
    struct arena *arena;
    VEC(struct cause) causes;
    struct assumptions assumptions;
    bool some_run_passed; /* without an error that its timing could not have avoided */
    bool tasks_outlive;
    bool stopped_in_motion; /* in some run, a reset has caught an actor that could move */
    bool some_run_went_on;  /* a lazy one, to a state that it had not been in after any dispatch */
    bool *waited;           /* by instruction: in some least state, it could not run at once */
};

/* Adds a run of the proof, or a sample. Its plan says how its facts are replayed. */
void evidence_add(struct evidence *evidence, const struct run *run);
/* The same for one kind of its facts alone; FACT_KIND_COUNT: for all. */
void evidence_add_facts(struct evidence *evidence, const struct run *run, enum fact_kind only);
struct cause *evidence_find(const struct evidence *evidence, const struct fact *like);
bool evidence_has_error(const struct evidence *evidence); /* in a run that was added */
/* A new cause, that no run has shown yet. */
struct cause *evidence_append(struct evidence *evidence, const struct fact *fact);

#endif
