/* The runtime sequence of a case. */
#include "fuzz/case/print.h"
#include "model/registers.h"

#define OUTER_INDENT "      "
#define INNER_INDENT "        "

enum { MOST_OPERANDS = 6 };

/* The numbers that an op takes as values. */
struct op_operands {
    uint32_t values[MOST_OPERANDS];
    unsigned count;
};

static unsigned bd_words(const struct fuzz_case *c, const struct transfer_spec *transfer)
{
    return (unsigned)transfer->units * c->unit;
}

static uint32_t channel_register(const struct fuzz_case *c, unsigned end, enum reg_kind kind)
{
    const struct case_end *at = end_at(c, end);
    struct reg reg = {kind, end_direction(end), at->channel, 0};
    return reg_address(c->device, at->tile, reg);
}

/* The running task is not in the queue, whose size a poll can bound by 0, 1 or 3. */
static uint32_t poll_mask(unsigned unfinished)
{
    return unfinished ? STATUS_QUEUE_SIZE & ~field_put(STATUS_QUEUE_SIZE, unfinished - 1)
                      : STATUS_BUSY;
}

static struct op_operands raw_operands(const struct case_printer *printer, const struct case_op *op)
{
    const struct fuzz_case *c = printer->c;
    const struct transfer_spec *transfer = &c->transfers[op->subject];
    if (op->kind == DO_CONFIGURE)
        return (struct op_operands){{4 * bd_offset(c, &printer->layout, op->subject, 0)}, 1};
    if (!(op->flags & START_BY_WRITE))
        return (struct op_operands){{transfer->id, start_runs(c, op) - 1}, 2};
    uint32_t command = transfer->id | field_put(QUEUE_REPEAT, start_runs(c, op) - 1) |
                       (start_has_token(c, op) ? QUEUE_TOKEN : 0);
    return (struct op_operands){{channel_register(c, transfer->end, REG_QUEUE), command}, 2};
}

static struct op_operands operands_of(const struct case_printer *printer, const struct case_op *op)
{
    const struct fuzz_case *c = printer->c;
    if (op->kind <= DO_START && c->transfers[op->subject].form == FORM_RAW)
        return raw_operands(printer, op);
    if (op->kind == DO_POLL)
        return (struct op_operands){
            {channel_register(c, op->subject, REG_STATUS), 0, poll_mask(op->count)}, 3};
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
            size_t known = 0;
            while (known < printed.count && printed.items[known] != *value)
                known++;
            if (known < printed.count)
                continue;
            *VEC_ADD(printer->text.arena, printed) = *value;
            bool negative = *value > INT32_MAX;
            text_put(&printer->text, OUTER_INDENT "%c$ = arith.constant ~$ : i32\n", *value,
                     negative ? "-" : "", negative ? -*value : *value);
        }
    }
}

static void print_with_operands(struct case_printer *printer, const char *name,
                                const struct case_op *op)
{
    struct op_operands operands = operands_of(printer, op);
    text_put(&printer->text, "aiex.npu.~", name);
    for (unsigned i = 0; i < operands.count; i++)
        text_put(&printer->text, i ? ", %c$" : "(%c$", operands.values[i]);
    for (unsigned i = 0; i < operands.count; i++)
        text_put(&printer->text, i ? ", i32" : ") : i32");
}

/* Appends one entry of an attribute dictionary, which `close_attributes` ends. */
static void print_attribute(struct case_text *text, bool *open, const char *pattern,
                            unsigned number)
{
    text_put(text, *open ? ", " : " {");
    text_put(text, pattern, number);
    *open = true;
}

static void close_attributes(struct case_text *text, bool open)
{
    if (open)
        text_put(text, "}");
}

static void print_bd(struct case_printer *printer, unsigned number, unsigned bd)
{
    const struct transfer_spec *transfer = &printer->c->transfers[number];
    struct case_text *text = &printer->text;
    unsigned words = bd_words(printer->c, transfer);
    if (bd || transfer->cyclic)
        text_put(text, "~^bd$:\n", printer->indent, bd);
    text_put(text, "~  aie.dma_bd(", printer->indent);
    print_buffer(printer,
                 transfer->inbox == NO_STREAM ? transfer->end : end_number(transfer->inbox, S2MM));
    text_put(text,
             transfer->strided ? " offset = $ len = $ sizes = [2, $] strides = [1, 2])"
                               : " offset = $ len = $)",
             bd_offset(printer->c, &printer->layout, number, bd), words, words / 2);
    if (bd == 0 && transfer->id != NO_ID)
        text_put(text, " {bd_id = $ : i32}", transfer->id);
    bool ends = bd + 1 == transfer->bds && !transfer->cyclic;
    text_put(text, ends ? "\n~  aie.end\n" : "\n~  aie.next_bd ^bd$\n", printer->indent,
             (bd + 1) % transfer->bds);
}

