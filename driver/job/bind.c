/* Ties settings to a program: names are checked against it, and defaults come from its device. */
#include "driver/job/stages.h"

#include "driver/output.h"
#include "load/scenario/contents.h"
#include "load/scenario/keys.h"
#include "load/scenario/steps.h"
#include "load/scenario/values.h"

#include <inttypes.h>
#include <string.h>

/* The kernel's index; a name spelled exactly wins over one in another letter case. */
static bool find_kernel(const struct program *program, const char *name, size_t *index)
{
    *index = VEC_INDEX(kernel, program->kernels, strcmp(*kernel, name) == 0);
    if (*index == program->kernels.count)
        *index = VEC_INDEX(kernel, program->kernels, same_name(*kernel, name));
    return *index < program->kernels.count;
}

static bool refuse_kernel(const struct program *program, const struct named_setting *cost,
                          struct findings *findings)
{
    struct guess guess = {.typed = cost->name};
    VEC_FOR (kernel, program->kernels)
        guess_consider(findings->arena, &guess, *kernel);
    guess_consider(findings->arena, &guess, "default");
    return refuse_input(findings, cost->origin, "the design calls no kernel named '%s'%s",
                        cost->name, guess_text(findings->arena, &guess));
}

static bool bind_kernels(const struct settings *settings, const struct program *program,
                         struct sim_options *options, struct findings *findings)
{
    VEC_FOR (locks, settings->compile.kernel_locks)
        if (!VEC_ANY(kernel, program->kernels, strcmp(*kernel, locks->name) == 0))
            return refuse_kernel(program, &(struct named_setting){locks->name, 0, locks->origin},
                                 findings);
    if (!settings->kernels.count)
        return true;
    bool has_default = false;
    VEC_FOR (cost, settings->kernels)
        if (same_name(cost->name, "default")) {
            options->timing.kernel = (double)cost->value;
            has_default = true;
        }
    uint64_t *cycles = ARENA_ARRAY(findings->arena, uint64_t, program->kernels.count + 1);
    for (size_t i = 0; i < program->kernels.count; i++)
        cycles[i] = has_default ? (uint64_t)options->timing.kernel
                                : kernel_usual_cycles(program, i, options->timing.kernel);
    VEC_FOR (cost, settings->kernels) {
        size_t index;
        if (find_kernel(program, cost->name, &index))
            cycles[index] = (uint64_t)cost->value;
        else if (!same_name(cost->name, "default"))
            return refuse_kernel(program, cost, findings);
    }
    options->kernel_cycles = cycles;
    return true;
}

static void give_word(struct scratchpad *scratchpad, unsigned word, int64_t value)
{
    scratchpad->words[word] = (uint32_t)value;
    scratchpad->given |= 1U << word;
}

static bool bind_parameter(const struct parameter_setting *given, const struct program *program,
                           struct scratchpad *scratchpads, struct findings *findings)
{
    size_t count = given->values.count;
    unsigned dispatches = program_dispatch_count(program);
    if (count != 1 && count != dispatches)
        return refuse_input(findings, given->origin,
                            "a word of the scratchpad takes one value, or one for each dispatch: "
                            "here are %zu values for %u",
                            count, dispatches);
    for (unsigned i = 0; !given->name && i < dispatches; i++)
        give_word(&scratchpads[i], given->word, given->values.items[i % count]);
    if (!given->name)
        return true;
    struct guess guess = {.typed = given->name};
    bool is_used = false;
    VEC_FOR (parameter, program->parameters) {
        if (!parameter->dispatch)
            guess_consider(findings->arena, &guess, parameter->name);
        if (strcmp(parameter->name, given->name) != 0)
            continue;
        int64_t word = given->values.items[parameter->dispatch % count] * (1 << parameter->shift);
        if (word < INT32_MIN || word > UINT32_MAX)
            return refuse_input(findings, given->origin, "@%s has only %d bits", given->name,
                                32 - parameter->shift);
        give_word(&scratchpads[parameter->dispatch], parameter->word, word);
        is_used = true;
    }
    return is_used ||
           refuse_input(findings, given->origin, "the sequence has no parameter named '%s'%s",
                        given->name, guess_text(findings->arena, &guess));
}

