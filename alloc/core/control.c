/* Structured and unstructured control flow, to blocks and phis. */
#include "alloc/core/translate.h"

static unsigned memref_rank(const struct ir_type *type)
{
    return type->kind == TYPE_MEMREF ? type->rank : 0;
}

static struct core_node *add_phi(struct translator *t, struct block *block)
{
    struct core_node *phi = constant(t, block->phi_count);
    phi->op = NODE_PHI;
    phi->block = block;
    return block->phis[block->phi_count++] = phi;
}

/* A memref crosses an edge as its address, and the sizes and strides that its type leaves open. */
static struct value_binding add_phis(struct translator *t, struct block *block,
                                     const struct ir_type *type)
{
    struct value_binding binding = {.value = add_phi(t, block)};
    if (type->kind != TYPE_MEMREF)
        return binding;
    binding.group = group_create(t);
    set_rank(t, &binding, type->rank);
    for (unsigned i = 0; i < type->rank; i++) {
        if (type->shape[i] == IR_DYNAMIC)
            binding.sizes[i] = add_phi(t, block);
        if (type->strides && type->strides[i] == IR_DYNAMIC)
            binding.strides[i] = add_phi(t, block);
    }
    return binding;
}

/* The first phis are the variables'. */
static struct join make_join(struct translator *t, const struct ir_value *values, unsigned count)
{
    struct join join = {block_create(t->graph), values,
                        ARENA_ARRAY(t->arena, struct value_binding, count), count};
    size_t most = t->variable_count + count;
    for (unsigned i = 0; i < count; i++)
        most += 2 * (size_t)memref_rank(values[i].type);
    join.block->phis = ARENA_ARRAY(t->arena, struct core_node *, most);
    for (unsigned i = 0; i < t->variable_count; i++)
        add_phi(t, join.block);
    join.block->variables =
        arena_copy(t->arena, join.block->phis, t->variable_count * sizeof(struct core_node *));
    for (unsigned i = 0; i < count; i++)
        join.bindings[i] = add_phis(t, join.block, values[i].type);
    return join;
}

static void enter(struct translator *t, struct block *block)
{
    t->block = block;
    t->variables = block->variables;
}

static void enter_join(struct translator *t, const struct join *join)
{
    enter(t, join->block);
    for (unsigned i = 0; i < join->count; i++)
        bind_value(t, &join->values[i], join->bindings[i]);
}

static void pass_value(struct translator *t, struct core_node **arguments,
                       const struct value_binding *to, const struct ir_type *type,
                       struct ir_value *value)
{
    const struct value_binding *from = binding_of(t, value);
    const struct ir_type *given = ir_resolve(value)->type;
    arguments[to->value->number] = from->value;
    if (to->group && from->group)
        group_merge(from->group, to->group);
    for (unsigned i = 0; i < MIN(memref_rank(type), memref_rank(given)); i++) {
        if (to->sizes[i])
            arguments[to->sizes[i]->number] = memref_size(t, from, given, i);
        if (to->strides[i])
            arguments[to->strides[i]->number] = memref_stride(t, from, given, i);
    }
}

/* `leading`, if there is one, is passed before the values. */
static void jump(struct translator *t, const struct join *join, struct core_node *leading,
                 struct ir_value *const *values, unsigned count)
{
    uint32_t phis = join->block->phi_count;
    struct core_node **arguments = ARENA_ARRAY(t->arena, struct core_node *, phis);
    spend(t->graph, 8 * (size_t)phis);
    for (uint32_t i = 0; i < phis; i++)
        arguments[i] = i < t->variable_count ? t->variables[i] : t->graph->unknown;
    unsigned skipped = leading && join->count;
    if (skipped)
        arguments[t->variable_count] = leading;
    for (unsigned i = 0; i < count && i + skipped < join->count; i++)
        pass_value(t, arguments, &join->bindings[i + skipped], join->values[i + skipped].type,
                   values[i]);
    charge_ops(t);
    t->block->to[0] = join->block;
    t->block->arguments = arguments;
    t->block->origin = t->op->origin;
    t->block = NULL;
}

static struct block *fresh_block(struct translator *t)
{
    struct block *block = block_create(t->graph);
    block->variables = t->variables;
    return block;
}

