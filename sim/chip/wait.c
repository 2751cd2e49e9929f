/* What an actor waits for, and who could end that wait. Nothing here takes a step. */
#include "sim/chip/query.h"

static void add_blocker(struct wait *wait, struct actor *actor, uint64_t words)
{
    for (unsigned i = 0; i < wait->blocker_count; i++)
        if (wait->blockers[i].actor == actor)
            return;
    if (actor && wait->blocker_count < MAX_BLOCKERS)
        wait->blockers[wait->blocker_count++] = (struct blocker){actor, words, false};
}

static void find_supply(const struct machine *machine, const struct net *net, uint64_t words,
                        struct wait *wait);
static void find_room(const struct machine *machine, const struct net *net, struct wait *wait);
static void find_passage(const struct machine *machine, struct junction *junction, uint64_t words,
                         struct wait *wait);

static struct junction *junction_of(const struct machine *machine, uint16_t party)
{
    unsigned number = party - (unsigned)FIRST_JUNCTION;
    const struct tile_state *tile = party >= FIRST_JUNCTION && number / PORT_STRIDE < TILE_LIMIT
                                        ? machine->tiles[number / PORT_STRIDE]
                                        : NULL;
    return tile && tile->switch_state && number % PORT_STRIDE < MAX_PORTS
               ? tile->switch_state->junctions[number % PORT_STRIDE]
               : NULL;
}

/* The junction that has the arbiter or is to have it next, if that is settled. */
static struct junction *first_in_line(const struct machine *machine, const struct arbiter *arbiter)
{
    const struct contest *contest = arbiter->contest;
    if (arbiter->holder || !contest || contest->next >= contest->count)
        return arbiter->holder;
    return junction_of(machine, contest->turns[contest->next]);
}

static void find_grant(const struct machine *machine, const struct junction *junction,
                       struct wait *wait)
{
    const struct rule *rule = junction_request(junction);
    if (!rule) {
        wait->no_rule = junction;
        return;
    }
    VEC_FOR (outlet, rule->outlets) {
        const struct arbiter *arbiter = outlet->net->arbiter;
        struct junction *first = first_in_line(machine, arbiter);
        if (first && first != junction) {
            wait->arbiter = arbiter;
            wait->for_turn |= !arbiter->holder;
            find_passage(machine, first, arbiter->holder ? ENDLESS : 1, wait);
            return;
        }
    }
}

/* Who must move for the junction to pass more words on. */
static void find_passage(const struct machine *machine, struct junction *junction, uint64_t words,
                         struct wait *wait)
{
    if (junction->visited)
        return;
    junction->visited = true;
    if (!tap_level(&junction->in)) {
        find_supply(machine, junction->in.net, junction->granted ? words : 1, wait);
    } else if (!junction->granted) {
        find_grant(machine, junction, wait);
    } else {
        VEC_FOR (outlet, junction->granted->outlets)
            if (stream_free_space(outlet->net) == 0) {
                find_room(machine, outlet->net, wait);
                break;
            }
    }
    junction->visited = false;
}

static void find_supply(const struct machine *machine, const struct net *net, uint64_t words,
                        struct wait *wait)
{
    if (!net->arbiter) {
        add_blocker(wait, net->source, words);
        return;
    }
    struct junction *first = first_in_line(machine, net->arbiter);
    if (first) {
        bool feeds_us =
            !first->granted || VEC_ANY(outlet, first->granted->outlets, outlet->net == net);
        if (!feeds_us)
            wait->arbiter = net->arbiter;
        find_passage(machine, first, feeds_us ? words : ENDLESS, wait);
        return;
    }
    VEC_FOR (feeder, net->feeders)
        find_passage(machine, *feeder, words, wait);
}

static void find_taker(const struct machine *machine, const struct tap *tap, uint64_t words,
                       struct wait *wait)
{
    if (tap->junction)
        find_passage(machine, tap->junction, 1, wait);
    else if (tap->sink)
        add_blocker(wait, tap->sink, words);
    else
        wait->dead_end = tap;
}

