/* A receiver whose objects begin elsewhere in the stream than those of its sender. */
#include "sim/prove/check/checker.h"
#include "sim/prove/dataflow/grids.h"

/* NULL unless all the BDs of its task are equally long. */
static const struct transfer *usual_transfer(const struct channel *channel)
{
    const struct transfer *transfer = channel->transfer;
    if (!transfer || transfer->error)
        return NULL;
    const struct tile_state *tile = channel->tile;
    for (uint64_t bds = chain_from(channel, channel->task.bd).bds; bds; bds &= bds - 1)
        if (bd_get(tile->spec, tile->bds[__builtin_ctzll(bds)], BD_LENGTH) !=
            transfer->pattern.length)
            return NULL;
    return transfer;
}

bool gets_header(const struct channel *receiver, const struct transfer *sent)
{
    const struct net *net = receiver->tap.net;
    if (!sent->has_header || net->source)
        return sent->has_header;
    const struct packet *last = &net->packets.items[net->packets.count - 1];
    return last->end - last->start == sent->length;
}

static uint64_t words_from_memory(const struct pattern *pattern)
{
    struct grid boxes[MAX_BOXES];
    uint64_t words = 0;
    for (unsigned i = pattern_boxes(pattern, 0, pattern->length, boxes); i-- > 0;)
        words += grid_size(&boxes[i]);
    return words;
}

/* A stream may be cut anew on purpose. That is not so if the receiver's length fits the words
 * before padding or a header is added, or if the cuts do not come out even. */
void check_drift(struct checker *checker, const struct channel *receiver, bool has_part_left)
{
    const struct actor *source = sender_to(receiver);
    if (receiver->tile->kind == TILE_SHIM || receiver->tap.ends_at_last || receiver->headers ||
        !receiver->actor.words || !source || source->kind != ACTOR_CHANNEL)
        return;
    const struct channel *sender = as_channel(source);
    const struct transfer *sent = usual_transfer(sender), *taken = usual_transfer(receiver);
    if (!sent || !taken || !taken->length || !sent->pattern.length)
        return;
    struct drift drift = {sender, words_from_memory(&sent->pattern), gets_header(receiver, sent)};
    uint64_t words = sent->pattern.length + drift.has_header;
    if (words % taken->length && taken->length % words &&
        (drift.payload % taken->length == 0 || (has_part_left && sender->tile->kind != TILE_SHIM)))
        checker_add(checker,
                    FACT(DRIFT, SEVERITY_ERROR, .is_inherent = true, .origin = taken->origin),
                    DETAIL(&receiver->actor, .drift = &drift));
}
