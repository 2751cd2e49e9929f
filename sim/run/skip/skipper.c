#include "sim/run/skip/skipper.h"

#include "sim/run/skip/routine.h"
#include "sim/run/skip/snapshot.h"

#include <string.h>

enum {
    WARM_UP = 4000,        /* work before the first checkpoint: a short run never pays for one */
    WORDS_PER_WORK = 10,   /* of a snapshot, for the time that one step takes */
    ALLOWANCE = 150,       /* checkpoints that are risked before any has paid off: two GEMM tiles */
    MAP_COST = 4,          /* of making a map, in checkpoints */
    MOST_BYTES = 24 << 20, /* more states than fit in the cache are slower to look up than to run */
    BUCKETS = 1024,        /* about as many as the states of a whole array that fit in MOST_BYTES */
};

/* A countdown must be from `least` to `least` + `range`, and changes by `change`. */
struct countdown_guard {
    uint64_t least, range, change;
    size_t index;
};

struct transition {
    struct known_state *to;
    struct transition *other; /* from the same state, for other counts */
    ticks duration;
    uint64_t work;
    uint64_t uses;         /* in the skip that is being worked out */
    uint64_t streak, laps; /* how often it has really run since that streak of transitions began */
    unsigned distance_to_next; /* the fewest checkpoints from its end to another; 0: unknown */
    uint32_t *added;
    size_t guard_count;
    struct countdown_guard guards[];
};

struct known_state {
    struct known_state *same_bucket;
    struct transition *transitions;
    uint64_t hash;
    uintptr_t
        lap; /* the sum of the transitions of a cycle from here that has been run twice over */
    uint64_t words[];
};

struct skip_memo {
    struct arena arena;
    struct state_map map;
    uint64_t *setup;   /* the values of the map's, when it was made */
    uint8_t *routines; /* the same */
    ticks span;        /* the age beyond which a time can no longer change any other */
    size_t words;
    struct known_state *buckets[BUCKETS], *spare;
    VEC(struct transition *) used;
    struct countdown_guard *guards; /* scratch */
    uint64_t *left, *lap_left;      /* the values of the countdowns */
    uint64_t streak;

    struct transition *last; /* that was run or skipped */
    unsigned since_last;     /* checkpoints that have been due since its end */

    /* Where the transition in progress began; `from` is NULL if it is not one. */
    struct known_state *from;
    ticks began;
    uint64_t work, new_steps, *added;
};

struct skipper skipper_create(struct machine *machine, bool whole_cycles,
                              void (*map_more)(void *context, struct state_map *map), void *context)
{
    const struct sim_options *options = machine->options;
    bool usable = !options->every_step && !machine->with_data && !options->hold_count &&
                  !options->jitter && (whole_cycles || !(machine->wants & STEADY_EVENTS));
    uint64_t warm_up = options->skips_eagerly ? 0 : WARM_UP;
    return (struct skipper){.machine = machine,
                            .map_more = map_more,
                            .context = context,
                            .whole_cycles = whole_cycles,
                            .wakes_at = usable ? machine->work + warm_up : UINT64_MAX};
}

void skipper_free(struct skipper *skipper)
{
    if (skipper->memo)
        arena_free(&skipper->memo->arena);
    g_free(skipper->memo);
    skipper->memo = NULL;
}

void skipper_interrupt(struct skipper *skipper)
{
    if (skipper->memo)
        skipper->memo->from = NULL;
}

static void start_memo(struct skipper *skipper)
{
    struct machine *machine = skipper->machine;
    bool was_asleep = !skipper->memo;
    skipper_free(skipper);
    struct skip_memo *memo = skipper->memo = g_new0(struct skip_memo, 1);
    struct state_map *map = &memo->map;
    map->arena = &memo->arena;
    routine_map(machine, map);
    skipper->map_more(skipper->context, map);
    if (skipper->whole_cycles)
        map->clocks.count = map->counts.count = 0;
    memo->routines = routine_list(machine, map->arena);
    memo->setup = ARENA_ARRAY(map->arena, uint64_t, map->setup.count);
    for (size_t i = 0; i < map->setup.count; i++)
        memcpy(&memo->setup[i], map->setup.items[i], sizeof *memo->setup);
    memo->span = 2 * machine_lateness(machine) + machine->cost.lock_wake + machine->longest_latency;
    memo->words = snapshot_words(map);
    memo->guards = ARENA_ARRAY(map->arena, struct countdown_guard, map->countdowns.count);
    memo->left = ARENA_ARRAY(map->arena, uint64_t, map->countdowns.count);
    memo->lap_left = ARENA_ARRAY(map->arena, uint64_t, map->countdowns.count);
    memo->added = ARENA_ARRAY(map->arena, uint64_t, map->counts.count);
    skipper->cost = (memo->words + map->counts.count) / WORDS_PER_WORK + 1;
    if (was_asleep)
        skipper->credit = (int64_t)(ALLOWANCE * skipper->cost + machine->work / 8);
    skipper->credit -= (int64_t)(MAP_COST * skipper->cost);
}