/* A tap that cannot take a word comes first; failing that, one that has only not been asked. */
static void find_room(const struct machine *machine, const struct net *net, struct wait *wait)
{
    const struct tap *full = NULL;
    VEC_FOR (tap, net->taps) {
        if (stream_tap_room(*tap) == 0) {
            full = *tap;
            break;
        }
        if (!full && stream_tap_is_full(*tap))
            full = *tap;
    }
    if (full)
        find_taker(machine, full, stream_tap_room(full) ? 1 : ENDLESS, wait);
}

static void wait_on_stream(const struct machine *machine, const struct actor *actor, uint64_t words,
                           struct wait *wait)
{
    if (actor->out && stream_room(actor->out) == 0) {
        find_room(machine, actor->out, wait);
        wait->reason = wait->arbiter ? WAIT_ARBITER : WAIT_ROOM;
    } else if (actor->in && stream_available(actor->in) == 0) {
        const struct tap *laggard = tap_level(actor->in) ? stream_laggard(actor->in) : NULL;
        if (tap_level(actor->in) && !laggard) /* a monitor asks while its transfer is ending */
            return;
        wait->reason = WAIT_DATA;
        if (laggard)
            find_taker(machine, laggard, ENDLESS, wait);
        else
            find_supply(machine, actor->in->net, MIN(words, actor->in->want), wait);
    }
}

struct lock *wait_lock(const struct machine *machine, const struct actor *actor, struct lock_op *op)
{
    if (actor->phase != PHASE_ACT && actor->phase != PHASE_RELEASE)
        return NULL;
    if (actor->kind == ACTOR_CHANNEL) {
        const struct transfer *transfer = as_channel(actor)->transfer;
        bool acquires = actor->phase == PHASE_ACT;
        *op = acquires ? transfer->acquire_op : (struct lock_op){LOCK_ADD, transfer->release_value};
        return acquires ? transfer->acquire : transfer->release;
    }
    if (actor->kind == ACTOR_CORE) {
        const struct core_action *action = as_processor(actor)->action;
        *op = (struct lock_op){action->kind == CORE_ACQUIRE   ? LOCK_TAKE
                               : action->kind == CORE_RELEASE ? LOCK_ADD
                                                              : LOCK_TAKE_EQUAL,
                               action->value};
        return is_lock_action(action) ? machine_lock(machine, action->lock) : NULL;
    }
    if (actor->kind == ACTOR_FAR_END) {
        const struct far_actor *far = as_far_actor(actor);
        *op = (struct lock_op){LOCK_TAKE, 1};
        return far->spec.after == NO_ACTOR ? NULL : (struct lock *)&far->credit;
    }
    return actor->kind == ACTOR_CONTROLLER ? controller_lock(machine, op) : NULL;
}

static bool wait_may_feed(const struct machine *machine, const struct actor *actor,
                          const struct lock *lock)
{
    if (actor->kind == ACTOR_CHANNEL)
        return chain_may_release(machine, as_channel(actor), lock);
    if (actor->kind == ACTOR_CORE)
        return core_surely(actor_core(actor), CORE_WILL_RELEASE, lock->id);
    return actor->kind == ACTOR_FAR_END &&
           VEC_ANY(follower, as_far_actor(actor)->followers, &(*follower)->credit == lock);
}

/* A control packet can write anything, so a port with packets on their way may end any wait. */
static void add_control_ports(const struct machine *machine, struct tile at, struct wait *wait)
{
    struct control_port *port =
        machine->tiles[tile_index(at)] ? machine->tiles[tile_index(at)]->control_port : NULL;
    if (port && port->tap.from_data)
        add_blocker(wait, &port->actor, 1);
}

