/* scf.while, scf.index_switch, scf.execute_region, and bodies of several blocks. Where their path
 * is not a constant, the outline has each block once, and the queue model follows none of them. */
#include "alloc/sequence/read/reader.h"

struct region_run {
    struct sequence_reader *reader;
    const struct ir_op *op;
    bool rolled;
    struct scope scope;
};

static size_t count_blocks(const struct ir_region *first, const struct ir_region *end)
{
    size_t count = 0;
    for (; first < end; first++)
        count += first->last ? first->last->index + 1 : 0;
    return count;
}

static void make_all_unknown(struct sequence_reader *reader, const struct ir_value *values,
                             unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        set_value(reader, &values[i], unknown_number);
}

static bool outline_regions(struct sequence_reader *reader, const struct ir_op *op)
{
    const struct ir_region *end = op->regions + op->region_count;
    uint32_t *starts = ARENA_ARRAY(reader->ir->arena, uint32_t, count_blocks(op->regions, end));
    uint32_t marker = open_outline_scope(reader, STEP_REGION);
    reader->outline->scopes.items[reader->outline->scopes.count - 1].blocks = starts;
    for (const struct ir_region *region = op->regions; region < end; region++)
        IR_FOR_BLOCKS (block, region) {
            if (block->index || op->kind != IR_SEQUENCE)
                make_all_unknown(reader, block->args, block->arg_count);
            *starts++ = (uint32_t)reader->sequence->steps.count;
            if (!read_block(reader, block))
                return false;
        }
    make_all_unknown(reader, op->results, op->result_count);
    close_outline_scope(reader, marker, 0);
    return true;
}

/* The place of the case that an op's operand picks, after the default's 0. */
static unsigned pick_case(struct sequence_reader *reader, const struct ir_op *op)
{
    const struct ir_attr *cases = ir_get(op, KEY_cases);
    int64_t number = value_number(reader, op, op->operands[0]);
    spend_work(reader, op, ir_count(cases));
    for (uint32_t i = 0; i < ir_count(cases); i++)
        if (ir_wrap(ir_operand(op, 0)->type, ir_attr_int(&cases->items[i], 0)) == number)
            return i + 1;
    return 0;
}

static const struct ir_successor *pick_successor(struct sequence_reader *reader,
                                                 const struct ir_op *branch)
{
    reader->saw_runtime = false;
    if (branch->kind == IR_COND_BR)
        return &branch->successors[!value_number(reader, branch, branch->operands[0])];
    return &branch->successors[branch->kind == IR_SWITCH ? pick_case(reader, branch) : 0];
}

static bool is_branch(const struct ir_op *op)
{
    return op && op->kind >= IR_BR && op->kind <= IR_SWITCH;
}

/* Returns the block in which it ends, or NULL after an error. */
static const struct ir_block *run_region(const struct region_run *run, unsigned index)
{
    struct sequence_reader *reader = run->reader;
    const struct ir_region *region = &run->op->regions[index];
    size_t first = run->scope.blocks ? count_blocks(run->op->regions, region) : 0;
    for (const struct ir_block *block = region->first;;) {
        if (run->scope.blocks)
            reader->cursor = run->scope.blocks[first + block->index];
        if (!read_block(reader, block))
            return NULL;
        if (!is_branch(block->last))
            return block;
        const struct ir_successor *next = pick_successor(reader, block->last);
        if (!pass_values(reader, block->last, next->operands, next->block->args,
                         next->operand_count, run->rolled))
            return NULL;
        block = next->block;
    }
}

static bool run_while(const struct region_run *run)
{
    const struct ir_op *op = run->op;
    const struct ir_block *before = op->regions[0].first, *after = op->regions[1].first;
    struct ir_value *const *tested = before->last->operands;
    for (const struct ir_op *from = op;; from = after->last) {
        if (!pass_values(run->reader, op, from->operands, before->args, before->arg_count, true) ||
            !run_region(run, 0))
            return false;
        if (!value_number(run->reader, before->last, tested[0]))
            return pass_values(run->reader, op, tested + 1, op->results, op->result_count, true);
        if (!pass_values(run->reader, op, tested + 1, after->args, after->arg_count, true) ||
            !run_region(run, 1))
            return false;
    }
}

/* Whether plain jumps lead from the first block to an end. */
static bool is_straight(const struct ir_region *region)
{
    const struct ir_block *block = region->first;
    for (uint32_t jumps = 0; jumps < region->last->index && is_branch(block->last); jumps++)
        if (block->last->kind == IR_BR)
            block = block->last->successors->block;
    return !is_branch(block->last);
}

bool read_regions(struct sequence_reader *reader, const struct ir_op *op)
{
    reader->saw_runtime = false;
    unsigned chosen = op->kind == IR_INDEX_SWITCH ? pick_case(reader, op) : 0;
    struct region_run run = {reader, op,
                             .rolled = op->kind == IR_WHILE || reader->saw_runtime ||
                                       !is_straight(op->regions)};
    if (op->kind == IR_WHILE)
        reader->while_op = op;
    if (reader->failed || (run.rolled && reader->outlining))
        return !reader->failed && outline_regions(reader, op);
    if (run.rolled)
        run.scope = enter_scope(reader);
    const struct ir_block *last = NULL;
    if (op->kind == IR_WHILE ? !run_while(&run) : !(last = run_region(&run, chosen)))
        return false;
    if (run.rolled)
        reader->cursor = run.scope.end;
    return !last || !op->result_count ||
           pass_values(reader, op, last->last->operands, op->results, op->result_count, run.rolled);
}
