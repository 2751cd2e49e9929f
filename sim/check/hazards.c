/* Writes that come too early: a push onto a full queue, and a BD rewritten under a task. */
#include "sim/check/checker.h"

bool rests_on_unknowns(const struct checker *checker, const struct task *task,
                       uint64_t waits_passed)
{
    /* With no wait since the push, nothing that the cores do can order the task before this. */
    bool waited = task->waits_before != waits_passed;
    return checker->machine->has_unknowns ? !checker->lazy || waited
                                          : checker->machine->kernels_linked && waited;
}

void note_unknowns(struct checker *checker, struct finding *finding)
{
    const struct machine *machine = checker->machine;
    if (machine->has_unknowns)
        NOTE(checker, finding, NULL,
             "whether that can happen depends on %s; give the design's MLIR to settle it",
             machine->image ? "what the cores do" : "what is at the far end of the channels");
    else
        NOTE(checker, finding, NULL,
             "external kernels that wait for each other on the cascade may rule that out");
}

struct hazard {
    struct channel *channel;
    struct task victim;
    ticks time;
    bool guess;     /* it may be an artefact of the stand-in for unknown cores */
    bool avoidable; /* the channel could have been out of the way in time */
};

static struct hazard hazard_on(const struct checker *checker, const struct actor *writer,
                               struct channel *channel, const struct task *victim)
{
    return (struct hazard){
        channel, *victim, writer->time,
        rests_on_unknowns(checker, victim, checker->machine->controller.waits_passed), false};
}

static bool can_drive(const struct checker *checker, const struct actor *writer,
                      const struct channel *channel)
{
    return checker->lazy && writer->kind == ACTOR_CONTROLLER &&
           chain_words_left(channel) != ENDLESS;
}

G_GNUC_PRINTF(6, 7)
static struct incident *report(struct checker *checker, enum finding_kind kind,
                               const struct hazard *hazard, enum severity severity,
                               bool some_timings, const char *format, ...)
{
    struct machine *machine = checker->machine;
    struct actor *actor = &hazard->channel->actor;
    if (hazard->guess && severity != SEVERITY_ERROR)
        return NULL;
    va_list args;
    va_start(args, format);
    struct incident *incident =
        checker_vreport(checker, kind, hazard->guess ? SEVERITY_UNDECIDED : severity, some_timings,
                        actor, machine->write_origin, format, args);
    va_end(args);
    checker->guessed |= hazard->guess && !hazard->avoidable;
    if (!incident)
        return NULL;
    incident->finding->cycle = to_cycles(hazard->time);
    suspect_wait(incident, hazard->channel, &hazard->victim);
    if (hazard->guess)
        note_unknowns(checker, incident->finding);
    else if (hazard->avoidable)
        incident->hold = (struct hold){actor->id, CONTROLLER, actor->steps - 1,
                                       machine->controller.actor.steps + 1};
    return incident;
}

static const char *pushed(const struct task *task)
{
    return task->from_sequence ? "started here" : "set up here";
}

/* Says what keeps a task from finishing, when only the controller could help it. */
static void note_obstacle(struct checker *checker, struct finding *finding, struct channel *channel)
{
    if (chain_words_left(channel) == ENDLESS)
        NOTE(checker, finding, channel->task.origin, "the running task loops for ever");
    else if (checker->lazy)
        NOTE(checker, finding, NULL,
             "%s cannot get that far before the sequence goes on, at any timing",
             name_briefly(checker, &channel->actor));
}

static void explain_push(struct checker *checker, struct incident *incident,
                         const struct hazard *hazard)
{
    struct finding *finding = incident->finding;
    NOTE(checker, finding, hazard->victim.origin,
         "the task %s %s, and later ones fill the queue's %d slots behind it",
         pushed(&hazard->victim), hazard->avoidable ? "may still be running" : "is still running",
         QUEUE_DEPTH);
    if (!hazard->avoidable && !hazard->guess)
        note_obstacle(checker, finding, hazard->channel);
    if (incident->marginal)
        NOTE(checker, finding, NULL,
             "a shim MM2S channel has been seen to hold a sixth task, but only five are promised");
    finding->hint = hazard->avoidable || !checker->lazy
                        ? "wait for an earlier task of this channel before the push, or let the "
                          "compiler poll for queue space"
                        : "start the transfers that drain this channel first, or merge its tasks "
                          "into fewer, longer ones";
}

