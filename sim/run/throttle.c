#include "sim/run/throttle.h"

#include "sim/chip/steps.h"

static void deliver_overflow(struct machine *machine, struct net *net)
{
    VEC_FOR (item, net->taps) {
        struct tap *tap = *item;
        if (tap->junction)
            junction_wake(machine, tap->junction);
        else if (tap->is_exit)
            stream_take(machine, tap, tap_level(tap));
        else if (tap->want && net->sent > tap_buffered_limit(tap))
            stream_take(machine, tap, net->sent - tap_buffered_limit(tap));
    }
}

/* Words that a sink would have to take, but that do not end its transfer, can be left uncounted
 * until they do, if nobody looks at them sooner. */
static bool can_put_off(const struct machine *machine, const struct net *net)
{
    return net->all_accept && !machine->with_data && !net->framed && !net->to_host &&
           !net->has_bare_branch;
}

static void deliver_late(struct machine *machine, struct net *net)
{
    if (!can_put_off(machine, net))
        deliver_overflow(machine, net);
}

/* A junction fills the FIFOs ahead of it, but makes a sink take only its overflow. */
static uint64_t limit(const struct junction *junction)
{
    uint64_t level = tap_level(&junction->in), space = junction_free_space(junction);
    return MAX(space, level - MIN(level, junction->in.capacity));
}

const struct throttle *lazy_throttle(bool exact)
{
    static const struct throttle throttles[] = {{deliver_late, limit}, {deliver_overflow, limit}};
    return &throttles[exact];
}

void throttle_take(struct machine *machine, struct tap *tap, uint64_t words)
{
    if (tap->net->has_trunk &&
        !(machine->throttle->deliver == deliver_late && can_put_off(machine, tap->net)))
        stream_drag_siblings(machine, tap, words);
    stream_take(machine, tap, words);
    stream_relieve(machine, tap->net);
    if (machine->awake_junctions)
        junctions_run(machine);
}
