/* Scratchpad parameters: their places in the table, and how their values reach the cores. */
#include "alloc/layout/build.h"
#include "alloc/passes.h"

enum { MAX_PARAMETERS = 32 };

enum use_kind { USE_OFFSET, USE_LENGTH, USE_SIZE, USE_REPEAT, USE_READ, USE_KINDS };

static const struct {
    const char *what;
    enum ir_key name, index;
} uses[USE_KINDS] = {
    {"an offset", KEY_offset_parameter, KEY_offset_state_table_idx},
    {"a length", KEY_length_parameter, KEY_length_state_table_idx},
    {"a size", KEY_size_parameter, KEY_size_state_table_idx},
    {"a repeat count", KEY_repeat_parameter, KEY_repeat_state_table_idx},
    {"a value for a core", KEY_symbol, KEY_state_table_idx},
};

/* The mark of a parameter's op. */
struct parameter {
    op_list users[USE_KINDS];
};

static bool record_use(struct ir *ir, struct ir_op *op, enum use_kind kind)
{
    const char *name = ir_get_string(op, uses[kind].name);
    if (!name)
        return true;
    const struct ir_op *declaration = ir_symbol(ir, op, name);
    if (!declaration || declaration->kind != IR_PARAMETER)
        return ir_error(ir, op, "there is no scratchpad parameter @%s", name);
    const struct ir_type *type = ir_get(declaration, KEY_elem_type)->type;
    if (kind != USE_READ && (type->kind != TYPE_INTEGER || type->bits != 32))
        return ir_error(ir, op, "@%s must be an i32 to serve as %s", name, uses[kind].what) ||
               ir_note(ir, declaration, "it is declared here");
    if (kind == USE_READ && !ir_ancestor(op, IR_CORE))
        return ir_error(ir, op, "only a core can read a parameter");
    struct parameter *parameter = declaration->mark;
    *VEC_ADD(ir->arena, parameter->users[kind]) = op;
    return true;
}

static bool record_uses(struct ir *ir, struct ir_op *op)
{
    if (op->kind == IR_READ_PARAMETER || op->kind == IR_START_TASK)
        return record_use(ir, op, op->kind == IR_START_TASK ? USE_REPEAT : USE_READ);
    return (op->kind != IR_DMA_BD && op->kind != IR_MEMCPY_ND) ||
           (record_use(ir, op, USE_OFFSET) && record_use(ir, op, USE_LENGTH) &&
            record_use(ir, op, USE_SIZE));
}

static bool refuse_mixture(struct ir *ir, const struct ir_op *declaration, enum use_kind a,
                           enum use_kind b)
{
    const struct parameter *parameter = declaration->mark;
    return parameter->users[a].count && parameter->users[b].count &&
           !(ir_error(ir, declaration,
                      "@%s serves as %s and as %s, which the host must encode differently",
                      ir_sym_name(declaration), uses[a].what, uses[b].what) ||
             ir_note(ir, parameter->users[a].items[0], "the one here") ||
             ir_note(ir, parameter->users[b].items[0], "the other here"));
}

/* The host shifts a core's value by 2 bits and a repeat count by 16. A length can undo the 2. */
static bool settle_encoding(struct ir *ir, struct ir_op *declaration)
{
    const struct parameter *parameter = declaration->mark;
    if (ANY_BELOW(kind, USE_KINDS,
                  kind != USE_REPEAT && refuse_mixture(ir, declaration, USE_REPEAT, kind)) ||
        refuse_mixture(ir, declaration, USE_OFFSET, USE_READ))
        return false;
    bool is_read = parameter->users[USE_READ].count;
    VEC_FOR (op, parameter->users[USE_LENGTH])
        ir_set_int(ir, *op, KEY_length_core_encoded, is_read);
    return true;
}

/* The generic form gives the kind by its number. */
static uint8_t shift_of(const struct ir_op *declaration)
{
    const struct parameter *parameter = declaration->mark;
    if (!ir_get(declaration, KEY_kind))
        return parameter->users[USE_REPEAT].count ? 16 : parameter->users[USE_READ].count ? 2 : 0;
    const char *kind = ir_get_string(declaration, KEY_kind);
    int64_t number = ir_get_int(declaration, KEY_kind, -1);
    return !g_strcmp0(kind, "repeat") || number == 2 ? 16
           : !g_strcmp0(kind, "core") || number == 0 ? 2
                                                     : 0;
}

/* What the device's other sequences use is not delivered in a dispatch of this one. */
static bool is_used_by(const struct parameter *parameter, const struct ir_op *sequence)
{
    for (enum use_kind kind = 0; kind < USE_KINDS; kind++)
        VEC_FOR (user, parameter->users[kind]) {
            const struct ir_op *owner = ir_ancestor(*user, IR_SEQUENCE);
            if (!owner || !sequence || owner == sequence || owner->block != sequence->block)
                return true;
        }
    return false;
}

/* Where the table cannot hold them all, only those that `sequence` uses need places of their own.
 */
