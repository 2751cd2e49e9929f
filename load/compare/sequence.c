/* Instructions against the transfers of the MLIR's own sequence. */
#include "load/compare/mismatch.h"
#include "load/compare/transfers.h"

#include <inttypes.h>

struct sequence_match {
    const struct program *design;
    const char *name;
    struct findings *findings;
    struct pushes_by_channel *own, *given;
    uint64_t rows;
    bool may_configure;
};

const char *channel_phrase(struct arena *arena, const struct device *device,
                           const struct image *image, actor_id channel)
{
    const struct named_channel *named = image_channel(image, channel);
    struct actor_text text = actor_text(device, channel);
    return named && named->name ? arena_printf(arena, "@%s (%s)", named->name, text.text)
                                : arena_strdup(arena, text.text);
}

/* Later passes add transfers of their own, for traces and control packets, on further arguments. */
static void drop_added_transfers(const struct sequence_match *match)
{
    int64_t arguments = (int64_t)match->design->args.count;
    VEC_FOR (insn, match->design->written.insns)
        if (insn->op == OP_PATCH)
            arguments = MAX(arguments, insn->patch.arg + INT64_C(1));
    for (actor_id channel = 0; channel < (actor_id)FAR_END_BIT; channel++)
        VEC_KEEP(task, match->given->of[channel], task->bds->arg < arguments);
}

static enum transfer_likeness compare(struct sequence_match *match, actor_id own, actor_id given,
                                      struct transfer_difference *difference)
{
    unsigned row = actor_tile(own).row;
    if (!match->own->of[own].count &&
        (!match->given->of[given].count || (row && match->may_configure)))
        return TRANSFERS_ALIKE;
    return compare_transfers(device_tile(match->design->device, row), &match->own->of[own],
                             &match->given->of[given], &match->rows, difference);
}

/* Whether the channels that differ can be paired off with others that move the same words. */
static bool differ_only_in_channels(struct sequence_match *match, const bool *differs)
{
    bool taken[FAR_END_BIT] = {0};
    struct transfer_difference unused;
    for (actor_id own = 0; own < (actor_id)FAR_END_BIT; own++) {
        bool paired = !differs[own] || !match->own->of[own].count;
        for (actor_id given = 0; !paired && given < (actor_id)FAR_END_BIT; given++)
            if (differs[given] && !taken[given] && actor_direction(given) == actor_direction(own) &&
                actor_tile(given).row == actor_tile(own).row)
                paired = taken[given] = compare(match, own, given, &unused) == TRANSFERS_ALIKE;
        if (!paired)
            return false;
    }
    for (actor_id given = 0; given < (actor_id)FAR_END_BIT; given++)
        if (differs[given] && match->given->of[given].count && !taken[given])
            return false;
    return true;
}

static const char *word_phrase(const struct sequence_match *match, actor_id channel,
                               const struct transfer_place *place)
{
    struct arena *arena = match->findings->arena;
    const struct tile_spec *tile = device_tile(match->design->device, actor_tile(channel).row);
    const char *header =
        bd_get(tile, place->bd->words, BD_PACKET)
            ? arena_printf(arena, " in packet %u", bd_get(tile, place->bd->words, BD_PACKET_ID))
            : "";
    if (place->bd->arg == NO_HOST_BUFFER)
        return arena_printf(arena, "byte %" PRIu64 " from its BD's address%s", place->byte, header);
    return arena_printf(arena, "byte %" PRIu64 " of argument %d%s", place->byte, place->bd->arg,
                        header);
}

static const struct origin *origin_of(const struct transfer_place *place)
{
    const struct pushed_task *task = place->task;
    const struct pushed_bd *bd = place->bd || !task ? place->bd : &task->bds[task->count - 1];
    return bd && bd->origin ? bd->origin : task ? task->origin : NULL;
}

static struct finding *report(const struct sequence_match *match, actor_id channel,
                              const struct transfer_difference *difference)
{
    const struct program *design = match->design;
    struct findings *findings = match->findings;
    const struct transfer_place *own = &difference->of[0], *given = &difference->of[1];
    const char *subject = channel_phrase(findings->arena, design->device, design->boot, channel);
    const char *verb = actor_direction(channel) == MM2S ? "reads" : "writes";
    struct finding *finding =
        findings_add(findings, FINDING_MISMATCH, SEVERITY_ERROR,
                     own->task ? origin_of(own) : design->written.origin,
                     "%s %s %" PRIu64 " bytes in all here, but %" PRIu64 " in %s", subject, verb,
                     4 * own->words, 4 * given->words, match->name);
    finding->actor = channel;
    if (own->bd && given->bd) {
        if (own->words != given->words)
            finding_note(findings, finding, NULL, "%s", finding->message);
        finding->message = arena_printf(findings->arena, "%s %s %s here, but %s in %s", subject,
                                        verb, word_phrase(match, channel, own),
                                        word_phrase(match, channel, given), match->name);
    }
    if (given->task)
        finding_note(findings, finding, origin_of(given),
                     "the two part at this BD, after %" PRIu64 " bytes that are alike",
                     4 * difference->word);
    return finding;
}

static struct finding *report_limit(const struct sequence_match *match)
{
    return findings_add(
        match->findings, FINDING_LIMIT, SEVERITY_UNDECIDED, match->design->written.origin,
        "%s cannot be held against this sequence within the limit of %d BDs and %d rows",
        match->name, MAX_PUSHED_BDS, MAX_ROWS_COMPARED);
}

static struct finding *match_channels(struct sequence_match *match, bool *placed_otherwise)
{
    bool differs[FAR_END_BIT] = {0};
    struct transfer_difference first, difference;
    actor_id culprit = NO_ACTOR;
    unsigned count = 0;
    for (actor_id channel = 0; channel < (actor_id)FAR_END_BIT; channel++) {
        enum transfer_likeness likeness = compare(match, channel, channel, &difference);
        if (likeness == TRANSFERS_TOO_LONG && !count)
            return report_limit(match);
        differs[channel] = likeness == TRANSFERS_DIFFER;
        /* A channel that the MLIR uses has a line to point at. */
        if (differs[channel] && (!count++ || (!first.of[0].task && difference.of[0].task))) {
            culprit = channel;
            first = difference;
        }
    }
    *placed_otherwise =
        count && match->design->is_placed_here && differ_only_in_channels(match, differs);
    if (!count || *placed_otherwise)
        return NULL;
    struct finding *finding = report(match, culprit, &first);
    if (count > 1)
        finding_note(match->findings, finding, NULL, "%u channels differ in all", count);
    return finding;
}

struct finding *match_transfers(const struct program *design, const struct insn_list *insns,
                                const char *name, bool *placed_otherwise, struct findings *findings)
{
    struct arena scratch = {0};
    struct sequence_match match = {
        design,
        name,
        findings,
        read_pushes(&scratch, design->device, &design->written.insns),
        read_pushes(&scratch, design->device, insns),
        /* aiecc may have put the configurations' own starts in place of the loads. */
        .may_configure = VEC_ANY(insn, design->written.insns, insn->op == OP_LOAD_PDI),
    };
    *placed_otherwise = false;
    if (match.own && match.given)
        drop_added_transfers(&match);
    struct finding *finding =
        match.own && match.given ? match_channels(&match, placed_otherwise) : report_limit(&match);
    arena_free(&scratch);
    return finding;
}
