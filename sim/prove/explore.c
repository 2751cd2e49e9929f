#include "sim/prove/explore.h"

#include "sim/prove/ahead.h"
#include "sim/prove/contests.h"
#include "sim/prove/race/clocks.h"

#include <string.h>

/* In the machine's units of work, so that a verdict is the same on every computer. */
enum {
    EXPLORE_WORK = 3000000, /* a tenth of a second or so */
    CLIMB_WORK = 750000,    /* more, to find an order that passes; a seventh mostly does */
    BRIEF_SHARE = 4,        /* of the budget, for a brief search that cannot be finished */
};

enum { ALL_GROUPS = TILE_LIMIT };

struct explorer {
    struct run_plan plan;
    struct exploration *result;
    struct known_contests known;
    const struct machine *first; /* of the run in which every turn was free */
    struct tile_groups groups;
    unsigned group;  /* the one whose turns are being varied; the others' are left free */
    bool has_groups; /* a run has shown them */
    bool tried_merges;
    uint64_t work, work_limit;
    uint64_t hunt_limit; /* the limit for a search that cannot be finished */
    uint64_t owed; /* at least this much work is in diversions that have been seen but not tried */
    bool nominal_passes, is_long;
    bool stopped;
};

static void give_up(struct explorer *explorer, unsigned obstacle)
{
    if (!explorer->result->obstacle)
        explorer->result->obstacle = obstacle;
}

static struct run_plan plan_of(const struct explorer *explorer, const struct contest *contests,
                               size_t count, bool races)
{
    struct run_plan plan = explorer->plan;
    plan.contests = contests;
    plan.contest_count = count;
    plan.options.races = races;
    if (!races) /* such a run lists the turns, and must have them all */
        plan.ending = (struct run_ending){0};
    return plan;
}

static struct run *execute(struct explorer *explorer, struct run_plan plan)
{
    struct run *run = run_execute(&plan);
    explorer->work += run_cost(run);
    if (run->suspects && !explorer->result->suspects)
        explorer->result->suspects = arena_copy(plan.arena, run->suspects, sizeof *run->suspects);
    explorer->result->evidence->stopped_in_motion |= run->checker.stopped_in_motion;
    if (run->checker.obstacle)
        give_up(explorer, run->checker.obstacle);
    else if (run->cut_short || run->lazy.not_least)
        give_up(explorer, OBSTACLE_RUN_CUT_SHORT);
    else if (run->still_moving && !run->machine->has_unknowns)
        give_up(explorer, OBSTACLE_NEVER_RESTS);
    return run;
}

/* Once some timing has passed, a search that cannot be finished goes on only to find a race, and no
 * longer once it has one. */
static bool is_in_vain(const struct explorer *explorer)
{
    const struct evidence *evidence = explorer->result->evidence;
    if (explorer->work + explorer->owed <= explorer->work_limit ||
        !(explorer->nominal_passes || evidence->some_run_passed))
        return false;
    return explorer->work > explorer->hunt_limit ||
           (!explorer->plan.options.runs_past_errors && evidence_has_error(evidence));
}

static bool out_of_budget(struct explorer *explorer)
{
    if (explorer->work > explorer->work_limit || is_in_vain(explorer)) {
        give_up(explorer, OBSTACLE_TOO_MANY_ORDERS);
        explorer->stopped = true;
    }
    return explorer->stopped || explorer->known.has_grown;
}

static struct run_plan early_reads_plan(const struct explorer *explorer,
                                        const struct contest *order, size_t count)
{
    struct run_plan plan = plan_of(explorer, order, count, true);
    plan.only_early_reads = true;
    return plan;
}

/* The bounds may make a read certain to come too early, which is no reason to let it pass. */
static void find_early_reads(struct explorer *explorer, const struct contest *order, size_t count)
{
    if (!explorer->plan.may_read_early)
        return;
    struct run *run = execute(explorer, early_reads_plan(explorer, order, count));
    evidence_add(explorer->result->evidence, run);
    run_free(run);
}

static void join_all(struct tile_groups *groups)
{
    for (unsigned tile = 1; tile < TILE_LIMIT; tile++)
        groups_join(groups, 0, tile);
}

