/* Deadlocks at a lock that nobody releases, or in a cycle of locks and arbiters. */
#include "sim/explain/blame.h"

const char *blame_arbiter(const struct story *story, const struct arbiter *arbiter)
{
    struct tile tile = arbiter_tile(arbiter);
    const struct packet *packet =
        arbiter->holder ? packet_at(arbiter->holder->in.net, arbiter->holder->in.taken) : NULL;
    story->finding->hint =
        "an arbiter keeps its grant until a packet ends: give the flows different "
        "arbiters, or send packets no longer than the receiver's free buffers";
    return TEXT(story,
                "a stalled packet%s holds an arbiter of tile %u,%u that another packet needs",
                packet ? TEXT(story, " from %s", name_briefly(story, packet->source)) : "",
                tile.col, tile.row);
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

const char *blame_cycle(const struct story *story)
{
    const struct deadlock *chain = story->detail->deadlock;
    const struct lock *tight = chain->tight_lock;
    for (size_t i = chain->cycle_start; i < chain->links.count; i++) {
        const struct lock *lock = chain->links.items[i].wait.lock;
        const struct named_lock *named = lock ? image_lock(story->machine->image, lock->id) : NULL;
        if (named && named->fifo && named->counts == COUNTS_FREE_OBJECTS)
            *VEC_ADD(story->arena, story->finding->full_fifos) =
                (struct full_fifo){named->fifo, lock_initial_value(story->machine, lock)};
        if (lock != tight)
            note_lock(story, lock);
    }
    if (!tight) {
        if (last_link(chain)->wait.lock && story->machine->image)
            story->finding->hint = IN_WORDS(story,
                                            "let one of them produce before it consumes, or give a "
                                            "fifo of the loop initial objects",
                                            "let one of them produce before it consumes, or give a "
                                            "fifo of the loop initValues=",
                                            "let one of them produce before it consumes, or give "
                                            "an ObjectFifo of the loop init_values=");
        return list_cycle(story);
    }
    const struct named_lock *named = image_lock(story->machine->image, tight->id);
    uint64_t initial = (uint64_t)lock_initial_value(story->machine, tight);
    note_releases(story, tight);
    return named->fifo && initial
               ? TEXT(story, "@%s is full with %s on tile %u,%u, and %s", named->fifo,
                      name_count(story, initial, "object"), lock_tile(tight->id).col,
                      lock_tile(tight->id).row, list_cycle(story))
               : TEXT(story, "%s starts at %d, and %s", name_lock(story, tight->id), (int)initial,
                      list_cycle(story));
}

const char *blame_passed_lock(const struct story *story, const struct chain_link *link)
{
    const struct lock *lock = link->wait.lock;
    note_lock(story, lock);
    story->finding->hint =
        "a release adds to the lock, also just after the sequence has set it; let the core "
        "release it before its last output, or count with AcquireGreaterEqual";
    return TEXT(story, "%s has gone past the %d that is waited for", name_lock(story, lock->id),
                link->wait.op.value);
}

const char *blame_unreleased_lock(const struct story *story, const struct chain_link *link)
{
    const struct lock *lock = link->wait.lock;
    note_lock(story, lock);
    note_releases(story, lock);
    if (story->detail->deadlock->kernel_may_release)
        story->finding->hint = "if a kernel takes locks itself, describe it under [kernel_locks]";
    else if (link->wait.op.kind == LOCK_TAKE_EQUAL && actor_kind(link->actor->id) == ACTOR_CORE)
        story->finding->hint = "if it is a barrier, let the sequence set it to that value";
    return TEXT(story, "nothing releases %s", name_lock(story, lock->id));
}
