#include "driver/job/polls.h"

enum { MOST_POLLS_LISTED = 6 };

static bool is_inserted_poll(const struct insn *insn)
{
    return insn->op == OP_MASK_POLL && insn->insertion != FROM_SOURCE;
}

size_t count_inserted_polls(const struct program *program)
{
    size_t count = 0;
    VEC_FOR (insn, program->sequence)
        count += is_inserted_poll(insn);
    return count;
}

/* A run that stops at an error says nothing of what comes after it. */
static const struct finding *first_obstacle(const struct findings *findings)
{
    VEC_FOR (item, findings->list)
        if ((*item)->severity <= SEVERITY_UNDECIDED)
            return *item;
    return NULL;
}

static bool proves_polls(const struct sim_result *result, const struct findings *findings)
{
    return result->coverage == COVERAGE_PROVED && result->poll_needless &&
           !first_obstacle(findings);
}

/* What a warning of the allocator foresees; FINDING_KIND_COUNT if a run cannot settle it. */
static enum finding_kind foreseen_by(const struct finding *warning)
{
    return warning->severity != SEVERITY_WARNING     ? FINDING_KIND_COUNT
           : warning->code == COMPILE_QUEUE_OVERFLOW ? FINDING_DROPPED_PUSH
           : warning->code == COMPILE_BD_REUSE || warning->code == COMPILE_EARLY_FREE
               ? FINDING_BD_REUSE
               : FINDING_KIND_COUNT;
}

/* One finding stands for all of its kind on channels that are alike. */
static struct finding *hazard_of(const struct findings *findings, const struct finding *warning)
{
    struct finding *hazard = NULL;
    VEC_FOR (item, findings->list)
        if ((*item)->kind == foreseen_by(warning) && (*item)->severity <= SEVERITY_WARNING &&
            (!hazard || (*item)->origin == warning->origin))
            hazard = *item;
    return hazard;
}

static void drop_unconfirmed_warnings(struct findings *findings)
{
    VEC_KEEP(item, findings->list, (*item)->follows || foreseen_by(*item) == FINDING_KIND_COUNT);
}

void drop_doubts_behind_error(struct findings *findings)
{
    if (VEC_ANY(item, findings->list, (*item)->severity == SEVERITY_ERROR && !(*item)->allowed))
        drop_unconfirmed_warnings(findings);
}

/* A warning goes with the hazard that a run has shown, or goes altogether if a proof has none. */
static void settle_warnings(struct job *job)
{
    struct findings *findings = &job->findings;
    bool is_proved = job->result.coverage == COVERAGE_PROVED && !first_obstacle(findings);
    VEC_FOR (item, findings->list) {
        struct finding *warning = *item, *hazard = hazard_of(findings, warning);
        warning->follows = hazard ? hazard : warning->follows;
        for (size_t i = 0; hazard && hazard->origin == warning->origin && i < warning->notes.count;
             i++)
            *VEC_ADD(findings->arena, hazard->notes) = warning->notes.items[i];
    }
    if (is_proved)
        drop_unconfirmed_warnings(findings);
}

static void list_polls(struct job *job, struct finding *summary)
{
    const struct insn *previous = NULL;
    bool previous_needless = false;
    for (size_t i = 0; i < job->program.sequence.count; i++) {
        const struct insn *insn = &job->program.sequence.items[i];
        bool needless = job->result.poll_needless[i];
        if (!is_inserted_poll(insn) ||
            (previous && previous->origin == insn->origin && needless == previous_needless))
            continue;
        if (summary->notes.count == MOST_POLLS_LISTED && !job->settings.compile.explain) {
            finding_note(&job->findings, summary, NULL, "and more; --explain lists them all");
            return;
        }
        finding_note(&job->findings, summary, insn->origin, "the poll for %s at instruction %zu %s",
                     insn->insertion == FOR_QUEUE_SPACE ? "queue space" : "a free BD", i,
                     needless ? "can never wait" : "is needed");
        previous = insn;
        previous_needless = needless;
    }
}

static void settle_polls(struct job *job)
{
    size_t polls = count_inserted_polls(&job->program), needless = 0;
    if (!polls || !proves_polls(&job->result, &job->findings))
        return;
    for (size_t i = 0; i < job->program.sequence.count; i++)
        needless +=
            is_inserted_poll(&job->program.sequence.items[i]) && job->result.poll_needless[i];
    struct finding *summary =
        findings_add(&job->findings, FINDING_COMPILE, SEVERITY_NOTE, NULL,
                     "the design needs %zu of the %zu polls that the allocator inserted",
                     polls - needless, polls);
    if (needless < polls || job->settings.compile.explain)
        list_polls(job, summary);
    if (needless)
        summary->hint = "'aiesim compile --minimal-polls' leaves out those that can never wait";
}

