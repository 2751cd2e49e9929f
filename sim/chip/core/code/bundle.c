/* What one bundle does. All its slots read before any of them writes. */
#include "sim/chip/core/code/executor.h"

enum {
    ADDRESS_SPACE = ANY_ADDRESS + 1,
    BANK_BYTES = 16 << 10, /* AM020 */
    LATE_READ = 6,         /* a store of less than a word reads its data in stage 7 (llvm-aie) */
    LINK_LATENCY = 4,      /* the first three delay slots of a call see the old lr (llvm-aie) */
    MOST_RESULTS = 4 * ISA_SLOTS,
};

struct issue {
    struct executor *executor;
    struct slopes *slopes;
    struct arm *arm;
    const struct isa_instruction *instruction;
    unsigned result_count, access_count;
    uint8_t registers[MOST_RESULTS]; /* that the next bundle sees changed */
    struct scalar results[MOST_RESULTS];
    struct scalar addresses[ISA_SLOTS];
};

static bool has_20_bits(unsigned reg)
{
    return reg >= CORE_P0 && reg <= CORE_LE;
}

static struct scalar cut_to_20_bits(struct executor *executor, struct scalar value)
{
    if (value.input && has_20_bits(value.input - 1U))
        return value;
    value = use(executor, value);
    confine_to_block(&executor->slopes, value, ADDRESS_SPACE);
    value.number &= ANY_ADDRESS;
    return value;
}

/* The register as it is, for a copy that does not depend on what it holds. */
static struct scalar copy_of(struct issue *issue, unsigned reg)
{
    if (reg == CORE_IMMEDIATE)
        return constant(issue->instruction->immediate);
    if (reg != CORE_CORE_ID)
        return issue->arm->words[reg];
    struct tile tile = issue->executor->request->tile;
    issue->executor->plan->reads_core_id = true;
    return constant((uint32_t)tile.col << 16 | tile.row);
}

static struct scalar read_word(struct issue *issue, unsigned reg)
{
    return use(issue->executor, copy_of(issue, reg));
}

static void launch(struct issue *issue, struct in_flight flight, struct scalar value)
{
    struct arm *arm = issue->arm;
    if (arm->flight_count == MAX_IN_FLIGHT) {
        executor_end(issue->executor, ENDS_AT_DEPTH_LIMIT, arm->pc);
        return;
    }
    arm->words[CORE_REGISTERS + arm->flight_count] = value;
    arm->flights[arm->flight_count++] = flight;
}

static void write_after(struct issue *issue, unsigned latency, unsigned reg, struct scalar value)
{
    if (reg >= CORE_UNTRACKED || reg == CORE_CORE_ID)
        return;
    if (has_20_bits(reg))
        value = cut_to_20_bits(issue->executor, value);
    if (latency > 1) {
        launch(issue, (struct in_flight){LANDS, (uint8_t)reg, (uint8_t)latency}, value);
    } else if (issue->result_count < MOST_RESULTS) {
        issue->registers[issue->result_count] = (uint8_t)reg;
        issue->results[issue->result_count++] = value;
    }
}

static void write_result(struct issue *issue, struct scalar value)
{
    const struct isa_instruction *instruction = issue->instruction;
    write_after(issue, instruction->latency, instruction->dst, value);
    if (instruction->writes_pair)
        write_after(issue, instruction->latency, instruction->dst + 1U, value);
}

static void add_with_carry(struct issue *issue, struct scalar a, struct scalar b,
                           struct scalar carry)
{
    struct slopes *slopes = issue->slopes;
    write_after(issue, 1, CORE_CARRY, scalar_carry(slopes, a, b, carry));
    write_result(issue, scalar_add(slopes, scalar_add(slopes, a, b), carry));
}

static void divide_step(struct issue *issue, struct scalar a, struct scalar b)
{
    struct scalar quotient = read_word(issue, CORE_R0 + 31);
    struct scalar both = scalar_derived(issue->slopes, 0, a, b);
    uint32_t rest = a.number << 1 | quotient.number >> 31, fits = rest >= b.number;
    write_result(issue, scalar_derived(issue->slopes, rest - fits * b.number, both, quotient));
    write_after(issue, 1, CORE_R0 + 31,
                scalar_derived(issue->slopes, quotient.number << 1 | fits, both, quotient));
}

