#include "driver/report/dump.h"

#include "driver/text.h"
#include "load/listing.h"
#include "load/summary.h"
#include "model/registers.h"

#include <inttypes.h>
#include <string.h>

enum { COMMENT_COLUMN = 72, MAX_JSON_STEPS = 1000000 };

/* Where the lines of one stream, configuration or run of packets go: a file, or a JSON array. */
struct sink {
    FILE *out;
    json_t *steps;
    enum dump_detail detail;
    GString *line;
    const struct device *device;
    size_t lines;
};

static const char *const version_names[] = {"0.1", "1.0", "legacy"};

static const struct device *product_npu(const struct product *product)
{
    return npu_of(product->streams.count ? product->streams.items->stream.generation : NULL);
}

static bool wants_steps(const struct sink *sink)
{
    return sink->detail != DUMP_SUMMARY && (sink->out || sink->lines < MAX_JSON_STEPS);
}

static void end_line(struct sink *sink, struct origin origin, const char *remark)
{
    GString *line = sink->line;
    if (sink->out)
        fprintf(sink->out, "%-*s ; %s %u%s\n", COMMENT_COLUMN, line->str,
                origin.line ? "line" : "byte", origin.line ? origin.line : origin.column, remark);
    else
        json_array_append_new(sink->steps, json_stringn_nocheck(line->str, line->len));
    g_string_truncate(line, 0);
    sink->lines++;
}

static void list_insn(struct sink *sink, const struct insn *insn)
{
    struct tile tile = address_tile(insn->address);
    const struct tile_spec *spec = device_tile(sink->device, tile.row);
    struct reg reg = reg_decode(spec, address_offset(insn->address));
    char remark[48] = "";
    if (insn->op == OP_BLOCK_WRITE && reg.kind == REG_PROGRAM_MEMORY && sink->detail != DUMP_FULL) {
        g_string_printf(sink->line, "; %u words of the program of core %u,%u", insn->block.count,
                        tile.col, tile.row);
    } else {
        listing_print(sink->line, sink->device, insn);
        if (insn->op <= OP_MASK_POLL && !strchr(sink->line->str, ','))
            snprintf(remark, sizeof remark, ", %s %u,%u %s", spec->name, tile.col, tile.row,
                     reg_kind_name(reg.kind));
    }
    end_line(sink, *insn->origin, remark);
}

static void list_insns(struct sink *sink, const struct insn_list *insns)
{
    for (size_t i = 0; i < insns->count && wants_steps(sink); i++)
        list_insn(sink, &insns->items[i]);
}

/* A packet does not name its tile: the switches deliver it by its id. */
static void list_packets(struct sink *sink, const struct word_span *span)
{
    static const char *const operations[] = {"write", "read", "write-and-reply"};
    struct control_packet packet;
    for (size_t next = 0; wants_steps(sink) && control_packet_next(span, &next, &packet);) {
        uint32_t operation = field_get(COMMAND_OPERATION, packet.command);
        g_string_printf(sink->line, "packet id=%u type=%u %s offset=0x%05X",
                        field_get(HEADER_ID, packet.header), field_get(HEADER_TYPE, packet.header),
                        operations[operation], field_get(COMMAND_OFFSET, packet.command));
        if (operation != COMMAND_WRITE)
            g_string_append_printf(sink->line, " words=%u reply_id=%u",
                                   field_get(COMMAND_WORDS, packet.command) + 1,
                                   field_get(COMMAND_REPLY_ID, packet.command));
        for (unsigned i = 0; i < packet.data_words; i++)
            g_string_append_printf(sink->line, " %#x", packet.data[i]);
        end_line(sink, word_origin(span, packet.word), "");
    }
}

static size_t count_packets(const struct word_span *span)
{
    struct control_packet packet;
    size_t count = 0;
    for (size_t next = 0; control_packet_next(span, &next, &packet);)
        count++;
    return count;
}

static void print_packets(struct sink *sink, const struct word_span *span)
{
    if (!span->count)
        return;
    fprintf(sink->out, "\n; %zu control packets in %zu bytes\n", count_packets(span),
            4 * span->count);
    list_packets(sink, span);
}

static void print_stream(struct sink *sink, const struct product_stream *part)
{
    const struct stream *stream = &part->stream;
    struct insn_summary summary = summarize_insns(sink->device, &stream->insns);
    g_autofree char *name =
        part->kernel ? g_strdup_printf("%s (%s of %s)", part->section, part->sequence, part->kernel)
                     : g_strdup(part->section ? part->section : "stream");
    g_autofree char *escaped = g_strescape(name, NULL);
    fprintf(sink->out,
            "\n; %s: version %s, for %s; %zu ops, %zu queue pushes; the shims send %" PRIu64
            " bytes and receive %" PRIu64 "\n",
            escaped, version_names[stream->version], stream->generation->name, stream->ops,
            summary.pushes, summary.shim_bytes[MM2S], summary.shim_bytes[S2MM]);
    list_insns(sink, &stream->insns);
    print_packets(sink, &part->packets);
}

static void print_configuration(struct sink *sink, const struct configuration *part)
{
    struct insn_summary summary = summarize_insns(sink->device, &part->writes);
    fprintf(
        sink->out,
        "\n; %s: %zu commands; %zu BDs, %zu queue starts, %u switch masters, %u cores enabled\n",
        part->name ? part->name : "configuration", part->writes.count, summary.bd_writes,
        summary.pushes, summary.masters_enabled, summary.cores_enabled);
    list_insns(sink, &part->writes);
}

