/* Words that are used though nothing has written them, or though they have been given away. */
#include "sim/explain/notes.h"
#include "sim/prove/dataflow/history.h"

#include <inttypes.h>

enum { MOST_WRITERS = 3 };

void tell_use_after_release(const struct story *story)
{
    static const char *const verbs[] = {[ACCESS_READ] = "reads it",
                                        [ACCESS_WRITE] = "writes it",
                                        [ACCESS_KERNEL] = "gives it to a kernel"};
    const struct data_place *place = story->detail->late_use.place;
    const struct named_buffer *buffer = place->buffer;
    HEADLINE(story, "%s releases %s@%s here, and then still %s", name_actor(story, place->actor),
             buffer->fifo ? "its object of " : "", buffer->fifo ? buffer->fifo : buffer->name,
             verbs[place->kind]);
    NOTE(story, story->detail->late_use.origin, "the object is used here");
    story->finding->hint = "release an object only after its last use";
}

/* Whoever writes the rest of the buffer most likely meant to write these words too. */
static void note_writers(const struct story *story, const struct data_place *reader)
{
    unsigned notes = 0;
    VEC_FOR (item, reader->memory->places) {
        const struct data_place *place = *item;
        if (place->kind != ACCESS_READ && place->buffer == reader->buffer && notes < MOST_WRITERS &&
            !points_at(story, place->origin)) {
            NOTE(story, place->origin, "%s writes %s of it here", name_briefly(story, place->actor),
                 name_count(story, 4 * place->words, "byte"));
            notes++;
        }
    }
}

void tell_unwritten_use(const struct story *story)
{
    const struct unwritten_use *use = story->detail->unwritten_use;
    const struct data_place *place = use->place, *user = use->user->place;
    const struct named_buffer *buffer = place->buffer;
    const char *where =
        buffer ? TEXT(story, "from byte %" PRIu64 " of @%s on",
                      4 * use->first - MIN(4 * use->first, buffer->address), buffer->name)
               : TEXT(story, "from address 0x%" PRIX64 " on", 4 * use->first);
    HEADLINE(story, "%s %s %s that nothing has written, %s", name_actor(story, place->actor),
             user == place ? "loads" : "sends", name_count(story, 4 * use->words, "byte"), where);
    note_writers(story, place);
    const struct parameter_write *late =
        VEC_FIND(write, place->memory->parameters, write->word == use->first);
    if (late)
        NOTE(story, late->origin, "this write comes too late");
    if (user->memory->arg >= 0)
        NOTE(story, user->origin, "they reach the host here, in %s",
             name_host_buffer(story, (size_t)user->memory->arg));
    else if (user != place)
        NOTE(story, user->origin, "%s loads them here", name_actor(story, user->actor));
    if (buffer && !points_at(story, buffer->origin))
        NOTE(story, buffer->origin, "the buffer is declared here");
    const struct transfer *transfer = actor_transfer(place->actor);
    if (transfer && transfer->acquire)
        note_lock(story, transfer->acquire);
    if (use->words < place->words) {
        story->finding->balance.have = place->words - use->words;
        story->finding->balance.need = place->words;
    }
    story->finding->hint = IN_WORDS(
        story, "write all that is read, or give the buffer an initial value; memory is not cleared",
        "write all that is read, or give the buffer an initial_value=; memory is not cleared",
        NULL);
}

void tell_misplaced_words(const struct story *story)
{
    const struct data_place *bd = story->detail->missed.place;
    const struct named_buffer *buffer = bd->buffer;
    HEADLINE(story,
             "%s%s as many bytes as @%s has, but %" PRIu64
             " of them are never %s, from byte %" PRIu64 " on",
             name_actor(story, bd->actor),
             4 * bd->words < buffer->bytes ? " and its peers move" : " moves", buffer->name,
             4 * story->detail->missed.words, bd->kind == ACCESS_READ ? "read" : "written",
             4 * story->detail->missed.first - buffer->address);
    NOTE(story, buffer->origin, "it %s instead",
         4 * bd->last >= buffer->address + buffer->bytes ? "runs past the end of the buffer"
                                                         : "moves other bytes twice");
    story->finding->hint = "check its offset, sizes and strides";
}

void tell_wrong_parameter(const struct story *story)
{
    const struct wrong_parameter *wrong = story->detail->parameter;
    const struct named_buffer *buffer = wrong->load->buffer;
    uint64_t first = buffer->address / 4;
    HEADLINE(story,
             "word %" PRIu64 " of @%s is written %s, while word %" PRIu64
             " is loaded and never set",
             wrong->write->word - first, buffer->name,
             wrong->twin ? "twice in a row" : "and never loaded", wrong->unset - first);
    if (wrong->twin)
        NOTE(story, wrong->twin->origin, "it is written here too");
    NOTE(story, wrong->load->origin, "%s loads it here", name_actor(story, wrong->load->actor));
    story->finding->hint = "let the write and the load name the same word";
}

void tell_endless_spin(const struct story *story)
{
    const struct insn *wait = controller_insn(story->machine);
    HEADLINE(story, "%s waits here for a word of memory to change, and nothing is left to write it",
             name_actor(story, story->detail->actor));
    if (wait)
        NOTE(story, wait->origin, "so this wait never returns");
    story->finding->hint = IN_WORDS(
        story, "write the word before the wait, as with aiex.npu.rtp_write",
        "make its buffer with use_write_rtp=True, and write the word before the wait", NULL);
}

void tell_no_header(const struct story *story)
{
    const struct channel *sender = as_channel(story->detail->actor);
    const struct insn *wait = controller_insn(story->machine);
    HEADLINE(story,
             "%s sends into a packet flow from a BD that adds no header, so the switch takes its "
             "first word for one",
             name_actor(story, story->detail->actor));
    const struct image *image = story->machine->image ? story->machine->image : &(struct image){0};
    VEC_FOR (flow, image->flows)
        if (flow->is_packet && tile_equal(flow->from.tile, sender->tile->at) &&
            flow->from.port.bundle == BUNDLE_DMA && flow->from.port.channel == sender->number)
            NOTE(story, flow->origin, "this flow takes packets with id %u", flow->packet_id);
    if (wait)
        NOTE(story, wait->origin, "this wait never returns, even if that word happens to match");
    story->finding->hint = "give the BD the flow's packet id";
}
