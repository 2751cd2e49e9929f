/* Thousands of host transfers can reach into each other's ranges. But a shim has few BDs, so all
 * except the latest are over, and later ones need not be held against them. */
#include "sim/prove/race/races.h"

enum { CROWDED_WORK = 100000 }; /* a few milliseconds */

static bool may_use_arg(const struct machine *machine, const struct channel *channel, size_t arg)
{
    bool is_last = chain_is_loaded(channel) && !channel->transfer->chains && !channel->runs_left &&
                   !channel->queued;
    return channel->tile->kind == TILE_SHIM && channel_busy(channel) &&
           (!is_last || (channel->transfer->arg >= 0 &&
                         outermost_arg(machine, (size_t)channel->transfer->arg) == arg));
}

static bool is_known_over(struct races *races, const struct footprint *footprint,
                          const struct actor *by)
{
    return by == footprint->actor ||
           footprint->last_step <= races_known(races, by, footprint->actor);
}

/* Whether no transfer can race with it any more: not one that is under way, nor one that the
 * controller has still to start. */
static bool is_history(struct races *races, const struct footprint *footprint)
{
    if (footprint->last_step == footprint->actor->steps) /* perhaps in the middle of a pass */
        return false;
    bool is_over = is_known_over(races, footprint, &races->machine->controller.actor);
    size_t arg = place_of(races->machine, footprint->pattern.base).arg;
    FOR_EACH_CHANNEL (channel, races->machine)
        is_over = is_over && (!may_use_arg(races->machine, channel, arg) ||
                              is_known_over(races, footprint, &channel->actor));
    /* A first suspect slows every step. A run that asks for one is made again, so need not keep it.
     */
    bool may_ask = races->more_suspects->count || races->footprints.host_work > *races->work / 2;
    return is_over || (may_ask && !races_can_judge(races, footprint->actor));
}

/* It costs no more than the looking for rivals that there has been since the last time. */
void sweep_if_crowded(struct races *races)
{
    struct footprints *footprints = &races->footprints;
    if (footprints->host_work < MAX(CROWDED_WORK, races->sweep_due))
        return;
    size_t cost = footprints->on_host.count * TREE_WORK;
    VEC_FOR (footprint, footprints->on_host)
        if (is_history(races, *footprint)) {
            (*footprint)->is_dropped = true;
            g_tree_remove(footprints->tree, *footprint);
        }
    VEC_KEEP(footprint, footprints->on_host, !(*footprint)->is_dropped);
    VEC_FOR (footprint, footprints->on_host)
        VEC_KEEP(rival, (*footprint)->rivals, !(*rival)->is_dropped);
    *races->work += cost;
    races->sweep_due = footprints->host_work + cost;
}
