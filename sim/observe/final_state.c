#include "sim/final_state.h"

#include "sim/chip/query.h"

static int by_address(const void *a, const void *b)
{
    const struct final_register *first = a, *second = b;
    return (first->address > second->address) - (first->address < second->address);
}

struct final_state final_state_of(const struct machine *machine, struct arena *arena)
{
    const struct device *device = machine->program->device;
    struct final_state state = {0};
    FOR_EACH_CHANNEL (channel, machine) {
        actor_id id = channel->actor.id;
        const struct named_channel *named = image_channel(machine->image, id);
        struct reg status = {REG_STATUS, actor_direction(id), .index = actor_channel(id)};
        *VEC_ADD(arena, state) =
            (struct final_register){id, NO_LOCK, reg_address(device, actor_tile(id), status),
                                    channel_status(channel), named ? named->name : NULL};
    }
    VEC_FOR (lock, machine->used_locks) {
        lock_id id = (*lock)->id;
        const struct named_lock *named = image_lock(machine->image, id);
        struct reg value = {REG_LOCK, .index = lock_index(id)};
        /* The other side of an open lock is not known, so neither is its value. */
        if (!(*lock)->open)
            *VEC_ADD(arena, state) =
                (struct final_register){NO_ACTOR, id, reg_address(device, lock_tile(id), value),
                                        (uint32_t)(*lock)->value, named ? named->name : NULL};
    }
    VEC_SORT(state, by_address);
    return state;
}
