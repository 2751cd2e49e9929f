/* Findings for people: cause, source line, arithmetic, who waits for whom, and the mend. */
#include "driver/report/printer.h"

#include "driver/job/stages.h"

#include <string.h>
#include <unistd.h>

enum { EXCERPT_WIDTH = 110, EXCERPT_LEAD = 40 };

void paint(struct report_printer *printer, const char *style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    bool styled = style && printer->colour, ends_line = g_str_has_suffix(format, "\n");
    if (styled)
        g_string_append_printf(printer->out, "\033[%sm", style);
    append_plain(printer->out, text, strlen(text) - ends_line);
    if (styled)
        g_string_append(printer->out, "\033[0m");
    if (ends_line)
        g_string_append_c(printer->out, '\n');
}

bool wants_colour(FILE *stream)
{
    const char *refusal = g_getenv("NO_COLOR");
    return !(refusal && *refusal) && g_strcmp0(g_getenv("TERM"), "dumb") != 0 &&
           isatty(fileno(stream));
}

static void paint_origin(struct report_printer *printer, const struct origin *origin)
{
    g_autoptr(GString) place = g_string_new(NULL);
    origin_append(place, origin);
    paint(printer, bold, "%s", place->str);
}

static const char *find_line(struct report_printer *printer, const char *text, uint32_t line)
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

static void print_excerpt(struct report_printer *printer, const char *text, uint32_t number,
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
    paint(printer, NULL, "%s%.*s%s\n", cut ? "..." : "", (int)(end - start), line + start,
          end < length ? "..." : "");
    if (!column)
        return;
    int lead = cut ? 3 : 0;
    for (size_t at = start; at < caret; at++)
        lead += character_start(line, at) == at;
    paint(printer, faint, "      | ");
    paint(printer, green, "%*s^\n", lead, "");
}

struct origin written_place(const struct origin *origin, struct source_file *script, char **path)
{
    const struct origin *user = origin ? origin->user : NULL;
    if (!user || !origin->file || !user->file || !g_str_has_suffix(user->file->path, ".py"))
        return origin ? *origin : (struct origin){0};
    g_autofree char *here = g_canonicalize_filename(".", NULL);
    script->path = *path = script_path(origin->file->path, user->file->path);
    if (g_str_has_prefix(script->path, here) && script->path[strlen(here)] == '/')
        script->path += strlen(here) + 1;
    return (struct origin){script, .line = user->line};
}

static void print_source(struct report_printer *printer, const struct origin *origin,
                         const struct origin *place)
{
    g_autofree char *text = NULL;
    if (place->file != origin->file && g_file_test(place->file->path, G_FILE_TEST_IS_REGULAR) &&
        g_file_get_contents(place->file->path, &text, NULL, NULL)) {
        print_excerpt(&(struct report_printer){.out = printer->out, .colour = printer->colour},
                      text, place->line, 0);
        return;
    }
    if (place->file != origin->file) {
        paint(printer, NULL, "  which became ");
        paint_origin(printer, origin);
        paint(printer, NULL, "\n");
    }
    print_excerpt(printer, origin->file->text, origin->line, origin->column);
    if (place->user && place->user->file) {
        paint(printer, NULL, "  written at ");
        paint_origin(printer, &(struct origin){place->user->file, .line = place->user->line});
        paint(printer, NULL, "\n");
    }
}

static void print_remark(struct report_printer *printer, const char *label, const char *message,
                         const struct origin *origin)
{
    paint(printer, cyan, "  %s", label);
    paint(printer, NULL, "%s", message);
    if (origin && origin->file) {
        g_autofree char *path = NULL;
        struct source_file script = {0};
        struct origin place = written_place(origin, &script, &path);
        place.column = place.line ? 0 : place.column;
        g_autoptr(GString) where = g_string_new(NULL);
        origin_append(where, &place);
        if (place.user && place.user->file)
            g_string_append_printf(where, ", from %s:%u", place.user->file->path, place.user->line);
        paint(printer, faint, " [%s]", where->str);
    }
    paint(printer, NULL, "\n");
}

static void print_replay(struct report_printer *printer, const struct finding *finding)
{
    g_autoptr(GString) command = g_string_new(printer->command ? printer->command : "aiesim ...");
    const char *dashes = strstr(command->str, " -- ");
    g_autofree char *script_arguments = g_strdup(dashes ? dashes : "");
    g_string_truncate(command, command->len - strlen(script_arguments));
    shell_word_append(command, "--nominal");
    VEC_FOR (setting, finding->replay) {
        g_autofree char *given = g_strconcat(" --set ", *setting, " ", NULL);
        if (strstr(command->str, given))
            continue;
        shell_word_append(command, "--set");
        shell_word_append(command, *setting);
    }
    g_string_append(command, script_arguments);
    print_remark(printer, "replay: ", command->str, NULL);
}

