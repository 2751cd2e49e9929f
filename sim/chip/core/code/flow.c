/* Runs the code from jump to jump. Of several arms, the one at the lowest address goes first, so
 * they join where they meet. */
#include "sim/chip/core/code/executor.h"

/* Loops and calls inside one another: each takes about 3 KiB of the host's stack. */
enum { MAX_NESTING = 128 };

void executor_end(struct executor *executor, enum plan_ending ending, uint32_t pc)
{
    if (executor->has_ended)
        return;
    executor->has_ended = true;
    executor->plan->ending = ending;
    executor->plan->ending_pc = pc;
}

static enum isa_decoding decode_point(struct executor *executor, uint32_t pc)
{
    const struct core_binary *binary = executor->setting->binary;
    if (pc >= binary->text_size)
        return ISA_CUT_OFF;
    if (pc % 2)
        return ISA_INVALID;
    if (executor->points[pc / 2])
        return ISA_DECODED;
    struct code_point point = {0};
    enum isa_decoding decoding = isa_decode(executor->setting->isa, binary->text + pc,
                                            binary->text_size - pc, &point.bundle, NULL);
    if (decoding == ISA_DECODED)
        executor->points[pc / 2] = arena_copy(executor->arena, &point, sizeof point);
    return decoding;
}

struct code_point *point_at(struct executor *executor, uint32_t pc)
{
    enum isa_decoding decoding = decode_point(executor, pc);
    if (decoding == ISA_DECODED)
        return executor->points[pc / 2];
    executor_end(executor, decoding == ISA_CUT_OFF ? ENDS_CUT_OFF : ENDS_INVALID, pc);
    return NULL;
}

static void note_jump_back(struct executor *executor, uint32_t head, uint32_t from)
{
    if (decode_point(executor, head) != ISA_DECODED)
        return;
    uint32_t *last_jump = &executor->points[head / 2]->last_jump;
    if (!*last_jump)
        *VEC_ADD(executor->arena, executor->loop_heads) = head;
    *last_jump = MAX(*last_jump, from);
}

/* Where two loops overlap, one is entered in its middle or has had a part moved away. For an arm
 * that is alone the later is the outer one. Arms that must still join stay in the earlier. */
static struct code_region loop_region(const struct executor *executor, uint32_t head, uint32_t jump,
                                      bool is_alone)
{
    struct code_region region = {head, jump, head, jump};
    for (uint32_t size = ANY_ADDRESS; size != region.last - region.first;) {
        size = region.last - region.first;
        VEC_FOR (other, executor->loop_heads) {
            uint32_t last = executor->points[*other / 2]->last_jump;
            if (*other > head && *other <= region.last)
                region.last = MAX(region.last, last);
            if (is_alone && last >= region.first && last < jump)
                region.first = MIN(region.first, *other);
        }
    }
    return region;
}

/* Finds the jumps back that lie ahead. An arm that takes one must know which others to wait for. */
static void scan_for_loops(struct executor *executor, uint32_t start)
{
    g_autoptr(GArray) todo = g_array_new(FALSE, FALSE, sizeof start);
    g_array_append_val(todo, start);
    for (unsigned next = 0; next < todo->len; next++) {
        const struct isa_instruction *jump = NULL;
        unsigned slots = 0;
        for (uint32_t pc = g_array_index(todo, uint32_t, next);
             decode_point(executor, pc) == ISA_DECODED;) {
            struct code_point *point = executor->points[pc / 2];
            if (point->is_scanned && !jump)
                break;
            point->is_scanned = true;
            if (jump && --slots == 0) {
                if (jump->b == CORE_IMMEDIATE && jump->op != ISA_CALL) {
                    g_array_append_val(todo, jump->immediate);
                    if (jump->immediate <= pc)
                        note_jump_back(executor, jump->immediate, pc);
                }
                if (jump->op == ISA_JUMP || jump->op == ISA_RETURN)
                    break;
                jump = NULL;
            }
            for (unsigned i = 0; i < point->bundle.count && !jump; i++)
                if (isa_is_jump(point->bundle.instructions[i].op)) {
                    jump = &point->bundle.instructions[i];
                    slots = ISA_DELAY_SLOTS;
                }
            pc += point->bundle.size;
        }
    }
}

