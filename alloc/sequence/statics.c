#include "alloc/sequence/statics.h"

static void record_write(struct static_tile *tile, const struct tile_spec *spec,
                         const struct channel_write *write, const struct origin *origin)
{
    if (write->reg.kind == REG_BD) {
        tile->held |= bd_bit(write->reg.index);
        bd_store(spec, tile->words[write->reg.index], write->reg.word, write->stores);
        return;
    }
    struct static_channel *channel =
        &tile->channels[write->reg.direction * MAX_CHANNELS + write->reg.index];
    if (write->reg.kind == REG_CONTROL) {
        channel->out_of_order |= (write->value & spec->control_out_of_order) != 0;
        return;
    }
    struct bd_chain chain =
        bd_chain_walk(bd_chain_from(spec, field_get(spec->queue_bd, write->value)), tile->words);
    channel->pushes++;
    if (chain.endless && !channel->endless) {
        channel->endless = chain.bds;
        channel->origin = origin;
    }
}

static void read_writes(struct statics *statics, const struct image *image,
                        struct static_tile **tiles, bool pushes)
{
    const struct device *device = statics->program->device;
    VEC_FOR (insn, image->config)
        FOR_WRITES (write, device, insn) {
            enum reg_kind kind = write.reg.kind;
            if (pushes ? kind != REG_QUEUE : kind != REG_BD && kind != REG_CONTROL)
                continue;
            struct static_tile **tile = &tiles[tile_slot(device, write.tile)];
            if (!*tile)
                *tile = ARENA_NEW(statics->arena, struct static_tile);
            record_write(*tile, device_tile(device, write.tile.row), &write, insn->origin);
        }
}

const struct static_tile *static_tile(struct statics *statics, const struct image *image,
                                      struct tile tile)
{
    static const struct static_tile empty;
    if (!image)
        return &empty;
    const struct device *device = statics->program->device;
    struct static_tile ***tiles = &statics->tiles[image - statics->program->images.items];
    if (!*tiles) {
        *tiles = ARENA_ARRAY(statics->arena, struct static_tile *, tile_slots(device));
        /* BDs first, since a chain may be written after its push. */
        read_writes(statics, image, *tiles, false);
        read_writes(statics, image, *tiles, true);
    }
    const struct static_tile *found = (*tiles)[tile_slot(device, tile)];
    return found ? found : &empty;
}
