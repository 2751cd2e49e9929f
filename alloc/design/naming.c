/* The user's names for buffers, locks and channels. In a file that another compiler lowered, the
 * fifos are recovered from the names that it gave: in_cons_buff_0, in_1_cons_prod_lock_0. */
#include "alloc/design/builder.h"

#include <string.h>

struct channel_name {
    const struct ir_op *op; /* its dma_start or shim allocation */
    const char *name;
    bool is_sure; /* a link's buffers bear the name of only one of its fifos */
    bool is_broadcast;
    actor_id actor, source;
};

struct naming {
    struct image_builder *builder;
    struct arena *arena;
    struct name_table stems; /* each means its fifo's name */
    VEC(struct channel_name) channels;
};

static size_t without_suffix(const char *name, size_t length, const char *suffix)
{
    size_t size = strlen(suffix);
    return length > size && memcmp(name + length - size, suffix, size) == 0 ? length - size
                                                                            : length;
}

static size_t without_number(const char *name, size_t length)
{
    size_t end = length;
    while (end > 0 && g_ascii_isdigit(name[end - 1]))
        end--;
    return end < length ? without_suffix(name, end, "_") : length;
}

/* The length of what stands before `part` and its number; 0 if the name is not of that pattern. */
static size_t stem_length(const char *name, const char *part, const char *late_part)
{
    size_t length = name ? without_number(name, strlen(name)) : 0;
    size_t stem = MIN(without_suffix(name, length, part), without_suffix(name, length, late_part));
    return stem < length ? stem : 0;
}

static size_t without_consumer(const char *stem, size_t length)
{
    return without_suffix(stem, without_suffix(stem, length, "__cons"), "_cons");
}

static struct name *find_stem(struct naming *naming, const char *name, size_t length)
{
    struct name *stem = names_intern(naming->arena, &naming->stems, name, length);
    if (!stem->meaning)
        stem->meaning = arena_strndup(naming->arena, name, without_consumer(name, length));
    return stem;
}

static const char *fifo_of(struct naming *naming, const struct ir_op *op, size_t stem)
{
    const char *fifo = ir_get_string(op, KEY_fifoName);
    return fifo || !stem ? fifo : find_stem(naming, ir_sym_name(op), stem)->meaning;
}

static size_t buffer_stem(const struct ir_op *buffer)
{
    return stem_length(ir_sym_name(buffer), "_buff", "__buf");
}

static const char *own_name(const struct ir_op *op)
{
    const char *name = ir_sym_name(op);
    return name ? name : op->results->name;
}

static void name_buffer(struct naming *naming, const struct ir_op *op)
{
    *VEC_ADD(naming->arena, naming->builder->image->buffers) =
        (struct named_buffer){ir_op_tile(op),
                              (uint32_t)ir_get_int(op, KEY_address, 0),
                              (uint32_t)ir_type_bytes(op->results->type),
                              own_name(op) ? own_name(op) : "buffer",
                              fifo_of(naming, op, buffer_stem(op)),
                              op->origin};
}

static lock_id id_of(const struct ir_op *lock)
{
    return tile_lock(ir_op_tile(lock), (unsigned)ir_get_int(lock, KEY_lockID, 0));
}

static void name_lock(struct naming *naming, const struct ir_op *op)
{
    const char *name = ir_sym_name(op);
    size_t free_stem = stem_length(name, "_prod_lock", "__prodlock"),
           full_stem = stem_length(name, "_cons_lock", "__conslock");
    int64_t counts = free_stem   ? COUNTS_FREE_OBJECTS
                     : full_stem ? COUNTS_FULL_OBJECTS
                                 : COUNTS_UNKNOWN;
    if (own_name(op))
        *VEC_ADD(naming->arena, naming->builder->image->locks) =
            (struct named_lock){id_of(op),
                                own_name(op),
                                fifo_of(naming, op, free_stem + full_stem),
                                (uint64_t)ir_get_int(op, KEY_counts, counts) % 3,
                                op->origin,
                                !ir_get(op, KEY_fifoName)};
}

static struct channel_name *find_channel(const struct naming *naming, actor_id actor)
{
    return VEC_FIND(use, naming->channels, use->actor == actor);
}

