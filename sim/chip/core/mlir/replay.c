/* Remembers the runs between actions, so that a core in a loop repeats them from a table. */
#include "model/rng.h"
#include "sim/chip/core/mlir/state.h"

enum {
    WARM_UP_RUNS = 32,  /* a core with fewer actions would never earn its table back */
    POINT_LIMIT = 2048, /* with more states than this, a core is not in a short loop */
    PATH_LIMIT = 32,    /* from one state; with more, it is counting in memory */
    POINT_VALUES = 64,  /* comparing more registers costs as much as interpreting */
    TABLE_SIZE = 128,   /* most cores have a few dozen states */
};

static struct counter_use *use_of(struct core_replay *replay, int64_t *count)
{
    struct core_path *path = &replay->path;
    for (unsigned i = 0; i < path->use_count; i++)
        if (path->uses[i].count == count)
            return &path->uses[i];
    if (path->use_count == PATH_COUNTERS) {
        replay->is_recording = false;
        return path->uses;
    }
    path->uses[path->use_count] = (struct counter_use){count, INT64_MIN, INT64_MAX, -1, 0};
    return &path->uses[path->use_count++];
}

/* Called before the counter is tested. */
void record_count(struct core_replay *replay, int64_t *count)
{
    struct counter_use *use = use_of(replay, count);
    if (use->keep) {
        use->least = (*count > 0) - use->add;
        if (*count == 0)
            use->most = use->least;
    }
    use->add -= *count > 0;
    /* A path for each length of a silent loop would make the lists long. */
    if (use->keep && use->add < -1)
        replay->is_recording = false;
}

/* Called after the counter is set. */
void record_arm(struct core_replay *replay, int64_t *count)
{
    struct counter_use *use = use_of(replay, count);
    use->keep = 0;
    use->add = *count;
}

void record_word(struct mlir_core *core, struct memory *memory, uint32_t address, bool loads)
{
    struct core_path *path = &core->replay.path;
    uint32_t *word = (uint32_t *)(void *)memory->bytes + address / 4;
    struct word_use *use = path->words;
    while (use < path->words + path->word_count && use->word != word)
        use++;
    /* A core's stack is made anew when it is loaded again. */
    const struct memory *tiles = core->environment.memories->of;
    if (use == path->words + PATH_WORDS ||
        (uintptr_t)memory - (uintptr_t)tiles >= TILE_LIMIT * sizeof *tiles) {
        core->replay.is_recording = false;
        return;
    }
    if (use == path->words + path->word_count)
        path->words[path->word_count++] =
            (struct word_use){word, &memory->known[address / 4], *word, .is_loaded = loads};
    use->after = *word;
}

/* A map goes by eight bytes, and both arrays of a tile's memory are aligned to that. */
static void note_memory(struct mlir_core *core, void *byte)
{
    uint64_t *around = (void *)((char *)byte - (uintptr_t)byte % sizeof *around);
    if (!VEC_HAS(core->replay.memory, around))
        *VEC_ADD(core->environment.arena, core->replay.memory) = around;
}

static bool is_at(const struct mlir_core *core, const struct core_point *point)
{
    if (point->next != core->next)
        return false;
    for (uint32_t i = 0; i < core->pause->value_count; i++) {
        const struct core_value *value = &core->registers[core->pause->registers[i]];
        if (value->number != point->values[i].number || value->cause != point->values[i].cause)
            return false;
    }
    return true;
}

static struct core_point *current_point(struct mlir_core *core)
{
    struct core_replay *replay = &core->replay;
    struct arena *arena = core->environment.arena;
    const struct core_pause *pause = core->pause;
    if (!replay->table)
        replay->table = ARENA_ARRAY(arena, struct core_point *, TABLE_SIZE);
    uint64_t hash = pause->id;
    for (uint32_t i = 0; i < pause->value_count; i++)
        hash = hash * 1021 + (uint64_t)core->registers[pause->registers[i]].number;
    struct core_point **slot = &replay->table[hash_mix(hash, 0) % TABLE_SIZE], *point = *slot;
    while (point && !is_at(core, point))
        point = point->same_hash;
    if (point)
        return point;
    point = alloc_on_line(arena, sizeof *point + pause->value_count * sizeof *point->values);
    point->next = core->next;
    for (uint32_t i = 0; i < pause->value_count; i++)
        point->values[i] = core->registers[pause->registers[i]];
    point->same_hash = *slot;
    replay->point_count++;
    return *slot = point;
}

