#include "driver/job.h"

#include "driver/bind.h"
#include "driver/expect.h"
#include "driver/mend.h"
#include "driver/output.h"
#include "driver/polls.h"
#include "driver/report.h"
#include "driver/trace.h"
#include "load/scenario/steps.h"

#include <string.h>

void job_init(struct job *job)
{
    *job = (struct job){.findings.arena = &job->arena, .settings = settings_defaults()};
}

void job_free(struct job *job)
{
    arena_free(&job->arena);
}

static bool add_named(struct job *job, const struct text_setting *path, enum role role)
{
    return !path->text || inputs_add(&job->inputs, path->text, role, path->origin, &job->findings);
}

static bool add_design_files(struct job *job)
{
    const struct settings *settings = &job->settings;
    bool added = add_named(job, &settings->mlir, ROLE_MLIR) &&
                 add_named(job, &settings->insts, ROLE_INSTRUCTIONS) &&
                 add_named(job, &settings->config, ROLE_CONFIG) &&
                 add_named(job, &settings->folder, ROLE_ANY);
    VEC_FOR (path, settings->files)
        added = added && add_named(job, path, ROLE_ANY);
    return added;
}

static bool has_design_files(const struct job *job)
{
    return job->inputs.mlir || job->inputs.binaries.count;
}

static bool load_program(const struct job *job, const struct settings *settings,
                         struct program *program, struct findings *findings)
{
    *program = (struct program){0};
    if (settings->depths.count && !job->inputs.mlir)
        return refuse_input(findings, settings->depths.items[0].origin,
                            "[depths] needs MLIR that has objectFIFOs");
    if (!has_design_files(job))
        return steps_to_program(settings, program, findings);
    struct compile_options options = settings_compile_options(findings->arena, settings);
    if (settings->steps.count || settings->setup.count) {
        struct insn_list *steps = ARENA_NEW(findings->arena, struct insn_list);
        if (!steps_to_instructions(settings, steps, findings))
            return false;
        options.instructions = steps;
    }
    return inputs_load(&job->inputs, &options, program, findings);
}

bool job_build(const struct job *job, const struct settings *settings, struct program *program,
               struct sim_options *options, struct findings *findings)
{
    return load_program(job, settings, program, findings) &&
           bind_settings(settings, program, options, findings);
}

static bool has_instructions(const struct job *job)
{
    VEC_FOR (binary, job->inputs.binaries)
        if (binary->role == ROLE_INSTRUCTIONS)
            return true;
    return job->settings.steps.count > 0;
}

static void list_file(struct job *job, const struct input_file *file, const char *role)
{
    if (file)
        *VEC_ADD(&job->arena, job->files) = (struct job_file){role, &file->source};
}

static void list_files(struct job *job)
{
    job->files.count = 0;
    list_file(job, job->inputs.scenario, "scenario");
    list_file(job, job->inputs.mlir, "mlir");
    VEC_FOR (binary, job->inputs.binaries)
        list_file(job, binary->file,
                  binary->role == ROLE_CONFIG ? "config"
                  : binary->role == ROLE_ANY  ? "packets"
                                              : "insts");
}

bool job_may_write(struct job *job, const struct text_setting *path)
{
    VEC_FOR (file, job->files)
        if (path->text && is_same_file(path->text, file->source->path))
            return refuse_input(&job->findings, path->origin,
                                "%s is an input, and will not be overwritten", path->text);
    return true;
}

static bool check_outputs(struct job *job)
{
    VEC_FOR (arg, job->settings.args)
        if (!job_may_write(job, &arg->save))
            return false;
    return job_may_write(job, &job->settings.trace);
}

static bool open_design(struct job *job)
{
    bool added = add_design_files(job);
    list_files(job);
    if (!added)
        return false;
    if (!has_design_files(job) && !job->settings.steps.count)
        return job->inputs.scenario
                   ? refuse_input(&job->findings, file_origin(&job->arena, job->inputs.scenario),
                                  "this scenario has nothing to run: name files under [design], "
                                  "or list steps under [sequence]")
                   : refuse_input(&job->findings, NULL,
                                  "no input: give MLIR, instructions, a build folder or a scenario "
                                  "(see --help)");
    if (!check_trace_path(&job->settings.trace, &job->findings) || !check_outputs(job))
        return false;
    job->mlir = job->inputs.mlir ? &job->inputs.mlir->source : NULL;
    job->compiled_here = job->mlir && !has_instructions(job);
    job->settled = true;
    if (!job_build(job, &job->settings, &job->program, &job->options, &job->findings))
        return false;
    if (job->settings.minimal_polls)
        drop_needless_polls(job);
    return true;
}

