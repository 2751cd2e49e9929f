#include "sim/prove/race/merges.h"

enum { PAIRS_PER_STEP = 16 }; /* comparing so many takes as long as one step of the chip */

static bool same_flow(const struct sent_packet *a, const struct sent_packet *b)
{
    return a->sender.actor == b->sender.actor && a->id == b->id;
}

/* Only host memory that nothing writes is sure to give the same bytes twice. */
static bool same_bytes(const struct machine *machine, const struct sent_packet *a,
                       const struct sent_packet *b)
{
    return a->arg >= 0 && a->arg == b->arg && a->place == b->place &&
           !machine->seen.host_written[a->arg];
}

/* The author has meant one order if the sequence starts both, or each place has locks of its own.
 * Otherwise packets may be meant to be taken as they come. */
static bool any_order_is_meant(const struct arrival *first, const struct arrival *second)
{
    return !(first->packet->from_sequence && second->packet->from_sequence) &&
           first->transfer->release == second->transfer->release;
}

static void report_swap(struct races *races, const struct channel *receiver,
                        const struct arrival *first, const struct arrival *second)
{
    struct knowledge early = first->packet->sender, late = second->packet->sender;
    bool is_meant = any_order_is_meant(first, second);
    struct replay replay =
        held_until(early.actor->id, early.step, late.actor->id, late.step + second->packet->words);
    replay.from_clocks = true;
    checker_add(races->checker,
                FACT(PACKETS_SWAP, is_meant ? SEVERITY_WARNING : SEVERITY_ERROR, true,
                     .origin = second->packet->origin, .replay = replay),
                DETAIL(&receiver->actor, .swap = {first, second, NULL}));
}

static bool have_own_places(const struct arrival *a, const struct arrival *b)
{
    return a->transfer->bd != b->transfer->bd &&
           (a->last_byte < b->first_byte || b->last_byte < a->first_byte);
}

/* The latest arrival whose place this one would have taken by coming first, or NULL. */
static const struct arrival *rival_for_place(const struct channel *channel,
                                             const struct actor_traffic *log,
                                             const struct arrival *arrival)
{
    const struct arrival *other = arrival;
    while (arrival->transfer && other > log->arrivals.items && (--other)->transfer) {
        /* By a header that is stored, a packet can be told apart wherever it lands. */
        if (!channel->out_of_order)
            return other->keeps_header ? NULL : other;
        if (!have_own_places(other, arrival))
            return other;
    }
    return NULL;
}

static bool may_overtake(const struct traffic_log *traffic, const struct sent_packet *late,
                         const struct sent_packet *early)
{
    struct races *races = traffic->races;
    const struct actor *sender = early->sender.actor;
    return sender != late->sender.actor &&
           !(traffic->has_forced_turns &&
             knows_step(races, early->sender, late->sender.actor, late->sender.step + 1)) &&
           !knows_step(races, late->sender, sender, early->sender.step + 1) &&
           races_can_judge(races, sender);
}

static bool check_arrivals(const struct traffic_log *traffic, const struct channel *receiver,
                           const struct actor_traffic *log)
{
    struct races *races = traffic->races;
    VEC_FOR (second, log->arrivals) {
        const struct arrival *first = rival_for_place(receiver, log, second);
        if (first && !same_bytes(races->machine, first->packet, second->packet) &&
            may_overtake(traffic, second->packet, first->packet)) {
            report_swap(races, receiver, first, second);
            return true;
        }
    }
    return false;
}

/* A header alone lands nowhere. */
static const struct sent_packet *first_left_over(const struct actor_traffic *log)
{
    for (size_t i = 0; log && i < log->sent.count; i++)
        if (!log->sent.items[i]->has_reached_a_sink && log->sent.items[i]->words > 1)
            return log->sent.items[i];
    return NULL;
}

/* A packet that the receiver never took may come before the last that it took from another. */
static bool check_left_over(const struct traffic_log *traffic, const struct channel *receiver,
                            const struct actor_traffic *log, const struct sent_packet *left_over)
{
    struct races *races = traffic->races;
    const struct arrival *taken = NULL;
    VEC_FOR (arrival, log->arrivals)
        if (arrival->transfer && arrival->packet->sender.actor != left_over->sender.actor)
            taken = arrival;
    if (!taken || !packet_is_bound_for(races->machine->arena, left_over, &receiver->actor) ||
        (!receiver->out_of_order &&
         (taken->keeps_header || same_bytes(races->machine, taken->packet, left_over))) ||
        !may_overtake(traffic, left_over, taken->packet))
        return false;
    struct arrival instead = *taken;
    instead.packet = left_over;
    report_swap(races, receiver, taken,
                arena_copy(races->machine->arena, &instead, sizeof instead));
    return true;
}

void merges_check_landing(struct traffic_log *traffic, bool has_finished)
{
    const struct machine *machine = traffic->races->machine;
    FOR_EACH_CHANNEL (receiver, machine) {
        const struct actor_traffic *log = traffic->actors[receiver->actor.index];
        if (!log || !log->arrivals.count || check_arrivals(traffic, receiver, log) ||
            !has_finished || !traffic_is_whole(traffic))
            continue;
        for (size_t i = 0; i < machine->actors.count; i++) {
            const struct sent_packet *left_over = first_left_over(traffic->actors[i]);
            if (left_over && check_left_over(traffic, receiver, log, left_over))
                break;
        }
    }
}

