/* Reads the sequence for the task that stands out: one of another size, or one never started. */
#include "sim/explain/notes.h"

enum { MOST_SIZES = 8 };

struct task_size {
    uint64_t words;
    unsigned count;
    const struct origin *start, *bd; /* of the first task of this size */
};

struct task_sizes {
    const struct channel *channel;
    uint32_t bds[MAX_BDS][BD_WORDS];
    const struct origin *origins[MAX_BDS], *unstarted;
    uint64_t unused; /* a bit for each BD that no task has named since it was written */
    struct task_size sizes[MOST_SIZES];
    unsigned size_count, total;
};

static void count_size(struct task_sizes *tasks, struct task_size size)
{
    unsigned i = 0;
    while (i < tasks->size_count && tasks->sizes[i].words != size.words)
        i++;
    if (i == tasks->size_count && i < MOST_SIZES)
        tasks->sizes[tasks->size_count++] = size;
    if (i < MOST_SIZES)
        tasks->sizes[i].count++;
    tasks->total++;
}

static void read_push(struct task_sizes *tasks, struct reg reg, const struct insn *insn)
{
    const struct channel *channel = tasks->channel;
    const struct tile_spec *spec = channel->tile->spec;
    unsigned head = field_get(spec->queue_bd, insn->value);
    struct bd_chain chain = bd_chain_walk(bd_chain_from(spec, head), tasks->bds);
    tasks->unused &= ~chain.bds;
    if (chain.bds && reg.direction == channel->sends && reg.index == channel->number)
        count_size(tasks,
                   (struct task_size){chain.words * (field_get(QUEUE_REPEAT, insn->value) + 1), 0,
                                      insn->origin, tasks->origins[head]});
}

static void read_bd(struct task_sizes *tasks, struct reg reg, const struct insn *insn)
{
    uint64_t bit = UINT64_C(1) << reg.index;
    if ((tasks->unused & bit) && !tasks->unstarted)
        tasks->unstarted = tasks->origins[reg.index];
    bd_store(tasks->channel->tile->spec, tasks->bds[reg.index], 0, insn_stores(insn));
    tasks->origins[reg.index] = insn->origin;
    tasks->unused |= bit;
}

static void read_sequence(struct task_sizes *tasks, const struct insn_list *sequence)
{
    const struct tile_state *tile = tasks->channel->tile;
    VEC_FOR (insn, *sequence) {
        if (insn->op > OP_BLOCK_WRITE || !tile_equal(address_tile(insn->address), tile->at))
            continue;
        struct reg reg = reg_decode(tile->spec, address_offset(insn->address));
        if (insn->op == OP_WRITE && reg.kind == REG_QUEUE)
            read_push(tasks, reg, insn);
        else if (insn->op == OP_BLOCK_WRITE && reg.kind == REG_BD && reg.word == 0)
            read_bd(tasks, reg, insn);
    }
    if (tasks->unused && !tasks->unstarted)
        tasks->unstarted = tasks->origins[__builtin_ctzll(tasks->unused)];
}

bool note_odd_task(const struct story *story, const struct channel *channel)
{
    struct task_sizes tasks = {.channel = channel};
    read_sequence(&tasks, &story->machine->program->sequence);
    bool has_unstarted =
        tasks.unstarted && (channel->tile->kind == TILE_SHIM || !channel->tasks_begun);
    if (has_unstarted && !points_at(story, tasks.unstarted))
        NOTE(story, tasks.unstarted, "this BD is written, but no task that runs it is started");
    const struct task_size *rare = tasks.sizes, *usual = tasks.sizes;
    for (const struct task_size *size = tasks.sizes; size < tasks.sizes + tasks.size_count;
         size++) {
        if (size->count < rare->count || (size->count == rare->count && size->words < rare->words))
            rare = size;
        if (size->count > usual->count ||
            (size->count == usual->count && size->words > usual->words))
            usual = size;
    }
    if (rare == usual)
        return has_unstarted;
    NOTE(story, rare->start,
         "of the %u tasks of %s, this one stands out: it moves %s, and %u of the others %s each",
         tasks.total, name_briefly(story, &channel->actor), name_count(story, rare->words, "word"),
         usual->count, name_count(story, usual->words, "word"));
    if (rare->bd && rare->bd != rare->start)
        NOTE(story, rare->bd, "its BD is written here");
    return has_unstarted || usual->count > 1;
}
