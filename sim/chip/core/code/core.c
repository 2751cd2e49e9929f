/* The table of operations of a core that runs machine code. It walks through the code's plan, and
 * makes a new one if it finds other values in its parameters. */
#include "sim/chip/core/core.h"
#include "model/registers.h"
#include "model/rng.h"
#include "sim/chip/core/code/plan.h"

#include <string.h>

/* A plan, and the values that it was made for. */
struct made_plan {
    struct made_plan *other;
    const struct code_plan *earlier, *plan;
    const struct parameter_values *history;
    size_t history_count;
};

struct code_core {
    struct core base;
    struct core_environment *environment;
    const struct core_code *code;
    struct made_plan made;
    struct core_action **actions; /* by their number in the plan; each is made when first needed */
    uint64_t pending;             /* 1 + the step of the action that was last given out, or 0 */
    struct plan_walk walk;
    uint64_t fresh_steps; /* that no table could repeat */
    uint32_t data[CORE_TRANSFER_WORDS];
    uint8_t known[CORE_TRANSFER_WORDS];
};

static bool place_of(const struct code_core *core, uint32_t address, struct tile *tile)
{
    return core_address_tile(core->environment->program->device, core->code->tile, address, tile);
}

static void adopt(struct code_core *core, struct made_plan made, uint64_t actions)
{
    if (made.plan != core->made.plan)
        core->actions =
            ARENA_ARRAY(core->environment->arena, struct core_action *, made.plan->actions.count);
    core->made = made;
    plan_seek(made.plan, &core->walk, actions);
}

static void restart(struct core *base)
{
    struct code_core *core = (struct code_core *)base;
    adopt(core, (struct made_plan){.plan = core->code->plan, core->code->parameters, 1}, 0);
    core->pending = 0;
}

/* Reads the parameters in `which`. True if any is not as `values` had it. */
static bool read_parameters(const struct code_core *core, uint64_t which,
                            struct parameter_values *values)
{
    bool differ = false;
    for (; which; which &= which - 1) {
        unsigned index = (unsigned)__builtin_ctzll(which);
        uint32_t address = core->code->setting->parameters.items[index], word = 0;
        uint32_t offset = address % CORE_WINDOW_BYTES;
        struct tile tile;
        place_of(core, address, &tile);
        const struct memory *memory = tile_memory_to(core->environment->memories, tile, offset + 4);
        bool is_known = memory_known(memory, offset, 4);
        if (is_known)
            memcpy(&word, memory->bytes + offset, sizeof word);
        differ |= word != values->words[index] || is_known != (values->known >> index & 1);
        values->words[index] = word;
        values->known = (values->known & ~(UINT64_C(1) << index)) | (uint64_t)is_known << index;
    }
    return differ;
}

static struct made_plan plan_for(struct code_core *core, const struct parameter_values *values)
{
    struct core_environment *environment = core->environment;
    const struct made_plan *now = &core->made;
    for (const struct made_plan *made = environment->plans; made; made = made->other)
        if (made->earlier == now->plan && !made->plan->reads_core_id &&
            memcmp(&made->history[made->history_count - 1], values, sizeof *values) == 0)
            return *made;
    size_t kept = now->history_count - (now->history[now->history_count - 1].from == values->from);
    struct parameter_values *history =
        ARENA_ARRAY(environment->arena, struct parameter_values, kept + 1);
    memcpy(history, now->history, kept * sizeof *history);
    history[kept] = *values;
    struct plan_request request = {core->code->setting, core->code->tile, history, kept + 1,
                                   .most_bundles =
                                       kept <= MAX_PARAMETER_CHANGES ? MAX_PLAN_BUNDLES : 0};
    struct made_plan made = {environment->plans, now->plan, plan_code(environment->arena, &request),
                             history, kept + 1};
    environment->plans = arena_copy(environment->arena, &made, sizeof made);
    return made;
}