/* One that, for all that `late` knows, has yet to take a packet in front of `queued`: a packet for
 * the same `receiver`, or of the same sender. */
static const struct actor *receiver_in_the_way(const struct traffic_log *traffic,
                                               const struct channel *receiver,
                                               const struct arrival *queued, struct knowledge late)
{
    struct races *races = traffic->races;
    struct knowledge sender = queued->packet->sender;
    FOR_EACH_CHANNEL (other, races->machine) {
        const struct actor_traffic *log = traffic->actors[other->actor.index];
        if (!log)
            continue;
        const struct arrival *ahead = NULL;
        VEC_FOR (arrival, log->arrivals) {
            struct knowledge earlier = arrival->packet->sender;
            if (other == receiver ? arrival < queued
                                  : earlier.actor == sender.actor && earlier.step < sender.step)
                ahead = arrival;
        }
        *races->work += log->arrivals.count / PAIRS_PER_STEP;
        if (ahead && !knows_step(races, late, &other->actor, ahead->last_step) &&
            races_can_judge(races, &other->actor))
            return &other->actor;
    }
    return NULL;
}

static void check_waiting(const struct traffic_log *traffic, const struct channel *receiver,
                          const struct actor_traffic *log)
{
    struct races *races = traffic->races;
    VEC_FOR (second, log->arrivals) {
        const struct arrival *first = rival_for_place(receiver, log, second);
        struct knowledge late = second->packet->sender;
        if (!first || first->packet->sender.actor == late.actor ||
            any_order_is_meant(first, second) ||
            same_bytes(races->machine, first->packet, second->packet) ||
            may_overtake(traffic, second->packet, first->packet) ||
            !packet_fits_in_fifos(races->machine->arena, first->packet) ||
            knows_step(races, late, &receiver->actor, first->last_step))
            continue;
        const struct actor *stalled = receiver_in_the_way(traffic, receiver, first, late);
        if (!stalled)
            continue;
        struct replay replay = held_until(stalled->id, 0, late.actor->id, late.step + 1);
        replay.from_clocks = true;
        checker_add(races->checker,
                    FACT(PACKET_WAITS, SEVERITY_ERROR, true, .origin = second->packet->origin,
                         .replay = replay),
                    DETAIL(&receiver->actor, .swap = {first, second, stalled}));
        return;
    }
}

void merges_check_waiting(const struct traffic_log *traffic)
{
    FOR_EACH_CHANNEL (receiver, traffic->races->machine)
        if (traffic->actors[receiver->actor.index])
            check_waiting(traffic, receiver, traffic->actors[receiver->actor.index]);
}

static bool comes_after(struct races *races, const struct lock_step *late,
                        const struct lock_step *early)
{
    if (late->actor == early->actor &&
        (!late->packet || !early->packet || same_flow(late->packet, early->packet)))
        return true;
    return knows_step(races, late->knew, early->actor, early->step);
}

/* Steps that come in some order in a run fall into batches: within one they may come in another
 * order, but each batch is over before the next can begin. For each step, the first of its batch.
 */
static size_t *find_batches(struct races *races, const struct lock_step *steps, size_t count)
{
    size_t *first = ARENA_ARRAY(races->machine->arena, size_t, count + 1);
    for (size_t j = 0; j < count; j++) {
        size_t i = 0;
        while (i < j && comes_after(races, &steps[j], &steps[i]))
            i++;
        first[j] = i;
        *races->work += i / PAIRS_PER_STEP;
    }
    first[count] = count;
    for (size_t j = count; j-- > 1;)
        if (first[j] < j)
            first[j - 1] = MIN(first[j - 1], first[j]);
    for (size_t j = 1; j < count; j++)
        first[j] = first[j] < j ? first[j - 1] : j;
    return first;
}

static bool is_batch_end(const size_t *batches, size_t index)
{
    return batches[index + 1] == index + 1;
}

/* Each lands where its header says, and adds the same to the same lock. */
static bool land_apart(const struct arrival *a, const struct arrival *b)
{
    return a->is_one_bd && a->is_free_when_sent && a->transfer && b->transfer &&
           a->transfer->release == b->transfer->release &&
           a->transfer->release_value == b->transfer->release_value &&
           (same_flow(a->packet, b->packet) || have_own_places(a, b));
}

/* Whether the receiver ends up the same if `a` takes the place of `b`. */
static bool can_swap(const struct machine *machine, const struct channel *channel,
                     const struct arrival *a, const struct arrival *b)
{
    if (a->acquires || channel->tap.net->taps.count > 1)
        return false;
    return channel->out_of_order ? land_apart(a, b)
                                 : a->is_free_when_ready && !a->keeps_header && !a->releases &&
                                       same_bytes(machine, a->packet, b->packet);
}

