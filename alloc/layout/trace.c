/* Lowers trace ops: packet flows to one shim, and the writes that start, drain and stop them. */
#include "alloc/layout/trace.h"

#include "alloc/passes.h"

enum { NONE = -1, DRAIN_BURST_BYTES = 64, TIMER_RESET_SHIFT = 8 };

struct tracing {
    struct ir *ir;
    struct ir_op *device, *sequence, *host_config;
    VEC(struct trace_setup *) traces;
    struct ir_value *shim; /* where all the packets leave */
    struct tile exit;
    unsigned channel;
    struct ir_op *last; /* what is added to the sequence follows this */
};

static void read_trace(struct ir *ir, struct ir_op *op)
{
    const struct ir_op *packet = ir_first(ir_body(op), IR_TRACE_PACKET);
    struct trace_setup *trace = op->mark = ARENA_NEW(ir->arena, struct trace_setup);
    trace->op = op;
    trace->tile = ir_op_tile(op);
    trace->unit = find_unit(device_tile_kind(ir->device, trace->tile.row),
                            packet ? ir_get(packet, KEY_type) : ir_get(op, KEY_packet_type));
    trace->packet_id = packet ? ir_get_int(packet, KEY_id, NONE) : NONE;
}

/* The broadcast that starts or stops the trace, or NONE. */
static int64_t broadcast_of(const struct trace_setup *trace, enum ir_kind boundary)
{
    return ir_get_int(ir_first(ir_body(trace->op), boundary), KEY_broadcast, NONE);
}

static bool check_trace(struct tracing *tracing, const struct trace_setup *trace)
{
    struct ir *ir = tracing->ir;
    if (!ir_first(ir_body(trace->op), IR_TRACE_START) ||
        !ir_first(ir_body(trace->op), IR_TRACE_STOP))
        return ir_error(ir, trace->op, "a trace needs an aie.trace.start and an aie.trace.stop");
    IR_FOR_OPS (op, ir_body(trace->op))
        if ((uint64_t)ir_get_int(op, KEY_broadcast, 0) >= BROADCASTS ||
            (uint64_t)ir_get_int(op, KEY_id, 0) >= PACKET_IDS)
            return ir_error(ir, op, "there are %d broadcasts and %d packet ids, counted from 0",
                            BROADCASTS, PACKET_IDS);
    VEC_FOR (other, tracing->traces) {
        bool same_unit = tile_equal((*other)->tile, trace->tile) && (*other)->unit == trace->unit;
        if (same_unit || (trace->packet_id != NONE && trace->packet_id == (*other)->packet_id))
            return ir_error(ir, trace->op, "two traces use the same %s",
                            same_unit ? "trace unit" : "packet id") ||
                   ir_note(ir, (*other)->op, "this is the other");
    }
    return true;
}

static int64_t by_position(const void *item)
{
    const struct trace_setup *trace = item;
    return trace->tile.col << 8 | trace->tile.row;
}

/* From 1 up, in the order of the tiles. */
static bool assign_packet_ids(struct tracing *tracing)
{
    size_t count = tracing->traces.count;
    struct trace_setup **order = SORTED(tracing->ir->arena, tracing->traces, by_position);
    uint64_t taken = 1;
    for (size_t i = 0; i < count; i++)
        taken |= order[i]->packet_id == NONE ? 0 : UINT64_C(1) << order[i]->packet_id;
    for (size_t i = 0; i < count; i++) {
        if (order[i]->packet_id == NONE)
            order[i]->packet_id = __builtin_ctzll(~taken);
        if (order[i]->packet_id >= PACKET_IDS)
            return ir_error(tracing->ir, order[i]->op, "no packet id is left for this trace");
        taken |= UINT64_C(1) << order[i]->packet_id;
    }
    return true;
}