/* Goes on where the condition is true, and returns the block for where it is false. */
static struct block *branch(struct translator *t, struct core_node *condition)
{
    struct block *yes = fresh_block(t), *no = fresh_block(t);
    charge_ops(t);
    if (is_constant(condition)) {
        t->block->to[0] = condition->number ? yes : no;
    } else {
        struct block *choice = t->block->to[0] = block_create(t->graph);
        *choice = (struct block){.condition = condition, .to = {yes, no}, .origin = t->op->origin};
    }
    enter(t, yes);
    return no;
}

static struct core_node *compare(struct translator *t, unsigned mode, struct core_node *a,
                                 struct core_node *b)
{
    return calculate(t, (struct core_node){DO_COMPARE, 1, (uint8_t)mode, .in = {a, b}});
}

struct core_node *open_loop(struct translator *t, struct core_node *trips, struct block **exit)
{
    struct block *header = block_create(t->graph);
    charge_ops(t);
    header->phis = ARENA_NEW(t->arena, struct core_node *);
    t->block->arguments = ARENA_NEW(t->arena, struct core_node *);
    t->block->arguments[0] = constant(t, 0);
    t->block = t->block->to[0] = header;
    struct core_node *index = add_phi(t, header);
    *exit = branch(t, compare(t, ORDER_LESS, index, trips));
    return index;
}

void close_loop(struct translator *t, struct core_node *index, struct block *exit)
{
    charge_ops(t);
    t->block->arguments = ARENA_NEW(t->arena, struct core_node *);
    t->block->arguments[0] = wide(t, DO_ADD, index, constant(t, 1));
    t->block->to[0] = index->block;
    enter(t, exit);
}

static void leave(struct translator *t, const struct exits *exits, struct ir_value *const *values,
                  unsigned count)
{
    if (!exits->yield) {
        act(t, (struct core_node){.op = DO_END});
        t->block = NULL;
        return;
    }
    struct core_node *index = NULL;
    if (exits->next_index) {
        t->uncharged_ops++;
        index = calculate(t, *exits->next_index);
    }
    jump(t, exits->yield, index, values, count);
}

static void translate_block(struct translator *t, const struct ir_block *block,
                            const struct exits *exits)
{
    for (const struct ir_op *op = block ? block->first : NULL; op && t->block; op = op->next)
        translate_op(t, op, exits);
    if (t->block)
        leave(t, exits, NULL, 0);
}

/* A block is translated after one that leads to it, and so after all that dominate it. */
void translate_blocks(struct translator *t, const struct ir_region *region,
                      const struct exits *exits)
{
    struct exits own = *exits;
    struct labels labels = {0};
    IR_FOR_BLOCKS (block, region)
        labels.count = MAX(labels.count, block->index + 1);
    spend(t->graph, 8 * (size_t)labels.count);
    labels.joins = ARENA_ARRAY(t->arena, struct join, labels.count);
    labels.ways_in = ARENA_ARRAY(t->arena, uint32_t, labels.count);
    IR_FOR_BLOCKS (block, region) {
        labels.ways_in[block->index] += block == region->first;
        for (unsigned i = 0; block->last && i < block->last->successor_count; i++)
            labels.ways_in[block->last->successors[i].block->index]++;
    }
    own.labels = &labels;
    translate_block(t, region->first, &own);
    while (labels.waiting.count && spend(t->graph, 1)) {
        const struct ir_block *block = labels.waiting.items[--labels.waiting.count];
        enter_join(t, &labels.joins[block->index]);
        translate_block(t, block, &own);
    }
}

static void go_to(struct translator *t, const struct ir_successor *successor, struct labels *labels)
{
    const struct ir_block *block = successor->block;
    struct join *join = &labels->joins[block->index];
    if (!join->block)
        *VEC_ADD(t->arena, labels->waiting) = block;
    if (labels->ways_in[block->index] != 1) {
        if (!join->block)
            *join = make_join(t, block->args, block->arg_count);
        jump(t, join, NULL, successor->operands, successor->operand_count);
        return;
    }
    /* With one way in, the block carries on from here. */
    for (unsigned i = 0; i < block->arg_count; i++)
        bind_value(t, &block->args[i], *binding_of(t, successor->operands[i]));
    charge_ops(t);
    t->block->variables = t->variables;
    join->block = t->block;
    t->block = NULL;
}

