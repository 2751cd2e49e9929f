/* The user's own words, made safe for a terminal, a shell or JSON. */
#ifndef AIESIM_DRIVER_TEXT_H
#define AIESIM_DRIVER_TEXT_H

#include "model/finding.h"

#include <jansson.h>

/* Names come from the user's files, and must not steer a terminal. */
void append_plain(GString *out, const char *text, size_t length);
/* A space, then the word as a shell needs it written. */
void shell_word_append(GString *out, const char *word);
/* "aie.mlir:37:5", "insts.bin, byte 64", or "aiesim" for no origin. */
void origin_append(GString *out, const struct origin *origin);

/* A JSON string, with any bytes that are not UTF-8 replaced; null for NULL. */
json_t *json_text(const char *text);
void json_set_count(json_t *object, const char *key, uint64_t count);
/* Both release `object`. The first's text is for g_free; the second writes to standard output. */
char *json_line(json_t *object);
void print_json(json_t *object);

/* An array with a value for each item. */
#define JSON_LIST(item, vec, value)              \
    ({                                           \
        json_t *list_ = json_array();            \
        VEC_FOR (item, vec)                      \
            json_array_append_new(list_, value); \
        list_;                                   \
    })

static inline json_t *json_actor(const struct device *device, actor_id actor)
{
    return actor == NO_ACTOR ? json_null() : json_string(actor_text(device, actor).text);
}

static inline json_t *json_count(uint64_t count)
{
    return json_integer((json_int_t)MIN(count, (uint64_t)INT64_MAX));
}

#endif
