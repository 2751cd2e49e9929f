#include "driver/job/mend.h"

#include "driver/job/expect.h"
#include "model/bd.h"

#include <inttypes.h>
#include <string.h>

/* Work counts descriptors, instructions, steps and bytes of MLIR, so the search repeats exactly. */
enum { MOST_TRIALS = 64, MOST_WORK = 3000000, MOST_MENDS_OFFERED = 2 };
enum { MLIR_BYTES_A_UNIT = 8, STEPS_A_UNIT = 3 };

struct mend_search {
    const struct job *job;
    const struct mend *mend;
    unsigned trials;
    uint64_t work;
    bool races;        /* the last run had a data race that the design lacks */
    bool leaves_words; /* the last run passed, but with words that nobody takes */
};

static struct insn_list copy_insns(struct arena *arena, const struct insn_list *insns)
{
    struct insn_list copy = {ARENA_ARRAY(arena, struct insn, insns->count + 1), insns->count,
                             insns->count + 1};
    for (size_t i = 0; i < insns->count; i++)
        copy.items[i] = insns->items[i];
    return copy;
}

/* The word that the last write to `address` before `end` stores, made writable; or NULL. */
static uint32_t *last_word(struct arena *arena, struct insn_list *insns, size_t end,
                           uint32_t address)
{
    struct insn *insn = insn_last_write(insns, end, address);
    if (!insn || insn->op == OP_WRITE)
        return insn ? &insn->value : NULL;
    uint32_t *words = arena_copy(arena, insn->block.words, insn->block.count * sizeof *words);
    insn->block.words = words;
    return &words[(address - insn->address) / 4];
}

static bool is_plain_push(const struct program *program, const struct mend *mend)
{
    return mend->insn < program->sequence.count &&
           program->sequence.items[mend->insn].op == OP_WRITE;
}

static const struct tile_spec *mended_tile(const struct program *program, const struct mend *mend)
{
    return device_tile(program->device, actor_tile(mend->actor).row);
}

/* Of the word that holds a field of the task's first BD. */
static uint32_t head_bd_address(const struct program *program, const struct mend *mend,
                                enum bd_field field)
{
    const struct tile_spec *spec = mended_tile(program, mend);
    uint32_t bd = field_get(spec->queue_bd, program->sequence.items[mend->insn].value);
    return reg_address(program->device, actor_tile(mend->actor),
                       (struct reg){REG_BD, .index = bd, .word = spec->bd[field].word});
}

static bool change_lock(struct arena *arena, struct program *program, lock_id lock, uint64_t value)
{
    if (!program->boot || value > LOCK_MAX)
        return false;
    size_t boot = (size_t)(program->boot - program->images.items);
    program->images.items =
        arena_copy(arena, program->images.items, program->images.count * sizeof(struct image));
    struct image *image = &program->images.items[boot];
    program->boot = image;
    image->config = copy_insns(arena, &image->config);
    uint32_t address = reg_address(program->device, lock_tile(lock),
                                   (struct reg){.kind = REG_LOCK, .index = lock_index(lock)});
    uint32_t *word = last_word(arena, &image->config, image->config.count, address);
    if (word)
        *word = (uint32_t)value;
    else
        *VEC_ADD(arena, image->config) =
            (struct insn){.op = OP_WRITE, .address = address, .value = (uint32_t)value};
    return true;
}

static bool change_task(struct arena *arena, struct program *program, const struct mend *mend,
                        uint64_t value)
{
    if (!is_plain_push(program, mend))
        return false;
    program->sequence = copy_insns(arena, &program->sequence);
    uint32_t *push = &program->sequence.items[mend->insn].value;
    if (mend->kind == MEND_REPEAT) {
        *push = (*push & ~QUEUE_REPEAT) | field_put(QUEUE_REPEAT, (uint32_t)value - 1);
        return value <= MAX_REPEAT + 1;
    }
    uint32_t mask = mended_tile(program, mend)->bd[BD_LENGTH].mask;
    uint32_t *word =
        last_word(arena, &program->sequence, mend->insn, head_bd_address(program, mend, BD_LENGTH));
    if (word)
        *word = (*word & ~mask) | field_put(mask, (uint32_t)value);
    return word && value <= field_get(mask, mask);
}

