/* aiesim init: a commented scenario that lists a design's kernels and buffers. */
#include "cli/commands.h"
#include "driver/job/stages.h"
#include "driver/output.h"
#include "driver/report.h"
#include "load/scenario/keys.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct scenario_writer {
    const struct job *job;
    bool is_of_script;
    const char *folder; /* of the scenario, in full */
    GString *out;
};

static void append_section(GString *out, enum section_id id)
{
    g_string_append_printf(out, "\n[%s] ; %s\n", sections[id].name, sections[id].help);
}

/* The keys of a section, commented out, with their meanings. */
static void append_keys(GString *out, enum section_id id, bool only_options)
{
    FOR_EACH_KEY (key) {
        if (key->section != id || (only_options && !key->option))
            continue;
        g_autofree char *line = g_strdup_printf("%s = %s", key->name, key->form);
        g_string_append_printf(out, "; %-36s ; %s\n", line, key->help);
    }
}

static void append_value(GString *out, const char *key, const char *value)
{
    const char *quote = !strpbrk(value, " \t;#'\"") ? "" : strchr(value, '"') ? "'" : "\"";
    g_string_append_printf(out, "%s = %s%s%s\n", key, quote, value, quote);
}

static void append_path(struct scenario_writer *writer, const char *key, const char *path)
{
    g_autofree char *full = g_canonicalize_filename(path, NULL);
    size_t length = strlen(writer->folder);
    bool inside = g_str_has_prefix(full, writer->folder) && full[length] == '/';
    append_value(writer->out, key, inside ? full + length + 1 : full);
}

static void append_design(struct scenario_writer *writer)
{
    const struct job *job = writer->job;
    append_section(writer->out, SECTION_DESIGN);
    const char *last_role = "";
    VEC_FOR (file, job->files) {
        if (writer->is_of_script && strcmp(file->role, "mlir") == 0) {
            g_string_append(writer->out, "; A scenario cannot name a script: give both, as in "
                                         "'aiesim design.py scenario.ini'.\n");
            continue;
        }
        bool has_key = strcmp(file->role, last_role) != 0 && strcmp(file->role, "packets") != 0;
        append_path(writer, has_key ? file->role : "file", file->source->path);
        last_role = file->role;
    }
    if (job->settings.device.text)
        append_value(writer->out, "device", job->settings.device.text);
    if (job->settings.sequence.text)
        append_value(writer->out, "sequence", job->settings.sequence.text);
}

static void append_kernels(struct scenario_writer *writer)
{
    const struct job *job = writer->job;
    if (!job->program.kernels.count)
        return;
    append_section(writer->out, SECTION_KERNELS);
    g_string_append(writer->out,
                    "; Cycles a call. They shape the times reported, not what is proved.\n");
    for (size_t i = 0; i < job->program.kernels.count; i++) {
        bool is_timed = cost_source(job, i) == COST_FROM_CODE;
        g_string_append_printf(writer->out, "%s%s = %" PRIu64 "%s\n", is_timed ? "; " : "",
                               job->program.kernels.items[i],
                               kernel_cost(&job->program, &job->options, i),
                               is_timed ? ", from its machine code" : "");
    }
}

static void append_args(struct scenario_writer *writer)
{
    const struct program *program = &writer->job->program;
    for (size_t i = 0; i < program->args.count; i++) {
        const struct host_buffer *buffer = &program->args.items[i];
        g_autofree char *name = g_strescape(
            buffer->name && !g_str_has_prefix(buffer->name, "arg") ? buffer->name : "a host buffer",
            NULL);
        g_string_append_printf(writer->out, "\n[arg%zu] ; %s", i, name);
        if (buffer->bytes)
            g_string_append_printf(writer->out, ", %" PRIu64 " bytes", buffer->bytes);
        g_string_append_c(writer->out, '\n');
        if (i == 0)
            append_keys(writer->out, SECTION_ARG, false);
    }
}

static void append_scenario(struct scenario_writer *writer)
{
    g_string_append_printf(writer->out,
                           "; A scenario for aiesim. 'aiesim keys' lists all that it can say.\n"
                           "\n[scenario]\nformat = %d\n",
                           SCENARIO_FORMAT);
    append_design(writer);
    append_kernels(writer);
    append_args(writer);
    static const enum section_id rest[] = {SECTION_COMPILE, SECTION_RUN, SECTION_REPORT,
                                           SECTION_EXPECT};
    for (size_t i = 0; i < G_N_ELEMENTS(rest); i++) {
        if (rest[i] == SECTION_COMPILE && !writer->job->compiled_here)
            continue;
        append_section(writer->out, rest[i]);
        append_keys(writer->out, rest[i], rest[i] != SECTION_EXPECT);
    }
}

static bool write_scenario(struct job *job, const struct request *request, const char *path,
                           GString *text)
{
    if (!job_open(job, request))
        return false;
    if (job->inputs.scenario)
        return refuse_input(&job->findings, NULL, "%s is a scenario already",
                            job->inputs.scenario->source.path);
    if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return refuse_input(&job->findings, NULL, "%s exists, and will not be overwritten", path);
    g_autofree char *parent = g_path_get_dirname(path ? path : ".");
    g_autofree char *folder = g_canonicalize_filename(parent, NULL);
    append_scenario(&(struct scenario_writer){job, request->script.count > 0, folder, text});
    return !path || write_output(path, text->str, text->len, NULL, &job->findings);
}

int init_command(int argc, char **argv)
{
    g_autofree char *path = NULL;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, (void *)&path,
         "a new file to write; by default, standard output", "FILE"},
        {0},
    };
    const struct usage usage = {
        .command = "init",
        .operands = "INPUT...",
        .summary =
            "Writes a commented scenario that names the inputs and lists the design's kernels\n"
            "and host buffers.",
        .offers = OPTIONS_DESIGN,
        .options = options,
    };
    struct job job;
    struct request request;
    job_init(&job);
    g_autoptr(GString) text = g_string_new(NULL);
    bool written = request_parse(&request, &usage, argc, argv, &job.findings);
    if (is_standard_output(path))
        g_clear_pointer(&path, g_free);
    written = written && (request.answered || write_scenario(&job, &request, path, text));
    if (!written) {
        report_findings(&request, &job.findings);
    } else if (request.json && !request.answered) {
        print_json(json_pack("{ss so so}", "verdict", "ok", "scenario", json_text(text->str),
                             "output", json_text(path)));
    } else if (!path) {
        fputs(text->str, stdout);
    }
    job_free(&job);
    return written ? 0 : VERDICT_REJECTED;
}
