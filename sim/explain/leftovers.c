/* Data that a dispatch leaves on the chip. */
#include "sim/explain/notes.h"
#include "sim/prove/check/checker.h"
#include "sim/prove/dataflow/objects.h"

#include <inttypes.h>

enum { MOST_OTHER_FIFOS = 2 };
enum { LONGEST_RELAY = 8 }; /* tiles that pass objects on untouched */

static const char *name_fifo(const struct story *story, const struct fifo_account *fifo)
{
    return fifo->name                                 ? TEXT(story, "@%s", fifo->name)
           : actor_kind(fifo->receiver) == ACTOR_CORE ? name_lock(story, fifo->lock)
                                                      : name_actor_id(story, fifo->receiver);
}

static const char *name_objects(const struct story *story, uint64_t objects, uint64_t odd_bytes)
{
    const char *whole = name_count(story, objects, "object"),
               *rest = name_count(story, odd_bytes, "byte");
    return !odd_bytes ? whole : objects ? TEXT(story, "%s and %s", whole, rest) : rest;
}

static const struct origin *origin_of_fifo(const struct story *story,
                                           const struct fifo_account *fifo)
{
    const struct actor *receiver = machine_actor(story->machine, fifo->receiver);
    if (receiver->kind == ACTOR_CHANNEL)
        return as_channel(receiver)->transfer ? as_channel(receiver)->transfer->origin : NULL;
    const struct named_lock *named = image_lock(story->machine->image, fifo->lock);
    return named ? named->origin : NULL;
}

static void note_once(const struct story *story, const struct origin *origin, const char *text)
{
    if (origin != story->finding->origin && !points_at(story, origin))
        NOTE(story, origin, "%s", text);
}

/* Goes up the stream to the fill or the core that the objects come from. */
static void note_source(const struct story *story, const struct actor *actor)
{
    for (unsigned hops = 0; actor && actor->kind == ACTOR_CHANNEL && hops < 2 * LONGEST_RELAY;
         hops++) {
        const struct channel *channel = as_channel(actor);
        const struct transfer *transfer = channel->transfer;
        if (channel->sends && transfer && (!transfer->acquire || channel->task.from_sequence)) {
            note_once(story, transfer->origin,
                      TEXT(story, "%s is filled from here", name_briefly(story, actor)));
            note_once(story, channel->task.origin, "its last task is started here");
            return;
        }
        actor = !channel->sends ? sender_to(channel) : transfer ? transfer->acquire->feeder : NULL;
    }
    if (actor && actor->kind == ACTOR_CORE)
        note_once(story, origin_of_actor(story->machine, actor),
                  TEXT(story, "%s, which makes them, stands here", name_actor(story, actor)));
}

static void note_taker(const struct story *story, const struct fifo_account *fifo)
{
    const struct lock *lock =
        fifo->lock == NO_LOCK ? NULL : machine_lock(story->machine, fifo->lock);
    const struct actor *taker = lock ? lock->taker : NULL;
    if (taker && taker->kind == ACTOR_CORE)
        note_once(story, origin_of_actor(story->machine, taker),
                  TEXT(story, "%s, which takes them, %s here", name_actor(story, taker),
                       taker->phase == PHASE_STOPPED ? "has ended" : "waits"));
}

static void note_other_fifos(const struct story *story, const struct fifo_account *told)
{
    unsigned notes = 0;
    const char *last = told ? told->name : NULL;
    VEC_FOR (fifo, *story->detail->leftover->fifos) {
        if (fifo == told || (!fifo->left && !fifo->odd_bytes) || notes == MOST_OTHER_FIFOS ||
            (last && g_strcmp0(fifo->name, last) == 0))
            continue;
        last = fifo->name;
        NOTE(story, origin_of_fifo(story, fifo), "%s is sent %s, and is left with %s",
             name_fifo(story, fifo), name_objects(story, fifo->sent, fifo->odd_bytes),
             name_objects(story, fifo->left, fifo->odd_bytes));
        if (notes++ == 0)
            note_source(story, machine_actor(story->machine, fifo->sender));
    }
}

static const char next_dispatch[] = "make both sides count the same; as it is, the next dispatch "
                                    "would get this data before its own";

