/* From a request to a program that is ready to run. */
#include "driver/job.h"

#include "driver/job/polls.h"
#include "driver/job/stages.h"
#include "driver/output.h"
#include "driver/text.h"

#include <string.h>

void job_init(struct job *job)
{
    *job = (struct job){.findings.arena = &job->arena, .settings = settings_defaults()};
}

void job_report_stage(const struct job *job, const char *stage)
{
    if (job->settings.run.progress)
        job->settings.run.progress(job->settings.run.progress_context, stage, 0);
}

void job_free(struct job *job)
{
    stand_ins_close(job->stand_ins);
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

/* Findings quote the scripts that the MLIR's locations name. */
static bool is_named_in_mlir(const struct input_file *mlir, const char *output)
{
    if (!mlir || !g_file_test(output, G_FILE_TEST_EXISTS))
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *quote = strchr(mlir->source.text, '"'), *end;
         quote && (end = strchr(quote + 1, '"')); quote = end) {
        bool is_script = end[1] == ':' && end - quote > 3 && strncmp(end - 3, ".py", 3) == 0;
        char *name = is_script ? g_strndup(quote + 1, (size_t)(end - quote - 1)) : NULL;
        if (!name || !g_hash_table_add(seen, name))
            continue;
        g_autofree char *path = script_path(mlir->source.path, name);
        if (is_same_file(output, path))
            return true;
    }
    return false;
}

static bool is_read(struct job *job, const char *output)
{
    bool read = is_named_in_mlir(job->inputs.mlir, output);
    VEC_FOR (binary, job->inputs.binaries)
        read |= is_same_file(output, packet_patches_path(&job->arena, binary->file->source.path));
    VEC_FOR (file, job->files)
        read |= is_same_file(output, file->source->path);
    VEC_FOR (path, job->inputs.considered)
        read |= is_same_file(output, *path);
    VEC_FOR (arg, job->settings.args)
        read |= is_same_file(output, arg->init.path) || is_same_file(output, arg->expect.path);
    return read;
}

static bool check_outputs(struct job *job, const char *own_output)
{
    struct findings *findings = &job->findings;
    struct text_settings outputs = {0};
    *VEC_ADD(&job->arena, outputs) = (struct text_setting){own_output, NULL};
    *VEC_ADD(&job->arena, outputs) = job->settings.trace;
    VEC_FOR (arg, job->settings.args) {
        if (is_standard_output(arg->save.text))
            return refuse_input(findings, arg->save.origin,
                                "standard output carries the report; save argument %u to a file",
                                arg->index);
        *VEC_ADD(&job->arena, outputs) = arg->save;
    }
    VEC_FOR (output, outputs) {
        if (output->text && is_read(job, output->text))
            return refuse_input(findings, output->origin,
                                "%s is an input, and will not be overwritten", output->text);
        for (const struct text_setting *other = outputs.items; output->text && other < output;
             other++)
            if (is_same_file(output->text, other->text))
                return refuse_input(findings, output->origin, "%s is named for two outputs",
                                    output->text);
    }
    return true;
}

static bool check_runs_write_apart(struct job *job, const struct request *request)
{
    struct text_setting output = job->settings.trace;
    VEC_FOR (arg, job->settings.args)
        output = output.text ? output : arg->save;
    output.text = output.text || !request->arrays.count ? output.text : "the arrays";
    size_t designs = job->designs.count;
    if (!output.text || MAX(designs, request->sweep_runs) <= 1)
        return true;
    job->designs.count = MIN(designs, 1);
    return designs > 1 ? refuse_input(&job->findings, output.origin,
                                      "the script makes %zu designs, and each would write %s",
                                      designs, output.text)
                       : refuse_input(&job->findings, output.origin,
                                      "the sweep makes %zu runs, and each would write %s",
                                      request->sweep_runs, output.text);
}

/* A scenario may serve several designs, so only an option is refused. */
static bool report_idle_setting(struct job *job, const struct request *request, const char *key,
                                const char *why)
{
    bool is_option =
        VEC_ANY(setting, request->settings, g_ascii_strncasecmp(*setting, key, strlen(key)) == 0);
    if (is_option || job->inputs.scenario)
        findings_add(&job->findings, FINDING_INPUT, is_option ? SEVERITY_ERROR : SEVERITY_WARNING,
                     is_option ? NULL : file_origin(&job->arena, job->inputs.scenario),
                     "%s cannot be applied: %s", key, why);
    return !is_option;
}

