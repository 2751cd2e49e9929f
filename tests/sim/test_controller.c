/* Other ways to change the chip: masked writes, updates, control packets and images. */
#include "tests/support/rig_test.h"

#include "model/bd.h"
#include "tests/support/npu.h"

static uint32_t bd_address(const struct rig *rig, struct tile tile, uint32_t bd, uint32_t word)
{
    return reg_address(rig->program.device, tile, (struct reg){REG_BD, S2MM, bd, word});
}

TEST(a_masked_write_keeps_the_other_bits)
{
    RIG(rig, rig_loopback());
    rig_bd(rig, SHIM, 0, BD(.length = 0x11));
    rig_insn(rig, (struct insn){.op = OP_MASK_WRITE,
                                .address = bd_address(rig, SHIM, 0, 0),
                                .value = 0x2,
                                .mask = 0xF});
    rig_poll(rig, SHIM, (struct reg){.kind = REG_BD}, UINT32_MAX, 0x12);
    rig_push(rig, SHIM_OUT, 0, 1, 0);
    rig_collect(rig, 0x12);
    expect_clean(rig);
}

TEST(memory_can_be_polled_until_a_dma_writes_it)
{
    RIG(rig, rig_with_route(SHIM_OUT, MEM_IN));
    rig_fill(rig, MEM, 0, 4, 0);
    rig_sequence(rig);
    rig_task(rig, MEM_IN, 0, BD(.length = 4), 0);
    rig_task(rig, SHIM_OUT, 0, BD(.length = 4), 0);
    uint32_t line =
        rig_poll(rig, MEM, (struct reg){.kind = REG_DATA_MEMORY, .index = 3}, UINT32_MAX, IN + 3);
    expect_verdict(rig, VERDICT_OK);
    rig->list->items[line - 1].value++;
    expect_fault(rig, FINDING_DEADLOCK, line);
}

static struct rig *moves_its_bd(enum update_function function, uint32_t operand)
{
    struct rig *rig = rig_loopback();
    rig_insn(rig, (struct insn){.op = OP_CREATE_SCRATCHPAD, .value = 16});
    rig_bd(rig, SHIM, 0, BD(.address = 1, .length = 1));
    rig_insn(rig, (struct insn){.op = OP_UPDATE,
                                .address = bd_address(rig, SHIM, 0, 1),
                                .update = {operand, 2, (uint8_t)function}});
    rig_push(rig, SHIM_OUT, 0, 1, 0);
    rig_collect(rig, 1);
    return rig;
}

TEST(an_update_adds_a_scratchpad_word_to_an_address)
{
    static const uint32_t words[] = {
        [UPDATE_MULTIPLY] = 12, [UPDATE_ADD] = 4, [UPDATE_SUBTRACT] = 2};
    for (enum update_function function = 0; function < G_N_ELEMENTS(words); function++) {
        RIG(rig, moves_its_bd(function, 4));
        static const struct scratchpad scratchpad = {{[2] = 12}, BIT(2)};
        rig->options.scratchpads = &scratchpad;
        expect_clean(rig);
        expect_output(rig, IN + 1 + words[function]);
    }
}

TEST(a_negative_scratchpad_word_moves_an_address_back)
{
    RIG(rig, moves_its_bd(UPDATE_MULTIPLY, 4));
    rig->options.scratchpads = &(struct scratchpad){{[2] = (uint32_t)-1}, BIT(2)};
    expect_clean(rig);
    expect_output(rig, IN);
}

TEST(an_address_update_with_no_value_is_an_assumption)
{
    RIG(rig, moves_its_bd(UPDATE_ADD, 4));
    expect_verdict(rig, VERDICT_OK);
    assert_true(rig->findings.assumptions.count > 0);
}

