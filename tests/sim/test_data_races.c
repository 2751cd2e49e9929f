/* Data races come from order, whatever one run happens to do. */
#include "tests/support/rig_test.h"

#define SHIM_OUT_1 SENDER(SHIM, 1)
#define SHIM_IN_1 RECEIVER(SHIM, 1)

static struct rig *two_loops(void)
{
    struct rig *rig = rig_with_route(SHIM_OUT, SHIM_IN);
    rig_route(rig, SHIM_OUT_1, SHIM_IN_1, ROUTE(.lane = 1));
    rig_sequence(rig);
    return rig;
}

/* Two receivers write every second word of OUTPUT, the second one from `offset`. */
static struct rig *strided_writers(int32_t offset, bool waits_between)
{
    struct rig *rig = two_loops();
    rig_bd(rig, SHIM, 0, BD(.length = 8));
    rig_push(rig, SHIM_OUT, 0, 1, 0);
    rig_push(rig, SHIM_OUT_1, 0, 1, 0);
    rig_task(rig, SHIM_IN, 1, BD(.arg = OUTPUT, .length = 8, .step = {2}), 0);
    if (waits_between)
        rig_await_idle(rig, SHIM_IN);
    rig_task(rig, SHIM_IN_1, 2, BD(.arg = OUTPUT, .address = offset, .length = 8, .step = {2}), 0);
    rig_await_idle(rig, SHIM_IN);
    rig_await_idle(rig, SHIM_IN_1);
    return rig;
}

TEST(strides_that_interleave_without_touching_are_no_race)
{
    RIG(rig, strided_writers(1, false));
    expect_proved(rig, VERDICT_OK);
}

TEST(one_word_in_common_is_a_race)
{
    RIG(rig, strided_writers(14, false));
    expect_clean(rig);
    expect_race(rig, FINDING_DATA_RACE, 0);
}

TEST(a_wait_between_the_writers_orders_them)
{
    RIG(rig, strided_writers(14, true));
    expect_proved(rig, VERDICT_OK);
}

/* The host gives one memory as both arguments, the output so many words on. */
TEST(arguments_that_lie_in_one_another_race_as_one)
{
    static const struct {
        int64_t words;
        enum verdict verdict;
    } cases[] = {{0, VERDICT_OK}, {2, VERDICT_RACE}, {-2, VERDICT_OK}, {64, VERDICT_OK}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RIG(rig, two_loops());
        rig_task(rig, SHIM_IN, 1, BD(.arg = OUTPUT, .length = 64), 0);
        rig_task(rig, SHIM_OUT, 0, BD(.arg = INPUT, .length = 64), 0);
        rig_await_idle(rig, SHIM_IN);
        rig->data[OUTPUT] = rig->data[INPUT];
        rig->data[INPUT].place = 0x10000;
        rig->data[OUTPUT].place = (uint64_t)(0x10000 + 4 * cases[i].words);
        rig->options.nominal = false;
        assert_int_equal(rig_run(rig), cases[i].verdict);
    }
}

TEST(a_stream_orders_each_read_before_its_own_write)
{
    for (int32_t shift = 0; shift < 2; shift++) {
        RIG(rig, rig_loopback());
        rig_task(rig, SHIM_OUT, 0, BD(.arg = OUTPUT, .length = 64), 0);
        rig_task(rig, SHIM_IN, 1, BD(.arg = OUTPUT, .address = shift, .length = 64), QUEUE_TOKEN);
        rig_sync(rig, SHIM_IN);
        rig->options.nominal = false;
        if (shift)
            expect_race(rig, FINDING_DATA_RACE, 0);
        else
            expect_clean(rig);
    }
}

/* The writes run so far ahead of the reads that the FIFOs between them cannot hold the distance. */
TEST(a_full_route_orders_a_write_before_the_read_that_it_overtakes)
{
    for (int packet = 0; packet < 2; packet++)
        for (int32_t shift = 2; shift <= 120; shift *= 60) {
            RIG(rig, rig_with_args());
            rig_route(rig, SHIM_OUT, SHIM_IN, ROUTE(.packet = packet));
            rig_sequence(rig);
            rig_task(rig, SHIM_IN, 1, BD(.arg = OUTPUT, .address = shift, .length = 128), 0);
            rig_task(rig, SHIM_OUT, 0, BD(.arg = OUTPUT, .length = 128, .packet = packet), 0);
            rig_await_idle(rig, SHIM_IN);
            rig->options.nominal = false;
            assert_int_equal(rig_run(rig), shift == 2 ? VERDICT_RACE : VERDICT_OK);
        }
}

