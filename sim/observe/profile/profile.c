/* Follows the events of a run. Each one accounts for its actor's time since the last, and carries
 * that actor's trail on from whichever it waited for longest: its own past, or another actor. */
#include "sim/observe/profile/fold.h"

#include "sim/chip/query.h"

enum {
    PUSHES_KEPT = MAX_QUEUE_DEPTH + 2, /* the queue, the running task and one read ahead */
    DEEPEST_ROUTE = 64,                /* ends the walk of a route that goes round in a circle */
    NOTICEABLE = 32, /* words slowed by more than one part in this many are put down to sharing */
};

struct account {
    struct actor_profile totals;
    const struct actor *subject;
    uint64_t cycle; /* its time is accounted for up to here */
    enum share last_share;
    struct trail *trail;
    struct trail *sent, *token, *task_end; /* the latest of each */
    struct trail *pushes[PUSHES_KEPT];
    uint32_t push_numbers[PUSHES_KEPT], push_count, token_task;
    const struct actor *held_by_host; /* the shim channel that slowed its last words, or NULL */
};

struct lock_account {
    struct trail *released[2]; /* the latest comes first */
    uint64_t latest;           /* its cycle */
    enum share share;          /* of a wait for it */
};

struct profiler {
    struct profile *profile;
    const struct program *program;
    const struct timing *timing;
    const struct image *image;
    struct trails trails;
    struct account *accounts[ACTOR_LIMIT];
    struct lock_account *locks[LOCK_LIMIT];
};

static struct account *account_of(struct profiler *profiler, actor_id actor)
{
    struct account **account = &profiler->accounts[actor];
    if (G_UNLIKELY(!*account)) {
        const struct named_channel *named = image_channel(profiler->image, actor);
        *account = ARENA_NEW(profiler->trails.arena, struct account);
        (*account)->totals =
            (struct actor_profile){.actor = actor, .name = named ? named->name : NULL};
    }
    return *account;
}

static struct lock_account *lock_account_of(struct profiler *profiler, lock_id id)
{
    struct lock_account **lock = &profiler->locks[id];
    if (G_UNLIKELY(!*lock)) {
        static const enum share shares[] = {[COUNTS_UNKNOWN] = SHARE_WAITING,
                                            [COUNTS_FREE_OBJECTS] = SHARE_PUSHED_BACK,
                                            [COUNTS_FULL_OBJECTS] = SHARE_STARVED};
        const struct named_lock *named = image_lock(profiler->image, id);
        *lock = ARENA_NEW(profiler->trails.arena, struct lock_account);
        (*lock)->share = shares[named ? named->counts : COUNTS_UNKNOWN];
    }
    return *lock;
}

static inline void spend(const struct profiler *profiler, struct account *account, uint64_t until,
                         enum share share)
{
    uint64_t from = MAX(account->cycle, profiler->profile->begun);
    if (until > from) {
        account->totals.cycles[share] += until - from;
        account->last_share = share;
    }
    account->cycle = MAX(account->cycle, until);
}

static inline void blame(struct profiler *profiler, struct account *account, uint64_t until,
                         enum path_cause cause, uint16_t detail)
{
    trail_extend(&profiler->trails, &account->trail, until,
                 (struct blame){account->totals.actor, detail, cause});
}

/* For time that no event of its own explains. */
static inline void catch_up(struct profiler *profiler, struct account *account, uint64_t until)
{
    enum actor_kind kind = actor_kind(account->totals.actor);
    spend(profiler, account, until, SHARE_BUSY);
    blame(profiler, account, until,
          kind == ACTOR_CONTROLLER ? CAUSE_INSTRUCTIONS
          : kind == ACTOR_FAR_END  ? CAUSE_FAR_END
                                   : CAUSE_HANDOVER,
          0);
}

static bool is_shim(const struct actor *actor)
{
    return actor->kind == ACTOR_CHANNEL && actor_tile(actor->id).row == 0;
}

