#include "sim/check/leads.h"

enum { MOST_LEADS = 3 };

bool finding_points_at(const struct finding *finding, const struct origin *origin)
{
    VEC_FOR (note, finding->notes)
        if (note->origin == origin)
            return true;
    return !origin;
}

static const struct insn *last_write(const struct machine *machine, size_t end, uint32_t address)
{
    return insn_last_write(&machine->program->sequence, end, address);
}

uint32_t lock_address(const struct machine *machine, const struct lock *lock)
{
    return reg_address(machine->program->device, lock_tile(lock->id),
                       (struct reg){.kind = REG_LOCK, .index = lock_index(lock->id)});
}

int lock_initial_value(const struct machine *machine, const struct lock *lock)
{
    uint32_t address = lock_address(machine, lock), value = 0;
    if (machine->image)
        VEC_FOR (insn, machine->image->config)
            if (insn->address == address && insn->op != OP_BLOCK_WRITE)
                value = insn->value;
    return (int)field_get(LOCK_VALUE, value);
}

static void note_uses(struct checker *checker, struct finding *finding, const struct lock *lock,
                      bool unusual)
{
    const struct image *image = checker->machine->image;
    unsigned shown = 0;
    for (size_t i = 0; image && i < image->lock_uses.count && shown < MOST_LEADS; i++) {
        const struct lock_use *use = &image->lock_uses.items[i];
        bool is_wanted = unusual ? use->exact || use->value != 1 : use->releases;
        if (use->lock != lock->id || !is_wanted || finding_points_at(finding, use->origin))
            continue;
        shown++;
        NOTE(checker, finding, use->origin,
             use->releases ? "this adds %d to %s"
             : use->exact  ? "this waits for exactly %d in %s, and takes nothing from it"
                           : "this takes %d from %s",
             use->value, name_lock(checker, lock));
    }
}

void lead_to_lock(struct checker *checker, struct finding *finding, const struct lock *lock)
{
    const struct machine *machine = checker->machine;
    if (!lock || lock_tile(lock->id).row >= NPU_ROWS)
        return;
    const struct named_lock *named = image_lock(machine->image, lock->id);
    if (!named || (named->is_declared && !finding_points_at(finding, named->origin)))
        NOTE(checker, finding, named ? named->origin : NULL, "%s starts at %d",
             name_lock(checker, lock), lock_initial_value(machine, lock));
    note_uses(checker, finding, lock, true);
    const struct insn *set =
        last_write(machine, machine->controller.pc, lock_address(machine, lock));
    if (set && set->op == OP_WRITE && !finding_points_at(finding, set->origin))
        NOTE(checker, finding, set->origin, "the sequence sets %s to %u here, whatever it held",
             name_lock(checker, lock), field_get(LOCK_VALUE, set->value));
}

void lead_to_releases(struct checker *checker, struct finding *finding, const struct lock *lock)
{
    note_uses(checker, finding, lock, false);
}

void lead_to_bd(struct checker *checker, struct finding *finding, const struct channel *channel)
{
    const struct machine *machine = checker->machine;
    const struct tile_state *tile = channel->tile;
    uint64_t chain = chain_from(channel, channel->task.bd).bds & tile->bds_written;
    for (unsigned bd = 0; bd < tile_specs[tile->kind].bds; bd++) {
        const uint32_t *words = tile->bds[bd];
        bool leads_on = (chain >> bd & 1) && channel->bd != channel->task.bd &&
                        bd_get(tile->kind, words, BD_USE_NEXT) &&
                        bd_get(tile->kind, words, BD_NEXT) == channel->bd;
        if (bd != channel->bd && !leads_on)
            continue;
        const struct insn *write =
            last_write(machine, machine->controller.pc,
                       reg_address(machine->program->device, tile->at,
                                   (struct reg){.kind = REG_BD, .index = bd}));
        if (write && write->origin != finding->origin && !finding_points_at(finding, write->origin))
            NOTE(checker, finding, write->origin,
                 leads_on ? "BD %u, written here, chains to it" : "BD %u is written here", bd);
    }
}

