/* One core's body, compiled and run alone. */
#ifndef AIESIM_TESTS_CORE_LONE_CORE_H
#define AIESIM_TESTS_CORE_LONE_CORE_H

#include "alloc/compile.h"
#include "sim/chip/core/core.h"

/* The body runs on tile 1,3 and may use:
 *   %a, %b     memref<64xi32> at 0 and 256, which a DMA moves
 *   %p, %s     memref<4xi32> at 512, set by the sequence, and memref<16xi32> at 1024
 *   %bytes     memref<64xi8> at 4096
 *   %west      memref<4xi32> on the tile to the west; %east is out of reach
 *   %l0 to %l3 its own locks; %l4 to the west, and %l5 out of reach
 *   %c0 to %c8, %c64, %forever: index; %i0 to %i3: i32; the kernels @k, @slow and @answer */
enum { A_ADDRESS = 0, B_ADDRESS = 256, P_ADDRESS = 512, S_ADDRESS = 1024, BODY_LINE = 2 };

struct lone_core {
    struct arena arena;
    struct findings findings;
    struct compile_options options;
    struct source_file source;
    struct program program;
    uint64_t kernel_cycles[8];
};

struct runner {
    struct core *core;
    struct memory *memory;
};

/* `beside` goes in the device, after the core. False if the design is refused. */
bool lone_core_compile(struct lone_core *lone, const char *body, const char *beside);
struct runner lone_core_start(struct lone_core *lone, struct core_environment environment);

static inline struct core_action *next_action(struct core *core)
{
    return core->ops->next(core);
}

static inline uint64_t fingerprint_of(const struct core *core)
{
    return core->ops->fingerprint(core);
}

/* As in "R0+16 K256+256~ 12: release 1 2": the accesses, the cycles, and the action. */
const char *describe_action(struct arena *arena, const struct core_action *action);

#endif
