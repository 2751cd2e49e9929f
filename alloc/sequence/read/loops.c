/* scf.for and scf.if. Constant ones are run; the others are outlined first, and run later. */
#include "alloc/sequence/read/reader.h"

#include <inttypes.h>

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
    uint32_t marker = open_outline_scope(reader, STEP_LOOP);
    if (!read_block(reader, body))
        return false;
    /* Through spare variables, since the loop may pass its tasks round among its own. */
    reader->in_transit.count = 0;
    for (unsigned i = 0; i < op->result_count; i++)
        *VEC_ADD(reader->ir->arena, reader->in_transit) =
            make_unknown(reader, value_of(reader, body->last->operands[i]), new_variable(reader));
    for (unsigned i = 0; i < op->result_count; i++)
        if (!join_values(reader, op, value_of(reader, &op->results[i]),
                         reader->in_transit.items[i]))
            return false;
    close_outline_scope(reader, marker, 0);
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
        !pass_values(reader, op, op->operands + 3, body->args + 1, op->result_count, rolled))
        return false;
    for (uint64_t trip = 0; trip < trips; trip++) {
        if (rolled)
            reader->cursor = inside;
        set_value(reader, &body->args[0],
                  (struct value){.kind = VALUE_NUMBER,
                                 .runtime = rolled,
                                 .number = (int64_t)((uint64_t)bounds[0] + trip * step)});
        if (!read_block(reader, body) ||
            (op->result_count && !pass_values(reader, op, body->last->operands, body->args + 1,
                                              op->result_count, rolled)))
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
    int64_t bounds[3];
    for (unsigned i = 0; i < 3; i++)
        bounds[i] = value_number(reader, op, op->operands[i]);
    if (reader->failed)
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
    uint32_t marker = open_outline_scope(reader, STEP_BRANCH);
    if (!read_block(reader, then))
        return false;
    for (unsigned i = 0; i < op->result_count; i++)
        set_value(reader, &op->results[i],
                  make_unknown(reader, value_of(reader, then->last->operands[i]), variables + i));
    size_t middle = reader->sequence->steps.count;
    if (!read_block(reader, otherwise))
        return false;
    for (unsigned i = 0; i < op->result_count; i++)
        if (!join_values(reader, op, value_of(reader, &op->results[i]),
                         value_of(reader, otherwise->last->operands[i])))
            return false;
    close_outline_scope(reader, marker, middle);
    return true;
}

bool read_if(struct sequence_reader *reader, const struct ir_op *op)
{
    bool condition = value_number(reader, op, op->operands[0]);
    if (reader->failed)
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
           pass_values(reader, op, taken->last->operands, op->results, op->result_count, rolled);
}