/* The ends of a stream, as some words go through. */
struct ends {
    const struct actor *slowest, *host;
    uint32_t pace;
    struct account *latest;
};

static void find_ends(struct profiler *profiler, const struct net *net, unsigned depth,
                      struct ends *ends)
{
    VEC_FOR (item, net->taps) {
        const struct tap *tap = *item;
        if (tap->junction && tap->junction->granted && depth < DEEPEST_ROUTE)
            VEC_FOR (outlet, tap->junction->granted->outlets)
                find_ends(profiler, outlet->net, depth + 1, ends);
        if (!tap->sink)
            continue;
        struct account *sink = account_of(profiler, tap->sink->id);
        if (tap->want && tap->sink->kind == ACTOR_FAR_END)
            catch_up(profiler, sink, to_cycles(tap->sink->time));
        if (trail_cycle(sink->trail) > trail_cycle(ends->latest->trail))
            ends->latest = sink;
        if (tap->want && tap->pace > ends->pace) {
            ends->pace = tap->pace;
            ends->slowest = tap->sink;
        }
        if (tap->want && !ends->host && is_shim(tap->sink))
            ends->host = tap->sink;
    }
}

/* Why words pass this end no faster, or with `shared` why host memory gives it no more. */
static struct blame blame_for(const struct profiler *profiler, const struct actor *end, bool shared)
{
    const struct transfer *transfer = is_shim(end) ? ((const struct channel *)end)->transfer : NULL;
    if (!transfer)
        return (struct blame){end->id, 0,
                              end->kind == ACTOR_FAR_END ? CAUSE_FAR_END : CAUSE_STREAM};
    if (transfer->pace > to_ticks(host_word_cycles(profiler->timing)) ||
        (shared && transfer->host_load > transfer->lone_host_load))
        return (struct blame){end->id,
                              (uint16_t)MIN(host_row_words(&transfer->pattern), UINT16_MAX),
                              CAUSE_HOST_ROWS};
    return shared ? (struct blame){end->id, transfer->host_load > 1, CAUSE_HOST_SHARED}
                  : (struct blame){end->id, 0, CAUSE_HOST_STREAM};
}

/* Rounded up, with a cycle more for the fractions that events leave out. */
static uint64_t most_cycles(const struct event *event, uint32_t pace)
{
    return to_cycles((uint64_t)event->value * pace) + 2;
}

static void count_contention(struct profiler *profiler, const struct actor *host, int64_t words)
{
    struct actor_profile *totals = &account_of(profiler, host->id)->totals;
    struct blame cost = blame_for(profiler, host, true);
    totals->contended += 4 * (double)words * ((const struct channel *)host)->transfer->host_load;
    totals->row_words = cost.cause == CAUSE_HOST_ROWS ? cost.detail : 0;
}

static void follow_send(struct profiler *profiler, struct account *account,
                        const struct event *event)
{
    const struct actor *sender = event->subject;
    uint64_t own = most_cycles(event, sender->out->pace);
    struct ends ends = {sender, is_shim(sender) ? sender : NULL, sender->out->pace, account};
    find_ends(profiler, sender->out, 0, &ends);
    if (sender->kind == ACTOR_FAR_END && trail_cycle(ends.latest->trail) < event->since)
        catch_up(profiler, account, event->since);
    if (event->cycle > account->cycle + own)
        trail_join(&profiler->trails, &account->trail, ends.latest->trail);

    uint64_t unshared = most_cycles(event, ends.pace);
    bool slowed = event->cycle > trail_cycle(account->trail) + unshared + unshared / NOTICEABLE;
    account->held_by_host = slowed ? ends.host : NULL;
    trail_extend(&profiler->trails, &account->trail, event->cycle,
                 account->held_by_host ? blame_for(profiler, ends.host, true)
                                       : blame_for(profiler, ends.slowest, false));
    if (account->held_by_host)
        count_contention(profiler, ends.host, event->value);
    trail_copy(&profiler->trails, &account->sent, account->trail);

    spend(profiler, account, event->since, SHARE_PUSHED_BACK);
    spend(profiler, account, MIN(account->cycle + own, event->cycle), SHARE_BUSY);
    spend(profiler, account, event->cycle,
          account->held_by_host == sender ? SHARE_STARVED : SHARE_PUSHED_BACK);
}

