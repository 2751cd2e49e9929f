/* The Trace Event format: a process for each tile, with threads, counters and flow arrows. */
#include "sim/observe/trace/export.h"

#include "sim/chip/core/core.h"
#include "sim/observe/trace/pen.h"
#include "sim/observe/trace/state.h"

#include <jansson.h>
#include <stdlib.h>

struct perfetto_writer {
    const struct trace *trace;
    struct arena arena;
    uint64_t end;
    const char **kernels;
    const char *activities[ACTIVITY_COUNT];
    const char *locks[LOCK_LIMIT];
    bool tile_named[TILE_LIMIT];
    struct pen pen;
};

static const char *quoted(struct perfetto_writer *writer, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_t *string = json_string(valid);
    char *dumped = json_dumps(string, JSON_ENCODE_ANY);
    const char *copy = arena_strdup(&writer->arena, dumped);
    free(dumped);
    json_decref(string);
    return copy;
}

static const char *quoted_name(struct perfetto_writer *writer, const char *what, const char *name)
{
    return quoted(writer, name ? arena_printf(&writer->arena, "%s @%s", what, name) : what);
}

static const char *quoted_lock(struct perfetto_writer *writer, lock_id lock)
{
    if (!writer->locks[lock]) {
        const struct named_lock *named = recorded_lock(writer->trace->recording, lock);
        const char *what = arena_printf(&writer->arena, "lock %u", lock_index(lock));
        writer->locks[lock] = quoted_name(writer, what, named ? named->name : NULL);
    }
    return writer->locks[lock];
}

static unsigned tile_process(struct tile tile)
{
    return tile_index(tile) + 2;
}

static unsigned process_of(actor_id actor)
{
    return actor == CONTROLLER ? 1 : tile_process(actor_tile(actor));
}

/* Each actor has one thread for what it does, and the next for its tasks or instructions. */
static unsigned thread_of(actor_id actor)
{
    return TILE_LIMIT + 2 + 2U * actor;
}

/* `before` is all the text that leads up to the number. */
static inline void write_number(struct perfetto_writer *writer, const char *before, uint64_t number)
{
    pen_text(&writer->pen, before);
    pen_number(&writer->pen, number, 1);
}

static inline void write_text(struct perfetto_writer *writer, const char *before, const char *text)
{
    pen_text(&writer->pen, before);
    pen_text(&writer->pen, text);
}

/* Time stamps are microseconds. */
static inline void write_time(struct perfetto_writer *writer, const char *before, uint64_t cycles)
{
    write_number(writer, before, cycles / 1000);
    pen_char(&writer->pen, '.');
    pen_number(&writer->pen, cycles % 1000, 3);
}

/* Leaves the object open. */
static void open_event(struct perfetto_writer *writer, char phase, unsigned process,
                       unsigned thread, uint64_t cycle)
{
    pen_text(&writer->pen, ",\n{\"ph\":\"");
    pen_char(&writer->pen, phase);
    write_number(writer, "\",\"pid\":", process);
    write_number(writer, ",\"tid\":", thread);
    write_time(writer, ",\"ts\":", cycle);
}

/* Leaves the object open for the value of its name. */
static void open_slice(struct perfetto_writer *writer, actor_id actor, unsigned thread,
                       uint64_t from, uint64_t to)
{
    uint64_t length = MIN(to, writer->end) - from;
    open_event(writer, 'X', process_of(actor), thread, from);
    write_time(writer, ",\"dur\":", length);
    pen_text(&writer->pen, ",\"name\":");
}

static void write_name(struct perfetto_writer *writer, const char *of, unsigned process,
                       unsigned thread, const char *name)
{
    open_event(writer, 'M', process, thread, 0);
    pen_printf(&writer->pen, ",\"name\":\"%s_name\",\"args\":{\"name\":%s}}", of, name);
}

static void name_tile(struct perfetto_writer *writer, struct tile tile)
{
    if (writer->tile_named[tile_index(tile)])
        return;
    writer->tile_named[tile_index(tile)] = true;
    write_name(writer, "process", tile_process(tile), 0,
               arena_printf(&writer->arena, "\"%s\"",
                            tile_text(writer->trace->program->device, tile).text));
}

static void write_count(struct perfetto_writer *writer, unsigned process, const char *name,
                        uint64_t cycle, uint64_t value)
{
    open_event(writer, 'C', process, 0, cycle);
    write_text(writer, ",\"name\":", name);
    write_number(writer, ",\"args\":{\"value\":", value);
    pen_text(&writer->pen, "}}");
}

