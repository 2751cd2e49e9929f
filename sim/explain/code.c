/* Why machine code could not be followed. */
#include "sim/chip/core/code/plan.h"
#include "sim/explain/explain.h"

const char *explain_plan_ending(struct arena *arena, const struct code_plan *plan)
{
    static const char *const texts[] = {
        [ENDS_INVALID] = "has bytes that are no valid instruction",
        [ENDS_CUT_OFF] = "runs past the end of its program, which is cut off,",
        [ENDS_AT_UNKNOWN_BRANCH] = "takes locks or ends under a branch on data that is not known",
        [ENDS_AT_UNKNOWN_OPERAND] = "takes a lock or its stack from data that is not known",
        [ENDS_AT_UNKNOWN_TARGET] = "jumps to an address that is not known",
        [ENDS_AWAITING_FLAG] = "waits for a flag in memory",
        [ENDS_AT_SPECIAL_STREAM] = "frames packets or tries a stream without waiting",
        [ENDS_AT_TILE_ACCESS] = "reads or writes its tile's registers, as AMD's overlays do,",
        [ENDS_AT_STEP_LIMIT] = "reaches the limit on the work of following its code",
        [ENDS_AT_DEPTH_LIMIT] = "reaches the limit on nested calls, loops and branches",
    };
    g_assert(!plan_is_whole(plan));
    return arena_printf(arena, "%s at address 0x%04X", texts[plan->ending], plan->ending_pc);
}
