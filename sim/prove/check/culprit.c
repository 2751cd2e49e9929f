/* The line that a deadlock is blamed on: where the cause at the chain's end is written. */
#include "sim/prove/check/deadlock.h"

static const struct insn *configuring_write(const struct machine *machine, uint32_t address)
{
    const struct insn_list *config = machine->image ? &machine->image->config : NULL;
    return config ? insn_last_write(config, config->count, address) : NULL;
}

int lock_initial_value(const struct machine *machine, const struct lock *lock)
{
    const struct insn *write = configuring_write(machine, lock_address(machine, lock->id));
    return write && write->op == OP_WRITE
               ? (int)field_get(address_spec(machine->program->device, write->address)->lock_value,
                                write->value)
               : 0;
}

const struct direct_flow *flow_of(const struct machine *machine, const struct channel *channel)
{
    if (machine->image)
        VEC_FOR (flow, machine->image->flows) {
            const struct flow_end *end = channel->sends ? &flow->from : &flow->to;
            if (tile_equal(end->tile, channel->tile->at) && end->port.bundle == BUNDLE_DMA &&
                end->port.channel == channel->number)
                return flow;
        }
    return NULL;
}

/* More room at a lock that counts free space is what opens a cycle. Locks that start empty count
 * full buffers, and come second. */
static const struct origin *tightest_lock(const struct machine *machine, struct deadlock *deadlock)
{
    for (int starts_empty = 0; starts_empty < 2; starts_empty++)
        for (size_t i = deadlock->cycle_start; i < deadlock->links.count; i++) {
            const struct lock *lock = deadlock->links.items[i].wait.lock;
            const struct named_lock *named = lock ? image_lock(machine->image, lock->id) : NULL;
            if (named && (named->is_declared || named->counts == COUNTS_FREE_OBJECTS) &&
                (lock_initial_value(machine, lock) == 0) == starts_empty) {
                deadlock->tight_lock = lock;
                return named->origin;
            }
        }
    const struct lock *empty = last_link(deadlock)->wait.lock;
    const struct named_lock *named = empty ? image_lock(machine->image, empty->id) : NULL;
    return named ? named->origin : origin_of_actor(machine, last_link(deadlock)->actor);
}

static const struct origin *master_of(const struct machine *machine, const struct arbiter *arbiter)
{
    struct tile tile = arbiter_tile(arbiter);
    const struct switch_state *state = machine->tiles[tile_index(tile)]->switch_state;
    for (unsigned master = MAX_PORTS; master-- > 0;) {
        if (!state->masters[master] || !state->master_nets[master] ||
            state->master_nets[master]->arbiter != arbiter)
            continue;
        const struct insn *write = configuring_write(
            machine, reg_address(machine->program->device, tile,
                                 (struct reg){.kind = REG_MASTER, .index = master}));
        return write ? write->origin : NULL;
    }
    return NULL;
}

/* The last acquire or release of the lock that is written up to `end`, or anywhere. */
static const struct origin *use_of(const struct machine *machine, const struct lock *lock,
                                   bool releases, const struct origin *end)
{
    const struct origin *last = NULL;
    if (machine->image)
        VEC_FOR (use, machine->image->lock_uses)
            if (use->lock == lock->id && use->releases == releases && use->origin &&
                (!end || use->origin->line <= end->line))
                last = use->origin;
    return last ? last : end;
}

/* The last load that was passed, if the firmware skipped it for being that of the loaded PDI. */
static const struct insn *skipped_load(const struct machine *machine)
{
    const struct insn_list *sequence = &machine->program->sequence;
    const struct insn *last = NULL;
    bool has_gone_round = machine->controller.dispatch >= program_dispatch_count(machine->program);
    size_t passed = machine->controller.pc + (has_gone_round ? sequence->count : 0);
    while (passed-- > 0) {
        const struct insn *insn = &sequence->items[passed % sequence->count];
        if (insn->op == OP_LOAD_PDI && last)
            return insn->value == last->value && !insn_is_drivers(insn) && !insn_is_drivers(last)
                       ? last
                       : NULL;
        last = insn->op == OP_LOAD_PDI ? insn : last;
    }
    return NULL;
}

