/* Names the cause of a deadlock: the cycle, or the source that has run out, at the chain's end. */
#include "sim/check/leads.h"
#include "sim/check/wait_chain.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_ODDITIES = 4 };

struct diagnosis {
    struct checker *checker;
    struct wait_chain chain;
    const char *cause;
    bool is_guess;         /* something that is not known could end the wait */
    struct finding *draft; /* collects the notes, the hint and the mends */
};

#define SAY(diagnosis, origin, ...) \
    NOTE((diagnosis)->checker, (diagnosis)->draft, origin, __VA_ARGS__)

static void mend(struct diagnosis *diagnosis, struct mend mend)
{
    checker_mend(diagnosis->checker, diagnosis->draft, mend);
}

/* The next instruction that writes the address, if the sequence could go on. */
static const struct insn *later_write(const struct machine *machine, uint32_t address)
{
    const struct insn_list *sequence = &machine->program->sequence;
    for (size_t i = machine->controller.pc; i < sequence->count; i++)
        if (sequence->items[i].op == OP_WRITE && sequence->items[i].address == address)
            return &sequence->items[i];
    return NULL;
}

static const struct origin *configured_at(const struct machine *machine, uint32_t address)
{
    const struct origin *origin = NULL;
    if (machine->image)
        VEC_FOR (insn, machine->image->config)
            if (insn->address == address)
                origin = insn->origin;
    return origin;
}

static uint32_t address_of(const struct machine *machine, struct tile tile, struct reg reg)
{
    return reg_address(machine->program->device, tile, reg);
}

static void blame_endless_chain(struct diagnosis *diagnosis, const struct channel *channel)
{
    diagnosis->cause = TEXT(diagnosis->checker, "%s runs a chain of BDs that has no end",
                            name_briefly(diagnosis->checker, &channel->actor));
    SAY(diagnosis, channel->task.origin, "the task started here loops for ever");
    if (channel->task.bd_origin && channel->task.bd_origin != channel->task.origin)
        SAY(diagnosis, channel->task.bd_origin, "its chain begins with this BD");
    if (channel->queued)
        SAY(diagnosis, channel->queue[0].origin, "the task started here waits behind it");
    diagnosis->draft->hint =
        channel->queued ? "end the chain, or reset the channel before giving it another task"
                        : "end the chain, and let a repeat count run it again";
}

static void count_awaited_words(struct diagnosis *diagnosis, struct channel *channel)
{
    uint64_t left = chain_words_left(channel),
             moved = channel->actor.words - channel->task.words_before;
    if (!channel_busy(channel) || channel->actor.phase == PHASE_STOPPED)
        return;
    if (left == ENDLESS) {
        blame_endless_chain(diagnosis, channel);
        return;
    }
    const struct task *task = &channel->task;
    uint64_t run = chain_from(channel, task->bd).words;
    const char *runs = task->runs > 1
                           ? TEXT(diagnosis->checker, " (%u runs of %" PRIu64 ")", task->runs, run)
                           : "";
    SAY(diagnosis, task->origin, "the %s started here %s %s%s; %s can ever %s",
        channel->tile->kind != TILE_SHIM ? "task"
        : channel->sends                 ? "fill"
                                         : "drain",
        channel->sends ? "has" : "wants", name_count(diagnosis->checker, moved + left, "word"),
        runs, moved ? TEXT(diagnosis->checker, "only %" PRIu64, moved) : "none",
        channel->sends ? "leave" : "arrive");
    if (task->bd_origin && task->bd_origin != task->origin && moved)
        SAY(diagnosis, task->bd_origin,
            task->runs > 1 && moved == run
                ? "its BD is run %u times; a size that the repeat count covers must not "
                  "be in the length too"
                : "its length comes from here",
            task->runs);
    if (!moved)
        lead_to_earlier_task(diagnosis->checker, diagnosis->draft, channel);
    lead_to_odd_task(diagnosis->checker, diagnosis->draft, channel);
    /* Asking for less is a mend only where the sequence itself supplies too little. */
    struct actor *last = diagnosis->chain.links.items[diagnosis->chain.links.count - 1].actor;
    bool runs_dry = last->kind == ACTOR_FAR_END ||
                    (last->kind == ACTOR_CHANNEL && as_channel(last)->task.from_sequence);
    if (!task->from_sequence || !moved || diagnosis->chain.is_cycle || !runs_dry)
        return;
    if (task->runs > 1 && run && moved % run == 0)
        mend(diagnosis, (struct mend){.kind = MEND_REPEAT,
                                      .actor = channel->actor.id,
                                      .insn = task->insn,
                                      .value = moved / run});
    else if (task->runs == 1 && !channel->sends)
        mend(diagnosis, (struct mend){.kind = MEND_LENGTH,
                                      .actor = channel->actor.id,
                                      .insn = task->insn,
                                      .value = moved});
}

