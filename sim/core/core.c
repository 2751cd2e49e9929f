#include "model/rng.h"
#include "sim/core/state.h"

#include <string.h>

enum { ENDLESS_TRIPS = 1000000 };

struct core *core_create(const struct core_environment *environment,
                         const struct core_program *program)
{
    struct arena *arena = environment->arena;
    struct core *core = ARENA_NEW(arena, struct core);
    core->environment = *environment;
    core->program = program;
    core->code = environment->with_data ? program->full : program->lean;
    core->registers = ARENA_ARRAY(arena, struct core_value, program->register_count);
    core->memories = ARENA_ARRAY(arena, struct memory *, program->buffer_count);
    if (environment->list_accesses) {
        size_t most = SEPARATE_ACCESSES + (size_t)ACCESS_SORTS * program->buffer_count;
        core->accesses = ARENA_ARRAY(arena, struct core_access, most);
        core->accessed_buffers = ARENA_ARRAY(arena, uint32_t, most);
    }
    core_restart(core);
    return core;
}

void core_restart(struct core *core)
{
    const struct core_program *program = core->program;
    memcpy(core->registers, program->registers, program->register_count * sizeof *core->registers);
    core->next = core->code;
    core->pause = &program->start;
    core->busy_calls = core->spun = 0;
    core->replay.stop = NULL;
    core->replay.is_ahead = false;
}

static bool leg_applies(const struct leg *leg)
{
    for (unsigned i = 0; i < leg->use_count; i++) {
        const struct counter_use *use = &leg->uses[i];
        if (*use->count < use->least || *use->count > use->most)
            return false;
    }
    return true;
}

struct core_action *core_next(struct core *core)
{
    struct replay *replay = &core->replay;
    struct leg *leg = replay->stop ? replay->stop->legs : NULL;
    while (leg && !leg_applies(leg))
        leg = leg->other;
    if (!leg)
        return run_and_record(core);
    for (unsigned i = 0; i < leg->use_count; i++) {
        const struct counter_use *use = &leg->uses[i];
        *use->count = (*use->count & use->keep) + use->add;
    }
    replay->reloads |= leg->reloads;
    replay->stop = leg->to;
    replay->is_ahead = true;
    return &leg->action;
}

static const struct core_pause *current_pause(const struct core *core)
{
    return core->replay.is_ahead ? core->replay.stop->next[-1].pause : core->pause;
}

static uint64_t hash_value(uint64_t hash, struct core_value value)
{
    return value.cause ? hash_mix(~hash, 0) : hash_mix(hash, (uint64_t)value.number);
}

static uint64_t hash_state_buffers(const struct core *core, uint64_t hash)
{
    for (uint32_t i = 0; i < core->program->buffer_count; i++) {
        const struct core_buffer *buffer = &core->program->buffers[i];
        const struct memory *memory = core->memories[i];
        if (!buffer->is_state || !memory)
            continue;
        uint64_t end = MIN((uint64_t)buffer->address + buffer->bytes, memory->size);
        for (uint64_t at = buffer->address; at < end; at++)
            hash = hash_mix(hash, memory_known(memory, at, 1) ? memory->bytes[at] : 256);
    }
    return hash;
}

uint64_t core_fingerprint(const struct core *core)
{
    const struct core_pause *pause = current_pause(core);
    const struct replay *replay = &core->replay;
    uint64_t hash = hash_mix(0, pause->id);
    for (uint32_t i = 0; i < pause->value_count; i++)
        hash = hash_value(hash, replay->is_ahead ? replay->stop->values[i]
                                                 : core->registers[pause->registers[i]]);
    for (uint32_t i = 0; i < pause->counter_count; i++) {
        struct core_value counter = core->registers[pause->registers[pause->value_count + i]];
        counter.number = MIN(counter.number, ENDLESS_TRIPS + 1);
        hash = hash_value(hash, counter);
    }
    return hash_state_buffers(core, hash);
}

bool core_may_release(const struct core *core, lock_id lock)
{
    for (uint32_t i = 0; i < core->program->lock_count; i++)
        if (core->program->locks[i] == lock)
            return current_pause(core)->releases >> i & 1;
    return false;
}

bool core_ever_releases(const struct core *core, lock_id lock)
{
    for (uint32_t i = 0; i < core->program->lock_count; i++)
        if (core->program->locks[i] == lock)
            return core->program->start.releases >> i & 1;
    return false;
}

static bool lean_code_has(const struct core *core, enum core_op op)
{
    for (uint32_t i = 0; i < core->program->lean_count; i++)
        if (core->program->lean[i].op == op)
            return true;
    return false;
}

bool core_ever_writes(const struct core *core)
{
    return lean_code_has(core, DO_WRITE);
}

bool core_ever_receives(const struct core *core)
{
    return lean_code_has(core, DO_GET);
}

bool core_steered_by_data(const struct core *core)
{
    return lean_code_has(core, DO_LOAD) || lean_code_has(core, DO_RECEIVE);
}

bool core_steered_by(const struct core *core, struct tile tile, uint32_t address)
{
    const struct core_program *program = core->program;
    for (uint32_t i = 0; i < program->buffer_count; i++) {
        const struct core_buffer *buffer = &program->buffers[i];
        if (buffer->is_private || !tile_equal(buffer->tile, tile) ||
            address - buffer->address >= buffer->bytes)
            continue;
        for (uint32_t k = 0; k < program->lean_count; k++)
            if (program->lean[k].op == DO_LOAD && program->lean[k].group == buffer->group)
                return true;
    }
    return false;
}

bool core_names_lock(const struct core *core, lock_id lock)
{
    for (uint32_t i = 0; i < core->program->lock_count; i++)
        if (core->program->locks[i] == lock)
            return true;
    return false;
}

const struct origin *core_outer_loop(const struct core *core)
{
    for (uint32_t i = 0; i < core->program->lean_count; i++)
        if (core->program->lean[i].op == DO_COUNT)
            return core->program->lean[i].origin;
    return NULL;
}

bool core_may_hide_locks(const struct core *core)
{
    return core->program->may_hide_locks;
}

bool core_awaits_flag(const struct core *core)
{
    return core->program->awaits_flag;
}
