/* Telling files apart by their content. */
#ifndef AIESIM_LOAD_RECOGNISE_H
#define AIESIM_LOAD_RECOGNISE_H

#include "load/file.h"

/* Each needs only the start of a file. Text ends in a NUL. */
enum file_kind recognise_binary(const uint8_t *bytes, size_t size);
enum file_kind recognise_text(const char *text, const char *path);
bool is_hex_text(const char *text);

/* Fills in `file->words` from its text: a word of eight hex digits on each line. */
bool read_hex_text(struct input_file *file, struct findings *findings);

/* What a file that is of no use here seems to be. */
const char *describe_unknown(const uint8_t *bytes, size_t size);

#endif
