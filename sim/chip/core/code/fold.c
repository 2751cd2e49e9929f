/* Folds the actions into loops, each as short and as early as it can be. The trips that were run
 * before and after a trial then are trips of one loop, so a run that repeats comes back to the same
 * step. */
#include "model/rng.h"
#include "sim/chip/core/code/executor.h"

/* Trips of a repeat that are added one by one before it is taken as it is, and how far back a
 * search for an earlier trip goes. */
enum { TRIPS_TRIED = 4, MOST_CANDIDATES = 64 };
/* A body, once its own loops are folded, is at most so many times as long. */
enum { REACH = 64 };

/* An action once, or a body so many times. Equal actions and bodies are at one address. */
struct plan_part {
    const void *what;
    uint64_t trips; /* 1 for an action */
};

NAMED_VEC(plan_parts, struct plan_part);

/* The nearest earlier part of the same `what`, and the nearest loop. A place is 1 + an index. */
struct part_links {
    size_t same, loop;
};

struct plan_folder {
    struct executor *executor;
    GHashTable *actions, *bodies;
    struct plan_parts folded;
    VEC(struct part_links) links; /* for each of `folded` */
    GHashTable *last_places;      /* by `what` */
    size_t lowest_change;
};

static guint hash_action(gconstpointer key)
{
    const struct code_action *action = key;
    uint64_t hash = hash_mix(action->pc | (uint64_t)action->caller << 16, action->time.most);
    for (unsigned i = 0; i < action->access_count; i++)
        hash = hash * 31 + action->accesses[i].range.first;
    return (guint)hash;
}

static gboolean same_action(gconstpointer left, gconstpointer right)
{
    const struct code_action *a = left, *b = right;
    if (memcmp(a, b, offsetof(struct code_action, accesses)) != 0 ||
        a->access_count != b->access_count || a->call_count != b->call_count)
        return FALSE;
    for (unsigned i = 0; i < a->access_count; i++) {
        const struct code_access *x = &a->accesses[i], *y = &b->accesses[i];
        if (x->range.first != y->range.first || x->range.end != y->range.end ||
            x->is_write != y->is_write || x->has_gaps != y->has_gaps || x->perhaps != y->perhaps)
            return FALSE;
    }
    return !a->call_count || memcmp(a->calls, b->calls, a->call_count * sizeof *a->calls) == 0;
}

static guint hash_body(gconstpointer key)
{
    uint64_t hash = 0;
    VEC_FOR (part, *(const struct plan_parts *)key)
        hash = hash_mix(hash, (uintptr_t)part->what + part->trips);
    return (guint)hash;
}

static gboolean same_body(gconstpointer left, gconstpointer right)
{
    const struct plan_parts *a = left, *b = right;
    return a->count == b->count && memcmp(a->items, b->items, a->count * sizeof *a->items) == 0;
}

/* One that is known only by its start ends where the next begins. */
static struct code_range extent_of(const struct executor *executor, uint8_t buffer)
{
    struct code_range extent = executor->buffers.items[buffer - 1];
    if (extent.end > extent.first)
        return extent;
    extent.end = (extent.first / CORE_WINDOW_BYTES + 1) * CORE_WINDOW_BYTES;
    VEC_FOR (other, executor->buffers)
        if (other->first > extent.first)
            extent.end = MIN(extent.end, other->first);
    return extent;
}

/* A pipelined loop reads ahead, past its buffer's end, and drops what it gets. So only a sure write
 * is believed beyond its buffer. False if nothing is left. */
static bool settle_access(const struct executor *executor, const struct logged_access *logged,
                          struct code_access *access)
{
    uint8_t buffer = logged->first.buffer;
    if (buffer == STACK_BUFFER || (!buffer && !logged->is_write))
        return false;
    *access = (struct code_access){{logged->first.number, logged->first.number + logged->bytes},
                                   .pc = logged->pc,
                                   logged->is_write,
                                   logged->has_gaps,
                                   logged->perhaps};
    if (!buffer)
        return true;
    struct code_range extent = extent_of(executor, buffer);
    access->buffer = executor->buffers.items[buffer - 1];
    access->is_variable = access->buffer.first == access->buffer.end &&
                          executor->setting->lists_all_buffers &&
                          access->buffer.first >= CORE_OWN_START;
    VEC_FOR (segment, executor->setting->binary->data)
        access->is_variable |= access->buffer.first == access->buffer.end &&
                               access->buffer.first - segment->address < segment->size;
    if (!is_known(logged->first))
        access->range = extent;
    else if (!logged->is_write || logged->perhaps)
        access->range = (struct code_range){MAX(access->range.first, extent.first),
                                            MIN(access->range.end, extent.end)};
    return access->range.first < access->range.end;
}

static int compare_accesses(const void *left, const void *right)
{
    const struct code_access *a = left, *b = right;
    return a->range.first != b->range.first ? (int)(a->range.first - b->range.first)
           : a->range.end != b->range.end
               ? (int)(a->range.end - b->range.end)
               : 2 * (a->is_write - b->is_write) + a->perhaps - b->perhaps;
}

