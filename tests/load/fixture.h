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

#define READER_TEST(name)                                                    \
    static void name##_body(struct arena *arena, struct findings *findings); \
    static void name(void **state)                                           \
    {                                                                        \
        name##_body(*state, &((struct fixture *)*state)->findings);          \
    }                                                                        \
    static void name##_body(struct arena *arena G_GNUC_UNUSED,               \
                            struct findings *findings G_GNUC_UNUSED)
#define WITH_FIXTURE(name) cmocka_unit_test_setup_teardown(name, fixture_open, fixture_close)

/* The test also runs in an empty folder of its own. */
int scratch_fixture_open(void **state);
int scratch_fixture_close(void **state);
#define IN_SCRATCH(name) \
    cmocka_unit_test_setup_teardown(name, scratch_fixture_open, scratch_fixture_close)

/* Makes the folders on the way. */
void put_blob(const char *path, struct blob blob);

/* All messages, notes and assumptions so far, one a line. They are then forgotten. */
const char *take_messages(struct findings *findings);
const char *listing_of(struct arena *arena, const struct insn_list *insns);
struct blob sample_named(struct arena *arena, const char *name);

#endif
