/* Everything but the sequence. Channels and addresses are spelt out, so that instructions from any
 * compiler fit the design as it is read here. */
#include "fuzz/case/print.h"

#include <string.h>

enum { FIRST_END_LOCK = 8 /* clear of those that objectFIFOs take */ };

struct tile_declaration {
    bool declared, has_twin, sends_tokens;
};

struct short_name tile_name(struct tile tile)
{
    struct short_name name;
    char *next = stpcpy(name.text, tile.row == 0 ? "%shim" : tile.row == 1 ? "%mem" : "%core");
    *next++ = (char)('0' + tile.col);
    if (tile.row > 1) {
        *next++ = '_';
        *next++ = (char)('0' + tile.row);
    }
    *next = '\0';
    return name;
}

struct short_name end_symbol(unsigned end)
{
    struct short_name name = {0};
    *stpcpy(name.text, end_direction(end) == MM2S ? "@in" : "@out") = (char)('0' + end / 2);
    return name;
}

static const char *buffer_stem(unsigned end)
{
    return end_direction(end) == MM2S ? "outbox" : "inbox";
}

void print_buffer(struct case_printer *printer, unsigned end)
{
    if (!end_on_shim(printer->c, end))
        text_put(&printer->text, "%~$ : memref<$xi32>", buffer_stem(end), end / 2,
                 printer->layout.buffer_words);
    else if (end_direction(end) == MM2S)
        text_put(&printer->text, "%input : memref<$xi32>", printer->layout.input_words);
    else
        text_put(&printer->text, "%output : memref<$xi32>", printer->layout.output_words);
}

void print_packet(struct case_printer *printer, unsigned end)
{
    text_put(&printer->text, "<pkt_type = 0, pkt_id = $>", stream_packet_id(end / 2));
}

static struct tile_declaration *use_of(struct tile_declaration *uses, struct tile tile)
{
    return &uses[tile.col * CASE_ROWS + tile.row];
}

static void survey_tiles(const struct fuzz_case *c, struct tile_declaration *uses)
{
    for (unsigned end = 0; end < CASE_ENDS; end++) {
        if (end_exists(c, end))
            use_of(uses, end_at(c, end)->tile)->declared = true;
        if (c->streams[end / 2].route >= ROUTE_LINK)
            use_of(uses, c->streams[end / 2].via.tile)->declared = true;
    }
    for (const struct case_op *op = c->ops; op < c->ops + c->op_count; op++) {
        if (op->kind != DO_CONFIGURE)
            continue;
        const struct transfer_spec *transfer = &c->transfers[op->subject];
        struct tile tile = end_at(c, transfer->end)->tile;
        use_of(uses, tile)->has_twin |= transfer->twin;
        use_of(uses, tile)->sends_tokens |= transfer->token && tile.row;
        use_of(uses, (struct tile){tile.col, 0})->declared |= transfer->token;
    }
}

static void print_tile(struct case_printer *printer, struct tile tile,
                       const struct tile_declaration *use)
{
    struct case_text *text = &printer->text;
    struct short_name name = tile_name(tile);
    text_put(text, "    ~ = aie.tile($, $)", name.text, tile.col, tile.row);
    if (use->has_twin)
        text_put(text, "\n    ~_again = aie.tile($, $)", name.text, tile.col, tile.row);
    unsigned id = default_controller_id(printer->c->device, tile.row);
    if (use->sends_tokens)
        text_put(text,
                 " {controller_id = #aie.packet_info<pkt_type = 0, pkt_id = $>}\n"
                 "    aie.packet_flow($) {\n"
                 "      aie.packet_source<~, TileControl : 0>\n"
                 "      aie.packet_dest<%shim$, South : 0>\n"
                 "    } {keep_pkt_header = true, priority_route = true}",
                 id, id, name.text, tile.col);
    text_put(text, "\n");
}

static void print_tiles(struct case_printer *printer)
{
    struct tile_declaration uses[CASE_COLUMNS * CASE_ROWS] = {0};
    survey_tiles(printer->c, uses);
    for (struct tile tile = {0}; tile.col < CASE_COLUMNS; tile.col++)
        for (tile.row = 0; tile.row < CASE_ROWS; tile.row++)
            if (use_of(uses, tile)->declared)
                print_tile(printer, tile, use_of(uses, tile));
}

static void print_static_bd(struct case_printer *printer, unsigned end)
{
    text_put(&printer->text, "aie.dma_bd(");
    print_buffer(printer, end);
    text_put(&printer->text, " offset = 0 len = $)", printer->c->unit);
    if (end_sends_packets(printer->c, end)) {
        text_put(&printer->text, " {packet = #aie.packet_info");
        print_packet(printer, end);
        text_put(&printer->text, "}");
    }
    text_put(&printer->text, "\n");
}