/* A bit for the S2MM channel of the shim that the op claims, if it claims one. */
static unsigned claimed_channels(const struct ir_op *op, struct tile shim)
{
    unsigned claimed = 0;
    if (op->kind == IR_PACKET_FLOW)
        IR_FOR_OPS (port, ir_body(op))
            claimed |= claimed_channels(port, shim);
    bool is_flow = op->kind == IR_FLOW;
    bool receives =
        op->kind == IR_SHIM_ALLOCATION
            ? ir_get_int(op, KEY_direction, S2MM) == S2MM
            : (is_flow || op->kind == IR_PACKET_DEST) &&
                  ir_get_int(op, is_flow ? KEY_dest_bundle : KEY_bundle, 0) == BUNDLE_DMA;
    struct tile tile;
    if (receives && ir_tile(op->operands[is_flow], &tile) && tile_equal(tile, shim))
        claimed = 1U << (ir_get_int(op, is_flow ? KEY_dest_channel : KEY_channel, 0) & 1);
    return claimed;
}

/* Fifos have no channels yet, so the trace takes the one that they would take last. */
static bool choose_exit(struct tracing *tracing)
{
    struct ir *ir = tracing->ir;
    int64_t col = ir_get_int(tracing->host_config, KEY_egress_shim_col, 0);
    if (col < 0 || col >= ir->device->columns || !(ir->device->shim_dma_columns >> col & 1))
        return ir_error(ir, tracing->host_config, "column %ld has no shim DMA for the trace", col);
    tracing->exit = (struct tile){(uint8_t)col, 0};
    tracing->shim = ir_tile_value(ir, tracing->device, tracing->exit);
    unsigned claimed = 0;
    IR_FOR_OPS (op, ir_body(tracing->device))
        claimed |= claimed_channels(op, tracing->exit);
    tracing->channel = !(claimed & 2);
    return claimed != 3 ||
           ir_error(ir, tracing->host_config,
                    "the trace needs an S2MM channel of the shim in column %ld, and both are taken",
                    col);
}

static void add_flow(const struct tracing *tracing, const struct trace_setup *trace)
{
    struct ir *ir = tracing->ir;
    struct ir_op *flow = make_packet_flow(ir, trace->op->origin, trace->packet_id, true);
    add_packet_port(ir, flow, IR_PACKET_SOURCE, ir_operand(trace->op, 0),
                    (struct port){BUNDLE_TRACE, trace->unit == UNIT_MEMORY});
    add_packet_port(ir, flow, IR_PACKET_DEST, tracing->shim,
                    (struct port){BUNDLE_DMA, tracing->channel});
    ir_append(ir_body(tracing->device), flow);
}

static struct ir_op *make_step(struct ir *ir, enum ir_kind kind, const struct origin *origin,
                               struct tile tile)
{
    struct ir_op *op = ir_create(ir, kind, origin, 0, 0, 0);
    ir_set_int(ir, op, KEY_column, tile.col);
    ir_set_int(ir, op, KEY_row, tile.row);
    return op;
}

static struct ir_op *make_write(struct ir *ir, const struct origin *origin, struct tile tile,
                                uint32_t offset, uint32_t value)
{
    struct ir_op *op = make_step(ir, IR_WRITE32, origin, tile);
    ir_set_int(ir, op, KEY_address, offset);
    ir_set_int(ir, op, KEY_value, value);
    return op;
}

static struct ir_op *add(struct tracing *tracing, struct ir_op *op)
{
    return tracing->last = tracing->last ? ir_insert_after(tracing->last, op)
                                         : ir_prepend(ir_body(tracing->sequence), op);
}

static struct ir_op *write_exit(struct tracing *tracing, uint32_t offset, uint32_t value)
{
    return add(tracing,
               make_write(tracing->ir, tracing->host_config->origin, tracing->exit, offset, value));
}

static void append_argument(struct ir *ir, struct ir_block *block, const struct ir_type *type)
{
    struct ir_value *args = ARENA_ARRAY(ir->arena, struct ir_value, block->arg_count + 1U);
    for (uint32_t i = 0; i <= block->arg_count; i++) {
        bool is_old = i < block->arg_count;
        args[i] = (struct ir_value){.block = block, .name = is_old ? block->args[i].name : "trace"};
        ir_init_value(ir, &args[i], is_old ? block->args[i].type : type);
        if (is_old)
            ir_replace(&block->args[i], &args[i]);
    }
    block->args = args;
    block->arg_count++;
}