static bool wants_data(const struct arg_settings *arg)
{
    return arg->init.kind != CONTENTS_NONE || arg->expect.kind != CONTENTS_NONE || arg->save.text;
}

static bool bind_data(const struct arg_settings *arg, struct program *program,
                      struct host_data *data, struct findings *findings)
{
    struct host_buffer *buffer = &program->args.items[arg->index];
    if (buffer->bytes > MAX_DATA_BYTES)
        return refuse_input(findings, arg->origin,
                            "argument %u has %" PRIu64 " bytes; data is simulated for up to %d",
                            arg->index, buffer->bytes, MAX_DATA_BYTES);
    struct byte_span init, expect;
    if (!check_host_data_fits(program, findings) ||
        !contents_make(&arg->init, arg->index, buffer, &init, findings) ||
        !contents_make(&arg->expect, arg->index, buffer, &expect, findings))
        return false;
    *data = (struct host_data){
        .init = init.bytes ? init.bytes : data->init,
        .init_bytes = init.bytes ? init.size : data->init_bytes,
        .expect = expect.bytes,
        .expect_bytes = expect.size,
        .expect_origin = arg->expect.origin,
        .tolerance = arg->tolerance,
        .relative_tolerance = arg->relative_tolerance,
        .keep = arg->save.text != NULL,
        .place = data->place,
    };
    return buffer->bytes || refuse_input(findings, arg->save.origin,
                                         "the size of argument %u is not known; set arg%u.size",
                                         arg->index, arg->index);
}

/* Gives the buffer the place and first contents of the one that it is. */
static bool bind_same_buffer(const struct arg_settings *arg, struct program *program,
                             struct host_data *data, struct findings *findings)
{
    size_t earlier =
        program_dispatch(program, program_dispatch_of_arg(program, arg->index)).first_arg;
    const struct origin *origin = arg->same_as.origin;
    unsigned other;
    if (!names_argument(arg->same_as.text, &other) || other >= earlier)
        return refuse_input(
            findings, origin,
            "arg%u.same_as must name an argument of an earlier dispatch%s, not '%s'", arg->index,
            earlier ? arena_printf(findings->arena, ", arg0 to arg%zu", earlier - 1) : "",
            arg->same_as.text);
    if (arg->init.kind != CONTENTS_NONE)
        return refuse_input(findings, origin, "arg%u is arg%u, so it has no init of its own",
                            arg->index, other);
    struct host_buffer *buffer = &program->args.items[arg->index];
    if (!program->args.items[other].bytes)
        return refuse_input(findings, origin,
                            "the size of argument %u is not known; set arg%u.size", other, other);
    buffer->bytes = buffer->bytes ? buffer->bytes : program->args.items[other].bytes;
    data[other].place = data[other].place ? data[other].place : host_address(other, 0);
    data[arg->index].place = data[other].place;
    data[arg->index].init = data[other].init;
    data[arg->index].init_bytes = data[other].init_bytes;
    return true;
}

static bool bind_type(const struct arg_settings *arg, struct program *program,
                      struct findings *findings)
{
    if (arg->index >= program->args.count)
        return refuse_input(findings, arg->origin,
                            "there is no argument %u: the %s has %zu, counted from 0", arg->index,
                            program->dispatches.count ? "list" : "sequence", program->args.count);
    struct host_buffer *buffer = &program->args.items[arg->index];
    if (arg->size && buffer->contents && arg->size != buffer->bytes)
        return refuse_input(findings, arg->origin,
                            "argument %u holds the build's control packets, which fix its size",
                            arg->index);
    if (arg->size)
        buffer->bytes = arg->size;
    if (arg->type)
        buffer->element = element_type_at(arg->type);
    buffer->is_untyped &= !arg->type;
    return true;
}

