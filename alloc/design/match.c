/* Finds the ops behind the instructions of another compiler.
 *
 * Versions differ in BD ids, polls and controller writes, but agree on the order of what they do to
 * each register. So instructions are sorted into lanes by target, and paired within a lane. */
#include "alloc/passes.h"
#include "model/bd.h"

struct target_lane {
    VEC(const struct insn *) own;
    size_t foreign_count, paired;
};

static struct reg target(const struct device *device, const struct insn *insn)
{
    bool has_address = insn->op <= OP_MASK_POLL || insn->op == OP_PATCH || insn->op == OP_UPDATE;
    return has_address ? reg_at(device, insn->address) : (struct reg){.kind = REG_UNKNOWN};
}

static struct target_lane *lane_of(struct arena *arena, const struct device *device,
                                   struct name_table *lanes, const struct insn *insn)
{
    struct reg reg = target(device, insn);
    uint32_t key[2] = {insn->op, insn->address};
    if (insn->op == OP_SYNC)
        key[1] = tile_address(insn->sync.first,
                              (uint32_t)insn->sync.direction << 8 | insn->sync.channel);
    else if (reg.kind == REG_BD) /* all of a tile's BDs are one lane */
        key[1] = tile_address(address_tile(insn->address), 0xFFFFFU - reg.word);
    return NAMED_OBJECT(arena, lanes, key, struct target_lane);
}

/* Where the lanes differ in length, pairing stops at the first instruction that differs. */
static const struct insn *next_partner(struct target_lane *lane, const struct insn *insn)
{
    const struct insn *own = lane->paired < lane->own.count ? lane->own.items[lane->paired] : NULL;
    bool is_alike =
        own && own->address == insn->address && (insn->op != OP_WRITE || own->value == insn->value);
    if (!own ||
        (lane->own.count != lane->foreign_count && (!is_alike || insn->op == OP_MASK_POLL))) {
        lane->paired = lane->own.count;
        return NULL;
    }
    lane->paired++;
    return own;
}

/* The origin of the next push of each BD and on each channel, as a tile's are seen from the end. */
struct pushes {
    const struct origin *of_bd[MAX_BDS], *on_channel[2][MAX_CHANNELS];
};

/* What is left unpaired belongs to the push that it prepares. */
static void attribute_to_pushes(struct arena *arena, const struct device *device,
                                struct insn_list *foreign, const bool *is_paired)
{
    struct pushes *tiles = ARENA_ARRAY(arena, struct pushes, TILE_LIMIT);
    for (size_t i = foreign->count; i-- > 0;) {
        struct insn *insn = &foreign->items[i];
        struct tile tile = address_tile(insn->address);
        struct pushes *pushes = &tiles[tile_index(tile)];
        struct reg reg = target(device, insn);
        const struct origin *origin = NULL;
        if (reg.kind == REG_QUEUE && insn->op == OP_WRITE) {
            origin = is_paired[i] ? insn->origin : NULL;
            pushes->on_channel[reg.direction][reg.index] = origin;
            pushes
                ->of_bd[field_get(device_tile(device, tile.row)->queue_bd, insn->value) % MAX_BDS] =
                origin;
        } else if (reg.kind == REG_BD) {
            origin = pushes->of_bd[reg.index];
        } else if (reg.kind == REG_CONTROL || reg.kind == REG_STATUS) {
            origin = pushes->on_channel[reg.direction][reg.index];
        }
        if (origin && !is_paired[i])
            insn->origin = origin;
    }
}

void match_instructions(const struct device *device, const struct insn_list *own,
                        struct insn_list *foreign)
{
    struct arena arena = {0};
    struct name_table lanes = {0};
    bool *is_paired = ARENA_ARRAY(&arena, bool, foreign->count);
    VEC_FOR (insn, *own) {
        struct target_lane *lane = lane_of(&arena, device, &lanes, insn);
        *VEC_ADD(&arena, lane->own) = insn;
    }
    VEC_FOR (insn, *foreign)
        lane_of(&arena, device, &lanes, insn)->foreign_count++;
    for (size_t i = 0; i < foreign->count; i++) {
        struct insn *insn = &foreign->items[i];
        const struct insn *partner = next_partner(lane_of(&arena, device, &lanes, insn), insn);
        is_paired[i] = partner && partner->origin;
        if (is_paired[i]) {
            insn->origin = partner->origin;
            insn->insertion = partner->insertion;
            if (insn->op == OP_SYNC)
                insn->sync.meant = partner->sync.meant;
        }
    }
    attribute_to_pushes(&arena, device, foreign, is_paired);
    arena_free(&arena);
}