/* mlir-aie wants two lock ops in each region of an aie.dma. */
static void print_dma_loop(struct case_printer *printer, unsigned end)
{
    text_put(&printer->text,
             "      aie.dma(~, $) [{\n"
             "        %one = arith.constant 1 : i32\n"
             "        aie.use_lock(%turn$, AcquireGreaterEqual, %one)\n        ",
             direction_name(end_direction(end)), end_at(printer->c, end)->channel, end / 2);
    print_static_bd(printer, end);
    text_put(&printer->text, "        aie.use_lock(%turn$, Release, %one)\n      }]\n", end / 2);
}

static void print_dma_start(struct case_printer *printer, unsigned end)
{
    const struct case_end *at = end_at(printer->c, end);
    text_put(&printer->text, "      aie.dma_start(~, $, ^bd, ^end)\n    ^bd:\n      ",
             direction_name(end_direction(end)), at->channel);
    print_static_bd(printer, end);
    text_put(&printer->text, "      aie.next_bd ^~\n    ^end:\n",
             at->program == STATIC_ONCE ? "end" : "bd");
}

static void print_program(struct case_printer *printer, unsigned end)
{
    const struct case_end *at = end_at(printer->c, end);
    struct case_text *text = &printer->text;
    if (at->program == STATIC_DMA_LOOP)
        text_put(text, "    %turn$ = aie.lock(~, 0) {init = 1 : i32}\n", end / 2,
                 tile_name(at->tile).text);
    text_put(text, "    aie.~(~) {\n",
             device_tile_kind(printer->c->device, at->tile.row) == TILE_MEM ? "memtile_dma" : "mem",
             tile_name(at->tile).text);
    (at->program == STATIC_DMA_LOOP ? print_dma_loop : print_dma_start)(printer, end);
    text_put(text, "      aie.end\n    }\n");
}

static void print_flow_end(struct case_printer *printer, unsigned end)
{
    const struct case_end *at = end_at(printer->c, end);
    struct case_text *text = &printer->text;
    if (at->tile.row == 0) {
        text_put(text, "    aie.shim_dma_allocation ~(~, ~, $)\n", end_symbol(end).text,
                 tile_name(at->tile).text, direction_name(end_direction(end)), at->channel);
        return;
    }
    text_put(
        text,
        "    %~$ = aie.buffer(~) {address = $ : i32, sym_name = \"~$\"} : memref<$xi32> = dense<[",
        buffer_stem(end), end / 2, tile_name(at->tile).text, buffer_address(end), buffer_stem(end),
        end / 2, printer->layout.buffer_words);
    for (unsigned i = 0; i < printer->layout.buffer_words; i++)
        text_put(text, i ? ", $" : "$", first_word(printer->c, end) + i);
    text_put(text, "]>\n");
    if (at->program)
        print_program(printer, end);
}

static void print_fifo(struct case_printer *printer, unsigned end, const struct case_end *from,
                       const struct case_end *to)
{
    text_put(&printer->text,
             "    aie.objectfifo ~(~, {~}, $ : i32) {prod_dma_channel = $ : i32, "
             "cons_dma_channels = array<i32: $>} : !aie.objectfifo<memref<$xi32>>\n",
             end_symbol(end).text, tile_name(from->tile).text, tile_name(to->tile).text,
             printer->c->streams[end / 2].depth, from->channel, to->channel, printer->c->unit);
}

static void print_stream(struct case_printer *printer, unsigned number)
{
    const struct case_stream *stream = &printer->c->streams[number];
    const struct case_end *from = &stream->ends[MM2S], *to = &stream->ends[S2MM];
    if (stream->route == ROUTE_FLOW) {
        if (stream->packets)
            text_put(&printer->text, "    aie.packet_flow($) {\n", stream_packet_id(number));
        text_put(&printer->text,
                 stream->packets ? "      aie.packet_source<~, DMA : $>\n"
                                   "      aie.packet_dest<~, DMA : $>\n    }\n"
                                 : "    aie.flow(~, DMA : $, ~, DMA : $)\n",
                 tile_name(from->tile).text, from->channel, tile_name(to->tile).text, to->channel);
        print_flow_end(printer, end_number(number, MM2S));
        print_flow_end(printer, end_number(number, S2MM));
        return;
    }
    print_fifo(printer, end_number(number, MM2S), from, &stream->via);
    print_fifo(printer, end_number(number, S2MM), &stream->via, to);
    if (stream->route == ROUTE_LINK)
        text_put(&printer->text, "    aie.objectfifo.link [@in$] -> [@out$] ([] [])\n", number,
                 number);
}

