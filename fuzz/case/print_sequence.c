/* The runtime sequence of a case. */
#include "fuzz/case/print.h"

#include <assert.h>

enum { SEQUENCE_INDENT = 6, REGION_INDENT = 2 };

uint32_t end_register(const struct fuzz_case *c, unsigned end, enum reg_kind kind)
{
    const struct case_end *at = end_at(c, end);
    struct reg reg = {kind, end_direction(end), at->channel, 0};
    return reg_address(c->device, at->tile, reg);
}

/* The running task is not in the queue, whose size a poll can bound by 0, 1 or 3. */
static uint32_t poll_mask(const struct tile_spec *spec, unsigned unfinished)
{
    return unfinished ? status_queue_beyond(spec, unfinished - 1) : status_busy(spec);
}

static struct op_operands operands_of(const struct case_printer *printer, const struct case_op *op)
{
    const struct fuzz_case *c = printer->c;
    if (op->kind == DO_CONFIGURE || op->kind == DO_START)
        return transfer_operands(printer, op);
    if (op->kind == DO_POLL)
        return (struct op_operands){{end_register(c, op->subject, REG_STATUS), 0,
                                     poll_mask(end_spec(c, op->subject), op->count)},
                                    3};
    if (op->kind != DO_SYNC || op->flags & SYNC_BY_NAME)
        return (struct op_operands){0};
    const struct case_end *at = end_at(c, op->subject);
    return (struct op_operands){{at->tile.col, at->tile.row, end_direction(op->subject),
                                 at->channel, op->flags & SYNC_WIDE ? 2 : 1, 1},
                                6};
}

static void print_constants(struct case_printer *printer)
{
    VEC(uint32_t) printed = {0};
    for (unsigned i = 0; i < printer->c->op_count; i++) {
        struct op_operands operands = operands_of(printer, &printer->c->ops[i]);
        for (const uint32_t *value = operands.values; value < operands.values + operands.count;
             value++) {
            if (VEC_ANY(known, printed, *known == *value))
                continue;
            *VEC_ADD(printer->text.arena, printed) = *value;
            bool negative = *value > INT32_MAX;
            text_put(&printer->text, "~%c$ = arith.constant ~$ : i32\n", printer->indent, *value,
                     negative ? "-" : "", negative ? -*value : *value);
        }
    }
}

void print_with_operands(struct case_printer *printer, const char *name,
                         struct op_operands operands)
{
    text_put(&printer->text, "aiex.npu.~", name);
    for (unsigned i = 0; i < operands.count; i++)
        text_put(&printer->text, i ? ", %c$" : "(%c$", operands.values[i]);
    for (unsigned i = 0; i < operands.count; i++)
        text_put(&printer->text, i ? ", i32" : ") : i32");
}

static void print_begin(struct case_printer *printer, const struct case_op *op)
{
    struct case_text *text = &printer->text;
    unsigned place = (unsigned)(op - printer->c->ops);
    const char *indent = printer->indent;
    bool is_branch = op->flags & REGION_BRANCH;
    if (!(op->flags & REGION_RUN_TIME) && is_branch)
        text_put(text, "%n$ = arith.constant ~\n~", place, op->count ? "true" : "false", indent);
    else if (!(op->flags & REGION_RUN_TIME))
        text_put(text, "%n$ = arith.constant $ : index\n~", place, op->count, indent);
    if (is_branch)
        text_put(text, "scf.if %n$ {", place);
    else
        text_put(text,
                 "%from$ = arith.constant 0 : index\n~%step$ = arith.constant 1 : index\n"
                 "~scf.for %i$ = %from$ to %n$ step %step$ {",
                 place, indent, place, indent, place, place, place, place);
    printer->indent -= REGION_INDENT;
}

static void print_op(struct case_printer *printer, const struct case_op *op)
{
    const struct fuzz_case *c = printer->c;
    struct case_text *text = &printer->text;
    switch (op->kind) {
    case DO_CONFIGURE:
        print_configure(printer, op);
        break;
    case DO_START:
        print_start(printer, op);
        break;
    case DO_AWAIT:
    case DO_FREE:
        text_put(text, "aiex.dma_~_task(%t$)", op->kind == DO_FREE ? "free" : "await", op->subject);
        break;
    case DO_SYNC:
        op->flags &SYNC_BY_NAME
            ? text_put(text, "aiex.npu.dma_wait {symbol = ~}", end_symbol(op->subject).text)
            : print_with_operands(printer, "sync", operands_of(printer, op));
        break;
    case DO_POLL:
        print_with_operands(printer, "maskpoll", operands_of(printer, op));
        break;
    case DO_RESET:
        text_put(text, "aiex.dma_channel_reset(~, ~, $)",
                 tile_name(end_at(c, op->subject)->tile).text,
                 direction_name(end_direction(op->subject)), end_at(c, op->subject)->channel);
        break;
    case DO_LOAD:
    case DO_RELOAD: /* aiecc would fill in the ids, but no pass does */
        if (op->kind == DO_RELOAD)
            text_put(text, "aiex.npu.load_pdi {device_ref = @empty, id = 2 : i32}\n~",
                     printer->indent);
        text_put(text, "aiex.npu.load_pdi {device_ref = @main, id = 1 : i32}");
        break;
    default:
        op->kind == DO_BEGIN ? print_begin(printer, op) : text_put(text, "}");
    }
}

void print_sequence(struct case_printer *printer)
{
    const struct fuzz_case *c = printer->c;
    text_put(&printer->text,
             "    aie.runtime_sequence(%input: memref<$xi32>, %output: memref<$xi32>",
             printer->layout.input_words, printer->layout.output_words);
    for (unsigned i = 0; i < c->op_count; i++)
        if (c->ops[i].kind == DO_BEGIN && c->ops[i].flags & REGION_RUN_TIME)
            text_put(&printer->text, ", %n$: ~", i,
                     c->ops[i].flags & REGION_BRANCH ? "i1" : "index");
    text_put(&printer->text, ") {\n");
    static const char spaces[] = "            ";
    static_assert(sizeof spaces == SEQUENCE_INDENT + DEEPEST_NESTING * REGION_INDENT + 1,
                  "indents");
    printer->indent = spaces + sizeof spaces - 1 - SEQUENCE_INDENT;
    print_constants(printer);
    for (const struct case_op *op = c->ops; op < c->ops + c->op_count; op++) {
        if (op->kind == DO_CONFIGURE && c->transfers[op->subject].form == FORM_COPY)
            continue;
        if (op->kind == DO_END)
            printer->indent += REGION_INDENT;
        text_put(&printer->text, printer->indent);
        print_op(printer, op);
        text_put(&printer->text, "\n");
    }
    text_put(&printer->text, "    }\n");
}
