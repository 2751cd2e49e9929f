/* Deadlocks at a lock that nobody releases, or in a cycle of locks and arbiters. */
#include "sim/explain/blame.h"

static const struct origin *configured_at(const struct machine *machine, uint32_t address)
{
    const struct origin *origin = NULL;
    if (machine->image)
        VEC_FOR (insn, machine->image->config)
            if (insn->address == address)
                origin = insn->origin;
    return origin;
}

const char *blame_arbiter(const struct story *story, const struct arbiter *arbiter)
{
    const struct machine *machine = story->machine;
    unsigned number = arbiter->resource - FIRST_ARBITER;
    struct tile tile = tile_at(number / PORT_STRIDE);
    const struct switch_state *state = machine->tiles[tile_index(tile)]->switch_state;
    const struct packet *packet =
        arbiter->holder ? packet_at(arbiter->holder->in.net, arbiter->holder->in.taken) : NULL;
    const char *cause =
        TEXT(story, "a stalled packet%s holds an arbiter of tile %u,%u that another packet needs",
             packet ? TEXT(story, " from %s", name_briefly(story, packet->source)) : "", tile.col,
             tile.row);
    for (unsigned master = 0; master < MAX_PORTS; master++) {
        if (!state->master_nets[master] || state->master_nets[master]->arbiter != arbiter ||
            !state->masters[master])
            continue;
        struct port port = port_at(device_tile(machine->program->device, tile.row), MASTER, master);
        NOTE(story,
             configured_at(machine, reg_address(machine->program->device, tile,
                                                (struct reg){.kind = REG_MASTER, .index = master})),
             "packets for %s %u go through arbiter %u, which keeps its grant until a packet ends",
             bundle_name(port.bundle), port.channel, number % PORT_STRIDE);
    }
    story->finding->hint = "give the flows different arbiters, or send packets no longer than "
                           "the receiver's free buffers";
    return cause;
}

/* More room at a lock that counts free space is what opens a cycle. */
static void suspect_lock(const struct story *story, const struct lock *lock)
{
    const struct named_lock *named = image_lock(story->machine->image, lock->id);
    const struct origin *origin = named ? named->origin : NULL;
    int initial = lock_initial_value(story->machine, lock);
    struct tile tile = lock_tile(lock->id);
    if (named && named->fifo && named->counts == COUNTS_FREE_OBJECTS) {
        NOTE(story, origin, "@%s has room for %s on tile %u,%u, and is full", named->fifo,
             name_count(story, (uint64_t)initial, "object"), tile.col, tile.row);
        note_releases(story, lock);
        *VEC_ADD(story->arena, story->finding->full_fifos) = named->fifo;
    } else if ((!named || named->is_declared) && tile.row < NPU_MAX_ROWS) {
        note_lock(story, lock);
        note_releases(story, lock);
    }
}

static const char *list_cycle(const struct story *story)
{
    const struct deadlock *chain = story->detail->deadlock;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = chain->cycle_start; i < chain->links.count; i++) {
        const char *name = name_briefly(story, chain->links.items[i].actor);
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, (void *)name);
    }
    const char *last = g_ptr_array_steal_index(names, names->len - 1);
    if (!names->len)
        return TEXT(story, "%s waits for itself", last);
    g_ptr_array_add(names, NULL);
    g_autofree char *others = g_strjoinv(", ", (char **)names->pdata);
    return TEXT(story, "%s and %s wait for each other", others, last);
}

/* A ring of fifos that are all empty needs an object to start with. */
static void suspect_empty_ring(const struct story *story)
{
    const struct deadlock *chain = story->detail->deadlock;
    for (size_t i = chain->cycle_start; i < chain->links.count; i++) {
        const struct chain_link *link = &chain->links.items[i];
        const struct named_lock *named =
            link->wait.lock && link->actor->kind == ACTOR_CORE
                ? image_lock(story->machine->image, link->wait.lock->id)
                : NULL;
        if (!named || !named->fifo || named->counts != COUNTS_FULL_OBJECTS)
            continue;
        NOTE(story, named->origin, "@%s, declared here, holds too few objects to go on",
             named->fifo);
        story->finding->hint = "let one of these cores produce before it consumes, or give a "
                               "fifo of the loop initial objects";
    }
}

const char *blame_cycle(const struct story *story)
{
    const struct deadlock *chain = story->detail->deadlock;
    /* Locks that start empty count full buffers, and more of those would only be garbage. */
    for (int starts_empty = 0; starts_empty < 2 && !story->finding->full_fifos.count;
         starts_empty++)
        for (size_t i = chain->cycle_start; i < chain->links.count; i++) {
            const struct lock *lock = chain->links.items[i].wait.lock;
            if (lock && lock_tile(lock->id).row < NPU_MAX_ROWS &&
                (lock_initial_value(story->machine, lock) == 0) == starts_empty)
                suspect_lock(story, lock);
        }
    for (size_t i = chain->cycle_start; i < chain->links.count; i++) {
        const struct chain_link *link = &chain->links.items[i];
        if (link->wait.lock && link->wait.op.value != 1)
            note_lock(story, link->wait.lock);
    }
    if (!story->finding->full_fifos.count)
        suspect_empty_ring(story);
    return list_cycle(story);
}

/* A BD that should hand a buffer back may be releasing some other lock. */
static void suspect_partner(const struct story *story, const struct chain_link *link)
{
    VEC_FOR (actor, story->machine->actors) {
        const struct transfer *transfer =
            (*actor)->kind == ACTOR_CHANNEL ? as_channel(*actor)->transfer : NULL;
        const struct transfer *own =
            link->actor->kind == ACTOR_CHANNEL ? as_channel(link->actor)->transfer : NULL;
        if (!transfer || !transfer->acquire || transfer->acquire->feeder != link->actor ||
            (own && own->release != transfer->acquire) ||
            (transfer->release && transfer->release->taker == link->actor &&
             !transfer->release->contested))
            continue;
        NOTE(story, transfer->origin, "%s takes %s from it in this BD, and releases %s",
             name_actor(story, *actor), name_lock(story, transfer->acquire->id),
             transfer->release ? name_lock(story, transfer->release->id) : "no lock");
    }
}

const char *blame_passed_lock(const struct story *story, const struct chain_link *link)
{
    const struct lock *lock = link->wait.lock;
    note_lock(story, lock);
    note_releases(story, lock);
    story->finding->hint =
        "a release adds to the lock, also just after the sequence has set it; let the core "
        "release it before its last output, or count with AcquireGreaterEqual";
    return TEXT(story, "%s has gone past the %d that is waited for", name_lock(story, lock->id),
                link->wait.op.value);
}

const char *blame_unreleased_lock(const struct story *story, const struct chain_link *link)
{
    const struct lock *lock = link->wait.lock;
    suspect_lock(story, lock);
    if (!lock->feeder && !lock->contested)
        suspect_partner(story, link);
    if (story->detail->deadlock->kernel_may_release)
        story->finding->hint = "if a kernel takes locks itself, describe it under [kernel_locks]";
    return TEXT(story, "nothing releases %s", name_lock(story, lock->id));
}
