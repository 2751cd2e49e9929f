/* The ways through the code that branches on data leave open, and how they join again. */
#include "sim/chip/core/code/executor.h"

struct arm *arm_copy(struct executor *executor, const struct arm *arm)
{
    struct arm *copy = executor->spare_arms.count
                           ? executor->spare_arms.items[--executor->spare_arms.count]
                           : ARENA_NEW(executor->arena, struct arm);
    memcpy(copy, arm,
           (size_t)((const char *)&arm->words[CORE_REGISTERS + arm->flight_count] -
                    (const char *)arm));
    memcpy(copy->cells, arm->cells, arm->cell_count * sizeof *arm->cells);
    return copy;
}

void arm_discard(struct executor *executor, struct arm *arm)
{
    if (arm)
        *VEC_ADD(executor->arena, executor->spare_arms) = arm;
}

struct arm *arm_fork(struct executor *executor, const struct arm *arm, uint32_t pc)
{
    if (executor->arms++ == 1)
        executor->first_fork = pc;
    return arm_copy(executor, arm);
}

void arm_drop(struct executor *executor, struct arm *arm)
{
    executor->arms--;
    arm_discard(executor, arm);
}

unsigned cell_from(const struct arm *arm, uint32_t address)
{
    unsigned low = 0, high = arm->cell_count;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (arm->cells[middle].address + arm->cells[middle].bytes <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool join_word(struct executor *executor, struct scalar *word, struct scalar other)
{
    struct scalar before = *word;
    *word = scalar_join(before, other);
    /* Copies of different inputs are alike only for as long as those are. */
    if (before.input != other.input && is_known(*word)) {
        use(executor, before);
        use(executor, other);
    }
    word->input = before.input == other.input ? before.input : 0;
    return memcmp(word, &before, sizeof before) != 0;
}

/* What a register holds once `wait` more bundles have run. */
static struct scalar word_in(const struct arm *arm, struct in_flight when)
{
    struct scalar value = arm->words[when.reg];
    for (unsigned i = 0, latest = 0; i < arm->flight_count; i++) {
        struct in_flight flight = arm->flights[i];
        if (flight.reg == when.reg && flight.kind <= ADDS && flight.wait <= when.wait &&
            flight.wait >= latest) {
            value = flight.kind == LANDS ? arm->words[CORE_REGISTERS + i] : unknown_scalar;
            latest = flight.wait;
        }
    }
    return value;
}

static int find_flight(const struct arm *arm, struct in_flight flight)
{
    for (unsigned i = 0; i < arm->flight_count; i++)
        if (same_flights(&arm->flights[i], &flight, 1))
            return (int)i;
    return -1;
}

/* What the arm does in place of a flight that it lacks: a store's address is then not known. */
static struct scalar stand_in(const struct arm *arm, struct in_flight flight)
{
    return flight.kind == LANDS  ? word_in(arm, flight)
           : flight.kind == ADDS ? constant(0)
                                 : unknown_scalar;
}

static bool join_flights(struct executor *executor, struct arm *arm, const struct arm *other)
{
    bool changed = false;
    for (unsigned i = 0; i < other->flight_count && arm->flight_count < MAX_IN_FLIGHT; i++)
        if (find_flight(arm, other->flights[i]) < 0) {
            arm->words[CORE_REGISTERS + arm->flight_count] = stand_in(arm, other->flights[i]);
            arm->flights[arm->flight_count++] = other->flights[i];
            changed = true;
        }
    for (unsigned i = 0; i < arm->flight_count; i++) {
        int twin = find_flight(other, arm->flights[i]);
        changed |= join_word(executor, &arm->words[CORE_REGISTERS + i],
                             twin < 0 ? stand_in(other, arm->flights[i])
                                      : other->words[CORE_REGISTERS + twin]);
    }
    return changed;
}

static bool join_cells(struct executor *executor, struct arm *arm, const struct arm *other)
{
    bool changed = false;
    unsigned kept = 0, twin = 0;
    for (unsigned i = 0; i < arm->cell_count; i++) {
        struct memory_cell cell = arm->cells[i];
        while (twin < other->cell_count && other->cells[twin].address < cell.address)
            twin++;
        if (twin == other->cell_count || other->cells[twin].address != cell.address ||
            other->cells[twin].bytes != cell.bytes)
            continue;
        changed |= join_word(executor, &cell.value, other->cells[twin].value);
        if (is_known(cell.value) || cell.value.buffer || cell.value.input)
            arm->cells[kept++] = cell;
    }
    changed |= kept != arm->cell_count;
    arm->cell_count = kept;
    return changed;
}

bool arm_join(struct executor *executor, struct arm *arm, const struct arm *other)
{
    bool changed = join_flights(executor, arm, other);
    for (unsigned i = 0; i < CORE_REGISTERS; i++)
        if (memcmp(&arm->words[i], &other->words[i], sizeof *arm->words) != 0)
            changed |= join_word(executor, &arm->words[i], other->words[i]);
    arm->arrival = MAX(arm->arrival, other->arrival);
    arm->from = MAX(arm->from, other->from);
    arm->time = (struct code_time){
        MIN(arm->time.least, other->time.least), MAX(arm->time.most, other->time.most),
        arm->time.most >= other->time.most ? arm->time.stalls : other->time.stalls,
        arm->time.is_unbounded | other->time.is_unbounded};
    return join_cells(executor, arm, other) || changed;
}

static bool stand_together(const struct arm *a, const struct arm *b)
{
    return a->pc == b->pc && (a->arrival == ONWARD) == (b->arrival == ONWARD) &&
           (a->arrival == RETURNED) == (b->arrival == RETURNED);
}

void arms_add(struct executor *executor, struct arms *arms, struct arm *arm)
{
    for (unsigned i = 0; i < arms->count; i++)
        if (stand_together(arms->of[i], arm)) {
            arm_join(executor, arms->of[i], arm);
            arm_drop(executor, arm);
            return;
        }
    if (arms->count < MAX_ARMS)
        arms->of[arms->count++] = arm;
    else
        executor_end(executor, ENDS_AT_DEPTH_LIMIT, arm->pc);
}