static void blame_arbiter(struct diagnosis *diagnosis, const struct arbiter *arbiter)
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

static void blame_cycle(struct diagnosis *diagnosis)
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

static void count_objects(struct diagnosis *diagnosis, const struct channel *channel)
{
    const struct wait_chain *chain = &diagnosis->chain;
    struct actor *partner =
        chain->links.count > 1 ? chain->links.items[chain->links.count - 2].actor : NULL;
    uint64_t words = channel->actor.words - channel->headers;
    const struct transfer *object =
        partner && partner->kind == ACTOR_CHANNEL && partner->phase == PHASE_MOVE
            ? as_channel(partner)->transfer
            : NULL;
    uint64_t size = object && !as_channel(partner)->task.from_sequence ? object->pattern.length : 0;
    const struct named_buffer *buffer =
        size ? image_buffer_at(diagnosis->checker->machine->image, actor_tile(partner->id),
                               (uint32_t)(object->pattern.base * 4 % MEM_WINDOW_BYTES))
             : NULL;
    if (buffer && buffer->fifo) /* a join or distribute has a BD for each part */
        size = MAX(size, buffer->bytes / 4);
    const char *objects = "";
    if (size && words % size)
        objects = TEXT(diagnosis->checker,
                       ", which is %s of %" PRIu64 " words and %" PRIu64
                       " words of another; only whole objects move on",
                       name_count(diagnosis->checker, words / size, "object"), size, words % size);
    else if (size)
        objects = TEXT(diagnosis->checker, ", which is %s",
                       name_count(diagnosis->checker, words / size, "object"));
    SAY(diagnosis, channel->task.origin, "the last task of %s is started here; in all it %s %s%s",
        name_briefly(diagnosis->checker, &channel->actor), channel->sends ? "sends" : "takes",
        name_count(diagnosis->checker, words, "word"), objects);
    const struct transfer *last = channel->transfer;
    if (last && last->origin && last->origin != channel->task.origin)
        SAY(diagnosis, last->origin,
            last->iterates && channel->task.runs == 1
                ? "its BD iterates, but the task has no repeat count, so it runs only once"
            : channel->task.from_sequence ? "the length of that task comes from here"
                                          : "its chain ends with this BD");
    if (size && words % size && object->origin)
        SAY(diagnosis, object->origin, "the size of an object comes from here");
    if (channel->task.from_sequence)
        mend(diagnosis,
             (struct mend){.kind = channel->task.runs > 1 || (last && last->iterates) ? MEND_REPEAT
                                                                                      : MEND_LENGTH,
                           .actor = channel->actor.id,
                           .insn = channel->task.insn});
}

static bool end_is_awaited(const struct diagnosis *diagnosis)
{
    const struct wait_chain *chain = &diagnosis->chain;
    const struct actor *receiver =
        chain->links.count > 1 ? chain->links.items[chain->links.count - 2].actor : NULL;
    VEC_FOR (net, diagnosis->checker->machine->nets)
        if ((*net)->arbiter && (*net)->arbiter->waiting.count)
            return true;
    return receiver && receiver->in && receiver->in->ends_at_last;
}

