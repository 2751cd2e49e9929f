/* The plain model's DMA channels: load, acquire, one word at a time, release, follow the chain. */
#include "tests/oracle/plain_parts.h"
#include "tests/support/aie2_fields.h"
#include "tests/support/npu.h"

#include <string.h>

/* A channel in the middle of a step. */
struct dma {
    struct move *move;
    struct plain_channel *state;
    actor_id actor;
    struct tile tile;
    const struct tile_spec *spec;
};

static struct dma dma_of(struct move *move, actor_id actor)
{
    struct tile tile = actor_tile(actor);
    return (struct dma){move, channel_state(move, actor), actor, tile, spec_at(tile)};
}

static uint32_t loaded(const struct dma *dma, enum bd_field field)
{
    return bd_get(dma->spec, dma->move->plain->versions[dma->state->loaded].words, field);
}

static uint32_t *task_numbers(const struct dma *dma)
{
    return dma->move->plain->record->tasks[dma->state - dma->move->state->channels];
}

static void record_event(const struct dma *dma, enum event_kind kind)
{
    struct plain_record *record = dma->move->plain->record;
    if (!record)
        return;
    uint32_t *tasks = task_numbers(dma);
    record->history[dma->actor] = plain_history(record->history[dma->actor], kind,
                                                kind == EV_BD_END ? dma->state->bd : tasks[0]);
    if (kind == EV_TASK_END)
        memmove(tasks, tasks + 1, MAX_QUEUE_DEPTH * sizeof *tasks);
}

static void take_next_task(const struct dma *dma)
{
    struct plain_channel *state = dma->state;
    state->running = state->queue[0];
    state->bd = state->running.bd;
    state->phase = state->queued ? PHASE_LOAD : PHASE_IDLE;
    if (!state->queued)
        return;
    memmove(state->queue, state->queue + 1, sizeof state->queue - sizeof *state->queue);
    memset(&state->queue[--state->queued], 0, sizeof *state->queue);
    record_event(dma, EV_TASK_BEGIN);
}

void plain_channel_push(struct move *move, actor_id actor, uint32_t value)
{
    struct dma dma = dma_of(move, actor);
    struct plain_channel *state = dma.state;
    struct plain_record *record = move->plain->record;
    uint32_t number = record ? record->pushes++ : 0;
    if (state->queued == dma.spec->queue_depth || state->mode & MODE_RESET) {
        raise_error(move, FINDING_DROPPED_PUSH);
        move->effect->marginal = dma.spec->kind == TILE_SHIM && actor_direction(actor) == MM2S;
        return;
    }
    if (record)
        task_numbers(&dma)[state->queued + (state->phase != PHASE_IDLE)] = number;
    struct plain_task *task = &state->queue[state->queued++];
    task->bd = field_get(dma.spec->queue_bd, value) & 0x3F;
    task->token = (value & QUEUE_TOKEN) != 0;
    task->repeats = (uint8_t)field_get(QUEUE_REPEAT, value);
    if (state->phase == PHASE_IDLE)
        take_next_task(&dma);
}

static bool chain_holds(const struct dma *dma, unsigned first, unsigned wanted)
{
    for (unsigned bd = first, links = 0; links < MAX_BDS; links++) {
        if (bd == wanted)
            return true;
        const uint32_t *words = bd_words(dma->move, dma->tile, bd);
        if (!bd_get(dma->spec, words, BD_USE_NEXT))
            break;
        bd = bd_get(dma->spec, words, BD_NEXT);
    }
    return false;
}

bool plain_channel_will_load(struct move *move, actor_id actor, unsigned bd)
{
    struct dma dma = dma_of(move, actor);
    const struct plain_channel *state = dma.state;
    if (state->phase == PHASE_IDLE || state->mode & MODE_OUT_OF_ORDER)
        return false;
    for (unsigned i = 0; i < state->queued; i++)
        if (chain_holds(&dma, state->queue[i].bd, bd))
            return true;
    if (state->running.repeats && chain_holds(&dma, state->running.bd, bd))
        return true;
    if (state->phase == PHASE_LOAD)
        return chain_holds(&dma, state->bd, bd);
    return loaded(&dma, BD_USE_NEXT) && chain_holds(&dma, loaded(&dma, BD_NEXT), bd);
}

/* The words that a receiver takes off its route before it stores them. */
unsigned plain_channel_intake(struct move *move, actor_id actor)
{
    struct dma dma = dma_of(move, actor);
    if (dma.spec->kind == TILE_SHIM || dma.state->phase < PHASE_ACQUIRE || dma.state->mode)
        return 0;
    return MIN((unsigned)move->plain->rig->options.timing.intake_words,
               loaded(&dma, BD_LENGTH) - dma.state->moved);
}

/* The tile in one of a mem tile's three windows. Returns false if the channel cannot reach it. */
static bool window_tile(const struct dma *dma, unsigned window, struct tile *tile)
{
    *tile = TILE(dma->tile.col + window - WINDOW_OWN, dma->tile.row);
    return window == WINDOW_OWN ||
           (window <= WINDOW_EAST && actor_channel(dma->actor) < MEM_SPEC->neighbour_channels &&
            device_has_tile(dma->move->plain->rig->program.device, *tile));
}