/* Compilers also move with `or` and with `add.nc`. */
static bool is_move(const struct isa_instruction *instruction)
{
    return instruction->op == ISA_MOVE ||
           (instruction->op == ISA_OR && instruction->a == instruction->b) ||
           (instruction->op == ISA_ADD_QUIET && instruction->b == CORE_IMMEDIATE &&
            !instruction->immediate);
}

static void calculate(struct issue *issue)
{
    const struct isa_instruction *instruction = issue->instruction;
    struct slopes *slopes = issue->slopes;
    enum isa_op op = instruction->op;
    if (is_move(instruction)) {
        write_result(issue, instruction->a == CORE_IMMEDIATE && instruction->dst != CORE_SP
                                ? constant_pointer(issue->executor, instruction->immediate)
                                : copy_of(issue, instruction->a));
        return;
    }
    struct scalar a = read_word(issue, instruction->a), b = read_word(issue, instruction->b);
    switch (op) {
    case ISA_ADD_QUIET:
        write_result(issue, scalar_add(slopes, a, b));
        break;
    case ISA_ADD:
    case ISA_ADD_CARRY:
        add_with_carry(issue, a, b, op == ISA_ADD ? constant(0) : read_word(issue, CORE_CARRY));
        break;
    case ISA_SUB:
    case ISA_SUB_CARRY:
        add_with_carry(issue, a, scalar_invert(slopes, b),
                       op == ISA_SUB ? constant(1) : read_word(issue, CORE_CARRY));
        break;
    case ISA_MAC:
    case ISA_MSC:
        b = op == ISA_MSC ? scalar_compute(slopes, ISA_MUL, b, constant(UINT32_MAX)) : b;
        launch(issue, (struct in_flight){ADDS, instruction->dst, 2},
               scalar_compute(slopes, ISA_MUL, a, b));
        break;
    case ISA_SELECT_ZERO:
    case ISA_SELECT_NONZERO: {
        struct scalar test = read_word(issue, CORE_R0 + 27);
        write_result(issue, !is_known(test) ? scalar_join(a, b)
                            : scalar_is_zero(slopes, test) == (op == ISA_SELECT_ZERO) ? a
                                                                                      : b);
        break;
    }
    case ISA_DIVIDE_STEP:
        divide_step(issue, a, b);
        break;
    default:
        if (op == ISA_ABS)
            write_after(issue, 1, CORE_CARRY, unknown_scalar);
        write_result(issue, scalar_compute(slopes, op, a,
                                           instruction->bytes ? constant(instruction->bytes) : b));
    }
}

/* Counts one dimension of a walk up. Returns the step, which is `m` where the last one wraps. */
static struct scalar walk_step(struct issue *issue, unsigned dimension, unsigned more)
{
    struct scalar count = read_word(issue, CORE_DC0 + dimension);
    struct scalar wraps =
        scalar_compute(issue->slopes, ISA_EQ, count, read_word(issue, CORE_DN0 + dimension));
    if (!is_known(wraps)) {
        for (unsigned i = 0; i <= more; i++)
            write_after(issue, 1, CORE_DC0 + dimension + 4 * i, unknown_scalar);
        return unknown_scalar;
    }
    write_after(issue, 1, CORE_DC0 + dimension,
                wraps.number ? constant(0) : scalar_add(issue->slopes, count, constant(1)));
    if (!wraps.number)
        return read_word(issue, CORE_DJ0 + dimension);
    return more ? walk_step(issue, dimension + 4, 0) : read_word(issue, issue->instruction->b);
}

/* Returns the address, and moves the pointer on. */
static struct scalar generate_address(struct issue *issue)
{
    const struct isa_instruction *instruction = issue->instruction;
    enum isa_addressing addressing = instruction->addressing;
    struct scalar pointer = read_word(issue, instruction->pointer), step = unknown_scalar;
    unsigned dimension = instruction->b - CORE_M0;
    if (addressing <= AT_POST)
        step = read_word(issue, instruction->b);
    else if (addressing <= AT_WALK_3D)
        step = walk_step(issue, dimension, addressing == AT_WALK_3D);
    for (unsigned i = 0; addressing >= AT_FIFO_2D && i <= addressing - AT_FIFO_2D; i++)
        write_after(issue, 1, CORE_DC0 + dimension + 4 * i, unknown_scalar);
    struct scalar sum = scalar_add(issue->slopes, pointer, step);
    if (addressing == AT_OFFSET)
        return cut_to_20_bits(issue->executor, sum);
    write_after(issue, 1, instruction->pointer, sum);
    if (addressing < AT_FIFO)
        return pointer;
    write_result(issue, unknown_scalar);
    return sum;
}

