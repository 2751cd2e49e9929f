/* Deadlocks at a lock that nobody releases, or in a cycle of locks and arbiters. */
#include "sim/check/diagnosis.h"

static const struct origin *configured_at(const struct machine *machine, uint32_t address)
{
    const struct origin *origin = NULL;
    if (machine->image)
        VEC_FOR (insn, machine->image->config)
            if (insn->address == address)
                origin = insn->origin;
    return origin;
}

void blame_arbiter(struct diagnosis *diagnosis, const struct arbiter *arbiter)
{
    struct checker *checker = diagnosis->checker;
    const struct machine *machine = checker->machine;
    unsigned number = arbiter->resource - FIRST_ARBITER;
    struct tile tile = tile_at(number / PORT_STRIDE);
    const struct switch_state *state = machine->tiles[tile_index(tile)]->switch_state;
    const struct packet *packet =
        arbiter->holder ? packet_at(arbiter->holder->in.net, arbiter->holder->in.taken) : NULL;
    diagnosis->cause =
        TEXT(checker, "a stalled packet%s holds an arbiter of tile %u,%u that another packet needs",
             packet ? TEXT(checker, " from %s", name_briefly(checker, packet->source)) : "",
             tile.col, tile.row);
    for (unsigned master = 0; master < MAX_PORTS; master++) {
        if (!state->master_nets[master] || state->master_nets[master]->arbiter != arbiter ||
            !state->masters[master])
            continue;
        struct port port = port_at(npu_tile_kind(tile.row), MASTER, master);
        SAY(diagnosis,
            configured_at(machine, address_of(machine, tile,
                                              (struct reg){.kind = REG_MASTER, .index = master})),
            "packets for %s %u go through arbiter %u, which keeps its grant until a packet ends",
            bundle_name(port.bundle), port.channel, number % PORT_STRIDE);
    }
    diagnosis->draft->hint = "give the flows different arbiters, or send packets no longer than "
                             "the receiver's free buffers";
}

/* More room at a lock that counts free space is what opens a cycle. */
static void suspect_lock(struct diagnosis *diagnosis, const struct lock *lock)
{
    struct checker *checker = diagnosis->checker;
    const struct named_lock *named = image_lock(checker->machine->image, lock->id);
    const struct origin *origin = named ? named->origin : NULL;
    int initial = lock_initial_value(checker->machine, lock);
    struct tile tile = lock_tile(lock->id);
    if (named && named->fifo && named->counts == COUNTS_FREE_OBJECTS) {
        SAY(diagnosis, origin, "@%s has room for %s on tile %u,%u, and is full", named->fifo,
            name_count(checker, (uint64_t)initial, "object"), tile.col, tile.row);
        lead_to_releases(checker, diagnosis->draft, lock);
        mend(diagnosis, named->is_declared
                            ? (struct mend){.kind = MEND_LOCK_INIT, .lock = lock->id}
                            : (struct mend){.kind = MEND_FIFO_DEPTH, .fifo = named->fifo});
    } else if ((!named || named->is_declared) && tile.row < NPU_ROWS) {
        lead_to_lock(checker, diagnosis->draft, lock);
        lead_to_releases(checker, diagnosis->draft, lock);
        mend(diagnosis, (struct mend){.kind = MEND_LOCK_INIT, .lock = lock->id});
    }
}

static const char *list_cycle(struct diagnosis *diagnosis)
{
    const struct wait_chain *chain = &diagnosis->chain;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = chain->cycle_start; i < chain->links.count; i++) {
        const char *name = name_briefly(diagnosis->checker, chain->links.items[i].actor);
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, (void *)name);
    }
    const char *last = g_ptr_array_steal_index(names, names->len - 1);
    if (!names->len)
        return TEXT(diagnosis->checker, "%s waits for itself", last);
    g_ptr_array_add(names, NULL);
    g_autofree char *others = g_strjoinv(", ", (char **)names->pdata);
    return TEXT(diagnosis->checker, "%s and %s wait for each other", others, last);
}

/* A ring of fifos that are all empty needs an object to start with. */
static void suspect_empty_ring(struct diagnosis *diagnosis)
{
    const struct wait_chain *chain = &diagnosis->chain;
    for (size_t i = chain->cycle_start; i < chain->links.count; i++) {
        const struct link *link = &chain->links.items[i];
        const struct named_lock *named =
            link->wait.lock && link->actor->kind == ACTOR_CORE
                ? image_lock(diagnosis->checker->machine->image, link->wait.lock->id)
                : NULL;
        if (!named || !named->fifo || named->counts != COUNTS_FULL_OBJECTS)
            continue;
        SAY(diagnosis, named->origin, "@%s, declared here, holds too few objects to go on",
            named->fifo);
        diagnosis->draft->hint = "let one of these cores produce before it consumes, or give a "
                                 "fifo of the loop initial objects";
    }
}

