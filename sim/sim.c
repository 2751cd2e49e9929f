#include "sim/sim.h"

#include "sim/explain/explain.h"
#include "sim/order.h"
#include "sim/prove/dataflow/follow.h"

#include <inttypes.h>

static bool wants_data(const struct run_plan *plan)
{
    for (size_t arg = 0; plan->options.data && arg < plan->program->args.count; arg++)
        if (plan->options.data[arg].init || plan->options.data[arg].expect ||
            plan->options.data[arg].keep)
            return true;
    return false;
}

bool check_host_data_fits(const struct program *program, struct findings *findings)
{
    return host_data_fits(program) ||
           refuse_input(findings, NULL,
                        "real bytes can be moved for host buffers of up to %" PRIu64 " MiB in all",
                        MOST_HOST_BYTES >> 20);
}

static bool make_plan(struct run_plan *plan, struct findings *findings)
{
    const char *order = plan->options.order;
    if (!plan->program->device->is_npu)
        return refuse_input(findings, NULL,
                            "%s is not an NPU, so it can be compiled for but not simulated",
                            plan->program->device->name);
    if (order && *order &&
        !order_parse(findings->arena, order, &plan->contests, &plan->contest_count))
        return refuse_input(findings, NULL, "run.order is not as a replay gives it: \"%s\"", order);
    plan->with_data = plan->options.with_data || wants_data(plan);
    return !plan->with_data || check_host_data_fits(plan->program, findings);
}

struct call_choice {
    actor_id core;
    guint64 call;
};

static bool choose_call(const struct run_plan *plan, struct call_choice *choice,
                        struct findings *findings)
{
    const char *text = plan->options.call;
    *choice = (struct call_choice){NO_ACTOR, 0};
    if (!text)
        return true;
    const char *rest = actor_parse(arena_printf(plan->arena, "core %s", text), &choice->core);
    if (!rest || (*rest && (*rest != ':' || !g_ascii_string_to_unsigned(rest + 1, 10, 1, UINT32_MAX,
                                                                        &choice->call, NULL))))
        return refuse_input(findings, NULL,
                            "--call takes a core and a call from 1, such as 0,2:5, and not \"%s\"",
                            text);
    VEC_FOR (image, plan->program->images)
        VEC_FOR (core, image->cores)
            if (core_actor(core->tile) == choice->core)
                return true;
    return refuse_input(findings, NULL, "--call %s: the design has no such core", text);
}

struct sim_result simulate(const struct program *program, const struct sim_options *options,
                           const struct observer *observer, struct findings *findings)
{
    uint64_t effort = 0;
    struct run_plan plan = {.program = program,
                            .effort = &effort,
                            .options = *options,
                            .observer = observer,
                            .narrator = &english,
                            .arena = findings->arena};
    struct call_choice choice;
    if (!make_plan(&plan, findings) || !choose_call(&plan, &choice, findings))
        return (struct sim_result){0};
    struct judgement judgement = judge_design(plan);
    if ((!options->nominal || options->races) &&
        follow_objects(judgement.nominal, judgement.followed, &judgement.evidence))
        judgement.dispatches = 0;
    if (wants_dataflow(options) && !options->terse)
        judgement.nominal->dataflow.calls =
            follow_calls(judgement.nominal, choice.core, choice.call);
    explain_judgement(&judgement, findings);
    explain_assumptions(&judgement, findings);
    const struct run *nominal = judgement.nominal;
    struct sim_result result = {
        .coverage = judgement.runs.nominal_only      ? COVERAGE_NOMINAL
                    : nominal->machine->has_unknowns ? COVERAGE_PARTIAL
                    : judgement.obstacle             ? COVERAGE_SAMPLED
                                                     : COVERAGE_PROVED,
        .why_sampled = explain_obstacle(judgement.obstacle),
        .dispatches = judgement.dispatches,
        .cycles = nominal->cycles,
        .dispatch_cycles = arena_copy(findings->arena, nominal->dispatch_cycles,
                                      program_dispatch_count(program) * sizeof(uint64_t)),
        .totals = nominal->totals,
        .effort = effort,
        .steps = nominal->machine->work,
        .steps_skipped = nominal->work_skipped,
        .machine_code_cores = nominal->machine->seen.machine_code_cores,
        .needed_data = nominal->plan.with_data && !plan.with_data,
        .dataflow = nominal->dataflow,
        .buffers = nominal->buffers,
        .buffers_written = arena_copy(findings->arena, nominal->machine->seen.host_written,
                                      sizeof nominal->machine->seen.host_written),
        .poll_needless = judgement.poll_needless,
    };
    if (options->keeps_state)
        result.state = final_state_of(nominal->machine, findings->arena);
    run_free(judgement.nominal);
    return result;
}
