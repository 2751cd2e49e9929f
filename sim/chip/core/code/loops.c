/* Runs a loop, and sums up the trips that are alike. scalar.h explains the trials. */
#include "sim/chip/core/code/executor.h"

/* Trips that are tried as one: a core goes round its buffers, and a walk round its counters. */
static const unsigned periods[] = {1, 2, 6, 24, 120, 840};

enum {
    TRIALS = 3,          /* for one period; each expects less of the words that the last missed */
    WORTH_SUMMING = 256, /* bundles; fewer are run, which keeps the cells that they fill */
    WORTH_FORGETTING = 4096, /* the same, where erratic values would be lost */
    MOST_BREAKS = 64,        /* trips that data could end, before their count is given up */
    MOST_MISSED_CELLS = 32,
};

/* A count of actions that only an endless loop reaches: 2^32 trips, unrolled four times. */
#define AS_GOOD_AS_ENDLESS (UINT64_C(1) << 30)

/* What trials have found not to change in steps. */
struct missed_words {
    bool words[STATE_WORDS];
    unsigned cell_count;
    uint32_t cells[MOST_MISSED_CELLS];
};

/* A trial expects each word to change again as it did from `before` to `after`. One that came true
 * is tried first when the loop is next run, which saves a trip at each depth of a nest. */
struct loop_hint {
    unsigned period;
    struct arm *before, *after;
    struct missed_words missed;
};

struct code_loop {
    struct executor *executor;
    struct code_region region;
    struct arms *exits;
    unsigned breaks;
    struct missed_words missed;
};

/* How things stood as a trial began. */
struct loop_trial {
    struct arm *start;
    struct log_mark outer;
    size_t logged;
    uint64_t bundles_run;
    const struct parameter_values *parameters;
    bool is_lossy;
};

/* Returns the arm that comes back to the head, or NULL. Those that leave are added to `exits`. */
static struct arm *run_trip(struct code_loop *loop, struct arm *arm, struct arms *exits)
{
    struct executor *executor = loop->executor;
    struct arms out;
    out.count = 0;
    run_region(executor, arm, loop->region, &out);
    arm = NULL;
    for (unsigned i = 0; i < out.count && !executor->has_ended; i++) {
        if (out.of[i]->pc == loop->region.head && out.of[i]->arrival != RETURNED)
            arm = out.of[i];
        else
            arms_add(executor, exits, out.of[i]);
    }
    loop->breaks += arm && out.count > 1;
    return executor->has_ended ? NULL : arm;
}

static bool has_known_count(const struct code_loop *loop, const struct arm *arm)
{
    return arm->arrival != BACKWARD_ON_DATA && loop->breaks <= MOST_BREAKS;
}

static struct arm *run_trips(struct code_loop *loop, struct arm *arm, uint64_t trips,
                             struct arms *exits)
{
    while (trips-- && arm && has_known_count(loop, arm))
        arm = run_trip(loop, arm, exits);
    return arm;
}

/* Whether the open part of the log reads some address, and does nothing else. */
static bool only_watches(const struct executor *executor)
{
    const struct work_log *log = &executor->log;
    for (unsigned i = executor->mark.accesses; i < log->access_count; i++)
        if (log->accesses[i].is_write || log->accesses[i].first.slope != FLAT ||
            log->accesses[i].bytes > 4)
            return false;
    return log->access_count > executor->mark.accesses;
}

/* Joins trips until the next would change nothing. The time is then only a guess, unless the jump
 * back was no loop at all. */
static void run_on_data(struct code_loop *loop, struct arm *arm)
{
    struct executor *executor = loop->executor;
    for (bool changes = true, has_come_round = false; changes && !executor->has_ended;) {
        struct log_mark outer = log_open(executor);
        struct arm *next = run_trip(loop, arm_fork(executor, arm, loop->region.head), loop->exits);
        changes = next && (arm_join(executor, arm, next) || !has_come_round);
        arm->time.is_unbounded |= has_come_round = next != NULL;
        if (next && !changes && only_watches(executor))
            executor_end(executor, ENDS_AWAITING_FLAG, loop->region.head);
        if (next)
            arm_drop(executor, next);
        log_close(executor, outer, false);
    }
    arm_drop(executor, arm);
}

static struct scalar cell_value(const struct arm *arm, const struct memory_cell *like)
{
    const struct memory_cell *cell = &arm->cells[cell_from(arm, like->address)];
    return cell < arm->cells + arm->cell_count && cell->address == like->address &&
                   cell->bytes == like->bytes
               ? cell->value
               : unknown_scalar;
}

/* Cells of outer frames hold copies of those functions' inputs, which this one leaves alone. */
static bool is_callers(const struct executor *executor, const struct memory_cell *cell)
{
    return cell->value.input && cell->address < STACK_SPACE + executor->frame->stack_base;
}

