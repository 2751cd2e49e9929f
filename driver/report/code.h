/* The listing of the core programs that a list of writes loads. */
#ifndef AIESIM_DRIVER_REPORT_CODE_H
#define AIESIM_DRIVER_REPORT_CODE_H

#include "load/binary/product.h"

#include <jansson.h>
#include <stdio.h>

/* Both list the cores of every configuration and stream of the product. */
void dump_code_text(FILE *out, const struct product *product);
json_t *dump_code_json(const struct product *product);

#endif
