/* What is not over when the dispatch is. */
#include "sim/explain/blame.h"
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
        task->token
            ? IN_WORDS(story, "wait for this task's token",
                       "call dma_wait or dma_await_task for it", "finish() its TaskGroup")
            : IN_WORDS(story, "let this task issue a token, and wait for it",
                       "give it issue_token=True, and call dma_wait or dma_await_task for it",
                       "give it wait=True");
}

void tell_never_begins(const struct story *story)
{
    HEADLINE(story, "%s, so its next task never begins",
             blame_endless_chain(story, as_channel(story->detail->actor)));
}

void tell_starved_drain(const struct story *story)
{
    HEADLINE(story,
             "this drain of %s still wants %s when the dispatch ends, and no more can arrive",
             name_actor(story, story->detail->actor),
             name_count(story, story->detail->drain.words_due, "word"));
}
