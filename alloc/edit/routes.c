/* Edits of channel numbers, packet ids, switch rules and the order of BDs. Usually each channel
 * has one route and one user, and each packet id one flow and one sender. */
#include "alloc/edit/editor.h"

/* One place that gives the number of a DMA channel. */
struct channel_mention {
    struct ir_op *op;
    enum ir_key key;
    const struct ir_value *tile;
    bool sends, is_route;
};

NAMED_VEC(channel_mentions, struct channel_mention);

static void find_mentions(struct editor *editor, struct channel_mentions *all, struct ir_op *op)
{
    struct arena *arena = editor->ir->arena;
    bool sends = ir_get_int(op, KEY_direction, 0) == MM2S;
    if (op->kind == IR_FLOW && ir_get_int(op, KEY_source_bundle, 0) == BUNDLE_DMA)
        *VEC_ADD(arena, *all) =
            (struct channel_mention){op, KEY_source_channel, ir_operand(op, 0), true, true};
    if (op->kind == IR_FLOW && ir_get_int(op, KEY_dest_bundle, 0) == BUNDLE_DMA)
        *VEC_ADD(arena, *all) =
            (struct channel_mention){op, KEY_dest_channel, ir_operand(op, 1), false, true};
    if ((op->kind == IR_PACKET_SOURCE || op->kind == IR_PACKET_DEST) &&
        ir_get_int(op, KEY_bundle, 0) == BUNDLE_DMA)
        *VEC_ADD(arena, *all) = (struct channel_mention){op, KEY_channel, ir_operand(op, 0),
                                                         op->kind == IR_PACKET_SOURCE, true};
    if (op->kind == IR_DMA_START && ir_get(op, KEY_channel) && ir_parent(op)->operand_count)
        *VEC_ADD(arena, *all) =
            (struct channel_mention){op, KEY_channel, ir_operand(ir_parent(op), 0), sends, false};
    if (op->kind == IR_SHIM_ALLOCATION || op->kind == IR_CONFIGURE_TASK)
        *VEC_ADD(arena, *all) =
            (struct channel_mention){op, KEY_channel, ir_operand(op, 0), sends, false};
}

static struct op_list *mentions_of(struct editor *editor, const struct channel_mention *like,
                                   int64_t number, bool routes)
{
    return group(editor, routes ? "routes" : "channel's users", like->tile,
                 GINT_TO_POINTER(like->sends), number);
}

/* A route that leads to no user, or to one that has another, may be meant for a user with none. */
static void propose_tiles(struct editor *editor, const struct channel_mention *route,
                          const struct channel_mentions *all)
{
    int64_t own = ir_get_int(route->op, route->key, 0);
    if (!route->is_route || (mentions_of(editor, route, own, false)->count &&
                             mentions_of(editor, route, own, true)->count == 1))
        return;
    VEC_FOR (user, *all) {
        const struct op_list *users = mentions_of(editor, user, own, false);
        if (user->sends == route->sends && user->tile != route->tile && users->count &&
            users->items[0] == user->op && !mentions_of(editor, user, own, true)->count)
            propose_operand(editor, route->op, UNLIKE_PEERS, route->key == KEY_dest_channel,
                            user->tile);
    }
}

static void propose_channels(struct editor *editor, const struct channel_mention *one)
{
    int64_t own = ir_get_int(one->op, one->key, 0);
    bool is_loose = !mentions_of(editor, one, own, !one->is_route)->count;
    bool is_shared = mentions_of(editor, one, own, one->is_route)->count > 1;
    for (int64_t other = 0; other < MAX_CHANNELS; other++) {
        if (other == own || !mentions_of(editor, one, other, !one->is_route)->count)
            continue;
        bool is_wanted = !mentions_of(editor, one, other, one->is_route)->count;
        /* Of two that disagree, the lower is more often right: channels are taken from 0. */
        enum oddness oddness = !is_loose && !is_shared    ? FAR_FETCHED
                               : !is_wanted               ? MERE_SLIP
                               : is_shared || other < own ? UNLIKE_PEERS
                                                          : OFF_BALANCE;
        struct edit *edit = propose(editor, one->op, oddness);
        if (!edit)
            continue;
        const char *direction = direction_name(one->sends ? MM2S : S2MM);
        set_attribute(editor, edit, one->op, one->key, IR_INT(other));
        edit->fault = TEXT(editor, "this names %s %ld of %s, but the %s is on %s %ld", direction,
                           own, value_name(editor, one->tile), one->is_route ? "transfer" : "flow",
                           direction, other);
        edit->cure = TEXT(editor, "name channel %ld", other);
    }
}

enum { NO_PACKET = -1 };

static int64_t packet_id(const struct ir_op *op)
{
    return op->kind == IR_PACKET_FLOW ? ir_get_int(op, KEY_id, NO_PACKET)
                                      : ir_field_int(ir_get(op, KEY_packet), KEY_pkt_id, NO_PACKET);
}

static struct op_list *with_id(struct editor *editor, int64_t id, bool flows)
{
    return group(editor, "packet ids", GINT_TO_POINTER(flows), NULL, id);
}

