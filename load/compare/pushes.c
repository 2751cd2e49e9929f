#include "load/compare/pushes.h"

struct push_reader {
    struct arena *arena;
    struct pushes_by_channel *pushes;
    struct pushed_bd *tiles[TILE_LIMIT]; /* the BDs of each, once it is named */
    size_t copies;
};

static struct pushed_bd *bds_of(struct push_reader *reader, struct tile tile)
{
    struct pushed_bd **bds = &reader->tiles[tile_index(tile)];
    if (!*bds) {
        *bds = ARENA_ARRAY(reader->arena, struct pushed_bd, MAX_BDS);
        for (unsigned id = 0; id < MAX_BDS; id++)
            (*bds)[id] = (struct pushed_bd){.id = (uint8_t)id, .arg = NO_HOST_BUFFER};
    }
    return *bds;
}

/* Each load of a BD moves its iteration on, and the next push finds it there. */
static void advance_iteration(const struct tile_spec *spec, uint32_t *words, uint32_t runs)
{
    uint32_t positions = bd_get(spec, words, BD_ITERATION_WRAP) + 1;
    if (positions > 1)
        bd_set(spec, words, BD_ITERATION_CURRENT,
               (bd_get(spec, words, BD_ITERATION_CURRENT) + runs) % positions);
}

static void read_push(struct push_reader *reader, const struct insn *insn, struct reg queue,
                      uint32_t command)
{
    struct tile tile = address_tile(insn->address);
    const struct tile_spec *spec = device_tile(reader->pushes->device, tile.row);
    struct pushed_bd *bds = bds_of(reader, tile), copies[MAX_BDS];
    struct pushed_task task = {.runs = (uint16_t)(field_get(spec->queue_repeat, command) + 1),
                               .token = command & spec->queue_token,
                               .origin = insn->origin};
    struct bd_chain chain = bd_chain_from(spec, field_get(spec->queue_bd, command));
    while (bd_chain_goes_on(&chain)) {
        struct pushed_bd *bd = &bds[chain.next];
        copies[task.count++] = *bd;
        bd_chain_step(&chain, bd->words);
        advance_iteration(spec, bd->words, task.runs);
    }
    while (task.loops_to < task.count && copies[task.loops_to].id != chain.next)
        task.loops_to++;
    reader->copies += task.count;
    if (!task.count || reader->copies > MAX_PUSHED_BDS)
        return;
    task.bds = arena_copy(reader->arena, copies, task.count * sizeof *copies);
    *VEC_ADD(reader->arena, reader->pushes->of[channel_actor(tile, queue.direction, queue.index)]) =
        task;
}

static uint32_t read_bd_write(struct push_reader *reader, const struct insn *insn, struct reg reg,
                              struct stores stores)
{
    struct tile tile = address_tile(insn->address);
    const struct tile_spec *spec = device_tile(reader->pushes->device, tile.row);
    struct pushed_bd *bd = &bds_of(reader, tile)[reg.index];
    uint32_t count = bd_store(spec, bd->words, reg.word, stores);
    uint32_t address_word = spec->bd[BD_ADDRESS].word;
    if (reg.word <= address_word && address_word < reg.word + count)
        bd->arg = NO_HOST_BUFFER;
    if (reg.word == 0 || !bd->origin)
        bd->origin = insn->origin;
    return count;
}

static void read_stores(struct push_reader *reader, const struct insn *insn)
{
    struct stores stores = insn_stores(insn);
    for (uint32_t address = insn->address, taken; stores.count; address += 4 * taken) {
        struct reg reg = reg_at(reader->pushes->device, address);
        if (reg.kind == REG_DATA_MEMORY || reg.kind == REG_PROGRAM_MEMORY ||
            !tile_equal(address_tile(address), address_tile(insn->address)))
            return;
        taken = reg.kind == REG_BD ? read_bd_write(reader, insn, reg, stores) : 1;
        if (reg.kind == REG_QUEUE)
            read_push(reader, insn, reg, *stores.words & stores.mask);
        stores.words += taken;
        stores.count -= taken;
    }
}

static void read_insn(struct push_reader *reader, const struct insn *insn)
{
    if (insn->op != OP_PATCH && insn->op != OP_UPDATE) {
        read_stores(reader, insn);
        return;
    }
    struct reg reg = reg_at(reader->pushes->device, insn->address);
    if (insn->op == OP_UPDATE && reg.kind == REG_QUEUE)
        read_push(reader, insn, reg, insn->update.operand);
    if (insn->op == OP_PATCH && reg.kind == REG_BD) {
        struct pushed_bd *bd = &bds_of(reader, address_tile(insn->address))[reg.index];
        bd->arg = (int32_t)(insn->patch.arg & INT32_MAX);
        bd->offset = insn->patch.offset;
    }
}

struct pushes_by_channel *read_pushes(struct arena *arena, const struct device *device,
                                      const struct insn_list *insns)
{
    struct push_reader reader = {arena, .pushes = ARENA_NEW(arena, struct pushes_by_channel)};
    reader.pushes->device = device;
    VEC_FOR (insn, *insns) {
        if (device_has_tile(device, address_tile(insn->address)))
            read_insn(&reader, insn);
        if (reader.copies > MAX_PUSHED_BDS)
            return NULL;
    }
    return reader.pushes;
}
