#include "sim/run/dispatch.h"

#include "sim/chip/query.h"

enum {
    WORK_ROUND = 1 << 16,   /* between looks at the controller's wait chain: about a millisecond */
    SETTLE_ROUND = 1 << 12, /* between looks at whether what still moves can matter */
    SETTLE_ROUNDS = 16,     /* enough to fill every buffer of a full array */
};

static void show_progress(const struct machine *machine)
{
    const struct sim_options *options = machine->options;
    if (options->progress)
        options->progress(
            options->progress_context, machine->throttle ? "checking every timing" : "simulating",
            (double)machine->controller.pc / (double)MAX(machine->program->sequence.count, 1));
}

static bool is_out_of_memory(const struct machine *machine)
{
    return machine->arena->total >> 20 > memory_limit_mib(machine->options);
}

static bool sequence_tasks_can_move(const struct machine *machine)
{
    FOR_EACH_CHANNEL (channel, machine)
        if (channel_busy(channel) && channel->task.from_sequence &&
            chain_words_left(channel) != ENDLESS && wait_can_end(machine, &channel->actor))
            return true;
    return false;
}

bool timed_settle(struct timed *timed, ticks until)
{
    struct machine *machine = timed->machine;
    /* Stand-ins for unknown cores never rest. */
    uint64_t rounds = machine->has_unknowns ? 1 : SETTLE_ROUNDS;
    uint64_t patience = machine->work + MAX(machine->work / 4, rounds * SETTLE_ROUND);
    /* Nor do they ever refuse a word, so a task that nobody awaits may be as long as it likes. */
    uint64_t most =
        machine->has_unknowns && controller_done(machine) ? SETTLE_ROUNDS * patience : UINT64_MAX;
    for (;;) {
        enum timed_stop stop = timed_run(timed, until, machine->work + SETTLE_ROUND);
        if (stop == STOP_QUIET && controller_done(machine) && timed_give_way(timed))
            continue;
        if (stop != STOP_WORK)
            return true;
        if (machine->work >= MIN(most, timed->work_limit) ||
            (machine->work >= patience && !sequence_tasks_can_move(machine)))
            return false;
    }
}

enum dispatch_end timed_dispatch(struct timed *timed)
{
    struct machine *machine = timed->machine;
    while (!is_out_of_memory(machine)) {
        enum timed_stop stop =
            timed_run(timed, END_OF_TIME,
                      MIN(machine->work + machine->work / 2 + WORK_ROUND, timed->work_limit));
        if (stop == STOP_DISPATCH_END || stop == STOP_HALTED)
            return stop == STOP_HALTED ? DISPATCH_HALTED : DISPATCH_FINISHED;
        if (stop == STOP_QUIET || !wait_can_end(machine, &machine->controller.actor)) {
            if (timed_give_way(timed))
                continue;
            return DISPATCH_STUCK;
        }
        if (stop == STOP_TIME || machine->work >= timed->work_limit)
            return stop == STOP_TIME ? DISPATCH_OUT_OF_TIME : DISPATCH_OUT_OF_WORK;
        show_progress(machine);
    }
    return DISPATCH_OUT_OF_MEMORY;
}

void lazy_settle(struct lazy *lazy)
{
    struct timed timed;
    timed_adopt(&timed, lazy->machine);
    timed.keeps_turns = true;
    timed.work_limit = lazy->work_limit;
    lazy->still_moving |= !timed_settle(&timed, END_OF_TIME);
    timed_free(&timed);
}

/* Before a stuck controller is called a deadlock, everything is let run: a wait chain cannot see
 * what a control packet or a core's push will do. */
enum dispatch_end lazy_dispatch(struct lazy *lazy)
{
    struct machine *machine = lazy->machine;
    struct actor *controller = &machine->controller.actor;
    if (is_out_of_memory(machine))
        return DISPATCH_OUT_OF_MEMORY;
    show_progress(machine);
    while (!lazy_run(lazy)) {
        if (machine->halted || machine->work >= lazy->work_limit)
            return machine->halted ? DISPATCH_HALTED : DISPATCH_OUT_OF_WORK;
        controller->hold = controller->steps;
        lazy_settle(lazy);
        controller->hold = ENDLESS;
        struct wait wait;
        wait_of(machine, controller, 1, &wait);
        if (wait.reason != WAIT_NONE)
            return DISPATCH_STUCK;
        lazy->not_least = true;
    }
    return lazy->pauses ? DISPATCH_PAUSED : DISPATCH_FINISHED;
}
