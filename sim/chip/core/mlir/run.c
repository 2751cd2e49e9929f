/* The interpreter. */
#include "sim/chip/core/mlir/state.h"

#include <string.h>

#ifndef STEP_LIMIT /* the parsers' fuzzers cannot wait for so many */
#define STEP_LIMIT (1 << 28)
#endif
/* Many of the edits that are tried as mends leave a core with nothing to do but loop. */
enum { TRIAL_SHARE = 64 };
/* Turns of a loop with no action, after which a core whose state still changes is taken to spin. */
enum { PATIENT_CALLS = 4096 };

static uint32_t cause_at(const struct mlir_core *core, const struct core_insn *insn)
{
    return (uint32_t)(insn - core->code) + 2;
}

static inline struct core_value combine(uint64_t number, unsigned bits, const struct core_value *a,
                                        const struct core_value *b)
{
    return (struct core_value){sign_extend(number, bits), MAX(a->cause, b->cause)};
}

static struct core_value calculate(const struct mlir_core *core, const struct core_insn *insn)
{
    const struct core_value *a = &core->registers[insn->a], *b = &core->registers[insn->b],
                            *c = &core->registers[insn->c];
    struct core_value result = {0, MAX(a->cause, MAX(b->cause, c->cause))};
    if (!result.cause && !core_compute(insn->op, insn->bits, insn->mode, a->number, b->number,
                                       c->number, &result.number))
        result.cause = cause_at(core, insn);
    return result;
}

static struct core_value receive(const struct mlir_core *core, const struct core_insn *insn)
{
    bool is_known =
        core->known[0] == WORD_KNOWN && (insn->bits <= 32 || core->known[1] == WORD_KNOWN);
    return (struct core_value){
        sign_extend((uint64_t)core->data[1] << 32 | core->data[0], insn->bits),
        is_known ? 0 : cause_at(core, insn)};
}

static void charge(struct mlir_core *core, const struct core_insn *insn)
{
    const struct core_environment *environment = &core->environment;
    const struct core_value *amount = &core->registers[insn->a];
    core->action.is_timed &=
        !amount->cause &&
        (!amount->number || (insn->kernel == SCALAR_OPS && insn->mode != CHARGE_GUESS));
    if (amount->cause)
        amount = &core->registers[insn->b];
    double count = (double)amount->number / CHARGE_UNIT;
    if (insn->kernel == SCALAR_OPS) {
        core->cycles += count * environment->op_cycles;
    } else if (amount->number) {
        uint64_t each = environment->kernel_cycles[insn->kernel];
        core->cycles += count * (double)each;
        uint16_t *costliest = &core->action.kernel;
        if (*costliest == NO_KERNEL || each > environment->kernel_cycles[*costliest])
            *costliest = (uint16_t)insn->kernel;
    }
}

static void arm(struct mlir_core *core, const struct core_insn *insn)
{
    struct core_value *counter = &core->registers[insn->result];
    *counter = core->registers[insn->a];
    if (counter->cause) {
        counter->number = -1; /* which no remembered path accepts */
        core->replay.is_recording = false;
    } else if (core->replay.is_recording) {
        record_arm(&core->replay, &counter->number);
    }
}

/* Where a branch on something unknown goes on, or NULL. */
static const struct core_insn *skip(struct mlir_core *core, const struct core_insn *insn)
{
    core->skipped_cause = core->registers[insn->a].cause;
    core->action.is_timed = core->has_called = false;
    if (insn->op == DO_COUNT)
        core->replay.is_recording = false;
    if (insn->c)
        return core->code + insn->c;
    stop_on_unknown(core, insn, core->skipped_cause);
    return NULL;
}

/* The ops that are not worth a place in the main loop. False once the core has an action. */
static bool run_seldom(struct mlir_core *core, const struct core_insn *insn)
{
    struct core_value *result = &core->registers[insn->result];
    switch (insn->op) {
    case DO_UNKNOWN:
        *result = insn->bits && core->has_called
                      ? (struct core_value){sign_extend(core->returned, insn->bits), 0}
                      : (struct core_value){0, cause_at(core, insn)};
        return true;
    case DO_PASS:
    case DO_CALL:
        run_stand_in(core, insn);
        return true;
    case DO_INHERIT:
        *result = (struct core_value){0, core->skipped_cause};
        return true;
    case DO_RECEIVE:
        *result = receive(core, insn);
        return true;
    case DO_ARM:
        arm(core, insn);
        return true;
    case DO_FORGET:
        return (core->has_called && insn->mode == TOUCH_KERNEL) || run_range(core, insn);
    case DO_TOUCH:
        return run_range(core, insn);
    case DO_CHARGE:
        charge(core, insn);
        return true;
    default:
        if (insn->op >= DO_ACQUIRE)
            return run_action(core, insn);
        *result = calculate(core, insn);
        return true;
    }
}

/* The memory that a load or store of one aligned word is in, unless that needs a closer look. */
static inline struct memory *word_memory(const struct mlir_core *core, const struct core_insn *insn,
                                         const struct core_value *pointer)
{
    uint64_t buffer = ((uint64_t)pointer->number >> POINTER_BITS) - 1;
    uint64_t address = zero_extend(pointer->number, POINTER_BITS);
    if (insn->bits != 32 || pointer->cause || address % 4 || buffer >= core->program->buffer_count)
        return NULL;
    struct memory *memory = core->memories[buffer];
    return memory && address + 4 <= memory->size ? memory : NULL;
}