static void check_push(struct checker *checker, struct actor *writer, struct channel *channel)
{
    const struct machine *machine = checker->machine;
    unsigned size = channel_queue_size(machine, channel);
    unsigned promised = machine->timing.shim_lookahead < 1 ? QUEUE_DEPTH : size;
    if (channel->queued < promised)
        return;
    struct hazard hazard = hazard_on(checker, writer, channel, &channel->task);
    while (channel->queued >= promised && can_drive(checker, writer, channel) &&
           lazy_force(checker->lazy, &channel->actor, ENDLESS))
        continue;
    hazard.avoidable = channel->queued < promised;
    bool dropped = channel->queued >= size;
    bool marginal = !dropped && size > promised;
    struct incident *incident = report(
        checker, FINDING_DROPPED_PUSH, &hazard,
        dropped || checker->lazy ? SEVERITY_ERROR : SEVERITY_WARNING, !dropped,
        "this push onto %s %s dropped: its queue %s full", name_actor(checker, &channel->actor),
        dropped && !hazard.guess ? "is" : "can be", dropped && !hazard.guess ? "is" : "may be");
    if (!incident)
        return;
    incident->marginal = marginal;
    explain_push(checker, incident, &hazard);
}

static bool changes_bd(const struct tile_state *tile, struct reg reg, uint32_t value)
{
    /* Writing the same iteration word again still rewinds a position that may have moved on. */
    bool rewinds = reg.word == bd_fields[BD_ITERATION_CURRENT].at[tile->kind].word &&
                   bd_get(tile->kind, tile->bds[reg.index], BD_ITERATION_WRAP);
    return tile->bds[reg.index][reg.word] != value || rewinds;
}

/* The words of one rewrite come one by one; only the first is judged. */
static bool is_new_reuse(struct checker *checker, const struct tile_state *tile, unsigned bd,
                         const struct task *task)
{
    bool is_new = checker->last_reuse.tile != tile || checker->last_reuse.bd != bd ||
                  checker->last_reuse.task != task->number;
    checker->last_reuse.tile = tile;
    checker->last_reuse.bd = bd;
    checker->last_reuse.task = task->number;
    return is_new;
}

static void report_pending_reuse(struct checker *checker, struct actor *writer,
                                 struct channel *channel, unsigned bd)
{
    const struct tile_state *tile = channel->tile;
    struct hazard hazard = hazard_on(checker, writer, channel, chain_needs(channel, bd));
    const struct origin *configured = hazard.victim.bd_origin;
    while (chain_needs(channel, bd) && can_drive(checker, writer, channel) &&
           lazy_force(checker->lazy, &channel->actor, ENDLESS))
        continue;
    hazard.avoidable = !chain_needs(channel, bd);
    struct incident *incident =
        report(checker, FINDING_BD_REUSE, &hazard, SEVERITY_ERROR, hazard.avoidable,
               "this rewrites BD %u of %s %u,%u while %s %s still to read it", bd,
               tile_specs[tile->kind].name, tile->at.col, tile->at.row,
               name_actor(checker, &channel->actor),
               hazard.avoidable || hazard.guess ? "may have" : "has");
    if (!incident)
        return;
    struct finding *finding = incident->finding;
    NOTE(checker, finding, hazard.victim.origin,
         "the task %s would run the new contents in place of its own", pushed(&hazard.victim));
    if (configured && configured != hazard.victim.origin)
        NOTE(checker, finding, configured, "its BD was written here");
    if (!hazard.avoidable && !hazard.guess)
        note_obstacle(checker, finding, channel);
    finding->hint = hazard.victim.from_sequence && (hazard.avoidable || !checker->lazy)
                        ? "wait for that task, or for one that needs its data, before its BD is "
                          "freed or used again"
                        : "give this transfer a BD of its own";
}

