/* Rewrites older spellings and shorthand into the one form that each op has in ops.h. */
#include "alloc/mlir/text/rewrites.h"

static struct ir_value *named_value(struct mlir_parser *p, const struct ir_op *user,
                                    const char *name)
{
    struct ir_op *op = ir_symbol(p->ir, user, name);
    if (!op || (op->kind != IR_LOCK && op->kind != IR_BUFFER && op->kind != IR_EXTERNAL_BUFFER))
        fail_at(p, user->origin, "there is no lock or buffer @%s", name);
    return op->results;
}

static void name_device(struct mlir_parser *p, struct ir_op *op)
{
    /* By the numbers of the generic form. */
    static const char *const words[] = {"",          "xcvc1902",  "xcve2302",  "xcve2802",
                                        "npu1",      "npu1_1col", "npu1_2col", "npu1_3col",
                                        "npu2",      "npu2_1col", "npu2_2col", "npu2_3col",
                                        "npu2_4col", "npu2_5col", "npu2_6col", "npu2_7col"};
    uint64_t number = (uint64_t)ir_get_int(op, KEY_device, 0);
    const char *word = ir_get_string(op, KEY_device);
    if (!word)
        word = words[number < G_N_ELEMENTS(words) ? number : 0];
    ir_set(p->ir, op, KEY_device, IR_STRING(strcmp(word, "npu4") == 0 ? "npu2" : word));
    default_attr(p, op, KEY_sym_name, IR_STRING("main"));
}

static bool holds_instructions(const struct ir_op *function)
{
    return IR_ANY_WITHIN(op, function, op->kind > IR_SEQUENCE && op->kind <= IR_RUN) ||
           (ir_body(function) && g_strcmp0(ir_sym_name(function), "sequence") == 0);
}

/* Before there was an op for it, a sequence was a function. */
static void find_sequence_functions(struct ir_op *device)
{
    if (!ir_first(ir_body(device), IR_SEQUENCE))
        IR_FOR_KIND (op, device, IR_FUNC)
            if (holds_instructions(op))
                op->kind = IR_SEQUENCE;
}

static void hoist(struct ir_op *op, const struct ir_op *container)
{
    if (container && ir_parent(op) != container)
        move_before(ir_within(ir_body(container), op), op);
}

enum ending { ENDS_BARE, AS_WRITTEN, ENDS_IN_END, ENDS_IN_YIELD };

static const uint8_t endings[RAW_KIND_END] = {
    [IR_UNKNOWN] = AS_WRITTEN,
    [IR_FUNC] = AS_WRITTEN,
    [IR_CORE] = ENDS_IN_END,
    [IR_MEM... IR_SHIM_DMA] = ENDS_IN_END,
    [IR_CONFIGURE_TASK... IR_CONFIGURE_TASK_FOR] = ENDS_IN_END,
    [IR_BD_CHAIN] = ENDS_IN_END,
    [IR_FOR... IR_EXECUTE_REGION] = ENDS_IN_YIELD,
};

static void complete_regions(struct mlir_parser *p, struct ir_op *op)
{
    enum ending ending = endings[op->kind];
    bool is_one_block =
        ending != ENDS_IN_END && op->kind != IR_EXECUTE_REGION && op->kind != IR_SEQUENCE;
    for (unsigned i = 0; i < op->region_count && ending != AS_WRITTEN; i++) {
        struct ir_region *region = &op->regions[i];
        if (!region->first && (op->kind != IR_IF || i == 0))
            ir_add_block(p->ir, region, 0);
        if (is_one_block && region->first != region->last)
            fail_at(p, op->origin, "the body of this op must be one block");
        IR_FOR_BLOCKS (block, region) {
            if (ending == ENDS_BARE && is_terminated(block) &&
                (is_one_block || !block->last->successor_count))
                ir_erase(block->last);
            else if (ending != ENDS_BARE && !is_terminated(block) && (block->first || !block->next))
                add_op(p, block, ending == ENDS_IN_END ? IR_END : IR_YIELD, op);
        }
    }
}

