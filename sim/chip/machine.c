/* Making the machine and its parts, and loading an image into it. */
#include "sim/chip/steps.h"

#include <string.h>

static uint32_t short_ticks(double cycles)
{
    return (uint32_t)MIN(to_ticks(cycles), UINT32_MAX);
}

static struct costs costs_of(const struct timing *timing)
{
    /* No step is free: a loop of free steps would stop the clock. */
    return (struct costs){
        .pace = MAX(1, short_ticks(4 / timing->stream_bytes)),
        .core_pace = MAX(1, short_ticks(4 / timing->core_stream_bytes)),
        .task_start = short_ticks(timing->task_start),
        .next_bd = MAX(1, short_ticks(timing->next_bd)),
        .lock_wake = short_ticks(timing->lock_wake),
        .core_lock = MAX(1, short_ticks(timing->core_lock)),
        .arbitrate = short_ticks(timing->arbitrate),
    };
}

static struct host_data host_data_of(const struct machine *machine, size_t arg)
{
    return machine->options->data ? machine->options->data[arg] : (struct host_data){0};
}

void machine_fill_host(struct machine *machine)
{
    for (size_t arg = 0; machine->with_data && arg < machine->program->args.count; arg++) {
        struct host_data data = host_data_of(machine, arg);
        struct memory *memory = &machine->host[arg];
        uint64_t size = machine->program->args.items[arg].bytes;
        if (!memory->bytes)
            *memory = memory_create(machine->arena,
                                    size ? size : MAX(data.init_bytes, data.expect_bytes));
        if (data.expect && !data.init)
            memset(memory->known, WORD_UNTOUCHED, (memory->size + 3) / 4);
        if (data.init)
            memory_write(memory, 0, data.init, MIN(data.init_bytes, memory->size));
    }
}

static void copy_shared_bytes(struct machine *machine, size_t from, size_t to)
{
    const struct memory *source = &machine->host[from];
    struct memory *target = &machine->host[to];
    uint64_t source_at = host_data_of(machine, from).place, at = host_data_of(machine, to).place;
    uint64_t first = MAX(source_at, at), end = MIN(source_at + source->size, at + target->size);
    if (source_at && at && first < end)
        memory_copy(target, first - at, source, first - source_at, end - first);
}

void machine_hand_on_buffers(struct machine *machine, struct dispatch dispatch)
{
    for (size_t from = 0; machine->with_data && from < dispatch.first_arg; from++)
        for (size_t to = dispatch.first_arg;
             machine->seen.host_written[from] && to < dispatch.end_arg; to++)
            copy_shared_bytes(machine, from, to);
}

static const uint64_t *kernel_costs(struct machine *machine)
{
    uint64_t *cycles = ARENA_ARRAY(machine->arena, uint64_t, machine->program->kernels.count);
    for (size_t i = 0; i < machine->program->kernels.count; i++)
        cycles[i] = kernel_cost(machine->program, machine->options, i);
    return cycles;
}

struct machine *machine_create(struct arena *arena, const struct machine_spec *spec)
{
    const struct sim_options *options = spec->options;
    struct machine *machine = ARENA_NEW(arena, struct machine);
    machine->arena = machine->memories.arena = arena;
    machine->program = spec->program;
    machine->memories.device = spec->program->device;
    machine->options = options;
    machine->timing = options->timing;
    if (options->host_slowdown > 1)
        host_slow_down(&machine->timing, options->host_slowdown);
    machine->cost = costs_of(&options->timing);
    machine->slowest_pace = MAX(machine->cost.pace, machine->cost.core_pace);
    machine->with_data = spec->with_data;
    machine->throttle = spec->throttle;
    machine->monitor = spec->monitor;
    machine->contests =
        arena_copy(arena, spec->contests, spec->contest_count * sizeof *spec->contests);
    machine->contest_count = spec->contest_count;
    machine->seen.novelty.work = &machine->work;
    machine->core_environment = (struct core_environment){
        .arena = arena,
        .program = spec->program,
        .options = options,
        .memories = &machine->memories,
        .novelty = &machine->seen.novelty,
        .kernel_cycles = kernel_costs(machine),
        .op_cycles = options->timing.core_op,
        .with_data = spec->with_data,
        .list_accesses = spec->list_accesses,
        .skips_eagerly = options->skips_eagerly,
        .is_trial = options->ends_at_error,
    };
    machine_add_actor(machine, &machine->controller.actor, CONTROLLER);
    machine->controller.end = program_dispatch(spec->program, 0).end;
    machine->host = ARENA_ARRAY(arena, struct memory, spec->program->args.count);
    machine_fill_host(machine);
    return machine;
}