TEST(a_copy_reads_the_words_that_it_has_written_so_far_ahead)
{
    enum { SHIFT = 100, WORDS = 150 };
    uint32_t expected[SHIFT + WORDS];
    for (uint32_t i = 0; i < G_N_ELEMENTS(expected); i++)
        expected[i] = UNTOUCHED + i % SHIFT;
    for (int packet = 0; packet < 2; packet++) {
        RIG(rig, rig_with_args());
        rig_route(rig, SHIM_OUT, SHIM_IN, ROUTE(.packet = packet));
        rig_sequence(rig);
        rig_task(rig, SHIM_IN, 1, BD(.arg = OUTPUT, .address = SHIFT, .length = WORDS), 0);
        rig_task(rig, SHIM_OUT, 0, BD(.arg = OUTPUT, .length = WORDS, .packet = packet), 0);
        rig_await_idle(rig, SHIM_IN);
        expect_clean(rig);
        expect_words(rig, expected, G_N_ELEMENTS(expected));
    }
}

/* Two shims each send two words to a mem tile, whose BD 4 takes them at 0 and BD 5 at `address`. */
static struct rig *gather_by_header(unsigned second_bd, int32_t address)
{
    struct rig *rig = rig_with_args();
    actor_id senders[] = {SHIM_OUT, SENDER(TILE(1, 0), 0)};
    for (unsigned i = 0; i < 2; i++)
        rig_route(rig, senders[i], MEM_IN,
                  ROUTE(.packet = true, .packet_id = i, .keeps_header = true));
    rig_control(rig, MEM_IN, CONTROL_OUT_OF_ORDER, 1);
    rig_bd(rig, MEM, 4, BD(.length = 2));
    rig_bd(rig, MEM, 5, BD(.address = address, .length = 2));
    rig_sequence(rig);
    rig_push(rig, MEM_IN, 0, 2, 0);
    for (unsigned i = 0; i < 2; i++)
        rig_task(rig, senders[i], 0,
                 BD(.address = (int32_t)(2 * i), .length = 2, .packet = true, .packet_id = i,
                    .out_of_order_id = i ? second_bd : 4),
                 0);
    rig_await_idle(rig, MEM_IN);
    return rig;
}

TEST(packets_race_where_their_headers_name_the_same_bytes)
{
    RIG(apart, gather_by_header(5, 2));
    RIG(one_bd, gather_by_header(4, 2));
    RIG(overlapping, gather_by_header(5, 1));
    expect_proved(apart, VERDICT_OK);
    assert_contains(expect_race(one_bd, FINDING_DATA_RACE, 0)->hint, "out_of_order_id");
    expect_race(overlapping, FINDING_DATA_RACE, 0);
}

enum { AHEAD = 20 }; /* more packets than fit behind the arbiters */
enum packets_ahead { FOR_THE_DRAIN, FOR_ANOTHER };

/* One shim sends packets of `words`, the last of them to the drain. Only once they have all gone
 * does another shim send one there. */