static bool change_size(struct arena *arena, struct program *program, size_t arg, uint64_t bytes)
{
    if (arg >= program->args.count)
        return false;
    program->args.items =
        arena_copy(arena, program->args.items, program->args.count * sizeof(struct host_buffer));
    program->args.items[arg].bytes = bytes;
    return true;
}

static bool change_depth(struct mend_search *search, uint64_t depth, struct program *program,
                         struct sim_options *options, struct findings *findings)
{
    const struct job *job = search->job;
    if (!job->mlir)
        return false;
    struct settings settings = settings_copy(findings->arena, &job->settings);
    *VEC_ADD(findings->arena, settings.depths) =
        (struct named_setting){search->mend->fifo, (int64_t)depth, NULL};
    search->work += job->inputs.mlir->size / MLIR_BYTES_A_UNIT;
    return job_build(job, &settings, program, options, findings);
}

static bool change(struct mend_search *search, uint64_t value, struct program *program,
                   struct sim_options *options, struct findings *findings)
{
    const struct mend *mend = search->mend;
    switch (mend->kind) {
    case MEND_LOCK_INIT:
        return change_lock(findings->arena, program, mend->lock, value);
    case MEND_FIFO_DEPTH:
        return change_depth(search, value, program, options, findings);
    case MEND_HOST_SIZE:
        return change_size(findings->arena, program, mend->insn, value);
    default:
        return change_task(findings->arena, program, mend, value);
    }
}

static bool passes(const struct findings *findings)
{
    VEC_FOR (item, findings->list)
        if (!(*item)->allowed && (*item)->severity == SEVERITY_ERROR)
            return false;
    return !has_finding(findings, FINDING_LIMIT);
}

static bool passes_with(struct mend_search *search, uint64_t value)
{
    if (++search->trials > MOST_TRIALS || search->work > MOST_WORK)
        return false;
    const struct job *job = search->job;
    if (job->options.progress)
        job->options.progress(
            job->options.progress_context, "trying mends",
            MAX((double)search->trials / MOST_TRIALS, (double)search->work / MOST_WORK));
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    struct program program = job->program;
    struct sim_options options = job->options;
    bool passed = false;
    if (change(search, value, &program, &options, &findings)) {
        options.terse = true;
        options.progress = NULL;
        struct sim_result result = simulate(&program, &options, NULL, &findings);
        search->work +=
            result.totals.descriptors + program.sequence.count + result.search_work / STEPS_A_UNIT;
        apply_allowances(&job->settings, &findings);
        search->races = has_finding(&findings, FINDING_DATA_RACE) &&
                        !has_finding(&job->findings, FINDING_DATA_RACE);
        search->leaves_words = has_finding(&findings, FINDING_UNFINISHED);
        passed = passes(&findings) && !search->races;
    }
    arena_free(&arena);
    return passed;
}

/* The words from where a shim BD points to the end of its host buffer. */
static uint64_t words_left_in_buffer(const struct program *program, size_t push, uint32_t patched)
{
    while (push-- > 0) {
        const struct insn *insn = &program->sequence.items[push];
        if (insn->op != OP_PATCH || insn->address != patched ||
            insn->patch.arg >= program->args.count)
            continue;
        uint64_t bytes = program->args.items[insn->patch.arg].bytes;
        return bytes > insn->patch.offset ? (bytes - insn->patch.offset) / 4 : UINT32_MAX;
    }
    return UINT32_MAX;
}

/* A search tries multiples of `unit`, up to `most`. */
struct mend_range {
    uint64_t unit, most;
};

static struct mend_range range_of(const struct program *program, const struct mend *mend)
{
    if (mend->kind != MEND_LENGTH)
        return (struct mend_range){1, mend->kind == MEND_REPEAT ? MAX_REPEAT + 1 : LOCK_MAX};
    if (!is_plain_push(program, mend))
        return (struct mend_range){0};
    uint32_t address = head_bd_address(program, mend, BD_LENGTH);
    const struct insn *write = insn_last_write(&program->sequence, mend->insn, address);
    if (!write)
        return (struct mend_range){0};
    const uint32_t *word =
        write->op == OP_WRITE ? &write->value : &write->block.words[(address - write->address) / 4];
    return (struct mend_range){
        field_get(mended_tile(program, mend)->bd[BD_LENGTH].mask, *word),
        words_left_in_buffer(program, mend->insn, head_bd_address(program, mend, BD_ADDRESS))};
}

