#include "load/scenario/values.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { LONGEST_GUESS = 64, MOST_CHOICES_LISTED = 16 };

bool parse_real(const char *text, double *value)
{
    char *end;
    *value = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*value);
}

bool parse_whole(const char *text, int64_t *value)
{
    const char *digits = text + (*text == '-' || *text == '+');
    char *end;
    errno = 0;
    *value = g_ascii_strtoll(text, &end, g_ascii_strncasecmp(digits, "0x", 2) == 0 ? 16 : 10);
    if (end != text && !*end)
        return errno == 0;
    /* 2.400 is refused with 2.4, and so is 2.000: either may have been meant as thousands. */
    double real;
    if (!strpbrk(text, "eE") || !parse_real(text, &real) || real != floor(real) ||
        fabs(real) > 0x1p53)
        return false;
    *value = (int64_t)real;
    return true;
}

bool parse_flag(const char *text, bool *value)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (same_name(text, words[i])) {
            *value = i % 2;
            return true;
        }
    return false;
}

static int folded(char letter)
{
    return letter == '-' ? '_' : g_ascii_tolower(letter);
}

bool same_name(const char *a, const char *b)
{
    while (*a && folded(*a) == folded(*b))
        a++, b++;
    return !*a && !*b;
}

const char *after_word(const char *text, const char *word)
{
    text += strspn(text, " \t");
    size_t length = strlen(word);
    if (g_ascii_strncasecmp(text, word, length) != 0)
        return NULL;
    return g_ascii_isalpha(text[length - 1]) && g_ascii_isalpha(text[length]) ? NULL
                                                                              : text + length;
}

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && same_name(dot, extension);
}

const char **split_words(struct arena *arena, const char *text, const char *separators)
{
    const char *breaks = arena_printf(arena, " \t%s", separators);
    VEC(const char *) words = {0};
    while (*(text += strspn(text, breaks))) {
        size_t length = strcspn(text, breaks);
        *VEC_ADD(arena, words) = arena_strndup(arena, text, length);
        text += length;
    }
    *VEC_ADD(arena, words) = NULL;
    return words.items;
}

const char *trimmed(struct arena *arena, const char *text, size_t length)
{
    return g_strstrip(arena_strndup(arena, text, length));
}

const char *unquoted(struct arena *arena, const char *text)
{
    size_t length = strlen(text);
    bool quoted = length >= 2 && (*text == '"' || *text == '\'') &&
                  strchr(text + 1, *text) == text + length - 1;
    return quoted ? arena_strndup(arena, text + 1, length - 2) : text;
}

const char *path_from(struct arena *arena, const struct origin *origin, const char *text)
{
    if (g_str_has_prefix(text, "~/"))
        return arena_printf(arena, "%s%s", g_get_home_dir(), text + 1);
    const char *base = origin && origin->file ? origin->file->path : "";
    const char *slash = strrchr(base, '/');
    if (!slash || g_path_is_absolute(text))
        return text;
    return arena_printf(arena, "%.*s/%s", (int)(slash - base), base, text);
}

/* Insertions, deletions, changes and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t cost[LONGEST_GUESS + 1][LONGEST_GUESS + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            int best = (int)(i + j);
            if (i && j) {
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN(best, cost[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1])));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    return cost[a_length][b_length];
}

void guess_consider(struct arena *arena, struct guess *guess, const char *name)
{
    if (guess->names.count && strcmp(guess->names.items[guess->names.count - 1], name) == 0)
        return;
    *VEC_ADD(arena, guess->names) = name;
    size_t typed = strnlen(guess->typed, LONGEST_GUESS), length = strnlen(name, LONGEST_GUESS);
    size_t distance = edit_distance(guess->typed, typed, name, length);
    bool close = distance <= MAX(typed, length) / 3 || (typed > 3 && strstr(name, guess->typed));
    if (close && (!guess->best || distance < guess->distance)) {
        guess->best = name;
        guess->distance = distance;
    }
}

const char *guess_text(struct arena *arena, const struct guess *guess)
{
    if (guess->best)
        return arena_printf(arena, "; did you mean '%s'?", guess->best);
    if (guess->names.count > MOST_CHOICES_LISTED)
        return "";
    const char *text = "";
    VEC_FOR (name, guess->names)
        text = arena_printf(arena, "%s%s%s", text, *text ? ", " : "; the choices are ", *name);
    return text;
}
