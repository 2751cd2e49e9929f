/* The ops that stand for one instruction, or for a fixed few. */
#include "alloc/sequence/read/reader.h"

static void add(struct sequence_reader *reader, const struct ir_op *op, struct insn insn)
{
    insn.origin = op->origin;
    sequence_raw(reader->sequence, &insn);
    last_step(reader->sequence)->opaque = reader->saw_runtime;
}

static uint32_t read_word(struct sequence_reader *reader, const struct ir_op *op, enum ir_key key)
{
    return (uint32_t)read_number(reader, op, key, 0);
}

static uint8_t read_byte(struct sequence_reader *reader, const struct ir_op *op, enum ir_key key,
                         uint8_t fallback)
{
    return (uint8_t)read_field(reader, op, key, fallback, UINT8_MAX);
}

static uint32_t buffer_word(struct sequence_reader *reader, const struct ir_op *op, uint32_t index)
{
    struct ir_op *buffer = read_symbol(reader, op, KEY_buffer, IR_BUFFER);
    struct tile tile;
    if (!buffer || !read_tile(reader, op, buffer->results, &tile))
        return 0;
    return tile_address(tile,
                        address_offset((uint32_t)ir_get_int(buffer, KEY_address, 0) + 4 * index));
}

static bool names_tile(const struct ir_op *op)
{
    return !ir_get(op, KEY_buffer) && ir_get(op, KEY_column) && ir_get(op, KEY_row);
}

static uint32_t read_address(struct sequence_reader *reader, const struct ir_op *op)
{
    uint32_t address = read_word(reader, op, KEY_address);
    if (ir_get(op, KEY_buffer))
        return buffer_word(reader, op, address);
    if (!names_tile(op))
        return address;
    struct tile tile = {(uint8_t)read_field(reader, op, KEY_column, 0, 0x7F),
                        (uint8_t)read_field(reader, op, KEY_row, 0, 0x1F)};
    return tile_address(tile, address_offset(address));
}

static void read_write(struct sequence_reader *reader, const struct ir_op *op)
{
    struct insn insn = {.op = op->kind == IR_MASKPOLL      ? OP_MASK_POLL
                              : op->kind == IR_MASKWRITE32 ? OP_MASK_WRITE
                                                           : OP_WRITE};
    insn.address = op->kind == IR_RTP_WRITE
                       ? buffer_word(reader, op, read_word(reader, op, KEY_index))
                       : read_address(reader, op);
    insn.value = read_word(reader, op, KEY_value);
    insn.mask = read_word(reader, op, KEY_mask);
    add(reader, op, insn);
}

static void read_global_words(struct sequence_reader *reader, const struct ir_op *op,
                              struct insn *insn)
{
    const struct ir_op *get = static_op(reader, op->operands[0], IR_GET_GLOBAL);
    const struct ir_op *global = get ? read_symbol(reader, get, KEY_symbol, IR_GLOBAL) : NULL;
    const struct ir_attr *data = global ? ir_get(global, KEY_initial_value) : NULL;
    const struct ir_type *type = ir_operand(op, 0)->type;
    if (!data || !ir_type_bytes(type))
        read_error(reader, op, "a block write needs a memref.global with constant contents");
    else if (spend_work(reader, op, ir_type_bytes(type) / 4))
        insn->block.words = ir_dense_words(reader->ir, data->dense, type, &insn->block.count);
}

static void read_block_write(struct sequence_reader *reader, const struct ir_op *op)
{
    struct insn insn = {.op = OP_BLOCK_WRITE, .names_tile = names_tile(op)};
    insn.address = read_address(reader, op);
    if (op->kind == IR_BLOCKWRITE) {
        read_global_words(reader, op, &insn);
    } else {
        const struct ir_attr *values = ir_get(op, KEY_values);
        uint32_t *words = ARENA_ARRAY(reader->ir->arena, uint32_t, ir_count(values));
        for (uint32_t i = 0; i < ir_count(values); i++)
            words[i] = (uint32_t)attr_number(reader, op, &values->items[i], 0);
        insn.block.words = words;
        insn.block.count = ir_count(values);
        spend_work(reader, op, insn.block.count);
    }
    add(reader, op, insn);
}

static void read_sync(struct sequence_reader *reader, const struct ir_op *op)
{
    struct insn insn = {.op = OP_SYNC};
    insn.sync.first.col = read_byte(reader, op, KEY_column, 0);
    insn.sync.first.row = read_byte(reader, op, KEY_row, 0);
    insn.sync.direction = (uint8_t)read_field(reader, op, KEY_direction, 0, MM2S);
    insn.sync.channel = read_byte(reader, op, KEY_channel, 0);
    insn.sync.columns = read_byte(reader, op, KEY_column_num, 1);
    insn.sync.rows = read_byte(reader, op, KEY_row_num, 1);
    add(reader, op, insn);
}

