/* Runs a function, or reuses an earlier call that had the same inputs.
 *
 * As it is entered, each word is marked as an input. A copy keeps the mark, so registers that it
 * only saves and restores do not count, and neither does the place that it returns to. */
#include "sim/chip/core/code/executor.h"

/* For one function. More would make the search slower than the calls are likely to be. */
enum { MOST_RECORDS = 256 };

struct call_input {
    unsigned word;
    struct scalar value;
};

struct in_flights {
    unsigned count;
    struct in_flight of[MAX_IN_FLIGHT];
};

struct call_record {
    struct call_record *earlier;
    unsigned number;
    struct in_flights flights_in, flights_out;
    unsigned input_count, load_count, access_count, store_count;
    struct call_input *inputs;
    struct memory_cell *loads, *stores;
    struct scalar *words;
    struct logged_access *accesses;
    struct code_time time;
    uint32_t stack_top, stack_written;
};

static struct in_flights flights_of(const struct arm *arm)
{
    struct in_flights flights = {.count = arm->flight_count};
    memcpy(flights.of, arm->flights, flights.count * sizeof *flights.of);
    return flights;
}

static struct scalar address_of(const struct memory_cell *cell)
{
    return (struct scalar){cell->address % STACK_SPACE,
                           .buffer = cell->address >= STACK_SPACE ? STACK_BUFFER : NO_BUFFER};
}

static bool record_applies(struct executor *executor, const struct call_record *record,
                           const struct arm *arm)
{
    if (record->flights_in.count != arm->flight_count ||
        !same_flights(record->flights_in.of, arm->flights, arm->flight_count))
        return false;
    for (unsigned i = 0; i < record->input_count; i++)
        if (!same_value(arm->words[record->inputs[i].word], record->inputs[i].value))
            return false;
    for (unsigned i = 0; i < record->load_count; i++) {
        const struct memory_cell *load = &record->loads[i];
        if (!same_value(use(executor, memory_load(executor, arm, address_of(load), load->bytes)),
                        load->value))
            return false;
    }
    return true;
}

/* Puts the caller's words back in place of the copies of inputs. */
static void restore_inputs(struct arm *arm, const struct scalar *words, const struct scalar *inputs)
{
    for (unsigned i = 0; i < CORE_REGISTERS + arm->flight_count; i++)
        arm->words[i] = words[i].input ? inputs[words[i].input - 1] : words[i];
}

static void leave_frame(struct executor *executor, struct arm *arm, uint32_t base, uint32_t top,
                        uint32_t written, uint32_t function)
{
    if (top > base)
        memory_forget(executor, arm, (struct code_range){STACK_SPACE + base, UINT32_MAX});
    if (top || written)
        stack_reach(executor, top, written, function);
}

static void reuse(struct executor *executor, const struct call_record *record, struct arm *arm,
                  const struct scalar *inputs)
{
    for (unsigned i = 0; i < record->input_count; i++)
        use(executor, inputs[record->inputs[i].word]);
    arm->flight_count = record->flights_out.count;
    memcpy(arm->flights, record->flights_out.of, arm->flight_count * sizeof *arm->flights);
    restore_inputs(arm, record->words, inputs);
    for (unsigned i = 0; i < record->access_count; i++) {
        struct logged_access access = record->accesses[i];
        access.perhaps |= executor->arms > executor->frame->arms;
        if (access.is_write)
            memory_forget(executor, arm, cells_under(executor, &access));
        log_access(executor, access);
    }
    for (const struct memory_cell *cell = record->stores;
         cell < record->stores + record->store_count; cell++)
        memory_store(executor, arm, address_of(cell), cell->bytes, cell->value, false);
    leave_frame(executor, arm, inputs[CORE_SP].number, record->stack_top, record->stack_written,
                arm->pc);
}

/* The cells that the call has left outside its frame. False if they cannot be told from others. */
static bool record_stores(struct executor *executor, struct call_record *record,
                          const struct arm *arm)
{
    struct memory_cell stores[MAX_CELLS];
    for (unsigned i = 0; executor->frame->keeps_values && i < record->access_count; i++) {
        const struct logged_access *access = &record->accesses[i];
        struct code_range range =
            access->is_write ? cells_under(executor, access) : (struct code_range){0};
        for (unsigned k = cell_from(arm, range.first);
             k < arm->cell_count && arm->cells[k].address < range.end; k++) {
            if (access->has_gaps || access->perhaps || record->store_count == MAX_CELLS)
                return false;
            stores[record->store_count++] = arm->cells[k];
        }
    }
    record->stores = arena_copy(executor->arena, stores, record->store_count * sizeof *stores);
    return true;
}