static struct scalar guess(struct executor *executor, struct scalar now, struct scalar before,
                           struct scalar after, bool was_missed)
{
    if (was_missed)
        return is_known(now) ? scalar_made_erratic(&executor->slopes, use(executor, now))
                             : unknown_scalar;
    if (!is_known(now) || after.slope != before.slope || after.number == before.number)
        return now;
    return scalar_with_step(&executor->slopes, use(executor, now),
                            (int32_t)(after.number - before.number));
}

static bool cell_was_missed(const struct code_loop *loop, uint32_t address)
{
    return ANY_BELOW(i, loop->missed.cell_count, loop->missed.cells[i] == address);
}

static void guess_steps(struct code_loop *loop, struct arm *arm, const struct loop_hint *hint)
{
    struct executor *executor = loop->executor;
    const struct arm *before = hint->before, *after = hint->after;
    unsigned compared = CORE_REGISTERS + MIN(before->flight_count, after->flight_count);
    for (unsigned i = 0; i < CORE_REGISTERS + arm->flight_count; i++)
        if (loop->missed.words[i] ||
            (i < compared && before->words[i].number != after->words[i].number))
            arm->words[i] = guess(executor, arm->words[i], before->words[i], after->words[i],
                                  loop->missed.words[i]);
    for (struct memory_cell *cell = arm->cells; cell < arm->cells + arm->cell_count; cell++)
        if (!is_callers(executor, cell))
            cell->value = guess(executor, cell->value, cell_value(before, cell),
                                cell_value(after, cell), cell_was_missed(loop, cell->address));
}

static bool came_true(struct executor *executor, struct loop_trial *trial, struct scalar start,
                      struct scalar end)
{
    struct slopes *slopes = &executor->slopes;
    trial->is_lossy |= scalar_is_erratic(slopes, end);
    if (start.input && start.input != end.input)
        return false;
    if (!is_known(start))
        return !start.buffer || start.buffer == end.buffer;
    if (scalar_is_erratic(slopes, start))
        return true;
    start.number += (uint32_t)scalar_step(slopes, start);
    return same_value(start, start.input ? end : use(executor, end));
}

static void miss_cell(struct code_loop *loop, uint32_t address)
{
    if (loop->missed.cell_count < MOST_MISSED_CELLS && !cell_was_missed(loop, address))
        loop->missed.cells[loop->missed.cell_count++] = address;
}

/* Whether the trial ends as the next would begin. */
static bool check_guesses(struct code_loop *loop, struct loop_trial *trial, const struct arm *end)
{
    struct executor *executor = loop->executor;
    const struct arm *start = trial->start;
    bool holds = start->flight_count == end->flight_count &&
                 same_flights(start->flights, end->flights, end->flight_count);
    for (unsigned i = 0, count = CORE_REGISTERS + (holds ? end->flight_count : 0); i < count; i++)
        if (!came_true(executor, trial, start->words[i], end->words[i])) {
            loop->missed.words[i] = true;
            holds = false;
        }
    for (const struct memory_cell *cell = start->cells; cell < start->cells + start->cell_count;
         cell++)
        if (!came_true(executor, trial, cell->value, cell_value(end, cell))) {
            miss_cell(loop, cell->address);
            holds = false;
        }
    return holds;
}

/* Calls `visit` for each access since the trial began. */
static void each_access(struct executor *executor, const struct loop_trial *trial,
                        void (*visit)(struct executor *, struct logged_access *, void *),
                        void *context)
{
    for (size_t i = trial->logged; i < executor->logged.count; i++)
        for (unsigned k = 0; k < executor->logged.items[i].action.access_count; k++)
            visit(executor, &executor->logged.items[i].accesses[k], context);
    for (unsigned i = executor->mark.accesses; i < executor->log.access_count; i++)
        visit(executor, &executor->log.accesses[i], context);
}

struct trip_sum {
    struct code_loop *loop;
    const struct arm *start;
    struct arm *end;
    uint64_t trips;
    bool has_acted, spoils;
};

/* A store that moves on must not reach a cell that later trips were taken to find as it is. */
static void check_moving_store(struct executor *executor, struct logged_access *access,
                               void *context)
{
    struct trip_sum *sum = context;
    if (!access->is_write || !scalar_step(&executor->slopes, access->first))
        return;
    struct logged_access all = access_over(&executor->slopes, *access, sum->trips);
    struct code_range cells = cells_under(executor, &all);
    for (unsigned i = cell_from(sum->start, cells.first);
         i < sum->start->cell_count && sum->start->cells[i].address < cells.end; i++) {
        const struct memory_cell *cell = &sum->start->cells[i];
        if (is_known(cell->value) && !scalar_is_erratic(&executor->slopes, cell->value)) {
            miss_cell(sum->loop, cell->address);
            sum->spoils = true;
        }
    }
}

