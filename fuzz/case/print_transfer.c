/* The tasks, copies and raw BDs of a sequence. */
#include "fuzz/case/print.h"

struct op_operands transfer_operands(const struct case_printer *printer, const struct case_op *op)
{
    const struct fuzz_case *c = printer->c;
    const struct transfer_spec *transfer = &c->transfers[op->subject];
    if (transfer->form != FORM_RAW)
        return (struct op_operands){{end_lock_value(transfer->end)}, transfer->locked};
    if (op->kind == DO_CONFIGURE)
        return (struct op_operands){{4 * bd_access(c, &printer->layout, op->subject, 0).offset}, 1};
    if (!(op->flags & START_BY_WRITE))
        return (struct op_operands){{transfer->id, start_runs(c, op) - 1}, 2};
    const struct tile_spec *spec = end_spec(c, transfer->end);
    uint32_t command = field_put(spec->queue_bd, transfer->id) |
                       field_put(spec->queue_repeat, start_runs(c, op) - 1) |
                       (start_has_token(c, op) ? spec->queue_token : 0);
    return (struct op_operands){{end_register(c, transfer->end, REG_QUEUE), command}, 2};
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

/* A fourth dimension, where there is one, counts the runs. */
static void print_pattern(struct case_text *text, const struct transfer_spec *transfer,
                          const struct bd_access *access)
{
    const struct access_dimension *dimensions = access->dimensions;
    unsigned count = transfer->iterates ? ACCESS_DIMENSIONS : access->count;
    text_put(text, transfer->iterates ? " sizes = [$, " : " sizes = [", transfer->repeat + 1U);
    for (unsigned d = count; d--;)
        text_put(text, d ? "$, " : "$]", dimensions[d].size);
    text_put(text, transfer->iterates ? " strides = [$, " : " strides = [", access->run_stride);
    for (unsigned d = count; d--;)
        text_put(text, d ? "$, " : "$]", dimensions[d].stride);
    for (unsigned d = count; is_padded(transfer) && d--;)
        text_put(text, "~<const_pad_before = $, const_pad_after = $>~",
                 d + 1 == count ? " pad [" : ", ", dimensions[d].zeros_before,
                 dimensions[d].zeros_after, d ? "" : "]");
}

static void print_use_lock(struct case_printer *printer, const struct transfer_spec *transfer,
                           const char *action)
{
    if (transfer->locked)
        text_put(&printer->text, "~  aie.use_lock(%guard$, ~, %c$)\n", printer->indent,
                 transfer->end, action, end_lock_value(transfer->end));
}

/* A chain names its packet once, so that both spellings occur. */
static bool names_packet_once(const struct transfer_spec *transfer)
{
    return transfer->form == FORM_TASK && transfer->bds > 1;
}

static void print_bd(struct case_printer *printer, unsigned number, unsigned block)
{
    const struct transfer_spec *transfer = &printer->c->transfers[number];
    struct case_text *text = &printer->text;
    struct bd_access access =
        bd_access(printer->c, &printer->layout, number, block % transfer->bds);
    text_put(text, "~  aie.dma_bd(", printer->indent);
    print_buffer(printer, buffer_end(transfer));
    text_put(text, " offset = $ len = $", access.offset, access.words);
    if (access.count > 1 || transfer->iterates)
        print_pattern(text, transfer, &access);
    text_put(text, ")");
    bool open = false;
    if (block == 0 && transfer->id != NO_ID)
        print_attribute(text, &open, "bd_id = $ : i32", transfer->id);
    if (end_sends_packets(printer->c, transfer->end) && !names_packet_once(transfer)) {
        print_attribute(text, &open, "packet = #aie.packet_info", 0);
        print_packet(printer, transfer->end);
    }
    text_put(text, open ? "}\n" : "\n");
}

/* Nothing may branch to a region's first block, so a cycle has its first BD again as its last. */
static void print_blocks(struct case_printer *printer, unsigned number)
{
    const struct transfer_spec *transfer = &printer->c->transfers[number];
    unsigned blocks = transfer->bds + (unsigned)transfer->cyclic;
    for (unsigned block = 0; block < blocks; block++) {
        if (block)
            text_put(&printer->text, "~^bd$:\n", printer->indent, block);
        print_use_lock(printer, transfer, "AcquireGreaterEqual");
        print_bd(printer, number, block);
        print_use_lock(printer, transfer, "Release");
        bool is_last = block + 1 == blocks;
        text_put(&printer->text,
                 is_last && !transfer->cyclic ? "~  aie.end\n" : "~  aie.next_bd ^bd$\n",
                 printer->indent, is_last ? 1 : block + 1);
    }
}

static void print_task(struct case_printer *printer, unsigned number)
{
    const struct transfer_spec *transfer = &printer->c->transfers[number];
    const struct case_end *at = end_at(printer->c, transfer->end);
    struct case_text *text = &printer->text;
    if (transfer->form == FORM_TASK_FOR)
        text_put(text, "%t$ = aiex.dma_configure_task_for ~", number,
                 end_symbol(transfer->end).text);
    else
        text_put(text, "%t$ = aiex.dma_configure_task(~~, ~, $", number, tile_name(at->tile).text,
                 transfer->twin ? "_again" : "", direction_name(end_direction(transfer->end)),
                 at->channel);
    if (end_sends_packets(printer->c, transfer->end) && names_packet_once(transfer)) {
        text_put(text, ", ");
        print_packet(printer, transfer->end);
    }
    text_put(text, transfer->form == FORM_TASK ? ") {\n" : " {\n");
    print_blocks(printer, number);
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
        "buffer_offset = 0 : i32, d0_size = 0 : i32, d0_stride = 0 : i32, "
        "d0_zero_after = 0 : i32, d0_zero_before = 0 : i32, d1_size = 0 : i32, "
        "d1_stride = 0 : i32, d1_zero_after = 0 : i32, d1_zero_before = 0 : i32, "
        "d2_size = 0 : i32, d2_stride = 0 : i32, d2_zero_after = 0 : i32, "
        "d2_zero_before = 0 : i32, iteration_current = 0 : i32, iteration_size = 0 : i32, "
        "iteration_stride = 0 : i32, lock_acq_enable = 0 : i32, lock_acq_id = 0 : i32, "
        "lock_acq_val = 0 : i32, lock_rel_id = 0 : i32, lock_rel_val = 0 : i32, "
        "next_bd = 0 : i32, out_of_order_id = 0 : i32, packet_type = 0 : i32, row = 0 : i32, "
        "use_next_bd = 0 : i32";
    const struct fuzz_case *c = printer->c;
    const struct transfer_spec *transfer = &c->transfers[op->subject];
    struct tile tile = end_at(c, transfer->end)->tile;
    struct reg address = {.kind = REG_BD, .index = transfer->id, .word = 1};
    unsigned is_packet = end_sends_packets(c, transfer->end);
    text_put(&printer->text,
             "aiex.npu.writebd {column = $ : i32, bd_id = $ : i32, buffer_length = $ : i32, "
             "valid_bd = 1 : i32, enable_packet = $ : i32, packet_id = $ : i32, ~}\n"
             "~aiex.npu.address_patch(%c$ : i32) {addr = $ : ui32, arg_idx = $ : i32}",
             tile.col, transfer->id, bd_words(c, transfer), is_packet,
             is_packet * stream_packet_id(transfer->end / 2U), zeros, printer->indent,
             transfer_operands(printer, op).values[0], reg_address(c->device, tile, address),
             (unsigned)(end_direction(transfer->end) == S2MM));
}

void print_configure(struct case_printer *printer, const struct case_op *op)
{
    if (is_task(&printer->c->transfers[op->subject]))
        print_task(printer, op->subject);
    else
        print_raw_bd(printer, op);
}

/* The offset stands in the dimension whose stride is 1, as far as the outermost does not take it.
 */
static void print_copy(struct case_printer *printer, unsigned number)
{
    const struct transfer_spec *transfer = &printer->c->transfers[number];
    struct bd_access access = bd_access(printer->c, &printer->layout, number, 0);
    const struct access_dimension *d = access.dimensions;
    unsigned stride =
        transfer->outer_offset && !transfer->repeat ? access.offset : access.run_stride;
    unsigned outer = transfer->outer_offset && stride ? access.offset / stride : 0;
    unsigned rest = access.offset - outer * stride;
    bool sends = end_direction(transfer->end) == MM2S;
    text_put(&printer->text, "aiex.npu.dma_memcpy_nd(%~[$, 0, $, $][$, $, $, $][$, $, $, $]",
             sends ? "input" : "output", outer, d[0].stride == 1 ? 0 : rest,
             d[0].stride == 1 ? rest : 0, transfer->repeat + 1U, d[2].size, d[1].size, d[0].size,
             stride, d[2].stride, d[1].stride, d[0].stride);
    if (end_sends_packets(printer->c, transfer->end)) {
        text_put(&printer->text, ", packet = ");
        print_packet(printer, transfer->end);
    }
    text_put(&printer->text, ") {id = $ : i64, ~metadata = ~} : memref<$xi32>", transfer->id,
             transfer->token ? "issue_token = true, " : "", end_symbol(transfer->end).text,
             sends ? printer->layout.input_words : printer->layout.output_words);
}

void print_start(struct case_printer *printer, const struct case_op *op)
{
    const struct transfer_spec *transfer = &printer->c->transfers[op->subject];
    const struct case_end *at = end_at(printer->c, transfer->end);
    struct case_text *text = &printer->text;
    bool open = false;
    if (transfer->form == FORM_COPY) {
        print_copy(printer, op->subject);
    } else if (op->flags & START_BY_WRITE) {
        print_with_operands(printer, "write32", transfer_operands(printer, op));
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
