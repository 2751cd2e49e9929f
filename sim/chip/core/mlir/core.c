/* The table of operations of a core that runs an MLIR body. */
#include "model/rng.h"
#include "sim/chip/core/mlir/state.h"

#include <string.h>

static void restart(struct core *base)
{
    struct mlir_core *core = (struct mlir_core *)base;
    const struct core_program *program = core->program;
    memcpy(core->registers, program->registers, program->register_count * sizeof *core->registers);
    core->next = core->code;
    core->pause = &program->start;
    core->busy_calls = core->spun = 0;
    core->replay.point = NULL;
    core->replay.is_ahead = false;
}

static bool path_applies(const struct core_path *path)
{
    for (unsigned i = 0; i < path->use_count; i++) {
        const struct counter_use *use = &path->uses[i];
        if (*use->count < use->least || *use->count > use->most)
            return false;
    }
    return !ANY_BELOW(i, path->word_count,
                      path->words[i].is_loaded && (*path->words[i].word != path->words[i].before ||
                                                   *path->words[i].known != WORD_KNOWN));
}

static struct core_action *next_action(struct core *base)
{
    struct mlir_core *core = (struct mlir_core *)base;
    struct core_replay *replay = &core->replay;
    struct core_path *path = replay->point && replay->point->path.to ? &replay->point->path : NULL;
    while (path && !path_applies(path))
        path = path->other;
    if (!path)
        return run_and_record(core);
    for (unsigned i = 0; i < path->use_count; i++) {
        const struct counter_use *use = &path->uses[i];
        *use->count = (*use->count & use->keep) + use->add;
    }
    for (unsigned i = 0; i < path->word_count; i++) {
        *path->words[i].word = path->words[i].after;
        *path->words[i].known = WORD_KNOWN;
    }
    replay->reloads |= path->reloads;
    replay->point = path->to;
    replay->is_ahead = true;
    return &path->action;
}

static const struct core_pause *current_pause(const struct mlir_core *core)
{
    return core->replay.is_ahead ? core->replay.point->next[-1].pause : core->pause;
}

static uint64_t hash_value(uint64_t hash, struct core_value value)
{
    return value.cause ? hash_mix(~hash, 0) : hash_mix(hash, (uint64_t)value.number);
}

static uint64_t hash_state_buffers(const struct mlir_core *core, uint64_t hash)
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

uint64_t mlir_core_fingerprint(const struct core *base)
{
    const struct mlir_core *core = (const struct mlir_core *)base;
    const struct core_pause *pause = current_pause(core);
    const struct core_replay *replay = &core->replay;
    uint64_t hash = hash_mix(0, pause->id);
    for (uint32_t i = 0; i < pause->value_count; i++)
        hash = hash_value(hash, replay->is_ahead ? replay->point->values[i]
                                                 : core->registers[pause->registers[i]]);
    for (uint32_t i = 0; i < pause->counter_count; i++) {
        struct core_value counter = core->registers[pause->registers[pause->value_count + i]];
        counter.number = MIN(counter.number, ENDLESS_TRIPS + 1);
        hash = hash_value(hash, counter);
    }
    return hash_state_buffers(core, hash);
}

/* The first with that op, and a result of at least so many bits; or NULL. */
static const struct core_insn *first_lean(const struct mlir_core *core, enum core_op op,
                                          unsigned bits)
{
    for (uint32_t i = 0; i < core->program->lean_count; i++)
        if (core->program->lean[i].op == op && core->program->lean[i].bits >= bits)
            return &core->program->lean[i];
    return NULL;
}

static bool is_steered_by(const struct mlir_core *core, struct tile tile, uint32_t address)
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

static uint64_t lock_bit(const struct core_program *program, uint32_t lock)
{
    for (uint32_t i = 0; i < program->lock_count; i++)
        if (program->locks[i] == lock)
            return UINT64_C(1) << i;
    return 0;
}

static bool holds(const struct mlir_core *core, enum core_question question, uint32_t subject)
{
    const struct core_program *program = core->program;
    switch (question) {
    case CORE_WILL_RELEASE:
        return current_pause(core)->releases & lock_bit(program, subject);
    case CORE_EVER_RELEASES:
        return program->start.releases & lock_bit(program, subject);
    case CORE_USES_LOCK:
        return lock_bit(program, subject);
    case CORE_EVER_WRITES:
        return first_lean(core, DO_WRITE, 0);
    case CORE_EVER_RECEIVES:
        return first_lean(core, DO_GET, 0);
    case CORE_STEERED_BY_DATA:
        return first_lean(core, DO_LOAD, 0) || first_lean(core, DO_RECEIVE, 0) ||
               first_lean(core, DO_UNKNOWN, 1); /* the result of a stand-in */
    case CORE_STEERED_BY:
        return is_steered_by(core, address_tile(subject), address_offset(subject));
    case CORE_HIDES_LOCKS:
        return program->may_hide_locks;
    case CORE_AWAITS_FLAG:
        return program->awaits_flag;
    }
    g_assert_not_reached();
}

static enum answer ask(const struct core *base, enum core_question question, uint32_t subject)
{
    return holds((const struct mlir_core *)base, question, subject) ? ANSWER_YES : ANSWER_NO;
}

static const struct origin *outer_loop(const struct core *base)
{
    const struct core_insn *count = first_lean((const struct mlir_core *)base, DO_COUNT, 0);
    return count ? count->origin : NULL;
}

struct core *mlir_core_create(const struct core_environment *environment,
                              const struct core_program *program)
{
    static const struct core_ops ops = {
        restart, next_action, mlir_core_fingerprint, mlir_core_map, ask, outer_loop, false};
    struct arena *arena = environment->arena;
    struct mlir_core *core = alloc_on_line(arena, sizeof *core);
    core->base.ops = &ops;
    core->environment = *environment;
    core->program = program;
    core->code = environment->with_data ? program->full : program->lean;
    core->registers = ARENA_ARRAY(arena, struct core_value, program->register_count);
    core->is_reached = ARENA_ARRAY(arena, bool, program->lean_count);
    core->memories = ARENA_ARRAY(arena, struct memory *, program->buffer_count);
    if (environment->list_accesses) {
        size_t most = SEPARATE_ACCESSES + (size_t)ACCESS_SORTS * program->buffer_count;
        core->accesses = ARENA_ARRAY(arena, struct core_access, most);
        core->accessed_buffers = ARENA_ARRAY(arena, uint32_t, most);
    }
    restart(&core->base);
    return &core->base;
}

void mlir_core_reload(struct core *base)
{
    struct mlir_core *core = (struct mlir_core *)base;
    for (uint32_t i = 0; i < core->program->buffer_count; i++)
        if (core->program->buffers[i].is_private)
            core->memories[i] = NULL;
    restart(base);
}