static bool place_parameters(struct ir *ir, const op_list *declarations,
                             const struct ir_op *sequence)
{
    bool shares = declarations->count > MAX_PARAMETERS, has_warned = false;
    int64_t next = 0;
    VEC_FOR (op, *declarations) {
        const struct parameter *parameter = (*op)->mark;
        bool needs_place = !shares || is_used_by(parameter, sequence);
        int64_t index = ir_get_int(*op, KEY_state_table_idx, needs_place ? next : 0);
        next += needs_place;
        if (index < 0 || index >= MAX_PARAMETERS)
            return ir_error(ir, *op, "the scratchpad has room for %d parameters in a sequence",
                            MAX_PARAMETERS);
        if (shares && ir->options->for_output && !has_warned && !ir_get(*op, KEY_state_table_idx))
            has_warned = findings_add(
                ir->findings, FINDING_COMPILE, SEVERITY_WARNING, (*op)->origin,
                "the parameters that this sequence uses take the scratchpad's words in the "
                "order of their declarations; mlir-aie may place them otherwise");
        ir_set_int(ir, *op, KEY_state_table_idx, index);
        if (needs_place)
            *VEC_ADD(ir->arena, ir->program->parameters) =
                (struct named_parameter){ir_sym_name(*op), (uint8_t)index, .shift = shift_of(*op)};
        for (enum use_kind kind = 0; kind < USE_KINDS; kind++)
            VEC_FOR (user, parameter->users[kind])
                ir_set_int(ir, *user, uses[kind].index, index);
    }
    return true;
}

bool number_parameters(struct ir *ir, const struct ir_op *sequence)
{
    op_list declarations = {0};
    for (struct ir_op *op = ir->module;
         ir->created[IR_PARAMETER] && (op = ir_walk(ir->module, op));)
        if (op->kind == IR_PARAMETER) {
            op->mark = ARENA_NEW(ir->arena, struct parameter);
            *VEC_ADD(ir->arena, declarations) = op;
        }
    bool has_uses =
        ir->created[IR_READ_PARAMETER] || ANY_BELOW(kind, USE_READ, ir->given[uses[kind].name]);
    if (has_uses && IR_ANY_WITHIN(op, ir->module, !record_uses(ir, op)))
        return false;
    return VEC_ALL(op, declarations, settle_encoding(ir, *op)) &&
           place_parameters(ir, &declarations, sequence);
}

/* What a sync has to do in one device. */
struct delivery {
    struct ir *ir;
    op_list buffers; /* each holds the value of its state_table_idx for one core */
    op_list locks;   /* each lets one core go */
    int64_t entries; /* of the table */
    bool is_needed;  /* a core reads or waits */
};

/* mlir-aie puts these right after the tile, and then what it makes for fifos before them. */
static struct ir_op *put_on_tile(struct ir_op *op)
{
    struct ir_op *anchor = ir_operand(op, 0)->op;
    while (anchor->next && (anchor->next->kind == IR_BUFFER || anchor->next->kind == IR_LOCK) &&
           ir_get(anchor->next, KEY_fifoName))
        anchor = anchor->next;
    return ir_insert_after(anchor, op);
}

static struct ir_value *buffer_for(struct delivery *delivery, const struct ir_op *core,
                                   const struct ir_op *read)
{
    struct ir *ir = delivery->ir;
    struct tile tile = ir_op_tile(core);
    const char *name = arena_printf(ir->arena, "__param_%s_%u_%u", ir_get_string(read, KEY_symbol),
                                    tile.col, tile.row);
    struct ir_op *buffer = ir_symbol(ir, core, name);
    if (buffer && buffer->kind == IR_BUFFER)
        return buffer->results;
    /* An update writes two words. */
    buffer =
        make_buffer(ir, read->origin, ir_operand(core, 0), make_row_type(ir, &ir_i32, 2), name);
    ir_set(ir, buffer, KEY_state_table_idx, *ir_get(read, KEY_state_table_idx));
    return (*VEC_ADD(ir->arena, delivery->buffers) = put_on_tile(buffer))->results;
}

static void lower_read(struct delivery *delivery, const struct ir_op *core, struct ir_op *read)
{
    static const struct ir_type half_word = {.kind = TYPE_INTEGER, .bits = 16};
    const struct ir_type *type = read->results->type;
    struct op_builder at = {delivery->ir, read};
    struct ir_value *value = build_value(at, IR_LOAD, &ir_i32, buffer_for(delivery, core, read),
                                         build_constant(at, &ir_index, 0));
    value = build_value(at, IR_SHRUI, &ir_i32, value, build_constant(at, &ir_i32, 2));
    bool is_integer = type->kind == TYPE_INTEGER || type->kind == TYPE_INDEX;
    if (type->bits != 32)
        value = build_value(at, type->bits > 32 ? IR_EXTUI : IR_TRUNCI,
                            is_integer ? type : &half_word, value, NULL);
    if (!is_integer)
        value = build_value(at, IR_BITCAST, type, value, NULL);
    ir_replace(read->results, value);
    ir_erase(read);
}