void lead_to_earlier_task(struct checker *checker, struct finding *finding,
                          const struct channel *channel)
{
    const struct machine *machine = checker->machine;
    const struct task *task = &channel->task;
    const struct insn *push =
        last_write(machine, task->from_sequence ? task->insn : 0,
                   reg_address(machine->program->device, channel->tile->at,
                               (struct reg){REG_QUEUE, channel->sends, channel->number, 0}));
    if (push && task->words_before)
        NOTE(checker, finding, push->origin,
             "before it, the channel has moved %s; the task ahead of it is started here",
             name_count(checker, task->words_before, "word"));
}

void lead_to_ending(struct checker *checker, struct finding *finding, const struct task *task)
{
    const struct machine *machine = checker->machine;
    const struct insn *insns = machine->program->sequence.items;
    size_t end = machine->controller.pc;
    if (end < machine->program->sequence.count && insns[end].op == OP_LOAD_PDI)
        NOTE(checker, finding, insns[end].origin,
             "this load resets the array, and waits for nothing");
    while (end > task->insn && insns[end - 1].op != OP_SYNC)
        end--;
    if (end > task->insn)
        NOTE(checker, finding, insns[end - 1].origin,
             "the last wait is here, and can return before this drain is over");
}

void lead_to_pause(struct checker *checker, struct finding *finding, struct actor *actor)
{
    const struct machine *machine = checker->machine;
    const struct channel *channel = as_channel(actor);
    if (actor->kind != ACTOR_CHANNEL && actor->kind != ACTOR_CORE)
        return;
    struct reg reg = actor->kind == ACTOR_CORE
                         ? (struct reg){.kind = REG_CORE_CONTROL}
                         : (struct reg){REG_CONTROL, channel->sends, channel->number, 0};
    uint32_t address = reg_address(machine->program->device, actor_tile(actor->id), reg);
    for (size_t i = machine->controller.pc; i-- > 0;) {
        const struct insn *insn = &machine->program->sequence.items[i];
        if (insn->address == address &&
            (insn->op == OP_WRITE ||
             (insn->op == OP_MASK_WRITE && (insn->mask & ~CONTROL_CONTROLLER_ID)))) {
            NOTE(checker, finding, insn->origin, "this write to its control register stops it");
            return;
        }
    }
}

void lead_to_skipped_load(struct checker *checker, struct finding *finding)
{
    const struct machine *machine = checker->machine;
    const struct insn *first = NULL;
    VEC_FOR (insn, machine->program->sequence) {
        if (insn->op != OP_LOAD_PDI)
            continue;
        if (first && insn->value != first->value)
            return;
        first = first ? first : insn;
    }
    if (first && machine->controller.dispatch)
        NOTE(checker, finding, first->origin,
             "this load does not restart it: the firmware skips a PDI that is already loaded");
}

static bool is_pdi_load(const struct machine *machine, const struct origin *origin)
{
    VEC_FOR (insn, machine->program->sequence)
        if (insn->op == OP_LOAD_PDI && insn->origin == origin)
            return true;
    return false;
}

static void lead_to_reset(struct checker *checker, struct finding *finding, struct channel *channel)
{
    if (channel->killed && !is_pdi_load(checker->machine, channel->killed_at) &&
        !finding_points_at(finding, channel->killed_at))
        NOTE(checker, finding, channel->killed_at,
             "this resets %s, which drops whatever it was moving",
             name_actor(checker, &channel->actor));
}

static bool hands_over(const struct machine *machine, struct actor *from, const struct actor *to,
                       const struct lock *lock)
{
    if (lock->taker != to)
        return false;
    if (from->kind == ACTOR_CONTROLLER)
        return last_write(machine, machine->program->sequence.count, lock_address(machine, lock));
    return from->kind == ACTOR_CORE && as_processor(from)->core &&
           core_ever_releases(as_processor(from)->core, lock->id);
}

