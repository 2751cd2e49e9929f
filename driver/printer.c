#include "driver/printer.h"

#include <string.h>
#include <unistd.h>

void append_plain(GString *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        g_string_append_c(out, text[i] == '\t' ? ' ' : g_ascii_iscntrl(text[i]) ? '?' : text[i]);
}

void paint(struct printer *printer, const char *style, const char *format, ...)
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

void paint_line_end(struct printer *printer)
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

bool wants_colour(FILE *stream)
{
    const char *refusal = g_getenv("NO_COLOR");
    return !(refusal && *refusal) && g_strcmp0(g_getenv("TERM"), "dumb") != 0 &&
           isatty(fileno(stream));
}