/* NULL if the state cannot be kept. */
static struct known_state *find_state(struct skip_memo *memo, ticks now)
{
    size_t bytes = memo->words * sizeof(uint64_t);
    if (!memo->spare)
        memo->spare = arena_alloc(&memo->arena, sizeof *memo->spare + bytes);
    struct known_state *state = memo->spare;
    if (!snapshot_take(&memo->map, now, memo->span, state->words))
        return NULL;
    state->hash = snapshot_hash(state->words, memo->words);
    struct known_state **bucket = &memo->buckets[state->hash % BUCKETS];
    for (struct known_state *known = *bucket; known; known = known->same_bucket)
        if (known->hash == state->hash && memcmp(known->words, state->words, bytes) == 0)
            return known;
    memo->spare = NULL;
    state->same_bucket = *bucket;
    return *bucket = state;
}

static uint64_t count_new_steps(const struct state_map *map)
{
    uint64_t sum = 0;
    VEC_FOR (count, map->still)
        sum += **count;
    return sum;
}

/* A stretch with a new step in it is no transition, and may have changed what the others rest on.
 */
static bool still_holds(struct skip_memo *memo, const struct machine *machine)
{
    if (memo->from && memo->new_steps == count_new_steps(&memo->map))
        return true;
    memo->from = NULL;
    return snapshot_has_setup(&memo->map, memo->setup) &&
           routine_is_unchanged(machine, memo->routines);
}

static bool transition_applies(const struct transition *transition, const uint64_t *counts)
{
    for (const struct countdown_guard *guard = transition->guards;
         guard < transition->guards + transition->guard_count; guard++)
        if (counts[guard->index] - guard->least > guard->range)
            return false;
    return true;
}

static struct transition *transition_from(const struct known_state *state, const uint64_t *counts)
{
    struct transition *transition = state->transitions;
    while (transition && !transition_applies(transition, counts))
        transition = transition->other;
    return transition;
}

static size_t make_guards(struct skip_memo *memo)
{
    size_t count = 0;
    for (size_t i = 0; i < memo->map.countdowns.count; i++) {
        const struct countdown *countdown = &memo->map.countdowns.items[i];
        uint64_t before = memo->left[i], after = *countdown->count;
        uint64_t margin = countdown->margin + (countdown->reserved ? *countdown->reserved : 0);
        if (countdown->owed.high)
            margin += *countdown->owed.high - *countdown->owed.low;
        bool reloaded = countdown->reloads && (*countdown->reloads & countdown->reload_bit);
        if (before == after && !reloaded && !countdown->read_anyway)
            continue;
        bool is_free = !reloaded && after <= before && after >= margin && before <= INT64_MAX;
        uint64_t least = is_free ? before - after + margin : before;
        memo->guards[count++] =
            (struct countdown_guard){least, is_free ? INT64_MAX - least : 0, after - before, i};
    }
    return count;
}

static struct transition *add_transition(struct skip_memo *memo, struct known_state *to, ticks now,
                                         uint64_t work)
{
    uint32_t *added = ARENA_ARRAY(&memo->arena, uint32_t, memo->map.counts.count);
    for (size_t i = 0; i < memo->map.counts.count; i++) {
        uint64_t rise = *memo->map.counts.items[i] - memo->added[i];
        if (rise > UINT32_MAX)
            return NULL;
        added[i] = (uint32_t)rise;
    }
    size_t guards = make_guards(memo);
    struct transition *transition =
        arena_alloc(&memo->arena, sizeof *transition + guards * sizeof *transition->guards);
    *transition = (struct transition){.to = to,
                                      .duration = now - memo->began,
                                      .work = work - memo->work,
                                      .added = added,
                                      .guard_count = guards};
    memcpy(transition->guards, memo->guards, guards * sizeof *transition->guards);
    /* The first transition found is most often the one that stays in its loop. */
    struct transition **last = &memo->from->transitions;
    while (*last)
        last = &(*last)->other;
    return *last = transition;
}

static void note_transition(struct skip_memo *memo, struct transition *transition,
                            unsigned distance)
{
    struct transition *last = memo->last;
    if (last && (!last->distance_to_next || distance < last->distance_to_next))
        last->distance_to_next = MAX(distance, 1);
    memo->last = transition;
    memo->since_last = 0;
}

/* NULL if the stretch was none. */
static struct transition *end_transition(struct skip_memo *memo, struct known_state *to, ticks now,
                                         uint64_t work)
{
    struct transition *transition = NULL;
    if (memo->from && to) {
        transition = transition_from(memo->from, memo->left);
        g_assert(!transition ||
                 transition->to == to); /* else the map has left out something that matters */
        transition = transition ? transition : add_transition(memo, to, now, work);
    }
    if (!transition) {
        memo->streak++;
        return NULL;
    }
    transition->laps = transition->streak == memo->streak ? transition->laps + 1 : 1;
    transition->streak = memo->streak;
    return transition;
}

static void begin_transition(struct skip_memo *memo, struct known_state *from, ticks now,
                             uint64_t work)
{
    memo->from = from;
    memo->began = now;
    memo->work = work;
    memo->new_steps = count_new_steps(&memo->map);
    for (size_t i = 0, count = memo->map.counts.count; i < count; i++)
        memo->added[i] = *memo->map.counts.items[i];
    VEC_FOR (countdown, memo->map.countdowns)
        if (countdown->reloads)
            *countdown->reloads = 0;
}

