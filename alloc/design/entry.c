/* Which of a file's devices and sequences is run. */
#include "alloc/passes.h"

#include <string.h>

static bool is_named(const struct ir_op *op, const char *name)
{
    return name && strcmp(ir_sym_name(op), name + (*name == '@')) == 0;
}

static struct ir_op *find_named(const struct ir_op *parent, enum ir_kind kind, const char *name)
{
    IR_FOR_KIND (op, parent, kind)
        if (is_named(op, name))
            return op;
    return NULL;
}

static const char *list_names(struct ir *ir, const struct ir_op *parent, enum ir_kind kind)
{
    g_autoptr(GString) names = g_string_new(NULL);
    IR_FOR_KIND (op, parent, kind)
        g_string_append_printf(names, "%s@%s", names->len ? ", " : "", ir_sym_name(op));
    return names->len ? arena_strdup(ir->arena, names->str) : "none";
}

static bool refuse_name(struct ir *ir, const struct ir_op *parent, enum ir_kind kind,
                        const char *name)
{
    return refuse_input(ir->findings, parent->origin,
                        "there is no %s @%s here; the choices are: %s",
                        kind == IR_DEVICE ? "device" : "sequence", name + (*name == '@'),
                        list_names(ir, parent, kind));
}

static void state_guess(struct ir *ir, const struct ir_op *op)
{
    const char *noun = op->kind == IR_DEVICE ? "device" : "sequence";
    unsigned count = 0;
    IR_FOR_OPS (other, op->block)
        count += other->kind == op->kind;
    /* Sequences that differ only in their cores would pass for each other. */
    if (count > 1 && ir->options->is_listed && ir->options->instructions)
        refuse_input(ir->findings, op->origin,
                     "say with --sequence A,B which of %s each file of instructions is for",
                     list_names(ir, ir_parent(op), op->kind));
    else if (count > 1)
        findings_assume(ir->findings, "the %s to run is @%s, of %s; design.%s chooses another",
                        noun, ir_sym_name(op), list_names(ir, ir_parent(op), op->kind), noun);
}

/* The device with the sequence that was asked for, else @main, else one that loads others. */
static int merit(const struct ir *ir, const struct ir_op *device)
{
    const struct ir_op *sequence = ir_first(ir_body(device), IR_SEQUENCE);
    if (!sequence)
        return is_named(device, "main");
    bool loads_others = ir->created[IR_CONFIGURE] && ir_first(ir_body(sequence), IR_CONFIGURE);
    return 2 + loads_others + 2 * is_named(device, "main") +
           4 * (find_named(device, IR_SEQUENCE, ir->options->sequence) != NULL);
}

static unsigned count_holders(const struct ir *ir, const char *sequence)
{
    unsigned holders = 0;
    IR_FOR_KIND (op, ir->module, IR_DEVICE)
        holders += find_named(op, IR_SEQUENCE, sequence) != NULL;
    return holders;
}

static struct ir_op *likeliest_device(struct ir *ir)
{
    struct ir_op *best = ir_first(ir_body(ir->module), IR_DEVICE);
    int best_merit = 0;
    IR_FOR_KIND (op, ir->module, IR_DEVICE)
        if (merit(ir, op) > best_merit)
            best_merit = merit(ir, best = op);
    if (!is_named(best, "main") && count_holders(ir, ir->options->sequence) != 1)
        state_guess(ir, best);
    return best;
}

bool choose_entry_point(struct ir *ir, struct entry_point *entry)
{
    const char *device = ir->options->device, *sequence = ir->options->sequence;
    size_t findings = ir->findings->list.count;
    /* Where each device has one sequence, they often all have the same name. */
    if (!device && !count_holders(ir, sequence) && find_named(ir->module, IR_DEVICE, sequence)) {
        device = sequence;
        sequence = NULL;
    }
    entry->device = device ? find_named(ir->module, IR_DEVICE, device) : likeliest_device(ir);
    if (!entry->device)
        return device && refuse_name(ir, ir->module, IR_DEVICE, device);
    if (sequence) {
        entry->sequence = find_named(entry->device, IR_SEQUENCE, sequence);
        if (!entry->sequence)
            return refuse_name(ir, entry->device, IR_SEQUENCE, sequence);
    } else if ((entry->sequence = ir_first(ir_body(entry->device), IR_SEQUENCE))) {
        state_guess(ir, entry->sequence);
    }
    return ir->findings->list.count == findings;
}
