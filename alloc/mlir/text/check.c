/* Makes sure of what ops.h promises, so that no pass has to. */
#include "alloc/mlir/text/parser.h"

#define REQUIRE(condition, format, ...)                                                   \
    do {                                                                                  \
        if (!(condition))                                                                 \
            fail_at(p, op->origin, "%s " format,                                          \
                    op->mark ? ((const struct op_spec *)op->mark)->name : ir_op_name(op), \
                    __VA_ARGS__);                                                         \
    } while (0)

/* As soon as the op is read. */
void check_shape(struct mlir_parser *p, const struct ir_op *op)
{
    const struct op_spec *spec = op->mark;
    for (unsigned i = 0; i < spec->need_count; i++)
        REQUIRE(ir_get(op, spec->needs[i]), "needs '%s'", ir_key_name(spec->needs[i]));
    if (op->kind == IR_UNKNOWN)
        return;
    unsigned operands = spec->operand_count;
    REQUIRE(op->operand_count == operands || (op->operand_count > operands && spec->is_variadic) ||
                (op->kind == IR_SHIM_ALLOCATION && !op->operand_count && ir_get(op, KEY_col)),
            "takes %u operands, not %u", operands, op->operand_count);
    unsigned cases = op->kind >= IR_FUNC ? ir_get_count(op, KEY_cases) : 0;
    unsigned regions = spec->regions + (op->kind == IR_INDEX_SWITCH ? cases : 0);
    REQUIRE(op->region_count == regions || spec->kind == RAW_DMA, "takes %u regions, not %u",
            regions, op->region_count);
    unsigned successors = spec->successors + (op->kind == IR_SWITCH ? cases : 0);
    REQUIRE(op->successor_count == successors, "takes %u successors, not %u", successors,
            op->successor_count);
}

static void check_operand(struct mlir_parser *p, struct ir_op *op, char letter, unsigned index)
{
    const struct ir_value *value = ir_operand(op, index);
    enum ir_kind source = value->op ? value->op->kind : IR_UNKNOWN;
    const char *name = value->name ? value->name : "";
    if (letter == 'Z') {
        REQUIRE(source == IR_TILE || source == IR_LOGICAL_TILE, "needs a tile, and %%%s is not one",
                name);
    } else if (letter == 'K') {
        REQUIRE(source == IR_LOCK || source == IR_UNKNOWN ||
                    (source >= IR_FUNC && source != IR_CONSTANT),
                "needs a lock, and %%%s is not one", name);
    } else if (letter == 'M' && value->type == &ir_other && op->kind >= IR_FUNC) {
        ir_set(p->ir, op, KEY_name, IR_STRING(ir_op_name(op)));
        op->kind = IR_UNKNOWN; /* it works on what an unknown op made */
    } else if (letter == 'M') {
        REQUIRE(value->type->kind == TYPE_MEMREF, "needs a memref, and %%%s is not one", name);
    }
}

static void check_pairs(struct mlir_parser *p, const struct ir_op *op, const struct ir_attr *list,
                        enum ir_key first, enum ir_key second)
{
    for (uint32_t i = 0; i < ir_count(list); i++) {
        const struct ir_attr *item = &list->items[i];
        if (item->kind == ATTR_LIST &&
            (op->kind == IR_DMA_ENDPOINT || list->key == KEY_dimensionsFromStream))
            check_pairs(p, op, item, first, second);
        else
            REQUIRE(ir_field(item, first) && ir_field(item, second),
                    "needs items like <%s = 1, %s = 1>", ir_key_name(first), ir_key_name(second));
    }
}

