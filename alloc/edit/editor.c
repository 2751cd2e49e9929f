/* Indexes a design, and ranks the edits that are proposed for it. */
#include "alloc/edit/editor.h"

#include "alloc/passes.h"

#include <string.h>

struct op_list *group(struct editor *editor, const char *topic, const void *a, const void *b,
                      int64_t number)
{
    const uint64_t key[] = {g_quark_from_static_string(topic), (uintptr_t)a, (uintptr_t)b,
                            (uint64_t)number};
    return NAMED_OBJECT(editor->ir->arena, &editor->groups, key, struct op_list);
}

void group_add(struct editor *editor, struct op_list *list, struct ir_op *op)
{
    *VEC_ADD(editor->ir->arena, *list) = op;
}

struct edit *propose(struct editor *editor, const struct ir_op *op, enum oddness oddness)
{
    unsigned distance = site_of(op)->is_named ? 0 : site_of(party_of(op))->party_is_named ? 1 : 2;
    unsigned rank = 2 * oddness + distance, ahead = 0;
    for (unsigned i = 0; i <= rank; i++)
        ahead += editor->ranked[i];
    if (ahead >= MOST_EDITS)
        return NULL;
    editor->ranked[rank]++;
    struct edit *edit = ARENA_NEW(editor->ir->arena, struct edit);
    *edit = (struct edit){.origin = op->origin,
                          .restores_pattern = oddness == UNLIKE_PEERS,
                          .rank = rank,
                          .in_sequence = ir_ancestor(op, IR_SEQUENCE) != NULL};
    return *VEC_ADD(editor->ir->arena, editor->edits) = edit;
}

struct edit *propose_once(struct editor *editor, struct ir_op *op, enum oddness oddness,
                          int64_t value)
{
    struct op_list *reasons = group(editor, "proposed", op, NULL, value);
    if (reasons->count >= FAR_FETCHED + 1U - oddness)
        return NULL;
    while (reasons->count < FAR_FETCHED + 1U - oddness)
        group_add(editor, reasons, op);
    return propose(editor, op, oddness);
}

void add_change(struct editor *editor, struct edit *edit, const struct ir_op *op,
                const struct ir_op *other, struct ir_change change)
{
    change.op = op ? site_of(op)->number : ADDED_OP;
    change.other = other ? site_of(other)->number : change.op;
    *VEC_ADD(editor->ir->arena, edit->changes) = change;
}

void set_attribute(struct editor *editor, struct edit *edit, const struct ir_op *op,
                   enum ir_key key, struct ir_attr attr)
{
    attr.key = (uint16_t)key;
    add_change(editor, edit, op, NULL, (struct ir_change){CHANGE_ATTRIBUTE, .attr = attr});
}

void set_operand(struct editor *editor, struct edit *edit, const struct ir_op *op, unsigned slot,
                 const struct ir_value *value)
{
    uint32_t argument = value->op ? 0 : (uint32_t)(value - value->block->args);
    add_change(editor, edit, op, ir_definer(value),
               (struct ir_change){CHANGE_OPERAND, .slot = slot, .argument = argument});
}

struct edit *propose_number(struct editor *editor, const struct ir_op *op, enum oddness oddness,
                            enum ir_key key, int64_t number, const char *subject,
                            const char *property)
{
    int64_t old = ir_get_int(op, key, 0);
    struct edit *edit = number >= 0 && number != old ? propose(editor, op, oddness) : NULL;
    if (!edit)
        return NULL;
    set_attribute(editor, edit, op, key, IR_INT(number));
    edit->fault = TEXT(editor, "%s has %s of %ld, and needs %ld", subject, property, old, number);
    edit->cure = TEXT(editor, "give %s %s of %ld", subject, property, number);
    return edit;
}

void propose_operand(struct editor *editor, const struct ir_op *op, enum oddness oddness,
                     unsigned slot, const struct ir_value *other)
{
    struct edit *edit = propose(editor, op, oddness);
    if (!edit)
        return;
    set_operand(editor, edit, op, slot, other);
    edit->fault = TEXT(editor, "this names %s in place of %s",
                       value_name(editor, ir_operand(op, slot)), value_name(editor, other));
    edit->cure = TEXT(editor, "name %s", value_name(editor, other));
}

