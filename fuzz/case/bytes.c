#include "fuzz/case/bytes.h"

/* A push, and how many of its words have moved. A static program has no op. */
struct movement {
    const struct case_op *start;
    uint64_t words, moved;
};

struct end_flow {
    VEC(struct movement) movements;
    size_t current;
    uint32_t *buffer;
};

struct flows {
    struct arena *arena;
    const struct fuzz_case *c;
    struct case_layout layout;
    struct end_flow ends[CASE_ENDS];
    uint32_t *input, *output;
};

static uint32_t *counting_words(struct arena *arena, unsigned count, uint32_t first)
{
    uint32_t *words = ARENA_ARRAY(arena, uint32_t, count);
    for (unsigned i = 0; i < count; i++)
        words[i] = first + i;
    return words;
}

static void load_design(struct flows *flows)
{
    const struct fuzz_case *c = flows->c;
    for (unsigned end = 0; end < CASE_ENDS; end++) {
        struct end_flow *flow = &flows->ends[end];
        *flow =
            (struct end_flow){.buffer = end_direction(end) == MM2S ? flows->input : flows->output};
        if (!end_exists(c, end) || end_on_shim(c, end))
            continue;
        flow->buffer = counting_words(flows->arena, flows->layout.buffer_words, first_word(c, end));
        if (end_at(c, end)->program)
            *VEC_ADD(flows->arena, flow->movements) =
                (struct movement){.words = end_is_endless(c, end) ? UINT64_MAX : c->unit};
    }
}

static struct movement *current_movement(struct end_flow *flow)
{
    return flow->current < flow->movements.count ? &flow->movements.items[flow->current] : NULL;
}

/* Where the next unit of an end lies. A strided BD takes its even words, then its odd ones. */
static void locate_unit(struct flows *flows, unsigned end, uint32_t **words)
{
    const struct fuzz_case *c = flows->c;
    struct end_flow *flow = &flows->ends[end];
    struct movement *movement = current_movement(flow);
    uint32_t *base = flow->buffer;
    unsigned length = c->unit, first = 0;
    bool strided = false;
    if (movement->start) {
        const struct transfer_spec *transfer = &c->transfers[movement->start->subject];
        length *= transfer->units;
        g_assert(length > 0);
        first = (unsigned)(movement->moved % length);
        strided = transfer->strided;
        if (transfer->inbox != NO_STREAM)
            base = flows->ends[end_number(transfer->inbox, S2MM)].buffer;
        base += bd_offset(c, &flows->layout, movement->start->subject,
                          (unsigned)(movement->moved / length % transfer->bds));
    }
    for (unsigned i = first; i < first + c->unit; i++)
        *words++ = base + (!strided ? i : i < length / 2 ? 2 * i : 2 * i - length + 1);
    movement->moved += c->unit;
    flow->current += movement->moved == movement->words;
}

static void run_stream(struct flows *flows, unsigned stream)
{
    unsigned sender = end_number(stream, MM2S), receiver = end_number(stream, S2MM);
    uint32_t *from[UINT8_MAX], *to[UINT8_MAX];
    while (current_movement(&flows->ends[sender]) && current_movement(&flows->ends[receiver])) {
        locate_unit(flows, sender, from);
        locate_unit(flows, receiver, to);
        for (unsigned i = 0; i < flows->c->unit; i++)
            *to[i] = *from[i];
    }
}

static bool visit(void *context, const struct case_op *op)
{
    struct flows *flows = context;
    const struct fuzz_case *c = flows->c;
    if (op->kind == DO_RELOAD)
        load_design(flows);
    if (op->kind == DO_RESET)
        flows->ends[op->subject].current = flows->ends[op->subject].movements.count;
    if (op->kind != DO_START)
        return true;
    const struct transfer_spec *transfer = &c->transfers[op->subject];
    uint64_t words = (uint64_t)start_runs(c, op) * transfer->bds * transfer->units * c->unit;
    *VEC_ADD(flows->arena, flows->ends[transfer->end].movements) =
        (struct movement){op, transfer->cyclic ? UINT64_MAX : words, 0};
    run_stream(flows, transfer->end / 2U);
    return true;
}

struct case_bytes case_bytes(struct arena *arena, const struct fuzz_case *c)
{
    struct flows flows = {.arena = arena, .c = c, .layout = case_layout(c)};
    flows.input = counting_words(arena, flows.layout.buffer_words, 1);
    flows.output = ARENA_ARRAY(arena, uint32_t, flows.layout.output_words);
    load_design(&flows);
    for (unsigned stream = 0; stream < CASE_STREAMS; stream++)
        run_stream(&flows, stream);
    case_walk(c, 0, c->op_count, visit, &flows);
    return (struct case_bytes){
        .input = flows.input,
        .zeros = ARENA_ARRAY(arena, uint32_t, flows.layout.output_words),
        .output = flows.output,
        .input_bytes = sizeof(uint32_t) * flows.layout.buffer_words,
        .output_bytes = sizeof(uint32_t) * flows.layout.output_words,
    };
}
