/* A binary build product, decoded for people and for programs. */
#ifndef AIESIM_DRIVER_REPORT_DUMP_H
#define AIESIM_DRIVER_REPORT_DUMP_H

#include "load/binary/product.h"

#include <jansson.h>
#include <stdio.h>

enum dump_detail {
    DUMP_SUMMARY,
    DUMP_STEPS, /* but for the words of core programs */
    DUMP_FULL,
};

/* But for control packets, each line is a comment or a step that a [sequence] reads. */
void dump_text(FILE *out, const struct product *product, enum dump_detail detail);
/* Adds to `object`. The counts of the entry stream are also at its top level. */
void dump_json(json_t *object, const struct product *product, enum dump_detail detail);

/* Both list the cores of every configuration and stream of the product. */
void dump_code_text(FILE *out, const struct product *product);
json_t *dump_code_json(const struct product *product);

#endif
