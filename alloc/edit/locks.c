/* Edits of declared locks and their uses. Usually a core or a ring of BDs acquires and releases in
 * pairs, and works each of its locks equally often and by one amount. */
#include "alloc/edit/editor.h"

static bool releases(const struct ir_op *use)
{
    return ir_get_int(use, KEY_action, 0) == LOCK_RELEASE;
}

static const char *verb(bool release)
{
    return release ? "release" : "acquire";
}

static struct ir_op *lock_of(const struct ir_op *use)
{
    return ir_operand_op(use, 0, IR_LOCK);
}

/* `party` may be NULL, for all. */
static struct op_list *uses(struct editor *editor, const struct ir_op *party,
                            const struct ir_op *lock, bool release)
{
    return group(editor, "lock uses", party, lock, release);
}

/* Of any lock, by the same party. */
static struct op_list *uses_beside(struct editor *editor, const struct ir_op *use)
{
    return group(editor, "party's uses", party_of(use), NULL, 0);
}

static struct op_list *settings_of(struct editor *editor, const struct ir_op *lock)
{
    return group(editor, "set locks", lock, NULL, 0);
}

static const char *lock_name(struct editor *editor, const struct ir_op *lock)
{
    const char *name = ir_sym_name(lock);
    return name ? TEXT(editor, "@%s", name) : value_name(editor, lock->results);
}

/* Whether the party of `use` seems to lack such an action on the lock. */
static bool is_lacking(struct editor *editor, const struct ir_op *use, const struct ir_op *lock,
                       bool release)
{
    size_t own = uses(editor, party_of(use), lock, release)->count;
    if (settings_of(editor, lock)->count && !own)
        return false;
    if (!own)
        return !uses(editor, NULL, lock, release)->count &&
               uses(editor, NULL, lock, !release)->count;
    return own < site_of(party_of(use))->most_alike;
}

static void propose_other_locks(struct editor *editor, const struct ir_op *use)
{
    const struct ir_op *own = lock_of(use);
    size_t alike = uses(editor, party_of(use), own, releases(use))->count;
    FOR_KIND (lock, editor, IR_LOCK) {
        if (lock == own || ir_operand(lock, 0) != ir_operand(own, 0))
            continue;
        size_t theirs = uses(editor, party_of(use), lock, releases(use))->count;
        bool is_stray = alike == 1 ? uses(editor, NULL, own, releases(use))->count > 1 ||
                                         !uses(editor, NULL, own, !releases(use))->count
                                   : alike > theirs + 1;
        bool lacking = is_lacking(editor, use, lock, releases(use));
        enum oddness oddness = !lacking ? FAR_FETCHED : is_stray ? UNLIKE_PEERS : MERE_SLIP;
        struct edit *edit = lacking || theirs ? propose(editor, use, oddness) : NULL;
        if (!edit)
            continue;
        set_operand(editor, edit, use, 0, lock->results);
        edit->fault = TEXT(editor, "this %ss %s in place of %s", verb(releases(use)),
                           lock_name(editor, own), lock_name(editor, lock));
        edit->cure = TEXT(editor, "%s %s", verb(releases(use)), lock_name(editor, lock));
    }
}

static void propose_amounts(struct editor *editor, const struct ir_op *use)
{
    int64_t amount = ir_get_int(use, KEY_value, -1);
    if (amount < 0 || amount > LOCK_MAX)
        return;
    /* How often each amount is used on this lock, and by this party. */
    unsigned votes[LOCK_MAX + 2] = {0};
    const struct op_list *peers[] = {uses(editor, NULL, lock_of(use), false),
                                     uses(editor, NULL, lock_of(use), true),
                                     uses_beside(editor, use)};
    for (size_t i = 0; i < G_N_ELEMENTS(peers); i++)
        VEC_FOR (peer, *peers[i])
            votes[CLAMP(ir_get_int(*peer, KEY_value, 0), 0, LOCK_MAX)] += *peer != use;
    const char *subject =
        TEXT(editor, "this %s of %s", verb(releases(use)), lock_name(editor, lock_of(use)));
    for (int64_t other = 1; other <= LOCK_MAX; other++)
        if (votes[other] || labs(other - amount) == 1 || other == 2 * amount)
            propose_number(editor, use,
                           votes[other] > votes[amount] ? UNLIKE_PEERS
                           : votes[other]               ? MERE_SLIP
                                                        : FAR_FETCHED,
                           KEY_value, other, subject, "a value");
}

