/* Gives each endpoint a channel of its tile. */
#include "alloc/fifo/plan.h"

struct tile_channels {
    const struct ir_op *users[2][MAX_CHANNELS]; /* by direction, then channel */
    struct endpoint *senders[MAX_CHANNELS];     /* the latest pinned to each */
    int64_t descriptors[2];                     /* of the even channels, of the odd ones */
};

struct channel_assignment {
    struct plan *plan;
    struct tile_channels *tiles;
};

/* Who chooses first. Spilled buffers are within reach of the low channels only. */
enum urgency { PINNED, SPILLED, ORDINARY, HAND_PROGRAMMED, NEEDS_NONE };

static struct tile_channels *channels_of(const struct channel_assignment *assignment,
                                         struct tile tile)
{
    return &assignment->tiles[tile_slot(assignment->plan->ir->device, tile)];
}

static void reserve(struct channel_assignment *assignment, const struct ir_op *op, struct tile tile)
{
    int64_t channel = ir_get_int(op, KEY_channel, UNASSIGNED);
    bool sends = ir_get_int(op, KEY_direction, S2MM) == MM2S;
    if (channel >= 0 && channel < MAX_CHANNELS)
        channels_of(assignment, tile)->users[sends][channel] = op;
}

static bool has_spilled(const struct endpoint *end)
{
    struct tile tile;
    return ANY_BELOW(i, end->pool->depth,
                     ir_tile(end->pool->buffers[i], &tile) && !tile_equal(tile, end->at));
}

static enum urgency urgency_of(const struct plan *plan, const struct endpoint *end)
{
    if (end->kind == END_CORE || end->bundle == BUNDLE_CORE || follows_in_turn(end))
        return NEEDS_NONE;
    if (end->channel != UNASSIGNED)
        return PINNED;
    if (end->kind == END_BARE)
        return plan_tile_kind(plan, end->at) == TILE_SHIM ? ORDINARY : HAND_PROGRAMMED;
    return has_spilled(end) || VEC_ANY(other, end->turns, has_spilled(*other)) ? SPILLED : ORDINARY;
}

static void take(struct channel_assignment *assignment, struct endpoint *end, int64_t channel)
{
    struct tile_channels *tile = channels_of(assignment, end->at);
    end->channel = channel;
    VEC_FOR (other, end->turns)
        (*other)->channel = channel;
    tile->users[end->drains][channel] = end->op;
    tile->descriptors[channel & 1] += end->pool ? endpoint_descriptors(end) : 1;
}

static bool core_can_push(const struct endpoint *end)
{
    return end && end->op->kind == IR_FIFO && end->kind == END_DMA && end->drains &&
           pool_endpoint(end->pool, END_CORE, false);
}

/* Fifos that a core fills can share a channel: it pushes each object, and headers part them. */
static void share_channel(struct endpoint *end)
{
    end->core_pushes = true;
    end->routes.items[0]->is_packet = true;
}

static bool take_pinned(struct channel_assignment *assignment, struct endpoint *end)
{
    struct ir *ir = assignment->plan->ir;
    const struct tile_spec *spec = device_tile(ir->device, end->at.row);
    const char *direction = direction_name(endpoint_direction(end));
    struct tile_channels *tile = channels_of(assignment, end->at);
    if (end->channel >= spec->channels)
        return ir_error(ir, end->op, "@%s is pinned to %s %ld, but a %s tile has %u channels",
                        end->name, direction, end->channel, spec->name, spec->channels);
    const struct ir_op *user = tile->users[end->drains][end->channel];
    if (user && !(core_can_push(end) && core_can_push(tile->senders[end->channel])))
        return ir_error(ir, end->op, "@%s is pinned to %s %ld of tile (%u, %u), which is taken",
                        end->name, direction, end->channel, end->at.col, end->at.row) ||
               ir_note(ir, user, "by this");
    if (user) {
        share_channel(end);
        share_channel(tile->senders[end->channel]);
    }
    if (end->drains)
        tile->senders[end->channel] = end;
    take(assignment, end, end->channel);
    return true;
}

static bool refuse_full_tile(struct channel_assignment *assignment, const struct endpoint *end,
                             unsigned usable)
{
    struct ir *ir = assignment->plan->ir;
    const char *direction = direction_name(endpoint_direction(end));
    ir_error(ir, end->tile->op, "tile (%u, %u) has no %s channel left for @%s: all %u are taken",
             end->at.col, end->at.row, direction, end->name, usable);
    for (unsigned i = 0; i < usable; i++)
        ir_note(ir, channels_of(assignment, end->at)->users[end->drains][i], "%s %u is used here",
                direction, i);
    return ir_note(ir, end->op, "and this needs another");
}

/* The lowest free channel; for a hand-written program, the lowest whose BDs are least in use. */
static bool take_free(struct channel_assignment *assignment, struct endpoint *end,
                      enum urgency urgency)
{
    const struct tile_spec *spec = device_tile(assignment->plan->ir->device, end->at.row);
    const struct tile_channels *tile = channels_of(assignment, end->at);
    unsigned usable = spec->channels;
    if (urgency == SPILLED)
        usable = MIN(usable, spec->neighbour_channels);
    int64_t best = UNASSIGNED;
    for (unsigned i = 0; i < usable; i++)
        if (!tile->users[end->drains][i] &&
            (best == UNASSIGNED || (urgency == HAND_PROGRAMMED && spec->splits_bds &&
                                    tile->descriptors[i & 1] < tile->descriptors[best & 1])))
            best = i;
    if (best == UNASSIGNED)
        return refuse_full_tile(assignment, end, usable);
    take(assignment, end, best);
    return true;
}

bool assign_channels(struct plan *plan)
{
    struct arena *arena = plan->ir->arena;
    if (!plan->endpoints.count)
        return true;
    struct channel_assignment assignment = {plan, TILE_TABLE(plan->ir, struct tile_channels)};
    VEC_FOR (start, plan->starts)
        reserve(&assignment, *start, ir_op_tile(ir_parent(*start)));
    IR_FOR_KIND (op, plan->device, IR_SHIM_ALLOCATION)
        reserve(&assignment, op, ir_op_tile(op));
    enum urgency *urgencies = ARENA_ARRAY(arena, enum urgency, plan->endpoints.count);
    for (size_t i = 0; i < plan->endpoints.count; i++)
        urgencies[i] = urgency_of(plan, plan->endpoints.items[i]);
    for (enum urgency urgency = PINNED; urgency < NEEDS_NONE; urgency++)
        for (size_t i = 0; i < plan->endpoints.count; i++) {
            struct endpoint *end = plan->endpoints.items[i];
            if (urgencies[i] == urgency &&
                !(urgency == PINNED ? take_pinned(&assignment, end)
                                    : take_free(&assignment, end, urgency)))
                return false;
        }
    return true;
}