static void count_down(const struct transition *transition, uint64_t *counts)
{
    for (const struct countdown_guard *guard = transition->guards,
                                      *end = guard + transition->guard_count;
         guard < end; guard++)
        counts[guard->index] += guard->change;
}

/* Returns the work skipped. */
static uint64_t follow_transitions(struct skip_memo *memo, struct known_state **state, ticks *now,
                                   ticks until, uint64_t budget)
{
    uint64_t work = 0;
    for (struct transition *transition; (transition = transition_from(*state, memo->left)) &&
                                        *now + transition->duration <= until &&
                                        work + transition->work < budget;) {
        if (transition->uses++ == 0)
            *VEC_ADD(&memo->arena, memo->used) = transition;
        if (!work)
            note_transition(memo, transition, memo->since_last);
        memo->last = transition;
        count_down(transition, memo->left);
        *now += transition->duration;
        work += transition->work;
        *state = transition->to;
    }
    if (!work)
        return 0;
    snapshot_restore(&memo->map, *now, memo->span, (*state)->words);
    memset(memo->added, 0, memo->map.counts.count * sizeof *memo->added);
    for (; memo->used.count; memo->used.count--) {
        struct transition *transition = memo->used.items[memo->used.count - 1];
        uint64_t uses = transition->uses, *sums = memo->added;
        for (size_t i = 0, count = memo->map.counts.count; i < count; i++)
            sums[i] += uses * transition->added[i];
        transition->uses = 0;
    }
    for (size_t i = 0; i < memo->map.counts.count; i++)
        *memo->map.counts.items[i] += memo->added[i];
    return work;
}

/* A watcher must see a lap of this streak, and at some time one lap run into the next. */
static uint64_t follow_cycles(struct skip_memo *memo, struct known_state *start, uint64_t budget)
{
    size_t bytes = memo->map.countdowns.count * sizeof *memo->left;
    uint64_t work = 0, lap_work = 0;
    uintptr_t lap = 0;
    unsigned length = 0;
    bool has_run_twice = true;
    memcpy(memo->lap_left, memo->left, bytes);
    const struct known_state *state = start;
    for (struct transition *transition; (transition = transition_from(state, memo->lap_left)) &&
                                        transition->streak == memo->streak && lap_work < budget;) {
        count_down(transition, memo->lap_left);
        lap_work += transition->work;
        lap += (uintptr_t)transition;
        has_run_twice &= transition->laps > 1;
        length++;
        state = transition->to;
        if (state != start)
            continue;
        if (!has_run_twice && lap != start->lap)
            break;
        if (!work) /* a little sooner than this lap began, in case that would have done */
            note_transition(memo, transition,
                            (memo->since_last - MIN(memo->since_last, length)) * 3 / 4);
        memcpy(memo->left, memo->lap_left, bytes);
        work = lap_work;
        start->lap = lap;
        lap = 0;
    }
    return work;
}

/* New steps mostly come in the same places, and a checkpoint among them is wasted. So is one that
 * is in no lap, where only laps are skipped. */
static bool is_worth_taking(struct skip_memo *memo)
{
    memo->since_last++;
    if (!memo->last || memo->since_last >= memo->last->distance_to_next)
        return true;
    memo->from = NULL;
    return false;
}

bool skipper_take(struct skipper *skipper, ticks *now, ticks until, uint64_t work)
{
    struct machine *machine = skipper->machine;
    if (skipper->memo && !is_worth_taking(skipper->memo))
        return false;
    if (!skipper->memo || skipper->memo->arena.total > MOST_BYTES ||
        !still_holds(skipper->memo, machine))
        start_memo(skipper);
    struct skip_memo *memo = skipper->memo;
    struct known_state *state = find_state(memo, *now);
    struct transition *ended = end_transition(memo, state, *now, machine->work);
    if (ended && !skipper->whole_cycles)
        note_transition(memo, ended, memo->since_last - 1);
    for (size_t i = 0; i < memo->map.countdowns.count; i++)
        memo->left[i] = *memo->map.countdowns.items[i].count;
    uint64_t budget = work - MIN(work, machine->work);
    uint64_t skipped = !state ? 0
                       : skipper->whole_cycles
                           ? follow_cycles(memo, state, budget)
                           : follow_transitions(memo, &state, now, until, budget);
    for (size_t i = 0; skipped && i < memo->map.countdowns.count; i++)
        *memo->map.countdowns.items[i].count = memo->left[i];
    machine->work += skipped;
    skipper->skipped += skipped;
    begin_transition(memo, state, *now, machine->work);
    skipper->credit += (int64_t)skipped - (int64_t)skipper->cost;
    if (skipper->credit < 0 && !machine->options->skips_eagerly) {
        skipper_free(skipper);
        skipper->wakes_at = 3 * machine->work; /* so all failed tries cost a fixed share of a run */
    }
    return skipped > 0;
}
