/* The executor of a core's control side, as the files of this folder share it. */
#ifndef AIESIM_SIM_CHIP_CORE_CODE_EXECUTOR_H
#define AIESIM_SIM_CHIP_CORE_CODE_EXECUTOR_H

#include "sim/chip/core/code/plan.h"
#include "sim/chip/core/code/scalar.h"

#include <string.h>

enum {
    MAX_IN_FLIGHT = 48, /* six slots, for at most eight bundles */
    STATE_WORDS = CORE_REGISTERS + MAX_IN_FLIGHT,
    MAX_CELLS = 512,
    MAX_ARMS = 64,
    MAX_LOGGED = 256,
    ANY_ADDRESS = 0xFFFFF, /* the highest that a register holds */
    STACK_SPACE = 1 << 24, /* added to its addresses, so that an overrun spoils no other cell */
};

enum flight_kind { LANDS, ADDS, STORES_BYTE, STORES_HALF }; /* the last three read `reg` late */

/* A result that has yet to land. The core has no interlocks: until then the old value is seen. */
struct in_flight {
    uint8_t kind; /* enum flight_kind */
    uint8_t reg;
    uint8_t wait; /* bundles */
};

static inline bool same_flights(const struct in_flight *a, const struct in_flight *b, size_t count)
{
    return memcmp(a, b, count * sizeof *a) == 0;
}

/* Bytes of the core's own variables or stack, whose value is kept track of. */
struct memory_cell {
    uint32_t address, bytes;
    struct scalar value;
};

enum arm_arrival { ONWARD, BACKWARD, BACKWARD_ON_DATA, RETURNED };

/* One way through the code. A branch on data splits it in two, which join where they meet. */
struct arm {
    uint32_t pc;
    enum arm_arrival arrival;
    uint32_t from;         /* the bundle after which it last jumped */
    bool has_leapt;        /* that jump went forward */
    struct code_time time; /* since the last action */
    unsigned flight_count, cell_count;
    struct in_flight flights[MAX_IN_FLIGHT];
    struct scalar words[STATE_WORDS];    /* the registers, then the values in flight */
    struct memory_cell cells[MAX_CELLS]; /* by address */
};

struct arms {
    unsigned count;
    struct arm *of[MAX_ARMS];
};

struct code_point {
    struct isa_bundle bundle;
    bool is_scanned;
    bool realigns, misaligns;  /* at the start of a function: what it has been seen to do */
    uint8_t period;            /* at the head of a loop: which of the periods last served */
    uint32_t last_jump;        /* at the head of a loop: the last bundle that jumps back to it */
    struct loop_hint *hint;    /* at the head of a loop */
    struct call_record *calls; /* at the start of a function */
};

struct logged_access {
    struct scalar first; /* not known: somewhere in its buffer */
    uint32_t bytes;
    uint16_t pc;
    bool is_write, has_gaps, perhaps;
};

/* What has been done since the last action. */
struct work_log {
    unsigned access_count, call_count;
    uint64_t parameters;
    struct logged_access accesses[MAX_LOGGED];
    struct code_calls calls[MAX_LOGGED];
};

/* Entries from here on belong to an open call or trial, and are kept apart from earlier ones. */
struct log_mark {
    unsigned accesses, calls;
    uint64_t actions; /* so far; a later action empties the log, and every mark is then at 0 */
};

/* An action as it was met, or a run of the entries before it that is repeated. */
struct logged_action {
    struct code_action action;
    struct logged_access *accesses;
    size_t body; /* entries; 0 for an action */
    uint64_t trips;
};

enum { MAX_RECORDED_LOADS = 32 };

/* A function that is running. */
struct call_frame {
    struct call_frame *caller;
    uint32_t function, return_address;
    uint32_t stack_base, stack_top, stack_written;
    unsigned depth, arms; /* how many there were as it began */
    bool is_reusable;
    bool keeps_values;          /* it has stored a known value outside its frame */
    bool uses[1 + STATE_WORDS]; /* by a scalar's `input` */
    unsigned load_count;
    struct memory_cell loads[MAX_RECORDED_LOADS]; /* known values from outside its frame */
};

struct executor {
    struct arena *arena; /* for the time of the work; the plan has its own */
    const struct plan_request *request;
    const struct code_setting *setting;
    struct code_plan *plan;
    struct arena *plan_arena;
    bool has_ended;

    struct code_point **points; /* by address / 2 */
    VEC(uint32_t) loop_heads;
    VEC(struct arm *) spare_arms;
    unsigned arms; /* more than 1: what is done now rests on data */
    uint32_t first_fork;
    struct call_frame *frame;
    unsigned nesting;
    struct slopes slopes;