static void read_wait(struct sequence_reader *reader, const struct ir_op *op)
{
    struct dma_channel on;
    if (read_allocation(reader, op, KEY_symbol, &on))
        add(reader, op,
            (struct insn){.op = OP_SYNC, .sync = {on.tile, 1, 1, on.direction, on.index, NULL}});
}

static void read_push(struct sequence_reader *reader, const struct ir_op *op)
{
    struct dma_channel channel;
    struct tile tile;
    if (ir_get(op, KEY_metadata)
            ? !read_allocation(reader, op, KEY_metadata, &channel)
            : !read_coordinates(reader, op, &tile) || !read_channel(reader, op, op, tile, &channel))
        return;
    unsigned bds = device_tile(reader->device, channel.tile.row)->bds;
    uint8_t bd = (uint8_t)read_field(reader, op, KEY_bd_id, 0, bds - 1);
    sequence_push(reader->sequence, channel, bd, read_byte(reader, op, KEY_repeat_count, 0),
                  ir_get_flag(op, KEY_issue_token), op->origin);
    struct step *step = last_step(reader->sequence);
    step->has_parameter = ir_get(op, KEY_repeat_state_table_idx) != NULL;
    if (step->has_parameter)
        check_repeat_parameter(reader, op, channel.tile);
    step->parameter =
        (uint8_t)read_field(reader, op, KEY_repeat_state_table_idx, 0, SCRATCHPAD_ENTRIES - 1);
}

static void add_patch(struct sequence_reader *reader, const struct ir_op *op, uint32_t address,
                      enum ir_key arg, enum ir_key offset)
{
    struct insn insn = {.op = OP_PATCH, .address = address};
    int64_t bytes = read_number(reader, op, offset, 0);
    insn.patch.offset = bytes < 0 ? (uint32_t)bytes : (uint64_t)bytes;
    insn.patch.arg = read_field(reader, op, arg, 0, INT32_MAX);
    add(reader, op, insn);
}

static void read_writebd(struct sequence_reader *reader, const struct ir_op *op)
{
    static const struct {
        enum ir_key key;
        enum bd_field field;
        bool checked; /* the others are cut to the field's width */
    } fields[] = {
        {KEY_buffer_length, BD_LENGTH, false},
        {KEY_enable_packet, BD_PACKET, false},
        {KEY_packet_id, BD_PACKET_ID, true},
        {KEY_packet_type, BD_PACKET_TYPE, true},
        {KEY_out_of_order_id, BD_OUT_OF_ORDER_ID, false},
        {KEY_d0_size, BD_D0_WRAP, false},
        {KEY_d0_stride, BD_D0_STEP, true},
        {KEY_d1_size, BD_D1_WRAP, true},
        {KEY_d1_stride, BD_D1_STEP, true},
        {KEY_d2_stride, BD_D2_STEP, true},
        {KEY_iteration_current, BD_ITERATION_CURRENT, false},
        {KEY_iteration_size, BD_ITERATION_WRAP, true},
        {KEY_iteration_stride, BD_ITERATION_STEP, true},
        {KEY_next_bd, BD_NEXT, false},
        {KEY_use_next_bd, BD_USE_NEXT, false},
        {KEY_valid_bd, BD_VALID, false},
        {KEY_lock_rel_val, BD_RELEASE_VALUE, false},
        {KEY_lock_rel_id, BD_RELEASE_LOCK, false},
        {KEY_lock_acq_enable, BD_ACQUIRE, false},
        {KEY_lock_acq_val, BD_ACQUIRE_VALUE, false},
        {KEY_lock_acq_id, BD_ACQUIRE_LOCK, false},
    };
    struct tile tile;
    read_coordinates(reader, op, &tile);
    const struct tile_spec *spec = device_tile(reader->device, tile.row);
    uint32_t *words = ARENA_ARRAY(reader->ir->arena, uint32_t, BD_WORDS);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        bd_set(spec, words, fields[i].field,
               fields[i].checked
                   ? read_field(reader, op, fields[i].key, 0,
                                bd_field_max(device_tile(reader->device, 0), fields[i].field))
                   : read_word(reader, op, fields[i].key));
    bd_set(spec, words, BD_ADDRESS,
           read_word(reader, op, KEY_buffer_offset) / (spec->kind == TILE_CORE ? 4 : 1));
    if (!reader->failed && !encode_bd_options(reader->ir, op, spec, words))
        fail_reading(reader);
    uint32_t id = read_field(reader, op, KEY_bd_id, 0, spec->bds - 1U);
    add(reader, op,
        (struct insn){.op = OP_BLOCK_WRITE,
                      .address = bd_register(reader->device, tile, id, 0),
                      .block = {words, spec->bd_words}});
    /* The oldest spelling, which has no row, names its host buffer itself. */
    if (ir_get(op, KEY_ddr_id) && !ir_get(op, KEY_row))
        add_patch(reader, op, bd_register(reader->device, tile, id, 1), KEY_ddr_id,
                  KEY_buffer_offset);
}

