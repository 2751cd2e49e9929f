/* Holds the objectFIFO checks against the simulator: what they call a certain hang must hang. */
#include "fuzz/judge/trial.h"
#include "sim/sim.h"

static const char *claimed_hang(const struct findings *findings)
{
    struct finding **claim = VEC_FIND(item, findings->list, (*item)->code == COMPILE_CERTAIN_HANG);
    return claim ? (*claim)->message : NULL;
}

static bool always_hangs(const struct findings *findings)
{
    VEC_FOR (item, findings->list)
        if ((*item)->kind == FINDING_DEADLOCK && (*item)->severity == SEVERITY_ERROR)
            return !(*item)->some_timings;
    return false;
}

struct fuzz_trial run_probe(struct arena *arena, const struct fifo_probe *probe)
{
    struct fuzz_trial trial = {.mlir = print_probe(arena, probe), .proved = true};
    struct source_file source = {"design.mlir", trial.mlir};
    struct findings checked = {.arena = arena}, unchecked = {.arena = arena};
    struct program program = {0};
    bool accepted = compile_mlir(&source, &(struct compile_options){0}, &program, &checked);
    trial.message = claimed_hang(&checked);
    if (!trial.message) {
        trial.outcome = accepted ? OUTCOME_PASSED : OUTCOME_REFUSED;
        trial.message = accepted ? NULL : checked.list.items[checked.list.count - 1]->message;
        return trial;
    }
    program = (struct program){0};
    struct sim_options options = {
        .timing = aie2p.timing->defaults, .dispatches = 1, .ignores_loss = true, .terse = true};
    if (compile_mlir(&source, &(struct compile_options){.skip_fifo_checks = true}, &program,
                     &unchecked))
        simulate(&program, &options, NULL, &unchecked);
    trial.hang_confirmed = always_hangs(&unchecked);
    if (findings_verdict(&unchecked) == VERDICT_UNDECIDED) {
        trial.outcome = OUTCOME_UNDECIDED;
    } else if (!trial.hang_confirmed) {
        trial.outcome = OUTCOME_FAILED;
        trial.is_find = true;
        trial.kind = FAILURE_FALSE_HANG;
    }
    return trial;
}