/* An exact acquire takes nothing, and is seldom meant on a lock that only counts. */
static void propose_counting(struct editor *editor, const struct ir_op *use)
{
    bool is_odd =
        ir_get_int(use, KEY_action, 0) == LOCK_ACQUIRE && !settings_of(editor, lock_of(use))->count;
    struct edit *edit = is_odd ? propose(editor, use, UNLIKE_PEERS) : NULL;
    if (!edit)
        return;
    set_attribute(editor, edit, use, KEY_action, IR_INT(LOCK_ACQUIRE_AT_LEAST));
    edit->fault = TEXT(editor, "this waits for an exact value of %s, and takes nothing from it",
                       lock_name(editor, lock_of(use)));
    edit->cure = in_words_of(use->origin, "use AcquireGreaterEqual",
                             "use LockAction.AcquireGreaterEqual", NULL);
}

static void propose_addition(struct editor *editor, const struct ir_op *anchor,
                             const struct ir_op *lock, bool release)
{
    const struct op_list *models = uses(editor, NULL, lock, release);
    const struct ir_op *model =
        (models->count ? models : uses(editor, NULL, lock, !release))->items[0];
    struct edit *edit = propose(editor, anchor, UNLIKE_PEERS);
    if (!edit)
        return;
    add_change(editor, edit, model, anchor,
               (struct ir_change){CHANGE_ADD, .added = IR_USE_LOCK, .slot = 1, .after = release});
    set_operand(editor, edit, NULL, 0, lock->results);
    set_attribute(editor, edit, NULL, KEY_value, IR_INT(ir_get_int(model, KEY_value, 1)));
    if (!models->count)
        set_attribute(editor, edit, NULL, KEY_action,
                      IR_INT(release ? LOCK_RELEASE : LOCK_ACQUIRE_AT_LEAST));
    edit->fault = TEXT(editor, "%s of %s is missing %s this", release ? "a release" : "an acquire",
                       lock_name(editor, lock), release ? "after" : "before");
    edit->cure = TEXT(editor, "%s it there", verb(release));
}

/* Where its block has too few of one action: around a BD, or in a core next to another use. */
static void propose_missing_uses(struct editor *editor, const struct ir_op *use)
{
    int surplus = 0;
    IR_FOR_OPS (op, use->block)
        surplus += op->kind != IR_USE_LOCK ? 0 : releases(op) ? -1 : 1;
    bool release = surplus > 0;
    const struct ir_op *bd = ir_first(use->block, IR_DMA_BD), *anchor = bd ? bd : use;
    if (!bd && releases(use) != release) {
        /* The only one may be missing, and then it belongs at the block's end or start. */
        anchor = !release ? use->block->first : use->next ? use->block->last->prev : use;
        while (!release && anchor->kind == IR_CONSTANT)
            anchor = anchor->next;
    }
    FOR_KIND (lock, editor, IR_LOCK) {
        struct op_list *tried = group(editor, "added uses", anchor, lock, 0);
        if (!surplus || tried->count || !is_lacking(editor, use, lock, release))
            continue;
        group_add(editor, tried, lock);
        propose_addition(editor, anchor, lock, release);
    }
}

static bool is_work(const struct ir_op *op)
{
    return (op->kind == IR_CALL || op->kind == IR_STORE || op->kind == IR_LOAD ||
            op->region_count) &&
           !IR_ANY_WITHIN(inner, op, inner->kind == IR_USE_LOCK || inner->kind == IR_FIFO_ACQUIRE);
}

/* Work stands between acquires and releases. Any that follows a release, with no acquire before
 * it, belongs before that release; and likewise for an acquire. */
