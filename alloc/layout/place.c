/* Places logical tiles where mlir-aie's sequential placer does: cores first, column by column,
 * then each mem tile and shim near the columns that it serves. */
#include "alloc/layout/placer.h"
#include "alloc/passes.h"

struct spot {
    bool is_open;     /* a core tile that is still to be had */
    int channels[2];  /* in use */
    site_list claims; /* the neighbours that want it for one of their peers */
};

struct placer {
    struct ir *ir;
    const struct device *device;
    struct spot *spots;
};

static struct spot *spot_at(const struct placer *placer, struct tile tile)
{
    return &placer->spots[tile_slot(placer->device, tile)];
}

/* ---- Constraints on a core ---- */

static int demand_of(const struct site *site)
{
    return site->neighbours[S2MM] + site->neighbours[MM2S];
}

/* The other core tiles whose memory a core there reaches. Gives their number. */
static int list_neighbours(const struct placer *placer, struct tile tile, struct spot *found[3])
{
    const struct tile around[] = {{tile.col, (uint8_t)(tile.row - 1)},
                                  {tile.col, (uint8_t)(tile.row + 1)},
                                  {(uint8_t)(tile.col - 1), tile.row}};
    int count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(around); i++)
        if (device_has_tile(placer->device, around[i]) &&
            tile_reaches_memory(placer->device, tile, around[i]))
            found[count++] = spot_at(placer, around[i]);
    return count;
}

/* The first tie to a fixed tile that the site breaks where it is, or NULL. */
static const struct tie *broken_tie(const struct placer *placer, const struct site *site)
{
    VEC_FOR (tie, site->ties) {
        if (tie->kind == TIE_FIFO || !site_is_fixed(tie->peer))
            continue;
        struct tile from = site_tile(tie->is_outgoing ? site : tie->peer);
        struct tile to = site_tile(tie->is_outgoing ? tie->peer : site);
        int east = to.col - from.col, south = from.row - to.row;
        if (tie->kind == TIE_BUFFER ? !tile_reaches_memory(placer->device, from, to)
                                    : east + south != 1 || east * south != 0)
            return tie;
    }
    return NULL;
}

/* Of the site's fifo ties in one direction, those to fixed tiles that are near, or that are not. */
static int count_fixed_peers(const struct placer *placer, const struct site *site,
                             enum direction direction, bool near)
{
    int count = 0;
    VEC_FOR (tie, site->ties)
        count += tie->kind == TIE_FIFO && tie->is_outgoing == (direction == MM2S) &&
                 site_is_fixed(tie->peer) &&
                 tile_reaches_memory(placer->device, site_tile(site), site_tile(tie->peer)) == near;
    return count;
}

static bool can_afford_far_peers(const struct placer *placer, const struct site *site,
                                 enum direction direction)
{
    return count_fixed_peers(placer, site, direction, false) <=
           count_fifo_ties(site, direction) - site->neighbours[direction];
}

/* Whether the site, and each fixed peer, is left with enough channels and open neighbours. */
static bool suits_fifos(const struct placer *placer, const struct site *site)
{
    if (count_fifo_ties(site, S2MM) + count_fifo_ties(site, MM2S) == 0)
        return true;
    struct spot *neighbours[3];
    int open = 0;
    for (int i = list_neighbours(placer, site_tile(site), neighbours); i > 0; i--)
        open += neighbours[i - 1]->is_open;
    for (enum direction side = S2MM; side <= MM2S; side++) {
        open -= MAX(0, site->neighbours[side] - count_fixed_peers(placer, site, side, true));
        if (open < 0 || !can_afford_far_peers(placer, site, side))
            return false;
    }
    return VEC_ALL(tie, site->ties,
                   tie->kind != TIE_FIFO || !site_is_fixed(tie->peer) ||
                       can_afford_far_peers(placer, tie->peer, tie->is_outgoing ? S2MM : MM2S));
}

static bool is_fifo_peer(const struct site *site, const struct site *other)
{
    return VEC_ANY(tie, site->ties, tie->kind == TIE_FIFO && tie->peer == other);
}

/* Leaves the site on the tile if that will do. */
static bool try_tile(const struct placer *placer, struct site *site, struct tile tile,
                     bool ignores_claims)
{
    const struct spot *spot = spot_at(placer, tile);
    int col = site->col, row = site->row;
    if (!spot->is_open || (col != ANYWHERE && col != tile.col) ||
        (row != ANYWHERE && row != tile.row) ||
        (!ignores_claims && !VEC_ALL(owner, spot->claims, is_fifo_peer(site, *owner))))
        return false;
    site->col = tile.col;
    site->row = tile.row;
    if (!broken_tie(placer, site) && suits_fifos(placer, site))
        return true;
    site->col = col;
    site->row = row;
    return false;
}