static void follow_receive(struct profiler *profiler, struct account *account,
                           const struct event *event)
{
    const struct actor *receiver = event->subject;
    const struct account *sender =
        event->other == NO_ACTOR ? NULL : profiler->accounts[event->other];
    uint64_t own = most_cycles(event, receiver->in->pace);
    if (sender && event->cycle > account->cycle + own) {
        trail_join(&profiler->trails, &account->trail, sender->sent);
        if (receiver->in->pace <= receiver->in->net->pace)
            blame(profiler, account, event->cycle, CAUSE_HANDOVER, 0);
    }
    trail_extend(&profiler->trails, &account->trail, event->cycle,
                 blame_for(profiler, receiver, false));

    spend(profiler, account, event->since, SHARE_STARVED);
    spend(profiler, account, MIN(account->cycle + own, event->cycle), SHARE_BUSY);
    spend(profiler, account, event->cycle,
          sender && sender->held_by_host == receiver ? SHARE_PUSHED_BACK : SHARE_STARVED);
}

static void follow_acquire(struct profiler *profiler, struct account *account,
                           const struct event *event)
{
    const struct lock_account *lock = lock_account_of(profiler, event->lock);
    if (event->cycle > account->cycle + (uint64_t)profiler->timing->next_bd) {
        trail_join(&profiler->trails, &account->trail, lock->released[lock->latest > event->cycle]);
        spend(profiler, account, event->cycle, lock->share);
    }
    catch_up(profiler, account, event->cycle);
}

static void follow_release(struct profiler *profiler, struct account *account,
                           const struct event *event)
{
    struct lock_account *lock = lock_account_of(profiler, event->lock);
    struct trail *oldest = lock->released[1];
    catch_up(profiler, account, event->cycle);
    lock->released[1] = lock->released[0];
    lock->released[0] = oldest;
    lock->latest = event->cycle;
    trail_copy(&profiler->trails, &lock->released[0], account->trail);
}

static uint64_t bds_needed(const struct channel *channel)
{
    if (!channel || !channel_busy(channel))
        return 0;
    uint64_t bds = chain_from(channel, channel->task.bd).bds;
    for (unsigned i = 0; i < channel->queued; i++)
        bds |= chain_from(channel, channel->queue[i].bd).bds;
    return bds;
}

/* Counts what the channel's tile needs, with the chain from `bd`. */
static void count_bds(struct profiler *profiler, const struct channel *channel, unsigned bd)
{
    uint64_t bds = chain_from(channel, bd).bds;
    for (unsigned i = 0; i < G_N_ELEMENTS(channel->tile->channels); i++)
        bds |= bds_needed(channel->tile->channels[i]);
    uint8_t *most = &profiler->profile->most_bds[tile_index(channel->tile->at)];
    *most = MAX(*most, (uint8_t)__builtin_popcountll(bds));
}

static void follow_push(struct profiler *profiler, struct account *pusher,
                        const struct event *event)
{
    struct account *account = account_of(profiler, event->other);
    unsigned slot = account->push_count++ % PUSHES_KEPT;
    catch_up(profiler, pusher, event->cycle);
    trail_copy(&profiler->trails, &account->pushes[slot], pusher->trail);
    account->push_numbers[slot] = event->task;
    const struct channel *channel = (const struct channel *)account->subject;
    if (channel && channel_busy(channel)) {
        account->totals.most_queued = MAX(account->totals.most_queued, channel->queued + 1U);
        count_bds(profiler, channel, event->bd);
    }
}