static void propose_other_place(struct editor *editor, const struct ir_op *use)
{
    bool release = releases(use);
    const struct ir_op *work = NULL;
    for (const struct ir_op *op = use; (op = release ? op->next : op->prev);) {
        if (op->kind == IR_USE_LOCK && releases(op) != release)
            break;
        work = is_work(op) ? op : work;
    }
    struct edit *edit = work ? propose(editor, use, UNLIKE_PEERS) : NULL;
    if (!edit)
        return;
    add_change(editor, edit, use, work, (struct ir_change){CHANGE_MOVE, .after = release});
    set_attribute(editor, edit, use, KEY_value, IR_INT(ir_get_int(use, KEY_value, 1)));
    edit->fault = TEXT(editor, "this %s of %s comes too %s", verb(release),
                       lock_name(editor, lock_of(use)), release ? "early" : "late");
    edit->cure = release ? "move it after the work that follows" : "move it before the work above";
}

/* A lock that counts free buffers starts with what one round of a ring of BDs takes or gives. */
static void propose_initial_values(struct editor *editor, struct ir_op *lock)
{
    int64_t initial = CLAMP(ir_get_int(lock, KEY_init, 0), 0, LOCK_MAX), rounds[2] = {0};
    bool is_near = false, counts_room = false;
    for (int release = 0; release < 2; release++)
        VEC_FOR (use, *uses(editor, NULL, lock, release)) {
            const struct ir_op *party = party_of(*use);
            is_near |= site_of(party)->party_is_named;
            if (party->kind != IR_DMA_START)
                continue;
            rounds[release] += CLAMP(ir_get_int(*use, KEY_value, 1), 0, LOCK_MAX);
            counts_room |= release == (ir_get_int(party, KEY_direction, 0) == MM2S);
        }
    site_of(lock)->party_is_named |= is_near;
    int64_t round = MAX(rounds[0], rounds[1]), usual = counts_room ? round : 0;
    const char *name = lock_name(editor, lock);
    enum oddness oddness = !round                    ? MERE_SLIP
                           : counts_room == !initial ? UNLIKE_PEERS
                                                     : OFF_BALANCE;
    const char *property = in_words_of(lock->origin, "an initial value", "an init", NULL);
    propose_number(editor, lock, oddness, KEY_init, usual, name, property);
    for (int64_t value = initial - 1; value <= initial + 3 && (is_near || value <= initial);
         value++)
        if (value != usual)
            propose_number(editor, lock, labs(value - initial) == 1 ? MERE_SLIP : FAR_FETCHED,
                           KEY_init, value, name, property);
}

void propose_lock_edits(struct editor *editor)
{
    struct op_list all = {0};
    FOR_KIND (set, editor, IR_SET_LOCK)
        group_add(editor, settings_of(editor, lock_of(set)), set);
    FOR_KIND (use, editor, IR_USE_LOCK) {
        if (!lock_of(use))
            continue;
        group_add(editor, uses(editor, NULL, lock_of(use), releases(use)), use);
        struct op_list *alike = uses(editor, party_of(use), lock_of(use), releases(use));
        struct op_site *party = site_of(party_of(use));
        group_add(editor, alike, use);
        party->most_alike = MAX(party->most_alike, alike->count);
        group_add(editor, uses_beside(editor, use), use);
    }
    FOR_KIND (use, editor, IR_USE_LOCK)
        if (lock_of(use) && uses_beside(editor, use)->count <= MOST_PEERS)
            group_add(editor, &all, use);
    VEC_FOR (use, all)
        propose_erasing_double(editor, *use, verb(releases(*use)));
    VEC_FOR (use, all) {
        propose_other_locks(editor, *use);
        propose_amounts(editor, *use);
        propose_counting(editor, *use);
    }
    VEC_FOR (use, all) {
        propose_missing_uses(editor, *use);
        if (party_of(*use)->kind == IR_CORE)
            propose_other_place(editor, *use);
    }
    FOR_KIND (lock, editor, IR_LOCK)
        propose_initial_values(editor, lock);
}
