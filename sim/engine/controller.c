/* The controller: it runs the instruction stream, one instruction at a time. */
#include "sim/engine/engine.h"

#include <string.h>

void controller_begin_dispatch(struct machine *machine, ticks time)
{
    struct controller *controller = &machine->controller;
    controller->dispatch += controller->has_begun;
    controller->has_begun = true;
    controller->pc = 0;
    controller->has_slept = false;
    controller->debt = 0;
    controller->actor.phase = PHASE_LOAD;
    actor_reach(&controller->actor, time);
    controller->dispatch_began = controller->actor.time;
    EMIT(machine, EV_DISPATCH_BEGIN, &controller->actor, .value = controller->dispatch);
    actor_wake(machine, &controller->actor);
}

static enum reg_kind target_kind(const struct insn *insn)
{
    return reg_decode(npu_tile_kind(address_tile(insn->address).row), address_offset(insn->address))
        .kind;
}

/* Up to the instruction's effect, if nothing keeps it waiting. */
static double cost_of(const struct timing *timing, const struct insn *insn)
{
    switch (insn->op) {
    case OP_WRITE:
        return target_kind(insn) == REG_QUEUE ? timing->push : timing->write;
    case OP_BLOCK_WRITE:
        return timing->block_write + timing->block_write_word * insn->block.count;
    case OP_MASK_WRITE:
        return timing->mask_write;
    case OP_MASK_POLL:
        return timing->poll;
    case OP_SYNC:
        return timing->sync * insn->sync.columns;
    case OP_MERGE_SYNC:
        return timing->sync;
    case OP_PATCH:
    case OP_UPDATE:
        return timing->patch;
    default:
        return timing->write;
    }
}

static unsigned sync_size(const struct insn *insn)
{
    return (unsigned)insn->sync.columns * insn->sync.rows;
}

/* NO_ACTOR if the device has no such channel. */
static actor_id sync_channel(const struct machine *machine, const struct insn *insn, unsigned i)
{
    unsigned col = insn->sync.first.col + i / insn->sync.rows,
             row = insn->sync.first.row + i % insn->sync.rows;
    if (col >= machine->program->device->columns || row >= NPU_ROWS ||
        insn->sync.direction > MM2S ||
        insn->sync.channel >= tile_specs[npu_tile_kind(row)].channels)
        return NO_ACTOR;
    return channel_actor((struct tile){(uint8_t)col, (uint8_t)row}, insn->sync.direction,
                         insn->sync.channel);
}

bool controller_lacks_token(struct machine *machine, struct channel **channel)
{
    const struct insn *insn = controller_insn(machine);
    for (unsigned i = 0; i < sync_size(insn); i++) {
        actor_id id = sync_channel(machine, insn, i);
        *channel = id == NO_ACTOR ? NULL
                                  : machine_channel(machine, machine_tile(machine, actor_tile(id)),
                                                    actor_direction(id), actor_channel(id));
        if (!*channel || !token_ready(*channel))
            return true;
    }
    return false;
}

static void wake_from_sync(struct machine *machine, ticks token_arrived)
{
    struct controller *controller = &machine->controller;
    if (token_arrived <= controller->insn_began)
        return;
    double wake =
        controller->has_slept ? machine->timing.sync_wake : machine->timing.first_sync_wake;
    controller->has_slept = true;
    actor_reach(&controller->actor, token_arrived + to_ticks(wake));
}

static void take_tokens(struct machine *machine, const struct insn *insn)
{
    ticks latest = 0;
    for (unsigned i = 0; i < sync_size(insn); i++) {
        ticks arrived =
            token_take(machine, as_channel(machine_actor(machine, sync_channel(machine, insn, i))));
        latest = MAX(latest, arrived);
    }
    wake_from_sync(machine, latest);
}

/* Counts the tokens that have arrived, and those that tasks in hand will still send. */
static void count_tokens(const struct machine *machine, uint64_t *arrived, uint64_t *coming)
{
    VEC_FOR (actor, machine->actors) {
        if ((*actor)->kind != ACTOR_CHANNEL)
            continue;
        const struct channel *channel = as_channel(*actor);
        for (size_t i = channel->tokens_taken;
             i < channel->tokens.count && channel->tokens.items[i].fate == TOKEN_ARRIVED; i++)
            ++*arrived;
        *coming += channel_tokens_coming(channel);
    }
}