/* A core that needs neighbours tries the inner rows of a column before the two outer ones. */
static bool try_column(const struct placer *placer, struct site *site, uint8_t col,
                       bool ignores_claims)
{
    unsigned lowest = placer->device->mem_rows + 1U, highest = placer->device->rows - 1U;
    for (unsigned row = lowest + 1; demand_of(site) && row < highest; row++)
        if (try_tile(placer, site, (struct tile){col, (uint8_t)row}, ignores_claims))
            return true;
    for (unsigned row = lowest; row <= highest; row++)
        if (try_tile(placer, site, (struct tile){col, (uint8_t)row}, ignores_claims))
            return true;
    return false;
}

static bool choose_core_tile(const struct placer *placer, struct site *site)
{
    for (int ignores_claims = 0; ignores_claims < 2; ignores_claims++)
        if (ANY_BELOW(col, placer->device->columns,
                      try_column(placer, site, (uint8_t)col, ignores_claims)))
            return true;
    ir_error(placer->ir, site->op, "no free core tile suits this one");
    VEC_FOR (tie, site->ties)
        if (site_is_fixed(tie->peer))
            ir_note(placer->ir, tie->peer->op, "it shares a %s with this tile, at (%d, %d)",
                    tie->kind == TIE_BUFFER ? "buffer"
                    : tie->kind == TIE_FIFO ? "fifo"
                                            : "cascade",
                    tie->peer->col, tie->peer->row);
    return false;
}

/* ---- Taking a tile ---- */

static bool has_channels(const struct placer *placer, const struct site *site, struct tile tile)
{
    const int *used = spot_at(placer, tile)->channels;
    return MAX(used[S2MM] + site->channels[S2MM], used[MM2S] + site->channels[MM2S]) <=
           placer->device->generation->tiles[site->kind]->channels;
}

static bool occupy(const struct placer *placer, struct site *site)
{
    struct spot *spot = spot_at(placer, site_tile(site)), *neighbours[3];
    int limit = placer->device->generation->tiles[site->kind]->channels;
    const struct tie *tie = broken_tie(placer, site);
    if (tie)
        return ir_error(placer->ir, site->op, "tile (%d, %d) is not placed to share its %s",
                        site->col, site->row, tie->kind == TIE_BUFFER ? "buffer" : "cascade") ||
               ir_note(placer->ir, tie->peer->op, "the other tile is at (%d, %d)", tie->peer->col,
                       tie->peer->row);
    if (!has_channels(placer, site, site_tile(site)))
        return ir_error(placer->ir, site->op,
                        "this needs %d S2MM and %d MM2S channels, but tile (%d, %d) has %d and %d",
                        site->channels[S2MM], site->channels[MM2S], site->col, site->row,
                        limit - spot->channels[S2MM], limit - spot->channels[MM2S]);
    spot->is_open = false;
    spot->channels[S2MM] += site->channels[S2MM];
    spot->channels[MM2S] += site->channels[MM2S];
    for (int i = demand_of(site) ? list_neighbours(placer, site_tile(site), neighbours) : 0; i--;)
        *VEC_ADD(placer->ir->arena, neighbours[i]->claims) = site;
    return true;
}

/* ---- Mem tiles and shims ---- */

struct tile_span {
    int low, high;
    int64_t sum, count;
};

/* A far end whose column is not known yet stands for its own far ends. */
static void widen(struct tile_span *span, const site_list *far_ends, const struct site *unless)
{
    VEC_FOR (item, *far_ends) {
        const struct site *peer = *item;
        if (peer->col != ANYWHERE) {
            span->low = span->count ? MIN(span->low, peer->col) : peer->col;
            span->high = MAX(span->high, peer->col);
            span->sum += peer->col;
            span->count++;
        } else if (unless && peer != unless) {
            VEC_FOR (stream, peer->streams)
                widen(span, stream, NULL);
        }
    }
}

/* The column from which the site's streams stray least; of equals, the nearest to their mean. */
static int central_column(const struct placer *placer, const struct site *site)
{
    int columns = placer->device->columns, best = 0;
    int *cost = ARENA_ARRAY(placer->ir->arena, int, (size_t)columns);
    int64_t sum = 0, count = 0;
    VEC_FOR (stream, site->streams) {
        struct tile_span span = {0};
        widen(&span, stream, site);
        sum += span.sum;
        count += span.count;
        for (int col = 0; span.count && col < columns; col++)
            cost[col] += MAX(0, MAX(span.low - col, col - span.high));
    }
    for (int col = 1; col < columns; col++)
        if (cost[col] < cost[best] ||
            (cost[col] == cost[best] && ABS(col * count - sum) < ABS(best * count - sum)))
            best = col;
    return best;
}

static bool can_serve(const struct placer *placer, const struct site *site, struct tile tile)
{
    return device_tile_kind(placer->device, tile.row) == site->kind &&
           (site->kind != TILE_SHIM || placer->device->shim_dma_columns >> tile.col & 1) &&
           has_channels(placer, site, tile);
}

