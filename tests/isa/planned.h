/* Plans a program for one core that is alone, and tells the plan in words. */
#ifndef AIESIM_TESTS_ISA_PLANNED_H
#define AIESIM_TESTS_ISA_PLANNED_H

#include "sim/chip/core/code/plan.h"
#include "tests/isa/assembler.h"

/* A DMA fills two buffers of 4 KiB from here on; the sequence writes the word at PARAMETER. */
enum { DMA_BUFFERS = 0x71000, PARAMETER = 0x7F000 };

struct plan_request request_for(struct arena *arena, const struct generation *generation,
                                struct blob program);
/* "7:acq 49 -1, 3..9:rel 48 1, 2:end": the bundles before each of the first `count` actions. */
const char *actions_text(struct arena *arena, const struct code_plan *plan, unsigned count);

#endif
