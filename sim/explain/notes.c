#include "sim/explain/notes.h"

enum { MOST_NOTES = 3 }; /* of one sort; a fourth would only repeat the pattern */

static const struct insn *last_write(const struct machine *machine, size_t end, uint32_t address)
{
    return insn_last_write(&machine->program->sequence, end, address);
}

static void note_uses(const struct story *story, const struct lock *lock, bool unusual)
{
    const struct image *image = story->machine->image;
    unsigned shown = 0;
    for (size_t i = 0; image && i < image->lock_uses.count && shown < MOST_NOTES; i++) {
        const struct lock_use *use = &image->lock_uses.items[i];
        bool is_wanted = unusual ? use->exact || use->value != 1 : use->releases;
        if (use->lock != lock->id || !is_wanted || points_at(story, use->origin))
            continue;
        shown++;
        NOTE(story, use->origin,
             use->releases ? "this adds %d to %s"
             : use->exact  ? "this waits for exactly %d in %s, and takes nothing from it"
                           : "this takes %d from %s",
             use->value, name_lock(story, lock->id));
    }
}

void note_lock(const struct story *story, const struct lock *lock)
{
    const struct machine *machine = story->machine;
    if (!lock || lock_tile(lock->id).row >= NPU_MAX_ROWS)
        return;
    const struct named_lock *named = image_lock(machine->image, lock->id);
    if (!named || (named->is_declared && !points_at(story, named->origin)))
        NOTE(story, named ? named->origin : NULL, "%s starts at %d", name_lock(story, lock->id),
             lock_initial_value(machine, lock));
    note_uses(story, lock, true);
    const struct insn *set =
        last_write(machine, machine->controller.pc, lock_address(machine, lock->id));
    if (set && set->op == OP_WRITE && !points_at(story, set->origin))
        NOTE(story, set->origin, "the sequence sets %s to %u here, whatever it held",
             name_lock(story, lock->id),
             field_get(address_spec(machine->program->device, set->address)->lock_value,
                       set->value));
}

void note_releases(const struct story *story, const struct lock *lock)
{
    note_uses(story, lock, false);
}

void note_bd(const struct story *story, const struct channel *channel)
{
    const struct machine *machine = story->machine;
    const struct tile_state *tile = channel->tile;
    uint64_t chain = chain_from(channel, channel->task.bd).bds & tile->bds_written;
    for (unsigned bd = 0; bd < tile->spec->bds; bd++) {
        const uint32_t *words = tile->bds[bd];
        bool leads_on = (chain >> bd & 1) && channel->bd != channel->task.bd &&
                        bd_get(tile->spec, words, BD_USE_NEXT) &&
                        bd_get(tile->spec, words, BD_NEXT) == channel->bd;
        if (bd != channel->bd && !leads_on)
            continue;
        const struct insn *write =
            last_write(machine, machine->controller.pc,
                       reg_address(machine->program->device, tile->at,
                                   (struct reg){.kind = REG_BD, .index = bd}));
        if (write && write->origin != story->finding->origin && !points_at(story, write->origin))
            NOTE(story, write->origin,
                 leads_on ? "BD %u, written here, chains to it" : "BD %u is written here", bd);
    }
}

void note_ending(const struct story *story, const struct task *task)
{
    const struct machine *machine = story->machine;
    const struct insn *insns = machine->program->sequence.items;
    size_t end = machine->controller.pc;
    if (end < machine->program->sequence.count && insns[end].op == OP_LOAD_PDI)
        NOTE(story, insns[end].origin, "this load resets the array, and waits for nothing");
    while (end > task->insn && insns[end - 1].op != OP_SYNC)
        end--;
    if (end > task->insn)
        NOTE(story, insns[end - 1].origin,
             "the last wait is here, and can return before this drain is over");
}

void note_pause(const struct story *story, const struct actor *actor)
{
    const struct machine *machine = story->machine;
    const struct channel *channel = as_channel(actor);
    if (actor->kind != ACTOR_CHANNEL && actor->kind != ACTOR_CORE)
        return;
    struct reg reg = actor->kind == ACTOR_CORE
                         ? (struct reg){.kind = REG_CORE_CONTROL}
                         : (struct reg){REG_CONTROL, channel->sends, channel->number, 0};
    uint32_t address = reg_address(machine->program->device, actor_tile(actor->id), reg);
    uint32_t modes = actor->kind == ACTOR_CORE ? UINT32_MAX : control_modes(channel->tile->spec);
    for (size_t i = machine->controller.pc; i-- > 0;) {
        const struct insn *insn = &machine->program->sequence.items[i];
        if (insn->address == address &&
            (insn->op == OP_WRITE || (insn->op == OP_MASK_WRITE && insn->mask & modes))) {
            NOTE(story, insn->origin, "this write to its control register stops it");
            return;
        }
    }
}

static bool is_pdi_load(const struct machine *machine, const struct origin *origin)
{
    return VEC_ANY(insn, machine->program->sequence,
                   insn->op == OP_LOAD_PDI && insn->origin == origin);
}

