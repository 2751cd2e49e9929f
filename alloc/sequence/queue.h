/* The compiler's model of a channel: the pushes not known to be over, oldest first. */
#ifndef AIESIM_ALLOC_SEQUENCE_QUEUE_H
#define AIESIM_ALLOC_SEQUENCE_QUEUE_H

#include "alloc/sequence/channel.h"

struct queue {
    uint32_t count;
    uint16_t tokenless;  /* a bit for each push that sends no token */
    uint16_t lost_track; /* a poll passed over a token, so waits no longer prove anything */
};

static inline bool queue_is_full(const struct queue *queue, unsigned depth)
{
    return queue->count >= depth;
}

/* Only a push with a token may be made onto a full queue. */
void queue_push(struct queue *queue, bool token);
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

static inline bool poll_makes_room(const struct insn *poll, unsigned depth)
{
    return poll_bound(poll) <= depth;
}

/* For a push behind `outstanding` others: marks it guarded, or else warns, once a channel. */
void guard_push(struct sequence *sequence, struct step *push, uint32_t outstanding);

/* The error for an await with no token coming; returns false. */
bool refuse_await(const struct sequence *sequence, struct dma_channel channel,
                  const struct origin *origin);

/* Before ids are assigned: every await needs a token, and every start room in its queue. */
bool check_channel_use(struct sequence *sequence);

#endif
