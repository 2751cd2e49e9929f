#include "tests/isa/planned.h"

#include <inttypes.h>

struct plan_request request_for(struct arena *arena, const struct generation *generation,
                                struct blob program)
{
    static const struct parameter_values none;
    struct core_binary *binary = ARENA_NEW(arena, struct core_binary);
    core_binary_put_text(binary, arena, 0, program.bytes,
                         (uint32_t)MIN(program.size, ISA_PROGRAM_BYTES));
    struct code_setting *setting = ARENA_NEW(arena, struct code_setting);
    setting->isa = generation->isa;
    setting->binary = binary;
    for (uint32_t first = DMA_BUFFERS; first < DMA_BUFFERS + 0x2000; first += 0x1000)
        *VEC_ADD(arena, setting->shared) = *VEC_ADD(arena, setting->buffers) =
            (struct code_range){first, first + 0x1000};
    *VEC_ADD(arena, setting->parameters) = PARAMETER;
    return (struct plan_request){setting, {1, 3}, &none, 1, .most_bundles = MAX_PLAN_BUNDLES};
}

const char *actions_text(struct arena *arena, const struct code_plan *plan, unsigned count)
{
    static const char *const names[] = {"acq",         "rel",         "get", "put",
                                        "cascade get", "cascade put", "end"};
    g_autoptr(GString) text = g_string_new(NULL);
    struct plan_walk walk;
    plan_seek(plan, &walk, 0);
    for (const struct code_action *action = NULL; count-- && !(action && action->op == PLAN_END);) {
        action = plan_next(plan, &walk);
        g_string_append_printf(text, "%s%" PRIu64, text->len ? ", " : "", action->time.least);
        if (action->time.is_unbounded)
            g_string_append(text, "..?");
        else if (action->time.most != action->time.least)
            g_string_append_printf(text, "..%" PRIu64, action->time.most);
        if (action->time.stalls)
            g_string_append_printf(text, "+%" PRIu64, action->time.stalls);
        g_string_append_printf(text, ":%s", names[action->op]);
        if (action->op <= PLAN_RELEASE)
            g_string_append_printf(text, " %u %d", action->lock, action->value);
    }
    return arena_strdup(arena, text->str);
}
