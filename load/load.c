#include "load/load.h"

#include "load/assembly.h"

#include <string.h>

enum { MAX_LOADS = 10000 };

static bool stream_is_named(const struct product_stream *stream, const char *name)
{
    return g_strcmp0(stream->sequence, name) == 0 || g_strcmp0(stream->kernel, name) == 0 ||
           g_strcmp0(stream->section, name) == 0;
}

static bool refuse_entry(const struct assembly *assembly, const char *problem)
{
    const struct input *input = assembly->instructions;
    g_autoptr(GString) names = g_string_new(NULL);
    VEC_FOR (stream, input->product->streams) {
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", stream->section);
        if (stream->kernel)
            g_string_append_printf(names, " (%s of %s)", stream->sequence, stream->kernel);
    }
    return refuse_input(assembly->findings, file_origin(assembly->arena, input->file),
                        "%s; choose with --set design.sequence=NAME from %s", problem, names->str);
}

/* The entry point of a full ELF is the stream of its kernel `main`, wherever that comes. */
static bool choose_stream(struct assembly *assembly)
{
    const struct product *product = assembly->instructions->product;
    const char *wanted = assembly->options.sequence, *device = assembly->options.device;
    if (!product->is_full_elf && product->streams.count == 1) {
        assembly->stream = product->streams.items;
        return true;
    }
    const char *kernel = device && !device_find(device) ? device : wanted ? NULL : "main";
    size_t matches = 0;
    VEC_FOR (stream, product->streams)
        if ((!wanted || stream_is_named(stream, wanted)) &&
            (!kernel || product->streams.count == 1 || g_strcmp0(stream->kernel, kernel) == 0)) {
            assembly->stream = stream;
            matches++;
        }
    if (matches != 1)
        return refuse_entry(assembly, wanted && !matches
                                          ? "the ELF has no such stream"
                                          : "the ELF has several streams that could be meant");
    if (wanted && assembly->stream->kernel) {
        assembly->options.sequence = assembly->stream->sequence;
        assembly->options.device = assembly->inputs->mlir ? assembly->stream->kernel : device;
    }
    return true;
}

static bool choose_instructions(struct assembly *assembly)
{
    if (assembly->instructions) {
        if (!choose_stream(assembly))
            return false;
        assembly->options.instructions = &assembly->stream->stream.insns;
        assembly->summary = assembly->instructions->summary;
    }
    if (!assembly->options.instructions)
        return true;
    if (!assembly->summary)
        assembly->summary =
            summary_of(assembly->arena, assembly_npu(assembly), assembly->options.instructions);
    if (assembly->summary->ops[OP_LOAD_PDI] > MAX_LOADS)
        return refuse_input(assembly->findings, assembly->options.instructions->items->origin,
                            "the instructions load more than the limit of %d PDIs", MAX_LOADS);
    return refuse_impossible(assembly->summary, assembly->findings);
}

static bool load_mlir(struct assembly *assembly)
{
    assembly->design = assembly->inputs->mlir;
    if (!compile_mlir(&assembly->design->source, &assembly->options, assembly->program,
                      assembly->findings) ||
        !check_device_names(assembly->program, assembly->findings))
        return false;
    /* A scenario's patch of an argument that the MLIR lacks is no op's doing. */
    struct program *program = assembly->program;
    for (size_t i = 0; assembly->options.instructions && i < program->sequence.count; i++)
        if (program->sequence.items[i].op == OP_PATCH &&
            program->sequence.items[i].patch.arg >= program->args.count && !assembly->stream)
            program->sequence.items[i].origin = assembly->options.instructions->items[i].origin;
    if (assembly->stream && assembly->summary->ops[OP_LOAD_PDI])
        follow_expanded_loads(assembly);
    return true;
}

static bool load_binaries(struct assembly *assembly, const struct input_list *configs)
{
    if (!assembly->options.instructions)
        return refuse_input(assembly->findings,
                            configs->count ? file_origin(assembly->arena, configs->items->file)
                                           : NULL,
                            "there are no instructions to run; give them, or the MLIR, as well");
    assembly->design = NULL;
    *assembly->program = (struct program){.sequence = *assembly->options.instructions};
    return images_from_binaries(assembly, configs) && choose_device(assembly);
}

/* Settings that only the MLIR can follow must not be dropped with it, or be why it is dropped. */
static bool settings_need_mlir(const struct assembly *assembly)
{
    const struct compile_options *options = &assembly->options;
    struct compile_options plain = {.instructions = options->instructions};
    return options->fifo_depths.count || options->kernel_locks.count || options->scalars.count ||
           compile_mlir(&assembly->inputs->mlir->source, &plain, &(struct program){0},
                        &(struct findings){.arena = assembly->arena});
}

/* A folder's MLIR was good enough for the compiler that made its other files, so a refusal here
 * need not be the end. */
