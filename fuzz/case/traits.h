/* What is out of the ordinary in a case. What is left of it after shrinking names the cause. */
#ifndef AIESIM_FUZZ_CASE_TRAITS_H
#define AIESIM_FUZZ_CASE_TRAITS_H

#include "fuzz/case/generate.h"

/* clang-format off */
#define TRAITS(X) /* and the feature that mostly brings each about */ \
    X(ANY_COPY,      COPIES,           "memcpy",           "a dma_memcpy_nd") \
    X(COPY,          COPIES_AND_TASKS, "copy",             "a dma_memcpy_nd beside a task") \
    X(RAW_BD,        RAW_BDS,          "writebd",          "a BD from writebd") \
    X(WRITTEN_PUSH,  RAW_BDS,          "write32-push",     "a push by write32") \
    X(LAST_ID,       COPIES,           "last-id",          "a copy with its tile's last id") \
    X(PIN,           PINS,             "pinned-id",        "a task with a pinned id") \
    X(TWIN,          TWINS,            "twin-tile",        "a tile declared twice") \
    X(ODD_CHANNEL,   ODD_CHANNELS,     "odd-mem-channel",  "an odd channel of a mem tile") \
    X(SECOND_FREE,   EXTRA_FREES,      "second-free",      "a second free of one task") \
    X(LATE_FREE,     LATE_FREES,       "free-after-await", "a free of an awaited task") \
    X(LATE_AWAIT,    LATE_AWAITS,      "await-after-free", "an await of a freed task") \
    X(RESTART,       RESTARTS,         "restart",          "an awaited task that starts twice") \
    X(OTHER_AWAIT,   ANY_AWAITS,       "other-token",      "an await that takes another's token") \
    X(TOKENLESS,     TOKENLESS_AWAITS, "tokenless-await",  "an await that may get no token")   \
    X(TASK_SYNC,     SYNCS,            "raw-sync",         "a sync on a channel that has awaits") \
    X(WIDE_SYNC,     WIDE_SYNCS,       "wide-sync",        "a sync over two columns") \
    X(POLL,          POLLS,            "poll",             "a poll in the source") \
    X(DEEP_QUEUE,    DEEP_QUEUES,      "deep-queue",       "more pushes than a queue holds") \
    X(START_SETTING, START_SETTINGS,   "start-setting",    "a start with settings of its own") \
    X(RESET,         RESETS,           "reset",            "a channel reset") \
    X(SKIPPED_LOAD,  LOADS,            "skipped-load",     "a load of the PDI that is loaded already") \
    X(RELOAD,        LOADS,            "reload",           "a PDI load that resets the array") \
    X(STATIC,        STATIC_PROGRAMS,  "static-program",   "a static program on a tile that has tasks") \
    X(CYCLE,         CYCLES,           "cyclic-task",      "a task whose chain never ends") \
    X(LONG_REPEAT,   LONG_REPEATS,     "long-repeat",      "more than 256 runs") \
    X(ITERATION,     ITERATIONS,       "iteration",        "a BD that iterates") \
    X(CUT_TASK,      CUT_TASKS,        "cut-task",         "a task with too many iterations") \
    X(CUT_COPY,      CUT_COPIES,       "cut-copy",         "a copy with too many iterations") \
    X(WIDE_PATTERN,  WIDE_PATTERNS,    "wide-pattern",     "a dimension that no BD holds") \
    X(OUTER_OFFSET,  OUTER_OFFSETS,    "outer-offset",     "an offset in the outermost dimension") \
    X(PADDING,       PADDING,          "padding",          "padding") \
    X(LOCK,          LOCKS,            "task-lock",        "locks in a task") \
    X(PACKET,        PACKETS,          "packet",           "a packet flow") \
    X(NESTING,       NESTING,          "nested-regions",   "nested loops or branches") \
    X(POOL,          RUN_TIME,         "run-time-pool",    "control flow on a run-time value") \
    X(RECLAIM,       RECLAIM,          "reclaim",          "ids reclaimed by polling") \
    X(UNENFORCED,    UNENFORCED,       "no-queue-polls",   "queue polls switched off") \
    X(SPARE_TOKEN,   LEFTOVERS,        "spare-token",      "a token left for the next dispatch") \
    X(REDISPATCH,    DISPATCHES,       "second-dispatch",  "a second dispatch") \
    X(NPU1,          NPU1,             "npu1",             "npu1")
/* clang-format on */

#define TRAIT_ENUM(id, feature, name, description) TRAIT_##id,
enum case_trait { TRAITS(TRAIT_ENUM) TRAIT_COUNT };

typedef uint64_t trait_set;
#define TRAIT(name) (UINT64_C(1) << TRAIT_##name)

struct trait_spec {
    feature_set feature;
    const char *name, *description;
};

/* That of the lowest trait in the set. */
const struct trait_spec *first_trait(trait_set traits);

#define FOR_EACH_TRAIT(left, traits) for (trait_set left = (traits); left; left &= left - 1)

trait_set case_traits(const struct fuzz_case *c);
/* Without the traits that another one implies. */
trait_set telling_traits(trait_set traits);

bool may_be_refused(const struct fuzz_case *c);

#endif