void lead_to_guards(struct checker *checker, struct finding *finding, struct actor *a,
                    struct actor *b)
{
    struct machine *machine = checker->machine;
    struct actor *sides[] = {a, b};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        struct channel *channel = as_channel(sides[i]);
        if (sides[i]->kind != ACTOR_CHANNEL || !channel->transfer)
            continue;
        if (channel->task.from_sequence && channel->task.origin != finding->origin &&
            !finding_points_at(finding, channel->task.origin))
            NOTE(checker, finding, channel->task.origin, "the latest task of %s is started here",
                 name_briefly(checker, sides[i]));
        lead_to_lock(checker, finding, channel->transfer->acquire);
        lead_to_lock(checker, finding, channel->transfer->release);
        lead_to_reset(checker, finding, channel);
    }
    if (a->kind == ACTOR_CHANNEL || b->kind == ACTOR_CHANNEL || !machine->image)
        return;
    VEC_FOR (named, machine->image->locks) {
        const struct lock *lock = machine_lock(machine, named->lock);
        if (hands_over(machine, a, b, lock) || hands_over(machine, b, a, lock))
            lead_to_lock(checker, finding, lock);
    }
}

static bool flow_serves(const struct direct_flow *flow, const struct channel *channel)
{
    const struct flow_end *end = channel->sends ? &flow->from : &flow->to;
    return tile_equal(end->tile, channel->tile->at) && end->port.bundle == BUNDLE_DMA &&
           end->port.channel == channel->number;
}

static const struct direct_flow *flow_of(const struct machine *machine,
                                         const struct channel *channel)
{
    if (machine->image)
        VEC_FOR (flow, machine->image->flows)
            if (flow_serves(flow, channel))
                return flow;
    return NULL;
}

static bool is_routed(const struct machine *machine, const struct channel *channel)
{
    return channel->sends ? channel->net.taps.count > 0 : channel->tap.net != &machine->no_net;
}

static bool is_loose(const struct machine *machine, const struct channel *channel)
{
    return is_routed(machine, channel) != (channel->tasks_begun > 0);
}

static void note_loose_end(struct checker *checker, struct finding *finding,
                           const struct channel *channel)
{
    const struct direct_flow *flow = flow_of(checker->machine, channel);
    const char *name = name_actor(checker, &channel->actor);
    const struct named_channel *named = image_channel(checker->machine->image, channel->actor.id);
    if (channel->tasks_begun)
        NOTE(checker, finding, channel->task.origin, "%s is started here, but has no flow", name);
    else if (flow)
        NOTE(checker, finding, flow->origin, "%s has this flow, but is never started", name);
    if (named && !finding_points_at(finding, named->origin))
        NOTE(checker, finding, named->origin, "@%s is given its channel here", named->name);
}

void lead_to_loose_ends(struct checker *checker, struct finding *finding, struct channel *channel)
{
    const struct machine *machine = checker->machine;
    struct channel *sibling = NULL, *partner = NULL;
    VEC_FOR (actor, machine->actors) {
        struct channel *other = as_channel(*actor);
        if ((*actor)->kind != ACTOR_CHANNEL || !is_loose(machine, other))
            continue;
        bool lacks_the_same = !other->tasks_begun == !channel->tasks_begun;
        if (other->tile == channel->tile && other->sends == channel->sends && !lacks_the_same)
            sibling = other;
        else if (other->sends != channel->sends && other->tasks_begun && lacks_the_same)
            partner = other;
    }
    note_loose_end(checker, finding, channel);
    if (sibling || partner)
        note_loose_end(checker, finding, sibling ? sibling : partner);
    if (sibling)
        finding->hint = "let the flow and the DMA name the same channel";
    else if (partner)
        finding->hint = "join the two with a flow";
    else if (!channel->tasks_begun)
        lead_to_odd_task(checker, finding, channel);
}