static bool bind_args(const struct settings *settings, struct program *program,
                      struct sim_options *options, struct findings *findings)
{
    size_t count = program->args.count;
    struct host_data *data = ARENA_ARRAY(findings->arena, struct host_data, count + 1);
    program->args.items =
        count ? arena_copy(findings->arena, program->args.items, count * sizeof(struct host_buffer))
              : NULL;
    program->args.capacity = count;
    for (size_t i = 0; i < count; i++)
        if (program->args.items[i].contents) {
            data[i].init = program->args.items[i].contents;
            data[i].init_bytes = program->args.items[i].bytes;
            options->data = data;
        }
    VEC_FOR (arg, settings->args)
        if (!bind_type(arg, program, findings))
            return false;
    /* In order, since a buffer may be the same as an earlier one. */
    for (size_t i = 0; i < count; i++) {
        const struct arg_settings *arg = VEC_FIND(given, settings->args, given->index == i);
        if (arg && arg->same_as.text && !bind_same_buffer(arg, program, data, findings))
            return false;
        if (!arg || !wants_data(arg))
            continue;
        if (!bind_data(arg, program, &data[i], findings))
            return false;
        options->data = data;
    }
    return true;
}

static bool has_far_end(const struct program *program, actor_id channel)
{
    return VEC_ANY(end, program->far_ends, end->channel == channel);
}

static bool check_far_end(const struct program *program, const struct far_end *end,
                          struct findings *findings)
{
    if (!device_has_tile(program->device, actor_tile(end->channel)))
        return refuse_input(findings, end->origin, "%s has no %s", program->device->name,
                            actor_text(program->device, end->channel).text);
    if (end->after == NO_ACTOR)
        return !end->ahead || refuse_input(findings, end->origin, "'ahead' needs 'after'");
    return has_far_end(program, end->after) ||
           refuse_input(findings, end->origin, "%s has no far end to wait for; add a section [%s]",
                        actor_text(program->device, end->after).text,
                        actor_text(program->device, end->after).text);
}

/* The scenario's far ends replace any that the program has for the same channels. */
static bool bind_far_ends(const struct settings *settings, struct program *program,
                          struct findings *findings)
{
    struct program before = *program;
    memset(&program->far_ends, 0, sizeof program->far_ends);
    VEC_EXTEND(findings->arena, program->far_ends, settings->far_ends);
    VEC_FOR (end, before.far_ends)
        if (!has_far_end(program, end->channel))
            *VEC_ADD(findings->arena, program->far_ends) = *end;
    return VEC_ALL(end, settings->far_ends, check_far_end(program, end, findings));
}

static bool check_holds(const struct settings *settings, const struct program *program,
                        struct findings *findings)
{
    VEC_FOR (hold, settings->holds)
        for (int side = 0; side < 2; side++) {
            actor_id actor = side ? hold->other : hold->actor;
            if (!device_has_tile(program->device, actor_tile(actor)))
                return refuse_input(findings, NULL, "run.hold names %s, which %s does not have",
                                    actor_text(program->device, actor).text, program->device->name);
        }
    return true;
}

/* The clock decides the defaults; a value that is given stands as it is. */
static struct timing timing_for(const struct settings *settings,
                                const struct generation *generation)
{
    double mhz = generation->timing->power_mode_mhz[settings->power_mode];
    VEC_FOR (setting, settings->timing)
        if (setting->offset == offsetof(struct timing, clock_mhz))
            mhz = setting->value;
    struct timing timing = timing_at_clock(generation, mhz);
    VEC_FOR (setting, settings->timing)
        *timing_value(&timing, setting->offset) = setting->value;
    return timing;
}

