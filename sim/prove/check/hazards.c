/* Writes that come too early: a push onto a full queue, a BD rewritten under a task, and a reset
 * of something that can still move. */
#include "sim/prove/check/checker.h"

bool rests_on_unknowns(const struct checker *checker, const struct task *task,
                       uint64_t waits_passed)
{
    /* With no wait since the push, nothing that the cores do can order the task before this. */
    bool waited = task->waits_before != waits_passed;
    return checker->machine->has_unknowns ? !in_least_state(checker) || waited
                                          : checker->machine->seen.kernels_linked && waited;
}

struct pending_write {
    struct checker *checker;
    const struct actor *writer;
    const struct origin *origin;
    bool can_drive; /* it has not begun, so others may be moved first */
};

static bool drive(const struct pending_write *write, const struct channel *channel)
{
    return write->can_drive && chain_words_left(channel) != ENDLESS &&
           lazy_force(write->checker->lazy, &channel->actor, ENDLESS);
}

static bool is_guess(const struct checker *checker, const struct channel *channel,
                     const struct task *victim)
{
    const struct controller *controller = &checker->machine->controller;
    /* Trace data is not modelled, and may have ended the drain of an earlier dispatch. */
    return (channel->tap.from_trace && channel->task.dispatch < controller->dispatch) ||
           rests_on_unknowns(checker, victim, controller->waits_passed);
}

/* A guess may be an artefact of the stand-in for unknown cores. */
static void report(const struct pending_write *write, const struct channel *channel,
                   struct fact fact, struct hazard *hazard, bool guess)
{
    struct checker *checker = write->checker;
    const struct actor *actor = &channel->actor;
    if (guess && fact.severity != SEVERITY_ERROR)
        return;
    fact.origin = write->origin;
    if (guess) {
        fact.severity = SEVERITY_UNDECIDED;
    } else if (hazard->can_clear) {
        fact.replay.holds = true;
        fact.replay.hold = (struct hold){actor->id, CONTROLLER, actor->steps - 1,
                                         checker->machine->controller.actor.steps + 1};
    }
    hazard->searched = in_least_state(checker);
    struct fact *added = checker_add(checker, fact, DETAIL(actor, .hazard = hazard));
    checker->guessed |= guess && !hazard->can_clear;
    if (added) {
        added->cycle = to_cycles(write->writer->time);
        suspect_wait(added, channel, &hazard->victim);
    }
}

static void check_push(const struct pending_write *write, const struct channel *channel)
{
    const struct machine *machine = write->checker->machine;
    unsigned size = channel_queue_size(machine, channel);
    unsigned promised =
        machine->timing.shim_lookahead < 1 ? channel->tile->spec->queue_depth : size;
    if (channel->queued < promised)
        return;
    struct hazard hazard = {.victim = channel->task};
    bool guess = is_guess(write->checker, channel, &hazard.victim);
    while (channel->queued >= promised && drive(write, channel))
        continue;
    hazard.can_clear = channel->queued < promised;
    bool dropped = channel->queued >= size;
    report(write, channel,
           FACT(FULL_QUEUE,
                dropped || in_least_state(write->checker) ? SEVERITY_ERROR : SEVERITY_WARNING,
                .avoidable = !dropped, .replay.five_tasks = !dropped && size > promised),
           &hazard, guess);
}

/* The words of one rewrite come one by one; only the first is judged. */
static bool is_new_reuse(struct checker *checker, const struct tile_state *tile, unsigned bd,
                         const struct task *task)
{
    bool is_new = checker->last_reuse.tile != tile || checker->last_reuse.bd != bd ||
                  checker->last_reuse.task != task->number;
    checker->last_reuse.tile = tile;
    checker->last_reuse.bd = bd;
    checker->last_reuse.task = task->number;
    return is_new;
}

static void check_bd_user(const struct pending_write *write, const struct channel *channel,
                          unsigned bd)
{
    const struct task *victim = chain_needs(channel, bd);
    if (!victim || !is_new_reuse(write->checker, channel->tile, bd, victim))
        return;
    struct hazard hazard = {.victim = *victim, .bd = bd};
    bool guess = is_guess(write->checker, channel, &hazard.victim);
    while (chain_needs(channel, bd) && drive(write, channel))
        continue;
    hazard.can_clear = !chain_needs(channel, bd);
    report(write, channel, FACT(BD_NEEDED, SEVERITY_ERROR, .avoidable = hazard.can_clear), &hazard,
           guess);
}