static struct rig *senders_in_turn(enum packets_ahead ahead, uint32_t words, bool awaits_arrival)
{
    struct rig *rig = rig_with_args();
    actor_id second = SENDER(TILE(1, 0), 0);
    uint32_t first_words = ahead == FOR_THE_DRAIN ? (AHEAD + 1) * words : words;
    rig_route(rig, SHIM_OUT, SHIM_IN, ROUTE(.packet = true, .packet_id = 0));
    rig_route(rig, second, SHIM_IN, ROUTE(.packet = true, .packet_id = 1));
    if (ahead == FOR_ANOTHER)
        rig_route(rig, SHIM_OUT, MEM_IN,
                  ROUTE(.packet = true, .packet_id = 2, .keeps_header = true, .arbiter = 1));
    rig_sequence(rig);
    if (ahead == FOR_ANOTHER)
        rig_task(rig, MEM_IN, 0, BD(.length = AHEAD * (words + 1)), 0);
    rig_task(rig, SHIM_IN, 2, BD(.arg = OUTPUT, .length = first_words), QUEUE_TOKEN);
    rig_task(rig, SHIM_IN, 3, BD(.arg = OUTPUT, .address = (int32_t)first_words, .length = 2), 0);
    rig_bd(rig, SHIM, 0,
           BD(.length = words, .packet = true, .packet_id = ahead == FOR_ANOTHER ? 2 : 0));
    rig_push(rig, SHIM_OUT, 0, AHEAD, 0);
    rig_task(rig, SHIM_OUT, 1, BD(.address = 50, .length = words, .packet = true), 0);
    rig_await_idle(rig, SHIM_OUT);
    if (awaits_arrival)
        rig_sync(rig, SHIM_IN);
    rig_task(rig, second, 0, BD(.address = 100, .length = 2, .packet = true, .packet_id = 1), 0);
    if (!awaits_arrival)
        rig_sync(rig, SHIM_IN);
    rig_await_idle(rig, SHIM_IN);
    return rig;
}

TEST(a_packet_that_has_gone_can_be_overtaken_while_it_waits_behind_another)
{
    for (enum packets_ahead ahead = FOR_THE_DRAIN; ahead <= FOR_ANOTHER; ahead++) {
        RIG(fits_in_fifos, senders_in_turn(ahead, 2, false));
        RIG(too_long, senders_in_turn(ahead, 8, false));
        RIG(has_arrived, senders_in_turn(ahead, 2, true));
        const struct finding *race = expect_race(fits_in_fifos, FINDING_DATA_RACE, 0);
        assert_contains(race->notes.items[0].message, ahead == FOR_THE_DRAIN
                                                          ? "one that shim 0,0 S2MM 0"
                                                          : "one that mem 0,1 S2MM 0");
        expect_proved(too_long, VERDICT_OK);
        expect_proved(has_arrived, VERDICT_OK);
    }
}

/* A mem tile passes four objects through one buffer, whose lock says it has `room` for more. */
static struct rig *relay(unsigned room)
{
    struct rig *rig = rig_with_route(SHIM_OUT, MEM_IN);
    lock_id empty = tile_lock(MEM, 0), full = tile_lock(MEM, 1);
    rig_route(rig, MEM_OUT, SHIM_IN, ROUTE(.lane = 0));
    rig_set_lock(rig, empty, room);
    rig_task(rig, MEM_IN, 0, BD(.length = 16, .acquire = {1, empty}, .release = {1, full}, THEN(0)),
             0);
    rig_task(rig, MEM_OUT, 1,
             BD(.length = 16, .acquire = {1, full}, .release = {1, empty}, THEN(1)), 0);
    rig_sequence(rig);
    rig_task(rig, SHIM_OUT, 0, BD(.length = 64), 0);
    rig_collect(rig, 64);
    return rig;
}

TEST(locks_order_a_ring_only_if_they_count_its_objects)
{
    RIG(right, relay(1));
    RIG(wrong, relay(2));
    expect_proved(right, VERDICT_OK);
    expect_race(wrong, FINDING_DATA_RACE, 0);
}

TEST(the_controllers_writes_race_with_a_reader_that_is_not_awaited)
{
    for (int awaited = 0; awaited < 2; awaited++) {
        RIG(rig, rig_with_route(MEM_OUT, SHIM_IN));
        rig_sequence(rig);
        rig_fill(rig, MEM, 0, 4, 100);
        rig_task(rig, MEM_OUT, 0, BD(.length = 4), 0);
        if (awaited)
            rig_await_idle(rig, MEM_OUT);
        rig_fill(rig, MEM, 3, 1, 200);
        rig_collect(rig, 4);
        if (awaited)
            expect_proved(rig, VERDICT_OK);
        else
            expect_race(rig, FINDING_DATA_RACE, 0);
    }
}