static bool attrs_equal(const struct ir_attr *a, const struct ir_attr *b)
{
    int64_t x, y;
    if (ir_attr_fold(a, &x) && ir_attr_fold(b, &y))
        return x == y;
    return b && a->kind == b->kind && a->count == b->count &&
           g_strcmp0(ir_attr_string(a), ir_attr_string(b)) == 0 &&
           ir_attr_value(a) == ir_attr_value(b) &&
           ALL_BELOW(i, a->count, attrs_equal(&a->items[i], &b->items[i]));
}

struct edit *propose_erasing_double(struct editor *editor, const struct ir_op *op, const char *noun)
{
    const struct ir_op *before = op->prev;
    while (before && before->kind == IR_CONSTANT)
        before = before->prev;
    bool same =
        before && before->kind == op->kind && before->attr_count == op->attr_count &&
        (!op->operand_count || ir_operand(op, 0) == ir_operand(before, 0)) &&
        ALL_BELOW(i, op->attr_count, attrs_equal(&op->attrs[i], ir_get(before, op->attrs[i].key)));
    struct edit *edit = same ? propose(editor, op, UNLIKE_PEERS) : NULL;
    if (!edit)
        return NULL;
    add_change(editor, edit, op, NULL, (struct ir_change){.kind = CHANGE_ERASE});
    edit->fault = TEXT(editor, "this %s is written twice", noun);
    edit->cure = "drop one of the two";
    return edit;
}

int64_t rebalanced(const struct editor *editor, int64_t count, bool up)
{
    uint64_t have = editor->error->balance.have, need = editor->error->balance.need, product;
    uint64_t times = up ? MAX(have, need) : MIN(have, need), over = have + need - times;
    if (!over || count <= 0 || __builtin_mul_overflow((uint64_t)count, times, &product))
        return 0;
    return product % over || product / over > UINT32_MAX ? 0 : (int64_t)(product / over);
}

const struct origin *attribute_origin(struct editor *editor, const struct ir_op *op,
                                      enum ir_key key)
{
    if (!op->region_count || !ir_get(op, key) || !op->origin)
        return op->origin;
    struct origin *origin = arena_copy(editor->ir->arena, op->origin, sizeof *origin);
    const char *line = origin->file->text;
    for (uint32_t number = 1; number < origin->line; number++)
        line = strchr(line, '\n') + 1;
    const char *name = strstr(line, ir_key_name(key));
    for (const char *end; name && (end = memchr(line, '\n', (size_t)(name - line))); line = end + 1)
        origin->line++;
    origin->column = name ? (uint32_t)(name - line) + 1 : origin->column;
    return origin;
}

const char *value_name(struct editor *editor, const struct ir_value *value)
{
    if (value->op && origin_is_python(value->op->origin)) /* nobody has seen its name in the MLIR */
        return TEXT(editor, "that of line %u", value->op->origin->user->line);
    return value->name ? TEXT(editor, "%%%s", value->name) : "another value";
}

const char *count_text(struct editor *editor, int64_t count, const char *noun)
{
    return TEXT(editor, "%ld %s%s", count, noun, plural((uint64_t)count));
}

struct ir_attr number_list(struct editor *editor, const int64_t *numbers, size_t count)
{
    struct ir_attr list = ir_list(editor->ir, count);
    for (size_t i = 0; i < count; i++)
        list.items[i] = IR_INT(numbers[i]);
    return list;
}

const char *list_text(struct editor *editor, const int64_t *numbers, size_t count)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, "%s%ld", i ? ", " : "", numbers[i]);
    return TEXT(editor, "[%s]", text->str);
}

static struct ir_op *find_party(struct ir *ir, struct ir_op *op)
{
    struct ir_op *parent = ir_parent(op);
    if (op->kind == IR_CONFIGURE_TASK_FOR || op->kind == IR_DMA_WAIT || op->kind == IR_MEMCPY_ND) {
        enum ir_key key = op->kind == IR_MEMCPY_ND ? KEY_metadata : KEY_symbol;
        struct ir_op *channel = ir_get_symbol(ir, op, key);
        return channel ? channel : op;
    }
    if (op->kind >= IR_START_TASK && op->kind <= IR_FREE_TASK && ir_operand(op, 0)->op)
        return find_party(ir, ir_operand(op, 0)->op);
    for (struct ir_op *owner = parent; owner; owner = ir_parent(owner))
        if (owner->kind == IR_CORE || owner->kind == IR_PACKET_FLOW ||
            owner->kind == IR_CONFIGURE_TASK || owner->kind == IR_CONFIGURE_TASK_FOR)
            return party_of(owner);
    return op;
}