static const struct code_action *keep_action(struct plan_folder *folder,
                                             const struct logged_action *logged)
{
    struct executor *executor = folder->executor;
    struct code_access accesses[MAX_LOGGED];
    struct code_action action = logged->action;
    action.accesses = accesses;
    action.access_count = 0;
    for (unsigned i = 0; i < logged->action.access_count && action.access_count < MAX_LOGGED; i++)
        action.access_count +=
            settle_access(executor, &logged->accesses[i], &accesses[action.access_count]);
    qsort(accesses, action.access_count, sizeof *accesses, compare_accesses);
    struct code_action *kept = g_hash_table_lookup(folder->actions, &action);
    if (kept)
        return kept;
    static const struct code_calls no_calls;
    struct arena *arena = executor->plan_arena;
    action.accesses = arena_copy(arena, accesses, action.access_count * sizeof *accesses);
    action.calls = action.call_count
                       ? arena_copy(arena, action.calls, action.call_count * sizeof *action.calls)
                       : &no_calls;
    action.number = (uint32_t)executor->plan->actions.count;
    kept = arena_copy(arena, &action, sizeof action);
    g_hash_table_add(folder->actions, kept);
    return *VEC_ADD(arena, executor->plan->actions) = kept;
}

static const struct plan_parts *keep_body(struct plan_folder *folder, struct plan_parts body)
{
    struct plan_parts *kept = g_hash_table_lookup(folder->bodies, &body);
    if (kept)
        return kept;
    struct arena *arena = folder->executor->arena;
    body.items = arena_copy(arena, body.items, body.count * sizeof *body.items);
    kept = arena_copy(arena, &body, sizeof body);
    g_hash_table_add(folder->bodies, kept);
    return kept;
}

static void push_part(struct plan_folder *folder, struct plan_part part)
{
    struct arena *arena = folder->executor->arena;
    size_t count = folder->folded.count;
    struct part_links links = {
        GPOINTER_TO_SIZE(g_hash_table_lookup(folder->last_places, part.what)),
        !count                                      ? 0
        : folder->folded.items[count - 1].trips > 1 ? count
                                                    : folder->links.items[count - 1].loop};
    *VEC_ADD(arena, folder->links) = links;
    *VEC_ADD(arena, folder->folded) = part;
    g_hash_table_insert(folder->last_places, (void *)part.what, GSIZE_TO_POINTER(count + 1));
}

static void pop_parts(struct plan_folder *folder, size_t count)
{
    while (count--)
        g_hash_table_insert(folder->last_places,
                            (void *)folder->folded.items[--folder->folded.count].what,
                            GSIZE_TO_POINTER(folder->links.items[--folder->links.count].same));
    folder->lowest_change = MIN(folder->lowest_change, folder->folded.count);
}

static struct plan_parts parts_after(const struct plan_folder *folder, size_t place)
{
    return (struct plan_parts){folder->folded.items + place, folder->folded.count - place, 0};
}

/* True if the last parts were one more trip of the loop before them, or a second of a new one. */
static bool fold_end(struct plan_folder *folder)
{
    const struct part_links *links = folder->links.items, *last = &links[folder->links.count - 1];
    unsigned tries = MOST_CANDIDATES;
    for (size_t place = last->loop; place && tries--; place = links[place - 1].loop) {
        struct plan_part *loop = &folder->folded.items[place - 1];
        struct plan_parts end = parts_after(folder, place);
        if (same_body(loop->what, &end)) {
            loop->trips++;
            pop_parts(folder, end.count);
            folder->lowest_change = MIN(folder->lowest_change, place - 1);
            return true;
        }
    }
    tries = MOST_CANDIDATES;
    for (size_t place = last->same; 2 * place >= folder->folded.count && place && tries--;
         place = links[place - 1].same) {
        struct plan_parts end = parts_after(folder, place);
        if (same_body(&(struct plan_parts){end.items - end.count, end.count, 0}, &end)) {
            struct plan_part loop = {keep_body(folder, end), 2};
            pop_parts(folder, 2 * end.count);
            push_part(folder, loop);
            return true;
        }
    }
    return false;
}

/* The one loop that has gained trips, if the parts are otherwise as they were. */
static struct plan_part *only_gain(const struct plan_part *before, struct plan_parts now,
                                   uint64_t *gain)
{
    struct plan_part *grown = NULL;
    for (size_t i = 0; i < now.count; i++) {
        bool grows = now.items[i].trips != before[i].trips;
        if (now.items[i].what != before[i].what || (grows && grown))
            return NULL;
        if (grows) {
            grown = &now.items[i];
            *gain = grown->trips - before[i].trips;
        }
    }
    return grown;
}

static void append(struct plan_folder *folder, struct plan_part part);