static const struct origin *end_of_core(const struct machine *machine, struct deadlock *deadlock)
{
    const struct processor *processor = as_processor(last_link(deadlock)->actor);
    const struct origin *loop = processor->core->ops->outer_loop(processor->core);
    deadlock->skipped_load = skipped_load(machine);
    return deadlock->skipped_load ? deadlock->skipped_load->origin
           : loop                 ? loop
                                  : processor->source->origin;
}

const struct origin *loose_end_origin(const struct machine *machine, const struct channel *channel)
{
    const struct named_channel *named = image_channel(machine->image, channel->actor.id);
    const struct direct_flow *flow = channel->tasks_begun ? NULL : flow_of(machine, channel);
    return named ? named->origin : flow ? flow->origin : channel->task.origin;
}

/* Of a route and a task on neighbouring channels, the route is named: it is one line. */
static const struct origin *loose_end(const struct machine *machine,
                                      const struct deadlock *deadlock)
{
    const struct channel *channel = deadlock->channel, *other = deadlock->loose_end;
    const struct direct_flow *flow = other && !other->tasks_begun ? flow_of(machine, other) : NULL;
    return flow ? flow->origin : channel ? loose_end_origin(machine, channel) : NULL;
}

static const struct origin *last_bd(const struct actor *actor)
{
    return actor_transfer(actor) ? actor_transfer(actor)->origin : NULL;
}

/* A fill that has sent its whole buffer, in whole objects, cannot be too short. */
static const struct origin *short_or_long_task(const struct machine *machine,
                                               const struct deadlock *deadlock)
{
    const struct channel *spent = deadlock->channel, *awaited = awaited_channel(deadlock);
    const struct actor *receiver = last_waiter(deadlock);
    int arg = spent->sends && spent->transfer ? spent->transfer->arg : -1;
    uint64_t bytes = arg >= 0 && (size_t)arg < machine->program->args.count
                         ? machine->program->args.items[arg].bytes
                         : 0;
    bool is_complete = bytes == 4 * spent->actor.words && actor_transfer(receiver) &&
                       receiver->left == actor_transfer(receiver)->length;
    return last_bd(is_complete && awaited && awaited->actor.words > awaited->task.words_before
                       ? &awaited->actor
                       : &spent->actor);
}

const struct origin *find_culprit(const struct machine *machine, struct deadlock *deadlock)
{
    const struct chain_link *link = last_link(deadlock);
    const struct junction *junction = link->wait.no_rule;
    switch (deadlock->cause) {
    case CAUSE_CYCLE:
        return tightest_lock(machine, deadlock);
    case CAUSE_ARBITER:
        return master_of(machine, deadlock->arbiter);
    case CAUSE_LOCK_PASSED:
        return use_of(machine, link->wait.lock, true, NULL);
    case CAUSE_LOCK_SET_LATER:
    case CAUSE_STARTED_LATER: /* but a poll that the compiler added is its own fault */
        return controller_insn(machine)->op == OP_MASK_POLL ? NULL : deadlock->later->origin;
    case CAUSE_LOCK_UNRELEASED:
        return use_of(machine, link->wait.lock, false, origin_of_actor(machine, link->actor));
    case CAUSE_ENDLESS_CHAIN:
        return deadlock->channel->task.origin;
    case CAUSE_NO_PACKET_ROUTE:
        return last_bd(packet_at(junction->in.net, junction->in.taken)->source);
    case CAUSE_UNROUTED:
    case CAUSE_NEVER_STARTED:
        return loose_end(machine, deadlock);
    case CAUSE_CORE_ENDED:
        return end_of_core(machine, deadlock);
    case CAUSE_RESET:
        return deadlock->channel->killed_at;
    case CAUSE_OPEN_PACKET:
        return last_bd(&deadlock->channel->actor);
    case CAUSE_OUT_OF_TASKS:
        return short_or_long_task(machine, deadlock);
    default:
        return link->actor->kind == ACTOR_FAR_END ? origin_of_actor(machine, link->actor) : NULL;
    }
}
