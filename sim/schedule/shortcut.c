#include "sim/schedule/shortcut.h"

#include "sim/schedule/machine_map.h"
#include "sim/schedule/snapshot.h"

#include <string.h>

enum {
    WARM_UP = 4000,      /* work before the first checkpoint: a short run never pays for one */
    WORDS_PER_WORK = 10, /* of a snapshot, for the time that one step takes */
    ALLOWANCE = 150,     /* checkpoints that are risked before any has paid off */
    MOST_BYTES = 24 << 20,
    BUCKETS = 1024,
    LEAST_LAPS = 2,
};

/* A countdown must be from `least` to `least` + `range`, and changes by `change`. */
struct guard {
    uint64_t least, range, change;
    size_t index;
};

struct leg {
    struct node *to;
    struct leg *other; /* from the same node, for other counts */
    ticks duration;
    uint64_t work;
    uint64_t uses;         /* in the skip that is being worked out */
    uint64_t streak, laps; /* how often it has really run since that streak of legs began */
    uint32_t *tallies;
    size_t guard_count;
    struct guard guards[];
};

struct node {
    struct node *same_bucket;
    struct leg *legs;
    uint64_t hash;
    uint64_t words[];
};

struct memo {
    struct arena arena;
    struct state_map map;
    uint64_t epoch;
    ticks span;
    size_t words;
    struct node *buckets[BUCKETS], *spare;
    VEC(struct leg *) used;
    struct guard *guards; /* scratch */
    uint64_t *counts, *lap_counts;
    uint64_t streak;

    /* Where the leg in progress began; `from` is NULL if it is not one. */
    struct node *from;
    ticks began;
    uint64_t work, novelty, *tallies;
};

struct shortcut shortcut_create(struct machine *machine, bool usable,
                                void (*map_more)(void *context, struct state_map *map),
                                void *context)
{
    usable &= !machine->options->every_step && !machine->with_data &&
              !machine->options->hold_count && !machine->options->jitter;
    return (struct shortcut){.machine = machine,
                             .map_more = map_more,
                             .context = context,
                             .whole_cycles = machine->on_demand,
                             .wakes_at = usable ? machine->work + WARM_UP : UINT64_MAX};
}

void shortcut_free(struct shortcut *shortcut)
{
    if (shortcut->memo)
        arena_free(&shortcut->memo->arena);
    g_free(shortcut->memo);
    shortcut->memo = NULL;
}

void shortcut_interrupt(struct shortcut *shortcut)
{
    if (shortcut->memo)
        shortcut->memo->from = NULL;
}

static void start_memo(struct shortcut *shortcut)
{
    bool was_asleep = !shortcut->memo;
    shortcut_free(shortcut);
    struct memo *memo = shortcut->memo = g_new0(struct memo, 1);
    struct state_map *map = &memo->map;
    map->arena = &memo->arena;
    machine_map(shortcut->machine, map);
    shortcut->map_more(shortcut->context, map);
    if (shortcut->whole_cycles)
        map->times.count = map->tallies.count = 0;
    memo->epoch = shortcut->machine->epoch;
    memo->span = machine_memory_span(shortcut->machine);
    memo->words = snapshot_words(map);
    memo->guards = ARENA_ARRAY(map->arena, struct guard, map->countdowns.count);
    memo->counts = ARENA_ARRAY(map->arena, uint64_t, map->countdowns.count);
    memo->lap_counts = ARENA_ARRAY(map->arena, uint64_t, map->countdowns.count);
    memo->tallies = ARENA_ARRAY(map->arena, uint64_t, map->tallies.count);
    shortcut->cost = (memo->words + map->tallies.count) / WORDS_PER_WORK + 1;
    if (was_asleep)
        shortcut->credit = (int64_t)(ALLOWANCE * shortcut->cost + shortcut->machine->work / 8);
    shortcut->credit -= (int64_t)(4 * shortcut->cost);
}

