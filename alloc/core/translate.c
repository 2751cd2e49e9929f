#include "alloc/core/translate.h"

enum { DEPTH_LIMIT = 256, VARIABLE_LIMIT = 256 };
enum { MASK_DEPTH = 5 }; /* ops: a comparison, a cast, and an index of two dimensions */

struct core_node *constant(struct translator *t, int64_t number)
{
    return node_constant(t->graph, number);
}

struct core_node *append(struct translator *t, struct core_node node)
{
    node.origin = t->op->origin;
    return node_append(t->graph, t->block, node);
}

struct core_node *calculate(struct translator *t, struct core_node node)
{
    node.origin = t->op->origin;
    return node_calculate(t->graph, t->block, node);
}

struct core_node *wide(struct translator *t, enum core_op op, struct core_node *a,
                       struct core_node *b)
{
    return node_wide(t->graph, t->block, op, a, b);
}

void charge_ops(struct translator *t)
{
    if (!t->uncharged_ops)
        return;
    struct core_node *amount = constant(t, t->uncharged_ops * CHARGE_UNIT);
    append(t, (struct core_node){DO_CHARGE, .mode = t->has_guessed_op ? CHARGE_GUESS : 0,
                                 .in = {amount, amount}, .number = SCALAR_OPS});
    t->has_guessed_op = false;
    t->uncharged_ops = 0;
}

void act(struct translator *t, struct core_node action)
{
    charge_ops(t);
    append(t, action);
    struct block *next = block_create(t->graph);
    /* What follows an end is still translated, into blocks that nothing leads to. */
    if (action.op < DO_END)
        t->block->to[0] = next;
    t->block = next;
}

void stop(struct translator *t, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    act(t, (struct core_node){DO_STOP, .text = arena_vprintf(t->ir->arena, format, args)});
    va_end(args);
}

void refuse(struct translator *t, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!t->is_refused)
        findings_vadd(t->ir->findings, FINDING_COMPILE, SEVERITY_ERROR, t->op->origin, format,
                      args);
    va_end(args);
    t->is_refused = true;
}

void bind_value(struct translator *t, const struct ir_value *value, struct value_binding binding)
{
    if (!binding.base)
        binding.base = binding.value;
    if (!binding.group && value->type->kind == TYPE_MEMREF)
        binding.group = group_create(t);
    g_hash_table_insert(t->bindings, (void *)value, arena_copy(t->arena, &binding, sizeof binding));
}

/* A value from outside the core is a buffer, a lock, or something constant that is made of them. */
static void bind_outer_value(struct translator *t, const struct ir_value *value)
{
    const struct ir_op *op = value->op, *parent = op ? ir_parent(op) : NULL;
    if (op && op->kind == IR_BUFFER)
        bind_value(t, value, bind_buffer(t, op));
    else if (op && op->kind == IR_LOCK)
        bind_value(t, value, (struct value_binding){.value = bind_lock(t, op)});
    else if (op && op->kind == IR_EXTERNAL_BUFFER)
        refuse(t, "a core cannot reach an external buffer; only a shim's DMA can");
    else if (parent && (parent == t->device || parent->kind == IR_MODULE) &&
             op->kind >= IR_CONSTANT)
        translate_op(t, op, NULL);
    if (!g_hash_table_contains(t->bindings, value))
        bind_value(t, value, (struct value_binding){.value = t->graph->unknown});
}

const struct value_binding *binding_of(struct translator *t, struct ir_value *value)
{
    value = ir_resolve(value);
    const struct value_binding *binding;
    while (!(binding = g_hash_table_lookup(t->bindings, value)))
        bind_outer_value(t, value);
    binding->value->is_used = true;
    return binding;
}

struct core_node *operand(struct translator *t, const struct ir_op *op, unsigned index)
{
    return binding_of(t, op->operands[index])->value;
}

struct core_node *attribute(struct translator *t, const struct ir_attr *attr, int64_t fallback)
{
    struct ir_value *value = ir_attr_value(attr);
    return value ? binding_of(t, value)->value : constant(t, ir_attr_int(attr, fallback));
}

