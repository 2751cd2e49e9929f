/* Creating, linking, walking and reporting on ops. */
#include "alloc/mlir/ir.h"

#include <string.h>

const struct ir_type ir_other = {.kind = TYPE_OTHER};
const struct ir_type ir_index = {.kind = TYPE_INDEX, .bits = 64};
const struct ir_type ir_i1 = {.kind = TYPE_INTEGER, .bits = 1};
const struct ir_type ir_i32 = {.kind = TYPE_INTEGER, .bits = 32};
const struct ir_type ir_i64 = {.kind = TYPE_INTEGER, .bits = 64};

struct ir_op *ir_ancestor(const struct ir_op *op, enum ir_kind kind)
{
    struct ir_op *parent = ir_parent(op);
    while (parent && parent->kind != kind)
        parent = ir_parent(parent);
    return parent;
}

struct ir_op *ir_within(const struct ir_block *block, const struct ir_op *op)
{
    while (op && op->block != block)
        op = ir_parent(op);
    return (struct ir_op *)op;
}

bool ir_is_inside(const struct ir_op *op, const struct ir_op *ancestor)
{
    while (op && op != ancestor)
        op = ir_parent(op);
    return op != NULL;
}

struct ir_op *ir_next_of(struct ir_op *from, enum ir_kind kind)
{
    while (from && from->kind != kind)
        from = from->next;
    return from;
}

/* The first op in `block` or after it, in that region or a later one of the same op. */
static struct ir_op *first_op_from(const struct ir_region *region, const struct ir_block *block)
{
    const struct ir_region *end = region->op->regions + region->op->region_count;
    for (;;) {
        for (; block; block = block->next)
            if (block->first)
                return block->first;
        if (++region == end)
            return NULL;
        block = region->first;
    }
}

struct ir_op *ir_walk(const struct ir_op *root, const struct ir_op *op)
{
    ir_look_ahead(op);
    struct ir_op *next = op->region_count ? first_op_from(op->regions, op->regions->first) : NULL;
    for (; !next && op != root; op = op->block->region->op)
        next = op->next ? op->next : first_op_from(op->block->region, op->block->next);
    return next;
}

const char *ir_op_name(const struct ir_op *op)
{
#define OP_NAME(id, name) name,
    static const char *const names[] = {IR_OPS(OP_NAME)};
    return op->kind == IR_UNKNOWN ? ir_get_string(op, KEY_name) : names[op->kind];
}

bool ir_has_prefix(const struct ir_op *op, const char *const *prefixes)
{
    return *prefixes &&
           (g_str_has_prefix(ir_op_name(op), *prefixes) || ir_has_prefix(op, prefixes + 1));
}

bool ir_tile(struct ir_value *value, struct tile *tile)
{
    const struct ir_op *op = ir_resolve(value)->op;
    if (op && (op->kind == IR_BUFFER || op->kind == IR_LOCK || op->kind == IR_CORE))
        op = ir_operand(op, 0)->op;
    if (!op || (op->kind != IR_TILE && op->kind != IR_LOGICAL_TILE))
        return false;
    int64_t col = ir_get_int(op, KEY_col, -1), row = ir_get_int(op, KEY_row, -1);
    if (col < 0 || row < 0 || col > UINT8_MAX || row > UINT8_MAX)
        return false;
    *tile = (struct tile){(uint8_t)col, (uint8_t)row};
    return true;
}

struct tile ir_op_tile(const struct ir_op *op)
{
    struct tile tile = {0};
    ir_tile(op->operands[0], &tile);
    return tile;
}

bool ir_type_equal(const struct ir_type *a, const struct ir_type *b)
{
    return a->kind == b->kind && a->bits == b->bits && a->is_unsigned == b->is_unsigned &&
           a->rank == b->rank && ALL_BELOW(i, a->rank, a->shape[i] == b->shape[i]) &&
           (!a->element || ir_type_equal(a->element, b->element));
}

