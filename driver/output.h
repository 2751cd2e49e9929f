/* Output files, written whole or not at all. */
#ifndef AIESIM_DRIVER_OUTPUT_H
#define AIESIM_DRIVER_OUTPUT_H

#include "model/finding.h"

#include <stdio.h>

typedef void output_writer(FILE *out, const void *context);

/* On failure, adds an error at `named_at`, which may be NULL. */
bool write_output(const char *path, const void *bytes, size_t size, const struct origin *named_at,
                  struct findings *findings);
bool write_output_with(const char *path, output_writer *write, const void *context,
                       const struct origin *named_at, struct findings *findings);

/* "-" names it. `path` may be NULL. */
bool is_standard_output(const char *path);
/* Whether writing `output` would replace `other`, by any name or link. `other` may be NULL. */
bool is_same_file(const char *output, const char *other);

#endif
