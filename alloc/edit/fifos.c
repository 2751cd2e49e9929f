/* Edits of how fifos and their links are declared. */
#include "alloc/edit/editor.h"

int64_t object_elements(const struct ir_op *fifo)
{
    const struct ir_attr *type = fifo ? ir_get(fifo, KEY_elem_type) : NULL;
    return type && type->kind == ATTR_TYPE ? CLAMP(type->type->elements, 0, UINT32_MAX) : 0;
}

/* The parts of a joined or distributed object usually lie end to end. */
static void propose_offsets(struct editor *editor, const struct ir_op *link, enum ir_key fifos_key,
                            enum ir_key key)
{
    const struct ir_attr *fifos = ir_get(link, fifos_key), *offsets = ir_get(link, key);
    uint32_t count = ir_count(fifos);
    int64_t *right = ARENA_ARRAY(editor->ir->arena, int64_t, count + 1);
    bool differs = false;
    for (uint32_t i = 0; i < count; i++) {
        const char *name = ir_attr_string(ir_item(fifos, i));
        right[i + 1] = right[i] + object_elements(ir_symbol(editor->ir, link, name));
        differs |= ir_item_int(offsets, i, -1) != right[i];
    }
    struct edit *edit = count > 1 && differs ? propose(editor, link, UNLIKE_PEERS) : NULL;
    if (!edit)
        return;
    set_attribute(editor, edit, link, key, number_list(editor, right, count));
    edit->fault = "the offsets of this link do not fit the sizes of its parts";
    edit->cure =
        TEXT(editor, "give it %s%s",
             in_words_of(link->origin, "the offsets ",
                         key == KEY_src_offsets ? "srcOffsets=" : "dstOffsets=", "offsets="),
             list_text(editor, right, count));
}

static struct op_list *links_of(struct editor *editor, const struct ir_op *fifo, enum ir_key side)
{
    return group(editor, "links", fifo, NULL, side);
}

static struct ir_op *linked_fifo(struct editor *editor, const struct ir_op *link, enum ir_key side,
                                 uint32_t index)
{
    return ir_symbol(editor->ir, link, ir_attr_string(ir_item(ir_get(link, side), index)));
}

/* A fifo that is linked twice stands for one that is not linked. */
static void propose_linked_fifos(struct editor *editor, const struct ir_op *link, enum ir_key side,
                                 uint32_t index)
{
    const struct ir_op *own = linked_fifo(editor, link, side, index);
    const struct ir_op *across =
        linked_fifo(editor, link, side == KEY_fifoIns ? KEY_fifoOuts : KEY_fifoIns, 0);
    if (!own || !across || across->operand_count < 2 ||
        links_of(editor, own, KEY_fifoIns)->count + links_of(editor, own, KEY_fifoOuts)->count < 2)
        return;
    FOR_KIND (fifo, editor, IR_FIFO) {
        bool meets = side == KEY_fifoIns
                         ? fifo->operand_count > 1 && ir_operand(fifo, 1) == ir_operand(across, 0)
                         : ir_operand(fifo, 0) == ir_operand(across, 1);
        struct edit *edit = meets && !links_of(editor, fifo, side)->count
                                ? propose(editor, link, UNLIKE_PEERS)
                                : NULL;
        if (!edit)
            continue;
        const char *name = ir_sym_name(fifo);
        struct ir_attr names = *ir_get(link, side);
        names.items = arena_copy(editor->ir->arena, names.items, names.count * sizeof *names.items);
        names.items[index] = IR_STRING(name);
        set_attribute(editor, edit, link, side, names);
        edit->fault = TEXT(editor, "this links @%s in place of @%s", ir_sym_name(own), name);
        edit->cure = TEXT(editor, "link @%s", name);
    }
}

static void propose_link_edits(struct editor *editor)
{
    static const enum ir_key sides[][2] = {{KEY_fifoIns, KEY_src_offsets},
                                           {KEY_fifoOuts, KEY_dst_offsets}};
    FOR_KIND (link, editor, IR_FIFO_LINK)
        for (size_t side = 0; side < 2; side++)
            for (uint32_t i = 0; i < ir_get_count(link, sides[side][0]); i++)
                group_add(
                    editor,
                    links_of(editor, linked_fifo(editor, link, sides[side][0], i), sides[side][0]),
                    link);
    FOR_KIND (link, editor, IR_FIFO_LINK)
        for (size_t side = 0; side < 2; side++) {
            for (uint32_t i = 0; i < ir_get_count(link, sides[side][0]); i++)
                propose_linked_fifos(editor, link, sides[side][0], i);
            propose_offsets(editor, link, sides[side][0], sides[side][1]);
        }
}

