/* Actors, locks and buffers in the user's own names. */
#include "sim/explain/story.h"

#include <inttypes.h>

static const char *channel_name(const struct story *story, actor_id actor)
{
    const struct named_channel *named =
        actor_kind(actor) == ACTOR_CHANNEL ? image_channel(story->machine->image, actor) : NULL;
    return named ? named->name : NULL;
}

const char *name_actor_id(const struct story *story, actor_id actor)
{
    const char *name = channel_name(story, actor);
    bool needs_article =
        actor_kind(actor) == ACTOR_CONTROLLER || actor_kind(actor) == ACTOR_FAR_END;
    struct actor_text plain = actor_text(story->machine->program->device, actor);
    return name ? TEXT(story, "@%s (%s)", name, plain.text)
                : TEXT(story, "%s%s", needs_article ? "the " : "", plain.text);
}

const char *name_actor(const struct story *story, const struct actor *actor)
{
    return name_actor_id(story, actor->id);
}

const char *name_briefly(const struct story *story, const struct actor *actor)
{
    const char *name = channel_name(story, actor->id);
    return name ? TEXT(story, "@%s", name) : name_actor(story, actor);
}

const char *name_lock(const struct story *story, lock_id lock)
{
    const struct named_lock *named = image_lock(story->machine->image, lock);
    /* A name such as %0 is the printer's, and the author has never seen it. */
    return named && named->name && !g_ascii_isdigit(*named->name)
               ? TEXT(story, "lock @%s", named->name)
               : TEXT(story, "%s", lock_text(lock).text);
}

const char *name_host_buffer(const struct story *story, size_t arg)
{
    const struct program *program = story->machine->program;
    const char *name = arg < program->args.count ? program->args.items[arg].name : NULL;
    const char *plain = TEXT(story, "arg%zu", arg);
    return name && !g_str_has_suffix(name, plain) ? TEXT(story, "%s (%s)", plain, name) : plain;
}

const char *name_count(const struct story *story, uint64_t count, const char *noun)
{
    return TEXT(story, "%" PRIu64 " %s%s", count, noun, plural(count));
}
