#include "sim/prove/race/merges.h"

static bool same_flow(const struct sent_packet *a, const struct sent_packet *b)
{
    return a->sender.actor == b->sender.actor && a->id == b->id;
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
           (same_flow(a->packet, b->packet) || arrivals_have_own_places(a, b));
}

/* Whether the receiver ends up the same if `a` takes the place of `b`. */
static bool can_swap(const struct machine *machine, const struct channel *channel,
                     const struct arrival *a, const struct arrival *b)
{
    if (a->acquires || channel->tap.net->taps.count > 1)
        return false;
    return channel->out_of_order ? land_apart(a, b)
                                 : a->is_free_when_ready && !a->keeps_header && !a->releases &&
                                       packets_hold_same_bytes(machine, a->packet, b->packet);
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
