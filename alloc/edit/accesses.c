/* Edits of a core's acquires and releases. Usually a block releases what it acquires. */
#include "alloc/edit/editor.h"

struct fifo_access {
    struct ir_op *op;
    const char *fifo;
    int64_t size;
    const struct op_list *all;       /* the core's accesses to this fifo */
    int64_t acquired, released;      /* in the op's own block */
    const struct ir_op *counterpart; /* the last acquire before a release, or the next release */
};

static int64_t count_of(const struct ir_op *access)
{
    return CLAMP(ir_get_int(access, KEY_size, 0), 0, INT32_MAX);
}

static const struct op_list *accesses_like(struct editor *editor, const struct ir_op *op)
{
    return accesses_of(editor, party_of(op), ir_get_symbol(editor->ir, op, KEY_symbol));
}

static struct fifo_access read_access(struct editor *editor, struct ir_op *op)
{
    const char *fifo = ir_get_string(op, KEY_symbol);
    struct fifo_access access = {
        .op = op, .fifo = fifo, .size = count_of(op), .all = accesses_like(editor, op)};
    int64_t held = 0;
    VEC_FOR (item, *access.all) {
        const struct ir_op *other = *item;
        bool is_earlier = site_of(other)->number < site_of(op)->number;
        if (other->kind != op->kind &&
            (op->kind == IR_FIFO_RELEASE ? is_earlier : !is_earlier && !access.counterpart))
            access.counterpart = other;
        if (other->block != op->block)
            continue;
        /* An acquire names how many objects are to be held in all. */
        int64_t size = count_of(other);
        int64_t more = other->kind == IR_FIFO_ACQUIRE ? MAX(size - held, 0) : 0;
        access.acquired += more;
        access.released += other->kind == IR_FIFO_RELEASE ? size : 0;
        held = other->kind == IR_FIFO_ACQUIRE ? held + more : MAX(held - size, 0);
    }
    return access;
}

static const char *verb(const struct ir_op *op)
{
    return op->kind == IR_FIFO_ACQUIRE ? "acquire" : "release";
}

static void propose_count(struct editor *editor, const struct fifo_access *access, int64_t count,
                          enum oddness oddness)
{
    const struct ir_op *op = access->op;
    bool fits = count >= MAX(site_of(op)->results_used, 1) && count <= LOCK_MAX &&
                (op->kind == IR_FIFO_RELEASE || op->result_count);
    struct edit *edit = fits && count != access->size ? propose(editor, op, oddness) : NULL;
    if (!edit)
        return;
    set_attribute(editor, edit, op, KEY_size, IR_INT(count));
    edit->fault = TEXT(editor, "this %ss %s of @%s, and should %s %ld", verb(op),
                       count_text(editor, access->size, "object"), access->fifo, verb(op), count);
    edit->cure = TEXT(editor, "%s %s", verb(op), count_text(editor, count, "object"));
    extend_to_twins(editor, edit, op);
}

static void propose_counts(struct editor *editor, const struct fifo_access *access)
{
    int64_t surplus = access->acquired - access->released, size = access->size;
    bool acquires = access->op->kind == IR_FIFO_ACQUIRE;
    int64_t even = acquires ? size - surplus : size + surplus;
    /* Objects that nothing uses were not meant to be acquired, and those in use were. */
    bool is_idle = site_of(access->op)->results_used < size;
    propose_count(editor, access, even,
                  acquires == (surplus > 0) && (!acquires || is_idle) ? UNLIKE_PEERS : OFF_BALANCE);
    for (int64_t count = size - 1; count <= size + 1; count += 2)
        if (count != even)
            propose_count(editor, access, count,
                          acquires && is_idle && count < size ? OFF_BALANCE : FAR_FETCHED);
}

static void propose_move(struct editor *editor, const struct fifo_access *access,
                         enum oddness oddness, const struct ir_op *anchor, bool after,
                         const char *fault, const char *cure)
{
    struct edit *edit = propose(editor, access->op, oddness);
    if (!edit)
        return;
    add_change(editor, edit, access->op, anchor, (struct ir_change){CHANGE_MOVE, .after = after});
    edit->fault = TEXT(editor, "this %s of @%s %s", verb(access->op), access->fifo, fault);
    edit->cure = cure;
    extend_to_twins(editor, edit, access->op);
}

static void propose_later_release(struct editor *editor, const struct fifo_access *release)
{
    const struct ir_op *user =
        release->counterpart
            ? ir_within(release->op->block, site_of(release->counterpart)->last_user)
            : NULL;
    if (user && user->next && site_of(user)->number > site_of(release->op)->number)
        propose_move(editor, release, UNLIKE_PEERS, user, true,
                     "comes before the last use of its object", "move it after that use");
}

static bool is_used_only_in(const struct ir_op *acquire, const struct ir_op *loop)
{
    return !IR_ANY_WITHIN(op, ir_parent(acquire),
                          ANY_BELOW(i, op->operand_count, ir_operand(op, i)->op == acquire) &&
                              !ir_is_inside(op, loop));
}

/* An access belongs in the block of its counterpart, if either of them is alone. */
static void propose_other_loop(struct editor *editor, const struct fifo_access *access)
{
    const struct ir_op *op = access->op, *other = access->counterpart;
    if (!other ||
        (access->acquired && access->released &&
         VEC_ANY(peer, *access->all, (*peer)->block == other->block && (*peer)->kind == op->kind)))
        return;
    bool releases = op->kind == IR_FIFO_RELEASE;
    const struct ir_op *inner = ir_parent(other), *around = ir_within(other->block, op);
    if (around && around != op)
        propose_move(editor, access, OFF_BALANCE, around, releases,
                     releases ? "is inside a loop, and its acquire is not"
                              : "is inside a loop, and its release is not",
                     releases ? "move it after the loop" : "move it before the loop");
    else if (inner->kind == IR_FOR && ir_within(op->block, inner) &&
             (releases || is_used_only_in(op, inner)))
        propose_move(editor, access, UNLIKE_PEERS,
                     releases ? other->block->last : other->block->first, false,
                     releases ? "is outside the loop that acquires"
                              : "is outside the loop that releases",
                     "move it into that loop");
}

