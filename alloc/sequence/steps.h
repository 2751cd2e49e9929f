/* A runtime sequence as a flat list of steps: how to build one, and turn it into instructions. */
#ifndef AIESIM_ALLOC_SEQUENCE_STEPS_H
#define AIESIM_ALLOC_SEQUENCE_STEPS_H

#include "alloc/compile.h"
#include "model/bd.h"

enum { MAX_SEQUENCE_STEPS = 1 << 21 };

/* Gives an empty VEC room for `most` items. */
#define RESERVE(arena, vec, most) \
    ((vec).capacity = (most),     \
     (vec).items = arena_alloc(arena, (vec).capacity * sizeof *(vec).items))

/* Not an actor_id, since Versal parts have more tiles than that can name. */
struct dma_channel {
    struct tile tile;
    uint8_t direction, index;
};

/* Adds scratchpad entry `index`, times `factor`, to a BD field. A factor of 0: no such update. */
struct bd_update {
    uint32_t factor;
    uint8_t index;
};

struct task_bd {
    uint32_t words[BD_WORDS]; /* complete, but for NEXT and USE_NEXT */
    enum {
        ADDRESS_IN_WORDS,
        ADDRESS_OF_HOST, /* patched to `address` bytes into host buffer `arg` */
        ADDRESS_OF_TILE, /* the ADDRESS field is set to `address` by a write of its own */
    } addressing;
    uint32_t arg;
    uint64_t address;
    struct bd_update offset_update, length_update;
    bool pinned;   /* `id` is the user's choice, else the allocator's */
    bool has_next; /* `next` is a place in the task's list of BDs */
    uint8_t id, next;
    uint8_t runs; /* of a piece of a decomposed BD: for one pass over it */
    const struct origin *origin;
};

struct dma_task {
    struct dma_channel channel;
    bool token;
    uint32_t repeat;     /* runs, minus 1; more than a push can hold is split at each start */
    struct task_bd *bds; /* in the findings' arena; the first is the head */
    uint32_t bd_count;
    const char *name; /* for messages, or NULL */
    const struct origin *origin;

    /* The rest is filled in from MLIR, or as steps are added. */
    bool ssa_name;       /* the name is shown with a % */
    bool runtime_repeat; /* `repeat` comes from a run-time value */
    bool out_of_order;   /* its BDs are not chained: each packet's header names one */
    bool is_sliced;      /* each BD is to become a task of its own: see slices.c */
    /* A copy whose id the user cannot know gets one from spare_ids.c. */
    enum { NOT_SPARE, SPARE_FOR_PIECE, SPARE_FOR_PACKETS } spare_id;
    uint32_t slices_before; /* the tasks before it that an await of it stands for too */
    uint32_t pass_runs;     /* the runs that a pass over its BD took before that was decomposed */
    bool aligned_head;      /* some start has a repeat parameter */
    uint16_t tile_twin;     /* which of several declarations of its tile it names */
    const struct origin *started_at; /* these two, while instructions are emitted */
    uint32_t starts_emitted;
    uint32_t last_start; /* index of that step; 0 if there is none */
};

enum step_kind {
    STEP_CONFIGURE,
    STEP_START,
    STEP_AWAIT,
    STEP_FREE,
    STEP_COPY, /* writes and pushes the one BD of `task` without asking the allocator */
    STEP_PUSH,
    STEP_RESET,
    STEP_RAW,
    /* The rest outline a sequence whose control flow depends on run-time values: see paths.h. */
    STEP_LOOP,
    STEP_BRANCH,
    STEP_REGION, /* a while, a switch or several blocks, whose paths are not followed */
    STEP_MOVE,
};

struct step {
    uint8_t kind;           /* enum step_kind */
    bool token : 1;         /* of a start, copy or push */
    bool has_parameter : 1; /* the repeat count is scratchpad entry `parameter` */
    bool guarded : 1;       /* a queue-space poll goes before the push */
    bool continues : 1;     /* a further push of the start before it */
    bool rearms : 1;        /* a reset that is part of re-arming a fifo */
    bool unproven : 1;      /* a free, in rolled code, of a task that may still be running */
    bool opaque : 1;        /* made of run-time values, so that the queue model cannot use it */
    uint8_t repeat, parameter;
    struct dma_channel channel;
    union {
        uint32_t task;
        uint32_t bd;     /* STEP_PUSH */
        uint32_t raw;    /* index in `raws` */
        uint32_t detail; /* index in an outline's scopes or moves */
    };
    const struct origin *origin;
};

struct sequence {
    struct program *program;
    const struct image *home; /* what is configured when the sequence begins, or NULL */
    struct compile_options options;
    struct findings *findings;
    VEC(struct dma_task) tasks;
    VEC(struct step) steps;
    struct insn_list raws;
    struct finding *long_repeat; /* the warning, once it has been given */

    /* The rest is what only MLIR can say. */
    enum { IDS_ALLOCATED, IDS_FROM_POOL, IDS_GIVEN } ids;
    bool guards_placed;      /* by the analysis of rolled control flow */
    uint8_t *controller_ids; /* by tile_slot: the id plus 1, or 0 for none. NULL: the defaults */
    VEC(const struct origin *) dma_ops; /* static programs written as aie.dma, not dma_start */
    bool *reported; /* by channel_number: its queue has had an overflow warning */
};

/* The program must have its device and images. Everything lives in the findings' arena. */
void sequence_init(struct sequence *sequence, struct program *program,
                   const struct compile_options *options, struct findings *findings);

/* Returns the task's number, for the next three. Its tile and channel must exist. */
uint32_t sequence_configure(struct sequence *sequence, const struct dma_task *task);
/* `repeat` and `token` are normally the task's own. False if the count is absurd. */
bool sequence_start(struct sequence *sequence, uint32_t task, uint32_t repeat, bool token,
                    const struct origin *origin);
void sequence_await(struct sequence *sequence, uint32_t task, const struct origin *origin);
void sequence_free(struct sequence *sequence, uint32_t task, const struct origin *origin);

/* These stand for dma_memcpy_nd (one pinned BD), push_queue and dma_channel_reset. */
void sequence_copy(struct sequence *sequence, const struct dma_task *task);
void sequence_push(struct sequence *sequence, struct dma_channel channel, uint8_t bd,
                   uint8_t repeat, bool token, const struct origin *origin);
void sequence_reset(struct sequence *sequence, struct dma_channel channel,
                    const struct origin *origin);
/* Any instruction, emitted as it is. The allocator heeds syncs, status polls and PDI loads. */
void sequence_raw(struct sequence *sequence, const struct insn *insn);

static inline struct step *last_step(struct sequence *sequence)
{
    return &sequence->steps.items[sequence->steps.count - 1];
}

/* Replaces each sliced task by its slices. False if that makes too many steps. */
bool expand_slices(struct sequence *sequence);

/* Assigns BD ids, inserts polls and fills program->sequence. False if the sequence is refused. */
bool sequence_lower(struct sequence *sequence);

#endif