static void translate_for(struct translator *t, const struct ir_op *op)
{
    const struct ir_block *body = ir_body(op);
    struct core_node *first = operand(t, op, 0), *bound = operand(t, op, 1),
                     *step = operand(t, op, 2);
    struct join header = make_join(t, body->args, body->arg_count);
    jump(t, &header, first, op->operands + 3, op->operand_count - 3U);
    enter_join(t, &header);
    struct core_node *index = header.bindings[0].value;
    t->uncharged_ops++;
    struct block *exit = branch(t, compare(t, ORDER_LESS, index, bound));
    struct core_node next = {DO_ADD, 64, .in = {index, step}};
    translate_blocks(t, op->regions, &(struct exits){.yield = &header, .next_index = &next});
    enter(t, exit);
    for (unsigned i = 0; i < op->result_count && i + 1 < header.count; i++)
        bind_value(t, &op->results[i], header.bindings[i + 1]);
}

static void translate_while(struct translator *t, const struct ir_op *op)
{
    const struct ir_block *test = op->regions[0].first, *body = op->regions[1].first;
    struct join header = make_join(t, test->args, test->arg_count);
    struct join back = make_join(t, body->args, body->arg_count);
    struct join exit = make_join(t, op->results, op->result_count);
    jump(t, &header, NULL, op->operands, op->operand_count);
    enter_join(t, &header);
    translate_blocks(t, &op->regions[0], &(struct exits){.yield = &exit, .back = &back});
    enter_join(t, &back);
    translate_blocks(t, &op->regions[1], &(struct exits){.yield = &header});
    enter_join(t, &exit);
}

static void translate_condition(struct translator *t, const struct ir_op *op,
                                const struct exits *exits)
{
    struct block *done = branch(t, operand(t, op, 0));
    leave(t, &(struct exits){.yield = exits->back}, op->operands + 1, op->operand_count - 1U);
    enter(t, done);
    leave(t, exits, op->operands + 1, op->operand_count - 1U);
}

static void take_arm(struct translator *t, const struct ir_op *op, unsigned arm,
                     const struct exits *exits)
{
    if (op->region_count)
        translate_blocks(t, &op->regions[arm], exits);
    else
        go_to(t, &op->successors[arm], exits->labels);
}

/* The arms are the op's regions or else its successors. A switch has its default first. */
static void translate_choice(struct translator *t, const struct ir_op *op,
                             const struct exits *exits)
{
    const struct ir_attr *cases = ir_get(op, KEY_cases);
    if (op->kind == IR_IF || op->kind == IR_COND_BR) {
        struct block *otherwise = branch(t, operand(t, op, 0));
        take_arm(t, op, 0, exits);
        enter(t, otherwise);
        take_arm(t, op, 1, exits);
        return;
    }
    for (unsigned i = 0;
         (op->kind == IR_SWITCH || op->kind == IR_INDEX_SWITCH) && i < ir_count(cases); i++) {
        uint64_t number = (uint64_t)ir_item_int(cases, i, 0);
        struct core_node *label =
            constant(t, sign_extend(number, scalar_bits(ir_operand(op, 0)->type)));
        struct block *otherwise = branch(t, compare(t, ORDER_EQUAL, operand(t, op, 0), label));
        take_arm(t, op, i + 1, exits);
        enter(t, otherwise);
    }
    take_arm(t, op, 0, exits);
}

void translate_control(struct translator *t, const struct ir_op *op, const struct exits *exits)
{
    if (op->kind == IR_FOR) {
        translate_for(t, op);
    } else if (op->kind == IR_WHILE) {
        translate_while(t, op);
    } else if (op->kind == IR_CONDITION) {
        translate_condition(t, op, exits);
    } else if (op->region_count) {
        struct join after = make_join(t, op->results, op->result_count);
        translate_choice(t, op, &(struct exits){.yield = &after});
        enter_join(t, &after);
    } else if (op->successor_count) {
        translate_choice(t, op, exits);
    } else {
        leave(t, op->kind == IR_END ? &(struct exits){0} : exits, op->operands, op->operand_count);
    }
}

void translate_inline(struct translator *t, const struct ir_op *call, const struct ir_op *function)
{
    const struct ir_block *body = ir_body(function);
    for (unsigned i = 0; i < MIN(body->arg_count, call->operand_count); i++)
        bind_value(t, &body->args[i], *binding_of(t, call->operands[i]));
    struct join after = make_join(t, call->results, call->result_count);
    translate_blocks(t, function->regions, &(struct exits){.yield = &after});
    enter_join(t, &after);
}
