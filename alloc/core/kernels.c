/* Calls, and the ops that are only a cost with unknown results. */
#include "alloc/core/translate.h"

#include <string.h>

enum { KERNEL_LIMIT = SCALAR_OPS - 1 };

void bind_unknown_results(struct translator *t, const struct ir_op *op, const char *what)
{
    if (!op->result_count)
        return;
    struct value_binding unknown = {.value =
                                        append(t, (struct core_node){DO_UNKNOWN, .text = what})};
    /* A result may be a view of any memref that the op was given. */
    struct group *viewed = NULL;
    struct core_node *base = NULL;
    for (unsigned i = 0; i < op->result_count; i++) {
        enum ir_type_kind kind = op->results[i].type->kind;
        bool may_view = kind == TYPE_MEMREF || kind == TYPE_OTHER;
        for (unsigned k = 0; may_view && k < op->operand_count; k++) {
            const struct value_binding *given = binding_of(t, op->operands[k]);
            if (!given->group)
                continue;
            base = !viewed || base == given->base ? given->base : NULL;
            group_merge(viewed = viewed ? viewed : given->group, given->group);
        }
        unknown.group = may_view ? viewed : NULL;
        unknown.base = may_view ? base : NULL;
        bind_value(t, &op->results[i], unknown);
    }
}

static int64_t kernel_index(struct translator *t, const char *name)
{
    struct program *program = t->ir->program;
    size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(t->kernels, name));
    if (!place) {
        *VEC_ADD(t->ir->arena, program->kernels) = name;
        place = program->kernels.count;
        g_hash_table_insert(t->kernels, (void *)name, GSIZE_TO_POINTER(place));
    }
    if (place > KERNEL_LIMIT)
        *t->graph->budget = -1;
    return (int64_t)place - 1;
}

static void call_kernel(struct translator *t, const struct ir_op *op, const char *name)
{
    struct core_node *once = constant(t, CHARGE_UNIT);
    append(t, (struct core_node){DO_CHARGE, .in = {once, once}, .number = kernel_index(t, name)});
    if (t->ir->options->stand_ins)
        call_stand_in(t, op);
    for (unsigned i = 0; i < op->operand_count; i++)
        touch_memref(t, op->operands[i], TOUCH_KERNEL);
    if (!op->result_count)
        return;
    bind_unknown_results(t, op, arena_printf(t->ir->arena, "the result of @%s", name));
    if (t->ir->options->stand_ins && !t->is_refused)
        binding_of(t, op->results)->value->bits = (uint8_t)scalar_bits(op->results->type);
}

/* By name, or by the number that the core's own code would use. NULL if it is neither. */
static struct core_node *named_lock(struct translator *t, const char *word)
{
    static const int8_t east[] = {0, -1, 0, 0}, north[] = {-1, 0, 1, 0};
    guint64 number;
    if (g_ascii_string_to_unsigned(word, 10, 0, CORE_LOCKS - 1, &number, NULL)) {
        size_t side = number / device_tile(t->ir->device, t->graph->tile.row)->locks;
        struct tile own = t->graph->tile;
        return lock_constant(
            t, (struct tile){(uint8_t)(own.col + east[side]), (uint8_t)(own.row + north[side])},
            (int64_t)number, NULL);
    }
    const struct ir_op *lock = ir_symbol(t->ir, t->device, word + (*word == '@'));
    return lock && lock->kind == IR_LOCK ? bind_lock(t, lock) : NULL;
}

/* Returns what is wrong with the step, or NULL. */
static const char *take_lock_step(struct translator *t, const char *step)
{
    g_auto(GStrv) words = g_regex_split_simple("\\s+", step, G_REGEX_RAW, 0);
    guint count = g_strv_length(words);
    bool is_acquire = count && !g_ascii_strcasecmp(words[0], "acquire");
    if (count < 2 || count > 3 || (!is_acquire && g_ascii_strcasecmp(words[0], "release") != 0))
        return "a step is \"acquire LOCK [N]\", \"release LOCK [N]\" or \"call\"";
    guint64 value = 1;
    if (count == 3 && !g_ascii_string_to_unsigned(words[2], 10, 1, LOCK_MAX, &value, NULL))
        return "N must be from 1 to 63";
    struct core_node *lock = named_lock(t, words[1]);
    if (!lock)
        return "the design has no such lock; give its sym_name, or its number as the core sees it";
    act(t, (struct core_node){is_acquire ? DO_ACQUIRE : DO_RELEASE,
                              .in = {lock, constant(t, (int64_t)value)}});
    return NULL;
}

