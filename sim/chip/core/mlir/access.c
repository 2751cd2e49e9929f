/* A core's loads and stores, and the list of what it touches. */
#include "sim/chip/core/mlir/state.h"

#include <string.h>

struct buffer_place {
    uint32_t buffer;
    int64_t address; /* in the buffer's tile, or outside it */
};

static struct memory *buffer_memory(struct mlir_core *core, uint32_t buffer)
{
    const struct core_buffer *about = &core->program->buffers[buffer];
    if (!about->is_private)
        return core->memories[buffer] = tile_memory(core->environment.memories, about->tile);
    struct memory *memory = ARENA_NEW(core->environment.arena, struct memory);
    *memory = memory_create(core->environment.arena, about->bytes);
    if (about->initial)
        memory_write(memory, 0, about->initial, about->bytes);
    return core->memories[buffer] = memory;
}

static inline struct memory *memory_of(struct mlir_core *core, uint32_t buffer)
{
    return core->memories[buffer] ? core->memories[buffer] : buffer_memory(core, buffer);
}

/* False if the pointer is unknown, or so far from its buffer that it names none. */
static inline bool locate_value(const struct mlir_core *core, const struct core_value *value,
                                struct buffer_place *place)
{
    place->address = sign_extend((uint64_t)value->number, POINTER_BITS);
    place->buffer =
        (uint32_t)(((uint64_t)value->number - (uint64_t)place->address) >> POINTER_BITS) - 1;
    return !value->cause && place->buffer < core->program->buffer_count;
}

static inline bool locate(const struct mlir_core *core, uint32_t pointer,
                          struct buffer_place *place)
{
    return locate_value(core, &core->registers[pointer], place);
}

struct memory *pointed_memory(struct mlir_core *core, struct core_value pointer, int64_t *address,
                              int64_t *room)
{
    struct buffer_place place;
    if (!locate_value(core, &pointer, &place))
        return NULL;
    const struct core_buffer *buffer = &core->program->buffers[place.buffer];
    *address = place.address;
    *room = (int64_t)buffer->address + buffer->bytes - place.address;
    return memory_of(core, place.buffer);
}

/* Returns false, unless it is the core's own stack, whose layout is not known. */
static bool leave_memory(struct mlir_core *core, const struct core_insn *insn,
                         struct buffer_place place, int64_t bytes)
{
    const struct core_buffer *buffer = &core->program->buffers[place.buffer];
    if (buffer->is_private)
        return true;
    bool is_read = insn->op == DO_LOAD || (insn->op == DO_TOUCH && !(insn->mode & TOUCH_KIND));
    return stop_at(core, insn,
                   (struct core_stop){.reason = is_read ? CORE_STOP_READ : CORE_STOP_WRITE,
                                      .name = buffer->name,
                                      .first = place.address - buffer->address,
                                      .bytes = bytes,
                                      .buffer_bytes = buffer->bytes,
                                      .tile = buffer->tile});
}

static inline bool is_inside(const struct memory *memory, struct buffer_place place, unsigned bytes)
{
    return place.address >= 0 && (uint64_t)place.address + bytes <= memory->size;
}

bool run_load(struct mlir_core *core, const struct core_insn *insn)
{
    struct core_value *result = &core->registers[insn->result];
    uint32_t cause = core->registers[insn->a].cause;
    struct buffer_place place;
    bool is_located = locate(core, insn->a, &place);
    *result = (struct core_value){0, cause ? cause : (uint32_t)(insn - core->code) + 2};
    if (!is_located)
        return true;
    const struct memory *memory = memory_of(core, place.buffer);
    if (!is_inside(memory, place, insn->mode))
        return leave_memory(core, insn, place, insn->mode);
    uint64_t at = (uint64_t)place.address, number = 0;
    if (!memory_known(memory, at, insn->mode))
        return true;
    memcpy(&number, memory->bytes + at, insn->mode);
    *result = (struct core_value){sign_extend(number, insn->bits), 0};
    return true;
}

static void widen(struct core_access *access, const struct core_access *more)
{
    uint32_t end = MAX(access->address + access->bytes, more->address + more->bytes);
    access->address = MIN(access->address, more->address);
    access->bytes = end - access->address;
}

