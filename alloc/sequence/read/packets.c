/* Control packets. They lie in a host buffer of their own, after the sequence's arguments, and the
 * shim of their column sends them. */
#include "alloc/layout/build.h"
#include "alloc/sequence/read/reader.h"

enum { WORDS_PER_PACKET = 4 };

static struct tile target_of(const struct ir_op *op)
{
    return address_tile((uint32_t)ir_get_int(op, KEY_address, 0));
}

/* Sends the words from `first` on, and waits until they have left. */
static void send_packets(struct sequence_reader *reader, const struct ir_op *op, size_t first)
{
    struct dma_channel channel = {
        {target_of(op).col, 0}, MM2S, (uint8_t)control_channel(reader->device, target_of(op))};
    const struct tile_spec *shim = device_tile(reader->device, 0);
    struct task_bd *bd = ARENA_NEW(reader->ir->arena, struct task_bd);
    *bd = (struct task_bd){.addressing = ADDRESS_OF_HOST,
                           .arg = reader->host_buffers,
                           .address = 4 * first,
                           .pinned = true,
                           .origin = op->origin};
    struct bd_spec spec = {.op = op,
                           .tile = channel.tile,
                           .channel = channel.index,
                           .length = (int64_t)(reader->packets.count - first)};
    spec.pattern = (struct access_pattern){{spec.length, 1, 1, 1}, {1}, (int64_t)first, 32, shim};
    if (!encode_bd(reader->ir, &spec, bd->words))
        fail_reading(reader);
    sequence_copy(reader->sequence,
                  &(struct dma_task){.channel = channel,
                                     .token = true,
                                     .bds = bd,
                                     .bd_count = 1,
                                     .origin = op->origin,
                                     .spare_id = reader->ir->options->allocator == ALLOCATOR_SAFE
                                                     ? SPARE_FOR_PACKETS
                                                     : NOT_SPARE});
    sequence_raw(reader->sequence,
                 &(struct insn){.op = OP_SYNC,
                                .sync = {channel.tile, 1, 1, MM2S, channel.index, NULL},
                                .origin = op->origin});
}

/* One packet, for `count` of the op's words from `done` on. */
static void add_packet(struct sequence_reader *reader, const struct ir_op *op, uint32_t done,
                       uint32_t count)
{
    struct arena *arena = reader->ir->arena;
    uint32_t address = (uint32_t)ir_get_int(op, KEY_address, 0) + 4 * done;
    uint32_t operation = read_field(reader, op, KEY_opcode, COMMAND_WRITE, COMMAND_WRITE_AND_REPLY);
    unsigned id = reader->sequence->controller_ids[tile_slot(reader->device, target_of(op))];
    *VEC_ADD(arena, reader->packets) =
        with_parity(id ? id - 1 : default_controller_id(reader->device, target_of(op).row));
    *VEC_ADD(arena, reader->packets) = with_parity(
        field_put(COMMAND_OFFSET, address_offset(address)) | field_put(COMMAND_WORDS, count - 1) |
        field_put(COMMAND_OPERATION, operation) |
        field_put(COMMAND_REPLY_ID, read_field(reader, op, KEY_stream_id, 0, HEADER_ID)));
    for (uint32_t i = done; operation != COMMAND_READ && i < done + count; i++)
        *VEC_ADD(arena, reader->packets) =
            (uint32_t)attr_number(reader, op, ir_item(ir_get(op, KEY_data), i), 0);
}

void read_control_packet(struct sequence_reader *reader, const struct ir_op *op)
{
    bool reads = ir_get_int(op, KEY_opcode, COMMAND_WRITE) == COMMAND_READ;
    uint32_t words = reads ? read_field(reader, op, KEY_length, 1, MAX_SEQUENCE_STEPS)
                           : ir_get_count(op, KEY_data);
    if (!device_has_tile(reader->device, target_of(op)))
        read_error(reader, op, "%s has no tile %u,%u", reader->device->name, target_of(op).col,
                   target_of(op).row);
    else if (!words)
        read_error(reader, op, "a control packet must read or write at least one word");
    for (uint32_t done = 0; done < words && spend_work(reader, op, WORDS_PER_PACKET);) {
        uint32_t count = MIN(words - done, WORDS_PER_PACKET);
        add_packet(reader, op, done, count);
        done += count;
        const struct ir_op *next = done < words ? op : op->next;
        if (reader->device->generation->quirks.joins_control_packets && next &&
            next->kind == IR_CONTROL_PACKET && tile_equal(target_of(op), target_of(next)))
            continue;
        send_packets(reader, op, reader->packets_sent);
        reader->packets_sent = reader->packets.count;
    }
}
