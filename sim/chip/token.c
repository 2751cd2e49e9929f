/* Task-completion tokens. One is a single word (AM020 ch. 1) that the controller always takes, so
 * it travels its route in one step, as soon as no packet holds an arbiter on the way. */
#include "sim/chip/steps.h"

enum { MAX_ROUTE_DEPTH = TILE_LIMIT }; /* a route with more switches goes round in a circle */

struct journey {
    bool arrives, shares_arbiter;
    struct arbiter *obstacle;
};

static void travel(const struct net *net, unsigned id, unsigned depth, struct journey *journey)
{
    VEC_FOR (tap, net->taps) {
        journey->arrives |= (*tap)->is_exit;
        const struct rule *rule = (*tap)->junction ? junction_rule((*tap)->junction, id) : NULL;
        if (!rule || depth == MAX_ROUTE_DEPTH)
            continue;
        VEC_FOR (outlet, rule->outlets) {
            struct arbiter *arbiter = outlet->net->arbiter;
            journey->shares_arbiter |= arbiter->carries_data;
            if (arbiter->holder && !journey->obstacle)
                journey->obstacle = arbiter;
            travel(outlet->net, id, depth + 1, journey);
        }
    }
}

static struct journey journey_of(const struct machine *machine, const struct channel *channel,
                                 unsigned id)
{
    const struct control_port *port = channel->tile->control_port;
    struct journey journey = {0};
    if (port)
        travel(&port->net, id, 0, &journey);
    /* A shim's tokens reach the firmware whatever their id: old compilers set neither id nor
     * route, and their designs run. */
    journey.arrives |= channel->tile->kind == TILE_SHIM || !machine->image || channel->far;
    return journey;
}

const struct token *token_oldest(const struct channel *channel)
{
    return channel->tokens_taken < channel->tokens.count
               ? &channel->tokens.items[channel->tokens_taken]
               : NULL;
}

bool token_ready(const struct channel *channel)
{
    const struct token *token = token_oldest(channel);
    return token && token->fate == TOKEN_ARRIVED;
}

static void arrive(struct machine *machine, struct channel *channel, struct token *token,
                   ticks sent)
{
    struct controller *controller = &machine->controller;
    token->fate = TOKEN_ARRIVED;
    token->arrives = sent + to_ticks(machine->timing.token_row * (channel->tile->at.row + 1));
    const struct insn *insn = controller_done(machine) ? NULL : controller_insn(machine);
    /* A sync pays for the interrupt as it wakes. */
    if (insn && !controller->waiting && insn->op != OP_SYNC && insn->op != OP_MERGE_SYNC)
        controller->debt += to_ticks(machine->timing.token_interrupt);
    EMIT(machine, EV_TOKEN, &channel->actor, .task = token->task.number,
         .origin = token->task.origin);
    if (controller->waiting)
        actor_wake(machine, &controller->actor);
}

bool token_send(struct machine *machine, struct channel *channel)
{
    double depth = machine->timing.token_depth;
    if (depth >= 1 && (double)(channel->tokens.count - channel->tokens_taken) >= depth)
        return false;
    unsigned id = field_get(
        HEADER_ID, field_get(channel->tile->spec->control_controller_id, channel->control));
    struct journey journey = journey_of(machine, channel, id);
    struct token *token = VEC_ADD(machine->arena, channel->tokens);
    *token = (struct token){.task = channel->task, .packet_id = id, .fate = TOKEN_LOST};
    if (journey.shares_arbiter)
        INTERFERES(machine, INTERFERENCE_TOKEN_ARBITER);
    if (journey.arrives && journey.obstacle) {
        token->fate = TOKEN_HELD_UP;
        machine->tokens_held_up++;
    } else if (journey.arrives) {
        arrive(machine, channel, token, channel->actor.time);
    }
    return true;
}

ticks token_take(struct machine *machine, struct channel *channel)
{
    g_assert(token_ready(channel));
    struct token token = channel->tokens.items[channel->tokens_taken++];
    if (channel->tokens_taken == channel->tokens.count)
        channel->tokens_taken = channel->tokens.count = 0;
    if (channel->actor.phase == PHASE_TOKEN) {
        actor_reach(&channel->actor, machine->controller.actor.time);
        actor_step(machine, &channel->actor);
    }
    channel->last_taken =
        (struct taken_token){controller_insn(machine), token.task, machine->controller.dispatch,
                             machine->controller.waits_passed};
    EMIT(machine, EV_TOKEN_TAKEN, &machine->controller.actor, .other = channel->actor.id,
         .task = token.task.number, .origin = machine->write_origin);
    return token.arrives;
}

struct arbiter *token_obstacle(const struct machine *machine, const struct channel *channel)
{
    const struct token *token = token_oldest(channel);
    return token && token->fate == TOKEN_HELD_UP
               ? journey_of(machine, channel, token->packet_id).obstacle
               : NULL;
}

void tokens_move_on(struct machine *machine, ticks time)
{
    VEC_FOR (actor, machine->actors) {
        if ((*actor)->kind != ACTOR_CHANNEL)
            continue;
        struct channel *channel = as_channel(*actor);
        VEC_FOR (token, channel->tokens)
            if (token->fate == TOKEN_HELD_UP &&
                !journey_of(machine, channel, token->packet_id).obstacle) {
                machine->tokens_held_up--;
                arrive(machine, channel, token, time);
            }
    }
}
