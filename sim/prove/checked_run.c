#include "sim/prove/checked_run.h"

#include "sim/prove/ahead.h"
#include "sim/prove/dataflow/history.h"
#include "sim/prove/dataflow/misuse.h"
#include "sim/prove/race/merges.h"
#include "sim/run/dispatch.h"
#include "sim/run/throttle.h"

enum {
    DEFAULT_WORK = 100000000, /* for each dispatch: a few seconds */
    WORK_PER_INSN = 100,      /* more, so that a long sequence is not too long for that alone */
    RUN_WORK = 1500,          /* making and freeing a machine */
    SETUP_WORK = 8,           /* for each write of its configuration */
};

static uint64_t work_limit(const struct run *run)
{
    return run->plan.options.max_steps
               ? run->plan.options.max_steps
               : DEFAULT_WORK + WORK_PER_INSN * run->plan.program->sequence.count;
}

/* True if the dispatch has finished. */
static bool check_end(struct run *run, enum dispatch_end end)
{
    const struct machine *machine = run->machine;
    if (end == DISPATCH_STUCK && !machine_turns_left(machine))
        check_deadlock(&run->checker);
    if (end == DISPATCH_OUT_OF_TIME && check_spinning(&run->checker)) {
        run->cut_short = true;
    } else if ((end == DISPATCH_OUT_OF_WORK && !run->checker.stops_run) ||
               end == DISPATCH_OUT_OF_TIME) {
        const struct insn *insn = controller_done(machine) ? NULL : controller_insn(machine);
        bool of_time = end == DISPATCH_OUT_OF_TIME;
        checker_add(&run->checker,
                    (struct fact){of_time ? FACT_TIME_LIMIT : FACT_STEP_LIMIT, SEVERITY_UNDECIDED,
                                  .origin = insn ? insn->origin : NULL},
                    DETAIL(NULL, .limit = of_time ? to_cycles(END_OF_TIME) : work_limit(run)));
        run->cut_short = true;
    } else if (end == DISPATCH_OUT_OF_MEMORY) {
        checker_add(&run->checker, FACT(MEMORY_LIMIT, SEVERITY_UNDECIDED), DETAIL(NULL));
        run->cut_short = true;
    }
    run->cut_short |= is_cancelled(machine->options);
    return end == DISPATCH_FINISHED;
}

static void take_first_results(struct run *run)
{
    const struct machine *machine = run->machine;
    run->totals = machine->totals;
    FOR_EACH_CHANNEL (channel, machine)
        if (channel->tile->kind == TILE_SHIM)
            *(channel->sends ? &run->totals.shim_mm2s_bytes : &run->totals.shim_s2mm_bytes) +=
                4 * (channel->actor.words - MIN(channel->actor.words, channel->headers));
    if (run->plan.keeps_account)
        run->dataflow = (struct dataflow){.args = account_for_arguments(&run->checker),
                                          .fifos = fifo_accounts(machine, run->plan.arena)};
    const struct host_data *data = run->plan.options.data;
    struct arena *arena = run->plan.arena;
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
    FOR_EACH_CHANNEL (channel, machine)
        if (channel_busy(channel) && (channel->task.from_sequence || channel->queued))
            return true;
    return false;
}

/* False if the run is to stop, since an error has used up its work. */
static bool begin_dispatch(struct run *run, struct machine *machine, ticks time)
{
    if (!run->checker.stops_run)
        *run->checker.work_limit = machine->work + work_limit(run);
    else if (machine->work >= *run->checker.work_limit)
        return false;
    machine_begin_dispatch(machine, time);
    return true;
}

static bool ends_round(const struct run *run, unsigned dispatch)
{
    return (dispatch + 1) % program_dispatch_count(run->plan.program) == 0;
}

/* Whether all later dispatches would be like ones that have been run. Races between two dispatches
 * repeat only a lap after the state does. */
static bool has_come_round(struct run *run, struct rest_history *history)
{
    if (!ends_round(run, run->dispatches_finished++) || run->plan.options.dispatches == 1)
        return false;
    rest_history_add(history, run->machine);
    unsigned laps = run->plan.lazy || run->plan.options.races ? 2 : 1;
    run->repeats = history->repeats >= laps && !machine_turns_left(run->machine);
    return run->repeats && !run->plan.observer;
}

/* Rounds after one that loses data would only show its consequences, so no run makes them. */
static void check_round(struct run *run, unsigned round, bool is_at_rest)
{
    struct sim_options *options = &run->plan.options;
    if (!run->plan.keeps_account || options->ignores_loss || checker_has_error(&run->checker))
        return;
    check_dataflow(&run->checker, &run->dataflow, round == 0, is_at_rest);
    if (run_has_certain_error(run) && !options->runs_past_errors)
        options->dispatches = round + 1;
}

