#include "tests/sim/repeating.h"

#include "model/bd.h"
#include "tests/oracle/generate.h"
#include "tests/support/aie2_fields.h"

/* The oracle's designs leave this column of every NPU nearly always free. */
enum { SIDE = 3, SIDE_BD = 4, SIDE_LOCK = 8, SIDE_ADDRESS = 4096 };

struct side_line {
    struct rig *rig;
    struct rng *rng;
    unsigned objects, words, depth;
};

static bool one_in(struct rng *rng, unsigned times)
{
    return rng_below(rng, times) == 0;
}

/* Transfers with no lock get longer, and the tasks of those with one are repeated. */
static void stretch(struct rig *rig, unsigned times)
{
    const struct device *device = rig->program.device;
    uint64_t with_locks[TILE_LIMIT] = {0};
    VEC_FOR (insn, rig->program.sequence) {
        struct tile tile = address_tile(insn->address);
        const struct tile_spec *spec = device_tile(device, tile.row);
        struct reg reg = reg_at(device, insn->address);
        uint64_t *locked = &with_locks[tile_index(tile)];
        if (insn->op == OP_BLOCK_WRITE && reg.kind == REG_BD) {
            uint32_t *words = (uint32_t *)insn->block.words;
            bool has_locks =
                bd_get(spec, words, BD_ACQUIRE) && bd_get(spec, words, BD_RELEASE_VALUE);
            *locked = (*locked & ~(UINT64_C(1) << reg.index)) | (uint64_t)has_locks << reg.index;
            if (!has_locks)
                bd_set(spec, words, BD_LENGTH, bd_get(spec, words, BD_LENGTH) * times);
        } else if (insn->op == OP_WRITE && reg.kind == REG_QUEUE &&
                   *locked >> field_get(spec->queue_bd, insn->value) & 1) {
            uint32_t runs = (field_get(QUEUE_REPEAT, insn->value) + 1) * times;
            insn->value = (insn->value & ~QUEUE_REPEAT) | field_put(QUEUE_REPEAT, runs - 1);
        }
    }
}

static lock_id side_lock(unsigned index)
{
    return tile_lock(TILE(SIDE, 1), SIDE_LOCK + index);
}

static unsigned first_bd(enum direction direction)
{
    return SIDE_BD + 4 * direction;
}

static struct rig_bd ring_bd(const struct side_line *line, enum direction direction, unsigned slot)
{
    g_assert(slot < line->depth);
    return (struct rig_bd){.address = (int32_t)(SIDE_ADDRESS + slot * line->words),
                           .length = line->words,
                           THEN(first_bd(direction) + (slot + 1) % line->depth),
                           .acquire = {1, side_lock(direction)},
                           .release = {1, side_lock(!direction)}};
}

/* It may iterate, or be several tasks that end. */
static void start_ring(const struct side_line *line, enum direction direction)
{
    struct rng *rng = line->rng;
    bool ends = one_in(rng, 3), iterates = one_in(rng, 10);
    for (unsigned slot = 0; slot < line->depth; slot++) {
        struct rig_bd bd = ring_bd(line, direction, slot);
        bd.chains = !ends || slot + 1 < line->depth;
        bd.iterations = iterates ? 3 : 0;
        bd.iteration_step = 4 * line->words;
        rig_bd(line->rig, TILE(SIDE, 1), first_bd(direction) + slot, &bd);
    }
    actor_id channel = channel_actor(TILE(SIDE, 1), direction, 4);
    for (unsigned tasks = ends ? between(rng, 1, 3) : 1; tasks > 0; tasks--)
        rig_push(line->rig, channel, first_bd(direction),
                 ends ? between(rng, line->objects / 4, line->objects) : 1, 0);
}

static void add_far_end(const struct side_line *line, actor_id channel, actor_id after)
{
    struct rng *rng = line->rng;
    *VEC_ADD(&line->rig->arena, line->rig->program.far_ends) =
        (struct far_end){.channel = channel,
                         .rate = between(rng, 0, 3),
                         .words = (uint64_t)line->objects * line->words,
                         .block = one_in(rng, 2) ? 0 : line->words * between(rng, 5, 20),
                         .stall = between(rng, 0, 500),
                         .after = after,
                         .ahead = 1};
}

/* A second receiver, which may count the objects in a lock until that overflows. */
static void add_counter(const struct side_line *line)
{
    struct tile tile = TILE(SIDE, 5);
    struct rig_bd bd = {.length = line->words,
                        THEN(0),
                        .release = {(int)between(line->rng, 0, 1), tile_lock(tile, 0)}};
    rig_bd(line->rig, tile, 0, &bd);
    rig_push(line->rig, RECEIVER(tile, 0), 0, 1, 0);
    rig_route(line->rig, SENDER(TILE(SIDE, 1), 4), RECEIVER(tile, 0), ROUTE(.direct = true));
}

