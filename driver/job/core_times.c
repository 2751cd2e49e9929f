/* What the cores' times rest on. */
#include "driver/job/stages.h"

#include "load/scenario/values.h"
#include "model/core_code.h"
#include "model/core_program.h"

enum cost_source cost_source(const struct job *job, size_t kernel)
{
    VEC_FOR (cost, job->settings.kernels)
        if (same_name(cost->name, job->program.kernels.items[kernel]))
            return COST_GIVEN;
    VEC_FOR (cost, job->settings.kernels)
        if (same_name(cost->name, "default"))
            return COST_GUESSED;
    return kernel_is_timed(&job->program, kernel) ? COST_FROM_CODE : COST_GUESSED;
}

bool runs_machine_code(const struct job *job, const struct image_core *core)
{
    return job->result.machine_code_cores >> tile_index(core->tile) & 1 && core->machine_code;
}

/* What holds for the cores of the images that the sequence uses. */
struct core_survey {
    const char *guessed_kernel;
    bool has_unknown, has_range, is_unbounded;
};

static void survey_kernel(const struct job *job, size_t kernel, struct core_survey *survey)
{
    enum cost_source source = cost_source(job, kernel);
    if (source == COST_GUESSED && !survey->guessed_kernel)
        survey->guessed_kernel = job->program.kernels.items[kernel];
    survey->is_unbounded |=
        source == COST_FROM_CODE && job->program.kernel_times[kernel].is_unbounded;
}

static bool has_given_cost(const struct job *job, const struct core_code *code, uint64_t function)
{
    VEC_FOR (kernel, code->kernels)
        if (kernel->function == function)
            return cost_source(job, kernel->kernel) != COST_FROM_CODE;
    return false;
}

static void survey_code(const struct job *job, const struct core_code *code,
                        struct core_survey *survey)
{
    VEC_FOR (kernel, code->kernels)
        if (kernel_is_timed(&job->program, kernel->kernel))
            survey_kernel(job, kernel->kernel, survey);
    VEC_FOR (item, code->plan->actions) {
        const struct code_action *action = *item;
        bool is_unbounded = action->time.is_unbounded;
        for (unsigned i = 0; i < action->call_count; i++)
            is_unbounded &= !action->calls[i].time.is_unbounded ||
                            !has_given_cost(job, code, action->calls[i].function);
        survey->is_unbounded |= is_unbounded;
        survey->has_range |= action->time.least != action->time.most;
    }
}

static bool is_used(const struct program *program, const struct image *image)
{
    if (image == program->boot)
        return true;
    return VEC_ANY(insn, program->sequence,
                   insn->op == OP_LOAD_PDI && insn->value == image->pdi_id);
}

static struct core_survey survey_cores(const struct job *job)
{
    struct core_survey survey = {.has_unknown = !job->program.boot};
    VEC_FOR (image, job->program.images) {
        if (!is_used(&job->program, image))
            continue;
        VEC_FOR (core, image->cores) {
            if (runs_machine_code(job, core)) {
                survey_code(job, core->machine_code, &survey);
                continue;
            }
            survey.has_unknown |= !core->code;
            for (uint32_t i = 0; core->code && i < core->code->lean_count; i++)
                if (core->code->lean[i].op == DO_CHARGE && core->code->lean[i].kernel != SCALAR_OPS)
                    survey_kernel(job, core->code->lean[i].kernel, &survey);
        }
    }
    return survey;
}

char *time_guess(const struct job *job)
{
    struct core_survey survey = survey_cores(job);
    if (survey.guessed_kernel)
        return g_strdup_printf("kernel %s has the default cost", survey.guessed_kernel);
    if (survey.has_unknown && !job->program.far_ends.count)
        return g_strdup("the cores are not known");
    return survey.is_unbounded ? g_strdup("a loop's count depends on data") : NULL;
}

void time_shortest_ways(struct job *job)
{
    if (!job->result.machine_code_cores || !survey_cores(job).has_range)
        return;
    struct sim_options options = job->options;
    options.nominal = options.terse = options.shortest_ways = true;
    options.races = false;
    options.progress = NULL;
    uint64_t cycles =
        simulate(&job->program, &options, NULL, &(struct findings){.arena = &job->arena}).cycles;
    job->least_cycles = cycles < job->result.cycles ? cycles : 0;
}
