/* The audit's walk: instructions in, and at the end what the next dispatch would inherit. */
#include "alloc/sequence/audit_state.h"
#include "model/iron_words.h"

enum { MAX_WALKS = 12 };

static void begin_walk(struct audit *audit)
{
    struct lowering *lowering = audit->lowering;
    *audit = (struct audit){
        .lowering = lowering,
        .walks = audit->walks + 1,
        .constraints = audit->constraints,
        .avoided = audit->avoided,
        .silenced = audit->silenced,
        .last_load = audit->last_load,
        .tiles = ARENA_ARRAY(lowering->arena, struct audit_tile *, tile_slots(lowering->device)),
        .freed = ARENA_ARRAY(lowering->arena, bool, lowering->sequence->tasks.count),
        .image = lowering->sequence->home,
    };
}

struct audit *audit_new(struct lowering *lowering)
{
    struct arena *arena = lowering->arena;
    struct audit *audit = ARENA_NEW(arena, struct audit);
    audit->lowering = lowering;
    audit->constraints =
        ARENA_ARRAY(arena, struct tile_constraints *, tile_slots(lowering->device));
    audit->avoided = ARENA_ARRAY(arena, bd_ids, lowering->sequence->tasks.count);
    VEC_FOR (insn, lowering->sequence->raws)
        if (insn->op == OP_LOAD_PDI)
            audit->last_load = insn;
    begin_walk(audit);
    return audit;
}

static void reload_tile(struct audit *audit, struct audit_tile *tile, bool certain,
                        const struct origin *origin)
{
    for (unsigned slot = 0; slot < TILE_CHANNELS; slot++)
        (certain ? stop_channel : doubt_tokens)(&tile->channels[slot], origin);
    if (certain) {
        memset(tile->words, 0, sizeof tile->words);
        for (unsigned id = 0; id < MAX_BDS; id++)
            tile->bds[id] = (struct audit_bd){.task = NO_TASK};
    }
    adopt_static_programs(audit, tile);
}

/* The firmware skips a load of the PDI that it loaded last. For a sequence's first load, that
 * is the boot image in one dispatch and the sequence's own last load in the next. */
static void audit_load(struct audit *audit, const struct insn *load)
{
    const struct sequence *sequence = audit->lowering->sequence;
    if (audit->load && audit->load->value == load->value)
        return;
    bool certain = audit->load || (load->value != audit->last_load->value &&
                                   !(sequence->home && sequence->home->pdi_id == load->value));
    audit->load = load;
    audit->image = program_image(sequence->program, load->value);
    audit->array_was_reset |= certain;
    for (size_t i = 0; i < tile_slots(audit->lowering->device); i++)
        if (audit->tiles[i])
            reload_tile(audit, audit->tiles[i], certain, load->origin);
}

static bool audit_sync(struct audit *audit, const struct insn *sync)
{
    const struct device *device = audit->lowering->device;
    unsigned columns = MIN((unsigned)sync->sync.first.col + sync->sync.columns, device->columns);
    unsigned rows = MIN((unsigned)sync->sync.first.row + sync->sync.rows, device->rows);
    for (unsigned col = sync->sync.first.col; col < columns; col++)
        for (unsigned row = sync->sync.first.row; row < rows; row++) {
            struct dma_channel channel = {
                {(uint8_t)col, (uint8_t)row}, sync->sync.direction, sync->sync.channel};
            if (channel_exists(device, channel) && !audit_wait(audit, channel, sync->origin))
                return false;
        }
    return true;
}

static void audit_merge_sync(struct audit *audit, const struct insn *sync)
{
    for (size_t i = 0; i < tile_slots(audit->lowering->device); i++)
        for (unsigned slot = 0; audit->tiles[i] && slot < TILE_CHANNELS; slot++)
            doubt_tokens(&audit->tiles[i]->channels[slot], sync->origin);
}

static bool audit_write(struct audit *audit, const struct insn *insn,
                        const struct channel_write *write)
{
    enum reg_kind kind = write->reg.kind;
    if (kind != REG_BD && kind != REG_QUEUE && kind != REG_CONTROL)
        return true;
    struct audit_tile *tile = audit_tile(audit, write->tile);
    if (kind == REG_BD)
        return audit_bd_write(audit, tile, insn, write);
    unsigned slot = write->reg.direction * MAX_CHANNELS + write->reg.index;
    if (kind == REG_QUEUE)
        return audit_push(audit, tile, slot, write->value, insn->origin);
    if (write->stores.mask & tile->spec->control_out_of_order)
        tile->channels[slot].out_of_order = write->value & tile->spec->control_out_of_order;
    if (write->value & write->stores.mask & tile->spec->control_reset &&
        tile->spec->kind != TILE_SHIM)
        stop_channel(&tile->channels[slot], insn->origin);
    return true;
}

