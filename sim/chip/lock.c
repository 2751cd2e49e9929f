/* Counting locks (AM020 ch. 2), and who has used each. The two kinds of acquire are AM025's; that
 * an equal acquire leaves the value alone is inferred from the compiler's description of it. */
#include "sim/chip/steps.h"

bool lock_allows(int value, struct lock_op op)
{
    return op.kind == LOCK_TAKE ? value >= op.value
                                : op.kind != LOCK_TAKE_EQUAL || value == op.value;
}

void lock_park(struct lock *lock, struct actor *actor)
{
    if (actor->parked)
        return;
    actor->parked = true;
    actor->next_parked = lock->parked;
    lock->parked = actor;
}

void lock_unpark(struct lock *lock, struct actor *actor)
{
    g_assert(actor->parked);
    struct actor **link = &lock->parked;
    while (*link != actor)
        link = &(*link)->next_parked;
    *link = actor->next_parked;
    actor->parked = false;
}

/* The awake list is a stack, so the actor that has waited longest tries first. */
static void wake_parked(struct machine *machine, struct lock *lock)
{
    for (struct actor *actor = lock->parked; actor; actor = actor->next_parked) {
        actor->parked = false;
        actor_wake(machine, actor);
    }
    lock->parked = NULL;
}

static G_GNUC_NO_INLINE void note_user(struct machine *machine, struct lock *lock,
                                       struct actor **user, struct actor *actor)
{
    EMIT(machine, EV_LOCK_USER, actor, .lock = lock->id);
    if (!lock->listed)
        *VEC_ADD(machine->arena, machine->used_locks) = lock;
    lock->listed = true;
    if (user == &lock->taker && *user && !lock->open)
        (*user)->shares_lock = actor->shares_lock = true;
    lock->contested |= *user != NULL && !lock->open;
    *user = actor;
}

void contest_take_turn(struct machine *machine, struct contest *contest, uint16_t party,
                       struct lock_op op, int before)
{
    EMIT(machine, EV_TURN, &machine->controller.actor, .value = contest->resource);
    contest->next++;
    *VEC_ADD(machine->arena, machine->turns) =
        (struct turn){(uint16_t)(contest - machine->contests), party, op, before,
                      party < FIRST_JUNCTION ? machine_actor(machine, party)->time : 0};
}

/* A wait for an exact value, a contest or an unknown partner. */
static G_GNUC_NO_INLINE bool acquire_unusually(struct machine *machine, struct actor *actor,
                                               struct lock *lock, struct lock_op op)
{
    if (lock->open)
        return true;
    lock->contested |= op.kind == LOCK_TAKE_EQUAL;
    if (!lock_allows(lock->value, op) || !has_turn(lock->contest, actor->id)) {
        lock_park(lock, actor);
        return false;
    }
    int before = lock->value, taken = op.kind == LOCK_TAKE ? op.value : 0;
    lock->value -= taken;
    actor_reach(actor, lock->changed + machine->cost.lock_wake);
    EMIT(machine, EV_ACQUIRE, actor, .lock = lock->id, .value = taken, .old = (uint32_t)before);
    if (lock->contest)
        contest_take_turn(machine, lock->contest, actor->id, op, before);
    wake_parked(machine, lock);
    return true;
}

bool lock_acquire(struct machine *machine, struct actor *actor, struct lock *lock,
                  struct lock_op op)
{
    if (G_UNLIKELY(lock->taker != actor))
        note_user(machine, lock, &lock->taker, actor);
    if (G_UNLIKELY(op.kind != LOCK_TAKE || lock->contested || lock->open || lock->contest))
        return acquire_unusually(machine, actor, lock, op);
    if (lock->value < op.value) {
        lock_park(lock, actor);
        return false;
    }
    lock->value -= op.value;
    bool needs_last = lock->value < lock->last_added;
    actor_reach(actor,
                (needs_last ? lock->changed : lock->changed_before) + machine->cost.lock_wake);
    EMIT(machine, EV_ACQUIRE, actor, .lock = lock->id, .value = op.value,
         .old = (uint32_t)(lock->value + op.value));
    return true;
}

static void change(struct machine *machine, struct actor *actor, struct lock *lock, int32_t value)
{
    lock->last_added = (int16_t)(value - lock->value);
    lock->value = value;
    lock->changed_before = lock->changed;
    lock->changed = MAX(lock->changed, actor->time);
    wake_parked(machine, lock);
}

static G_GNUC_NO_INLINE int32_t clamp(struct machine *machine, struct actor *actor,
                                      struct lock *lock, int64_t value)
{
    if (lock_tile(lock->id).row >= NPU_MAX_ROWS) /* a far end's credit has no limit */
        return (int32_t)MIN(value, INT32_MAX / 2);
    NOTIFY(machine, NOTICE_LOCK_RANGE, .actor = actor,
           .range = {lock, (int)CLAMP(value, INT32_MIN, INT32_MAX)});
    return (int32_t)CLAMP(value, 0, LOCK_MAX);
}

bool lock_release(struct machine *machine, struct actor *actor, struct lock *lock, int32_t value)
{
    if (G_UNLIKELY(lock->feeder != actor))
        note_user(machine, lock, &lock->feeder, actor);
    int32_t before = lock->value;
    if (G_UNLIKELY(value < 0 || lock->open || lock->contest)) {
        if (lock->open)
            return true;
        lock->contested |= value < 0;
        if (!has_turn(lock->contest, actor->id)) {
            lock_park(lock, actor);
            return false;
        }
        if (lock->contest)
            contest_take_turn(machine, lock->contest, actor->id, (struct lock_op){LOCK_ADD, value},
                              before);
    }
    lock->given += (uint64_t)value;
    int64_t sum = (int64_t)before + value;
    change(machine, actor, lock,
           G_LIKELY((uint64_t)sum <= LOCK_MAX) ? (int32_t)sum : clamp(machine, actor, lock, sum));
    EMIT(machine, EV_RELEASE, actor, .lock = lock->id, .value = lock->value - before,
         .old = (uint32_t)before);
    return true;
}

void lock_set(struct machine *machine, struct actor *actor, struct lock *lock, int32_t value)
{
    int32_t before = lock->value;
    if (!machine->configuring) {
        lock->contested = true;
        if (lock->contest)
            contest_take_turn(machine, lock->contest, actor->id, (struct lock_op){LOCK_SET, value},
                              before);
    }
    lock->set_to = value;
    change(machine, actor, lock, value);
    EMIT(machine, EV_LOCK_SET, actor, .lock = lock->id, .value = value, .old = (uint32_t)before,
         .origin = machine->write_origin);
}