static void sum_access(struct executor *executor, struct logged_access *access, void *context)
{
    const struct trip_sum *sum = context;
    bool moves = sum->trips > 1 && scalar_step(&executor->slopes, access->first);
    *access = access_over(&executor->slopes, *access, sum->trips);
    /* Between two actions it touches only a part. */
    access->perhaps |= moves && sum->has_acted;
    if (moves && access->is_write)
        memory_forget(executor, sum->end, cells_under(executor, access));
}

static void settle_arm(struct slopes *slopes, struct arm *arm, uint64_t trips)
{
    for (unsigned i = 0; i < CORE_REGISTERS + arm->flight_count; i++)
        if (is_sloped(arm->words[i]))
            arm->words[i] = scalar_after(slopes, arm->words[i], trips);
    for (unsigned i = 0; i < arm->cell_count; i++)
        if (is_sloped(arm->cells[i].value))
            arm->cells[i].value = scalar_after(slopes, arm->cells[i].value, trips);
}

/* The first action of each trip also does the work that the last trip left over. */
static void carry_work_round(struct executor *executor, struct logged_action *first,
                             const struct logged_access *before, unsigned before_count)
{
    const struct work_log *log = &executor->log;
    bool same = before_count == log->access_count;
    for (unsigned i = 0; same && i < before_count; i++)
        same = same_value(before[i].first, log->accesses[i].first) &&
               before[i].bytes == log->accesses[i].bytes &&
               before[i].is_write == log->accesses[i].is_write;
    first->action.parameters |= log->parameters;
    if (same)
        return;
    unsigned own = first->action.access_count, count = own + log->access_count;
    struct logged_access *all = ARENA_ARRAY(executor->arena, struct logged_access, count);
    for (unsigned i = 0; i < count; i++) {
        all[i] = i < own ? first->accesses[i] : log->accesses[i - own];
        all[i].perhaps = true;
    }
    first->accesses = all;
    first->action.access_count = count;
}

static void repeat_actions(struct code_loop *loop, const struct loop_trial *trial, uint64_t trips)
{
    struct executor *executor = loop->executor;
    uint64_t actions = executor->actions - trial->outer.actions;
    size_t body = executor->logged.count - trial->logged;
    *VEC_ADD(executor->arena, executor->logged) =
        (struct logged_action){.body = body, .trips = trips};
    executor->actions += (trips - 1) * actions;
    if (trips * actions >= AS_GOOD_AS_ENDLESS)
        executor_end(executor, ENDS_NEVER, loop->region.head);
}

static void repeat_work(struct executor *executor, const struct loop_trial *trial, struct arm *arm,
                        uint64_t trips)
{
    time_add(&arm->time, time_since(arm->time, trial->start->time), trips - 1);
    for (unsigned i = executor->mark.calls; i < executor->log.call_count; i++) {
        struct code_calls *calls = &executor->log.calls[i];
        calls->count *= trips;
        time_add(&calls->time, calls->time, trips - 1);
    }
}

/* How many trips the trial stands for, of which it has run the first. */
static uint64_t count_trips(struct code_loop *loop, struct loop_trial *trial, struct arm *arm)
{
    struct executor *executor = loop->executor;
    uint64_t trips = slopes_trips(&executor->slopes);
    uint64_t actions = executor->actions - trial->outer.actions;
    if (actions) {
        if (trial->parameters != executor->parameters ||
            memcmp(&arm->time, &trial->start->time, sizeof arm->time) != 0)
            return 1;
        trips = MIN(trips, 1 + (actions_until_change(executor) - 1) / actions);
    }
    struct trip_sum sum = {loop, trial->start, .trips = trips};
    if (trips == 1)
        return 1;
    if (!check_guesses(loop, trial, arm))
        return 0;
    each_access(executor, trial, check_moving_store, &sum);
    return sum.spoils ? 0 : trips;
}

enum summing_outcome { SUMMED_UP, MISSED_SOME, TRIPS_DIFFER };

static bool is_worth_it(const struct executor *executor, const struct loop_trial *trial,
                        uint64_t trips)
{
    uint64_t worth = trial->is_lossy                            ? WORTH_FORGETTING
                     : executor->actions > trial->outer.actions ? 0
                                                                : WORTH_SUMMING;
    return trips > worth / (executor->plan->bundles_run - trial->bundles_run);
}

