/* Finds the stand-in for each kernel, among the caller's functions or in a shared library. */
#include "driver/job/stages.h"

#include "load/scenario/values.h"

#include <dlfcn.h>
#include <ffi.h>
#include <string.h>

struct foreign_function {
    ffi_cif interface;
    void *address;
};

/* C has no portable 16-bit float, so one goes as its bits. */
static ffi_type *foreign_type(const struct kernel_parameter *parameter)
{
    struct element_type element = parameter->element;
    bool is_signed = element.kind == ELEMENT_INTEGER;
    if (!parameter->bits)
        return element.bytes ? &ffi_type_pointer : &ffi_type_void;
    if (element.kind == ELEMENT_FLOAT && element.bytes > 2)
        return element.bytes == 4 ? &ffi_type_float : &ffi_type_double;
    return element.bytes == 1   ? (is_signed ? &ffi_type_sint8 : &ffi_type_uint8)
           : element.bytes == 2 ? (is_signed ? &ffi_type_sint16 : &ffi_type_uint16)
           : element.bytes == 4 ? (is_signed ? &ffi_type_sint32 : &ffi_type_uint32)
                                : &ffi_type_uint64;
}

static uint64_t invoke_foreign(const struct kernel_call *call, struct kernel_value *values)
{
    struct foreign_function *function = call->context;
    void *arguments[MAX_KERNEL_ARGUMENTS];
    uint64_t result = 0;
    for (unsigned i = 0; i < call->count; i++)
        arguments[i] = &values[i].number;
    ffi_call(&function->interface, FFI_FN(function->address), &result, arguments);
    return result;
}

/* dlsym also searches what the library links, where libm's tanh would pass for a kernel. */
static void *own_symbol(void *library, const char *name)
{
    void *address = library ? dlsym(library, name) : NULL, *own = NULL, *owner = NULL;
    Dl_info about;
    return address && dlinfo(library, RTLD_DI_LINKMAP, (void *)&own) == 0 &&
                   dladdr1(address, &about, &owner, RTLD_DL_LINKMAP) && owner == own
               ? address
               : NULL;
}

static bool bind_foreign(struct kernel_call *call, void *address, struct arena *arena)
{
    struct foreign_function *function = call->context = ARENA_NEW(arena, struct foreign_function);
    ffi_type **types = ARENA_ARRAY(arena, ffi_type *, call->count);
    for (unsigned i = 0; i < call->count; i++)
        types[i] = foreign_type(&call->parameters[i]);
    function->address = address;
    call->invoke = invoke_foreign;
    return ffi_prep_cif(&function->interface, FFI_DEFAULT_ABI, call->count,
                        foreign_type(&call->result), types) == FFI_OK;
}

/* Every kernel needs one: a stand-in would take another's unknown output for real numbers. */
static bool bind_call(const struct stand_in_source *source, struct kernel_call *call,
                      struct findings *findings)
{
    const struct stand_ins *stand_ins = (const struct stand_ins *)source;
    struct guess guess = {.typed = call->name};
    VEC_FOR (kernel, stand_ins->kernels) {
        if (strcmp(kernel->name, call->name) == 0) {
            call->invoke = kernel->invoke;
            call->context = kernel->context;
            return true;
        }
        guess_consider(findings->arena, &guess, kernel->name);
    }
    void *address = own_symbol(stand_ins->library, call->name);
    if (address && bind_foreign(call, address, findings->arena))
        return true;
    struct finding *finding =
        findings_add(findings, FINDING_INPUT, SEVERITY_ERROR, call->origin,
                     "kernel %s has no stand-in, and every kernel needs one", call->name);
    if (stand_ins->library)
        finding->hint = arena_printf(findings->arena, "define it in %s; in C++, as extern \"C\"",
                                     stand_ins->path);
    else if (guess.best)
        finding->hint = arena_printf(findings->arena, "one is given as '%s'", guess.best);
    return false;
}

bool stand_ins_open(struct job *job, const struct request *request)
{
    if (!request->kernel_library && !request->kernels.count)
        return true;
    struct stand_ins *stand_ins = job->stand_ins = ARENA_NEW(&job->arena, struct stand_ins);
    *stand_ins = (struct stand_ins){.source = {bind_call}, .path = request->kernel_library};
    VEC_EXTEND(&job->arena, stand_ins->kernels, request->kernels);
    if (!stand_ins->path)
        return true;
    /* A bare name would be sought among the system's libraries. */
    g_autofree char *path = g_canonicalize_filename(stand_ins->path, NULL);
    stand_ins->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return stand_ins->library ||
           refuse_input(&job->findings, NULL, "cannot load the kernels: %s", dlerror());
}

bool stand_ins_engage(struct job *job)
{
    if (!job->stand_ins)
        return true;
    job->options.with_data = true;
    /* The search for a mend calls no stand-in, so none of its runs could give what is expected. */
    VEC_FOR (arg, job->settings.args)
        job->settings.mends &= arg->expect.kind == CONTENTS_NONE;
    return (job->mlir && job->program.kernels.count) ||
           refuse_input(&job->findings, NULL, "stand-ins for kernels cannot be applied: %s",
                        job->mlir ? "the design calls no external kernel" : "there is no MLIR");
}

void stand_ins_close(struct stand_ins *stand_ins)
{
    if (stand_ins && stand_ins->library)
        dlclose(stand_ins->library);
}
