/* Holds a build's products against the MLIR that they are said to come from. */
#ifndef AIESIM_LOAD_COMPARE_MISMATCH_H
#define AIESIM_LOAD_COMPARE_MISMATCH_H

#include "model/finding.h"
#include "model/program.h"

/* Each adds one finding at the MLIR's line and returns it, or returns NULL if nothing differs.
 * `name` is what the finding calls the other side. */

/* Which words go through each channel, in which order, as `design->written.insns` has them. If the
 * MLIR leaves channels to the compiler, other channels with the same words are no mismatch, and
 * `*placed_otherwise` says so. */
struct finding *match_transfers(const struct program *design, const struct insn_list *insns,
                                const char *name, bool *placed_otherwise,
                                struct findings *findings);

/* Routes, BD chains and locks. BD ids, lock ids, buffer addresses and the ways through the switches
 * are a compiler's to choose. `design` is an image of `program`. The finding's actor is the channel
 * whose chain differs, if one does. */
struct finding *match_configuration(const struct program *program, const struct image *design,
                                    const struct image *built, const char *name,
                                    struct findings *findings);

/* False, with errors, if a channel's data is off a word or in an argument that nothing declares. */
bool check_patches(const struct program *program, struct findings *findings);

/* "@in (shim 0,0 MM2S 0)" */
const char *channel_phrase(struct arena *arena, const struct device *device,
                           const struct image *image, actor_id channel);

#endif