/* With no "call" among the steps, the work is done before the first release. */
static void call_with_locks(struct translator *t, const struct ir_op *op,
                            const struct kernel_locks *kernel)
{
    g_auto(GStrv) steps = g_strsplit(kernel->steps, ",", -1);
    bool is_placed = false;
    for (char **step = steps; *step; step++)
        is_placed |= !g_ascii_strcasecmp(g_strstrip(*step), "call");
    for (char **step = steps; *step && !t->is_refused; step++) {
        bool is_call = !g_ascii_strcasecmp(*step, "call");
        if (is_call || (!is_placed && !g_ascii_strncasecmp(*step, "release", strlen("release")))) {
            call_kernel(t, op, kernel->name);
            is_placed = true;
        }
        const char *fault = is_call ? NULL : take_lock_step(t, *step);
        if (fault)
            t->is_refused = !refuse_input(t->ir->findings, kernel->origin,
                                          "cannot use \"%s\" as a step of kernel %s: %s", *step,
                                          kernel->name, fault);
    }
    if (!is_placed)
        call_kernel(t, op, kernel->name);
}

void translate_call(struct translator *t, const struct ir_op *op)
{
    const char *name = ir_get_string(op, KEY_callee);
    struct ir_op *function = ir_symbol(t->ir, t->device, name);
    if (function && function->kind == IR_FUNC && ir_body(function)) {
        for (const struct call *call = t->calls; call; call = call->caller)
            if (call->function == function) {
                stop(t, "calls @%s from within itself, which is not modelled", name);
                return;
            }
        struct call call = {function, t->calls};
        t->calls = &call;
        translate_inline(t, op, function);
        t->calls = call.caller;
        return;
    }
    const struct kernel_locks *locks = NULL;
    VEC_FOR (kernel, t->ir->options->kernel_locks)
        if (!strcmp(kernel->name, name))
            locks = kernel;
    t->graph->may_hide_locks |= !locks;
    if (locks)
        call_with_locks(t, op, locks);
    else
        call_kernel(t, op, name);
}

static bool may_act(const struct ir_op *op)
{
    if (op->kind != IR_UNKNOWN)
        return op->kind == IR_CALL || (op->kind < IR_FUNC && op->kind != IR_EVENT);
    return IR_NAMED(op, "aie.", "aiex.", "air.", "amdaie.", "xllvm.", "llvm.inline_asm") ||
           strstr(ir_op_name(op), ".call");
}

static bool translate_dimension(struct translator *t, const struct ir_op *op)
{
    if (strcmp(ir_op_name(op), "memref.dim") != 0 || op->operand_count != 2 ||
        op->result_count != 1)
        return false;
    const struct ir_type *type = ir_operand(op, 0)->type;
    struct core_node *dimension = operand(t, op, 1);
    if (!is_constant(dimension) || (uint64_t)dimension->number >= type->rank)
        return false;
    return yields(
        t, op, memref_size(t, binding_of(t, op->operands[0]), type, (unsigned)dimension->number));
}

void translate_opaque(struct translator *t, const struct ir_op *op)
{
    if (op->kind == IR_UNKNOWN && (translate_float(t, op) || translate_dimension(t, op)))
        return;
    const struct ir_op *part = op;
    if (op->kind == IR_UNKNOWN && translate_vector_access(t, op))
        part = NULL;
    for (; part && spend(t->graph, 16); part = ir_walk(op, part)) {
        if (may_act(part) || op->successor_count) {
            stop(t, "reaches %s%s, which is not modelled", ir_op_name(op),
                 part == op ? "" : arena_printf(t->arena, " with %s inside", ir_op_name(part)));
            break;
        }
        /* A pointer that is taken as a number cannot be followed, so taking it counts as the use.
         */
        bool only_looks = IR_NAMED(part, "memref.dealloc", "memref.dim", "memref.extract_strided");
        for (unsigned i = 0; i < part->operand_count && !only_looks; i++)
            if (part == op || !ir_is_inside(ir_definer(ir_operand(part, i)), op))
                touch_memref(t, part->operands[i], TOUCH_KERNEL | TOUCH_PERHAPS);
    }
    t->uncharged_ops += op->kind != IR_CONSTANT;
    t->has_guessed_op |= op->kind != IR_CONSTANT;
    if (op->result_count)
        bind_unknown_results(t, op, arena_printf(t->ir->arena, "the result of %s", ir_op_name(op)));
}