static lock_id lock_named(const struct dma *dma, enum bd_field field)
{
    struct tile tile = dma->tile;
    if (dma->spec->kind == TILE_MEM)
        window_tile(dma, loaded(dma, field) / MAX_LOCKS, &tile);
    return tile_lock(tile, loaded(dma, field) % MAX_LOCKS);
}

static uint8_t first_moving_phase(const struct dma *dma)
{
    bool has_header = actor_direction(dma->actor) == MM2S && loaded(dma, BD_PACKET);
    return has_header ? PHASE_HEADER : PHASE_MOVE;
}

static void advance_iteration(const struct dma *dma)
{
    uint32_t words[BD_WORDS], current = loaded(dma, BD_ITERATION_CURRENT);
    if (!current && !loaded(dma, BD_ITERATION_WRAP))
        return;
    memcpy(words, bd_words(dma->move, dma->tile, dma->state->bd), sizeof words);
    bd_set(dma->spec, words, BD_ITERATION_CURRENT,
           current == loaded(dma, BD_ITERATION_WRAP) ? 0 : current + 1);
    store_bd(dma->move, dma->tile, dma->state->bd, words);
}

/* The next word's distance from the base. Returns false if it is padding. */
static bool next_offset(const struct dma *dma, uint64_t *offset)
{
    uint32_t rest = dma->state->moved;
    bool pads = actor_direction(dma->actor) == MM2S;
    *offset = (uint64_t)loaded(dma, BD_ITERATION_CURRENT) * (loaded(dma, BD_ITERATION_STEP) + 1);
    for (unsigned d = 0;; d++) {
        uint32_t wrap = d < 3 ? loaded(dma, BD_D0_WRAP + d) : 0;
        uint64_t step = loaded(dma, BD_D0_STEP + d) + 1;
        if (!wrap) {
            *offset += rest * step;
            return true;
        }
        uint32_t before = pads ? loaded(dma, BD_D0_PAD_BEFORE + d) : 0;
        uint32_t size = before + wrap + (pads ? loaded(dma, BD_D0_PAD_AFTER + d) : 0);
        uint32_t digit = rest % size;
        if (digit < before || digit >= before + wrap)
            return false;
        *offset += (digit - before) * step;
        rest /= size;
    }
}

/* A patch leaves the argument's number, plus 1, in the high address bits. */
static bool locate(const struct dma *dma, uint64_t offset, struct plain_access *access)
{
    uint64_t address = loaded(dma, BD_ADDRESS) / (dma->spec->kind == TILE_SHIM ? 4 : 1) + offset;
    uint64_t size = dma->spec->memory_bytes / 4;
    struct tile tile = dma->tile;
    if (dma->spec->kind == TILE_MEM) {
        if (!window_tile(dma, (unsigned)(address / size), &tile))
            return false;
        address %= size;
    }
    *access = (struct plain_access){tile_index(tile), (uint32_t)address, 1,
                                    actor_direction(dma->actor) == S2MM};
    if (dma->spec->kind == TILE_SHIM) {
        unsigned arg = loaded(dma, BD_ADDRESS_HIGH) - 1;
        const struct program *program = &dma->move->plain->rig->program;
        size = arg < program->args.count ? program->args.items[arg].bytes / 4 : 0;
        access->space = PLAIN_HOST + arg;
    }
    return address < size;
}

/* A tile's BD is judged when it is loaded, even if no word ever comes. One that finishes on TLAST
 * need only begin in the memory. */
static bool leaves_tile_memory(const struct dma *dma)
{
    struct plain_channel ahead = *dma->state;
    struct dma probe = *dma;
    bool may_end_early =
        actor_direction(dma->actor) == S2MM && dma->state->mode & MODE_FINISH_ON_TLAST;
    uint32_t length = dma->spec->kind == TILE_SHIM ? 0 : loaded(dma, BD_LENGTH);
    probe.state = &ahead;
    for (; ahead.moved < (may_end_early ? MIN(length, 1) : length); ahead.moved++) {
        struct plain_access access;
        uint64_t offset;
        if (next_offset(&probe, &offset) && !locate(&probe, offset, &access))
            return true;
    }
    return false;
}

static bool load(const struct dma *dma)
{
    struct plain_channel *state = dma->state;
    if (state->mode & MODE_OUT_OF_ORDER) {
        struct stream_word header;
        if (!plain_receive(dma->move, dma->actor, &header))
            return false;
        state->bd = (uint8_t)field_get(WORD_BD, header.marks);
    }
    state->loaded = *bd_version(dma->move, dma->tile, state->bd);
    if (!channel_reaches_bd(dma->spec, actor_channel(dma->actor), state->bd) ||
        !loaded(dma, BD_VALID))
        raise_error(dma->move, FINDING_INVALID_BD);
    else if (leaves_tile_memory(dma))
        raise_error(dma->move, FINDING_OUT_OF_BOUNDS);
    advance_iteration(dma);
    state->phase = loaded(dma, BD_ACQUIRE) ? PHASE_ACQUIRE : first_moving_phase(dma);
    return true;
}

