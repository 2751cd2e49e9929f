/* The controller: it runs the instruction stream, one instruction at a time. */
#include "sim/chip/controller.h"

void machine_begin_dispatch(struct machine *machine, ticks time)
{
    struct controller *controller = &machine->controller;
    controller->dispatch += controller->has_begun;
    controller->has_begun = true;
    struct dispatch dispatch = program_dispatch(machine->program, controller->dispatch);
    machine_hand_on_buffers(machine, dispatch);
    /* Before the very first, the driver's load is the boot. */
    controller->pc = controller->first =
        dispatch.first + (!controller->dispatch && dispatch.end &&
                          insn_is_drivers(machine->program->sequence.items));
    controller->end = dispatch.end;
    controller->has_slept = false;
    controller->debt = 0;
    controller->actor.phase = PHASE_LOAD;
    actor_reach(&controller->actor, time);
    controller->dispatch_began = controller->actor.time;
    EMIT(machine, EV_DISPATCH_BEGIN, &controller->actor, .value = controller->dispatch);
    actor_wake(machine, &controller->actor);
}

double controller_cost(const struct machine *machine, const struct insn *insn)
{
    const struct timing *timing = &machine->timing;
    switch (insn->op) {
    case OP_WRITE:
        return target_kind(machine, insn) == REG_QUEUE ? timing->push : timing->write;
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
    case OP_DELAY:
        return insn->value;
    case OP_ASSERT:
        return 0;
    default:
        return timing->write;
    }
}

struct lock *controller_lock(const struct machine *machine, struct lock_op *op)
{
    const struct insn *insn = controller_insn(machine);
    struct reg reg;
    bool addresses =
        insn && (insn->op == OP_WRITE || insn->op == OP_MASK_WRITE || insn->op == OP_MASK_POLL);
    const struct tile_state *tile = addresses ? mmio_decode(machine, insn->address, &reg) : NULL;
    if (!tile || reg.kind != (insn->op == OP_MASK_POLL ? REG_LOCK_REQUEST : REG_LOCK))
        return NULL;
    if (reg.kind == REG_LOCK)
        *op = (struct lock_op){LOCK_SET, (int32_t)field_get(tile->spec->lock_value, insn->value)};
    else if (reg.word & LOCK_REQUEST_ACQUIRE)
        *op = lock_acquire_op(lock_operand(reg.word));
    else
        *op = (struct lock_op){LOCK_ADD, lock_operand(reg.word)};
    return &tile->locks[reg.index];
}

/* The firmware skips the PDI that it loaded last. */
bool controller_resets_array(const struct machine *machine)
{
    const struct insn *insn = controller_insn(machine);
    const struct image *image =
        insn->op == OP_LOAD_PDI ? program_image(machine->program, insn->value) : NULL;
    return image && (image != machine->last_pdi || insn_is_drivers(insn));
}

static void load_pdi(struct machine *machine, const struct insn *insn)
{
    const struct image *image = program_image(machine->program, insn->value);
    if (!image) {
        UNMODELLED(machine, UNMODELLED_PDI, insn->origin, .value = insn->value);
        machine->halted = true;
        return;
    }
    if (!controller_resets_array(machine))
        return;
    NOTIFY(machine, NOTICE_PDI_LOAD);
    machine->controller.actor.time += to_ticks(machine->timing.pdi_load);
    machine->last_pdi = insn_is_drivers(insn) ? NULL : image;
    machine_load_image(machine, image, insn->insertion == FOR_LOST_STATE);
}

static void execute(struct machine *machine, const struct insn *insn)
{
    switch (insn->op) {
    case OP_WRITE:
    case OP_BLOCK_WRITE:
    case OP_MASK_WRITE:
    case OP_PATCH:
    case OP_UPDATE:
        controller_store(machine, insn);
        break;
    case OP_MASK_POLL:
        controller_finish_poll(machine, insn);
        break;
    case OP_SYNC:
        controller_take_tokens(machine, insn);
        break;
    case OP_MERGE_SYNC:
        controller_take_any_tokens(machine, insn->value);
        break;
    case OP_LOAD_PDI:
        load_pdi(machine, insn);
        break;
    case OP_PREEMPT:
        ASSUME(machine, ASSUME_NO_PREEMPTION);
        break;
    case OP_ASSERT:
        NOTIFY(machine, NOTICE_ASSERTION);
        break;
    case OP_UNKNOWN:
        UNMODELLED(machine, UNMODELLED_INSTRUCTION, insn->origin, .value = insn->value);
        break;
    default:
        break;
    }
}

static bool pass_lock(struct machine *machine)
{
    struct actor *actor = &machine->controller.actor;
    struct lock_op op;
    struct lock *lock = controller_lock(machine, &op);
    if (!lock)
        return true;
    if (op.kind == LOCK_SET) {
        if (!has_turn(lock_contest(machine, lock), CONTROLLER))
            lock_park(lock, actor);
        return !actor->parked;
    }
    lock->open |= !machine->image;
    return op.kind == LOCK_ADD ? lock_release(machine, actor, lock, op.value)
                               : lock_acquire(machine, actor, lock, op);
}

/* A run of writes to the switches counts as one change, so no word takes a half-made route. */
static bool writes_switch(const struct machine *machine, const struct insn *insn)
{
    enum reg_kind kind =
        insn && insn->op <= OP_MASK_WRITE ? target_kind(machine, insn) : REG_UNKNOWN;
    return kind >= REG_MASTER && kind <= REG_DEMUX;
}

static bool finish_insn(struct machine *machine, const struct insn *insn)
{
    struct controller *controller = &machine->controller;
    if (insn->op == OP_MASK_POLL)
        controller_try_poll(machine, insn);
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
    if (machine->routes_stale && !writes_switch(machine, controller_insn(machine)))
        routes_compile(machine);
    return true;
}

bool controller_step(struct machine *machine)
{
    struct controller *controller = &machine->controller;
    struct actor *actor = &controller->actor;
    const struct insn *insn = controller_insn(machine);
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
    if (insn->op == OP_SYNC || insn->op == OP_MASK_POLL)
        controller_prepare_wait(machine, insn);
    else
        mmio_use_tile(machine, insn->address);
    EMIT(machine, EV_INSN_BEGIN, actor, .value = (int64_t)controller->pc, .origin = insn->origin);
    actor->time += to_ticks(controller_cost(machine, insn)) + controller->debt;
    controller->debt = 0;
    actor->phase = PHASE_ACT;
    return true;
}
