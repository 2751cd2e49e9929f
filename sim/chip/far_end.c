/* The far end of a channel that has no route: a source or sink that a scenario describes. */
#include "sim/chip/steps.h"

static struct far_actor *create(struct machine *machine, const struct far_end *spec)
{
    actor_id id = spec->channel;
    struct channel *channel = machine_channel(machine, machine_tile(machine, actor_tile(id)),
                                              actor_direction(id), actor_channel(id));
    struct far_actor *far = channel->far = ARENA_NEW(machine->arena, struct far_actor);
    struct actor *actor = &far->actor;
    machine_add_actor(machine, actor, id | FAR_END_BIT);
    far->spec = *spec;
    size_t index = machine->far_actors.count;
    far->credit.id =
        tile_lock((struct tile){(uint8_t)(index / MAX_LOCKS), NPU_MAX_ROWS + 1}, index % MAX_LOCKS);
    far->credit.value = (int32_t)MIN(spec->ahead, INT32_MAX / 2);
    uint32_t pace = machine->cost.pace;
    if (spec->rate > 0)
        pace = (uint32_t)CLAMP(to_ticks(4 / spec->rate), pace, UINT32_MAX >> 4);
    machine->slowest_pace = MAX(machine->slowest_pace, pace);
    far->net = (struct net){.source = actor, .pace = pace, .tile = channel->tile->at};
    far->tap = (struct tap){
        .net = &machine->no_net, .sink = actor, .pace = pace, .tile = channel->tile->at};
    actor->phase = PHASE_LOAD;
    actor->time = spec->delay ? to_ticks(machine->timing.head_start + (double)spec->delay) : 0;
    *VEC_ADD(machine->arena, machine->far_actors) = far;
    actor_wake(machine, actor);
    return far;
}

void far_ends_create(struct machine *machine)
{
    VEC_FOR (spec, machine->program->far_ends)
        create(machine, spec);
    VEC_FOR (item, machine->far_actors) {
        struct far_actor *far = *item;
        if (far->spec.after != NO_ACTOR)
            far->leader = (struct far_actor *)machine_actor(machine, far->spec.after | FAR_END_BIT);
        if (far->leader)
            *VEC_ADD(machine->arena, far->leader->followers) = far;
    }
}

void far_end_assume(struct machine *machine, struct channel *channel)
{
    create(machine,
           &(struct far_end){.channel = channel->actor.id, .words = UINT64_MAX, .after = NO_ACTOR})
        ->unknown = true;
    machine->has_unknowns = machine->routes_stale = true;
}

static uint64_t words_left(const struct far_actor *far)
{
    return MIN(far->spec.words, ENDLESS) - far->actor.words;
}

bool far_end_step(struct machine *machine, struct far_actor *far)
{
    struct actor *actor = &far->actor;
    if (actor_held(actor) || (actor->phase != PHASE_LOAD && actor->phase != PHASE_ACT))
        return false;
    if (actor->phase == PHASE_LOAD) {
        actor->phase = words_left(far) ? PHASE_ACT : PHASE_STOPPED;
        actor->steps++;
        return true;
    }
    if (far->spec.after != NO_ACTOR &&
        !lock_acquire(machine, actor, &far->credit, (struct lock_op){LOCK_TAKE, 1}))
        return false;
    actor->steps++;
    uint64_t words = far->spec.block ? MIN(far->spec.block, words_left(far)) : words_left(far);
    if (actor_direction(far->spec.channel) == MM2S)
        stream_open_receive(machine, actor, &far->tap, words);
    else
        stream_open_send(actor, &far->net, words);
    return true;
}

void far_end_block_done(struct machine *machine, struct far_actor *far)
{
    VEC_FOR (follower, far->followers)
        lock_release(machine, &far->actor, &(*follower)->credit, 1);
    far->actor.time += to_ticks((double)far->spec.stall);
    far->actor.phase = PHASE_LOAD;
}
