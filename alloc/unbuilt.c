/* Stands in for the passes that are not written yet. A real definition takes precedence. */
#include "alloc/mlir/ir.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define UNBUILT(name, ...)                                        \
    __attribute__((weak)) bool name(struct ir *ir, ##__VA_ARGS__) \
    {                                                             \
        return true;                                              \
    }

UNBUILT(number_parameters)
UNBUILT(place_tiles, struct ir_op *device)
UNBUILT(lower_traces, struct ir_op *device)
UNBUILT(lower_fifos, struct ir_op *device)
UNBUILT(lower_parameters, struct ir_op *device)
UNBUILT(assign_lock_ids, struct ir_op *device)
UNBUILT(add_control_routes, struct ir_op *device)
UNBUILT(assign_addresses, struct ir_op *device)
UNBUILT(sequence_compile, struct ir_op *sequence, struct insn_list *out)