static void blame_idle_channel(struct diagnosis *diagnosis, struct channel *channel)
{
    struct checker *checker = diagnosis->checker;
    const struct machine *machine = checker->machine;
    const char *name = name_briefly(checker, &channel->actor);
    const struct insn *push = later_write(
        machine, address_of(machine, channel->tile->at,
                            (struct reg){REG_QUEUE, channel->sends, channel->number, 0}));
    if (channel->overflowed) {
        diagnosis->cause = TEXT(checker, "%s has lost a push", name);
    } else if (push) {
        diagnosis->cause =
            TEXT(checker, "it needs a task of %s that is started only after it", name);
        SAY(diagnosis, push->origin, "that task is started here");
        lead_to_odd_task(checker, diagnosis->draft, channel);
        diagnosis->draft->hint = "start that task before the wait";
    } else if (channel_was_killed(channel)) {
        diagnosis->cause = TEXT(checker, "%s was reset and never started again", name);
        SAY(diagnosis, channel->killed_at,
            "this empties the channel's queue, and only a new push starts it again");
        diagnosis->draft->hint = "push the channel's first BD again after the reset";
    } else if (!channel->tasks_begun) {
        diagnosis->cause = TEXT(checker, "nothing starts %s", name);
        lead_to_loose_ends(checker, diagnosis->draft, channel);
        diagnosis->is_guess =
            channel->tile->kind == TILE_CORE && processor_unknown_near(machine, channel->tile->at);
    } else if (channel->sends && packet_is_open(&channel->net) && end_is_awaited(diagnosis)) {
        diagnosis->cause = TEXT(checker, "the last packet of %s never ends", name);
        SAY(diagnosis, channel->transfer->origin,
            "this BD suppresses TLAST, and nothing is sent after it");
        lead_to_bd(checker, diagnosis->draft, channel);
        diagnosis->draft->hint = "let the last BD send TLAST: until then an arbiter keeps its "
                                 "grant, and a receiver that finishes on TLAST waits";
    } else {
        diagnosis->cause = TEXT(checker,
                                channel->sends ? "%s has nothing more to send"
                                               : "%s has no task left to take the data",
                                name);
        count_objects(diagnosis, channel);
        /* Making up for it in the last task would end the hang, and give wrong results. */
        if (lead_to_odd_task(checker, diagnosis->draft, channel))
            diagnosis->draft->mends.count = 0;
    }
}

static void blame_core(struct diagnosis *diagnosis, struct processor *processor)
{
    const char *name = name_briefly(diagnosis->checker, &processor->actor);
    const struct origin *origin = processor->source ? processor->source->origin : NULL;
    if (!processor->core) {
        diagnosis->cause = TEXT(diagnosis->checker, "%s has no known program", name);
        diagnosis->is_guess = (processor->control & CORE_ENABLE) != 0;
    } else if (processor->actor.phase != PHASE_STOPPED) {
        diagnosis->cause = TEXT(diagnosis->checker, "%s is switched off", name);
    } else {
        diagnosis->cause = TEXT(diagnosis->checker, "%s has ended", name);
        SAY(diagnosis, origin,
            "this core starts once, when the design is loaded, and has run to its end");
        if (core_outer_loop(processor->core))
            SAY(diagnosis, core_outer_loop(processor->core), "this loop has made all its trips");
        lead_to_skipped_load(diagnosis->checker, diagnosis->draft);
        diagnosis->draft->hint =
            "make the core's loop run as long as the sequence sends work, in every dispatch";
    }
}

/* An external kernel can use locks and streams with nothing to show for it in the MLIR. */
static bool kernel_may_act(const struct machine *machine, struct tile near, bool own_tile_only)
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