/* A core that waits in a loop takes the lock back to 0; one that waits once only tests it. */
static void lower_core(struct delivery *delivery, struct ir_op *core)
{
    struct ir *ir = delivery->ir;
    op_list reads = {0}, waits = {0};
    for (struct ir_op *op = core; (op = ir_walk(core, op));)
        if (op->kind == IR_READ_PARAMETER || op->kind == IR_WAIT_PARAMETERS)
            *VEC_ADD(ir->arena, *(op->kind == IR_READ_PARAMETER ? &reads : &waits)) = op;
    VEC_FOR (read, reads)
        lower_read(delivery, core, *read);
    delivery->is_needed |= reads.count || waits.count;
    if (!waits.count && !ir_get_int(core, KEY_emit_parameter_sync_preamble, reads.count > 0))
        return;
    struct tile tile = ir_op_tile(core);
    const char *name = arena_printf(ir->arena, "parameters_ready_%u_%u", tile.col, tile.row);
    struct ir_op *lock = put_on_tile(make_lock(ir, core->origin, ir_operand(core, 0), 0, name));
    *VEC_ADD(ir->arena, delivery->locks) = lock;
    if (!waits.count)
        ir_prepend(ir_body(core), make_use_lock(ir, core->origin, lock->results, LOCK_ACQUIRE, 1));
    VEC_FOR (wait, waits) {
        ir_insert_before(
            *wait, make_use_lock(ir, (*wait)->origin, lock->results, LOCK_ACQUIRE_AT_LEAST, 1));
        ir_erase(*wait);
    }
}

static struct ir_op *add_step(struct ir *ir, struct ir_op *sync, enum ir_kind kind,
                              const struct ir_op *buffer)
{
    struct ir_op *op = ir_insert_before(sync, ir_create(ir, kind, sync->origin, 0, 0, 0));
    if (buffer) {
        ir_set(ir, op, KEY_buffer, *ir_get(buffer, KEY_sym_name));
        ir_set_int(ir, op, KEY_address, 0);
    }
    return op;
}

/* An update adds to what is there, so each buffer is cleared first. */
static void lower_sync(const struct delivery *delivery, struct ir_op *sync)
{
    struct ir *ir = delivery->ir;
    ir_set_int(ir, add_step(ir, sync, IR_CREATE_SCRATCHPAD, NULL), KEY_size, 4 * delivery->entries);
    VEC_FOR (buffer, delivery->buffers) {
        ir_set_int(ir, add_step(ir, sync, IR_WRITE32, *buffer), KEY_value, 0);
        struct ir_op *update = add_step(ir, sync, IR_UPDATE_SCRATCHPAD, *buffer);
        ir_set(ir, update, KEY_state_table_idx, *ir_get(*buffer, KEY_state_table_idx));
        ir_set_int(ir, update, KEY_func, UPDATE_ADD);
        ir_set_int(ir, update, KEY_func_arg, 0);
    }
    VEC_FOR (lock, delivery->locks) {
        struct ir_op *set = IR_MAKE(ir, IR_SET_LOCK, sync->origin, 0, (*lock)->results);
        ir_set_int(ir, ir_insert_before(sync, set), KEY_value, 1);
    }
    ir_erase(sync);
}

/* A sync that nobody wrote comes first, but after any load that would undo what it gives
 * the cores. */
static void lower_sequence(const struct delivery *delivery, struct ir_op *sequence)
{
    struct ir *ir = delivery->ir;
    op_list syncs = {0};
    struct ir_op *last_load = NULL;
    bool is_needed = delivery->is_needed, has_table = false;
    bool may_sync = is_needed || delivery->entries || ir->created[IR_SYNC_PARAMETERS];
    for (struct ir_op *op = sequence; may_sync && (op = ir_walk(sequence, op));) {
        if (op->kind == IR_SYNC_PARAMETERS)
            *VEC_ADD(ir->arena, syncs) = op;
        if (op->kind == IR_LOAD_PDI && ir_parent(op) == sequence && delivery->is_needed)
            last_load = op;
        is_needed |= delivery->entries && ANY_BELOW(kind, USE_READ, ir_get(op, uses[kind].name));
        has_table |= op->kind == IR_CREATE_SCRATCHPAD;
    }
    is_needed &= !syncs.count && (delivery->is_needed || !has_table);
    if (ir_get_int(sequence, KEY_emit_parameter_sync_preamble, is_needed)) {
        struct ir_op *sync = ir_create(ir, IR_SYNC_PARAMETERS, sequence->origin, 0, 0, 0);
        lower_sync(delivery, last_load ? ir_insert_after(last_load, sync)
                                       : ir_prepend(ir_body(sequence), sync));
    }
    VEC_FOR (sync, syncs)
        lower_sync(delivery, *sync);
}

bool lower_parameters(struct ir *ir, struct ir_op *device)
{
    struct delivery delivery = {.ir = ir};
    VEC_FOR (parameter, ir->program->parameters)
        delivery.entries = MAX(delivery.entries, parameter->word + 1);
    IR_FOR_KIND (op, device, IR_CORE)
        lower_core(&delivery, op);
    IR_FOR_KIND (op, device, IR_SEQUENCE)
        lower_sequence(&delivery, op);
    return true;
}
