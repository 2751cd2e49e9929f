/* The pieces of a BD that cannot be a chain go out as tasks of their own, called slices.
 *
 * A slice may have to wait for room in its queue. Were all of them pushed before the transfers that
 * take their data, that wait would never end. So, as in mlir-aie, only a start's first slice keeps
 * its place. The others follow the round of starts around it, in step with those of other channels.
 */
#include "alloc/sequence/channel.h"

struct waiting_slice {
    struct step start;
    uint32_t index, count; /* its place among the pushes that one start of the source became */
    uint32_t order;
};

struct task_slicer {
    struct sequence *sequence;
    struct arena *arena;
    VEC(struct step) out;
    uint32_t *first_slice; /* by task */
    uint32_t *configured;  /* by task: how many of its slices are */
    uint32_t *source;      /* by slice, counted as a task */
    VEC(struct waiting_slice) waiting;
    size_t round_end; /* in `out`, just after the last start */
    uint32_t round, *round_of_channel, *round_of_task;
};

static void add_slices(struct task_slicer *slicer, uint32_t number)
{
    struct sequence *sequence = slicer->sequence;
    struct dma_task task = sequence->tasks.items[number];
    slicer->first_slice[number] = (uint32_t)sequence->tasks.count;
    for (uint32_t i = 0; i < task.bd_count; i++) {
        slicer->source[sequence->tasks.count] = number;
        struct dma_task *slice = VEC_ADD(slicer->arena, sequence->tasks);
        *slice = task;
        slice->bds += i;
        slice->bd_count = 1;
        slice->is_sliced = false;
        slice->slices_before = i;
        slice->last_start = 0;
    }
}

static void add_step(struct task_slicer *slicer, struct step step, uint32_t task)
{
    step.task = task;
    *VEC_ADD(slicer->arena, slicer->out) = step;
}

/* A slice is configured only when it is due, so that it holds no BD while earlier ones wait. */
static void configure_through(struct task_slicer *slicer, uint32_t slice)
{
    uint32_t source = slicer->source[slice];
    const struct dma_task *task = &slicer->sequence->tasks.items[slice];
    if (slicer->first_slice[source] + slicer->configured[source] > slice)
        return;
    slicer->configured[source]++;
    add_step(slicer,
             (struct step){STEP_CONFIGURE, .channel = task->channel, .origin = task->origin},
             slice);
}

static int compare_progress(const void *left, const void *right)
{
    const struct waiting_slice *a = left, *b = right;
    uint64_t x = (uint64_t)a->index * b->count, y = (uint64_t)b->index * a->count;
    return x != y ? (x > y) - (x < y) : (a->order > b->order) - (a->order < b->order);
}

static void end_round(struct task_slicer *slicer)
{
    slicer->round++;
    if (!slicer->waiting.count)
        return;
    size_t later = slicer->out.count - slicer->round_end;
    struct step *tail =
        arena_copy(slicer->arena, slicer->out.items + slicer->round_end, later * sizeof *tail);
    slicer->out.count = slicer->round_end;
    VEC_SORT(slicer->waiting, compare_progress);
    VEC_FOR (slice, slicer->waiting) {
        configure_through(slicer, slice->start.task);
        add_step(slicer, slice->start, slice->start.task);
    }
    for (size_t i = 0; i < later; i++)
        add_step(slicer, tail[i], tail[i].task);
    slicer->waiting.count = 0;
}

/* `last` is the last push of the start, which has its token. */
static bool start_slices(struct task_slicer *slicer, const struct step *last, uint64_t runs)
{
    const struct dma_task *task = &slicer->sequence->tasks.items[last->task];
    uint64_t count = runs / task->pass_runs * task->bd_count;
    if (count + slicer->waiting.count + slicer->out.count > MAX_SEQUENCE_STEPS)
        return refuse_design(slicer->sequence->findings, last->origin,
                             "the slices of this task make more than %d steps, which is the limit",
                             MAX_SEQUENCE_STEPS);
    for (uint32_t i = 0; i < count; i++) {
        struct step start = *last;
        start.task = slicer->first_slice[last->task] + i % task->bd_count;
        start.repeat = (uint8_t)(task->bds[i % task->bd_count].runs - 1);
        start.token &= i + 1 == count;
        struct waiting_slice slice = {start, i, (uint32_t)count, (uint32_t)slicer->waiting.count};
        if (i)
            *VEC_ADD(slicer->arena, slicer->waiting) = slice;
        else
            add_step(slicer, start, start.task);
    }
    slicer->round_of_task[last->task] = slicer->round;
    return true;
}

