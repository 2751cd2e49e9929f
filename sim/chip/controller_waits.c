/* The instructions that make the controller wait: syncs and polls. */
#include "sim/chip/controller.h"

#include <string.h>

static unsigned sync_size(const struct insn *insn)
{
    return (unsigned)insn->sync.columns * insn->sync.rows;
}

/* NO_ACTOR if the device has no such channel. */
static actor_id sync_channel(const struct machine *machine, const struct insn *insn, unsigned i)
{
    unsigned col = insn->sync.first.col + i / insn->sync.rows,
             row = insn->sync.first.row + i % insn->sync.rows;
    if (col >= machine->program->device->columns || row >= machine->program->device->rows ||
        insn->sync.direction > MM2S ||
        insn->sync.channel >= device_tile(machine->program->device, row)->channels)
        return NO_ACTOR;
    return channel_actor((struct tile){(uint8_t)col, (uint8_t)row}, insn->sync.direction,
                         insn->sync.channel);
}

void controller_prepare_wait(struct machine *machine, const struct insn *insn)
{
    if (insn->op == OP_MASK_POLL)
        mmio_prepare_poll(machine, insn->address);
    for (unsigned i = 0; insn->op == OP_SYNC && i < sync_size(insn); i++) {
        actor_id id = sync_channel(machine, insn, i);
        if (id != NO_ACTOR)
            machine_channel(machine, machine_tile(machine, actor_tile(id)), actor_direction(id),
                            actor_channel(id));
    }
}

bool controller_lacks_token(const struct machine *machine, struct channel **channel)
{
    const struct insn *insn = controller_insn(machine);
    for (unsigned i = 0; i < sync_size(insn); i++) {
        actor_id id = sync_channel(machine, insn, i);
        *channel = id == NO_ACTOR ? NULL : as_channel(machine_actor(machine, id));
        if (!*channel || !token_ready(*channel))
            return true;
    }
    return false;
}

static void wake_from_sync(struct machine *machine, ticks token_arrived)
{
    struct controller *controller = &machine->controller;
    if (token_arrived <= controller->insn_began)
        return;
    double wake =
        controller->has_slept ? machine->timing.sync_wake : machine->timing.first_sync_wake;
    controller->has_slept = true;
    actor_reach(&controller->actor, token_arrived + to_ticks(wake));
}

void controller_take_tokens(struct machine *machine, const struct insn *insn)
{
    ticks latest = 0;
    for (unsigned i = 0; i < sync_size(insn); i++) {
        ticks arrived =
            token_take(machine, as_channel(machine_actor(machine, sync_channel(machine, insn, i))));
        latest = MAX(latest, arrived);
    }
    wake_from_sync(machine, latest);
}

/* Counts the tokens that have arrived, and those that tasks in hand will still send. */
static void count_tokens(const struct machine *machine, uint64_t *arrived, uint64_t *coming)
{
    FOR_EACH_CHANNEL (channel, machine) {
        for (size_t i = channel->tokens_taken;
             i < channel->tokens.count && channel->tokens.items[i].fate == TOKEN_ARRIVED; i++)
            ++*arrived;
        *coming += channel_tokens_coming(channel);
    }
}

void controller_take_any_tokens(struct machine *machine, uint32_t wanted)
{
    uint64_t arrived = 0, coming = 0;
    count_tokens(machine, &arrived, &coming);
    if (arrived + coming > wanted)
        INTERFERES(machine, INTERFERENCE_MERGED_SYNC);
    ticks latest = 0;
    for (size_t i = 0; i < machine->actors.count; i++) {
        struct actor *actor = machine->actors.items[i];
        for (; wanted && actor->kind == ACTOR_CHANNEL && token_ready(as_channel(actor)); wanted--) {
            ticks time = token_take(machine, as_channel(actor));
            latest = MAX(latest, time);
        }
    }
    wake_from_sync(machine, latest);
}

/* Only a push lengthens a queue or starts a channel, so such a poll stays true once it is true. */
bool poll_is_steady(const struct machine *machine, const struct insn *insn)
{
    const struct tile_spec *spec = address_spec(machine->program->device, insn->address);
    bool until_idle = insn->mask & spec->status_flags[FLAG_RUNNING];
    uint32_t size_bits = field_get(spec->status_queue_size, insn->mask);
    /* It must test each bit of the size from some bit up to the highest that can be set. */
    bool bounds_queue =
        size_bits == 0 || size_bits + (size_bits & -size_bits) == 2U * spec->queue_depth;
    uint32_t allowed =
        until_idle ? status_busy(spec) | spec->status_state : spec->status_queue_size;
    return target_kind(machine, insn) == REG_STATUS && insn->value == 0 &&
           !(insn->mask & ~allowed) && (bounds_queue || until_idle);
}

void controller_try_poll(struct machine *machine, const struct insn *insn)
{
    uint32_t value;
    if (target_kind(machine, insn) == REG_LOCK_REQUEST)
        return;
    if (!poll_is_steady(machine, insn)) {
        machine->controller.watches = machine->seen.steered_by_data = true;
        INTERFERES(machine, INTERFERENCE_UNSTEADY_POLL);
    }
    /* Without data, a core leaves out the stores that no core reads. */
    machine->seen.needs_data |=
        !machine->with_data && target_kind(machine, insn) == REG_DATA_MEMORY;
    if (!mmio_read(machine, insn->address, &value))
        UNMODELLED(machine, UNMODELLED_POLL, insn->origin, .value = target_kind(machine, insn));
}

bool controller_blocked(const struct machine *machine)
{
    const struct insn *insn = controller_insn(machine);
    struct channel *channel;
    if (insn->op == OP_SYNC)
        return controller_lacks_token(machine, &channel);
    if (insn->op == OP_MERGE_SYNC) {
        uint64_t arrived = 0, coming = 0;
        count_tokens(machine, &arrived, &coming);
        return arrived < insn->value;
    }
    uint32_t value;
    return insn->op == OP_MASK_POLL && mmio_read(machine, insn->address, &value) &&
           (value & insn->mask) != insn->value;
}

void controller_finish_poll(struct machine *machine, const struct insn *insn)
{
    struct controller *controller = &machine->controller;
    if (controller->waiting)
        actor_reach(&controller->actor, controller->news + to_ticks(machine->timing.poll));
    struct reg reg;
    const struct tile_state *tile = mmio_decode(machine, insn->address, &reg);
    if (!tile || reg.kind != REG_COUNT_POP)
        return;
    struct channel *channel = tile_channel(tile, reg);
    if (channel->counts.count)
        memmove(channel->counts.items, channel->counts.items + 1,
                --channel->counts.count * sizeof(uint32_t));
}
