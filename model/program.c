#include "model/program.h"

struct dispatch program_dispatch(const struct program *program, unsigned index)
{
    return program->dispatches.count ? program->dispatches.items[index % program->dispatches.count]
                                     : (struct dispatch){.origin = program->written.origin,
                                                         .end = program->sequence.count,
                                                         .end_arg = program->args.count};
}

unsigned program_dispatch_of_arg(const struct program *program, size_t arg)
{
    unsigned index = 0;
    while (index + 1 < program->dispatches.count && arg >= program->dispatches.items[index].end_arg)
        index++;
    return index;
}

const struct image *program_image(const struct program *program, uint32_t pdi_id)
{
    return VEC_FIND(image, program->images, image->pdi_id == pdi_id);
}

const struct named_buffer *image_buffer_at(const struct image *image, struct tile tile,
                                           uint32_t address)
{
    return image ? VEC_FIND(buffer, image->buffers,
                            tile_equal(buffer->tile, tile) &&
                                address - buffer->address < buffer->bytes)
                 : NULL;
}

const struct named_lock *image_lock(const struct image *image, lock_id lock)
{
    return image ? VEC_FIND(named, image->locks, named->lock == lock) : NULL;
}

const struct named_channel *image_channel(const struct image *image, actor_id channel)
{
    return image ? VEC_FIND(named, image->channels, named->channel == channel) : NULL;
}

static bool writes(const struct insn *insn, uint32_t address)
{
    return insn->op == OP_BLOCK_WRITE ? (address - insn->address) / 4 < insn->block.count
                                      : insn->op == OP_WRITE && insn->address == address;
}

struct insn *insn_last_write(const struct insn_list *insns, size_t end, uint32_t address)
{
    while (end-- > 0)
        if (writes(&insns->items[end], address))
            return &insns->items[end];
    return NULL;
}

uint64_t kernel_usual_cycles(const struct program *program, size_t kernel, double guess)
{
    if (!kernel_is_timed(program, kernel))
        return (uint64_t)guess;
    const struct kernel_time *time = &program->kernel_times[kernel];
    return (time->most + time->stalls) / time->calls;
}
