/* A built configuration against the MLIR's routes, BD chains and locks. */
#include "load/compare/mismatch.h"
#include "load/compare/routes.h"
#include "load/compare/transfers.h"

#include <inttypes.h>

enum { OWN, BUILT };

struct lock_setting {
    uint8_t value;
    lock_id partner; /* on the other side, plus 1 */
    const struct origin *origin;
};

struct configuration_match {
    const struct device *device;
    const struct image *design;
    const char *name;
    struct findings *findings;
    struct arena *scratch;
    struct lock_setting *locks[2];
    int64_t **shifts; /* by the design's buffer: how much further on it was built; or NULL */
    bool is_placed_here;
    actor_id channel; /* whose chain is being compared */
    struct finding *finding;
};

G_GNUC_PRINTF(3, 4)
static bool differ(struct configuration_match *match, const struct origin *origin,
                   const char *format, ...)
{
    va_list args;
    va_start(args, format);
    match->finding =
        findings_vadd(match->findings, FINDING_MISMATCH, SEVERITY_ERROR, origin, format, args);
    va_end(args);
    return false;
}

static const char *end_phrase(const struct configuration_match *match, struct flow_end end,
                              enum direction direction)
{
    return channel_phrase(match->scratch, match->device, match->design,
                          end.port.bundle == BUNDLE_DMA
                              ? channel_actor(end.tile, direction, end.port.channel)
                              : core_actor(end.tile));
}

/* A router's masks let more ids through than a design names, so only further circuits count. */
static bool match_routes(struct configuration_match *match, const struct image *built)
{
    struct traced_routes own = trace_routes(match->scratch, match->device, match->design),
                         theirs = trace_routes(match->scratch, match->device, built);
    VEC_FOR (route, own) {
        const struct traced_route *twin = route_like(&theirs, route);
        uint32_t lost = route->ids & ~(twin ? twin->ids : 0);
        if (lost)
            return differ(match, route->origin, "%s sends %sto %s here, but not in %s",
                          end_phrase(match, route->from, MM2S),
                          twin ? arena_printf(match->scratch, "packet %d ", __builtin_ctz(lost))
                               : "",
                          end_phrase(match, route->to, S2MM), match->name);
    }
    VEC_FOR (route, theirs)
        if (route->ids == UINT32_MAX && !route_like(&own, route))
            return differ(match, match->design->origin, "%s sends to %s in %s, but not here",
                          end_phrase(match, route->from, MM2S), end_phrase(match, route->to, S2MM),
                          match->name);
    return true;
}

static struct lock_setting *read_locks(const struct configuration_match *match,
                                       const struct image *image)
{
    struct lock_setting *locks = ARENA_ARRAY(match->scratch, struct lock_setting, LOCK_LIMIT);
    VEC_FOR (insn, image->config) {
        struct reg reg = reg_at(match->device, insn->address);
        struct tile tile = address_tile(insn->address);
        if (reg.kind == REG_LOCK && insn_stores(insn).count && device_has_tile(match->device, tile))
            locks[tile_lock(tile, reg.index)] = (struct lock_setting){
                (uint8_t)field_get(device_tile(match->device, tile.row)->lock_value,
                                   *insn_stores(insn).words),
                .origin = insn->origin};
    }
    return locks;
}

static const struct tile_spec *spec_of(const struct configuration_match *match)
{
    return device_tile(match->device, actor_tile(match->channel).row);
}

/* The tile that a BD's lock or address names, with `*place` made a place within that tile. */
static struct tile tile_reached(const struct configuration_match *match, uint32_t *place,
                                uint32_t window)
{
    struct tile tile = actor_tile(match->channel);
    if (spec_of(match)->neighbour_channels)
        tile.col = (uint8_t)((tile.col + *place / window - WINDOW_OWN) % NPU_MAX_COLUMNS);
    *place %= window;
    return tile;
}

static const char *subject(const struct configuration_match *match)
{
    return channel_phrase(match->scratch, match->device, match->design, match->channel);
}

static bool match_lock(struct configuration_match *match, const struct pushed_bd *bds[2],
                       enum bd_field field)
{
    lock_id ids[2];
    for (int side = OWN; side <= BUILT; side++) {
        uint32_t index = bd_get(spec_of(match), bds[side]->words, field);
        struct tile tile = tile_reached(match, &index, spec_of(match)->locks);
        ids[side] = tile_lock(tile, index);
    }
    struct lock_setting *own = &match->locks[OWN][ids[OWN]],
                        *built = &match->locks[BUILT][ids[BUILT]];
    if (!own->partner && !built->partner) {
        own->partner = ids[BUILT] + 1;
        built->partner = ids[OWN] + 1;
    }
    if (own->partner != ids[BUILT] + 1)
        return differ(match, bds[OWN]->origin, "this BD of %s %s another lock in %s",
                      subject(match), field == BD_ACQUIRE_LOCK ? "acquires" : "releases",
                      match->name);
    return own->value == built->value ||
           differ(match, own->origin, "this lock of %s starts at %u here, but at %u in %s",
                  subject(match), own->value, built->value, match->name);
}

