/* Numbers, names and paths as people type them. */
#ifndef AIESIM_LOAD_SCENARIO_VALUES_H
#define AIESIM_LOAD_SCENARIO_VALUES_H

#include "model/finding.h"

/* Each reads the whole text. Numbers are decimal or 0x; a whole one may also be written as 1e6. */
bool parse_whole(const char *text, int64_t *value);
bool parse_real(const char *text, double *value);
bool parse_flag(const char *text, bool *value);

/* Equal but for letter case, and for - against _. */
bool same_name(const char *a, const char *b);

/* The rest of the text if its first word, in any letter case, is `word`; else NULL. */
const char *after_word(const char *text, const char *word);
bool has_extension(const char *path, const char *extension);

/* Splits at white space and at any of `separators`. The list ends with NULL. */
const char **split_words(struct arena *arena, const char *text, const char *separators);
const char *trimmed(struct arena *arena, const char *text, size_t length);
const char *unquoted(struct arena *arena, const char *text);
/* `text` taken as relative to the file that `origin` is in. */
const char *path_from(struct arena *arena, const struct origin *origin, const char *text);

/* Collects the names that a mistyped one might have meant. Set `typed`, and zero the rest. */
struct guess {
    const char *typed, *best;
    size_t distance;
    VEC(const char *) names;
};

void guess_consider(struct arena *arena, struct guess *guess, const char *name);
/* The same, and whether that is the name that was typed. */
static inline bool guess_is(struct arena *arena, struct guess *guess, const char *name)
{
    guess_consider(arena, guess, name);
    return same_name(name, guess->typed);
}

/* "; did you mean 'x'?", or failing that the choices if they are few, or "". */
const char *guess_text(struct arena *arena, const struct guess *guess);

#endif
