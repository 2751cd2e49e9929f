/* Reruns a faulty design with one small edit after another. The first that mends it names the
 * line to change. */
#include "driver/job/stages.h"

#include "alloc/edit.h"
#include "load/compare/mismatch.h"

/* Work counts instructions, steps and bytes of MLIR, so the search repeats exactly.
 * All of it takes about a second. */
enum { MOST_WORK = 3000000, MLIR_BYTES_A_UNIT = 4, STEPS_A_UNIT = 3, WORK_OF_A_RUN = 2000 };
/* A race with a good line of its own is seldom a slip, and only a proof can show it mended. */
enum { RACE_WORK = MOST_WORK / 4 };
enum { MOST_RIVALS = 4 }; /* edits as likely as the mend, tried in case one mends too */

struct mend_search {
    const struct job *job;
    struct finding *error;
    const struct insn_list *instructions; /* NULL: the sequence is compiled from the MLIR */
    bool patterns_only;                   /* only edits that restore one are tried */
    uint64_t work, most_work;
};

static struct finding *first_error(const struct findings *findings)
{
    struct finding **error =
        VEC_FIND(item, findings->list, (*item)->severity == SEVERITY_ERROR && !(*item)->allowed);
    return error ? *error : NULL;
}

enum rerun_outcome { RERUN_FAILS, RERUN_WARNS, RERUN_PASSES };

/* A change can end a hang by letting garbage through, or by leaving work undone. */
static enum rerun_outcome outcome_of(const struct mend_search *search, struct findings *findings)
{
    apply_allowances(search->job, findings);
    if (findings_verdict(findings) != VERDICT_OK)
        return RERUN_FAILS;
    enum rerun_outcome outcome = RERUN_PASSES;
    VEC_FOR (item, findings->list)
        if (!(*item)->allowed && finding_kind_is((*item)->kind, KIND_LOSES_DATA) &&
            (*item)->severity == SEVERITY_WARNING && !finding_is_aside(*item))
            outcome = MIN(outcome, (*item)->kind == FINDING_UNFINISHED ? RERUN_FAILS : RERUN_WARNS);
    return outcome;
}

/* Most edits fail in the nominal run, which is the cheapest. */
static enum rerun_outcome run_edited(struct mend_search *search, const struct edit *edit,
                                     struct findings *findings)
{
    const struct job *job = search->job;
    struct compile_options compile = settings_compile_options(findings->arena, &job->settings);
    struct program program = {0};
    struct sim_options options;
    compile.edit = edit;
    compile.instructions = search->instructions;
    search->work += WORK_OF_A_RUN + job->inputs.mlir->size / MLIR_BYTES_A_UNIT;
    if (!inputs_compile(job->inputs.mlir, &compile, &program, findings) ||
        !bind_settings(&job->settings, &program, &options, findings))
        return RERUN_FAILS;
    check_patches(&program, findings);
    options.terse = true;
    options.ends_at_error = edit != NULL;
    enum rerun_outcome outcome = RERUN_PASSES;
    for (int is_full = !edit && !search->error->nominal; is_full < 2 && outcome != RERUN_FAILS;
         is_full++) {
        options.nominal = !is_full;
        options.races = search->error->kind == FINDING_DATA_RACE;
        struct sim_result result = simulate(&program, &options, NULL, findings);
        search->work += program.sequence.count + result.effort / STEPS_A_UNIT;
        outcome = outcome_of(search, findings);
        if (outcome == RERUN_WARNS && !(edit && edit->restores_pattern))
            return RERUN_FAILS;
    }
    return outcome;
}

/* A core that takes too little for each result leaves fills running, and their BDs are reused. */
static bool is_worth_trying(const struct mend_search *search, const struct edit *edit)
{
    return !search->patterns_only || edit->restores_pattern ||
           (edit->sets_trips && search->error->nominal &&
            finding_kind_is(search->error->kind, KIND_OF_HASTE));
}

static enum rerun_outcome try_edit(struct mend_search *search, const struct edit *edit)
{
    const struct sim_options *options = &search->job->options;
    if (search->work > search->most_work || (edit->in_sequence && search->instructions) ||
        !is_worth_trying(search, edit))
        return RERUN_FAILS;
    if (options->progress)
        options->progress(options->progress_context, "trying mends",
                          (double)search->work / (double)search->most_work);
    struct arena arena = {0};
    enum rerun_outcome outcome = run_edited(search, edit, &(struct findings){.arena = &arena});
    arena_free(&arena);
    return outcome;
}

static bool shows_error_unedited(struct mend_search *search)
{
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    run_edited(search, NULL, &findings);
    const struct finding *error = first_error(&findings);
    bool is_same = error && error->kind == search->error->kind;
    arena_free(&arena);
    return is_same;
}

