/* Builds a draft's rings, and the channels and cores that go round them. */
#include "tests/oracle/draft_buffers.h"
#include "tests/support/npu.h"

struct ring ring_like(struct draft *draft, const struct ring *other)
{
    struct ring ring = *other;
    ring.address = take_words(draft, tile_index(ring.tile), ring.length * ring.depth);
    ring.free = take_lock(draft, ring.tile, ring.depth);
    ring.full = take_lock(draft, ring.tile, 0);
    return ring;
}

struct ring new_ring(struct draft *draft, struct tile tile, uint32_t words, unsigned phase)
{
    struct ring ring = {.tile = tile, .depth = pick(draft, 1, 2), .phase = phase};
    ring.objects = pick_divisor(draft, words, 4);
    ring.length = words / ring.objects;
    return ring_like(draft, &ring);
}

static void transpose(struct draft *draft, struct rig_bd *bd)
{
    bd->wrap[0] = pick_divisor(draft, bd->length, 8);
    bd->step[0] = bd->length / bd->wrap[0];
    bd->step[1] = 1;
}

static void pad(struct draft *draft, struct rig_bd *bd)
{
    uint32_t rest = bd->length, stride = 1, dimensions = draft->tiny ? 1 : pick(draft, 1, 3);
    bd->length = 1;
    for (unsigned d = 0; d < dimensions; d++) {
        bd->wrap[d] = d + 1 < dimensions ? pick_divisor(draft, rest, 8) : rest;
        bd->step[d] = stride;
        bd->pad_before[d] = one_in(draft, 2);
        bd->pad_after[d] = one_in(draft, 3);
        bd->length *= bd->pad_before[d] + bd->wrap[d] + bd->pad_after[d];
        stride *= bd->wrap[d];
        rest /= bd->wrap[d];
    }
}

/* The BDs of an endless task: one for each object, or one that iterates over them. */
static void start_loop(struct draft *draft, actor_id channel, struct rig_bd bd)
{
    uint32_t count = one_in(draft, 3) ? 1 : bd.iterations;
    unsigned first = take_bds(draft, channel, count);
    bd.chains = true;
    if (count > 1)
        bd.iterations = 0;
    for (unsigned i = 0; i < count; i++, bd.address += (int32_t)bd.iteration_step) {
        bd.next = first + (i + 1) % count;
        rig_bd(draft->rig, actor_tile(channel), first + i, &bd);
    }
    rig_push(draft->rig, channel, first + (slips(draft, 16) ? count - 1 : 0), 1, 0);
}

static struct rig_bd ring_bd(const struct ring *ring, actor_id channel, int units)
{
    bool fills = actor_direction(channel) == S2MM;
    return (struct rig_bd){.address = ring->address,
                           .length = ring->length,
                           .iterations = ring->depth,
                           .iteration_step = ring->length,
                           .acquire = {units, fills ? ring->free : ring->full},
                           .release = {units, fills ? ring->full : ring->free}};
}

uint32_t ring_attach(struct draft *draft, const struct ring *ring, actor_id channel)
{
    struct rig_bd bd = ring_bd(ring, channel, 1);
    bool can_pad = spec_at(ring->tile)->kind == TILE_MEM && actor_direction(channel) == MM2S;
    if (can_pad && bd.length <= 24 && one_in(draft, 4))
        pad(draft, &bd);
    else if (one_in(draft, 3))
        transpose(draft, &bd);
    if (slips(draft, 24))
        bd.release.value = one_in(draft, 3) ? -1 : 0;
    if (!one_in(draft, 4)) {
        start_loop(draft, channel, bd);
    } else {
        struct job *job = add_job(draft, channel, ring->phase);
        job->model = bd;
        job->words = bd.length * ring->objects;
    }
    return bd.length * ring->objects;
}

static void add_lock_op(struct script *script, bool acquires, lock_id lock)
{
    script->ops[script->count++] = (struct script_op){
        .kind = acquires ? SCRIPT_ACQUIRE : SCRIPT_RELEASE, .lock = lock_index(lock), .value = 1};
}

static void add_object(struct draft *draft, struct script *script, const struct ring *inputs,
                       const struct ring *outputs, uint32_t slot)
{
    const struct ring *ring = inputs ? inputs : outputs;
    uint32_t offset = slot * ring->length;
    struct script_op work = {.kind = inputs ? SCRIPT_COPY : SCRIPT_FILL,
                             .value = (int)pick(draft, 1, 99) << 20,
                             .from = (uint32_t)ring->address + offset,
                             .words = ring->length};
    work.to = outputs ? (uint32_t)outputs->address + offset
                      : (uint32_t)take_words(draft, tile_index(ring->tile), ring->length);
    bool late = slips(draft, 12);
    if (inputs)
        add_lock_op(script, true, inputs->full);
    if (outputs)
        add_lock_op(script, true, outputs->free);
    if (!late)
        script->ops[script->count++] = work;
    if (inputs)
        add_lock_op(script, false, inputs->free);
    if (outputs)
        add_lock_op(script, false, outputs->full);
    if (late)
        script->ops[script->count++] = work;
}

void ring_core(struct draft *draft, const struct ring *inputs, const struct ring *outputs)
{
    const struct ring *ring = inputs ? inputs : outputs;
    struct script script = {.tile = ring->tile, .turns = FOREVER};
    for (uint32_t slot = 0; slot < ring->depth; slot++)
        add_object(draft, &script, inputs, outputs, slot);
    if ((!inputs && !draft->tiny) || one_in(draft, 3)) {
        unsigned objects = ring->objects * draft->rounds * draft->rig->options.dispatches;
        script.turns = ring->depth == 2 ? (objects + 1) / 2 : objects;
        script.turns -= script.turns > 1 && slips(draft, 4);
    }
    rig_core(draft->rig, &script);
}

void ring_of_halves(struct draft *draft, actor_id whole, const actor_id *halves, uint32_t words)
{
    struct ring ring = {.tile = actor_tile(whole), .depth = pick(draft, 1, 2)};
    ring.length = 2 * words / pick_divisor(draft, words, 2);
    ring.address = take_words(draft, tile_index(ring.tile), ring.length * ring.depth);
    ring.free = take_lock(draft, ring.tile, 2 * ring.depth);
    ring.full = take_lock(draft, ring.tile, 0);
    start_loop(draft, whole, ring_bd(&ring, whole, 2));
    for (unsigned i = 0; i < 2; i++) {
        struct rig_bd half = ring_bd(&ring, halves[i], 1);
        half.length /= 2;
        half.address += (int32_t)(i * half.length);
        start_loop(draft, halves[i], half);
    }
}
