#include "sim/verdict/run.h"

#include "sim/race/races.h"
#include "sim/schedule/timed.h"

#include <inttypes.h>
#include <string.h>

enum {
    DEFAULT_WORK = 100000000,
    WORK_ROUND = 1 << 16, /* between looks at the controller's wait chain */
    SETTLE_ROUND = 1 << 12,
};

static uint64_t work_limit(const struct run *run)
{
    return run->plan.options.max_steps ? run->plan.options.max_steps : DEFAULT_WORK;
}

static void report_limit(struct run *run, bool of_time)
{
    struct checker *checker = &run->checker;
    const struct insn *insn = controller_done(run->machine) ? NULL : controller_insn(run->machine);
    struct incident *incident =
        of_time
            ? checker_report(checker, FINDING_LIMIT, SEVERITY_UNDECIDED, false, NULL,
                             insn ? insn->origin : NULL,
                             "the dispatch is not over after %" PRIu64
                             " cycles: a core computes or spins without end",
                             to_cycles(END_OF_TIME))
            : checker_report(checker, FINDING_LIMIT, SEVERITY_UNDECIDED, false, NULL,
                             insn ? insn->origin : NULL,
                             "the design is still moving after %" PRIu64 " steps", work_limit(run));
    if (incident && !of_time)
        incident->finding->hint = "if it is meant to run that long, raise run.max_steps";
    run->cut_short = true;
}

static void show_progress(const struct run *run)
{
    const struct sim_options *options = &run->plan.options;
    if (options->progress)
        options->progress(options->progress_context,
                          run->plan.lazy ? "checking every timing" : "simulating",
                          (double)run->machine->controller.pc /
                              (double)MAX(run->plan.program->sequence.count, 1));
}

static bool sequence_tasks_can_move(struct machine *machine)
{
    for (size_t i = 0; i < machine->actors.count; i++) {
        struct actor *actor = machine->actors.items[i];
        const struct channel *channel = as_channel(actor);
        if (actor->kind == ACTOR_CHANNEL && channel_busy(channel) && channel->task.from_sequence &&
            chain_words_left(channel) != ENDLESS && wait_can_end(machine, actor))
            return true;
    }
    return false;
}

/* Lets the array run on, until nothing moves or only what may well move for ever. */
static void settle(struct run *run, struct timed *timed, ticks until)
{
    struct machine *machine = run->machine;
    uint64_t patience = machine->work + MAX(machine->work / 4, (machine->has_unknowns ? 1 : 16) *
                                                                   (uint64_t)SETTLE_ROUND);
    for (;;) {
        enum timed_stop stop = timed_run(timed, until, machine->work + SETTLE_ROUND);
        if (stop == STOP_QUIET && controller_done(machine) && timed_give_way(timed))
            continue;
        if (stop != STOP_WORK)
            return;
        if (machine->work >= work_limit(run) ||
            (machine->work >= patience && !sequence_tasks_can_move(machine))) {
            run->restless = true;
            return;
        }
    }
}

static bool dispatch_timed(struct run *run, struct timed *timed)
{
    struct machine *machine = run->machine;
    for (;;) {
        enum timed_stop stop =
            timed_run(timed, END_OF_TIME,
                      MIN(machine->work + machine->work / 2 + WORK_ROUND, work_limit(run)));
        if (stop == STOP_DISPATCH_END || stop == STOP_HALTED)
            return stop == STOP_DISPATCH_END;
        if (stop == STOP_QUIET || !wait_can_end(machine, &machine->controller.actor)) {
            if (timed_give_way(timed))
                continue;
            check_deadlock(&run->checker);
            return false;
        }
        if (stop == STOP_TIME || machine->work >= work_limit(run)) {
            report_limit(run, stop == STOP_TIME);
            return false;
        }
        show_progress(run);
    }
}

static void settle_lazy(struct run *run)
{
    struct timed timed;
    timed_adopt(&timed, run->machine);
    timed.keeps_turns = true;
    run->checker.lazy = NULL;
    settle(run, &timed, END_OF_TIME);
    timed_free(&timed);
}

/* Before a stuck controller is called a deadlock, everything is let run: a wait chain cannot see
 * what a control packet or a core's push will do. */
static bool dispatch_lazy(struct run *run)
{
    struct machine *machine = run->machine;
    struct actor *controller = &machine->controller.actor;
    while (!lazy_run(&run->lazy)) {
        if (machine->halted)
            return false;
        if (machine->work >= work_limit(run)) {
            report_limit(run, false);
            return false;
        }
        controller->hold = controller->steps;
        settle_lazy(run);
        controller->hold = ENDLESS;
        struct wait wait;
        wait_of(machine, controller, 1, &wait);
        run->checker.lazy = &run->lazy;
        if (wait.reason != WAIT_NONE) {
            if (!machine_turns_left(machine))
                check_deadlock(&run->checker);
            return false;
        }
        run->not_least = true;
    }
    return true;
}

static void take_first_results(struct run *run)
{
    struct machine *machine = run->machine;
    run->totals = machine->totals;
    VEC_FOR (actor, machine->actors) {
        const struct channel *channel = as_channel(*actor);
        if ((*actor)->kind == ACTOR_CHANNEL && channel->tile->kind == TILE_SHIM)
            *(channel->sends ? &run->totals.shim_mm2s_bytes : &run->totals.shim_s2mm_bytes) +=
                4 * ((*actor)->words - MIN((*actor)->words, channel->headers));
    }
    const struct host_data *data = run->plan.options.data;
    struct arena *arena = run->plan.findings_arena;
    run->buffers = ARENA_ARRAY(arena, struct memory, run->plan.program->args.count);
    for (size_t arg = 0; data && machine->with_data && arg < run->plan.program->args.count; arg++) {
        const struct memory *memory = &machine->host[arg];
        uint64_t words = (memory->size + 3) / 4;
        if (data[arg].keep)
            run->buffers[arg] =
                (struct memory){arena_copy(arena, memory->bytes, words * 4),
                                arena_copy(arena, memory->known, words), memory->size};
    }
}