/* The trace goes to a host buffer of its own, or after the data of the last one. */
static bool aim_at_host(struct tracing *tracing, struct ir_op *patch, int64_t bytes)
{
    static const struct ir_type byte = {.kind = TYPE_INTEGER, .bits = 8};
    struct ir *ir = tracing->ir;
    struct ir_block *body = ir_body(tracing->sequence);
    int64_t buffers = 0, offset = 0;
    for (uint32_t i = 0; i < body->arg_count; i++)
        buffers += body->args[i].type->kind == TYPE_MEMREF;
    int64_t index = ir_get_int(tracing->host_config, KEY_arg_idx, buffers);
    if (ir_get_flag(tracing->host_config, KEY_reuse_output_buffer) || index < 0) {
        if (!buffers || buffers != body->arg_count)
            return ir_error(ir, tracing->sequence,
                            "the trace can follow the last buffer only if the sequence has one, "
                            "and no run-time scalars");
        index = buffers - 1;
        offset = (int64_t)MIN(ir_type_bytes(body->args[index].type), UINT32_MAX);
    } else if (index == buffers) {
        append_argument(ir, body, make_row_type(ir, &byte, bytes));
    }
    ir_set_int(ir, patch, KEY_arg_idx, index);
    ir_set_int(ir, patch, KEY_arg_plus, offset);
    return true;
}

static bool start_drain(struct tracing *tracing)
{
    struct ir *ir = tracing->ir;
    const struct origin *origin = tracing->host_config->origin;
    int64_t bytes = ir_get_int(tracing->host_config, KEY_buffer_size, 0);
    if (bytes <= 0 || bytes > INT32_MAX)
        return ir_error(ir, tracing->host_config, "the trace needs a buffer_size, in bytes");
    const struct tile_spec *shim = device_tile(ir->device, 0);
    uint32_t last_bd = shim->bds - 1U;
    struct ir_op *bd = add(tracing, make_step(ir, IR_WRITEBD, origin, tracing->exit));
    ir_set_int(ir, bd, KEY_bd_id, last_bd);
    ir_set_int(ir, bd, KEY_buffer_length, bytes / 4);
    ir_set_int(ir, bd, KEY_enable_packet, true);
    ir_set_int(ir, bd, KEY_valid_bd, true);
    ir_set_int(ir, bd, KEY_burst_length, DRAIN_BURST_BYTES);
    struct ir_op *patch = add(tracing, ir_create(ir, IR_ADDRESS_PATCH, origin, 0, 0, 0));
    ir_set_int(
        ir, patch, KEY_addr,
        reg_address(ir->device, tracing->exit,
                    (struct reg){REG_BD, .index = last_bd, .word = shim->bd[BD_ADDRESS].word}));
    struct ir_op *control = write_exit(
        tracing, reg_offset(shim, (struct reg){REG_CONTROL, S2MM, tracing->channel, 0}),
        field_put(shim->control_controller_id, (uint32_t)controller_id(ir, tracing->shim->op)));
    control->kind = IR_MASKWRITE32;
    ir_set_int(ir, control, KEY_mask, shim->control_controller_id);
    write_exit(tracing, reg_offset(shim, (struct reg){REG_QUEUE, S2MM, tracing->channel, 0}),
               shim->queue_token | field_put(shim->queue_bd, last_bd));
    return aim_at_host(tracing, patch, bytes);
}

/* The shim raises a user event, and sends it on the broadcast that the traces listen to. */
static void signal_traces(struct tracing *tracing, enum ir_kind boundary)
{
    int64_t broadcast = NONE;
    VEC_FOR (trace, tracing->traces)
        broadcast = broadcast == NONE ? broadcast_of(*trace, boundary) : broadcast;
    if (broadcast == NONE)
        return;
    bool starts = boundary == IR_TRACE_START;
    uint32_t event = (uint32_t)event_number(UNIT_SHIM, starts ? "USER_EVENT_1" : "USER_EVENT_0");
    if (starts)
        write_exit(tracing, unit_register(UNIT_SHIM, TIMER_CONTROL), event << TIMER_RESET_SHIFT);
    write_exit(tracing, unit_register(UNIT_SHIM, EVENT_BROADCAST + 4 * (uint32_t)broadcast), event);
    write_exit(tracing, unit_register(UNIT_SHIM, EVENT_GENERATE), event);
}

