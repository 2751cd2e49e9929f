/* The runs that give an open job its verdict. */
#include "driver/job.h"

#include "driver/job/polls.h"
#include "driver/job/stages.h"
#include "load/compare/mismatch.h"

/* The compiler's warnings were found first, but must not hide the error. */
static void sort_by_severity(struct findings *findings)
{
    size_t count = findings->list.count, sorted = 0;
    struct finding **found = ARENA_ARRAY(findings->arena, struct finding *, count + 1);
    for (size_t i = 0; i < count; i++)
        found[i] = findings->list.items[i];
    for (enum severity severity = SEVERITY_ERROR; severity <= SEVERITY_NOTE; severity++)
        for (size_t i = 0; i < count; i++)
            if (found[i]->severity == severity)
                findings->list.items[sorted++] = found[i];
}

static struct observer profiler_for(struct job *job)
{
    return profile_observer(&job->arena, &job->profile, &job->program, &job->options.timing);
}

/* Bytes steer the design, so the run that was observed is not the one that counts. */
static void profile_with_data(struct job *job)
{
    struct observer profiler = profiler_for(job);
    struct sim_options options = job->options;
    options.nominal = options.with_data = true;
    simulate(&job->program, &options, &profiler, &(struct findings){.arena = &job->arena});
}

static bool is_used_by_dma(const struct program *program, lock_id lock, bool releases)
{
    VEC_FOR (image, program->images)
        VEC_FOR (use, image->lock_uses)
            if (use->lock == lock && use->releases == releases)
                return true;
    return false;
}

/* Where channels release locks only for each other, their tile is meant to work without a core. */
static bool is_relay(const struct program *program, struct tile tile)
{
    bool hands_over = false;
    for (unsigned index = 0; index < MAX_LOCKS; index++) {
        if (!is_used_by_dma(program, tile_lock(tile, index), true))
            continue;
        if (!is_used_by_dma(program, tile_lock(tile, index), false))
            return false;
        hands_over = true;
    }
    return hands_over;
}

/* IREE and AIR save MLIR whose cores are built apart. A wait that a core would end proves nothing.
 */
static void excuse_missing_cores(struct job *job)
{
    const struct program *program = &job->program;
    bool has_cores = !job->mlir;
    VEC_FOR (image, program->images)
        has_cores |= image->cores.count > 0;
    VEC_FOR (item, job->findings.list) {
        struct finding *finding = *item;
        lock_id lock =
            finding->chain.count ? finding->chain.items[finding->chain.count - 1].lock : NO_LOCK;
        if (has_cores || finding->kind != FINDING_DEADLOCK || finding->severity != SEVERITY_ERROR ||
            lock == NO_LOCK ||
            device_tile_kind(program->device, lock_tile(lock).row) != TILE_CORE ||
            is_used_by_dma(program, lock, true) || is_relay(program, lock_tile(lock)))
            continue;
        finding->severity = SEVERITY_UNDECIDED;
        finding_note(&job->findings, finding, NULL,
                     "this MLIR has no cores at all, and a core would release that lock");
        finding->hint = "give the MLIR that has the cores, or the instructions and the xclbin";
    }
}

enum verdict job_judge(struct job *job)
{
    struct observer profiler = job->settings.profile ? profiler_for(job) : (struct observer){0};
    const struct observer *observer = job->settings.profile ? &profiler : NULL;
    job_report_stage(job, "simulating");
    bool has_sound_patches = check_patches(&job->program, &job->findings);
    job->result = job->settings.trace.text
                      ? simulate_traced(job, observer)
                      : simulate(&job->program, &job->options, observer, &job->findings);
    job->judged = true;
    if (!has_sound_patches)
        job->result.dispatches = 0;
    if (is_cancelled(&job->options))
        return VERDICT_UNDECIDED;
    if (observer && job->result.needed_data)
        profile_with_data(job);
    time_shortest_ways(job);
    if (observer)
        find_next_limit(job);
    excuse_missing_cores(job);
    settle_allocator_doubts(job);
    check_allowed_fifos(job);
    apply_allowances(job, &job->findings);
    drop_doubts_behind_error(&job->findings);
    try_mends(job);
    if (is_cancelled(&job->options))
        return VERDICT_UNDECIDED;
    return_arrays(job);
    save_buffers(&job->settings, &job->program, &job->result, &job->findings);
    sort_by_severity(&job->findings);
    return findings_verdict(&job->findings);
}

struct sim_result job_rerun(const struct job *job, const char *const *extra, size_t extra_count,
                            const struct observer *observer, struct findings *findings)
{
    struct settings settings = settings_copy(findings->arena, &job->settings);
    for (size_t i = 0; i < extra_count; i++)
        if (!settings_assign(&settings, extra[i], findings))
            return (struct sim_result){0};
    /* Observers keep pointers into the program, so this copy lasts as long as the findings. */
    struct program *program = arena_copy(findings->arena, &job->program, sizeof *program);
    struct sim_options options;
    if (!bind_settings(&settings, program, &options, findings))
        return (struct sim_result){0};
    options.with_data |= job->options.with_data || job->result.needed_data;
    return simulate(program, &options, observer, findings);
}

double job_array_us(const struct job *job)
{
    return (double)job->result.cycles / job->options.timing.clock_mhz;
}

double job_host_us(const struct job *job)
{
    return job_array_us(job) +
           program_dispatch_count(&job->program) * job->options.timing.dispatch_us;
}
