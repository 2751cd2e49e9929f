/* Loops and branches. Constant ones are run; the others are outlined first, and run later. */
#include "alloc/sequence/queue.h"
#include "alloc/sequence/read/reader.h"

#include <inttypes.h>

static const struct value unknown_number = {.kind = VALUE_NUMBER, .runtime = true, .missing = true};

static bool follows_outline(const struct sequence_reader *reader)
{
    return !reader->outlining && reader->rolled;
}

static bool is_site(const struct step *step)
{
    return step_pushes(step) || step->kind == STEP_FREE ||
           (step->kind >= STEP_LOOP && step->kind <= STEP_WHILE);
}

/* Both readings meet the same pushes, frees and scopes in the same order. */
static const struct step *next_site(struct sequence_reader *reader)
{
    const struct step *steps = reader->outline->sequence.steps.items;
    while (!is_site(&steps[reader->cursor]))
        reader->cursor++;
    return &steps[reader->cursor++];
}

void follow_outline(struct sequence_reader *reader, size_t first)
{
    if (!follows_outline(reader) || reader->failed)
        return;
    for (size_t i = first; i < reader->sequence->steps.count; i++) {
        struct step *step = &reader->sequence->steps.items[i];
        if (is_site(step)) {
            const struct step *site = next_site(reader);
            step->guarded = site->guarded;
            step->unproven = site->unproven;
        }
    }
}

/* In the second reading: the scope of the rolled op just reached. The cursor is then inside it. */
static struct scope enter_scope(struct sequence_reader *reader)
{
    return follows_outline(reader) ? reader->outline->scopes.items[next_site(reader)->detail]
                                   : (struct scope){0};
}

static uint32_t add_marker(struct sequence_reader *reader, enum step_kind kind, size_t detail,
                           struct dma_channel channel)
{
    *VEC_ADD(reader->ir->arena, reader->sequence->steps) =
        (struct step){.kind = (uint8_t)kind, .channel = channel, .detail = (uint32_t)detail};
    return (uint32_t)reader->sequence->steps.count - 1;
}

static uint32_t open_scope(struct sequence_reader *reader, enum step_kind kind)
{
    reader->needs_values = true;
    *VEC_ADD(reader->ir->arena, reader->outline->scopes) =
        (struct scope){.first_task = (uint32_t)reader->sequence->tasks.count};
    return add_marker(reader, kind, reader->outline->scopes.count - 1, (struct dma_channel){0});
}

/* Control flow around nothing but arithmetic leaves the sequence a straight line. */
static void close_scope(struct sequence_reader *reader, uint32_t marker, size_t middle)
{
    const struct sequence *sequence = reader->sequence;
    struct scope *scope = &reader->outline->scopes.items[sequence->steps.items[marker].detail];
    scope->middle = (uint32_t)middle;
    scope->end = (uint32_t)sequence->steps.count;
    for (uint32_t i = marker; i < scope->end && !reader->rolled; i++)
        reader->rolled =
            sequence->steps.items[i].kind < STEP_LOOP || sequence->steps.items[i].kind == STEP_MOVE;
}

static uint32_t new_variable(struct sequence_reader *reader)
{
    spend_work(reader, reader->root, 8);
    *VEC_ADD(reader->ir->arena, reader->sequence->tasks) = (struct dma_task){0};
    return (uint32_t)reader->sequence->tasks.count - 1;
}

static void add_move(struct sequence_reader *reader, uint32_t to, uint32_t from)
{
    struct dma_task *tasks = reader->sequence->tasks.items;
    if (!tasks[to].bd_count)
        tasks[to] = tasks[from];
    *VEC_ADD(reader->ir->arena, reader->outline->moves) = (struct move){to, from};
    add_marker(reader, STEP_MOVE, reader->outline->moves.count - 1, tasks[from].channel);
}

/* What a value becomes when it has passed through run-time control flow, in the outline. */
static struct value make_unknown(struct sequence_reader *reader, struct value value,
                                 uint32_t variable)
{
    if (value.kind == VALUE_NUMBER)
        return unknown_number;
    if (value.kind != VALUE_TASK)
        return (struct value){.kind = VALUE_OPAQUE};
    add_move(reader, variable, value.index);
    return (struct value){.kind = VALUE_TASK, .runtime = true, .index = variable};
}

