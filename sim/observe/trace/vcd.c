/* Value Change Dump: a scope for each actor and each lock. Texts are GTKWave strings. */
#include "sim/observe/trace/export.h"

#include "sim/observe/trace/pen.h"
#include "sim/observe/trace/state.h"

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
    size_t passed;  /* samples up to that of `value` */
    uint64_t next;  /* when it may next change */
    uint64_t value; /* the next to be written */
};

struct vcd_writer {
    struct pen *pen;
    const struct device *device;
    struct arena arena;
    VEC(struct signal) signals;
    const char *states[ACTIVITY_COUNT];
};

/* White space would end an identifier, and the other characters left out would split it. */
static void write_identifier(struct pen *pen, const char *name)
{
    for (; *name; name++)
        pen_char(pen, g_ascii_isalnum(*name) ? *name : '_');
}

static const char *escaped(struct arena *arena, const char *text)
{
    g_autoptr(GString) value = g_string_new("s");
    for (; *text; text++)
        if (g_ascii_isgraph(*text) && *text != '\\')
            g_string_append_c(value, *text);
        else
            g_string_append_printf(value, "\\%03o", (unsigned char)*text);
    return arena_strdup(arena, value->str);
}

static void open_scope(struct pen *pen, const char *what, const char *name)
{
    pen_text(pen, "$scope module ");
    write_identifier(pen, what);
    if (name) {
        pen_char(pen, '_');
        write_identifier(pen, name);
    }
    pen_text(pen, " $end\n");
}

/* A width of 0 declares a string. */
static void declare(struct vcd_writer *writer, const char *name, unsigned width,
                    struct signal signal)
{
    size_t length = 0;
    for (size_t number = writer->signals.count + 1; number; number /= 26)
        signal.code[length++] = (char)('a' + number % 26);
    signal.value = UINT64_MAX;
    *VEC_ADD(&writer->arena, writer->signals) = signal;
    pen_printf(writer->pen, "$var %s %u %s %s $end\n", width ? "wire" : "string", MAX(width, 1),
               signal.code, name);
}

static void declare_actor(struct vcd_writer *writer, const struct recording *recording,
                          const struct actor_history *actor)
{
    const struct named_channel *named = recorded_channel(recording, actor->actor);
    open_scope(writer->pen, actor_text(writer->device, actor->actor).text,
               named ? named->name : NULL);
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
    pen_text(writer->pen, "$upscope $end\n");
}

static void declare_lock(struct vcd_writer *writer, const struct recording *recording, lock_id lock)
{
    const struct named_lock *named = recorded_lock(recording, lock);
    struct tile tile = lock_tile(lock);
    open_scope(writer->pen,
               arena_printf(&writer->arena, "%s lock %u", tile_text(writer->device, tile).text,
                            lock_index(lock)),
               named ? named->name : NULL);
    if (named)
        declare(writer, "name", 0, (struct signal){SIGNAL_NAME, .name = named->name});
    declare(writer, "value", 6, (struct signal){SIGNAL_LOCK, .lock = recording->locks[lock]});
    pen_text(writer->pen, "$upscope $end\n");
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
        signal->next = queue_change_near(actor, now, true);
        return queue_depth_at(actor, now);
    case SIGNAL_TOKENS:
        signal->next = token_change_near(actor, now, true);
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

static void write_value(struct vcd_writer *writer, const struct signal *signal)
{
    struct pen *pen = writer->pen;
    if (signal->kind == SIGNAL_NAME) {
        pen_text(pen, escaped(&writer->arena, signal->name));
    } else if (signal->kind == SIGNAL_STATE) {
        pen_text(pen, writer->states[signal->value]);
    } else {
        pen_char(pen, 'b');
        for (int bit = (int)g_bit_storage(signal->value) - 1; bit >= 0; bit--)
            pen_char(pen, (char)('0' + (signal->value >> bit & 1)));
    }
    pen_char(pen, ' ');
    pen_text(pen, signal->code);
    pen_char(pen, '\n');
}

static void write_time(struct pen *pen, uint64_t cycle)
{
    pen_char(pen, '#');
    pen_number(pen, cycle, 1);
    pen_char(pen, '\n');
}

/* Gives the signal its next different value. Returns when that comes, or NOT_YET. */
static uint64_t advance(struct signal *signal)
{
    while (signal->next != NOT_YET) {
        uint64_t now = signal->next, value = read_signal(signal, now);
        if (value != signal->value) {
            signal->value = value;
            return now;
        }
    }
    return NOT_YET;
}

/* The signals play a knockout tournament for the earliest change. Node n keeps the winner of nodes
 * 2n and 2n + 1; the second half of the nodes are the signals themselves. */
struct entrant {
    uint64_t cycle;
    size_t signal;
};

static void replay_matches(struct entrant *nodes, size_t node)
{
    for (; node > 1; node /= 2)
        nodes[node / 2] = nodes[node ^ (nodes[node ^ 1].cycle < nodes[node].cycle)];
}

static void write_changes(struct vcd_writer *writer, uint64_t end)
{
    struct signal *signals = writer->signals.items;
    size_t count = writer->signals.count;
    struct entrant *nodes = ARENA_ARRAY(&writer->arena, struct entrant, 2 * count);
    for (size_t index = 0; index < count; index++) {
        nodes[count + index] = (struct entrant){advance(&signals[index]), index};
        replay_matches(nodes, count + index);
    }
    for (uint64_t written = NOT_YET; nodes[1].cycle != NOT_YET;) {
        struct entrant first = nodes[1];
        if (first.cycle != written)
            write_time(writer->pen, first.cycle);
        written = first.cycle;
        write_value(writer, &signals[first.signal]);
        nodes[count + first.signal].cycle = advance(&signals[first.signal]);
        replay_matches(nodes, count + first.signal);
    }
    write_time(writer->pen, end + 1);
}

void trace_write_vcd(FILE *out, const struct trace *trace)
{
    const struct recording *recording = trace->recording;
    g_autofree struct pen *pen = g_new0(struct pen, 1);
    pen->out = out;
    struct vcd_writer writer = {.pen = pen, .device = trace->program->device};
    pen_printf(pen,
               "$version aiesim " AIESIM_VERSION " $end\n"
               "$comment 1 ns stands for 1 cycle.%s $end\n"
               "$timescale 1ns $end\n",
               recording->cut_short ? " The run went on past the end of this file." : "");
    open_scope(pen, trace->program->device->name, NULL);
    declare_actor(&writer, recording, recording->actors[CONTROLLER]);
    for (unsigned actor = 0; actor < ACTOR_LIMIT; actor++)
        if (recording->actors[actor] && actor != CONTROLLER)
            declare_actor(&writer, recording, recording->actors[actor]);
    for (unsigned lock = 0; lock < LOCK_LIMIT; lock++)
        if (recording->locks[lock] && !is_far_end_lock((lock_id)lock))
            declare_lock(&writer, recording, (lock_id)lock);
    pen_text(pen, "$upscope $end\n$enddefinitions $end\n");
    for (size_t state = 0; state < ACTIVITY_COUNT; state++)
        writer.states[state] = escaped(&writer.arena, activities[state].name);
    write_changes(&writer, recording->end);
    pen_flush(pen);
    arena_free(&writer.arena);
}