/* An arrow between the slices that enclose its two ends. */
static void write_flow(struct perfetto_writer *writer, const char *name, uint32_t id, actor_id from,
                       uint64_t start, actor_id to, uint64_t finish)
{
    open_event(writer, 's', process_of(from), thread_of(from) + 1, start);
    pen_printf(&writer->pen, ",\"cat\":\"%s\",\"name\":\"%s\",\"id\":%u}", name, name, id);
    open_event(writer, 'f', process_of(to), thread_of(to) + 1, finish);
    pen_printf(&writer->pen, ",\"cat\":\"%s\",\"name\":\"%s\",\"id\":%u,\"bp\":\"e\"}", name, name,
               id);
}

static uint64_t just_before(uint64_t cycle, uint64_t floor)
{
    return cycle > floor ? cycle - 1 : floor;
}

static void write_sample(struct perfetto_writer *writer, actor_id actor,
                         const struct sample *sample, uint64_t end)
{
    open_slice(writer, actor, thread_of(actor), sample->cycle, end);
    bool is_kernel = sample->activity == ACTIVITY_COMPUTING && sample->kernel != NO_KERNEL;
    pen_text(&writer->pen,
             is_kernel ? writer->kernels[sample->kernel] : writer->activities[sample->activity]);
    if (sample->activity == ACTIVITY_MOVING) {
        write_number(writer, ",\"args\":{\"bd\":", sample->bd);
        write_number(writer, ",\"words\":", sample->moved);
        pen_char(&writer->pen, '}');
    } else if (sample->activity == ACTIVITY_LOCK) {
        write_text(writer, ",\"args\":{\"for\":", quoted_lock(writer, sample->subject));
        pen_char(&writer->pen, '}');
    }
    pen_char(&writer->pen, '}');
}

static void write_instructions(struct perfetto_writer *writer,
                               const struct actor_history *controller)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t index = 0; index < SERIES_COUNT(controller->samples); index++) {
        const struct sample *first = SERIES_AT(controller->samples, index);
        if (activities[first->activity].group == GROUP_IDLE)
            continue;
        index = instruction_last_sample(controller, index);
        const struct insn *insn = &writer->trace->program->sequence.items[first->insn];
        writer->trace->print_insn(g_string_truncate(text, 0), writer->trace->program->device, insn);
        open_slice(writer, CONTROLLER, thread_of(CONTROLLER) + 1, first->cycle,
                   sample_end(controller, index));
        pen_printf(&writer->pen, "%s,\"args\":{\"index\":%u,\"line\":%u}}",
                   quoted(writer, text->str), first->insn, insn->origin ? insn->origin->line : 0);
    }
}

static void write_tasks(struct perfetto_writer *writer, const struct actor_history *channel)
{
    actor_id actor = channel->actor;
    uint64_t free_from = 0; /* a task taken early still follows the one before: slices must nest */
    size_t tokens = 0;
    for (size_t index = 0; index < channel->tasks_begun; index++) {
        const struct task_record *task = SERIES_AT(channel->tasks, index);
        uint64_t begun = MIN(MAX(task->begun, free_from), writer->end);
        free_from = task->ended;
        open_slice(writer, actor, thread_of(actor) + 1, begun, task->ended);
        pen_printf(&writer->pen, "\"task at BD %u\",\"args\":{\"runs\":%u,\"token\":%s}}", task->bd,
                   task->runs, task->token ? "true" : "false");
        if (task->pusher == CONTROLLER && task->pushed > 0)
            write_flow(writer, "push", 2 * task->number, CONTROLLER, task->pushed - 1, actor,
                       begun);
        if (tokens == channel->tokens_taken)
            continue;
        const struct token_record *token = SERIES_AT(channel->tokens, tokens);
        if (token->task == task->number) {
            write_flow(writer, "token", 2 * task->number + 1, actor,
                       just_before(task->ended, begun), CONTROLLER, just_before(token->taken, 0));
            tokens++;
        }
    }
}

