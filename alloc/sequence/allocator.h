/* The static BD allocator, for sequences with no run-time control flow. */
#ifndef AIESIM_ALLOC_SEQUENCE_ALLOCATOR_H
#define AIESIM_ALLOC_SEQUENCE_ALLOCATOR_H

#include "alloc/sequence/lowering.h"

struct channel_progress {
    struct queue queue; /* as in mlir-aie, without the copies and raw pushes that send no token */
    VEC(uint32_t) pending; /* awaited tasks that cannot give their ids back yet */
    uint32_t reset_after;  /* `loads` at its latest reset */
    struct finding *reuse_warning;
};

struct task_progress {
    struct push_mark last_push;
    uint32_t started_at; /* the step of that push */
    uint32_t loads;
    const struct step *late_free; /* one that came after a load had restarted the ids */
    bool released;                /* its ids went back, by any route */
    bool settled; /* an await or a reclaim took them, and a later free does nothing */
    bool pending;
};

/* The ids in use, as one declaration of a tile sees them. */
struct id_generator {
    struct id_generator *next;
    uint16_t twin;
    bd_ids assigned;
    VEC(uint32_t) holders; /* tasks in order of configuration; kept only for reclaiming */
};

struct tile_ids {
    uint32_t loads;
    struct id_generator *generators;
    /* For each id, the free that gave it up while its task could still be running. */
    const struct step *early_frees[MAX_BDS];
    struct finding *reclaim_remark;
    struct channel_progress channels[TILE_CHANNELS];
};

struct allocator_state {
    struct lowering *lowering;
    struct tile_ids **tiles; /* by tile_slot */
    struct task_progress *tasks;
    uint32_t loads;                 /* PDI loads so far, the boot image included */
    const struct image *loaded;     /* by the latest load, if it names one */
    const struct step *opaque_load; /* the latest load, if it does not */
    VEC(struct finding *) reuse_warnings;
};

struct allocator_state *allocator_new(struct lowering *lowering);
/* Takes note of a step; a configure gets its ids. False if the sequence is refused. */
bool allocator_step(struct allocator_state *allocator, const struct step *step);

/* ---- Shared by the allocator's own files ---- */

struct tile_ids *tile_ids(struct allocator_state *allocator, struct tile tile);
struct channel_progress *channel_progress(struct allocator_state *allocator,
                                          struct dma_channel channel);
struct queue *task_queue(struct allocator_state *allocator, uint32_t task);
struct id_generator *generator_for(struct allocator_state *allocator, const struct dma_task *task);
/* True once a wait or a poll has proved the task's latest push over. */
bool is_finished(struct allocator_state *allocator, uint32_t task);

/* Before the safe allocator gives up: takes back the ids that only the audit knows to be spare.
 * False if there are none. */
bool release_audited(struct allocator_state *allocator, struct tile tile);

bool assign_ids(struct allocator_state *allocator, uint32_t task);
/* Takes back the ids of one earlier task for `task`, with a poll if need be. */
bool reclaim_for(struct allocator_state *allocator, const struct dma_task *task);

#endif
