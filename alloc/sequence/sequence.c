/* Compiles a runtime sequence of lowered IR. */
#include "alloc/passes.h"

#include "alloc/sequence/read/reader.h"

#include <string.h>

static struct value scalar_argument(const struct sequence_reader *reader, uint32_t index)
{
    const struct ir_type *type = ir_body(reader->root)->args[index].type;
    struct value value = {.kind = VALUE_NUMBER, .runtime = true, .missing = true, .index = index};
    char name[16];
    g_snprintf(name, sizeof name, "arg%u", reader->ir->options->first_argument + index);
    VEC_FOR (given, reader->ir->options->scalars)
        if (!reader->outlining && !strcmp(given->name, name)) {
            value.number = ir_wrap(type, given->value);
            value.missing = false;
        }
    return value;
}

static void bind_arguments(struct sequence_reader *reader)
{
    const struct ir_block *body = ir_body(reader->root);
    reader->host_buffers = 0;
    for (uint32_t i = 0; i < body->arg_count; i++) {
        enum ir_type_kind kind = body->args[i].type->kind;
        struct value value = {.kind = VALUE_OPAQUE};
        if (kind == TYPE_MEMREF)
            value = (struct value){.kind = VALUE_HOST, .index = reader->host_buffers++};
        else if (kind == TYPE_INTEGER || kind == TYPE_INDEX)
            value = scalar_argument(reader, i);
        set_value(reader, &body->args[i], value);
    }
}

/* The starts that were written as aie.dma keep its {loop} attribute. */
static void list_dma_ops(struct ir *ir, struct sequence *sequence)
{
    IR_FOR_KIND (device, ir->module, IR_DEVICE)
        IR_FOR_OPS (program, ir_body(device))
            if (program->kind >= IR_MEM && program->kind <= IR_SHIM_DMA)
                IR_FOR_BLOCKS (block, program->regions)
                    if (block->last && block->last->kind == IR_DMA_START &&
                        ir_get(block->last, KEY_loop))
                        *VEC_ADD(ir->arena, sequence->dma_ops) = block->last->origin;
}

static bool read_steps(struct sequence_reader *reader, struct sequence *sequence)
{
    struct ir *ir = reader->ir;
    struct ir_op *device = ir_parent(reader->root);
    sequence_init(sequence, ir->program, ir->options, ir->findings);
    sequence->home = program_image(ir->program, (uint32_t)ir_get_int(device, KEY_id, 0));
    sequence->controller_ids = ARENA_ARRAY(ir->arena, uint8_t, tile_slots(reader->device));
    list_dma_ops(ir, sequence);
    /* A long sequence is mostly written out, and growing its lists would triple their memory. */
    RESERVE(ir->arena, sequence->tasks,
            ir_created(ir, IR_CONFIGURE_TASK, IR_CONFIGURE_TASK_FOR) + ir->created[IR_MEMCPY_ND]);
    RESERVE(ir->arena, sequence->steps, ir_created(ir, IR_CONFIGURE_TASK, IR_UPDATE_SCRATCHPAD));
    reader->sequence = sequence;
    reader->work = 0;
    reader->pools = NULL;
    reader->copy_ids = NULL;
    reader->packets.count = reader->packets_sent = 0;
    reader->callers[0] = reader->root;
    reader->depth = 1;
    adopt_tiles(reader, device);
    bind_arguments(reader);
    return read_regions(reader, reader->root);
}

/* Where ids come from depends on the sequence as a whole. */
static bool choose_id_source(struct sequence_reader *reader, struct sequence *sequence)
{
    reader->saw_runtime = false;
    if (sequence->ids == IDS_GIVEN)
        return !reader->unpinned_bd ||
               read_error(reader, reader->unpinned_bd,
                          "this BD has no id, in a sequence that supplies its own at run time");
    if (!reader->rolled || (!reader->pinned_bd && !reader->unpinned_bd))
        return true;
    sequence->ids = IDS_FROM_POOL;
    if (reader->while_op)
        return read_error(reader, reader->while_op,
                          "a sequence with tasks can have scf.for and scf.if, but not scf.while");
    return !reader->pinned_bd ||
           read_error(reader, reader->pinned_bd,
                      "this id cannot be pinned: the sequence has run-time control flow, so all "
                      "its ids come from the run-time pool");
}

static bool read_with_values(struct sequence_reader *reader, struct sequence *sequence)
{
    const struct sequence *outlined = &reader->outline->sequence;
    if (reader->rolled && !analyse_paths(reader->outline))
        return false;
    reader->outlining = false;
    if (!read_steps(reader, sequence))
        return false;
    sequence->ids = outlined->ids;
    sequence->reported = outlined->reported;
    sequence->guards_placed = reader->rolled;
    return true;
}

bool sequence_compile(struct ir *ir, struct ir_op *sequence_op, struct insn_list *out)
{
    struct outline outline = {0};
    struct sequence_reader reader = {
        .ir = ir,
        .device = ir->program->device,
        .root = sequence_op,
        .values = ARENA_ARRAY(ir->arena, struct value, ir->value_count),
        .outline = &outline,
        .outlining = true,
    };
    size_t findings = ir->findings->list.count;
    if (!read_steps(&reader, &outline.sequence) || !choose_id_source(&reader, &outline.sequence))
        return false;
    struct sequence with_values;
    if (reader.needs_values) {
        ir->findings->list.count = findings; /* the second reading gives its warnings again */
        if (!read_with_values(&reader, &with_values))
            return false;
    }
    if (reader.packets.count)
        *VEC_ADD(ir->arena, ir->program->args) =
            (struct host_buffer){.bytes = 4 * reader.packets.count,
                                 .element = {ELEMENT_UNSIGNED, 4},
                                 .name = "control_packets",
                                 .origin = sequence_op->origin,
                                 .contents = (const uint8_t *)reader.packets.items};
    bool lowered = expand_slices(reader.sequence) && sequence_lower(reader.sequence);
    *out = ir->program->sequence;
    return lowered &&
           (channel_can_be_polled(reader.device, (struct dma_channel){0}) ||
            ir_error(
                ir, sequence_op,
                "no instructions can be written for %s: the registers of its shim are not known",
                reader.device->name));
}