/* Only a lock's neighbours can release it, and far ends, whose credits lie on no tile. */
static bool is_within_reach(const struct actor *actor, struct tile owner)
{
    return tile_distance(actor_tile(actor->id), owner) <= 1 || actor->kind == ACTOR_FAR_END;
}

/* Last come the cores whose code cannot say whether they will release the lock. */
static void add_feeders(const struct machine *machine, const struct actor *waiter,
                        struct wait *wait)
{
    struct tile owner = lock_tile(wait->lock->id);
    struct actor *unsure[5]; /* its own tile's, and those on four sides */
    unsigned count = 0;
    VEC_FOR (item, machine->actors) {
        struct actor *other = *item;
        if (!is_within_reach(other, owner) || other == waiter || other->phase == PHASE_IDLE ||
            other->phase == PHASE_STOPPED)
            continue;
        const struct core *core = actor_core(other);
        if (wait_may_feed(machine, other, wait->lock))
            add_blocker(wait, other, ENDLESS);
        else if (core_may(core, CORE_WILL_RELEASE, wait->lock->id))
            unsure[count++] = other;
    }
    for (unsigned i = 0; i < count && wait->blocker_count < MAX_BLOCKERS; i++)
        wait->blockers[wait->blocker_count++] = (struct blocker){unsure[i], ENDLESS, true};
}

static void wait_on_lock(const struct machine *machine, const struct actor *actor,
                         struct wait *wait)
{
    struct lock *lock = wait->lock;
    const struct contest *contest = lock_contest(machine, lock);
    bool allowed = lock->open || lock_allows(lock->value, wait->op);
    bool has_the_turn = lock->open || has_turn(contest, actor->id);
    if (allowed && has_the_turn)
        return;
    wait->reason = WAIT_LOCK;
    if (contest && contest->next < contest->count) {
        wait->for_turn = allowed;
        if (!has_the_turn)
            add_blocker(wait, machine_actor(machine, contest->turns[contest->next]), ENDLESS);
        return;
    }
    wait->work = machine->actors.count / 16; /* looking at so many takes as long as one step */
    add_feeders(machine, actor, wait);
    if (wait->op.kind == LOCK_TAKE_EQUAL && lock->value > wait->op.value)
        VEC_FOR (other, machine->actors)
            if (*other != actor &&
                abs(actor_tile((*other)->id).col - lock_tile(lock->id).col) <= 1 &&
                (*other)->kind <= ACTOR_CORE)
                add_blocker(wait, *other, ENDLESS);
    add_control_ports(machine, lock_tile(lock->id), wait);
}

static void wait_on_token(const struct machine *machine, struct channel *channel, struct wait *wait)
{
    const struct token *token = token_oldest(channel);
    wait->channel = channel;
    wait->arbiter = token_obstacle(machine, channel);
    if (wait->arbiter)
        find_passage(machine, wait->arbiter->holder, ENDLESS, wait);
    else if (!token && channel_tokens_coming(channel) && chain_words_left(channel) != ENDLESS)
        add_blocker(wait, &channel->actor, ENDLESS);
    if (!token)
        add_control_ports(machine, channel->tile->at, wait);
}

static void add_everyone(const struct machine *machine, struct tile near, struct wait *wait)
{
    VEC_FOR (other, machine->actors)
        if ((*other)->kind != ACTOR_CONTROLLER &&
            tile_distance(actor_tile((*other)->id), near) <= 1 && (*other)->phase != PHASE_IDLE)
            add_blocker(wait, *other, 1);
}

static void wait_on_poll(const struct machine *machine, uint32_t address, bool is_steady,
                         struct wait *wait)
{
    struct reg reg;
    const struct tile_state *tile = mmio_decode(machine, address, &reg);
    wait->reason = WAIT_POLL;
    if (tile && reg.kind >= REG_STATUS && reg.kind <= REG_COUNT_POP) {
        wait->channel = tile_channel(tile, reg);
        /* Behind an endless chain the queue never shortens, however much the channel moves. */
        if (wait->channel && (!is_steady || chain_words_left(wait->channel) != ENDLESS))
            add_blocker(wait, &wait->channel->actor, ENDLESS);
    } else if (tile) {
        add_everyone(machine, tile->at, wait);
    }
}