/* Orders of two groups are never tried together, so what only one order touches on the host might
 * meet what only another does. And if the first order fails, it may take both to make it pass. */
static void learn_groups(struct explorer *explorer, struct run *run)
{
    groups_add_links(&run->groups, run->machine);
    bool fails = run_has_certain_error(run);
    if (explorer->has_groups ? !fails && run->groups.host_bytes != explorer->groups.host_bytes
                             : fails)
        join_all(&run->groups);
    explorer->known.has_grown |=
        groups_merge(&explorer->groups, &run->groups) && explorer->has_groups;
    if (!explorer->has_groups)
        explorer->groups.host_bytes = run->groups.host_bytes;
    explorer->has_groups = true;
}

/* Adds a run in which every turn was bound. Returns whether the controller could have come to one
 * of its turns sooner. */
static bool judge_run(struct explorer *explorer, struct run *run)
{
    struct evidence *evidence = explorer->result->evidence;
    bool is_too_late = run->lazy.deadlines.too_late;
    explorer->result->orders += !is_too_late;
    if (run->out_of_turn) {
        give_up(explorer, OBSTACLE_ORDER_NOT_REPEATED);
    } else if (explorer->plan.frees_merges && !run->merges_are_harmless) {
        evidence_add_facts(evidence, run, FACT_PACKETS_SWAP);
        evidence_add_facts(evidence, run, FACT_PACKET_WAITS);
        give_up(explorer, OBSTACLE_SEVERAL_ORDERS);
        explorer->stopped = true;
    } else if (explorer->result->only_if_unique && checker_has_error(&run->checker)) {
        evidence_add(evidence, run);
        explorer->stopped = true;
    } else {
        find_early_reads(explorer, run->plan.contests, run->plan.contest_count);
        evidence_add(evidence, run);
    }
    return run->lazy.controller_gave_way || is_too_late || explorer->plan.frees_merges;
}

/* A run that was free to choose has moved more than it had to, so the order is run once more. */
static bool judge_order(struct explorer *explorer, const struct contest *order, size_t count)
{
    struct run_plan early_reads = early_reads_plan(explorer, order, count);
    if (explorer->plan.may_read_early && explorer->is_long)
        run_ahead(&early_reads);
    struct run *run = execute(explorer, plan_of(explorer, order, count, true));
    bool controller_gave_way = judge_run(explorer, run);
    run_abandon(&early_reads);
    learn_groups(explorer, run);
    run_free(run);
    return controller_gave_way;
}

static bool is_in_group(const struct explorer *explorer, size_t contest)
{
    return explorer->group == ALL_GROUPS ||
           groups_find(&explorer->groups, explorer->known.resources.items[contest].tile) ==
               explorer->group;
}

/* A run, and the turns that it was bound to. Its other turns are where it could have differed. */
struct search_branch {
    struct arena arena;
    struct turn_log log;
    const struct contest *bound, *order;
    size_t count;
    size_t *used; /* scratch: the turns of each contest that have been gone through */
    bool out_of_turn;
    uint64_t progress, diversion_cost;
};

/* The turns before position `at` of the log, and then `party` in place of whoever came there. */
static struct contest *divert(const struct explorer *explorer, const struct search_branch *branch,
                              const size_t *used, size_t at, uint16_t party, struct arena *arena)
{
    struct contest *contests = arena_copy(arena, branch->order, branch->count * sizeof *contests);
    for (size_t i = 0; i < branch->count; i++)
        if (used[i] >= branch->bound[i].count && is_in_group(explorer, i))
            contests[i].count = used[i];
        else
            contests[i] = branch->bound[i];
    struct contest *changed = &contests[branch->log.turns.items[at].contest];
    uint16_t *turns = arena_copy(arena, changed->turns, ++changed->count * sizeof *turns);
    turns[changed->count - 1] = party;
    changed->turns = turns;
    return contests;
}

static uint64_t count_diversions(const struct explorer *explorer,
                                 const struct search_branch *branch)
{
    uint64_t count = 0;
    for (size_t i = 0; i < branch->count; i++)
        if (is_in_group(explorer, i) && branch->order[i].count > branch->bound[i].count)
            count += (branch->order[i].count - branch->bound[i].count) *
                     (explorer->known.resources.items[i].users.count - 1);
    return count;
}