/* A buffer may lie anywhere, but all its BDs must agree where. */
static bool match_address(struct configuration_match *match, const struct pushed_bd *bds[2])
{
    const struct tile_spec *spec = spec_of(match);
    if (spec->kind == TILE_SHIM)
        return true;
    uint32_t own = 4 * bd_get(spec, bds[OWN]->words, BD_ADDRESS);
    int64_t shift = 4 * (int64_t)bd_get(spec, bds[BUILT]->words, BD_ADDRESS) - own;
    struct tile tile = tile_reached(match, &own, spec->memory_bytes);
    const struct named_buffer *buffer = image_buffer_at(match->design, tile, own);
    if (!buffer)
        return true;
    int64_t **known = &match->shifts[buffer - match->design->buffers.items];
    if (!*known)
        *known = arena_copy(match->scratch, &shift, sizeof shift);
    return **known == shift || differ(match, bds[OWN]->origin,
                                      "this BD of %s lies %" PRId64
                                      " bytes further on in %s, beside the other BDs of its buffer",
                                      subject(match), shift - **known, match->name);
}

/* A field as far as it acts: compilers leave different things in those that do not. */
static int64_t acting_value(const struct tile_spec *spec, const uint32_t *words,
                            enum bd_field field)
{
    uint32_t value = bd_get(spec, words, field);
    switch (field) {
    case BD_ACQUIRE_VALUE:
        return bd_get(spec, words, BD_ACQUIRE) ? lock_operand(value) : 0;
    case BD_RELEASE_VALUE:
        return lock_operand(value);
    case BD_PACKET_ID:
        return bd_get(spec, words, BD_PACKET) ? value : 0;
    default:
        return value;
    }
}

static bool match_words(struct configuration_match *match, const struct pushed_bd *bds[2])
{
    static const enum bd_field fields[] = {
        BD_LENGTH,        BD_PACKET,       BD_PACKET_ID,    BD_ACQUIRE,       BD_ACQUIRE_VALUE,
        BD_RELEASE_VALUE, BD_D0_WRAP,      BD_D1_WRAP,      BD_D2_WRAP,       BD_D0_STEP,
        BD_D1_STEP,       BD_D2_STEP,      BD_D3_STEP,      BD_D0_PAD_BEFORE, BD_D1_PAD_BEFORE,
        BD_D2_PAD_BEFORE, BD_D0_PAD_AFTER, BD_D1_PAD_AFTER, BD_D2_PAD_AFTER,  BD_ITERATION_WRAP,
        BD_ITERATION_STEP};
    const struct tile_spec *spec = spec_of(match);
    struct pushed_task tasks[2] = {{bds[OWN], 1, .runs = 1}, {bds[BUILT], 1, .runs = 1}};
    struct transfer_difference unused;
    bool walk_alike = compare_transfers(spec, &(struct pushed_tasks){&tasks[OWN], 1, 1},
                                        &(struct pushed_tasks){&tasks[BUILT], 1, 1}, &(uint64_t){0},
                                        &unused) == TRANSFERS_ALIKE;
    for (const enum bd_field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        int64_t own = acting_value(spec, bds[OWN]->words, *field),
                built = acting_value(spec, bds[BUILT]->words, *field);
        bool is_step = (*field >= BD_D0_STEP && *field <= BD_D3_STEP);
        if (own != built && !(walk_alike && *field >= BD_D0_STEP && *field <= BD_D2_WRAP))
            return differ(match, bds[OWN]->origin,
                          "this BD of %s has %s=%" PRId64 " here, but %" PRId64 " in %s",
                          subject(match), bd_field_names[*field], own + is_step, built + is_step,
                          match->name);
    }
    return true;
}

static bool match_bd(struct configuration_match *match, const struct pushed_bd *bds[2])
{
    const struct tile_spec *spec = spec_of(match);
    struct pushed_bd unlocked = *bds[BUILT];
    /* Older compilers give locks to a pool of constants, which needs none. */
    if (match->is_placed_here && !bd_get(spec, bds[OWN]->words, BD_ACQUIRE)) {
        bd_set(spec, unlocked.words, BD_ACQUIRE, 0);
        bd_set(spec, unlocked.words, BD_RELEASE_VALUE,
               bd_get(spec, bds[OWN]->words, BD_RELEASE_VALUE));
    }
    if (match_words(match, (const struct pushed_bd *[]){bds[OWN], &unlocked}) &&
        match_address(match, bds) &&
        (!bd_get(spec, bds[OWN]->words, BD_ACQUIRE) || match_lock(match, bds, BD_ACQUIRE_LOCK)) &&
        (!bd_get(spec, bds[OWN]->words, BD_RELEASE_VALUE) ||
         match_lock(match, bds, BD_RELEASE_LOCK)))
        return true;
    if (bds[BUILT]->origin)
        finding_note(match->findings, match->finding, bds[BUILT]->origin, "the BD as it was built");
    return false;
}