static void go_to(struct executor *executor, struct arm *arm, uint32_t from, uint32_t target,
                  bool on_data)
{
    /* Back into what it has just leapt over is no loop: the compiler has moved a part away. */
    bool is_loop = target <= from && !(arm->has_leapt && arm->from < target);
    arm->pc = target;
    arm->from = from;
    arm->has_leapt = target > from;
    if (!is_loop)
        return;
    arm->arrival = on_data ? BACKWARD_ON_DATA : BACKWARD;
    note_jump_back(executor, target, from);
    if (point_at(executor, target) && !executor->points[target / 2]->is_scanned)
        scan_for_loops(executor, target);
}

static struct arm *fork_at(struct executor *executor, const struct arm *arm, uint32_t pc)
{
    if (!executor->points[pc / 2]->is_scanned)
        scan_for_loops(executor, pc);
    return arm_fork(executor, arm, pc);
}

/* The arm has run the last bundle of a hardware loop. True if it has gone on into `out`. */
static bool end_hardware_trip(struct executor *executor, struct arm *arm, uint32_t last,
                              struct arms *out)
{
    struct slopes *slopes = &executor->slopes;
    struct scalar count = use(executor, arm->words[CORE_LC]);
    if (is_known(count) && scalar_is_zero(slopes, count))
        return false;
    use(executor, arm->words[CORE_LE]);
    struct scalar head = use(executor, arm->words[CORE_LS]);
    count = arm->words[CORE_LC] = scalar_add(slopes, count, constant(UINT32_MAX));
    if (is_known(count) && scalar_is_zero(slopes, count))
        return false;
    if (head.slope != FLAT)
        executor_end(executor, ENDS_AT_UNKNOWN_TARGET, last);
    if (!is_known(count)) {
        struct arm *leaving = fork_at(executor, arm, last);
        leaving->words[CORE_LC] = constant(0);
        arms_add(executor, out, leaving);
    }
    go_to(executor, arm, last, head.number, !is_known(count));
    arms_add(executor, out, arm);
    return true;
}

static void take_jump(struct executor *executor, struct arm *arm, uint32_t last,
                      const struct pending_jump *jump, struct arms *out)
{
    uint32_t next = arm->pc;
    if (jump->on_data)
        arms_add(executor, out, fork_at(executor, arm, jump->pc));
    if (jump->op == ISA_CALL) {
        arm->pc = jump->target;
        arm = run_call(executor, arm, next);
    } else if (jump->op == ISA_RETURN) {
        arm->pc = jump->target;
        arm->arrival = RETURNED;
    } else {
        go_to(executor, arm, last, jump->target, jump->on_data);
    }
    if (arm)
        arms_add(executor, out, arm);
}

/* Runs an arm until it has jumped or come to `limit`, and adds where it then stands to `out`. */
static void advance(struct executor *executor, struct arm *arm, uint32_t limit, struct arms *out)
{
    struct pending_jump jump = {0};
    arm->arrival = ONWARD;
    do {
        uint32_t pc = arm->pc;
        const struct code_point *point = point_at(executor, pc);
        if (point)
            run_bundle(executor, arm, &point->bundle, &jump);
        if (++executor->plan->bundles_run > executor->request->most_bundles)
            executor_end(executor, ENDS_AT_STEP_LIMIT, pc);
        if (!point || executor->has_ended)
            return;
        arm->pc += point->bundle.size;
        if (jump.slots && --jump.slots == 0) {
            take_jump(executor, arm, pc, &jump, out);
            return;
        }
        const struct scalar *loop_end = &arm->words[CORE_LE];
        if (pc == loop_end->number && loop_end->slope == FLAT && !jump.slots &&
            end_hardware_trip(executor, arm, pc, out))
            return;
    } while (jump.slots || arm->pc < limit);
    arms_add(executor, out, arm);
}

