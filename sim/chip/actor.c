/* What differs between kinds of actor, behind one set of calls. */
#include "sim/chip/steps.h"

#include <string.h>

bool actor_step(struct machine *machine, struct actor *actor)
{
    actor->attempts++;
    if (actor->kind == ACTOR_CHANNEL)
        return channel_step(machine, as_channel(actor));
    if (actor->kind == ACTOR_CORE)
        return processor_step(machine, as_processor(actor));
    if (actor->kind == ACTOR_CONTROLLER)
        return controller_step(machine);
    if (actor->kind == ACTOR_FAR_END)
        return far_end_step(machine, as_far_actor(actor));
    return control_port_step(machine, (struct control_port *)actor);
}

bool actor_run(struct machine *machine, struct actor *actor, ticks horizon)
{
    actor->attempts++;
    if (actor->kind == ACTOR_CHANNEL)
        return channel_run(machine, as_channel(actor), horizon);
    if (actor->kind == ACTOR_CORE)
        return processor_run(machine, as_processor(actor), horizon);
    return actor_step(machine, actor);
}

static void copy_words(uint32_t *to, uint8_t *to_known, const uint32_t *from,
                       const uint8_t *from_known, uint64_t count)
{
    if (!to)
        return;
    if (from) {
        memcpy(to, from, count * sizeof *to);
        memcpy(to_known, from_known, count);
    } else {
        memset(to_known, 0, count);
    }
}

void actor_read_words(struct machine *machine, struct actor *actor, uint32_t *data, uint8_t *known,
                      uint64_t count)
{
    if (actor->kind == ACTOR_CHANNEL) {
        payload_read(machine, as_channel(actor), data, known, count);
    } else if (actor->kind == ACTOR_CORE) {
        const struct core_action *action = as_processor(actor)->action;
        uint64_t done = action->words - actor->left;
        copy_words(data, known, action->data + done, action->known + done, count);
    } else if (actor->kind == ACTOR_CONTROL_PORT) {
        const struct control_port *port = (struct control_port *)actor;
        uint64_t done = port->reply_words - actor->left;
        copy_words(data, known, port->reply + done, port->reply_known + done, count);
    } else {
        copy_words(data, known, NULL, NULL, count);
    }
}

void actor_write_words(struct machine *machine, struct actor *actor, const uint32_t *data,
                       const uint8_t *known, uint64_t count)
{
    if (actor->kind == ACTOR_CHANNEL) {
        payload_write(machine, as_channel(actor), data, known, count);
    } else if (actor->kind == ACTOR_CORE) {
        struct core_action *action = as_processor(actor)->action;
        uint64_t done = action->words - actor->left;
        copy_words(action->data + done, action->known + done, data, known, count);
    } else if (actor->kind == ACTOR_CONTROL_PORT) {
        struct control_port *port = (struct control_port *)actor;
        port->word_known = data && *known == WORD_KNOWN;
        port->word = port->word_known ? *data : 0;
    }
}

void actor_transfer_done(struct machine *machine, struct actor *actor)
{
    actor->attempts++;
    actor_wake(machine, actor);
    if (actor->kind == ACTOR_CHANNEL)
        channel_transfer_done(machine, as_channel(actor));
    else if (actor->kind == ACTOR_FAR_END)
        far_end_block_done(machine, as_far_actor(actor));
    else
        actor->phase = actor->kind == ACTOR_CONTROL_PORT && actor->in ? PHASE_ACT : PHASE_LOAD;
}

void actor_set_hold(struct machine *machine, struct actor *actor, uint64_t hold)
{
    actor->hold = hold;
    stream_refresh(machine, actor);
    actor_wake(machine, actor);
}

void actor_abandon(struct machine *machine, struct actor *actor)
{
    struct lock_op op;
    if (actor->parked)
        lock_unpark(wait_lock(machine, actor, &op), actor);
    actor->phase = PHASE_IDLE;
    actor->left = actor->chunk = 0;
    actor->timer = TIMER_NONE;
    stream_refresh(machine, actor);
}