/* Calls `try` for each other user at each free turn, until it returns false. */
static bool each_diversion(
    struct explorer *explorer, const struct search_branch *branch, void *context,
    bool (*worth)(void *context, const struct search_branch *branch, size_t at, uint16_t party),
    bool (*try)(struct explorer *explorer, const struct search_branch *branch,
                const struct contest *turns))
{
    size_t *used = memset(branch->used, 0, branch->count * sizeof *used);
    uint64_t cost = worth ? 0 : branch->diversion_cost;
    explorer->owed += cost * count_diversions(explorer, branch);
    for (size_t at = 0; at < branch->log.taken; at++) {
        struct turn turn = branch->log.turns.items[at];
        if (!is_in_group(explorer, turn.contest))
            continue;
        for (size_t u = 0; used[turn.contest] >= branch->bound[turn.contest].count &&
                           u < explorer->known.resources.items[turn.contest].users.count;
             u++) {
            uint16_t party = explorer->known.resources.items[turn.contest].users.items[u];
            if (party == turn.party || (worth && !worth(context, branch, at, party)))
                continue;
            explorer->owed -= MIN(explorer->owed, cost);
            struct arena arena = {0};
            bool go_on = !out_of_budget(explorer) &&
                         try(explorer, branch, divert(explorer, branch, used, at, party, &arena));
            arena_free(&arena);
            if (!go_on)
                return false;
        }
        used[turn.contest]++;
    }
    return true;
}

/* How far a run gets before it fails for certain: by the sequence, then by the turns taken. */
static uint64_t progress(const struct run *run)
{
    uint64_t count = run->plan.program->sequence.count + 1, insns = UINT32_MAX;
    VEC_FOR (fact, run->checker.facts)
        if (fact->severity == SEVERITY_ERROR && !fact->avoidable)
            insns = MIN(insns, fact->dispatch * count + fact->insn);
    return insns << 32 | run->machine->turns.count;
}

static struct search_branch branch_of(struct explorer *explorer, const struct run *run)
{
    struct search_branch branch = {
        .bound = run->plan.contests,
        .count = run->plan.contest_count,
        .out_of_turn = run->out_of_turn,
        .progress = progress(run),
        /* A diversion has to get to its turn, on average half way; half of that, to be safe. */
        .diversion_cost = run_cost(run) - run->machine->work * 3 / 4};
    branch.log = contests_log_turns(&explorer->known, run->machine, &branch.arena);
    branch.order = turns_by_contest(run->machine, &branch.log, &branch.arena);
    branch.used = ARENA_ARRAY(&branch.arena, size_t, branch.count);
    return branch;
}

/* A search goes many branches deep, so none keeps its machine. */
static struct search_branch start_branch(struct explorer *explorer, const struct contest *bound,
                                         size_t count)
{
    struct run *run = execute(explorer, plan_of(explorer, bound, count, false));
    struct search_branch branch = branch_of(explorer, run);
    run_free(run);
    return branch;
}

static bool search(struct explorer *explorer, const struct search_branch *parent,
                   const struct contest *bound)
{
    struct search_branch branch = start_branch(explorer, bound, parent->count);
    if (!explorer->known.has_grown && !branch.out_of_turn)
        judge_order(explorer, branch.order, branch.count);
    bool go_on = each_diversion(explorer, &branch, NULL, NULL, search);
    arena_free(&branch.arena);
    return go_on && !explorer->known.has_grown;
}

/* Like `search`, but goes on only from orders that get as far, and stops at one that passes. */
static bool climb(struct explorer *explorer, const struct search_branch *parent,
                  const struct contest *bound)
{
    struct search_branch branch = start_branch(explorer, bound, parent->count);
    bool go_on = true;
    if (!explorer->known.has_grown && !branch.out_of_turn && branch.progress >= parent->progress) {
        judge_order(explorer, branch.order, branch.count);
        go_on = !explorer->result->evidence->some_run_passed &&
                each_diversion(explorer, &branch, NULL, NULL, climb);
    }
    arena_free(&branch.arena);
    return go_on && !explorer->known.has_grown;
}