static void propose_release_of(struct editor *editor, const struct fifo_access *acquire,
                               int64_t count)
{
    const struct ir_op *op = acquire->op, *user = ir_within(op->block, site_of(op)->last_user);
    struct edit *edit = propose(editor, op, OFF_BALANCE);
    if (!edit)
        return;
    add_change(editor, edit, op, user && user->next ? user : op,
               (struct ir_change){CHANGE_ADD, .added = IR_FIFO_RELEASE, .after = true});
    set_attribute(editor, edit, NULL, KEY_size, IR_INT(count));
    edit->fault = TEXT(editor, "what this acquires from @%s is not released", acquire->fifo);
    edit->cure = acquire->size == 1 ? "release it after its last use"
                                    : TEXT(editor, "release %s after the last use",
                                           count_text(editor, count, "object"));
    extend_to_twins(editor, edit, op);
}

/* All that was acquired, or one, as a sliding window does. */
static void propose_release(struct editor *editor, const struct fifo_access *acquire)
{
    if (acquire->acquired > acquire->released)
        propose_release_of(editor, acquire, acquire->size);
    if (!acquire->released && acquire->size > 1)
        propose_release_of(editor, acquire, 1);
}

static void propose_no_release(struct editor *editor, const struct fifo_access *release)
{
    struct edit *edit = propose_erasing_double(editor, release->op, "release");
    if (!edit && release->released > release->acquired &&
        (edit = propose(editor, release->op, release->acquired ? OFF_BALANCE : MERE_SLIP))) {
        add_change(editor, edit, release->op, NULL, (struct ir_change){.kind = CHANGE_ERASE});
        edit->fault = TEXT(editor, "this release of @%s is one too many", release->fifo);
        edit->cure = "drop it";
    }
    extend_to_twins(editor, edit, release->op);
}

static bool is_end_of(const struct ir_op *fifo, const struct ir_op *access)
{
    bool consumes = ir_get_int(access, KEY_port, PORT_PRODUCE) == PORT_CONSUME;
    for (unsigned i = consumes; i < (consumes ? fifo->operand_count : 1); i++)
        if (ir_operand(fifo, i) == ir_operand(party_of(access), 0))
            return true;
    return false;
}

/* Fifos are mostly released in the order of their acquires. This one stands in the op's place. */
static const char *fifo_opposite(const struct ir_op *access)
{
    enum ir_kind opposite = access->kind == IR_FIFO_ACQUIRE ? IR_FIFO_RELEASE : IR_FIFO_ACQUIRE;
    unsigned place = 0;
    for (const struct ir_op *op = access; (op = op->prev);)
        place += op->kind == access->kind;
    IR_FOR_OPS (op, access->block)
        if (op->kind == opposite && !place--)
            return ir_get_string(op, KEY_symbol);
    return NULL;
}

static void propose_other_fifos(struct editor *editor, const struct fifo_access *access)
{
    const struct ir_op *op = access->op;
    FOR_KIND (fifo, editor, IR_FIFO) {
        const char *name = ir_sym_name(fifo);
        const struct ir_attr *type = ir_get(fifo, KEY_elem_type);
        const struct op_list *others = accesses_of(editor, party_of(op), fifo);
        if (!is_end_of(fifo, op) || others == access->all ||
            (op->result_count && !ir_type_equal(type->type, op->results->type)))
            continue;
        bool is_in_order = g_strcmp0(fifo_opposite(op), name) == 0;
        bool evens = others->count < access->all->count;
        bool is_odd = evens && access->acquired != access->released;
        struct edit *edit = propose(editor, op,
                                    is_in_order && evens ? UNLIKE_PEERS
                                    : is_odd             ? OFF_BALANCE
                                                         : FAR_FETCHED);
        if (!edit)
            continue;
        set_attribute(editor, edit, op, KEY_symbol, IR_STRING(name));
        edit->fault =
            TEXT(editor, "this %s names @%s in place of @%s", verb(op), access->fifo, name);
        edit->cure = TEXT(editor, "%s @%s", verb(op), name);
    }
}

void propose_access_edits(struct editor *editor)
{
    static void (*const proposers[][2])(struct editor *, const struct fifo_access *) = {
        {propose_other_fifos, propose_other_fifos},
        {NULL, propose_no_release},
        {NULL, propose_later_release},
        {propose_other_loop, propose_other_loop},
        {propose_counts, propose_counts},
        {propose_release, NULL},
    };
    VEC(struct fifo_access) accesses = {0};
    VEC_FOR (op, editor->ops)
        if (((*op)->kind == IR_FIFO_ACQUIRE || (*op)->kind == IR_FIFO_RELEASE) &&
            party_of(*op)->kind == IR_CORE && stands_for_twins(*op) &&
            accesses_like(editor, *op)->count <= MOST_PEERS)
            *VEC_ADD(editor->ir->arena, accesses) = read_access(editor, *op);
    for (size_t i = 0; i < G_N_ELEMENTS(proposers); i++)
        VEC_FOR (access, accesses)
            if (proposers[i][access->op->kind == IR_FIFO_RELEASE])
                proposers[i][access->op->kind == IR_FIFO_RELEASE](editor, access);
}
