/* The calls that make a job and say what it is to judge. */
#include "lib/job.h"

#include "load/scenario/keys.h"
#include "load/scenario/values.h"

#include <string.h>

struct callback_kernel {
    aiesim_kernel *function;
    void *context;
};

const char *aiesim_version(void)
{
    return AIESIM_VERSION;
}

struct aiesim_job *aiesim_new(void)
{
    struct aiesim_job *job = g_new0(struct aiesim_job, 1);
    job_init(&job->first);
    return job;
}

void aiesim_free(struct aiesim_job *job)
{
    if (!job)
        return;
    for (size_t i = 1; i < job->jobs.count; i++)
        job_free(job->jobs.items[i]);
    json_decref(job->table);
    job_free(&job->first);
    g_free(job);
}

static const char *own(struct aiesim_job *job, const char *text)
{
    return arena_strdup(&job->first.arena, text);
}

void aiesim_add_path(struct aiesim_job *job, const char *path)
{
    *VEC_ADD(&job->first.arena, job->request.inputs) = own(job, path);
}

void aiesim_add_bytes(struct aiesim_job *job, const char *name, const void *bytes, size_t size)
{
    struct arena *arena = &job->first.arena;
    if (size > MAX_FILE_BYTES)
        refuse_input(&job->first.findings, NULL, "%s is larger than the limit of %d MiB", name,
                     MAX_FILE_BYTES >> 20);
    else
        *VEC_ADD(arena, job->request.texts) = (struct given_text){
            own(job, name), arena_strndup(arena, size ? bytes : "", size), size};
}

void aiesim_add_script(struct aiesim_job *job, const char *python, const char *const *words)
{
    if (job->request.script.count || !*words)
        refuse_input(&job->first.findings, NULL, "a job takes one script");
    job->request.python = python ? own(job, python) : NULL;
    for (; *words; words++)
        *VEC_ADD(&job->first.arena, job->request.script) = own(job, *words);
}

/* NULL after a refusal. */
static const char *key_named(struct aiesim_job *job, const char *name, struct key *key)
{
    struct findings *findings = &job->first.findings;
    struct arena *arena = findings->arena;
    const char *dot = strchr(name, '.');
    struct section_name section;
    if (dot)
        return section_find(trimmed(arena, name, (size_t)(dot - name)), &section, NULL, findings) &&
                       key_find(section.id, trimmed(arena, dot + 1, strlen(dot + 1)), key, NULL,
                                findings)
                   ? name
                   : NULL;
    struct guess guess = {.typed = g_strdelimit(arena_strdup(arena, name), "_", '-')};
    FOR_EACH_KEY (known) {
        *key = *known;
        if (!key->option)
            continue;
        /* A value says yes or no by itself, so --no-mends is "mends". */
        const char *option =
            key->option + (g_str_has_prefix(key->option, "no-") ? strlen("no-") : 0);
        if (strcmp(option, guess.typed) == 0)
            return arena_printf(arena, "%s.%s", sections[key->section].name, key->name);
        guess_consider(arena, &guess, option);
    }
    refuse_input(findings, NULL, "there is no option '%s'%s", name, guess_text(arena, &guess));
    return NULL;
}

void aiesim_set_list(struct aiesim_job *job, const char *name, const char *const *values)
{
    struct arena *arena = &job->first.arena;
    struct key key;
    bool is_sweep = strcmp(name, "sweep") == 0;
    for (; is_sweep && *values; values++)
        *VEC_ADD(arena, job->sweeps) = own(job, *values);
    if (is_sweep || !(name = key_named(job, name, &key)))
        return;
    /* A key that takes one value refuses several, in its own words. */
    g_autofree char *joined = g_strjoinv(",", (char **)values);
    const char *one[] = {joined, NULL};
    for (values = key_repeats(&key) ? values : one; *values; values++)
        *VEC_ADD(arena, job->request.settings) = arena_printf(arena, "%s=%s", name, *values);
}

void aiesim_set(struct aiesim_job *job, const char *name, const char *value)
{
    aiesim_set_list(job, name, (const char *[]){value, NULL});
}

void aiesim_add_array(struct aiesim_job *job, void *bytes, size_t size, char kind,
                      unsigned element_bytes, bool is_writable)
{
    if (!size || !kind || !strchr("iufbV", kind))
        refuse_input(&job->first.findings, NULL, "array %zu holds no real numbers",
                     job->request.arrays.count);
    *VEC_ADD(&job->first.arena, job->request.arrays) =
        (struct given_array){bytes, size, kind, element_bytes, is_writable};
}

static struct aiesim_value public_value(const struct kernel_parameter *parameter,
                                        struct kernel_value *value, bool is_memref)
{
    static const char kinds[] = {[ELEMENT_INTEGER] = 'i',
                                 [ELEMENT_UNSIGNED] = 'u',
                                 [ELEMENT_FLOAT] = 'f',
                                 [ELEMENT_BFLOAT] = 'B',
                                 [ELEMENT_OPAQUE] = 'V'};
    return (struct aiesim_value){.data = is_memref ? (void *)value->memory : &value->number,
                                 .size = is_memref ? value->bytes : parameter->element.bytes,
                                 .kind = kinds[parameter->element.kind],
                                 .is_memref = is_memref,
                                 .element_bytes = parameter->element.bytes,
                                 .rank = parameter->rank,
                                 .shape = parameter->shape,
                                 .strides = parameter->strides};
}

static uint64_t invoke_callback(const struct kernel_call *call, struct kernel_value *values)
{
    const struct callback_kernel *kernel = call->context;
    struct aiesim_value arguments[MAX_KERNEL_ARGUMENTS];
    for (unsigned i = 0; i < call->count; i++)
        arguments[i] = public_value(&call->parameters[i], &values[i], !call->parameters[i].bits);
    struct kernel_value returned = {.number = 0};
    struct aiesim_value result = public_value(&call->result, &returned, false);
    kernel->function(kernel->context, arguments, call->count, &result);
    return returned.number;
}

void aiesim_add_kernel(struct aiesim_job *job, const char *name, aiesim_kernel *kernel,
                       void *context)
{
    struct callback_kernel *callback = ARENA_NEW(&job->first.arena, struct callback_kernel);
    *callback = (struct callback_kernel){kernel, context};
    *VEC_ADD(&job->first.arena, job->request.kernels) =
        (struct given_kernel){own(job, name), invoke_callback, callback};
}

void aiesim_use_kernel_library(struct aiesim_job *job, const char *path)
{
    job->request.kernel_library = own(job, path);
}

void aiesim_on_progress(struct aiesim_job *job,
                        void (*progress)(void *context, const char *stage, double done),
                        void *context)
{
    job->progress = progress;
    job->progress_context = context;
}
