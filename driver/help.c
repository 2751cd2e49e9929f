#include "driver/help.h"

#include "driver/text.h"

#include <string.h>

enum { MEANING_COLUMN = 30, HELP_WIDTH = 80 };

void help_row(GString *out, const char *term, const char *meaning)
{
    g_string_append_printf(out, "  %s ", term);
    size_t column = strlen(term) + 3;
    for (bool first = true; *meaning; first = false) {
        size_t length = strcspn(meaning, " ");
        if (first ? column >= MEANING_COLUMN : column + length >= HELP_WIDTH) {
            g_string_truncate(out, out->len - (first ? 1 : 0));
            g_string_append_c(out, '\n');
            column = 0;
        }
        size_t gap = column < MEANING_COLUMN ? MEANING_COLUMN - column : 1;
        g_string_append_printf(out, "%*s%.*s", (int)gap, "", (int)length, meaning);
        column += gap + length;
        meaning += length + strspn(meaning + length, " ");
    }
    g_string_append_c(out, '\n');
}

void help_print(const struct usage *usage, const GOptionEntry *options, bool json)
{
    g_autoptr(GString) out = g_string_new("Usage: aiesim ");
    if (usage->command)
        g_string_append_printf(out, "%s ", usage->command);
    g_string_append_printf(out, "[OPTION...] %s\n\n%s\n\nOptions:\n",
                           usage->operands ? usage->operands : "", usage->summary);
    for (const GOptionEntry *option = options; option->long_name; option++) {
        g_autoptr(GString) term = g_string_new(NULL);
        if (option->short_name)
            g_string_append_printf(term, "-%c, ", option->short_name);
        g_string_append_printf(term, "--%s", option->long_name);
        if (option->arg_description)
            g_string_append_printf(term, " %s", option->arg_description);
        if (!(option->flags & G_OPTION_FLAG_HIDDEN))
            help_row(out, term->str, option->description);
    }
    if (usage->epilogue)
        g_string_append_printf(out, "\n%s\n", usage->epilogue);
    if (json)
        print_json(json_pack("{so}", "help", json_text(out->str)));
    else
        fputs(out->str, stdout);
}
