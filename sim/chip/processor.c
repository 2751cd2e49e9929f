/* A core as an actor: it computes, then acts on a lock, a register or a stream. */
#include "sim/chip/steps.h"

struct processor *processor_at(struct machine *machine, struct tile_state *tile)
{
    if (tile->processor)
        return tile->processor;
    struct processor *processor = tile->processor =
        alloc_on_line(machine->arena, sizeof *processor);
    struct actor *actor = &processor->actor;
    machine_add_actor(machine, actor, core_actor(tile->at));
    actor->inspects_words = true;
    uint32_t pace = machine->cost.core_pace, cascade_pace = TICKS_PER_CYCLE / CORE_TRANSFER_WORDS;
    processor->stream_out = (struct net){.source = actor, .pace = pace, .tile = tile->at};
    processor->stream_in =
        (struct tap){.net = &machine->no_net, .sink = actor, .pace = pace, .tile = tile->at};
    processor->cascade_out = processor->stream_out;
    processor->cascade_in = processor->stream_in;
    processor->cascade_out.pace = processor->cascade_in.pace = cascade_pace;
    return processor;
}

static void note_result(struct processor *processor, const struct origin *origin)
{
    processor->unanswered = NULL;
    processor->trip_result = origin;
}

/* Input on an earlier line than the result, or room on a later one, begins the next result. */
static void note_acquire(struct processor *processor, const struct lock *lock,
                         const struct origin *origin)
{
    bool is_input = lock->set_to == 0;
    if (is_input && !processor->unanswered)
        processor->unanswered = lock;
    if (processor->trip_result && is_input != origin_precedes(processor->trip_result, origin))
        processor->trip_result = NULL;
}

static bool is_enabled(const struct processor *processor)
{
    return processor->enabled && !processor->in_reset;
}

static void start(struct machine *machine, struct processor *processor, ticks time)
{
    actor_reach(&processor->actor, time);
    if (!processor->core) {
        machine->has_unknowns = true;
        return;
    }
    if (processor->actor.phase == PHASE_IDLE)
        processor->actor.phase = PHASE_LOAD;
    actor_wake(machine, &processor->actor);
}

/* A body that is loaded again keeps its core, so that thousands of loads need no more memory. */
static struct core *mlir_core_for(struct machine *machine, struct processor *processor,
                                  const struct core_program *program)
{
    VEC_FOR (loaded, processor->loaded)
        if (loaded->program == program) {
            mlir_core_reload(loaded->core);
            return loaded->core;
        }
    struct core *core = mlir_core_create(&machine->core_environment, program);
    *VEC_ADD(machine->arena, processor->loaded) = (struct loaded_core){program, core};
    return core;
}

void processor_install(struct machine *machine, const struct image_core *source)
{
    struct processor *processor = processor_at(machine, machine_tile(machine, source->tile));
    processor->source = source;
    processor->core = code_core_create(&machine->core_environment, source);
    processor->action_cost = processor->core ? 0 : machine->cost.core_lock;
    if (processor->core)
        machine->seen.machine_code_cores |= UINT64_C(1) << tile_index(source->tile);
    else if (source->code)
        processor->core = mlir_core_for(machine, processor, source->code);
    machine->seen.runs_mlir |= processor->core && !processor->core->ops->is_machine_code;
    machine->seen.steered_by_data |= core_may(processor->core, CORE_STEERED_BY_DATA, 0);
    if (core_may(processor->core, CORE_AWAITS_FLAG, 0))
        INTERFERES(machine, INTERFERENCE_FLAG);
    processor->action = NULL;
    note_result(processor, NULL);
    processor->enabled = !source->dormant;
    processor->in_reset = false;
    if (!source->dormant)
        start(machine, processor, machine->controller.actor.time);
}

void processor_control(struct machine *machine, struct actor *writer, struct processor *processor,
                       uint32_t value)
{
    bool was_enabled = is_enabled(processor);
    const struct tile_spec *spec = machine->program->device->generation->tiles[TILE_CORE];
    bool resets = value & spec->core_reset && !processor->in_reset;
    processor->enabled = value & spec->core_enable;
    processor->in_reset = value & spec->core_reset;
    if (resets && processor->core) {
        actor_abandon(machine, &processor->actor);
        processor->core->ops->restart(processor->core);
        processor->action = NULL;
        note_result(processor, NULL);
        processor->actor.time = writer->time;
        EMIT(machine, EV_RESET, writer, .other = processor->actor.id,
             .origin = machine->write_origin);
    }
    if (is_enabled(processor) == was_enabled)
        return;
    actor_set_hold(machine, &processor->actor, was_enabled ? processor->actor.steps : ENDLESS);
    if (was_enabled)
        return;
    EMIT(machine, EV_CORE_START, writer, .other = processor->actor.id,
         .origin = machine->write_origin);
    start(machine, processor, writer->time);
}

static bool is_unknown(const struct machine *machine, int col, int row)
{
    if (col >= NPU_MAX_COLUMNS || row >= NPU_MAX_ROWS)
        return false;
    const struct tile_state *tile =
        machine->tiles[tile_index((struct tile){(uint8_t)col, (uint8_t)row})];
    return tile && tile->processor && !tile->processor->core &&
           (tile->processor->enabled || tile->processor->source);
}