/* A search that is cut short has seen only orders that resemble each other. If they all fail, that
 * is too little to call the failure certain. */
static void seek_passing_order(struct explorer *explorer, const struct search_branch *root)
{
    explorer->work_limit = EXPLORE_WORK + CLIMB_WORK;
    explorer->stopped = false;
    each_diversion(explorer, root, NULL, NULL, climb);
    explorer->stopped = true;
}

/* Any other order has a first turn that differs. Up to there its actors have done just what they
 * did here, so the newcomer's use is its next one in this log, and it must be possible then. */
static bool could_be_first_difference(void *context, const struct search_branch *branch, size_t at,
                                      uint16_t party)
{
    const bool *controller_gave_way = context;
    const struct turn *turns = branch->log.turns.items;
    for (size_t next = at + 1; next < branch->log.turns.count; next++)
        if (turns[next].contest == turns[at].contest && turns[next].party == party)
            return lock_allows(turns[at].before, turns[next].op) &&
                   (party != CONTROLLER || *controller_gave_way || next >= branch->log.taken);
    return false;
}

static bool proves_impossible(struct explorer *explorer, const struct search_branch *branch,
                              const struct contest *bound)
{
    struct search_branch other = start_branch(explorer, bound, branch->count);
    bool impossible = other.out_of_turn;
    for (size_t i = 0; impossible && i < branch->count; i++)
        impossible =
            !is_in_group(explorer, i) ||
            (other.order[i].count <= branch->order[i].count &&
             (!other.order[i].count || memcmp(other.order[i].turns, branch->order[i].turns,
                                              other.order[i].count * sizeof(uint16_t)) == 0));
    arena_free(&other.arena);
    return impossible;
}

static void explore_all(struct explorer *explorer, const struct machine *seen);

/* Explores again with the merges left free. True if that shows that their order cannot matter, and
 * so covers every timing. A run with free merges is not the least, so it cannot keep to bounds. */
static bool try_free_merges(struct explorer *explorer, const struct search_branch *root)
{
    if (explorer->plan.frees_merges || explorer->tried_merges ||
        !contests_mark_merges(&explorer->known, &root->log))
        return false;
    explorer->tried_merges = true;
    struct evidence aside = {.arena = explorer->plan.arena};
    struct exploration result = {.evidence =
                                     explorer->plan.bounded ? &aside : explorer->result->evidence};
    struct explorer free_merges = {
        .plan = explorer->plan, .result = &result, .known.with_merges = &explorer->known};
    free_merges.plan.frees_merges = free_merges.plan.options.every_step = true;
    free_merges.plan.bounded = false;
    free_merges.plan.options.max_steps = EXPLORE_WORK;
    explore_all(&free_merges, explorer->first);
    explorer->work += free_merges.work;
    VEC_FOR (cause, aside.causes)
        if (cause->fact.kind == FACT_PACKETS_SWAP || cause->fact.kind == FACT_PACKET_WAITS)
            *VEC_ADD(aside.arena, explorer->result->evidence->causes) = *cause;
    if (result.obstacle || explorer->plan.bounded)
        return false;
    explorer->result->orders = result.orders;
    if (explorer->result->obstacle == OBSTACLE_TOO_MANY_ORDERS)
        explorer->result->obstacle = 0;
    return true;
}

/* Of those that are left, the one with the fewest turns; TILE_LIMIT if there is none. */
static unsigned take_next_group(uint64_t *turns, bool *is_last)
{
    unsigned next = TILE_LIMIT, left = 0;
    for (unsigned group = 0; group < TILE_LIMIT; group++)
        if (turns[group] && (!left++ || turns[group] < turns[next]))
            next = group;
    if (left)
        turns[next] = 0;
    *is_last = left == 1;
    return next;
}

