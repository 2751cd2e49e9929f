/* From a device's IR to its image, in the order the steps run. */
#ifndef AIESIM_ALLOC_DESIGN_DESIGN_H
#define AIESIM_ALLOC_DESIGN_DESIGN_H

#include "alloc/mlir/ir.h"

struct entry_point {
    struct ir_op *device, *sequence; /* the sequence is NULL if the device has none */
};

bool choose_entry_point(struct ir *ir, struct entry_point *entry);
/* Sets ir->device to what an aie.device names. */
bool select_device(struct ir *ir, const struct ir_op *device);
/* Before any lowering: where ops stand, and that their tiles exist. */
bool verify_structure(struct ir *ir, struct ir_op *device);
/* Before any lowering too: turns the byte offsets of early 2024 into elements. */
bool convert_byte_offsets(struct ir *ir, struct ir_op *device);
/* Once fifos are lowered: the static DMA programs. */
bool verify_programs(struct ir *ir, struct ir_op *device);
/* Numbers and links the static BDs, resolves tags, and completes the re-arm bindings. */
bool assign_bd_ids(struct ir *ir, struct ir_op *device);
/* All of the image but its cores. */
bool build_image(struct ir *ir, struct ir_op *device, struct image *image);

/* Gives each of `foreign` the origin of its counterpart in `own`, where it has one. */
void match_instructions(const struct device *device, const struct insn_list *own,
                        struct insn_list *foreign);

#endif