    VEC(struct code_range) buffers; /* the setting's, then those known only by their start */
    uint64_t initial[CORE_WINDOW_BYTES / 4 / 64]; /* a bit for each word that is as it was loaded */
    uint64_t overwritten_parameters;
    const struct parameter_values *parameters;

    VEC(struct odd_access) misaligned; /* the first of each function */

    struct work_log log;
    struct log_mark mark;
    VEC(struct logged_action) logged;
    uint64_t actions;
};

/* A jump that is waiting for its delay slots. */
struct pending_jump {
    unsigned slots; /* 0: there is none */
    enum isa_op op;
    bool on_data;
    uint32_t pc, target;
};

/* Marks that the running function's outcome depends on the value, if that is one of its inputs. */
static inline struct scalar use(struct executor *executor, struct scalar value)
{
    executor->frame->uses[value.input] = true;
    value.input = 0;
    return value;
}

/* flow.c. Ends the plan, unless it has ended. */
void executor_end(struct executor *executor, enum plan_ending ending, uint32_t pc);
/* NULL, with the plan ended, if there is no valid bundle. */
struct code_point *point_at(struct executor *executor, uint32_t pc);
/* The addresses of a loop, or of all the code. Nested loops may share their head. */
struct code_region {
    uint32_t first, last;
    uint32_t head, jump; /* it goes round after the bundle `jump`; ANY_ADDRESS if it is no loop */
};

static const struct code_region all_code = {0, ANY_ADDRESS, ANY_ADDRESS, ANY_ADDRESS};

/* Runs the arm until each of its ways has returned, left the region or gone round it, and adds them
 * to `out`. */
void run_region(struct executor *executor, struct arm *arm, struct code_region region,
                struct arms *out);

/* bundle.c */
void run_bundle(struct executor *executor, struct arm *arm, const struct isa_bundle *bundle,
                struct pending_jump *jump);

/* loops.c. The arm has just jumped back; the ways out of the loop are added to `exits`. */
void run_loop(struct executor *executor, struct arm *arm, struct code_region region,
              struct arms *exits);

/* calls.c. The arm is at a function's start. Returns it as it comes back, or NULL. */
struct arm *run_call(struct executor *executor, struct arm *arm, uint32_t return_address);

/* arms.c. Copies count as arms only through `arm_fork`. */
struct arm *arm_copy(struct executor *executor, const struct arm *arm);
void arm_discard(struct executor *executor, struct arm *arm);
struct arm *arm_fork(struct executor *executor, const struct arm *arm, uint32_t pc);
void arm_drop(struct executor *executor, struct arm *arm);
/* Makes `arm` hold for `other` too. True if that has changed more than its time. */
bool arm_join(struct executor *executor, struct arm *arm, const struct arm *other);
/* Joins it to one that stands at the same place, if there is one. */
void arms_add(struct executor *executor, struct arms *arms, struct arm *arm);
/* The first cell that ends after the address. */
unsigned cell_from(const struct arm *arm, uint32_t address);

/* memory.c */
void memory_prepare(struct executor *executor);
/* A constant, with the buffer that it would point into. */
struct scalar constant_pointer(struct executor *executor, uint32_t number);
/* Notes an access, and returns its address with the buffer filled in. */
struct scalar memory_touch(struct executor *executor, const struct arm *arm, struct scalar address,
                           const struct isa_instruction *instruction);
struct scalar memory_load(struct executor *executor, const struct arm *arm, struct scalar address,
                          unsigned bytes);
void memory_store(struct executor *executor, struct arm *arm, struct scalar address, unsigned bytes,
                  struct scalar value, bool is_spill);
/* The cells that an access may have written. */
struct code_range cells_under(const struct executor *executor, const struct logged_access *access);
void memory_forget(struct executor *executor, struct arm *arm, struct code_range cells);
void stack_reach(struct executor *executor, uint32_t top, uint32_t written, uint32_t function);

/* log.c */
void log_access(struct executor *executor, struct logged_access access);
void log_calls(struct executor *executor, struct code_calls calls);
/* Returns the mark that was in force. */
struct log_mark log_open(struct executor *executor);
void log_close(struct executor *executor, struct log_mark outer, bool perhaps);
/* The access over so many trips of the innermost level. */
struct logged_access access_over(struct slopes *slopes, struct logged_access access,
                                 uint64_t trips);
void log_action(struct executor *executor, struct arm *arm, enum plan_op op, uint32_t lock,
                int32_t value);
/* How many more actions may be taken before the parameters change. */
uint64_t actions_until_change(const struct executor *executor);
void time_add(struct code_time *time, struct code_time more, uint64_t times);
struct code_time time_since(struct code_time now, struct code_time before);

/* fold.c. Makes the plan's steps from the logged actions. */
void fold_actions(struct executor *executor);

#endif
