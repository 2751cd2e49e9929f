/* Tokens that a wait takes from the wrong task, and tokens that nobody takes. */
#include "sim/prove/check/checker.h"

#include <string.h>

enum { MOST_TOKENS = 255 }; /* the firmware may count them in 8 bits */

void check_token_taken(void *context, const struct event *event)
{
    struct checker *checker = context;
    const struct channel *channel = as_channel(machine_actor(checker->machine, event->other));
    if (!checker->stale.taken.sync && token_is_stale(&channel->last_taken))
        checker->stale = (struct early_wait){event->other, channel->last_taken};
    if (channel->tokens.count - channel->tokens_taken >= MOST_TOKENS)
        checker_add(checker, FACT(TOKEN_FLOOD, SEVERITY_WARNING, .origin = event->origin),
                    DETAIL(&channel->actor, .limit = MOST_TOKENS));
}

void suspect_wait(struct fact *fact, const struct channel *channel, const struct task *victim)
{
    const struct taken_token *taken = &channel->last_taken;
    if (taken->sync && victim->waits_before <= taken->waits_before &&
        victim->number > taken->task.number && !fact->wait.taken.sync)
        fact->wait = (struct early_wait){channel->actor.id, *taken};
}

/* Waiting for an earlier task while a later one runs is the usual thing. It is a mistake where the
 * source names another task, the token is an old one, or the tokens do not add up. */
static bool is_mistake(const struct machine *machine, const struct early_wait *wait)
{
    const struct taken_token *taken = &wait->taken;
    bool named_rightly = taken->sync->op == OP_SYNC &&
                         taken->sync->sync.meant == taken->task.origin && taken->task.origin;
    return token_is_stale(taken) || other_task_meant(taken) ||
           (channel_tokens_left(as_channel(machine_actor(machine, wait->channel))) &&
            !named_rightly);
}

/* The cause goes before its effect, and is brought about in the same way. */
static void report_wrong_token(struct checker *checker, size_t index)
{
    struct fact effect = checker->facts.items[index];
    const struct taken_token *taken = &effect.wait.taken;
    struct fact *added =
        checker_add(checker,
                    FACT(WRONG_TOKEN, SEVERITY_ERROR, effect.avoidable,
                         .origin = taken->sync->origin, .replay = effect.replay),
                    DETAIL(machine_actor(checker->machine, effect.wait.channel), .taken = taken));
    if (!added)
        return;
    added->dispatch = taken->dispatch;
    added->cycle = effect.cycle;
    struct fact cause = *added, *place = &checker->facts.items[index];
    if (added > place) {
        memmove(place + 1, place, (size_t)(added - place) * sizeof *place);
        *place = cause;
    }
}

void check_tokens_left(struct checker *checker)
{
    for (size_t i = 0; i < checker->facts.count; i++) {
        const struct fact *fact = &checker->facts.items[i];
        if (fact->severity == SEVERITY_ERROR && fact->wait.taken.sync &&
            is_mistake(checker->machine, &fact->wait)) {
            report_wrong_token(checker, i);
            break;
        }
    }
    FOR_EACH_CHANNEL (channel, checker->machine)
        if (channel->last_taken.sync && token_oldest(channel))
            checker_add(
                checker,
                FACT(TOKEN_LEFT, SEVERITY_WARNING, .origin = token_oldest(channel)->task.origin),
                DETAIL(&channel->actor));
}
