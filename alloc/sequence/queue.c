#include "alloc/sequence/queue.h"
#include "model/iron_words.h"

struct push_mark queue_push(struct queue *queue, bool token)
{
    if (!token && !queue->lost_track && queue->count < CHAR_BIT * sizeof queue->tokenless)
        queue->tokenless |= (uint16_t)(1U << queue->count);
    queue->count++;
    struct push_mark mark = {++queue->totals.pushes, queue->totals.tokens};
    queue->totals.tokens += token;
    return mark;
}

void queue_drain(struct queue *queue, uint32_t unfinished)
{
    struct queue_totals *totals = &queue->totals;
    totals->drained = MAX(totals->drained, totals->pushes - MIN(totals->pushes, unfinished));
}

static uint32_t pushes_before_token(const struct queue *queue)
{
    return (uint32_t)__builtin_ctz(~(unsigned)queue->tokenless);
}

static uint32_t retire(struct queue *queue, uint32_t count)
{
    queue->count -= count;
    queue->tokenless = (uint16_t)(queue->lost_track ? 0 : queue->tokenless >> count);
    return count;
}

uint32_t queue_await(struct queue *queue)
{
    queue->totals.tokens_taken += queue_has_token(queue);
    uint32_t count = pushes_before_token(queue) + 1;
    return queue->lost_track || count > queue->count ? 0 : retire(queue, count);
}

uint32_t queue_keep_newest(struct queue *queue, uint32_t limit)
{
    if (queue->count <= limit)
        return 0;
    queue->lost_track |= pushes_before_token(queue) < queue->count - limit;
    return retire(queue, queue->count - limit);
}

bool step_pushes(const struct step *step)
{
    return step->kind == STEP_START || step->kind == STEP_COPY || step->kind == STEP_PUSH;
}

bool step_awaits(const struct sequence *sequence, const struct step *step,
                 struct dma_channel *channel)
{
    *channel = step->channel;
    return step->kind == STEP_AWAIT ||
           (step->kind == STEP_RAW && !step->opaque &&
            sync_channel(sequence->program->device, &sequence->raws.items[step->raw], channel));
}

const struct insn *step_polls(const struct sequence *sequence, const struct step *step,
                              struct dma_channel *channel)
{
    if (step->kind != STEP_RAW || step->opaque)
        return NULL;
    const struct insn *insn = &sequence->raws.items[step->raw];
    return poll_channel(sequence->program->device, insn, channel) ? insn : NULL;
}

void guard_push(struct sequence *sequence, struct step *push, uint32_t outstanding)
{
    const struct device *device = sequence->program->device;
    push->guarded =
        sequence->options.enforce_queue_depth && channel_can_be_polled(device, push->channel);
    bool *reported = &sequence->reported[channel_number(device, push->channel)];
    if (push->guarded || *reported)
        return;
    *reported = true;
    struct finding *warning = channel_warning(
        sequence, COMPILE_QUEUE_OVERFLOW, push->channel, push->origin,
        "the queue of %s may be full at this push, which would then be dropped: "
        "it holds %u tasks, and %u earlier pushes are not known to be over",
        channel_text(device, push->channel).text, queue_depth(device, push->channel), outstanding);
    warning->hint = in_words_of(
        warning->origin, "wait for a token of this channel before pushing again",
        "call dma_wait or dma_await_task for this channel before starting another task",
        "give an earlier transfer of this fifo wait=True, and finish() its TaskGroup first");
    if (sequence->options.enforce_queue_depth)
        finding_note(sequence->findings, warning, NULL,
                     "no poll can guard it: this channel of %s has no known status register",
                     device->name);
}

bool refuse_await(const struct sequence *sequence, struct dma_channel channel,
                  const struct origin *origin)
{
    return refuse_design(sequence->findings, origin,
                         "this await never returns: no push before it leaves a token to take on %s",
                         channel_text(sequence->program->device, channel).text);
}

static void count_push(struct sequence *sequence, struct step *step, struct queue *queue)
{
    /* Copies and raw pushes are guarded later, and count here only for their tokens. */
    if (step->kind != STEP_START && !step->token)
        return;
    unsigned depth = queue_depth(sequence->program->device, step->channel);
    if (step->kind == STEP_START && queue_is_full(queue, depth)) {
        guard_push(sequence, step, queue->count);
        queue_make_room(queue, depth);
    }
    queue_push(queue, step->token);
}

bool check_channel_use(struct sequence *sequence)
{
    const struct device *device = sequence->program->device;
    struct queue *queues =
        ARENA_ARRAY(sequence->findings->arena, struct queue, channel_count(device));
    VEC_FOR (step, sequence->steps) {
        struct dma_channel channel;
        if (step_pushes(step)) {
            count_push(sequence, step, &queues[channel_number(device, step->channel)]);
        } else if (step_awaits(sequence, step, &channel)) {
            struct queue *queue = &queues[channel_number(device, channel)];
            /* The audit has this check too, and sees the tokens of bare writes. */
            if (step->kind == STEP_AWAIT && !queue_has_token(queue) &&
                sequence->options.allocator != ALLOCATOR_SAFE)
                return refuse_await(sequence, channel, step->origin);
            queue_await(queue);
        }
    }
    return true;
}
