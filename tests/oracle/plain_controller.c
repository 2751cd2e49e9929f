/* The plain model's controller. Each instruction is one step. */
#include "tests/oracle/plain_parts.h"
#include "tests/support/aie2_fields.h"
#include "tests/support/npu.h"

#include <assert.h>
#include <string.h>

static uint32_t read_register(struct move *move, uint32_t address)
{
    struct tile tile = address_tile(address);
    struct reg reg = reg_decode(spec_at(tile), address_offset(address));
    if (reg.kind == REG_LOCK)
        return *lock_state(move, tile_lock(tile, reg.index));
    if (reg.kind == REG_BD)
        return bd_words(move, tile, reg.index)[reg.word];
    const struct plain_channel *channel =
        channel_state(move, channel_actor(tile, reg.direction, reg.index));
    if (reg.kind == REG_STATUS)
        return field_put(STATUS_QUEUE_SIZE, channel->queued) |
               field_put(STATUS_RUNNING, channel->phase != PHASE_IDLE);
    assert(reg.kind == REG_CONTROL);
    return field_put(CONTROL_RESET, field_get(MODE_RESET, channel->mode)) |
           field_put(CONTROL_OUT_OF_ORDER, field_get(MODE_OUT_OF_ORDER, channel->mode)) |
           field_put(CONTROL_FINISH_ON_TLAST, field_get(MODE_FINISH_ON_TLAST, channel->mode)) |
           field_put(CONTROL_CONTROLLER_ID, channel->controller_id);
}

static void write_control(struct plain_channel *channel, uint32_t value)
{
    if (value & CONTROL_RESET) {
        uint8_t tokens = channel->tokens;
        memset(channel, 0, sizeof *channel);
        channel->tokens = tokens;
    }
    channel->mode = (uint8_t)((value & CONTROL_RESET ? MODE_RESET : 0) |
                              (value & CONTROL_OUT_OF_ORDER ? MODE_OUT_OF_ORDER : 0) |
                              (value & CONTROL_FINISH_ON_TLAST ? MODE_FINISH_ON_TLAST : 0));
    channel->controller_id = (uint8_t)field_get(CONTROL_CONTROLLER_ID, value);
}

static void write_bd(struct move *move, struct tile tile, struct reg first, const uint32_t *values,
                     uint32_t count)
{
    uint32_t words[BD_WORDS];
    const uint32_t *old = bd_words(move, tile, first.index);
    memcpy(words, old, sizeof words);
    memcpy(words + first.word, values, count * sizeof *values);
    /* The same values still restart an iteration. */
    if (memcmp(words, old, sizeof words) == 0 &&
        !(count > 2 && bd_get(spec_at(tile), words, BD_ITERATION_WRAP)))
        return;
    for (unsigned i = 0; i < move->plain->channel_count; i++) {
        actor_id channel = move->plain->channels[i];
        if (tile_equal(actor_tile(channel), tile) &&
            plain_channel_will_load(move, channel, first.index))
            raise_error(move, FINDING_BD_REUSE);
    }
    store_bd(move, tile, first.index, words);
}

static void write_registers(struct move *move, uint32_t address, const uint32_t *values,
                            uint32_t count)
{
    struct tile tile = address_tile(address);
    struct reg reg = reg_decode(spec_at(tile), address_offset(address));
    switch (reg.kind) {
    case REG_DATA_MEMORY:
        note_access(move, (struct plain_access){tile_index(tile), reg.index, count, true});
        for (uint32_t i = 0; i < count; i++)
            store_word(move, tile_index(tile), reg.index + i,
                       (struct plain_value){values[i], true});
        break;
    case REG_BD:
        write_bd(move, tile, reg, values, count);
        break;
    case REG_CONTROL:
        write_control(channel_state(move, channel_actor(tile, reg.direction, reg.index)), *values);
        break;
    case REG_QUEUE:
        plain_channel_push(move, channel_actor(tile, reg.direction, reg.index), *values);
        break;
    case REG_LOCK:
        *lock_state(move, tile_lock(tile, reg.index)) = (uint8_t)field_get(LOCK_VALUE, *values);
        break;
    default: /* switch settings are read once, when the fabric is built */
        break;
    }
}

static bool take_token(struct move *move, const struct insn *sync)
{
    assert(sync->sync.columns == 1 && sync->sync.rows == 1);
    struct plain_channel *channel = channel_state(
        move, channel_actor(sync->sync.first, sync->sync.direction, sync->sync.channel));
    if (!channel->tokens)
        return false;
    channel->tokens--;
    return true;
}

bool plain_execute(struct move *move, const struct insn *insn)
{
    uint32_t words[2];
    switch (insn->op) {
    case OP_WRITE:
        write_registers(move, insn->address, &insn->value, 1);
        return true;
    case OP_BLOCK_WRITE:
        write_registers(move, insn->address, insn->block.words, insn->block.count);
        return true;
    case OP_MASK_WRITE:
        words[0] = (read_register(move, insn->address) & ~insn->mask) | (insn->value & insn->mask);
        write_registers(move, insn->address, words, 1);
        return true;
    case OP_PATCH:
        words[0] = (uint32_t)insn->patch.offset;
        words[1] = (read_register(move, insn->address + 4) & BITS(31, 16)) | (insn->patch.arg + 1);
        write_registers(move, insn->address, words, 2);
        return true;
    case OP_MASK_POLL:
        return (read_register(move, insn->address) & insn->mask) == insn->value;
    default:
        assert(insn->op == OP_SYNC);
        return take_token(move, insn);
    }
}

bool plain_controller_step(struct move *move)
{
    struct plain_state *state = move->state;
    const struct insn_list *sequence = &move->plain->rig->program.sequence;
    if (plain_finished(move->plain, state) || !plain_execute(move, &sequence->items[state->insn]))
        return false;
    state->in_dispatch = ++state->insn < sequence->count;
    if (!state->in_dispatch) {
        state->insn = 0;
        state->dispatch++;
    }
    return true;
}
