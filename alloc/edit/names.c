/* Edits of which buffer, argument, word or channel an op names. A wrong one leaves another idle. */
#include "alloc/edit/editor.h"

static bool is_storage(const struct ir_value *value)
{
    return value->op
               ? value->op->kind == IR_BUFFER
               : value->block->region->op->kind == IR_SEQUENCE && value->type->kind == TYPE_MEMREF;
}

static struct op_list *party_uses(struct editor *editor, const struct ir_op *party,
                                  const struct ir_value *storage)
{
    return group(editor, "party's storage", party, storage, 0);
}

static struct op_list *parties_on(struct editor *editor, const struct ir_value *storage)
{
    return group(editor, "parties", storage, NULL, 0);
}

/* A channel keeps to one argument, and every argument is used. */
static enum oddness argument_oddness(struct editor *editor, const struct ir_op *op,
                                     const struct ir_value *own, const struct ir_value *other)
{
    size_t here = party_uses(editor, party_of(op), own)->count;
    if (party_uses(editor, party_of(op), other)->count > here)
        return UNLIKE_PEERS;
    if (parties_on(editor, other)->count)
        return FAR_FETCHED;
    return here > 1 || parties_on(editor, own)->count > 1 ? UNLIKE_PEERS : OFF_BALANCE;
}

/* A buffer has one party to fill it and one to empty it, and each goes round its buffers evenly. */
static enum oddness buffer_oddness(struct editor *editor, const struct ir_op *op,
                                   const struct ir_value *own, const struct ir_value *other)
{
    size_t there = party_uses(editor, party_of(op), other)->count;
    if (!there)
        return parties_on(editor, other)->count == 1 ? UNLIKE_PEERS : FAR_FETCHED;
    return party_uses(editor, party_of(op), own)->count >= there + 2 ? OFF_BALANCE : FAR_FETCHED;
}

/* Any other bytes end a race of the sequence, so there only a pattern speaks for an edit. */
static bool would_prove_nothing(const struct editor *editor, enum oddness oddness)
{
    return oddness != UNLIKE_PEERS && editor->error->kind == FINDING_DATA_RACE &&
           editor->error->some_timings;
}

static void propose_storage(struct editor *editor, const struct ir_op *op, unsigned slot,
                            const struct ir_value *other)
{
    const struct ir_value *own = ir_operand(op, slot);
    if (other == own || !ir_type_equal(own->type, other->type))
        return;
    enum oddness oddness = (own->op ? buffer_oddness : argument_oddness)(editor, op, own, other);
    if (own->op || !would_prove_nothing(editor, oddness))
        propose_operand(editor, op, oddness, slot, other);
}

static void propose_other_storage(struct editor *editor, const struct ir_op *op, unsigned slot)
{
    const struct ir_value *own = ir_operand(op, slot);
    if (!own->op) {
        for (uint32_t i = 0; i < own->block->arg_count; i++)
            propose_storage(editor, op, slot, &own->block->args[i]);
        return;
    }
    VEC_FOR (buffer, *group(editor, "buffers", ir_operand(own->op, 0), NULL, 0))
        propose_storage(editor, op, slot, (*buffer)->results);
}

static void count_storage(struct editor *editor, struct ir_op *op, const struct ir_value *storage)
{
    struct op_list *uses = party_uses(editor, party_of(op), storage);
    if (!uses->count)
        group_add(editor, parties_on(editor, storage), party_of(op));
    group_add(editor, uses, op);
}

static bool names_channel(const struct ir_op *op)
{
    return party_of(op) != op && (op->kind == IR_CONFIGURE_TASK_FOR || op->kind == IR_MEMCPY_ND ||
                                  op->kind == IR_DMA_WAIT);
}

static struct op_list *on_channel(struct editor *editor, const struct ir_op *channel, bool waits)
{
    return group(editor, "channel's ops", channel, NULL, waits);
}

/* The argument that a transfer moves, or NULL. */
static const struct ir_value *moved_by(const struct ir_op *op)
{
    const struct ir_op *bd = op->region_count ? ir_first(ir_body(op), IR_DMA_BD) : op;
    return bd && bd->operand_count ? ir_operand(bd, 0) : NULL;
}

bool is_drain(const struct ir_op *channel)
{
    return channel->kind == IR_FIFO ? !is_shim(ir_operand(channel, 0))
                                    : ir_get_int(channel, KEY_direction, 0) == S2MM;
}

/* Arguments mostly come in the order of their channels, with results last. */
static bool suits_order(struct editor *editor, const struct ir_op *op, const struct ir_op *channel)
{
    const struct op_list *alike = on_channel(editor, party_of(op), false);
    bool is_last = ALL_BELOW(i, MIN(alike->count, MOST_PEERS),
                             (uintptr_t)moved_by(alike->items[i]) <= (uintptr_t)moved_by(op));
    return is_last == (is_drain(channel) == is_drain(party_of(op))
                           ? site_of(channel)->number > site_of(party_of(op))->number
                           : is_drain(channel));
}