/* A task's fixed cost runs from its push, so if that cost shows, the push is what decided it. */
static void follow_start(struct profiler *profiler, struct account *account,
                         const struct event *event)
{
    if (event->cycle <= trail_cycle(account->trail) + (uint64_t)profiler->timing->next_bd + 1) {
        catch_up(profiler, account, event->cycle);
        return;
    }
    for (unsigned slot = 0; slot < MIN(account->push_count, PUSHES_KEPT); slot++)
        if (account->push_numbers[slot] == event->task)
            trail_copy(&profiler->trails, &account->trail, account->pushes[slot]);
    spend(profiler, account, event->cycle, SHARE_WAITING);
    blame(profiler, account, event->cycle,
          is_shim(event->subject) ? CAUSE_HOST_LATENCY : CAUSE_HANDOVER, 0);
}

static void follow_instruction(struct profiler *profiler, struct account *controller,
                               const struct event *event)
{
    const struct insn *insn = &profiler->program->sequence.items[event->value];
    if (insn->op == OP_MASK_POLL) {
        struct tile tile = address_tile(insn->address);
        struct reg reg = reg_at(profiler->program->device, insn->address);
        const struct account *polled =
            reg.kind == REG_STATUS
                ? profiler
                      ->accounts[channel_actor(tile_at(tile_index(tile)), reg.direction, reg.index)]
                : NULL;
        if (polled)
            trail_join(&profiler->trails, &controller->trail, polled->task_end);
    }
    if (trail_cycle(controller->trail) > controller->cycle) {
        spend(profiler, controller, trail_cycle(controller->trail), SHARE_WAITING);
        blame(profiler, controller, event->cycle, CAUSE_WAKING, 0);
    }
    catch_up(profiler, controller, event->cycle);
}

static void follow_compute(struct profiler *profiler, struct account *core,
                           const struct event *event)
{
    if (event->since > core->cycle) { /* a write has started it, or a poll has ended */
        struct trail *controller = account_of(profiler, CONTROLLER)->trail;
        if (trail_cycle(controller) <= event->since)
            trail_join(&profiler->trails, &core->trail, controller);
        spend(profiler, core, event->since, SHARE_WAITING);
        blame(profiler, core, event->since, CAUSE_HANDOVER, 0);
    }
    spend(profiler, core, event->cycle, SHARE_BUSY);
    blame(profiler, core, event->cycle, CAUSE_KERNEL, event->index);
}

static enum share present_share(struct profiler *profiler, const struct actor *actor)
{
    if (!actor || actor->phase == PHASE_IDLE || actor->phase == PHASE_STOPPED)
        return SHARE_IDLE;
    if (actor->phase == PHASE_MOVE)
        return actor->in ? SHARE_STARVED : SHARE_PUSHED_BACK;
    if (actor->parked && actor->kind == ACTOR_CORE)
        return lock_account_of(profiler, ((const struct processor *)actor)->action->lock)->share;
    const struct lock *lock = actor->parked && actor->kind == ACTOR_CHANNEL
                                  ? ((const struct channel *)actor)->transfer->acquire
                                  : NULL;
    return lock ? lock_account_of(profiler, lock->id)->share : SHARE_WAITING;
}

/* An actor's clock can be ahead of the end: a kernel call is reported as it begins. */
static void close_account(struct profiler *profiler, struct account *account)
{
    const struct profile *profile = profiler->profile;
    spend(profiler, account, profile->ended, present_share(profiler, account->subject));
    uint64_t excess = account->cycle - profile->ended;
    for (unsigned i = 0; i < SHARE_COUNT; i++) {
        uint64_t *cycles = &account->totals.cycles[(account->last_share + i) % SHARE_COUNT];
        uint64_t cut = MIN(excess, *cycles);
        *cycles -= cut;
        excess -= cut;
    }
}

