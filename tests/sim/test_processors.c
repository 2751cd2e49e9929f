/* What cores do besides locks: streams, cascades, pushes, and being stopped and started. */
#include "tests/support/rig_test.h"

#define ABOVE TILE(0, 3)
#define CORE_OUT SENDER(CORE, 0)

static void route_to_and_from_cores(struct rig *rig, struct tile first, struct tile last,
                                    bool direct)
{
    struct flow_end shim = {SHIM, {BUNDLE_DMA, 0}};
    rig_route_ports(rig, shim, (struct flow_end){first, {BUNDLE_CORE, 0}}, ROUTE(.direct = direct));
    rig_route_ports(rig, (struct flow_end){last, {BUNDLE_CORE, 0}}, shim, ROUTE(.direct = direct));
}

TEST(a_core_reads_and_writes_its_stream_ports)
{
    for (int direct = 0; direct < 2; direct++) {
        RIG(rig, rig_with_args());
        route_to_and_from_cores(rig, CORE, CORE, direct);
        rig_core_body(rig, CORE,
                      "%a = aie.get_stream(%port : i32) : i32\n"
                      "%b = aie.get_stream(%port : i32) : i32\n"
                      "%sum = arith.addi %a, %b : i32\n"
                      "aie.put_stream(%port : i32, %sum : i32)");
        rig_sequence(rig);
        rig_task(rig, SHIM_OUT, 0, BD(.length = 2), 0);
        rig_collect(rig, 1);
        expect_proved(rig, VERDICT_OK);
        expect_output(rig, 2 * IN + 1);
        expect_fault(rig, FINDING_DEADLOCK, rig_collect(rig, 1));
    }
}

TEST(a_cascade_joins_two_cores_only_if_it_is_linked)
{
    RIG(rig, rig_with_args());
    route_to_and_from_cores(rig, ABOVE, CORE, false);
    rig_core_body(rig, ABOVE,
                  "%word = aie.get_stream(%port : i32) : i32\n"
                  "%wide = arith.constant dense<0> : vector<16xi32>\n"
                  "aie.put_cascade(%wide : vector<16xi32>)");
    rig_core_body(rig, CORE,
                  "%wide = aie.get_cascade() : vector<16xi32>\n"
                  "aie.put_stream(%port : i32, %port : i32)");
    rig_sequence(rig);
    rig_task(rig, SHIM_OUT, 0, BD(.length = 1), 0);
    rig_collect(rig, 1);
    assert_int_not_equal(rig_run(rig), VERDICT_OK);
    *VEC_ADD(&rig->arena, rig->image->cascades) = (struct cascade_link){ABOVE, CORE};
    expect_proved(rig, VERDICT_OK);
    expect_output(rig, 0);
}

/* The receiver takes nothing from the cascade until the sender has put it all. */
static struct rig *cascade_ahead(unsigned transfers)
{
    struct rig *rig = rig_with_args();
    rig_route_ports(rig, (struct flow_end){ABOVE, {BUNDLE_CORE, 0}},
                    (struct flow_end){SHIM, {BUNDLE_DMA, 0}}, ROUTE(.direct = true));
    *VEC_ADD(&rig->arena, rig->image->cascades) = (struct cascade_link){ABOVE, CORE};
    const char *body = "%wide = arith.constant dense<0> : vector<16xi32>\n";
    for (unsigned i = 0; i < transfers; i++)
        body = arena_printf(&rig->arena, "%saie.put_cascade(%%wide : vector<16xi32>)\n", body);
    rig_core_body(rig, ABOVE,
                  arena_printf(&rig->arena, "%saie.put_stream(%%port : i32, %%port : i32)", body));
    rig_core_body(rig, CORE, "");
    rig_sequence(rig);
    rig_collect(rig, 1);
    return rig;
}

TEST(a_cascade_holds_four_transfers)
{
    RIG(four, cascade_ahead(4));
    assert_int_equal(rig_run(four), VERDICT_OK);
    RIG(five, cascade_ahead(5));
    assert_int_not_equal(rig_run(five), VERDICT_OK);
}

