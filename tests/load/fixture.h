/* An arena and findings for each test of a reader, and short ways to look at the outcome. */
#ifndef AIESIM_TESTS_LOAD_FIXTURE_H
#define AIESIM_TESTS_LOAD_FIXTURE_H

#include "tests/load/products.h"
#include "tests/support/job.h"
#include "tests/support/test.h"

struct fixture {
    struct arena arena;
    struct findings findings;
    void *scratch;
};

int fixture_open(void **state);
int fixture_close(void **state);
/* The test also runs in an empty folder of its own. */
int scratch_fixture_open(void **state);
int scratch_fixture_close(void **state);

#define FIXTURE_TEST(name, set_up, tear_down)                                \
    static void name##_body(struct arena *arena, struct findings *findings); \
    TEST_BETWEEN(name, set_up, tear_down)                                    \
    {                                                                        \
        name##_body(*state, &((struct fixture *)*state)->findings);          \
    }                                                                        \
    static void name##_body(struct arena *arena G_GNUC_UNUSED,               \
                            struct findings *findings G_GNUC_UNUSED)
#define READER_TEST(name) FIXTURE_TEST(name, fixture_open, fixture_close)
#define SCRATCH_READER_TEST(name) FIXTURE_TEST(name, scratch_fixture_open, scratch_fixture_close)

/* Makes the folders on the way. */
void put_blob(const char *path, struct blob blob);

/* All messages, notes and assumptions so far, one a line. They are then forgotten. */
const char *take_messages(struct findings *findings);
const char *listing_of(struct arena *arena, const struct insn_list *insns);
struct blob sample_named(struct arena *arena, const char *name);

#endif