static void catch_up(struct mlir_core *core)
{
    const struct core_point *point = core->replay.point;
    core->next = point->next;
    core->pause = point->next[-1].pause;
    for (uint32_t i = 0; i < core->pause->value_count; i++)
        core->registers[core->pause->registers[i]] = point->values[i];
    core->replay.is_ahead = false;
}

static uint64_t reload_bit(const struct mlir_core *core, const int64_t *count)
{
    return UINT64_C(1) << ((const struct core_value *)count - core->registers) % 64;
}

static void add_path(struct mlir_core *core, struct core_point *from)
{
    struct arena *arena = core->environment.arena;
    /* The first path found is most often the one that stays in its loop. */
    struct core_path *path = &from->path;
    for (unsigned count = 1; path->to; count++) {
        if (count == PATH_LIMIT)
            return;
        path = path->other ? path->other : (path->other = alloc_on_line(arena, sizeof *path));
    }
    *path = core->replay.path;
    for (const struct word_use *use = path->words; use < path->words + path->word_count; use++) {
        note_memory(core, use->word);
        note_memory(core, use->known);
    }
    path->to = core->replay.point;
    path->reloads = 0;
    for (const struct counter_use *use = path->uses; use < path->uses + path->use_count; use++)
        if (!use->keep || use->most != INT64_MAX)
            path->reloads |= reload_bit(core, use->count);
    path->action = core->action;
    path->action.accesses =
        arena_copy(arena, core->accesses, core->action.access_count * sizeof *core->accesses);
}

static bool is_worth_remembering(struct mlir_core *core)
{
    return (++core->replay.runs > WARM_UP_RUNS || core->environment.skips_eagerly) &&
           core->replay.point_count < POINT_LIMIT && !core->environment.with_data &&
           !core->environment.every_step && is_lock_action(&core->action) &&
           core->pause->value_count <= POINT_VALUES;
}

struct core_action *run_and_record(struct mlir_core *core)
{
    struct core_replay *replay = &core->replay;
    struct core_point *from = replay->point;
    if (replay->is_ahead)
        catch_up(core);
    replay->is_recording = from != NULL;
    replay->path.use_count = replay->path.word_count = 0;
    core_run(core);
    replay->point = is_worth_remembering(core) ? current_point(core) : NULL;
    if (from && replay->point && replay->is_recording)
        add_path(core, from);
    return &core->action;
}

void mlir_core_map(struct core *base, struct state_map *map)
{
    struct mlir_core *core = (struct mlir_core *)base;
    struct core_replay *replay = &core->replay;
    MAP_REPEATS(map, replay->repeats);
    MAP_REPEATS(map, core->action.repeats);
    MAP_SETUP(map, replay->memory.count);
    VEC_FOR (words, replay->memory)
        MAP_REPEATS(map, **words);
    map_still(map, &replay->runs);
    size_t first = map->countdowns.count;
    for (const struct core_insn *insn = core->program->lean;
         insn < core->program->lean + core->program->lean_count; insn++) {
        int64_t *count = insn->op == DO_COUNT ? &core->registers[insn->a].number : NULL;
        for (size_t i = first; count && i < map->countdowns.count; i++)
            if (map->countdowns.items[i].count == (uint64_t *)count)
                count = NULL;
        if (count)
            *VEC_ADD(map->arena, map->countdowns) =
                (struct countdown){.count = (uint64_t *)count,
                                   .reloads = &replay->reloads,
                                   .reload_bit = reload_bit(core, count)};
    }
}
