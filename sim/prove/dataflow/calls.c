/* What a core's call was given, and where what it made has gone. */
#include "sim/prove/dataflow/history.h"

static void add_call(struct whereabouts *whereabouts, const struct data_touch *touch,
                     struct arena *arena)
{
    actor_id core = touch->place->actor->id;
    VEC_FOR (known, whereabouts->calls)
        if (known->core == core) {
            known->first = MIN(known->first, touch->call);
            known->last = MAX(known->last, touch->call);
            return;
        }
    *VEC_ADD(arena, whereabouts->calls) = (struct call_range){core, touch->call, touch->call};
}

static void add_host_parts(struct whereabouts *whereabouts, size_t arg, struct used_grids *grids,
                           struct arena *arena)
{
    struct arena scratch = {0};
    struct used_grids ranges = {0};
    whereabouts->is_cut_short |= !grids_flatten(&scratch, grids, 0);
    VEC_FOR (range, *grids) {
        struct grid *last = ranges.count ? &ranges.items[ranges.count - 1].grid : NULL;
        if (range->uses.reads && last && last->base + grid_size(last) == range->grid.base)
            *last = grid_of_range(last->base, grid_size(last) + grid_size(&range->grid));
        else if (range->uses.reads)
            *VEC_ADD(&scratch, ranges) = (struct used_grid){.grid = range->grid};
    }
    grids_fold(&ranges);
    VEC_FOR (part, ranges)
        *VEC_ADD(arena, whereabouts->host) = (struct host_part){arg, grid_scaled(part->grid, 4)};
    arena_free(&scratch);
}

static struct whereabouts whereabouts_of(struct data_history *history, struct touch_index at,
                                         bool forward, struct arena *arena)
{
    const struct data_place *place = touch_at(at)->place;
    struct word_list words = {0};
    words_add_range(&history->arena, &words, place->first, place->words);
    struct data_trail trail = trail_of(history, at, words, forward);
    struct whereabouts whereabouts = {.is_cut_short = trail.is_cut_short};
    for (size_t arg = 0; arg < history->machine->program->args.count; arg++)
        add_host_parts(&whereabouts, arg, &trail.host[arg], arena);
    VEC_FOR (call, trail.calls)
        add_call(&whereabouts, *call, arena);
    return whereabouts;
}

static void add_operand(struct data_history *history, struct call_account *account,
                        struct touch_index at, struct arena *arena)
{
    const struct data_touch *touch = touch_at(at);
    const struct data_place *place = touch->place;
    struct call_operand operand = {.buffer = place->buffer,
                                   .takes = place_takes(place) && place->is_fed,
                                   .makes = place_makes(place) && place->is_drained};
    if (!operand.takes && !operand.makes)
        return;
    VEC_FOR (known, account->operands)
        if (known->buffer == place->buffer && known->takes == operand.takes &&
            known->makes == operand.makes && place->kind == ACCESS_KERNEL && place->buffer &&
            4 * place->words >= place->buffer->bytes)
            return;
    if (operand.takes)
        operand.from = whereabouts_of(history, at, false, arena);
    if (operand.makes)
        operand.to = whereabouts_of(history, at, true, arena);
    account->kernel =
        touch->kernel == NO_KERNEL ? NULL : history->machine->program->kernels.items[touch->kernel];
    account->origin = account->origin ? account->origin : touch->origin;
    *VEC_ADD(arena, account->operands) = operand;
}

/* The first that takes something from another actor, or else the first. */
static uint32_t first_telling_call(const struct data_history *history, const struct actor *core)
{
    uint32_t first = UINT32_MAX;
    VEC_FOR (memory, history->memories)
        VEC_FOR (place, (*memory)->places)
            if ((*place)->actor == core && place_takes(*place) && (*place)->is_fed) {
                uint32_t call = (*memory)->touches.items[(*place)->first_touch].call;
                first = call ? MIN(first, call) : first;
            }
    return first == UINT32_MAX ? 1 : first;
}

static struct call_account account_for_call(struct data_history *history, const struct actor *core,
                                            uint64_t call, struct arena *arena)
{
    struct call_account account = {core->id, call, .calls = history_of(history, core)->calls};
    VEC_FOR (memory, history->memories) {
        bool is_reached = VEC_ANY(place, (*memory)->places, (*place)->actor == core);
        for (size_t i = 0; is_reached && i < (*memory)->touches.count; i++) {
            const struct data_touch *touch = &(*memory)->touches.items[i];
            if (touch->place->actor == core && touch->call > call)
                break;
            if (touch->place->actor == core && touch->call == call)
                add_operand(history, &account, (struct touch_index){*memory, i}, arena);
        }
    }
    return account;
}

struct call_accounts account_for_calls(struct data_history *history, actor_id core, uint64_t call,
                                       struct arena *arena)
{
    struct call_accounts accounts = {0};
    for (unsigned tile = 0; tile < TILE_LIMIT; tile++) {
        const struct actor *actor = machine_actor(history->machine, core_actor(tile_at(tile)));
        if (!actor || (core == NO_ACTOR ? !history_of(history, actor)->calls : actor->id != core))
            continue;
        struct call_account account = account_for_call(
            history, actor, call ? call : first_telling_call(history, actor), arena);
        *VEC_ADD(arena, accounts) = account;
    }
    return accounts;
}
