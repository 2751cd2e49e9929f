/* The event numbers of AIE2 and AIE2P, from aie-rt's xaie_events_aieml.h and _aie2p.h. */
#include "alloc/layout/trace.h"

/* Events with consecutive numbers. In a name, # stands for an index. */
struct event_run {
    const char *names;
    struct {
        uint8_t first, indices; /* no indices: the unit lacks these events */
    } at[TRACE_UNITS];
    bool index_runs_fastest; /* rather than the name */
};

/* clang-format off */
static const struct event_run runs[] = {
    /*                                            core       memory     shim       mem tile */
    {"NONE TRUE GROUP_0 TIMER_SYNC TIMER_VALUE_REACHED",
                                                 {{0, 1},    {0, 1},    {0, 1},    {0, 1}},    false},
    {"PERF_CNT_#",                               {{5, 4},    {5, 2},    {5, 2},    {5, 4}},    false},
    {"PERF_CNT#_EVENT",                          {{0},       {0},       {0},       {5, 4}},    false},
    {"COMBO_EVENT_#",                            {{9, 4},    {7, 4},    {7, 4},    {9, 4}},    false},
    {"EDGE_DETECTION_EVENT_#",                   {{13, 2},   {11, 2},   {11, 2},   {13, 2}},   false},
    {"GROUP_PC_EVENT PC_0 PC_1 PC_2 PC_3 PC_RANGE_0_1 PC_RANGE_2_3 GROUP_STALL MEMORY_STALL "
     "STREAM_STALL CASCADE_STALL LOCK_STALL DEBUG_HALTED ACTIVE DISABLED ECC_ERROR_STALL "
     "ECC_SCRUBBING_STALL GROUP_PROGRAM_FLOW INSTR_EVENT_0 INSTR_EVENT_1 INSTR_CALL INSTR_RETURN "
     "INSTR_VECTOR INSTR_LOAD INSTR_STORE INSTR_STREAM_GET INSTR_STREAM_PUT INSTR_CASCADE_GET "
     "INSTR_CASCADE_PUT INSTR_LOCK_ACQUIRE_REQ INSTR_LOCK_RELEASE_REQ GROUP_ERRORS_0 GROUP_ERRORS_1 "
     "SRS_OVERFLOW UPS_OVERFLOW FP_HUGE INT_FP_0 FP_INVALID FP_INF",
                                                 {{15, 1}},                                    false},
    {"PM_REG_ACCESS_FAILURE STREAM_PKT_PARITY_ERROR CONTROL_PKT_ERROR AXI_MM_SLAVE_ERROR "
     "INSTR_DECOMPRSN_ERROR DM_ADDRESS_OUT_OF_RANGE PM_ECC_ERROR_SCRUB_CORRECTED "
     "PM_ECC_ERROR_SCRUB_2BIT PM_ECC_ERROR_1BIT PM_ECC_ERROR_2BIT PM_ADDRESS_OUT_OF_RANGE "
     "DM_ACCESS_TO_UNAVAILABLE LOCK_ACCESS_TO_UNAVAILABLE INSTR_WARNING INSTR_ERROR "
     "DECOMPRESSION_UNDERFLOW STREAM_SWITCH_PORT_PARITY_ERROR PROCESSOR_BUS_ERROR",
                                                 {{55, 1}},                                    false},
    {"SPARSITY_OVERFLOW",                        {{70, 1}},                                    false},
    {"GROUP_WATCHPOINT",                         {{0},       {15, 1},   {0},       {15, 1}},   false},
    {"WATCHPOINT_#",                             {{0},       {16, 2},   {0},       {16, 4}},   false},
    {"GROUP_DMA_ACTIVITY",                       {{0},       {18, 1},   {13, 1},   {20, 1}},   false},
    {"DMA_S2MM_#_START_TASK DMA_MM2S_#_START_TASK DMA_S2MM_#_FINISHED_BD DMA_MM2S_#_FINISHED_BD "
     "DMA_S2MM_#_FINISHED_TASK DMA_MM2S_#_FINISHED_TASK DMA_S2MM_#_STALLED_LOCK "
     "DMA_MM2S_#_STALLED_LOCK DMA_S2MM_#_STREAM_STARVATION DMA_MM2S_#_STREAM_BACKPRESSURE "
     "DMA_S2MM_#_MEMORY_BACKPRESSURE DMA_MM2S_#_MEMORY_STARVATION",
                                                 {{0},       {19, 2},   {14, 2},   {21, 2}},   true},
    {"GROUP_LOCK",                               {{0},       {43, 1},   {38, 1},   {45, 1}},   false},
    {"LOCK_#_ACQ_EQ LOCK_#_ACQ_GE LOCK_#_REL LOCK_#_EQUAL_TO_VALUE",
                                                 {{0},       {44, 8},   {39, 6},   {46, 8}},   false},
    {"GROUP_MEMORY_CONFLICT",                    {{0},       {76, 1},   {0},       {111, 1}},  false},
    {"CONFLICT_DM_BANK_#",                       {{0},       {77, 8},   {0},       {112, 16}}, false},
    {"GROUP_ERRORS",                             {{0},       {86, 1},   {63, 1},   {128, 1}},  false},
    {"DM_ECC_ERROR_SCRUB_CORRECTED DM_ECC_ERROR_SCRUB_2BIT DM_ECC_ERROR_1BIT DM_ECC_ERROR_2BIT",
                                                 {{0},       {87, 1},   {0},       {129, 1}},  false},
    {"DM_PARITY_ERROR_BANK_#",                   {{0},       {89, 8}},                         false},
    {"DMA_S2MM_#_ERROR DMA_MM2S_#_ERROR",        {{0},       {97, 2}},                         true},
    {"DMA_S2MM_ERROR DMA_MM2S_ERROR",            {{0},       {0},       {72, 1},   {133, 1}},  false},
    {"AXI_MM_SLAVE_ERROR CONTROL_PKT_ERROR STREAM_SWITCH_PARITY_ERROR AXI_MM_DECODE_NSU_ERROR "
     "AXI_MM_SLAVE_NSU_ERROR AXI_MM_UNSUPPORTED_TRAFFIC AXI_MM_UNSECURE_ACCESS_IN_SECURE_MODE "
     "AXI_MM_BYTE_STROBE_ERROR",                 {{0},       {0},       {64, 1}},              false},
    {"STREAM_SWITCH_PARITY_ERROR STREAM_PKT_ERROR CONTROL_PKT_ERROR AXI_MM_SLAVE_ERROR",
                                                 {{0},       {0},       {0},       {135, 1}},  false},
    {"LOCK_ERROR DMA_TASK_TOKEN_STALL",          {{0},       {101, 1},  {74, 1},   {139, 1}},  false},
    {"GROUP_STREAM_SWITCH",                      {{73, 1},   {0},       {76, 1},   {78, 1}},   false},
    {"PORT_IDLE_# PORT_RUNNING_# PORT_STALLED_# PORT_TLAST_#",
                                                 {{74, 8},   {0},       {77, 8},   {79, 8}},   false},
    {"GROUP_BROADCAST",                          {{106, 1},  {106, 1},  {0},       {141, 1}},  false},
    {"BROADCAST_#",                              {{107, 16}, {107, 16}, {110, 16}, {142, 16}}, false},
    {"GROUP_BROADCAST_A",                        {{0},       {0},       {109, 1}},             false},
    {"BROADCAST_A_#",                            {{0},       {0},       {110, 16}},            false},
    {"GROUP_USER_EVENT",                         {{123, 1},  {123, 1},  {0},       {158, 1}},  false},
    {"USER_EVENT_#",                             {{124, 4},  {124, 4},  {126, 2},  {159, 2}},  false},
};
/* clang-format on */