static void reset_timer_at_start(struct tracing *tracing, const struct trace_setup *trace)
{
    int64_t broadcast = broadcast_of(trace, IR_TRACE_START);
    if (broadcast != NONE && !trace->is_on_exit)
        add(tracing,
            make_write(tracing->ir, trace->op->origin, trace->tile,
                       unit_register(trace->unit, TIMER_CONTROL),
                       (uint32_t)broadcast_event(trace->unit, broadcast) << TIMER_RESET_SHIFT));
}

static bool connect_traces(struct tracing *tracing)
{
    tracing->sequence = ir_first(ir_body(tracing->device), IR_SEQUENCE);
    if (!tracing->sequence)
        return ir_error(tracing->ir, tracing->device,
                        "a design with traces needs a runtime sequence");
    tracing->host_config = ir_first(ir_body(tracing->sequence), IR_TRACE_HOST_CONFIG);
    /* Before there was a host_config, users wrote the flows and the drain themselves. */
    if (!tracing->host_config && ir_first(ir_body(tracing->device), IR_PACKET_FLOW))
        return true;
    if (!tracing->host_config)
        return ir_error(tracing->ir, tracing->sequence,
                        "a design with traces needs aie.trace.host_config in its first sequence");
    if (!assign_packet_ids(tracing) || !choose_exit(tracing))
        return false;
    IR_FOR_KIND (op, tracing->sequence, IR_TRACE_START_CONFIG)
        tracing->last = op;
    VEC_FOR (trace, tracing->traces) {
        (*trace)->is_on_exit = tile_equal((*trace)->tile, tracing->exit);
        add_flow(tracing, *trace);
        reset_timer_at_start(tracing, *trace);
    }
    if (!start_drain(tracing))
        return false;
    signal_traces(tracing, IR_TRACE_START);
    tracing->last = ir_body(tracing->sequence)->last;
    signal_traces(tracing, IR_TRACE_STOP);
    return true;
}

static bool inline_writes(struct ir *ir, const struct ir_op *device, struct ir_op *start)
{
    const char *name = ir_get_string(start, KEY_symbol);
    const struct ir_op *op = ir_symbol(ir, start, name);
    if (!op || ir_parent(op) != device || (op->kind != IR_TRACE && op->kind != IR_TRACE_CONFIG))
        return ir_error(ir, start, "there is no trace @%s in this device", name);
    struct trace_setup *trace = op->mark;
    if (!trace->writes.count)
        encode_trace(ir, trace);
    VEC_FOR (write, trace->writes)
        ir_insert_before(start,
                         make_write(ir, write->origin, trace->tile,
                                    unit_register(trace->unit, write->offset), write->value));
    return true;
}

bool lower_traces(struct ir *ir, struct ir_op *device)
{
    if (!ir_created(ir, IR_TRACE, IR_TRACE_START_CONFIG))
        return true;
    struct tracing tracing = {.ir = ir, .device = device};
    op_list spent = {0};
    for (struct ir_op *op = device; (op = ir_walk(device, op));) {
        bool is_trace = op->kind == IR_TRACE || op->kind == IR_TRACE_CONFIG;
        if (is_trace)
            read_trace(ir, op);
        if (op->kind == IR_TRACE && !check_trace(&tracing, op->mark))
            return false;
        if (op->kind == IR_TRACE)
            *VEC_ADD(ir->arena, tracing.traces) = op->mark;
        if (is_trace || op->kind == IR_TRACE_HOST_CONFIG || op->kind == IR_TRACE_START_CONFIG)
            *VEC_ADD(ir->arena, spent) = op;
    }
    if (tracing.traces.count && !connect_traces(&tracing))
        return false;
    VEC_FOR (op, spent)
        if ((*op)->kind == IR_TRACE_START_CONFIG && !inline_writes(ir, device, *op))
            return false;
    VEC_FOR (op, spent)
        ir_erase(*op);
    return true;
}
