/* What is not over when the dispatch is. */
#include "sim/explain/notes.h"

void tell_late_drain(const struct story *story)
{
    const struct task *task = story->detail->drain.task;
    uint64_t due = story->detail->drain.words_due;
    bool may = story->fact->avoidable;
    HEADLINE(story, "%s %s while this drain of %s is still writing to the host",
             story->detail->drain.at_load ? "a PDI load" : "the end of the dispatch",
             may || is_guess(story) ? "can come" : "comes",
             name_actor(story, story->detail->actor));
    if (due < ENDLESS)
        NOTE(story, NULL, "%s %s still to arrive then", name_count(story, due, "word"),
             may        ? "may be"
             : due == 1 ? "is"
                        : "are");
    note_ending(story, task);
    if (is_guess(story))
        note_unknowns(story);
    story->finding->hint =
        task->token ? "wait for this task's token" : "let this task issue a token, and wait for it";
}

void tell_starved_drain(const struct story *story)
{
    HEADLINE(story,
             "this drain of %s still wants %s when the dispatch ends, and no more can arrive",
             name_actor(story, story->detail->actor),
             name_count(story, story->detail->drain.words_due, "word"));
}

static void advise_on_leftovers(const struct story *story)
{
    note_oddities(story, story->detail->actor, NULL);
    story->finding->hint =
        "the next dispatch would get these words before its own; check the lengths on both sides";
}

void tell_stuck_fill(const struct story *story)
{
    const struct actor *actor = story->detail->actor;
    HEADLINE(
        story,
        "this fill of %s still has %s to send when the dispatch is over, and nothing takes them",
        name_actor(story, actor), name_count(story, chain_words_left(as_channel(actor)), "word"));
    advise_on_leftovers(story);
}

void tell_partial_buffer(const struct story *story)
{
    const struct actor *actor = story->detail->actor;
    uint32_t length = as_channel(actor)->transfer->length;
    HEADLINE(story, "%s is left with %s of the %u that fill its buffer when the dispatch is over",
             name_actor(story, actor), name_count(story, length - actor->left, "word"), length);
    advise_on_leftovers(story);
}

void tell_undrained(const struct story *story)
{
    HEADLINE(story, "after this last drain of %s, more results are ready that never reach the host",
             name_actor(story, story->detail->actor));
    advise_on_leftovers(story);
}
