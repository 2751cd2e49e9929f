/* Tokens that a wait takes from the wrong task, and tokens that nobody takes. */
#include "sim/check/checker.h"

#include <string.h>

enum { MOST_TOKENS = 255 };

static uint64_t tokens_left(const struct channel *channel)
{
    return channel->tokens.count - channel->tokens_taken + channel_tokens_coming(channel);
}

static bool is_stale(const struct taken_token *taken)
{
    return taken->task.dispatch < taken->dispatch;
}

static const struct origin *task_meant(const struct taken_token *taken)
{
    return taken->sync->op == OP_SYNC && taken->sync->sync.meant != taken->task.origin
               ? taken->sync->sync.meant
               : NULL;
}

void check_token_taken(void *context, const struct event *event)
{
    struct checker *checker = context;
    struct channel *channel = as_channel(machine_actor(checker->machine, event->other));
    if (!checker->stale.channel && is_stale(&channel->last_taken))
        checker->stale = (struct early_wait){channel, channel->last_taken};
    if (channel->tokens.count - channel->tokens_taken >= MOST_TOKENS)
        checker_report(checker, FINDING_BAD_TOKEN, SEVERITY_WARNING, false, &channel->actor,
                       event->origin,
                       "more than %d tokens of %s are outstanding at this wait; the firmware may "
                       "count them in 8 bits",
                       MOST_TOKENS, name_actor(checker, &channel->actor));
}

void suspect_wait(struct incident *incident, struct channel *channel, const struct task *victim)
{
    const struct taken_token *taken = &channel->last_taken;
    if (taken->sync && victim->waits_before <= taken->waits_before &&
        victim->number > taken->task.number && !incident->wait.channel)
        incident->wait = (struct early_wait){channel, *taken};
}

/* Waiting for an earlier task while a later one runs is the usual thing. It is a mistake where the
 * source names another task, the token is an old one, or the tokens do not add up. */
static bool is_mistake(const struct early_wait *wait)
{
    bool named_rightly = wait->taken.sync->op == OP_SYNC &&
                         wait->taken.sync->sync.meant == wait->taken.task.origin &&
                         wait->taken.task.origin;
    return is_stale(&wait->taken) || task_meant(&wait->taken) ||
           (tokens_left(wait->channel) && !named_rightly);
}

static void report_wrong_token(struct checker *checker, size_t effect)
{
    struct incident cause = checker->incidents.items[effect];
    struct channel *channel = cause.wait.channel;
    const struct taken_token *taken = &cause.wait.taken;
    struct controller *controller = &checker->machine->controller;
    unsigned dispatch = controller->dispatch;
    controller->dispatch = taken->dispatch; /* the finding is about the time of that wait */
    struct incident *incident =
        checker_report(checker, FINDING_BAD_TOKEN, SEVERITY_ERROR, cause.finding->some_timings,
                       &channel->actor, taken->sync->origin,
                       "this wait on %s returns too early: it takes the token of an earlier task",
                       name_actor(checker, &channel->actor));
    controller->dispatch = dispatch;
    if (!incident)
        return;
    incident->finding->cycle = cause.finding->cycle;
    struct finding *finding = cause.finding = incident->finding;
    NOTE(checker, finding, taken->task.origin,
         "a wait takes the channel's oldest token, which comes from the task started here%s",
         is_stale(taken) ? ", in an earlier dispatch" : "");
    if (task_meant(taken))
        NOTE(checker, finding, task_meant(taken), "the task that it names is started here");
    if (tokens_left(channel))
        NOTE(checker, finding, NULL, "the channel's tasks issue %s more than the waits take",
             name_count(checker, tokens_left(channel), "token"));
    finding->hint = tokens_left(channel)
                        ? "wait once for each task that issues a token, or issue a token from the "
                          "last task alone"
                        : "wait for a channel's tasks in the order that they are started";
    /* The cause goes before its effect, and is brought about in the same way. */
    struct incident *place = &checker->incidents.items[effect];
    if (incident > place) {
        memmove(place + 1, place, (size_t)(incident - place) * sizeof *place);
        incident = place;
    }
    cause.wait.channel = NULL;
    *incident = cause;
}

static void report_first_wrong_token(struct checker *checker)
{
    for (size_t i = 0; i < checker->incidents.count; i++) {
        const struct incident *incident = &checker->incidents.items[i];
        if (incident->finding->severity == SEVERITY_ERROR && incident->wait.channel &&
            is_mistake(&incident->wait)) {
            report_wrong_token(checker, i);
            return;
        }
    }
}

void check_tokens_left(struct checker *checker)
{
    report_first_wrong_token(checker);
    VEC_FOR (actor, checker->machine->actors) {
        const struct channel *channel = as_channel(*actor);
        const struct token *token = (*actor)->kind == ACTOR_CHANNEL && channel->last_taken.sync
                                        ? token_oldest(channel)
                                        : NULL;
        if (token)
            checker_report(
                checker, FINDING_BAD_TOKEN, SEVERITY_WARNING, false, *actor, token->task.origin,
                "%s of %s %s never taken, so a wait in the next dispatch would return too early",
                name_count(checker, tokens_left(channel), "token"), name_actor(checker, *actor),
                tokens_left(channel) == 1 ? "is" : "are");
    }
}
