/* An order of turns as the value of run.order: "RESOURCE:PARTY,PARTY/RESOURCE:PARTY". */
#ifndef AIESIM_SIM_ORDER_H
#define AIESIM_SIM_ORDER_H

#include "sim/chip/state/lock.h"

/* NULL if there are no turns. */
const char *order_text(struct arena *arena, const struct contest *contests, size_t count);
bool order_parse(struct arena *arena, const char *text, const struct contest **contests,
                 size_t *count);

#endif
