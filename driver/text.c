#include "driver/text.h"

#include <stdlib.h>
#include <string.h>

void append_plain(GString *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        g_string_append_c(out, text[i] == '\t' ? ' ' : g_ascii_iscntrl(text[i]) ? '?' : text[i]);
}

void shell_word_append(GString *out, const char *word)
{
    static const char safe[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-./=:,@+%";
    g_autofree char *quoted = !*word || word[strspn(word, safe)] ? g_shell_quote(word) : NULL;
    g_string_append_printf(out, " %s", quoted ? quoted : word);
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

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

void json_set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_count(count));
}

char *json_line(json_t *object)
{
    char *text = json_dumps(object, JSON_REAL_PRECISION(10));
    json_decref(object);
    return text;
}

void print_json(json_t *object)
{
    g_autofree char *text = json_line(object);
    puts(text);
}
