/* Deep copies of ops and regions. */
#include "alloc/mlir/ir.h"

struct ir_map ir_new_map(struct ir *ir)
{
    return (struct ir_map){++ir->map_count};
}

void ir_map_set(struct ir_map map, struct ir_value *from, struct ir_value *to)
{
    from->mapped = to;
    from->map_stamp = map.stamp;
}

static struct ir_value *ir_map_get(struct ir_map map, struct ir_value *value)
{
    value = ir_resolve(value);
    return value->map_stamp == map.stamp ? ir_resolve(value->mapped) : value;
}

static bool holds_values(const struct ir_attr *attr)
{
    for (uint32_t i = 0; i < attr->count; i++)
        if (attr->items[i].kind == ATTR_VALUE)
            return true;
    return false;
}

/* Lists of plain numbers are shared with the original. */
static struct ir_attr clone_attr(struct ir *ir, struct ir_attr attr, struct ir_map map)
{
    if (attr.kind == ATTR_VALUE) {
        attr.value = ir_map_get(map, attr.value);
    } else if (holds_values(&attr)) {
        attr.items = arena_copy(ir->arena, attr.items, attr.count * sizeof *attr.items);
        for (uint32_t i = 0; i < attr.count; i++)
            attr.items[i] = clone_attr(ir, attr.items[i], map);
    }
    return attr;
}

static void adopt(struct ir_map map, struct ir_value *from, struct ir_value *to)
{
    to->type = from->type;
    to->name = from->name;
    ir_map_set(map, from, to);
}

static void clone_successors(struct ir *ir, const struct ir_op *op, struct ir_op *copy,
                             struct ir_map map)
{
    copy->successor_count = op->successor_count;
    copy->successors = ARENA_ARRAY(ir->arena, struct ir_successor, op->successor_count);
    for (unsigned i = 0; i < op->successor_count; i++) {
        const struct ir_successor *from = &op->successors[i];
        struct ir_successor *to = &copy->successors[i];
        to->block = from->block->mapped ? from->block->mapped : from->block;
        to->operand_count = from->operand_count;
        to->operands = ARENA_ARRAY(ir->arena, struct ir_value *, from->operand_count);
        for (unsigned j = 0; j < from->operand_count; j++)
            to->operands[j] = ir_map_get(map, from->operands[j]);
    }
}

struct ir_op *ir_clone(struct ir *ir, const struct ir_op *op, struct ir_map map)
{
    struct ir_op *copy =
        ir_create(ir, op->kind, op->origin, op->operand_count, op->result_count, op->region_count);
    for (unsigned i = 0; i < op->operand_count; i++)
        copy->operands[i] = ir_map_get(map, op->operands[i]);
    copy->attrs = ARENA_ARRAY(ir_op_arena(ir), struct ir_attr, op->attr_count);
    copy->attr_capacity = op->attr_count;
    for (unsigned i = 0; i < op->attr_count; i++)
        ir_set(ir, copy, op->attrs[i].key, clone_attr(ir, op->attrs[i], map));
    clone_successors(ir, op, copy, map);
    for (unsigned i = 0; i < op->region_count; i++)
        ir_clone_region(ir, &op->regions[i], &copy->regions[i], map);
    for (unsigned i = 0; i < op->result_count; i++)
        adopt(map, &op->results[i], &copy->results[i]);
    return copy;
}

/* True for an argument that the caller mapped, not one left from an earlier copy of its block. */
static bool is_bound(struct ir_map map, const struct ir_value *arg)
{
    return arg->map_stamp == map.stamp && !(arg->mapped->block && arg->mapped->mapped == arg);
}

void ir_clone_region(struct ir *ir, const struct ir_region *from, struct ir_region *to,
                     struct ir_map map)
{
    IR_FOR_BLOCKS (block, from) {
        block->mapped = ir_add_block(ir, to, block->arg_count);
        for (unsigned i = 0; i < block->arg_count; i++) {
            if (is_bound(map, &block->args[i]))
                continue;
            adopt(map, &block->args[i], &block->mapped->args[i]);
            block->mapped->args[i].mapped = &block->args[i];
        }
    }
    IR_FOR_BLOCKS (block, from)
        IR_FOR_OPS (op, block)
            ir_append(block->mapped, ir_clone(ir, op, map));
    IR_FOR_BLOCKS (block, from)
        block->mapped = NULL;
}
