/* A job's account of where its data goes, for people and for programs. */
#include "driver/report/printer.h"

#include <inttypes.h>

enum { MOST_PARTS = 8, MOST_HOST_PARTS = 4 }; /* in the text; JSON has them all */

const char *part_uses_text(struct arena *arena, const struct argument_part *part)
{
    const char *text = part->is_trace ? ", kept for trace data" : "";
    if (part->writes)
        text = arena_printf(arena, ", written %s%s", times_text(arena, part->writes), text);
    if (part->reads)
        text = arena_printf(arena, ", read %s%s", times_text(arena, part->reads), text);
    return *text ? text + 2 : "never touched";
}

const char *fifo_title(struct arena *arena, const struct device *device,
                       const struct fifo_account *fifo)
{
    struct actor_text receiver = actor_text(device, fifo->receiver);
    return fifo->name ? arena_printf(arena, "@%s to %s", fifo->name, receiver.text)
                      : arena_printf(arena, "to %s", receiver.text);
}

static void paint_argument(struct report_printer *printer, size_t arg,
                           const struct argument_account *account)
{
    if (!account->is_counted)
        paint(printer, NULL, "  arg%zu: too scattered to be counted\n", arg);
    for (size_t i = 0; i < MIN(account->parts.count, MOST_PARTS); i++) {
        const struct argument_part *part = &account->parts.items[i];
        paint(printer, NULL, "  %-38s %s\n",
              slice_text(printer->scratch, printer->program, arg, part->bytes),
              part_uses_text(printer->scratch, part));
    }
    if (account->parts.count > MOST_PARTS)
        paint(printer, NULL, "  and %zu more parts of arg%zu\n", account->parts.count - MOST_PARTS,
              arg);
}

static void paint_fifo(struct report_printer *printer, const struct fifo_account *fifo)
{
    paint(printer, NULL, "  %-38s %7" PRIu64 " %7" PRIu64 " %7" PRIu64,
          fifo_title(printer->scratch, printer->program->device, fifo), fifo->sent, fifo->taken,
          fifo->left);
    if (fifo->object_bytes)
        paint(printer, NULL, " %7" PRIu64, fifo->object_bytes);
    if (fifo->odd_bytes)
        paint(printer, NULL, "  and %" PRIu64 " bytes left", fifo->odd_bytes);
    paint(printer, NULL, "\n");
}

static void paint_whereabouts(struct report_printer *printer, const char *verb,
                              const struct call_operand *operand, const struct whereabouts *places)
{
    paint(printer, NULL, "    %s @%s", verb, operand->buffer ? operand->buffer->name : "?");
    const char *separator = places == &operand->from ? " from " : " for ";
    for (size_t i = 0; i < MIN(places->host.count, MOST_HOST_PARTS); i++, separator = ", ")
        paint(printer, NULL, "%s%s", separator,
              slice_text(printer->scratch, printer->program, places->host.items[i].arg,
                         places->host.items[i].bytes));
    VEC_FOR (calls, places->calls) {
        paint(printer, NULL, "%s%s", separator,
              actor_text(printer->program->device, calls->core).text);
        if (calls->last)
            paint(printer, NULL, " call %u", calls->first);
        if (calls->last > calls->first)
            paint(printer, NULL, " to %u", calls->last);
        separator = ", ";
    }
    if (places->host.count > MOST_HOST_PARTS || places->is_cut_short)
        paint(printer, NULL, " and more");
    paint(printer, NULL, "\n");
}

static void paint_call(struct report_printer *printer, const struct call_account *call)
{
    paint(printer, NULL, "  %s, call %" PRIu64 " of %" PRIu64,
          actor_text(printer->program->device, call->core).text, call->call, call->calls);
    if (call->kernel)
        paint(printer, NULL, ": @%s", call->kernel);
    g_autofree char *path = NULL;
    uint32_t line = written_place(call->origin, &(struct source_file){0}, &path).line;
    if (line)
        paint(printer, NULL, " at line %u", line);
    paint(printer, NULL, call->call > call->calls ? ": there is no such call\n" : "\n");
    VEC_FOR (operand, call->operands) {
        if (operand->takes)
            paint_whereabouts(printer, "takes", operand, &operand->from);
        if (operand->makes)
            paint_whereabouts(printer, "makes", operand, &operand->to);
    }
}