void lead_to_packet_flows(struct checker *checker, struct finding *finding, struct actor *source)
{
    const struct channel *channel = as_channel(source);
    const struct image *image = checker->machine->image;
    if (source->kind != ACTOR_CHANNEL)
        return;
    const struct origin *bd = channel->transfer ? channel->transfer->origin : NULL;
    if (!finding_points_at(finding, bd))
        NOTE(checker, finding, bd, "its BD is written here");
    unsigned shown = 0;
    for (size_t i = 0; image && i < image->flows.count && shown < MOST_LEADS; i++) {
        const struct direct_flow *flow = &image->flows.items[i];
        if (!flow->is_packet || !flow_serves(flow, channel) ||
            finding_points_at(finding, flow->origin))
            continue;
        shown++;
        NOTE(checker, finding, flow->origin, "this flow from it carries id %u", flow->packet_id);
    }
}

static void lead_to_parameters(struct checker *checker, struct finding *finding,
                               const struct processor *processor)
{
    const struct machine *machine = checker->machine;
    const struct insn_list *sequence = &machine->program->sequence;
    struct tile tile = actor_tile(processor->actor.id);
    uint32_t shown[MOST_LEADS] = {0};
    unsigned count = 0;
    for (size_t i = machine->controller.pc; i-- > 0 && count < MOST_LEADS;) {
        const struct insn *insn = &sequence->items[i];
        uint32_t offset = address_offset(insn->address);
        bool is_new = insn->op == OP_WRITE && tile_equal(address_tile(insn->address), tile) &&
                      core_steered_by(processor->core, tile, offset);
        for (unsigned k = 0; k < count; k++)
            is_new &= shown[k] != offset;
        if (!is_new)
            continue;
        shown[count++] = offset;
        NOTE(checker, finding, insn->origin,
             "the sequence writes %u here, among the parameters that steer %s", insn->value,
             name_actor(checker, &processor->actor));
    }
}

static bool is_static(struct actor *actor)
{
    return actor && actor->kind == ACTOR_CHANNEL && as_channel(actor)->transfer &&
           !as_channel(actor)->task.from_sequence;
}

void lead_to_oddities(struct checker *checker, struct finding *finding, struct actor *actor,
                      struct actor *next)
{
    if (actor->kind == ACTOR_CORE && as_processor(actor)->core)
        lead_to_parameters(checker, finding, as_processor(actor));
    if (actor->kind != ACTOR_CHANNEL)
        return;
    struct channel *channel = as_channel(actor);
    lead_to_reset(checker, finding, channel);
    const struct direct_flow *flow = channel->sends ? NULL : flow_of(checker->machine, channel);
    if (flow && flow->keeps_header && !(channel->control & CONTROL_OUT_OF_ORDER))
        NOTE(checker, finding, flow->origin,
             "this flow keeps its header, so %s gets one more word with each packet",
             name_briefly(checker, actor));
    if (!is_static(actor) || !is_static(next) || actor->phase != PHASE_MOVE ||
        as_channel(next)->sends == channel->sends)
        return;
    struct channel *sender = channel->sends ? channel : as_channel(next),
                   *receiver = channel->sends ? as_channel(next) : channel;
    uint32_t sent = sender->transfer->length - sender->transfer->has_header;
    if (sent == receiver->transfer->length || receiver->tap.ends_at_last)
        return;
    NOTE(checker, finding, sender->transfer->origin, "%s sends %s at a time",
         name_actor(checker, &sender->actor), name_count(checker, sent, "word"));
    NOTE(checker, finding, receiver->transfer->origin, "but %s takes %u at a time",
         name_actor(checker, &receiver->actor), receiver->transfer->length);
}

void lead_to_untaken_token(struct checker *checker, struct finding *finding)
{
    const struct machine *machine = checker->machine;
    VEC_FOR (actor, machine->actors) {
        const struct channel *channel = as_channel(*actor);
        if ((*actor)->kind != ACTOR_CHANNEL || channel->last_taken.sync || !channel->task.token)
            continue;
        NOTE(checker, finding, channel->task.origin,
             "the task started here, on %s, does issue a token, which no wait has taken",
             name_actor(checker, *actor));
        return;
    }
}