bool is_float(const struct ir_type *type)
{
    return type->kind == TYPE_BFLOAT ||
           (type->kind == TYPE_FLOAT && (type->bits == 16 || type->bits == 32 || type->bits == 64));
}

unsigned scalar_bits(const struct ir_type *type)
{
    bool is_number = type->kind == TYPE_INDEX || type->kind == TYPE_INTEGER || is_float(type);
    return is_number && type->bits <= 64 ? type->bits : 0;
}

struct element_type ir_element_type(const struct ir_type *type)
{
    struct element_type element = {ELEMENT_OPAQUE, (uint16_t)MAX(type->bits / 8, 1)};
    if (type->kind == TYPE_FLOAT || type->kind == TYPE_BFLOAT)
        element.kind = type->kind == TYPE_FLOAT ? ELEMENT_FLOAT : ELEMENT_BFLOAT;
    else if (type->kind == TYPE_INTEGER && type->bits % 8 == 0)
        element.kind = type->is_unsigned ? ELEMENT_UNSIGNED : ELEMENT_INTEGER;
    return element;
}

uint64_t ir_type_bytes(const struct ir_type *type)
{
    int64_t elements = type->element ? type->elements : 1;
    return elements == IR_DYNAMIC ? 0 : (uint64_t)elements * ir_stored_bits(type) / 8;
}

void ir_init_value(struct ir *ir, struct ir_value *value, const struct ir_type *type)
{
    value->type = type;
    value->id = ir->value_count++;
}

struct ir_op *ir_create(struct ir *ir, enum ir_kind kind, const struct origin *origin,
                        unsigned operands, unsigned results, unsigned regions)
{
    struct ir_op *op = arena_alloc(ir_op_arena(ir), sizeof *op + operands * sizeof *op->operands +
                                                        results * sizeof *op->results +
                                                        regions * sizeof *op->regions);
    op->kind = kind;
    if (kind < IR_KIND_COUNT) /* the parser has passing kinds of its own */
        ir->created[kind]++;
    op->origin = origin;
    op->operand_count = (uint16_t)operands;
    op->result_count = (uint16_t)results;
    op->region_count = (uint16_t)regions;
    op->operands = (struct ir_value **)(op + 1);
    op->results = (struct ir_value *)(op->operands + operands);
    op->regions = (struct ir_region *)(op->results + results);
    for (unsigned i = 0; i < results; i++) {
        op->results[i].op = op;
        ir_init_value(ir, &op->results[i], &ir_index);
    }
    for (unsigned i = 0; i < regions; i++)
        op->regions[i].op = op;
    return op;
}

struct ir_op *ir_create_on(struct ir *ir, enum ir_kind kind, const struct origin *origin,
                           unsigned results, struct ir_value *const *operands)
{
    unsigned count = 0;
    while (operands[count])
        count++;
    struct ir_op *op = ir_create(ir, kind, origin, count, results, 0);
    memcpy((void *)op->operands, (const void *)operands, count * sizeof *operands);
    return op;
}

size_t ir_created(const struct ir *ir, enum ir_kind first, enum ir_kind last)
{
    size_t count = 0;
    while (first <= last)
        count += ir->created[first++];
    return count;
}

struct ir_op *ir_copy(struct ir *ir, const struct ir_op *op)
{
    struct ir_op *copy =
        ir_create(ir, op->kind, op->origin, op->operand_count, 0, op->region_count);
    for (unsigned i = 0; i < op->operand_count; i++)
        copy->operands[i] = op->operands[i];
    for (unsigned i = 0; i < op->attr_count; i++)
        ir_set(ir, copy, op->attrs[i].key, op->attrs[i]);
    return copy;
}

struct ir_op *ir_constant(struct ir *ir, const struct origin *origin, const struct ir_type *type,
                          int64_t number)
{
    struct ir_op *op = ir_create(ir, IR_CONSTANT, origin, 0, 1, 0);
    op->results->type = type;
    ir_set_int(ir, op, KEY_value, ir_wrap(type, number));
    return op;
}

