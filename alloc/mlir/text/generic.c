/* The generic form: "name"(operands)[successors] <{properties}> (regions) {attributes} : type. */
#include "alloc/mlir/text/parser.h"
#include "model/ports.h"

/* clang-format off */
static const struct {
    uint16_t kind, from, to;
} renamings[] = {
    {IR_MODULE, KEY_sym_name, KEY_name},
    {IR_MASTERSET, KEY_dest_bundle, KEY_bundle}, {IR_MASTERSET, KEY_dest_channel, KEY_channel},
    {IR_PACKET_RULES, KEY_source_bundle, KEY_bundle}, {IR_PACKET_RULES, KEY_source_channel, KEY_channel},
    {IR_SHIM_ALLOCATION, KEY_channelIndex, KEY_channel}, {IR_DMA_START, KEY_channelIndex, KEY_channel},
    {IR_CONFIGURE_TASK_FOR, KEY_alloc, KEY_symbol},
    {IR_START_CHAIN, KEY_symbol, KEY_callee},
    {IR_START_CHAIN_FOR, KEY_symbol, KEY_callee}, {IR_START_CHAIN_FOR, KEY_alloc, KEY_symbol},
    {IR_GLOBAL, KEY_type, KEY_elem_type}, {IR_PARAMETER, KEY_type, KEY_elem_type},
    {IR_GET_GLOBAL, KEY_name, KEY_symbol}, {IR_READ_PARAMETER, KEY_name, KEY_symbol},
};
/* clang-format on */

/* The operands that are still to be given a meaning. */
struct surplus {
    struct mlir_parser *p;
    struct draft *draft;
    size_t next;
};

static struct ir_value *take(struct surplus *surplus)
{
    if (surplus->next >= surplus->p->operands.count)
        fail_at(surplus->p, surplus->draft->origin, "%s has fewer operands than its attributes say",
                surplus->draft->spec->name);
    return surplus->p->operands.items[surplus->next++];
}

static int64_t segment(const struct surplus *surplus, enum ir_key key, size_t index)
{
    return ir_item_int(draft_attr(surplus->p, surplus->draft, key), index, 0);
}

static void take_number(struct surplus *surplus, enum ir_key key)
{
    push_attr(surplus->p, key, IR_VALUE(take(surplus)));
}

/* In a list of sizes or strides, a mark stands for each item that is an operand. */
static void take_marked(struct surplus *surplus, enum ir_key key)
{
    struct ir_attr *list = draft_attr(surplus->p, surplus->draft, key);
    for (uint32_t i = 0; i < ir_count(list); i++)
        if (list->items[i].kind == ATTR_INT && list->items[i].integer == IR_DYNAMIC)
            list->items[i] = IR_VALUE(take(surplus));
}

static void take_successor_operands(struct surplus *surplus, size_t index, int64_t count)
{
    struct mlir_parser *p = surplus->p;
    struct ir_successor *successor = &p->successors.items[surplus->draft->successors + index];
    successor->operands =
        ARENA_ARRAY(p->ir->arena, struct ir_value *, MIN((size_t)count, p->operands.count));
    while (successor->operand_count < count) {
        struct ir_value *value = take(surplus);
        successor->operands[successor->operand_count++] = value;
    }
}

static void take_branch_operands(struct surplus *surplus)
{
    struct mlir_parser *p = surplus->p;
    unsigned kind = surplus->draft->spec->kind;
    for (size_t i = 0; i < p->successors.count - surplus->draft->successors; i++)
        take_successor_operands(surplus, i,
                                kind == IR_BR ? (int64_t)(p->operands.count - surplus->next)
                                : kind == IR_SWITCH && i > 0
                                    ? segment(surplus, KEY_case_operand_segments, i - 1)
                                    : segment(surplus, KEY_operandSegmentSizes, i + 1));
}

static void take_numbers(struct surplus *surplus)
{
    struct mlir_parser *p = surplus->p;
    const struct op_spec *spec = surplus->draft->spec;
    bool is_segmented = draft_attr(p, surplus->draft, KEY_operandSegmentSizes);
    /* Its operands come in the other order than its custom form has them. */
    if (spec->kind == IR_PUSH_QUEUE && p->operands.count - surplus->next == 2) {
        take_number(surplus, KEY_repeat_count);
        take_number(surplus, KEY_bd_id);
    }
    for (size_t i = 0; i < spec->number_count && surplus->next < p->operands.count; i++)
        if (!is_segmented || segment(surplus, KEY_operandSegmentSizes, spec->operand_count + i))
            take_number(surplus, spec->numbers[i]);
    if (spec->kind != IR_BLOCKWRITE_VALUES)
        return;
    size_t first = p->attrs.count;
    while (surplus->next < p->operands.count)
        take_number(surplus, KEY_NONE);
    push_attr(p, KEY_values, pop_items(p, first, ATTR_LIST));
}

