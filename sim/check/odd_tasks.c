/* Reads the sequence for the task that stands out: one of another size, or one never started. */
#include "sim/check/leads.h"

enum { MOST_SIZES = 8 };

struct size {
    uint64_t words;
    unsigned count;
    const struct origin *start, *bd; /* of the first task of this size */
};

struct survey {
    const struct channel *channel;
    uint32_t bds[MAX_BDS][BD_WORDS];
    const struct origin *origins[MAX_BDS], *unstarted;
    uint64_t unused; /* a bit for each BD that no task has named since it was written */
    struct size sizes[MOST_SIZES];
    unsigned size_count, tasks;
};

static void count_size(struct survey *survey, struct size size)
{
    unsigned i = 0;
    while (i < survey->size_count && survey->sizes[i].words != size.words)
        i++;
    if (i == survey->size_count && i < MOST_SIZES)
        survey->sizes[survey->size_count++] = size;
    if (i < MOST_SIZES)
        survey->sizes[i].count++;
    survey->tasks++;
}

static void read_push(struct survey *survey, struct reg reg, const struct insn *insn)
{
    const struct channel *channel = survey->channel;
    enum tile_kind kind = channel->tile->kind;
    unsigned head = field_get(QUEUE_BD(kind), insn->value);
    uint64_t seen = 0, words = 0;
    for (unsigned bd = head; bd < tile_specs[kind].bds && !(seen >> bd & 1);) {
        const uint32_t *fields = survey->bds[bd];
        seen |= UINT64_C(1) << bd;
        words += bd_get(kind, fields, BD_LENGTH);
        bd = bd_get(kind, fields, BD_USE_NEXT) ? bd_get(kind, fields, BD_NEXT) : MAX_BDS;
    }
    survey->unused &= ~seen;
    if (seen && reg.direction == channel->sends && reg.index == channel->number)
        count_size(survey, (struct size){words * (field_get(QUEUE_REPEAT, insn->value) + 1), 0,
                                         insn->origin, survey->origins[head]});
}

static void read_bd(struct survey *survey, struct reg reg, const struct insn *insn)
{
    uint64_t bit = UINT64_C(1) << reg.index;
    if ((survey->unused & bit) && !survey->unstarted)
        survey->unstarted = survey->origins[reg.index];
    for (unsigned i = 0; i < MIN(insn->block.count, BD_WORDS); i++)
        survey->bds[reg.index][i] = insn->block.words[i];
    survey->origins[reg.index] = insn->origin;
    survey->unused |= bit;
}

static void read_sequence(struct survey *survey, const struct insn_list *sequence)
{
    const struct tile_state *tile = survey->channel->tile;
    VEC_FOR (insn, *sequence) {
        if (insn->op > OP_BLOCK_WRITE || !tile_equal(address_tile(insn->address), tile->at))
            continue;
        struct reg reg = reg_decode(tile->kind, address_offset(insn->address));
        if (insn->op == OP_WRITE && reg.kind == REG_QUEUE)
            read_push(survey, reg, insn);
        else if (insn->op == OP_BLOCK_WRITE && reg.kind == REG_BD && reg.word == 0)
            read_bd(survey, reg, insn);
    }
    if (survey->unused && !survey->unstarted)
        survey->unstarted = survey->origins[__builtin_ctzll(survey->unused)];
}

bool lead_to_odd_task(struct checker *checker, struct finding *finding,
                      const struct channel *channel)
{
    struct survey survey = {.channel = channel};
    read_sequence(&survey, &checker->machine->program->sequence);
    bool has_unstarted =
        survey.unstarted && (channel->tile->kind == TILE_SHIM || !channel->tasks_begun);
    if (has_unstarted && !finding_points_at(finding, survey.unstarted))
        NOTE(checker, finding, survey.unstarted,
             "this BD is written, but no task that runs it is started");
    const struct size *rare = survey.sizes, *usual = survey.sizes;
    for (const struct size *size = survey.sizes; size < survey.sizes + survey.size_count; size++) {
        if (size->count < rare->count || (size->count == rare->count && size->words < rare->words))
            rare = size;
        if (size->count > usual->count ||
            (size->count == usual->count && size->words > usual->words))
            usual = size;
    }
    if (rare == usual)
        return has_unstarted;
    NOTE(checker, finding, rare->start,
         "of the %u tasks of %s, this one stands out: it moves %s, and %u of the others %s each",
         survey.tasks, name_briefly(checker, &channel->actor),
         name_count(checker, rare->words, "word"), usual->count,
         name_count(checker, usual->words, "word"));
    if (rare->bd && rare->bd != rare->start)
        NOTE(checker, finding, rare->bd, "its BD is written here");
    return has_unstarted || usual->count > 1;
}