static void take_any_tokens(struct machine *machine, uint32_t wanted)
{
    uint64_t arrived = 0, coming = 0;
    count_tokens(machine, &arrived, &coming);
    if (arrived + coming > wanted)
        machine->irregular = "a merged sync may take its tokens from any of several tasks";
    ticks latest = 0;
    for (size_t i = 0; i < machine->actors.count; i++) {
        struct actor *actor = machine->actors.items[i];
        for (; wanted && actor->kind == ACTOR_CHANNEL && token_ready(as_channel(actor)); wanted--) {
            ticks time = token_take(machine, as_channel(actor));
            latest = MAX(latest, time);
        }
    }
    wake_from_sync(machine, latest);
}

struct lock *controller_lock(struct machine *machine, struct lock_op *op)
{
    const struct insn *insn = controller_insn(machine);
    struct reg reg;
    bool addresses =
        insn && (insn->op == OP_WRITE || insn->op == OP_MASK_WRITE || insn->op == OP_MASK_POLL);
    struct tile_state *tile = addresses ? door_decode(machine, insn->address, &reg) : NULL;
    if (!tile || reg.kind != (insn->op == OP_MASK_POLL ? REG_LOCK_REQUEST : REG_LOCK))
        return NULL;
    if (reg.kind == REG_LOCK)
        *op = (struct lock_op){LOCK_SET, (int32_t)field_get(LOCK_VALUE, insn->value)};
    else if (reg.word & LOCK_REQUEST_ACQUIRE)
        *op = lock_acquire_op(lock_operand(reg.word));
    else
        *op = (struct lock_op){LOCK_ADD, lock_operand(reg.word)};
    return &tile->locks[reg.index];
}

/* Only a push lengthens a queue or starts a channel, so such a poll stays true once it is true. */
bool poll_is_steady(const struct insn *insn)
{
    uint32_t size_bits = field_get(STATUS_QUEUE_SIZE, insn->mask);
    bool bounds_queue = size_bits == 0 || size_bits == 4 || size_bits == 6 || size_bits == 7;
    uint32_t allowed = insn->mask & STATUS_RUNNING ? STATUS_BUSY | STATUS_STATE : STATUS_QUEUE_SIZE;
    return target_kind(insn) == REG_STATUS && insn->value == 0 && !(insn->mask & ~allowed) &&
           (bounds_queue || (insn->mask & STATUS_RUNNING));
}

static bool poll_passes(struct machine *machine, const struct insn *insn)
{
    uint32_t value;
    if (!poll_is_steady(insn)) {
        machine->controller.watches = machine->steered_by_data = true;
        machine->irregular = "a poll waits for something that can turn false again";
    }
    /* Without data, a core leaves out the stores that no core reads. */
    machine->needs_data |= !machine->with_data && target_kind(insn) == REG_DATA_MEMORY;
    if (door_read(machine, insn->address, &value))
        return (value & insn->mask) == insn->value;
    machine_gap(machine, insn->origin, "this poll reads a %s whose value is not known",
                reg_kind_name(target_kind(insn)));
    return true;
}

bool controller_blocked(struct machine *machine)
{
    const struct insn *insn = controller_insn(machine);
    struct channel *channel;
    if (insn->op == OP_SYNC)
        return controller_lacks_token(machine, &channel);
    if (insn->op == OP_MERGE_SYNC) {
        uint64_t arrived = 0, coming = 0;
        count_tokens(machine, &arrived, &coming);
        return arrived < insn->value;
    }
    return insn->op == OP_MASK_POLL && target_kind(insn) != REG_LOCK_REQUEST &&
           !poll_passes(machine, insn);
}