/* Two accesses of one bundle to one bank take a cycle more. */
static void count_stall(struct issue *issue, struct scalar address)
{
    if (!is_known(address))
        return;
    bool clashes = false;
    for (unsigned i = 0; i < issue->access_count; i++) {
        confine_to_block(issue->slopes, address, BANK_BYTES);
        confine_to_block(issue->slopes, issue->addresses[i], BANK_BYTES);
        clashes |= address.number / BANK_BYTES == issue->addresses[i].number / BANK_BYTES;
    }
    issue->arm->time.stalls += clashes;
    issue->addresses[issue->access_count++] = address;
}

static void access_memory(struct issue *issue)
{
    const struct isa_instruction *instruction = issue->instruction;
    struct executor *executor = issue->executor;
    struct scalar address = generate_address(issue);
    if (instruction->op == ISA_POINTER)
        return;
    address = memory_touch(executor, issue->arm, address, instruction);
    count_stall(issue, address);
    if (instruction->op == ISA_LOAD || instruction->op == ISA_LOAD_SIGNED) {
        struct scalar value = memory_load(executor, issue->arm, address, instruction->bytes);
        if (instruction->op == ISA_LOAD_SIGNED)
            value = scalar_compute(issue->slopes, ISA_EXTEND_SIGNED, value,
                                   constant(instruction->bytes));
        write_result(issue, value);
    } else if (instruction->op == ISA_STORE && instruction->bytes == 4) {
        memory_store(executor, issue->arm, address, 4, copy_of(issue, instruction->a),
                     instruction->pointer == CORE_SP);
    } else if (instruction->op != ISA_VECTOR_LOAD) {
        memory_store(executor, issue->arm, address, instruction->bytes, unknown_scalar, false);
        if (instruction->op == ISA_STORE && is_known(address))
            launch(issue,
                   (struct in_flight){instruction->bytes == 1 ? STORES_BYTE : STORES_HALF,
                                      instruction->a, LATE_READ + 1},
                   address);
    }
}

static uint32_t after_delay_slots(struct executor *executor, uint32_t pc)
{
    for (unsigned i = 0; i <= ISA_DELAY_SLOTS; i++) {
        const struct code_point *point = point_at(executor, pc);
        pc += point ? point->bundle.size : 0;
    }
    return pc;
}

static void start_jump(struct issue *issue, struct pending_jump *jump)
{
    const struct isa_instruction *instruction = issue->instruction;
    struct executor *executor = issue->executor;
    struct pending_jump made = {ISA_DELAY_SLOTS + 1, ISA_JUMP, .pc = issue->arm->pc};
    if (jump->slots)
        executor_end(executor, ENDS_INVALID, made.pc);
    if (instruction->op >= ISA_JUMP_ZERO) {
        struct scalar test = read_word(issue, instruction->a);
        if (instruction->op == ISA_JUMP_COUNT) {
            write_result(issue, scalar_add(issue->slopes, test, constant(UINT32_MAX)));
            write_after(issue, 1, CORE_CARRY, unknown_scalar);
        }
        made.on_data = !is_known(test);
        if (!made.on_data &&
            scalar_is_zero(issue->slopes, test) != (instruction->op == ISA_JUMP_ZERO))
            return;
    }
    /* Where a function returns to is no part of what it does. */
    struct scalar target = copy_of(issue, instruction->b);
    if (instruction->op == ISA_CALL) {
        made.op = ISA_CALL;
        write_after(issue, LINK_LATENCY, CORE_LR, constant(after_delay_slots(executor, made.pc)));
    } else if (target.slope == FLAT && target.number == executor->frame->return_address) {
        made.op = ISA_RETURN;
    }
    if (made.op != ISA_RETURN || target.input != CORE_LR + 1)
        use(executor, target);
    if (!is_known(target))
        executor_end(executor, ENDS_AT_UNKNOWN_TARGET, made.pc);
    slopes_confine(issue->slopes, target, 0, 0);
    made.target = target.number;
    *jump = made;
}

/* A value that an action depends on. */
static uint32_t operand(struct issue *issue, unsigned reg)
{
    struct scalar value = read_word(issue, reg);
    if (!is_known(value))
        executor_end(issue->executor, ENDS_AT_UNKNOWN_OPERAND, issue->arm->pc);
    slopes_confine(issue->slopes, value, 0, 0);
    return value.number;
}

