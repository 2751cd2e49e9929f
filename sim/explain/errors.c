/* Bad BDs, accesses out of bounds, and locks out of range. */
#include "sim/explain/explain.h"
#include "sim/explain/notes.h"

#include <inttypes.h>

static void note_task(const struct story *story, const struct channel *channel)
{
    if (channel->task.origin && channel->task.origin != story->fact->origin)
        NOTE(story, channel->task.origin, "the task is started here");
    note_bd(story, channel);
}

static const char *why_stopped(const struct story *story, const struct channel *channel)
{
    const struct pattern *pattern = &channel->transfer->pattern;
    uint64_t bds = channel_bds(channel->tile->spec, channel->number);
    switch (channel->error) {
    case FLAG_ERROR_BD_INVALID:
        return channel->tile->bds_written >> channel->bd & 1 ? "its valid bit is clear"
                                                             : "nothing has written it";
    case FLAG_ERROR_BD_UNAVAILABLE:
        return TEXT(story, "this channel can only use BDs %d to %d", __builtin_ctzll(bds),
                    63 - __builtin_clzll(bds));
    case FLAG_ERROR_LOCK:
        return "it names a lock that this channel cannot reach";
    case FLAG_ERROR_LENGTH:
        return TEXT(story, "it finishes on TLAST, and the packet is longer than its %s",
                    name_count(story, pattern->length, "word"));
    default:
        return TEXT(story,
                    "bytes 0x%" PRIX64 " to 0x%" PRIX64
                    " leave the memory that this channel reaches",
                    pattern->base * 4, pattern_last(pattern, pattern->length) * 4 + 3);
    }
}

void tell_bad_bd(const struct story *story)
{
    const struct channel *channel = as_channel(story->detail->actor);
    HEADLINE(story, "%s stops at BD %u: %s", name_actor(story, &channel->actor), channel->bd,
             why_stopped(story, channel));
    note_task(story, channel);
}

void tell_bd_bounds(const struct story *story)
{
    tell_bad_bd(story);
}

void tell_host_bounds(const struct story *story)
{
    const struct channel *channel = as_channel(story->detail->actor);
    size_t arg = story->fact->host_reach.arg;
    const struct host_buffer *buffer = &story->machine->program->args.items[arg];
    HEADLINE(story,
             "%s %s past the end of %s: it reaches %" PRIu64 " bytes into a buffer of %" PRIu64,
             name_actor(story, &channel->actor), channel->sends ? "reads" : "writes",
             name_host_buffer(story, arg), story->fact->host_reach.bytes, buffer->bytes);
    note_task(story, channel);
    NOTE(
        story, buffer->origin,
        "the size comes from here; if the host allocates more, say so with --set arg%zu.size=BYTES",
        arg);
}

void tell_core_bounds(const struct story *story)
{
    const struct actor *core = story->detail->actor;
    HEADLINE(story, "%s %s", name_actor(story, core),
             explain_core_stop(story->arena, as_processor(core)->action->stop));
}

void tell_buffer_bounds(const struct story *story)
{
    const struct named_buffer *buffer = story->detail->overrun.buffer;
    HEADLINE(story, "%s runs past the end of @%s: it reaches %" PRIu64 " bytes into a buffer of %u",
             name_actor(story, story->detail->actor), buffer->name, story->detail->overrun.reach,
             buffer->bytes);
    NOTE(story, buffer->origin,
         "the buffer is declared here; what lies behind it is up to the compiler");
}

void tell_lock_range(const struct story *story)
{
    const struct lock *lock = story->detail->lock.lock;
    const struct named_lock *named = image_lock(story->machine->image, lock->id);
    HEADLINE(story, "%s takes %s from %d to %d, but a lock counts only from 0 to %d",
             name_actor(story, story->detail->actor), name_lock(story, lock->id), lock->value,
             story->detail->lock.value, LOCK_MAX);
    NOTE(story, named ? named->origin : NULL, "%s",
         lock->taker
             ? TEXT(story, "%s acquires it, and nothing keeps the releases from running ahead",
                    name_actor(story, lock->taker))
             : "nothing has acquired it");
}

void tell_lock_runs_ahead(const struct story *story)
{
    const struct actor *taker = story->detail->lock.taker;
    HEADLINE(story, "%s can take %s past %d", name_actor(story, story->detail->actor),
             name_lock(story, story->detail->lock.lock->id), LOCK_MAX);
    NOTE(story, origin_of_actor(story->machine, taker),
         "nothing keeps it from running that far ahead of %s", name_actor(story, taker));
}

void tell_assertion(const struct story *story)
{
    const struct insn *insn = controller_insn(story->machine);
    struct tile tile = address_tile(insn->address);
    struct reg reg = reg_at(story->machine->program->device, insn->address);
    const char *subject =
        reg.kind == REG_LOCK
            ? name_lock(story, tile_lock(tile, reg.index))
            : TEXT(story, "the %s of %s",
                   insn->mask == address_spec(story->machine->program->device, insn->address)
                                     ->status_flags[FLAG_OVERFLOW]
                       ? "overflow flag"
                       : "fill of the queue",
                   name_actor_id(story, channel_actor(tile, reg.direction, reg.index)));
    uint32_t found = field_get(insn->mask, story->detail->reading);
    if (is_guess(story))
        HEADLINE(story, "%s rests on cores or far ends that are not known", subject);
    else
        HEADLINE(story, "%s is %u here, and not %u", subject, found,
                 field_get(insn->mask, insn->value));
}