static void finish_poll(struct machine *machine, const struct insn *insn)
{
    struct controller *controller = &machine->controller;
    if (controller->waiting)
        actor_reach(&controller->actor, controller->news + to_ticks(machine->timing.poll));
    struct reg reg;
    struct tile_state *tile = door_decode(machine, insn->address, &reg);
    if (!tile || reg.kind != REG_COUNT_POP)
        return;
    struct channel *channel = machine_channel(machine, tile, S2MM, reg.index);
    if (channel->counts.count)
        memmove(channel->counts.items, channel->counts.items + 1,
                --channel->counts.count * sizeof(uint32_t));
}

/* Writes the 48-bit address that a register and the low half of the next one hold. */
static void write_address(struct machine *machine, uint32_t address, uint64_t value)
{
    struct actor *writer = &machine->controller.actor;
    door_write(machine, writer, address, (uint32_t)value & ~3U);
    door_mask_write(machine, writer, address + 4, (uint32_t)(value >> 32), 0xFFFF);
}

static void patch(struct machine *machine, const struct insn *insn)
{
    struct reg reg;
    const struct tile_state *tile = door_decode(machine, insn->address, &reg);
    if (!tile || insn->patch.arg >= MAX_HOST_ARGS || insn->patch.offset >> HOST_ARG_SHIFT ||
        (reg.kind == REG_BD &&
         (tile->kind != TILE_SHIM || reg.word != bd_fields[BD_ADDRESS].at[TILE_SHIM].word))) {
        machine_gap(machine, insn->origin,
                    "this patch gives something other than a host address to a shim BD");
        return;
    }
    write_address(machine, insn->address,
                  (uint64_t)(insn->patch.arg + 1) << HOST_ARG_SHIFT | insn->patch.offset);
}

/* False if the update cannot be made without the host's value. */
static bool update_without_value(struct machine *machine, const struct insn *insn)
{
    struct reg reg;
    struct tile_state *tile = door_decode(machine, insn->address, &reg);
    if (tile && reg.kind == REG_DATA_MEMORY) {
        door_write(machine, &machine->controller.actor, insn->address, 0);
        memory_mark(tile_memory(&machine->memories, tile->at), (uint64_t)reg.index * 4, 4, false);
        return false;
    }
    if (tile && reg.kind == REG_BD && reg.word == bd_fields[BD_ADDRESS].at[tile->kind].word)
        machine_assume(machine, "scratchpad parameters that move an address are 0");
    else
        machine_gap(machine, insn->origin,
                    "this needs the host's value of scratchpad word %u; give it in [scratchpad]",
                    insn->update.index);
    return true;
}

static void update(struct machine *machine, const struct insn *insn)
{
    unsigned index = insn->update.index % SCRATCHPAD_WORDS;
    if (!(machine->options->scratchpad_given >> index & 1) && !update_without_value(machine, insn))
        return;
    uint64_t entry = machine->options->scratchpad[index], operand = insn->update.operand;
    uint64_t delta = insn->update.function == UPDATE_MULTIPLY ? entry * operand
                     : insn->update.function == UPDATE_ADD    ? entry + operand
                                                              : entry - operand;
    uint32_t low, high;
    door_read(machine, insn->address, &low);
    door_read(machine, insn->address + 4, &high);
    write_address(machine, insn->address, ((uint64_t)high << 32 | low) + delta);
}

static void load_pdi(struct machine *machine, const struct insn *insn)
{
    const struct image *image = program_image(machine->program, insn->value);
    if (!image) {
        machine_gap(machine, insn->origin, "this loads PDI %u, which is not among the inputs",
                    insn->value);
        machine->halted = true;
        return;
    }
    if (image == machine->last_pdi) /* the firmware skips the PDI that it loaded last */
        return;
    struct actor *actor = &machine->controller.actor;
    if (machine->monitor.before_write)
        machine->monitor.before_write(machine->monitor.context, actor, NULL,
                                      (struct reg){.kind = REG_COLUMN_RESET}, 0);
    actor->time += to_ticks(machine->timing.pdi_load);
    machine->last_pdi = image;
    machine->write_origin = insn->origin;
    machine_load_image(machine, image);
}