static const char *chain_phrase(struct arena *arena, const struct pushed_task *task)
{
    return arena_printf(arena, "%u BD%s %s", task->count, plural(task->count),
                        task->loops_to < task->count
                            ? arena_printf(arena, "with a loop of %u", task->count - task->loops_to)
                            : arena_printf(arena, "%u time%s", task->runs, plural(task->runs)));
}

static bool match_task(struct configuration_match *match, const struct pushed_task *own,
                       const struct pushed_task *built)
{
    if (own->count != built->count || own->loops_to != built->loops_to ||
        (own->loops_to == own->count && own->runs != built->runs))
        return differ(match, own->origin, "%s runs %s here, but %s in %s", subject(match),
                      chain_phrase(match->scratch, own), chain_phrase(match->scratch, built),
                      match->name);
    return ALL_BELOW(i, own->count,
                     match_bd(match, (const struct pushed_bd *[]){&own->bds[i], &built->bds[i]}));
}

static bool match_channel(struct configuration_match *match, const struct pushed_tasks *own,
                          const struct pushed_tasks *built)
{
    if (own->count != built->count)
        return differ(match, own->count ? own->items->origin : match->design->origin,
                      "%s starts with %zu task%s here, but with %zu in %s", subject(match),
                      own->count, plural(own->count), built->count, match->name);
    return ALL_BELOW(i, own->count, match_task(match, &own->items[i], &built->items[i]));
}

static bool match_chains(struct configuration_match *match, const struct image *built)
{
    const struct pushes_by_channel *own = read_pushes(match->scratch, match->device,
                                                      &match->design->config),
                                   *theirs =
                                       read_pushes(match->scratch, match->device, &built->config);
    if (!own || !theirs)
        return differ(match, match->design->origin, "%s starts millions of BDs", match->name);
    /* From the cores down, since compilers differ most in what they make of mem tiles. */
    for (unsigned row = match->device->rows; row-- > 0;)
        for (match->channel = 0; match->channel < FAR_END_BIT; match->channel++)
            if (actor_tile(match->channel).row == row &&
                !match_channel(match, &own->of[match->channel], &theirs->of[match->channel])) {
                match->finding->actor = match->channel;
                return false;
            }
    return true;
}

/* Locks that no BD names are paired, within their tile, by their values. Older compilers
 * give a fifo's end in a shim locks that nothing uses. */
static bool match_other_locks(struct configuration_match *match)
{
    for (lock_id lock = 0; lock < (lock_id)LOCK_LIMIT; lock++) {
        struct lock_setting *own = &match->locks[OWN][lock], *built = &match->locks[BUILT][lock];
        if (own->origin && !own->partner && !built->partner && own->value == built->value)
            own->partner = built->partner = lock + 1;
    }
    for (lock_id lock = 0; lock < (lock_id)LOCK_LIMIT; lock++) {
        const struct lock_setting *own = &match->locks[OWN][lock];
        struct lock_setting *tile = &match->locks[BUILT][tile_lock(lock_tile(lock), 0)];
        unsigned twin = 0;
        if (own->partner || !own->origin || !lock_tile(lock).row)
            continue;
        while (twin < MAX_LOCKS && (tile[twin].partner || tile[twin].value != own->value))
            twin++;
        if (twin == MAX_LOCKS)
            return differ(match, own->origin,
                          "this lock starts at %u here, but no such lock of its tile does in %s",
                          own->value, match->name);
        tile[twin].partner = lock + 1;
    }
    for (lock_id lock = 0; lock < (lock_id)LOCK_LIMIT && !match->is_placed_here; lock++) {
        const struct lock_setting *built = &match->locks[BUILT][lock];
        const struct origin *own = match->locks[OWN][lock].origin;
        if (own && built->value && !built->partner && lock_tile(lock).row)
            return differ(match, own,
                          "lock %u of %s starts at %u in %s, but no such lock does here",
                          lock_index(lock), tile_text(match->device, lock_tile(lock)).text,
                          built->value, match->name);
    }
    return true;
}

struct finding *match_configuration(const struct program *program, const struct image *design,
                                    const struct image *built, const char *name,
                                    struct findings *findings)
{
    struct arena scratch = {0};
    struct configuration_match match = {program->device,
                                        design,
                                        name,
                                        findings,
                                        .scratch = &scratch,
                                        .is_placed_here = program->is_placed_here};
    match.locks[OWN] = read_locks(&match, design);
    match.locks[BUILT] = read_locks(&match, built);
    match.shifts = ARENA_ARRAY(&scratch, int64_t *, design->buffers.count + 1);
    if (match_routes(&match, built) && match_chains(&match, built))
        match_other_locks(&match);
    arena_free(&scratch);
    return match.finding;
}
