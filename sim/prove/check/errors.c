/* What the hardware itself notices: bad BDs, accesses out of bounds, locks out of range. */
#include "sim/prove/check/checker.h"

const struct origin *origin_of_actor(const struct machine *machine, const struct actor *actor)
{
    if (actor->kind == ACTOR_CONTROLLER) {
        const struct insn *insn = controller_insn(machine);
        return insn ? insn->origin : NULL;
    }
    if (actor->kind == ACTOR_FAR_END)
        return as_far_actor(actor)->spec.origin;
    if (actor->kind == ACTOR_CORE) {
        const struct processor *processor = as_processor(actor);
        return processor->action && processor->action->origin ? processor->action->origin
               : processor->source                            ? processor->source->origin
                                                              : NULL;
    }
    if (actor->kind != ACTOR_CHANNEL)
        return NULL;
    const struct channel *channel = as_channel(actor);
    if (channel->tasks_begun && channel->task.from_sequence)
        return channel->task.origin;
    if (channel_busy(channel) && channel->transfer)
        return channel->transfer->origin;
    const struct named_channel *named = image_channel(machine->image, actor->id);
    return named ? named->origin : NULL;
}

static void report_stopped_channel(struct checker *checker, const struct channel *channel)
{
    bool leaves_memory = channel->error == FLAG_ERROR_MEMORY || channel->error == FLAG_ERROR_LENGTH;
    const struct origin *origin =
        channel->transfer->origin ? channel->transfer->origin : channel->task.origin;
    checker_add(checker,
                (struct fact){leaves_memory ? FACT_BD_BOUNDS : FACT_BAD_BD, SEVERITY_ERROR,
                              .origin = origin},
                DETAIL(&channel->actor));
}

static void report_host_bounds(struct checker *checker, const struct channel *channel)
{
    const struct transfer *transfer = channel->transfer;
    size_t arg = (size_t)transfer->arg;
    uint64_t bytes = (pattern_last(&transfer->pattern, transfer->pattern.length) + 1) * 4;
    VEC_FOR (earlier, checker->facts)
        if (earlier->kind == FACT_HOST_BOUNDS && earlier->host_reach.arg == arg)
            earlier->host_reach.bytes = MAX(earlier->host_reach.bytes, bytes);
    checker_add(
        checker,
        FACT(HOST_BOUNDS, SEVERITY_ERROR, .origin = transfer->origin, .host_reach = {arg, bytes}),
        DETAIL(&channel->actor));
}

static bool taker_is_ready(const struct machine *machine, const struct actor *feeder,
                           const struct lock *lock)
{
    struct lock_op op;
    const struct actor *taker = lock->taker;
    return taker && taker != feeder &&
           (taker->phase == PHASE_LOAD || (wait_lock(machine, taker, &op) == lock &&
                                           op.kind == LOCK_TAKE && lock_allows(lock->value, op)));
}

static bool may_take(const struct machine *machine, const struct actor *actor,
                     const struct lock *lock)
{
    if (actor == lock->taker || actor->kind != ACTOR_CHANNEL)
        return actor == lock->taker || core_may(actor_core(actor), CORE_USES_LOCK, lock->id);
    const struct channel *channel = as_channel(actor);
    const struct tile_spec *spec = channel->tile->spec;
    for (unsigned bd = 0; bd < spec->bds; bd++) {
        const uint32_t *words = channel->tile->bds[bd];
        if (bd_get(spec, words, BD_ACQUIRE) &&
            descriptor_lock(machine, channel, bd_get(spec, words, BD_ACQUIRE_LOCK)) == lock->id &&
            (chain_needs(channel, bd) || (chain_is_loaded(channel) && channel->bd == bd)))
            return true;
    }
    return false;
}

/* In another run it might have come in time. */
static bool taker_can_move(const struct machine *machine, const struct actor *feeder,
                           const struct lock *lock)
{
    return VEC_ANY(actor, machine->actors,
                   *actor != feeder && may_take(machine, *actor, lock) &&
                       wait_can_end(machine, *actor));
}

static void report_lock_range(struct checker *checker, const struct actor *actor,
                              const struct lock *lock, int value)
{
    const struct machine *machine = checker->machine;
    struct fact fact = FACT(LOCK_RANGE, machine->has_unknowns ? SEVERITY_UNDECIDED : SEVERITY_ERROR,
                            value > LOCK_MAX && taker_is_ready(machine, actor, lock),
                            .origin = origin_of_actor(machine, actor));
    if (fact.avoidable || (value > LOCK_MAX && checker->lazy && !checker->obstacle &&
                           taker_can_move(machine, actor, lock)))
        checker->obstacle = OBSTACLE_OVERFLOW_OR_ACQUIRE;
    if (in_least_state(checker) && lock->taker && lock->taker != actor)
        fact.replay = held_until(lock->taker->id, lock->taker->steps, actor->id,
                                 actor->steps + (actor->kind != ACTOR_CHANNEL));
    checker_add(checker, fact, DETAIL(actor, .lock = {lock, lock->taker, value}));
}

static void check_assertion(struct checker *checker)
{
    const struct insn *insn = controller_insn(checker->machine);
    uint32_t reading;
    bool is_known = mmio_read(checker->machine, insn->address, &reading);
    assumptions_add(&checker->assumptions, ASSUME_PROBES_ARE_NOMINAL);
    if (checker->checks_assertions && (!is_known || (reading & insn->mask) != insn->value))
        checker_add(
            checker,
            FACT(ASSERTION,
                 is_known && !checker->machine->has_unknowns ? SEVERITY_ERROR : SEVERITY_UNDECIDED,
                 .is_inherent = true, .origin = insn->origin),
            DETAIL(NULL, .reading = reading));
}

void check_error(struct checker *checker, const struct notice *notice)
{
    const struct actor *actor = notice->actor;
    switch (notice->kind) {
    case NOTICE_CHANNEL_STOPPED:
        report_stopped_channel(checker, as_channel(actor));
        break;
    case NOTICE_HOST_BOUNDS:
        report_host_bounds(checker, as_channel(actor));
        break;
    case NOTICE_CORE_BOUNDS:
        checker_add(
            checker,
            FACT(CORE_BOUNDS, SEVERITY_ERROR, .origin = origin_of_actor(checker->machine, actor)),
            DETAIL(actor));
        break;
    case NOTICE_LOCK_RANGE:
        report_lock_range(checker, actor, notice->range.lock, notice->range.value);
        break;
    case NOTICE_PUSH_IN_RESET:
        checker_add(checker,
                    FACT(PUSH_IN_RESET, SEVERITY_ERROR, .origin = checker->machine->write_origin),
                    DETAIL(actor));
        break;
    case NOTICE_ASSERTION:
        check_assertion(checker);
        break;
    default:
        g_assert_not_reached();
    }
}