static void blame_lock(struct diagnosis *diagnosis, const struct link *link)
{
    const struct lock *lock = link->wait.lock;
    struct lock_op op = link->wait.op;
    struct checker *checker = diagnosis->checker;
    const struct machine *machine = checker->machine;
    struct tile tile = lock_tile(lock->id);
    const struct insn *set =
        tile.row < NPU_ROWS
            ? later_write(machine,
                          address_of(machine, tile,
                                     (struct reg){.kind = REG_LOCK, .index = lock_index(lock->id)}))
            : NULL;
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

static void blame_route(struct diagnosis *diagnosis, const struct link *link)
{
    struct checker *checker = diagnosis->checker;
    const struct junction *junction = link->wait.no_rule;
    const struct packet *packet = junction ? packet_at(junction->in.net, junction->in.taken) : NULL;
    const char *name = name_briefly(checker, link->actor);
    if (packet) {
        diagnosis->cause =
            TEXT(checker, "the switch of tile %u,%u has no route for packet id %u from %s",
                 junction->in.tile.col, junction->in.tile.row, field_get(HEADER_ID, packet->header),
                 name_briefly(checker, packet->source));
        SAY(diagnosis, origin_of_actor(checker, packet->source), "the packet is sent here");
        lead_to_packet_flows(checker, diagnosis->draft, packet->source);
    } else if (link->wait.dead_end) {
        diagnosis->cause = TEXT(checker, "the route of %s ends in the switch of tile %u,%u", name,
                                link->wait.dead_end->tile.col, link->wait.dead_end->tile.row);
    } else if (link->actor->in && link->actor->in->from_trace) {
        diagnosis->cause = TEXT(checker, "%s waits for trace data, which is not modelled", name);
        diagnosis->is_guess = true;
    } else {
        diagnosis->cause =
            TEXT(checker, link->actor->in ? "no route leads to %s" : "%s has no route", name);
        if (link->actor->kind == ACTOR_CHANNEL)
            lead_to_loose_ends(checker, diagnosis->draft, as_channel(link->actor));
    }
}

static void blame_missing_token(struct diagnosis *diagnosis, struct channel *channel)
{
    struct checker *checker = diagnosis->checker;
    const struct token *token = channel ? token_oldest(channel) : NULL;
    if (token) {
        diagnosis->cause = "its token has no route to the controller";
        SAY(diagnosis, token->task.origin,
            "the task started here is over, but no packet flow with id %u leads from the "
            "control port of tile %u,%u to South 0 of a shim",
            token->packet_id, channel->tile->at.col, channel->tile->at.row);
        diagnosis->draft->hint =
            "add that packet flow, keeping its header; only shim tiles get one by default";
        return;
    }
    if (channel && (channel->overflowed || channel_was_killed(channel))) {
        blame_idle_channel(diagnosis, channel);
        return;
    }
    diagnosis->cause = "no token is coming";
    if (checker->machine->gaps.count || checker->machine->program->gaps.count)
        return;
    struct incident *incident = checker_report(
        checker, FINDING_BAD_TOKEN, SEVERITY_ERROR, false, channel ? &channel->actor : NULL,
        controller_insn(checker->machine)->origin, "this wait has no token coming: %s",
        !channel ? "the tasks started so far issue too few, or the device has no such channel"
        : channel->tokens_asked
            ? TEXT(checker, "earlier waits have taken the %s of %s",
                   name_count(checker, channel->tokens_asked, "token"),
                   name_actor(checker, &channel->actor))
            : TEXT(checker, "no task of %s issues one", name_actor(checker, &channel->actor)));
    if (incident && channel && channel->tasks_begun && !channel->task.token)
        NOTE(checker, incident->finding, channel->task.origin,
             "the task started here issues no token");
    if (!incident)
        return;
    if (!channel || !channel->tokens_asked)
        lead_to_untaken_token(checker, incident->finding);
    incident->finding->hint = "each wait needs one earlier task on its channel that issues a token";
}

static void blame_end_of_chain(struct diagnosis *diagnosis)
{
    struct checker *checker = diagnosis->checker;
    const struct link *link = &diagnosis->chain.links.items[diagnosis->chain.links.count - 1];
    struct actor *actor = link->actor;
    if (link->wait.lock)
        blame_lock(diagnosis, link);
    else if (link->wait.channel && !token_oldest(link->wait.channel) &&
             chain_words_left(link->wait.channel) == ENDLESS)
        blame_endless_chain(diagnosis, link->wait.channel);
    else if (link->wait.reason == WAIT_TOKEN)
        blame_missing_token(diagnosis, link->wait.channel);
    else if (link->wait.reason >= WAIT_DATA && link->wait.reason <= WAIT_ARBITER)
        blame_route(diagnosis, link);
    else if (actor->kind == ACTOR_CORE)
        blame_core(diagnosis, as_processor(actor));
    else if (actor->kind == ACTOR_CHANNEL && actor->phase == PHASE_IDLE &&
             diagnosis->chain.links.count > 2)
        blame_idle_channel(diagnosis, as_channel(actor));
    else
        diagnosis->cause = wait_chain_describe(checker, link).message;
}

/* A stream that leads to a core whose code never touches it is for the core's kernels. */
static bool waits_for_kernel_stream(const struct diagnosis *diagnosis)
{
    VEC_FOR (link, diagnosis->chain.links) {
        bool on_stream = link->wait.reason == WAIT_DATA || link->wait.reason == WAIT_ROOM;
        if (on_stream && link->next && link->next->kind == ACTOR_CORE && !link->next->words &&
            kernel_may_act(diagnosis->checker->machine, actor_tile(link->next->id), true))
            return true;
    }
    return false;
}

/* A core whose program is not known may release any lock within its reach. */
static bool waits_near_unknown_core(const struct diagnosis *diagnosis)
{
    VEC_FOR (link, diagnosis->chain.links)
        if (link->wait.lock && npu_tile_kind(lock_tile(link->wait.lock->id).row) == TILE_CORE &&
            processor_unknown_near(diagnosis->checker->machine, lock_tile(link->wait.lock->id)))
            return true;
    return false;
}

static const char *describe_insn(struct checker *checker, const struct wait *wait)
{
    const struct insn *insn = controller_insn(checker->machine);
    const char *what =
        insn->op != OP_MASK_POLL             ? "this wait"
        : insn->insertion == FOR_QUEUE_SPACE ? "the poll for queue space before this push"
        : insn->insertion == FOR_BD_RECLAIM  ? "the poll that reclaims a BD for this task"
                                             : "this poll";
    return wait->channel
               ? TEXT(checker, "%s on %s", what, name_briefly(checker, &wait->channel->actor))
               : what;
}

void check_deadlock(struct checker *checker)
{
    const struct machine *machine = checker->machine;
    struct finding draft = {0};
    struct diagnosis diagnosis = {
        .checker = checker, .chain = wait_chain_follow(checker), .draft = &draft};
    const struct link *first = &diagnosis.chain.links.items[0];
    if (first->wait.channel && first->next == &first->wait.channel->actor)
        count_awaited_words(&diagnosis, first->wait.channel);
    if (diagnosis.cause)
        diagnosis.chain.links.count = 2; /* whatever else it waits for, that is no matter */
    else if (diagnosis.chain.is_cycle)
        blame_cycle(&diagnosis);
    else
        blame_end_of_chain(&diagnosis);
    if (machine->gaps.count || machine->program->gaps.count || checker->guessed)
        return; /* what was skipped may be the cause, and is reported in its place */
    for (size_t i = diagnosis.chain.links.count, end = draft.notes.count + MOST_ODDITIES;
         i-- > 0 && draft.notes.count < end;)
        lead_to_oddities(checker, &draft, diagnosis.chain.links.items[i].actor,
                         diagnosis.chain.links.items[i].next);
    diagnosis.is_guess |= waits_near_unknown_core(&diagnosis);
    if (waits_for_kernel_stream(&diagnosis)) {
        diagnosis.is_guess = true;
        diagnosis.cause =
            "it needs a core's stream port, which only an external kernel could be using";
        draft = (struct finding){0};
    }
    struct incident *incident = checker_report(
        checker, FINDING_DEADLOCK, diagnosis.is_guess ? SEVERITY_UNDECIDED : SEVERITY_ERROR, false,
        diagnosis.chain.links.items[diagnosis.chain.links.count - 1].actor,
        controller_insn(machine)->origin,
        diagnosis.is_guess ? "%s may never return: %s" : "%s never returns: %s",
        describe_insn(checker, &first->wait), diagnosis.cause);
    if (!incident)
        return;
    struct finding *finding = incident->finding;
    memcpy(&finding->notes, &draft.notes, sizeof draft.notes);
    memcpy(&finding->mends, &draft.mends, sizeof draft.mends);
    finding->hint = draft.hint;
    finding->cycle = to_cycles(machine_latest_time(machine));
    wait_chain_attach(checker, &diagnosis.chain, finding);
}
