/* Waits and tokens that do not pair up. */
#include "sim/explain/notes.h"

#include <inttypes.h>

void tell_no_token(const struct story *story)
{
    const struct channel *channel = as_channel(story->detail->actor);
    HEADLINE(story, "this wait has no token coming: %s",
             !channel ? "the tasks started so far issue too few, or the device has no such channel"
             : channel->tokens_asked
                 ? TEXT(story, "earlier waits have taken the %s of %s",
                        name_count(story, channel->tokens_asked, "token"),
                        name_actor(story, &channel->actor))
                 : TEXT(story, "no task of %s issues one", name_actor(story, &channel->actor)));
    if (channel && channel->tasks_begun && !channel->task.token)
        NOTE(story, channel->task.origin, "the task started here issues no token");
    if (!channel || !channel->tokens_asked)
        note_untaken_token(story);
    story->finding->hint =
        IN_WORDS(story, "each wait needs one earlier task on its channel that issues a token",
                 "each dma_wait or dma_await_task needs one earlier task on its channel with "
                 "issue_token=True",
                 NULL);
}

void tell_wrong_token(const struct story *story)
{
    const struct taken_token *taken = story->detail->taken;
    uint64_t left = channel_tokens_left(as_channel(story->detail->actor));
    HEADLINE(story, "this wait on %s returns too early: it takes the token of an earlier task",
             name_actor(story, story->detail->actor));
    NOTE(story, taken->task.origin,
         "a wait takes the channel's oldest token, which comes from the task started here%s",
         token_is_stale(taken) ? ", in an earlier dispatch" : "");
    if (other_task_meant(taken))
        NOTE(story, other_task_meant(taken), "the task that it names is started here");
    if (left)
        NOTE(story, NULL, "the channel's tasks issue %s more than the waits take",
             name_count(story, left, "token"));
    story->finding->hint =
        left ? IN_WORDS(story,
                        "wait once for each task that issues a token, or issue a token from the "
                        "last task alone",
                        "wait once for each task with issue_token=True, or give that to the last "
                        "task alone",
                        NULL)
             : IN_WORDS(
                   story, "wait for a channel's tasks in the order that they are started",
                   "call dma_await_task on a channel's tasks in the order that they are started",
                   "finish() the TaskGroups of a fifo's transfers in the order that they are "
                   "started");
}

void tell_token_flood(const struct story *story)
{
    HEADLINE(story,
             "more than %" PRIu64
             " tokens of %s are outstanding at this wait; the firmware may count them in 8 bits",
             story->detail->limit, name_actor(story, story->detail->actor));
}

void tell_token_left(const struct story *story)
{
    uint64_t left = channel_tokens_left(as_channel(story->detail->actor));
    HEADLINE(story,
             "%s of %s %s never taken, so a wait in the next dispatch would return too early",
             name_count(story, left, "token"), name_actor(story, story->detail->actor),
             left == 1 ? "is" : "are");
}
