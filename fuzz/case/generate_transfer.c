/* Draws one task, copy or raw BD. */
#include "fuzz/case/generate.h"

/* Static programs take the low ids of a tile, and unpinned tasks soon take the next. */
static uint8_t draw_pin(const struct fuzz_case *c, struct dice *dice, unsigned end)
{
    const struct case_end *at = end_at(c, end);
    unsigned last = g_bit_storage(end_bds(c, end)) - 1;
    return (uint8_t)(last - roll(dice, at->tile.row == 0 && one_in(dice, 16) ? last + 1 : 3));
}

static uint8_t draw_inbox(const struct fuzz_case *c, struct dice *dice, unsigned end)
{
    unsigned stream = roll(dice, CASE_STREAMS), receiver = end_number(stream, S2MM);
    return end_direction(end) == MM2S && !end_on_shim(c, end) && end_exists(c, receiver) &&
                   c->dispatches == 1 && !end_is_endless(c, receiver) &&
                   tile_equal(end_at(c, receiver)->tile, end_at(c, end)->tile)
               ? (uint8_t)stream
               : NO_STREAM;
}

/* The low ids are those that tasks get; and past the last one, a compiler's own pieces overflow. */
static uint8_t draw_own_id(const struct fuzz_case *c, struct dice *dice, unsigned end)
{
    unsigned ids = end_spec(c, end)->bds;
    return (uint8_t)(one_in(dice, 6) ? ids - 1 : roll(dice, one_in(dice, 2) ? 4 : ids));
}

static bool has_only_copies(const struct fuzz_case *c, const struct dice *dice, unsigned end)
{
    return end_on_shim(c, end) && HAS(dice, COPIES) && !HAS(dice, COPIES_AND_TASKS);
}

struct transfer_spec plain_transfer(const struct fuzz_case *c, struct dice *dice, unsigned end)
{
    bool is_copy = has_only_copies(c, dice, end);
    return (struct transfer_spec){.end = (uint8_t)end,
                                  .form = is_copy ? FORM_COPY : FORM_TASK,
                                  .bds = 1,
                                  .units = 1,
                                  .id = is_copy ? draw_own_id(c, dice, end) : NO_ID,
                                  .inbox = NO_STREAM};
}

static enum transfer_form draw_form(const struct fuzz_case *c, struct dice *dice, unsigned end)
{
    return !end_on_shim(c, end)                                          ? FORM_TASK
           : has_only_copies(c, dice, end) || SOMETIMES(dice, COPIES, 4) ? FORM_COPY
           : SOMETIMES(dice, RAW_BDS, 6)                                 ? FORM_RAW
           : one_in(dice, 2)                                             ? FORM_TASK_FOR
                                                                         : FORM_TASK;
}

static enum case_shape draw_shape(const struct fuzz_case *c, struct dice *dice,
                                  const struct transfer_spec *transfer)
{
    bool has_quarters = bd_words(c, transfer) % 4 == 0;
    if (has_quarters && end_spec(c, transfer->end)->kind == TILE_MEM &&
        end_direction(transfer->end) == MM2S && SOMETIMES(dice, PADDING, 2))
        return one_in(dice, 2) ? SHAPE_PADDED_ROWS : SHAPE_PADDED_BLOCK;
    return !SOMETIMES(dice, STRIDES, 3)                       ? SHAPE_LINEAR
           : has_quarters && one_in(dice, 3)                  ? SHAPE_CUBE
           : end_on_shim(c, transfer->end) && one_in(dice, 3) ? SHAPE_SPARSE
                                                              : SHAPE_TRANSPOSED;
}

/* Makes it a pattern that no BD can hold, just past a limit; or leaves it, and returns false. */
static bool draw_large_pattern(const struct fuzz_case *c, struct dice *dice,
                               struct transfer_spec *transfer)
{
    if (SOMETIMES(dice, WIDE_PATTERNS, 24)) {
        transfer->shape = SHAPE_SPARSE;
        transfer->units = (uint8_t)(widest_row(c, transfer->end) / c->unit + 1);
        transfer->repeat = 0;
        transfer->iterates = false;
        return true;
    }
    if (is_task(transfer) ? !SOMETIMES(dice, CUT_TASKS, 24) : !SOMETIMES(dice, CUT_COPIES, 12))
        return false;
    transfer->shape = SHAPE_TRANSPOSED;
    transfer->units = 1;
    transfer->repeat = (uint16_t)(most_iterations(c, transfer->end) + roll(dice, 3));
    transfer->iterates = is_task(transfer) || one_in(dice, 2);
    return true;
}

static void draw_task(const struct fuzz_case *c, struct dice *dice, struct transfer_spec *task)
{
    unsigned end = task->end;
    bool on_shim = end_on_shim(c, end);
    task->bds = SOMETIMES(dice, CHAINS, 4) ? (uint8_t)(2 + roll(dice, LONGEST_CHAIN - 1)) : 1;
    task->id = SOMETIMES(dice, PINS, 5) ? draw_pin(c, dice, end) : NO_ID;
    task->inbox = draw_inbox(c, dice, end);
    task->twin = on_shim && task->form == FORM_TASK && SOMETIMES(dice, TWINS, 2);
    task->locked = task->form == FORM_TASK && !task->twin && SOMETIMES(dice, LOCKS, 3);
    if (task->iterates)
        return;
    task->cyclic = !on_shim && end_direction(end) == S2MM && SOMETIMES(dice, CYCLES, 8);
    if (task->bds == 1 && SOMETIMES(dice, LONG_REPEATS, 16))
        task->repeat =
            (uint16_t)(MAX_REPEAT - 1 + roll(dice, 4) + (one_in(dice, 4) ? MAX_REPEAT : 0));
}

struct transfer_spec draw_transfer(const struct fuzz_case *c, struct dice *dice, unsigned end)
{
    struct transfer_spec transfer = plain_transfer(c, dice, end);
    transfer.form = (uint8_t)draw_form(c, dice, end);
    transfer.units = one_in(dice, 4) ? LONGEST_BD : 1;
    transfer.repeat = SOMETIMES(dice, REPEATS, 3) ? (uint16_t)(1 + roll(dice, 3)) : 0;
    transfer.id = is_task(&transfer) ? NO_ID : draw_own_id(c, dice, end);
    if (transfer.form == FORM_RAW)
        return transfer;
    transfer.shape = (uint8_t)draw_shape(c, dice, &transfer);
    transfer.outer_offset = transfer.form == FORM_COPY && SOMETIMES(dice, OUTER_OFFSETS, 2);
    transfer.iterates = !is_padded(&transfer) && SOMETIMES(dice, ITERATIONS, 4);
    if (transfer.iterates)
        transfer.repeat = (uint16_t)(1 + roll(dice, 3));
    bool is_large = end_on_shim(c, end) && draw_large_pattern(c, dice, &transfer);
    if (is_task(&transfer) && !is_large)
        draw_task(c, dice, &transfer);
    return transfer;
}
