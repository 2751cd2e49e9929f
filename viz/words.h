/* Names and short descriptions, in the user's own terms. They last for one frame. */
#ifndef AIESIM_VIZ_WORDS_H
#define AIESIM_VIZ_WORDS_H

#include "viz/view.h"

/* "@in", or "" for an actor with no name. */
const char *actor_name(struct view *view, actor_id actor);
/* "shim 0,0 MM2S 1 @in" */
const char *actor_title(struct view *view, actor_id actor);
/* "MM2S 1": what tells it from the others on its tile. */
const char *actor_part(struct view *view, actor_id actor);
const char *tile_title(struct view *view, struct tile tile);
/* "@in_prod_lock", or "lock 3" */
const char *lock_name(struct view *view, lock_id lock);
/* "an object of @in" or "free slots of @in"; NULL if it is not an objectFIFO's. */
const char *lock_meaning(struct view *view, lock_id lock, bool one);
const char *insn_text(struct view *view, const struct insn *insn);
/* "aie.mlir:37", with no folder. */
const char *origin_text(struct view *view, const struct origin *origin);
/* "line 37: aiex.dma_start_task(%a)"; where the file has no such text, as origin_text. */
const char *line_text(struct view *view, const struct origin *origin);
const char *sample_text(struct view *view, actor_id actor, const struct sample *sample);
/* "1,800 cycles (1.00 µs)" */
const char *duration_text(struct view *view, uint64_t cycles);
const char *input_title(struct view *view);

#endif
