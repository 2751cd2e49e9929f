#include "sim/prove/contests.h"

static void learn_contest(struct known_contests *known, uint32_t id)
{
    if (VEC_ANY(resource, known->resources, resource->id == id) ||
        (known->with_merges && VEC_ANY(resource, known->with_merges->resources,
                                       resource->id == id && resource->is_merge)))
        return;
    known->has_grown = true;
    *VEC_ADD(&known->arena, known->resources) = (struct contested_resource){.id = id};
}

static void add_user(struct known_contests *known, struct contested_resource *resource,
                     uint16_t party)
{
    if (VEC_HAS(resource->users, party))
        return;
    known->has_grown = true;
    *VEC_ADD(&known->arena, resource->users) = party;
}

void contests_learn(struct known_contests *known, const struct machine *machine)
{
    for (unsigned i = 0; i < TILE_LIMIT; i++) {
        const struct tile_state *tile = machine->tiles[i];
        for (unsigned lock = 0; tile && lock < tile->spec->locks; lock++)
            if (tile->locks[lock].contested)
                learn_contest(known, tile->locks[lock].id);
        for (unsigned a = 0;
             tile && tile->switch_state && a < G_N_ELEMENTS(tile->switch_state->arbiters); a++)
            if (tile->switch_state->arbiters[a] && tile->switch_state->arbiters[a]->contested)
                learn_contest(known, tile->switch_state->arbiters[a]->resource);
    }
}

static void log_waiters(const struct machine *machine, struct turn_log *log, struct arena *arena)
{
    for (size_t i = 0; i < machine->actors.count; i++) {
        struct lock_op op;
        const struct lock *lock = wait_lock(machine, machine->actors.items[i], &op);
        if (lock && lock->contest)
            *VEC_ADD(arena, log->turns) = (struct turn){(uint16_t)(lock->contest - 1),
                                                        machine->actors.items[i]->id, op, 0, 0};
    }
    VEC_FOR (net, machine->nets) {
        const struct arbiter *arbiter = (*net)->arbiter;
        for (size_t i = 0; arbiter && arbiter->contest && i < arbiter->waiting.count; i++)
            *VEC_ADD(arena, log->turns) =
                (struct turn){(uint16_t)(arbiter->contest - machine->contests),
                              arbiter->waiting.items[i]->party,
                              {LOCK_ADD, 0},
                              0,
                              0};
    }
}

struct turn_log contests_log_turns(struct known_contests *known, const struct machine *machine,
                                   struct arena *arena)
{
    struct turn_log log = {0};
    VEC_EXTEND(arena, log.turns, machine->turns);
    log.taken = log.turns.count;
    log_waiters(machine, &log, arena);
    VEC_FOR (turn, log.turns)
        add_user(known, &known->resources.items[turn->contest], turn->party);
    contests_learn(known, machine);
    return log;
}

struct contest *turns_by_contest(const struct machine *machine, const struct turn_log *log,
                                 struct arena *arena)
{
    size_t count = machine->contest_count;
    struct contest *contests = ARENA_ARRAY(arena, struct contest, count);
    for (size_t i = 0; i < log->taken; i++)
        contests[log->turns.items[i].contest].next++;
    for (size_t i = 0; i < count; i++)
        contests[i] = (struct contest){machine->contests[i].resource,
                                       ARENA_ARRAY(arena, uint16_t, contests[i].next), 0, 0};
    for (size_t i = 0; i < log->taken; i++) {
        struct contest *contest = &contests[log->turns.items[i].contest];
        ((uint16_t *)contest->turns)[contest->count++] = log->turns.items[i].party;
    }
    return contests;
}

bool contests_mark_merges(struct known_contests *known, const struct turn_log *log)
{
    uint16_t *takers = ARENA_ARRAY(&known->arena, uint16_t, known->resources.count);
    bool has_rivals = false, has_merge = false, has_arbiter = false;
    VEC_FOR (resource, known->resources)
        resource->is_merge = true;
    VEC_FOR (turn, log->turns) {
        uint16_t *taker = &takers[turn->contest];
        bool takes = turn->op.kind == LOCK_TAKE,
             is_rival = takes && *taker && *taker != turn->party + 1;
        known->resources.items[turn->contest].is_merge &=
            takes ? !is_rival : turn->op.kind == LOCK_ADD && turn->op.value >= 0;
        *taker = takes ? (uint16_t)(turn->party + 1) : *taker;
        has_rivals |= is_rival;
    }
    VEC_FOR (resource, known->resources) {
        has_merge |= resource->is_merge;
        has_arbiter |= resource->id >= FIRST_ARBITER;
    }
    return has_arbiter || (has_merge && !has_rivals);
}