TEST(what_is_not_modelled_is_undecided)
{
    static const struct insn insns[] = {
        {.op = OP_UNKNOWN, .value = 99},
        {.op = OP_WRITE, .address = 0x00500, .value = 1},
        {.op = OP_MASK_POLL, .address = 0x00500, .value = 1, .mask = 1},
        {.op = OP_LOAD_PDI, .value = 42},
        {.op = OP_WRITE, .address = 0x3F808, .value = MERGE_ENABLE},
        {.op = OP_WRITE, .address = 0xFFF28, .value = 1},
        {.op = OP_PATCH, .address = 0x1D000},
        {.op = OP_UPDATE, .address = 0x1D000},
        {.op = OP_MASK_POLL, .address = 0x100000, .value = 1, .mask = 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(insns); i++) {
        RIG(rig, rig_loopback());
        rig_insn(rig, insns[i]);
        expect_verdict(rig, VERDICT_UNDECIDED);
        assert_non_null(rig_finding(rig, FINDING_UNMODELLED, SEVERITY_UNDECIDED));
    }
}

TEST(a_gap_in_the_program_is_named)
{
    RIG(rig, rig_loopback());
    *VEC_ADD(&rig->arena, rig->program.gaps) = (struct gap){"a strange op", NULL};
    expect_verdict(rig, VERDICT_UNDECIDED);
    assert_contains(rig_report(rig), "a strange op");
}

TEST(monitors_and_no_ops_disturb_no_verdict)
{
    RIG(rig, rig_loopback());
    rig_write(rig, CORE, (struct reg){.kind = REG_MONITOR}, 1);
    rig_insn(rig, (struct insn){.op = OP_NOTHING});
    rig_insn(rig, (struct insn){.op = OP_PREEMPT});
    expect_proved(rig, VERDICT_OK);
}

TEST(a_tile_that_the_device_lacks_is_never_ok)
{
    RIG(rig, rig_loopback());
    rig_task(rig, SENDER(TILE(6, 0), 0), 0, BD(.length = 0), 0);
    assert_int_not_equal(rig_run(rig), VERDICT_OK);
}

TEST(compression_cannot_be_timed)
{
    RIG(rig, rig_with_route(MEM_OUT, SHIM_IN));
    rig_sequence(rig);
    rig_control(rig, MEM_OUT, CONTROL_COMPRESSION, 1);
    rig_bd(rig, MEM, 0, BD(.length = 4));
    rig_write(rig, MEM, (struct reg){REG_BD, S2MM, 0, MEM_SPEC->bd[BD_COMPRESSION].word},
              MEM_SPEC->bd[BD_COMPRESSION].mask);
    rig_push(rig, MEM_OUT, 0, 1, 0);
    rig_collect(rig, 2);
    expect_verdict(rig, VERDICT_UNDECIDED);
}

/* Sends `words`, from a third argument, as one packet to the mem tile's control port. */
static struct rig *sends_control_packet(const uint32_t *words, uint32_t count)
{
    struct rig *rig = rig_with_args();
    unsigned arg = rig_arg(rig, count, 0);
    rig->data[arg].init = words ? arena_copy(&rig->arena, words, count * sizeof *words) : NULL;
    rig->data[arg].init_bytes = words ? count * sizeof *words : 0;
    rig_route_ports(rig, (struct flow_end){SHIM, {BUNDLE_DMA, 0}},
                    (struct flow_end){MEM, {BUNDLE_CONTROL, 0}},
                    ROUTE(.packet = true, .packet_id = 1, .keeps_header = true));
    rig_fill(rig, MEM, 0, 4, 100);
    rig_sequence(rig);
    rig_task(rig, SHIM_OUT, 1, BD(.arg = arg, .length = count, .packet = true, .packet_id = 1), 0);
    return rig;
}

static uint32_t command(unsigned operation, struct reg reg, unsigned words)
{
    return with_parity(field_put(COMMAND_REPLY_ID, 2) | field_put(COMMAND_OPERATION, operation) |
                       field_put(COMMAND_WORDS, words - 1) | reg_offset(MEM_SPEC, reg));
}

static void send_mem_bd_0_back(struct rig *rig)
{
    rig->list = &rig->image->config;
    rig_route(rig, MEM_OUT, SHIM_IN, ROUTE(.lane = 1));
    rig_bd(rig, MEM, 0, BD(.length = 2));
    rig_sequence(rig);
    rig_collect(rig, 4);
}

TEST(a_control_packet_can_push_a_task)
{
    uint32_t words[] = {command(COMMAND_WRITE, channel_reg(REG_QUEUE, MEM_OUT), 1),
                        field_put(QUEUE_REPEAT, 1)};
    RIG(rig, sends_control_packet(words, 2));
    send_mem_bd_0_back(rig);
    rig->options.nominal = false;
    expect_verdict(rig, VERDICT_OK);
    expect_output(rig, 100, 101, 100, 101);
}

TEST(a_control_packet_of_unknown_words_is_undecided)
{
    RIG(rig, sends_control_packet(NULL, 2));
    send_mem_bd_0_back(rig);
    expect_verdict(rig, VERDICT_UNDECIDED);
}

TEST(a_control_packet_can_read)
{
    uint32_t word = command(COMMAND_READ, (struct reg){.kind = REG_DATA_MEMORY, .index = 1}, 2);
    RIG(rig, sends_control_packet(&word, 1));
    rig->list = &rig->image->config;
    rig_route_ports(rig, (struct flow_end){MEM, {BUNDLE_CONTROL, 0}},
                    (struct flow_end){SHIM, {BUNDLE_DMA, 0}},
                    ROUTE(.packet = true, .packet_id = 2, .lane = 1, .arbiter = 1));
    rig_sequence(rig);
    rig_collect(rig, 2);
    expect_verdict(rig, VERDICT_OK);
    expect_output(rig, 101, 102);
}

/* Starts a second image, with id 7, for the rig's configuration to go into. */
static void add_image(struct rig *rig)
{
    rig->image = VEC_ADD(&rig->arena, rig->program.images);
    rig->program.boot = rig->program.images.items;
    *rig->image = (struct image){.name = "second", .pdi_id = 7};
    rig->list = &rig->image->config;
}

static void load_image(struct rig *rig, uint32_t id)
{
    rig_insn(rig, (struct insn){.op = OP_LOAD_PDI, .value = id});
}

TEST(another_image_keeps_memory_and_resets_the_rest)
{
    struct reg lock = {.kind = REG_LOCK, .index = 4};
    RIG(rig, rig_with_route(SHIM_OUT, MEM_IN));
    rig_write(rig, MEM, lock, 9);
    add_image(rig);
    rig_route(rig, MEM_OUT, SHIM_IN, ROUTE(.lane = 0));
    rig_sequence(rig);
    rig_task(rig, MEM_IN, 0, BD(.length = 2), 0);
    rig_task(rig, SHIM_OUT, 0, BD(.length = 2), 0);
    rig_await_idle(rig, MEM_IN);
    load_image(rig, 0);
    rig_poll(rig, MEM, lock, LOCK_VALUE, 9);
    load_image(rig, 7);
    rig_poll(rig, MEM, lock, LOCK_VALUE, 0);
    rig_task(rig, MEM_OUT, 1, BD(.length = 2), 0);
    rig_collect(rig, 2);
    rig->options.nominal = false;
    expect_verdict(rig, VERDICT_OK);
    expect_output(rig, IN, IN + 1);
    rig_push(rig, MEM_OUT, 0, 1, 0);
    expect_fault(rig, FINDING_INVALID_BD, 0);
}

TEST(loading_an_image_loses_output_that_is_on_its_way)
{
    RIG(rig, rig_with_route(SHIM_OUT, SHIM_IN));
    add_image(rig);
    rig_sequence(rig);
    rig_task(rig, SHIM_IN, 1, BD(.arg = OUTPUT, .length = 200), 0);
    rig_task(rig, SHIM_OUT, 0, BD(.length = 200), 0);
    load_image(rig, 7);
    rig->options.nominal = false;
    rig_run(rig);
    assert_non_null(rig_finding(rig, FINDING_UNFINISHED, SEVERITY_ERROR));
}