static void take_bd_operands(struct surplus *surplus)
{
    if (segment(surplus, KEY_operandSegmentSizes, 1))
        take_number(surplus, KEY_offset);
    if (segment(surplus, KEY_operandSegmentSizes, 2))
        take_number(surplus, KEY_len);
    take_marked(surplus, KEY_sizes);
    take_marked(surplus, KEY_strides);
    if (segment(surplus, KEY_operandSegmentSizes, 5))
        take_number(surplus, KEY_bd_id_val);
}

/* Makes attributes and successor operands of the operands that are such in the canonical form. */
static void distribute_operands(struct mlir_parser *p, struct draft *draft)
{
    const struct op_spec *spec = draft->spec;
    size_t kept = draft->operands + spec->operand_count;
    struct surplus surplus = {p, draft, kept};
    if (spec->is_variadic || p->operands.count < kept)
        return;
    if (spec->kind == IR_DMA_BD) {
        take_bd_operands(&surplus);
    } else if (spec->successors) {
        take_branch_operands(&surplus);
    } else if (spec->kind == IR_MEMREF_CAST || spec->kind == IR_FLOW ||
               spec->kind == IR_PACKET_FLOW) {
        surplus.next = p->operands.count; /* sizes, or the tiles that a route is to pass */
    } else {
        take_marked(&surplus, KEY_offsets);
        take_marked(&surplus, KEY_sizes);
        take_marked(&surplus, KEY_strides);
        take_numbers(&surplus);
    }
    if (surplus.next == p->operands.count)
        p->operands.count = kept;
}

/* cf.switch keeps its cases in a dense vector. */
static void list_cases(struct mlir_parser *p, const struct draft *draft)
{
    size_t count = p->successors.count - draft->successors;
    struct ir_attr list = ir_list(p->ir, count ? count - 1 : 0);
    const struct ir_attr *cases = draft_attr(p, draft, KEY_cases);
    if (list.count && (!cases || cases->kind != ATTR_DENSE || !cases->dense->size))
        return;
    for (uint32_t i = 0; i < list.count; i++) {
        const struct ir_dense *dense = cases->dense;
        size_t width = MIN(dense->is_splat ? dense->size : dense->size / list.count, 8);
        int64_t number = 0;
        memcpy(&number, dense->bytes + (dense->is_splat ? 0 : i * width), width);
        list.items[i] = IR_INT(ir_wrap(&(struct ir_type){.bits = (uint32_t)width * 8}, number));
    }
    push_attr(p, KEY_cases, list);
}

/* The custom form of a trace's setting has these as a list of items. */
static void list_trace_items(struct mlir_parser *p, const struct draft *draft)
{

    const uint16_t listed[] = {
        KEY_slot,  KEY_mode,   KEY_eventA,
        KEY_logic, KEY_eventB, draft->spec->kind == IR_TRACE_EVENT ? KEY_event : KEY_NONE};
    struct ir_attr items = ir_list(p->ir, G_N_ELEMENTS(listed));
    items.count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(listed) && listed[i] != KEY_NONE; i++)
        if (draft_attr(p, draft, listed[i]))
            items.items[items.count++] = *draft_attr(p, draft, listed[i]);
    push_attr(p, KEY_items, items);
}

static void conform_attrs(struct mlir_parser *p, const struct draft *draft, struct cursor start)
{
    unsigned kind = draft->spec->kind;
    for (size_t i = draft->attrs; i < p->attrs.count; i++) {
        enum ir_key key = p->attrs.items[i].key;
        for (size_t j = 0; j < G_N_ELEMENTS(renamings); j++)
            if (renamings[j].kind == kind && renamings[j].from == p->attrs.items[i].key)
                key = renamings[j].to;
        if (kind != IR_CONSTANT && (kind < IR_TRACE_MODE || kind > IR_TRACE_HOST_CONFIG))
            p->attrs.items[i] = conform_attr(p, start, key, p->attrs.items[i]);
        p->attrs.items[i].key = (uint16_t)key;
    }
}

void parse_generic(struct mlir_parser *p, struct draft *draft)
{
    struct cursor start = p->cursor;
    PARSE_FORMAT(p, draft, "(W)", 0);
    if (accept(p, '['))
        while (!accept(p, ']'))
            PARSE_FORMAT(p, draft, "B{,}", 0);
    if (accept(p, '<')) {
        parse_dictionary(p, false);
        expect(p, '>');
    }
    if (accept(p, '('))
        while (!accept(p, ')'))
            PARSE_FORMAT(p, draft, "G{,}", 0);
    if (peek(p) == '{')
        parse_dictionary(p, false);
    PARSE_FORMAT(p, draft, "U", 0);
    if (draft->spec->kind == IR_UNKNOWN)
        return;
    conform_attrs(p, draft, start);
    if (draft->spec->kind > IR_TRACE && draft->spec->kind < IR_TRACE_HOST_CONFIG)
        list_trace_items(p, draft);
    if (draft->spec->kind == IR_FIFO_ACQUIRE && !draft_attr(p, draft, KEY_size))
        push_attr(p, KEY_size, IR_INT((int64_t)(p->types.count - draft->types)));
    if (draft->spec->kind == IR_SWITCH)
        list_cases(p, draft);
    distribute_operands(p, draft);
}