void dump_text(FILE *out, const struct product *product, enum dump_detail detail)
{
    g_autoptr(GString) line = g_string_new(NULL);
    struct sink sink = {out, .detail = detail, line, product_npu(product)};
    fprintf(out, "; %s is %s", product->file->source.path, file_kind_name(product->file->kind));
    if (product->columns)
        fprintf(out, ", for a partition of width %u", product->columns);
    fputc('\n', out);
    VEC_FOR (stream, product->streams)
        print_stream(&sink, stream);
    VEC_FOR (configuration, product->configurations)
        print_configuration(&sink, configuration);
    print_packets(&sink, &product->packets);
}

static void set_counts(json_t *object, const struct device *device, const struct insn_list *insns)
{
    static const char *const op_keys[OP_UNKNOWN + 1] = {
        [OP_WRITE] = "write",
        [OP_BLOCK_WRITE] = "blockwrite",
        [OP_MASK_WRITE] = "maskwrite",
        [OP_MASK_POLL] = "maskpoll",
        [OP_SYNC] = "sync",
        [OP_MERGE_SYNC] = "merge_sync",
        [OP_PATCH] = "patch",
        [OP_LOAD_PDI] = "load_pdi",
        [OP_CREATE_SCRATCHPAD] = "scratchpad",
        [OP_UPDATE] = "update",
        [OP_PREEMPT] = "preempt",
        [OP_NOTHING] = "nothing",
        [OP_UNKNOWN] = "unknown",
    };
    struct insn_summary summary = summarize_insns(device, insns);
    json_t *kinds = json_object(), *columns = json_array();
    for (size_t op = 0; op < G_N_ELEMENTS(op_keys); op++)
        if (op_keys[op])
            json_set_count(kinds, op_keys[op], summary.ops[op]);
    for (unsigned column = 0; column < NPU_MAX_COLUMNS; column++)
        if (summary.columns_written >> column & 1)
            json_array_append_new(columns, json_integer(column));
    json_set_count(object, "queue_pushes", summary.pushes);
    json_set_count(object, "shim_pushes", summary.shim_pushes);
    json_set_count(object, "shim_mm2s_bytes", summary.shim_bytes[MM2S]);
    json_set_count(object, "shim_s2mm_bytes", summary.shim_bytes[S2MM]);
    json_set_count(object, "pushes_of_unwritten_bd", summary.unwritten_pushes);
    json_set_count(object, "bd_writes", summary.bd_writes);
    json_set_count(object, "shim_bd_writes", summary.shim_bd_writes);
    json_set_count(object, "master_ports_enabled", summary.masters_enabled);
    json_set_count(object, "cores_enabled", summary.cores_enabled);
    json_object_set_new(object, "columns_written", columns);
    json_object_set_new(object, "kinds", kinds);
}

static void begin_steps(struct sink *sink, json_t *object)
{
    sink->steps = sink->detail == DUMP_SUMMARY ? NULL : json_array();
    if (sink->steps)
        json_object_set_new(object, "steps", sink->steps);
}

static json_t *packets_json(struct sink *sink, const struct word_span *span)
{
    if (!span->count)
        return json_null();
    json_t *object = json_object();
    json_set_count(object, "packets", count_packets(span));
    json_set_count(object, "bytes", 4 * span->count);
    begin_steps(sink, object);
    list_packets(sink, span);
    return object;
}

static json_t *stream_summary(const struct product_stream *part)
{
    const struct stream *stream = &part->stream;
    json_t *object =
        json_pack("{so so so ss ss}", "section", json_text(part->section), "kernel",
                  json_text(part->kernel), "sequence", json_text(part->sequence), "version",
                  version_names[stream->version], "device", stream->generation->name);
    json_set_count(object, "header_columns", stream->columns);
    json_set_count(object, "ops", stream->ops);
    set_counts(object, npu_of(stream->generation), &stream->insns);
    return object;
}

void dump_json(json_t *object, const struct product *product, enum dump_detail detail)
{
    static const char *const formats[] = {
        [FILE_STREAM] = "stream",     [FILE_ELF] = "elf",
        [FILE_XCLBIN] = "xclbin",     [FILE_PDI] = "pdi",
        [FILE_CDO] = "cdo",           [FILE_CONTROL_PACKETS] = "control-packets",
        [FILE_CORE_ELF] = "core-elf",
    };
    g_autoptr(GString) line = g_string_new(NULL);
    struct sink sink = {.detail = detail, line, product_npu(product)};
    json_t *streams = json_array(), *configurations = json_array();
    json_object_set_new(object, "file", json_text(product->file->source.path));
    json_object_set_new(object, "format", json_string(formats[product->file->kind]));
    VEC_FOR (stream, product->streams) {
        json_t *item = stream_summary(stream);
        if (stream == product->streams.items || g_strcmp0(stream->kernel, "main") == 0)
            json_object_update(object, item);
        begin_steps(&sink, item);
        list_insns(&sink, &stream->stream.insns);
        json_object_set_new(item, "control_packets", packets_json(&sink, &stream->packets));
        json_array_append_new(streams, item);
    }
    VEC_FOR (configuration, product->configurations) {
        json_t *item = json_pack("{so}", "name", json_text(configuration->name));
        set_counts(item, sink.device, &configuration->writes);
        begin_steps(&sink, item);
        list_insns(&sink, &configuration->writes);
        json_array_append_new(configurations, item);
    }
    json_set_count(object, "column_width", product->columns);
    json_object_set_new(object, "start_columns",
                        JSON_LIST(start, product->start_columns, json_integer(*start)));
    json_object_set_new(object, "streams", streams);
    json_object_set_new(object, "configurations", configurations);
    json_object_set_new(object, "control_packets", packets_json(&sink, &product->packets));
    json_object_set_new(object, "steps_complete", json_boolean(wants_steps(&sink)));
}