static void write_queue(struct perfetto_writer *writer, const struct actor_history *channel)
{
    struct actor_text what = actor_text(writer->trace->program->device, channel->actor);
    unsigned process = process_of(channel->actor);
    const char *depth = arena_printf(&writer->arena, "\"%s queue\"", what.text);
    const char *tokens = arena_printf(&writer->arena, "\"%s tokens\"", what.text);
    for (uint64_t at = 0; at != NOT_YET; at = queue_change_near(channel, at, true))
        write_count(writer, process, depth, at, queue_depth_at(channel, at));
    if (SERIES_COUNT(channel->tokens))
        for (uint64_t at = 0; at != NOT_YET; at = token_change_near(channel, at, true))
            write_count(writer, process, tokens, at, tokens_at(channel, at));
    for (size_t index = 0; index < SERIES_COUNT(channel->dropped); index++) {
        const struct task_record *task = SERIES_AT(channel->dropped, index);
        open_event(writer, 'i', process, thread_of(channel->actor) + 1, task->pushed);
        pen_printf(&writer->pen, ",\"s\":\"t\",\"name\":\"dropped push\",\"args\":{\"bd\":%u}}",
                   task->bd);
    }
}

static void write_actor(struct perfetto_writer *writer, const struct actor_history *history)
{
    actor_id actor = history->actor;
    struct actor_text what = actor_text(writer->trace->program->device, actor);
    const struct named_channel *named = recorded_channel(writer->trace->recording, actor);
    write_name(writer, "thread", process_of(actor), thread_of(actor),
               quoted_name(writer, what.text, named ? named->name : NULL));
    for (size_t index = 0; index < SERIES_COUNT(history->samples); index++) {
        const struct sample *sample = SERIES_AT(history->samples, index);
        if (activities[sample->activity].group != GROUP_IDLE)
            write_sample(writer, actor, sample, sample_end(history, index));
    }
    if (actor == CONTROLLER) {
        write_name(writer, "thread", process_of(actor), thread_of(actor) + 1, "\"instructions\"");
        write_instructions(writer, history);
        return;
    }
    name_tile(writer, actor_tile(actor));
    if (SERIES_COUNT(history->tasks)) {
        write_name(writer, "thread", process_of(actor), thread_of(actor) + 1,
                   arena_printf(&writer->arena, "\"%s tasks\"", what.text));
        write_tasks(writer, history);
        write_queue(writer, history);
    }
}

static void write_lock(struct perfetto_writer *writer, lock_id lock,
                       const struct lock_history *history)
{
    name_tile(writer, lock_tile(lock));
    for (size_t index = 0; index < SERIES_COUNT(history->samples); index++) {
        const struct lock_sample *sample = SERIES_AT(history->samples, index);
        write_count(writer, tile_process(lock_tile(lock)), quoted_lock(writer, lock), sample->cycle,
                    (uint64_t)sample->value);
    }
}

static void write_finding(struct perfetto_writer *writer, const struct finding *finding)
{
    open_event(writer, 'i', process_of(CONTROLLER), thread_of(CONTROLLER), finding->cycle);
    pen_printf(&writer->pen, ",\"s\":\"g\",\"name\":\"%s: %s\",\"args\":{\"message\":%s}}",
               severity_name(finding->severity), finding_kind_name(finding->kind),
               quoted(writer, finding->message));
}

void trace_write_json(FILE *out, const struct trace *trace)
{
    const struct recording *recording = trace->recording;
    g_autofree struct perfetto_writer *writer = g_new0(struct perfetto_writer, 1);
    writer->pen.out = out;
    writer->trace = trace;
    writer->end = recording->end + 1;
    writer->kernels = ARENA_ARRAY(&writer->arena, const char *, trace->program->kernels.count);
    for (size_t kernel = 0; kernel < trace->program->kernels.count; kernel++)
        writer->kernels[kernel] = quoted(writer, trace->program->kernels.items[kernel]);
    for (size_t activity = 0; activity < ACTIVITY_COUNT; activity++)
        writer->activities[activity] = quoted(writer, activities[activity].name);

    pen_printf(&writer->pen,
               "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"time\":\"1 ns stands for 1 cycle\","
               "\"complete\":%s},\"traceEvents\":[\n"
               "{\"ph\":\"M\",\"pid\":1,\"tid\":0,\"ts\":0,\"name\":\"process_name\","
               "\"args\":{\"name\":\"controller\"}}",
               recording->cut_short ? "false" : "true");
    for (unsigned actor = 0; actor < ACTOR_LIMIT; actor++)
        if (recording->actors[actor])
            write_actor(writer, recording->actors[actor]);
    for (unsigned lock = 0; lock < LOCK_LIMIT; lock++)
        if (recording->locks[lock] && !is_far_end_lock((lock_id)lock))
            write_lock(writer, (lock_id)lock, recording->locks[lock]);
    VEC_FOR (finding, trace->findings->list)
        if ((*finding)->nominal)
            write_finding(writer, *finding);
    pen_text(&writer->pen, "\n]}\n");
    pen_flush(&writer->pen);
    arena_free(&writer->arena);
}
