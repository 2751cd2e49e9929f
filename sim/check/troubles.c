/* What the hardware itself notices: bad BDs, accesses out of bounds, locks out of range. */
#include "sim/check/leads.h"

#include <inttypes.h>

static void note_task(struct checker *checker, struct incident *incident,
                      const struct channel *channel)
{
    if (channel->task.origin && channel->task.origin != incident->finding->origin)
        NOTE(checker, incident->finding, channel->task.origin, "the task is started here");
    lead_to_bd(checker, incident->finding, channel);
}

static struct incident *report_stop(struct checker *checker, enum finding_kind kind,
                                    struct channel *channel, const char *why)
{
    const struct origin *origin =
        channel->transfer->origin ? channel->transfer->origin : channel->task.origin;
    struct incident *incident = checker_report(
        checker, kind, SEVERITY_ERROR, false, &channel->actor, origin, "%s stops at BD %u: %s",
        name_actor(checker, &channel->actor), channel->bd, why);
    if (incident)
        note_task(checker, incident, channel);
    return incident;
}

static void report_invalid(struct checker *checker, struct channel *channel)
{
    struct machine *machine = checker->machine;
    bool written = channel->tile->bds_written >> channel->bd & 1;
    if (!written && (!machine->image || machine->has_unknowns)) {
        machine_gap(machine, channel->task.origin, "%s runs BD %u, which none of the inputs writes",
                    actor_text(channel->actor.id).text, channel->bd);
        machine->halted = true;
        return;
    }
    report_stop(checker, FINDING_INVALID_BD, channel,
                written ? "its valid bit is clear" : "nothing has written it");
}

static void report_unavailable(struct checker *checker, struct channel *channel)
{
    unsigned first = channel->tile->kind == TILE_MEM && (channel->number & 1) ? MAX_BDS / 2 : 0;
    unsigned count =
        channel->tile->kind == TILE_MEM ? MAX_BDS / 2 : tile_specs[channel->tile->kind].bds;
    report_stop(checker, FINDING_INVALID_BD, channel,
                TEXT(checker, "this channel can only use BDs %u to %u", first, first + count - 1));
}

static void report_stopped_channel(struct checker *checker, struct channel *channel)
{
    const struct pattern *pattern = &channel->transfer->pattern;
    if (channel->error == STATUS_ERROR_BD_INVALID)
        report_invalid(checker, channel);
    else if (channel->error == STATUS_ERROR_BD_UNAVAILABLE)
        report_unavailable(checker, channel);
    else if (channel->error == STATUS_ERROR_LOCK)
        report_stop(checker, FINDING_INVALID_BD, channel,
                    "it names a lock that this channel cannot reach");
    else if (channel->error == STATUS_ERROR_LENGTH)
        report_stop(checker, FINDING_OUT_OF_BOUNDS, channel,
                    TEXT(checker, "it finishes on TLAST, and the packet is longer than its %s",
                         name_count(checker, pattern->length, "word")));
    else
        report_stop(checker, FINDING_OUT_OF_BOUNDS, channel,
                    TEXT(checker,
                         "bytes 0x%" PRIX64 " to 0x%" PRIX64
                         " leave the memory that this channel reaches",
                         pattern->base * 4, pattern_last(pattern, pattern->length) * 4 + 3));
}

static void report_host_bounds(struct checker *checker, struct channel *channel)
{
    const struct transfer *transfer = channel->transfer;
    size_t arg = (size_t)transfer->arg;
    const struct host_buffer *buffer = &checker->machine->program->args.items[arg];
    uint64_t needed = (pattern_last(&transfer->pattern, transfer->pattern.length) + 1) * 4;
    VEC_FOR (earlier,
             checker->incidents) /* the size to offer is the largest that any transfer needs */
        VEC_FOR (mend, earlier->finding->mends)
            if (mend->kind == MEND_HOST_SIZE && mend->insn == arg)
                mend->value = MAX(mend->value, needed);
    struct incident *incident = checker_report(
        checker, FINDING_OUT_OF_BOUNDS, SEVERITY_ERROR, false, &channel->actor, transfer->origin,
        "%s %s past the end of %s: it reaches %" PRIu64 " bytes into a buffer of %" PRIu64,
        name_actor(checker, &channel->actor), channel->sends ? "reads" : "writes",
        name_host_buffer(checker, arg), needed, buffer->bytes);
    if (!incident)
        return;
    note_task(checker, incident, channel);
    NOTE(
        checker, incident->finding, buffer->origin,
        "the size comes from here; if the host allocates more, say so with --set arg%zu.size=BYTES",
        arg);
    checker_mend(checker, incident->finding,
                 (struct mend){.kind = MEND_HOST_SIZE, .insn = arg, .value = needed});
}

static bool taker_is_ready(struct machine *machine, const struct actor *feeder,
                           const struct lock *lock)
{
    struct lock_op op;
    struct actor *taker = lock->taker;
    return taker && taker != feeder &&
           (taker->phase == PHASE_LOAD || (wait_lock(machine, taker, &op) == lock &&
                                           op.kind == LOCK_TAKE && lock_allows(lock->value, op)));
}

static void report_lock_range(struct checker *checker, struct actor *actor, const struct lock *lock,
                              int value)
{
    bool avoidable = value > LOCK_MAX && taker_is_ready(checker->machine, actor, lock);
    if (avoidable)
        checker->machine->irregular = "a lock overflows just as it is about to be acquired";
    struct incident *incident = checker_report(
        checker, FINDING_LOCK_RANGE,
        checker->machine->has_unknowns ? SEVERITY_UNDECIDED : SEVERITY_ERROR, avoidable, actor,
        origin_of_actor(checker, actor),
        "%s takes %s from %d to %d, but a lock counts only from 0 to %d",
        name_actor(checker, actor), name_lock(checker, lock), lock->value, value, LOCK_MAX);
    if (!incident)
        return;
    if (checker->machine->on_demand && lock->taker && lock->taker != actor)
        incident->hold = (struct hold){lock->taker->id, actor->id, lock->taker->steps,
                                       actor->steps + (actor->kind != ACTOR_CHANNEL)};
    const struct named_lock *named = image_lock(checker->machine->image, lock->id);
    NOTE(checker, incident->finding, named ? named->origin : NULL, "%s",
         lock->taker
             ? TEXT(checker, "%s acquires it, and nothing keeps the releases from running ahead",
                    name_actor(checker, lock->taker))
             : "nothing has acquired it");
}

void check_trouble(void *context, enum trouble trouble, struct actor *actor, struct lock *lock,
                   int value)
{
    struct checker *checker = context;
    switch (trouble) {
    case TROUBLE_CHANNEL:
        report_stopped_channel(checker, as_channel(actor));
        break;
    case TROUBLE_HOST_BOUNDS:
        report_host_bounds(checker, as_channel(actor));
        break;
    case TROUBLE_CORE_BOUNDS:
        checker_report(checker, FINDING_OUT_OF_BOUNDS, SEVERITY_ERROR, false, actor,
                       origin_of_actor(checker, actor), "%s", as_processor(actor)->action->message);
        break;
    case TROUBLE_LOCK_RANGE:
        report_lock_range(checker, actor, lock, value);
        break;
    case TROUBLE_LOST_PUSH:
        checker_report(checker, FINDING_DROPPED_PUSH, SEVERITY_ERROR, false, actor,
                       checker->machine->write_origin,
                       "this push onto %s is lost: the channel is held in reset",
                       name_actor(checker, actor));
        break;
    }
}
