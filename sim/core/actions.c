/* Turns the op at which a core stops into the action that the engine sees. */
#include "sim/core/state.h"

#include <string.h>

bool stop_undecided(struct core *core, const struct core_insn *insn, const char *message)
{
    struct actor_text name = actor_text(core_actor(core->program->tile));
    core->action.kind = CORE_UNDECIDED;
    core->action.origin = insn->origin;
    core->action.message = arena_printf(core->environment.arena, "%s %s", name.text, message);
    core->next = insn;
    return false;
}

static const char *describe_load(const struct core *core, const struct core_insn *load)
{
    const struct core_buffer *buffer = core->program->buffers;
    for (uint32_t i = 0; i < core->program->buffer_count; i++, buffer++)
        if (buffer->group == load->group && buffer->name)
            return arena_printf(core->environment.arena, "what it loads from @%s", buffer->name);
    return "what it loads from memory";
}

static const char *describe_source(const struct core *core, const struct core_insn *source)
{
    switch (source->op) {
    case DO_LOAD:
        return describe_load(core, source);
    case DO_RECEIVE:
        return "what it takes from a stream";
    case DO_UNKNOWN:
        return source->text;
    default:
        return "a calculation with no defined result";
    }
}

bool stop_on_unknown(struct core *core, const struct core_insn *insn, uint32_t cause)
{
    struct arena *arena = core->environment.arena;
    const char *what = "a value";
    if (cause >= 2) {
        const struct core_insn *source = core->code + cause - 2;
        what = describe_source(core, source);
        if (source->origin)
            what = arena_printf(arena, "%s at line %u", what, source->origin->line);
        core->action.needs_data = source->op == DO_LOAD || source->op == DO_RECEIVE;
    }
    const char *use = insn->op == DO_COUNT    ? "takes a trip count from"
                      : insn->op == DO_BRANCH ? "branches on"
                                              : "takes an operand from";
    return stop_undecided(core, insn, arena_printf(arena, "%s %s, which is not known", use, what));
}

static void prepare_transfer(struct core *core, const struct core_insn *insn)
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

bool run_action(struct core *core, const struct core_insn *insn)
{
    static const enum core_action_kind kinds[] = {CORE_ACQUIRE, CORE_ACQUIRE_EQUAL, CORE_RELEASE,
                                                  CORE_WRITE,   CORE_POLL,          CORE_PUT,
                                                  CORE_GET,     CORE_BUSY,          CORE_END};
    const struct core_value *a = &core->registers[insn->a], *b = &core->registers[insn->b];
    if (insn->op == DO_STOP)
        return stop_undecided(core, insn, insn->text);
    if (a->cause || b->cause)
        return stop_on_unknown(core, insn, MAX(a->cause, b->cause));
    if (insn->op == DO_ACQUIRE && b->number == 0)
        return true;
    struct core_action *action = &core->action;
    action->kind = kinds[insn->op - DO_ACQUIRE];
    action->origin = insn->origin;
    action->value = (int32_t)b->number;
    if (insn->op <= DO_RELEASE) {
        action->lock = (lock_id)((uint64_t)a->number % LOCK_LIMIT);
    } else if (insn->op <= DO_POLL) {
        action->address = (uint32_t)a->number;
        action->mask = (uint32_t)core->registers[insn->c].number;
    } else if (insn->op <= DO_GET) {
        prepare_transfer(core, insn);
    }
    core->pause = insn->pause;
    core->next = insn + (insn->op != DO_END);
    return false;
}
