#include "fuzz/case/access.h"

enum {
    BD_STAGGER = 8, /* BDs start this many words apart at most, so that each reads other bytes */
    SHARED_RUN_STRIDE = 3, /* where runs may overlap; any but 1 shows a step that is off by one */
    BUFFERS_AT = 2048,     /* above a core's stack */
    BUFFER_SPACING = 512,  /* bytes; holds the longest buffer on a tile */
};

static bool writes_to_host(const struct fuzz_case *c, const struct transfer_spec *transfer)
{
    return end_direction(transfer->end) == S2MM && end_on_shim(c, transfer->end);
}

/* From the first word of one run of a BD to just past its last, at most. */
static unsigned run_span(const struct fuzz_case *c, const struct transfer_spec *transfer)
{
    return bd_words(c, transfer) * (transfer->shape == SHAPE_SPARSE ? 2 : 1);
}

static unsigned run_stride(const struct fuzz_case *c, const struct transfer_spec *transfer)
{
    return !transfer->iterates           ? 0
           : writes_to_host(c, transfer) ? run_span(c, transfer)
                                         : SHARED_RUN_STRIDE;
}

static unsigned bd_span(const struct fuzz_case *c, const struct transfer_spec *transfer)
{
    return run_span(c, transfer) + transfer->repeat * run_stride(c, transfer);
}

struct case_layout case_layout(const struct fuzz_case *c)
{
    unsigned least = LONGEST_BD * (unsigned)c->unit + BD_STAGGER, others = 0;
    struct case_layout layout = {.buffer_words = least, .input_words = least};
    for (const struct case_op *op = c->ops; op < c->ops + c->op_count; op++) {
        if (op->kind != DO_CONFIGURE)
            continue;
        const struct transfer_spec *transfer = &c->transfers[op->subject];
        if (writes_to_host(c, transfer)) {
            layout.offsets[op->subject] = layout.output_words;
            layout.output_words += transfer->bds * bd_span(c, transfer) + transfer->outer_offset;
            continue;
        }
        layout.offsets[op->subject] = others;
        others += transfer->bds;
        unsigned *words =
            end_on_shim(c, transfer->end) ? &layout.input_words : &layout.buffer_words;
        *words = MAX(*words, bd_span(c, transfer) + BD_STAGGER + transfer->outer_offset);
    }
    layout.output_words += !layout.output_words;
    return layout;
}

uint32_t first_word(const struct fuzz_case *c, unsigned end)
{
    return end_on_shim(c, end) ? 1 : 10000 * (end + 1);
}

unsigned buffer_address(unsigned end)
{
    return BUFFERS_AT + end * BUFFER_SPACING;
}

unsigned buffer_end(const struct transfer_spec *transfer)
{
    return transfer->inbox == NO_STREAM ? transfer->end : end_number(transfer->inbox, S2MM);
}

static struct bd_access shaped_access(enum case_shape shape, unsigned words)
{
    unsigned half = words / 2, quarter = words / 4;
    /* clang-format off */
    switch (shape) {
    case SHAPE_TRANSPOSED:
        return (struct bd_access){.count = 2, .dimensions = {{half, 2, 0, 0}, {2, 1, 0, 0}}};
    case SHAPE_CUBE:
        return (struct bd_access){.count = 3,
                                  .dimensions = {{quarter, 4, 0, 0}, {2, 1, 0, 0}, {2, 2, 0, 0}}};
    case SHAPE_SPARSE:
        return (struct bd_access){.count = 2, .dimensions = {{words, 2, 0, 0}, {1, 1, 0, 0}}};
    case SHAPE_PADDED_ROWS:
        return (struct bd_access){.count = 2, .dimensions = {{half - 1, 1, 1, 0}, {2, half, 0, 0}}};
    case SHAPE_PADDED_BLOCK:
        return (struct bd_access){.count = 2, .dimensions = {{quarter, 1, 0, 0}, {1, 1, 1, 2}}};
    default:
        return (struct bd_access){.count = 1, .dimensions = {{words, 1, 0, 0}}};
    }
    /* clang-format on */
}

struct bd_access bd_access(const struct fuzz_case *c, const struct case_layout *layout,
                           unsigned transfer, unsigned bd)
{
    const struct transfer_spec *spec = &c->transfers[transfer];
    struct bd_access access = shaped_access(spec->shape, bd_words(c, spec));
    for (unsigned d = access.count; d < ACCESS_DIMENSIONS; d++)
        access.dimensions[d].size = 1;
    access.words = bd_words(c, spec);
    access.run_stride = run_stride(c, spec);
    access.offset = writes_to_host(c, spec) ? layout->offsets[transfer] + bd * bd_span(c, spec)
                                            : (layout->offsets[transfer] + bd) % (BD_STAGGER + 1);
    access.offset += spec->outer_offset; /* so that it is never 0 */
    return access;
}

static uint32_t *put_dimension(uint32_t *next, const struct access_dimension *dimensions,
                               unsigned d, uint32_t first)
{
    const struct access_dimension *at = &dimensions[d];
    for (unsigned i = 0; i < at->zeros_before + at->size + at->zeros_after; i++) {
        unsigned step = i - at->zeros_before;
        uint32_t place =
            step < at->size && first != PADDING_WORD ? first + step * at->stride : PADDING_WORD;
        if (d)
            next = put_dimension(next, dimensions, d - 1, place);
        else
            *next++ = place;
    }
    return next;
}

struct word_places start_places(struct arena *arena, const struct fuzz_case *c,
                                const struct case_layout *layout, const struct case_op *start)
{
    const struct transfer_spec *transfer = &c->transfers[start->subject];
    unsigned runs = transfer->cyclic ? 1 : start_runs(c, start), words = bd_words(c, transfer);
    unsigned count = runs * transfer->bds * words;
    uint32_t *places = ARENA_ARRAY(arena, uint32_t, count);
    for (unsigned bd = 0; bd < transfer->bds; bd++) {
        struct bd_access access = bd_access(c, layout, start->subject, bd);
        for (unsigned run = 0; run < runs; run++)
            put_dimension(places + ((size_t)run * transfer->bds + bd) * words, access.dimensions,
                          access.count - 1, access.offset + run * access.run_stride);
    }
    return (struct word_places){start, places, count, transfer->cyclic};
}
