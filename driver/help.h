/* Help texts, made from the options of a command and the table of settings. */
#ifndef AIESIM_DRIVER_HELP_H
#define AIESIM_DRIVER_HELP_H

#include "driver/request.h"

/* "  TERM   meaning", with the meaning wrapped in a column of its own. */
void help_row(GString *out, const char *term, const char *meaning);
/* `options` ends in a zeroed entry. */
void help_print(const struct usage *usage, const GOptionEntry *options, bool json);

#endif