/* Under new values, the work before the action may read yet other parameters. */
static G_GNUC_NO_INLINE void follow_parameters(struct code_core *core)
{
    core->fresh_steps++;
    for (;;) {
        const struct code_plan *plan = core->made.plan;
        struct parameter_values values = core->made.history[core->made.history_count - 1];
        if (!read_parameters(core, plan->steps.items[core->walk.step].action->parameters, &values))
            return;
        values.from = plan_tell(plan, &core->walk);
        adopt(core, plan_for(core, &values), values.from);
    }
}

static uint64_t cycles_of(const struct code_core *core, struct code_time time)
{
    return time.stalls + (core->environment->options->shortest_ways ? time.least : time.most);
}

static bool cost_is_given(const struct core_environment *environment, size_t kernel)
{
    return environment->kernel_cycles[kernel] !=
           kernel_usual_cycles(environment->program, kernel, environment->options->timing.kernel);
}

static void add_time(const struct code_core *core, const struct code_action *planned,
                     struct core_action *action)
{
    uint64_t own = cycles_of(core, planned->time), given = 0, costliest = 0;
    action->is_timed = planned->time.least == planned->time.most && !planned->time.is_unbounded;
    for (const struct code_calls *calls = planned->calls;
         calls < planned->calls + planned->call_count; calls++)
        VEC_FOR (kernel, core->code->kernels) {
            if (kernel->function != calls->function)
                continue;
            uint64_t cycles = cycles_of(core, calls->time);
            if (cost_is_given(core->environment, kernel->kernel)) {
                action->is_timed = false;
                own -= MIN(own, cycles);
                cycles = MIN(calls->count, UINT32_MAX) *
                         MIN(core->environment->kernel_cycles[kernel->kernel], UINT32_MAX / 2);
                given = MIN(given + cycles, INT64_MAX);
            }
            action->kernel = cycles >= costliest ? kernel->kernel : action->kernel;
            costliest = MAX(costliest, cycles);
        }
    /* A lock takes a cycle more than its bundle (traced on npu1). A word moves during its own. */
    action->cycles = planned->op <= PLAN_RELEASE ? own + given + 1 : own + given - MIN(own, 1);
}

/* Writes come first, since a kernel may read back what it has written. */
static void add_accesses(struct code_core *core, const struct code_action *planned,
                         const struct origin *origin, struct core_action *action)
{
    struct core_access *accesses =
        ARENA_ARRAY(core->environment->arena, struct core_access, planned->access_count);
    action->accesses = accesses;
    for (int writes = 1; writes >= 0; writes--)
        for (unsigned i = 0; i < planned->access_count; i++) {
            const struct code_access *access = &planned->accesses[i];
            uint32_t offset = access->range.first % CORE_WINDOW_BYTES;
            struct tile tile;
            if (access->is_write == writes && !access->is_variable &&
                place_of(core, access->range.first, &tile))
                accesses[action->access_count++] = (struct core_access){
                    writes ? ACCESS_WRITE : ACCESS_READ,
                    tile,
                    offset,
                    MIN(access->range.end - access->range.first, CORE_WINDOW_BYTES - offset),
                    access->has_gaps || access->perhaps,
                    .origin = origin};
        }
}

/* What the code stores is not worked out. */
static void forget_writes(const struct code_core *core, const struct code_action *planned)
{
    for (unsigned i = 0; i < planned->access_count; i++) {
        const struct code_access *access = &planned->accesses[i];
        uint64_t offset = access->range.first % CORE_WINDOW_BYTES;
        struct tile tile;
        if (!access->is_write || !place_of(core, access->range.first, &tile))
            continue;
        struct memory *memory = &core->environment->memories->of[tile_index(tile)];
        if (offset < memory->size)
            memory_mark(memory, offset,
                        MIN(access->range.end - access->range.first, memory->size - offset), false);
    }
}

