/* Data that a dispatch has brought onto the chip, and that is still there when all is at rest. */
#include "sim/prove/check/checker.h"
#include "sim/prove/dataflow/objects.h"

/* A source that needs no input always has more to give, so what it leaves waiting is no loss. */
struct supply_walk {
    const struct machine *machine;
    bool *visited; /* by actor */
};

static bool gives_finitely(struct supply_walk *walk, const struct actor *actor);

/* A core that keeps an object for good, such as its weights, is not held back by that fifo. */
static bool keeps_for_good(const struct core *core, const struct lock *lock)
{
    const struct transfer *fill = actor_transfer(lock->feeder);
    return fill && fill->acquire && !core_may(core, CORE_WILL_RELEASE, fill->acquire->id);
}

static bool core_gives_finitely(struct supply_walk *walk, const struct processor *processor)
{
    bool is_finite = processor->actor.phase == PHASE_STOPPED;
    VEC_FOR (item, walk->machine->used_locks) {
        const struct lock *lock = *item;
        if (lock->taker == &processor->actor && lock->feeder &&
            lock_counts_data(walk->machine, lock) && !keeps_for_good(processor->core, lock))
            is_finite |= gives_finitely(walk, lock->feeder);
    }
    is_finite |= gives_finitely(walk, processor->stream_in.net->source);
    return gives_finitely(walk, processor->cascade_in.net->source) || is_finite;
}

static bool gives_finitely(struct supply_walk *walk, const struct actor *actor)
{
    if (!actor || walk->visited[actor->index])
        return false;
    walk->visited[actor->index] = true;
    if (actor_core(actor))
        return core_gives_finitely(walk, as_processor(actor));
    if (actor->kind != ACTOR_CHANNEL)
        return false;
    const struct channel *channel = as_channel(actor);
    if (!channel->sends)
        return gives_finitely(walk, sender_to(channel));
    const struct lock *lock = channel->transfer ? channel->transfer->acquire : NULL;
    if (channel->task.from_sequence && words_still_due(channel) < ENDLESS)
        return true;
    return lock && channel->transfer->acquire_op.kind == LOCK_TAKE &&
           gives_finitely(walk, lock->feeder);
}

/* Nor is what goes round in a circle, and has come from `taker` itself. */
static bool is_to_be_used_up(const struct machine *machine, const struct actor *giver,
                             const struct actor *taker)
{
    bool visited[ACTOR_LIMIT] = {false};
    return gives_finitely(&(struct supply_walk){machine, visited}, giver) &&
           !(taker && visited[taker->index]);
}

struct primed_data primed_data(const struct machine *machine)
{
    struct primed_data primed = {.fifos = fifo_accounts(machine, machine->arena)};
    VEC_FOR (lock, machine->used_locks)
        *VEC_ADD(machine->arena, primed.locks) = (struct primed_lock){*lock, (*lock)->value};
    VEC_FOR (actor, machine->actors)
        if (actor_core(*actor) && as_processor(*actor)->unanswered)
            *VEC_ADD(machine->arena, primed.unanswered) = as_processor(*actor)->unanswered;
    return primed;
}

/* Between cores there is no account until both have used the lock, so its value speaks. */
static bool is_as_primed(const struct checker *checker, const struct fifo_account *fifo)
{
    if (actor_kind(fifo->receiver) != ACTOR_CORE)
        return VEC_ANY(before, checker->primed.fifos,
                       before->receiver == fifo->receiver && before->lock == fifo->lock &&
                           before->left == fifo->left && before->odd_bytes == fifo->odd_bytes);
    const struct lock *lock = machine_lock(checker->machine, fifo->lock);
    const struct primed_lock *before = VEC_FIND(item, checker->primed.locks, item->lock == lock);
    return lock->value == (before ? before->value : lock->set_to);
}

static bool has_leftovers(const struct checker *checker, const struct fifo_account *fifo)
{
    if ((!fifo->left && !fifo->odd_bytes) || fifo->sender == NO_ACTOR ||
        is_as_primed(checker, fifo))
        return false;
    const struct machine *machine = checker->machine;
    return is_to_be_used_up(machine, machine_actor(machine, fifo->sender),
                            machine_actor(machine, fifo->receiver));
}

static bool ends_at_host(const struct fifo_account *fifo)
{
    return actor_kind(fifo->receiver) == ACTOR_CHANNEL && actor_tile(fifo->receiver).row == 0;
}

