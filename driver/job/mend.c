/* Reruns a faulty design with one small edit after another. The first that mends it names the
 * line to change. */
#include "driver/job/mend.h"

#include "alloc/edit.h"
#include "driver/job/bind.h"
#include "driver/job/expect.h"

/* Work counts descriptors, instructions, steps and bytes of MLIR, so the search repeats exactly.
 * All of it takes about a second. */
enum { MOST_WORK = 3000000, MLIR_BYTES_A_UNIT = 4, STEPS_A_UNIT = 3, WORK_OF_A_RUN = 2000 };
enum { MOST_RIVALS = 4 }; /* edits as likely as the mend, tried in case one mends too */

struct mend_search {
    const struct job *job;
    const struct finding *error;
    const struct insn_list *instructions; /* NULL: the sequence is compiled from the MLIR */
    uint64_t work;
};

static struct finding *first_error(const struct findings *findings)
{
    VEC_FOR (item, findings->list)
        if ((*item)->severity == SEVERITY_ERROR && !(*item)->allowed)
            return *item;
    return NULL;
}

/* A change can end a hang by letting garbage through, or by leaving work undone. */
static bool is_sound(const struct mend_search *search, struct findings *findings)
{
    apply_allowances(&search->job->settings, findings);
    VEC_FOR (item, findings->list)
        if (!(*item)->allowed && finding_kind_is((*item)->kind, KIND_LOSES_DATA) &&
            (*item)->severity == SEVERITY_WARNING && !(*item)->dispatch)
            return false;
    return findings_verdict(findings) == VERDICT_OK;
}

/* Most edits fail in the nominal run, which is the cheapest. */
static bool run_edited(struct mend_search *search, const struct edit *edit,
                       struct findings *findings)
{
    const struct job *job = search->job;
    struct compile_options compile = settings_compile_options(findings->arena, &job->settings);
    struct program program = {0};
    struct sim_options options;
    compile.edit = edit;
    compile.instructions = search->instructions;
    search->work += WORK_OF_A_RUN + job->inputs.mlir->size / MLIR_BYTES_A_UNIT;
    if (!compile_mlir(job->mlir, &compile, &program, findings) ||
        !bind_settings(&job->settings, &program, &options, findings))
        return false;
    options.terse = true;
    for (int is_full = 0; is_full < 2; is_full++) {
        options.nominal = !is_full;
        struct sim_result result = simulate(&program, &options, NULL, findings);
        search->work += program.sequence.count +
                        (result.steps - result.steps_skipped + result.search_work) / STEPS_A_UNIT;
        if (!is_sound(search, findings))
            return false;
    }
    return true;
}

static bool mends(struct mend_search *search, const struct edit *edit)
{
    const struct sim_options *options = &search->job->options;
    if (search->work > MOST_WORK || (edit->in_sequence && search->instructions))
        return false;
    if (options->progress)
        options->progress(options->progress_context, "trying mends",
                          (double)search->work / MOST_WORK);
    struct arena arena = {0};
    bool passed = run_edited(search, edit, &(struct findings){.arena = &arena});
    arena_free(&arena);
    return passed;
}

/* Given instructions stay in use, unless the MLIR's own sequence has the same fault. */
static const struct insn_list *instructions_to_keep(struct mend_search *search)
{
    if (search->job->compiled_here)
        return NULL;
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    run_edited(search, NULL, &findings);
    const struct finding *error = first_error(&findings);
    bool is_same = error && error->kind == search->error->kind;
    arena_free(&arena);
    return is_same ? NULL : &search->job->program.sequence;
}

static bool same_line(const struct origin *a, const struct origin *b)
{
    return a && b && a->file == b->file && a->line == b->line;
}

/* The line to change comes first, and what went wrong becomes the first note. */
static void blame_edit(struct job *job, struct finding *error, const struct edit *edit)
{
    struct findings *findings = &job->findings;
    error->hint = arena_printf(&job->arena, "%s: a run with that change passes", edit->cure);
    if (same_line(error->origin, edit->origin) && !error->shown_at)
        return;
    __typeof__(error->notes) old = error->notes;
    error->notes.count = error->notes.capacity = 0;
    if (!same_line(error->origin, edit->origin))
        finding_note(findings, error, error->origin, "%s", error->message);
    VEC_FOR (note, old)
        if (!same_line(note->origin, edit->origin))
            *VEC_ADD(&job->arena, error->notes) = *note;
    error->shown_at = error->shown_at ? error->shown_at : error->origin;
    error->origin = edit->origin;
    error->message = edit->fault;
}

void try_mends(struct job *job)
{
    struct finding *error = first_error(&job->findings);
    const struct settings *settings = &job->settings;
    if (!error || !job->mlir || !job->settled || !settings->mends || settings->run.nominal ||
        settings->run.terse ||
        !(job->judged ? finding_kind_is(error->kind, KIND_SYMPTOM)
                      : error->kind == FINDING_COMPILE && job->compiled_here))
        return;
    struct mend_search search = {.job = job, .error = error};
    struct edit_list edits = list_edits(&job->arena, job->mlir, error);
    search.instructions = edits.count ? instructions_to_keep(&search) : NULL;
    size_t found = 0;
    while (found < edits.count && !mends(&search, edits.items[found]))
        found++;
    if (found == edits.count)
        return;
    const struct edit *mend = edits.items[found];
    blame_edit(job, error, mend);
    for (size_t i = found + 1; i < MIN(edits.count, found + 1 + MOST_RIVALS); i++) {
        const struct edit *rival = edits.items[i];
        if (rival->rank <= mend->rank + 2 && !same_line(rival->origin, mend->origin) &&
            mends(&search, rival)) {
            finding_note(&job->findings, error, rival->origin, "a change here passes too: %s",
                         rival->cure);
            break;
        }
    }
    apply_allowances(settings, &job->findings);
}