static bool check_settings_apply(struct job *job, const struct request *request)
{
    const struct settings *settings = &job->settings;
    const struct compile_options *compile = &settings->compile;
    bool built = false, has_polls = false, has_names = job->mlir;
    VEC_FOR (binary, job->inputs.binaries)
        if (binary->role == ROLE_INSTRUCTIONS) {
            built = true;
            has_polls = binary->summary && binary->summary->ops[OP_MASK_POLL];
            has_names |= binary->file->kind == FILE_ELF;
        }
    static const char compiled[] = "the instructions are compiled already",
                      bare[] = "there is no MLIR";
    const struct {
        bool is_idle;
        const char *key, *why;
    } rules[] = {
        {built && compile->allocator == ALLOCATOR_SAFE, "compile.allocator", compiled},
        {built && compile->reclaim_bds, "compile.reclaim_bds", compiled},
        {built && compile->explain, "compile.explain", compiled},
        {built && settings->minimal_polls, "compile.minimal_polls", compiled},
        {has_polls && !compile->enforce_queue_depth, "compile.enforce_queue_depth", compiled},
        {!has_names && settings->sequence.text, "design.sequence", bare},
        {!job->mlir && compile->sequential_addresses, "compile.sequential_addresses", bare},
        {!job->mlir && compile->packet_fifos, "compile.packet_fifos", bare},
        {!job->mlir && compile->control_overlay, "compile.control_overlay", bare},
        {!job->mlir && compile->cores_per_column, "compile.cores_per_column", bare},
        {!job->mlir && compile->scalars.count,
         compile->scalars.count
             ? arena_printf(&job->arena, "%s.value", compile->scalars.items->name)
             : NULL,
         bare},
    };
    return ALL_BELOW(i, G_N_ELEMENTS(rules),
                     !rules[i].is_idle ||
                         report_idle_setting(job, request, rules[i].key, rules[i].why));
}

static bool open_design(struct job *job, const struct request *request)
{
    bool added = add_design_files(job);
    list_files(job);
    if (!added)
        return false;
    if (!inputs_have_design(&job->inputs) && !job->settings.steps.count)
        return job->inputs.scenario
                   ? refuse_input(&job->findings, file_origin(&job->arena, job->inputs.scenario),
                                  "this scenario has nothing to run: name files under [design], "
                                  "or list steps under [sequence]")
                   : refuse_input(&job->findings, NULL,
                                  "no input: give MLIR, instructions, a build folder or a scenario "
                                  "(see --help)");
    if (!check_trace_path(&job->settings.trace, &job->findings) ||
        !check_outputs(job, request->output))
        return false;
    job->mlir = job->inputs.mlir ? &job->inputs.mlir->source : NULL;
    job->compiled_here = job->mlir && !job->settings.steps.count &&
                         !VEC_ANY(binary, job->inputs.binaries, binary->role == ROLE_INSTRUCTIONS);
    job->settled = true;
    job_report_stage(job, "reading the design");
    if (!check_settings_apply(job, request) || !stand_ins_open(job, request) ||
        !job_build(job, &job->settings, &job->program, &job->options, &job->findings) ||
        !stand_ins_engage(job) || !bind_arrays(job, request))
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
    for (size_t i = 0; i < request->texts.count - request->script_has_run; i++)
        shell_word_append(command, request->texts.items[i].name);
    if (request->kernel_library) {
        shell_word_append(command, "--kernels");
        shell_word_append(command, request->kernel_library);
    }
    VEC_FOR (word, request->script) {
        if (word == request->script.items + 1)
            shell_word_append(command, "--");
        shell_word_append(command, *word);
    }
    return arena_strdup(arena, command->str);
}

static bool add_text(struct job *job, const struct given_text *text)
{
    const struct input_file *file =
        file_recognise(text->name, (const uint8_t *)text->bytes, text->size, &job->findings);
    return file && inputs_add_file(&job->inputs, file, ROLE_ANY, &job->findings);
}

static bool add_given(struct job *job, const struct request *request)
{
    if (request->kernel_library)
        *VEC_ADD(&job->arena, job->inputs.considered) = request->kernel_library;
    if (request->script.count)
        *VEC_ADD(&job->arena, job->inputs.considered) = *request->script.items;
    VEC_FOR (text, request->texts)
        if (!add_text(job, text))
            return false;
    return !request->script.count || request->script_has_run ||
           (run_script(job, request) && add_text(job, job->designs.items));
}

bool job_open(struct job *job, const struct request *request)
{
    struct findings *findings = &job->findings;
    const char *latest = request->latest ? latest_cache_entry(findings) : NULL;
    if (request->latest && (!latest || !inputs_add(&job->inputs, latest, ROLE_ANY, NULL, findings)))
        return false;
    job->command = command_for(&job->arena, request, latest);
    if (!add_given(job, request))
        return false;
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
    findings->denies_warnings = job->settings.denied;
    bool is_open = check_runs_write_apart(job, request) && open_design(job, request);
    drop_doubts_behind_error(findings);
    return is_open;
}