static void note_reset(const struct story *story, const struct channel *channel)
{
    if (channel->killed && !is_pdi_load(story->machine, channel->killed_at) &&
        !points_at(story, channel->killed_at))
        NOTE(story, channel->killed_at, "this resets %s, which drops whatever it was moving",
             name_actor(story, &channel->actor));
}

static bool hands_over(const struct machine *machine, const struct actor *from,
                       const struct actor *to, const struct lock *lock)
{
    if (!lock || lock->taker != to)
        return false;
    if (from->kind == ACTOR_CONTROLLER)
        return last_write(machine, machine->program->sequence.count,
                          lock_address(machine, lock->id));
    return core_surely(actor_core(from), CORE_EVER_RELEASES, lock->id);
}

void note_guards(const struct story *story, const struct actor *a, const struct actor *b)
{
    const struct machine *machine = story->machine;
    const struct actor *sides[] = {a, b};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        const struct channel *channel = as_channel(sides[i]);
        if (sides[i]->kind != ACTOR_CHANNEL || !channel->transfer)
            continue;
        if (channel->task.from_sequence && channel->task.origin != story->finding->origin &&
            !points_at(story, channel->task.origin))
            NOTE(story, channel->task.origin, "the latest task of %s is started here",
                 name_briefly(story, sides[i]));
        note_lock(story, channel->transfer->acquire);
        note_lock(story, channel->transfer->release);
        note_reset(story, channel);
    }
    if (a->kind == ACTOR_CHANNEL || b->kind == ACTOR_CHANNEL || !machine->image)
        return;
    VEC_FOR (named, machine->image->locks) {
        const struct lock *lock = machine_lock(machine, named->lock);
        if (hands_over(machine, a, b, lock) || hands_over(machine, b, a, lock))
            note_lock(story, lock);
    }
}

static void note_parameters(const struct story *story, const struct processor *processor)
{
    const struct machine *machine = story->machine;
    const struct insn_list *sequence = &machine->program->sequence;
    struct tile tile = actor_tile(processor->actor.id);
    uint32_t shown[MOST_NOTES] = {0};
    unsigned count = 0;
    for (size_t i = machine->controller.pc; i-- > 0 && count < MOST_NOTES;) {
        const struct insn *insn = &sequence->items[i];
        uint32_t offset = address_offset(insn->address);
        bool is_new = insn->op == OP_WRITE && tile_equal(address_tile(insn->address), tile) &&
                      core_surely(processor->core, CORE_STEERED_BY, insn->address);
        if (!is_new || ANY_BELOW(k, count, shown[k] == offset))
            continue;
        shown[count++] = offset;
        NOTE(story, insn->origin, "the sequence writes %u here, among the parameters that steer %s",
             insn->value, name_actor(story, &processor->actor));
    }
}

static bool is_static(const struct actor *actor)
{
    return actor_transfer(actor) && !as_channel(actor)->task.from_sequence;
}

void note_oddities(const struct story *story, const struct actor *actor, const struct actor *next)
{
    if (actor_core(actor))
        note_parameters(story, as_processor(actor));
    if (actor->kind != ACTOR_CHANNEL)
        return;
    const struct channel *channel = as_channel(actor);
    note_reset(story, channel);
    const struct direct_flow *flow = channel->sends ? NULL : flow_of(story->machine, channel);
    if (flow && flow->keeps_header && !channel->out_of_order)
        NOTE(story, flow->origin,
             "this flow keeps its header, so %s gets one more word with each packet",
             name_briefly(story, actor));
    if (!is_static(actor) || !is_static(next) || actor->phase != PHASE_MOVE ||
        as_channel(next)->sends == channel->sends)
        return;
    const struct channel *sender = channel->sends ? channel : as_channel(next),
                         *receiver = channel->sends ? as_channel(next) : channel;
    uint32_t sent = sender->transfer->length - sender->transfer->has_header;
    if (sent == receiver->transfer->length || receiver->tap.ends_at_last)
        return;
    NOTE(story, sender->transfer->origin, "%s sends %s at a time",
         name_actor(story, &sender->actor), name_count(story, sent, "word"));
    NOTE(story, receiver->transfer->origin, "but %s takes %u at a time",
         name_actor(story, &receiver->actor), receiver->transfer->length);
}

void note_untaken_token(const struct story *story)
{
    FOR_EACH_CHANNEL (channel, story->machine) {
        if (channel->last_taken.sync || !channel->task.token)
            continue;
        NOTE(story, channel->task.origin,
             "the task started here, on %s, does issue a token, which no wait has taken",
             name_actor(story, &channel->actor));
        return;
    }
}

const char *blame_shared_locks(const struct story *story, bool of_fifo)
{
    story->finding->is_explained = true;
    return of_fifo ? "the parts of this join or split share one pair of locks, as older compilers "
                     "lowered it, so one part can use another's turn; rebuild with a newer "
                     "mlir-aie, which gives each its own"
                   : "give each of those channels a pair of locks of its own";
}