static void claim_chain(struct ir_op *start)
{
    for (struct ir_block *block = start->successors->block;
         block && ir_first(block, IR_DMA_BD) && party_of(block->last) == block->last;
         block = block->last->kind == IR_NEXT_BD ? block->last->successors->block : NULL)
        IR_FOR_OPS (op, block)
            site_of(op)->party = start;
}

static void note_uses_of_objects(struct ir_op *user)
{
    for (unsigned i = 0; i < user->operand_count; i++) {
        const struct ir_value *value = ir_operand(user, i);
        while (value->op && value->op->kind >= IR_SUBVIEW)
            value = ir_operand(value->op, 0);
        struct op_site *site = value->op ? site_of(value->op) : NULL;
        if (!site || value->op->kind != IR_FIFO_ACQUIRE)
            continue;
        site->last_user = user;
        site->results_used = MAX(site->results_used, (unsigned)(value - value->op->results) + 1);
    }
}

static void index_ops(struct editor *editor)
{
    struct ir *ir = editor->ir;
    for (struct ir_op *op = ir->module; op; op = ir_walk(ir->module, op)) {
        op->mark = ARENA_NEW(ir->arena, struct op_site);
        site_of(op)->number = (uint32_t)editor->ops.count;
        site_of(op)->party = find_party(ir, op);
        group_add(editor, &editor->ops, op);
        group_add(editor, &editor->of_kind[op->kind], op);
        note_uses_of_objects(op);
    }
    FOR_KIND (start, editor, IR_DMA_START)
        claim_chain(start);
}

static void add_line(GHashTable *lines, const struct origin *origin)
{
    if (origin)
        g_hash_table_add(lines, GUINT_TO_POINTER(origin->line));
}

static void read_errors(struct editor *editor, const struct findings *findings)
{
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    VEC_FOR (item, findings->list) {
        const struct finding *error = *item;
        if (error->severity != SEVERITY_ERROR || error->allowed)
            continue;
        if (!editor->error || (error->balance.need && !editor->error->balance.need))
            editor->error = error;
        add_line(lines, error->origin);
        VEC_FOR (note, error->notes)
            add_line(lines, note->origin);
        VEC_FOR (link, error->chain)
            add_line(lines, link->origin);
    }
    VEC_FOR (op, editor->ops)
        if ((*op)->origin && g_hash_table_contains(lines, GUINT_TO_POINTER((*op)->origin->line)))
            site_of(*op)->is_named = site_of(party_of(*op))->party_is_named = true;
}

struct edit_list list_edits(struct arena *arena, const struct source_file *source,
                            const struct findings *findings)
{
    static proposer *const proposers[] = {
        propose_access_edits, propose_task_edits, propose_name_edits,     propose_lock_edits,
        propose_route_edits,  propose_loop_edits, propose_transfer_edits, propose_fifo_edits};
    struct ir ir = {.arena = arena, .findings = &(struct findings){.arena = arena}};
    struct edit_list ranked = {0};
    if (!mlir_parse(&ir, source))
        return ranked;
    struct editor editor = {.ir = &ir};
    index_ops(&editor);
    read_errors(&editor, findings);
    find_twins(&editor);
    for (size_t i = 0; i < G_N_ELEMENTS(proposers); i++)
        proposers[i](&editor);
    /* Of edits that are equally likely, one at the error's own line goes first. */
    const struct origin *own = editor.error ? editor.error->origin : NULL;
    for (unsigned turn = 0; turn < 2 * RANKS; turn++)
        VEC_FOR (item, editor.edits) {
            const struct edit *edit = *item;
            bool is_elsewhere = !own || !edit->origin || edit->origin->line != own->line;
            if (2 * edit->rank + is_elsewhere == turn && ranked.count < MOST_EDITS)
                *VEC_ADD(arena, ranked) = *item;
        }
    return ranked;
}

struct count_guesses guesses_for(const struct editor *editor, int64_t count)
{
    const struct count_guess all[] = {{rebalanced(editor, count, true), OFF_BALANCE},
                                      {rebalanced(editor, count, false), OFF_BALANCE},
                                      {count + 1, MERE_SLIP},
                                      {count - 1, MERE_SLIP},
                                      {count * 2, MERE_SLIP},
                                      {count / 2, MERE_SLIP}};
    struct count_guesses guesses = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (all[i].number)
            *VEC_ADD(editor->ir->arena, guesses) = all[i];
    return guesses;
}