static void check_attr(struct mlir_parser *p, const struct ir_op *op, const struct ir_attr *attr)
{
    switch (attr->key) {
    case KEY_dimensions:
    case KEY_dimensionsToStream:
    case KEY_dimensionsFromStream:
        check_pairs(p, op, attr, KEY_size, KEY_stride);
        break;
    case KEY_pad_dimensions:
    case KEY_padDimensions:
        check_pairs(p, op, attr, KEY_const_pad_before, KEY_const_pad_after);
        break;
    case KEY_initValues:
        for (uint32_t i = 0; i < attr->count; i++)
            REQUIRE(attr->items[i].kind == ATTR_DENSE, "needs dense<...> for initial value %u", i);
        break;
    case KEY_depth:
        for (uint32_t i = 0; i < MAX(attr->count, 1); i++)
            REQUIRE((attr->count ? attr->items[i] : *attr).kind == ATTR_INT, "needs %s",
                    "a whole number for its depth");
        break;
    case KEY_packet:
        REQUIRE(attr->kind == ATTR_DICT || op->kind == IR_FIFO, "needs a packet header like %s",
                "<pkt_type = 0, pkt_id = 1>");
        break;
    default:
        break;
    }
}

/* Every exit of the region that is of that kind must hand on `count` values. */
static void check_exits(struct mlir_parser *p, const struct ir_region *region, enum ir_kind kind,
                        unsigned count)
{
    IR_FOR_BLOCKS (block, region) {
        const struct ir_op *op = block->last;
        bool goes_on = op && op->successor_count && region->op->kind == IR_EXECUTE_REGION;
        if (count && kind != IR_RETURN && !goes_on && (!op || op->kind != kind))
            fail_at(p, region->op->origin, "a block of this op does not hand on its %u values",
                    count);
        if (op && op->kind == kind)
            REQUIRE(op->operand_count == count, "should hand on %u values, not %u", count,
                    op->operand_count);
    }
}

static void check_entry(struct mlir_parser *p, const struct ir_op *op, unsigned region,
                        unsigned count)
{
    const struct ir_block *block = op->regions[region].first;
    REQUIRE(block && block->arg_count == count, "needs a body with %u arguments", count);
}

static void check_control_flow(struct mlir_parser *p, const struct ir_op *op)
{
    if (op->kind == IR_WHILE) {
        check_entry(p, op, 0, op->operand_count);
        check_entry(p, op, 1, op->result_count);
        const struct ir_op *last = ir_body(op)->last;
        REQUIRE(last && last->kind == IR_CONDITION, "needs its first region to end in %s",
                "scf.condition");
        check_exits(p, &op->regions[0], IR_CONDITION, op->result_count + 1U);
        check_exits(p, &op->regions[1], IR_YIELD, op->operand_count);
        return;
    }
    REQUIRE(op->kind != IR_FOR || op->operand_count == op->result_count + 3,
            "has %u results, which is not the number of values that it carries", op->result_count);
    for (unsigned i = 0; i < op->region_count; i++) {
        if (op->regions[i].first || op->result_count)
            check_entry(p, op, i, op->kind == IR_FOR ? op->result_count + 1U : 0);
        check_exits(p, &op->regions[i], IR_YIELD, op->result_count);
    }
}

static void check_call(struct mlir_parser *p, const struct ir_op *op)
{
    const char *name = ir_get_string(op, KEY_callee);

    struct ir_op *callee = ir_symbol(p->ir, op, name);
    if (callee && callee->kind == IR_FUNC && ir_body(callee)) {
        REQUIRE(ir_body(callee)->arg_count == op->operand_count, "must give @%s %u arguments", name,
                ir_body(callee)->arg_count);
        if (ir_get_int(callee, KEY_size, -1) != op->result_count) /* once, not for every call */
            check_exits(p, callee->regions, IR_RETURN, op->result_count);
        ir_set_int(p->ir, callee, KEY_size, op->result_count);
    }
}

static void check_memref(struct mlir_parser *p, const struct ir_op *op, const struct ir_type *type)
{
    REQUIRE(type->kind == TYPE_MEMREF, "needs a %s type", "memref");
}

