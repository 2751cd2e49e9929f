/* What the core knows of memory: its stack, its own variables, initial data and parameters.
 * All that a DMA or another core may write is not known. */
#include "sim/chip/core/code/executor.h"

/* Cells are shared out so that an array cannot crowd out the registers that a function saves. */
enum { MOST_VARIABLES = 64, MOST_LOCALS = MAX_CELLS / 2, MOST_RELIED_ON = 64 };

static bool overlaps(struct code_range range, uint32_t first, uint32_t end)
{
    return range.first < end && first < range.end;
}

static void mark_initial(struct executor *executor, struct code_range range, bool holds)
{
    uint32_t first = MAX(range.first, CORE_OWN_START), end = MIN(range.end, CORE_DATA_END);
    for (uint32_t at = first / 4 * 4; at < end; at += 4) {
        uint32_t word = (at - CORE_OWN_START) / 4;
        uint64_t *bits = &executor->initial[word / 64], bit = UINT64_C(1) << word % 64;
        if (!holds && !*bits)
            at += 4 * (63 - word % 64);
        *bits = holds ? *bits | bit : *bits & ~bit;
    }
}

void memory_prepare(struct executor *executor)
{
    VEC_FOR (segment, executor->setting->binary->data)
        mark_initial(executor,
                     (struct code_range){segment->address, segment->address + segment->size}, true);
    VEC_FOR (range, executor->setting->shared)
        mark_initial(executor, *range, false);
    VEC_EXTEND(executor->arena, executor->buffers, executor->setting->buffers);
}

static uint8_t buffer_holding(const struct executor *executor, uint32_t address)
{
    VEC_FOR (buffer, executor->buffers)
        if (address == buffer->first || overlaps(*buffer, address, address + 1))
            return (uint8_t)(buffer - executor->buffers.items + 1);
    return NO_BUFFER;
}

static bool is_data_address(uint32_t address)
{
    return address >= CORE_DATA_START && address < CORE_DATA_END;
}

/* The linker gives each buffer's address to the code as a constant. */
struct scalar constant_pointer(struct executor *executor, uint32_t number)
{
    struct scalar value = constant(number);
    if (!is_data_address(number))
        return value;
    value.buffer = buffer_holding(executor, number);
    if (!value.buffer && executor->buffers.count < MAX_CODE_BUFFERS) {
        *VEC_ADD(executor->arena, executor->buffers) = (struct code_range){number, number};
        value.buffer = (uint8_t)executor->buffers.count;
    }
    return value;
}

void stack_reach(struct executor *executor, uint32_t top, uint32_t written, uint32_t function)
{
    struct code_plan *plan = executor->plan;
    struct call_frame *frame = executor->frame;
    plan->stack.first = plan->stack.end ? plan->stack.first : top;
    if (top > plan->stack.end)
        plan->deepest_function = function;
    plan->stack.end = MAX(plan->stack.end, top);
    frame->stack_top = MAX(frame->stack_top, top);
    frame->stack_written = MAX(frame->stack_written, written);
    plan->stack_written = MAX(plan->stack_written, written);
}

static bool is_in_own_frame(const struct executor *executor, struct scalar address)
{
    return address.buffer == STACK_BUFFER && address.number >= executor->frame->stack_base;
}

static void note_misaligned(struct executor *executor, struct odd_access access)
{
    struct code_point *function = executor->points[access.function / 2];
    if (!function->misaligns)
        *VEC_ADD(executor->arena, executor->misaligned) = access;
    function->misaligns = true;
}

