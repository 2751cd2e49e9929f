/* Finds how many channels each tile needs, and which tiles must lie near which. */
#include "alloc/layout/placer.h"

static struct site *site_of(const struct ir_op *op, unsigned operand)
{
    const struct ir_op *tile = operand < op->operand_count ? ir_operand(op, operand)->op : NULL;
    return tile && (tile->kind == IR_TILE || tile->kind == IR_LOGICAL_TILE) ? tile->mark : NULL;
}

static bool is_logical_core(const struct site *site)
{
    return site && site->is_logical && site->kind == TILE_CORE;
}

static void add_tie(struct ir *ir, enum tie_kind kind, struct site *from, struct site *to)
{
    if (!from || !to || from == to)
        return;
    *VEC_ADD(ir->arena, from->ties) = (struct tie){kind, to, true};
    *VEC_ADD(ir->arena, to->ties) = (struct tie){kind, from, false};
}

static void add_site(struct ir *ir, site_list *list, struct site *site)
{
    if (site)
        *VEC_ADD(ir->arena, *list) = site;
}

/* The ends of a stream, by enum direction. Destinations are not one another's peers. */
static void add_stream(struct ir *ir, const site_list ends[2])
{
    for (int side = S2MM; side <= MM2S; side++)
        VEC_FOR (site, ends[side])
            if ((*site)->is_logical)
                *VEC_ADD(ir->arena, (*site)->streams) = ends[!side];
}

/* A channel counts once, however many flows use it. */
static void add_port(struct ir *ir, site_list ends[2], enum direction side, struct site *site,
                     int64_t bundle, int64_t channel)
{
    uint32_t bit = 1U << (channel & 31);
    add_site(ir, &ends[side], site);
    if (!site || bundle != BUNDLE_DMA || site->counted[side] & bit)
        return;
    site->counted[side] |= bit;
    site->channels[side]++;
}

static void constrain_by_flow(struct ir *ir, const struct ir_op *op)
{
    site_list ends[2] = {0};
    add_port(ir, ends, MM2S, site_of(op, 0), ir_get_int(op, KEY_source_bundle, 0),
             ir_get_int(op, KEY_source_channel, 0));
    add_port(ir, ends, S2MM, site_of(op, 1), ir_get_int(op, KEY_dest_bundle, 0),
             ir_get_int(op, KEY_dest_channel, 0));
    add_stream(ir, ends);
}

static void constrain_by_packet_flow(struct ir *ir, const struct ir_op *flow)
{
    site_list ends[2] = {0};
    IR_FOR_OPS (op, ir_body(flow))
        add_port(ir, ends, op->kind == IR_PACKET_SOURCE ? MM2S : S2MM, site_of(op, 0),
                 ir_get_int(op, KEY_bundle, 0), ir_get_int(op, KEY_channel, 0));
    add_stream(ir, ends);
}

/* A fifo op's mark has a bit for each direction whose end a link accounts for. */
static bool is_linked(const struct ir_op *fifo, enum direction side)
{
    return GPOINTER_TO_UINT(fifo->mark) >> side & 1;
}

/* Gives the first of the fifos. */
static const struct ir_op *mark_linked(struct ir *ir, const struct ir_op *link, enum ir_key key,
                                       enum direction side)
{
    const struct ir_attr *names = ir_get(link, key);
    const struct ir_op *first = NULL;
    for (size_t i = 0; i < ir_count(names); i++) {
        struct ir_op *fifo = ir_symbol(ir, link, ir_attr_string(ir_item(names, i)));
        if (!fifo || fifo->kind != IR_FIFO)
            continue;
        fifo->mark = GUINT_TO_POINTER(GPOINTER_TO_UINT(fifo->mark) | 1U << side);
        first = first ? first : fifo;
    }
    return first;
}

static void constrain_by_link(struct ir *ir, const struct ir_op *link)
{
    const struct ir_op *input = mark_linked(ir, link, KEY_fifoIns, S2MM);
    struct site *site = input ? site_of(input, 1) : NULL;
    mark_linked(ir, link, KEY_fifoOuts, MM2S);
    if (site) {
        site->channels[S2MM] += (int)ir_get_count(link, KEY_fifoIns);
        site->channels[MM2S] += (int)ir_get_count(link, KEY_fifoOuts);
    }
}

static void constrain_by_fifo(struct ir *ir, const struct ir_op *fifo)
{
    site_list ends[2] = {0};
    struct site *producer = site_of(fifo, 0);
    bool sends = false;
    add_site(ir, &ends[MM2S], producer);
    for (unsigned i = 1; i < fifo->operand_count; i++) {
        struct site *consumer = site_of(fifo, i);
        add_site(ir, &ends[S2MM], consumer);
        if (is_logical_core(producer) && is_logical_core(consumer)) {
            add_tie(ir, TIE_FIFO, producer, consumer);
        } else if (consumer) {
            consumer->channels[S2MM] += !is_linked(fifo, S2MM);
            sends = true;
        }
    }
    if (producer && sends)
        producer->channels[MM2S] += !is_linked(fifo, MM2S);
    add_stream(ir, ends);
}

static void constrain_by_core(struct ir *ir, const struct ir_op *core)
{
    struct site *site = site_of(core, 0);
    for (const struct ir_op *op = core; is_logical_core(site) && (op = ir_walk(core, op));)
        for (unsigned i = 0; i < op->operand_count; i++) {
            const struct ir_op *buffer = ir_operand_op(op, i, IR_BUFFER);
            struct site *owner = buffer ? site_of(buffer, 0) : NULL;
            if (owner &&
                !VEC_ANY(tie, site->ties,
                         tie->kind == TIE_BUFFER && tie->is_outgoing && tie->peer == owner))
                add_tie(ir, TIE_BUFFER, site, owner);
        }
}

int count_fifo_ties(const struct site *site, enum direction direction)
{
    int count = 0;
    VEC_FOR (tie, site->ties)
        count += tie->kind == TIE_FIFO && tie->is_outgoing == (direction == MM2S);
    return count;
}

void find_constraints(struct ir *ir, struct ir_op *device, const site_list *logical)
{
    IR_FOR_KIND (op, device, IR_FIFO)
        op->mark = NULL;
    IR_FOR_KIND (op, device, IR_FIFO_LINK)
        constrain_by_link(ir, op);
    IR_FOR_OPS (op, ir_body(device)) {
        if (op->kind == IR_FIFO)
            constrain_by_fifo(ir, op);
        else if (op->kind == IR_FLOW)
            constrain_by_flow(ir, op);
        else if (op->kind == IR_PACKET_FLOW)
            constrain_by_packet_flow(ir, op);
        else if (op->kind == IR_CORE)
            constrain_by_core(ir, op);
        else if (op->kind == IR_CASCADE_FLOW)
            add_tie(ir, TIE_CASCADE, site_of(op, 0), site_of(op, 1));
    }
    VEC_FOR (site, *logical)
        for (enum direction side = S2MM; side <= MM2S && (*site)->kind == TILE_CORE; side++)
            (*site)->neighbours[side] =
                MAX(0, count_fifo_ties(*site, side) + (*site)->channels[side] -
                           ir->device->generation->tiles[TILE_CORE]->channels);
}