static struct channel_name *note_channel(struct naming *naming, struct tile tile,
                                         const struct ir_op *op)
{
    actor_id actor = channel_actor(tile, (enum direction)ir_get_int(op, KEY_direction, 0),
                                   (unsigned)ir_get_int(op, KEY_channel, 0));
    struct channel_name *use = find_channel(naming, actor);
    use = use ? use : VEC_ADD(naming->arena, naming->channels);
    use->actor = actor;
    use->op = op;
    use->source = actor_direction(actor) == S2MM
                      ? circuit_source(naming->builder, actor, &use->is_broadcast)
                      : NO_ACTOR;
    return use;
}

static void note_start(struct naming *naming, struct tile tile, const struct ir_op *start)
{
    struct channel_name *use = note_channel(naming, tile, start);
    const struct ir_op *buffer = first_bd(start) ? ir_operand(first_bd(start), 0)->op : NULL;
    size_t length = buffer ? buffer_stem(buffer) : 0;
    if (ir_get(start, KEY_fifoName)) {
        use->name = ir_get_string(start, KEY_fifoName);
        use->is_sure = true;
    } else if (length && !use->is_sure) {
        struct name *stem = find_stem(naming, ir_sym_name(buffer), length);
        size_t fifo = without_consumer(stem->text, length);
        /* Only the consumers of a broadcast are numbered. */
        if (fifo < length && use->is_broadcast)
            stem->meaning =
                arena_strndup(naming->arena, stem->text, without_number(stem->text, fifo));
        use->name = stem->meaning;
        use->is_sure = (fifo < length) == !ir_get_flag(start, KEY_direction);
    }
}

static void note_allocation(struct naming *naming, const struct ir_op *op)
{
    struct channel_name *use = note_channel(naming, ir_op_tile(op), op);
    const char *name = ir_sym_name(op);
    use->name =
        arena_strndup(naming->arena, name, without_suffix(name, strlen(name), "_shim_alloc"));
    use->is_sure = true;
}

static int compare_actors(const void *a, const void *b)
{
    return ((const struct channel_name *)a)->actor - ((const struct channel_name *)b)->actor;
}

/* Both ends of a circuit carry one fifo. */
static void name_channels(struct naming *naming)
{
    VEC_SORT(naming->channels, compare_actors);
    VEC_FOR (use, naming->channels) {
        struct channel_name *source = find_channel(naming, use->source);
        if (source && source->is_sure != use->is_sure)
            source->name = use->name = source->is_sure ? source->name : use->name;
    }
    VEC_FOR (use, naming->channels)
        if (use->name)
            *VEC_ADD(naming->arena, naming->builder->image->channels) =
                (struct named_channel){use->actor, use->name, use->op->origin};
}

static void list_lock_uses(struct image_builder *builder)
{
    struct image *image = builder->image;
    bool *is_plain = NULL;
    VEC_FOR (named, image->locks)
        if (named->is_declared) {
            is_plain = is_plain ? is_plain : ARENA_ARRAY(builder->ir->arena, bool, LOCK_LIMIT);
            is_plain[named->lock] = true;
        }
    for (const struct ir_op *op = builder->device; is_plain && op;
         op = ir_walk(builder->device, op)) {
        const struct ir_op *lock = op->kind == IR_USE_LOCK ? ir_operand_op(op, 0, IR_LOCK) : NULL;
        if (!lock || !is_plain[id_of(lock)])
            continue;
        int64_t action = ir_get_int(op, KEY_action, 0), value;
        bool is_constant = ir_attr_fold(ir_get(op, KEY_value), &value);
        *VEC_ADD(builder->ir->arena, image->lock_uses) =
            (struct lock_use){id_of(lock), action == LOCK_RELEASE,
                              action != LOCK_RELEASE && action != LOCK_ACQUIRE_AT_LEAST,
                              is_constant ? (int32_t)value : 1, op->origin};
    }
}

void add_names(struct image_builder *builder)
{
    struct naming naming = {.builder = builder, .arena = builder->ir->arena};
    IR_FOR_OPS (op, ir_body(builder->device)) {
        if (op->kind == IR_SHIM_ALLOCATION && (uint64_t)ir_get_int(op, KEY_channel, 0) <
                                                  device_tile(builder->ir->device, 0)->channels)
            note_allocation(&naming, op);
        else if (is_dma_program(op))
            IR_FOR_BLOCKS (block, op->regions)
                if (block_start(block))
                    note_start(&naming, ir_op_tile(op), block->last);
    }
    name_channels(&naming);
    IR_FOR_OPS (op, ir_body(builder->device)) {
        if (op->kind == IR_BUFFER)
            name_buffer(&naming, op);
        else if (op->kind == IR_LOCK)
            name_lock(&naming, op);
    }
    list_lock_uses(builder);
}
