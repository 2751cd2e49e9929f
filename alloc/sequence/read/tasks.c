/* The ops that configure, start, await and free tasks, and those of a hand-written BD pool. */
#include "alloc/sequence/pool.h"
#include "alloc/sequence/read/reader.h"

#include <inttypes.h>

/* Only a count that the compiler knows can be split over several pushes. */
static uint32_t read_repeat(struct sequence_reader *reader, const struct ir_op *op)
{
    read_number(reader, op, KEY_repeat_count, 0);
    return read_field(reader, op, KEY_repeat_count, 0,
                      reader->saw_runtime ? MAX_REPEAT : INT32_MAX);
}

static bool read_place(struct sequence_reader *reader, const struct ir_op *op,
                       struct dma_task *task, const struct ir_attr **packet)
{
    const struct ir_op *holder = op;
    struct tile tile;
    if (op->kind == IR_CONFIGURE_TASK_FOR || op->kind == IR_START_CHAIN_FOR)
        holder = read_allocation(reader, op, KEY_symbol, &task->channel);
    else if (read_tile(reader, op, op->operands[0], &tile))
        read_channel(reader, op, op, tile, &task->channel);
    if (!holder || reader->failed)
        return false;
    *packet = ir_get(holder, KEY_packet);
    struct value declaration = reader->values[value_of(reader, holder->operands[0]).alias->id];
    task->tile_twin = declaration.kind == VALUE_TILE ? (uint16_t)declaration.index : 0;
    return true;
}

static bool configure(struct sequence_reader *reader, const struct ir_op *op,
                      const struct ir_region *blocks, struct value *result)
{
    const char *name = op->results->name;
    struct dma_task task = {
        .token = ir_get_flag(op, KEY_issue_token),
        .out_of_order = ir_get_flag(op, KEY_out_of_order),
        .repeat = read_repeat(reader, op),
        .name = name && !g_ascii_isdigit(*name) ? name : NULL, /* %0 is the printer's name */
        .ssa_name = true,
        .origin = op->origin,
    };
    task.runtime_repeat = reader->saw_runtime;
    const struct ir_attr *packet;
    if (!read_place(reader, op, &task, &packet) ||
        !read_task_bds(reader, blocks, packet, ir_get(op, KEY_bd_id_val), &task))
        return false;
    if (task.out_of_order && task.channel.direction != S2MM)
        return read_error(reader, op, "only a receiving (S2MM) channel can run out of order");
    *result =
        (struct value){.kind = VALUE_TASK, .index = sequence_configure(reader->sequence, &task)};
    set_value(reader, op->results, *result);
    return true;
}

/* Whether decomposition has changed what a run of the task is. */
static bool is_decomposed(const struct dma_task *task)
{
    return task->is_sliced || (task->pass_runs && task->pass_runs != task->bds->runs);
}

/* A start of slices still counts the source's runs. */
static bool scale_runs(struct sequence_reader *reader, const struct ir_op *op,
                       const struct dma_task *task, uint64_t *runs)
{
    uint64_t scaled = *runs * (task->is_sliced ? 1 : task->bds->runs);
    if (scaled % task->pass_runs)
        return read_error(reader, op,
                          "this starts %" PRIu64 " runs, but the BD is so large that it can run "
                          "only whole passes over its pattern, of %u runs each",
                          *runs, task->pass_runs);
    *runs = task->is_sliced ? *runs : scaled / task->pass_runs;
    return true;
}

bool check_repeat_parameter(struct sequence_reader *reader, const struct ir_op *op,
                            struct tile tile)
{
    return device_tile_kind(reader->device, tile.row) != TILE_CORE ||
           read_error(reader, op, "only a shim or a mem tile can take a repeat parameter");
}

static bool start_with_parameter(struct sequence_reader *reader, const struct ir_op *op,
                                 struct value handle, bool token)
{
    struct dma_task *task = &reader->sequence->tasks.items[handle.index];
    if (ir_get(op, KEY_repeat_count))
        return read_error(reader, op, "a start has a repeat count or a repeat parameter, not both");
    if (handle.runtime || task->runtime_repeat || is_decomposed(task) || task->repeat > MAX_REPEAT)
        return read_error(reader, op,
                          "a repeat parameter needs one known task that was not split up, and "
                          "whose own repeat count is a constant of at most %d",
                          MAX_REPEAT);
    if (!check_repeat_parameter(reader, op, task->channel.tile))
        return false;
    task->aligned_head = true;
    sequence_start(reader->sequence, handle.index, 0, token, op->origin);
    struct step *step = last_step(reader->sequence);
    step->has_parameter = true;
    step->parameter =
        (uint8_t)read_field(reader, op, KEY_repeat_state_table_idx, 0, SCRATCHPAD_ENTRIES - 1);
    return true;
}

