/* What the bounds on speed rule out and what they leave, and merges that are one case. */
#include "tests/support/rig_test.h"
#include "tests/support/test.h"

#define CORE TILE(0, 2)

/* The core writes word 0 after `work`, and the sequence's first instruction writes it too. */
static enum verdict verdict_after(const char *work)
{
    struct rig *rig = rig_create("npu2");
    rig_core_body(rig, CORE,
                  arena_printf(&rig->arena,
                               "%s\nmemref.store %%port, %%memory[%%zero] : memref<16384xi32>\n",
                               work));
    rig_sequence(rig);
    rig_fill(rig, CORE, 0, 1, 7);
    rig->options.nominal = false;
    rig->options.trusts_bounds = true;
    enum verdict verdict = rig_run(rig);
    rig_free(rig);
    return verdict;
}

#define LOOP_TO(bound)                                      \
    "%n = " bound "\nscf.for %i = %one to %n step %one {\n" \
    "  memref.store %port, %memory[%one] : memref<16384xi32>\n}\n"

TEST(a_core_is_prompt_only_in_work_that_can_be_counted)
{
    assert_int_equal(verdict_after(""), VERDICT_OK);
    assert_int_equal(verdict_after(LOOP_TO("arith.constant 20 : index")), VERDICT_OK);
    /* Ten times this is more than a tenth of the head start. */
    assert_int_equal(verdict_after(LOOP_TO("arith.constant 1000 : index")), VERDICT_RACE);
    assert_int_equal(
        verdict_after("%far = arith.constant 9 : index\n"
                      "%data = memref.load %memory[%far] : memref<16384xi32>\n" LOOP_TO(
                          "arith.index_cast %data : i32 to index")),
        VERDICT_RACE);
    assert_int_equal(verdict_after("%v = \"some.op\"() : () -> i32"), VERDICT_RACE);
}

TEST(a_read_that_is_sure_to_come_first_stays_an_error)
{
    RIG(rig, rig_create("npu2"));
    rig_fill(rig, CORE, 0, 1, 0);
    rig_core(rig, &(struct script){CORE, 1, 1, {{SCRIPT_COPY, .from = 0, .to = 8, .words = 1}}});
    rig_sequence(rig);
    rig_fill(rig, CORE, 0, 1, 7);
    rig->options.nominal = false;
    rig->options.trusts_bounds = true;
    assert_int_equal(rig_run(rig), VERDICT_RACE);
    assert_true(rig_finding(rig, FINDING_DATA_RACE, SEVERITY_ERROR)->nominal);
}

/* Two senders of the column, each `packets` times, into one drain. */
static void merge(struct rig *rig, unsigned col, unsigned packets, int32_t second_address)
{
    struct tile shim = TILE(col, 0);
    unsigned output = rig_arg(rig, 8 * packets, 0);
    rig_task(rig, RECEIVER(shim, 0), 2, BD(.arg = output, .length = 8 * packets), QUEUE_TOKEN);
    for (unsigned i = 0; i < 2; i++) {
        rig_bd(rig, shim, i,
               BD(.address = i ? second_address : 0, .length = 4, .packet = true, .packet_id = i));
        rig_push(rig, SENDER(shim, i), i, packets, 0);
    }
    rig_sync(rig, RECEIVER(shim, 0));
}

static struct rig *merges_in_two_columns(void)
{
    struct rig *rig = rig_create("npu2");
    rig_arg(rig, 8, 0);
    for (unsigned i = 0; i < 4; i++)
        rig_route(rig, SENDER(TILE(i / 2, 0), i % 2), RECEIVER(TILE(i / 2, 0), 0),
                  ROUTE(.packet = true, .packet_id = i % 2));
    rig_sequence(rig);
    rig->options.nominal = false;
    return rig;
}

TEST(packets_with_the_same_bytes_are_one_case)
{
    RIG(rig, merges_in_two_columns());
    merge(rig, 0, 100, 0);
    expect_proved(rig, VERDICT_OK);
}

TEST(and_hide_no_race_in_another_column)
{
    RIG(rig, merges_in_two_columns());
    merge(rig, 0, 100, 0);
    merge(rig, 1, 1, 4);
    assert_int_equal(rig_run(rig), VERDICT_RACE);
    const struct finding *race = rig_finding(rig, FINDING_DATA_RACE, SEVERITY_ERROR);
    assert_int_equal(race->actor, RECEIVER(TILE(1, 0), 0));
    assert_true(rig_replays(rig, race));
}
