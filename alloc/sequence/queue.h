/* The compiler's model of a channel: which of its pushes are known to be over. The guards, the
 * static allocator and the analysis of paths each keep one; only the audit has its own. */
#ifndef AIESIM_ALLOC_SEQUENCE_QUEUE_H
#define AIESIM_ALLOC_SEQUENCE_QUEUE_H

#include "alloc/sequence/channel.h"

/* A place in a channel's order of pushes. It runs them, and sends their tokens, in that order. */
struct push_mark {
    uint32_t pushes; /* so far, this one included; 0 stands for no push */
    uint32_t tokens; /* of the pushes before it */
};

struct queue {
    /* The pushes that may still take up room, oldest first. */
    uint32_t count;
    uint16_t tokenless;  /* a bit for each that sends no token */
    uint16_t lost_track; /* a poll passed over a token, so waits no longer make room */

    struct queue_totals {
        uint32_t pushes, tokens;
        uint32_t drained, tokens_taken; /* of those, by polls and by waits */
    } totals;
};

/* Paths that differ only in how long they have been are one. */
static inline void queue_forget_totals(struct queue *queue)
{
    queue->totals = (struct queue_totals){0};
}

static inline bool queue_has_token(const struct queue *queue)
{
    return queue->totals.tokens_taken < queue->totals.tokens;
}

/* Whether a wait has taken the token of that push, or of a later one. */
static inline bool queue_has_awaited(const struct queue *queue, struct push_mark push)
{
    return push.pushes && push.tokens < queue->totals.tokens_taken;
}

/* The same, or a poll has shown it over. */
static inline bool queue_has_finished(const struct queue *queue, struct push_mark push)
{
    return push.pushes && (push.pushes <= queue->totals.drained || queue_has_awaited(queue, push));
}

static inline bool queue_is_full(const struct queue *queue, unsigned depth)
{
    return queue->count >= depth;
}

struct push_mark queue_push(struct queue *queue, bool token);
/* A poll has shown that at most `unfinished` pushes are left. */
void queue_drain(struct queue *queue, uint32_t unfinished);
/* Each returns how many of the oldest pushes it takes off. */
uint32_t queue_await(struct queue *queue);
uint32_t queue_keep_newest(struct queue *queue, uint32_t limit);

static inline void queue_make_room(struct queue *queue, unsigned depth)
{
    queue_keep_newest(queue, depth - 1);
}

bool step_pushes(const struct step *step);
/* The channel from which a step takes one token, as far as the compiler can tell. */
bool step_awaits(const struct sequence *sequence, const struct step *step,
                 struct dma_channel *channel);
/* The step's instruction, if the compiler can tell that it polls a channel's status. */
const struct insn *step_polls(const struct sequence *sequence, const struct step *step,
                              struct dma_channel *channel);

static inline bool poll_makes_room(const struct device *device, const struct insn *poll)
{
    return poll_bound(device, poll) <= address_spec(device, poll->address)->queue_depth;
}

/* For a push behind `outstanding` others: marks it guarded, or else warns, once a channel. */
void guard_push(struct sequence *sequence, struct step *push, uint32_t outstanding);

/* The error for an await with no token coming; returns false. */
bool refuse_await(const struct sequence *sequence, struct dma_channel channel,
                  const struct origin *origin);

/* Before ids are assigned: every await needs a token, and every start room in its queue. */
bool check_channel_use(struct sequence *sequence);

#endif