static void set_lock(struct sequence_reader *reader, const struct ir_op *op, struct ir_value *value,
                     uint32_t count)
{
    struct ir_op *lock = static_op(reader, value, IR_LOCK);
    struct tile tile;
    if (!lock) {
        read_error(reader, op, "this needs a lock");
    } else if (read_tile(reader, op, lock->results, &tile)) {
        struct reg reg = {.kind = REG_LOCK, .index = (uint32_t)ir_get_int(lock, KEY_lockID, 0)};
        add(reader, op,
            (struct insn){.op = OP_WRITE,
                          .address = reg_address(reader->device, tile, reg),
                          .value =
                              field_put(device_tile(reader->device, tile.row)->lock_value, count)});
    }
}

static bool reset_channel(struct sequence_reader *reader, const struct ir_op *op,
                          struct dma_channel channel)
{
    if (channel.tile.row == 0 || !channel_exists(reader->device, channel))
        return read_error(reader, op,
                          "%s cannot be reset: only the channels of mem and core tiles "
                          "can",
                          channel_text(reader->device, channel).text);
    sequence_reset(reader->sequence, channel, op->origin);
    last_step(reader->sequence)->rearms = op->kind == IR_CHANNEL_RESET_FOR;
    return true;
}

static void read_reset(struct sequence_reader *reader, const struct ir_op *op)
{
    struct tile tile;
    struct dma_channel channel;
    if (read_tile(reader, op, op->operands[0], &tile) &&
        read_channel(reader, op, op, tile, &channel))
        reset_channel(reader, op, channel);
}

static uint8_t listed(const struct ir_op *binding, enum ir_key key, uint32_t i)
{
    return (uint8_t)ir_item_int(ir_get(binding, key), i, 0);
}

static struct dma_channel bound_channel(struct sequence_reader *reader, const struct ir_op *op,
                                        const struct ir_op *binding, uint32_t i)
{
    struct dma_channel channel = {.direction = listed(binding, KEY_channel_dirs, i) ? MM2S : S2MM,
                                  .index = listed(binding, KEY_channel_indices, i)};
    read_tile(reader, op, binding->operands[i], &channel.tile);
    return channel;
}

static void read_rearm(struct sequence_reader *reader, const struct ir_op *op)
{
    const struct ir_op *binding = read_symbol(reader, op, KEY_symbol, IR_REARM_BINDING);
    if (!binding)
        return;
    uint32_t channels = MIN(ir_get_count(binding, KEY_channel_dirs), binding->operand_count);
    if (ir_get_count(binding, KEY_head_bd_ids) != channels)
        read_error(reader, op, "some channel of this binding has no static BD chain to push again");
    for (uint32_t i = 0; i < channels && !reader->failed; i++)
        reset_channel(reader, op, bound_channel(reader, op, binding, i));
    for (uint32_t i = channels; i < binding->operand_count; i++)
        set_lock(reader, op, binding->operands[i], listed(binding, KEY_lock_inits, i - channels));
    for (uint32_t i = 0; i < channels && !reader->failed; i++)
        sequence_push(reader->sequence, bound_channel(reader, op, binding, i),
                      listed(binding, KEY_head_bd_ids, i), listed(binding, KEY_repeat_counts, i),
                      false, op->origin);
}

static void read_core_reset(struct sequence_reader *reader, const struct ir_op *op)
{
    struct tile tile;
    if (!read_tile(reader, op, op->operands[0], &tile))
        return;
    if (device_tile_kind(reader->device, tile.row) != TILE_CORE) {
        read_error(reader, op, "%s has no core", tile_text(reader->device, tile).text);
        return;
    }
    uint32_t reset = device_tile(reader->device, tile.row)->core_reset;
    struct insn pulse = {
        .op = OP_MASK_WRITE,
        .address = reg_address(reader->device, tile, (struct reg){.kind = REG_CORE_CONTROL}),
        .value = reset,
        .mask = reset,
    };
    add(reader, op, pulse);
    pulse.value = 0;
    add(reader, op, pulse);
}

