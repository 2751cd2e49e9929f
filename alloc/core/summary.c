/* Sums up the time and the accesses of a silent region, so that it need not run to yield them. */
#include "alloc/core/graph.h"

enum { LOOP_LIMIT = 12, EXPRESSION_LIMIT = 256 };

/* Where in a region one block stands, seen from the block that gets the summary. */
struct region_summary {
    struct graph *graph;
    struct control_region *region;
    struct block *into;
    bool is_rough; /* every loop counts as one trip */
    int steps;

    unsigned loop_count; /* around the block, outermost first */
    const struct counted_loop *loops[LOOP_LIMIT];
    struct core_node *trips[LOOP_LIMIT];
    unsigned halvings; /* a conditional costs the mean of its arms */
    bool is_perhaps;
};

/* A value on the first trip, and what each trip of each loop adds. With no `first`: neither. */
struct linear {
    struct core_node *first;
    int64_t slopes[LOOP_LIMIT];
};

static bool is_flat(const struct linear *value)
{
    return !ANY_BELOW(i, LOOP_LIMIT, value->slopes[i]);
}

static void add_slopes(struct linear *sum, const struct linear *term, int64_t factor)
{
    for (unsigned i = 0; i < LOOP_LIMIT; i++)
        sum->slopes[i] =
            (int64_t)((uint64_t)sum->slopes[i] + (uint64_t)term->slopes[i] * (uint64_t)factor);
}

static bool add_product(struct linear *sum, const struct linear *a, const struct linear *b)
{
    const struct linear *factor = is_flat(a) ? a : b, *term = factor == a ? b : a;
    if (is_flat(term))
        return true;
    if (!is_flat(factor) || !is_constant(factor->first))
        return false;
    add_slopes(sum, term, factor->first->number);
    return true;
}

static bool find_slopes(const struct core_node *node, const struct linear *in,
                        struct linear *result)
{
    if (is_flat(&in[0]) && is_flat(&in[1]) && is_flat(&in[2]))
        return true;
    if (node->bits < 32)
        return false;
    switch (node->op) {
    case DO_ADD:
    case DO_SUBTRACT:
    case DO_TRIPS:
        add_slopes(result, &in[0], 1);
        add_slopes(result, &in[1], node->op == DO_ADD ? 1 : -1);
        return node->op != DO_TRIPS || (is_flat(result) && is_flat(&in[2]));
    case DO_MULTIPLY:
        return add_product(result, &in[0], &in[1]);
    case DO_INDEX:
        add_slopes(result, &in[0], 1);
        return add_product(result, &in[1], &in[2]);
    case DO_SHIFT_LEFT:
        if (!is_flat(&in[1]) || !is_constant(in[1].first) || (uint64_t)in[1].first->number > 31)
            return false;
        add_slopes(result, &in[0], INT64_C(1) << in[1].first->number);
        return true;
    default:
        return false;
    }
}

static struct linear linearise(struct region_summary *summary, struct core_node *node)
{
    struct linear result = {0}, in[3] = {0};
    if (--summary->steps < 0 || !spend(summary->graph, 16))
        return result;
    if (!region_holds(summary->region, node->block))
        return (struct linear){.first = node->certainty == DATA ? NULL : node};
    for (unsigned i = 0; i < summary->loop_count; i++) {
        const struct counted_loop *loop = summary->loops[i];
        if (node == loop->index && is_constant(loop->step)) {
            result = linearise(summary, loop->first);
            result.slopes[i] = loop->step->number;
            return result;
        }
    }
    if (node->op > DO_SELECT)
        return result;
    struct core_node copy = {node->op, node->bits, node->mode, .origin = node->origin};
    for (unsigned i = 0; i < 3 && node->in[i]; i++) {
        in[i] = linearise(summary, node->in[i]);
        if (!(copy.in[i] = in[i].first))
            return result;
    }
    if (find_slopes(node, in, &result))
        result.first = node_calculate(summary->graph, summary->into, copy);
    return result;
}

static struct linear express(struct region_summary *summary, struct core_node *node)
{
    summary->steps = EXPRESSION_LIMIT;
    return linearise(summary, node);
}

static struct core_node *invariant(struct region_summary *summary, struct core_node *node)
{
    struct linear value = express(summary, node);
    return is_flat(&value) ? value.first : NULL;
}