static bool start(struct sequence_reader *reader, const struct ir_op *op, struct value handle)
{
    const struct dma_task *task = &reader->sequence->tasks.items[handle.index];
    bool token = task->token && !ir_get_flag(op, KEY_no_token);
    if (ir_get(op, KEY_repeat_state_table_idx) || ir_get(op, KEY_repeat_parameter))
        return start_with_parameter(reader, op, handle, token);
    reader->saw_runtime = false;
    bool overrides = op->kind == IR_START_TASK && ir_get(op, KEY_repeat_count);
    uint64_t runs = (uint64_t)(overrides ? read_repeat(reader, op) : task->repeat) + 1;
    bool is_placeholder =
        reader->outlining && (overrides ? reader->saw_runtime : task->runtime_repeat);
    if (is_decomposed(task) && !is_placeholder && !scale_runs(reader, op, task, &runs))
        return false;
    bool is_constant = !handle.runtime && !(overrides ? reader->saw_runtime : task->runtime_repeat);
    if (!is_constant && runs > MAX_REPEAT + 1)
        return read_error(reader, op,
                          "this takes %" PRIu64 " runs, and a push chosen at run time "
                          "holds at most %d",
                          runs, MAX_REPEAT + 1);
    reader->failed |= !sequence_start(reader->sequence, handle.index,
                                      (uint32_t)MIN(runs - 1, UINT32_MAX), token, op->origin);
    return !reader->failed;
}

static bool start_chain(struct sequence_reader *reader, const struct ir_op *op)
{
    const struct ir_op *chain = read_symbol(reader, op, KEY_callee, IR_BD_CHAIN);
    struct value handle;
    return chain && pass_arguments(reader, op, op->kind == IR_START_CHAIN, ir_body(chain)) &&
           configure(reader, op, chain->regions, &handle) && start(reader, op, handle);
}

void read_task_op(struct sequence_reader *reader, const struct ir_op *op)
{
    struct value handle;
    if (op->kind == IR_CONFIGURE_TASK || op->kind == IR_CONFIGURE_TASK_FOR)
        configure(reader, op, op->regions, &handle);
    else if (op->kind == IR_START_CHAIN || op->kind == IR_START_CHAIN_FOR)
        start_chain(reader, op);
    else if ((handle = value_of(reader, op->operands[0])).kind != VALUE_TASK)
        read_error(reader, op, "the operand is not a task that the sequence has configured");
    else if (op->kind == IR_START_TASK)
        start(reader, op, handle);
    else if (op->kind == IR_AWAIT_TASK)
        sequence_await(reader->sequence, handle.index, op->origin);
    else
        sequence_free(reader->sequence, handle.index, op->origin);
}

static struct id_stack *named_pool(struct sequence_reader *reader, const struct ir_op *op)
{
    struct tile tile;
    read_coordinates(reader, op, &tile);
    int64_t bds = device_tile(reader->device, tile.row)->bds;
    const struct ir_attr *partition = ir_get(op, KEY_partition);
    int64_t low = CLAMP(ir_item_int(partition, 0, 0), 0, bds);
    int64_t high = CLAMP(ir_item_int(partition, 1, bds), low, bds);
    return id_stack(reader->ir->arena, &reader->pools, tile,
                    bd_bit((unsigned)high) - bd_bit((unsigned)low), 0);
}

static uint8_t pop_id(struct sequence_reader *reader, const struct ir_op *op, struct id_stack *pool)
{
    int64_t wanted = ir_get_int(op, KEY_id, -1);
    for (size_t place = pool->ids.count; place--;)
        if (wanted < 0 || pool->ids.items[place] == wanted)
            return id_stack_take(pool, place);
    read_error(reader, op,
               "the host would refuse this dispatch: the BD pool of %s has no id to give",
               tile_text(reader->device, pool->tile).text);
    return 0;
}

void read_pool_op(struct sequence_reader *reader, const struct ir_op *op)
{
    struct id_stack *pool = named_pool(reader, op);
    reader->sequence->ids = IDS_GIVEN;
    reader->needs_values = true;
    if (op->kind == IR_BD_POOL_PUSH) {
        uint8_t id = (uint8_t)read_field(reader, op, KEY_bd_id, 0, MAX_BDS - 1);
        if (pool->ids.count < MAX_BDS)
            *VEC_ADD(reader->ir->arena, pool->ids) = id;
        return;
    }
    struct value id = {.kind = VALUE_NUMBER, .runtime = true, .missing = reader->outlining};
    if (!reader->outlining)
        id.number = pop_id(reader, op, pool);
    set_value(reader, op->results, id);
}