static void print_task(struct case_printer *printer, unsigned number)
{
    const struct transfer_spec *transfer = &printer->c->transfers[number];
    const struct case_end *at = end_at(printer->c, transfer->end);
    struct case_text *text = &printer->text;
    if (transfer->form == FORM_TASK_FOR)
        text_put(text, "%t$ = aiex.dma_configure_task_for ~ {\n", number,
                 end_symbol(transfer->end).text);
    else
        text_put(text, "%t$ = aiex.dma_configure_task(~~, ~, $) {\n", number,
                 tile_name(at->tile).text, transfer->twin ? "_again" : "",
                 direction_name(end_direction(transfer->end)), at->channel);
    /* Nothing may branch to a region's first block. */
    if (transfer->cyclic)
        text_put(text, "~  aie.next_bd ^bd0\n", printer->indent);
    for (unsigned bd = 0; bd < transfer->bds; bd++)
        print_bd(printer, number, bd);
    text_put(text, "~}", printer->indent);
    bool open = false;
    if (transfer->token)
        print_attribute(text, &open, "issue_token = true", 0);
    if (transfer->repeat)
        print_attribute(text, &open, "repeat_count = $ : i32", transfer->repeat);
    close_attributes(text, open);
}

static void print_raw_bd(struct case_printer *printer, const struct case_op *op)
{
    static const char zeros[] =
        "buffer_offset = 0 : i32, d0_size = 0 : i32, d0_stride = 0 : i32, d0_zero_after = 0 : i32, "
        "d0_zero_before = 0 : i32, d1_size = 0 : i32, d1_stride = 0 : i32, d1_zero_after = 0 : "
        "i32, "
        "d1_zero_before = 0 : i32, d2_size = 0 : i32, d2_stride = 0 : i32, d2_zero_after = 0 : "
        "i32, "
        "d2_zero_before = 0 : i32, enable_packet = 0 : i32, iteration_current = 0 : i32, "
        "iteration_size = 0 : i32, iteration_stride = 0 : i32, lock_acq_enable = 0 : i32, "
        "lock_acq_id = 0 : i32, lock_acq_val = 0 : i32, lock_rel_id = 0 : i32, lock_rel_val = 0 : "
        "i32, "
        "next_bd = 0 : i32, out_of_order_id = 0 : i32, packet_id = 0 : i32, packet_type = 0 : i32, "
        "row = 0 : i32, use_next_bd = 0 : i32";
    const struct transfer_spec *transfer = &printer->c->transfers[op->subject];
    struct tile tile = end_at(printer->c, transfer->end)->tile;
    struct reg address = {.kind = REG_BD, .index = transfer->id, .word = 1};
    text_put(&printer->text,
             "aiex.npu.writebd {column = $ : i32, bd_id = $ : i32, buffer_length = $ : i32, "
             "valid_bd = 1 : i32, ~}\n"
             "~aiex.npu.address_patch(%c$ : i32) {addr = $ : ui32, arg_idx = $ : i32}",
             tile.col, transfer->id, bd_words(printer->c, transfer), zeros, printer->indent,
             operands_of(printer, op).values[0], reg_address(printer->c->device, tile, address),
             (unsigned)(end_direction(transfer->end) == S2MM));
}

static void print_copy(struct case_printer *printer, unsigned number)
{
    const struct transfer_spec *transfer = &printer->c->transfers[number];
    unsigned words = bd_words(printer->c, transfer);
    bool sends = end_direction(transfer->end) == MM2S;
    /* The offset is given in the dimension whose stride is 1. */
    text_put(&printer->text,
             transfer->strided ? "aiex.npu.dma_memcpy_nd(%~[0, 0, $, 0][$, 1, 2, $][0, 0, 1, 2])"
                               : "aiex.npu.dma_memcpy_nd(%~[0, 0, 0, $][$, 1, 1, $][0, 0, 0, 1])",
             sends ? "input" : "output", bd_offset(printer->c, &printer->layout, number, 0),
             transfer->repeat + 1U, transfer->strided ? words / 2 : words);
    text_put(&printer->text, " {id = $ : i64, ~metadata = ~} : memref<$xi32>", transfer->id,
             transfer->token ? "issue_token = true, " : "", end_symbol(transfer->end).text,
             sends ? printer->layout.buffer_words : printer->layout.output_words);
}

