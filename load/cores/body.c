/* Runs a core's MLIR body beside its machine code. Their locks must agree; the body then lends the
 * code its lines, and the names of its kernels. */
#include "load/cores/cores.h"
#include "model/core_program.h"
#include "model/registers.h"
#include "model/rng.h"
#include "sim/chip/core/code/plan.h"
#include "sim/chip/core/core.h"

#include <inttypes.h>
#include <string.h>

/* Enough for a few tiles of a large matrix product; and for a call of each of its kernels. */
enum { LOCKS_COMPARED = 4096, MOST_OWN_LOCKS = 1 << 16, LOCKS_FOR_NAMES = 1024 };

struct body_match {
    struct core_loader *loader;
    struct planned_core *core;
    struct tile_memories memories;
    uint64_t *costs;
    struct core_environment environment;

    struct core *body;
    struct plan_walk walk;
    bool renames;                     /* the compiler may have given the locks other ids */
    lock_id ids[CORE_LOCKS_IN_REACH]; /* the body's lock for each of the code's, or NO_LOCK */
    uint64_t depth, count;            /* of calls at the last lock that agreed, and how many have */
    const struct core_action *expected;
    const struct code_action *found;
    VEC(struct code_calls) calls; /* since then */
};

/* The body sees the parameters that the plan was made for. */
static void fill_memories(struct body_match *match)
{
    const struct core_loader *loader = match->loader;
    struct tile at = match->core->core->tile, tile;
    for (unsigned window = 0; window < CORE_WINDOWS; window++) {
        if (!core_window_tile(loader->device, at, window, &tile))
            continue;
        const struct core_binary *binary = loader->array->binaries.of[tile_index(tile)];
        for (size_t i = 0; binary && i < binary->data.count; i++) {
            const struct data_segment *data = &binary->data.items[i];
            if (data->address >= CORE_OWN_START)
                memory_write(tile_memory(&match->memories, tile), data->address - CORE_OWN_START,
                             data->bytes, data->size);
        }
        VEC_FOR (range, loaded_tile_at(loader->array, tile)->moved)
            memory_mark(tile_memory(&match->memories, tile), range->first,
                        range->end - range->first, false);
        VEC_FOR (word, loaded_tile_at(loader->array, tile)->words) {
            memory_write(tile_memory(&match->memories, tile), word->offset, &word->value, 4);
            memory_mark(tile_memory(&match->memories, tile), word->offset, 4, word->is_known);
        }
    }
}

static void start(struct body_match *match)
{
    match->body = mlir_core_create(&match->environment, match->core->core->code);
    if (core_may(match->body, CORE_STEERED_BY_DATA, 0))
        fill_memories(match);
    plan_seek(match->core->shared->plan, &match->walk, 0);
    match->depth = UINT64_MAX;
    match->count = 0;
    for (unsigned i = 0; i < CORE_LOCKS_IN_REACH; i++)
        match->ids[i] = NO_LOCK;
}

static lock_id lock_of(const struct body_match *match, uint32_t lock)
{
    return core_lock(match->loader->device, match->core->core->tile, lock);
}

static bool same_lock(struct body_match *match, uint32_t lock, lock_id expected)
{
    lock_id own = lock_of(match, lock);
    if (!match->renames || own == NO_LOCK)
        return own == expected;
    for (unsigned i = 0; i < CORE_LOCKS_IN_REACH; i++)
        if ((match->ids[i] == expected) != (i == lock) && match->ids[i] != NO_LOCK &&
            (i == lock || match->ids[i] == expected))
            return false;
    match->ids[lock] = expected;
    return true;
}

static bool agrees(struct body_match *match)
{
    const struct core_action *expected = match->expected;
    const struct code_action *found = match->found;
    if (expected->kind == CORE_END || found->op == PLAN_END)
        return expected->kind == CORE_END && found->op == PLAN_END;
    return (found->op == PLAN_RELEASE) == (expected->kind == CORE_RELEASE) &&
           found->value == (expected->kind == CORE_ACQUIRE ? -expected->value : expected->value) &&
           same_lock(match, found->lock, expected->lock);
}

/* A kernel's own lock is one that the body never uses, or is taken deeper in the calls. */
static bool is_kernels_own(const struct body_match *match)
{
    if (match->found->op == PLAN_END || match->expected->kernel == NO_KERNEL)
        return false;
    return match->found->depth > match->depth ||
           (!match->renames &&
            !core_may(match->body, CORE_USES_LOCK, lock_of(match, match->found->lock)));
}

