/* Accesses that nothing orders, and reads of what nobody wrote. */
#include "sim/explain/notes.h"
#include "sim/prove/race/traffic.h"

#include <inttypes.h>

static const char *name_place(const struct story *story, uint64_t word,
                              const struct origin **origin)
{
    struct word_place place = place_of(story->machine, word);
    const struct named_buffer *buffer = buffer_at_word(story->machine, word);
    *origin = buffer ? buffer->origin : NULL;
    if (place.on_host)
        return TEXT(story, "byte %" PRIu64 " of %s", place.byte,
                    name_host_buffer(story, place.arg));
    if (buffer && buffer->name)
        return TEXT(story, "byte %" PRIu64 " of @%s", place.byte - buffer->address, buffer->name);
    return TEXT(story, "address 0x%" PRIX64 " of tile %u,%u", place.byte, place.tile.col,
                place.tile.row);
}

static const char *verb(const struct footprint *footprint)
{
    return footprint->kind == ACCESS_READ    ? "reads"
           : footprint->kind == ACCESS_WRITE ? "writes"
                                             : "runs a kernel on";
}

static bool is_bare_task(const struct actor *actor)
{
    const struct transfer *transfer = actor_transfer(actor);
    return transfer && as_channel(actor)->task.from_sequence && !transfer->acquire;
}

static bool is_shared(const struct lock *lock)
{
    return lock && (lock->contested || lock->contest);
}

static bool shares_its_locks(const struct actor *actor)
{
    const struct transfer *transfer = actor_transfer(actor);
    return transfer && (is_shared(transfer->acquire) || is_shared(transfer->release));
}

static const char *advice(const struct story *story, const struct footprint *a,
                          const struct footprint *b, const struct named_buffer *buffer)
{
    if (a->actor->kind == ACTOR_CONTROLLER || b->actor->kind == ACTOR_CONTROLLER)
        return IN_WORDS(story,
                        "cores do not wait for the sequence: read a run-time parameter only after "
                        "acquiring data or a lock that is provided after the write, and write it "
                        "again only after awaiting the results",
                        NULL,
                        "Workers do not wait for the sequence: read a run-time parameter only "
                        "after wait_for_value on a WorkerRuntimeBarrier that is set after the "
                        "write, and write it again only after a drain with wait=True");
    if (place_of(story->machine, a->pattern.base).on_host ||
        (is_bare_task(a->actor) && is_bare_task(b->actor)))
        return IN_WORDS(
            story,
            "wait for the one transfer before starting the other, or let them use different bytes",
            "call dma_wait or dma_await_task for the one transfer before starting the other, or "
            "let them use different bytes",
            "give the one transfer wait=True and finish() its TaskGroup before the other, or let "
            "them use different bytes");
    if (buffer && buffer->fifo && (shares_its_locks(a->actor) || shares_its_locks(b->actor)))
        return blame_shared_locks(story, true);
    if (buffer && buffer->fifo)
        return "touch an object only between its acquire and its release, and leave the fifo's "
               "locks and channels alone while it runs";
    return "let the locks start with one credit for each buffer, give each writer and reader its "
           "own pair of them, and let both sides go round the buffers in the same order";
}

void tell_data_race(const struct story *story)
{
    const struct footprint *reader = story->detail->race.reader,
                           *writer = story->detail->race.writer,
                           *earlier = story->detail->race.earlier;
    uint64_t word = story->detail->race.word;
    const struct origin *declared;
    HEADLINE(story, "%s %s %s, and nothing orders that against %s",
             name_actor(story, reader->actor), verb(reader), name_place(story, word, &declared),
             name_actor(story, writer->actor));
    NOTE(story, writer->origin, "%s %s the same bytes here", name_briefly(story, writer->actor),
         verb(writer));
    if (declared && declared != writer->origin && declared != reader->origin)
        NOTE(story, declared, "the buffer is declared here");
    note_guards(story, reader->actor, writer->actor);
    if (story->machine->has_unknowns)
        note_unknowns(story);
    if (story->fact->severity == SEVERITY_WARNING)
        NOTE(story, NULL,
             "which bytes the core really touches is not known, so this may be harmless");
    story->finding->hint = advice(story, earlier, earlier == reader ? writer : reader,
                                  buffer_at_word(story->machine, word));
}

static void tell_swap(const struct story *story, const char *why_unordered)
{
    const struct arrival *first = story->detail->swap.first, *second = story->detail->swap.second;
    const struct origin *origin = first->transfer->origin;
    HEADLINE(
        story,
        "which bytes land where depends on whether this packet of %s or one of %s reaches %s first",
        name_actor(story, second->packet->sender.actor),
        name_actor(story, first->packet->sender.actor), name_actor(story, story->detail->actor));
    NOTE(story, first->packet->origin, "the other packet is sent here, %s", why_unordered);
    if (origin)
        NOTE(story, origin, "whichever comes first is written here");
    story->finding->is_explained = true;
    story->finding->hint =
        !second->packet->has_reached_a_sink
            ? "the receiver takes fewer packets than are sent: let it take them all"
        : as_channel(story->detail->actor)->out_of_order
            ? "let each sender's `out_of_order_id` name a BD with bytes of its own"
            : "give each sender a receiving channel of its own, or send the second packet only "
              "after the first has arrived";
}

void tell_packets_swap(const struct story *story)
{
    tell_swap(story, "and nothing orders the two");
}

void tell_packet_waits(const struct story *story)
{
    tell_swap(story,
              TEXT(story, "earlier, but it can wait in the FIFOs behind one that %s has not taken",
                   name_actor(story, story->detail->swap.stalled)));
}

void tell_unwritten_read(const struct story *story)
{
    const struct origin *declared;
    HEADLINE(story, "%s reads bytes that nobody has written: %s of those from %s on",
             name_actor(story, story->detail->actor),
             story->detail->unwritten.in_part ? "some" : "all",
             name_place(story, story->detail->unwritten.word, &declared));
    if (declared)
        NOTE(story, declared, "the buffer is declared here");
    note_guards(story, story->detail->actor, &story->machine->controller.actor);
}
