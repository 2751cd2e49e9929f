#include "driver/report/dataflow.h"

#include "driver/report.h"

#include <inttypes.h>

enum { MOST_PARTS = 8, MOST_HOST_PARTS = 4 }; /* in the text; JSON has them all */

static const char *times(struct arena *arena, uint32_t count)
{
    return count == 1 ? "once" : count == 2 ? "twice" : arena_printf(arena, "%u times", count);
}

const char *part_uses_text(struct arena *arena, const struct argument_part *part)
{
    const char *text = part->is_trace ? ", kept for trace data" : "";
    if (part->writes)
        text = arena_printf(arena, ", written %s%s", times(arena, part->writes), text);
    if (part->reads)
        text = arena_printf(arena, ", read %s%s", times(arena, part->reads), text);
    return *text ? text + 2 : "never touched";
}

const char *fifo_title(struct arena *arena, const struct device *device,
                       const struct fifo_account *fifo)
{
    struct actor_text receiver = actor_text(device, fifo->receiver);
    return fifo->name ? arena_printf(arena, "@%s to %s", fifo->name, receiver.text)
                      : arena_printf(arena, "to %s", receiver.text);
}

struct account_printer {
    GString *out;
    const struct program *program;
    struct arena arena;
};

static const char *slice_of(struct account_printer *printer, size_t arg, struct grid bytes)
{
    return slice_text(&printer->arena, printer->program, arg, bytes);
}

static void append_argument(struct account_printer *printer, size_t arg,
                            const struct argument_account *account)
{
    if (!account->is_counted)
        g_string_append_printf(printer->out, "  arg%zu: too scattered to be counted\n", arg);
    for (size_t i = 0; i < MIN(account->parts.count, MOST_PARTS); i++) {
        const struct argument_part *part = &account->parts.items[i];
        g_string_append_printf(printer->out, "  %-38s %s\n", slice_of(printer, arg, part->bytes),
                               part_uses_text(&printer->arena, part));
    }
    if (account->parts.count > MOST_PARTS)
        g_string_append_printf(printer->out, "  and %zu more parts of arg%zu\n",
                               account->parts.count - MOST_PARTS, arg);
}

static void append_fifo(struct account_printer *printer, const struct fifo_account *fifo)
{
    g_string_append_printf(printer->out, "  %-38s %7" PRIu64 " %7" PRIu64 " %7" PRIu64,
                           fifo_title(&printer->arena, printer->program->device, fifo), fifo->sent,
                           fifo->taken, fifo->left);
    if (fifo->object_bytes)
        g_string_append_printf(printer->out, " %7" PRIu64, fifo->object_bytes);
    if (fifo->odd_bytes)
        g_string_append_printf(printer->out, "  and %" PRIu64 " bytes left", fifo->odd_bytes);
    g_string_append_c(printer->out, '\n');
}

static void append_whereabouts(struct account_printer *printer, const char *verb,
                               const struct call_operand *operand, const struct whereabouts *places)
{
    GString *out = printer->out;
    g_string_append_printf(out, "    %s @%s", verb, operand->buffer ? operand->buffer->name : "?");
    const char *separator = places == &operand->from ? " from " : " for ";
    for (size_t i = 0; i < MIN(places->host.count, MOST_HOST_PARTS); i++, separator = ", ")
        g_string_append_printf(
            out, "%s%s", separator,
            slice_of(printer, places->host.items[i].arg, places->host.items[i].bytes));
    VEC_FOR (calls, places->calls) {
        g_string_append_printf(out, "%s%s", separator,
                               actor_text(printer->program->device, calls->core).text);
        if (calls->last)
            g_string_append_printf(out, " call %u", calls->first);
        if (calls->last > calls->first)
            g_string_append_printf(out, " to %u", calls->last);
        separator = ", ";
    }
    if (places->host.count > MOST_HOST_PARTS || places->is_cut_short)
        g_string_append(out, " and more");
    g_string_append_c(out, '\n');
}

static void append_call(struct account_printer *printer, const struct call_account *call)
{
    GString *out = printer->out;
    g_string_append_printf(out, "  %s, call %" PRIu64 " of %" PRIu64,
                           actor_text(printer->program->device, call->core).text, call->call,
                           call->calls);
    if (call->kernel)
        g_string_append_printf(out, ": @%s", call->kernel);
    g_autofree char *path = NULL;
    uint32_t line = written_place(call->origin, &(struct source_file){0}, &path).line;
    if (line)
        g_string_append_printf(out, " at line %u", line);
    g_string_append(out, call->call > call->calls ? ": there is no such call\n" : "\n");
    VEC_FOR (operand, call->operands) {
        if (operand->takes)
            append_whereabouts(printer, "takes", operand, &operand->from);
        if (operand->makes)
            append_whereabouts(printer, "makes", operand, &operand->to);
    }
}