/* A loop is added a trip at a time, until it is clear what a trip does to the parts. */
static void append_loop(struct plan_folder *folder, const struct plan_parts *body, uint64_t trips)
{
    for (unsigned tried = 0; trips && (tried < TRIPS_TRIED || trips == 1); tried++) {
        size_t count = folder->folded.count, lowest = folder->lowest_change;
        size_t kept = count - MIN(count, REACH * (body->count + 1));
        g_autofree struct plan_part *before =
            count ? g_memdup2(folder->folded.items + kept, (count - kept) * sizeof *before) : NULL;
        folder->lowest_change = count;
        VEC_FOR (part, *body)
            append(folder, *part);
        trips--;
        uint64_t gain = 0;
        struct plan_part *grown =
            before && folder->folded.count == count && folder->lowest_change >= kept
                ? only_gain(before, parts_after(folder, kept), &gain)
                : NULL;
        folder->lowest_change = MIN(folder->lowest_change, lowest);
        if (grown) {
            grown->trips += gain * trips;
            return;
        }
    }
    if (trips)
        push_part(folder, (struct plan_part){body, trips});
}

static void append(struct plan_folder *folder, struct plan_part part)
{
    if (part.trips > 1) {
        append_loop(folder, part.what, part.trips);
        return;
    }
    push_part(folder, part);
    while (fold_end(folder))
        continue;
}

/* The logged entries as parts, with each repeat in place of its body. */
static struct plan_parts gather_parts(struct plan_folder *folder)
{
    struct executor *executor = folder->executor;
    struct plan_parts parts = {0};
    size_t *starts = ARENA_ARRAY(executor->arena, size_t, executor->logged.count);
    for (size_t i = 0; i < executor->logged.count; i++) {
        const struct logged_action *logged = &executor->logged.items[i];
        struct plan_part part = {.trips = logged->body ? logged->trips : 1};
        starts[i] = parts.count;
        if (logged->body) {
            size_t first = starts[i - logged->body];
            part.what =
                keep_body(folder, (struct plan_parts){parts.items + first, parts.count - first, 0});
            parts.count = first;
        } else {
            part.what = keep_action(folder, logged);
        }
        *VEC_ADD(executor->arena, parts) = part;
    }
    return parts;
}

/* Returns the actions that they take. */
static uint64_t add_steps(struct executor *executor, const struct plan_parts *parts, uint32_t depth)
{
    struct code_plan *plan = executor->plan;
    uint64_t actions = 0;
    VEC_FOR (part, *parts) {
        const struct code_action *action = part->what;
        size_t first = plan->steps.count;
        struct plan_step *step = VEC_ADD(executor->plan_arena, plan->steps);
        if (part->trips == 1) {
            *step = (struct plan_step){action->op, .action = action};
            actions++;
            continue;
        }
        plan->counters = MAX(plan->counters, depth + 1);
        struct plan_step loop = {PLAN_AGAIN, depth, (uint32_t)first + 1, part->trips,
                                 .trip_actions = add_steps(executor, part->what, depth + 1)};
        *VEC_ADD(executor->plan_arena, plan->steps) = loop;
        loop.op = PLAN_LOOP;
        loop.body = (uint32_t)plan->steps.count;
        plan->steps.items[first] = loop;
        actions += loop.trips * loop.trip_actions;
    }
    return actions;
}

static void sum_up_steps(struct code_plan *plan)
{
    uint64_t releases = 0;
    for (size_t i = plan->steps.count, end = i; i--;) {
        const struct plan_step *step = &plan->steps.items[i];
        if (step->op == PLAN_ACQUIRE || step->op == PLAN_RELEASE)
            plan->locks |= UINT64_C(1) << step->action->lock;
        if (step->op == PLAN_RELEASE)
            releases |= UINT64_C(1) << step->action->lock;
        plan->receives |= step->op == PLAN_GET;
        plan->cascades_in |= step->op == PLAN_CASCADE_GET;
        plan->cascades_out |= step->op == PLAN_CASCADE_PUT;
        /* Within a loop, all of it lies ahead. */
        if (end == i + 1 ? step->op != PLAN_AGAIN : step->op == PLAN_LOOP && step->counter == 0)
            while (end > i)
                plan->steps.items[--end].releases = releases;
    }
}

void fold_actions(struct executor *executor)
{
    g_autoptr(GHashTable) actions = g_hash_table_new(hash_action, same_action);
    g_autoptr(GHashTable) bodies = g_hash_table_new(hash_body, same_body);
    g_autoptr(GHashTable) last_places = g_hash_table_new(NULL, NULL);
    struct plan_folder folder = {executor, actions, bodies, .last_places = last_places};
    size_t count = executor->logged.count;
    if (!count || executor->logged.items[count - 1].action.op != PLAN_END)
        *VEC_ADD(executor->arena, executor->logged) =
            (struct logged_action){.action = {PLAN_END, .pc = (uint16_t)executor->plan->ending_pc}};
    struct plan_parts logged = gather_parts(&folder);
    VEC_FOR (part, logged)
        append(&folder, *part);
    add_steps(executor, &folder.folded, 0);
    sum_up_steps(executor->plan);
}
