/* The results of a campaign, for people and for programs. */
#ifndef AIESIM_FUZZ_SUMMARY_H
#define AIESIM_FUZZ_SUMMARY_H

#include "fuzz/campaign.h"

#include <jansson.h>
#include <stdio.h>

/* `out` is the folder that holds the reproducers. */
void summary_print(FILE *stream, const struct fuzz_campaign *campaign, const char *out);
void summary_json(json_t *object, const struct fuzz_campaign *campaign, const char *out);

#endif
