#include "alloc/sequence/steps.h"

#include "alloc/sequence/channel.h"

enum { RUNS_PER_PUSH = MAX_REPEAT + 1 };

void sequence_init(struct sequence *sequence, struct program *program,
                   const struct compile_options *options, struct findings *findings)
{
    *sequence = (struct sequence){
        .program = program,
        .home = program->boot,
        .options = *options,
        .findings = findings,
        .reported = ARENA_ARRAY(findings->arena, bool, channel_count(program->device)),
    };
}

static struct step *add_step(struct sequence *sequence, enum step_kind kind,
                             struct dma_channel channel, const struct origin *origin)
{
    struct step *step = VEC_ADD(sequence->findings->arena, sequence->steps);
    *step = (struct step){.kind = (uint8_t)kind, .channel = channel, .origin = origin};
    return step;
}

static struct step *add_task_step(struct sequence *sequence, enum step_kind kind, uint32_t task,
                                  const struct origin *origin)
{
    struct step *step = add_step(sequence, kind, sequence->tasks.items[task].channel, origin);
    step->task = task;
    return step;
}

static struct step *add_task(struct sequence *sequence, enum step_kind kind,
                             const struct dma_task *task)
{
    *VEC_ADD(sequence->findings->arena, sequence->tasks) = *task;
    return add_task_step(sequence, kind, (uint32_t)sequence->tasks.count - 1, task->origin);
}

uint32_t sequence_configure(struct sequence *sequence, const struct dma_task *task)
{
    return add_task(sequence, STEP_CONFIGURE, task)->task;
}

static void warn_of_long_repeat(struct sequence *sequence, uint32_t pushes, unsigned depth,
                                const struct origin *origin)
{
    if (sequence->long_repeat) {
        sequence->long_repeat->repeats++;
        return;
    }
    sequence->long_repeat =
        findings_add(sequence->findings, FINDING_COMPILE, SEVERITY_WARNING, origin,
                     "this repeat count takes %u pushes and a queue holds %u, so the sequence "
                     "stands still here until the first of them have run",
                     pushes, depth);
}

bool sequence_start(struct sequence *sequence, uint32_t task, uint32_t repeat, bool token,
                    const struct origin *origin)
{
    uint32_t pushes = repeat / RUNS_PER_PUSH + 1;
    uint32_t limit =
        sequence->options.max_pushes ? sequence->options.max_pushes : MAX_PUSHES_PER_START;
    if (pushes > limit)
        return refuse_design(sequence->findings, origin,
                             "a repeat count of %u takes %u pushes; the limit is %u", repeat,
                             pushes, limit);
    unsigned depth = queue_depth(sequence->program->device, sequence->tasks.items[task].channel);
    if (pushes > depth)
        warn_of_long_repeat(sequence, pushes, depth, origin);
    for (uint32_t push = 1; push <= pushes; push++) {
        struct step *step = add_task_step(sequence, STEP_START, task, origin);
        step->repeat = (uint8_t)(push < pushes ? MAX_REPEAT : repeat % RUNS_PER_PUSH);
        step->token = token && push == pushes;
        step->continues = push > 1;
    }
    sequence->tasks.items[task].last_start = (uint32_t)sequence->steps.count - 1;
    return true;
}

void sequence_await(struct sequence *sequence, uint32_t task, const struct origin *origin)
{
    add_task_step(sequence, STEP_AWAIT, task, origin);
}

void sequence_free(struct sequence *sequence, uint32_t task, const struct origin *origin)
{
    add_task_step(sequence, STEP_FREE, task, origin);
}

void sequence_copy(struct sequence *sequence, const struct dma_task *task)
{
    struct step *step = add_task(sequence, STEP_COPY, task);
    step->repeat = (uint8_t)task->repeat;
    step->token = task->token;
}

void sequence_push(struct sequence *sequence, struct dma_channel channel, uint8_t bd,
                   uint8_t repeat, bool token, const struct origin *origin)
{
    struct step *step = add_step(sequence, STEP_PUSH, channel, origin);
    step->bd = bd;
    step->repeat = repeat;
    step->token = token;
}

void sequence_reset(struct sequence *sequence, struct dma_channel channel,
                    const struct origin *origin)
{
    add_step(sequence, STEP_RESET, channel, origin);
}

void sequence_raw(struct sequence *sequence, const struct insn *insn)
{
    add_step(sequence, STEP_RAW, (struct dma_channel){0}, insn->origin)->raw =
        (uint32_t)sequence->raws.count;
    *VEC_ADD(sequence->findings->arena, sequence->raws) = *insn;
}