bool bind_settings(const struct settings *settings, struct program *program,
                   struct sim_options *options, struct findings *findings)
{
    *options = settings->run;
    options->runs_past_errors = settings->allowed.count > 0;
    options->trusts_bounds = !settings->strict;
    options->timing = timing_for(settings, program->device->generation);
    options->holds = settings->holds.items;
    options->hold_count = settings->holds.count;
    struct scratchpad *scratchpads =
        ARENA_ARRAY(findings->arena, struct scratchpad, program_dispatch_count(program));
    options->scratchpads = scratchpads;
    return VEC_ALL(given, settings->parameters,
                   bind_parameter(given, program, scratchpads, findings)) &&
           check_holds(settings, program, findings) &&
           bind_kernels(settings, program, options, findings) &&
           bind_args(settings, program, options, findings) &&
           bind_far_ends(settings, program, findings);
}

static bool load_program(const struct job *job, const struct settings *settings,
                         struct program *program, struct findings *findings)
{
    *program = (struct program){0};
    if (settings->depths.count && !job->inputs.mlir)
        return refuse_input(findings, settings->depths.items[0].origin,
                            "[depths] needs MLIR that has objectFIFOs");
    if (!inputs_have_design(&job->inputs))
        return steps_to_program(settings, program, findings);
    struct compile_options options = settings_compile_options(findings->arena, settings);
    options.stand_ins = job->stand_ins ? &job->stand_ins->source : NULL;
    if (settings->steps.count || settings->setup.count) {
        struct insn_list *steps = ARENA_NEW(findings->arena, struct insn_list);
        if (!steps_to_instructions(settings, steps, findings))
            return false;
        options.instructions = steps;
    }
    return inputs_load(&job->inputs, &options, program, findings);
}

bool job_build(const struct job *job, const struct settings *settings, struct program *program,
               struct sim_options *options, struct findings *findings)
{
    return load_program(job, settings, program, findings) &&
           bind_settings(settings, program, options, findings);
}

/* Unknown bytes are saved as zeros. */
static struct byte_span known_bytes(const struct memory *memory, const struct arg_settings *arg,
                                    struct findings *findings)
{
    if (memory_known(memory, 0, memory->size))
        return (struct byte_span){memory->bytes, memory->size};
    uint8_t *bytes = arena_copy(findings->arena, memory->bytes, memory->size);
    uint64_t unknown = 0, first = 0;
    for (uint64_t at = memory->size; at-- > 0;)
        if (!(memory->known[at / 4] >> at % 4 & 1)) {
            bytes[at] = 0;
            unknown++;
            first = at;
        }
    struct finding *finding =
        findings_add(findings, FINDING_UNMODELLED, SEVERITY_WARNING, arg->save.origin,
                     "%" PRIu64 " of the %" PRIu64 " bytes of argument %u are unknown, from byte "
                     "%" PRIu64 " on; %s holds zeros in their place",
                     unknown, memory->size, arg->index, first, arg->save.text);
    finding->hint = "a byte is unknown if an external kernel made it, or nothing gave it a value";
    return (struct byte_span){bytes, memory->size};
}

bool save_buffers(const struct settings *settings, const struct program *program,
                  const struct sim_result *result, struct findings *findings)
{
    VEC_FOR (arg, settings->args) {
        if (!arg->save.text)
            continue;
        if (!result->buffers || !result->buffers[arg->index].bytes) {
            findings_add(findings, FINDING_UNMODELLED, SEVERITY_WARNING, arg->save.origin,
                         "%s is not written: the run gave no bytes", arg->save.text);
            continue;
        }
        struct byte_span file = known_bytes(&result->buffers[arg->index], arg, findings);
        if (has_extension(arg->save.text, ".npy"))
            file =
                npy_wrap(findings->arena, file, buffer_element(&program->args.items[arg->index]));
        if (!write_output(arg->save.text, file.bytes, file.size, arg->save.origin, findings))
            return false;
    }
    return true;
}
