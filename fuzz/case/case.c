#include "fuzz/case/case.h"

unsigned find_end(const struct fuzz_case *c, struct tile tile, enum direction direction,
                  unsigned channel)
{
    for (unsigned end = direction; end < CASE_ENDS; end += 2)
        if (end_exists(c, end) && tile_equal(end_at(c, end)->tile, tile) &&
            end_at(c, end)->channel == channel)
            return end;
    return CASE_ENDS;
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

bool case_has_op(const struct fuzz_case *c, enum case_op_kind kind)
{
    for (unsigned i = 0; i < c->op_count; i++)
        if (c->ops[i].kind == kind)
            return true;
    return false;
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

/* Regions do not nest. */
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
        while (i + 1 < last && c->ops[i + 1].kind != DO_END)
            i++;
        for (unsigned trip = 0; trip < op->count; trip++)
            if (!case_walk(c, body, i + 1, visit, context))
                return false;
    }
    return true;
}

static bool writes_to_host(const struct fuzz_case *c, const struct transfer_spec *transfer)
{
    return end_direction(transfer->end) == S2MM && end_on_shim(c, transfer->end);
}

struct case_layout case_layout(const struct fuzz_case *c)
{
    struct case_layout layout = {.buffer_words = LONGEST_BD * (unsigned)c->unit + BD_STAGGER};
    unsigned others = 0;
    for (const struct case_op *op = c->ops; op < c->ops + c->op_count; op++) {
        if (op->kind != DO_CONFIGURE)
            continue;
        const struct transfer_spec *transfer = &c->transfers[op->subject];
        if (writes_to_host(c, transfer)) {
            layout.offsets[op->subject] = layout.output_words;
            layout.output_words += (unsigned)transfer->bds * transfer->units * c->unit;
        } else {
            layout.offsets[op->subject] = others;
            others += transfer->bds;
        }
    }
    layout.output_words += !layout.output_words;
    return layout;
}

unsigned bd_offset(const struct fuzz_case *c, const struct case_layout *layout, unsigned transfer,
                   unsigned bd)
{
    const struct transfer_spec *spec = &c->transfers[transfer];
    return writes_to_host(c, spec) ? layout->offsets[transfer] + bd * spec->units * c->unit
                                   : (layout->offsets[transfer] + bd) % (BD_STAGGER + 1);
}

uint32_t first_word(const struct fuzz_case *c, unsigned end)
{
    return end_on_shim(c, end) ? 1 : 1000 * (end + 1);
}
