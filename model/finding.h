/* What the readers, the compiler half and the simulator tell the user. */
#ifndef AIESIM_MODEL_FINDING_H
#define AIESIM_MODEL_FINDING_H

#include "model/actor.h"
#include "model/arena.h"
#include "model/origin.h"

/* What differs between kinds of finding. */
enum finding_trait {
    KIND_REJECTS = 1 << 0,  /* as an error, it means that nothing could be run */
    KIND_ONCE = 1 << 1,     /* it ends a run, so all of the kind have one cause */
    KIND_OF_HASTE = 1 << 2, /* a wait that takes the wrong token can bring it about */
    KIND_OF_ORDER = 1 << 3, /* where cores are unknown, a lazy run knows better than a timed one */
    KIND_OF_BYTES = 1 << 4, /* it is the same at every timing, unless there is a race or a choice */
    KIND_ROOT_CAUSE = 1 << 5, /* it names a compiler's mistake, so the fuzzer shrinks towards it */
    KIND_SYMPTOM = 1 << 6,    /* it can be the mere outcome of an earlier error */
    KIND_LOSES_DATA = 1 << 7, /* a mend must not leave even a warning of it */
};

/* clang-format off */
#define FINDING_KINDS(X) \
    X(DROPPED_PUSH,  "dropped-push",  KIND_OF_ORDER | KIND_OF_HASTE | KIND_ROOT_CAUSE) \
    X(BD_REUSE,      "bd-reuse",      KIND_OF_ORDER | KIND_OF_HASTE | KIND_ROOT_CAUSE) \
    X(DEADLOCK,      "deadlock",      KIND_ONCE | KIND_SYMPTOM)                        \
    X(BAD_TOKEN,     "bad-token",     KIND_OF_ORDER | KIND_SYMPTOM)                    \
    X(INVALID_BD,    "invalid-bd",    KIND_OF_ORDER | KIND_SYMPTOM)                    \
    X(OUT_OF_BOUNDS, "out-of-bounds", KIND_OF_ORDER | KIND_SYMPTOM)                    \
    X(LOCK_RANGE,    "lock-range",    KIND_OF_ORDER | KIND_SYMPTOM)                    \
    X(DATA_RACE,     "data-race",     KIND_LOSES_DATA | KIND_OF_ORDER | KIND_OF_HASTE | KIND_SYMPTOM)    \
    X(UNFINISHED,    "unfinished",    KIND_LOSES_DATA | KIND_OF_ORDER | KIND_OF_HASTE | KIND_SYMPTOM)    \
    X(LOST_DATA,     "lost-data",     KIND_LOSES_DATA | KIND_SYMPTOM)                  \
    X(WRONG_DATA,    "wrong-data",    KIND_OF_BYTES | KIND_SYMPTOM)                    \
    X(STACK_OVERRUN, "stack-overrun", KIND_ROOT_CAUSE)                                 \
    X(MISALIGNED,    "misaligned",    0)                                               \
    X(MISMATCH,      "mismatch",      0)            /* two inputs are not of one design */     \
    X(ASSERTION,     "assertion",     0)            /* a scenario's probe does not hold */     \
    X(COMPILE,       "compile",       KIND_REJECTS)                  \
    X(INPUT,         "input",         KIND_REJECTS) /* a file or option that cannot be used */ \
    X(UNMODELLED,    "unmodelled",    0)            /* something not modelled, or not known */ \
    X(LIMIT,         "limit",         KIND_ONCE)    /* a stated limit was reached */           \
    X(WATCHDOG,      "watchdog",      0)            /* correct, but slower than the driver allows */
/* clang-format on */

#define FINDING_KIND_ENUM(id, name, traits) FINDING_##id,
enum finding_kind { FINDING_KINDS(FINDING_KIND_ENUM) FINDING_KIND_COUNT };

enum severity { SEVERITY_ERROR, SEVERITY_UNDECIDED, SEVERITY_WARNING, SEVERITY_NOTE };

/* The values are the exit statuses. */
enum verdict { VERDICT_OK, VERDICT_FAULT, VERDICT_REJECTED, VERDICT_UNDECIDED, VERDICT_RACE };

