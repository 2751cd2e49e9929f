/* Names the cause of a deadlock: the cycle, or the source that has run out, at the chain's end. */
#include "sim/check/diagnosis.h"

#include <string.h>

enum { MOST_ODDITIES = 4 };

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

static void blame_unrouted(struct diagnosis *diagnosis, struct channel *channel)
{
    struct checker *checker = diagnosis->checker;
    lead_to_loose_ends(checker, diagnosis->draft, channel);
    if (!channel->sends || channel->tile->kind != TILE_SHIM || diagnosis->draft->hint)
        return;
    /* Nobody has measured how many words an unconnected shim channel swallows. */
    diagnosis->is_guess =
        (double)chain_words_left(channel) <= checker->machine->timing.switch_words;
    if (channel->transfer->has_header)
        diagnosis->draft->hint =
            "if these are control packets, --set compile.control_overlay=true adds their routes";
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
    } else if (link->wait.arbiter) { /* packets wait in a circle, which no actor is part of */
        blame_arbiter(diagnosis, link->wait.arbiter);
    } else if (link->actor->in && link->actor->in->from_trace) {
        diagnosis->cause = TEXT(checker, "%s waits for trace data, which is not modelled", name);
        diagnosis->is_guess = true;
    } else {
        diagnosis->cause =
            TEXT(checker, link->actor->in ? "no route leads to %s" : "%s has no route", name);
        if (link->actor->kind == ACTOR_CHANNEL)
            blame_unrouted(diagnosis, as_channel(link->actor));
    }
}

static void blame_end_of_chain(struct diagnosis *diagnosis)
{
    struct checker *checker = diagnosis->checker;
    const struct link *link = &diagnosis->chain.links.items[diagnosis->chain.links.count - 1];
    struct actor *actor = link->actor;
    if (link->wait.reason == WAIT_HOLD)
        lead_to_pause(checker, diagnosis->draft, actor);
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