static void make_record(struct executor *executor, struct code_point *start,
                        struct call_record record, const struct arm *arm,
                        const struct scalar *inputs)
{
    const struct call_frame *frame = executor->frame;
    struct arena *arena = executor->arena;
    struct call_input used[STATE_WORDS];
    for (unsigned i = 0; i < CORE_REGISTERS + record.flights_in.count; i++) {
        if (frame->uses[i + 1] && is_sloped(inputs[i]))
            return;
        if (frame->uses[i + 1])
            used[record.input_count++] = (struct call_input){i, inputs[i]};
    }
    record.earlier = start->calls;
    record.number = start->calls ? start->calls->number + 1 : 0;
    if (record.number == MOST_RECORDS)
        return;
    record.flights_out = flights_of(arm);
    record.load_count = frame->load_count;
    record.access_count = executor->log.access_count - executor->mark.accesses;
    record.inputs = arena_copy(arena, used, record.input_count * sizeof *used);
    record.loads = arena_copy(arena, frame->loads, record.load_count * sizeof *frame->loads);
    record.words =
        arena_copy(arena, arm->words, (CORE_REGISTERS + arm->flight_count) * sizeof *arm->words);
    record.accesses = arena_copy(arena, executor->log.accesses + executor->mark.accesses,
                                 record.access_count * sizeof *record.accesses);
    record.stack_top = frame->stack_top;
    record.stack_written = frame->stack_written;
    if (record_stores(executor, &record, arm))
        start->calls = arena_copy(arena, &record, sizeof record);
}

/* Returns NULL if it does not come back. `time` is set unless it has taken an action. */
static struct arm *run_function(struct executor *executor, struct arm *arm,
                                struct call_frame *frame, const struct scalar *inputs,
                                struct code_time *time)
{
    struct code_point *start = executor->points[arm->pc / 2];
    struct call_record record = {.flights_in = flights_of(arm)};
    struct code_time before = arm->time;
    unsigned input_count = CORE_REGISTERS + arm->flight_count;
    for (unsigned i = 0; i < input_count; i++)
        arm->words[i].input = i == CORE_UNTRACKED ? 0 : (uint8_t)(i + 1);
    arm->time.is_unbounded = arm->has_leapt = false;
    struct log_mark outer = log_open(executor);
    struct arms back;
    back.count = 0;
    executor->frame = frame;
    run_region(executor, arm, all_code, &back);
    if (back.count != 1 || back.of[0]->arrival != RETURNED)
        executor_end(executor, ENDS_AT_UNKNOWN_TARGET, frame->function);
    if (executor->has_ended)
        return NULL;
    arm = back.of[0];
    if (outer.actions == executor->actions) {
        record.time = *time = time_since(arm->time, before);
        arm->time.is_unbounded |= before.is_unbounded;
        executor->log.call_count = executor->mark.calls;
        if (frame->is_reusable)
            make_record(executor, start, record, arm, inputs);
    }
    executor->frame = frame->caller;
    log_close(executor, outer, executor->arms > executor->frame->arms);
    for (unsigned i = 0; i < input_count; i++)
        if (frame->uses[i + 1])
            use(executor, inputs[i]);
    restore_inputs(arm, arm->words, inputs);
    leave_frame(executor, arm, frame->stack_base, frame->stack_top, frame->stack_written,
                frame->function);
    return arm;
}

struct arm *run_call(struct executor *executor, struct arm *arm, uint32_t return_address)
{
    uint32_t function = arm->pc;
    const struct code_point *start = point_at(executor, function);
    if (executor->frame->depth == MAX_CALL_DEPTH)
        executor_end(executor, ENDS_AT_DEPTH_LIMIT, function);
    if (!is_known(arm->words[CORE_SP]))
        executor_end(executor, ENDS_AT_UNKNOWN_OPERAND, function);
    if (!start || executor->has_ended)
        return NULL;
    struct scalar inputs[STATE_WORDS];
    memcpy(inputs, arm->words, sizeof inputs);
    const struct call_record *record = start->calls;
    while (record && !record_applies(executor, record, arm))
        record = record->earlier;
    struct code_calls call = {function, 1, {0}};
    if (record) {
        reuse(executor, record, arm, inputs);
        time_add(&arm->time, call.time = record->time, 1);
    } else {
        struct call_frame frame = {executor->frame,
                                   function,
                                   return_address,
                                   inputs[CORE_SP].number,
                                   .depth = executor->frame->depth + 1,
                                   .arms = executor->arms,
                                   .is_reusable = !executor->request->every_bundle};
        struct call_frame *caller = executor->frame;
        arm = run_function(executor, arm, &frame, inputs, &call.time);
        executor->frame = caller;
        if (!arm)
            return NULL;
    }
    if (call.time.least)
        log_calls(executor, call);
    arm->pc = return_address;
    arm->arrival = ONWARD;
    arm->has_leapt = false;
    return arm;
}
