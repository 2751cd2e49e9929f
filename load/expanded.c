/* aiecc --expand-load-pdis turns each load into the load of an empty PDI, which resets the array,
 * and the configuration's own writes. It does so, and numbers the PDIs anew, after the MLIR is
 * saved. */
#include "load/assembly.h"

enum { FIRST_FREE_ID = 1 << 16 }; /* a stream's ids have 16 bits */

bool is_expanded_load(const struct device *device, const struct insn_list *insns, size_t at,
                      uint64_t *cores)
{
    size_t end = at + 1;
    while (end < insns->count && insns->items[end].op != OP_LOAD_PDI &&
           insns->items[end].op != OP_PATCH)
        end++;
    struct insn_summary after =
        summarize_insns(device, &(struct insn_list){insns->items + at, end - at, 0});
    *cores = after.cores;
    return after.joined != 0;
}

NAMED_VEC(places, size_t);

static struct places find_every_load(struct arena *arena, const struct insn_list *insns)
{
    struct places places = {0};
    for (size_t i = 0; i < insns->count; i++)
        if (insns->items[i].op == OP_LOAD_PDI)
            *VEC_ADD(arena, places) = i;
    return places;
}

void expect_cores(struct arena *arena, struct image *image, uint64_t cores)
{
    VEC_FOR (core, image->cores)
        cores &= ~(UINT64_C(1) << tile_index(core->tile));
    for (; cores; cores &= cores - 1)
        *VEC_ADD(arena, image->cores) =
            (struct image_core){tile_at((unsigned)__builtin_ctzll(cores)), .dormant = true};
}

struct image reset_image(struct arena *arena, const struct image *device, uint64_t cores)
{
    struct image image = device ? *device : (struct image){.name = "empty"};
    image.config = (struct insn_list){0};
    image.flows.count = image.cores.count = image.cores.capacity = 0;
    if (device)
        VEC_EXTEND(arena, image.cores, device->cores);
    VEC_FOR (core, image.cores)
        core->dormant = true;
    expect_cores(arena, &image, cores);
    return image;
}

/* Loading the PDI that is loaded already does nothing, so the stream's id stays part of the new. */
static uint32_t add_reset_image(struct assembly *assembly, const struct image *device,
                                uint64_t cores, uint32_t stream_id)
{
    struct program *program = assembly->program;
    uint32_t number = device ? (uint32_t)(device - program->images.items) + 2 : 1;
    uint32_t id = number * FIRST_FREE_ID + stream_id;
    if (!program_image(program, id)) {
        struct image image = reset_image(assembly->arena, device, cores);
        image.pdi_id = id;
        *VEC_ADD(assembly->arena, program->images) = image;
    }
    return id;
}

/* The MLIR says what the cores do, so their machine code, up to the next load, is passed over. */
static void skip_programs(const struct device *device, struct insn_list *sequence, size_t load)
{
    for (size_t i = load + 1; i < sequence->count && sequence->items[i].op != OP_LOAD_PDI; i++) {
        struct insn *insn = &sequence->items[i];
        if (insn->op <= OP_BLOCK_WRITE && reg_at(device, insn->address).kind == REG_PROGRAM_MEMORY)
            *insn = (struct insn){OP_NOTHING, .origin = insn->origin};
    }
}

/* The MLIR's own sequence loads the same devices in the same order, which says whose cores run. */
void follow_expanded_loads(struct assembly *assembly)
{
    struct program *program = assembly->program;
    struct insn_list *sequence = &program->sequence, own = program->written.insns;
    struct places loads = find_every_load(assembly->arena, sequence), own_loads = {0};
    ptrdiff_t boot = program->boot ? program->boot - program->images.items : -1;
    bool begun = false;
    for (size_t i = 0; i < loads.count; i++) {
        uint64_t cores;
        if (!is_expanded_load(assembly->program->device, sequence, loads.items[i], &cores))
            continue;
        if (!begun) {
            own_loads = find_every_load(assembly->arena, &own);
            sequence->items =
                arena_copy(assembly->arena, sequence->items, sequence->count * sizeof(struct insn));
            sequence->capacity = sequence->count;
            begun = true;
        }
        const struct image *device =
            own_loads.count == loads.count
                ? program_image(program, own.items[own_loads.items[i]].value)
                : NULL;
        struct insn *load = &sequence->items[loads.items[i]];
        load->value = add_reset_image(assembly, device, cores, load->value);
        if (device)
            skip_programs(assembly->program->device, sequence, loads.items[i]);
    }
    program->boot = boot < 0 ? NULL : &program->images.items[boot];
}