static void wait_of_controller(const struct machine *machine, struct wait *wait)
{
    if (!controller_blocked(machine))
        return;
    const struct insn *insn = controller_insn(machine);
    struct channel *channel;
    wait->reason = WAIT_TOKEN;
    if (insn->op == OP_MASK_POLL) {
        wait_on_poll(machine, insn->address, poll_is_steady(machine, insn), wait);
    } else if (insn->op == OP_MERGE_SYNC) {
        VEC_FOR (actor, machine->actors)
            if ((*actor)->kind == ACTOR_CHANNEL && channel_tokens_coming(as_channel(*actor)))
                add_blocker(wait, *actor, ENDLESS);
    } else if (controller_lacks_token(machine, &channel) && channel) {
        wait_on_token(machine, channel, wait);
    }
}

static void wait_at_action(const struct machine *machine, const struct actor *actor,
                           struct wait *wait)
{
    wait->lock = wait_lock(machine, actor, &wait->op);
    if (wait->lock) {
        wait_on_lock(machine, actor, wait);
    } else if (actor->kind == ACTOR_CONTROLLER) {
        wait_of_controller(machine, wait);
    } else if (actor->kind == ACTOR_CORE && as_processor(actor)->action->kind == CORE_POLL &&
               !processor_poll_passes(machine, as_processor(actor))) {
        wait_on_poll(machine, processor_register(as_processor(actor)), false, wait);
    }
}

static void wait_for_task(const struct machine *machine, const struct actor *actor,
                          struct wait *wait)
{
    wait->reason = WAIT_TASK;
    struct tile at = actor_tile(actor->id);
    add_control_ports(machine, at, wait);
    struct processor *processor =
        actor->kind == ACTOR_CHANNEL ? as_channel(actor)->tile->processor : NULL;
    if (processor && core_may(processor->core, CORE_EVER_WRITES, 0))
        add_blocker(wait, &processor->actor, ENDLESS);
}

void wait_of(const struct machine *machine, const struct actor *actor, uint64_t words,
             struct wait *wait)
{
    wait->reason = WAIT_NONE;
    wait->blocker_count = 0;
    wait->for_turn = false;
    wait->lock = NULL;
    wait->channel = NULL;
    wait->dead_end = NULL;
    wait->no_rule = NULL;
    wait->arbiter = NULL;
    wait->work = 0;
    if (actor->phase == PHASE_STOPPED)
        wait->reason = WAIT_FOREVER;
    else if (actor->phase == PHASE_IDLE)
        wait_for_task(machine, actor, wait);
    else if (actor->phase == PHASE_TOKEN)
        wait->reason = WAIT_TOKEN_FIFO;
    else if (actor_held(actor) && actor->phase != PHASE_RELEASE)
        wait->reason = WAIT_HOLD;
    else if (actor->phase == PHASE_MOVE)
        wait_on_stream(machine, actor, words, wait);
    else if (actor->phase != PHASE_LOAD)
        wait_at_action(machine, actor, wait);
}

static bool leads_to_a_step(const struct machine *machine, const struct actor *actor, bool *seen)
{
    if (seen[actor->index])
        return false;
    seen[actor->index] = true;
    struct wait wait;
    wait_of(machine, actor, 1, &wait);
    return ANY_BELOW(i, wait.blocker_count,
                     leads_to_a_step(machine, wait.blockers[i].actor, seen)) ||
           wait.reason == WAIT_NONE;
}

bool wait_can_end(const struct machine *machine, const struct actor *actor)
{
    return leads_to_a_step(machine, actor, (bool[ACTOR_LIMIT]){0});
}
