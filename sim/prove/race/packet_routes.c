/* Whether packets can keep each other from arriving. */
#include "sim/prove/race/merges.h"

enum { MOST_HOPS = 4 * TILE_LIMIT, PACKET_IDS = 32 }; /* a longer route goes round in a circle */

struct route_hop {
    const struct arbiter *arbiter;
    const struct route_hop *before;
};

struct packet_route {
    VEC(const struct route_hop *) hops;
    VEC(const struct actor *) sinks;
    uint64_t queued_words; /* that fit in front of its arbiters */
    bool has_ready_sink, has_dead_end;
};

struct arbiter_wait {
    const struct arbiter *held, *wanted;
};

struct packet_routes {
    const struct traffic_log *traffic;
    struct arena *arena;
    struct packet_route **of[ACTOR_LIMIT]; /* by the sender's index, then by id */
    VEC(struct arbiter_wait) waits;
};

static void follow(struct arena *arena, struct packet_route *route, const struct net *net,
                   unsigned id, const struct route_hop *before)
{
    VEC_FOR (tap, net->taps) {
        const struct rule *rule = (*tap)->junction ? junction_rule((*tap)->junction, id) : NULL;
        if ((*tap)->sink)
            *VEC_ADD(arena, route->sinks) = (*tap)->sink;
        route->has_ready_sink |= (*tap)->want || (*tap)->is_exit;
        route->has_dead_end |= (!rule && !(*tap)->sink) || route->hops.count > MOST_HOPS;
        if (!rule || route->has_dead_end)
            continue;
        route->queued_words += (*tap)->capacity;
        const struct route_hop *hop = before;
        VEC_FOR (outlet, rule->outlets) /* a junction takes all its arbiters at once */
            if (hop == before || hop->arbiter != outlet->net->arbiter) {
                hop =
                    arena_copy(arena, &(struct route_hop){outlet->net->arbiter, hop}, sizeof *hop);
                *VEC_ADD(arena, route->hops) = hop;
            }
        VEC_FOR (outlet, rule->outlets)
            follow(arena, route, outlet->net, id, hop);
    }
}

static struct packet_route *find_route(struct arena *arena, const struct sent_packet *packet)
{
    struct packet_route *route = ARENA_NEW(arena, struct packet_route);
    follow(arena, route, &as_channel(packet->sender.actor)->net, packet->id, NULL);
    return route;
}

bool packet_is_bound_for(struct arena *arena, const struct sent_packet *packet,
                         const struct actor *sink)
{
    const struct packet_route *route = find_route(arena, packet);
    VEC_FOR (each, route->sinks)
        if (*each == sink)
            return true;
    return false;
}

bool packet_fits_in_fifos(struct arena *arena, const struct sent_packet *packet)
{
    return packet->words <= find_route(arena, packet)->queued_words;
}

static bool has_passed(const struct route_hop *hop, const struct route_hop *other)
{
    while (hop && hop != other)
        hop = hop->before;
    return hop != NULL;
}

/* A packet that holds one arbiter may wait for any later one, or for one on another branch. */
static void add_waits(struct packet_routes *routes, const struct packet_route *route)
{
    VEC_FOR (held, route->hops)
        VEC_FOR (wanted, route->hops)
            if ((*held)->arbiter->contested && (*wanted)->arbiter->contested &&
                !has_passed(*held, *wanted))
                *VEC_ADD(routes->arena, routes->waits) =
                    (struct arbiter_wait){(*held)->arbiter, (*wanted)->arbiter};
}

static const struct packet_route *route_of(struct packet_routes *routes,
                                           const struct sent_packet *packet)
{
    const struct actor *sender = packet->sender.actor;
    if (!routes->of[sender->index])
        routes->of[sender->index] = ARENA_ARRAY(routes->arena, struct packet_route *, PACKET_IDS);
    struct packet_route **route = &routes->of[sender->index][packet->id];
    if (!*route) {
        *route = find_route(routes->arena, packet);
        add_waits(routes, *route);
    }
    return *route;
}