/* The index in `name` if it fits the pattern, which a space may end; else NO_EVENT. */
static int match(const char *pattern, const char *name)
{
    int index = 0;
    for (; *pattern && *pattern != ' '; pattern++) {
        if (*pattern != '#') {
            if (*pattern != *name++)
                return NO_EVENT;
            continue;
        }
        name += g_str_has_prefix(name, "SEL") ? strlen("SEL") : 0;
        if (!g_ascii_isdigit(*name))
            return NO_EVENT;
        while (g_ascii_isdigit(*name) && index < BROADCASTS)
            index = 10 * index + *name++ - '0';
    }
    return *name ? NO_EVENT : index;
}

static int number_in_run(const struct event_run *run, enum trace_unit unit, const char *name)
{
    int names = 0, position = 0, index = NO_EVENT, indices = run->at[unit].indices;
    for (const char *pattern = run->names; pattern; names++) {
        if (index == NO_EVENT) {
            index = match(pattern, name);
            position = names;
        }
        pattern = strchr(pattern, ' ');
        pattern = pattern ? pattern + 1 : NULL;
    }
    if (index == NO_EVENT || index >= indices)
        return NO_EVENT;
    return run->at[unit].first +
           (run->index_runs_fastest ? position * indices + index : index * names + position);
}

int event_number(enum trace_unit unit, const char *name)
{

    int number = NO_EVENT;
    for (size_t i = 0; i < G_N_ELEMENTS(runs) && number == NO_EVENT; i++)
        if (runs[i].at[unit].indices)
            number = number_in_run(&runs[i], unit, name);
    return number;
}

int broadcast_event(enum trace_unit unit, int64_t broadcast)
{
    return event_number(unit, "BROADCAST_0") + (int)broadcast;
}
