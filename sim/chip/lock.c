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

static void note_user(struct machine *machine, struct lock *lock, struct actor **user,
                      struct actor *actor)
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

static G_GNUC_NO_INLINE bool report_use(struct machine *machine, const struct actor *actor,
                                        const struct lock *lock, enum event_kind kind,
                                        int32_t before)
{
    EMIT(machine, kind, actor, .lock = lock->id, .old = (uint32_t)before,
         .value = kind == EV_ACQUIRE ? before - lock->value : lock->value - before);
    return true;
}

static inline bool take_units(struct machine *machine, struct actor *actor, struct lock *lock,
                              int32_t units)
{
    if (lock->value < units) {
        lock_park(lock, actor);
        return false;
    }
    lock->value -= units;
    bool needs_last = lock->value < lock->last_added;
    actor_reach(actor,
                (needs_last ? lock->changed : lock->changed_before) + machine->cost.lock_wake);
    return !WANTED(machine, EV_ACQUIRE) ||
           report_use(machine, actor, lock, EV_ACQUIRE, lock->value + units);
}

/* A new taker, a wait for an exact value, a contest or an unknown partner. */
static G_GNUC_NO_INLINE bool acquire_unusually(struct machine *machine, struct actor *actor,
                                               struct lock *lock, struct lock_op op)
{
    if (lock->taker != actor)
        note_user(machine, lock, &lock->taker, actor);
    if (lock->open)
        return true;
    lock->contested |= op.kind == LOCK_TAKE_EQUAL;
    struct contest *contest = lock_contest(machine, lock);
    if (!lock->contested && !contest)
        return take_units(machine, actor, lock, op.value);
    if (!lock_allows(lock->value, op) || !has_turn(contest, actor->id)) {
        lock_park(lock, actor);
        return false;
    }
    int before = lock->value;
    lock->value -= op.kind == LOCK_TAKE ? op.value : 0;
    actor_reach(actor, lock->changed + machine->cost.lock_wake);
    report_use(machine, actor, lock, EV_ACQUIRE, before);
    if (contest)
        contest_take_turn(machine, contest, actor->id, op, before);
    wake_parked(machine, lock);
    return true;
}

bool lock_acquire(struct machine *machine, struct actor *actor, struct lock *lock,
                  struct lock_op op)
{
    if (G_UNLIKELY(lock->taker != actor || op.kind != LOCK_TAKE || lock->contested || lock->open ||
                   lock->contest))
        return acquire_unusually(machine, actor, lock, op);
    return take_units(machine, actor, lock, op.value);
}

static inline void change(struct machine *machine, struct actor *actor, struct lock *lock,
                          int32_t value)
{
    lock->last_added = (int16_t)(value - lock->value);
    lock->value = value;
    lock->changed_before = lock->changed;
    lock->changed = MAX(lock->changed, actor->time);
    wake_parked(machine, lock);
}

static int32_t clamp(struct machine *machine, struct actor *actor, struct lock *lock, int64_t value)
{
    if (lock_tile(lock->id).row >= NPU_MAX_ROWS) /* a far end's credit has no limit */
        return (int32_t)MIN(value, INT32_MAX / 2);
    if ((uint64_t)value > LOCK_MAX)
        NOTIFY(machine, NOTICE_LOCK_RANGE, .actor = actor,
               .range = {lock, (int)CLAMP(value, INT32_MIN, INT32_MAX)});
    return (int32_t)CLAMP(value, 0, LOCK_MAX);
}

static inline bool add_units(struct machine *machine, struct actor *actor, struct lock *lock,
                             int32_t units, int32_t sum)
{
    int32_t before = lock->value;
    lock->given += (uint64_t)units;
    change(machine, actor, lock, sum);
    return !WANTED(machine, EV_RELEASE) || report_use(machine, actor, lock, EV_RELEASE, before);
}

/* A new feeder, a sum out of range, a contest or an unknown partner. */
static G_GNUC_NO_INLINE bool release_unusually(struct machine *machine, struct actor *actor,
                                               struct lock *lock, int32_t value)
{
    if (lock->feeder != actor)
        note_user(machine, lock, &lock->feeder, actor);
    if (lock->open)
        return true;
    lock->contested |= value < 0;
    struct contest *contest = lock_contest(machine, lock);
    if (!has_turn(contest, actor->id)) {
        lock_park(lock, actor);
        return false;
    }
    if (contest)
        contest_take_turn(machine, contest, actor->id, (struct lock_op){LOCK_ADD, value},
                          lock->value);
    return add_units(machine, actor, lock, value,
                     clamp(machine, actor, lock, (int64_t)lock->value + value));
}

bool lock_release(struct machine *machine, struct actor *actor, struct lock *lock, int32_t value)
{
    if (G_UNLIKELY(lock->feeder != actor || value < 0 || value > LOCK_MAX - lock->value ||
                   lock->open || lock->contest))
        return release_unusually(machine, actor, lock, value);
    return add_units(machine, actor, lock, value, lock->value + value);
}

void lock_set(struct machine *machine, struct actor *actor, struct lock *lock, int32_t value)
{
    int32_t before = lock->value;
    if (!machine->configuring) {
        lock->contested = true;
        if (lock->contest)
            contest_take_turn(machine, lock_contest(machine, lock), actor->id,
                              (struct lock_op){LOCK_SET, value}, before);
    }
    lock->set_to = (int16_t)value;
    change(machine, actor, lock, value);
    EMIT(machine, EV_LOCK_SET, actor, .lock = lock->id, .value = value, .old = (uint32_t)before,
         .origin = machine->write_origin);
}
