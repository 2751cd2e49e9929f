/* Remembers the runs between actions, so that a core in a loop repeats them from a table. */
#include "model/rng.h"
#include "sim/core/state.h"

enum { WARM_UP_RUNS = 32, STOP_LIMIT = 2048, STOP_VALUES = 64, TABLE_SIZE = 128 };

static struct counter_use *use_of(struct replay *replay, int64_t *count)
{
    struct leg *leg = &replay->leg;
    for (unsigned i = 0; i < leg->use_count; i++)
        if (leg->uses[i].count == count)
            return &leg->uses[i];
    if (leg->use_count == LEG_COUNTERS) {
        replay->is_recording = false;
        return leg->uses;
    }
    leg->uses[leg->use_count] = (struct counter_use){count, INT64_MIN, INT64_MAX, -1, 0};
    return &leg->uses[leg->use_count++];
}

/* Called before the counter is tested. */
void record_count(struct replay *replay, int64_t *count)
{
    struct counter_use *use = use_of(replay, count);
    if (use->keep) {
        use->least = (*count > 0) - use->add;
        if (*count == 0)
            use->most = use->least;
    }
    use->add -= *count > 0;
    /* A leg for each length of a silent loop would make the lists long. */
    if (use->keep && use->add < -1)
        replay->is_recording = false;
}

/* Called after the counter is set. */
void record_arm(struct replay *replay, int64_t *count)
{
    struct counter_use *use = use_of(replay, count);
    use->keep = 0;
    use->add = *count;
}

static bool is_at(const struct core *core, const struct stop *stop)
{
    if (stop->next != core->next)
        return false;
    for (uint32_t i = 0; i < core->pause->value_count; i++) {
        const struct core_value *value = &core->registers[core->pause->registers[i]];
        if (value->number != stop->values[i].number || value->cause != stop->values[i].cause)
            return false;
    }
    return true;
}

static struct stop *current_stop(struct core *core)
{
    struct replay *replay = &core->replay;
    struct arena *arena = core->environment.arena;
    const struct core_pause *pause = core->pause;
    if (!replay->table)
        replay->table = ARENA_ARRAY(arena, struct stop *, TABLE_SIZE);
    uint64_t hash = pause->id;
    for (uint32_t i = 0; i < pause->value_count; i++)
        hash = hash * 1021 + (uint64_t)core->registers[pause->registers[i]].number;
    struct stop **slot = &replay->table[hash_mix(hash, 0) % TABLE_SIZE], *stop = *slot;
    while (stop && !is_at(core, stop))
        stop = stop->same_hash;
    if (stop)
        return stop;
    stop = arena_alloc(arena, sizeof *stop + pause->value_count * sizeof *stop->values);
    stop->next = core->next;
    for (uint32_t i = 0; i < pause->value_count; i++)
        stop->values[i] = core->registers[pause->registers[i]];
    stop->same_hash = *slot;
    replay->stop_count++;
    return *slot = stop;
}

static void catch_up(struct core *core)
{
    const struct stop *stop = core->replay.stop;
    core->next = stop->next;
    core->pause = stop->next[-1].pause;
    for (uint32_t i = 0; i < core->pause->value_count; i++)
        core->registers[core->pause->registers[i]] = stop->values[i];
    core->replay.is_ahead = false;
}

static uint64_t reload_bit(const struct core *core, const int64_t *count)
{
    return UINT64_C(1) << ((const struct core_value *)count - core->registers) % 64;
}

static void add_leg(struct core *core, struct stop *from)
{
    struct arena *arena = core->environment.arena;
    struct leg *leg = arena_copy(arena, &core->replay.leg, sizeof *leg);
    leg->to = core->replay.stop;
    leg->reloads = 0;
    for (const struct counter_use *use = leg->uses; use < leg->uses + leg->use_count; use++)
        if (!use->keep || use->most != INT64_MAX)
            leg->reloads |= reload_bit(core, use->count);
    leg->action = core->action;
    leg->action.accesses =
        arena_copy(arena, core->accesses, core->action.access_count * sizeof *core->accesses);
    /* The first leg found is most often the one that stays in its loop. */
    struct leg **last = &from->legs;
    while (*last)
        last = &(*last)->other;
    *last = leg;
}

static bool is_worth_remembering(struct core *core)
{
    return ++core->replay.runs > WARM_UP_RUNS && core->replay.stop_count < STOP_LIMIT &&
           !core->environment.with_data && !core->environment.without_replay &&
           core->action.kind <= CORE_POLL && core->pause->value_count <= STOP_VALUES;
}

struct core_action *run_and_record(struct core *core)
{
    struct replay *replay = &core->replay;
    struct stop *from = replay->stop;
    if (replay->is_ahead)
        catch_up(core);
    replay->is_recording = from != NULL;
    replay->leg.use_count = 0;
    core_run(core);
    replay->stop = is_worth_remembering(core) ? current_stop(core) : NULL;
    if (from && replay->stop && replay->is_recording)
        add_leg(core, from);
    return &core->action;
}

void core_map(struct core *core, struct state_map *map)
{
    static const uint64_t nothing_reserved;
    struct replay *replay = &core->replay;
    map_exact(map, replay, offsetof(struct replay, runs));
    map_exact(map, &core->action, offsetof(struct core_action, address));
    *VEC_ADD(map->arena, map->novelties) = &replay->runs;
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
                                   .reserved = &nothing_reserved,
                                   .reloads = &replay->reloads,
                                   .reload_bit = reload_bit(core, count)};
    }
}