/* A core reaches its own tile and those to its west, north and south. */
bool processor_unknown_near(const struct machine *machine, struct tile tile)
{
    return is_unknown(machine, tile.col, tile.row) || is_unknown(machine, tile.col + 1, tile.row) ||
           is_unknown(machine, tile.col, tile.row - 1) ||
           is_unknown(machine, tile.col, tile.row + 1);
}

static void compute(struct machine *machine, struct processor *processor)
{
    struct actor *actor = &processor->actor;
    const struct core_action *action = processor->action =
        processor->core->ops->next(processor->core);
    processor->has_called |= action->kernel != NO_KERNEL && !action->pc;
    ticks began = actor->time;
    actor->time += MIN(action->cycles, LONGEST_COMPUTE) * TICKS_PER_CYCLE + processor->action_cost;
    actor->steps++;
    actor->phase = PHASE_ACT;
    EMIT(machine, EV_COMPUTE, actor, .since = to_cycles(began), .index = action->kernel,
         .core_action = action, .origin = action->origin);
}

static void use_stream(struct machine *machine, struct processor *processor)
{
    const struct core_action *action = processor->action;
    processor->actor.steps++;
    if (action->kind == CORE_PUT)
        stream_open_send(&processor->actor,
                         action->cascade ? &processor->cascade_out : &processor->stream_out,
                         action->words);
    else
        stream_open_receive(machine, &processor->actor,
                            action->cascade ? &processor->cascade_in : &processor->stream_in,
                            action->words);
}

uint32_t processor_register(const struct processor *processor)
{
    return tile_address(actor_tile(processor->actor.id),
                        address_offset(processor->action->address));
}

/* The end of any task on its tile wakes the core to read again. */
bool processor_poll_passes(const struct machine *machine, const struct processor *processor)
{
    uint32_t value;
    mmio_read(machine, processor_register(processor), &value);
    return (value & processor->action->mask) == (uint32_t)processor->action->value;
}

static G_GNUC_NO_INLINE bool act_unusually(struct machine *machine, struct processor *processor)
{
    struct actor *actor = &processor->actor;
    const struct core_action *action = processor->action;
    enum phase next = PHASE_STOPPED;
    switch (action->kind) {
    case CORE_PUT:
    case CORE_GET:
        use_stream(machine, processor);
        return true;
    case CORE_POLL:
        INTERFERES(machine, INTERFERENCE_CORE_POLL);
        mmio_prepare_poll(machine, processor_register(processor));
        if (!processor_poll_passes(machine, processor))
            return false;
        actor_reach(actor, processor->news);
        next = PHASE_LOAD;
        break;
    case CORE_WRITE:
        machine->write_origin = action->origin;
        mmio_write(machine, actor, processor_register(processor), (uint32_t)action->value);
        next = PHASE_LOAD;
        break;
    case CORE_BUSY:
        INTERFERES(machine, INTERFERENCE_CORE_SPIN);
        next = PHASE_LOAD;
        break;
    case CORE_OUT_OF_BOUNDS:
        NOTIFY(machine, NOTICE_CORE_BOUNDS, .actor = actor);
        break;
    case CORE_UNDECIDED:
        machine->seen.needs_data |=
            action->stop->source == FROM_LOAD || action->stop->source == FROM_STREAM;
        UNMODELLED(machine, UNMODELLED_CORE, action->origin, actor->id, .stop = action->stop);
        break;
    default:
        EMIT(machine, EV_CORE_END, actor, .origin = action->origin);
        break;
    }
    actor->steps++;
    actor->phase = (uint8_t)next;
    return true;
}

static bool act(struct machine *machine, struct processor *processor)
{
    struct actor *actor = &processor->actor;
    const struct core_action *action = processor->action;
    if (G_UNLIKELY(!is_lock_action(action)))
        return act_unusually(machine, processor);
    struct lock *lock = machine_use_lock(machine, action->lock);
    struct lock_op op = {action->kind == CORE_ACQUIRE ? LOCK_TAKE : LOCK_TAKE_EQUAL, action->value};
    if (action->kind == CORE_RELEASE ? !lock_release(machine, actor, lock, action->value)
                                     : !lock_acquire(machine, actor, lock, op))
        return false;
    if (lock->set_to == 0 && action->kind == CORE_RELEASE)
        note_result(processor, action->origin);
    else if (action->kind == CORE_ACQUIRE)
        note_acquire(processor, lock, action->origin);
    actor->steps++;
    actor->phase = PHASE_LOAD;
    return true;
}

bool processor_step(struct machine *machine, struct processor *processor)
{
    if (G_UNLIKELY(actor_held(&processor->actor)))
        return false;
    if (processor->actor.phase == PHASE_LOAD) {
        compute(machine, processor);
        return true;
    }
    return processor->actor.phase == PHASE_ACT && act(machine, processor);
}

bool processor_run(struct machine *machine, struct processor *processor, ticks horizon)
{
    struct actor *actor = &processor->actor;
    if (G_UNLIKELY(actor->hold != ENDLESS || actor->phase == PHASE_IDLE ||
                   actor->phase == PHASE_STOPPED))
        return processor_step(machine, processor);
    for (;;) {
        if (actor->phase == PHASE_ACT && !act(machine, processor))
            return false;
        if (actor->phase != PHASE_LOAD || actor->hold != ENDLESS)
            return true;
        compute(machine, processor);
        machine->work++;
        if (actor->time > horizon)
            return true;
    }
}