static const struct fifo_account *first_left(const struct checker *checker,
                                             const struct fifo_accounts *fifos, bool at_host)
{
    return VEC_FIND(fifo, *fifos, ends_at_host(fifo) == at_host && has_leftovers(checker, fifo));
}

/* Only on a lock that starts empty does the chip see a release as a result. */
static bool gives_results(const struct machine *machine, const struct actor *core)
{
    return VEC_ANY(lock, machine->used_locks,
                   (*lock)->feeder == core && (*lock)->set_to == 0 &&
                       lock_counts_data(machine, *lock));
}

/* What it has taken since its last result only ended the trip that made it. */
static bool is_between_trips(const struct processor *processor)
{
    return processor->action && origin_precedes(processor->action->origin, processor->trip_result);
}

/* It has taken input since its last result, and waits for more. */
static bool is_in_mid_step(const struct checker *checker, const struct actor *actor)
{
    const struct machine *machine = checker->machine;
    const struct lock *input = actor_core(actor) ? as_processor(actor)->unanswered : NULL;
    return input && !VEC_HAS(checker->primed.unanswered, input) && actor->phase != PHASE_STOPPED &&
           !is_between_trips(as_processor(actor)) && input->feeder &&
           lock_counts_data(machine, input) && gives_results(machine, actor) &&
           is_to_be_used_up(machine, input->feeder, actor);
}

static bool is_stuck_fill(const struct channel *channel)
{
    uint64_t due = words_still_due(channel);
    return channel->sends && channel->tile->kind == TILE_SHIM && due && due < ENDLESS;
}

/* A sequence that starts its ring again in each dispatch loses nothing. */
static bool blocks_other_task(const struct channel *channel)
{
    return channel->queued && channel->queue[0].bd != channel->task.bd &&
           chain_words_left(channel) == ENDLESS;
}

static void report(struct checker *checker, enum fact_kind kind, const struct actor *actor,
                   struct data_left leftover)
{
    /* A dispatch that has no output may be loading data for the next. */
    bool has_output = kind == FACT_RESULTS_LEFT;
    const struct machine *machine = checker->machine;
    size_t first_arg = program_dispatch(machine->program, machine->controller.dispatch).first_arg;
    VEC_FOR (transfer, checker->host_log.transfers)
        has_output |=
            !transfer->channel->sends && !transfer->is_trace && transfer->arg >= first_arg;
    checker_add(
        checker,
        (struct fact){kind, has_output ? SEVERITY_ERROR : SEVERITY_WARNING, .is_inherent = true,
                      .origin = actor_transfer(actor) ? actor_transfer(actor)->origin
                                                      : origin_of_actor(checker->machine, actor)},
        DETAIL(actor, .leftover = &leftover));
}

void check_leftovers(struct checker *checker, const struct dataflow *account)
{
    const struct machine *machine = checker->machine;
    if (machine->has_unknowns || machine->far_actors.count)
        return;
    struct fifo_accounts fifos = fifo_accounts(machine, machine->arena);
    VEC_FOR (fifo, fifos) {
        if (actor_kind(fifo->receiver) == ACTOR_CHANNEL)
            check_drift(checker, as_channel(machine_actor(machine, fifo->receiver)),
                        fifo->odd_bytes && has_leftovers(checker, fifo));
        if (checker_has_error(checker))
            return;
    }
    struct data_left leftover = {account, &fifos, first_left(checker, &fifos, true)};
    if (leftover.fifo) {
        report(checker, FACT_RESULTS_LEFT, machine_actor(machine, leftover.fifo->receiver),
               leftover);
        return;
    }
    leftover.fifo = first_left(checker, &fifos, false);
    VEC_FOR (actor, machine->actors)
        if (is_in_mid_step(checker, *actor)) {
            report(checker, FACT_CORE_IN_MID_STEP, *actor, leftover);
            return;
        }
    if (leftover.fifo) {
        report(checker, FACT_OBJECTS_LEFT, machine_actor(machine, leftover.fifo->receiver),
               leftover);
        return;
    }
    FOR_EACH_CHANNEL (channel, machine)
        if (is_stuck_fill(channel))
            report(checker, FACT_STUCK_FILL, &channel->actor, leftover);
        else if (blocks_other_task(channel))
            checker_add(checker,
                        FACT(NEVER_BEGINS, SEVERITY_WARNING, .origin = channel->task.origin),
                        DETAIL(&channel->actor));
}