static void stop_at(struct code_core *core, const struct code_plan *plan,
                    struct core_action *action)
{
    struct core_stop stop = {CORE_STOP_CODE, .plan = plan};
    action->kind = CORE_UNDECIDED;
    action->stop = arena_copy(core->environment->arena, &stop, sizeof stop);
}

static void set_kind(struct code_core *core, const struct code_action *planned,
                     struct core_action *action)
{
    static const struct code_plan bad_lock = {.ending = ENDS_INVALID};
    const struct code_plan *plan = core->made.plan;
    lock_id lock = core_lock(core->environment->program->device, core->code->tile, planned->lock);
    if (planned->op == PLAN_END) {
        action->kind = CORE_END;
        if (!plan_is_whole(plan))
            stop_at(core, plan, action);
    } else if (planned->op > PLAN_RELEASE) {
        action->kind =
            planned->op == PLAN_GET || planned->op == PLAN_CASCADE_GET ? CORE_GET : CORE_PUT;
        action->cascade = planned->op >= PLAN_CASCADE_GET;
        action->words = action->cascade ? CORE_TRANSFER_WORDS : 1;
        action->data = core->data;
        action->known = action->kind == CORE_GET
                            ? core->known
                            : arena_alloc(core->environment->arena, CORE_TRANSFER_WORDS);
    } else if (lock != NO_LOCK) {
        bool takes = planned->op == PLAN_ACQUIRE && planned->value < 0;
        action->kind = takes                         ? CORE_ACQUIRE
                       : planned->op == PLAN_RELEASE ? CORE_RELEASE
                                                     : CORE_ACQUIRE_EQUAL;
        action->lock = lock;
        action->value = takes ? -MAX(planned->value, -INT32_MAX) : planned->value;
    } else {
        struct code_plan *why = arena_copy(core->environment->arena, &bad_lock, sizeof bad_lock);
        why->ending_pc = planned->pc;
        stop_at(core, why, action);
    }
}

static G_GNUC_NO_INLINE struct core_action *make_action(struct code_core *core,
                                                        const struct code_action *planned)
{
    struct code_site site = {.origin = core->code->origin, .work = core->code->origin};
    VEC_FOR (named, core->code->sites)
        site = named->site == action_site(planned) ? *named : site;
    struct core_action *action = ARENA_NEW(core->environment->arena, struct core_action);
    action->kernel = NO_KERNEL;
    action->origin = site.origin;
    action->pc = MAX(planned->pc, 1);
    note_novelty(core->environment->novelty);
    set_kind(core, planned, action);
    add_time(core, planned, action);
    if (core->environment->list_accesses)
        add_accesses(core, planned, site.work, action);
    forget_writes(core, planned);
    return core->actions[planned->number] = action;
}

/* The map may be older than the plan. */
static uint32_t mapped_counters(const struct code_core *core)
{
    const struct code_plan *first = core->code->plan;
    return MIN(first->counters + (first->parameters ? 1 : 0), MAX_PLAN_COUNTERS);
}

static struct core_action *next_action(struct core *base)
{
    struct code_core *core = (struct code_core *)base;
    if (G_UNLIKELY(core->made.plan->steps.items[core->walk.step].action->parameters))
        follow_parameters(core);
    core->fresh_steps += core->made.plan->counters > mapped_counters(core);
    core->pending = core->walk.step + 1;
    const struct code_action *planned = plan_next(core->made.plan, &core->walk);
    struct core_action *action = core->actions[planned->number];
    if (G_UNLIKELY(core->environment->with_data))
        forget_writes(core, planned);
    return G_LIKELY(action) ? action : make_action(core, planned);
}

/* The first trip of a loop is reached by another way than the later ones, so the pending action
 * counts only by what it does. */
