/* The clock: in each cycle, each mover whose turn has come takes one step if it can. */
#include "tests/oracle/clocked.h"

enum { ENDLESS_STEPS = 200000 }; /* far more than any generated design that ends */

/* Of one channel or core. */
struct progress {
    int64_t loads, acquires, words;
};

struct clocked {
    struct plain plain;
    struct plain_state state;
    struct plain_record record;
    struct rng rng;
    unsigned period[PLAIN_MOVERS], busy[PLAIN_MOVERS];
    unsigned wake;    /* cycles between two looks of a waiting controller */
    unsigned laggard; /* the mover that steps only while the others rest; 0: none */
    bool stalls;
    struct progress *allowed; /* by actor; NULL: there is no limit */
    uint32_t errors, steps;
};

/* What the mover's next step would use up, or NULL. */
static int64_t *allowance(struct clocked *run, unsigned mover)
{
    unsigned first_channel = plain_mover_count(&run->plain) - run->plain.channel_count;
    const struct rig *rig = run->plain.rig;
    if (run->allowed && mover > 0 && mover <= rig->scripts.count) {
        const struct script *script = &rig->scripts.items[mover - 1];
        bool acquires = script->ops[run->state.cores[mover - 1].op].kind == SCRIPT_ACQUIRE;
        return acquires ? &run->allowed[core_actor(script->tile)].acquires : NULL;
    }
    if (!run->allowed || mover < first_channel)
        return NULL;
    actor_id actor = run->plain.channels[mover - first_channel];
    const struct plain_channel *channel = &run->state.channels[mover - first_channel];
    const struct tile_spec *spec = device_tile(rig->program.device, actor_tile(actor).row);
    bool is_empty = channel->phase == PHASE_MOVE &&
                    !bd_get(spec, run->plain.versions[channel->loaded].words, BD_LENGTH);
    return channel->phase == PHASE_LOAD      ? &run->allowed[actor].loads
           : channel->phase == PHASE_ACQUIRE ? &run->allowed[actor].acquires
           : is_empty                        ? NULL
                                             : &run->allowed[actor].words;
}

static bool take_step(struct clocked *run, unsigned mover)
{
    struct plain_effect effect;
    int64_t *left = allowance(run, mover);
    if (run->errors || run->steps == ENDLESS_STEPS || (left && *left <= 0) ||
        !plain_step(&run->plain, &run->state, mover, &effect))
        return false;
    if (left)
        --*left;
    run->steps++;
    run->errors = effect.errors;
    run->busy[mover] = run->period[mover];
    if (run->stalls && rng_below(&run->rng, 16) == 0)
        run->busy[mover] += rng_below(&run->rng, 64);
    return true;
}

/* Returns false if the mover only waited. */
static bool tick(struct clocked *run, unsigned mover)
{
    if (run->busy[mover] == 0)
        return take_step(run, mover);
    run->busy[mover]--;
    return true;
}

/* Who goes first within a cycle changes, so that ties fall either way. */
static bool tick_array(struct clocked *run)
{
    unsigned count = plain_mover_count(&run->plain) - 1;
    unsigned first = run->wake ? rng_below(&run->rng, count) : 0;
    bool active = false;
    for (unsigned i = 0; i < count; i++) {
        unsigned mover = 1 + (first + i) % count;
        active |= mover != run->laggard && tick(run, mover);
    }
    return active || (run->laggard && run->laggard <= count && tick(run, run->laggard));
}

static void come_to_rest(struct clocked *run)
{
    while (tick_array(run)) {
    }
}

/* Returns false if it found that it has to wait. It then looks again after a while. */
static bool tick_controller(struct clocked *run, enum pace pace)
{
    uint8_t dispatch = run->state.dispatch;
    if (run->busy[0]) {
        run->busy[0]--;
        return true;
    }
    bool moved = false;
    while (run->state.dispatch == dispatch && take_step(run, 0)) {
        if (pace != PACE_FREE)
            return true;
        moved = true;
    }
    run->busy[0] = run->wake;
    return moved;
}