void machine_observe(struct machine *machine, const struct observer *observer)
{
    g_assert(machine->observer_count < MAX_OBSERVERS);
    machine->observers[machine->observer_count++] = *observer;
    machine->wants |= observer->wants;
}

void machine_add_actor(struct machine *machine, struct actor *actor, actor_id id)
{
    actor->id = id;
    actor->kind = (uint8_t)actor_kind(id);
    actor->index = (uint16_t)machine->actors.count;
    actor->hold = ENDLESS;
    actor->inspects_words = machine->with_data;
    *VEC_ADD(machine->arena, machine->actors) = actor;
    for (size_t i = 0; i < machine->options->hold_count; i++)
        if (machine->options->holds[i].actor == id)
            actor->hold = MIN(actor->hold, machine->options->holds[i].step);
}

struct actor *machine_actor(const struct machine *machine, actor_id id)
{
    if (id == CONTROLLER)
        return machine->actors.items[0];
    const struct tile_state *tile = machine->tiles[tile_index(actor_tile(id))];
    if (!tile)
        return NULL;
    if (actor_kind(id) == ACTOR_CORE)
        return (struct actor *)tile->processor;
    if (actor_kind(id) == ACTOR_CONTROL_PORT)
        return (struct actor *)tile->control_port;
    struct channel *channel =
        tile->channels[actor_direction(id) * MAX_CHANNELS + actor_channel(id)];
    return channel && (id & FAR_END_BIT) ? (struct actor *)channel->far : (struct actor *)channel;
}

struct contest *machine_contest(const struct machine *machine, uint32_t resource)
{
    for (size_t i = 0; i < machine->contest_count; i++)
        if (machine->contests[i].resource == resource)
            return &machine->contests[i];
    return NULL;
}

bool machine_has_contests(const struct machine *machine)
{
    for (unsigned i = 0; i < TILE_LIMIT; i++)
        for (unsigned lock = 0; machine->tiles[i] && lock < machine->tiles[i]->spec->locks; lock++)
            if (machine->tiles[i]->locks[lock].contested)
                return true;
    return VEC_ANY(net, machine->nets, (*net)->arbiter && (*net)->arbiter->contested);
}

bool machine_turns_left(const struct machine *machine)
{
    return ANY_BELOW(i, machine->contest_count,
                     machine->contests[i].next < machine->contests[i].count);
}

ticks machine_latest_time(const struct machine *machine)
{
    ticks latest = 0;
    VEC_FOR (actor, machine->actors)
        if ((*actor)->timer == TIMER_NONE)
            latest = MAX(latest, (*actor)->time);
    return latest;
}

struct tile_state *machine_tile(struct machine *machine, struct tile at)
{
    struct tile_state **slot = &machine->tiles[tile_index(at)];
    if (*slot)
        return *slot;
    struct tile_state *tile = *slot = ARENA_NEW(machine->arena, struct tile_state);
    tile->at = at;
    const struct tile_spec *spec = tile->spec = device_tile(machine->program->device, at.row);
    tile->kind = spec->kind;
    tile->locks = machine->locks[tile_index(at)] =
        alloc_on_line(machine->arena, spec->locks * sizeof *tile->locks);
    tile->bds = arena_alloc(machine->arena, sizeof *tile->bds * spec->bds);
    tile->transfers = ARENA_ARRAY(machine->arena, struct transfer *, spec->bds);
    tile->bd_origins = ARENA_ARRAY(machine->arena, const struct origin *, spec->bds);
    for (unsigned i = 0; i < spec->locks; i++)
        tile->locks[i].id = tile_lock(at, i);
    for (size_t i = machine->contest_count; i > 0; i--) {
        uint32_t index = machine->contests[i - 1].resource - tile_lock(at, 0);
        if (index < spec->locks)
            tile->locks[index].contest = (uint16_t)i;
    }
    return tile;
}