struct ir_value *ir_tile_value(struct ir *ir, struct ir_op *device, struct tile tile)
{
    struct tile found;
    IR_FOR_KIND (op, device, IR_TILE)
        if (ir_tile(op->results, &found) && tile_equal(found, tile))
            return op->results;
    struct ir_op *op = ir_prepend(ir_body(device), ir_create(ir, IR_TILE, device->origin, 0, 1, 0));
    ir_set_int(ir, op, KEY_col, tile.col);
    ir_set_int(ir, op, KEY_row, tile.row);
    return op->results;
}

void ir_link_block(struct ir_region *region, struct ir_block *block)
{
    block->region = region;
    block->next = NULL;
    block->index = region->last ? region->last->index + 1 : 0;
    *(region->last ? &region->last->next : &region->first) = block;
    region->last = block;
}

struct ir_block *ir_add_block(struct ir *ir, struct ir_region *region, unsigned args)
{
    struct ir_block *block =
        arena_alloc(ir_op_arena(ir), sizeof *block + args * sizeof *block->args);
    block->args = (struct ir_value *)(block + 1);
    block->arg_count = args;
    for (unsigned i = 0; i < args; i++) {
        block->args[i].block = block;
        ir_init_value(ir, &block->args[i], &ir_index);
    }
    ir_link_block(region, block);
    return block;
}

void ir_add_successor(struct ir *ir, struct ir_op *op, struct ir_block *block)
{
    struct ir_successor *grown =
        ARENA_ARRAY(ir->arena, struct ir_successor, op->successor_count + 1U);
    for (unsigned i = 0; i < op->successor_count; i++)
        grown[i] = op->successors[i];
    grown[op->successor_count++].block = block;
    op->successors = grown;
}

static struct ir_op *link_op(struct ir_block *block, struct ir_op *prev, struct ir_op *op,
                             struct ir_op *next)
{
    op->block = block;
    op->prev = prev;
    op->next = next;
    *(prev ? &prev->next : &block->first) = op;
    *(next ? &next->prev : &block->last) = op;
    return op;
}

struct ir_op *ir_append(struct ir_block *block, struct ir_op *op)
{
    return link_op(block, block->last, op, NULL);
}

struct ir_op *ir_prepend(struct ir_block *block, struct ir_op *op)
{
    return link_op(block, NULL, op, block->first);
}

struct ir_op *ir_insert_before(struct ir_op *anchor, struct ir_op *op)
{
    return link_op(anchor->block, anchor->prev, op, anchor);
}

struct ir_op *ir_insert_after(struct ir_op *anchor, struct ir_op *op)
{
    return link_op(anchor->block, anchor, op, anchor->next);
}

void ir_erase(struct ir_op *op)
{
    *(op->prev ? &op->prev->next : &op->block->first) = op->next;
    *(op->next ? &op->next->prev : &op->block->last) = op->prev;
    op->block = NULL;
    op->prev = op->next = NULL;
}

bool ir_note(struct ir *ir, const struct ir_op *op, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    finding_note(ir->findings, ir_latest_finding(ir), op->origin, "%s",
                 arena_vprintf(ir->arena, format, args));
    va_end(args);
    return false;
}

struct ir_value *build_constant(struct op_builder at, const struct ir_type *type, int64_t number)
{
    return ir_insert_before(at.next, ir_constant(at.ir, at.next->origin, type, number))->results;
}

struct ir_value *build_value(struct op_builder at, enum ir_kind kind, const struct ir_type *type,
                             struct ir_value *first, struct ir_value *second)
{
    struct ir_op *op = IR_MAKE(at.ir, kind, at.next->origin, 1, first, second);
    op->results->type = type;
    return ir_insert_before(at.next, op)->results;
}
