#include "sim/prove/dataflow/arguments.h"

#include "sim/prove/check/checker.h"
#include "sim/prove/dataflow/grids.h"

enum { MOST_TRANSFERS = 1 << 17 }; /* 16 MiB, and thirty times as many as the 4096 GEMM has */

void host_log_add(struct host_log *log, struct arena *arena, const struct channel *channel)
{
    const struct transfer *transfer = channel->transfer;
    log->overflowed |= log->transfers.count == MOST_TRANSFERS;
    if (log->is_open && !log->overflowed)
        *VEC_ADD(arena, log->transfers) = (struct host_transfer){
            .channel = channel,
            .origin = transfer->origin,
            .pattern = transfer->pattern,
            .words_before = channel->actor.words + transfer->has_header,
            .arg = (uint8_t)transfer->arg,
            .is_trace = !channel->sends && channel->tap.from_trace && !channel->tap.from_data,
        };
}

/* A transfer has moved what its channel did from its start to that of the next. */
static void close_log(struct host_log *log, const struct machine *machine, struct arena *scratch)
{
    uint64_t *ends = ARENA_ARRAY(scratch, uint64_t, machine->actors.count);
    VEC_FOR (actor, machine->actors)
        ends[(*actor)->index] = (*actor)->words;
    for (size_t i = log->transfers.count; i-- > 0;) {
        struct host_transfer *transfer = &log->transfers.items[i];
        uint64_t *end = &ends[transfer->channel->actor.index];
        uint64_t moved = transfer->is_trace ? ENDLESS : *end - MIN(*end, transfer->words_before);
        transfer->words = MIN(moved, transfer->pattern.length);
        *end = transfer->words_before;
    }
    log->is_open = false;
}

static struct uses uses_of(const struct host_transfer *transfer)
{
    bool reads = transfer->channel->sends;
    return (struct uses){reads, !reads && !transfer->is_trace, transfer->is_trace};
}

static int compare_parts(const void *left, const void *right)
{
    const struct argument_part *a = left, *b = right;
    return COMPARE(a->bytes.base, b->bytes.base);
}

/* Turns ranges of words into parts of the buffer, which may end within a word. */
static void add_parts(struct argument_account *account, struct used_grids *ranges,
                      struct arena *arena)
{
    while (ranges->count && 4 * ranges->items[ranges->count - 1].grid.base >= account->bytes)
        ranges->count--;
    VEC_FOR (range, *ranges) {
        uint64_t first = 4 * range->grid.base;
        uint64_t bytes = MIN(4 * grid_size(&range->grid), account->bytes - first);
        range->grid = grid_of_range(first, bytes);
        account->bytes_read += range->uses.reads ? bytes : 0;
        account->bytes_written += range->uses.writes ? bytes : 0;
        account->bytes_idle +=
            range->uses.reads | range->uses.writes | range->uses.traces ? 0 : bytes;
    }
    grids_fold(ranges);
    VEC_FOR (used, *ranges)
        *VEC_ADD(arena, account->parts) = (struct argument_part){
            used->grid, used->uses.reads, used->uses.writes, used->uses.traces > 0};
    VEC_SORT(account->parts, compare_parts);
}

struct argument_account *account_for_arguments(struct checker *checker)
{
    const struct program *program = checker->machine->program;
    struct host_log *log = &checker->host_log;
    struct arena scratch = {0};
    close_log(log, checker->machine, &scratch);
    struct used_grids *grids = ARENA_ARRAY(&scratch, struct used_grids, program->args.count);
    VEC_FOR (transfer, log->transfers)
        if (transfer->arg < program->args.count)
            grids[transfer->arg].capacity++;
    /* Most transfers are one grid, and growing a long list would touch twice the memory. */
    for (size_t arg = 0; arg < program->args.count; arg++)
        grids[arg].items = ARENA_ARRAY(&scratch, struct used_grid, grids[arg].capacity);
    VEC_FOR (transfer, log->transfers)
        if (transfer->arg < program->args.count && !log->overflowed)
            grids_add_pattern(&scratch, &grids[transfer->arg], &transfer->pattern, transfer->words,
                              uses_of(transfer));
    struct argument_account *accounts =
        ARENA_ARRAY(checker->arena, struct argument_account, program->args.count);
    for (size_t arg = 0; arg < program->args.count; arg++) {
        struct argument_account *account = &accounts[arg];
        struct used_grids *own = &grids[arg];
        account->bytes = program->args.items[arg].bytes;
        grids_fold(own);
        account->is_counted =
            !log->overflowed && grids_flatten(&scratch, own, (account->bytes + 3) / 4);
        if (account->is_counted && !account->bytes && own->count) {
            const struct grid *last = &own->items[own->count - 1].grid;
            account->bytes = 4 * (last->base + grid_size(last));
        }
        if (account->is_counted)
            add_parts(account, own, checker->arena);
    }
    arena_free(&scratch);
    return accounts;
}