static bool load_fallback(struct assembly *assembly, size_t first_finding)
{
    const struct inputs *inputs = assembly->inputs;
    struct findings *findings = assembly->findings;
    if (inputs->source && assembly->options.fifo_depths.count)
        findings->list.items[findings->list.count - 1]->hint =
            arena_printf(assembly->arena, "%s is lowered already; to try other depths, run %s",
                         inputs->mlir->source.path, inputs->source->source.path);
    if (!assembly->stream || (!inputs->fallback.count && !has_full_elf(assembly)) ||
        settings_need_mlir(assembly))
        return false;
    for (size_t i = first_finding; i < findings->list.count; i++)
        findings->list.items[i]->severity = SEVERITY_WARNING;
    const struct input *instead =
        inputs->fallback.count ? inputs->fallback.items : assembly->instructions;
    findings_add(findings, FINDING_INPUT, SEVERITY_WARNING,
                 file_origin(assembly->arena, inputs->mlir),
                 "this MLIR cannot be used, so the configuration and the cores are taken from %s",
                 instead->file->source.path);
    return load_binaries(assembly, &inputs->fallback);
}

void add_unsized_buffers(struct arena *arena, struct program *program, size_t count)
{
    for (size_t arg = program->args.count; arg < count; arg++)
        *VEC_ADD(arena, program->args) =
            (struct host_buffer){.element = {ELEMENT_INTEGER, 4},
                                 .is_untyped = true,
                                 .name = arena_printf(arena, "arg%zu", arg)};
}

int packets_buffer(const struct insn_summary *summary, const struct word_span *packets)
{
    struct control_packet packet;
    size_t end = 0;
    for (size_t next = 0; control_packet_next(packets, &next, &packet);)
        end = next;
    /* Only padding follows the last packet, and it may be sent or not. */
    for (int arg = (int)summary->buffers - 1; end && arg >= 0; arg--)
        if (summary->sent_end[arg] >= 4 * end && summary->sent_end[arg] <= 4 * packets->count)
            return arg;
    return -1;
}

static bool supply_packets(struct assembly *assembly, const struct word_span *packets)
{
    struct origin origin = word_origin(packets, 0);
    const struct origin *kept = arena_copy(assembly->arena, &origin, sizeof origin);
    int arg = assembly->summary ? packets_buffer(assembly->summary, packets) : -1;
    if (arg < 0) {
        *VEC_ADD(assembly->arena, assembly->program->gaps) = (struct gap){
            "no host buffer that the instructions send has the size of these control packets; "
            "name theirs with `init = file` in a scenario",
            kept};
        return true;
    }
    struct host_buffer *buffer = &assembly->program->args.items[arg];
    buffer->contents = (const uint8_t *)packets->words;
    buffer->bytes = 4 * packets->count;
    buffer->origin = kept;
    findings_assume(assembly->findings, "arg%zu holds the control packets of %s",
                    assembly->first_arg + (size_t)arg, packets->file->path);
    return patch_packets(assembly, packets, (size_t)arg);
}

bool load_dispatch(struct assembly *assembly)
{
    const struct inputs *inputs = assembly->inputs;
    struct program *program = assembly->program;
    if (!choose_instructions(assembly))
        return false;
    size_t first_finding = assembly->findings->list.count;
    bool loaded = inputs->mlir ? load_mlir(assembly) || load_fallback(assembly, first_finding)
                               : load_binaries(assembly, &inputs->binaries);
    if (!loaded || (assembly->summary && !check_fit(assembly)))
        return false;
    if (inputs->mlir && assembly->design == inputs->mlir)
        check_agreement(assembly);
    if (assembly->summary)
        add_unsized_buffers(assembly->arena, program, assembly->summary->buffers);
    if (assembly->summary && program->boot && !assembly->summary->ops[OP_LOAD_PDI])
        expect_cores(assembly->arena, &program->images.items[program->boot - program->images.items],
                     assembly->summary->cores);
    if (assembly->stream && assembly->stream->packets.count &&
        !supply_packets(assembly, &assembly->stream->packets))
        return false;
    VEC_FOR (input, inputs->binaries)
        if (input->file->kind == FILE_CONTROL_PACKETS &&
            !supply_packets(assembly, &input->product->packets))
            return false;
    state_emptiness(assembly);
    return true;
}

bool inputs_load(const struct inputs *inputs, const struct compile_options *options,
                 struct program *program, struct findings *findings)
{
    struct assembly assembly = {inputs, *options, program, findings, .arena = findings->arena};
    if (!load_dispatches(&assembly))
        return false;
    attach_machine_code(&assembly);
    state_omissions(&assembly);
    return true;
}

bool inputs_compile(const struct input_file *mlir, const struct compile_options *options,
                    struct program *program, struct findings *findings)
{
    if (options->instructions)
        return compile_mlir(&mlir->source, options, program, findings);
    return load_dispatches(&(struct assembly){&(struct inputs){.mlir = mlir}, *options, program,
                                              findings, .arena = findings->arena});
}