/* A second path into the same value. */
static bool join(struct sequence_reader *reader, const struct ir_op *op, struct value joined,
                 struct value value)
{
    const struct dma_task *tasks = reader->sequence->tasks.items;
    if ((joined.kind == VALUE_TASK) != (value.kind == VALUE_TASK))
        return read_error(reader, op,
                          "this yields a task on one path and something else on "
                          "another, so its BD could not be freed");
    if (joined.kind != VALUE_TASK)
        return true;
    if (!channel_equal(tasks[joined.index].channel, tasks[value.index].channel))
        return read_error(reader, op, "this yields a task of %s on one path and of %s on another",
                          channel_text(reader->device, tasks[joined.index].channel).text,
                          channel_text(reader->device, tasks[value.index].channel).text);
    add_move(reader, joined.index, value.index);
    return true;
}

/* Copies operands of `from`, which may be among the targets themselves. */
static bool pass_values(struct sequence_reader *reader, const struct ir_op *from, unsigned first,
                        const struct ir_value *targets, unsigned count, bool runtime)
{
    reader->in_transit.count = 0;
    for (unsigned i = 0; i < count; i++) {
        struct value value = value_of(reader, from->operands[first + i]);
        value.runtime |= runtime;
        *VEC_ADD(reader->ir->arena, reader->in_transit) = value;
    }
    for (unsigned i = 0; i < count; i++)
        set_value(reader, &targets[i], reader->in_transit.items[i]);
    return spend_work(reader, from, count);
}

static bool check_yield(struct sequence_reader *reader, const struct ir_op *op,
                        const struct ir_block *block, enum ir_kind kind, unsigned operands)
{
    const struct ir_op *last = block ? block->last : NULL;
    return !operands || (last && last->kind == kind && last->operand_count == operands) ||
           read_error(reader, op, "a region of this op does not pass on the %u values that it must",
                      operands);
}

static bool outline_for(struct sequence_reader *reader, const struct ir_op *op)
{
    const struct ir_block *body = ir_body(op);
    set_value(reader, &body->args[0], unknown_number);
    for (unsigned i = 0; i < op->result_count; i++) {
        struct value carried =
            make_unknown(reader, value_of(reader, op->operands[3 + i]), new_variable(reader));
        set_value(reader, &body->args[1 + i], carried);
        set_value(reader, &op->results[i], carried);
    }
    uint32_t marker = open_scope(reader, STEP_LOOP);
    if (!read_block(reader, body))
        return false;
    /* Through spare variables, since the loop may pass its tasks round among its own. */
    reader->in_transit.count = 0;
    for (unsigned i = 0; i < op->result_count; i++)
        *VEC_ADD(reader->ir->arena, reader->in_transit) =
            make_unknown(reader, value_of(reader, body->last->operands[i]), new_variable(reader));
    for (unsigned i = 0; i < op->result_count; i++)
        if (!join(reader, op, value_of(reader, &op->results[i]), reader->in_transit.items[i]))
            return false;
    close_scope(reader, marker, 0);
    return true;
}

static bool run_for(struct sequence_reader *reader, const struct ir_op *op, const int64_t *bounds,
                    bool rolled)
{
    if (bounds[2] < 1)
        return read_error(reader, op, "this loop's step is %" PRId64, bounds[2]);
    uint64_t step = (uint64_t)bounds[2];
    uint64_t trips = (uint64_t)ir_loop_trips(bounds);
    const struct ir_block *body = ir_body(op);
    struct scope scope = rolled ? enter_scope(reader) : (struct scope){0};
    uint32_t inside = reader->cursor;
    if (!spend_work(reader, op, trips) ||
        !pass_values(reader, op, 3, body->args + 1, op->result_count, rolled))
        return false;
    for (uint64_t trip = 0; trip < trips; trip++) {
        if (rolled)
            reader->cursor = inside;
        set_value(reader, &body->args[0],
                  (struct value){.kind = VALUE_NUMBER,
                                 .runtime = rolled,
                                 .number = (int64_t)((uint64_t)bounds[0] + trip * step)});
        if (!read_block(reader, body) ||
            (op->result_count &&
             !pass_values(reader, body->last, 0, body->args + 1, op->result_count, rolled)))
            return false;
    }
    if (rolled)
        reader->cursor = scope.end;
    for (unsigned i = 0; i < op->result_count; i++)
        set_value(reader, &op->results[i], value_of(reader, &body->args[1 + i]));
    return true;
}

