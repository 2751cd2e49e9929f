/* Assertions on a rig, and the tiles, channels and arguments that most engine tests use. */
#ifndef AIESIM_TESTS_SUPPORT_RIG_TEST_H
#define AIESIM_TESTS_SUPPORT_RIG_TEST_H

#include "tests/support/rig.h"
#include "tests/support/test.h"

typedef struct rig *rig_handle;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(rig_handle, rig_free, NULL)
/* Declares a rig that is freed at the end of its block. */
#define RIG(name, value) g_auto(rig_handle) name = (value)

#define SHIM TILE(0, 0)
#define MEM TILE(0, 1)
#define CORE TILE(0, 2)
#define SHIM_OUT SENDER(SHIM, 0)
#define SHIM_IN RECEIVER(SHIM, 0)
#define MEM_OUT SENDER(MEM, 0)
#define MEM_IN RECEIVER(MEM, 0)

enum { INPUT, OUTPUT, ARG_WORDS = 256 };
enum { IN = 1000, UNTOUCHED = 5000 }; /* word i of INPUT starts as IN + i; of OUTPUT, likewise */

/* An npu1 with those two arguments, and nothing else. */
struct rig *rig_with_args(void);
/* The same with a circuit, still in its configuration. */
struct rig *rig_with_route(actor_id from, actor_id to);
/* The same with a circuit from SHIM_OUT to SHIM_IN, and ready for its sequence. */
struct rig *rig_loopback(void);
/* Receives `words` at the start of OUTPUT through SHIM_IN's BD 15, and waits for them. */
uint32_t rig_collect(struct rig *rig, uint32_t words);

size_t rig_count_events(const struct rig *rig, enum event_kind kind, actor_id actor);

/* Each runs the rig. A line of 0 matches any. Those that name a finding return it. */
void expect_verdict(struct rig *rig, enum verdict verdict);
void expect_clean(struct rig *rig); /* no finding at all but notes */
const struct finding *expect_warning(struct rig *rig, enum finding_kind kind, uint32_t line);
const struct finding *expect_fault(struct rig *rig, enum finding_kind kind, uint32_t line);
/* For every timing. A race must also replay. */
const struct finding *expect_race(struct rig *rig, enum finding_kind kind, uint32_t line);
void expect_proved(struct rig *rig, enum verdict verdict);

/* After a run: OUTPUT starts with these words. */
void expect_words(const struct rig *rig, const uint32_t *words, size_t count);
#define expect_output(rig, ...)                        \
    expect_words(rig, (const uint32_t[]){__VA_ARGS__}, \
                 sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

#endif