static bool order_is_hidden(struct races *races, const struct channel *channel,
                            const struct actor_traffic *log)
{
    size_t count = log->arrivals.count;
    const struct arrival *arrivals = log->arrivals.items;
    struct lock_step *steps = ARENA_ARRAY(races->machine->arena, struct lock_step, count);
    for (size_t i = 0; i < count; i++)
        steps[i] = (struct lock_step){arrivals[i].packet->sender, &channel->actor,
                                      arrivals[i].last_step, 0, arrivals[i].packet};
    const size_t *batches = find_batches(races, steps, count);
    for (size_t j = 0; j < count; j++) {
        if (!is_batch_end(batches, j) && arrivals[j].ends_task)
            return false;
        for (size_t i = batches[j]; i < j; i++)
            if (!can_swap(races->machine, channel, &arrivals[i], &arrivals[j]) ||
                !can_swap(races->machine, channel, &arrivals[j], &arrivals[i]))
                return false;
    }
    return true;
}

/* A packet that waits for its receiver keeps others waiting. So what makes the receiver ready must
 * need no other packet to move than those that had moved before this one was sent. */
static bool gets_ready_anyway(const struct traffic_log *traffic, const struct arrival *arrival)
{
    struct races *races = traffic->races;
    bool is_ready = true;
    for (size_t i = 0; arrival->ready.actor && i < races->machine->actors.count; i++) {
        const struct actor *other = races->machine->actors.items[i];
        const struct actor_traffic *log = traffic->actors[i];
        if (log && other != arrival->ready.actor && (log->sent.count || log->arrivals.count))
            is_ready &= races_can_judge(races, other) &&
                        knows_step(races, arrival->packet->sender, other,
                                   arrival->ready.suspects[clock_of(&races->clocks, other)->slot]);
    }
    return is_ready;
}

static bool stays_in_range(struct races *races, const struct lock_traffic *log)
{
    int64_t supplied = log->first_value;
    VEC_FOR (release, log->releases) {
        int64_t value = supplied += release->value;
        for (size_t i = 0; value > LOCK_MAX && i < log->acquires.count; i++) {
            const struct lock_step *acquire = &log->acquires.items[i];
            if (knows_step(races, release->knew, acquire->actor, acquire->step))
                value -= acquire->value;
        }
        if (value > LOCK_MAX)
            return false;
    }
    return true;
}

/* Each acquire needs the same releases in every order: whole batches, and every one of the last. */
static bool takes_whole_batches(const struct lock_traffic *log, const size_t *batches)
{
    int64_t value = log->first_value;
    size_t used = 0;
    VEC_FOR (acquire, log->acquires) {
        size_t before = used;
        for (value -= acquire->value; value < 0 && used < log->releases.count; used++)
            value += log->releases.items[used].value;
        if (used > before && !is_batch_end(batches, used - 1))
            return false;
        for (size_t i = used > before ? batches[used - 1] : used; i < used; i++)
            if (log->releases.items[i].value <= value)
                return false;
    }
    return true;
}

static bool lock_is_settled(struct races *races, const struct lock *lock, struct lock_traffic *log)
{
    const struct actor *taker = log->acquires.count ? log->acquires.items[0].actor : NULL;
    bool has_packets = false, only_counts = !log->is_set;
    size_t count = 0;
    VEC_FOR (acquire, log->acquires)
        only_counts &= acquire->actor == taker && acquire->value > 0;
    VEC_FOR (release, log->releases) {
        has_packets |= release->packet && log->releases.items[0].packet &&
                       !same_flow(release->packet, log->releases.items[0].packet);
        only_counts &= release->value >= 0;
        if (release->value || release->actor != taker)
            log->releases.items[count++] = *release;
    }
    log->releases.count = count;
    if (!has_packets && (lock->contest || !lock->contested))
        return true;
    return only_counts && !lock->contest && stays_in_range(races, log) &&
           takes_whole_batches(log, find_batches(races, log->releases.items, count));
}

bool merges_are_harmless(struct traffic_log *traffic)
{
    struct races *races = traffic->races;
    const struct machine *machine = races->machine;
    /* Any of them may be asked about, and each question that is new would cost a run. */
    bool is_harmless = true;
    VEC_FOR (actor, machine->actors)
        is_harmless &= !(*actor)->steps || races_can_judge(races, *actor);
    is_harmless = is_harmless && !traffic->is_beyond && machine->timing.token_depth < 1 &&
                  packets_never_block(traffic);
    FOR_EACH_CHANNEL (channel, machine) {
        const struct actor_traffic *log = traffic->actors[channel->actor.index];
        for (size_t i = 0; log && is_harmless && i < log->arrivals.count; i++)
            is_harmless = gets_ready_anyway(traffic, &log->arrivals.items[i]);
        is_harmless = is_harmless && (!log || order_is_hidden(races, channel, log));
    }
    VEC_FOR (lock, machine->used_locks)
        is_harmless = is_harmless && (!traffic->locks[(*lock)->id] ||
                                      lock_is_settled(races, *lock, traffic->locks[(*lock)->id]));
    return is_harmless;
}
