/* What the first reading notes of run-time control flow, and how the second finds its place there.
 */
#include "alloc/sequence/read/reader.h"

#include "alloc/sequence/queue.h"

const struct value unknown_number = {.kind = VALUE_NUMBER, .runtime = true, .missing = true};

static bool follows_outline(const struct sequence_reader *reader)
{
    return !reader->outlining && reader->rolled;
}

static bool is_site(const struct step *step)
{
    return step_pushes(step) || step->kind == STEP_FREE ||
           (step->kind >= STEP_LOOP && step->kind <= STEP_REGION);
}

/* Both readings meet the same pushes, frees and scopes in the same order. */
static const struct step *next_site(struct sequence_reader *reader)
{
    const struct step *steps = reader->outline->sequence.steps.items;
    while (!is_site(&steps[reader->cursor]))
        reader->cursor++;
    return &steps[reader->cursor++];
}

void follow_outline(struct sequence_reader *reader, size_t first)
{
    if (!follows_outline(reader) || reader->failed)
        return;
    for (size_t i = first; i < reader->sequence->steps.count; i++) {
        struct step *step = &reader->sequence->steps.items[i];
        if (is_site(step)) {
            const struct step *site = next_site(reader);
            step->guarded = site->guarded;
            step->unproven = site->unproven;
        }
    }
}

/* In the second reading: the scope of the rolled op just reached. The cursor is then inside it. */
struct scope enter_scope(struct sequence_reader *reader)
{
    return follows_outline(reader) ? reader->outline->scopes.items[next_site(reader)->detail]
                                   : (struct scope){0};
}

static uint32_t add_marker(struct sequence_reader *reader, enum step_kind kind, size_t detail,
                           struct dma_channel channel)
{
    *VEC_ADD(reader->ir->arena, reader->sequence->steps) =
        (struct step){.kind = (uint8_t)kind, .channel = channel, .detail = (uint32_t)detail};
    return (uint32_t)reader->sequence->steps.count - 1;
}

uint32_t open_outline_scope(struct sequence_reader *reader, enum step_kind kind)
{
    reader->needs_values = true;
    *VEC_ADD(reader->ir->arena, reader->outline->scopes) =
        (struct scope){.first_task = (uint32_t)reader->sequence->tasks.count};
    return add_marker(reader, kind, reader->outline->scopes.count - 1, (struct dma_channel){0});
}

/* Control flow around nothing but arithmetic leaves the sequence a straight line. */
void close_outline_scope(struct sequence_reader *reader, uint32_t marker, size_t middle)
{
    const struct sequence *sequence = reader->sequence;
    struct scope *scope = &reader->outline->scopes.items[sequence->steps.items[marker].detail];
    scope->middle = (uint32_t)middle;
    scope->end = (uint32_t)sequence->steps.count;
    for (uint32_t i = marker; i < scope->end && !reader->rolled; i++)
        reader->rolled =
            sequence->steps.items[i].kind < STEP_LOOP || sequence->steps.items[i].kind == STEP_MOVE;
}

uint32_t new_variable(struct sequence_reader *reader)
{
    spend_work(reader, reader->root, 8);
    *VEC_ADD(reader->ir->arena, reader->sequence->tasks) = (struct dma_task){0};
    return (uint32_t)reader->sequence->tasks.count - 1;
}

static void add_move(struct sequence_reader *reader, uint32_t to, uint32_t from)
{
    struct dma_task *tasks = reader->sequence->tasks.items;
    if (!tasks[to].bd_count)
        tasks[to] = tasks[from];
    *VEC_ADD(reader->ir->arena, reader->outline->moves) = (struct move){to, from};
    add_marker(reader, STEP_MOVE, reader->outline->moves.count - 1, tasks[from].channel);
}

/* What a value becomes when it has passed through run-time control flow, in the outline. */
struct value make_unknown(struct sequence_reader *reader, struct value value, uint32_t variable)
{
    if (value.kind == VALUE_NUMBER)
        return unknown_number;
    if (value.kind != VALUE_TASK)
        return (struct value){.kind = VALUE_OPAQUE};
    add_move(reader, variable, value.index);
    return (struct value){.kind = VALUE_TASK, .runtime = true, .index = variable};
}

/* A second path into the same value. */
bool join_values(struct sequence_reader *reader, const struct ir_op *op, struct value joined,
                 struct value value)
{
    const struct dma_task *tasks = reader->sequence->tasks.items;
    if ((joined.kind == VALUE_TASK) != (value.kind == VALUE_TASK))
        return read_error(reader, op,
                          "this yields a task on one path and something else on "
                          "another, so its BD could not be freed");
    if (joined.kind != VALUE_TASK)
        return true;
    if (!channel_equal(tasks[joined.index].channel, tasks[value.index].channel))
        return read_error(reader, op, "this yields a task of %s on one path and of %s on another",
                          channel_text(reader->device, tasks[joined.index].channel).text,
                          channel_text(reader->device, tasks[value.index].channel).text);
    add_move(reader, joined.index, value.index);
    return true;
}

bool pass_values(struct sequence_reader *reader, const struct ir_op *op,
                 struct ir_value *const *operands, const struct ir_value *targets, unsigned count,
                 bool runtime)
{
    reader->in_transit.count = 0;
    for (unsigned i = 0; i < count; i++) {
        struct value value = value_of(reader, operands[i]);
        value.runtime |= runtime;
        *VEC_ADD(reader->ir->arena, reader->in_transit) = value;
    }
    for (unsigned i = 0; i < count; i++)
        set_value(reader, &targets[i], reader->in_transit.items[i]);
    return spend_work(reader, op, count);
}