static void run_timed(struct run *run, struct machine *machine)
{
    struct timed timed;
    struct rest_history history = {0};
    timed_init(&timed, machine);
    timed.work_limit = work_limit(run);
    run->checker.work_limit = &timed.work_limit;
    ticks start = to_ticks(machine->timing.head_start);
    if (timed_run(&timed, start, work_limit(run)) == STOP_QUIET)
        run->before = rest_state_of(machine);
    if (run->plan.keeps_account)
        run->checker.primed = primed_data(machine);
    unsigned listed = program_dispatch_count(run->plan.program);
    run->dispatch_cycles = ARENA_ARRAY(&run->arena, uint64_t, listed);
    for (unsigned dispatch = 0; dispatch < machine_dispatch_count(machine); dispatch++) {
        if (dispatch && ends_round(run, dispatch - 1))
            machine_fill_host(machine);
        run->finished =
            begin_dispatch(run, machine, start) && check_end(run, timed_dispatch(&timed));
        ticks end = run->finished ? machine->controller.actor.time : machine_latest_time(machine);
        if (dispatch < listed)
            run->cycles += run->dispatch_cycles[dispatch] =
                to_cycles(end - MIN(end, machine->controller.dispatch_began));
        bool is_at_rest = false;
        if (run->finished) {
            check_dispatch_end(&run->checker);
            start = end + to_ticks(machine->timing.dispatch_us * machine->timing.clock_mhz);
            timed.keeps_turns = dispatch + 1 < machine_dispatch_count(machine);
            is_at_rest = timed_settle(&timed, timed.keeps_turns ? start : END_OF_TIME);
            run->still_moving |= !is_at_rest;
            timed.keeps_turns = false;
            check_open_drains(&run->checker);
            if (ends_round(run, dispatch))
                check_data(&run->checker);
        }
        if (dispatch < listed && (!run->finished || ends_round(run, dispatch)))
            take_first_results(run);
        if (dispatch < listed && (run->finished || !dispatch)) {
            run->after = rest_state_of(machine);
            run->after_dispatch = dispatch;
        }
        if (run->finished && ends_round(run, dispatch))
            check_round(run, dispatch / listed, is_at_rest);
        if (!run->finished || (has_come_round(run, &history) && !timed_holds_left(&timed)))
            break;
    }
    run->hold_broken = timed.hold_broken;
    run->held_for = timed.held_for;
    run->work_skipped = timed.skipper.skipped;
    run->checker.work_limit = NULL;
    timed_free(&timed);
}

/* A lazy run that has skipped cycles has not counted their steps and words. That is no matter if
 * all is well, but a finding would give wrong numbers, or might rest on the skip itself. */
static bool must_go_unabridged(const struct run *run)
{
    return run->lazy.skipper.skipped && !run->cut_short &&
           (run->checker.doubts_skip ||
            VEC_ANY(fact, run->checker.facts, fact->severity != SEVERITY_WARNING));
}

static void run_lazy(struct run *run, struct machine *machine, bool has_suspects)
{
    struct lazy *lazy = &run->lazy;
    struct rest_history history = {0};
    run->checker.work_limit = &lazy->work_limit;
    for (unsigned dispatch = 0; dispatch < machine_dispatch_count(machine); dispatch++) {
        enum dispatch_end end =
            begin_dispatch(run, machine, 0) ? lazy_dispatch(lazy) : DISPATCH_OUT_OF_WORK;
        for (; end == DISPATCH_PAUSED; end = lazy_dispatch(lazy)) {
            if (has_suspects && must_go_unabridged(run)) /* else it goes on to find them all */
                break;
            check_next_instruction(&run->checker);
        }
        run->finished = check_end(run, end);
        if (run->finished)
            check_dispatch_end(&run->checker);
        run->tasks_outlive |= tasks_outlive(machine);
        if (!run->finished || has_come_round(run, &history))
            break;
    }
    if (run->finished && machine->work >= lazy->work_limit)
        check_end(run, DISPATCH_OUT_OF_WORK);
    if (run->finished && !run->cut_short) {
        lazy_settle(lazy);
        if (run->plan.options.dispatches == 1 && !lazy->still_moving)
            check_data(&run->checker);
    }
    run->still_moving = lazy->still_moving;
    run->work_skipped = lazy->skipper.skipped;
    bool was_stopped = run->checker.stops_run && machine->work >= lazy->work_limit;
    run->out_of_turn = (machine_turns_left(machine) && !was_stopped) || lazy->turns_impossible;
    lazy_free(lazy);
}