void dataflow_append(GString *out, const struct job *job)
{
    const struct dataflow *account = &job->result.dataflow;
    struct account_printer printer = {out, .program = &job->program};
    g_string_append(out, job->program.dispatches.count ? "arguments\n"
                                                       : "arguments, in the first dispatch\n");
    for (size_t arg = 0; account->args && arg < job->program.args.count; arg++)
        append_argument(&printer, arg, &account->args[arg]);
    if (account->fifos.count)
        g_string_append_printf(out, "%-40s %7s %7s %7s %7s\n", "objects", "sent", "taken", "left",
                               "bytes");
    VEC_FOR (fifo, account->fifos)
        append_fifo(&printer, fifo);
    if (account->calls.count)
        g_string_append_printf(out, "calls%s; --call COL,ROW:N shows another\n",
                               account->calls.is_cut_short ? ", up to the limit of steps" : "");
    VEC_FOR (call, account->calls)
        append_call(&printer, call);
    arena_free(&printer.arena);
}

static json_t *place_json(struct account_printer *printer, size_t arg, struct grid bytes)
{
    json_t *counts = json_array(), *steps = json_array();
    for (unsigned d = 0; d < bytes.dimensions; d++) {
        json_array_append_new(counts, json_count(bytes.of[d].count));
        json_array_append_new(steps, json_count(bytes.of[d].step));
    }
    return json_pack("{so so so so so}", "arg", json_count(arg), "slice",
                     json_text(slice_of(printer, arg, bytes)), "offset", json_count(bytes.base),
                     "sizes", counts, "strides", steps);
}

static json_t *argument_json(struct account_printer *printer, size_t arg,
                             const struct argument_account *account)
{
    json_t *parts = account->is_counted ? json_array() : json_null();
    VEC_FOR (part, account->parts) {
        json_t *item = place_json(printer, arg, part->bytes);
        json_object_update_new(item,
                               json_pack("{so so sb}", "reads", json_count(part->reads), "writes",
                                         json_count(part->writes), "trace", part->is_trace));
        json_array_append_new(parts, item);
    }
    return json_pack("{so so so so so}", "name", json_text(printer->program->args.items[arg].name),
                     "bytes", json_count(account->bytes), "bytes_read",
                     json_count(account->bytes_read), "bytes_written",
                     json_count(account->bytes_written), "parts", parts);
}

static json_t *party_json(const struct account_printer *printer, actor_id actor)
{
    return actor == NO_ACTOR ? json_null()
                             : json_string(actor_text(printer->program->device, actor).text);
}

static json_t *fifo_json(const struct account_printer *printer, const struct fifo_account *fifo)
{
    return json_pack("{so so so so so so so so}", "name", json_text(fifo->name), "sender",
                     party_json(printer, fifo->sender), "receiver",
                     party_json(printer, fifo->receiver), "object_bytes",
                     json_count(fifo->object_bytes), "sent", json_count(fifo->sent), "taken",
                     json_count(fifo->taken), "left", json_count(fifo->left), "odd_bytes",
                     json_count(fifo->odd_bytes));
}

static json_t *whereabouts_json(struct account_printer *printer, const struct whereabouts *places)
{
    json_t *list = json_array();
    VEC_FOR (part, places->host)
        json_array_append_new(list, place_json(printer, part->arg, part->bytes));
    VEC_FOR (calls, places->calls)
        json_array_append_new(
            list, json_pack("{so so so}", "core", party_json(printer, calls->core), "first_call",
                            json_count(calls->first), "last_call", json_count(calls->last)));
    return list;
}

static json_t *call_json(struct account_printer *printer, const struct call_account *call)
{
    json_t *operands = json_array();
    VEC_FOR (operand, call->operands)
        json_array_append_new(
            operands,
            json_pack("{so so so sb}", "buffer",
                      json_text(operand->buffer ? operand->buffer->name : NULL), "from",
                      operand->takes ? whereabouts_json(printer, &operand->from) : json_null(),
                      "to", operand->makes ? whereabouts_json(printer, &operand->to) : json_null(),
                      "cut_short", operand->from.is_cut_short || operand->to.is_cut_short));
    return json_pack(
        "{so so so so so so}", "core", party_json(printer, call->core), "call",
        json_count(call->call), "calls", json_count(call->calls), "kernel", json_text(call->kernel),
        "line", call->origin ? json_count(call->origin->line) : json_null(), "operands", operands);
}

json_t *dataflow_json(const struct job *job)
{
    const struct dataflow *account = &job->result.dataflow;
    struct account_printer printer = {.program = &job->program};
    json_t *args = json_array(), *fifos = json_array(), *calls = json_array();
    for (size_t arg = 0; account->args && arg < job->program.args.count; arg++)
        json_array_append_new(args, argument_json(&printer, arg, &account->args[arg]));
    VEC_FOR (fifo, account->fifos)
        json_array_append_new(fifos, fifo_json(&printer, fifo));
    VEC_FOR (call, account->calls)
        json_array_append_new(calls, call_json(&printer, call));
    arena_free(&printer.arena);
    return json_pack("{so so so sb}", "arguments", args, "fifos", fifos, "calls", calls,
                     "calls_cut_short", account->calls.is_cut_short);
}