static const char *command_for(struct arena *arena, const struct request *request,
                               const char *latest)
{
    g_autoptr(GString) command = g_string_new("aiesim");
    if (latest)
        shell_word_append(command, latest);
    VEC_FOR (input, request->inputs)
        shell_word_append(command, **input == '-' ? arena_printf(arena, "./%s", *input) : *input);
    VEC_FOR (setting, request->settings)
        if (!g_str_has_prefix(*setting, "report.") && !g_str_has_prefix(*setting, "run.nominal=")) {
            shell_word_append(command, "--set");
            shell_word_append(command, *setting);
        }
    return arena_strdup(arena, command->str);
}

bool job_open(struct job *job, const struct request *request)
{
    struct findings *findings = &job->findings;
    const char *latest = request->latest ? latest_cache_entry(findings) : NULL;
    if (request->latest && (!latest || !inputs_add(&job->inputs, latest, ROLE_ANY, NULL, findings)))
        return false;
    job->command = command_for(&job->arena, request, latest);
    VEC_FOR (path, request->inputs)
        if (!inputs_add(&job->inputs, *path, ROLE_ANY, NULL, findings))
            return false;
    list_files(job);
    if (job->inputs.scenario &&
        !settings_read(&job->settings, &job->inputs.scenario->source, findings))
        return false;
    VEC_FOR (setting, request->settings)
        if (!settings_assign(&job->settings, *setting, findings))
            return false;
    return open_design(job);
}

/* The compiler's warnings were found first, but must not hide the error. */
static void sort_by_severity(struct findings *findings)
{
    size_t count = findings->list.count, sorted = 0;
    struct finding **found = ARENA_ARRAY(findings->arena, struct finding *, count + 1);
    for (size_t i = 0; i < count; i++)
        found[i] = findings->list.items[i];
    for (enum severity severity = SEVERITY_ERROR; severity <= SEVERITY_NOTE; severity++)
        for (size_t i = 0; i < count; i++)
            if (found[i]->severity == severity)
                findings->list.items[sorted++] = found[i];
}

static struct observer profiler_for(struct job *job)
{
    return profile_observer(&job->arena, &job->profile, &job->program, &job->options.timing);
}

/* Bytes steer the design, so the run that was observed is not the one that counts. */
static void profile_with_data(struct job *job)
{
    struct observer profiler = profiler_for(job);
    struct sim_options options = job->options;
    options.nominal = options.with_data = true;
    simulate(&job->program, &options, &profiler, &(struct findings){.arena = &job->arena});
}

enum verdict job_judge(struct job *job, const struct observer *observer)
{
    struct observer profiler;
    if (job->settings.profile && !observer) {
        profiler = profiler_for(job);
        observer = &profiler;
    }
    job->result = job->settings.trace.text
                      ? simulate_traced(job, observer)
                      : simulate(&job->program, &job->options, observer, &job->findings);
    job->judged = true;
    if (observer == &profiler && job->result.needed_data)
        profile_with_data(job);
    settle_allocator_doubts(job);
    apply_allowances(&job->settings, &job->findings);
    if (job->settings.mends && !job->options.nominal && !job->options.terse)
        try_mends(job);
    save_buffers(&job->settings, &job->program, &job->result, &job->findings);
    sort_by_severity(&job->findings);
    return findings_verdict(&job->findings);
}

struct sim_result job_rerun(const struct job *job, const char *const *extra, size_t extra_count,
                            const struct observer *observer, struct findings *findings)
{
    struct settings settings = settings_copy(findings->arena, &job->settings);
    for (size_t i = 0; i < extra_count; i++)
        if (!settings_assign(&settings, extra[i], findings))
            return (struct sim_result){0};
    /* Observers keep pointers into the program, so this copy lasts as long as the findings. */
    struct program *program = arena_copy(findings->arena, &job->program, sizeof *program);
    struct sim_options options;
    if (!bind_settings(&settings, program, &options, findings))
        return (struct sim_result){0};
    return simulate(program, &options, observer, findings);
}
