/* The static side of a scenario that stands alone: its image, flows and willing far ends. */
#ifndef AIESIM_LOAD_SCENARIO_SETUP_H
#define AIESIM_LOAD_SCENARIO_SETUP_H

#include "load/scenario/settings.h"

/* Gives the program its device and boot image. */
bool setup_begin(const struct settings *settings, struct program *program,
                 struct findings *findings);

/* Once the sequence is there: checks its tiles, and adds the host buffers and far ends it needs. */
bool setup_finish(const struct settings *settings, struct program *program,
                  struct findings *findings);

/* Reads a channel of the device and returns the rest of the text, or refuses and returns NULL. */
const char *take_channel(const char *text, const struct device *device, actor_id *channel,
                         const struct origin *origin, struct findings *findings);

#endif
