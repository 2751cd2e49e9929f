/* Words that a dispatch has sent and nobody takes: the next dispatch would get them first. */
#include "sim/prove/check/checker.h"

static bool has_input(const struct machine *machine)
{
    FOR_EACH_CHANNEL(channel, machine)
    if (channel->sends && channel->actor.words && channel->tile->kind == TILE_SHIM)
        return true;
    return false;
}

/* FACT_KIND_COUNT if it has none. */
static enum fact_kind leftover_of(const struct machine *machine, const struct channel *channel)
{
    bool moves = channel->actor.phase == PHASE_MOVE;
    if (channel->tile->kind != TILE_SHIM)
        return moves && !channel->sends && !channel->awaits_header &&
                       channel->actor.left < channel->transfer->length
                   ? FACT_PARTIAL_BUFFER
                   : FACT_KIND_COUNT;
    if (channel->sends) {
        uint64_t left = moves ? chain_words_left(channel) : 0;
        return left && left != ENDLESS ? FACT_STUCK_FILL : FACT_KIND_COUNT;
    }
    /* A source that needs no input always has more to give. */
    return channel->tasks_begun && !channel_busy(channel) && tap_level(&channel->tap) &&
                   !channel->tap.from_trace && has_input(machine)
               ? FACT_UNDRAINED
               : FACT_KIND_COUNT;
}

static bool is_explained(const struct checker *checker)
{
    VEC_FOR (fact, checker->facts)
        if (fact->severity != SEVERITY_WARNING ||
            fact_finding_kind(fact->kind) == FINDING_UNFINISHED)
            return true;
    return false;
}

void check_leftovers(struct checker *checker)
{
    const struct machine *machine = checker->machine;
    if (machine->has_unknowns || machine->far_actors.count || is_explained(checker))
        return;
    FOR_EACH_CHANNEL(channel, machine)
    {
        struct fact fact = {.kind = leftover_of(machine, channel), SEVERITY_WARNING};
        fact.origin =
            fact.kind == FACT_PARTIAL_BUFFER ? channel->transfer->origin : channel->task.origin;
        if (fact.kind != FACT_KIND_COUNT && checker_add(checker, fact, DETAIL(&channel->actor)))
            return;
    }
}
