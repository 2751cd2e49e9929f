/* Watches one run, and keeps its facts. It only looks at the machine; between two steps of a lazy
 * run it may ask the scheduler to move an actor on. */
#ifndef AIESIM_SIM_PROVE_CHECK_CHECKER_H
#define AIESIM_SIM_PROVE_CHECK_CHECKER_H

#include "sim/prove/dataflow/arguments.h"
#include "sim/prove/dataflow/objects.h"
#include "sim/prove/fact.h"
#include "sim/run/lazy.h"

/* A shim channel that was still receiving when the host was told that the dispatch is over. */
struct open_drain {
    const struct channel *channel;
    struct task task;
    uint64_t words, words_due, waits_passed, controller_steps;
    ticks time;
};

/* A run ends after an error that no timing avoids, once what follows has had time to show. */
struct run_ending {
    bool at_once;   /* what follows is of no interest */
    uint64_t after; /* these errors end it too: a bit for each kind of finding */
};

struct checker {
    const struct machine *machine;
    const struct narrator *narrator;
    struct arena *arena; /* for what outlives the machine */
    struct lazy *lazy;   /* NULL in a timed run */

    uint64_t *work_limit; /* the scheduler's; a certain error lowers it */
    struct run_ending ending;
    bool stops_run;
    bool doubts_skip;       /* a check has needed counts that a skip left out */
    bool checks_assertions; /* they are of the nominal timing alone */

    VEC(struct fact) facts;
    VEC(struct unmodelled) unmodelled;
    struct assumptions assumptions;
    unsigned obstacle;      /* the latest reason why steps may not commute, other than a contest */
    bool stopped_in_motion; /* that reason has come up, whichever is the latest */
    struct replay cut_off;  /* holds an actor where it was when a reset or a PDI load caught it */

    struct host_log host_log;
    struct primed_data primed;

    bool guessed; /* something has happened that rests on a guess, so later errors mean nothing */
    VEC(struct open_drain) open_drains;
    bool drains_driven;      /* they have had all that they can get without the last instruction */
    struct early_wait stale; /* the first sync to take a token of an earlier dispatch */
    struct { /* the last BD write that was judged, so that one rewrite is one fact */
        const struct tile_state *tile;
        unsigned bd;
        uint32_t task;
    } last_reuse;
};

/* Whether the machine is in the least state that its controller's next instruction can run in. */
static inline bool in_least_state(const struct checker *checker)
{
    return checker->lazy && checker->machine->throttle;
}

static inline struct replay held_until(actor_id actor, uint64_t step, actor_id other,
                                       uint64_t other_step)
{
    return (struct replay){.holds = true, .hold = {actor, other, step, other_step}};
}

/* checker.c */
void checker_notice(void *context, const struct notice *notice); /* the machine's monitor */
/* Adds a fact at the machine's present point. NULL if it only repeats an earlier one. */
struct fact *checker_add(struct checker *checker, struct fact fact, struct fact_detail detail);
bool checker_has_error(const struct checker *checker);
bool checker_skipped_something(const struct checker *checker);
void checker_finish(struct checker *checker);

#define FACT(id, ...) ((struct fact){.kind = FACT_##id, __VA_ARGS__})
#define DETAIL(...) ((struct fact_detail){.actor = __VA_ARGS__})

/* hazards.c */
void check_write(struct checker *checker, const struct actor *writer, struct decoded_write write);
/* For a lazy run that has paused: gets out of the instruction's way whatever can be. */
void check_next_instruction(struct checker *checker);
/* Whether a task may or may not be over by now, for all that is known of the cores and far ends. */
bool rests_on_unknowns(const struct checker *checker, const struct task *task,
                       uint64_t waits_passed);
/* Notes that the actor is stopped at that step, though it might have got further. */
void check_cut_off(struct checker *checker, const struct actor *actor, uint64_t step,
                   unsigned obstacle);

/* errors.c */
void check_error(struct checker *checker, const struct notice *notice);
/* The line that an actor stands at. */
const struct origin *origin_of_actor(const struct machine *machine, const struct actor *actor);

/* ending.c */
void check_before_last_write(struct checker *checker);
void check_dispatch_end(struct checker *checker);
void check_open_drains(struct checker *checker); /* once they have had time to move */
void check_pdi_load(struct checker *checker);

/* tokens.c */
/* Notes the channel's last sync as a possible cause, if it came after `victim` was pushed. */
void suspect_wait(struct fact *fact, const struct channel *channel, const struct task *victim);
void check_token_taken(void *context, const struct event *event);
void check_tokens_left(struct checker *checker);

static inline bool token_is_stale(const struct taken_token *taken)
{
    return taken->task.dispatch < taken->dispatch;
}

/* Where the task that the source awaits was started, if the token came from another. */
static inline const struct origin *other_task_meant(const struct taken_token *taken)
{
    return taken->sync->op == OP_SYNC && taken->sync->sync.meant != taken->task.origin
               ? taken->sync->sync.meant
               : NULL;
}

/* data.c */
void check_data(struct checker *checker);

/* deadlock.c: finds why the controller cannot go on. */
void check_deadlock(struct checker *checker);
/* For a run that is out of time. False unless all that still moves only waits for a word. */
bool check_spinning(struct checker *checker);

#endif