/* Walks in from the summary's region. False if a loop on the way has trips that cannot be told. */
static bool enter_regions(struct region_summary *summary, const struct control_region *region)
{
    bool is_told = true;
    if (region == summary->region) {
        summary->loop_count = summary->halvings = 0;
        summary->is_perhaps = false;
    } else {
        is_told = enter_regions(summary, region->parent);
    }
    struct core_node *trips = region->loop && !summary->is_rough && summary->loop_count < LOOP_LIMIT
                                  ? invariant(summary, region->loop->trips)
                                  : NULL;
    if (trips) {
        summary->loops[summary->loop_count] = region->loop;
        summary->trips[summary->loop_count++] = trips;
    } else {
        summary->is_perhaps = true;
        summary->halvings += !region->is_cyclic;
    }
    return is_told && (trips || !region->is_cyclic || region->certainty == DATA);
}

static struct core_node *derive(const struct region_summary *summary, enum core_op op,
                                struct core_node *a, struct core_node *b)
{
    return node_wide(summary->graph, summary->into, op, a, b);
}

static void add_charge(const struct region_summary *summary, struct core_node charge)
{
    charge.in[0] = charge.in[1] =
        node_constant(summary->graph, charge.in[1]->number >> MIN(summary->halvings, 8));
    charge.mode |= summary->is_perhaps ? CHARGE_GUESS : 0;
    for (unsigned i = 0; i < summary->loop_count; i++) {
        charge.in[0] = derive(summary, DO_TIMES, charge.in[0], summary->trips[i]);
        if (is_constant(summary->trips[i]))
            charge.in[1] = derive(summary, DO_TIMES, charge.in[1], summary->trips[i]);
    }
    node_append(summary->graph, summary->into, charge);
}

static uint64_t magnitude(int64_t slope)
{
    return MIN(slope < 0 ? -(uint64_t)slope : (uint64_t)slope, (uint64_t)CORE_COUNT_LIMIT);
}

/* Widens a range by one loop after another, from the shortest stride to the longest. */
static void sweep(const struct region_summary *summary, struct core_node *range,
                  const int64_t *slopes)
{
    struct graph *graph = summary->graph;
    struct core_node *one = node_constant(graph, 1), *happens = one;
    unsigned swept = 0;
    for (unsigned turn = 0; turn < summary->loop_count; turn++) {
        unsigned next = (unsigned)__builtin_ctz(~swept);
        for (unsigned i = next; i < summary->loop_count; i++)
            if (!(swept >> i & 1) && magnitude(slopes[i]) < magnitude(slopes[next]))
                next = i;
        swept |= 1U << next;
        struct core_node *trips = summary->trips[next], *bytes = range->in[2];
        struct core_node *stride = node_constant(graph, (int64_t)magnitude(slopes[next]));
        happens = derive(summary, DO_MIN, happens, trips);
        if (stride->number == 0 || is_number(trips, 1))
            continue;
        if (!is_constant(bytes) || stride->number > bytes->number)
            range->mode |= TOUCH_GAPS;
        struct core_node *reach =
            derive(summary, DO_TIMES, derive(summary, DO_SUBTRACT, trips, one), stride);
        range->in[2] = derive(summary, DO_ADD, bytes, reach);
        if (slopes[next] < 0)
            range->in[0] = derive(summary, DO_SUBTRACT, range->in[0], reach);
    }
    range->in[2] = derive(summary, DO_TIMES, range->in[2], happens);
}

static void add_range(struct region_summary *summary, struct core_node range)
{
    struct graph *graph = summary->graph;
    if (range.op == DO_STORE) {
        range.op = DO_FORGET;
        range.in[2] = node_constant(graph, range.mode);
    }
    struct linear address = express(summary, range.in[0]);
    struct core_node *base = express(summary, range.in[1]).first;
    struct core_node *bytes = invariant(summary, range.in[2]);
    range.in[0] = address.first && bytes ? address.first : graph->unknown;
    range.in[1] = base ? base : graph->unknown;
    range.in[2] = bytes ? bytes : graph->unknown;
    range.mode |= summary->is_perhaps ? TOUCH_PERHAPS : 0;
    if (range.in[0] != graph->unknown)
        sweep(summary, &range, address.slopes);
    node_append(graph, summary->into, range);
}