struct channel *machine_channel(struct machine *machine, struct tile_state *tile,
                                enum direction direction, unsigned number)
{
    struct channel **slot = &tile->channels[direction * MAX_CHANNELS + number];
    if (*slot)
        return *slot;
    struct channel *channel = *slot = alloc_on_line(machine->arena, sizeof *channel);
    machine_add_actor(machine, &channel->actor, channel_actor(tile->at, direction, number));
    channel->tile = tile;
    channel->transfers = tile->transfers;
    channel->bd_count = (uint8_t)tile->spec->bds;
    channel->number = (uint8_t)number;
    channel->sends = direction == MM2S;
    channel->net = (struct net){.source = &channel->actor, .tile = tile->at};
    channel->tap = (struct tap){.net = &machine->no_net, .sink = &channel->actor, .tile = tile->at};
    return channel;
}

static void reset_tile(struct machine *machine, struct tile_state *tile)
{
    const struct tile_spec *spec = tile->spec;
    for (unsigned i = 0; i < G_N_ELEMENTS(tile->channels); i++)
        if (tile->channels[i]) {
            channel_reset(machine, tile->channels[i]);
            tile->channels[i]->control = tile->channels[i]->pad_value = 0;
            tile->channels[i]->out_of_order = false;
        }
    if (tile->processor) {
        actor_abandon(machine, &tile->processor->actor);
        tile->processor->core = NULL;
        tile->processor->enabled = tile->processor->in_reset = false;
    }
    for (unsigned i = 0; i < spec->bds; i++)
        descriptor_forget(tile, i);
    memset(tile->bds, 0, sizeof *tile->bds * spec->bds);
    tile->bds_written = tile->bds_from_config = 0;
    if (tile->switch_state)
        memset(&tile->switch_state->registers, 0, sizeof tile->switch_state->registers);
}

static void reset_locks(struct tile_state *tile)
{
    for (unsigned i = 0; i < tile->spec->locks; i++) {
        struct lock *lock = &tile->locks[i];
        *lock = (struct lock){.id = lock->id,
                              .contested = lock->contested,
                              .contest = lock->contest,
                              .listed = lock->listed};
    }
}

static void empty_net(struct net *net)
{
    net->packets.count = 0;
    net->first = net->sent;
    if (net->arbiter) {
        net->arbiter->holder = net->arbiter->user = NULL;
        net->arbiter->waiting.count = 0;
    }
    VEC_FOR (tap, net->taps) {
        (*tap)->taken = net->sent;
        if ((*tap)->junction)
            (*tap)->junction->granted = NULL;
    }
}

static void reset_array(struct machine *machine)
{
    for (unsigned i = 0; i < TILE_LIMIT; i++)
        if (machine->tiles[i])
            reset_tile(machine, machine->tiles[i]);
    for (unsigned i = 0; i < TILE_LIMIT; i++)
        if (machine->tiles[i])
            reset_locks(machine->tiles[i]);
    VEC_FOR (net, machine->nets)
        empty_net(*net);
}

static void apply_config(struct machine *machine, const struct insn *insn)
{
    machine->write_origin = insn->origin;
    struct stores stores = insn_stores(insn);
    mmio_store(machine, insn->address, stores);
    if (!stores.count && insn->op != OP_BLOCK_WRITE && insn->op != OP_NOTHING)
        UNMODELLED(machine, UNMODELLED_CONFIGURATION, .origin = insn->origin);
}

void machine_load_image(struct machine *machine, const struct image *image, bool loses_memory)
{
    machine->configuring = true;
    reset_array(machine);
    for (unsigned i = 0; loses_memory && i < TILE_LIMIT; i++)
        if (machine->memories.of[i].size)
            memory_mark(&machine->memories.of[i], 0, machine->memories.of[i].size, false);
    machine->image = image;
    bool is_known = VEC_HAS(machine->seen.images, image);
    machine->seen.is_reloaded = is_known && !loses_memory;
    if (!is_known)
        *VEC_ADD(machine->arena, machine->seen.images) = image;
    EMIT(machine, EV_IMAGE, &machine->controller.actor, .image = image, .value = loses_memory);
    VEC_FOR (core, image->cores)
        processor_install(machine, core);
    VEC_FOR (insn, image->config)
        apply_config(machine, insn);
    machine->configuring = false;
    routes_compile(machine);
}

void machine_boot(struct machine *machine)
{
    far_ends_create(machine);
    if (machine->program->boot)
        machine_load_image(machine, machine->program->boot, false);
    else
        routes_compile(machine);
}