static void list_access(struct mlir_core *core, uint32_t buffer, struct core_access access)
{
    uint32_t count = core->action.access_count;
    for (uint32_t i = count; i--;) {
        struct core_access *earlier = &core->accesses[i];
        if (core->accessed_buffers[i] != buffer || earlier->kind != access.kind ||
            earlier->is_flag != access.is_flag)
            continue;
        bool joins = earlier->sparse == access.sparse &&
                     access.address <= earlier->address + earlier->bytes &&
                     earlier->address <= access.address + access.bytes;
        if (joins || count >= SEPARATE_ACCESSES) {
            earlier->sparse |= !joins;
            widen(earlier, &access);
            return;
        }
    }
    core->accessed_buffers[count] = buffer;
    core->accesses[core->action.access_count++] = access;
}

static int64_t memory_size(const struct mlir_core *core, const struct core_buffer *buffer)
{
    return buffer->is_private ? buffer->bytes
                              : tile_memory_bytes(core->environment.memories, buffer->tile);
}

/* Touches or forgets as much of a range as there is. */
static void cover(struct mlir_core *core, const struct core_insn *insn, struct buffer_place place,
                  int64_t bytes, bool is_sparse)
{
    const struct core_buffer *buffer = &core->program->buffers[place.buffer];
    int64_t first = MAX(place.address, 0),
            end = MIN(place.address + bytes, memory_size(core, buffer));
    if (first >= end)
        return;
    if (insn->op != DO_TOUCH) {
        core->replay.is_recording = false;
        memory_mark(memory_of(core, place.buffer), (uint64_t)first, (uint64_t)(end - first), false);
    } else if (core->accesses && !buffer->is_private) {
        list_access(core, place.buffer,
                    (struct core_access){insn->mode & TOUCH_KIND, buffer->tile, (uint32_t)first,
                                         (uint32_t)(end - first), is_sparse,
                                         insn->mode & TOUCH_FLAG, insn->origin});
    }
}

static void cover_whole_buffers(struct mlir_core *core, const struct core_insn *insn)
{
    struct buffer_place base;
    bool is_located = locate(core, insn->b, &base);
    uint32_t end = is_located ? base.buffer + 1 : core->program->buffer_count;
    for (uint32_t i = is_located ? base.buffer : 0; i < end; i++) {
        const struct core_buffer *buffer = &core->program->buffers[i];
        if (is_located || buffer->group == insn->group)
            cover(core, insn, (struct buffer_place){i, buffer->address}, buffer->bytes, true);
    }
}

bool run_range(struct mlir_core *core, const struct core_insn *insn)
{
    const struct core_value *size = &core->registers[insn->c];
    int64_t bytes = CLAMP(size->number, 0, CORE_COUNT_LIMIT);
    struct buffer_place place;
    if (!size->cause && bytes == 0)
        return true;
    if (size->cause || !locate(core, insn->a, &place)) {
        cover_whole_buffers(core, insn);
        return true;
    }
    bool is_certain = insn->op == DO_TOUCH && !(insn->mode & (TOUCH_PERHAPS | TOUCH_KERNEL));
    const struct core_buffer *buffer = &core->program->buffers[place.buffer];
    if (is_certain && (place.address < buffer->address ||
                       place.address + bytes > (int64_t)buffer->address + buffer->bytes))
        return leave_memory(core, insn, place, bytes);
    if (is_certain && insn->mode & TOUCH_GAPS) /* the first byte is in no gap */
        cover(core, insn, place, 1, false);
    cover(core, insn, place, bytes, insn->mode & (TOUCH_GAPS | TOUCH_PERHAPS));
    return true;
}

bool run_store(struct mlir_core *core, const struct core_insn *insn)
{
    const struct core_value *value = &core->registers[insn->c];
    struct buffer_place place;
    if (!locate(core, insn->a, &place)) {
        cover_whole_buffers(core, insn);
        return true;
    }
    struct memory *memory = memory_of(core, place.buffer);
    if (!is_inside(memory, place, insn->mode))
        return leave_memory(core, insn, place, insn->mode);
    uint64_t at = (uint64_t)place.address, number = zero_extend(value->number, insn->bits);
    memcpy(memory->bytes + at, &number, insn->mode);
    memory_mark(memory, at, insn->mode, !value->cause);
    return true;
}