static void disturb(const struct side_line *line)
{
    struct rig *rig = line->rig;
    struct rng *rng = line->rng;
    enum direction direction = rng_below(rng, 2);
    actor_id channel = channel_actor(TILE(SIDE, 1), direction, 4), shim = SENDER(TILE(SIDE, 0), 1);
    struct rig_bd bd = ring_bd(line, direction, 0);
    switch (rng_below(rng, 7)) {
    case 0:
        bd.length = one_in(rng, 2) ? bd.length / 2 : bd.length + between(rng, 1, 8);
        rig_bd(rig, TILE(SIDE, 1), first_bd(direction), &bd);
        break;
    case 1:
        rig_reset(rig, channel);
        rig_push(rig, channel, first_bd(direction), 1, 0);
        break;
    case 2: /* a proof would spend its whole budget on the turns at this lock */
        rig->options.nominal = true;
        rig_set_lock(rig, side_lock(direction), between(rng, 0, 3));
        break;
    case 3:
        rig_control(rig, shim, CONTROL_PAUSE_STREAM, 1);
        rig_control(rig, shim, CONTROL_PAUSE_STREAM, 0);
        break;
    case 4:
        rig_fill(rig, TILE(SIDE, 1), 0, 1, 7);
        break;
    default:
        rig_insn(rig, (struct insn){.op = OP_NOTHING});
    }
}

/* Host or far end, a mem tile's ring, and host or far end again. */
static void add_side_line(const struct side_line *line)
{
    struct rig *rig = line->rig;
    struct rng *rng = line->rng;
    struct tile shim = TILE(SIDE, 0), mem = TILE(SIDE, 1);
    bool far_source = one_in(rng, 4), far_sink = one_in(rng, 4);
    rig->list = &rig->image->config;
    rig_set_lock(rig, side_lock(S2MM), line->depth);
    start_ring(line, S2MM);
    start_ring(line, MM2S);
    if (one_in(rng, 4))
        add_counter(line);
    if (far_source)
        add_far_end(line, RECEIVER(mem, 4), NO_ACTOR);
    else
        rig_route(rig, SENDER(shim, 1), RECEIVER(mem, 4), ROUTE(.direct = true));
    if (far_sink)
        add_far_end(line, SENDER(mem, 4),
                    far_source && one_in(rng, 2) ? RECEIVER(mem, 4) : NO_ACTOR);
    else
        rig_route(rig, SENDER(mem, 4), RECEIVER(shim, 1), ROUTE(.direct = true));

    rig_sequence(rig);
    unsigned tasks = between(rng, 1, 3), words = line->objects * line->words / tasks;
    for (unsigned task = 0; task < tasks; task++) {
        if (!far_source)
            rig_task(rig, SENDER(shim, 1), 10 + task, BD(.length = words), 0);
        if (!far_sink)
            rig_task(rig, RECEIVER(shim, 1), 13 + task,
                     BD(.arg = 1, .address = (int32_t)(task * words + 65536), .length = words),
                     QUEUE_TOKEN);
        for (unsigned count = between(rng, 0, 3); count > 0; count--)
            disturb(line);
        if (!far_sink)
            rig_sync(rig, RECEIVER(shim, 1));
    }
}

struct rig *repeating_rig(uint64_t seed)
{
    struct rng *rng = &(struct rng){seed_at(seed, 1)};
    struct rig *rig = generate_design(seed, DESIGN_SMALL);
    struct timing *timing = &rig->options.timing;
    rig->options.data = NULL;
    rig->options.nominal = false;
    rig->options.brief = true;
    VEC_FOR (arg, rig->program.args)
        arg->bytes = one_in(rng, 12) ? arg->bytes : 0;
    stretch(rig, between(rng, 1, 30));
    /* So that most of the side lines get to run, and their writes to land in the midst of it. */
    if (one_in(rng, 2))
        rig->program.sequence.count = 0;
    timing->write = timing->mask_write = timing->block_write = between(rng, 100, 3000);
    add_side_line(&(struct side_line){.rig = rig,
                                      .rng = rng,
                                      .objects = between(rng, 30, 200),
                                      .words = 4 * between(rng, 1, 80),
                                      .depth = between(rng, 1, 3)});
    if (one_in(rng, 25))
        rig->program.boot = NULL;
    return rig;
}
