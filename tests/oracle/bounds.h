/* The bounds on speed, for the plain model. Time goes in ticks. Every step on the chip that is
 * possible when a tick begins is taken before it ends, and the controller needs some ticks for each
 * instruction. Host memory, the switches and the controller may be any amount slow. */
#ifndef AIESIM_TESTS_ORACLE_BOUNDS_H
#define AIESIM_TESTS_ORACLE_BOUNDS_H

#include "tests/oracle/plain.h"

/* Gives the rig the timing at which the engine's bounds are those ticks, or a little wider. */
void bounds_set_timing(struct rig *rig, unsigned instruction_ticks);

void bounds_start(struct plain *plain, struct plain_state *state);
/* As `plain_step` and `plain_settle`, with time as the mover PLAIN_MOVERS. Unless the rig's
 * options trust the bounds, that never moves and holds nobody back. */
bool bounds_step(struct plain *plain, struct plain_state *state, unsigned mover,
                 struct plain_effect *effect);

#endif