/* What the compiler half foresees in a finding, for programs that hold it against a run. */
enum compile_code {
    COMPILE_OTHER,
    COMPILE_QUEUE_OVERFLOW, /* a push may be dropped */
    COMPILE_BD_REUSE,       /* a BD may be rewritten while it runs: see program->unproven_reuses */
    COMPILE_EARLY_FREE,     /* the same, where a run-time pool decides which BD that is */
    COMPILE_EARLY_WAIT,     /* a wait may take an older token than it means to */
    COMPILE_WITHHELD_TOKEN, /* a push is made without the token that no wait would take */
    COMPILE_CERTAIN_HANG,   /* an objectFIFO waits for ever */
};

struct note {
    const char *message;
    const struct origin *origin;
};

/* One link of a wait chain: `actor` waits for the next link's, at `lock` if there is one. */
struct wait_link {
    actor_id actor;
    lock_id lock;
    const char *message;
    const struct origin *origin;
    bool minor; /* it only passes the wait on, so a short report leaves it out */
};

/* One end of a fifo that has no room left. */
struct full_fifo {
    const char *name;
    int objects;
};

struct finding {
    enum finding_kind kind;
    enum severity severity;
    bool some_timings; /* false: no timing avoids it */
    bool nominal;      /* the nominal run shows it */
    bool allowed;      /* reported, but it does not decide the verdict */
    const char *message;
    const struct origin *origin;   /* the line to change */
    const struct origin *shown_at; /* where the fault shows, if that is elsewhere */
    const struct finding *follows; /* the one whose mistake this is too, or NULL */
    VEC(struct note) notes;
    const char *hint;
    unsigned repeats; /* further occurrences folded into this one */
    enum compile_code code;
    actor_id channel; /* that a code is about, or NO_ACTOR */

    /* The rest is filled in by the simulator alone. */
    actor_id actor;              /* whom it concerns, or NO_ACTOR */
    unsigned dispatch;           /* from 0 */
    const char *dispatch_name;   /* in a list of dispatches; else NULL */
    size_t insn;                 /* the controller's position at the time */
    uint64_t cycle;              /* in the nominal run if `nominal`, else in the replay */
    VEC(struct wait_link) chain; /* from the controller to the culprit */
    VEC(const char *) replay;    /* SECTION.KEY=VALUE settings that make it happen */
    /* Clues for the search for a mend: two counts that should be equal, and what has no room. */
    struct {
        uint64_t have, need;
    } balance;
    VEC(struct full_fifo) full_fifos;
    bool is_explained; /* its line is known to be the cause, whatever else would end it too */
};

struct findings {
    struct arena *arena; /* holds the findings and their texts */
    VEC(struct finding *) list;
    VEC(const char *) assumptions;
    bool denies_warnings; /* with no error, a warning makes the verdict a fault */
};

struct finding *findings_add(struct findings *findings, enum finding_kind kind,
                             enum severity severity, const struct origin *origin,
                             const char *format, ...) G_GNUC_PRINTF(5, 6);
struct finding *findings_vadd(struct findings *findings, enum finding_kind kind,
                              enum severity severity, const struct origin *origin,
                              const char *format, va_list args) G_GNUC_PRINTF(5, 0);
/* A note with no place is made once, however often it is asked for. */
void finding_note(struct findings *findings, struct finding *finding, const struct origin *origin,
                  const char *format, ...) G_GNUC_PRINTF(4, 5);
/* Lists an assumption, once however often it is made. */
void findings_assume(struct findings *findings, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Add an error of kind input or compile and return false, for `return refuse_input(...)`. */
bool refuse_input(struct findings *findings, const struct origin *origin, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
bool refuse_design(struct findings *findings, const struct origin *origin, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

enum verdict findings_verdict(const struct findings *findings);

/* It is told with its cause, and not counted. */
static inline bool finding_is_folded(const struct finding *finding)
{
    return finding->follows && finding->follows->allowed == finding->allowed;
}

/* It is of a repeat of the one dispatch, which the host may never make. */
static inline bool finding_is_aside(const struct finding *finding)
{
    return finding->dispatch && !finding->dispatch_name && finding->severity == SEVERITY_WARNING;
}

/* "dispatch 2", or "dispatch 2 (@b)". */
const char *finding_dispatch_text(struct arena *arena, const struct finding *finding);

/* The ending of a noun that follows the count. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static inline const char *times_text(struct arena *arena, uint32_t count)
{
    return count == 1 ? "once" : count == 2 ? "twice" : arena_printf(arena, "%u times", count);
}

bool finding_kind_is(enum finding_kind kind, enum finding_trait trait);
const char *finding_kind_name(enum finding_kind kind);
const char *severity_name(enum severity severity);
const char *verdict_name(enum verdict verdict);

#endif