static struct machine *make_machine(struct run *run, bool follows_words)
{
    const struct run_plan *plan = &run->plan;
    struct machine *machine = machine_create(
        &run->arena, &(struct machine_spec){
                         .program = plan->program,
                         .options = &plan->options,
                         .with_data = plan->with_data,
                         .list_accesses = plan->options.races || plan->history,
                         .contests = plan->contests,
                         .contest_count = plan->contest_count,
                         .throttle = plan->lazy ? lazy_throttle(follows_words) : NULL,
                         .monitor = {checker_notice, &run->checker},
                     });
    run->machine = machine;
    run->checker =
        (struct checker){.machine = machine, .narrator = plan->narrator, .arena = plan->arena};
    run->checker.ending = plan->ending;
    run->checker.host_log.is_open = run->checker.checks_assertions = plan->keeps_account;
    machine_observe(
        machine, &(struct observer){EVENT_BIT(EV_TOKEN_TAKEN), check_token_taken, &run->checker});
    if (plan->history) {
        struct observer historian = history_watch(plan->history, &run->checker);
        machine_observe(machine, &historian);
    }
    if (plan->observer)
        machine_observe(machine, plan->observer);
    return machine;
}

/* Which packets are in order can depend on the turns at a lock, so one run does not speak for all.
 */
static bool has_lock_and_arbiter_turns(const struct run_plan *plan)
{
    return ANY_BELOW(i, plan->contest_count, plan->contests[i].resource < FIRST_ARBITER) &&
           ANY_BELOW(i, plan->contest_count, plan->contests[i].resource >= FIRST_ARBITER);
}

static struct run *execute_once(const struct run_plan *plan, const struct suspects *suspects,
                                struct suspects *more)
{
    struct run *run = g_new0(struct run, 1);
    run->plan = *plan;
    struct machine *machine = make_machine(run, suspects->count > 0);
    struct races races;
    struct traffic_log traffic;
    bool logs_traffic = plan->options.races &&
                        (plan->frees_merges || !plan->lazy || has_lock_and_arbiter_turns(plan));
    if (plan->options.races) {
        struct observer watcher =
            races_watch(&races, &run->checker, suspects, more, &machine->work);
        races.host_written = run->plan.host_shared;
        races.only_early_reads = plan->only_early_reads;
        races.groups = &run->groups;
        machine_observe(machine, &watcher);
    }
    if (logs_traffic) {
        struct observer logger = traffic_watch(&traffic, &races, plan->frees_merges);
        machine_observe(machine, &logger);
    }
    machine_boot(machine);
    if (plan->lazy) {
        lazy_init(&run->lazy, machine, work_limit(run));
        run->lazy.map_watcher = plan->options.races ? races_map : NULL;
        run->lazy.watcher = &races;
        run->lazy.bounded = plan->bounded;
        run->lazy.deadlines.on_met =
            plan->options.races && !plan->only_early_reads ? races_learn_in_time : NULL;
        run->checker.lazy = &run->lazy;
        run_lazy(run, machine, suspects->count);
        run->lazy.watcher = NULL;
    } else {
        run_timed(run, machine);
    }
    run->cut_short |= machine->halted;
    if (logs_traffic)
        merges_check_landing(&traffic, run->finished && !run->cut_short);
    if (logs_traffic && plan->frees_merges)
        merges_check_waiting(&traffic);
    run->merges_are_harmless = logs_traffic && plan->frees_merges && run->finished &&
                               !run->cut_short && !run->still_moving &&
                               merges_are_harmless(&traffic);
    checker_finish(&run->checker);
    if (plan->options.races)
        races_free(&races);
    return run;
}

/* Clocks make a step half as dear again, and with suspects four times as dear. */
static uint64_t effort_of(const struct run *run, const struct suspects *suspects)
{
    uint64_t halves = suspects->count ? 8 : run->plan.options.races ? 3 : 2;
    return (run_cost(run) - run->work_skipped) * halves / 2;
}

struct run *run_make(const struct run_plan *plan)
{
    struct suspects suspects, more;
    suspects.count = more.count = 0;
    if (plan->suspects && plan->options.races)
        suspects = more = *plan->suspects;
    struct run *run = execute_once(plan, &suspects, &more);
    uint64_t effort = effort_of(run, &suspects);
    while ((more.count > suspects.count && !plan->only_suspects) || must_go_unabridged(run)) {
        struct run_plan again = run->plan;
        again.observer = NULL;
        again.options.every_step |= suspects.count ? must_go_unabridged(run) : !more.count;
        suspects = more;
        run_free(run);
        run = execute_once(&again, &suspects, &more);
        effort += effort_of(run, &suspects);
    }
    run->effort = effort;
    if (suspects.count)
        run->suspects = arena_copy(&run->arena, &suspects, sizeof suspects);
    return run;
}

struct run *run_execute(const struct run_plan *plan)
{
    struct run *run = runs_ahead_take(plan);
    run = run ? run : run_make(plan);
    if (plan->effort)
        *plan->effort += run->effort;
    return run;
}

void run_free(struct run *run)
{
    if (run)
        arena_free(&run->arena);
    g_free(run);
}

uint64_t run_cost(const struct run *run)
{
    const struct image *boot = run->plan.program->boot;
    return run->machine->work + RUN_WORK + (boot ? boot->config.count * SETUP_WORK : 0);
}

bool run_has_certain_error(const struct run *run)
{
    return VEC_ANY(fact, run->checker.facts, fact->severity == SEVERITY_ERROR && !fact->avoidable);
}
