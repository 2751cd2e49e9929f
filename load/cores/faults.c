/* What only the machine code shows: a stack that overruns its room, a write that leaves its buffer,
 * and a vector access that is not aligned. */
#include "load/cores/cores.h"
#include "model/iron_words.h"

struct code_report {
    struct core_loader *loader;
    const struct planned_core *core;
    const struct code_plan *plan;
    struct findings *findings;
    struct tile_text name;
};

static const char *function_name(const struct code_report *report, uint32_t function)
{
    const char *name = core_binary_function(report->core->binary, function);
    VEC_FOR (kernel, report->core->code->kernels)
        if (!name && kernel->function == function && report->core->core->code)
            name = report->loader->assembly->program->kernels.items[kernel->kernel];
    return name ? name : arena_printf(report->loader->arena, "the function at 0x%04X", function);
}

static const struct named_buffer *named_at(const struct code_report *report, uint32_t address)
{
    struct tile tile;
    return core_address_tile(report->loader->device, report->core->core->tile, address, &tile) &&
                   loaded_tile_at(report->loader->array, tile)->named.count
               ? image_buffer_at(report->loader->image, tile, address % CORE_WINDOW_BYTES)
               : NULL;
}

static const char *buffer_name(const struct code_report *report, uint32_t address)
{
    const struct named_buffer *buffer = named_at(report, address);
    return buffer && buffer->name ? arena_printf(report->loader->arena, "@%s", buffer->name)
                                  : arena_printf(report->loader->arena, "the buffer at 0x%X",
                                                 address % CORE_WINDOW_BYTES);
}

/* The lowest address above the stack's start that a DMA or a core uses for something else. */
static uint32_t end_of_room(const struct code_report *report)
{
    uint32_t base = report->plan->stack.first,
             end = (base / CORE_WINDOW_BYTES + 1) * CORE_WINDOW_BYTES;
    VEC_FOR (range, report->core->shared->setting->shared)
        if (range->first >= base)
            end = MIN(end, range->first);
    VEC_FOR (range, loaded_tile_at(report->loader->array, report->core->core->tile)->overwritten)
        if (CORE_OWN_START + range->first >= base)
            end = MIN(end, CORE_OWN_START + range->first);
    VEC_FOR (action, report->plan->actions)
        for (unsigned i = 0; i < (*action)->access_count; i++)
            if ((*action)->accesses[i].buffer.first >= base)
                end = MIN(end, (*action)->accesses[i].buffer.first);
    return end;
}

static void check_stack(const struct code_report *report)
{
    const struct code_plan *plan = report->plan;
    uint32_t end = end_of_room(report), needed = plan->stack.end - plan->stack.first;
    if (plan->stack.end <= end)
        return;
    bool is_sure = plan->stack_written > end;
    const struct named_buffer *hit = named_at(report, end);
    struct finding *finding = findings_add(
        report->findings, FINDING_STACK_OVERRUN, is_sure ? SEVERITY_ERROR : SEVERITY_WARNING,
        report->core->code->origin, "%s needs a stack of %u bytes and has room for %u, so it %s %s",
        report->name.text, needed, end - plan->stack.first,
        is_sure ? "overwrites" : "may overwrite",
        end % CORE_WINDOW_BYTES ? buffer_name(report, end) : "what lies beyond its memory");
    finding_note(report->findings, finding, NULL, "the stack is deepest in %s",
                 function_name(report, plan->deepest_function));
    if (hit)
        finding_note(report->findings, finding, hit->origin, "the buffer is declared here");
    finding->hint = arena_printf(report->loader->arena, "give %s%u or more",
                                 in_words_of(finding->origin, "the core a stack_size of ",
                                             "its @core stack_size=", "its Worker stack_size="),
                                 needed);
}

static const struct origin *origin_of_work(const struct code_report *report,
                                           const struct code_action *action)
{
    VEC_FOR (site, report->core->code->sites)
        if (site->site == action_site(action))
            return site->work;
    return report->core->code->origin;
}

/* What runs between two actions: its kernel, if there is just one. */
static const char *worker_of(const struct code_report *report, const struct code_action *action)
{
    return action->call_count == 1
               ? arena_printf(report->loader->arena, "%s, in %s,", report->name.text,
                              function_name(report, (uint32_t)action->calls->function))
               : report->name.text;
}

/* The chip does not mind, so it is for the races to say whether harm comes of it. */
static bool check_buffer(const struct code_report *report, const struct code_action *action,
                         const struct code_access *access)
{
    const struct named_buffer *buffer = named_at(report, access->buffer.first);
    if (!access->is_write || access->perhaps || !buffer ||
        access->buffer.end == access->buffer.first ||
        access->range.first >= access->buffer.end + (access->buffer.end - access->buffer.first) ||
        access->range.end <= access->buffer.end)
        return false;
    uint32_t reach = 0;
    for (unsigned i = 0; i < action->access_count; i++)
        if (action->accesses[i].is_write &&
            action->accesses[i].buffer.first == access->buffer.first)
            reach = MAX(reach, action->accesses[i].range.end);
    struct finding *finding = findings_add(
        report->findings, FINDING_OUT_OF_BOUNDS, SEVERITY_WARNING, origin_of_work(report, action),
        "%s writes past the end of %s: it reaches %u bytes into a buffer of %u",
        worker_of(report, action), buffer_name(report, access->buffer.first),
        reach - access->buffer.first, access->buffer.end - access->buffer.first);
    finding_note(report->findings, finding, buffer->origin,
                 "the buffer is declared here, and the store is at address 0x%04X of the code",
                 access->pc);
    const struct named_buffer *next = named_at(report, access->buffer.end);
    if (next)
        finding_note(report->findings, finding, next->origin, "%s lies behind it",
                     buffer_name(report, access->buffer.end));
    return true;
}

static void check_buffers(const struct code_report *report)
{
    VEC_FOR (action, report->plan->actions)
        for (unsigned i = 0; i < (*action)->access_count; i++)
            if (check_buffer(report, *action, &(*action)->accesses[i]))
                return;
}

static void check_odd_accesses(const struct code_report *report)
{
    const struct odd_access *odd = &report->plan->misaligned;
    if (odd->pc)
        findings_add(
            report->findings, FINDING_MISALIGNED, SEVERITY_WARNING, report->core->code->origin,
            "%s, in %s, moves a vector of %u bytes at 0x%X of %s, and the chip rounds that address "
            "down; the access is at 0x%04X of the code",
            report->name.text, function_name(report, odd->function), odd->bytes,
            odd->address % CORE_WINDOW_BYTES,
            named_at(report, odd->address) ? buffer_name(report, odd->address) : "its memory",
            odd->pc)
            ->hint =
            arena_printf(report->loader->arena,
                         "align the buffer, and each offset into it, to %u bytes", odd->bytes);
    odd = &report->plan->stray_write;
    if (odd->pc)
        findings_add(
            report->findings, FINDING_OUT_OF_BOUNDS, SEVERITY_WARNING, report->core->code->origin,
            "%s, in %s, writes to 0x%X, which is no memory; the store is at 0x%04X of the code",
            report->name.text, function_name(report, odd->function), odd->address, odd->pc);
}

void report_code_faults(struct core_loader *loader, const struct planned_core *core)
{
    struct code_report report = {loader, core, core->shared->plan, loader->assembly->findings,
                                 tile_text(loader->device, core->core->tile)};
    check_stack(&report);
    check_buffers(&report);
    check_odd_accesses(&report);
    if (report.plan->stores_blindly)
        findings_assume(report.findings, "stores to addresses that depend on data miss the cores' "
                                         "saved registers and loop counters");
}
