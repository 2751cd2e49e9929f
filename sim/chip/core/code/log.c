/* What the core has touched and called since its last action, and the actions themselves. */
#include "model/timing.h"
#include "sim/chip/core/code/executor.h"

#include <stdlib.h>

/* Of one buffer. Beyond them, separate ranges become one with gaps. */
enum { MOST_RANGES = 8 };

/* No run is allowed so many steps. */
#define ENDLESS_ACTIONS (UINT64_C(1) << 40)

static uint64_t add_times(uint64_t sum, uint64_t more, uint64_t times)
{
    return more && times > LONGEST_COMPUTE / more ? LONGEST_COMPUTE
                                                  : MIN(sum + more * times, LONGEST_COMPUTE);
}

void time_add(struct code_time *time, struct code_time more, uint64_t times)
{
    time->least = add_times(time->least, more.least, times);
    time->most = add_times(time->most, more.most, times);
    time->stalls = add_times(time->stalls, more.stalls, times);
    time->is_unbounded |= more.is_unbounded;
}

struct code_time time_since(struct code_time now, struct code_time before)
{
    uint64_t least = now.least - MIN(now.least, before.least);
    return (struct code_time){least, MAX(least, now.most - MIN(now.most, before.most)),
                              now.stalls - MIN(now.stalls, before.stalls), now.is_unbounded};
}

static bool are_alike(const struct logged_access *a, const struct logged_access *b)
{
    return a->first.buffer == b->first.buffer && a->first.slope == b->first.slope &&
           a->is_write == b->is_write && a->perhaps == b->perhaps;
}

static uint32_t end_of(const struct logged_access *access)
{
    return access->first.number + access->bytes;
}

static bool touch(const struct logged_access *a, const struct logged_access *b)
{
    return a->first.number <= end_of(b) && b->first.number <= end_of(a);
}

static bool covers(const struct logged_access *a, const struct logged_access *b)
{
    return !a->has_gaps && a->first.number <= b->first.number && end_of(a) >= end_of(b);
}

static struct logged_access merged(struct logged_access a, const struct logged_access *b)
{
    uint32_t end = MAX(end_of(&a), end_of(b));
    a.has_gaps = !covers(&a, b) && !covers(b, &a) && (a.has_gaps || b->has_gaps || !touch(&a, b));
    a.pc = end_of(b) > end_of(&a) ? b->pc : a.pc;
    a.first.number = MIN(a.first.number, b->first.number);
    a.bytes = end - a.first.number;
    return a;
}

void log_access(struct executor *executor, struct logged_access access)
{
    struct work_log *log = &executor->log;
    unsigned apart = 0;
    for (unsigned i = log->access_count; i-- > executor->mark.accesses;) {
        struct logged_access *earlier = &log->accesses[i];
        if (!are_alike(earlier, &access) ||
            (!touch(earlier, &access) && (!access.first.buffer || ++apart <= MOST_RANGES)))
            continue;
        if (covers(earlier, &access))
            return;
        access = merged(*earlier, &access);
        *earlier = log->accesses[--log->access_count];
    }
    if (log->access_count < MAX_LOGGED)
        log->accesses[log->access_count++] = access;
    else
        executor_end(executor, ENDS_AT_DEPTH_LIMIT, access.pc);
}

void log_calls(struct executor *executor, struct code_calls calls)
{
    struct work_log *log = &executor->log;
    for (unsigned i = executor->mark.calls; i < log->call_count; i++)
        if (log->calls[i].function == calls.function) {
            log->calls[i].count += calls.count;
            time_add(&log->calls[i].time, calls.time, 1);
            return;
        }
    if (log->call_count < MAX_LOGGED)
        log->calls[log->call_count++] = calls;
}

struct log_mark log_open(struct executor *executor)
{
    struct work_log *log = &executor->log;
    struct log_mark outer = executor->mark;
    outer.actions = executor->actions;
    executor->mark = (struct log_mark){.accesses = log->access_count, .calls = log->call_count};
    return outer;
}

void log_close(struct executor *executor, struct log_mark outer, bool perhaps)
{
    struct work_log *log = &executor->log;
    struct log_mark inner = executor->mark;
    executor->mark = outer.actions == executor->actions ? outer : (struct log_mark){0};
    unsigned accesses = log->access_count, calls = log->call_count;
    log->access_count = inner.accesses;
    log->call_count = inner.calls;
    for (unsigned i = inner.accesses; i < accesses; i++) {
        log->accesses[i].perhaps |= perhaps;
        log_access(executor, log->accesses[i]);
    }
    for (unsigned i = inner.calls; i < calls; i++)
        log_calls(executor, log->calls[i]);
}

struct logged_access access_over(struct slopes *slopes, struct logged_access access, uint64_t trips)
{
    int64_t step = scalar_step(slopes, access.first);
    access.first = scalar_after(slopes, access.first, step < 0 ? trips : 1);
    access.has_gaps |= trips > 1 && llabs(step) > access.bytes;
    access.bytes += (uint32_t)((uint64_t)llabs(step) * (trips - 1));
    return access;
}

uint64_t actions_until_change(const struct executor *executor)
{
    const struct plan_request *request = executor->request;
    bool is_last = executor->parameters == request->history + request->history_count - 1;
    return (is_last ? ENDLESS_ACTIONS : executor->parameters[1].from) - executor->actions;
}

void log_action(struct executor *executor, struct arm *arm, enum plan_op op, uint32_t lock,
                int32_t value)
{
    struct work_log *log = &executor->log;
    const struct plan_request *request = executor->request;
    if (executor->arms > 1)
        executor_end(executor, ENDS_AT_UNKNOWN_BRANCH, executor->first_fork);
    /* Its place in a hardware loop would be missed. */
    if (!is_known(arm->words[CORE_LE]) && !same_value(arm->words[CORE_LC], constant(0)))
        executor_end(executor, ENDS_AT_UNKNOWN_TARGET, arm->pc);
    if (executor->logged.count >=
            (request->most_actions ? request->most_actions : MAX_PLAN_ACTIONS) ||
        executor->actions >= ENDLESS_ACTIONS - 1)
        executor_end(executor, ENDS_AT_STEP_LIMIT, arm->pc);
    if (executor->has_ended)
        return;
    *VEC_ADD(executor->arena, executor->logged) = (struct logged_action){
        .action = {op, lock, value, (uint16_t)arm->pc, (uint16_t)executor->frame->return_address,
                   executor->frame->depth, arm->time, log->parameters,
                   .calls = arena_copy(executor->arena, log->calls,
                                       log->call_count * sizeof *log->calls),
                   .access_count = log->access_count, .call_count = log->call_count},
        .accesses =
            arena_copy(executor->arena, log->accesses, log->access_count * sizeof *log->accesses),
    };
    log->access_count = log->call_count = 0;
    log->parameters = 0;
    executor->mark = (struct log_mark){0};
    arm->time = (struct code_time){0};
    executor->actions++;
    if (!actions_until_change(executor))
        executor->parameters++;
}