bool audit_insn(struct audit *audit, const struct insn *insn)
{
    const struct device *device = audit->lowering->device;
    struct dma_channel channel;
    switch (insn->op) {
    case OP_SYNC:
        audit->waits++;
        return audit_sync(audit, insn);
    case OP_MERGE_SYNC:
        audit->waits++;
        audit_merge_sync(audit, insn);
        return true;
    case OP_MASK_POLL:
        audit->waits += insn->insertion == FROM_SOURCE;
        if (poll_channel(device, insn, &channel))
            audit_poll(audit, channel, insn);
        return true;
    case OP_LOAD_PDI:
        audit_load(audit, insn);
        return true;
    default:
        FOR_WRITES (write, device, insn)
            if (!audit_write(audit, insn, &write))
                return false;
        return true;
    }
}

/* A token that outlives its dispatch makes a wait in the next return early. The newest tokens are
 * the ones left over, so their pushes can do without. */
static bool withhold_spare_tokens(struct audit *audit, const struct audit_tile *tile, unsigned slot)
{
    struct lowering *lowering = audit->lowering;
    const struct audit_channel *channel = &tile->channels[slot];
    size_t sure = channel->tokens.count - channel->sure_tokens;
    size_t first = lowering->sequence->options.redispatched ? channel->tokens_taken : sure;
    for (size_t i = first; channel->waited_on && i < channel->tokens.count; i++) {
        struct step *step = channel->tokens.items[i].step;
        if (i < sure || step->kind == STEP_RAW)
            return refuse_design(
                lowering->findings, step->origin,
                "this token may outlive the dispatch, and make a wait on %s in the next return "
                "early",
                channel_text(lowering->device, slot_channel(tile->tile, slot)).text);
        step->token = false;
        *VEC_ADD(lowering->arena, audit->silenced) = step;
    }
    return true;
}

static void report_withheld_tokens(const struct audit *audit)
{
    struct finding *warning = NULL;
    const struct step *first = NULL;
    VEC_FOR (step, audit->silenced) {
        if (warning && channel_equal((*step)->channel, first->channel)) {
            warning->repeats++;
            continue;
        }
        first = *step;
        warning = channel_warning(
            audit->lowering->sequence, COMPILE_WITHHELD_TOKEN, first->channel, first->origin,
            "no wait takes this push's token, which would make a wait on %s in the next dispatch "
            "return early; the push is made without one",
            channel_text(audit->lowering->device, first->channel).text);
        warning->hint = in_words_of(
            warning->origin, "add the missing wait, or do not ask for this token",
            "add the missing dma_wait or dma_await_task, or drop its issue_token=True", NULL);
    }
}

/* Inputs are seldom awaited: a later wait for the output implies that they are over. That is
 * taken on trust unless the user asks for several dispatches. */
static struct leftover find_leftover(const struct audit *audit, const struct audit_tile *tile,
                                     unsigned slot)
{
    const struct audit_channel *channel = &tile->channels[slot];
    bool trusted =
        channel->waits_at_push < audit->waits && !audit->lowering->sequence->options.redispatched;
    struct leftover leftover = {.endless = channel->endless, .origin = channel->last_push};
    if (!trusted && !channel->drains_trace && channel->last_use)
        for (unsigned id = 0; id < MAX_BDS; id++)
            if (channel->last_use[id] > channel->finished)
                leftover.bds |= bd_bit(id);
    return leftover;
}

/* True if it is news. */
static bool learn_leftover(struct audit *audit, const struct audit_tile *tile, unsigned slot)
{
    struct leftover found = find_leftover(audit, tile, slot);
    if (!found.bds)
        return false;
    struct leftover *known = &audit_constraints(audit, tile->tile)->leftovers[slot];
    bool news = found.bds & ~known->bds;
    found.bds |= known->bds;
    *known = found;
    return news;
}

enum audit_result audit_finish(struct audit *audit, bool is_whole)
{
    /* After a clash the walk is void, and so is whatever then stopped it. */
    if (!is_whole && (!audit->clash || audit->walks == MAX_WALKS))
        return AUDIT_REFUSED;
    struct lowering *lowering = audit->lowering;
    size_t silenced = audit->silenced.count;
    bool again = audit->clash;
    for (size_t i = 0; is_whole && i < tile_slots(lowering->device); i++)
        for (unsigned slot = 0; audit->tiles[i] && slot < TILE_CHANNELS; slot++) {
            if (!withhold_spare_tokens(audit, audit->tiles[i], slot))
                return AUDIT_REFUSED;
            again |= !audit->clash && learn_leftover(audit, audit->tiles[i], slot);
        }
    if (!again && audit->silenced.count == silenced) {
        report_withheld_tokens(audit);
        return AUDIT_PASSED;
    }
    if (audit->walks == MAX_WALKS) {
        refuse_design(lowering->findings, audit->clash,
                      "no choice of ids was found that keeps the tasks clear of the BDs that "
                      "copies and raw instructions use; pin the tasks' ids");
        return AUDIT_REFUSED;
    }
    begin_walk(audit);
    return AUDIT_AGAIN;
}
