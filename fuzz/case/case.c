#include "fuzz/case/case.h"

#include "model/bd.h"

unsigned find_end(const struct fuzz_case *c, struct tile tile, enum direction direction,
                  unsigned channel)
{
    for (unsigned end = direction; end < CASE_ENDS; end += 2)
        if (end_exists(c, end) && tile_equal(end_at(c, end)->tile, tile) &&
            end_at(c, end)->channel == channel)
            return end;
    return CASE_ENDS;
}

bool channel_is_taken(const struct fuzz_case *c, struct case_end at, enum direction direction)
{
    return ANY_BELOW(i, CASE_STREAMS,
                     c->streams[i].route == ROUTE_LINK &&
                         tile_equal(c->streams[i].via.tile, at.tile) &&
                         c->streams[i].via.channel == at.channel) ||
           find_end(c, at.tile, direction, at.channel) != CASE_ENDS;
}

bool tile_has_program(const struct fuzz_case *c, struct tile tile)
{
    return ANY_BELOW(end, CASE_ENDS,
                     end_exists(c, end) && end_at(c, end)->program &&
                         tile_equal(end_at(c, end)->tile, tile));
}

bool tile_has_static_bds(const struct fuzz_case *c, struct tile tile)
{
    return tile_has_program(c, tile) ||
           ANY_BELOW(i, CASE_STREAMS,
                     c->streams[i].route >= ROUTE_LINK && tile_equal(c->streams[i].via.tile, tile));
}

unsigned end_beside(const struct fuzz_case *c, unsigned end)
{
    const struct case_end *at = end_at(c, end);
    return find_end(c, (struct tile){(uint8_t)(at->tile.col + 1), at->tile.row}, end_direction(end),
                    at->channel);
}

struct tile private_tile(unsigned stream)
{
    return (struct tile){(uint8_t)(stream % CASE_COLUMNS), (uint8_t)(3 + stream / CASE_COLUMNS)};
}

unsigned most_iterations(const struct fuzz_case *c, unsigned end)
{
    return bd_field_max(end_spec(c, end), BD_ITERATION_WRAP) + 1;
}

unsigned widest_row(const struct fuzz_case *c, unsigned end)
{
    return bd_field_max(end_spec(c, end), BD_D0_WRAP);
}

bool needs_cutting(const struct fuzz_case *c, const struct transfer_spec *transfer)
{
    return (transfer->iterates || transfer->form == FORM_COPY) &&
           transfer->repeat >= most_iterations(c, transfer->end);
}

bool needs_factoring(const struct fuzz_case *c, const struct transfer_spec *transfer)
{
    return transfer->shape == SHAPE_SPARSE && bd_words(c, transfer) > widest_row(c, transfer->end);
}

bool case_has_op(const struct fuzz_case *c, enum case_op_kind kind)
{
    return ANY_BELOW(i, c->op_count, c->ops[i].kind == kind);
}

static unsigned op_size(const struct fuzz_case *c, const struct case_op *op)
{
    if (op->kind != DO_CONFIGURE)
        return op->kind == DO_RELOAD ? 2 : op->kind != DO_END;
    enum transfer_form form = c->transfers[op->subject].form;
    return form == FORM_RAW ? 2 : form != FORM_COPY;
}

unsigned case_size(const struct fuzz_case *c)
{
    unsigned size = c->probe.acquires ? probe_size(&c->probe) : 0;
    for (unsigned i = 0; i < c->op_count; i++)
        size += op_size(c, &c->ops[i]);
    return size;
}

bool case_walk(const struct fuzz_case *c, unsigned first, unsigned last, op_visitor *visit,
               void *context)
{
    for (unsigned i = first; i < last; i++) {
        const struct case_op *op = &c->ops[i];
        if (!visit(context, op))
            return false;
        if (op->kind != DO_BEGIN)
            continue;
        unsigned body = i + 1;
        for (int depth = 0; i + 1 < last && (depth || c->ops[i + 1].kind != DO_END); i++)
            depth += (c->ops[i + 1].kind == DO_BEGIN) - (c->ops[i + 1].kind == DO_END);
        for (unsigned trip = 0; trip < op->count; trip++)
            if (!case_walk(c, body, i + 1, visit, context))
                return false;
    }
    return true;
}
