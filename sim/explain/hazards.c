/* Pushes that are dropped, and BDs that are rewritten too early. */
#include "sim/explain/story.h"

static const char *pushed(const struct task *task)
{
    return task->from_sequence ? "started here" : "set up here";
}

/* Says what keeps a task from finishing, when only the controller could help it. */
static void note_obstacle(const struct story *story)
{
    const struct channel *channel = as_channel(story->detail->actor);
    if (story->detail->hazard->can_clear || is_guess(story))
        return;
    if (chain_words_left(channel) == ENDLESS)
        NOTE(story, channel->task.origin, "the running task loops for ever");
    else if (story->detail->hazard->searched)
        NOTE(story, NULL, "%s cannot get that far before the sequence goes on, at any timing",
             name_briefly(story, &channel->actor));
}

void tell_full_queue(const struct story *story)
{
    const struct hazard *hazard = story->detail->hazard;
    bool is_sure = !story->fact->avoidable && !is_guess(story);
    HEADLINE(story, "this push onto %s %s dropped: its queue %s full",
             name_actor(story, story->detail->actor), is_sure ? "is" : "can be",
             is_sure ? "is" : "may be");
    if (is_guess(story))
        note_unknowns(story);
    NOTE(story, hazard->victim.origin,
         "the task %s %s, and later ones fill the queue's %d slots behind it",
         pushed(&hazard->victim), hazard->can_clear ? "may still be running" : "is still running",
         as_channel(story->detail->actor)->tile->spec->queue_depth);
    note_obstacle(story);
    if (story->fact->replay.five_tasks)
        NOTE(story, NULL,
             "a shim MM2S channel has been seen to hold a sixth task, but only five are promised");
    story->finding->hint =
        hazard->can_clear || !hazard->searched
            ? IN_WORDS(story,
                       "wait for an earlier task of this channel before the push, or let the "
                       "compiler poll for queue space",
                       "call dma_await_task on an earlier task of this channel first, or let the "
                       "compiler poll for queue space",
                       "give an earlier transfer of this fifo wait=True and finish() its TaskGroup "
                       "first, or let the compiler poll for queue space")
            : "start the transfers that drain this channel first, or merge its tasks "
              "into fewer, longer ones";
}

void tell_push_in_reset(const struct story *story)
{
    HEADLINE(story, "this push onto %s is lost: the channel is held in reset",
             name_actor(story, story->detail->actor));
}

void tell_bd_needed(const struct story *story)
{
    const struct hazard *hazard = story->detail->hazard;
    const struct task *victim = &hazard->victim;
    HEADLINE(story, "this rewrites BD %u of %s while %s %s still to read it", hazard->bd,
             tile_text(story->machine->program->device, actor_tile(story->fact->actor)).text,
             name_actor(story, story->detail->actor),
             hazard->can_clear || is_guess(story) ? "may have" : "has");
    if (is_guess(story))
        note_unknowns(story);
    NOTE(story, victim->origin, "the task %s would run the new contents in place of its own",
         pushed(victim));
    if (victim->bd_origin && victim->bd_origin != victim->origin)
        NOTE(story, victim->bd_origin, "its BD was written here");
    note_obstacle(story);
    story->finding->hint =
        victim->from_sequence && (hazard->can_clear || !hazard->searched)
            ? IN_WORDS(story,
                       "wait for that task, or for one that needs its data, before its BD is freed "
                       "or used again",
                       "call dma_wait or dma_await_task for that task, or for one that needs its "
                       "data, before dma_free_task or another use of its bd_id",
                       "give that transfer wait=True, or finish() its TaskGroup after that of a "
                       "drain which needs its data")
            : "give this transfer a BD of its own";
}
