/* Turns the op at which a core stops into the action that the chip sees. */
#include "sim/chip/core/mlir/state.h"

#include <string.h>

bool stop_at(struct mlir_core *core, const struct core_insn *insn, struct core_stop stop)
{
    bool leaves_memory = stop.reason == CORE_STOP_READ || stop.reason == CORE_STOP_WRITE;
    core->action.kind = leaves_memory ? CORE_OUT_OF_BOUNDS : CORE_UNDECIDED;
    core->action.origin = insn->origin;
    core->action.stop = arena_copy(core->environment.arena, &stop, sizeof stop);
    core->next = insn;
    return false;
}

static const char *buffer_name(const struct mlir_core *core, const struct core_insn *load)
{
    const struct core_buffer *buffer = core->program->buffers;
    for (uint32_t i = 0; i < core->program->buffer_count; i++, buffer++)
        if (buffer->group == load->group && buffer->name)
            return buffer->name;
    return NULL;
}

bool stop_on_unknown(struct mlir_core *core, const struct core_insn *insn, uint32_t cause)
{
    struct core_stop stop = {.reason = insn->op == DO_COUNT    ? CORE_STOP_TRIP_COUNT
                                       : insn->op == DO_BRANCH ? CORE_STOP_BRANCH
                                                               : CORE_STOP_OPERAND};
    if (cause >= 2) {
        const struct core_insn *source = core->code + cause - 2;
        stop.source_origin = source->origin;
        stop.source = source->op == DO_LOAD      ? FROM_LOAD
                      : source->op == DO_RECEIVE ? FROM_STREAM
                      : source->op == DO_UNKNOWN ? FROM_NAMED_OP
                                                 : FROM_UNDEFINED_RESULT;
        stop.name = stop.source == FROM_LOAD       ? buffer_name(core, source)
                    : stop.source == FROM_NAMED_OP ? source->text
                                                   : NULL;
    }
    return stop_at(core, insn, stop);
}

static void prepare_transfer(struct mlir_core *core, const struct core_insn *insn)
{
    struct core_action *action = &core->action;
    const struct core_value *value = &core->registers[insn->c];
    action->cascade = insn->mode;
    action->words = (uint8_t)core->registers[insn->b].number;
    action->value = (int32_t)core->registers[insn->a].number;
    action->data = core->data;
    action->known = core->known;
    memset(core->known, 0, sizeof core->known);
    if (insn->op == DO_GET || value->cause)
        return;
    core->data[0] = (uint32_t)value->number;
    core->data[1] = (uint32_t)((uint64_t)value->number >> 32);
    memset(core->known, WORD_KNOWN, insn->bits > 32 ? 2 : 1);
}

bool run_action(struct mlir_core *core, const struct core_insn *insn)
{
    static const enum core_action_kind kinds[] = {CORE_ACQUIRE, CORE_ACQUIRE_EQUAL, CORE_RELEASE,
                                                  CORE_WRITE,   CORE_POLL,          CORE_PUT,
                                                  CORE_GET,     CORE_BUSY,          CORE_END};
    const struct core_value *a = &core->registers[insn->a], *b = &core->registers[insn->b];
    if (insn->op == DO_STOP)
        return stop_at(core, insn,
                       (struct core_stop){.reason = CORE_STOP_COMPILED, .name = insn->text});
    if (a->cause || b->cause)
        return stop_on_unknown(core, insn, MAX(a->cause, b->cause));
    if (insn->op == DO_ACQUIRE && b->number == 0)
        return true;
    struct core_action *action = &core->action;
    action->kind = kinds[insn->op - DO_ACQUIRE];
    action->origin = insn->origin;
    action->value = (int32_t)b->number;
    /* The chip tells its two acquires apart by the value's sign alone. */
    if (insn->op < DO_RELEASE && action->value < 0) {
        action->kind = action->kind == CORE_ACQUIRE ? CORE_ACQUIRE_EQUAL : CORE_ACQUIRE;
        action->value = -MAX(action->value, -INT32_MAX);
    }
    if (insn->op <= DO_RELEASE) {
        action->lock = (lock_id)((uint64_t)a->number % LOCK_LIMIT);
    } else if (insn->op <= DO_POLL) {
        action->address = (uint32_t)a->number;
        action->mask = (uint32_t)core->registers[insn->c].number;
    } else if (insn->op <= DO_GET) {
        prepare_transfer(core, insn);
    }
    core->pause = insn->pause;
    bool *is_reached =
        core->environment.with_data ? &(bool){false} : &core->is_reached[insn - core->code];
    if (!*is_reached)
        note_novelty(core->environment.novelty);
    *is_reached = true;
    core->next = insn + (insn->op != DO_END);
    return false;
}
