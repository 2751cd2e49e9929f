/* What a verdict assumes, and why it may not cover every timing. */
#include "sim/explain/explain.h"

const char *explain_obstacle(unsigned obstacle)
{
    static const char *const texts[OBSTACLES] = {
        [INTERFERENCE_PUSH] = "a core or a control packet pushes tasks",
        [INTERFERENCE_CONTROL_PACKET] = "control packets write registers",
        [INTERFERENCE_MERGED_SYNC] = "a merged sync may take its tokens from any of several tasks",
        [INTERFERENCE_UNSTEADY_POLL] = "a poll waits for something that can turn false again",
        [INTERFERENCE_ROUTE_CHANGE] = "a route is changed while the array runs",
        [INTERFERENCE_FLAG] = "a core waits for a flag in memory",
        [INTERFERENCE_CORE_POLL] = "a core polls a register",
        [INTERFERENCE_CORE_SPIN] = "a core goes round a loop with no lock in it",
        [INTERFERENCE_TOKEN_ARBITER] = "tokens share an arbiter with packets of data",
        [OBSTACLE_DRAIN_OUTLIVES] = "a drain is still under way when the next dispatch begins",
        [OBSTACLE_TOKEN_OR_LOAD] = "a PDI load may come before or after a task's token",
        [OBSTACLE_STOPPED_IN_MOTION] =
            "a channel or core is reset or stopped while it can still move",
        [OBSTACLE_OVERFLOW_OR_ACQUIRE] = "a lock overflows just as it is about to be acquired",
        [OBSTACLE_RUN_CUT_SHORT] = "a run could not be followed to its end",
        [OBSTACLE_NEVER_RESTS] = "parts of the design never come to rest",
        [OBSTACLE_TOO_MANY_ORDERS] =
            "several actors contend for locks or arbiters in too many orders",
        [OBSTACLE_ORDER_NOT_REPEATED] = "an order of turns could not be repeated",
        [OBSTACLE_SEVERAL_ORDERS] = "there is more than one order of turns",
        [OBSTACLE_NO_WITNESS] = "a suspected race could not be brought about",
    };
    g_assert(!obstacle || texts[obstacle]);
    return texts[obstacle];
}

void explain_assumptions(const struct judgement *judgement, struct findings *findings)
{
    static const char *const texts[ASSUMPTIONS] = {
        [ASSUME_COUNT_FIFO_HAS_ROOM] = "the FIFO of finish-on-TLAST counts never fills",
        [ASSUME_NO_PREEMPTION] = "the dispatch is not preempted",
        [ASSUME_ADDRESS_PARAMETERS_ZERO] = "scratchpad parameters that move an address are 0",
        [ASSUME_STATIC_SHIM_BDS_FIT] = "static shim BDs point at host memory that is large enough",
        [ASSUME_SEPARATE_BYTES] =
            "where a data race is only a warning, the two sides keep to different bytes",
        [ASSUME_FIFO_SIZES] = "stream FIFOs hold just their modelled size",
        [ASSUME_KERNELS_KEEP_TO_BUFFERS] =
            "external kernels touch only the buffers that they are given",
        [ASSUME_OPENING_IS_TYPICAL] =
            "objects are used rightly after the opening of this long run, which alone was followed",
        [ASSUME_ARGUMENTS_ARE_COVERED] =
            "the transfers, which are too many or too scattered to count, cover their arguments",
        [ASSUME_CORES_KEEP_UP] =
            "the cores, whose programs are not known, keep up with their DMAs and do nothing else",
        [ASSUME_FAR_ENDS_KEEP_UP] =
            "the far end of every channel, which is not known, keeps up with it",
        [ASSUME_PROBES_ARE_NOMINAL] = "assertions have to hold only at the nominal timing",
    };
    const struct assumptions *assumptions = &judgement->evidence.assumptions;
    for (const uint8_t *each = assumptions->items; each < assumptions->items + assumptions->count;
         each++)
        if (*each == ASSUME_FIFO_SIZES && judgement->slack > 1)
            findings_assume(findings,
                            "stream FIFOs hold between 1 and %u times their modelled size",
                            judgement->slack);
        else if (*each == ASSUME_BOUNDS)
            findings_assume(findings,
                            "a channel or core with nothing to wait for is at most %d times slower "
                            "than nominal, and the controller at most %d times faster (--strict "
                            "drops this)",
                            SLOWEST_STEP, FASTEST_INSTRUCTION);
        else
            findings_assume(findings, "%s", texts[*each]);
}