static void run_dispatch(struct clocked *run, enum pace pace)
{
    uint8_t dispatch = run->state.dispatch;
    run->busy[0] = 0;
    for (bool active = true; active && run->state.dispatch == dispatch;) {
        if (pace == PACE_SLOW)
            come_to_rest(run);
        active = tick_array(run);
        if (!active)
            run->busy[0] = 0;
        active |= tick_controller(run, pace);
    }
    if (!run->errors && run->state.dispatch == dispatch)
        run->errors = KIND_BIT(FINDING_DEADLOCK);
    come_to_rest(run);
}

static uint64_t argument_bytes(const struct plain *plain)
{
    uint64_t bytes = 0;
    for (unsigned arg = 0; arg < plain->rig->program.args.count; arg++)
        for (uint32_t word = 0; word < plain->rig->program.args.items[arg].bytes / 4; word++)
            bytes = outcome_add_word(bytes, plain_load(plain, PLAIN_HOST + arg, word));
    return bytes;
}

static void run_dispatch_in_step(struct clocked *run, const struct event **next,
                                 const struct event *end, struct progress *allowed)
{
    uint8_t dispatch = run->state.dispatch;
    run->allowed = allowed;
    for (; *next < end && run->state.dispatch == dispatch; ++*next) {
        const struct event *event = *next;
        struct progress *progress = &allowed[event->actor];
        if (event->kind == EV_ACQUIRE)
            come_to_rest(run);
        progress->loads += event->kind == EV_BD_LOAD;
        progress->acquires += event->kind == EV_ACQUIRE;
        progress->words += event->kind == EV_MOVE ? event->value : 0;
        if (event->kind != EV_INSN_END)
            continue;
        come_to_rest(run);
        if (!take_step(run, 0))
            break;
    }
    if (run->state.dispatch != dispatch && run->state.dispatch < run->plain.rig->options.dispatches)
        return;
    run->allowed = NULL;
    if (run->state.dispatch == dispatch)
        run_dispatch(run, PACE_SLOW);
    come_to_rest(run);
}

static struct outcome run_plain(const struct rig *rig, enum pace pace, uint64_t seed,
                                unsigned laggard, struct progress *allowed)
{
    static const unsigned periods[] = {0, 0, 0, 0, 0, 1, 2, 5, 12, 40, 40, 300};
    g_autofree struct clocked *run = g_new0(struct clocked, 1);
    g_autoptr(GHashTable) memory = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const struct event *next = rig->events.items;
    struct outcome outcome = {0};
    run->record.memory = memory;
    run->rng.state = seed;
    run->stalls = seed % 2;
    run->wake = seed % 3 ? rng_below(&run->rng, 1000) : 0;
    run->laggard = laggard;
    run->allowed = allowed;
    for (unsigned mover = 0; seed && mover < PLAIN_MOVERS; mover++)
        run->period[mover] = periods[rng_below(&run->rng, G_N_ELEMENTS(periods))];
    plain_start(&run->plain, rig, &run->record, &run->state);
    come_to_rest(run);
    for (unsigned dispatch = 0; dispatch < rig->options.dispatches && !run->errors; dispatch++) {
        if (allowed)
            run_dispatch_in_step(run, &next, rig->events.items + rig->events.count, allowed);
        else
            run_dispatch(run, pace);
        if (dispatch == 0 && !run->errors) {
            outcome.bytes = argument_bytes(&run->plain);
            outcome.tile_bytes = plain_tile_bytes(&run->plain);
        }
    }
    outcome.errors = run->steps == ENDLESS_STEPS ? KIND_BIT(FINDING_LIMIT) : run->errors;
    outcome.order = outcome_order(run->record.history);
    return outcome;
}

struct outcome run_clocked(const struct rig *rig, enum pace pace, uint64_t seed)
{
    return run_plain(rig, pace, seed, 0, NULL);
}

struct outcome run_with_laggard(const struct rig *rig, enum pace pace, unsigned mover)
{
    return run_plain(rig, pace, 0, mover, NULL);
}

struct outcome run_in_step(const struct rig *rig)
{
    g_autofree struct progress *allowed = g_new0(struct progress, ACTOR_LIMIT);
    return run_plain(rig, PACE_SLOW, 0, 0, allowed);
}
