/* DMA channels: their numbers, names and registers, and what an instruction does to them. */
#ifndef AIESIM_ALLOC_SEQUENCE_CHANNEL_H
#define AIESIM_ALLOC_SEQUENCE_CHANNEL_H

#include "alloc/bd/pattern.h"
#include "alloc/sequence/steps.h"

enum { TILE_CHANNELS = 2 * MAX_CHANNELS };

static inline size_t channel_count(const struct device *device)
{
    return tile_slots(device) * TILE_CHANNELS;
}

/* Its place among the channels of its tile. */
static inline unsigned channel_slot(struct dma_channel channel)
{
    return channel.direction * (unsigned)MAX_CHANNELS + channel.index;
}

static inline struct dma_channel slot_channel(struct tile tile, unsigned slot)
{
    return (struct dma_channel){tile, (uint8_t)(slot / MAX_CHANNELS),
                                (uint8_t)(slot % MAX_CHANNELS)};
}

static inline size_t channel_number(const struct device *device, struct dma_channel channel)
{
    return tile_slot(device, channel.tile) * TILE_CHANNELS + channel_slot(channel);
}

static inline bool channel_equal(struct dma_channel a, struct dma_channel b)
{
    return tile_equal(a.tile, b.tile) && channel_slot(a) == channel_slot(b);
}

static inline const struct tile_spec *channel_tile(const struct device *device,
                                                   struct dma_channel channel)
{
    return device_tile(device, channel.tile.row);
}

static inline unsigned queue_depth(const struct device *device, struct dma_channel channel)
{
    return channel_tile(device, channel)->queue_depth;
}

static inline bool channel_exists(const struct device *device, struct dma_channel channel)
{
    return device_has_tile(device, channel.tile) && channel.direction <= MM2S &&
           channel.index < channel_tile(device, channel)->channels;
}

/* A set of BD ids. */
typedef uint64_t bd_ids;

static inline bd_ids bd_bit(unsigned id)
{
    return UINT64_C(1) << id;
}

bd_ids reachable_bds(const struct device *device, struct dma_channel channel);
bd_ids task_bds(const struct dma_task *task);
bool is_pinned(const struct dma_task *task, unsigned id);

/* "shim 0,0 MM2S 1"; "task %send" or "the task"; "BD 3" or "BDs 0, 1" */
struct short_text channel_text(const struct device *device, struct dma_channel channel);
struct short_text task_text(const struct dma_task *task);
struct short_text bds_text(bd_ids ids);

struct finding *channel_warning(const struct sequence *sequence, enum compile_code code,
                                struct dma_channel channel, const struct origin *origin,
                                const char *format, ...) G_GNUC_PRINTF(5, 6);

uint32_t channel_register(const struct device *device, struct dma_channel channel,
                          enum reg_kind kind);
uint32_t bd_register(const struct device *device, struct tile tile, unsigned id, unsigned word);
/* False for the shim of an AIE2P Versal part, whose registers are not the NPU's. */
bool channel_can_be_polled(const struct device *device, struct dma_channel channel);

/* The channel of a sync over one tile, or of a poll of a status register. */
bool sync_channel(const struct device *device, const struct insn *insn,
                  struct dma_channel *channel);
bool poll_channel(const struct device *device, const struct insn *insn,
                  struct dma_channel *channel);
/* How many pushes can be unfinished once that poll has returned; the running one counts. */
unsigned poll_bound(const struct device *device, const struct insn *poll);
struct insn status_poll(const struct device *device, struct dma_channel channel, uint32_t mask,
                        enum insertion why, const struct origin *origin);

/* What an instruction writes to one register, or to one BD. */
struct channel_write {
    struct tile tile;
    struct reg reg;
    struct stores stores; /* the mask is 0 where the value is not known */
    uint32_t value;       /* of the first word, masked */
    uint32_t end;         /* the words of the instruction up to here */
};

/* Goes through an instruction's writes outside the memories. Start with a zeroed `write`. */
bool next_write(const struct device *device, const struct insn *insn, struct channel_write *write);

#define FOR_WRITES(write, device, insn) \
    for (struct channel_write write = {0}; next_write(device, insn, &(write));)

#endif