/* The nearest tile with channels to spare; of equals, the least busy. */
static bool choose_other_tile(const struct placer *placer, struct site *site)
{
    int target = site->col != ANYWHERE ? site->col : central_column(placer, site), best = INT_MAX;
    for (uint8_t col = 0; col < placer->device->columns; col++)
        for (uint8_t row = 0; row <= placer->device->mem_rows; row++) {
            const int *used = spot_at(placer, (struct tile){col, row})->channels;
            int cost = ABS(col - target) * 4 * MAX_CHANNELS + used[S2MM] + used[MM2S];
            if (cost < best && can_serve(placer, site, (struct tile){col, row})) {
                best = cost;
                site->col = col;
                site->row = row;
            }
        }
    return best < INT_MAX ||
           ir_error(placer->ir, site->op, "no %s tile has %d S2MM and %d MM2S channels left",
                    placer->device->generation->tiles[site->kind]->name, site->channels[S2MM],
                    site->channels[MM2S]);
}

/* ---- The pass ---- */

/* Lower ranks go first: pinned tiles, then cores by their need of neighbours, then the rest. */
static int64_t rank_of(const void *item)
{
    const struct site *site = item;
    enum { WIDTH = 24 };
    int open_coordinates = (site->col == ANYWHERE) + (site->row == ANYWHERE);
    if (site->kind != TILE_CORE && open_coordinates)
        return (INT64_C(3) << 2 * WIDTH) - site->channels[S2MM] - site->channels[MM2S];
    int64_t priority = demand_of(site);
    VEC_FOR (tie, site->ties)
        if (tie->kind == TIE_FIFO)
            priority = MAX(priority, demand_of(tie->peer));
    return ((int64_t)open_coordinates << 2 * WIDTH) - (priority << WIDTH) - demand_of(site);
}

static bool place_sites(struct ir *ir, const site_list *sites)
{
    const struct device *device = ir->device;
    struct placer placer = {ir, device, ARENA_ARRAY(ir->arena, struct spot, tile_slots(device))};
    unsigned limit = ir->options->cores_per_column;
    for (size_t slot = 0; slot < tile_slots(device); slot++) {
        size_t row = slot % device->rows;
        placer.spots[slot].is_open =
            row > device->mem_rows && (!limit || row - device->mem_rows <= limit);
    }
    struct site **order = SORTED(ir->arena, *sites, rank_of);
    for (size_t i = 0; i < sites->count; i++) {
        struct site *site = order[i];
        if (!site_is_fixed(site) &&
            !(site->kind == TILE_CORE ? choose_core_tile : choose_other_tile)(&placer, site))
            return false;
        if (!occupy(&placer, site))
            return false;
    }
    return true;
}

static bool read_site(struct ir *ir, struct ir_op *op, struct site *site)
{
    const struct device *device = ir->device;
    int64_t col = ir_get_int(op, KEY_col, ANYWHERE), row = ir_get_int(op, KEY_row, ANYWHERE);
    int64_t type = ir_get_int(op, KEY_tile_type, LOGICAL_CORE);
    bool is_logical = op->kind == IR_LOGICAL_TILE;
    *site = (struct site){.op = op, .is_logical = is_logical, .col = (int)col, .row = (int)row};
    site->kind = type == LOGICAL_CORE ? TILE_CORE : type == LOGICAL_MEM ? TILE_MEM : TILE_SHIM;
    if (is_logical && row != ANYWHERE && device_tile_kind(device, (unsigned)row) != site->kind)
        return ir_error(ir, op, "row %ld has no %s tiles", row,
                        device->generation->tiles[site->kind]->name);
    if (is_logical && type == LOGICAL_SHIM_PL && !site_is_fixed(site))
        return ir_error(ir, op, "a shim without a DMA must be given its coordinates");
    op->mark = site;
    return true;
}

/* A new tile op keeps the line of its first logical tile. */
static void replace_site(struct ir *ir, struct ir_op *device, const struct site *site)
{
    struct ir_value *tile = ir_tile_value(ir, device, site_tile(site));
    const struct ir_attr *scheme = ir_get(site->op, KEY_allocation_scheme);
    if (tile->op->origin == device->origin)
        tile->op->origin = site->op->origin;
    if (scheme)
        ir_set(ir, tile->op, KEY_allocation_scheme, *scheme);
    ir_replace(site->op->results, tile);
    ir_erase(site->op);
}

bool place_tiles(struct ir *ir, struct ir_op *device)
{
    site_list logical = {0};
    IR_FOR_OPS (op, ir_body(device)) {
        if (op->kind != IR_TILE && op->kind != IR_LOGICAL_TILE)
            continue;
        if (!read_site(ir, op, ARENA_NEW(ir->arena, struct site)))
            return false;
        if (op->kind == IR_LOGICAL_TILE)
            *VEC_ADD(ir->arena, logical) = op->mark;
    }
    if (!logical.count)
        return true;
    find_constraints(ir, device, &logical);
    if (!place_sites(ir, &logical))
        return false;
    VEC_FOR (site, logical)
        replace_site(ir, device, *site);
    return true;
}