/* NULL if the state cannot be kept. */
static struct node *find_node(struct memo *memo, ticks now)
{
    size_t bytes = memo->words * sizeof(uint64_t);
    if (!memo->spare)
        memo->spare = arena_alloc(&memo->arena, sizeof *memo->spare + bytes);
    struct node *node = memo->spare;
    if (!snapshot_take(&memo->map, now, memo->span, node->words))
        return NULL;
    node->hash = snapshot_hash(node->words, memo->words);
    struct node **bucket = &memo->buckets[node->hash % BUCKETS];
    for (struct node *known = *bucket; known; known = known->same_bucket)
        if (known->hash == node->hash && memcmp(known->words, node->words, bytes) == 0)
            return known;
    memo->spare = NULL;
    node->same_bucket = *bucket;
    return *bucket = node;
}

static uint64_t novelty_of(const struct state_map *map)
{
    uint64_t sum = 0;
    VEC_FOR (novelty, map->novelties)
        sum += **novelty;
    return sum;
}

static bool leg_applies(const struct leg *leg, const uint64_t *counts)
{
    for (const struct guard *guard = leg->guards; guard < leg->guards + leg->guard_count; guard++)
        if (counts[guard->index] - guard->least > guard->range)
            return false;
    return true;
}

static struct leg *leg_from(const struct node *node, const uint64_t *counts)
{
    struct leg *leg = node->legs;
    while (leg && !leg_applies(leg, counts))
        leg = leg->other;
    return leg;
}

static size_t make_guards(struct memo *memo)
{
    size_t count = 0;
    for (size_t i = 0; i < memo->map.countdowns.count; i++) {
        const struct countdown *countdown = &memo->map.countdowns.items[i];
        uint64_t before = memo->counts[i], after = *countdown->count;
        uint64_t margin = countdown->margin + *countdown->reserved;
        bool reloaded = countdown->reloads && (*countdown->reloads & countdown->reload_bit);
        if (before == after && !reloaded && !countdown->read_anyway)
            continue;
        bool is_free = !reloaded && after <= before && after >= margin && before <= INT64_MAX;
        uint64_t least = is_free ? before - after + margin : before;
        memo->guards[count++] =
            (struct guard){least, is_free ? INT64_MAX - least : 0, after - before, i};
    }
    return count;
}

static struct leg *add_leg(struct memo *memo, struct node *to, ticks now, uint64_t work)
{
    uint32_t *tallies = ARENA_ARRAY(&memo->arena, uint32_t, memo->map.tallies.count);
    for (size_t i = 0; i < memo->map.tallies.count; i++) {
        uint64_t added = *memo->map.tallies.items[i] - memo->tallies[i];
        if (added > UINT32_MAX)
            return NULL;
        tallies[i] = (uint32_t)added;
    }
    size_t guards = make_guards(memo);
    struct leg *leg = arena_alloc(&memo->arena, sizeof *leg + guards * sizeof *leg->guards);
    *leg = (struct leg){.to = to,
                        .duration = now - memo->began,
                        .work = work - memo->work,
                        .tallies = tallies,
                        .guard_count = guards};
    memcpy(leg->guards, memo->guards, guards * sizeof *leg->guards);
    /* The first leg found is most often the one that stays in its loop. */
    struct leg **last = &memo->from->legs;
    while (*last)
        last = &(*last)->other;
    return *last = leg;
}

static void end_leg(struct memo *memo, struct node *to, ticks now, uint64_t work)
{
    struct leg *leg = NULL;
    if (memo->from && to && memo->novelty == novelty_of(&memo->map)) {
        leg = leg_from(memo->from, memo->counts);
        g_assert(!leg || leg->to == to); /* else the map has left out something that matters */
        leg = leg ? leg : add_leg(memo, to, now, work);
    }
    if (!leg) {
        memo->streak++;
        return;
    }
    leg->laps = leg->streak == memo->streak ? leg->laps + 1 : 1;
    leg->streak = memo->streak;
}