static void rewrite(struct mlir_parser *p, struct ir_op *op)
{
    const struct ir_attr *attr;
    switch (op->kind) {
    case IR_DEVICE:
        name_device(p, op);
        find_sequence_functions(op);
        break;
    case IR_USE_LOCK:
        default_attr(p, op, KEY_value, IR_INT(1));
        break;
    case IR_DMA_BD:
        split_dimensions(p, op);
        break;
    case IR_SHIM_ALLOCATION:
        place_allocation(p, op);
        break;
    case IR_FIFO:
        if ((attr = ir_get(op, KEY_memtile_repeat)) && attr->integer > 0 &&
            attr->integer < INT32_MAX)
            default_attr(p, op, KEY_repeat_count, IR_INT(attr->integer + 1));
        break;
    case IR_POOL:
        list_segments_as_ops(p, op);
        break;
    case IR_CORE_ENDPOINT:
    case IR_DMA_ENDPOINT:
        number_segments(p, op);
        break;
    case IR_ROUTE:
        spell_out_packet(p, op);
        break;
    case IR_SEQUENCE:
        default_attr(p, op, KEY_sym_name, IR_STRING("sequence"));
        break;
    case IR_START_CHAIN: /* the tile is written last */
        for (unsigned i = op->operand_count - 1U; i > 0; i--) {
            struct ir_value *tile = op->operands[i];
            op->operands[i] = op->operands[i - 1];
            op->operands[i - 1] = tile;
        }
        break;
    case IR_MEMCPY_ND: /* the innermost stride used to be implied */
        if ((attr = ir_get(op, KEY_strides)) && attr->count == 3) {
            struct ir_attr strides = ir_list(p->ir, 4);
            memcpy(strides.items, attr->items, 3 * sizeof *strides.items);
            strides.items[3] = IR_INT(1);
            ir_set(p->ir, op, KEY_strides, strides);
        }
        break;
    case IR_CONSTANT:
        if ((attr = ir_get(op, KEY_value)) && attr->kind == ATTR_INT)
            ir_set_int(p->ir, op, KEY_value, ir_wrap(op->results->type, attr->integer));
        break;
    case IR_BUFFER:
    case IR_GLOBAL:
        if ((attr = ir_get(op, KEY_initial_value)) && attr->kind != ATTR_DENSE)
            ir_unset(op, KEY_initial_value);
        break;
    default:
        break;
    }
}

/* Puts ops of the canonical form, or nothing, in the place of one that has none. */
static void dissolve(struct mlir_parser *p, struct ir_op *op)
{
    switch ((unsigned)op->kind) {
    case RAW_BD_PACKET:
        fold_packet(p, op);
        break;
    case RAW_GET_BUFFER:
        ir_replace(op->results, named_value(p, op, ir_get_string(op, KEY_symbol)));
        break;
    case RAW_ACCESS:
        resolve_access(p, op);
        break;
    case RAW_MULTICAST:
        expand_multicast(p, op);
        break;
    case RAW_BROADCAST:
        expand_broadcast(p, op);
        break;
    case RAW_AFFINE_APPLY ... RAW_AFFINE_MAX:
        ir_replace(op->results, op->operands[0]);
        break;
    case IR_MODULE:
        while (ir_body(op)->last) {
            struct ir_op *inner = ir_body(op)->last;
            ir_erase(inner);
            ir_insert_after(op, inner);
        }
        break;
    default:
        fail_at(p, op->origin, "%s cannot stand here", ((const struct op_spec *)op->mark)->name);
    }
}

static void normalize_block(struct mlir_parser *p, struct ir_block *block);

static void normalize_op(struct mlir_parser *p, struct ir_op *op)
{
    for (unsigned i = 0; i < op->operand_count; i++) {
        op->operands[i] = ir_operand(op, i);
        if (!op->operands[i]->op && !op->operands[i]->block)
            op->operands[i] = named_value(p, op, op->operands[i]->name);
    }
    if (op->kind >= IR_MEM && op->kind <= IR_SHIM_DMA && ir_body(op))
        expand_dmas(p, op);
    if (op->region_count)
        complete_regions(p, op);
    if (op->kind == IR_MODULE || op->kind >= IR_KIND_COUNT) {
        dissolve(p, op);
        return;
    }
    rewrite(p, op);
    check_uses(p, op);
    op->mark = NULL;
    for (unsigned i = 0; i < op->region_count; i++)
        IR_FOR_BLOCKS (block, &op->regions[i])
            normalize_block(p, block);
    if (op->kind == IR_FOR && ir_get(op, KEY_unsignedCmp))
        count_with_sign(p, op);
    else if (op->kind == IR_PACKET_FLOW && ir_get(op, KEY_mask))
        expand_mask(p, op);
}

static void normalize_block(struct mlir_parser *p, struct ir_block *block)
{
    for (struct ir_op *op = block->first, *next; op; op = next) {
        ir_look_ahead(op);
        normalize_op(p, op);
        next = op->next;
        if (op->kind == IR_MODULE || op->kind >= IR_KIND_COUNT)
            ir_erase(op);
        else if (op->kind == IR_DEVICE)
            hoist(op, p->ir->module);
        else if (op->kind >= IR_TILE && op->kind <= IR_LOCK)
            hoist(op, ir_ancestor(op, IR_DEVICE));
    }
}

void normalize(struct mlir_parser *p)
{
    normalize_block(p, ir_body(p->ir->module));
}
