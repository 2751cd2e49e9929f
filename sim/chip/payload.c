/* Moves a channel's words between memory and its stream. */
#include "sim/chip/steps.h"

#include <string.h>

enum { SHORT_ROW = 4 }; /* words that are copied sooner than memcpy is called */

/* Finds the memory under a row, cuts the row to it and makes its address an offset. NULL if no
 * bytes are kept there. */
static struct memory *locate(struct machine *machine, const struct channel *channel,
                             const struct transfer *transfer, struct row *row, bool create)
{
    struct memory *memory;
    if (channel->tile->kind == TILE_SHIM) {
        if (transfer->arg < 0 || (size_t)transfer->arg >= machine->program->args.count)
            return NULL;
        memory = &machine->host[transfer->arg];
    } else {
        struct tile tile;
        descriptor_window(machine, channel, row->address, &tile);
        row->address %= channel->tile->spec->memory_bytes / 4;
        uint64_t end = create ? 4 * (row->address + (row->count - 1) * row->step + 1) : 0;
        memory = tile_memory_to(&machine->memories, tile, end);
    }
    uint64_t words = (memory->size + 3) / 4;
    if (row->address >= words)
        return NULL;
    uint64_t last = row->address + (row->count - 1) * row->step;
    if (last + (row->repeats - 1) * row->stride >= words)
        row->repeats = 1;
    if (last >= words)
        row->count = (words - row->address + row->step - 1) / row->step;
    return memory;
}

static inline void copy_strided(uint32_t *to, uint8_t *to_known, uint64_t to_step,
                                const uint32_t *from, const uint8_t *from_known, uint64_t from_step,
                                uint64_t count)
{
    if (to_step == 1 && from_step == 1 && count > SHORT_ROW) {
        memcpy(to, from, count * sizeof *to);
        memcpy(to_known, from_known, count);
        return;
    }
    for (uint64_t i = 0; i < count; i++) {
        to[i * to_step] = from[i * from_step];
        to_known[i * to_step] = from_known[i * from_step];
    }
}

static uint32_t *words_of(struct memory *memory)
{
    return (uint32_t *)(void *)memory->bytes;
}

static void check_bounds(struct machine *machine, struct channel *channel, uint64_t index,
                         uint64_t count)
{
    uint64_t safe = channel->transfer->safe_words;
    if (index > safe || index + count <= safe)
        return;
    if (channel->transfer->arg >= 0)
        NOTIFY(machine, NOTICE_HOST_BOUNDS, .actor = &channel->actor);
    else
        UNMODELLED(machine, UNMODELLED_UNPATCHED_BD, channel->transfer->origin,
                   .tile = channel->tile->at, .value = channel->bd);
}

void payload_read(struct machine *machine, struct channel *channel, uint32_t *data, uint8_t *known,
                  uint64_t count)
{
    const struct transfer *transfer = channel->transfer;
    uint64_t index = transfer->length - channel->actor.left;
    if (transfer->has_header && index == 0) {
        if (data) {
            *data++ = transfer->header;
            *known++ = WORD_KNOWN;
        }
        count--;
    } else {
        index -= transfer->has_header;
    }
    check_bounds(machine, channel, index, count);
    for (uint64_t done = 0; data && done < count;) {
        struct row row = pattern_row(&transfer->pattern, index + done, count - done);
        struct memory *memory =
            row.is_padding ? NULL : locate(machine, channel, transfer, &row, true);
        if (!memory) {
            copy_strided(data + done, known + done, 1, &channel->pad_value,
                         &(uint8_t){row.is_padding ? WORD_KNOWN : 0}, 0, row.count);
            done += row.count;
            continue;
        }
        for (; row.repeats--; row.address += row.stride, done += row.count)
            copy_strided(data + done, known + done, 1, words_of(memory) + row.address,
                         memory->known + row.address, row.step, row.count);
    }
}

void payload_write(struct machine *machine, struct channel *channel, const uint32_t *data,
                   const uint8_t *known, uint64_t count)
{
    if (channel->awaits_header)
        return;
    const struct transfer *transfer = channel->transfer;
    uint64_t index = transfer->length - channel->actor.left;
    check_bounds(machine, channel, index, count);
    for (uint64_t done = 0; data && done < count;) {
        struct row row = pattern_row(&transfer->pattern, index + done, count - done);
        struct memory *memory = locate(machine, channel, transfer, &row, true);
        if (!memory) {
            done += row.count;
            continue;
        }
        for (; row.repeats--; row.address += row.stride, done += row.count)
            copy_strided(words_of(memory) + row.address, memory->known + row.address, row.step,
                         data + done, known + done, 1, row.count);
    }
}

struct payload_span payload_span(const struct machine *machine, const struct actor *actor)
{
    const struct transfer *transfer = actor_transfer(actor);
    if (!transfer || !transfer->pattern.length || as_channel(actor)->awaits_header)
        return (struct payload_span){0};
    const struct pattern *pattern = &transfer->pattern;
    const struct channel *channel = as_channel(actor);
    uint64_t first = pattern->base, last = MAX(first, pattern_last(pattern, pattern->length));
    if (channel->tile->kind == TILE_SHIM)
        return (struct payload_span){-1 - transfer->arg, first, last};
    struct tile tile;
    descriptor_window(machine, channel, first, &tile);
    uint64_t tile_words = channel->tile->spec->memory_bytes / 4;
    uint64_t start = tile.col * tile_words + first % tile_words;
    return (struct payload_span){tile.row, start, start + last - first};
}

void payload_forget(struct machine *machine, const struct channel *channel,
                    const struct transfer *transfer)
{
    const struct pattern *pattern = &transfer->pattern;
    struct row first = {.address = pattern->base, .count = 1, .step = 1, .repeats = 1};
    if (!locate(machine, channel, transfer, &first, false))
        return;
    for (uint64_t done = 0; done < pattern->length;) {
        struct row row = pattern_row(pattern, done, pattern->length - done);
        struct memory *memory = locate(machine, channel, transfer, &row, false);
        if (memory && row.step == 1)
            memset(memory->known + row.address, 0, row.count);
        else if (memory)
            for (uint64_t i = 0; i < row.count; i++)
                memory->known[row.address + i * row.step] = 0;
        done += row.count;
    }
}
