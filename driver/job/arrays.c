/* Host buffers that are arrays of the library's caller. */
#include "driver/job/stages.h"

#include "load/scenario/contents.h"

#include <inttypes.h>
#include <string.h>

static bool check_array(const struct given_array *array, size_t index, struct host_buffer *buffer,
                        struct findings *findings)
{
    struct npy_array type = {.letter = array->letter, .bytes = array->element_bytes};
    if (!buffer->is_untyped && !npy_suits(&type, buffer->element))
        return refuse_input(findings, buffer->origin,
                            "array %zu is %s, but the sequence takes %s; convert it, or if the "
                            "design takes its bytes as they are, give its type as arg%zu.type",
                            index, npy_type_name(findings->arena, &type),
                            element_name(findings->arena, buffer->element), index);
    if (!buffer->bytes)
        buffer->bytes = array->size;
    return array->size == buffer->bytes ||
           refuse_input(findings, buffer->origin,
                        "array %zu has %zu bytes, but the sequence takes %" PRIu64
                        "; if the host allocates another size, set arg%zu.size",
                        index, array->size, buffer->bytes, index);
}

bool bind_arrays(struct job *job, const struct request *request)
{
    struct program *program = &job->program;
    size_t count = program->args.count, given = request->arrays.count, needed = count;
    if (!given)
        return true;
    while (needed && program->args.items[needed - 1].contents)
        needed--;
    if (given < needed || given > count)
        return refuse_input(&job->findings, count ? program->args.items->origin : NULL,
                            "the %s takes %zu array%s, and was given %zu",
                            program->dispatches.count ? "list of dispatches" : "sequence", needed,
                            plural(needed), given);
    struct host_data *data = ARENA_ARRAY(&job->arena, struct host_data, count);
    if (job->options.data)
        memcpy(data, job->options.data, count * sizeof *data);
    for (size_t i = 0; i < given; i++) {
        const struct given_array *array = &request->arrays.items[i];
        if (!check_array(array, i, &program->args.items[i], &job->findings))
            return false;
        data[i].init = array->bytes;
        data[i].init_bytes = array->size;
        data[i].keep = true;
        data[i].place = (uintptr_t)array->bytes;
        *VEC_ADD(&job->arena, job->arrays) = *array;
    }
    job->options.data = data;
    return true;
}

/* Within a dispatch each argument has memory of its own. */
static void check_written_apart(struct job *job, size_t index)
{
    const struct program *program = &job->program;
    const struct host_data *data = job->options.data;
    const bool *written = job->result.buffers_written;
    for (size_t other =
             program_dispatch(program, program_dispatch_of_arg(program, index)).first_arg;
         other < index; other++)
        if (written[other] && written[index] &&
            data[other].place < data[index].place + data[index].init_bytes &&
            data[index].place < data[other].place + data[other].init_bytes)
            findings_add(&job->findings, FINDING_UNMODELLED, SEVERITY_UNDECIDED,
                         program->args.items[index].origin,
                         "arrays %zu and %zu share memory, and one dispatch writes to both", other,
                         index);
}

static void return_array(struct job *job, size_t index, const struct memory *memory)
{
    check_written_apart(job, index);
    const struct given_array *array = &job->arrays.items[index];
    const struct origin *origin = job->program.args.items[index].origin;
    uint64_t unknown = 0;
    if (!memory_known(memory, 0, array->size))
        for (uint64_t at = 0; at < array->size; at++)
            if (!memory_known(memory, at, 1)) {
                memory->bytes[at] = ((const uint8_t *)array->bytes)[at];
                unknown++;
            }
    if (unknown && findings_verdict(&job->findings) != VERDICT_FAULT)
        findings_add(&job->findings, FINDING_UNMODELLED, SEVERITY_UNDECIDED, origin,
                     "%" PRIu64 " of the %zu bytes of array %zu are unknown, and are left as "
                     "they were",
                     unknown, array->size, index)
            ->hint = job->program.kernels.count && !job->stand_ins
                         ? "give each external kernel a stand-in"
                         : "they come from memory that nothing wrote, or from an op that is not "
                           "modelled";
    /* One array may be given as several buffers, and only those that were written say what it
     * holds. */
    if (!job->result.buffers_written[index] ||
        memcmp(memory->bytes, array->bytes, array->size) == 0)
        return;
    if (array->is_writable)
        memcpy(array->bytes, memory->bytes, array->size);
    else
        refuse_input(&job->findings, origin, "the design writes to array %zu, which is read-only",
                     index);
}

void return_arrays(struct job *job)
{
    for (size_t i = 0; job->result.buffers && i < job->arrays.count; i++)
        if (job->result.buffers[i].bytes)
            return_array(job, i, &job->result.buffers[i]);
}
