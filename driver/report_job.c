/* The report for people: cause, source line, arithmetic, who waits for whom, and the mend. */
#include "driver/report.h"

#include "driver/expect.h"
#include "driver/profile.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { EXCERPT_WIDTH = 110, EXCERPT_LEAD = 40 };

static const char bold[] = "1", red[] = "1;31", green[] = "1;32", yellow[] = "1;33",
                  magenta[] = "1;35", cyan[] = "1;36", faint[] = "2";

struct printer {
    GString *out;
    bool colour;
    const char *command; /* to which a replay's options are added */
    /* The line last looked up: findings mostly go down a file, which is then read once. */
    const char *text, *line_start;
    uint32_t line;
};

void append_plain(GString *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        g_string_append_c(out, text[i] == '\t' ? ' ' : g_ascii_iscntrl(text[i]) ? '?' : text[i]);
}

G_GNUC_PRINTF(3, 4)
static void paint(struct printer *printer, const char *style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    bool styled = style && printer->colour;
    if (styled)
        g_string_append_printf(printer->out, "\033[%sm", style);
    append_plain(printer->out, text, strlen(text));
    if (styled)
        g_string_append(printer->out, "\033[0m");
}

static void end_line(struct printer *printer)
{
    g_string_append_c(printer->out, '\n');
}

void origin_append(GString *out, const struct origin *origin)
{
    g_string_append(out, origin && origin->file ? origin->file->path : "aiesim");
    if (!origin || !origin->file)
        return;
    if (origin->line)
        g_string_append_printf(out, ":%u", origin->line);
    if (origin->column)
        g_string_append_printf(out, origin->line ? ":%u" : ", byte %u", origin->column);
}