static void dispatch(struct translator *t, const struct ir_op *op, const struct exits *exits)
{
    static op_translator *const translators[IR_KIND_COUNT] = {
        [IR_USE_LOCK] = translate_use_lock,
        [IR_PUT_STREAM... IR_GET_CASCADE] = translate_transfer,
        [IR_CORE_PUSH... IR_CORE_POLL] = translate_queue_use,
        [IR_CALL] = translate_call,
        [IR_GET_GLOBAL... IR_ALLOC] = translate_view,
        [IR_LOAD... IR_COPY] = translate_access,
        [IR_SUBVIEW... IR_MEMREF_CAST] = translate_view,
    };
    bool does_nothing = op->kind == IR_EVENT || op->kind == IR_ASSERT || op->kind == IR_TILE ||
                        op->kind == IR_BUFFER || op->kind == IR_LOCK;
    if (translators[op->kind])
        translators[op->kind](t, op);
    else if (op->kind == IR_END || (op->kind >= IR_RETURN && op->kind <= IR_SWITCH))
        translate_control(t, op, exits);
    else if (!does_nothing && !translate_arithmetic(t, op))
        translate_opaque(t, op);
}

void translate_op(struct translator *t, const struct ir_op *op, const struct exits *exits)
{
    const struct ir_op *around = t->op;
    t->op = op;
    if (++t->depth > DEPTH_LIMIT)
        *t->graph->budget = -1;
    if (spend(t->graph, 16))
        dispatch(t, op, exits);
    t->depth--;
    t->op = around;
}

/* A variable is a memref of one scalar that the core allocates, and only loads and stores. */
static unsigned find_variables(struct translator *t, const struct ir_op *core)
{
    uint16_t count = 0;
    for (const struct ir_op *op = core; op; op = ir_walk(core, op)) {
        const struct ir_type *type = op->kind == IR_ALLOC ? op->results->type : NULL;
        if (type && type->elements == 1 && type->element && scalar_bits(type->element) &&
            count < VARIABLE_LIMIT)
            g_hash_table_insert(t->variable_of, op->results, GUINT_TO_POINTER(++count));
    }
    for (const struct ir_op *op = core; op && count; op = ir_walk(core, op)) {
        for (unsigned i = 0; i < op->operand_count; i++)
            if (op->kind != (i ? IR_STORE : IR_LOAD))
                g_hash_table_remove(t->variable_of, ir_operand(op, i));
        for (unsigned i = 0; i < op->successor_count; i++)
            for (unsigned k = 0; k < op->successors[i].operand_count; k++)
                g_hash_table_remove(t->variable_of, ir_resolve(op->successors[i].operands[k]));
    }
    return count;
}

static bool is_of_counters(const struct ir_value *value, unsigned depth)
{
    const struct ir_op *op = value->op;
    if (!op)
        return value->block->region->op->kind == IR_FOR && value == value->block->args;
    return depth && op->kind >= IR_CONSTANT && op->kind <= IR_BITCAST &&
           ALL_BELOW(i, op->operand_count, is_of_counters(ir_operand(op, i), depth - 1));
}

/* As for the first trip of a sum, or the lanes of a ragged tail. */
static bool is_mask(const struct ir_op *op)
{
    return op->kind == IR_SELECT && is_of_counters(ir_operand(op, 0), MASK_DEPTH);
}

static void find_masked(struct translator *t, const struct ir_op *core)
{
    g_hash_table_remove_all(t->masked);
    for (const struct ir_op *op = core; op; op = ir_walk(core, op))
        for (unsigned i = 1; i < op->operand_count && is_mask(op); i++)
            g_hash_table_add(t->masked, ir_operand(op, i));
    for (const struct ir_op *op = core; op && g_hash_table_size(t->masked); op = ir_walk(core, op))
        for (unsigned i = 0; i < op->operand_count && !is_mask(op); i++)
            g_hash_table_remove(t->masked, ir_operand(op, i));
}

void translate_core(struct translator *t, const struct ir_op *core)
{
    t->op = core;
    g_hash_table_remove_all(t->bindings);
    g_hash_table_remove_all(t->variable_of);
    t->block = t->graph->entry = block_create(t->graph);
    t->graph->unknown =
        append(t, (struct core_node){DO_UNKNOWN, .certainty = DATA, .text = "a value"});
    find_masked(t, core);
    t->variable_count = find_variables(t, core);
    t->variables = ARENA_ARRAY(t->arena, struct core_node *, t->variable_count);
    for (unsigned i = 0; i < t->variable_count; i++)
        t->variables[i] = t->graph->unknown;
    translate_blocks(t, core->regions, &(struct exits){0});
}
