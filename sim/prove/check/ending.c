/* Drains that are not over when the dispatch ends, or a PDI is loaded. */
#include "sim/prove/check/checker.h"
#include "sim/prove/dataflow/objects.h"

static void find_open_drains(struct checker *checker)
{
    const struct machine *machine = checker->machine;
    const struct controller *controller = &machine->controller;
    checker->open_drains.count = 0;
    FOR_EACH_CHANNEL (channel, machine)
        if (channel->tile->kind == TILE_SHIM && !channel->sends && channel_busy(channel) &&
            channel->task.from_sequence && channel->actor.phase != PHASE_STOPPED)
            *VEC_ADD(machine->arena, checker->open_drains) =
                (struct open_drain){channel,
                                    channel->task,
                                    channel->actor.words,
                                    words_still_due(channel),
                                    controller->waits_passed,
                                    controller->actor.steps,
                                    controller->actor.time};
}

static void report_late_data(struct checker *checker, const struct open_drain *drain, bool at_load)
{
    const struct channel *channel = drain->channel;
    bool guess = rests_on_unknowns(checker, &drain->task, drain->waits_passed) ||
                 (channel->far && channel->far->unknown && !drain->task.token);
    struct fact *fact = checker_add(
        checker,
        FACT(LATE_DRAIN, guess ? SEVERITY_UNDECIDED : SEVERITY_ERROR,
             in_least_state(checker) && !checker->drains_driven, .origin = drain->task.origin),
        DETAIL(&channel->actor, .drain = {&drain->task, drain->words_due, at_load}));
    if (!fact)
        return;
    fact->cycle = to_cycles(drain->time);
    suspect_wait(fact, channel, &drain->task);
    if (fact->avoidable)
        fact->replay = held_until(fact->actor, channel->actor.steps - 1, CONTROLLER,
                                  drain->controller_steps + !controller_done(checker->machine));
}

static void report_starved(struct checker *checker, const struct open_drain *drain)
{
    const struct channel *channel = drain->channel;
    if (channel->tap.from_trace || drain->words_due == 0 || drain->words_due >= ENDLESS ||
        checker->machine->has_unknowns)
        return;
    /* A drain may be larger than its data. One too many would get the next dispatch's results. */
    bool is_surplus = channel->tasks_ended && channel->actor.words == drain->task.words_before &&
                      !checker->machine->options->ignores_loss;
    checker_add(checker,
                FACT(STARVED_DRAIN, is_surplus ? SEVERITY_ERROR : SEVERITY_WARNING,
                     .origin = drain->task.origin),
                DETAIL(&channel->actor, .drain = {&drain->task, drain->words_due, false}));
}

static void drive(struct checker *checker, const struct open_drain *drain)
{
    const struct actor *actor = &drain->channel->actor;
    const struct machine *machine = checker->machine;
    bool endless = drain->words_due >= ENDLESS;
    while (channel_busy(drain->channel) && !(endless && actor->words > drain->words) &&
           lazy_force(checker->lazy, actor, endless ? 1 : ENDLESS))
        if (machine->controller.dispatch + 1 < machine_dispatch_count(machine))
            checker->obstacle = OBSTACLE_DRAIN_OUTLIVES;
}

void check_open_drains(struct checker *checker)
{
    VEC_FOR (drain, checker->open_drains) {
        if (drain->channel->actor.words > drain->words)
            report_late_data(checker, drain, false);
        else
            report_starved(checker, drain);
    }
    checker->open_drains.count = 0;
}

/* Words that can arrive only after the last instruction are late at every timing. */
void check_before_last_write(struct checker *checker)
{
    find_open_drains(checker);
    VEC_FOR (drain, checker->open_drains) {
        drain->controller_steps++;
        drive(checker, drain);
    }
    VEC_FOR (drain, checker->open_drains)
        if (drain->channel->actor.words > drain->words)
            report_late_data(checker, drain, false);
    checker->open_drains.count = 0;
    checker->drains_driven = true;
}

void check_dispatch_end(struct checker *checker)
{
    find_open_drains(checker);
    if (!in_least_state(checker))
        return;
    VEC_FOR (drain, checker->open_drains)
        drive(checker, drain);
    check_open_drains(checker);
    checker->drains_driven = false;
}

/* Whether a task's token comes before the load is a matter of timing, if it can come at all. */
static void check_tokens_at_load(struct checker *checker)
{
    FOR_EACH_CHANNEL (channel, checker->machine)
        if (in_least_state(checker) && channel_tokens_coming(channel))
            check_cut_off(checker, &channel->actor, channel->actor.steps, OBSTACLE_TOKEN_OR_LOAD);
}

void check_pdi_load(struct checker *checker)
{
    find_open_drains(checker);
    VEC_FOR (drain, checker->open_drains) {
        const struct actor *actor = &drain->channel->actor;
        if (in_least_state(checker))
            drive(checker, drain);
        if (in_least_state(checker) ? actor->words > drain->words
                                    : wait_can_end(checker->machine, actor))
            report_late_data(checker, drain, true);
    }
    checker->open_drains.count = 0;
    check_tokens_at_load(checker);
}
