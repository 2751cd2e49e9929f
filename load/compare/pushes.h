/* What a list of instructions starts on each channel, read in order with no chip and no timing. */
#ifndef AIESIM_LOAD_COMPARE_PUSHES_H
#define AIESIM_LOAD_COMPARE_PUSHES_H

#include "model/actor.h"
#include "model/bd.h"

enum { NO_HOST_BUFFER = -1 };
/* Twice the tasks that a sequence can have; their copies then take 224 MiB. */
enum { MAX_PUSHED_BDS = 4 << 20 };

/* A BD as it stood at a push. One that the list never wrote is all zeros. */
struct pushed_bd {
    uint32_t words[BD_WORDS];
    uint8_t id;
    int32_t arg;     /* the host buffer that is patched in, or NO_HOST_BUFFER */
    uint64_t offset; /* bytes into it */
    const struct origin *origin;
};

struct pushed_task {
    const struct pushed_bd *bds; /* the chain, with each BD once */
    uint16_t count, runs;
    uint8_t loops_to; /* the place in `bds` to which an endless chain returns; else `count` */
    bool token;
    const struct origin *origin;
};

NAMED_VEC(pushed_tasks, struct pushed_task);

struct pushes_by_channel {
    const struct device *device;
    struct pushed_tasks of[FAR_END_BIT]; /* by actor_id */
};

/* NULL if the pushes name more than MAX_PUSHED_BDS. Tiles that the device lacks are passed over. */
struct pushes_by_channel *read_pushes(struct arena *arena, const struct device *device,
                                      const struct insn_list *insns);

#endif
