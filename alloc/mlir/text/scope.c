/* The names of values and blocks. */
#include "alloc/mlir/text/parser.h"

struct name *scan_local_name(struct mlir_parser *p)
{
    struct slice text = scan_name(p);
    return names_intern(p->ir->arena, &p->names, text.text, text.length);
}

struct name *scan_value_name(struct mlir_parser *p)
{
    if (peek(p) != '%')
        fail_expecting(p, "a %name");
    return scan_local_name(p);
}

static struct name_binding *bind(struct mlir_parser *p, struct name *name)
{
    struct name_binding *binding = p->spare_bindings;
    if (binding)
        p->spare_bindings = binding->older;
    else
        binding = ARENA_NEW(&p->scratch, struct name_binding);
    *binding = (struct name_binding){name, name->meaning, p->bindings, .region = p->region};
    name->meaning = p->bindings = binding;
    return binding;
}

static struct early_use *use_early(struct mlir_parser *p, struct name *name, struct cursor where)
{
    struct early_use *use = ARENA_NEW(&p->scratch, struct early_use);
    *use = (struct early_use){name, ARENA_NEW(p->ir->arena, struct ir_value), .region = p->region,
                              .where = where};
    ir_init_value(p->ir, use->value, &ir_other);
    use->value->name = name->text + 1;
    PUSH(p, early_uses, use);
    return use;
}

static struct ir_value *pick_result(struct mlir_parser *p, const struct name_binding *binding,
                                    int64_t number, struct cursor where)
{
    if (number < 0 || number >= binding->count)
        fail_at(p, origin_at(p, where), "%s has no result #%" PRId64, binding->name->text, number);
    return &binding->values[number];
}

/* After the name; takes the #1 that may follow it. */
struct ir_value *use_name(struct mlir_parser *p, struct name *name, struct cursor where)
{
    int64_t number = 0;
    if (peek(p) == '#' && is_digit(p->cursor.at[1])) {
        advance(p, 1);
        number = scan_integer(p);
    }
    if (name->meaning)
        return pick_result(p, name->meaning, number, where);
    struct name *waiting = names_intern(&p->scratch, &p->early_names, name->text, name->length);
    struct early_use *use = use_early(p, name, where);
    use->number = (uint32_t)MIN((uint64_t)number, UINT32_MAX);
    use->next = waiting->meaning;
    waiting->meaning = use;
    return use->value;
}

struct ir_value *parse_value(struct mlir_parser *p)
{
    struct cursor where = p->cursor;
    if (peek(p) != '%')
        fail_expecting(p, "a %value");
    return use_name(p, scan_local_name(p), where);
}

/* A lock or buffer named by its symbol. Until it is looked up it has a name and no definition. */
struct ir_value *parse_symbol_use(struct mlir_parser *p)
{
    struct ir_value *value = ARENA_NEW(p->ir->arena, struct ir_value);
    ir_init_value(p->ir, value, &ir_other);
    value->name = scan_symbol(p);
    return value;
}

void parse_values(struct mlir_parser *p)
{
    while (peek(p) == '%') {
        PUSH(p, operands, parse_value(p));
        struct cursor end = p->cursor;
        if (!accept(p, ',') || peek(p) != '%') {
            p->cursor = end;
            break;
        }
    }
}

/* Blocks need not be written in the order in which they run, so a later one may define a value. */
static void satisfy_early_uses(struct mlir_parser *p, const struct name_binding *binding)
{
    struct name *waiting = names_find(&p->early_names, binding->name->text, binding->name->length);
    while (waiting && waiting->meaning && p->block->index > 0) {
        struct early_use *use = waiting->meaning;
        if (use->region < p->region)
            break;
        use->value->replacement = pick_result(p, binding, use->number, use->where);
        waiting->meaning = use->next;
    }
}

void define_values(struct mlir_parser *p, struct name *name, struct ir_value *values,
                   uint32_t count, const struct origin *origin)
{
    const struct name_binding *old = name->meaning;
    if (old && old->region == p->region)
        fail_at(p, origin ? origin : origin_at(p, p->cursor), "%s is defined twice", name->text);
    struct name_binding *binding = bind(p, name);
    binding->values = values;
    binding->count = count;
    for (uint32_t i = 0; i < count; i++)
        values[i].name = name->text + 1;
    if (p->early_uses.count)
        satisfy_early_uses(p, binding);
}

/* The block is loose until its label is defined. */
struct ir_block *parse_label(struct mlir_parser *p)
{
    struct cursor where = p->cursor;
    if (peek(p) != '^')
        fail_expecting(p, "a ^block");
    struct name *name = scan_local_name(p);
    struct name_binding *binding = name->meaning;
    if (!binding || binding->region != p->region) {
        binding = bind(p, name);
        binding->block = ARENA_NEW(ir_op_arena(p->ir), struct ir_block);
        binding->first_use = where;
    }
    return binding->block;
}

void parse_successor(struct mlir_parser *p)
{
    struct ir_successor successor = {.block = parse_label(p)};
    if (accept(p, '(')) {
        struct draft list = {.operands = p->operands.count, .types = p->types.count};
        do
            PARSE_FORMAT(p, &list, "WU", 0);
        while (accept(p, ','));
        expect(p, ')');
        successor.operand_count = (uint32_t)(p->operands.count - list.operands);
        successor.operands = ARENA_ARRAY(p->ir->arena, struct ir_value *, successor.operand_count);
        for (uint32_t i = 0; i < successor.operand_count; i++)
            successor.operands[i] = p->operands.items[list.operands + i];
        p->operands.count = list.operands;
        p->types.count = list.types;
    }
    PUSH(p, successors, successor);
}

void close_scope(struct mlir_parser *p, const struct name_binding *outer)
{
    while (p->bindings != outer) {
        struct name_binding *binding = p->bindings;
        if (binding->block && !binding->block->region)
            fail_at(p, origin_at(p, binding->first_use), "there is no block %s here",
                    binding->name->text);
        binding->name->meaning = binding->shadowed;
        p->bindings = binding->older;
        binding->older = p->spare_bindings;
        p->spare_bindings = binding;
    }
}

static bool depends_on_itself(struct ir_value *value, unsigned depth)
{
    if (value->is_acyclic || !value->op)
        return false;
    if (depth == 10 * MAX_NESTING)
        return true;
    value->is_acyclic = !ANY_BELOW(i, value->op->operand_count,
                                   depends_on_itself(ir_operand(value->op, i), depth + 1));
    return !value->is_acyclic;
}

void check_early_uses(struct mlir_parser *p)
{
    VEC_FOR (item, p->early_uses) {
        const struct early_use *use = *item;
        if (!use->value->replacement || depends_on_itself(ir_resolve(use->value), 0))
            fail_at(p, origin_at(p, use->where), "%s is not defined at this point",
                    use->name->text);
    }
}
