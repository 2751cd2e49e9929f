/* Runs the passes in order. Each leaves alone what is lowered already, so any stage is accepted. */
#include "alloc/compile.h"

#include "alloc/edit/apply.h"
#include "alloc/passes.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_DEVICES = 1024 };

static device_pass *const lowering[] = {
    convert_byte_offsets,
    place_tiles,
    lower_traces,
    lower_fifos,
    lower_parameters,
    assign_lock_ids,
    verify_programs,
    assign_bd_ids,
    add_control_routes,
    check_vector_alignment,
    assign_addresses,
    check_stacks,
    check_parameter_indices,
};

static bool verify_module(struct ir *ir)
{
    int64_t count = 0;
    IR_FOR_OPS (op, ir_body(ir->module)) {
        if (op->kind > IR_DEVICE && op->kind < IR_FUNC && op->kind != IR_PARAMETER)
            return ir_error(ir, op, "%s must be inside an aie.device, such as aie.device(npu2)",
                            ir_op_name(op));
        if (op->kind != IR_DEVICE)
            continue;
        if (count == MAX_DEVICES)
            return ir_error(ir, op, "a file is limited to %d devices", MAX_DEVICES);
        ir_set_int(ir, op, KEY_id, ++count);
        if (!select_device(ir, op) || !verify_structure(ir, op))
            return false;
    }
    return count || refuse_input(ir->findings, ir->module->origin, "this file has no aie.device");
}

static bool has_depth_named(const struct ir_op *op, const char *name)
{
    const char *fifo = op->kind == IR_POOL ? ir_get_string(op, KEY_fifoName) : NULL;
    if (!fifo && (op->kind == IR_FIFO || op->kind == IR_POOL))
        fifo = ir_sym_name(op);
    return fifo && g_pattern_match_simple(name, fifo);
}

/* Lowered MLIR keeps a fifo's name for its shim allocation, where a depth would change nothing. */
static bool check_depths(struct ir *ir)
{
    VEC_FOR (depth, ir->options->fifo_depths) {
        if (!IR_ANY_WITHIN(op, ir->module, has_depth_named(op, depth->name)))
            return refuse_input(ir->findings, NULL,
                                "a depth is set for @%s, but the design has no such objectFIFO",
                                depth->name);
    }
    return true;
}

static bool compile_device(struct ir *ir, struct ir_op *device)
{
    select_device(ir, device);
    if (!ALL_BELOW(i, G_N_ELEMENTS(lowering), lowering[i](ir, device)))
        return false;
    struct image *image = VEC_ADD(ir->arena, ir->program->images);
    image->origin = device->origin;
    return build_image(ir, device, image) && cores_compile(ir, device, image);
}

static void add_host_buffers(struct ir *ir, const struct ir_op *sequence)
{
    const struct ir_block *body = ir_body(sequence);
    for (const struct ir_value *arg = body->args; arg < body->args + body->arg_count; arg++)
        if (arg->type->kind == TYPE_MEMREF)
            *VEC_ADD(ir->arena, ir->program->args) = (struct host_buffer){
                .bytes = ir_type_bytes(arg->type),
                .element = ir_element_type(arg->type->element),
                .rank = arg->type->rank,
                .shape = arena_copy(ir->arena, arg->type->shape, arg->type->rank * sizeof(int64_t)),
                .name = arg->name,
                .origin = sequence->origin};
}

static bool check_scalars(struct ir *ir, const struct ir_op *sequence)
{
    const struct ir_block *body = ir_body(sequence);
    VEC_FOR (scalar, ir->options->scalars) {
        uint64_t index = g_ascii_strtoull(scalar->name + strlen("arg"), NULL, 10);
        uint64_t own = index - ir->options->first_argument;
        if (own < body->arg_count ? body->args[own].type->kind == TYPE_MEMREF
                                  : !ir->options->is_listed)
            return refuse_input(ir->findings, sequence->origin,
                                "%s.value is given, but argument %" PRIu64
                                " of this sequence is no scalar",
                                scalar->name, index);
    }
    return true;
}

/* The sequence is compiled only to be compared, so what it reports is thrown away. */
static void adopt_instructions(struct ir *ir, struct ir_op *sequence)
{
    const struct insn_list *given = ir->options->instructions;
    struct insn_list *adopted = &ir->program->sequence, own = {0};
    *adopted =
        (struct insn_list){arena_copy(ir->arena, given->items, given->count * sizeof *given->items),
                           given->count, given->count};
    if (!sequence)
        return;
    struct program program = *ir->program;

    struct ir trial = *ir;
    program.sequence = own;

    trial.findings = &(struct findings){.arena = ir->arena};
    trial.program = &program;

    bool compiled = sequence_compile(&trial, sequence, &own);
    ir->program->written = program.written;
    VEC_FOR (finding, trial.findings->list)
        if ((*finding)->severity == SEVERITY_ERROR && !program.written.insns.items)
            ir->program->written.refusal = *finding;
    match_instructions(program.device, compiled ? &own : &program.written.insns, adopted);
}

static bool compile_module(struct ir *ir, const struct source_file *source)
{
    const struct compile_options *options = ir->options;
    struct program *program = ir->program;
    struct entry_point entry;
    if (!mlir_parse(ir, source))
        return false;
    if (options->edit)
        apply_edit(ir, options->edit);
    if (!verify_module(ir) || !check_depths(ir) || !choose_entry_point(ir, &entry) ||
        !number_parameters(ir, entry.sequence))
        return false;
    expand_loads(ir);
    IR_FOR_KIND (op, ir->module, IR_DEVICE)
        if (!compile_device(ir, op))
            return false;
    select_device(ir, entry.device);
    program->device = ir->device;
    program->boot = program_image(program, (uint32_t)ir_get_int(entry.device, KEY_id, 0));
    program->is_placed_here =
        ir->created[IR_FIFO] || ir->created[IR_POOL] || ir->created[IR_LOGICAL_TILE];
    if (entry.sequence) {
        if (!check_scalars(ir, entry.sequence))
            return false;
        add_host_buffers(ir, entry.sequence);
        program->argument_count = ir_body(entry.sequence)->arg_count;
        program->written.origin = entry.sequence->origin;
    }
    if (options->instructions)
        adopt_instructions(ir, entry.sequence);
    else if (entry.sequence)
        return sequence_compile(ir, entry.sequence, &program->sequence);
    else
        ir_gap(ir, entry.device, "this device has no runtime sequence, so nothing drives it");
    return true;
}

bool compile_mlir(const struct source_file *source, const struct compile_options *options,
                  struct program *program, struct findings *findings)
{
    struct compile_options in_effect = *options;
    if (options->instructions)
        in_effect.allocator = ALLOCATOR_UPSTREAM;
    struct arena ops = {0};
    struct ir ir = {findings->arena, findings, &in_effect, program, .op_arena = &ops};
    bool compiled = compile_module(&ir, source);
    arena_free(&ops);
    return compiled;
}
