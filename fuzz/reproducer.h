/* A find as a folder that `aiesim` replays, and that can be attached to a bug report. */
#ifndef AIESIM_FUZZ_REPRODUCER_H
#define AIESIM_FUZZ_REPRODUCER_H

#include "fuzz/campaign.h"

/* "OUT/bd-reuse_copy": one folder for each cause. */
const char *reproducer_path(struct arena *arena, const char *out, const struct find *find);
/* "a dma_memcpy_nd and a second dispatch", or "ordinary tasks" */
const char *describe_traits(struct arena *arena, trait_set traits);

/* False, with an error, if the folder cannot be written. */
bool write_reproducer(const struct fuzz_campaign *campaign, const struct find *find,
                      const char *folder, struct findings *findings);

#endif
