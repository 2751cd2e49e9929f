/* [sequence]: the words of a listing, loops, and the four steps that go through the allocator. */
#include "load/scenario/steps.h"

#include "alloc/sequence/steps.h"
#include "load/listing.h"
#include "load/scenario/setup.h"
#include "load/scenario/values.h"

#include <string.h>

enum { MAX_LOOP_DEPTH = 8 };

struct loop {
    size_t line; /* its index among the steps */
    int64_t turns_left;
};

struct steps_reader {
    struct sequence sequence;
    struct findings *findings;
    struct arena *arena;
    const struct origin *origin;
    size_t line;
    uint32_t *times_read; /* by line */
    GHashTable *tasks;    /* from a name in lower case to its newest task's number */
    struct loop loops[MAX_LOOP_DEPTH];
    unsigned depth;
    bool stands_alone;
};

/* The words of a configure step that are not fields of a BD. */
enum { ARG, OFFSET, OFFSET_STEP, ID, REPEAT, TASK_WORDS };
static const struct {
    const char *name;
    int64_t most;
} task_words[TASK_WORDS] = {
    {"arg", UINT16_MAX}, {"offset", (int64_t)1 << 40}, {"offset_step", (int64_t)1 << 40},
    {"id", MAX_BDS - 1}, {"repeat", UINT16_MAX},
};

struct bd_text {
    int64_t values[TASK_WORDS];
    bool given[TASK_WORDS];
    bool has_burst, has_axcache;
    GString *fields;
};

static bool take_task_word(struct steps_reader *reader, const char *word, struct bd_text *text)
{
    size_t length = strcspn(word, "=");
    const char *name = arena_strndup(reader->arena, word, length);
    for (int i = 0; i < TASK_WORDS; i++)
        if (same_name(name, task_words[i].name)) {
            text->given[i] = true;
            return (word[length] && parse_whole(word + length + 1, &text->values[i]) &&
                    text->values[i] >= 0 && text->values[i] <= task_words[i].most) ||
                   refuse_input(reader->findings, reader->origin,
                                "expected %s=N, with N from 0 to %" G_GINT64_FORMAT ", not '%s'",
                                task_words[i].name, task_words[i].most, word);
        }
    text->has_burst |= same_name(name, "burst");
    text->has_axcache |= same_name(name, "axcache");
    g_string_append_printf(text->fields, " %s", word);
    return true;
}

static bool make_bd(struct steps_reader *reader, const struct bd_text *text,
                    const struct tile_spec *tile, struct task_bd *bd)
{
    const int64_t *values = text->values;
    *bd = (struct task_bd){
        .addressing = tile->kind == TILE_SHIM ? ADDRESS_OF_HOST : ADDRESS_IN_WORDS,
        .arg = (uint32_t)values[ARG],
        .address =
            (uint64_t)(values[OFFSET] + values[OFFSET_STEP] * reader->times_read[reader->line]),
        .pinned = text->given[ID],
        .id = (uint8_t)values[ID],
        .origin = reader->origin,
    };
    if (tile->kind != TILE_SHIM &&
        (text->given[ARG] || text->given[OFFSET] || text->given[OFFSET_STEP]))
        return refuse_input(reader->findings, reader->origin,
                            "only a shim reaches host buffers; give this BD an address instead");
    if (bd->address % 4)
        return refuse_input(reader->findings, reader->origin,
                            "an offset counts bytes, and must be a multiple of 4");
    if (!listing_parse_bd(text->fields->str, tile, bd->words, reader->origin, reader->findings))
        return false;
    if (!text->has_burst)
        bd_set(tile, bd->words, BD_BURST,
               reader->sequence.program->device->generation->longest_burst_code);
    if (!text->has_axcache)
        bd_set(tile, bd->words, BD_AXCACHE, DEFAULT_AXCACHE);
    return !bd_get(tile, bd->words, BD_USE_NEXT) ||
           refuse_input(reader->findings, reader->origin,
                        "the allocator links a task's BDs; join them with 'then', not 'next'");
}