void blame_cycle(struct diagnosis *diagnosis)
{
    const struct wait_chain *chain = &diagnosis->chain;
    for (size_t i = chain->cycle_start; i < chain->links.count; i++)
        if (chain->links.items[i].wait.arbiter) {
            blame_arbiter(diagnosis, chain->links.items[i].wait.arbiter);
            return;
        }
    diagnosis->cause = list_cycle(diagnosis);
    /* Locks that start empty count full buffers, and more of those would only be garbage. */
    for (int starts_empty = 0; starts_empty < 2 && !diagnosis->draft->mends.count; starts_empty++)
        for (size_t i = chain->cycle_start; i < chain->links.count; i++) {
            const struct lock *lock = chain->links.items[i].wait.lock;
            if (lock && lock_tile(lock->id).row < NPU_ROWS &&
                (lock_initial_value(diagnosis->checker->machine, lock) == 0) == starts_empty)
                suspect_lock(diagnosis, lock);
        }
    for (size_t i = chain->cycle_start; i < chain->links.count; i++) {
        const struct link *link = &chain->links.items[i];
        if (link->wait.lock && link->wait.op.value != 1)
            lead_to_lock(diagnosis->checker, diagnosis->draft, link->wait.lock);
    }
    if (!diagnosis->draft->mends.count)
        suspect_empty_ring(diagnosis);
}

/* An external kernel can use locks and streams with nothing to show for it in the MLIR. */
bool kernel_may_act(const struct machine *machine, struct tile near, bool own_tile_only)
{
    VEC_FOR (actor, machine->actors) {
        struct tile at = actor_tile((*actor)->id);
        const struct processor *processor = as_processor(*actor);
        int distance = abs(at.col - near.col) + abs(at.row - near.row);
        if ((*actor)->kind == ACTOR_CORE && processor->core && processor->has_called &&
            distance <= !own_tile_only && near.row >= 2 &&
            (own_tile_only || core_may_hide_locks(processor->core)))
            return true;
    }
    return false;
}

/* A body that works one lock of a pair does not leave the other to its kernels. */
static bool body_works_lock(const struct machine *machine, const struct link *link)
{
    const struct transfer *transfer =
        link->actor->kind == ACTOR_CHANNEL ? as_channel(link->actor)->transfer : NULL;
    VEC_FOR (actor, machine->actors) {
        const struct core *core = (*actor)->kind == ACTOR_CORE ? as_processor(*actor)->core : NULL;
        if (core &&
            (core_names_lock(core, link->wait.lock->id) ||
             (transfer && transfer->release && core_names_lock(core, transfer->release->id))))
            return true;
    }
    return false;
}

/* A BD that should hand a buffer back may be releasing some other lock. */
static void suspect_partner(struct diagnosis *diagnosis, const struct link *link)
{
    VEC_FOR (actor, diagnosis->checker->machine->actors) {
        const struct transfer *transfer =
            (*actor)->kind == ACTOR_CHANNEL ? as_channel(*actor)->transfer : NULL;
        const struct transfer *own =
            link->actor->kind == ACTOR_CHANNEL ? as_channel(link->actor)->transfer : NULL;
        if (!transfer || !transfer->acquire || transfer->acquire->feeder != link->actor ||
            (own && own->release != transfer->acquire) ||
            (transfer->release && transfer->release->taker == link->actor &&
             !transfer->release->contested))
            continue;
        SAY(diagnosis, transfer->origin, "%s takes %s from it in this BD, and releases %s",
            name_actor(diagnosis->checker, *actor),
            name_lock(diagnosis->checker, transfer->acquire),
            transfer->release ? name_lock(diagnosis->checker, transfer->release) : "no lock");
    }
}

void blame_lock(struct diagnosis *diagnosis, const struct link *link)
{
    const struct lock *lock = link->wait.lock;
    struct lock_op op = link->wait.op;
    struct checker *checker = diagnosis->checker;
    const struct machine *machine = checker->machine;
    struct tile tile = lock_tile(lock->id);
    const struct insn *set =
        tile.row < NPU_ROWS ? later_write(machine, lock_address(machine, lock)) : NULL;
    if (op.kind == LOCK_TAKE_EQUAL && lock->value > op.value) {
        diagnosis->cause = TEXT(checker, "%s has gone past the %d that is waited for",
                                name_lock(checker, lock), op.value);
        lead_to_lock(checker, diagnosis->draft, lock);
        lead_to_releases(checker, diagnosis->draft, lock);
        diagnosis->draft->hint =
            "a release adds to the lock, also just after the sequence has set it; let the core "
            "release it before its last output, or count with AcquireGreaterEqual";
        return;
    }
    diagnosis->cause = TEXT(checker, set ? "%s is set only after it" : "nothing releases %s",
                            name_lock(checker, lock));
    if (set) {
        SAY(diagnosis, set->origin, "it is set here");
        return;
    }
    suspect_lock(diagnosis, lock);
    if (!lock->feeder && !lock->contested)
        suspect_partner(diagnosis, link);
    const struct named_lock *named = image_lock(machine->image, lock->id);
    diagnosis->is_guess = !lock->feeder && !lock->contested && !(named && named->fifo) &&
                          kernel_may_act(machine, tile, false) && !body_works_lock(machine, link);
    if (diagnosis->is_guess)
        diagnosis->draft->hint = "if a kernel takes locks itself, describe it under [kernel_locks]";
}