void tell_results_left(const struct story *story)
{
    const struct fifo_account *fifo = story->detail->leftover->fifo;
    const struct channel *drain = as_channel(story->detail->actor);
    HEADLINE(story, "results never reach the host: the drains of %s take %s, and leave %s",
             name_fifo(story, fifo), name_count(story, fifo->taken, "object"),
             name_objects(story, fifo->left, fifo->odd_bytes));
    if (drain->transfer && drain->transfer->arg >= 0)
        note_gap(story, story->detail->leftover->account, (size_t)drain->transfer->arg);
    if (drain->tasks_begun)
        note_once(story, drain->task.origin, "the last drain is started here");
    else
        story->finding->origin =
            origin_of_actor(story->machine, machine_actor(story->machine, fifo->sender));
    const struct actor *sender = machine_actor(story->machine, fifo->sender);
    const struct transfer *sent = actor_transfer(sender);
    bool has_headers = sent && gets_header(drain, sent);
    if (sent)
        note_once(story, sent->origin,
                  TEXT(story, "they are sent from here, %s at a time%s",
                       name_count(story, fifo->object_bytes, "byte"),
                       has_headers ? ", after a packet header that the drain gets too" : ""));
    note_oddities(story, &drain->actor, NULL);
    note_source(story, sender);
    note_other_fifos(story, fifo);
    story->finding->is_explained = has_headers;
    story->finding->hint =
        has_headers ? "drop the headers, or make room for them in the drain" : next_dispatch;
}

void tell_objects_left(const struct story *story)
{
    const struct fifo_account *fifo = story->detail->leftover->fifo;
    HEADLINE(story,
             "the dispatch ends with data that nothing takes: %s is sent %s, and %" PRIu64
             " %s taken",
             name_fifo(story, fifo), name_objects(story, fifo->sent, fifo->odd_bytes), fifo->taken,
             fifo->taken == 1 ? "is" : "are");
    story->finding->origin = origin_of_fifo(story, fifo);
    note_source(story, machine_actor(story->machine, fifo->sender));
    note_taker(story, fifo);
    note_oddities(story, story->detail->actor, NULL);
    note_other_fifos(story, fifo);
    story->finding->hint = next_dispatch;
}

void tell_core_in_mid_step(const struct story *story)
{
    const struct lock *input = as_processor(story->detail->actor)->unanswered;
    const struct named_lock *named = image_lock(story->machine->image, input->id);
    HEADLINE(story,
             "the dispatch ends with %s out of step: since its last result it has taken input "
             "from %s, and it waits here for more",
             name_actor(story, story->detail->actor),
             named && named->fifo ? TEXT(story, "@%s", named->fifo) : name_lock(story, input->id));
    note_source(story, input->feeder);
    note_other_fifos(story, NULL);
    story->finding->hint = "make the core's loops take just what the fills send for each result";
}

void tell_stuck_fill(const struct story *story)
{
    const struct actor *actor = story->detail->actor;
    HEADLINE(
        story,
        "this fill of %s still has %s to send when the dispatch is over, and nothing takes them",
        name_actor(story, actor), name_count(story, words_still_due(as_channel(actor)), "word"));
    note_once(story, as_channel(actor)->task.origin, "it is started here");
    note_oddities(story, actor, NULL);
    story->finding->hint = next_dispatch;
}

void tell_drift(const struct story *story)
{
    const struct drift *drift = story->detail->drift;
    const struct transfer *sent = drift->sender->transfer,
                          *taken = as_channel(story->detail->actor)->transfer;
    uint64_t words = sent->pattern.length + drift->has_header;
    bool is_padded = drift->payload < sent->pattern.length;
    HEADLINE(story, "objects drift apart: %s takes %s at a time, but is sent %" PRIu64 "%s%s",
             name_actor(story, story->detail->actor), name_count(story, taken->length, "word"),
             words, is_padded ? ", with padding" : "", drift->has_header ? ", with a header" : "");
    NOTE(story, sent->origin, "%s sends them here", name_actor(story, &drift->sender->actor));
    note_oddities(story, story->detail->actor, NULL);
    story->finding->balance.have = taken->length;
    story->finding->balance.need = words;
    story->finding->hint = "let both ends count the same words, padding and kept headers included";
}