static uint64_t fingerprint(const struct core *base)
{
    const struct code_core *core = (const struct code_core *)base;
    const struct code_plan *plan = core->made.plan;
    const struct code_action *pending =
        core->pending ? plan->steps.items[core->pending - 1].action : NULL;
    uint64_t hash = hash_mix(core->made.history_count, core->walk.step);
    hash = hash_mix(hash, pending ? (uint64_t)pending->lock << 8 | (pending->op + 1) : 0);
    for (uint32_t i = 0; i < plan->counters; i++)
        hash = hash_mix(hash, MIN(core->walk.counters[i], ENDLESS_TRIPS + 1));
    return hash;
}

static void map(struct core *base, struct state_map *state)
{
    struct code_core *core = (struct code_core *)base;
    MAP_REPEATS(state, core->pending);
    MAP_REPEATS(state, core->walk.step);
    map_still(state, &core->fresh_steps);
    MAP_REPEATS(state, core->made.plan);
    for (uint32_t i = 0; i < mapped_counters(core); i++)
        *VEC_ADD(state->arena, state->countdowns) =
            (struct countdown){&core->walk.counters[i], .margin = 1, .reloads = &core->walk.reloads,
                               .reload_bit = UINT64_C(1) << i};
}

/* A bit for the lock, as the core numbers it; 0 if it is out of its reach. */
static uint64_t lock_bit(const struct code_core *core, lock_id lock)
{
    struct tile tile;
    for (unsigned window = 0; window < CORE_WINDOWS && lock_index(lock) < CORE_WINDOW_LOCKS;
         window++)
        if (core_window_tile(core->environment->program->device, core->code->tile, window, &tile) &&
            tile_equal(tile, lock_tile(lock)))
            return UINT64_C(1) << (window * CORE_WINDOW_LOCKS + lock_index(lock));
    return 0;
}

static bool is_steered_by(const struct code_core *core, uint32_t address)
{
    struct tile tile;
    return VEC_ANY(
        parameter, core->code->setting->parameters,
        core->code->plan->parameters >> (parameter - core->code->setting->parameters.items) & 1 &&
            place_of(core, *parameter, &tile) &&
            tile_address(tile, *parameter % CORE_WINDOW_BYTES) == address);
}

static enum answer ask(const struct core *base, enum core_question question, uint32_t subject)
{
    const struct code_core *core = (const struct code_core *)base;
    const struct code_plan *plan = core->made.plan, *first = core->code->plan;
    uint64_t locks = plan->steps.items->releases | first->steps.items->releases;
    switch (question) {
    case CORE_WILL_RELEASE:
        if (!first->parameters && core->pending)
            locks = plan->steps.items[core->pending - 1].releases;
        break;
    case CORE_EVER_RELEASES:
        break;
    case CORE_USES_LOCK:
        locks = plan->locks | first->locks;
        break;
    case CORE_EVER_RECEIVES:
        return first->receives || first->cascades_in ? ANSWER_YES : ANSWER_NO;
    case CORE_STEERED_BY_DATA:
        return first->parameters ? ANSWER_YES : ANSWER_NO;
    case CORE_STEERED_BY:
        return is_steered_by(core, subject) ? ANSWER_YES : ANSWER_NO;
    default:
        return ANSWER_NO;
    }
    uint64_t bit = lock_bit(core, (lock_id)subject);
    return locks & bit                          ? ANSWER_YES
           : bit && core->code->parameters_vary ? ANSWER_UNKNOWN
                                                : ANSWER_NO;
}

static const struct origin *outer_loop(const struct core *base)
{
    return ((const struct code_core *)base)->code->outer_loop;
}

struct core *code_core_create(struct core_environment *environment, const struct image_core *source)
{
    static const struct core_ops ops = {restart, next_action, fingerprint, map,
                                        ask,     outer_loop,  true};
    const struct core_code *code = source->machine_code;
    if (!code || (source->code && environment->with_data))
        return NULL;
    VEC_FOR (kernel, code->inlined)
        if (cost_is_given(environment, *kernel))
            return NULL;
    struct code_core *core = ARENA_NEW(environment->arena, struct code_core);
    *core = (struct code_core){{&ops}, environment, .code = code};
    restart(&core->base);
    return &core->base;
}
