/* What is out of the ordinary in a case. What is left of it after shrinking names the cause. */
#ifndef AIESIM_FUZZ_CASE_TRAITS_H
#define AIESIM_FUZZ_CASE_TRAITS_H

#include "fuzz/case/case.h"

#define TRAITS(X)                                                               \
    X(COPY, "copy", "a dma_memcpy_nd")                                          \
    X(RAW_BD, "writebd", "a BD from writebd")                                   \
    X(WRITTEN_PUSH, "write32-push", "a push by write32")                        \
    X(PIN, "pinned-id", "a task with a pinned id")                              \
    X(TWIN, "twin-tile", "a tile declared twice")                               \
    X(SECOND_FREE, "second-free", "a second free of one task")                  \
    X(LATE_FREE, "free-after-await", "a free of an awaited task")               \
    X(LATE_AWAIT, "await-after-free", "an await of a freed task")               \
    X(WIDE_SYNC, "wide-sync", "a sync over two columns")                        \
    X(POLL, "poll", "a poll in the source")                                     \
    X(RESET, "reset", "a channel reset")                                        \
    X(SKIPPED_LOAD, "skipped-load", "a load of the PDI that is loaded already") \
    X(RELOAD, "reload", "a PDI load that resets the array")                     \
    X(STATIC, "static-program", "a static program on a tile that has tasks")    \
    X(CYCLE, "cyclic-task", "a task whose chain never ends")                    \
    X(LONG_REPEAT, "long-repeat", "more than 256 runs")                         \
    X(POOL, "run-time-pool", "control flow on a run-time value")                \
    X(RECLAIM, "reclaim", "ids reclaimed by polling")                           \
    X(UNENFORCED, "no-queue-polls", "queue polls switched off")                 \
    X(SPARE_TOKEN, "spare-token", "a token left for the next dispatch")         \
    X(REDISPATCH, "second-dispatch", "a second dispatch")                       \
    X(NPU1, "npu1", "npu1")

#define TRAIT_ENUM(id, name, description) TRAIT_##id,
enum case_trait { TRAITS(TRAIT_ENUM) TRAIT_COUNT };

typedef uint32_t trait_set;
#define TRAIT(name) (UINT32_C(1) << TRAIT_##name)

trait_set case_traits(const struct fuzz_case *c);
const char *trait_name(enum case_trait trait);
const char *trait_description(enum case_trait trait);

#endif
