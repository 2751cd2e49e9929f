#include "sim/sim.h"

#include "sim/verdict/explore.h"
#include "sim/verdict/judge.h"

#include <inttypes.h>

#define MOST_HOST_BYTES (UINT64_C(1) << 30)

static bool wants_data(const struct run_plan *plan)
{
    for (size_t arg = 0; plan->options.data && arg < plan->program->args.count; arg++)
        if (plan->options.data[arg].init || plan->options.data[arg].expect ||
            plan->options.data[arg].keep)
            return true;
    return false;
}

static bool data_fits(const struct program *program)
{
    uint64_t bytes = 0;
    VEC_FOR (arg, program->args)
        bytes += MIN(arg->bytes, MOST_HOST_BYTES + 1);
    return bytes <= MOST_HOST_BYTES;
}

static struct run *run_nominal(struct run_plan *plan)
{
    struct run *run = run_execute(plan);
    if (plan->with_data || !run->machine->needs_data || !data_fits(plan->program))
        return run;
    /* Bytes that one tile makes may steer another. */
    struct run_plan again = *plan;
    again.with_data = true;
    again.observer = NULL;
    struct run *with_data = run_execute(&again);
    bool better = !with_data->cut_short || with_data->machine->halted;
    run_free(better ? run : with_data);
    return better ? with_data : run;
}

static void publish(const struct evidence *evidence, const struct run *nominal,
                    struct findings *findings)
{
    VEC_FOR (gap, nominal->plan.program->gaps)
        findings_add(findings, FINDING_UNMODELLED, SEVERITY_UNDECIDED, gap->origin, "%s",
                     gap->message);
    for (enum severity severity = SEVERITY_ERROR; severity < SEVERITY_NOTE; severity++)
        VEC_FOR (incident, evidence->incidents)
            if (incident->finding->severity == severity)
                *VEC_ADD(findings->arena, findings->list) = incident->finding;
    VEC_FOR (assumption, evidence->assumptions)
        findings_assume(findings, "%s", *assumption);
    if (nominal->plan.program->kernels.count)
        findings_assume(findings, "external kernels touch only the buffers that they are given");
    if (nominal->machine->has_unknowns)
        findings_assume(findings, "%s",
                        nominal->machine->image
                            ? "the cores, whose programs are not known, keep up with their DMAs "
                              "and do nothing else"
                            : "the far end of every channel, which is not known, keeps up with it");
}

static void check_watchdog(const struct run *nominal, struct findings *findings)
{
    const struct timing *timing = &nominal->plan.options.timing;
    double microseconds = (double)nominal->cycles / timing->clock_mhz;
    if (nominal->finished && microseconds > timing->watchdog_us)
        findings_add(
            findings, FINDING_WATCHDOG, SEVERITY_WARNING, NULL,
            "the dispatch does not hang, but it takes %.3g s, and the driver gives up after %.3g s",
            microseconds / 1e6, timing->watchdog_us / 1e6);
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
    if (plan->with_data && !data_fits(plan->program))
        return refuse_input(findings, NULL,
                            "real bytes can be moved for host buffers of up to %" PRIu64
                            " MiB in all",
                            MOST_HOST_BYTES >> 20);
    plan->options.dispatches = MAX(plan->options.dispatches, 1);
    for (size_t arg = 0; arg < G_N_ELEMENTS(plan->host_written); arg++)
        plan->host_written[arg] = true;
    return true;
}

static bool rules_out_hangs(const struct run *nominal)
{
    return nominal->finished && !checker_has_error(&nominal->checker) &&
           !nominal->machine->irregular && !machine_has_contests(nominal->machine);
}

struct sim_result simulate(const struct program *program, const struct sim_options *options,
                           const struct observer *observer, struct findings *findings)
{
    struct run_plan plan = {.program = program,
                            .options = *options,
                            .observer = observer,
                            .findings_arena = findings->arena};
    if (!make_plan(&plan, findings))
        return (struct sim_result){0};
    struct run *nominal = run_nominal(&plan);
    struct sim_result result = {
        .cycles = nominal->cycles, .totals = nominal->totals, .buffers = nominal->buffers};
    result.steps = nominal->machine->work;
    result.steps_skipped = nominal->machine->work_skipped;
    result.needed_data = nominal->plan.with_data && !plan.with_data;
    struct evidence evidence = {.arena = findings->arena};
    if (options->nominal || nominal->cut_short ||
        (options->hangs_only && rules_out_hangs(nominal))) {
        evidence_add(&evidence, nominal, NULL, 0);
        VEC_FOR (incident, evidence.incidents) {
            incident->finding->nominal = true;
            incident->finding->some_timings &= incident->finding->severity != SEVERITY_ERROR;
        }
    } else {
        if (nominal->finished && !checker_has_error(&nominal->checker))
            for (size_t arg = 0; arg < G_N_ELEMENTS(plan.host_written); arg++)
                nominal->plan.host_written[arg] = nominal->machine->host_written[arg];
        judge_every_timing(nominal, options->dispatches, &evidence, &result);
    }
    publish(&evidence, nominal, findings);
    check_watchdog(nominal, findings);
    run_free(nominal);
    return result;
}