/* Returns the last step of the start, or NULL if it is refused. */
static const struct step *take_start(struct task_slicer *slicer, const struct step *step)
{
    const struct sequence *sequence = slicer->sequence;
    const struct step *end = sequence->steps.items + sequence->steps.count;
    bool is_sliced = sequence->tasks.items[step->task].is_sliced;
    uint32_t *round =
        &slicer->round_of_channel[channel_number(sequence->program->device, step->channel)];
    if (*round == slicer->round)
        end_round(slicer);
    *round = slicer->round;
    uint64_t runs = 0;
    do {
        runs += step->repeat + 1U;
        if (!is_sliced)
            add_step(slicer, *step, step->task);
    } while (++step < end && step->continues);
    if (is_sliced && !start_slices(slicer, step - 1, runs))
        return NULL;
    slicer->round_end = slicer->out.count;
    return step - 1;
}

static bool writes_dma(const struct device *device, const struct insn *insn)
{
    FOR_WRITES (write, device, insn)
        if (write.reg.kind == REG_BD || write.reg.kind == REG_QUEUE ||
            write.reg.kind == REG_CONTROL)
            return true;
    return false;
}

/* A push may be put off past steps that only write, and to no channel or BD. */
static bool ends_round(const struct task_slicer *slicer, const struct step *step)
{
    const struct sequence *sequence = slicer->sequence;
    const struct insn *raw = step->kind == STEP_RAW ? &sequence->raws.items[step->raw] : NULL;
    if (raw)
        return (raw->op != OP_WRITE && raw->op != OP_BLOCK_WRITE) ||
               writes_dma(sequence->program->device, raw);
    return step->kind == STEP_FREE ? slicer->round_of_task[step->task] == slicer->round
                                   : step->kind != STEP_CONFIGURE;
}

static void take_other(struct task_slicer *slicer, const struct step *step)
{
    if (ends_round(slicer, step))
        end_round(slicer);
    bool names_task =
        step->kind == STEP_CONFIGURE || step->kind == STEP_AWAIT || step->kind == STEP_FREE;
    if (!names_task || !slicer->sequence->tasks.items[step->task].is_sliced) {
        add_step(slicer, *step, step->task);
        return;
    }
    uint32_t first = slicer->first_slice[step->task], configured = slicer->configured[step->task];
    if (step->kind == STEP_CONFIGURE)
        configure_through(slicer, first);
    else if (step->kind == STEP_AWAIT)
        add_step(slicer, *step, first + configured - 1);
    for (uint32_t i = 0; step->kind == STEP_FREE && i < configured; i++)
        add_step(slicer, *step, first + i);
}

bool expand_slices(struct sequence *sequence)
{
    size_t tasks = sequence->tasks.count, slices = 0;
    VEC_FOR (task, sequence->tasks)
        slices += task->is_sliced ? task->bd_count : 0;
    if (!slices)
        return true;
    struct arena *arena = sequence->findings->arena;
    struct task_slicer slicer = {
        .sequence = sequence,
        .arena = arena,
        .first_slice = ARENA_ARRAY(arena, uint32_t, tasks),
        .configured = ARENA_ARRAY(arena, uint32_t, tasks),
        .source = ARENA_ARRAY(arena, uint32_t, tasks + slices),
        .round = 1,
        .round_of_channel = ARENA_ARRAY(arena, uint32_t, channel_count(sequence->program->device)),
        .round_of_task = ARENA_ARRAY(arena, uint32_t, tasks),
    };
    for (uint32_t task = 0; task < tasks; task++)
        if (sequence->tasks.items[task].is_sliced)
            add_slices(&slicer, task);
    for (size_t i = 0; i < sequence->steps.count; i++) {
        const struct step *step = &sequence->steps.items[i];
        if (step->kind != STEP_START)
            take_other(&slicer, step);
        else if (!(step = take_start(&slicer, step)))
            return false;
        i = (size_t)(step - sequence->steps.items);
    }
    end_round(&slicer);
    sequence->steps.items = slicer.out.items;
    sequence->steps.count = slicer.out.count;
    sequence->steps.capacity = slicer.out.capacity;
    VEC_FOR (step, sequence->steps)
        if (step->kind == STEP_START)
            sequence->tasks.items[step->task].last_start = (uint32_t)(step - slicer.out.items);
    return true;
}
