/* Value Change Dump: a scope for each actor and each lock. Texts are GTKWave strings. */
#include "sim/trace/export.h"

#include "sim/trace/state.h"

#include <inttypes.h>

enum signal_kind {
    SIGNAL_STATE,
    SIGNAL_BD,
    SIGNAL_QUEUE,
    SIGNAL_TOKENS,
    SIGNAL_DROPPED,
    SIGNAL_INSN,
    SIGNAL_LOCK,
    SIGNAL_NAME,
};

struct signal {
    enum signal_kind kind;
    const struct actor_history *actor;
    const struct lock_history *lock;
    const char *name; /* SIGNAL_NAME: its one value */
    char code[8];
    size_t passed;  /* samples up to the time written */
    uint64_t next;  /* when it may next change */
    uint64_t value; /* as last written */
};

struct writer {
    FILE *out;
    struct arena arena;
    VEC(struct signal) signals;
};

/* White space would end an identifier, and the other characters left out would split it. */
static void write_identifier(FILE *out, const char *name)
{
    for (; *name; name++)
        fputc(g_ascii_isalnum(*name) ? *name : '_', out);
}

static void write_string(FILE *out, const char *text, const char *code)
{
    fputc('s', out);
    for (; *text; text++)
        if (g_ascii_isgraph(*text) && *text != '\\')
            fputc(*text, out);
        else
            fprintf(out, "\\%03o", (unsigned char)*text);
    fprintf(out, " %s\n", code);
}

static void open_scope(FILE *out, const char *what, const char *name)
{
    fputs("$scope module ", out);
    write_identifier(out, what);
    if (name) {
        fputc('_', out);
        write_identifier(out, name);
    }
    fputs(" $end\n", out);
}

/* A width of 0 declares a string. */
static void declare(struct writer *writer, const char *name, unsigned width, struct signal signal)
{
    size_t length = 0;
    for (size_t number = writer->signals.count + 1; number; number /= 26)
        signal.code[length++] = (char)('a' + number % 26);
    signal.value = UINT64_MAX;
    *VEC_ADD(&writer->arena, writer->signals) = signal;
    fprintf(writer->out, "$var %s %u %s %s $end\n", width ? "wire" : "string", MAX(width, 1),
            signal.code, name);
}

static void declare_actor(struct writer *writer, const struct recording *recording,
                          const struct actor_history *actor)
{
    const struct named_channel *named = recorded_channel(recording, actor->actor);
    open_scope(writer->out, actor_text(actor->actor).text, named ? named->name : NULL);
    if (named)
        declare(writer, "name", 0, (struct signal){SIGNAL_NAME, .name = named->name});
    declare(writer, "state", 0, (struct signal){SIGNAL_STATE, .actor = actor});
    if (actor->actor == CONTROLLER)
        declare(writer, "instruction", 32, (struct signal){SIGNAL_INSN, .actor = actor});
    if (actor_kind(actor->actor) == ACTOR_CHANNEL) {
        declare(writer, "bd", 6, (struct signal){SIGNAL_BD, .actor = actor});
        declare(writer, "queue", 3, (struct signal){SIGNAL_QUEUE, .actor = actor});
        declare(writer, "tokens", 32, (struct signal){SIGNAL_TOKENS, .actor = actor});
        declare(writer, "dropped", 32, (struct signal){SIGNAL_DROPPED, .actor = actor});
    }
    fputs("$upscope $end\n", writer->out);
}

static void declare_lock(struct writer *writer, const struct recording *recording, lock_id lock)
{
    const struct named_lock *named = recorded_lock(recording, lock);
    struct tile tile = lock_tile(lock);
    open_scope(writer->out,
               arena_printf(&writer->arena, "%s %u,%u lock %u",
                            tile_specs[npu_tile_kind(tile.row)].name, tile.col, tile.row,
                            lock_index(lock)),
               named ? named->name : NULL);
    if (named)
        declare(writer, "name", 0, (struct signal){SIGNAL_NAME, .name = named->name});
    declare(writer, "value", 6, (struct signal){SIGNAL_LOCK, .lock = recording->locks[lock]});
    fputs("$upscope $end\n", writer->out);
}