static void report_last_run_reuse(struct checker *checker, const struct actor *writer,
                                  struct channel *channel, unsigned bd)
{
    struct hazard hazard = hazard_on(checker, writer, channel, &channel->task);
    struct incident *incident =
        report(checker, FINDING_BD_REUSE, &hazard, SEVERITY_WARNING, false,
               "this rewrites BD %u while %s is running it for the last time", bd,
               name_actor(checker, &channel->actor));
    if (incident)
        NOTE(checker, incident->finding, channel->task.origin,
             "the task %s has already read it, and is not harmed", pushed(&channel->task));
}

static void check_bd_write(struct checker *checker, struct actor *writer, struct tile_state *tile,
                           unsigned bd)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(tile->channels); i++) {
        struct channel *channel = tile->channels[i];
        if (!channel || !channel_busy(channel))
            continue;
        const struct task *victim = chain_needs(channel, bd);
        if (victim && is_new_reuse(checker, tile, bd, victim))
            report_pending_reuse(checker, writer, channel, bd);
        else if (!victim && chain_is_loaded(channel) && channel->bd == bd &&
                 is_new_reuse(checker, tile, bd, &channel->task))
            report_last_run_reuse(checker, writer, channel, bd);
    }
}

void check_cut_off(struct checker *checker, const struct actor *actor, uint64_t step,
                   const char *why)
{
    checker->machine->irregular = why;
    if (checker->cut_off.actor == NO_ACTOR)
        checker->cut_off = (struct hold){actor->id, CONTROLLER, step,
                                         checker->machine->controller.actor.steps + 1};
}

/* A reset commutes with an actor's steps only if the actor has none left that others could see. */
static void check_at_rest(struct checker *checker, struct actor *actor)
{
    if (!checker->lazy || !actor)
        return;
    if (actor->phase == PHASE_LOAD)
        lazy_force(checker->lazy, actor, 1);
    bool ends = actor->kind == ACTOR_CORE && actor->phase == PHASE_ACT &&
                as_processor(actor)->action->kind == CORE_END;
    uint64_t step = actor->steps;
    if (!ends && lazy_force(checker->lazy, actor, 1))
        check_cut_off(checker, actor, step,
                      "a channel or core is reset or stopped while it can still move");
}

void check_write(void *context, struct actor *writer, struct tile_state *tile, struct reg reg,
                 uint32_t value)
{
    struct checker *checker = context;
    struct machine *machine = checker->machine;
    if (machine->configuring && reg.kind != REG_QUEUE)
        return;
    if (reg.kind == REG_COLUMN_RESET) {
        check_pdi_load(checker);
    } else if (reg.kind == REG_BD) {
        if (changes_bd(tile, reg, value))
            check_bd_write(checker, writer, tile, reg.index);
    } else if (reg.kind == REG_CORE_CONTROL) {
        if ((value & (CORE_ENABLE | CORE_RESET)) != CORE_ENABLE)
            check_at_rest(checker, (struct actor *)tile->processor);
    } else if (reg.kind != REG_LOCK) {
        struct channel *channel = machine_channel(machine, tile, reg.direction, reg.index);
        if (reg.kind == REG_QUEUE)
            check_push(checker, writer, channel);
        else if ((value ^ channel->control) & CONTROL_MODES)
            check_at_rest(checker, &channel->actor);
    }
    bool is_last = writer->kind == ACTOR_CONTROLLER && !machine->configuring &&
                   machine->controller.pc + 1 == machine->program->sequence.count;
    if (is_last && checker->lazy && (reg.kind == REG_QUEUE || reg.kind == REG_LOCK))
        check_before_last_write(checker);
}
