/* The lines of [setup] and [sequence], made into a Program. */
#ifndef AIESIM_LOAD_SCENARIO_STEPS_H
#define AIESIM_LOAD_SCENARIO_STEPS_H

#include "load/scenario/settings.h"

enum { MAX_SCENARIO_STEPS = 1 << 20 }; /* with loops unrolled */

/* For a scenario that stands alone. */
bool steps_to_program(const struct settings *settings, struct program *program,
                      struct findings *findings);

/* For a [sequence] that runs on a design from files, in place of its instructions. */
bool steps_to_instructions(const struct settings *settings, struct insn_list *instructions,
                           struct findings *findings);

#endif