/* A core pushes eight tasks that are too long for the route to hold. */
static struct rig *core_pushes(const char *before_each)
{
    struct rig *rig = rig_with_route(CORE_OUT, SHIM_IN);
    rig_fill(rig, CORE, 0, 32, 100);
    rig_bd(rig, CORE, 3, BD(.length = 32));
    rig_core_body(rig, CORE,
                  arena_printf(&rig->arena,
                               "%%eight = arith.constant 8 : index\n"
                               "scf.for %%i = %%zero to %%eight step %%one {\n"
                               "%s\naie.dma_push_queue(MM2S : 0) bd_id 3\n}",
                               before_each));
    rig_sequence(rig);
    rig_collect(rig, 8 * 32);
    return rig;
}

TEST(a_cores_pushes_are_dropped_unless_it_polls_for_room)
{
    RIG(hasty, core_pushes(""));
    RIG(careful, core_pushes("aie.dma_poll_for_queue_space(MM2S : 0)"));
    expect_fault(hasty, FINDING_DROPPED_PUSH, 0);
    careful->options.nominal = false;
    expect_clean(careful);
    expect_output(careful, 100, 101);
    assert_int_equal(careful->result.coverage, COVERAGE_SAMPLED);
}

static void control_core(struct rig *rig, uint32_t value)
{
    rig_write(rig, CORE, (struct reg){.kind = REG_CORE_CONTROL}, value);
}

/* A core waits for lock 0, sends one word, and ends. */
static struct rig *one_shot_core(void)
{
    struct rig *rig = rig_with_args();
    route_to_and_from_cores(rig, CORE, CORE, true);
    rig_core_body(rig, CORE,
                  "aie.use_lock(%lock0, AcquireGreaterEqual, 1)\n"
                  "aie.put_stream(%port : i32, %port : i32)");
    rig_sequence(rig);
    return rig;
}

TEST(a_core_that_has_ended_runs_again_only_after_a_reset)
{
    for (int resets = 0; resets < 2; resets++) {
        RIG(rig, one_shot_core());
        rig_set_lock(rig, tile_lock(CORE, 0), 2);
        rig_collect(rig, 1);
        rig_poll(rig, CORE, (struct reg){.kind = REG_CORE_STATUS}, CORE_DONE, CORE_DONE);
        control_core(rig, resets ? CORE_RESET : 0);
        control_core(rig, CORE_ENABLE);
        rig_collect(rig, 1);
        expect_verdict(rig, resets ? VERDICT_OK : VERDICT_FAULT);
    }
}

TEST(a_disabled_core_waits_until_it_is_enabled)
{
    for (int enables = 0; enables < 2; enables++) {
        RIG(rig, one_shot_core());
        control_core(rig, 0);
        rig_poll(rig, CORE, (struct reg){.kind = REG_CORE_CONTROL}, CORE_ENABLE, 0);
        rig_set_lock(rig, tile_lock(CORE, 0), 1);
        if (enables)
            control_core(rig, CORE_ENABLE);
        rig_collect(rig, 1);
        rig->options.nominal = false;
        expect_verdict(rig, enables ? VERDICT_OK : VERDICT_FAULT);
    }
}

TEST(new_program_words_under_a_known_core_are_undecided)
{
    RIG(rig, one_shot_core());
    rig_write(rig, CORE, (struct reg){.kind = REG_PROGRAM_MEMORY}, 1);
    expect_verdict(rig, VERDICT_UNDECIDED);
}

TEST(a_core_that_leaves_its_buffer_is_out_of_bounds)
{
    RIG(rig, rig_with_args());
    rig_core_body(rig, CORE,
                  "%end = arith.constant 16384 : index\n"
                  "memref.store %port, %memory[%end] : memref<16384xi32>");
    rig_sequence(rig);
    rig_set_lock(rig, tile_lock(SHIM, 0), 0);
    expect_fault(rig, FINDING_OUT_OF_BOUNDS, 0);
}

TEST(a_core_steered_by_unknown_bytes_is_undecided)
{
    RIG(rig, rig_with_args());
    route_to_and_from_cores(rig, CORE, CORE, true);
    rig_core_body(rig, CORE,
                  "%word = aie.get_stream(%port : i32) : i32\n"
                  "%sends = arith.cmpi ne, %word, %port : i32\n"
                  "scf.if %sends {\naie.put_stream(%port : i32, %word : i32)\n}");
    rig_sequence(rig);
    rig_task(rig, SHIM_OUT, 0, BD(.length = 1), 0);
    rig_collect(rig, 1);
    expect_clean(rig);
    rig->options.data = NULL;
    expect_verdict(rig, VERDICT_UNDECIDED);
}