bool read_for(struct sequence_reader *reader, const struct ir_op *op)
{
    if (op->operand_count != 3 + op->result_count ||
        ir_body(op)->arg_count != 1U + op->result_count)
        return read_error(reader, op, "this loop's arguments do not match its results");
    int64_t bounds[3];
    for (unsigned i = 0; i < 3; i++)
        bounds[i] = value_number(reader, op, op->operands[i]);
    if (reader->failed || !check_yield(reader, op, ir_body(op), IR_YIELD, op->result_count))
        return false;
    return has_placeholders(reader) ? outline_for(reader, op)
                                    : run_for(reader, op, bounds, reader->saw_runtime);
}

static bool outline_if(struct sequence_reader *reader, const struct ir_op *op)
{
    const struct ir_block *then = op->regions[0].first;
    const struct ir_block *otherwise = op->regions[1].first;
    uint32_t variables = (uint32_t)reader->sequence->tasks.count;
    for (unsigned i = 0; i < op->result_count; i++)
        new_variable(reader);
    uint32_t marker = open_scope(reader, STEP_BRANCH);
    if (!read_block(reader, then))
        return false;
    for (unsigned i = 0; i < op->result_count; i++)
        set_value(reader, &op->results[i],
                  make_unknown(reader, value_of(reader, then->last->operands[i]), variables + i));
    size_t middle = reader->sequence->steps.count;
    if (!read_block(reader, otherwise))
        return false;
    for (unsigned i = 0; i < op->result_count; i++)
        if (!join(reader, op, value_of(reader, &op->results[i]),
                  value_of(reader, otherwise->last->operands[i])))
            return false;
    close_scope(reader, marker, middle);
    return true;
}

bool read_if(struct sequence_reader *reader, const struct ir_op *op)
{
    bool condition = value_number(reader, op, op->operands[0]);
    if (reader->failed ||
        !check_yield(reader, op, op->regions[0].first, IR_YIELD, op->result_count) ||
        !check_yield(reader, op, op->regions[1].first, IR_YIELD, op->result_count))
        return false;
    if (has_placeholders(reader))
        return outline_if(reader, op);
    bool rolled = reader->saw_runtime;
    struct scope scope = rolled ? enter_scope(reader) : (struct scope){0};
    if (rolled && !condition)
        reader->cursor = scope.middle;
    const struct ir_block *taken = op->regions[!condition].first;
    if (!read_block(reader, taken))
        return false;
    if (rolled)
        reader->cursor = scope.end;
    return !op->result_count ||
           pass_values(reader, taken->last, 0, op->results, op->result_count, rolled);
}

static void make_all_unknown(struct sequence_reader *reader, const struct ir_value *values,
                             unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        set_value(reader, &values[i], unknown_number);
}

static bool outline_while(struct sequence_reader *reader, const struct ir_op *op)
{
    const struct ir_block *before = op->regions[0].first;
    const struct ir_block *after = op->regions[1].first;
    reader->while_op = op;
    make_all_unknown(reader, before->args, before->arg_count);
    make_all_unknown(reader, after->args, after->arg_count);
    make_all_unknown(reader, op->results, op->result_count);
    uint32_t marker = open_scope(reader, STEP_WHILE);
    if (!read_block(reader, before))
        return false;
    size_t middle = reader->sequence->steps.count;
    if (!read_block(reader, after))
        return false;
    close_scope(reader, marker, middle);
    return true;
}

static bool run_while(struct sequence_reader *reader, const struct ir_op *op)
{
    const struct ir_block *before = op->regions[0].first;
    const struct ir_block *after = op->regions[1].first;
    struct scope scope = enter_scope(reader);
    uint32_t inside = reader->cursor;
    for (const struct ir_op *from = op;; from = after->last) {
        reader->cursor = inside;
        if (!pass_values(reader, from, 0, before->args, before->arg_count, true) ||
            !read_block(reader, before))
            return false;
        if (!value_number(reader, before->last, before->last->operands[0]))
            break;
        if (!pass_values(reader, before->last, 1, after->args, after->arg_count, true) ||
            !read_block(reader, after))
            return false;
    }
    reader->cursor = scope.end;
    return pass_values(reader, before->last, 1, op->results, op->result_count, true);
}

bool read_while(struct sequence_reader *reader, const struct ir_op *op)
{
    const struct ir_block *before = op->regions[0].first;
    const struct ir_block *after = op->regions[1].first;
    if (!before || !after || !after->last || before->arg_count != op->operand_count ||
        after->arg_count != op->result_count)
        return read_error(reader, op, "this loop's arguments do not match its results");
    return check_yield(reader, op, before, IR_CONDITION, op->result_count + 1U) &&
           check_yield(reader, op, after, IR_YIELD, op->operand_count) &&
           (reader->outlining ? outline_while : run_while)(reader, op);
}
