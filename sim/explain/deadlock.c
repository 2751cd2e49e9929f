/* A deadlock: the wait that never returns, and its cause. */
#include "sim/explain/blame.h"

enum { MOST_ODDITIES = 4 }; /* notes that may or may not bear on the cause */

static const char *blame_ended_core(const struct story *story, const char *name)
{
    if (story->detail->deadlock->skipped_load)
        return TEXT(story, "%s has ended, and the firmware skips a PDI that is already loaded",
                    name);
    story->finding->hint = IN_WORDS(
        story,
        "a core starts once, when the design is loaded: let its loop run as long as the sequence "
        "sends work",
        "a core starts once, when the design is loaded: put its work in range_(sys.maxsize)",
        "a core starts once, when the design is loaded: give its Worker while_true=True");
    return TEXT(story, "%s has ended", name);
}

static const char *blame_packet_route(const struct story *story, const struct junction *junction)
{
    const struct packet *packet = packet_at(junction->in.net, junction->in.taken);
    const struct direct_flow *flow = packet->source->kind == ACTOR_CHANNEL
                                         ? flow_of(story->machine, as_channel(packet->source))
                                         : NULL;
    if (flow && flow->is_packet)
        NOTE(story, flow->origin, "this flow from it carries id %u", flow->packet_id);
    return TEXT(story, "the switch of tile %u,%u has no route for packet id %u from %s",
                junction->in.tile.col, junction->in.tile.row, field_get(HEADER_ID, packet->header),
                name_briefly(story, packet->source));
}

static const char *blame(const struct story *story, const struct deadlock *deadlock)
{
    const struct chain_link *link = last_link(deadlock);
    const char *name = name_briefly(story, link->actor);
    switch (deadlock->cause) {
    case CAUSE_CYCLE:
        return blame_cycle(story);
    case CAUSE_ARBITER:
        return blame_arbiter(story, deadlock->arbiter);
    case CAUSE_LOCK_PASSED:
        return blame_passed_lock(story, link);
    case CAUSE_LOCK_SET_LATER:
        return TEXT(story, "%s is set only after the wait that needs it",
                    name_lock(story, link->wait.lock->id));
    case CAUSE_LOCK_UNRELEASED:
        return blame_unreleased_lock(story, link);
    case CAUSE_ENDLESS_CHAIN:
        return blame_endless_chain(story, deadlock->channel);
    case CAUSE_TOKEN_UNROUTED:
        return blame_unrouted_token(story, deadlock->channel);
    case CAUSE_NO_TOKEN:
        return "no token is coming";
    case CAUSE_NO_PACKET_ROUTE:
        return blame_packet_route(story, link->wait.no_rule);
    case CAUSE_DEAD_END:
        return TEXT(story, "the route of %s ends in the switch of tile %u,%u", name,
                    link->wait.dead_end->tile.col, link->wait.dead_end->tile.row);
    case CAUSE_TRACE:
        return TEXT(story, "%s waits for trace data, which is not modelled", name);
    case CAUSE_UNROUTED:
        return blame_unrouted(story, link->actor);
    case CAUSE_CORE_UNKNOWN:
        return TEXT(story, "%s has no known program", name);
    case CAUSE_CORE_OFF:
        return TEXT(story, "%s is switched off", name);
    case CAUSE_CORE_ENDED:
        return blame_ended_core(story, name);
    case CAUSE_KERNEL_STREAM:
        return "it needs a core's stream port, which only an external kernel could be using";
    case CAUSE_LOST_PUSH:
    case CAUSE_STARTED_LATER:
    case CAUSE_RESET:
    case CAUSE_NEVER_STARTED:
    case CAUSE_OPEN_PACKET:
    case CAUSE_OUT_OF_TASKS:
        return blame_idle_channel(story, deadlock->channel);
    case CAUSE_LAST_LINK:
        break;
    }
    return wait_chain_describe(story, link).message;
}

static const char *describe_insn(const struct story *story, const struct wait *wait)
{
    const struct insn *insn = controller_insn(story->machine);
    const char *what =
        insn->op != OP_MASK_POLL             ? "this wait"
        : insn->insertion == FOR_QUEUE_SPACE ? "the poll for queue space before this push"
        : insn->insertion == FOR_BD_RECLAIM  ? "the poll that reclaims a BD for this task"
                                             : "this poll";
    return wait->channel ? TEXT(story, "%s on %s", what, name_briefly(story, &wait->channel->actor))
                         : what;
}

void tell_deadlock(const struct story *story)
{
    const struct deadlock *deadlock = story->detail->deadlock;
    const struct channel *awaited = awaited_channel(deadlock);
    bool has_notes = deadlock->cause != CAUSE_KERNEL_STREAM;
    const char *wait = TEXT(story, is_guess(story) ? "%s may never return" : "%s never returns",
                            describe_insn(story, &deadlock->links.items[0].wait));
    struct finding *finding = story->finding;
    if (deadlock->culprit && deadlock->culprit != finding->origin && !is_guess(story)) {
        finding->shown_at = finding->origin;
        finding->origin = deadlock->culprit;
        NOTE(story, finding->shown_at, "%s", wait);
    }
    finding->is_explained =
        deadlock->skipped_load || deadlock->arbiter || deadlock->cause == CAUSE_RESET;
    const char *count = has_notes && awaited && chain_words_left(awaited) != ENDLESS
                            ? count_awaited(story, awaited)
                            : NULL;
    if (!deadlock->is_cycle && last_link(deadlock)->wait.reason == WAIT_HOLD && has_notes)
        note_pause(story, last_link(deadlock)->actor);
    const char *cause = blame(story, deadlock);
    if (count)
        cause = TEXT(story, "%s: %s", count, cause);
    finding->message = finding->shown_at ? cause : TEXT(story, "%s: %s", wait, cause);
    for (size_t i = deadlock->links.count, end = story->finding->notes.count + MOST_ODDITIES;
         has_notes && i-- > 0 && story->finding->notes.count < end;)
        note_oddities(story, deadlock->links.items[i].actor, deadlock->links.items[i].next);
    wait_chain_attach(story, deadlock);
}
