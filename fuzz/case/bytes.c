/* Moves the words of a case from end to end. */
#include "fuzz/case/access.h"

/* A push, and how many of its words have moved. */
struct movement {
    struct word_places places;
    uint32_t *buffer;
    unsigned moved;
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
    struct case_bytes bytes;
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
            *VEC_ADD(flows->arena, flow->movements) = (struct movement){
                {NULL, counting_words(flows->arena, c->unit, 0), c->unit, end_is_endless(c, end)},
                flow->buffer,
                0};
    }
}

static struct movement *current_movement(struct end_flow *flow)
{
    return flow->current < flow->movements.count ? &flow->movements.items[flow->current] : NULL;
}

static void advance(struct end_flow *flow, unsigned words)
{
    struct movement *movement = current_movement(flow);
    movement->moved = (movement->moved + words) % movement->places.count;
    flow->current += !movement->moved && !movement->places.endless;
}

static void run_stream(struct flows *flows, unsigned stream)
{
    struct end_flow *sender = &flows->ends[end_number(stream, MM2S)];
    struct end_flow *receiver = &flows->ends[end_number(stream, S2MM)];
    for (const struct movement *from, *to;
         (from = current_movement(sender)) && (to = current_movement(receiver));) {
        for (unsigned i = 0; i < flows->c->unit; i++) {
            uint32_t source = from->places.words[from->moved + i];
            to->buffer[to->places.words[to->moved + i]] =
                source == PADDING_WORD ? 0 : from->buffer[source];
        }
        advance(sender, flows->c->unit);
        advance(receiver, flows->c->unit);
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
    struct word_places places = start_places(flows->arena, c, &flows->layout, op);
    *VEC_ADD(flows->arena, flows->bytes.starts[transfer->end]) = places;
    *VEC_ADD(flows->arena, flows->ends[transfer->end].movements) =
        (struct movement){places, flows->ends[buffer_end(transfer)].buffer, 0};
    run_stream(flows, transfer->end / 2U);
    return true;
}

struct case_bytes case_bytes(struct arena *arena, const struct fuzz_case *c)
{
    struct flows flows = {.arena = arena, .c = c, .layout = case_layout(c)};
    flows.input = counting_words(arena, flows.layout.input_words, 1);
    flows.output = ARENA_ARRAY(arena, uint32_t, flows.layout.output_words);
    flows.bytes = (struct case_bytes){
        .input = flows.input,
        .zeros = ARENA_ARRAY(arena, uint32_t, flows.layout.output_words),
        .output = flows.output,
        .input_bytes = sizeof(uint32_t) * flows.layout.input_words,
        .output_bytes = sizeof(uint32_t) * flows.layout.output_words,
    };
    load_design(&flows);
    for (unsigned stream = 0; stream < CASE_STREAMS; stream++)
        run_stream(&flows, stream);
    case_walk(c, 0, c->op_count, visit, &flows);
    return flows.bytes;
}
