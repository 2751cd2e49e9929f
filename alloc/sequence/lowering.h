/* One walk over the steps, which assigns BD ids and emits instructions. */
#ifndef AIESIM_ALLOC_SEQUENCE_LOWERING_H
#define AIESIM_ALLOC_SEQUENCE_LOWERING_H

#include "alloc/sequence/queue.h"
#include "alloc/sequence/statics.h"

enum { NO_TASK = UINT32_MAX >> 1 };

struct lowering {
    struct sequence *sequence;
    const struct device *device;
    struct findings *findings;
    struct arena *arena;
    struct statics *statics;
    struct audit *audit; /* NULL unless the allocator is the safe one */
    struct insn_list *out;
    uint32_t now;                    /* index of the current step */
    struct queue *queues;            /* by channel_number */
    struct finding *reuses[MAX_BDS]; /* warnings about the ids just given to a task */
};

static inline struct dma_task *task_at(const struct lowering *lowering, uint32_t task)
{
    return &lowering->sequence->tasks.items[task];
}

static inline struct step *current_step(const struct lowering *lowering)
{
    return &lowering->sequence->steps.items[lowering->now];
}

/* Adds a note. The arguments cost nothing unless the user asked for explanations. */
#define EXPLAIN(lowering, origin, ...)                                                 \
    do {                                                                               \
        if ((lowering)->sequence->options.explain)                                     \
            findings_add((lowering)->findings, FINDING_COMPILE, SEVERITY_NOTE, origin, \
                         __VA_ARGS__);                                                 \
    } while (0)

/* Both are false if the safe allocator refuses an instruction. */
bool emit_insn(struct lowering *lowering, const struct insn *insn);
bool emit_step(struct lowering *lowering, struct step *step);

/* For each task with a `spare_id`. False if there are too few. */
bool choose_spare_ids(struct lowering *lowering);

/* The second half of sequence_lower, after check_channel_use. */
bool lower_steps(struct sequence *sequence);

#endif