/* Runs a period of trips on trial, at a level that has just been opened. */
static enum summing_outcome run_trial(struct code_loop *loop, struct arm **arm,
                                      const struct loop_hint *hint)
{
    struct executor *executor = loop->executor;
    struct slopes *slopes = &executor->slopes;
    unsigned period = hint->period;
    guess_steps(loop, *arm, hint);
    unsigned left_over_count = executor->log.access_count;
    g_autofree struct logged_access *left_over =
        g_memdup2(executor->log.accesses, left_over_count * sizeof *left_over);
    struct loop_trial trial = {arm_copy(executor, *arm), log_open(executor), executor->logged.count,
                               executor->plan->bundles_run, .parameters = executor->parameters};
    struct arms exits;
    exits.count = 0;
    *arm = run_trips(loop, *arm, period, &exits);
    uint64_t trips = *arm && !exits.count ? count_trips(loop, &trial, *arm) : 1;
    enum summing_outcome outcome = trips == 0 ? MISSED_SOME : trips == 1 ? TRIPS_DIFFER : SUMMED_UP;
    uint64_t plain_trips = trips > 1 && !is_worth_it(executor, &trial, trips) ? trips - 1 : 0;
    struct trip_sum sum = {.end = *arm,
                           .trips = plain_trips ? 1 : MAX(trips, 1),
                           .has_acted = executor->actions > trial.outer.actions};
    if (sum.trips == UNLIMITED_TRIPS && *arm) {
        bool watches = executor->log.access_count > executor->mark.accesses;
        log_action(executor, *arm, PLAN_END, 0, 0);
        executor_end(executor, watches ? ENDS_AWAITING_FLAG : ENDS_IDLING, loop->region.head);
        sum.trips = 1;
    }
    if (sum.trips > 1 && sum.has_acted)
        carry_work_round(executor, &executor->logged.items[trial.logged], left_over,
                         left_over_count);
    each_access(executor, &trial, sum_access, &sum);
    if (sum.trips > 1 && sum.has_acted)
        repeat_actions(loop, &trial, sum.trips);
    else if (sum.trips > 1)
        repeat_work(executor, &trial, *arm, sum.trips);
    if (*arm)
        settle_arm(slopes, *arm, sum.trips);
    for (unsigned i = 0; i < exits.count; i++)
        settle_arm(slopes, exits.of[i], 1);
    slopes_close(slopes, sum.trips);
    log_close(executor, trial.outer, false);
    arm_discard(executor, trial.start);
    for (unsigned i = 0; i < exits.count; i++)
        arms_add(executor, loop->exits, exits.of[i]);
    *arm = executor->has_ended ? NULL : run_trips(loop, *arm, plain_trips * period, loop->exits);
    return outcome;
}

static bool open_trial(struct code_loop *loop, const struct arm *arm)
{
    return arm && !loop->breaks && !loop->executor->request->every_bundle &&
           slopes_open(&loop->executor->slopes);
}

static void keep_hint(struct executor *executor, struct code_point *head, struct loop_hint hint)
{
    if (!head->hint)
        head->hint = ARENA_NEW(executor->arena, struct loop_hint);
    arm_discard(executor, head->hint->before);
    arm_discard(executor, head->hint->after);
    *head->hint = hint;
}

/* True if some trips have been summed up. */
static bool try_period(struct code_loop *loop, struct code_point *head, struct arm **arm,
                       unsigned period, bool takes_hint)
{
    struct executor *executor = loop->executor;
    struct loop_hint hint = {period, .before = arm_copy(executor, *arm)};
    enum summing_outcome outcome = MISSED_SOME;
    if (takes_hint && head->hint && head->hint->period == period && open_trial(loop, *arm)) {
        loop->missed = head->hint->missed;
        if (run_trial(loop, arm, head->hint) == SUMMED_UP) {
            arm_discard(executor, hint.before);
            return true;
        }
    } else {
        *arm = run_trips(loop, *arm, period, loop->exits);
    }
    loop->missed = hint.missed;
    for (unsigned i = 0; i < TRIALS && outcome == MISSED_SOME && open_trial(loop, *arm); i++) {
        hint.after = arm_copy(executor, *arm);
        hint.missed = loop->missed;
        outcome = run_trial(loop, arm, &hint);
        if (outcome == SUMMED_UP) {
            keep_hint(executor, head, hint);
            return true;
        }
        arm_discard(executor, hint.before);
        hint.before = hint.after;
    }
    arm_discard(executor, hint.before);
    return false;
}

void run_loop(struct executor *executor, struct arm *arm, struct code_region region,
              struct arms *exits)
{
    struct code_point *head = point_at(executor, arm->pc);
    if (!head)
        return;
    struct code_loop loop = {executor, region, .exits = exits};
    for (unsigned round = head->period, successes = 0; arm && has_known_count(&loop, arm);
         round++) {
        unsigned choice = round % G_N_ELEMENTS(periods);
        bool has_served = try_period(&loop, head, &arm, periods[choice], !successes);
        /* What is left after the first success is most often less than a period. */
        if (has_served && !successes++)
            round--;
        if (has_served)
            head->period = (uint8_t)choice;
    }
    if (arm)
        run_on_data(&loop, arm);
}