static void print_heading(struct report_printer *printer, const struct finding *finding,
                          const struct origin *place)
{
    static const char *const styles[] = {red, yellow, magenta, cyan};
    paint_origin(printer, place);
    paint(printer, bold, ": ");
    paint(printer, styles[finding->severity], "%s%s: ", finding->allowed ? "allowed " : "",
          severity_name(finding->severity));
    if (finding->kind != FINDING_INPUT)
        paint(printer, bold, "%s: ", finding_kind_name(finding->kind));
    paint(printer, bold, "%s\n", finding->message);
}

static void print_consequences(struct report_printer *printer, const struct findings *findings,
                               const struct finding *cause)
{
    VEC_FOR (item, findings->list)
        if ((*item)->follows == cause && finding_is_folded(*item) &&
            (*item)->severity == SEVERITY_ERROR) {
            g_autofree char *label =
                g_strdup_printf("then: %s: ", finding_kind_name((*item)->kind));
            print_remark(printer, label, (*item)->message, (*item)->origin);
        }
}

/* A loop in Python makes many ops from one line. */
static bool share_a_line(const struct origin *a, const struct origin *b)
{
    return a && b && a->user && b->user && a->user->file == b->user->file &&
           a->user->line == b->user->line;
}

static bool reads_the_same(const struct note *a, const struct note *b)
{
    return share_a_line(a->origin, b->origin) && strcmp(a->message, b->message) == 0;
}

/* How many findings from `first` up to `end` are the compiler's same warning about that line. */
static unsigned count_alike(const struct finding *finding, struct finding *const *first,
                            struct finding *const *end)
{
    unsigned count = 0;
    bool can_fold = finding->code && finding->severity == SEVERITY_WARNING &&
                    share_a_line(finding->origin, finding->origin);
    for (; can_fold && first < end; first++)
        count += (*first)->code == finding->code && (*first)->severity == SEVERITY_WARNING &&
                 (*first)->allowed == finding->allowed && !finding_is_folded(*first) &&
                 share_a_line((*first)->origin, finding->origin);
    return count;
}

static void print_finding(struct report_printer *printer, const struct findings *findings,
                          const struct finding *finding, unsigned repeats)
{
    const struct origin *origin = finding->origin;
    bool is_aside = finding_is_aside(finding);
    g_autofree char *path = NULL;
    struct source_file script = {0};
    struct origin place = written_place(origin, &script, &path);
    print_heading(printer, finding, &place);
    if (origin && origin->file && finding->severity != SEVERITY_NOTE && !is_aside)
        print_source(printer, origin, &place);
    VEC_FOR (note, finding->notes)
        if (note == finding->notes.items || !reads_the_same(note - 1, note))
            print_remark(printer, "", note->message, note->origin);
    VEC_FOR (link, finding->chain)
        if (!link->minor)
            print_remark(printer, "-> ", link->message, link->origin);
    print_consequences(printer, findings, finding);
    if (finding->some_timings && !is_aside)
        print_remark(printer, "timing: ",
                     finding->nominal ? "a race: the nominal run shows it, but others may not"
                     : finding->kind == FINDING_DATA_RACE
                         ? "a race: either access can come first"
                         : "a race: the nominal run does not show it",
                     NULL);
    if (repeats) {
        g_autofree char *count = g_strdup_printf("%u more time%s", repeats, plural(repeats));
        print_remark(printer, "repeats: ", count, NULL);
    }
    if (finding->hint)
        print_remark(printer, "hint: ", finding->hint, NULL);
    if (finding->replay.count)
        print_replay(printer, finding);
}

void paint_findings(struct report_printer *printer, const struct findings *findings)
{
    VEC_FOR (item, findings->list)
        if (!finding_is_folded(*item) && !count_alike(*item, findings->list.items, item))
            print_finding(
                printer, findings, *item,
                (*item)->repeats +
                    count_alike(*item, item + 1, findings->list.items + findings->list.count));
    VEC_FOR (assumption, findings->assumptions) {
        bool is_first = assumption == findings->assumptions.items;
        paint(printer, is_first ? cyan : NULL, "%s", is_first ? "assumed: " : "; ");
        paint(printer, NULL, "%s", *assumption);
    }
    if (findings->assumptions.count)
        paint(printer, NULL, "\n");
}

void print_findings(FILE *stream, const struct findings *findings)
{
    g_autoptr(GString) out = g_string_new(NULL);
    paint_findings(&(struct report_printer){.out = out, .colour = wants_colour(stream)}, findings);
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

int refuse_usage(char **argv, const char *message)
{
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    refuse_input(&findings, NULL, "%s", message);
    struct request request = {.json = g_strv_contains((const char *const *)argv, "--json")};
    int status = report_findings(&request, &findings);
    arena_free(&arena);
    return status;
}