void add_load(struct sequence_reader *reader, const struct ir_op *op, const struct ir_op *device)
{
    struct sequence *sequence = reader->sequence;
    struct insn load = {.op = OP_LOAD_PDI, .address = read_word(reader, op, KEY_address)};
    load.value = read_field(reader, device ? device : op, KEY_id, 0, UINT16_MAX);
    load.mask = read_word(reader, op, KEY_size);
    if (sequence->steps.count && last_step(sequence)->kind == STEP_RAW) {
        const struct insn *previous = &sequence->raws.items[last_step(sequence)->raw];
        if (previous->op == OP_LOAD_PDI && previous->value == load.value &&
            previous->mask == load.mask && previous->address == load.address)
            return;
    }
    add(reader, op, load);
    last_step(sequence)->opaque = !device;
}

static void read_load(struct sequence_reader *reader, const struct ir_op *op)
{
    bool named = ir_get(op, KEY_device_ref);
    bool is_expanded = named && ir_get_flag(op, KEY_expand_mode);
    if (is_expanded && reader->ir->options->for_output)
        read_error(reader, op,
                   "a configuration cannot be written out as instructions here, since that takes "
                   "the cores' machine code and the routes");
    else if (is_expanded)
        findings_assume(reader->ir->findings,
                        "a configuration that the sequence writes out acts as a reset and a load");
    add_load(reader, op, named ? read_symbol(reader, op, KEY_device_ref, IR_DEVICE) : NULL);
}

static void read_update(struct sequence_reader *reader, const struct ir_op *op)
{
    struct insn insn = {.op = OP_UPDATE, .address = read_address(reader, op)};
    insn.update.operand = read_word(reader, op, KEY_func_arg);
    insn.update.index =
        (uint8_t)read_field(reader, op, KEY_state_table_idx, 0, SCRATCHPAD_ENTRIES - 1);
    insn.update.function = (uint8_t)read_field(reader, op, KEY_func, UPDATE_ADD, UPDATE_SUBTRACT);
    add(reader, op, insn);
}

static void read_patch(struct sequence_reader *reader, const struct ir_op *op)
{
    add_patch(reader, op, read_word(reader, op, KEY_addr), KEY_arg_idx, KEY_arg_plus);
}

static void read_set_lock(struct sequence_reader *reader, const struct ir_op *op)
{
    set_lock(reader, op, op->operands[0], read_field(reader, op, KEY_value, 0, LOCK_MAX));
}

static void read_scratchpad(struct sequence_reader *reader, const struct ir_op *op)
{
    add(reader, op,
        (struct insn){.op = OP_CREATE_SCRATCHPAD,
                      .value = read_field(reader, op, KEY_size, 0, 4 * SCRATCHPAD_ENTRIES)});
}

static void read_preempt(struct sequence_reader *reader, const struct ir_op *op)
{
    add(reader, op, (struct insn){.op = OP_PREEMPT, .value = read_byte(reader, op, KEY_level, 0)});
}

bool read_raw_op(struct sequence_reader *reader, const struct ir_op *op)
{
    static void (*const readers[IR_KIND_COUNT])(struct sequence_reader *, const struct ir_op *) = {
        [IR_WRITE32... IR_MASKPOLL] = read_write,
        [IR_RTP_WRITE] = read_write,
        [IR_BLOCKWRITE... IR_BLOCKWRITE_VALUES] = read_block_write,
        [IR_SYNC] = read_sync,
        [IR_DMA_WAIT] = read_wait,
        [IR_PUSH_QUEUE] = read_push,
        [IR_ADDRESS_PATCH] = read_patch,
        [IR_WRITEBD] = read_writebd,
        [IR_SET_LOCK] = read_set_lock,
        [IR_CHANNEL_RESET] = read_reset,
        [IR_CHANNEL_RESET_FOR] = read_rearm,
        [IR_CORE_RESET] = read_core_reset,
        [IR_CONTROL_PACKET] = read_control_packet,
        [IR_PREEMPT] = read_preempt,
        [IR_LOAD_PDI] = read_load,
        [IR_CREATE_SCRATCHPAD] = read_scratchpad,
        [IR_UPDATE_SCRATCHPAD] = read_update,
    };
    if (readers[op->kind])
        readers[op->kind](reader, op);
    return readers[op->kind];
}
