/* The audit of BDs: who wrote each, and who may still run it. */
#include "alloc/sequence/audit_state.h"
#include "model/iron_words.h"

static bool bd_in_flight(struct audit_tile *tile, unsigned id)
{
    struct audit_bd *bd = &tile->bds[id];
    for (unsigned users = bd->users; users; users &= users - 1) {
        int slot = __builtin_ctz(users);
        if (tile->channels[slot].last_use[id] <= tile->channels[slot].finished)
            bd->users &= (uint16_t) ~(1U << slot);
    }
    return bd->users;
}

void audit_free(struct audit *audit, uint32_t task)
{
    audit->freed[task] = true;
}

static bool starts_later(const struct audit *audit, uint32_t task)
{
    return task != NO_TASK && task_at(audit->lowering, task)->last_start > audit->lowering->now;
}

static bool is_needed(struct audit *audit, struct audit_tile *tile, unsigned id, uint32_t excused)
{
    const struct audit_bd *bd = &tile->bds[id];
    if (starts_later(audit, bd->task))
        return true;
    bool vouched_for = excused != NO_TASK && bd->task == excused && !bd->raw_pushed;
    return !vouched_for && bd_in_flight(tile, id);
}

uint32_t audit_bd_owner(struct audit *audit, struct tile at, unsigned id, bool *is_over)
{
    struct audit_tile *tile = audit_tile(audit, at);
    *is_over = !is_needed(audit, tile, id, NO_TASK);
    return tile->bds[id].task;
}

bool audit_allows(struct audit *audit, uint32_t task, unsigned id, uint32_t excused)
{
    struct lowering *lowering = audit->lowering;
    struct audit_tile *tile = audit_tile(audit, task_at(lowering, task)->channel.tile);
    const struct tile_constraints *constraints =
        audit->constraints[tile_slot(lowering->device, tile->tile)];
    bd_ids barred =
        tile->static_bds | audit->avoided[task] | (constraints ? constraints->reserved : 0);
    if (!(barred & bd_bit(id)) && !is_needed(audit, tile, id, excused))
        return true;
    if (audit->passed_over & bd_bit(id))
        return false;
    audit->passed_over |= bd_bit(id);
    EXPLAIN(lowering, task_at(lowering, task)->origin, "%s passes over BD %u: %s",
            task_text(task_at(lowering, task)).text, id,
            barred & bd_bit(id) ? "a copy, a raw instruction or a static program needs it"
                                : "an earlier transfer may still need it");
    return false;
}

/* Whether the sequence has waited for something since each push that may still run the BD. */
static bool waited_since_use(const struct audit *audit, const struct audit_tile *tile, unsigned id)
{
    for (unsigned users = tile->bds[id].users; users; users &= users - 1)
        if (tile->channels[__builtin_ctz(users)].waits_at_push == audit->waits)
            return false;
    return true;
}

/* The user chose the id, so no other will do. A wait on another channel may well imply that the
 * old transfer is over, which earns a warning; with no wait at all, it is an error. */
static bool report_overwrite(struct audit *audit, struct audit_tile *tile, unsigned id,
                             const struct origin *origin)
{
    struct lowering *lowering = audit->lowering;
    const struct audit_bd *bd = &tile->bds[id];
    struct dma_channel user = starts_later(audit, bd->task)
                                  ? task_at(lowering, bd->task)->channel
                                  : slot_channel(tile->tile, (unsigned)__builtin_ctz(bd->users));
    bool plausible = !starts_later(audit, bd->task) && waited_since_use(audit, tile, id);
    struct finding *finding =
        channel_warning(lowering->sequence, COMPILE_BD_REUSE, user, origin,
                        "this rewrites BD %u of %s, but an earlier transfer may still need it", id,
                        tile_text(lowering->device, tile->tile).text);
    finding->severity = plausible ? SEVERITY_WARNING : SEVERITY_ERROR;
    finding_note(lowering->findings, finding, bd->origin, "that transfer is described here");
    finding->hint = in_words_of(finding->origin, "wait for that transfer first, or use another id",
                                "call dma_wait for that transfer first, or use another bd_id",
                                "give that transfer wait=True");
    if (plausible && current_step(lowering)->kind != STEP_RAW)
        lowering->reuses[id] = finding;
    return plausible;
}

