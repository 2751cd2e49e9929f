#include "alloc/sequence/channel.h"
#include "model/iron_words.h"

bd_ids reachable_bds(const struct device *device, struct dma_channel channel)
{
    return channel_bds(channel_tile(device, channel), channel.index);
}

bd_ids task_bds(const struct dma_task *task)
{
    bd_ids ids = 0;
    for (uint32_t i = 0; i < task->bd_count; i++)
        ids |= bd_bit(task->bds[i].id);
    return ids;
}

struct short_text channel_text(const struct device *device, struct dma_channel channel)
{
    struct short_text out;
    g_snprintf(out.text, sizeof out.text, "%s %s %u", tile_text(device, channel.tile).text,
               direction_name(channel.direction), channel.index);
    return out;
}

struct short_text task_text(const struct dma_task *task)
{
    struct short_text out = {"the task"};
    if (origin_is_python(task->origin)) /* its name in the MLIR is a number that nobody has seen */
        g_snprintf(out.text, sizeof out.text, "the task of line %u", task->origin->user->line);
    else if (task->name)
        g_snprintf(out.text, sizeof out.text, "task %s%s", task->ssa_name ? "%" : "", task->name);
    return out;
}

struct short_text bds_text(bd_ids ids)
{
    struct short_text out;
    size_t length = g_strlcpy(out.text, ids & (ids - 1) ? "BDs" : "BD", sizeof out.text);
    for (; ids; ids &= ids - 1)
        length += (size_t)g_snprintf(out.text + length, sizeof out.text - length, " %d%s",
                                     __builtin_ctzll(ids), ids & (ids - 1) ? "," : "");
    return out;
}

struct finding *channel_warning(const struct sequence *sequence, enum compile_code code,
                                struct dma_channel channel, const struct origin *origin,
                                const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct finding *warning =
        findings_vadd(sequence->findings, FINDING_COMPILE, SEVERITY_WARNING, origin, format, args);
    va_end(args);
    warning->code = code;
    if (sequence->program->device->is_npu)
        warning->channel = channel_actor(channel.tile, channel.direction, channel.index);
    return warning;
}

uint32_t channel_register(const struct device *device, struct dma_channel channel,
                          enum reg_kind kind)
{
    return reg_address(device, channel.tile,
                       (struct reg){kind, channel.direction, channel.index, 0});
}

uint32_t bd_register(const struct device *device, struct tile tile, unsigned id, unsigned word)
{
    return reg_address(device, tile, (struct reg){.kind = REG_BD, .index = id, .word = word});
}

bool channel_can_be_polled(const struct device *device, struct dma_channel channel)
{
    return device->is_npu || !device->generation->quirks.polls_no_versal_shim ||
           channel.tile.row > 0;
}

bool sync_channel(const struct device *device, const struct insn *insn, struct dma_channel *channel)
{
    if (insn->op != OP_SYNC || insn->sync.columns != 1 || insn->sync.rows != 1)
        return false;
    *channel = (struct dma_channel){insn->sync.first, insn->sync.direction, insn->sync.channel};
    return channel_exists(device, *channel);
}

static bool decode(const struct device *device, uint32_t address, struct tile *tile,
                   struct reg *reg)
{
    *tile = address_tile(address);
    if (!device_has_tile(device, *tile))
        return false;
    *reg = reg_at(device, address);
    return true;
}

bool poll_channel(const struct device *device, const struct insn *insn, struct dma_channel *channel)
{
    struct tile tile;
    struct reg reg;
    if (insn->op != OP_MASK_POLL || !decode(device, insn->address, &tile, &reg))
        return false;
    *channel = (struct dma_channel){tile, (uint8_t)reg.direction, (uint8_t)reg.index};
    return reg.kind == REG_STATUS;
}

unsigned poll_bound(const struct device *device, const struct insn *poll)
{
    const struct tile_spec *spec = address_spec(device, poll->address);
    if ((poll->mask & status_busy(spec)) == status_busy(spec) && !(poll->value & status_busy(spec)))
        return 0;
    /* The largest queue size that satisfies the poll has every untested bit set. */
    return field_get(spec->status_queue_size, poll->value | ~poll->mask) + 1;
}

struct insn status_poll(const struct device *device, struct dma_channel channel, uint32_t mask,
                        enum insertion why, const struct origin *origin)
{
    return (struct insn){
        .op = OP_MASK_POLL,
        .insertion = (uint8_t)why,
        .address = channel_register(device, channel, REG_STATUS),
        .mask = mask,
        .origin = origin,
    };
}

bool next_write(const struct device *device, const struct insn *insn, struct channel_write *write)
{
    bool is_unknown = insn->op == OP_UPDATE || insn->op == OP_PATCH;
    struct stores stores = is_unknown ? (struct stores){&insn->value, 1, 0} : insn_stores(insn);
    uint32_t first = write->end;
    if (first >= stores.count ||
        !decode(device, insn->address + 4 * first, &write->tile, &write->reg))
        return false;
    uint32_t most = write->reg.kind == REG_BD
                        ? device_tile(device, write->tile.row)->bd_words - write->reg.word
                        : 1;
    write->stores =
        (struct stores){stores.words + first, MIN(most, stores.count - first), stores.mask};
    write->end += write->stores.count;
    /* At a queue register, an update's operand holds the BD id and the token bit. */
    write->value = insn->op == OP_UPDATE ? insn->update.operand : stores.words[first] & stores.mask;
    return write->reg.kind != REG_DATA_MEMORY && write->reg.kind != REG_PROGRAM_MEMORY;
}

bool is_pinned(const struct dma_task *task, unsigned id)
{
    for (uint32_t i = 0; i < task->bd_count; i++)
        if (task->bds[i].id == id)
            return task->bds[i].pinned;
    return false;
}
