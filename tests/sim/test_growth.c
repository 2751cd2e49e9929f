/* Shapes that invite a cost beyond linear are proved within a step limit that only linear meets. */
#include "tests/support/rig_test.h"

enum { STAGES = 16, WORDS = 64, TRANSFERS = 2000 };

static void add_relay(struct rig *rig, struct tile tile)
{
    lock_id empty = tile_lock(tile, 0), full = tile_lock(tile, 1);
    rig_set_lock(rig, empty, 1);
    rig_task(rig, RECEIVER(tile, 0), 0,
             BD(.length = WORDS, .acquire = {1, empty}, .release = {1, full}, THEN(0)), 0);
    rig_task(rig, SENDER(tile, 0), 1,
             BD(.length = WORDS, .acquire = {1, full}, .release = {1, empty}, THEN(1)), 0);
}

TEST(a_deep_pipeline_that_runs_dry_is_a_certain_deadlock)
{
    RIG(rig, rig_with_args());
    actor_id sender = SHIM_OUT;
    for (unsigned stage = 0; stage < STAGES; stage++) {
        struct tile tile = TILE(stage % 4, 2 + stage / 4);
        rig_route(rig, sender, RECEIVER(tile, 0), ROUTE(.direct = true));
        add_relay(rig, tile);
        sender = SENDER(tile, 0);
    }
    rig_route(rig, sender, SHIM_IN, ROUTE(.direct = true));
    rig_sequence(rig);
    rig_task(rig, SHIM_OUT, 0, BD(.arg = INPUT, .length = WORDS), 0);
    rig_collect(rig, 2 * WORDS);
    rig->options.max_steps = 20000;
    expect_proved(rig, VERDICT_FAULT);
    assert_non_null(rig_finding(rig, FINDING_DEADLOCK, SEVERITY_ERROR));
}

static void copy(struct rig *rig, unsigned to, uint32_t first, uint32_t words)
{
    rig_task(rig, SHIM_OUT, 0, BD(.arg = to - 1, .length = words), 0);
    rig_task(rig, SHIM_IN, 1, BD(.arg = to, .address = (int32_t)first, .length = words),
             QUEUE_TOKEN);
    rig_sync(rig, SHIM_IN);
}

TEST(one_wide_transfer_does_not_slow_the_narrow_ones_after_it)
{
    RIG(rig, rig_loopback());
    rig_arg(rig, TRANSFERS, 0);
    unsigned target = rig_arg(rig, TRANSFERS, 0);
    copy(rig, target, 0, TRANSFERS);
    for (uint32_t word = 0; word < TRANSFERS; word++)
        copy(rig, target, word, 1);
    rig->options.max_steps = UINT64_C(300) * TRANSFERS;
    expect_proved(rig, VERDICT_OK);
}

/* Two columns take turns to write strips of one matrix, so each transfer's range meets all others.
 * With a `pitch` of 1 they overlap too. The last two may be left to write the same strip at once.
 */
static struct rig *strips(uint32_t pitch, bool awaits_all)
{
    struct rig *rig = rig_with_route(SHIM_OUT, SHIM_IN);
    rig_route(rig, SENDER(TILE(1, 0), 0), RECEIVER(TILE(1, 0), 0), ROUTE(.lane = 0));
    rig_token_route(rig, RECEIVER(TILE(1, 0), 0));
    rig_sequence(rig);
    unsigned matrix = rig_arg(rig, 4 * TRANSFERS, 0);
    for (uint32_t strip = 0; strip < TRANSFERS; strip++) {
        struct tile shim = TILE(strip % 2, 0);
        uint32_t first = pitch == 1 ? strip % 50 : MIN(strip, TRANSFERS - 2),
                 words = pitch == 1 ? 50 + strip / 50 : 4;
        rig_task(rig, SENDER(shim, 0), 0, BD(.arg = INPUT, .length = words), 0);
        rig_task(rig, RECEIVER(shim, 0), 1,
                 BD(.arg = matrix, .address = (int32_t)first, .length = words, .step = {pitch}),
                 QUEUE_TOKEN);
        if (strip + 2 != TRANSFERS || awaits_all)
            rig_sync(rig, RECEIVER(shim, 0));
    }
    if (!awaits_all)
        rig_sync(rig, SHIM_IN);
    rig->options.max_steps = UINT64_C(500) * TRANSFERS;
    return rig;
}

TEST(host_transfers_that_are_over_do_not_slow_later_ones)
{
    for (uint32_t pitch = 1; pitch <= TRANSFERS; pitch *= TRANSFERS) {
        RIG(sound, strips(pitch, true));
        RIG(racy, strips(pitch, false));
        expect_proved(sound, VERDICT_OK);
        expect_race(racy, FINDING_DATA_RACE, 0);
    }
}
