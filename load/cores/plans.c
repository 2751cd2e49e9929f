/* Makes a plan for each core of an image, once for all the cores that are alike. */
#include "load/cores/cores.h"
#include "sim/chip/core/code/plan.h"

#include <string.h>

#define SAME_ITEMS(a, b)       \
    ((a).count == (b).count && \
     (!(a).count || memcmp((a).items, (b).items, (a).count * sizeof *(a).items) == 0))

static bool same_binary(const struct core_binary *a, const struct core_binary *b)
{
    bool same = a->text_size == b->text_size && a->data.count == b->data.count &&
                memcmp(a->text, b->text, a->text_size) == 0;
    for (size_t i = 0; same && i < a->data.count; i++) {
        const struct data_segment *x = &a->data.items[i], *y = &b->data.items[i];
        same = x->address == y->address && x->size == y->size &&
               memcmp(x->bytes, y->bytes, x->size) == 0;
    }
    return same;
}

static const struct code_plan *make_plan(struct core_loader *loader,
                                         const struct code_setting *setting,
                                         const struct parameter_values *values, struct tile tile)
{
    struct plan_request request = {setting, tile, values, 1,
                                   .most_bundles = MIN(loader->bundles_left, MAX_PLAN_BUNDLES)};
    const struct code_plan *plan = plan_code(loader->arena, &request);
    loader->bundles_left -= MIN(loader->bundles_left, plan->bundles_run);
    return plan;
}

static bool same_steps(const struct code_plan *a, const struct code_plan *b)
{
    bool same = a->ending == b->ending && a->steps.count == b->steps.count &&
                a->stores_blindly == b->stores_blindly;
    for (size_t i = 0; same && i < a->steps.count; i++) {
        const struct plan_step *x = &a->steps.items[i], *y = &b->steps.items[i];
        same = x->op == y->op && x->trips == y->trips &&
               (!x->action ||
                memcmp(x->action, y->action, offsetof(struct code_action, parameters)) == 0);
    }
    return same;
}

/* A parameter that is only data, such as a factor, then needs no watching. */
static void try_without_parameters(struct core_loader *loader, struct shared_plan *shared,
                                   struct tile tile)
{
    struct code_setting *blind = arena_copy(loader->arena, shared->setting, sizeof *blind);
    blind->parameters.count = 0;
    blind->shared.capacity = blind->shared.count;
    VEC_FOR (parameter, shared->setting->parameters)
        *VEC_ADD(loader->arena, blind->shared) = (struct code_range){*parameter, *parameter + 4};
    const struct code_plan *plan = make_plan(loader, blind, &shared->values, tile);
    if (plan_is_whole(plan) && same_steps(plan, shared->plan)) {
        shared->plan = plan;
        shared->blind = blind;
    }
}

static struct shared_plan *plan_in(struct core_loader *loader, struct tile tile,
                                   bool with_neighbours)
{
    struct shared_plan made = {.knows_neighbours = with_neighbours};
    const struct code_setting *setting = made.setting =
        setting_of(loader->array, tile, with_neighbours, &made.values);
    VEC_FOR (item, loader->plans) {
        const struct code_setting *other = (*item)->setting;
        if (!(*item)->plan->reads_core_id && same_binary(other->binary, setting->binary) &&
            SAME_ITEMS(other->buffers, setting->buffers) &&
            SAME_ITEMS(other->shared, setting->shared) &&
            SAME_ITEMS(other->parameters, setting->parameters) &&
            (!(*item)->plan->parameters ||
             memcmp(&(*item)->values, &made.values, sizeof made.values) == 0))
            return *item;
    }
    made.plan = make_plan(loader, setting, &made.values, tile);
    if (made.plan->parameters && plan_is_whole(made.plan))
        try_without_parameters(loader, &made, tile);
    return *VEC_ADD(loader->arena, loader->plans) = arena_copy(loader->arena, &made, sizeof made);
}

static bool needs_neighbours(const struct code_plan *plan)
{
    VEC_FOR (action, plan->actions)
        for (unsigned i = 0; i < (*action)->access_count; i++)
            if ((*action)->accesses[i].range.first < CORE_OWN_START)
                return true;
    return !plan_is_whole(plan);
}

static struct shared_plan *plan_core(struct core_loader *loader, struct tile tile)
{
    struct shared_plan *shared = plan_in(loader, tile, false);
    return needs_neighbours(shared->plan) ? plan_in(loader, tile, true) : shared;
}

static void note_writes_to_neighbours(struct core_loader *loader, const struct planned_core *core)
{
    VEC_FOR (action, core->shared->plan->actions)
        for (unsigned i = 0; i < (*action)->access_count; i++) {
            struct code_range range = (*action)->accesses[i].range;
            uint32_t start = range.first / CORE_WINDOW_BYTES * CORE_WINDOW_BYTES;
            struct tile tile;
            if ((*action)->accesses[i].is_write && start < CORE_OWN_START &&
                core_address_tile(loader->device, core->core->tile, start, &tile))
                ranges_add(loader->arena, &loaded_tile_at(loader->array, tile)->overwritten,
                           (struct code_range){range.first - start, range.end - start});
        }
}

static bool relies_on_overwritten(struct core_loader *loader, const struct planned_core *core)
{
    VEC_FOR (relied, core->shared->plan->relied_on)
        VEC_FOR (range, loaded_tile_at(loader->array, core->core->tile)->overwritten)
            if (relied->first < CORE_OWN_START + range->end &&
                CORE_OWN_START + range->first < relied->end)
                return true;
    return false;
}

void plan_cores(struct core_loader *loader)
{
    loader->cores.count = 0;
    VEC_FOR (core, loader->image->cores) {
        const struct core_binary *binary = loader->array->binaries.of[tile_index(core->tile)];
        if (core_binary_has_code(binary) && !loaded_tile_at(loader->array, core->tile)->replaced)
            *VEC_ADD(loader->arena, loader->cores) =
                (struct planned_core){core, binary, .shared = plan_core(loader, core->tile)};
    }
    VEC_FOR (core, loader->cores)
        note_writes_to_neighbours(loader, core);
    VEC_FOR (core, loader->cores)
        if (relies_on_overwritten(loader, core))
            core->shared = plan_core(loader, core->core->tile);
}