void paint_dataflow(struct report_printer *printer, const struct job *job)
{
    const struct dataflow *account = &job->result.dataflow;
    paint(printer, NULL,
          job->program.dispatches.count ? "arguments\n" : "arguments, in the first dispatch\n");
    for (size_t arg = 0; account->args && arg < job->program.args.count; arg++)
        paint_argument(printer, arg, &account->args[arg]);
    if (account->fifos.count)
        paint(printer, NULL, "%-40s %7s %7s %7s %7s\n", "objects", "sent", "taken", "left",
              "bytes");
    VEC_FOR (fifo, account->fifos)
        paint_fifo(printer, fifo);
    if (account->calls.count)
        paint(printer, NULL, "calls%s; --call COL,ROW:N shows another\n",
              account->calls.is_cut_short ? ", up to the limit of steps" : "");
    VEC_FOR (call, account->calls)
        paint_call(printer, call);
}

static json_t *place_json(struct report_printer *printer, size_t arg, struct grid bytes)
{
    json_t *counts = json_array(), *steps = json_array();
    for (unsigned d = 0; d < bytes.dimensions; d++) {
        json_array_append_new(counts, json_count(bytes.of[d].count));
        json_array_append_new(steps, json_count(bytes.of[d].step));
    }
    return json_pack("{so so so so so}", "arg", json_count(arg), "slice",
                     json_text(slice_text(printer->scratch, printer->program, arg, bytes)),
                     "offset", json_count(bytes.base), "sizes", counts, "strides", steps);
}

static json_t *argument_json(struct report_printer *printer, size_t arg,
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

static json_t *fifo_json(const struct report_printer *printer, const struct fifo_account *fifo)
{
    return json_pack("{so so so so so so so so}", "name", json_text(fifo->name), "sender",
                     json_actor(printer->program->device, fifo->sender), "receiver",
                     json_actor(printer->program->device, fifo->receiver), "object_bytes",
                     json_count(fifo->object_bytes), "sent", json_count(fifo->sent), "taken",
                     json_count(fifo->taken), "left", json_count(fifo->left), "odd_bytes",
                     json_count(fifo->odd_bytes));
}

static json_t *whereabouts_json(struct report_printer *printer, const struct whereabouts *places)
{
    json_t *list = JSON_LIST(part, places->host, place_json(printer, part->arg, part->bytes));
    VEC_FOR (calls, places->calls)
        json_array_append_new(list, json_pack("{so so so}", "core",
                                              json_actor(printer->program->device, calls->core),
                                              "first_call", json_count(calls->first), "last_call",
                                              json_count(calls->last)));
    return list;
}

static json_t *call_json(struct report_printer *printer, const struct call_account *call)
{
    json_t *operands = JSON_LIST(
        operand, call->operands,
        json_pack("{so so so sb}", "buffer",
                  json_text(operand->buffer ? operand->buffer->name : NULL), "from",
                  operand->takes ? whereabouts_json(printer, &operand->from) : json_null(), "to",
                  operand->makes ? whereabouts_json(printer, &operand->to) : json_null(),
                  "cut_short", operand->from.is_cut_short || operand->to.is_cut_short));
    return json_pack(
        "{so so so so so so}", "core", json_actor(printer->program->device, call->core), "call",
        json_count(call->call), "calls", json_count(call->calls), "kernel", json_text(call->kernel),
        "line", call->origin ? json_count(call->origin->line) : json_null(), "operands", operands);
}

json_t *dataflow_json(const struct job *job)
{
    const struct dataflow *account = &job->result.dataflow;
    struct arena scratch = {0};
    struct report_printer printer = {.program = &job->program, &scratch};
    json_t *args = json_array();
    for (size_t arg = 0; account->args && arg < job->program.args.count; arg++)
        json_array_append_new(args, argument_json(&printer, arg, &account->args[arg]));
    json_t *fifos = JSON_LIST(fifo, account->fifos, fifo_json(&printer, fifo));
    json_t *calls = JSON_LIST(call, account->calls, call_json(&printer, call));
    arena_free(&scratch);
    return json_pack("{so so so sb}", "arguments", args, "fifos", fifos, "calls", calls,
                     "calls_cut_short", account->calls.is_cut_short);
}