/* The verdict holds for a compiler that inserts the polls that were run. */
static void assume_queue_polls(struct job *job)
{
    bool proved = proves_polls(&job->result, &job->findings);
    for (size_t i = 0; job->compiled_here && i < job->program.sequence.count; i++)
        if (job->program.sequence.items[i].insertion == FOR_QUEUE_SPACE &&
            !(proved && job->result.poll_needless[i])) {
            findings_assume(&job->findings,
                            "the compiler polls for queue space, which mlir-aie up to August 2026 "
                            "does not; --no-enforce-queue-depth runs without");
            return;
        }
}

void settle_allocator_doubts(struct job *job)
{
    settle_warnings(job);
    settle_polls(job);
    assume_queue_polls(job);
}

/* Its findings live in the job's arena, but stay out of the job's report. */
static struct sim_result run_aside(struct job *job, bool hangs_only, struct findings *findings)
{
    *findings = (struct findings){.arena = &job->arena};
    struct sim_options options = job->options;
    options.nominal = false;
    options.terse = true;
    options.trusts_bounds = false; /* an allocator must be right at any timing */
    options.hangs_only = hangs_only;
    return simulate(&job->program, &options, NULL, findings);
}

static size_t remove_polls(struct job *job, const bool *needless)
{
    struct insn_list *sequence = &job->program.sequence;
    size_t *new_index = ARENA_ARRAY(&job->arena, size_t, sequence->count + 1);
    size_t kept = 0, before = sequence->count;
    for (size_t i = 0; i < before; i++) {
        new_index[i] = kept;
        if (!needless[i] || !is_inserted_poll(&sequence->items[i]))
            sequence->items[kept++] = sequence->items[i];
    }
    sequence->count = new_index[before] = kept;
    VEC_FOR (dispatch, job->program.dispatches) {
        dispatch->first = new_index[dispatch->first];
        dispatch->end = new_index[dispatch->end];
    }
    VEC_FOR (reuse, job->program.unproven_reuses)
        reuse->insn = new_index[reuse->insn];
    return before - kept;
}

void drop_needless_polls(struct job *job)
{
    size_t polls = count_inserted_polls(&job->program);
    if (!polls)
        return;
    struct findings aside;
    struct sim_result result = run_aside(job, false, &aside);
    if (proves_polls(&result, &aside)) {
        job->polls_dropped = remove_polls(job, result.poll_needless);
        findings_add(&job->findings, FINDING_COMPILE, SEVERITY_NOTE, NULL,
                     "left out %zu of %zu inserted polls, which can never wait", job->polls_dropped,
                     polls);
        return;
    }
    const struct finding *obstacle = first_obstacle(&aside);
    struct finding *warning = findings_add(
        &job->findings, FINDING_COMPILE, SEVERITY_WARNING, NULL,
        "all %zu inserted polls are kept: the design is not proved for every timing", polls);
    if (obstacle || result.why_sampled)
        finding_note(&job->findings, warning, obstacle ? obstacle->origin : NULL, "%s",
                     obstacle ? obstacle->message : result.why_sampled);
}

static bool moves_data(const struct device *device, const struct image *image)
{
    VEC_FOR (flow, image->flows)
        if (flow->from.port.bundle == BUNDLE_DMA || flow->to.port.bundle == BUNDLE_DMA)
            return true;
    VEC_FOR (insn, image->config) {
        const struct tile_spec *tile = device_tile(device, address_tile(insn->address).row);
        struct reg reg = reg_decode(tile, address_offset(insn->address));
        if (reg.kind == REG_MASTER && port_at(tile, MASTER, reg.index).bundle == BUNDLE_DMA)
            return true;
    }
    return false;
}

/* A bare sequence, with nothing at the other end of its channels, would hang on any poll. */
static bool is_complete(const struct program *program)
{
    bool connected = program->far_ends.count ||
                     VEC_ANY(image, program->images, moves_data(program->device, image));
    return connected && program->device->is_npu && !program->gaps.count;
}

static bool hangs_on_inserted_poll(const struct program *program, const struct finding *finding)
{
    return finding->kind == FINDING_DEADLOCK && finding->severity == SEVERITY_ERROR &&
           finding->insn < program->sequence.count &&
           is_inserted_poll(&program->sequence.items[finding->insn]);
}

static bool refuse_with(struct job *job, struct finding *cause, const char *message)
{
    refuse_design(&job->findings, cause->origin, "%s", message);
    *VEC_ADD(&job->arena, job->findings.list) = cause;
    return false;
}

bool check_compiled_polls(struct job *job)
{
    bool guards = job->settings.compile.allocator == ALLOCATOR_SAFE &&
                  count_inserted_polls(&job->program) && is_complete(&job->program);
    if (!guards && !job->polls_dropped)
        return true;
    struct findings aside;
    run_aside(job, !job->polls_dropped, &aside);
    VEC_FOR (item, aside.list) {
        if (hangs_on_inserted_poll(&job->program, *item))
            return refuse_with(job, *item,
                               "the poll that makes this step safe would hang the design; "
                               "start the task that it depends on earlier");
        if (job->polls_dropped && (*item)->severity == SEVERITY_ERROR)
            return refuse_with(job, *item, "the design fails without the polls that were left out");
    }
    return true;
}