/* Reads up to the next "then", or the end. */
static bool read_bd(struct steps_reader *reader, const char ***word, struct dma_task *task,
                    struct task_bd *bd)
{
    g_autoptr(GString) fields = g_string_new(NULL);
    struct bd_text text = {.fields = fields};
    for (; **word && !same_name(**word, "then"); ++*word)
        if (same_name(**word, "token"))
            task->token = true;
        else if (!take_task_word(reader, **word, &text))
            return false;
    if (text.given[REPEAT])
        task->repeat = (uint32_t)text.values[REPEAT];
    return make_bd(reader, &text,
                   device_tile(reader->sequence.program->device, task->channel.tile.row), bd);
}

/* configure = "configure" NAME CHANNEL bd { "then" bd } */
static bool read_configure(struct steps_reader *reader, const char *text)
{
    size_t length = strcspn(text, " \t");
    const char *name = arena_strndup(reader->arena, text, length);
    actor_id channel;
    const struct device *device = reader->sequence.program->device;
    if (!(text = take_channel(text + length, device, &channel, reader->origin, reader->findings)))
        return false;
    struct dma_task task = {
        .channel = {actor_tile(channel), (uint8_t)actor_direction(channel),
                    (uint8_t)actor_channel(channel)},
        .name = name,
        .origin = reader->origin,
    };
    VEC(struct task_bd) bds = {0};
    const char **word = split_words(reader->arena, text, "");
    do {
        if (bds.count == MAX_BDS)
            return refuse_input(reader->findings, reader->origin, "no tile has over %d BDs",
                                MAX_BDS);
        if (!read_bd(reader, &word, &task, VEC_ADD(reader->arena, bds)))
            return false;
        bds.items[bds.count - 1].has_next = *word != NULL;
        bds.items[bds.count - 1].next = *word ? (uint8_t)bds.count : 0;
    } while (*word++);
    task.bds = bds.items;
    task.bd_count = (uint32_t)bds.count;
    uint32_t *number = ARENA_NEW(reader->arena, uint32_t);
    *number = sequence_configure(&reader->sequence, &task);
    g_hash_table_insert(reader->tasks, g_ascii_strdown(name, -1), number);
    return true;
}

static const uint32_t *find_task(struct steps_reader *reader, const char *name)
{
    g_autofree char *key = g_ascii_strdown(name, -1);
    const uint32_t *number = g_hash_table_lookup(reader->tasks, key);
    if (number)
        return number;
    struct guess guess = {.typed = name};
    VEC_FOR (task, reader->sequence.tasks)
        guess_consider(reader->arena, &guess, task->name);
    refuse_input(reader->findings, reader->origin, "no task named '%s' has been configured%s", name,
                 guess_text(reader->arena, &guess));
    return NULL;
}

static bool read_start(struct steps_reader *reader, const char *name)
{
    const uint32_t *number = find_task(reader, name);
    const struct dma_task *task = number ? &reader->sequence.tasks.items[*number] : NULL;
    return task &&
           sequence_start(&reader->sequence, *number, task->repeat, task->token, reader->origin);
}

static bool read_await(struct steps_reader *reader, const char *name)
{
    const uint32_t *number = find_task(reader, name);
    if (number)
        sequence_await(&reader->sequence, *number, reader->origin);
    return number != NULL;
}

static bool read_free(struct steps_reader *reader, const char *name)
{
    const uint32_t *number = find_task(reader, name);
    if (number)
        sequence_free(&reader->sequence, *number, reader->origin);
    return number != NULL;
}

static bool read_loop(struct steps_reader *reader, const char *count)
{
    int64_t turns;
    if (!parse_whole(count, &turns) || turns < 1)
        return refuse_input(reader->findings, reader->origin,
                            "expected 'loop N', with N at least 1, and later 'end'");
    if (reader->depth == MAX_LOOP_DEPTH)
        return refuse_input(reader->findings, reader->origin, "loops nest at most %d deep",
                            MAX_LOOP_DEPTH);
    reader->loops[reader->depth++] = (struct loop){reader->line, turns};
    return true;
}

static bool read_end(struct steps_reader *reader, const char *rest)
{
    if (!reader->depth || *rest)
        return refuse_input(reader->findings, reader->origin,
                            "'end' stands alone, and closes a 'loop'");
    struct loop *loop = &reader->loops[reader->depth - 1];
    if (--loop->turns_left)
        reader->line = loop->line;
    else
        reader->depth--;
    return true;
}

