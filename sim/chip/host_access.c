/* What a shim BD costs: the pace of its channel, and its load on host memory. These rules
 * are fitted to silicon; docs/timing.md gives the measurements. */
#include "sim/chip/steps.h"

enum {
    PAGE_WORDS = 4096 / 4,
    DRAM_CHANNELS = 4,
    INTERLEAVE_WORDS = 256 / 4, /* host addresses go round the DRAM channels in pieces this long */
    ALL_DRAM_CHANNELS = (1 << DRAM_CHANNELS) - 1,
};

/* The dimension that leads from one row to the next. */
static unsigned row_dimension(const struct pattern *pattern)
{
    return pattern->of[0].step == 1;
}

uint64_t host_row_words(const struct pattern *pattern)
{
    uint64_t row = row_dimension(pattern) ? pattern->of[0].wrap : 1;
    return row < pattern->length ? row : 0;
}

/* Short rows that all lie a whole number of pages apart never leave their DRAM channels. */
static uint8_t dram_channels(const struct pattern *pattern, uint64_t row)
{
    for (unsigned d = row_dimension(pattern); d < pattern->dimensions; d++)
        if (pattern->of[d].step % PAGE_WORDS)
            return ALL_DRAM_CHANNELS;
    unsigned channels = 0;
    for (uint64_t piece = pattern->base / INTERLEAVE_WORDS;
         piece <= (pattern->base + row - 1) / INTERLEAVE_WORDS; piece++)
        channels |= 1U << piece % DRAM_CHANNELS;
    return (uint8_t)channels;
}

static double share_of(const struct transfer *transfer, unsigned dram_channel)
{
    return (double)(transfer->dram_channels >> dram_channel & 1) /
           __builtin_popcount(transfer->dram_channels);
}

/* The shim transfers under way in the direction of `joining`, whose new one is `transfer`. */
static unsigned list_transfers(const struct machine *machine, const struct channel *joining,
                               struct transfer *transfer, struct transfer **list)
{
    unsigned count = 0;
    list[count++] = transfer;
    for (uint8_t col = 0; col < machine->program->device->columns; col++) {
        const struct tile_state *tile = machine->tiles[tile_index((struct tile){col, 0})];
        for (unsigned i = 0; tile && i < G_N_ELEMENTS(tile->channels); i++) {
            const struct channel *channel = tile->channels[i];
            if (channel && channel != joining && channel->sends == joining->sends &&
                chain_is_loaded(channel) && channel->transfer->dram_channels)
                list[count++] = tile->transfers[channel->transfer->bd];
        }
    }
    return count;
}

/* Transfers that crowd on one DRAM channel fill it before they fill the port. Their load is raised
 * so that, at equal rates, the port is full just then. */
static void weigh_crowding(struct machine *machine, const struct channel *channel,
                           struct transfer *transfer)
{
    struct transfer *list[NPU_MAX_COLUMNS * MAX_CHANNELS];
    unsigned count = list_transfers(machine, channel, transfer, list);
    double crowd[DRAM_CHANNELS] = {0};
    for (unsigned i = 0; i < count; i++)
        for (unsigned d = 0; list[i]->dram_channels && d < DRAM_CHANNELS; d++)
            crowd[d] += share_of(list[i], d) / count;
    const struct timing *timing = &machine->timing;
    double port = channel->sends ? timing->host_read_bytes : timing->host_write_bytes;
    for (unsigned i = 0; i < count; i++) {
        if (list[i]->dram_channels == ALL_DRAM_CHANNELS)
            continue;
        list[i]->host_load = list[i]->lone_host_load;
        for (unsigned d = 0; d < DRAM_CHANNELS; d++)
            if (list[i]->dram_channels >> d & 1)
                list[i]->host_load =
                    MAX(list[i]->host_load, (float)(crowd[d] * port / timing->aliased_rows_bytes));
    }
}

void host_access_time(struct machine *machine, const struct channel *channel,
                      struct transfer *transfer)
{
    const struct timing *timing = &machine->timing;
    const uint32_t *bd = channel->tile->bds[transfer->bd];
    const struct pattern *pattern = &transfer->pattern;
    double load =
        1 / ((bd_get(channel->tile->spec, bd, BD_BURST) == 0 ? timing->short_burst_rate : 1) *
             (bd_get(channel->tile->spec, bd, BD_AXCACHE) == 0 ? timing->uncached_rate : 1));
    double word_cycles = host_word_cycles(timing);
    uint64_t row = host_row_words(pattern);
    transfer->dram_channels = row ? dram_channels(pattern, row) : ALL_DRAM_CHANNELS;
    if (row) {
        double pages = MIN((double)pattern->of[row_dimension(pattern)].step / PAGE_WORDS, 1);
        double row_ns = timing->host_run_ns + pages * timing->host_page_ns;
        double cycles = row_ns * timing->clock_mhz / 1000 / (double)row;
        double port = channel->sends ? timing->host_read_bytes : timing->host_write_bytes;
        word_cycles = MAX(word_cycles, cycles);
        load = MAX(load, cycles * port / (4 * timing->host_runs));
    }
    transfer->pace = (uint32_t)CLAMP(to_ticks(word_cycles), 1, UINT32_MAX >> 8);
    transfer->host_load = transfer->lone_host_load = (float)load;
    if (timing->aliased_rows_bytes > 0 && transfer->dram_channels != ALL_DRAM_CHANNELS)
        weigh_crowding(machine, channel, transfer);
}

void host_slow_down(struct timing *timing, double factor)
{
    double *times[] = {&timing->read_latency, &timing->first_read,  &timing->write_latency,
                       &timing->first_write,  &timing->host_run_ns, &timing->host_page_ns};
    double *rates[] = {&timing->shim_efficiency, &timing->host_read_bytes,
                       &timing->host_write_bytes, &timing->host_total_bytes,
                       &timing->aliased_rows_bytes};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        *times[i] *= factor;
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++)
        *rates[i] /= factor;
}
