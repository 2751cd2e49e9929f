/* The tiles, channels and symbols that ops name. */
#include "alloc/sequence/read/reader.h"

#include <inttypes.h>

void adopt_tiles(struct sequence_reader *reader, struct ir_op *device)
{
    bool is_home = ir_body(device) == reader->root->block;
    uint16_t *declared =
        is_home ? ARENA_ARRAY(reader->ir->arena, uint16_t, tile_slots(reader->device)) : NULL;
    IR_FOR_OPS (op, ir_body(device)) {
        struct tile tile;
        reader->work += !is_home && reader->work < MAX_SEQUENCE_WORK;
        if (op->kind != IR_TILE || !ir_tile(op->results, &tile) ||
            !device_has_tile(reader->device, tile))
            continue;
        size_t number = tile_slot(reader->device, tile);
        if (is_home)
            set_value(reader, op->results,
                      (struct value){.kind = VALUE_TILE, .index = declared[number]++});
        uint8_t *id = &reader->sequence->controller_ids[number];
        const struct ir_attr *packet = ir_field(ir_get(op, KEY_controller_id), KEY_pkt_id);
        if (packet && !*id)
            *id = (uint8_t)((ir_attr_int(packet, 0) & HEADER_ID) + 1);
    }
}

bool read_tile(struct sequence_reader *reader, const struct ir_op *op, struct ir_value *value,
               struct tile *tile)
{
    struct value known = value_of(reader, value);
    *tile = (struct tile){0};
    if (known.kind != VALUE_STATIC || known.runtime || !ir_tile(known.alias, tile))
        return read_error(reader, op, "this needs a placed tile");
    return device_has_tile(reader->device, *tile) ||
           read_error(reader, op, "%s has no tile %u,%u", reader->device->name, tile->col,
                      tile->row);
}

bool read_coordinates(struct sequence_reader *reader, const struct ir_op *op, struct tile *tile)
{
    tile->col = (uint8_t)read_field(reader, op, KEY_column, 0, reader->device->columns - 1U);
    tile->row = (uint8_t)read_field(reader, op, KEY_row, 0, reader->device->rows - 1U);
    return !reader->failed;
}

bool read_channel(struct sequence_reader *reader, const struct ir_op *op, const struct ir_op *named,
                  struct tile tile, struct dma_channel *channel)
{
    int64_t index = ir_get_int(named, KEY_channel, 0);
    enum direction direction = ir_get_int(named, KEY_direction, 0) ? MM2S : S2MM;
    *channel = (struct dma_channel){tile, (uint8_t)direction, (uint8_t)index};
    return (index == channel->index && channel_exists(reader->device, *channel)) ||
           read_error(reader, op, "%s has no %s channel %" PRId64,
                      tile_text(reader->device, tile).text, direction_name(direction), index);
}

struct ir_op *read_symbol(struct sequence_reader *reader, const struct ir_op *op, enum ir_key key,
                          enum ir_kind kind)
{
    const char *name = ir_get_string(op, key);
    const struct ir_op *scope = kind == IR_SEQUENCE ? reader->configured
                                : kind == IR_DEVICE ? reader->ir->module
                                                    : op;
    struct ir_op *found = name ? ir_symbol(reader->ir, scope, name) : NULL;
    if (found && found->kind == kind)
        return found;
    read_error(reader, op, "@%s names no %s", name ? name : "",
               ir_op_name(&(struct ir_op){.kind = kind}));
    return NULL;
}

struct ir_op *read_allocation(struct sequence_reader *reader, const struct ir_op *op,
                              enum ir_key key, struct dma_channel *channel)
{
    struct ir_op *allocation = read_symbol(reader, op, key, IR_SHIM_ALLOCATION);
    struct tile tile;
    return allocation && read_tile(reader, op, allocation->operands[0], &tile) &&
                   read_channel(reader, op, allocation, tile, channel)
               ? allocation
               : NULL;
}
