/* Watches one run of the machine, and words what goes wrong in it. */
#ifndef AIESIM_SIM_CHECK_CHECKER_H
#define AIESIM_SIM_CHECK_CHECKER_H

#include "sim/engine/engine.h"
#include "sim/schedule/lazy.h"

/* A sync that returned while a task pushed before it was still unfinished. */
struct early_wait {
    struct channel *channel;
    struct taken_token taken;
};

/* A finding, and what it takes to bring it about in a timed run. */
struct incident {
    struct finding *finding;
    struct hold hold; /* none if its actor is NO_ACTOR */
    bool marginal;    /* it needs a shim that holds no sixth task */
    bool from_clocks; /* it was found from ordering, so the replay has to look for that */
    const char *order;
    uint64_t jitter;
    struct incident *other_ways; /* of bringing it about, from other runs */
    unsigned other_lines;        /* that its notes name for repeats */
    struct early_wait wait;      /* one that let it happen, if it has a channel */
};

/* A shim channel that was still receiving when the host was told that the dispatch is over. */
struct straggler {
    struct channel *channel;
    struct task task;
    uint64_t words, words_due, waits_passed, controller_steps;
    ticks time;
};

struct checker {
    struct machine *machine;
    struct findings findings; /* its arena outlives the machine's */
    VEC(struct incident) incidents;
    struct lazy *lazy; /* while the run is lazy: hazards are driven out of the way if they can be */
    VEC(struct straggler) stragglers;
    bool guessed; /* something has happened that rests on a guess, so later errors mean nothing */
    struct early_wait stale; /* the first sync to take a token of an earlier dispatch */
    bool drains_driven;      /* they have had all that they can get without the last instruction */
    struct hold cut_off;     /* keeps an actor where it was when a reset or a PDI load caught it */
    struct { /* the last BD write that was judged, so that one rewrite is one finding */
        const struct tile_state *tile;
        unsigned bd;
        uint32_t task;
    } last_reuse;
    const char **names; /* by actor, as they are asked for: a hazard may repeat a million times */
    const struct image *names_image;
};

void checker_attach(struct checker *checker, struct machine *machine, struct arena *findings_arena);

/* Adds a finding at the machine's present point. NULL if it only repeats an earlier one. */
struct incident *checker_report(struct checker *checker, enum finding_kind kind,
                                enum severity severity, bool some_timings,
                                const struct actor *actor, const struct origin *origin,
                                const char *format, ...) G_GNUC_PRINTF(7, 8);
struct incident *checker_vreport(struct checker *checker, enum finding_kind kind,
                                 enum severity severity, bool some_timings,
                                 const struct actor *actor, const struct origin *origin,
                                 const char *format, va_list args) G_GNUC_PRINTF(7, 0);
/* Whether two findings, of one run or of two, are taken to have one cause. */
bool findings_alike(const struct finding *a, const struct finding *b);
bool checker_has_error(const struct checker *checker);
void checker_collect_gaps(struct checker *checker);
void checker_mend(struct checker *checker, struct finding *finding, struct mend mend);

/* hazards.c and troubles.c: the machine's monitor. */
void check_write(void *context, struct actor *writer, struct tile_state *tile, struct reg reg,
                 uint32_t value);
void check_trouble(void *context, enum trouble trouble, struct actor *actor, struct lock *lock,
                   int value);
void note_unknowns(struct checker *checker, struct finding *finding);
/* Whether a task may or may not be over by now, for all that is known of the cores and far ends. */
bool rests_on_unknowns(const struct checker *checker, const struct task *task,
                       uint64_t waits_passed);

/* Notes that the actor is stopped where it is, though it might have got further. */
void check_cut_off(struct checker *checker, const struct actor *actor, uint64_t step,
                   const char *why);

/* ending.c */
void check_before_last_write(struct checker *checker);
void check_dispatch_end(struct checker *checker);
void check_stragglers(struct checker *checker); /* once they have had time to move */
void check_pdi_load(struct checker *checker);

/* tokens.c */
/* Notes the channel's last sync as a possible cause, if it came after `victim` was pushed. */
void suspect_wait(struct incident *incident, struct channel *channel, const struct task *victim);
void check_token_taken(void *context, const struct event *event);
void check_tokens_left(struct checker *checker);

/* leftovers.c: call it when nothing moves any more. */
void check_leftovers(struct checker *checker);

/* data.c */
void check_data(struct checker *checker);

/* deadlock.c: explains why the controller cannot go on. */
void check_deadlock(struct checker *checker);

/* names.c: things in the user's words. Texts live as long as the findings. */
const char *name_actor(struct checker *checker,
                       const struct actor *actor); /* @out (shim 0,0 S2MM 0) */
const char *name_briefly(struct checker *checker, const struct actor *actor); /* @out */
const char *name_lock(struct checker *checker, const struct lock *lock);
const char *name_host_buffer(struct checker *checker, size_t arg);
const char *name_count(struct checker *checker, uint64_t count,
                       const char *noun); /* 1 word, 2 words */
const struct origin *origin_of_actor(const struct checker *checker, struct actor *actor);

#define NOTE(checker, finding, origin, ...) \
    finding_note(&(checker)->findings, finding, origin, __VA_ARGS__)
#define TEXT(checker, ...) arena_printf((checker)->findings.arena, __VA_ARGS__)

#endif