struct scalar memory_touch(struct executor *executor, const struct arm *arm, struct scalar address,
                           const struct isa_instruction *instruction)
{
    struct code_plan *plan = executor->plan;
    bool is_write = instruction->op == ISA_STORE || instruction->op == ISA_VECTOR_STORE;
    uint32_t bytes = instruction->bytes;
    struct odd_access odd = {arm->pc, executor->frame->function, address.number, bytes};
    if (is_known(address)) {
        confine_to_block(&executor->slopes, address, CORE_WINDOW_BYTES);
        if (!is_data_address(address.number)) {
            if (is_write && executor->arms == 1 && !plan->stray_write.pc)
                plan->stray_write = odd;
            return unknown_scalar;
        }
        /* The low bits of an address are ignored. */
        if (address.number % bytes && bytes > 4 && executor->arms == 1)
            note_misaligned(executor, odd);
        address = scalar_compute(&executor->slopes, ISA_AND, address, constant(-bytes));
        slopes_confine(&executor->slopes, address, CORE_WINDOW_BYTES, CORE_WINDOW_BYTES);
    }
    if (is_known(address) && !address.buffer)
        address.buffer =
            address.number >= plan->stack.first && address.number < arm->words[CORE_SP].number
                ? STACK_BUFFER
                : buffer_holding(executor, address.number);
    bool on_stack = address.buffer == STACK_BUFFER;
    if (is_write && !is_known(address) && (on_stack || !address.buffer))
        plan->stores_blindly = true;
    else if (on_stack ? is_write && (is_sloped(address) || !is_in_own_frame(executor, address))
                      : is_known(address) || address.buffer)
        log_access(executor,
                   (struct logged_access){address, bytes, (uint16_t)arm->pc, is_write,
                                          .perhaps = !is_known(address) ||
                                                     executor->arms > executor->frame->arms});
    if (on_stack && is_write && is_known(address))
        stack_reach(executor, 0, address.number + bytes, 0);
    return address;
}

static uint32_t cell_address(struct scalar address)
{
    return address.number + (address.buffer == STACK_BUFFER ? STACK_SPACE : 0);
}

static struct scalar low_bytes(struct executor *executor, struct scalar value, unsigned bytes)
{
    return bytes == 4 ? value
                      : scalar_compute(&executor->slopes, ISA_EXTEND, use(executor, value),
                                       constant(bytes));
}

static struct scalar part_of(struct executor *executor, struct scalar value, uint32_t offset,
                             unsigned bytes)
{
    if (offset)
        value = scalar_compute(&executor->slopes, ISA_SHIFT, use(executor, value),
                               constant(-(8 * offset)));
    return low_bytes(executor, value, bytes);
}

/* A copy of an input is one only in the function whose frame holds it. */
static struct scalar from_outer_frame(const struct executor *executor, struct memory_cell cell)
{
    struct call_frame *frame = executor->frame;
    while (frame->caller && cell.address - STACK_SPACE < frame->stack_base)
        frame = frame->caller;
    frame->uses[cell.value.input] = true;
    cell.value.input = 0;
    return cell.value;
}

static struct scalar initial_value(struct executor *executor, uint32_t address, unsigned bytes)
{
    const struct core_binary *binary = executor->setting->binary;
    uint32_t word = (address - CORE_OWN_START) / 4, number = 0;
    if (address < CORE_OWN_START || !(executor->initial[word / 64] >> word % 64 & 1))
        return unknown_scalar;
    for (size_t i = binary->data.count; i--;) {
        const struct data_segment *segment = &binary->data.items[i];
        if (address >= segment->address && address + bytes <= segment->address + segment->size) {
            memcpy(&number, segment->bytes + (address - segment->address), bytes);
            return constant(number);
        }
    }
    return unknown_scalar;
}

static void rely_on(struct executor *executor, uint32_t first, uint32_t end)
{
    struct code_plan *plan = executor->plan;
    VEC_FOR (range, plan->relied_on)
        if (overlaps(*range, first - 1, end + 1) ||
            range == plan->relied_on.items + MOST_RELIED_ON) {
            *range = (struct code_range){MIN(range->first, first), MAX(range->end, end)};
            return;
        }
    *VEC_ADD(executor->plan_arena, plan->relied_on) = (struct code_range){first, end};
}

static int parameter_at(const struct executor *executor, uint32_t address)
{
    VEC_FOR (parameter, executor->setting->parameters)
        if (*parameter == address / 4 * 4)
            return (int)(parameter - executor->setting->parameters.items);
    return -1;
}

static struct scalar load_parameter(struct executor *executor, int index)
{
    uint64_t bit = UINT64_C(1) << index;
    if (executor->overwritten_parameters & bit)
        return unknown_scalar;
    executor->log.parameters |= bit;
    executor->plan->parameters |= bit;
    return executor->parameters->known & bit ? constant(executor->parameters->words[index])
                                             : unknown_scalar;
}

static void record_load(struct executor *executor, struct memory_cell load)
{
    for (struct call_frame *frame = executor->frame; frame->caller; frame = frame->caller) {
        if (load.address >= STACK_SPACE + frame->stack_base)
            return;
        unsigned i = 0;
        while (i < frame->load_count && memcmp(&frame->loads[i], &load, sizeof load) != 0)
            i++;
        frame->is_reusable &= i < MAX_RECORDED_LOADS && !is_sloped(load.value);
        if (frame->is_reusable && i == frame->load_count)
            frame->loads[frame->load_count++] = load;
    }
}

