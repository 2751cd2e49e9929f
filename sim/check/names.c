/* Actors, locks and buffers in the user's own names. */
#include "sim/check/checker.h"

#include <string.h>

#include <inttypes.h>

static const struct named_channel *named(const struct checker *checker, const struct actor *actor)
{
    return actor->kind == ACTOR_CHANNEL ? image_channel(checker->machine->image, actor->id) : NULL;
}

const char *name_actor(struct checker *checker, const struct actor *actor)
{
    if (!checker->names || checker->names_image != checker->machine->image) {
        checker->names =
            checker->names ? memset((void *)checker->names, 0, ACTOR_LIMIT * sizeof *checker->names)
                           : ARENA_ARRAY(checker->machine->arena, const char *, ACTOR_LIMIT);
        checker->names_image = checker->machine->image;
    }
    const char **name = &checker->names[actor->id];
    if (!*name) {
        const struct named_channel *channel = named(checker, actor);
        *name = channel && channel->name
                    ? TEXT(checker, "@%s (%s)", channel->name, actor_text(actor->id).text)
                    : name_briefly(checker, actor);
    }
    return *name;
}

const char *name_briefly(struct checker *checker, const struct actor *actor)
{
    const struct named_channel *channel = named(checker, actor);
    bool needs_article = actor->kind == ACTOR_CONTROLLER || actor->kind == ACTOR_FAR_END;
    return channel && channel->name
               ? TEXT(checker, "@%s", channel->name)
               : TEXT(checker, "%s%s", needs_article ? "the " : "", actor_text(actor->id).text);
}

const char *name_lock(struct checker *checker, const struct lock *lock)
{
    const struct named_lock *named = image_lock(checker->machine->image, lock->id);
    struct tile tile = lock_tile(lock->id);
    return named && named->name
               ? TEXT(checker, "lock @%s", named->name)
               : TEXT(checker, "lock %u of tile %u,%u", lock_index(lock->id), tile.col, tile.row);
}

const char *name_host_buffer(struct checker *checker, size_t arg)
{
    const struct program *program = checker->machine->program;
    const char *name = arg < program->args.count ? program->args.items[arg].name : NULL;
    const char *plain = TEXT(checker, "arg%zu", arg);
    return name && !g_str_has_suffix(name, plain) ? TEXT(checker, "%s (%s)", plain, name) : plain;
}

const char *name_count(struct checker *checker, uint64_t count, const char *noun)
{
    return TEXT(checker, "%" PRIu64 " %s%s", count, noun, plural(count));
}

const struct origin *origin_of_actor(const struct checker *checker, struct actor *actor)
{
    if (actor->kind == ACTOR_CONTROLLER) {
        const struct insn *insn = controller_insn(checker->machine);
        return insn ? insn->origin : NULL;
    }
    if (actor->kind == ACTOR_FAR_END)
        return ((struct far_actor *)actor)->spec.origin;
    if (actor->kind == ACTOR_CORE) {
        const struct processor *processor = as_processor(actor);
        return processor->action && processor->action->origin ? processor->action->origin
               : processor->source                            ? processor->source->origin
                                                              : NULL;
    }
    if (actor->kind != ACTOR_CHANNEL)
        return NULL;
    const struct channel *channel = as_channel(actor);
    if (channel->tasks_begun && channel->task.from_sequence)
        return channel->task.origin;
    if (channel_busy(channel) && channel->transfer)
        return channel->transfer->origin;
    return named(checker, actor) ? named(checker, actor)->origin : NULL;
}
