#include "tests/oracle/bounds.h"

#include <string.h>

/* The bounds as the manual states them. */
enum { TICK_CYCLES = 10, CONTROLLER_SPEEDUP = 2, HOST_SPEEDUP = 10 };

void bounds_set_timing(struct rig *rig, unsigned instruction_ticks)
{
    struct timing *t = &rig->options.timing;
    t->write = t->push = t->block_write = t->mask_write = t->patch = t->poll = t->sync =
        t->sync_wake = t->first_sync_wake = instruction_ticks * TICK_CYCLES * CONTROLLER_SPEEDUP;
    t->head_start = instruction_ticks * TICK_CYCLES * HOST_SPEEDUP;
    t->dispatch_us = t->head_start / t->clock_mhz;
    t->block_write_word = t->switch_onward = t->switch_local = 0;
    t->task_start = t->next_bd = t->lock_wake = t->core_lock = t->core_op = 1;
    t->stream_bytes = 2; /* a word takes a step to send, and one to receive */
}

static bool is_prompt(const struct plain *plain, const struct plain_state *state, unsigned mover)
{
    unsigned cores = (unsigned)plain->rig->scripts.count;
    if (mover <= cores + plain->junction_count)
        return mover > 0 && mover <= cores;
    unsigned slot = mover - 1 - cores - plain->junction_count;
    return actor_tile(plain->channels[slot]).row > 0 || state->channels[slot].phase == PHASE_LOAD;
}

/* Those of `movers` whose step is possible, and may not be slow. */
static uint64_t prompt_movers(struct plain *plain, const struct plain_state *state, uint64_t movers)
{
    uint64_t prompt = 0;
    struct plain_state copy;
    struct plain_effect effect;
    memcpy(&copy, state, plain_state_size(plain));
    for (unsigned mover = 0; mover < plain_mover_count(plain); mover++)
        if (movers >> mover & 1 && is_prompt(plain, state, mover) &&
            plain_step(plain, &copy, mover, &effect)) {
            prompt |= UINT64_C(1) << mover;
            memcpy(&copy, state, plain_state_size(plain));
        }
    return prompt;
}

static void begin_tick(struct plain *plain, struct plain_state *state)
{
    state->owed = state->ticks_left ? prompt_movers(plain, state, UINT64_MAX) : 0;
}

/* A sync is over some time after its token has come, so its ticks come after its step. */
static void begin_instruction(struct plain *plain, struct plain_state *state, bool after_sync)
{
    const struct rig *rig = plain->rig;
    unsigned each = (unsigned)rig->options.timing.write / (TICK_CYCLES * CONTROLLER_SPEEDUP);
    bool is_sync = rig->program.sequence.items[state->insn].op == OP_SYNC;
    state->ticks_left = (uint8_t)(plain_finished(plain, state)
                                      ? 0
                                      : each * (unsigned)(after_sync + !state->insn + !is_sync));
    begin_tick(plain, state);
}

void bounds_start(struct plain *plain, struct plain_state *state)
{
    if (plain->rig->options.trusts_bounds)
        begin_instruction(plain, state, false);
}

bool bounds_step(struct plain *plain, struct plain_state *state, unsigned mover,
                 struct plain_effect *effect)
{
    if (mover == PLAIN_MOVERS) {
        if (!state->ticks_left || state->owed)
            return false;
        *effect = (struct plain_effect){0};
        state->ticks_left--;
        begin_tick(plain, state);
        return true;
    }
    bool is_sync = plain->rig->program.sequence.items[state->insn].op == OP_SYNC;
    if ((mover == 0 && state->ticks_left) || !plain_step(plain, state, mover, effect))
        return false;
    if (effect->errors)
        return true;
    plain_settle(plain, state);
    if (mover == 0 && plain->rig->options.trusts_bounds)
        begin_instruction(plain, state, is_sync);
    else if (state->owed)
        state->owed = prompt_movers(plain, state, state->owed & ~(UINT64_C(1) << mover));
    return true;
}
