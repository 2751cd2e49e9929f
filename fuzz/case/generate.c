/* Draws the features of a case, and its design. */
#include "fuzz/case/generate.h"

#include <glib.h>

/* Each row has a channel for every stream. Column 0 is favoured, so that ends share their BDs. */
static struct case_end draw_end(const struct fuzz_case *c, struct dice *dice, unsigned row,
                                enum direction direction)
{
    struct case_end at;
    do
        at = (struct case_end){{one_in(dice, 3), (uint8_t)row},
                               (uint8_t)roll(dice, device_tile(c->device, row)->channels),
                               STATIC_NONE};
    while (channel_is_taken(c, at, direction) ||
           (device_tile(c->device, row)->splits_bds && at.channel % 2 && !HAS(dice, ODD_CHANNELS)));
    return at;
}

/* A tile has one static program at most, so that every compiler numbers its BDs alike. */
static bool may_have_program(const struct fuzz_case *c, struct tile tile)
{
    return tile.row && !tile_has_static_bds(c, tile);
}

/* One end is often an endless static program, which takes or gives all that is asked of it. */
static void draw_flow(const struct fuzz_case *c, struct dice *dice, unsigned number,
                      struct case_stream *stream)
{
    for (enum direction direction = S2MM; direction <= MM2S; direction++)
        stream->ends[direction] =
            draw_end(c, dice, SOMETIMES(dice, TILES, 2) ? 1 + one_in(dice, 3) : 0, direction);
    bool loops_back = tile_equal(stream->ends[S2MM].tile, stream->ends[MM2S].tile);
    struct case_end *end = &stream->ends[one_in(dice, 3) ? MM2S : S2MM];
    if (loops_back || one_in(dice, 4)) {
        if (loops_back || !HAS(dice, STATIC_PROGRAMS) || !may_have_program(c, end->tile))
            *end = (struct case_end){.tile = private_tile(number)};
        end->program = one_in(dice, 4) ? STATIC_DMA_LOOP : STATIC_RING;
    } else if (HAS(dice, STATIC_PROGRAMS) && c->dispatches == 1 && may_have_program(c, end->tile)) {
        end->program = STATIC_ONCE;
    }
    stream->route = ROUTE_FLOW;
    stream->packets = SOMETIMES(dice, PACKETS, 2);
}

static void draw_fifos(struct fuzz_case *c, struct dice *dice, unsigned number,
                       struct case_stream *stream)
{
    for (enum direction direction = S2MM; direction <= MM2S; direction++)
        stream->ends[direction] = draw_end(c, dice, 0, direction);
    stream->via = draw_end(c, dice, 1, S2MM);
    stream->depth = (uint8_t)(1 + roll(dice, 3));
    stream->route = ROUTE_LINK;
    if (one_in(dice, 2) && !channel_is_taken(c, stream->via, MM2S) &&
        !tile_has_program(c, stream->via.tile))
        return;
    stream->route = ROUTE_CORE;
    struct case_stream *previous = &c->streams[number - (number > 0)];
    if (previous->route == ROUTE_CORE && previous->partner == NO_STREAM && one_in(dice, 2)) {
        previous->partner = (uint8_t)number;
        stream->partner = (uint8_t)(number - 1);
        stream->via = (struct case_end){previous->via.tile, 1, STATIC_NONE};
        stream->burst = previous->burst;
    } else {
        stream->via = (struct case_end){.tile = private_tile(number)};
        stream->burst = one_in(dice, 3) ? 2 : 1;
        c->slow_cores |= one_in(dice, 2);
    }
    stream->depth = MAX(stream->depth, stream->burst);
}

static void generate_design(struct fuzz_case *c, struct dice *dice)
{
    static const uint8_t units[] = {2, 2, 4, 4, 4, 4, 8, 48};
    c->device = case_device(HAS(dice, NPU1) ? &aie2 : &aie2p);
    /* A wide pattern of short units would keep its stream's other end busy for long. */
    c->unit =
        units[HAS(dice, WIDE_PATTERNS) ? G_N_ELEMENTS(units) - 1 : roll(dice, G_N_ELEMENTS(units))];
    c->dispatches = !HAS(dice, DISPATCHES) ? 1 : one_in(dice, 8) ? 3 : 2;
    c->announced = HAS(dice, ANNOUNCED);
    c->unenforced = HAS(dice, UNENFORCED);
    c->reclaims = HAS(dice, RECLAIM);
    unsigned streams = 1 + roll(dice, CASE_STREAMS);
    for (unsigned number = 0; number < streams; number++) {
        struct case_stream stream = {.burst = 1, .partner = NO_STREAM};
        if (SOMETIMES(dice, FIFOS, 2))
            draw_fifos(c, dice, number, &stream);
        else
            draw_flow(c, dice, number, &stream);
        c->streams[number] = stream;
    }
}

static feature_set draw_features(struct dice *dice, feature_set barred, feature_set wanted)
{
#define FEATURE_SHARE(name, share) share,
    static const uint8_t shares[] = {FEATURES(FEATURE_SHARE)};
    feature_set features = wanted;
    for (unsigned feature = 0; feature < FEATURE_COUNT; feature++)
        features |= (feature_set)(roll(dice, 100) < shares[feature]) << feature;
    features &= ~barred;
    if (wanted & (FEATURE(NESTING) | FEATURE(RUN_TIME)))
        features |= FEATURE(REGIONS);
    if (!(features & FEATURE(REGIONS)))
        features &= ~FEATURE(RUN_TIME);
    if (features & FEATURE(RUN_TIME)) /* ids then come from the run-time pool */
        features &= ~(FEATURE(PINS) | FEATURE(RECLAIM) | FEATURE(CUT_TASKS));
    if (features & FEATURE(LOADS))
        features &= ~FEATURE(NPU1);
    if (features & FEATURE(DISPATCHES))
        features &= ~FEATURE(CYCLES);
    /* Only a compiler that knows of the next dispatch can answer for what these do to it. */
    if (features & FEATURE(DISPATCHES) && !(features & FEATURE(ANNOUNCED)))
        features &= ~(FEATURE(LOADS) | FEATURE(RESETS));
    return features;
}

void generate_case(struct fuzz_case *c, uint64_t seed, feature_set barred, feature_set wanted)
{
    struct dice dice = {.rng = {seed}};
    do {
        *c = (struct fuzz_case){0};
        dice.small = one_in(&dice, 3) || wanted;
        dice.features = draw_features(&dice, barred, wanted);
        if (dice.small && one_in(&dice, 12))
            dice.features |= FEATURE(TOKENLESS_AWAITS) & ~barred;
        if (dice.small && one_in(&dice, 12))
            dice.features |= FEATURE(EXTRA_FREES) & ~barred;
        if (HAS(&dice, FIFO_PROBE)) {
            *c = (struct fuzz_case){
                .device = case_device(&aie2p), .dispatches = 1, .probe = draw_probe(&dice.rng)};
            return;
        }
        generate_design(c, &dice);
    } while (!generate_sequence(c, &dice));
}