static bool is_observed(const struct core_node *node)
{
    return node->op == DO_CHARGE || node->op == DO_TOUCH;
}

static bool is_observed_or_write(const struct core_node *node)
{
    return is_observed(node) || node->op == DO_STORE || node->op == DO_FORGET;
}

static void sum_up(struct region_summary *summary, bool (*counts)(const struct core_node *node))
{
    const struct control_region *entered = NULL;
    VEC_FOR (block, summary->region->blocks)
        FOR_NODES (node, *block) {
            if (!spend(summary->graph, 1) || !counts(node))
                continue;
            if (entered != (*block)->region)
                enter_regions(summary, entered = (*block)->region);
            if (node->op == DO_CHARGE)
                add_charge(summary, *node);
            else
                add_range(summary, *node);
        }
}

static bool is_kernel_call(const struct core_node *node)
{
    return node->op == DO_CHARGE && node->number != SCALAR_OPS;
}

static bool uses_bytes(const struct core_node *node)
{
    return node->op == DO_LOAD || node->op == DO_STORE || node->op == DO_CALL;
}

static bool holds_any(const struct control_region *region,
                      bool (*test)(const struct core_node *node))
{
    VEC_FOR (block, region->blocks)
        FOR_NODES (node, *block)
            if (test(node))
                return true;
    return false;
}

/* Time must not depend on data, so there an estimate has to do. Elsewhere a loop is summarised
 * only if its trips and its kernel calls can be told exactly. */
static bool should_summarise(struct region_summary *summary)
{
    const struct control_region *region = summary->region;
    if (region->certainty == DATA)
        return true;
    if (!region->loop)
        return false;
    VEC_FOR (block, region->blocks) {
        const struct control_region *inner = (*block)->region;
        if (inner->branch != *block)
            continue;
        if (!enter_regions(summary, inner) ||
            (!inner->is_cyclic && inner->certainty != DATA && holds_any(inner, is_kernel_call)))
            return false;
    }
    return true;
}

static void summarise(struct graph *graph, struct control_region *region)
{
    struct region_summary summary = {graph, region, .into = region->before};
    region->is_summarised = region->parent && region->parent->is_summarised;
    if (region->is_summarised || !should_summarise(&summary))
        return;
    region->is_summarised = true;
    /* Where only kernels write, it makes no difference when their bytes become unknown. */
    bool (*moves)(const struct core_node *) =
        holds_any(region, uses_bytes) ? is_observed : is_observed_or_write;
    sum_up(&summary, moves);
    VEC_FOR (block, region->blocks)
        remove_nodes(*block, moves);
}

static void inherit(struct graph *graph, struct block *escape, struct core_node *value)
{
    node_append(graph, escape, (struct core_node){DO_INHERIT, .other = value});
}

static void inherit_phis(struct graph *graph, struct block *escape, const struct block *block)
{
    for (uint32_t i = 0; i < block->phi_count; i++)
        inherit(graph, escape, block->phis[i]);
}

static void add_escape(struct graph *graph, struct control_region *region)
{
    struct block *escape = region->escape = block_create(graph);
    sum_up(&(struct region_summary){graph, region, escape, .is_rough = true}, is_observed_or_write);
    inherit_phis(graph, escape, region->exit);
    /* Only a loop has values of its own that are seen after it. */
    size_t seen = region->loop ? 1 : region->is_cyclic ? region->blocks.count : 0;
    for (size_t i = 0; i < seen; i++) {
        inherit_phis(graph, escape, region->blocks.items[i]);
        FOR_NODES (node, region->blocks.items[i])
            if (node->op <= DO_LOAD)
                inherit(graph, escape, node);
    }
}

static void hide_data_addresses(struct graph *graph)
{
    VEC_FOR (block, graph->blocks)
        FOR_NODES (node, *block)
            for (unsigned i = 0; node->op == DO_TOUCH && i < 3; i++)
                if (node->in[i]->certainty == DATA)
                    node->in[i] = graph->unknown;
}

void summarise_regions(struct graph *graph)
{
    VEC_FOR (region, graph->regions) {
        if (!spend(graph, (*region)->blocks.count))
            return;
        summarise(graph, *region);
        if ((*region)->certainty != ALWAYS_KNOWN)
            add_escape(graph, *region);
    }
    hide_data_addresses(graph);
}
