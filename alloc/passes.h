/* The compiler's passes, in the order that compile.c runs them. Each is false if it refuses. */
#ifndef AIESIM_ALLOC_PASSES_H
#define AIESIM_ALLOC_PASSES_H

#include "alloc/mlir/ir.h"

enum { DEFAULT_STACK_BYTES = 1024 };

typedef bool device_pass(struct ir *ir, struct ir_op *device);

/* ---- For the whole file ---- */

/* Sets ir->module, with every op in the form that ops.h gives. `ir` needs its arena and findings.
 */
bool mlir_parse(struct ir *ir, const struct source_file *source);
/* Sets ir->device to what an aie.device names. */
bool select_device(struct ir *ir, const struct ir_op *device);
/* Where ops stand, and that their tiles exist. */
device_pass verify_structure;

struct entry_point {
    struct ir_op *device, *sequence; /* the sequence is NULL if the device has none */
};
bool choose_entry_point(struct ir *ir, struct entry_point *entry);
/* Numbers the scratchpad parameters. A use such as {@offset_parameter} gains
 * {offset_state_table_idx}; likewise length, size and repeat. */
bool number_parameters(struct ir *ir, const struct ir_op *sequence);
/* Puts a load of an empty device before each load that is to be expanded, and makes loads of
 * write_config and write_teardown. Each such load has {expand_mode}. */
void expand_loads(struct ir *ir);

/* ---- For each device ---- */

/* Turns the byte offsets of early 2024 into elements. */
device_pass convert_byte_offsets;
/* Replaces logical tiles by tiles. */
device_pass place_tiles;
/* Replaces trace ops by packet flows, and by writes in the sequence. */
device_pass lower_traces;
/* ObjectFIFOs, pools and routes to buffers, locks, DMA programs, flows and shim allocations. */
device_pass lower_fifos;
/* Replaces reads, waits and syncs of parameters by loads, locks and updates. */
device_pass lower_parameters;
device_pass assign_lock_ids;
/* Checks the static DMA programs. */
device_pass verify_programs;
/* Numbers and links the static BDs, resolves tags, and completes the re-arm bindings. */
device_pass assign_bd_ids;
/* Gives every tile a controller id, and packet flows to its tokens and control packets. */
device_pass add_control_routes;
/* Before addresses are assigned, since newer compilers align the buffers that they place. */
device_pass check_vector_alignment;
device_pass assign_addresses, check_stacks, check_parameter_indices;
/* All of the image but its cores. */
bool build_image(struct ir *ir, struct ir_op *device, struct image *image);
/* The sequence must not be lowered yet, as it shows which buffers hold run-time parameters. */
bool cores_compile(struct ir *ir, struct ir_op *device, struct image *image);

/* ---- For the sequence. The images say which BDs the static programs hold. ---- */

bool sequence_compile(struct ir *ir, struct ir_op *sequence_op, struct insn_list *out);
/* Gives each of `foreign` the origin of its counterpart in `own`, where it has one. */
void match_instructions(const struct device *device, const struct insn_list *own,
                        struct insn_list *foreign);

#endif
