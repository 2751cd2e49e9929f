/* Along one path and for one channel: which tasks are known to be over. */
#ifndef AIESIM_ALLOC_SEQUENCE_COMPLETION_H
#define AIESIM_ALLOC_SEQUENCE_COMPLETION_H

#include "alloc/sequence/queue.h"

enum { MAX_TASK_VARIABLES = 254, FRESH_IDENTITY /* of a configure that has just run */ };

/* Each execution of a configure has an identity, from 1. Equal states have equal bytes. */
struct completion {
    struct queue unfinished; /* the running push counts here, so a poll proves one less */
    uint8_t owners[MAX_QUEUE_DEPTH + 2];
    bool may_have_dropped;
    uint8_t
        unknown_pushes; /* how many of the oldest reach up to the last in an unfollowed region */
    uint8_t padding[2];
    uint8_t identities[MAX_TASK_VARIABLES]; /* by task variable */
    uint8_t forgotten[32]; /* a bit for each owner pushed out of the list unproven */
};

/* Renumbers identities in order of appearance, so that a loop reaches a fixed point. */
void completion_normalise(struct completion *state, unsigned variables);
void completion_push(struct completion *state, unsigned depth, unsigned owner, bool token);
/* A push in a region whose paths are not followed, which may be of any task so far. */
void completion_push_unknown(struct completion *state, unsigned depth, unsigned variables);
void completion_await(struct completion *state);
void completion_room(struct completion *state, unsigned depth);
void completion_idle(struct completion *state);
bool completion_proves(const struct completion *state, unsigned variable);

#endif
