/* A finding's wait chain, drawn over the array from the controller to the culprit. */
#ifndef AIESIM_VIZ_PANES_CHAIN_H
#define AIESIM_VIZ_PANES_CHAIN_H

#include "viz/panes/floorplan.h"

void draw_chain(struct view *view, struct floorplan *plan, const struct finding *finding);

#endif