/* Reruns use the MLIR alone, or failing that the given instructions too. If the fault lies in
 * other inputs, any edit would seem to mend it. Beyond the nominal run, to see that costs as much
 * as the verdict did, and so does the mend. */
static bool reruns_show_error(struct mend_search *search)
{
    const struct job *job = search->job;
    if (job->compiled_here && !job->inputs.binaries.count && !job->arrays.count)
        return true;
    if (!search->error->nominal && 2 * job->result.effort / STEPS_A_UNIT > search->most_work)
        return false;
    if (shows_error_unedited(search))
        return true;
    search->instructions = &job->program.sequence;
    return !job->compiled_here && !job->program.dispatches.count &&
           !job->settings.compile.loses_state && shows_error_unedited(search);
}

static bool same_line(const struct origin *a, const struct origin *b)
{
    return a && b && a->file == b->file && a->line == b->line;
}

/* The line to change comes first, and what went wrong becomes the first note. Where the edit is
 * plainly right, a deadlock needs no other leads. */
static void blame_edit(struct job *job, struct finding *error, const struct edit *edit,
                       enum rerun_outcome outcome)
{
    error->hint = arena_printf(&job->arena, "%s: a run with that change %s", edit->cure,
                               outcome == RERUN_WARNS ? "has no error, but a warning" : "passes");
    bool moves = !same_line(error->origin, edit->origin);
    if (!moves && !error->shown_at)
        return;
    struct finding old = *error;
    error->notes.count = error->notes.capacity = 0;
    if (moves)
        finding_note(&job->findings, error, old.origin, "%s", old.message);
    VEC_FOR (note, old.notes)
        if (!same_line(note->origin, edit->origin) &&
            (!error->chain.count || !edit->restores_pattern || note->origin == old.shown_at))
            *VEC_ADD(&job->arena, error->notes) = *note;
    error->shown_at = old.shown_at ? old.shown_at : old.origin;
    error->origin = edit->origin;
    error->message = error->dispatch || error->dispatch_name
                         ? arena_printf(&job->arena, "for %s, %s",
                                        finding_dispatch_text(&job->arena, error), edit->fault)
                         : edit->fault;
}

static void note_rival(struct job *job, struct mend_search *search, const struct edit_list *edits,
                       size_t found)
{
    const struct edit *mend = edits->items[found];
    for (size_t i = found + 1; i < MIN(edits->count, found + 1 + MOST_RIVALS); i++) {
        const struct edit *rival = edits->items[i];
        if (rival->rank <= mend->rank + 2 && !same_line(rival->origin, mend->origin) &&
            try_edit(search, rival) == RERUN_PASSES) {
            finding_note(&job->findings, search->error, rival->origin,
                         "a change here passes too: %s", rival->cure);
            return;
        }
    }
}

static bool wants_mends(const struct job *job, const struct finding *error)
{
    const struct settings *settings = &job->settings;
    return error && job->mlir && settings->mends && !settings->run.nominal &&
           !settings->run.terse &&
           (job->judged || (job->compiled_here && error->kind == FINDING_COMPILE));
}

void try_mends(struct job *job)
{
    struct finding *error = first_error(&job->findings);
    if (!wants_mends(job, error))
        return;
    /* Some errors have a good line of their own. */
    struct mend_search search = {
        .job = job,
        .error = error,
        .patterns_only =
            job->judged && (error->is_explained || !finding_kind_is(error->kind, KIND_SYMPTOM))};
    search.most_work = search.patterns_only && error->some_timings ? RACE_WORK : MOST_WORK;
    struct edit_list edits = list_edits(&job->arena, job->mlir, &job->findings);
    if (!VEC_ANY(edit, edits, is_worth_trying(&search, *edit)) || !reruns_show_error(&search))
        return;
    size_t found = 0;
    enum rerun_outcome best = RERUN_FAILS;
    for (size_t i = 0; i < edits.count && best != RERUN_PASSES; i++) {
        enum rerun_outcome outcome = try_edit(&search, edits.items[i]);
        found = outcome > best ? i : found;
        best = MAX(best, outcome);
        /* The design may have its warning anyway, so a long search for better would be in vain. */
        search.patterns_only |= best == RERUN_WARNS && i > found + MOST_RIVALS;
    }
    if (best == RERUN_FAILS)
        return;
    blame_edit(job, error, edits.items[found], best);
    if (edits.items[found]->partner)
        finding_note(&job->findings, error, edits.items[found]->partner, "its other end is here");
    if (best == RERUN_PASSES)
        note_rival(job, &search, &edits, found);
    apply_allowances(job, &job->findings);
}