static void act(struct issue *issue)
{
    const struct isa_instruction *instruction = issue->instruction;
    struct executor *executor = issue->executor;
    struct arm *arm = issue->arm;
    enum isa_op op = instruction->op;
    if (op <= ISA_RELEASE_IF) {
        if (op >= ISA_ACQUIRE_IF && !operand(issue, CORE_R0 + 26))
            return;
        uint32_t lock = operand(issue, instruction->a), value = operand(issue, instruction->b);
        bool acquires = op == ISA_ACQUIRE || op == ISA_ACQUIRE_IF;
        if (lock >= CORE_LOCKS_IN_REACH)
            executor_end(executor, ENDS_INVALID, arm->pc);
        /* mlir-aie's sliding windows acquire 0 of a lock that holds more, and pass on silicon. */
        if (acquires && !value) {
            arm->time.stalls++;
            return;
        }
        log_action(executor, arm, acquires ? PLAN_ACQUIRE : PLAN_RELEASE, lock, (int32_t)value);
    } else if (op <= ISA_CASCADE_PUT) {
        write_result(issue, unknown_scalar);
        if (op < ISA_CASCADE_GET ||
            operand(issue, op == ISA_CASCADE_GET ? CORE_SCD_ENABLE : CORE_MCD_ENABLE) & 1)
            log_action(executor, arm, PLAN_GET + (op - ISA_GET), 0, 0);
    } else if (op == ISA_DONE) {
        log_action(executor, arm, PLAN_END, 0, 0);
        executor_end(executor, ENDS_DONE, arm->pc);
    } else {
        executor_end(executor, op == ISA_TILE_ACCESS ? ENDS_AT_TILE_ACCESS : ENDS_AT_SPECIAL_STREAM,
                     arm->pc);
    }
}

/* Late reads see the registers as this bundle does; then the results land. */
static void land(struct issue *issue)
{
    struct arm *arm = issue->arm;
    struct scalar *values = &arm->words[CORE_REGISTERS];
    for (unsigned i = 0; i < arm->flight_count; i++) {
        struct in_flight *flight = &arm->flights[i];
        if (--flight->wait || flight->kind == LANDS)
            continue;
        struct scalar late = read_word(issue, flight->reg), early = use(issue->executor, values[i]);
        if (flight->kind == ADDS)
            values[i] = scalar_add(issue->slopes, late, early);
        else
            memory_store(issue->executor, arm, early, flight->kind == STORES_BYTE ? 1 : 2, late,
                         false);
    }
    unsigned kept = 0;
    for (unsigned i = 0; i < arm->flight_count; i++) {
        if (arm->flights[i].wait) {
            values[kept] = values[i];
            arm->flights[kept++] = arm->flights[i];
        } else if (arm->flights[i].kind <= ADDS) {
            arm->words[arm->flights[i].reg] = values[i];
        }
    }
    arm->flight_count = kept;
    for (unsigned i = 0; i < issue->result_count; i++) {
        struct scalar *word = &arm->words[issue->registers[i]];
        *word = issue->results[i];
        if (issue->registers[i] == CORE_SP && is_known(*word)) {
            *word = use(issue->executor, *word);
            word->buffer = STACK_BUFFER;
            slopes_confine(issue->slopes, *word, 0, 0);
            stack_reach(issue->executor, word->number, 0, issue->executor->frame->function);
        }
    }
}

void run_bundle(struct executor *executor, struct arm *arm, const struct isa_bundle *bundle,
                struct pending_jump *jump)
{
    struct issue issue;
    issue.executor = executor;
    issue.slopes = &executor->slopes;
    issue.arm = arm;
    issue.instruction = bundle->instructions;
    issue.result_count = issue.access_count = 0;
    arm->time.least++;
    arm->time.most++;
    for (unsigned i = 0; i < bundle->count; i++) {
        issue.instruction = &bundle->instructions[i];
        enum isa_op op = issue.instruction->op;
        if (op == ISA_OPAQUE)
            write_result(&issue, unknown_scalar);
        else if (op == ISA_REALIGN)
            executor->points[executor->frame->function / 2]->realigns = true;
        else if (op < ISA_POINTER)
            calculate(&issue);
        else if (op < ISA_JUMP)
            access_memory(&issue);
        else if (op < ISA_ACQUIRE)
            start_jump(&issue, jump);
        else
            act(&issue);
    }
    land(&issue);
}
