/* Words that a dispatch has sent and nobody takes: the next dispatch would get them first. */
#include "sim/check/leads.h"

static struct incident *report_stuck_fill(struct checker *checker, struct channel *channel)
{
    uint64_t left = chain_words_left(channel);
    if (!left || left == ENDLESS)
        return NULL;
    return checker_report(checker, FINDING_UNFINISHED, SEVERITY_WARNING, false, &channel->actor,
                          channel->task.origin,
                          "this fill of %s still has %s to send when the dispatch is over, and "
                          "nothing takes them",
                          name_actor(checker, &channel->actor), name_count(checker, left, "word"));
}

static struct incident *report_partial_buffer(struct checker *checker, struct channel *channel)
{
    const struct transfer *transfer = channel->transfer;
    if (channel->awaits_header || channel->actor.left >= transfer->length)
        return NULL;
    return checker_report(
        checker, FINDING_UNFINISHED, SEVERITY_WARNING, false, &channel->actor, transfer->origin,
        "%s is left with %s of the %u that fill its buffer when the dispatch is "
        "over",
        name_actor(checker, &channel->actor),
        name_count(checker, transfer->length - channel->actor.left, "word"), transfer->length);
}

static bool has_input(const struct machine *machine)
{
    VEC_FOR (actor, machine->actors)
        if ((*actor)->kind == ACTOR_CHANNEL && as_channel(*actor)->sends && (*actor)->words &&
            as_channel(*actor)->tile->kind == TILE_SHIM)
            return true;
    return false;
}

/* A source that needs no input always has more to give. */
static struct incident *report_undrained(struct checker *checker, struct channel *channel)
{
    if (!tap_level(&channel->tap) || channel->tap.from_trace || !has_input(checker->machine))
        return NULL;
    return checker_report(checker, FINDING_UNFINISHED, SEVERITY_WARNING, false, &channel->actor,
                          channel->task.origin,
                          "after this last drain of %s, more results are ready that never reach "
                          "the host",
                          name_actor(checker, &channel->actor));
}

static struct incident *report_leftover(struct checker *checker, struct channel *channel)
{
    bool moves = channel->actor.phase == PHASE_MOVE;
    if (channel->tile->kind != TILE_SHIM)
        return moves && !channel->sends ? report_partial_buffer(checker, channel) : NULL;
    if (channel->sends)
        return moves ? report_stuck_fill(checker, channel) : NULL;
    return channel->tasks_begun && !channel_busy(channel) ? report_undrained(checker, channel)
                                                          : NULL;
}

static bool is_explained(const struct checker *checker)
{
    VEC_FOR (incident, checker->incidents)
        if (incident->finding->severity != SEVERITY_WARNING ||
            incident->finding->kind == FINDING_UNFINISHED)
            return true;
    return false;
}

void check_leftovers(struct checker *checker)
{
    struct machine *machine = checker->machine;
    if (machine->has_unknowns || machine->far_actors.count || is_explained(checker))
        return;
    VEC_FOR (actor, machine->actors) {
        struct incident *incident =
            (*actor)->kind == ACTOR_CHANNEL ? report_leftover(checker, as_channel(*actor)) : NULL;
        if (!incident)
            continue;
        lead_to_oddities(checker, incident->finding, *actor, NULL);
        incident->finding->hint = "the next dispatch would get these words before its own; check "
                                  "the lengths on both sides";
        return;
    }
}