static enum oddness channel_oddness(struct editor *editor, const struct ir_op *op,
                                    const struct ir_op *channel)
{
    bool waits = op->kind == IR_DMA_WAIT;
    size_t own = on_channel(editor, party_of(op), waits)->count;
    size_t other = on_channel(editor, channel, waits)->count;
    if (waits)
        return (is_drain(channel) || other) && other < on_channel(editor, channel, false)->count
                   ? OFF_BALANCE
                   : FAR_FETCHED;
    size_t here = party_uses(editor, party_of(op), moved_by(op))->count;
    size_t there = party_uses(editor, channel, moved_by(op))->count;
    if (!other || (there && here == 1 && own > 1))
        return suits_order(editor, op, channel) ? UNLIKE_PEERS : OFF_BALANCE;
    return there && here > there ? OFF_BALANCE : FAR_FETCHED;
}

static void propose_other_channels(struct editor *editor, const struct ir_op *op,
                                   const struct op_list *channels)
{
    enum ir_key key = op->kind == IR_MEMCPY_ND ? KEY_metadata : KEY_symbol;
    bool is_alone = op->kind != IR_DMA_WAIT && on_channel(editor, party_of(op), false)->count == 1;
    VEC_FOR (channel, *channels) {
        if (*channel == party_of(op) || is_alone || ir_parent(*channel) != ir_parent(party_of(op)))
            continue;
        struct edit *edit = propose(editor, op, channel_oddness(editor, op, *channel));
        if (!edit)
            continue;
        const char *name = ir_sym_name(*channel);
        set_attribute(editor, edit, op, key, IR_STRING(name));
        edit->fault =
            TEXT(editor, "this %s names @%s in place of @%s",
                 op->kind == IR_DMA_WAIT ? "wait" : "transfer", ir_get_string(op, key), name);
        edit->cure = TEXT(editor, "name @%s", name);
    }
}

static struct op_list *writes_beside(struct editor *editor, const struct ir_op *write,
                                     int64_t index)
{
    const struct ir_op *buffer = ir_get_symbol(editor->ir, write, KEY_buffer);
    return group(editor, "parameters", buffer, NULL, index);
}

/* Each word of a buffer of parameters is written equally often, from the first on. */
static void propose_parameter_indices(struct editor *editor)
{
    FOR_KIND (write, editor, IR_RTP_WRITE)
        group_add(editor, writes_beside(editor, write, ir_get_int(write, KEY_index, 0)), write);
    FOR_KIND (write, editor, IR_RTP_WRITE) {
        int64_t own = CLAMP(ir_get_int(write, KEY_index, 0), 0, INT32_MAX);
        size_t alike = writes_beside(editor, write, own)->count;
        for (int64_t index = own - 1; index <= own + 1; index += 2) {
            enum oddness oddness = index < own ? UNLIKE_PEERS
                                   : alike > 1 ? OFF_BALANCE
                                               : FAR_FETCHED;
            if (writes_beside(editor, write, index)->count < alike &&
                !would_prove_nothing(editor, oddness))
                propose_number(editor, write, oddness, KEY_index, index, "this parameter",
                               "an index");
        }
    }
}

static struct op_list host_channels(struct editor *editor)
{
    struct op_list channels = {0};
    VEC_FOR (op, editor->ops)
        if ((*op)->kind == IR_SHIM_ALLOCATION ||
            ((*op)->kind == IR_FIFO &&
             ANY_BELOW(i, (*op)->operand_count, is_shim(ir_operand(*op, i)))))
            group_add(editor, &channels, *op);
    return channels;
}

void propose_name_edits(struct editor *editor)
{
    struct op_list channels = host_channels(editor);
    propose_parameter_indices(editor);
    FOR_KIND (buffer, editor, IR_BUFFER)
        group_add(editor, group(editor, "buffers", ir_operand(buffer, 0), NULL, 0), buffer);
    VEC_FOR (op, editor->ops) {
        for (unsigned i = 0; i < (*op)->operand_count; i++)
            if (is_storage(ir_operand(*op, i)))
                count_storage(editor, *op, ir_operand(*op, i));
        if (names_channel(*op))
            group_add(editor, on_channel(editor, party_of(*op), (*op)->kind == IR_DMA_WAIT), *op);
    }
    VEC_FOR (op, editor->ops) {
        if (names_channel(*op))
            propose_other_channels(editor, *op, &channels);
        for (unsigned i = 0; i < (*op)->operand_count; i++)
            if (is_storage(ir_operand(*op, i)))
                propose_other_storage(editor, *op, i);
    }
}