static bool acquire(const struct dma *dma)
{
    lock_id lock = lock_named(dma, BD_ACQUIRE_LOCK);
    int operand = lock_operand(loaded(dma, BD_ACQUIRE_VALUE));
    if (operand < 0 ? !try_acquire(dma->move, lock, -operand)
                    : *lock_state(dma->move, lock) != operand)
        return false;
    dma->state->phase = first_moving_phase(dma);
    return true;
}

static void end_bd(const struct dma *dma)
{
    struct plain_channel *state = dma->state;
    int units = lock_operand(loaded(dma, BD_RELEASE_VALUE));
    bool chains = loaded(dma, BD_USE_NEXT) && !(state->mode & MODE_OUT_OF_ORDER);
    if (units)
        release_lock(dma->move, lock_named(dma, BD_RELEASE_LOCK), units);
    record_event(dma, EV_BD_END);
    state->bd = (uint8_t)(chains ? loaded(dma, BD_NEXT) : state->running.bd);
    state->loaded = state->moved = 0;
    state->phase = PHASE_LOAD;
    if (chains)
        return;
    if (state->running.repeats) {
        state->running.repeats--;
        return;
    }
    if (state->running.token && tokens_arrive(dma->move->plain, dma->tile, state->controller_id))
        state->tokens++;
    record_event(dma, EV_TASK_END);
    take_next_task(dma);
}

static uint16_t tlast_if(const struct dma *dma, bool last)
{
    return last && !loaded(dma, BD_NO_TLAST) ? WORD_TLAST : 0;
}

static uint16_t sender_mark(const struct dma *dma)
{
    return (uint16_t)field_put(WORD_SENDER, (uint32_t)(dma->state - dma->move->state->channels));
}

static bool send_header(const struct dma *dma)
{
    bool empty = loaded(dma, BD_LENGTH) == 0;
    uint32_t id = loaded(dma, BD_PACKET_ID);
    struct stream_word header = {(uint16_t)(id |
                                            field_put(WORD_BD, loaded(dma, BD_OUT_OF_ORDER_ID)) |
                                            tlast_if(dma, empty) | sender_mark(dma)),
                                 {packet_header(dma->tile, loaded(dma, BD_PACKET_TYPE), id), true}};
    if (!plain_send(dma->move, dma->actor, header))
        return false;
    dma->state->phase = PHASE_MOVE;
    if (empty)
        end_bd(dma);
    return true;
}

static bool send_word(const struct dma *dma, bool last)
{
    struct stream_word word = {tlast_if(dma, last), {0, true}};
    struct plain_access access;
    uint64_t offset;
    if (next_offset(dma, &offset)) {
        if (!locate(dma, offset, &access)) {
            /* The host's memory is read only for a word that has room. */
            if (actor_tile(dma->actor).row == 0 && !plain_send(dma->move, dma->actor, word))
                return false;
            raise_error(dma->move, FINDING_OUT_OF_BOUNDS);
            return true;
        }
        note_access(dma->move, access);
        word.data = plain_load(dma->move->plain, access.space, access.address);
    }
    if (loaded(dma, BD_PACKET))
        word.marks |= sender_mark(dma);
    return plain_send(dma->move, dma->actor, word);
}

static bool receive_word(const struct dma *dma, bool *last)
{
    struct stream_word word;
    struct plain_access access;
    uint64_t offset;
    if (!plain_receive(dma->move, dma->actor, &word))
        return false;
    next_offset(dma, &offset);
    if (!locate(dma, offset, &access)) {
        raise_error(dma->move, FINDING_OUT_OF_BOUNDS);
        return true;
    }
    note_access(dma->move, access);
    store_word(dma->move, access.space, access.address, word.data);
    if (dma->spec->kind == TILE_SHIM && !dma->move->state->in_dispatch)
        raise_error(dma->move, FINDING_UNFINISHED);
    if (dma->state->mode & MODE_FINISH_ON_TLAST) {
        if (*last && !(word.marks & WORD_TLAST))
            raise_error(dma->move, FINDING_OUT_OF_BOUNDS);
        *last = word.marks & WORD_TLAST;
    }
    return true;
}

static bool move_word(const struct dma *dma)
{
    uint32_t length = loaded(dma, BD_LENGTH);
    bool last = dma->state->moved + 1U >= length;
    bool sends = actor_direction(dma->actor) == MM2S;
    if (length && !(sends ? send_word(dma, last) : receive_word(dma, &last)))
        return false;
    dma->state->moved++;
    if (last)
        end_bd(dma);
    return true;
}

bool plain_channel_step(struct move *move, actor_id actor)
{
    struct dma dma = dma_of(move, actor);
    switch (dma.state->phase) {
    case PHASE_LOAD:
        return load(&dma);
    case PHASE_ACQUIRE:
        return acquire(&dma);
    case PHASE_HEADER:
        return send_header(&dma);
    case PHASE_MOVE:
        return move_word(&dma);
    default:
        return false;
    }
}