/* Under a single depth, a core that consumes over a DMA gets one object more than it acquires. */
static int64_t depth_at(struct editor *editor, const struct ir_op *fifo, unsigned end)
{
    const struct ir_attr *declared = ir_get(fifo, KEY_depth);
    int64_t depth = ir_attr_int(ir_count(declared) ? ir_item(declared, end) : declared, 1),
            most = 0;
    FOR_KIND (core, editor, IR_CORE)
        if (end && !ir_count(declared) && ir_operand(core, 0) == ir_operand(fifo, end))
            VEC_FOR (access, *accesses_of(editor, core, fifo))
                most = CLAMP(ir_get_int(*access, KEY_size, 0), most, LOCK_MAX);
    return most && MAX(most, depth) > 1 ? most + 1 : depth;
}

bool is_shim(const struct ir_value *tile)
{
    return tile->op && (tile->op->kind == IR_LOGICAL_TILE
                            ? ir_get_int(tile->op, KEY_tile_type, 0) >= LOGICAL_SHIM_NOC
                            : ir_get_int(tile->op, KEY_row, 0) == 0);
}

static void propose_depth(struct editor *editor, const struct ir_op *fifo, unsigned end,
                          int64_t had, int64_t more, enum oddness oddness)
{
    struct edit *edit = is_shim(ir_operand(fifo, end)) ? NULL : propose(editor, fifo, oddness);
    if (!edit)
        return;
    int64_t *depths = ARENA_ARRAY(editor->ir->arena, int64_t, fifo->operand_count);
    for (unsigned i = 0; i < fifo->operand_count; i++)
        depths[i] = i == end ? had + more : depth_at(editor, fifo, i);
    const struct ir_op *tile = ir_operand(fifo, end)->op;
    bool is_iron = origin_is_high_level(fifo->origin) && origin_is_python(tile->origin),
         are_equal = true;
    const struct ir_attr *declared = ir_get(fifo, KEY_depth);
    for (unsigned i = 0; i < fifo->operand_count; i++)
        are_equal &= i == end || ir_attr_int(ir_count(declared) ? ir_item(declared, i) : declared,
                                             1) == depths[end];
    /* IRON makes one number of equal depths, and the compiler then sizes each end by itself. */
    depths[end] += is_iron && are_equal;
    set_attribute(editor, edit, fifo, KEY_depth, number_list(editor, depths, fifo->operand_count));
    const char *name = ir_sym_name(fifo);
    const char *place =
        TEXT(editor, "its %s %s", end ? "consumer" : "producer",
             origin_is_python(tile->origin) ? TEXT(editor, "of line %u", tile->origin->user->line)
                                            : value_name(editor, ir_operand(fifo, end)));
    edit->fault = TEXT(editor, "@%s has room for %s at %s, and needs %ld", name,
                       count_text(editor, had, "object"), place, had + more);
    edit->cure = is_iron ? TEXT(editor, "make %s with %s(depth=%ld)", place, end ? "cons" : "prod",
                                depths[end])
                         : TEXT(editor, "give @%s a depth of %ld at %s alone, as in %s", name,
                                depths[end], place, list_text(editor, depths, fifo->operand_count));
}

static void propose_counts(struct editor *editor, const struct ir_op *fifo, enum ir_key key,
                           const char *property)
{
    int64_t count = ir_get_int(fifo, key, 0);
    if (count <= 0 || count >= INT32_MAX)
        return;
    const char *name = TEXT(editor, "@%s", ir_sym_name(fifo));
    struct count_guesses guesses = guesses_for(editor, count);
    VEC_FOR (guess, guesses) {
        struct edit *edit =
            propose_number(editor, fifo, guess->oddness, key, guess->number, name, property);
        if (!edit || !origin_is_python(fifo->origin))
            continue;
        bool repeats = key == KEY_repeat_count;
        edit->cure =
            repeats == origin_is_high_level(fifo->origin)
                ? TEXT(editor, "give it %s_count=%ld", repeats ? "repeat" : "iter", guess->number)
                : TEXT(editor, "call set_%s_count(%ld) on it", repeats ? "repeat" : "iter",
                       guess->number);
    }
}

void propose_fifo_edits(struct editor *editor)
{
    static const uint8_t more[] = {1, 2, 3, 4, 5, 6, 7, 8, 10, 14, 22, 30};
    propose_link_edits(editor);
    FOR_KIND (fifo, editor, IR_FIFO) {
        propose_counts(editor, fifo, KEY_repeat_count, "a repeat count");
        propose_counts(editor, fifo, KEY_iter_count, "an iteration count");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(more); i++)
        VEC_FOR (full, editor->error->full_fifos) {
            FOR_KIND (fifo, editor, IR_FIFO)
                if (g_strcmp0(ir_sym_name(fifo), full->name) == 0)
                    for (unsigned end = fifo->operand_count; end-- > 0;)
                        propose_depth(editor, fifo, end, full->objects, more[i],
                                      i < 2 ? OFF_BALANCE : MERE_SLIP);
        }
}