/* Moves past the items of `series` up to `cycle`, and notes when the next one comes. */
#define PASS(signal, series, member, cycle)                               \
    do {                                                                  \
        (signal)->next = NOT_YET;                                         \
        while ((signal)->passed < SERIES_COUNT(series) &&                 \
               SERIES_AT(series, (signal)->passed)->member <= (cycle))    \
            (signal)->passed++;                                           \
        if ((signal)->passed < SERIES_COUNT(series))                      \
            (signal)->next = SERIES_AT(series, (signal)->passed)->member; \
    } while (0)

static uint64_t read_signal(struct signal *signal, uint64_t now)
{
    const struct actor_history *actor = signal->actor;
    switch (signal->kind) {
    case SIGNAL_NAME:
        signal->next = NOT_YET;
        return 0;
    case SIGNAL_QUEUE:
        signal->next = queue_change_after(actor, now);
        return queue_depth_at(actor, now);
    case SIGNAL_TOKENS:
        signal->next = token_change_after(actor, now);
        return tokens_at(actor, now);
    case SIGNAL_DROPPED:
        PASS(signal, actor->dropped, pushed, now);
        return signal->passed;
    case SIGNAL_LOCK:
        PASS(signal, signal->lock->samples, cycle, now);
        return signal->passed
                   ? (uint64_t)SERIES_AT(signal->lock->samples, signal->passed - 1)->value
                   : 0;
    default:
        PASS(signal, actor->samples, cycle, now);
        if (!signal->passed)
            return 0;
        const struct sample *sample = SERIES_AT(actor->samples, signal->passed - 1);
        return signal->kind == SIGNAL_STATE ? sample->activity
               : signal->kind == SIGNAL_BD  ? sample->bd
                                            : sample->insn;
    }
}

static void write_value(FILE *out, const struct signal *signal)
{
    if (signal->kind == SIGNAL_NAME || signal->kind == SIGNAL_STATE) {
        write_string(out, signal->name ? signal->name : activities[signal->value].name,
                     signal->code);
        return;
    }
    fputc('b', out);
    for (int bit = (int)g_bit_storage(signal->value) - 1; bit >= 0; bit--)
        fputc(signal->value >> bit & 1 ? '1' : '0', out);
    fprintf(out, " %s\n", signal->code);
}

/* Restores a heap, ordered by `next`, whose first signal has changed. */
static void sift_down(struct signal **heap, size_t count)
{
    struct signal *moved = heap[0];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && heap[child + 1]->next < heap[child]->next)
            child++;
        if (heap[child]->next >= moved->next)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

static void write_changes(struct writer *writer, uint64_t end)
{
    size_t count = writer->signals.count;
    struct signal **heap = ARENA_ARRAY(&writer->arena, struct signal *, count);
    for (size_t index = 0; index < count; index++)
        heap[index] = &writer->signals.items[index];
    uint64_t written = NOT_YET;
    for (; heap[0]->next != NOT_YET; sift_down(heap, count)) {
        uint64_t now = heap[0]->next;
        uint64_t value = read_signal(heap[0], now);
        if (value == heap[0]->value)
            continue;
        if (now != written)
            fprintf(writer->out, "#%" PRIu64 "\n", now);
        written = now;
        heap[0]->value = value;
        write_value(writer->out, heap[0]);
    }
    fprintf(writer->out, "#%" PRIu64 "\n", end + 1);
}

void trace_write_vcd(FILE *out, const struct trace *trace)
{
    const struct recording *recording = trace->recording;
    struct writer writer = {.out = out};
    fprintf(out,
            "$version aiesim " AIESIM_VERSION " $end\n"
            "$comment 1 ns stands for 1 cycle.%s $end\n"
            "$timescale 1ns $end\n",
            recording->cut_short ? " The run went on past the end of this file." : "");
    open_scope(out, trace->program->device->name, NULL);
    declare_actor(&writer, recording, recording->actors[CONTROLLER]);
    for (unsigned actor = 0; actor < ACTOR_LIMIT; actor++)
        if (recording->actors[actor] && actor != CONTROLLER)
            declare_actor(&writer, recording, recording->actors[actor]);
    for (unsigned lock = 0; lock < LOCK_LIMIT; lock++)
        if (recording->locks[lock] && !is_far_end_lock((lock_id)lock))
            declare_lock(&writer, recording, (lock_id)lock);
    fputs("$upscope $end\n$enddefinitions $end\n", out);
    write_changes(&writer, recording->end);
    arena_free(&writer.arena);
}
