/* Edits of how often a loop runs, where it hands something over or starts a transfer, and of the
 * parameters that may decide that. */
#include "alloc/edit/editor.h"

static bool is_visible(const struct ir_op *op)
{
    return op->kind == IR_FIFO_ACQUIRE || op->kind == IR_FIFO_RELEASE || op->kind == IR_USE_LOCK ||
           op->kind == IR_START_TASK || op->kind == IR_MEMCPY_ND || op->kind == IR_PUT_STREAM ||
           op->kind == IR_GET_STREAM || op->kind == IR_PUT_CASCADE || op->kind == IR_GET_CASCADE;
}

/* Loops in other cores are its peers if they lie as deep and hold as much that others can see. */
static struct op_list *peers_of(struct editor *editor, const struct ir_op *loop)
{
    int64_t visible = 0;
    unsigned depth = 0;
    for (const struct ir_op *op = loop; (op = ir_walk(loop, op));)
        visible += is_visible(op);
    for (const struct ir_op *op = loop; (op = ir_ancestor(op, IR_FOR));)
        depth++;
    return visible ? group(editor, "loops", GUINT_TO_POINTER(depth), NULL, visible) : NULL;
}

static int64_t read_trips(const struct ir_op *loop, int64_t bounds[3])
{
    for (unsigned i = 0; i < 3; i++)
        if (!ir_fold(ir_operand(loop, i), &bounds[i]) || bounds[i] < INT32_MIN ||
            (i != 1 && bounds[i] > INT32_MAX))
            return -1;
    int64_t trips = bounds[2] > 0 ? ir_loop_trips(bounds) : -1;
    return trips < FOREVER_TRIPS ? trips : -1;
}

/* The bound that IRON gives a core's outer loop. */
#define IRON_FOREVER INT64_MAX

static void propose_trips(struct editor *editor, struct ir_op *loop, int64_t trips,
                          enum oddness oddness)
{
    int64_t bounds[3], old = read_trips(loop, bounds);
    struct edit *edit =
        trips > 0 && trips != old ? propose_once(editor, loop, oddness, trips) : NULL;
    if (!edit)
        return;
    edit->sets_trips = true;
    bool is_endless = trips == IRON_FOREVER;
    int64_t bound = is_endless ? trips : bounds[0] + trips * bounds[2];
    add_change(editor, edit, loop, NULL,
               (struct ir_change){CHANGE_CONSTANT, .slot = 1, .attr = IR_INT(bound)});
    edit->fault = TEXT(editor, "this loop makes %s, and %s", count_text(editor, old, "trip"),
                       is_endless ? "more are needed" : TEXT(editor, "should make %ld", trips));
    edit->cure =
        is_endless ? in_words_of(loop->origin, "let it run for ever", "make it range_(sys.maxsize)",
                                 "make it range_(sys.maxsize), or give its Worker while_true=True")
        : origin_is_python(loop->origin) ? TEXT(editor, "let its range_ stop at %ld", bound)
                                         : TEXT(editor, "let it run to %ld", bound);
    extend_to_twins(editor, edit, loop);
}

static void propose_for_loop(struct editor *editor, struct ir_op *loop, const struct op_list *peers)
{
    int64_t bounds[3], trips = read_trips(loop, bounds);
    size_t alike = 0;
    VEC_FOR (peer, *peers)
        alike += read_trips(*peer, bounds) == trips;
    VEC_FOR (peer, *peers)
        if (party_of(*peer) != party_of(loop))
            propose_trips(editor, loop, read_trips(*peer, bounds),
                          2 * alike < peers->count ? UNLIKE_PEERS : MERE_SLIP);
    bool ends_core = party_of(loop)->kind == IR_CORE && !ir_ancestor(loop, IR_FOR);
    if (ends_core && editor->error->dispatch) {
        propose_trips(editor, loop, IRON_FOREVER, UNLIKE_PEERS);
        return;
    }
    propose_trips(editor, loop, rebalanced(editor, trips, true), OFF_BALANCE);
    propose_trips(editor, loop, rebalanced(editor, trips, false), OFF_BALANCE);
    int64_t slips[] = {trips + 1, trips - 1, trips * 2, trips / 2};
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) /* counts are mostly even */
        propose_trips(editor, loop, slips[i], trips % 2 && i < 2 ? OFF_BALANCE : MERE_SLIP);
    if (ends_core)
        propose_trips(editor, loop, IRON_FOREVER, FAR_FETCHED);
}

/* Only one that the error names is known to steer a core. */
static void propose_parameter(struct editor *editor, const struct ir_op *write, const char *subject)
{
    int64_t value = ir_get_int(write, KEY_value, -1);
    if (!site_of(write)->is_named || value < 0 || value > INT32_MAX)
        return;
    struct count_guesses guesses = guesses_for(editor, value);
    VEC_FOR (guess, guesses)
        propose_number(editor, write, guess->oddness, KEY_value, guess->number, subject, "a value");
}

void propose_loop_edits(struct editor *editor)
{
    int64_t bounds[3];
    struct op_list loops = {0};
    FOR_KIND (loop, editor, IR_FOR) {
        struct op_list *peers = read_trips(loop, bounds) >= 0 ? peers_of(editor, loop) : NULL;
        if (peers)
            group_add(editor, peers, loop);
        if (peers && stands_for_twins(loop))
            group_add(editor, &loops, loop);
    }
    VEC_FOR (loop, loops)
        if (peers_of(editor, *loop)->count <= MOST_PEERS)
            propose_for_loop(editor, *loop, peers_of(editor, *loop));
    FOR_KIND (write, editor, IR_RTP_WRITE)
        propose_parameter(editor, write, "this parameter");
    FOR_KIND (write, editor, IR_SET_LOCK)
        propose_parameter(editor, write, "this set_lock");
}