enum lock_comparison { LOCKS_AGREE, LOCKS_DIFFER, LOCKS_RUN_OUT };

/* Takes the next lock operation of each. `*cycles` are the body's up to there. */
static enum lock_comparison step_both(struct body_match *match, uint64_t *cycles)
{
    const struct code_plan *plan = match->core->shared->plan;
    unsigned passed = 0;
    *cycles = 0;
    do {
        match->expected = match->body->ops->next(match->body);
        *cycles += match->expected->cycles;
    } while ((match->expected->kind == CORE_PUT || match->expected->kind == CORE_GET) &&
             ++passed < MOST_OWN_LOCKS);
    match->core->waits_for_zero |=
        match->expected->kind == CORE_ACQUIRE_EQUAL && !match->expected->value;
    if (match->core->waits_for_zero)
        return LOCKS_RUN_OUT;
    if (!is_lock_action(match->expected) && match->expected->kind != CORE_END)
        return LOCKS_RUN_OUT;
    for (match->calls.count = 0; passed++ < MOST_OWN_LOCKS;) {
        const struct code_action *found = match->found = plan_next(plan, &match->walk);
        if (found->op == PLAN_END && !plan_is_whole(plan))
            break;
        for (unsigned i = 0; i < found->call_count && match->calls.count < LOCKS_FOR_NAMES; i++)
            *VEC_ADD(match->environment.arena, match->calls) = found->calls[i];
        if (found->op > PLAN_RELEASE && found->op != PLAN_END)
            continue;
        if (agrees(match)) {
            match->depth = found->depth;
            match->count++;
            return LOCKS_AGREE;
        }
        if (!is_kernels_own(match))
            return LOCKS_DIFFER;
    }
    return LOCKS_RUN_OUT;
}

static void note_site(struct body_match *match)
{
    struct core_code *code = match->core->code;
    const struct core_action *expected = match->expected;
    if (VEC_ANY(site, code->sites, site->site == action_site(match->found)))
        return;
    const struct origin *work = expected->origin;
    for (uint32_t i = expected->access_count; i--;)
        if (i + 1 == expected->access_count || expected->accesses[i].kind == ACCESS_KERNEL)
            work = expected->accesses[i].origin;
    *VEC_ADD(match->loader->arena, code->sites) =
        (struct code_site){action_site(match->found), expected->origin, work};
}

static bool locks_agree(struct body_match *match)
{
    start(match);
    match->core->code->sites.count = 0;
    bool *seen =
        ARENA_ARRAY(match->environment.arena, bool, match->core->shared->plan->actions.count);
    uint64_t cycles;
    enum lock_comparison step = LOCKS_AGREE;
    while (match->count < LOCKS_COMPARED && (step = step_both(match, &cycles)) == LOCKS_AGREE) {
        if (!seen[match->found->number])
            note_site(match);
        seen[match->found->number] = true;
        if (match->found->op == PLAN_END)
            break;
    }
    return step != LOCKS_DIFFER;
}

/* The kernel is the first function that is called as often as it is, between each two locks. With
 * a cost of 1 for it alone, the body's cycles count its calls. */
static void name_kernel(struct body_match *match, uint16_t kernel)
{
    struct code_kernels *named = &match->core->shared->kernels;
    VEC(struct code_calls) hashes = {0};
    uint64_t wanted = 0, calls;
    match->costs[kernel] = 1;
    start(match);
    while (match->count < LOCKS_FOR_NAMES && step_both(match, &calls) == LOCKS_AGREE) {
        uint64_t weight = hash_mix(0, match->count);
        wanted += weight * calls;
        VEC_FOR (made, match->calls) {
            size_t i = VEC_INDEX(hash, hashes, hash->function == made->function);
            if (i == hashes.count)
                *VEC_ADD(match->environment.arena, hashes) =
                    (struct code_calls){.function = made->function};
            hashes.items[i].count += weight * made->count;
        }
        if (match->found->op == PLAN_END)
            break;
    }
    match->costs[kernel] = 0;
    VEC_FOR (hash, hashes)
        if (hash->count == wanted && !VEC_ANY(taken, *named, taken->function == hash->function)) {
            *VEC_ADD(match->loader->arena, *named) =
                (struct code_kernel){(uint32_t)hash->function, kernel};
            return;
        }
}

