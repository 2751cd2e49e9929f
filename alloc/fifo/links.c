/* Reads and checks links: fifos that share one pool on the tile where they meet. */
#include "alloc/fifo/declared.h"

static bool read_side(struct plan *plan, struct fifo_link *link, bool outputs)
{
    const struct ir_attr *names = ir_get(link->op, outputs ? KEY_fifoOuts : KEY_fifoIns);
    fifo_list *side = outputs ? &link->outputs : &link->inputs;
    for (size_t i = 0; i < ir_count(names); i++) {
        struct fifo *fifo = find_fifo(plan, link->op, ir_attr_string(ir_item(names, i)));
        if (!fifo)
            return false;
        if (fifo->link)
            return ir_error(plan->ir, fifo->op, "@%s is linked twice, and once is the limit",
                            fifo->name) ||
                   ir_note(plan->ir, fifo->link->op, "first here") ||
                   ir_note(plan->ir, link->op, "and again here");
        fifo->link = link;
        fifo->link_position = i;
        fifo->is_link_output = outputs;
        *VEC_ADD(plan->ir->arena, *side) = fifo;
    }
    return side->count || ir_error(plan->ir, link->op, "a link needs an input and an output");
}

static bool check_meeting(struct plan *plan, const struct fifo_link *link, const struct fifo *fifo)
{
    struct tile tile = link->meeting->at;
    bool has_parts = link->inputs.count + link->outputs.count > 2;
    bool meets = fifo->is_link_output ? tile_equal(fifo->ends[0].at, tile)
                 : has_parts          ? tile_equal(fifo->ends[1].at, tile)
                                      : fifo_consumer_on(fifo, tile) != NULL;
    if (!meets)
        return ir_error(plan->ir, link->op,
                        "linked fifos must meet on one tile, but @%s does not %s on (%u, %u), "
                        "where @%s starts",
                        fifo->name, fifo->is_link_output ? "start" : "end", tile.col, tile.row,
                        link->outputs.items[0]->name);
    if (has_parts && plan_tile_kind(plan, tile) == TILE_SHIM)
        return ir_error(plan->ir, link->op, "a shim cannot join or distribute");
    if (link->takes_turns && fifo->end_count > 2)
        return ir_error(plan->ir, link->op, "@%s is a broadcast, so it cannot take turns",
                        fifo->name);
    if (fifo->is_link_output && fifo->repeat != link->outputs.items[0]->repeat)
        return ir_error(plan->ir, link->op, "@%s and @%s share objects, so need one repeat_count",
                        link->outputs.items[0]->name, fifo->name);
    return true;
}

/* The oldest spelling has no lists of offsets at all. */
static bool check_offsets(struct plan *plan, const struct fifo_link *link)
{
    const struct ir_attr *sources = ir_get(link->op, KEY_src_offsets);
    const struct ir_attr *targets = ir_get(link->op, KEY_dst_offsets);
    size_t inputs = link->inputs.count, outputs = link->outputs.count;
    if (inputs > 1 && outputs > 1)
        return ir_error(plan->ir, link->op, "a link may join or distribute, but not both");
    if (inputs + outputs == 2)
        return !(ir_count(sources) && ir_count(targets)) ||
               ir_error(plan->ir, link->op, "a link of one fifo to one takes no offsets");
    if ((!sources && !targets) || link->takes_turns)
        return true;
    size_t wanted_sources = inputs > 1 ? inputs : 0, wanted_targets = outputs > 1 ? outputs : 0;
    if (ir_count(sources) != wanted_sources || ir_count(targets) != wanted_targets)
        return ir_error(plan->ir, link->op,
                        "this link needs %zu source and %zu destination offsets, not %u and %u",
                        wanted_sources, wanted_targets, ir_count(sources), ir_count(targets));
    return true;
}

/* Padding is added as objects leave, so a padded output does not make the pool larger. */
static struct fifo *choose_owner(const struct fifo_link *link)
{
    struct fifo *input = link->inputs.items[0], *output = link->outputs.items[0];
    if (link->inputs.count > 1 || link->outputs.count > 1)
        return link->inputs.count > 1 ? output : input;
    bool is_larger = output->ends->type->elements > input->ends->type->elements;
    return output->initial || (is_larger && !output->padding) ? output : input;
}

bool declare_link(struct plan *plan, struct ir_op *op)
{
    struct fifo_link *link = op->mark = ARENA_NEW(plan->ir->arena, struct fifo_link);
    link->op = op;
    link->takes_turns =
        g_strcmp0(ir_attr_string(ir_field(ir_get(op, KEY_mode), KEY_mode)), "time") == 0;
    if (!read_side(plan, link, false) || !read_side(plan, link, true) || !check_offsets(plan, link))
        return false;
    link->meeting = link->outputs.items[0]->ends;
    link->owner = choose_owner(link);
    return VEC_ALL(fifo, link->inputs, check_meeting(plan, link, *fifo)) &&
           VEC_ALL(fifo, link->outputs, check_meeting(plan, link, *fifo));
}