struct scalar memory_load(struct executor *executor, const struct arm *arm, struct scalar address,
                          unsigned bytes)
{
    if (!is_known(address))
        return unknown_scalar;
    uint32_t at = cell_address(address);
    const struct memory_cell *cell = &arm->cells[cell_from(arm, at)];
    bool is_own = is_in_own_frame(executor, address);
    int parameter = at < STACK_SPACE ? parameter_at(executor, at) : -1;
    struct scalar value = unknown_scalar;
    if (parameter >= 0)
        value = part_of(executor, load_parameter(executor, parameter), at % 4, bytes);
    else if (cell < arm->cells + arm->cell_count && cell->address <= at &&
             at + bytes <= cell->address + cell->bytes)
        value = part_of(executor, is_own ? cell->value : from_outer_frame(executor, *cell),
                        at - cell->address, bytes);
    else if (at < STACK_SPACE)
        value = initial_value(executor, at, bytes);
    if (is_sloped(address))
        value = scalar_derived(&executor->slopes, value.number, use(executor, value), address);
    if (!is_own && (is_known(value) || value.buffer))
        record_load(executor, (struct memory_cell){at, bytes, value});
    if (at < STACK_SPACE && is_known(value) && parameter < 0)
        rely_on(executor, at, at + bytes);
    return value;
}

struct code_range cells_under(const struct executor *executor, const struct logged_access *access)
{
    uint32_t first = cell_address(access->first);
    return is_known(access->first) ? (struct code_range){first, first + access->bytes}
                                   : executor->buffers.items[access->first.buffer - 1];
}

void memory_forget(struct executor *executor, struct arm *arm, struct code_range cells)
{
    unsigned first = cell_from(arm, cells.first), end = first;
    while (end < arm->cell_count && arm->cells[end].address < cells.end)
        end++;
    if (end > first)
        memmove(&arm->cells[first], &arm->cells[end], (arm->cell_count - end) * sizeof *arm->cells);
    arm->cell_count -= end - first;
    if (cells.first >= STACK_SPACE)
        return;
    mark_initial(executor, cells, false);
    VEC_FOR (parameter, executor->setting->parameters)
        if (overlaps(cells, *parameter, *parameter + 4))
            executor->overwritten_parameters |=
                UINT64_C(1) << (parameter - executor->setting->parameters.items);
}

static bool has_room_for(const struct executor *executor, const struct arm *arm, uint32_t at,
                         bool is_spill)
{
    if (at >= STACK_SPACE)
        return arm->cell_count < (is_spill ? MAX_CELLS : MOST_LOCALS);
    VEC_FOR (range, executor->setting->shared)
        if (overlaps(*range, at, at + 1))
            return false;
    return at >= CORE_OWN_START && arm->cell_count < MOST_LOCALS &&
           cell_from(arm, STACK_SPACE) < MOST_VARIABLES;
}

void memory_store(struct executor *executor, struct arm *arm, struct scalar address, unsigned bytes,
                  struct scalar value, bool is_spill)
{
    if (!is_known(address) && (address.buffer == NO_BUFFER || address.buffer == STACK_BUFFER))
        return;
    uint32_t at = cell_address(address);
    memory_forget(executor, arm,
                  cells_under(executor, &(struct logged_access){address, .bytes = bytes}));
    if (!is_known(address) || (!is_known(value) && !value.buffer && !value.input) ||
        !has_room_for(executor, arm, at, is_spill))
        return;
    if (!is_in_own_frame(executor, address))
        value = use(executor, value);
    value = low_bytes(executor, value, bytes);
    if (is_sloped(address))
        value = scalar_derived(&executor->slopes, value.number, use(executor, value), address);
    if (!is_known(value) && !value.buffer && !value.input)
        return;
    for (struct call_frame *frame = executor->frame;
         frame->caller && at < STACK_SPACE + frame->stack_base; frame = frame->caller)
        frame->keeps_values = true;
    unsigned place = cell_from(arm, at);
    memmove(&arm->cells[place + 1], &arm->cells[place],
            (arm->cell_count++ - place) * sizeof *arm->cells);
    arm->cells[place] = (struct memory_cell){at, bytes, value};
}