/* Climbs in growing strides to a value that passes, then halves the last stride. 0: none found. */
static uint64_t least_passing(struct mend_search *search)
{
    static const uint16_t rungs[] = {1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 64, 256};
    struct mend_range range = range_of(&search->job->program, search->mend);
    uint64_t failing = 0, passing = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(rungs) && !passing && range.unit && failing < range.most;
         i++) {
        uint64_t value = MIN(rungs[i] * range.unit, range.most);
        if (passes_with(search, value))
            passing = value;
        else if (search->races && search->mend->kind == MEND_LOCK_INIT)
            return 0; /* it ends the hang by letting garbage through, and more would be worse */
        else
            failing = value;
    }
    bool is_tidy = !search->leaves_words;
    while (passing > failing + 1) {
        uint64_t middle = (passing + failing) / 2;
        if (passes_with(search, middle) && !(is_tidy && search->leaves_words))
            passing = middle;
        else
            failing = middle;
    }
    return passing;
}

static const char *place_of(struct arena *arena, const struct origin *origin)
{
    return origin && origin->line ? arena_printf(arena, " at line %u", origin->line) : "";
}

static const char *lock_phrase(struct arena *arena, const struct program *program, lock_id lock)
{
    const struct named_lock *named = image_lock(program->boot, lock);
    return named && named->name
               ? arena_printf(arena, "@%s%s", named->name, place_of(arena, named->origin))
               : arena_strdup(arena, lock_text(lock).text);
}

static const char *describe(struct job *job, const struct mend *mend, uint64_t value)
{
    struct arena *arena = &job->arena;
    if (mend->kind == MEND_LOCK_INIT)
        return arena_printf(arena, "give %s an initial value of %" PRIu64,
                            lock_phrase(arena, &job->program, mend->lock), value);
    if (mend->kind == MEND_FIFO_DEPTH)
        return arena_printf(arena, "give @%s a depth of %" PRIu64 ", listed for each end",
                            mend->fifo, value);
    if (mend->kind == MEND_HOST_SIZE)
        return arena_printf(arena, "make argument %zu hold %" PRIu64 " bytes", mend->insn, value);
    const char *place = place_of(arena, job->program.sequence.items[mend->insn].origin);
    const struct named_channel *named = image_channel(job->program.boot, mend->actor);
    const char *channel =
        named && named->name
            ? arena_printf(arena, "@%s", named->name)
            : arena_strdup(arena, actor_text(job->program.device, mend->actor).text);
    return mend->kind == MEND_LENGTH
               ? arena_printf(arena, "give the task started on %s%s a length of %" PRIu64 " words",
                              channel, place, value)
               : arena_printf(arena, "give the task started on %s%s a repeat count of %" PRIu64,
                              channel, place, value - 1);
}

static struct finding *first_error(const struct findings *findings)
{
    VEC_FOR (item, findings->list)
        if ((*item)->severity == SEVERITY_ERROR && !(*item)->allowed)
            return *item;
    return NULL;
}

void try_mends(struct job *job)
{
    struct finding *error = first_error(&job->findings);
    if (!error)
        return;
    struct mend_search search = {.job = job};
    const char *offer = NULL;
    unsigned offered = 0;
    VEC_FOR (mend, error->mends) {
        search.mend = mend;
        uint64_t value = !mend->value                        ? least_passing(&search)
                         : passes_with(&search, mend->value) ? mend->value
                                                             : 0;
        if (!value)
            continue;
        const char *text = describe(job, mend, value);
        offer = offer ? arena_printf(&job->arena, "%s, or %s", offer, text) : text;
        if (++offered == MOST_MENDS_OFFERED)
            break;
    }
    if (!offer)
        return;
    if (error->hint)
        finding_note(&job->findings, error, NULL, "%s", error->hint);
    error->hint = arena_printf(&job->arena, "%s: a run with %s change passes", offer,
                               offered > 1 ? "either" : "that");
}