/* One that has jumped back waits for all that are still in its loop. */
static uint32_t turn_of(const struct executor *executor, const struct arm *arm)
{
    const struct code_point *head =
        arm->arrival == ONWARD || arm->pc >= executor->setting->binary->text_size
            ? NULL
            : executor->points[arm->pc / 2];
    return head ? loop_region(executor, arm->pc, head->last_jump, false).last + 1 : arm->pc;
}

static struct arm *take_first(const struct executor *executor, struct arms *arms)
{
    unsigned first = 0;
    for (unsigned i = 1; i < arms->count; i++) {
        uint32_t turn = turn_of(executor, arms->of[i]), best = turn_of(executor, arms->of[first]);
        if (turn < best || (turn == best && arms->of[i]->pc > arms->of[first]->pc))
            first = i;
    }
    struct arm *arm = arms->of[first];
    arms->of[first] = arms->of[--arms->count];
    return arm;
}

void run_region(struct executor *executor, struct arm *arm, struct code_region region,
                struct arms *out)
{
    struct arms inside, moved;
    inside.count = 1;
    inside.of[0] = arm;
    arm->arrival = ONWARD;
    if (++executor->nesting > MAX_NESTING)
        executor_end(executor, ENDS_AT_DEPTH_LIMIT, arm->pc);
    while (inside.count && !executor->has_ended) {
        arm = take_first(executor, &inside);
        uint32_t limit = (arm->pc > region.jump ? region.last : region.jump) + 1;
        for (unsigned i = 0; i < inside.count; i++)
            limit = MIN(limit, turn_of(executor, inside.of[i]));
        moved.count = 0;
        if (arm->arrival == ONWARD)
            advance(executor, arm, limit, &moved);
        else if (arm->pc == region.head && arm->from >= region.jump)
            arms_add(executor, out, arm);
        else
            run_loop(executor, arm, loop_region(executor, arm->pc, arm->from, !inside.count),
                     &moved);

        for (unsigned i = 0; i < moved.count; i++) {
            arm = moved.of[i];
            bool leaves =
                arm->arrival == RETURNED || arm->pc < region.first || arm->pc > region.last ||
                (inside.count + moved.count == 1 && arm->pc - region.jump - 1 < ISA_LONGEST_BUNDLE);
            arms_add(executor, leaves ? out : &inside, arm);
        }
    }
    executor->nesting--;
}

const struct code_plan *plan_code(struct arena *arena, const struct plan_request *request)
{
    struct arena scratch = {0};
    struct executor *executor = ARENA_NEW(&scratch, struct executor);
    struct code_plan *plan = executor->plan = ARENA_NEW(arena, struct code_plan);
    executor->arena = executor->slopes.arena = &scratch;
    executor->plan_arena = arena;
    executor->request = request;
    executor->setting = request->setting;
    executor->parameters = request->history;
    executor->points =
        ARENA_ARRAY(&scratch, struct code_point *, request->setting->binary->text_size / 2 + 1);
    executor->frame = ARENA_NEW(&scratch, struct call_frame);
    executor->frame->return_address = ANY_ADDRESS + 1;
    executor->arms = executor->frame->arms = 1;
    memory_prepare(executor);

    struct arm *arm = ARENA_NEW(&scratch, struct arm);
    for (unsigned i = 0; i < CORE_REGISTERS; i++)
        arm->words[i] = unknown_scalar;
    arm->words[CORE_LC] = constant(0);
    arm->words[CORE_LE] = constant(ANY_ADDRESS);
    arm->words[CORE_MCD_ENABLE] = arm->words[CORE_SCD_ENABLE] = constant(1);
    struct arms left = {0};
    run_region(executor, arm, all_code, &left);
    executor_end(executor, ENDS_CUT_OFF, left.count ? left.of[0]->pc : 0);
    VEC_FOR (odd, executor->misaligned)
        if (!plan->misaligned.pc && !executor->points[odd->function / 2]->realigns)
            plan->misaligned = *odd;
    fold_actions(executor);
    arena_free(&scratch);
    return plan;
}