static const struct {
    const char *word;
    bool (*read)(struct steps_reader *reader, const char *rest);
    bool allocates;
} step_kinds[] = {
    {"configure", read_configure, true}, {"start", read_start, true}, {"await", read_await, true},
    {"free", read_free, true},           {"loop", read_loop, false},  {"end", read_end, false},
};

static bool read_instruction(struct steps_reader *reader, const char *line, const char *word)
{
    if (same_name(word, "flow") || same_name(word, "tokens"))
        return refuse_input(reader->findings, reader->origin, "'%s' belongs in [setup]", word);
    struct guess guess = {.typed = word};
    struct insn_list insns = {0};
    if (listing_parse(reader->sequence.program->device, line, reader->origin, &insns,
                      reader->findings)) {
        if (reader->sequence.options.for_output &&
            (insns.items->op == OP_DELAY || insns.items->op == OP_ASSERT))
            return refuse_input(
                reader->findings, reader->origin,
                "the firmware has no instruction for '%s', so it cannot be compiled", word);
        sequence_raw(&reader->sequence, insns.items);
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(step_kinds); i++)
        guess_consider(reader->arena, &guess, step_kinds[i].word);
    if (guess.best)
        reader->findings->list.items[reader->findings->list.count - 1]->hint =
            arena_printf(reader->arena, "did you mean '%s'?", guess.best);
    return false;
}

static bool read_step(struct steps_reader *reader, const char *line)
{
    size_t length = strcspn(line, " \t");
    const char *word = arena_strndup(reader->arena, line, length);
    for (size_t i = 0; i < G_N_ELEMENTS(step_kinds); i++) {
        if (!same_name(word, step_kinds[i].word))
            continue;
        if (step_kinds[i].allocates && !reader->stands_alone)
            return refuse_input(reader->findings, reader->origin,
                                "'%s' needs a scenario that stands alone; on a design from files, "
                                "write the steps that 'aiesim dump' prints",
                                word);
        return step_kinds[i].read(reader, line + length + strspn(line + length, " \t"));
    }
    return read_instruction(reader, line, word);
}

static bool read_steps(struct steps_reader *reader, const struct text_settings *steps)
{
    for (size_t count = 0; reader->line < steps->count; reader->line++) {
        size_t line = reader->line;
        reader->origin = steps->items[line].origin;
        if (++count > MAX_SCENARIO_STEPS)
            return refuse_input(reader->findings, reader->origin,
                                "the sequence unrolls to over %d steps", MAX_SCENARIO_STEPS);
        if (!read_step(reader, steps->items[line].text))
            return false;
        reader->times_read[line]++;
    }
    return !reader->depth ||
           refuse_input(reader->findings,
                        steps->items[reader->loops[reader->depth - 1].line].origin,
                        "this loop has no 'end'");
}

static bool lower_steps(const struct settings *settings, struct program *program, bool stands_alone,
                        struct findings *findings)
{
    g_autoptr(GHashTable) tasks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct steps_reader reader = {
        .findings = findings,
        .arena = findings->arena,
        .times_read = ARENA_ARRAY(findings->arena, uint32_t, settings->steps.count + 1),
        .tasks = tasks,
        .stands_alone = stands_alone,
    };
    struct compile_options options = settings_compile_options(findings->arena, settings);
    sequence_init(&reader.sequence, program, &options, findings);
    if (!read_steps(&reader, &settings->steps))
        return false;
    if (reader.sequence.tasks.count)
        return sequence_lower(&reader.sequence);
    program->sequence = reader.sequence.raws;
    return true;
}

bool steps_to_program(const struct settings *settings, struct program *program,
                      struct findings *findings)
{
    if (settings->compile.loses_state)
        return refuse_input(findings, NULL, "run.lose_state needs a design from files");
    return setup_begin(settings, program, findings) &&
           lower_steps(settings, program, true, findings) &&
           setup_finish(settings, program, findings);
}

bool steps_to_instructions(const struct settings *settings, struct insn_list *instructions,
                           struct findings *findings)
{
    if (settings->setup.count)
        return refuse_input(findings, settings->setup.items[0].origin,
                            "[setup] is for a scenario that stands alone; this one names files");
    struct program program = {.device = device_find("npu2")};
    if (!lower_steps(settings, &program, false, findings))
        return false;
    *instructions = program.sequence;
    return true;
}
