/* The functions of the machine code as the Program's kernels, and what a call of each takes. */
#include "load/cores/cores.h"

#include <string.h>

/* Kernel indices have 16 bits. */
enum { MOST_KERNELS = 4096 };

/* With no symbol, a function is known by its address in the first core that has this program. */
static const char *name_of(const struct core_loader *loader, const struct planned_core *core,
                           uint32_t function)
{
    const char *symbol = core_binary_function(core->binary, function);
    struct tile tile = core->core->tile;
    VEC_FOR (other, loader->cores)
        if (other <= core && other->binary->text_size == core->binary->text_size &&
            memcmp(other->binary->text, core->binary->text, core->binary->text_size) == 0) {
            tile = other->core->tile;
            break;
        }
    return symbol
               ? symbol
               : arena_printf(loader->arena, "core_%u_%u_at_0x%04X", tile.col, tile.row, function);
}

static const struct code_kernel *kernel_of(struct core_loader *loader, struct planned_core *core,
                                           uint32_t function)
{
    struct program *program = loader->assembly->program;
    struct code_kernels *kernels = &core->shared->kernels;
    VEC_FOR (kernel, *kernels)
        if (kernel->function == function)
            return kernel;
    /* Beside a body, what is left is the compiler's library. */
    if (core->core->code || program->kernels.count >= MOST_KERNELS)
        return NULL;
    const char *name = name_of(loader, core, function);
    size_t kernel = VEC_INDEX(known, program->kernels, strcmp(*known, name) == 0);
    if (kernel == program->kernels.count)
        *VEC_ADD(loader->arena, program->kernels) = name;
    *VEC_ADD(loader->arena, *kernels) = (struct code_kernel){function, (uint16_t)kernel};
    return &kernels->items[kernels->count - 1];
}

void time_kernels(struct core_loader *loader, struct planned_core *core)
{
    VEC_FOR (action, core->shared->plan->actions)
        for (unsigned i = 0; i < (*action)->call_count && !core->shared->is_timed; i++) {
            const struct code_calls *calls = &(*action)->calls[i];
            const struct code_kernel *kernel = kernel_of(loader, core, (uint32_t)calls->function);
            if (!kernel)
                continue;
            while (loader->kernel_times.count <= kernel->kernel)
                *VEC_ADD(loader->arena, loader->kernel_times) = (struct kernel_time){0};
            struct kernel_time *time = &loader->kernel_times.items[kernel->kernel];
            time->calls += calls->count;
            time->least += calls->time.least;
            time->most += calls->time.most;
            time->stalls += calls->time.stalls;
            time->is_unbounded |= calls->time.is_unbounded != 0;
        }
    core->shared->is_timed = true;
    core->code->kernels = core->shared->kernels;
}
