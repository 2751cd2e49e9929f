#include "sim/prove/groups.h"

unsigned groups_find(const struct tile_groups *groups, unsigned tile)
{
    while (groups->joined_to[tile])
        tile = groups->joined_to[tile] - 1U;
    return tile;
}

bool groups_join(struct tile_groups *groups, unsigned tile, unsigned other)
{
    tile = groups_find(groups, tile);
    other = groups_find(groups, other);
    if (tile != other)
        groups->joined_to[MAX(tile, other)] = (uint16_t)(MIN(tile, other) + 1);
    return tile != other;
}

bool groups_merge(struct tile_groups *groups, const struct tile_groups *others)
{
    bool has_joined = false;
    for (unsigned tile = 0; tile < TILE_LIMIT; tile++)
        has_joined |= groups_join(groups, tile, groups_find(others, tile));
    return has_joined;
}

static void join_actor(struct tile_groups *groups, unsigned tile, actor_id actor)
{
    if (actor != CONTROLLER)
        groups_join(groups, tile, tile_index(actor_tile(actor)));
}

struct route_walk {
    struct tile_groups *groups;
    GHashTable
        *senders;     /* by arbiter's resource: the first tile whose words can reach it, plus 1 */
    GHashTable *seen; /* nets */
};

static void walk(struct route_walk *routes, const struct net *net, unsigned tile)
{
    if (net->arbiter) {
        void *resource = GUINT_TO_POINTER(net->arbiter->resource);
        unsigned first = GPOINTER_TO_UINT(g_hash_table_lookup(routes->senders, resource));
        if (first)
            groups_join(routes->groups, tile, first - 1);
        else
            g_hash_table_insert(routes->senders, resource, GUINT_TO_POINTER(tile + 1));
    }
    if (!g_hash_table_add(routes->seen, (void *)net))
        return;
    VEC_FOR (tap, net->taps) {
        if ((*tap)->sink)
            join_actor(routes->groups, tile, (*tap)->sink->id);
        for (size_t i = 0; (*tap)->junction && i < (*tap)->junction->rules.count; i++)
            VEC_FOR (outlet, (*tap)->junction->rules.items[i].outlets)
                walk(routes, outlet->net, tile);
    }
}

/* Tokens go to the controller; one that shares an arbiter with data costs the proof anyway. */
static GHashTable *walk_routes(struct tile_groups *groups, const struct machine *machine)
{
    struct route_walk routes = {groups, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    VEC_FOR (net, machine->nets)
        if ((*net)->source && (*net)->source->kind != ACTOR_CONTROL_PORT)
            walk(&routes, *net, tile_index(actor_tile((*net)->source->id)));
    g_hash_table_unref(routes.seen);
    return routes.senders;
}

void groups_add_links(struct tile_groups *groups, const struct machine *machine)
{
    g_hash_table_unref(walk_routes(groups, machine));
    VEC_FOR (lock, machine->used_locks) {
        join_actor(groups, (*lock)->id / MAX_LOCKS,
                   (*lock)->taker ? (*lock)->taker->id : CONTROLLER);
        join_actor(groups, (*lock)->id / MAX_LOCKS,
                   (*lock)->feeder ? (*lock)->feeder->id : CONTROLLER);
    }
    VEC_FOR (turn, machine->turns)
        if (turn->party < FIRST_JUNCTION)
            join_actor(groups, machine->contests[turn->contest].resource / MAX_LOCKS, turn->party);
    /* A PDI load has taken the routes and locks of the designs before it away. */
    for (unsigned tile = 1; machine->program->images.count > 1 && tile < TILE_LIMIT; tile++)
        groups_join(groups, 0, tile);
}

unsigned groups_tile_of(const struct machine *machine, uint32_t resource)
{
    if (resource < FIRST_ARBITER)
        return resource / MAX_LOCKS;
    g_autoptr(GHashTable) senders = walk_routes(&(struct tile_groups){0}, machine);
    return MAX(GPOINTER_TO_UINT(g_hash_table_lookup(senders, GUINT_TO_POINTER(resource))), 1) - 1;
}