static void begin_leg(struct memo *memo, struct node *from, ticks now, uint64_t work)
{
    memo->from = from;
    memo->began = now;
    memo->work = work;
    memo->novelty = novelty_of(&memo->map);
    for (size_t i = 0, count = memo->map.tallies.count; i < count; i++)
        memo->tallies[i] = *memo->map.tallies.items[i];
    VEC_FOR (countdown, memo->map.countdowns)
        if (countdown->reloads)
            *countdown->reloads = 0;
}

static void count_down(const struct leg *leg, uint64_t *counts)
{
    for (const struct guard *guard = leg->guards, *end = guard + leg->guard_count; guard < end;
         guard++)
        counts[guard->index] += guard->change;
}

/* Returns the work skipped. */
static uint64_t follow_legs(struct memo *memo, struct node **node, ticks *now, ticks until,
                            uint64_t budget)
{
    uint64_t work = 0;
    for (struct leg *leg; (leg = leg_from(*node, memo->counts)) && *now + leg->duration <= until &&
                          work + leg->work < budget;) {
        if (leg->uses++ == 0)
            *VEC_ADD(&memo->arena, memo->used) = leg;
        count_down(leg, memo->counts);
        *now += leg->duration;
        work += leg->work;
        *node = leg->to;
    }
    if (!work)
        return 0;
    snapshot_restore(&memo->map, *now, memo->span, (*node)->words);
    memset(memo->tallies, 0, memo->map.tallies.count * sizeof *memo->tallies);
    for (; memo->used.count; memo->used.count--) {
        struct leg *leg = memo->used.items[memo->used.count - 1];
        uint64_t uses = leg->uses, *sums = memo->tallies;
        for (size_t i = 0, count = memo->map.tallies.count; i < count; i++)
            sums[i] += uses * leg->tallies[i];
        leg->uses = 0;
    }
    for (size_t i = 0; i < memo->map.tallies.count; i++)
        *memo->map.tallies.items[i] += memo->tallies[i];
    return work;
}

static uint64_t follow_cycles(struct memo *memo, const struct node *start, uint64_t budget)
{
    size_t bytes = memo->map.countdowns.count * sizeof *memo->counts;
    uint64_t work = 0, lap_work = 0;
    memcpy(memo->lap_counts, memo->counts, bytes);
    const struct node *node = start;
    for (const struct leg *leg; (leg = leg_from(node, memo->lap_counts)) &&
                                leg->streak == memo->streak && leg->laps >= LEAST_LAPS &&
                                lap_work < budget;) {
        count_down(leg, memo->lap_counts);
        lap_work += leg->work;
        node = leg->to;
        if (node == start) {
            memcpy(memo->counts, memo->lap_counts, bytes);
            work = lap_work;
        }
    }
    return work;
}

bool shortcut_take(struct shortcut *shortcut, ticks *now, ticks until, uint64_t work)
{
    struct machine *machine = shortcut->machine;
    if (!shortcut->memo || shortcut->memo->epoch != machine->epoch ||
        shortcut->memo->arena.total > MOST_BYTES)
        start_memo(shortcut);
    struct memo *memo = shortcut->memo;
    struct node *node = find_node(memo, *now);
    end_leg(memo, node, *now, machine->work);
    for (size_t i = 0; i < memo->map.countdowns.count; i++)
        memo->counts[i] = *memo->map.countdowns.items[i].count;
    uint64_t budget = work - MIN(work, machine->work);
    uint64_t skipped = !node                    ? 0
                       : shortcut->whole_cycles ? follow_cycles(memo, node, budget)
                                                : follow_legs(memo, &node, now, until, budget);
    for (size_t i = 0; skipped && i < memo->map.countdowns.count; i++)
        *memo->map.countdowns.items[i].count = memo->counts[i];
    machine->work += skipped;
    machine->work_skipped += skipped;
    begin_leg(memo, node, *now, machine->work);
    shortcut->credit += (int64_t)skipped - (int64_t)shortcut->cost;
    if (shortcut->credit < 0) {
        shortcut_free(shortcut);
        shortcut->wakes_at = 3 * machine->work;
    }
    return skipped > 0;
}