static void print_end_locks(struct case_printer *printer)
{
    const struct fuzz_case *c = printer->c;
    bool locked[CASE_ENDS] = {0};
    for (unsigned number = 0; number < c->transfer_count; number++)
        locked[c->transfers[number].end] |= c->transfers[number].locked;
    for (unsigned end = 0; end < CASE_ENDS; end++)
        if (locked[end])
            text_put(&printer->text, "    %guard$ = aie.lock(~, $) {init = $ : i32}\n", end,
                     tile_name(end_at(c, end)->tile).text, FIRST_END_LOCK + end,
                     end_lock_value(end));
}

static void print_acquire(struct case_printer *printer, unsigned end)
{
    struct case_text *text = &printer->text;
    unsigned burst = printer->c->streams[end / 2].burst;
    bool takes = end_direction(end) == MM2S;
    for (unsigned i = 0; i < burst; i++)
        text_put(text, "~%~$_$", i ? ", " : "        ", takes ? "from" : "to", end / 2, i);
    text_put(text, " = aie.objectfifo.acquire ~(~, $) :", end_symbol(end).text,
             takes ? "Consume" : "Produce", burst);
    for (unsigned i = 0; i < burst; i++)
        text_put(text, "~ memref<$xi32>", i ? "," : "", printer->c->unit);
    text_put(text, "\n");
}

static void print_copy_loop(struct case_printer *printer, unsigned stream)
{
    struct case_text *text = &printer->text;
    unsigned burst = printer->c->streams[stream].burst, unit = printer->c->unit;
    text_put(text, "        scf.for %i = %zero to %words step %one {\n");
    for (unsigned i = 0; i < burst; i++)
        text_put(text,
                 "          %word$ = memref.load %from$_$[%i] : memref<$xi32>\n"
                 "          memref.store %word$, %to$_$[%i] : memref<$xi32>\n",
                 i, stream, i, unit, i, stream, i, unit);
    text_put(text,
             "        }\n"
             "        aie.objectfifo.release @in$(Consume, $)\n"
             "        aie.objectfifo.release @out$(Produce, $)\n",
             stream, burst, stream, burst);
}

static void print_core(struct case_printer *printer, unsigned first)
{
    const struct fuzz_case *c = printer->c;
    unsigned streams[] = {first, c->streams[first].partner},
             count = streams[1] == NO_STREAM ? 1 : 2;
    text_put(&printer->text,
             "    aie.core(~) {\n"
             "      %zero = arith.constant 0 : index\n"
             "      %one = arith.constant 1 : index\n"
             "      %words = arith.constant $ : index\n"
             "      %rounds = arith.constant 9223372036854775807 : index\n"
             "      scf.for %round = %zero to %rounds step %one {\n",
             tile_name(c->streams[first].via.tile).text, c->unit);
    for (unsigned i = 0; i < count; i++) {
        print_acquire(printer, end_number(streams[i], MM2S));
        print_acquire(printer, end_number(streams[i], S2MM));
    }
    if (c->slow_cores)
        text_put(&printer->text, "        func.call @slow_kernel() : () -> ()\n");
    for (unsigned i = 0; i < count; i++)
        print_copy_loop(printer, streams[i]);
    text_put(&printer->text, "      }\n      aie.end\n    }\n");
}

const char *print_case(struct arena *arena, const struct fuzz_case *c)
{
    struct case_printer printer = {.text = {.arena = arena}, .c = c, .layout = case_layout(c)};
    const char *device = c->device->name;
    text_put(&printer.text, "module {\n  aie.device(~) @main {\n", device);
    print_tiles(&printer);
    print_end_locks(&printer);
    if (c->slow_cores)
        text_put(
            &printer.text,
            "    func.func private @slow_kernel() attributes {link_with = \"slow_kernel.o\"}\n");
    for (unsigned stream = 0; stream < CASE_STREAMS; stream++)
        if (c->streams[stream].route != ROUTE_NONE)
            print_stream(&printer, stream);
    for (unsigned stream = 0; stream < CASE_STREAMS; stream++)
        if (c->streams[stream].route == ROUTE_CORE && stream < c->streams[stream].partner)
            print_core(&printer, stream);
    print_sequence(&printer);
    text_put(&printer.text, "  }\n");
    if (case_has_op(c, DO_RELOAD))
        text_put(&printer.text, "  aie.device(~) @empty {\n  }\n", device);
    text_put(&printer.text, "}\n");
    return printer.text.bytes;
}