static bool has_function(const struct code_kernels *kernels, uint32_t kernel)
{
    return VEC_ANY(named, *kernels, named->kernel == kernel);
}

static void name_kernels(struct body_match *match)
{
    const struct core_program *body = match->core->core->code;
    const struct program *program = match->loader->assembly->program;
    struct shared_plan *shared = match->core->shared;
    bool *seen = ARENA_ARRAY(match->environment.arena, bool, program->kernels.count + 1);
    for (const struct core_insn *insn = body->lean; insn < body->lean + body->lean_count; insn++) {
        if (insn->op != DO_CHARGE || insn->kernel == SCALAR_OPS || seen[insn->kernel])
            continue;
        seen[insn->kernel] = true;
        VEC_FOR (symbol, match->core->binary->functions)
            if (!shared->is_named &&
                g_str_equal(symbol->name, program->kernels.items[insn->kernel]))
                *VEC_ADD(match->loader->arena, shared->kernels) =
                    (struct code_kernel){symbol->address, (uint16_t)insn->kernel};
        if (!shared->is_named && !has_function(&shared->kernels, insn->kernel))
            name_kernel(match, (uint16_t)insn->kernel);
        if (!has_function(&shared->kernels, insn->kernel))
            *VEC_ADD(match->loader->arena, match->core->code->inlined) = (uint16_t)insn->kernel;
    }
    shared->is_named = true;
}

static const char *lock_phrase(const struct body_match *match, bool releases, int32_t amount,
                               lock_id lock)
{
    const struct core_loader *loader = match->loader;
    const struct named_lock *named = match->renames ? NULL : image_lock(loader->image, lock);
    return arena_printf(loader->arena, "%s %d of %s%s", releases ? "releases" : "acquires", amount,
                        named && named->name ? "@" : "",
                        named && named->name ? named->name
                        : lock == NO_LOCK    ? "a lock that does not exist"
                                             : lock_text(lock).text);
}

static void report_difference(const struct body_match *match)
{
    const struct core_loader *loader = match->loader;
    const struct core_action *expected = match->expected;
    const struct code_action *found = match->found;
    struct findings *findings = loader->assembly->findings;
    struct tile_text name = tile_text(loader->device, match->core->core->tile);
    struct finding *finding = findings_add(
        findings, FINDING_MISMATCH,
        loader->assembly->program->is_placed_here ? SEVERITY_UNDECIDED : SEVERITY_ERROR,
        expected->origin ? expected->origin : match->core->core->origin,
        "after %" PRIu64 " lock operation%s %s %s here, but its machine code %s", match->count,
        plural(match->count), name.text,
        expected->kind == CORE_END
            ? "ends"
            : lock_phrase(match, expected->kind == CORE_RELEASE, expected->value, expected->lock),
        found->op == PLAN_END
            ? "ends"
            : lock_phrase(match, found->op == PLAN_RELEASE,
                          found->op == PLAN_RELEASE ? found->value : abs(found->value),
                          lock_of(match, found->lock)));
    finding_note(findings, finding, match->core->binary->origin,
                 "the code does so at address 0x%04X", found->pc);
    finding->hint = "build again, or name the files of one build";
}

enum body_likeness match_body(struct core_loader *loader, struct planned_core *core, bool reports)
{
    struct arena scratch = {0};
    struct body_match *match = ARENA_NEW(&scratch, struct body_match);
    match->loader = loader;
    match->core = core;
    match->memories.arena = &scratch;
    match->memories.device = loader->device;
    match->costs = ARENA_ARRAY(&scratch, uint64_t, loader->assembly->program->kernels.count + 1);
    match->environment =
        (struct core_environment){&scratch, .memories = &match->memories,
                                  .kernel_cycles = match->costs, .list_accesses = true};
    for (size_t i = 0; i < loader->assembly->program->kernels.count; i++)
        match->costs[i] = 1;
    enum body_likeness likeness = BODY_ALIKE;
    if (!locks_agree(match)) {
        match->renames = !loader->is_laid_out;
        likeness = match->renames && locks_agree(match) ? BODY_OTHER_LOCK_IDS : BODY_DIFFERS;
    }
    core->code->outer_loop = match->body->ops->outer_loop(match->body);
    if (likeness != BODY_DIFFERS) {
        memset(match->costs, 0, loader->assembly->program->kernels.count * sizeof *match->costs);
        name_kernels(match);
    } else if (reports) {
        report_difference(match);
    }
    arena_free(&scratch);
    return likeness;
}
