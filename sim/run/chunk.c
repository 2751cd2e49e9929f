#include "sim/run/chunk.h"

#include "sim/chip/query.h"

/* So that words times their pace always fits. */
#define LONGEST_CHUNK UINT32_MAX

static bool near_an_end(const struct net *net)
{
    return net->offer <= net->span ||
           (net->idle_taps < net->taps.count &&
            VEC_ANY(tap, net->taps, (*tap)->want && (*tap)->want <= 2 * (uint64_t)net->span));
}

struct pacing {
    struct chunk *chunk;
    ticks earliest;
    uint32_t pace;  /* of the slowest end so far */
    int64_t forced; /* words that every sink which has to take any must take */
};

/* The last word goes in once each sink has taken all but what the FIFOs on its way hold. */
static void pace_by_sinks(struct net *net, int64_t words, struct pacing *pacing)
{
    struct chunk *chunk = pacing->chunk;
    VEC_FOR (item, net->taps) {
        struct tap *tap = *item;
        int64_t to_take = words + (int64_t)(net->sent - tap->taken) - tap->capacity - tap->intake;
        if (G_LIKELY(tap->sink))
            actor_reach(tap->sink, pacing->earliest);
        if (G_LIKELY(tap->want && tap->sink)) {
            int64_t since = (int64_t)tap->sink->time;
            if (to_take > 0) {
                /* Past the FIFOs, words go at the pace of the slower end, once both are ready. */
                chunk->began = MAX(chunk->began, tap->sink->time);
                pacing->pace = MAX(pacing->pace, tap->pace);
                pacing->forced = MIN(pacing->forced, to_take);
            }
            chunk->done = (ticks)MAX((int64_t)chunk->done, since + to_take * tap->pace);
            if (net->to_host)
                chunk->host_load[S2MM] += tap->sink->host_load;
        } else if (tap->junction && tap->junction->granted && !tap->junction->measuring) {
            tap->junction->measuring = true;
            VEC_FOR (outlet, tap->junction->granted->outlets)
                pace_by_sinks(outlet->net, to_take, pacing);
            tap->junction->measuring = false;
        }
    }
}

bool chunk_plan(struct net *net, bool fill, ticks earliest, struct chunk *chunk)
{
    if (!net->offer)
        return false;
    if (net->idle_taps && !net->framed && !fill) {
        net->near_end = near_an_end(net);
        if (!net->near_end)
            return false;
    }
    uint64_t room = stream_room(net), words = MIN(MIN(net->offer, LONGEST_CHUNK), room);
    if (!words)
        return false;
    struct actor *source = net->source;
    actor_reach(source, earliest);
    *chunk = (struct chunk){
        .words = words, .began = source->time, .done = source->time + words * net->pace};
    chunk->host_load[MM2S] = source->host_load;
    struct pacing pacing = {chunk, earliest, net->pace, INT64_MAX};
    pace_by_sinks(net, (int64_t)words, &pacing);
    if (pacing.forced != INT64_MAX)
        chunk->done = MAX(chunk->done, chunk->began + (ticks)pacing.forced * pacing.pace);
    net->began = MIN(chunk->began, chunk->done);
    return true;
}