/* Drops each wait for an arbiter whose holder waits for none. What is left goes round in circles.
 */
static bool has_circle(struct packet_routes *routes)
{
    g_autoptr(GHashTable) waiting = g_hash_table_new(NULL, NULL);
    for (size_t before = SIZE_MAX; routes->waits.count < before;) {
        before = routes->waits.count;
        g_hash_table_remove_all(waiting);
        VEC_FOR (wait, routes->waits)
            g_hash_table_add(waiting, (void *)wait->held);
        VEC_KEEP(wait, routes->waits, g_hash_table_contains(waiting, wait->wanted));
    }
    return routes->waits.count > 0;
}

static bool share_an_arbiter(const struct packet_route *route, const struct packet_route *other)
{
    VEC_FOR (hop, route->hops)
        VEC_FOR (other_hop, other->hops)
            if ((*hop)->arbiter == (*other_hop)->arbiter)
                return true;
    return false;
}

/* Nobody takes what goes that way any more, and all that crosses it had arrived before. */
static bool is_deserted(struct packet_routes *routes, const struct packet_route *route,
                        const struct sent_packet *stuck)
{
    struct races *races = routes->traffic->races;
    FOR_EACH_CHANNEL (channel, races->machine) {
        const struct actor_traffic *log = routes->traffic->actors[channel->actor.index];
        for (size_t i = 0; log && i < log->arrivals.count; i++)
            if (!knows_step(races, stuck->sender, &channel->actor,
                            log->arrivals.items[i].last_step) &&
                share_an_arbiter(route, route_of(routes, log->arrivals.items[i].packet)))
                return false;
    }
    return !route->has_ready_sink;
}

/* A ring may send once more after its receiver's last task. How far that gets depends on the order,
 * so the sender must have nothing left to do that anyone could notice. */
static bool is_stuck_for_good(struct packet_routes *routes, const struct channel *channel,
                              const struct sent_packet *stuck)
{
    struct races *races = routes->traffic->races;
    const struct actor *controller = &races->machine->controller.actor;
    struct knowledge known = {controller, controller->steps,
                              clock_of(&races->clocks, controller)->suspects};
    uint64_t bds = chain_from(channel, channel->task.bd).bds, inert_bds = 0;
    if (channel->queued || channel->task.token || stuck->task != channel->task.number ||
        knows_step(races, known, &channel->actor, stuck->sender.step + 1))
        return false;
    VEC_FOR (packet, routes->traffic->actors[channel->actor.index]->sent)
        if ((*packet)->task == stuck->task && !(*packet)->releases &&
            !(inert_bds >> (*packet)->bd & 1) &&
            is_deserted(routes, route_of(routes, *packet), stuck))
            inert_bds |= UINT64_C(1) << (*packet)->bd;
    return !(bds & ~inert_bds);
}

static bool packets_arrive(struct packet_routes *routes, const struct channel *channel)
{
    const struct actor_traffic *log = routes->traffic->actors[channel->actor.index];
    const struct sent_packet *stuck = NULL;
    for (size_t i = 0; log && i < log->sent.count; i++) {
        const struct sent_packet *packet = log->sent.items[i];
        const struct packet_route *route = route_of(routes, packet);
        stuck = stuck || packet->has_reached_a_sink ? stuck : packet;
        if (route->has_dead_end ||
            (stuck ? packet->has_reached_a_sink : packet->arrivals != route->sinks.count))
            return false;
    }
    return !stuck || is_stuck_for_good(routes, channel, stuck);
}

bool packets_never_block(const struct traffic_log *traffic)
{
    const struct machine *machine = traffic->races->machine;
    struct packet_routes routes = {.traffic = traffic, .arena = machine->arena};
    FOR_EACH_CHANNEL (channel, machine)
        if (!packets_arrive(&routes, channel))
            return false;
    return !has_circle(&routes);
}
