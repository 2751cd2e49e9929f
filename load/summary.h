/* What a list of instructions does, read in order with no chip and no timing. */
#ifndef AIESIM_LOAD_SUMMARY_H
#define AIESIM_LOAD_SUMMARY_H

#include "model/actor.h"
#include "model/insn.h"

enum { SHIM_CHANNELS = 4 * NPU_MAX_COLUMNS };

struct insn_summary {
    size_t ops[OP_UNKNOWN + 1];
    size_t pushes, shim_pushes, unwritten_pushes; /* the last reach a shim BD not written before */
    size_t bd_writes, shim_bd_writes;             /* pairs of an instruction and a BD */
    uint64_t shim_bytes[2];                       /* by direction */
    unsigned masters_enabled, cores_enabled;      /* at the end */
    uint64_t cores;                               /* those, a bit for each by tile_index */

    unsigned columns_written; /* a bit for each */
    unsigned columns;         /* up to the last that any instruction names */
    const struct insn *widest;
    const struct insn *impossible; /* the first that no NPU could carry out, and why */
    const char *why_impossible;

    const struct insn *first_push[SHIM_CHANNELS]; /* by shim_channel_index */
    uint32_t joined; /* a bit for each shim channel whose mux was ever set to the DMA */

    unsigned buffers;                    /* up to the last that is patched in */
    uint64_t sent_end[MAX_HOST_BUFFERS]; /* how far shim channels read, but for dimensions */
};

struct insn_summary summarize_insns(const struct device *device, const struct insn_list *insns);
const struct insn_summary *summary_of(struct arena *arena, const struct device *device,
                                      const struct insn_list *insns);

static inline unsigned shim_channel_index(unsigned column, enum direction direction,
                                          unsigned channel)
{
    return column * 4 + direction * 2 + channel;
}

static inline actor_id shim_channel_at(unsigned index)
{
    return channel_actor((struct tile){(uint8_t)(index / 4), 0}, index & 2 ? MM2S : S2MM,
                         index & 1);
}

#endif