void shell_word_append(GString *out, const char *word)
{
    static const char safe[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-./=:,@+%";
    g_autofree char *quoted = !*word || word[strspn(word, safe)] ? g_shell_quote(word) : NULL;
    g_string_append_printf(out, " %s", quoted ? quoted : word);
}

static void paint_origin(struct printer *printer, const char *style, const struct origin *origin)
{
    g_autoptr(GString) place = g_string_new(NULL);
    origin_append(place, origin);
    paint(printer, style, "%s", place->str);
}

static const char *find_line(struct printer *printer, const char *text, uint32_t line)
{
    if (printer->text != text || printer->line > line) {
        printer->text = printer->line_start = text;
        printer->line = 1;
    }
    for (; printer->line < line; printer->line++) {
        const char *end = strchr(printer->line_start, '\n');
        if (!end)
            return NULL;
        printer->line_start = end + 1;
    }
    return printer->line_start;
}

static size_t character_start(const char *line, size_t at)
{
    while (at > 0 && (line[at] & 0xC0) == 0x80)
        at--;
    return at;
}

static void print_excerpt(struct printer *printer, const char *text, uint32_t number,
                          uint32_t column)
{
    const char *line = text && number ? find_line(printer, text, number) : NULL;
    if (!line)
        return;
    size_t length = strcspn(line, "\r\n"), indent = strspn(line, " \t");
    size_t caret = column ? MIN(column - 1, length) : indent, start = MIN(indent, caret);
    bool cut = caret - start > EXCERPT_WIDTH - EXCERPT_LEAD && length - start > EXCERPT_WIDTH;
    if (cut)
        start = character_start(line, caret - EXCERPT_LEAD);
    size_t end = character_start(line, MIN(length, start + EXCERPT_WIDTH));
    paint(printer, faint, "%5u | ", number);
    paint(printer, NULL, "%s%.*s%s", cut ? "..." : "", (int)(end - start), line + start,
          end < length ? "..." : "");
    end_line(printer);
    if (!column)
        return;
    int lead = cut ? 3 : 0;
    for (size_t at = start; at < caret; at++)
        lead += character_start(line, at) == at;
    paint(printer, faint, "      | ");
    paint(printer, green, "%*s^", lead, "");
    end_line(printer);
}

static void print_user_line(struct printer *printer, const struct origin *user)
{
    struct origin place = {.file = user->file, .line = user->line};
    paint(printer, NULL, "  written at ");
    paint_origin(printer, bold, &place);
    end_line(printer);
    g_autofree char *text = NULL;
    if (g_str_has_suffix(user->file->path, ".py") &&
        g_file_test(user->file->path, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(user->file->path, &text, NULL, NULL);
    struct printer own = {.out = printer->out, .colour = printer->colour};
    print_excerpt(&own, text, user->line, 0);
}

static void print_remark(struct printer *printer, const char *label, const char *message,
                         const struct origin *origin)
{
    paint(printer, cyan, "  %s", label);
    paint(printer, NULL, "%s", message);
    if (origin && origin->file) {
        struct origin place = *origin;
        place.column = place.line ? 0 : place.column;
        g_autoptr(GString) where = g_string_new(NULL);
        origin_append(where, &place);
        if (origin->user && origin->user->file)
            g_string_append_printf(where, ", from %s:%u", origin->user->file->path,
                                   origin->user->line);
        paint(printer, faint, " [%s]", where->str);
    }
    end_line(printer);
}

static void print_replay(struct printer *printer, const struct finding *finding)
{
    g_autoptr(GString) command = g_string_new(printer->command ? printer->command : "aiesim ...");
    shell_word_append(command, "--nominal");
    VEC_FOR (setting, finding->replay) {
        shell_word_append(command, "--set");
        shell_word_append(command, *setting);
    }
    print_remark(printer, "replay: ", command->str, NULL);
}

static void print_heading(struct printer *printer, const struct finding *finding)
{
    static const char *const styles[] = {red, yellow, magenta, cyan};
    paint_origin(printer, bold, finding->origin);
    paint(printer, bold, ": ");
    paint(printer, styles[finding->severity], "%s%s: ", finding->allowed ? "allowed " : "",
          severity_name(finding->severity));
    if (finding->kind != FINDING_INPUT)
        paint(printer, bold, "%s: ", finding_kind_name(finding->kind));
    paint(printer, bold, "%s", finding->message);
    end_line(printer);
}

static void print_finding(struct printer *printer, const struct finding *finding)
{
    const struct origin *origin = finding->origin;
    print_heading(printer, finding);
    if (origin && origin->file && finding->severity != SEVERITY_NOTE) {
        print_excerpt(printer, origin->file->text, origin->line, origin->column);
        if (origin->user && origin->user->file)
            print_user_line(printer, origin->user);
    }
    VEC_FOR (note, finding->notes)
        print_remark(printer, "", note->message, note->origin);
    VEC_FOR (link, finding->chain)
        if (!link->minor)
            print_remark(printer, "-> ", link->message, link->origin);
    if (finding->some_timings)
        print_remark(printer, "timing: ",
                     finding->nominal ? "a race: other timings avoid it"
                                      : "a race: the nominal run does not show it",
                     NULL);
    if (finding->repeats) {
        g_autofree char *count =
            g_strdup_printf("%u more time%s", finding->repeats, plural(finding->repeats));
        print_remark(printer, "repeats: ", count, NULL);
    }
    if (finding->hint)
        print_remark(printer, "hint: ", finding->hint, NULL);
    if (finding->replay.count)
        print_replay(printer, finding);
}

void finding_append(GString *out, const struct finding *finding, bool colour)
{
    print_finding(&(struct printer){.out = out, .colour = colour}, finding);
}

static void print_all(struct printer *printer, const struct findings *findings)
{
    VEC_FOR (item, findings->list)
        print_finding(printer, *item);
    VEC_FOR (assumption, findings->assumptions) {
        paint(printer, cyan, "assumed: ");
        paint(printer, NULL, "%s", *assumption);
        end_line(printer);
    }
}

static void print_inputs(struct printer *printer, const struct job *job)
{
    const struct inputs *inputs = &job->inputs;
    if (inputs->choice) {
        paint(printer, faint, "%s", inputs->choice);
        end_line(printer);
    }
    g_autoptr(GString) files = g_string_new(NULL);
    if (job->settings.steps.count)
        g_string_append_printf(files, ", the steps of %s", inputs->scenario->source.path);
    if (inputs->mlir)
        g_string_append_printf(files, ", %s", inputs->mlir->source.path);
    VEC_FOR (binary, inputs->binaries)
        g_string_append_printf(files, ", %s", binary->file->source.path);
    paint(printer, faint, "ran %s on %s%s", files->str + strlen(", "), job->program.device->name,
          job->compiled_here ? "; the sequence was compiled here" : "");
    end_line(printer);
}

static void print_counts(struct printer *printer, const struct findings *findings)
{
    static const char *const nouns[] = {"error", "open question", "warning", "allowed finding"};
    unsigned counts[G_N_ELEMENTS(nouns)] = {0};
    VEC_FOR (item, findings->list)
        if ((*item)->severity != SEVERITY_NOTE)
            counts[(*item)->allowed ? G_N_ELEMENTS(nouns) - 1 : (*item)->severity]++;
    const char *separator = "";
    for (size_t i = 0; i < G_N_ELEMENTS(nouns); i++)
        if (counts[i]) {
            paint(printer, NULL, "%s%u %s%s", separator, counts[i], nouns[i], plural(counts[i]));
            separator = ", ";
        }
    paint(printer, NULL, "%s", *separator ? "; " : "");
}

static void print_time(struct printer *printer, double us, const char *where)
{
    static const char *const units[] = {"us", "ms", "s"};
    size_t unit = 0;
    for (; us >= 1000 && unit + 1 < G_N_ELEMENTS(units); unit++)
        us /= 1000;
    paint(printer, NULL, "%.*f %s %s", us < 10 ? 2 : us < 100 ? 1 : 0, us, units[unit], where);
}

static void print_verdict(struct printer *printer, const struct job *job)
{
    static const char *const styles[] = {green, red, red, yellow, red};
    const struct sim_result *result = &job->result;
    enum verdict verdict = findings_verdict(&job->findings);
    paint(printer, styles[verdict], "%s: ", verdict_name(verdict));
    print_counts(printer, &job->findings);
    paint(printer, NULL, "%s",
          result->coverage == COVERAGE_PROVED    ? "every timing examined (proved)"
          : result->coverage == COVERAGE_SAMPLED ? "timings sampled"
                                                 : "nominal timing only");
    if (result->coverage == COVERAGE_SAMPLED && result->why_sampled)
        paint(printer, NULL, " (%s)", result->why_sampled);
    paint(printer, NULL, "; %" PRIu64 " cycles, ", result->cycles);
    print_time(printer, job_array_us(job), "on the array, ");
    print_time(printer, job_host_us(job), "with the host");
    end_line(printer);
}

static void print_profile(struct printer *printer, const struct job *job)
{
    g_autoptr(GString) text = g_string_new(NULL);
    profile_append(text, job);
    for (const char *line = text->str; *line; line += strcspn(line, "\n") + 1) {
        append_plain(printer->out, line, strcspn(line, "\n"));
        end_line(printer);
    }
}

void job_append(GString *out, const struct job *job, bool colour)
{
    struct printer printer = {.out = out, .colour = colour, .command = job->command};
    if (job->judged)
        print_inputs(&printer, job);
    print_all(&printer, &job->findings);
    if (job->judged && findings_verdict(&job->findings) != VERDICT_REJECTED) {
        if (job->settings.profile)
            print_profile(&printer, job);
        print_verdict(&printer, job);
    }
    if (!job_is_test(job))
        return;
    g_autofree char *unmet = unmet_expectation(job);
    paint(&printer, unmet ? red : green, "[expect] %s", unmet ? "fails: " : "holds");
    paint(&printer, NULL, "%s", unmet ? unmet : "");
    end_line(&printer);
}

bool wants_colour(FILE *stream)
{
    const char *refusal = g_getenv("NO_COLOR");
    return !(refusal && *refusal) && g_strcmp0(g_getenv("TERM"), "dumb") != 0 &&
           isatty(fileno(stream));
}

void print_findings(FILE *stream, const struct findings *findings)
{
    g_autoptr(GString) out = g_string_new(NULL);
    print_all(&(struct printer){.out = out, .colour = wants_colour(stream)}, findings);
    fputs(out->str, stream);
}

int report_findings(const struct request *request, const struct findings *findings)
{
    if (request->json)
        print_json(findings_json(findings));
    else
        print_findings(stderr, findings);
    return (int)findings_verdict(findings);
}
