#include "sim/verdict/witness.h"

#include "sim/verdict/explore.h"

#include <inttypes.h>
#include <math.h>

enum { MARGIN_WORK = 20000000, MARGIN_RUNS = 12, MOST_KERNELS = 3, SLOWEST_KERNEL = 10000000 };

struct incident *run_find(const struct run *run, const struct finding *like)
{
    VEC_FOR (incident, run->checker.incidents)
        if (findings_alike(incident->finding, like))
            return incident;
    return NULL;
}

static const struct finding *error_like(const struct run *run, const struct finding *like)
{
    const struct finding *same_kind = NULL;
    /* A timed run calls every hazard a guess once anything is unknown; the lazy run knew better. */
    enum severity mildest = run->machine->has_unknowns ? SEVERITY_UNDECIDED : SEVERITY_ERROR;
    VEC_FOR (incident, run->checker.incidents)
        if (incident->finding->kind == like->kind && incident->finding->severity <= mildest &&
            (!same_kind || findings_alike(incident->finding, like)))
            same_kind = incident->finding;
    return same_kind;
}

static void add_setting(const struct run_plan *plan, struct finding *finding, const char *setting)
{
    *VEC_ADD(plan->findings_arena, finding->replay) = setting;
}

struct run *witness_run(const struct run_plan *nominal, const struct incident *incident)
{
    struct run_plan plan = *nominal;
    struct finding *finding = incident->finding;
    struct arena *arena = plan.findings_arena;
    const struct hold *hold = &incident->hold;
    finding->replay.count = 0;
    if (hold->actor != NO_ACTOR) {
        plan.options.holds = arena_copy(arena, hold, sizeof *hold);
        plan.options.hold_count = 1;
        add_setting(&plan, finding,
                    arena_printf(arena, "run.hold=%s at %" PRIu64 " until %s at %" PRIu64,
                                 actor_text(hold->actor).text, hold->step,
                                 actor_text(hold->other).text, hold->other_step));
    }
    if (incident->order && order_parse(arena, incident->order, &plan.contests, &plan.contest_count))
        add_setting(&plan, finding, arena_printf(arena, "run.order=%s", incident->order));
    if (incident->jitter) {
        plan.options.jitter = incident->jitter;
        add_setting(&plan, finding, arena_printf(arena, "run.jitter=%" PRIu64, incident->jitter));
    }
    if (incident->marginal) {
        plan.options.timing.shim_lookahead = 0;
        add_setting(&plan, finding, "timing.shim_lookahead=0");
    }
    if (incident->from_clocks) {
        plan.options.races = true;
        add_setting(&plan, finding, "run.races=true");
    }
    if (finding->dispatch) {
        plan.options.dispatches = MAX(plan.options.dispatches, finding->dispatch + 1);
        add_setting(&plan, finding,
                    arena_printf(arena, "run.dispatches=%u", plan.options.dispatches));
    }
    struct run *run = run_execute(&plan);
    const struct finding *shown = error_like(run, finding);
    /* Clocks report a race in any order, so only a hold that was kept shows the other order. */
    if (!shown || (incident->from_clocks && run->hold_broken)) {
        run_free(run);
        return NULL;
    }
    if (!finding->nominal)
        finding->cycle = shown->cycle;
    return run;
}

static bool shows_at_cost(struct run_plan plan, uint64_t *costs, size_t kernel, uint64_t cycles,
                          const struct finding *finding)
{
    uint64_t usual = costs[kernel];
    costs[kernel] = cycles;
    plan.options.kernel_cycles = costs;
    struct run *run = run_execute(&plan);
    bool shows = error_like(run, finding) != NULL;
    run_free(run);
    costs[kernel] = usual;
    return shows;
}

/* The cost above which the finding shows, to two digits; 0 if no cost brings it about. */
static uint64_t kernel_threshold(const struct run_plan *plan, uint64_t *costs, size_t kernel,
                                 const struct finding *finding)
{
    uint64_t safe = MAX(costs[kernel], 1), failing = SLOWEST_KERNEL;
    if (safe >= failing || !shows_at_cost(*plan, costs, kernel, failing, finding))
        return 0;
    for (unsigned runs = 1; runs < MARGIN_RUNS; runs++) {
        uint64_t middle = (uint64_t)sqrt((double)safe * (double)failing);
        *(shows_at_cost(*plan, costs, kernel, middle, finding) ? &failing : &safe) = middle;
    }
    uint64_t unit = 1;
    while (safe / unit >= 100)
        unit *= 10;
    return safe / unit * unit;
}

static bool note_kernel_margin(const struct run_plan *nominal, const struct incident *incident,
                               struct run *witness)
{
    struct run_plan plan = *nominal;
    plan.options.timing = witness->plan.options.timing;
    plan.options.dispatches = witness->plan.options.dispatches;
    size_t count = plan.program->kernels.count;
    uint64_t *costs = arena_copy(&witness->arena, witness->machine->core_environment.kernel_cycles,
                                 count * sizeof *costs);
    for (size_t kernel = 0; kernel < MIN(count, MOST_KERNELS); kernel++) {
        uint64_t threshold = kernel_threshold(&plan, costs, kernel, incident->finding);
        if (threshold) {
            NOTE(&witness->checker, incident->finding, NULL,
                 "it happens if @%s takes over %" PRIu64 " cycles a call; %" PRIu64 " were assumed",
                 plan.program->kernels.items[kernel], threshold, costs[kernel]);
            return true;
        }
    }
    return false;
}

void witness_margin(const struct run_plan *nominal, const struct incident *incident,
                    struct run *witness, uint64_t work)
{
    struct checker *checker = &witness->checker;
    struct finding *finding = incident->finding;
    if (finding->nominal) {
        NOTE(checker, finding, NULL, "it happens at the nominal timing");
        return;
    }
    bool affordable = work * (MARGIN_RUNS + MOST_KERNELS) <= MARGIN_WORK;
    if (!incident->from_clocks && affordable && note_kernel_margin(nominal, incident, witness))
        return;
    const struct actor *held = incident->hold.actor == NO_ACTOR
                                   ? NULL
                                   : machine_actor(witness->machine, incident->hold.actor);
    uint64_t cycles = to_cycles(witness->held_for);
    if (held && cycles)
        NOTE(checker, finding, NULL, "%s if %s stalls for %.3g us (%s) at the wrong moment",
             incident->from_clocks ? "the order of the nominal run flips" : "it happens only",
             name_actor(checker, held), (double)cycles / nominal->options.timing.clock_mhz,
             name_count(checker, cycles, "cycle"));
    else if (held && incident->from_clocks)
        NOTE(checker, finding, NULL, "at the nominal timing %s comes second",
             name_actor(checker, held));
    else if (incident->order || incident->jitter)
        NOTE(checker, finding, NULL,
             "it happens only if actors get a lock or an arbiter in another order than at the "
             "nominal timing");
    else if (incident->marginal)
        NOTE(checker, finding, NULL,
             "it happens at the nominal timing if the channel holds only five tasks");
}