void check_cut_off(struct checker *checker, const struct actor *actor, uint64_t step,
                   unsigned obstacle)
{
    checker->obstacle = obstacle;
    checker->stopped_in_motion |= obstacle == OBSTACLE_STOPPED_IN_MOTION;
    if (!checker->cut_off.holds)
        checker->cut_off =
            held_until(actor->id, step, CONTROLLER, checker->machine->controller.actor.steps + 1);
}

/* A reset commutes with an actor's steps only if the actor has none left that others could see. */
static void check_at_rest(const struct pending_write *write, const struct actor *actor)
{
    struct checker *checker = write->checker;
    if (!in_least_state(checker))
        return;
    if (write->can_drive && actor->phase == PHASE_LOAD && lazy_force(checker->lazy, actor, 1) &&
        actor->phase == PHASE_STOPPED) {
        /* It stops at a bad BD only if it gets there first. */
        VEC_FOR (fact, checker->facts)
            fact->avoidable |= fact->actor == actor->id &&
                               (fact->kind == FACT_BAD_BD || fact->kind == FACT_BD_BOUNDS);
        checker->obstacle = OBSTACLE_STOPPED_IN_MOTION;
        checker->stopped_in_motion = true;
    }
    bool ends = actor->kind == ACTOR_CORE && actor->phase == PHASE_ACT &&
                as_processor(actor)->action->kind == CORE_END;
    uint64_t step = actor->steps;
    if (!ends && (write->can_drive ? lazy_force(checker->lazy, actor, 1)
                                   : wait_can_end(checker->machine, actor)))
        check_cut_off(checker, actor, step, OBSTACLE_STOPPED_IN_MOTION);
}

static void judge_write(const struct pending_write *write, const struct tile_state *tile,
                        struct reg reg, uint32_t value)
{
    const struct channel *channel =
        reg.kind == REG_QUEUE || reg.kind == REG_CONTROL ? tile_channel(tile, reg) : NULL;
    if (reg.kind == REG_BD) {
        for (unsigned i = 0; i < G_N_ELEMENTS(tile->channels); i++)
            if (tile->channels[i] && channel_busy(tile->channels[i]))
                check_bd_user(write, tile->channels[i], reg.index);
    } else if (reg.kind == REG_CORE_CONTROL && tile->processor) {
        if (!(value & tile->spec->core_enable) || value & tile->spec->core_reset)
            check_at_rest(write, &tile->processor->actor);
    } else if (channel && reg.kind == REG_QUEUE) {
        check_push(write, channel);
    } else if (channel && ((value ^ channel->control) & control_modes(tile->spec))) {
        check_at_rest(write, &channel->actor);
    }
}

void check_write(struct checker *checker, const struct actor *writer, struct decoded_write write)
{
    if (!checker->machine->configuring || write.reg.kind == REG_QUEUE)
        judge_write(&(struct pending_write){checker, writer, checker->machine->write_origin, false},
                    write.tile, write.reg, write.value);
}

void check_next_instruction(struct checker *checker)
{
    const struct machine *machine = checker->machine;
    const struct insn *insn = controller_insn(machine);
    if (controller_resets_array(machine))
        check_pdi_load(checker);
    uint32_t scratch[2];
    struct stores stores = controller_stores(machine, scratch);
    if (stores.count > BD_WORDS && mmio_is_in_one_memory(machine, insn->address, stores.count))
        return;
    struct pending_write write = {checker, &machine->controller.actor, insn->origin, true};
    const struct tile_state *tile = NULL;
    struct reg reg;
    bool is_judged = false; /* the BD at `reg` */
    for (uint32_t i = 0; i < stores.count; i++) {
        uint32_t address = insn->address + 4 * i, value = stores.words[i], old;
        /* Most blocks are one BD, and decoding is what this loop costs. */
        if (!tile || reg.kind != REG_BD || ++reg.word == tile->spec->bd_words) {
            tile = mmio_decode(machine, address, &reg);
            is_judged = false;
        }
        if (!tile || is_judged)
            continue;
        if (i + 1 == stores.count && stores.mask != UINT32_MAX) {
            mmio_read(machine, address, &old);
            value = (old & ~stores.mask) | (value & stores.mask);
        }
        if (reg.kind == REG_BD &&
            !bd_is_changed_by(tile->spec, tile->bds[reg.index], reg.word, value))
            continue;
        is_judged = reg.kind == REG_BD;
        judge_write(&write, tile, reg, value);
        if (machine->controller.pc + 1 == machine->controller.end &&
            (reg.kind == REG_QUEUE || reg.kind == REG_LOCK))
            check_before_last_write(checker);
    }
}