static void check_particulars(struct mlir_parser *p, const struct ir_op *op)
{

    switch (op->kind) {
    case IR_FOR:
    case IR_IF:
    case IR_WHILE:
    case IR_INDEX_SWITCH:
    case IR_EXECUTE_REGION:
        check_control_flow(p, op);
        break;
    case IR_CALL:
        check_call(p, op);
        break;

    case IR_LOAD:
    case IR_STORE: {
        unsigned memref = op->kind == IR_STORE, rank = ir_operand(op, memref)->type->rank;
        REQUIRE(op->operand_count == memref + 1 + rank, "needs %u indices for this memref", rank);
        break;
    }

    case IR_FIFO:
    case IR_POOL:
    case IR_GLOBAL:
        check_memref(p, op, ir_get(op, KEY_elem_type)->type);
        if (ir_get(op, KEY_consumer_type))
            check_memref(p, op, ir_get(op, KEY_consumer_type)->type);
        for (unsigned i = 1; i < op->operand_count; i++)
            check_operand(p, (struct ir_op *)op, 'Z', i);
        break;
    case IR_BUFFER:
    case IR_EXTERNAL_BUFFER:
    case IR_FIFO_ACQUIRE:
    case IR_GET_GLOBAL:
    case IR_ALLOC:
    case IR_SUBVIEW ... IR_MEMREF_CAST:
        for (unsigned i = 0; i < op->result_count; i++)
            check_memref(p, op, op->results[i].type);
        break;
    case IR_MEMCPY_ND:
        REQUIRE(ir_get_count(op, KEY_offsets) == 4 && ir_get_count(op, KEY_sizes) == 4 &&
                    ir_get_count(op, KEY_strides) == 4,
                "needs %d offsets, sizes and strides", 4);
        break;
    case IR_DMA_BD:
        REQUIRE(ir_get_count(op, KEY_sizes) == ir_get_count(op, KEY_strides),
                "has %u sizes but %u strides", ir_get_count(op, KEY_sizes),
                ir_get_count(op, KEY_strides));
        break;
    case IR_DMA_START:
        REQUIRE(ir_get(op, KEY_channel) || ir_get(op, KEY_endpoint), "needs a %s", "channel");
        break;
    case IR_PUSH_QUEUE:
        REQUIRE(ir_get(op, KEY_metadata) || ir_get(op, KEY_channel), "needs a %s", "channel");
        break;
    case IR_REARM_BINDING: {
        unsigned tiles = ir_get_count(op, KEY_channel_dirs);
        REQUIRE(tiles == ir_get_count(op, KEY_channel_indices) &&
                    op->operand_count == tiles + ir_get_count(op, KEY_lock_inits),
                "needs %s", "a direction and an index for each tile, and a value for each lock");
        for (unsigned i = 0; i < op->operand_count; i++)
            check_operand(p, (struct ir_op *)op, i < tiles ? 'Z' : 'K', i);
        break;
    }
    default:
        break;
    }
}

/* Once every name in the op has its meaning, and the op its canonical form. */
void check_uses(struct mlir_parser *p, struct ir_op *op)
{
    const struct op_spec *spec = op->mark;
    for (unsigned i = 0; i < op->successor_count && op->kind != IR_UNKNOWN; i++) {
        const struct ir_successor *successor = &op->successors[i];
        REQUIRE(successor->operand_count == successor->block->arg_count,
                "gives %u values to a block that takes %u", successor->operand_count,
                successor->block->arg_count);
    }
    if (!spec || op->kind == IR_UNKNOWN)
        return;
    for (unsigned i = 0; spec->operands[i] && op->kind != IR_UNKNOWN; i++)
        check_operand(p, op, spec->operands[i], i);
    for (unsigned i = 0; spec->is_aie && i < op->attr_count; i++)
        if (op->attrs[i].kind != ATTR_INT || op->attrs[i].key == KEY_packet)
            check_attr(p, op, &op->attrs[i]);
    check_particulars(p, op);
}