static void propose_packet_ids(struct editor *editor, const struct ir_op *op)
{
    bool is_flow = op->kind == IR_PACKET_FLOW;
    int64_t own = packet_id(op);
    size_t alike = with_id(editor, own, is_flow)->count,
           opposite = with_id(editor, own, !is_flow)->count;
    for (int64_t id = 0; id < PACKET_IDS; id++) {
        if (id == own || !with_id(editor, id, !is_flow)->count)
            continue;
        size_t others = with_id(editor, id, is_flow)->count;
        bool is_odd =
            own == NO_PACKET ? !others : (!opposite && alike == 1) || (alike > 1 && !others);
        struct edit *edit =
            is_odd || (own != NO_PACKET && (!opposite || alike > others + 1))
                ? propose(editor, op, is_odd && own != NO_PACKET ? UNLIKE_PEERS : OFF_BALANCE)
                : NULL;
        if (!edit)
            continue;
        int64_t type = ir_field_int(ir_get(op, KEY_packet), KEY_pkt_type, 0);
        set_attribute(editor, edit, op, is_flow ? KEY_id : KEY_packet,
                      is_flow ? IR_INT(id)
                              : ir_pair(editor->ir, KEY_pkt_type, type, KEY_pkt_id, id));
        edit->fault =
            own == NO_PACKET
                ? TEXT(editor, "this sends no packet header, and its flow expects id %ld", id)
                : TEXT(editor, "this has packet id %ld, but its %s has %ld", own,
                       is_flow ? "sender" : "flow", id);
        edit->partner = with_id(editor, id, !is_flow)->items[0]->origin;
        edit->cure = TEXT(editor, "give it packet id %ld", id);
    }
}

/* The first rule that matches takes a packet. */
static void propose_exact_rule(struct editor *editor, const struct ir_op *rule)
{
    int64_t mask = ir_get_int(rule, KEY_mask, 0);
    for (const struct ir_op *later = rule; (later = later->next);) {
        int64_t id = ir_get_int(later, KEY_value, 0);
        if (later->kind != IR_RULE || (id & mask) != ir_get_int(rule, KEY_value, 0))
            continue;
        struct edit *edit = propose_number(editor, rule, UNLIKE_PEERS, KEY_mask, PACKET_IDS - 1,
                                           "this rule", "a mask");
        if (edit)
            edit->fault =
                TEXT(editor, "this rule also takes packet id %ld, which a later rule is for", id);
        return;
    }
}

static void propose_next(struct editor *editor, const struct ir_op *next,
                         const struct ir_block *block, enum oddness oddness, const char *fault,
                         const char *cure)
{
    struct edit *edit =
        block->last && block != next->successors->block ? propose(editor, next, oddness) : NULL;
    if (!edit)
        return;
    add_change(editor, edit, next, block->last, (struct ir_change){.kind = CHANGE_SUCCESSOR});
    edit->fault = fault;
    edit->cure = cure;
}

/* A ring runs through the blocks in their order, and from the last back to the first. */
static void propose_next_bds(struct editor *editor, const struct ir_op *next)
{
    const struct ir_op *start = party_of(next);
    const struct ir_block *own = next->block, *now = next->successors->block, *below = own->next;
    if (start->kind != IR_DMA_START)
        return;
    if (below && ir_first(below, IR_DMA_BD) && party_of(below->last)->kind != IR_DMA_START)
        propose_next(editor, next, below, UNLIKE_PEERS, "this skips the BD below",
                     "go on to that BD");
    if (now->index > own->index && ir_first(now, IR_DMA_BD))
        return;
    propose_next(editor, next, start->successors->block, now == own ? UNLIKE_PEERS : OFF_BALANCE,
                 "this does not lead back to the chain's first BD", "go on to that BD");
    if (!ir_first(own->region->last, IR_DMA_BD))
        propose_next(editor, next, own->region->last, MERE_SLIP,
                     "this makes the chain of BDs endless", "end the chain");
}

void propose_route_edits(struct editor *editor)
{
    struct channel_mentions mentions = {0};
    struct op_list packets = {0};
    VEC_FOR (op, editor->ops) {
        find_mentions(editor, &mentions, *op);
        bool is_sender = (*op)->kind == IR_DMA_BD && party_of(*op)->kind == IR_DMA_START &&
                         ir_get_int(party_of(*op), KEY_direction, 0) == MM2S;
        if (packet_id(*op) == NO_PACKET && !is_sender)
            continue;
        group_add(editor, &packets, *op);
        group_add(editor, with_id(editor, packet_id(*op), (*op)->kind == IR_PACKET_FLOW), *op);
    }
    VEC_FOR (one, mentions)
        group_add(editor, mentions_of(editor, one, ir_get_int(one->op, one->key, 0), one->is_route),
                  one->op);
    VEC_FOR (one, mentions)
        propose_tiles(editor, one, &mentions);
    VEC_FOR (one, mentions)
        propose_channels(editor, one);
    VEC_FOR (op, packets)
        propose_packet_ids(editor, *op);
    FOR_KIND (rule, editor, IR_RULE)
        propose_exact_rule(editor, rule);
    FOR_KIND (next, editor, IR_NEXT_BD)
        propose_next_bds(editor, next);
}
