/* The rig's arguments and instructions. */
#include "tests/support/rig.h"

#include "model/bd.h"
#include "tests/support/npu.h"

#include <assert.h>
#include <string.h>

static const struct source_file sequence_file = {"sequence", NULL};
static const struct source_file config_file = {"config", NULL};

struct rig *rig_create(const char *device)
{
    struct rig *rig = g_new0(struct rig, 1);
    rig->program.device = device_find(device);
    rig->image = VEC_ADD(&rig->arena, rig->program.images);
    rig->image->name = "main";
    rig->program.boot = rig->image;
    rig->list = &rig->image->config;
    rig->options = (struct sim_options){.timing = rig->program.device->generation->timing->defaults,
                                        .nominal = true,
                                        .ignores_loss = true,
                                        .dispatches = 1};
    return rig;
}

void rig_free(struct rig *rig)
{
    arena_free(&rig->arena);
    g_free(rig);
}

void rig_sequence(struct rig *rig)
{
    rig->list = &rig->program.sequence;
}

static uint32_t *counting_words(struct rig *rig, uint32_t count, uint32_t first)
{
    uint32_t *words = ARENA_ARRAY(&rig->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = first + i;
    return words;
}

unsigned rig_arg(struct rig *rig, uint32_t words, uint32_t first)
{
    unsigned arg = (unsigned)rig->program.args.count;
    uint64_t bytes = (uint64_t)words * 4;
    assert(arg < RIG_ARGS);
    *VEC_ADD(&rig->arena, rig->program.args) =
        (struct host_buffer){.bytes = bytes,
                             .element = {ELEMENT_INTEGER, 4},
                             .name = arena_printf(&rig->arena, "arg%u", arg)};
    rig->data[arg] = (struct host_data){
        .init = (uint8_t *)counting_words(rig, words, first), .init_bytes = bytes, .keep = true};
    rig->options.data = rig->data;
    return arg;
}

uint32_t rig_insn(struct rig *rig, struct insn insn)
{
    struct origin *origin = ARENA_NEW(&rig->arena, struct origin);
    origin->file = rig->list == &rig->program.sequence ? &sequence_file : &config_file;
    origin->line = (uint32_t)rig->list->count + 1;
    insn.origin = origin;
    *VEC_ADD(&rig->arena, *rig->list) = insn;
    return origin->line;
}

static uint32_t access_register(struct rig *rig, enum opcode op, struct tile tile, struct reg reg,
                                uint32_t mask, uint32_t value)
{
    uint32_t address = reg_address(rig->program.device, tile, reg);
    return rig_insn(
        rig, (struct insn){.op = (uint8_t)op, .address = address, .value = value, .mask = mask});
}

uint32_t rig_write(struct rig *rig, struct tile tile, struct reg reg, uint32_t value)
{
    return access_register(rig, OP_WRITE, tile, reg, 0, value);
}

uint32_t rig_poll(struct rig *rig, struct tile tile, struct reg reg, uint32_t mask, uint32_t value)
{
    return access_register(rig, OP_MASK_POLL, tile, reg, mask, value);
}

/* A mem tile's DMA numbers its own locks and its neighbours' in one range. */
static uint32_t lock_field(struct tile tile, lock_id lock)
{
    if (spec_at(tile)->kind != TILE_MEM)
        return lock_index(lock);
    return (uint32_t)(WINDOW_OWN + lock_tile(lock).col - tile.col) * MAX_LOCKS + lock_index(lock);
}

static uint32_t less_one(uint32_t value)
{
    return value ? value - 1 : 0;
}

static void encode_bd(struct tile tile, const struct rig_bd *bd, uint32_t *words)
{
    const struct tile_spec *spec = spec_at(tile);
    bool acquires = bd->acquire.value || bd->acquire_equal;
    uint32_t own_memory = spec->kind == TILE_MEM ? MEM_SPEC->memory_bytes / 4 : 0;
    uint32_t values[BD_FIELD_COUNT] = {
        [BD_LENGTH] = bd->length,
        [BD_ADDRESS] = spec->kind == TILE_SHIM ? 0 : own_memory + (uint32_t)bd->address,
        [BD_PACKET] = bd->packet,
        [BD_PACKET_ID] = bd->packet_id,
        [BD_OUT_OF_ORDER_ID] = bd->out_of_order_id,
        [BD_D3_STEP] = less_one(bd->step[3]),
        [BD_ITERATION_STEP] = less_one(bd->iteration_step),
        [BD_ITERATION_WRAP] = less_one(bd->iterations),
        [BD_NO_TLAST] = bd->no_tlast,
        [BD_NEXT] = bd->next,
        [BD_USE_NEXT] = bd->chains,
        [BD_VALID] = !bd->invalid,
        [BD_ACQUIRE] = acquires,
        [BD_ACQUIRE_LOCK] = acquires ? lock_field(tile, bd->acquire.lock) : 0,
        [BD_ACQUIRE_VALUE] = (uint32_t)(bd->acquire_equal ? bd->acquire.value : -bd->acquire.value),
        [BD_RELEASE_LOCK] = bd->release.value ? lock_field(tile, bd->release.lock) : 0,
        [BD_RELEASE_VALUE] = (uint32_t)bd->release.value,
        [BD_AXCACHE] = 2,
    };
    for (unsigned d = 0; d < 3; d++) {
        values[BD_D0_STEP + d] = less_one(bd->step[d]);
        values[BD_D0_WRAP + d] = bd->wrap[d];
        values[BD_D0_PAD_BEFORE + d] = bd->pad_before[d];
        values[BD_D0_PAD_AFTER + d] = bd->pad_after[d];
    }
    for (enum bd_field field = 0; field < BD_FIELD_COUNT; field++)
        bd_set(spec, words, field, values[field]);
}

uint32_t rig_bd(struct rig *rig, struct tile tile, unsigned bd, const struct rig_bd *fields)
{
    const struct tile_spec *spec = spec_at(tile);
    uint32_t *words = ARENA_ARRAY(&rig->arena, uint32_t, BD_WORDS);
    uint32_t address =
        reg_address(rig->program.device, tile, (struct reg){.kind = REG_BD, .index = bd});
    encode_bd(tile, fields, words);
    uint32_t line = rig_insn(
        rig,
        (struct insn){.op = OP_BLOCK_WRITE, .address = address, .block = {words, spec->bd_words}});
    if (spec->kind != TILE_SHIM)
        return line;
    return rig_insn(rig, (struct insn){.op = OP_PATCH,
                                       .address = address + 4,
                                       .patch = {(uint64_t)fields->address * 4, fields->arg}});
}

struct reg channel_reg(enum reg_kind kind, actor_id channel)
{
    return (struct reg){kind, actor_direction(channel), actor_channel(channel), 0};
}

uint32_t rig_push(struct rig *rig, actor_id channel, unsigned bd, unsigned runs, uint32_t flags)
{
    return rig_write(rig, actor_tile(channel), channel_reg(REG_QUEUE, channel),
                     bd | field_put(QUEUE_REPEAT, runs - 1) | flags);
}

uint32_t rig_task(struct rig *rig, actor_id channel, unsigned bd, const struct rig_bd *fields,
                  uint32_t flags)
{
    rig_bd(rig, actor_tile(channel), bd, fields);
    return rig_push(rig, channel, bd, 1, flags);
}

uint32_t rig_sync(struct rig *rig, actor_id channel)
{
    return rig_insn(
        rig, (struct insn){.op = OP_SYNC,
                           .sync = {actor_tile(channel), 1, 1, (uint8_t)actor_direction(channel),
                                    (uint8_t)actor_channel(channel), NULL}});
}

uint32_t rig_await_idle(struct rig *rig, actor_id channel)
{
    return rig_poll(rig, actor_tile(channel), channel_reg(REG_STATUS, channel), STATUS_BUSY, 0);
}

uint32_t rig_await_room(struct rig *rig, actor_id channel)
{
    return rig_poll(rig, actor_tile(channel), channel_reg(REG_STATUS, channel),
                    status_queue_full(spec_at(actor_tile(channel))), 0);
}

uint32_t rig_set_lock(struct rig *rig, lock_id lock, unsigned value)
{
    return rig_write(rig, lock_tile(lock),
                     (struct reg){.kind = REG_LOCK, .index = lock_index(lock)}, value);
}

uint32_t rig_control(struct rig *rig, actor_id channel, uint32_t mask, uint32_t value)
{
    return access_register(rig, OP_MASK_WRITE, actor_tile(channel),
                           channel_reg(REG_CONTROL, channel), mask, field_put(mask, value));
}

uint32_t rig_reset(struct rig *rig, actor_id channel)
{
    rig_control(rig, channel, CONTROL_RESET, 1);
    return rig_control(rig, channel, CONTROL_RESET, 0);
}

uint32_t rig_fill(struct rig *rig, struct tile tile, uint32_t address, uint32_t words,
                  uint32_t first)
{
    return rig_insn(rig, (struct insn){.op = OP_BLOCK_WRITE,
                                       .address = tile_address(tile, address * 4),
                                       .block = {counting_words(rig, words, first), words}});
}