static inline bool load(struct mlir_core *core, const struct core_insn *insn,
                        const struct core_value *pointer, struct core_value *result)
{
    struct memory *memory = word_memory(core, insn, pointer);
    uint32_t address = (uint32_t)pointer->number;
    int32_t word;
    if (!memory || memory->known[address / 4] != WORD_KNOWN) {
        core->replay.is_recording = false;
        return run_load(core, insn);
    }
    memcpy(&word, memory->bytes + address, sizeof word);
    if (core->replay.is_recording)
        record_word(core, memory, address, true);
    *result = (struct core_value){word, 0};
    return true;
}

static inline bool store(struct mlir_core *core, const struct core_insn *insn,
                         const struct core_value *pointer, const struct core_value *value)
{
    struct memory *memory = word_memory(core, insn, pointer);
    uint32_t address = (uint32_t)pointer->number, word = (uint32_t)value->number;
    core->replay.is_recording &= memory && !value->cause;
    if (!memory)
        return run_store(core, insn);
    memory->known[address / 4] = value->cause ? 0 : WORD_KNOWN;
    memcpy(memory->bytes + address, &word, sizeof word);
    if (core->replay.is_recording)
        record_word(core, memory, address, false);
    return true;
}

static void interpret(struct mlir_core *core)
{
    const struct core_insn *next = core->next, *code = core->code, *passed_spin = NULL;
    struct core_value *registers = core->registers;
    uint32_t limit = core->environment.is_trial ? STEP_LIMIT / TRIAL_SHARE : STEP_LIMIT;
    for (uint32_t steps = limit; steps; steps--) {
        const struct core_insn *insn = next++;
        struct core_value *result = &registers[insn->result], *a = &registers[insn->a];
        const struct core_value *b;
        switch (insn->op) {
        case DO_ADD:
            b = &registers[insn->b];
            *result = combine((uint64_t)a->number + (uint64_t)b->number, insn->bits, a, b);
            break;
        case DO_MULTIPLY:
            b = &registers[insn->b];
            *result = combine((uint64_t)a->number * (uint64_t)b->number, insn->bits, a, b);
            break;
        case DO_COMPARE:
            b = &registers[insn->b];
            *result = combine(order_holds(insn->mode, a->number, b->number), 1, a, b);
            break;
        case DO_INDEX: /* c is a constant */
            b = &registers[insn->b];
            *result = combine((uint64_t)a->number +
                                  (uint64_t)b->number * (uint64_t)registers[insn->c].number,
                              64, a, b);
            break;
        case DO_SELECT:
            *result = a->cause ? *a : registers[a->number ? insn->b : insn->c];
            break;
        case DO_MOVE:
            result->number = a->number;
            result->cause = a->cause;
            break;
        case DO_LOAD:
            if (!load(core, insn, a, result))
                return;
            break;
        case DO_STORE:
            if (!store(core, insn, a, &registers[insn->c]))
                return;
            break;
        case DO_JUMP:
            next = code + insn->b;
            break;
        case DO_BRANCH:
        case DO_COUNT:
            if (a->cause) {
                next = skip(core, insn);
                if (!next)
                    return;
                break;
            }
            if (insn->op == DO_COUNT && core->replay.is_recording)
                record_count(&core->replay, &a->number);
            if (a->number)
                a->number -= insn->op == DO_COUNT;
            else
                next = code + insn->b;
            break;
        case DO_SPIN:
            if (passed_spin == insn && !run_action(core, insn))
                return;
            passed_spin = insn;
            break;
        default:
            if (!run_seldom(core, insn))
                return;
        }
    }
    stop_at(core, next, (struct core_stop){.reason = CORE_STOP_STEP_LIMIT, .bytes = limit});
}

/* A core whose state still changes may get to an action by itself, so it is given a while. */
static void notice_spinning(struct mlir_core *core)
{
    struct core_action *action = &core->action;
    uint64_t fingerprint = mlir_core_fingerprint(&core->base);
    action->spins = core->busy_calls > PATIENT_CALLS ||
                    (core->busy_calls && fingerprint == core->busy_fingerprint);
    core->busy_calls++;
    core->busy_fingerprint = fingerprint;
    if (!action->spins)
        return;
    action->cycles = MAX(action->cycles, 16 + core->spun / 16);
    core->spun = MIN(core->spun + action->cycles, (uint64_t)CORE_COUNT_LIMIT);
}

void core_run(struct mlir_core *core)
{
    struct core_action *action = &core->action;
    *action = (struct core_action){
        .kernel = NO_KERNEL, .lock = NO_LOCK, .is_timed = true, .accesses = core->accesses};
    core->cycles = 0;
    interpret(core);
    action->cycles = (uint64_t)MIN(core->cycles + 0.5, (double)CORE_COUNT_LIMIT);
    if (action->kind == CORE_BUSY)
        notice_spinning(core);
    else
        core->busy_calls = core->spun = 0;
}