static void print_start(struct case_printer *printer, const struct case_op *op)
{
    const struct transfer_spec *transfer = &printer->c->transfers[op->subject];
    const struct case_end *at = end_at(printer->c, transfer->end);
    struct case_text *text = &printer->text;
    bool open = false;
    if (transfer->form == FORM_COPY) {
        print_copy(printer, op->subject);
    } else if (op->flags & START_BY_WRITE) {
        print_with_operands(printer, "write32", op);
    } else if (transfer->form == FORM_RAW) {
        text_put(
            text,
            "aiex.npu.push_queue($, 0, ~ : $) bd_id %c$ repeat %c$ {issue_token = ~} : i32, i32",
            at->tile.col, direction_name(end_direction(transfer->end)), at->channel, transfer->id,
            start_runs(printer->c, op) - 1, start_has_token(printer->c, op) ? "true" : "false");
    } else {
        text_put(text, "aiex.dma_start_task(%t$)", op->subject);
        if (op->flags & START_OWN_REPEAT)
            print_attribute(text, &open, "repeat_count = $ : i32", op->count);
        if (op->flags & START_NO_TOKEN)
            print_attribute(text, &open, "no_token", 0);
        close_attributes(text, open);
    }
}

static void print_begin(struct case_printer *printer, const struct case_op *op)
{
    unsigned place = (unsigned)(op - printer->c->ops);
    bool is_branch = op->flags & REGION_BRANCH;
    if (!(op->flags & REGION_RUN_TIME) && is_branch)
        text_put(&printer->text, "%n$ = arith.constant ~\n" OUTER_INDENT, place,
                 op->count ? "true" : "false");
    else if (!(op->flags & REGION_RUN_TIME))
        text_put(&printer->text, "%n$ = arith.constant $ : index\n" OUTER_INDENT, place, op->count);
    if (is_branch)
        text_put(&printer->text, "scf.if %n$ {", place);
    else
        text_put(&printer->text,
                 "%from$ = arith.constant 0 : index\n" OUTER_INDENT
                 "%step$ = arith.constant 1 : index\n" OUTER_INDENT
                 "scf.for %i = %from$ to %n$ step %step$ {",
                 place, place, place, place, place);
    printer->indent = INNER_INDENT;
}

static void print_op(struct case_printer *printer, const struct case_op *op)
{
    const struct fuzz_case *c = printer->c;
    struct case_text *text = &printer->text;
    switch (op->kind) {
    case DO_CONFIGURE:
        is_task(&c->transfers[op->subject]) ? print_task(printer, op->subject)
                                            : print_raw_bd(printer, op);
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
            : print_with_operands(printer, "sync", op);
        break;
    case DO_POLL:
        print_with_operands(printer, "maskpoll", op);
        break;
    case DO_RESET:
        text_put(text, "aiex.dma_channel_reset(~, ~, $)",
                 tile_name(end_at(c, op->subject)->tile).text,
                 direction_name(end_direction(op->subject)), end_at(c, op->subject)->channel);
        break;
    case DO_LOAD:
    case DO_RELOAD:
        text_put(text, "~aiex.npu.load_pdi {device_ref = @main}",
                 op->kind == DO_RELOAD ? "aiex.npu.load_pdi {device_ref = @empty}\n" OUTER_INDENT
                                       : "");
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
             printer->layout.buffer_words, printer->layout.output_words);
    for (unsigned i = 0; i < c->op_count; i++)
        if (c->ops[i].kind == DO_BEGIN && c->ops[i].flags & REGION_RUN_TIME)
            text_put(&printer->text, ", %n$: ~", i,
                     c->ops[i].flags & REGION_BRANCH ? "i1" : "index");
    text_put(&printer->text, ") {\n");
    print_constants(printer);
    printer->indent = OUTER_INDENT;
    for (const struct case_op *op = c->ops; op < c->ops + c->op_count; op++) {
        if (op->kind == DO_CONFIGURE && c->transfers[op->subject].form == FORM_COPY)
            continue;
        if (op->kind == DO_END)
            printer->indent = OUTER_INDENT;
        text_put(&printer->text, printer->indent);
        print_op(printer, op);
        text_put(&printer->text, "\n");
    }
    text_put(&printer->text, "    }\n");
}
