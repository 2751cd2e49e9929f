/* Sinks that take only the words that they must, for the lazy scheduler. */
#ifndef AIESIM_SIM_RUN_THROTTLE_H
#define AIESIM_SIM_RUN_THROTTLE_H

#include "sim/chip/machine.h"

/* `exact`: each word is taken as soon as it must be, for an observer that follows words. */
const struct throttle *lazy_throttle(bool exact);
/* Makes a sink take words that have reached it. */
void throttle_take(struct machine *machine, struct tap *tap, uint64_t words);

#endif
