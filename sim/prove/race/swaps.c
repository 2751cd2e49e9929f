/* Finds packets that can land in each other's place. */
#include "sim/prove/race/merges.h"

/* Only host memory that nothing writes is sure to give the same bytes twice. */
bool packets_hold_same_bytes(const struct machine *machine, const struct sent_packet *a,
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

bool arrivals_have_own_places(const struct arrival *a, const struct arrival *b)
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
        if (!arrivals_have_own_places(other, arrival))
            return other;
    }
    return NULL;
}

/* A lazy run that is no proof of merges keeps to given turns, so its arbiters may reverse packets
 * that no timing would. */
static bool has_forced_turns(const struct traffic_log *traffic)
{
    return traffic->races->checker->lazy && !traffic->with_locks;
}

static bool may_overtake(const struct traffic_log *traffic, const struct sent_packet *late,
                         const struct sent_packet *early)
{
    struct races *races = traffic->races;
    const struct actor *sender = early->sender.actor;
    return sender != late->sender.actor &&
           !(has_forced_turns(traffic) &&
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
        if (first && !packets_hold_same_bytes(races->machine, first->packet, second->packet) &&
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
         (taken->keeps_header ||
          packets_hold_same_bytes(races->machine, taken->packet, left_over))) ||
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
            packets_hold_same_bytes(races->machine, first->packet, second->packet) ||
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