bool audit_pinned(struct audit *audit, struct tile at, const struct task_bd *bd, uint32_t excused)
{
    struct audit_tile *tile = audit_tile(audit, at);
    return !is_needed(audit, tile, bd->id, excused) ||
           report_overwrite(audit, tile, bd->id, bd->origin);
}

/* Every task alive now should keep clear of this id, should its own ids move in the next walk. */
static void mark_avoided(struct audit *audit, struct audit_tile *tile, unsigned id)
{
    for (unsigned other = 0; other < tile->spec->bds; other++) {
        uint32_t task = tile->bds[other].task;
        if (task != NO_TASK && !audit->freed[task] && is_needed(audit, tile, other, NO_TASK))
            audit->avoided[task] |= bd_bit(id);
    }
}

/* A write of part of a BD that is not running is the user's way of adjusting a task. */
static bool raw_write(struct audit *audit, struct audit_tile *tile, unsigned id, bool whole,
                      const struct origin *origin)
{
    struct audit_bd *bd = &tile->bds[id];
    if (whole) {
        mark_avoided(audit, tile, id);
        bd->raw_written = true;
    }
    if (bd->task != NO_TASK && !audit->freed[bd->task] &&
        (bd_in_flight(tile, id) || (whole && starts_later(audit, bd->task)))) {
        if (!is_pinned(task_at(audit->lowering, bd->task), id)) {
            audit->avoided[bd->task] |= bd_bit(id);
            audit->clash = origin;
            return true; /* this walk is void, so the task stays recorded for the rest of it */
        }
        if (whole && !report_overwrite(audit, tile, id, origin))
            return false;
    }
    if (whole)
        *bd = (struct audit_bd){.task = NO_TASK, .raw_written = true, .origin = origin};
    return true;
}

static bool catch_up_on_bd(struct audit *audit, struct audit_tile *tile, unsigned id,
                           const struct origin *origin)
{
    const struct tile_constraints *constraints =
        audit->constraints[tile_slot(audit->lowering->device, tile->tile)];
    return !constraints || ALL_BELOW(slot, TILE_CHANNELS,
                                     !(constraints->leftovers[slot].bds & bd_bit(id)) ||
                                         catch_up(audit, tile, slot, REG_BD, origin));
}

static bool begin_write(struct audit *audit, struct audit_tile *tile, const struct insn *insn,
                        const struct channel_write *write)
{
    unsigned id = write->reg.index;
    const struct step *step = current_step(audit->lowering);
    if (!catch_up_on_bd(audit, tile, id, insn->origin))
        return false;
    bool whole = write->stores.count == tile->spec->bd_words;
    if (step->kind == STEP_RAW || (step->kind == STEP_COPY && whole))
        return raw_write(audit, tile, id, whole, insn->origin);
    audit->passed_over = 0;
    if (whole)
        tile->bds[id] = (struct audit_bd){
            .task = step->task, .raw_written = tile->bds[id].raw_written, .origin = insn->origin};
    return true;
}

bool audit_bd_write(struct audit *audit, struct audit_tile *tile, const struct insn *insn,
                    const struct channel_write *write)
{
    unsigned id = write->reg.index;
    if (!begin_write(audit, tile, insn, write))
        return false;
    bool linked = bd_get(tile->spec, tile->words[id], BD_USE_NEXT);
    bd_store(tile->spec, tile->words[id], write->reg.word, write->stores);
    if (linked && !bd_get(tile->spec, tile->words[id], BD_USE_NEXT))
        for (unsigned slot = 0; slot < TILE_CHANNELS; slot++)
            if (tile->channels[slot].endless & bd_bit(id))
                tile->channels[slot].endless = 0; /* the loop has been cut */
    if (tile->spec->bd[BD_PACKET].word - write->reg.word < write->stores.count &&
        write->stores.mask == UINT32_MAX)
        tile->bds[id].has_header = bd_get(tile->spec, tile->words[id], BD_PACKET);
    return true;
}
