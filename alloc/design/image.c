/* The writes that set up memories, locks, BDs and queues, in the order that mlir-aie makes them. */
#include "alloc/design/builder.h"
#include "alloc/passes.h"

#include <inttypes.h>

struct insn *add_write(struct image_builder *builder, const struct ir_op *op, struct tile tile,
                       struct reg reg, uint32_t value)
{
    struct insn *insn = VEC_ADD(builder->ir->arena, builder->image->config);
    *insn = (struct insn){.op = OP_WRITE,
                          .address = reg_address(builder->ir->device, tile, reg),
                          .value = value,
                          .origin = op->origin};
    return insn;
}

static void add_block_write(struct image_builder *builder, const struct ir_op *op, struct tile tile,
                            struct reg reg, const uint32_t *words, uint32_t count)
{
    struct insn *insn = add_write(builder, op, tile, reg, 0);
    insn->op = OP_BLOCK_WRITE;
    insn->block.words = words;
    insn->block.count = count;
}

static bool fill_buffer(struct image_builder *builder, const struct ir_op *op)
{
    struct ir *ir = builder->ir;
    const struct ir_attr *initial = ir_get(op, KEY_initial_value);
    int64_t address = ir_get_int(op, KEY_address, 0);
    uint64_t bytes = ir_type_bytes(op->results->type);
    if (!initial || !bytes)
        return true;
    if (address % 4 != 0)
        return ir_error(ir, op, "a buffer with an initial value must start on a 32-bit word");
    if (!initial->dense->is_splat && initial->dense->size > bytes && op->results->type->bits >= 8)
        return ir_error(ir, op, "the initial value is larger than the buffer");
    uint32_t count;
    const uint32_t *words = ir_dense_words(ir, initial->dense, op->results->type, &count);
    add_block_write(builder, op, ir_op_tile(op),
                    (struct reg){REG_DATA_MEMORY, .index = (uint32_t)address / 4}, words,
                    MIN(count, (uint32_t)(bytes + 3) / 4));
    return true;
}

static bool set_lock(struct image_builder *builder, const struct ir_op *op)
{
    int64_t id = ir_get_int(op, KEY_lockID, -1), value = ir_get_int(op, KEY_init, 0);
    if (value < 0 || value > LOCK_MAX)
        return ir_error(builder->ir, op,
                        "a lock counts from 0 to %d, so it cannot start at %" PRId64, LOCK_MAX,
                        value);
    add_write(builder, op, ir_op_tile(op), (struct reg){REG_LOCK, .index = (uint32_t)id},
              field_put(op_tile_spec(builder->ir, op)->lock_value, (uint32_t)value));
    return true;
}

static bool write_bd(struct image_builder *builder, const struct ir_op *program,
                     const struct ir_op *bd)
{
    struct ir *ir = builder->ir;
    uint32_t *words = ARENA_ARRAY(ir->arena, uint32_t, BD_WORDS);
    add_block_write(builder, bd, ir_op_tile(program),
                    (struct reg){REG_BD, .index = (uint32_t)ir_get_int(bd, KEY_bd_id, 0)}, words,
                    op_tile_spec(ir, program)->bd_words);
    struct bd_spec spec = static_bd_spec(ir, program, bd);
    return encode_bd(ir, &spec, words);
}

static void start_channel(struct image_builder *builder, const struct ir_op *program,
                          const struct ir_op *start)
{
    struct tile tile = ir_op_tile(program);
    const struct ir_op *head = first_bd(start);
    struct reg reg = {REG_CONTROL, (enum direction)ir_get_int(start, KEY_direction, 0),
                      (uint32_t)ir_get_int(start, KEY_channel, 0), 0};
    const struct tile_spec *spec = device_tile(builder->ir->device, tile.row);
    bool is_out_of_order = ir_get_flag(start, KEY_out_of_order);
    if (is_out_of_order)
        add_write(builder, start, tile, reg, spec->control_out_of_order);
    reg.kind = REG_PAD_VALUE;
    if (ir_get_flag(start, KEY_pad_value))
        add_write(builder, start, tile, reg, (uint32_t)ir_get_int(start, KEY_pad_value, 0));
    if (!head || ir_get_flag(start, KEY_core_pushes))
        return;
    reg.kind = REG_QUEUE;
    uint32_t first = is_out_of_order ? 0 : (uint32_t)ir_get_int(head, KEY_bd_id, 0);
    add_write(builder, start, tile, reg,
              field_put(spec->queue_bd, first) |
                  field_put(spec->queue_repeat, (uint32_t)ir_get_int(start, KEY_repeat_count, 0)) |
                  (tile.row == 0 && reg.direction == S2MM ? spec->queue_token : 0));
}

static bool load_program(struct image_builder *builder, const struct ir_op *program)
{
    IR_FOR_BLOCKS (block, program->regions) {
        const struct ir_op *bd = ir_first(block, IR_DMA_BD);
        if (bd && !write_bd(builder, program, bd))
            return false;
    }
    IR_FOR_BLOCKS (block, program->regions)
        if (block_start(block))
            start_channel(builder, program, block->last);
    return true;
}

bool build_image(struct ir *ir, struct ir_op *device, struct image *image)
{
    static const enum ir_kind order[] = {IR_LOCK, IR_BUFFER, IR_MEM, IR_MEMTILE_DMA, IR_SHIM_DMA};
    struct image_builder builder = {ir, device, image,
                                    .switches = TILE_TABLE(ir, struct switch_setup *)};
    image->name = ir_sym_name(device);
    image->pdi_id = (uint32_t)ir_get_int(device, KEY_id, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        IR_FOR_KIND (op, device, order[i])
            if (!(op->kind == IR_LOCK     ? set_lock
                  : op->kind == IR_BUFFER ? fill_buffer
                                          : load_program)(&builder, op))
                return false;
    if (!configure_switches(&builder) || !add_direct_flows(&builder) || !add_cascades(&builder))
        return false;
    if (ir->device->is_npu)
        add_names(&builder);
    return true;
}