static void execute(struct machine *machine, const struct insn *insn)
{
    switch (insn->op) {
    case OP_WRITE:
    case OP_BLOCK_WRITE:
    case OP_MASK_WRITE:
        door_apply(machine, insn);
        break;
    case OP_MASK_POLL:
        finish_poll(machine, insn);
        break;
    case OP_SYNC:
        take_tokens(machine, insn);
        break;
    case OP_MERGE_SYNC:
        take_any_tokens(machine, insn->value);
        break;
    case OP_PATCH:
        patch(machine, insn);
        break;
    case OP_UPDATE:
        update(machine, insn);
        break;
    case OP_LOAD_PDI:
        load_pdi(machine, insn);
        break;
    case OP_PREEMPT:
        machine_assume(machine, "the dispatch is not preempted");
        break;
    case OP_UNKNOWN:
        machine_gap(machine, insn->origin, "instruction code %u is not modelled", insn->value);
        break;
    default:
        break;
    }
}

/* A release is one step with its BD's last word. If the controller has had to wait for that word,
 * its own turn at the lock cannot come first. */
static void check_turn_order(struct machine *machine, const struct lock *lock)
{
    VEC_FOR (actor, machine->actors)
        machine->turns_impossible |= (*actor)->kind == ACTOR_CHANNEL &&
                                     (*actor)->phase == PHASE_RELEASE &&
                                     as_channel(*actor)->transfer->release == lock;
}

static bool pass_lock(struct machine *machine)
{
    struct actor *actor = &machine->controller.actor;
    struct lock_op op;
    struct lock *lock = controller_lock(machine, &op);
    if (!lock)
        return true;
    if (machine->on_demand && lock->contest && has_turn(lock->contest, CONTROLLER))
        check_turn_order(machine, lock);
    if (op.kind == LOCK_SET) {
        if (!has_turn(lock->contest, CONTROLLER))
            lock_park(lock, actor);
        return !actor->parked;
    }
    lock->open |= !machine->image;
    return op.kind == LOCK_ADD ? lock_release(machine, actor, lock, op.value)
                               : lock_acquire(machine, actor, lock, op);
}

/* A run of writes to the switches counts as one change, so no word takes a half-made route. */
static bool writes_switch(const struct insn *insn)
{
    enum reg_kind kind = insn && insn->op <= OP_MASK_WRITE ? target_kind(insn) : REG_UNKNOWN;
    return kind >= REG_MASTER && kind <= REG_DEMUX;
}

static bool finish_insn(struct machine *machine, const struct insn *insn)
{
    struct controller *controller = &machine->controller;
    if (controller_blocked(machine) || !pass_lock(machine)) {
        controller->waiting = true;
        return false;
    }
    machine->write_origin = insn->origin;
    execute(machine, insn);
    controller->waiting = controller->watches = false;
    controller->waits_passed +=
        insn->op == OP_SYNC || insn->op == OP_MERGE_SYNC || insn->op == OP_MASK_POLL;
    controller->actor.steps++;
    controller->actor.phase = PHASE_LOAD;
    machine->totals.instructions++;
    EMIT(machine, EV_INSN_END, &controller->actor, .value = (int64_t)controller->pc,
         .since = to_cycles(controller->insn_began), .origin = insn->origin);
    controller->pc++;
    if (machine->routes_stale && !writes_switch(controller_insn(machine)))
        routes_compile(machine);
    return true;
}

bool controller_step(struct machine *machine)
{
    struct controller *controller = &machine->controller;
    struct actor *actor = &controller->actor;
    const struct insn *insn = controller_insn(machine);
    machine->novelty++;
    if (actor->phase == PHASE_IDLE || actor_held(actor))
        return false;
    if (actor->phase == PHASE_ACT)
        return finish_insn(machine, insn);
    if (!insn) {
        actor->phase = PHASE_IDLE;
        actor->steps++;
        EMIT(machine, EV_DISPATCH_END, actor, .value = controller->dispatch);
        return true;
    }
    controller->insn_began = actor->time;
    EMIT(machine, EV_INSN_BEGIN, actor, .value = (int64_t)controller->pc, .origin = insn->origin);
    actor->time += to_ticks(cost_of(&machine->timing, insn)) + controller->debt;
    controller->debt = 0;
    actor->phase = PHASE_ACT;
    return true;
}