/* Each group may use half of the work that is left, so that none hides another's race. */
static void explore_groups(struct explorer *explorer, const struct search_branch *root,
                           bool controller_gave_way)
{
    uint64_t turns[TILE_LIMIT] = {0};
    for (size_t i = 0; i < root->count; i++) {
        struct contested_resource *resource = &explorer->known.resources.items[i];
        resource->tile = groups_tile_of(explorer->first, resource->id);
        turns[groups_find(&explorer->groups, resource->tile)] += root->order[i].count;
    }
    bool is_last;
    while (!explorer->known.has_grown &&
           (explorer->group = take_next_group(turns, &is_last)) < TILE_LIMIT) {
        uint64_t share = (EXPLORE_WORK - MIN(explorer->work, EXPLORE_WORK)) / (is_last ? 1 : 2);
        explorer->work_limit = explorer->work + share;
        explorer->hunt_limit =
            explorer->work + share / (explorer->plan.options.brief ? BRIEF_SHARE : 1);
        explorer->owed = 0;
        explorer->stopped = false;
        if (each_diversion(explorer, root, &controller_gave_way, could_be_first_difference,
                           proves_impossible) ||
            explorer->known.has_grown)
            continue;
        if (explorer->result->only_if_unique)
            give_up(explorer, OBSTACLE_SEVERAL_ORDERS);
        if (explorer->result->only_if_unique || try_free_merges(explorer, root))
            return;
        each_diversion(explorer, root, NULL, NULL, search);
        if (explorer->plan.frees_merges && explorer->result->obstacle)
            return;
        if (explorer->stopped && !explorer->nominal_passes &&
            !explorer->result->evidence->some_run_passed)
            seek_passing_order(explorer, root);
    }
}

static bool stop_at_diversion(struct explorer *explorer, const struct search_branch *root,
                              const struct contest *bound)
{
    if (!proves_impossible(explorer, root, bound) && !explorer->known.has_grown)
        give_up(explorer, OBSTACLE_SEVERAL_ORDERS);
    return false;
}

/* Where there are several orders, the first diversion mostly shows it, and no order need be judged.
 */
static bool has_second_order(struct explorer *explorer, const struct search_branch *root)
{
    explorer->group = ALL_GROUPS;
    explorer->work_limit = EXPLORE_WORK;
    each_diversion(explorer, root, &(bool){false}, could_be_first_difference, stop_at_diversion);
    return explorer->result->obstacle == OBSTACLE_SEVERAL_ORDERS;
}

static void explore_contests(struct explorer *explorer)
{
    size_t count = explorer->known.resources.count;
    struct contest *free_turns = ARENA_ARRAY(&explorer->known.arena, struct contest, count);
    for (size_t i = 0; i < count; i++)
        free_turns[i].resource = explorer->known.resources.items[i].id;
    struct run *first = execute(explorer, plan_of(explorer, free_turns, count, false));
    struct search_branch root = branch_of(explorer, first);
    explorer->first = first->machine;
    explorer->known.has_grown =
        explorer->known.resources.count > count; /* the first run is bound to meet new users */
    if (!explorer->known.has_grown &&
        !(explorer->result->only_if_unique && has_second_order(explorer, &root))) {
        bool controller_gave_way = judge_order(explorer, root.order, count);
        if (!explorer->stopped)
            explore_groups(explorer, &root, controller_gave_way);
    }
    arena_free(&root.arena);
    run_free(first);
}

static void explore_all(struct explorer *explorer, const struct machine *seen)
{
    contests_learn(&explorer->known, seen);
    if (!explorer->known.resources.count) {
        struct run *run = execute(explorer, plan_of(explorer, NULL, 0, true));
        contests_learn(&explorer->known, run->machine);
        if (!explorer->known.resources.count)
            judge_run(explorer, run);
        run_free(run);
    }
    while (explorer->known.has_grown && !explorer->stopped) {
        explorer->known.has_grown = false;
        explorer->result->orders = 0;
        explore_contests(explorer);
    }
    if (!explorer->result->orders)
        give_up(explorer, OBSTACLE_ORDER_NOT_REPEATED);
    arena_free(&explorer->known.arena);
}

void explore(const struct run_plan *plan, const struct run *seen, struct exploration *exploration)
{
    struct explorer explorer = {.plan = *plan, .result = exploration};
    explorer.plan.lazy = true;
    explorer.is_long = is_worth_a_thread(seen);
    explorer.nominal_passes = !checker_has_error(&seen->checker);
    explore_all(&explorer, seen->machine);
    exploration->work = explorer.work;
}
