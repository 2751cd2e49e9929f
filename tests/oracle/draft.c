/* Hands out a draft's jobs, memory, BDs and locks. */
#include "tests/oracle/draft.h"
#include "tests/support/npu.h"

#include <assert.h>

struct job *add_job(struct draft *draft, actor_id channel, unsigned phase)
{
    assert(draft->job_count < DRAFT_JOBS);
    draft->phases = MAX(draft->phases, phase + 1);
    draft->jobs[draft->job_count] = (struct job){.channel = channel, .phase = phase};
    return &draft->jobs[draft->job_count++];
}

uint32_t pick_divisor(struct draft *draft, uint32_t number, uint32_t limit)
{
    for (;;) {
        uint32_t divisor = pick(draft, 1, MIN(number, limit));
        if (number % divisor == 0)
            return divisor;
    }
}

int32_t take_words(struct draft *draft, unsigned space, uint32_t words)
{
    uint32_t first = draft->words[space];
    draft->words[space] += words;
    if (slips(draft, 16))
        return (int32_t)pick(draft, 0, first); /* may overlap another buffer */
    return (int32_t)first;
}

unsigned take_bds(struct draft *draft, actor_id channel, unsigned count)
{
    struct tile tile = actor_tile(channel);
    bool is_mem = spec_at(tile)->kind == TILE_MEM;
    unsigned half = is_mem ? actor_channel(channel) % 2 : 0;
    uint8_t *used = &draft->bds[tile_index(tile)][half];
    unsigned first = MIN(*used, (is_mem ? MAX_BDS / 2 : 16) - count);
    *used = (uint8_t)(first + count);
    return first + half * MAX_BDS / 2;
}

lock_id take_lock(struct draft *draft, struct tile tile, unsigned value)
{
    lock_id lock = tile_lock(tile, draft->locks[tile_index(tile)]++ % 16);
    if (slips(draft, 16))
        value = one_in(draft, 4) ? LOCK_MAX - pick(draft, 0, 1) : pick(draft, 0, value + 1);
    struct insn_list *list = draft->rig->list;
    draft->rig->list = &draft->rig->image->config;
    rig_set_lock(draft->rig, lock, value);
    draft->rig->list = list;
    return lock;
}