static bool tasks_outlive(const struct machine *machine)
{
    VEC_FOR (actor, machine->actors) {
        const struct channel *channel = as_channel(*actor);
        if ((*actor)->kind == ACTOR_CHANNEL && channel_busy(channel) &&
            (channel->task.from_sequence || channel->queued))
            return true;
    }
    return false;
}

static void run_timed(struct run *run)
{
    struct machine *machine = run->machine;
    struct timed timed;
    timed_init(&timed, machine);
    ticks start = to_ticks(machine->timing.head_start);
    if (timed_run(&timed, start, work_limit(run)) == STOP_QUIET)
        run->before = traits_of(machine);
    for (unsigned dispatch = 0; dispatch < run->plan.options.dispatches; dispatch++) {
        if (dispatch)
            machine_fill_host(machine);
        controller_begin_dispatch(machine, start);
        run->finished = dispatch_timed(run, &timed);
        ticks end = run->finished ? machine->controller.actor.time : machine_latest_time(machine);
        if (dispatch == 0)
            run->cycles = to_cycles(end - MIN(end, machine->controller.dispatch_began));
        if (run->finished) {
            check_dispatch_end(&run->checker);
            start = end + to_ticks(machine->timing.dispatch_us * machine->timing.clock_mhz);
            timed.keeps_turns = dispatch + 1 < run->plan.options.dispatches;
            settle(run, &timed, timed.keeps_turns ? start : END_OF_TIME);
            timed.keeps_turns = false;
            check_stragglers(&run->checker);
            check_data(&run->checker);
        }
        if (dispatch == 0) {
            take_first_results(run);
            run->after = traits_of(machine);
        }
        if (!run->finished)
            break;
    }
    if (run->finished && !run->restless)
        check_leftovers(&run->checker);
    run->hold_broken = timed.hold_broken;
    run->held_for = timed.held_for;
    timed_free(&timed);
}

static void run_lazy(struct run *run)
{
    struct machine *machine = run->machine;
    lazy_init(&run->lazy, machine, work_limit(run));
    run->lazy.waited = ARENA_ARRAY(&run->arena, bool, run->plan.program->sequence.count + 1);
    run->checker.lazy = &run->lazy;
    run->finished = true;
    for (unsigned dispatch = 0; run->finished && dispatch < run->plan.options.dispatches;
         dispatch++) {
        show_progress(run);
        controller_begin_dispatch(machine, 0);
        run->finished = dispatch_lazy(run);
        if (run->finished)
            check_dispatch_end(&run->checker);
        run->tasks_outlive |= tasks_outlive(machine);
    }
    if (run->finished && machine->work >= work_limit(run))
        report_limit(run, false);
    if (run->finished && !run->cut_short) {
        settle_lazy(run);
        if (run->plan.options.dispatches == 1 && !run->restless)
            check_data(&run->checker);
    }
    lazy_free(&run->lazy);
    run->out_of_turn = machine_turns_left(machine) || machine->turns_impossible;
}

static struct run *execute_once(const struct run_plan *plan, const struct suspects *suspects,
                                struct suspects *more)
{
    struct run *run = g_new0(struct run, 1);
    run->plan = *plan;
    struct machine *machine = run->machine =
        machine_create(&run->arena, plan->program, &run->plan.options, plan->with_data);
    machine->contests =
        arena_copy(&run->arena, plan->contests, plan->contest_count * sizeof *plan->contests);
    machine->contest_count = plan->contest_count;
    machine->on_demand = plan->lazy;
    checker_attach(&run->checker, machine, plan->findings_arena);
    if (plan->observer)
        machine_observe(machine, plan->observer);
    struct races races;
    if (plan->options.races) {
        races_attach(&races, &run->checker, suspects, more);
        races.host_written = run->plan.host_written;
    }
    machine_boot(machine);
    if (plan->lazy)
        run_lazy(run);
    else
        run_timed(run);
    run->cut_short |= machine->halted;
    check_tokens_left(&run->checker);
    checker_collect_gaps(&run->checker);
    if (plan->options.races)
        races_free(&races);
    return run;
}

/* A lazy run that has skipped cycles has not counted their steps and words. That is no matter if
 * all is well, but a finding would give wrong numbers, or might rest on the skip itself. */
static bool must_go_unabridged(const struct run *run)
{
    bool has_doubt = run->machine->doubts_skip;
    VEC_FOR (incident, run->checker.incidents)
        has_doubt |= incident->finding->severity != SEVERITY_WARNING;
    return run->plan.lazy && run->machine->work_skipped && has_doubt && !run->cut_short;
}

struct run *run_execute(const struct run_plan *plan)
{
    struct suspects suspects, more;
    suspects.count = more.count = 0;
    struct run *run = execute_once(plan, &suspects, &more);
    while (more.count > suspects.count || must_go_unabridged(run)) {
        struct run_plan again = run->plan;
        again.observer = NULL;
        again.options.every_step |= more.count == suspects.count;
        suspects = more;
        run_free(run);
        run = execute_once(&again, &suspects, &more);
    }
    return run;
}

void run_free(struct run *run)
{
    if (run)
        arena_free(&run->arena);
    g_free(run);
}

bool run_has_certain_error(const struct run *run)
{
    VEC_FOR (incident, run->checker.incidents)
        if (incident->finding->severity == SEVERITY_ERROR && !incident->finding->some_timings)
            return true;
    return false;
}