static void finish(struct profiler *profiler, const struct account *controller, uint64_t cycle)
{
    struct profile *profile = profiler->profile;
    profile->ended = cycle;
    profile->complete = true;
    for (unsigned actor = 0; actor < ACTOR_LIMIT; actor++) {
        struct account *account = profiler->accounts[actor];
        if (!account)
            continue;
        close_account(profiler, account);
        *VEC_ADD(profiler->trails.arena, profile->actors) = account->totals;
    }
    profile_fold(profiler->trails.arena, profile, profiler->program, controller->trail);
}

static void follow_task(struct profiler *profiler, struct account *account,
                        const struct event *event)
{
    switch (event->kind) {
    case EV_TASK_BEGIN:
        spend(profiler, account, event->cycle, SHARE_IDLE);
        count_bds(profiler, as_channel(event->subject), event->bd);
        break;
    case EV_TASK_READY:
        follow_start(profiler, account, event);
        break;
    case EV_TASK_END:
        trail_copy(&profiler->trails, &account->task_end, account->trail);
        break;
    case EV_TOKEN:
        trail_copy(&profiler->trails, &account->token, account->trail);
        account->token_task = event->task;
        break;
    default: {
        const struct account *channel = account_of(profiler, event->other);
        if (channel->token_task == event->task)
            trail_join(&profiler->trails, &account->trail, channel->token);
    }
    }
}

static void follow(void *context, const struct event *event)
{
    struct profiler *profiler = context;
    if (profiler->profile->complete)
        return;
    struct account *account = account_of(profiler, event->actor);
    account->subject = event->subject;
    switch (event->kind) {
    case EV_MOVE:
        account->totals.bytes +=
            event->cycle > profiler->profile->begun ? 4 * (uint64_t)event->value : 0;
        (event->subject->out ? follow_send : follow_receive)(profiler, account, event);
        break;
    case EV_ACQUIRE:
        follow_acquire(profiler, account, event);
        break;
    case EV_RELEASE:
    case EV_LOCK_SET:
        follow_release(profiler, account, event);
        break;
    case EV_COMPUTE:
        follow_compute(profiler, account, event);
        break;
    case EV_PUSH:
        follow_push(profiler, account, event);
        break;
    case EV_INSN_END:
        follow_instruction(profiler, account, event);
        break;
    case EV_IMAGE:
        profiler->image = event->image;
        catch_up(profiler, account, event->cycle);
        break;
    case EV_DISPATCH_BEGIN:
        profiler->profile->begun = event->cycle;
        catch_up(profiler, account, event->cycle);
        break;
    case EV_DISPATCH_END:
        finish(profiler, account, event->cycle);
        break;
    default:
        follow_task(profiler, account, event);
    }
}

struct observer profile_observer(struct arena *arena, struct profile *profile,
                                 const struct program *program, const struct timing *timing)
{
    static const uint32_t wanted =
        EVENT_BIT(EV_MOVE) | EVENT_BIT(EV_ACQUIRE) | EVENT_BIT(EV_RELEASE) |
        EVENT_BIT(EV_LOCK_SET) | EVENT_BIT(EV_COMPUTE) | EVENT_BIT(EV_PUSH) |
        EVENT_BIT(EV_INSN_END) | EVENT_BIT(EV_IMAGE) | EVENT_BIT(EV_DISPATCH_BEGIN) |
        EVENT_BIT(EV_DISPATCH_END) | EVENT_BIT(EV_TASK_BEGIN) | EVENT_BIT(EV_TASK_READY) |
        EVENT_BIT(EV_TASK_END) | EVENT_BIT(EV_TOKEN) | EVENT_BIT(EV_TOKEN_TAKEN);
    struct profiler *profiler = ARENA_NEW(arena, struct profiler);
    *profile = (struct profile){.device = program->device, .begun = (uint64_t)timing->head_start};
    profiler->profile = profile;
    profiler->program = program;
    profiler->timing = timing;
    profiler->trails.arena = arena;
    return (struct observer){wanted, follow, profiler};
}
