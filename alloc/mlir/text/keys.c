/* Attribute keys: their other spellings, and what each may hold. */
#include "alloc/mlir/text/parser.h"

struct key_name {
    const char *text;
    enum ir_key key;
};

#define SPELT(text, key) {text, KEY_##key},
#define PLAIN(key) {#key, KEY_##key},

/* clang-format off */
static const struct key_name key_names[] = {
    IR_KEYS(PLAIN)
    SPELT("aiex.reserved_bd_ids", reserved_bd_ids) SPELT("buffer_sym_name", buffer)
    SPELT("channel_dir", direction) SPELT("channelDir", direction) SPELT("channel_index", channel)
    SPELT("static_len", len) SPELT("static_offset", offset) SPELT("static_offsets", offsets)
    SPELT("static_sizes", sizes) SPELT("static_strides", strides) SPELT("ID", id)
    SPELT("sourceBundle", source_bundle) SPELT("sourceChannel", source_channel)
    SPELT("destBundle", dest_bundle) SPELT("destChannel", dest_channel)
    SPELT("elemNumber", depth) SPELT("elemType", elem_type) SPELT("consumerElemType", consumer_type)
    SPELT("dimensionsFromStreamPerConsumer", dimensionsFromStream) SPELT("objFifo_name", symbol)
    SPELT("runtime_sequence_symbol", callee) SPELT("case_values", cases) SPELT("wrap", size)
    SPELT("operand_segment_sizes", operandSegmentSizes) SPELT("tileType", tile_type)
    SPELT("role", drains) SPELT("objfifo", symbol) SPELT("parameter", symbol) SPELT("trace_config", symbol)
    SPELT("reg_name", register) SPELT("source", from) SPELT("destinations", to)
};

/* Keys that are not listed hold a number. */
enum holds { HOLDS_NUMBER, HOLDS_TEXT, HOLDS_NUMBERS, HOLDS_TEXTS, HOLDS_LIST, HOLDS_FIELDS, HOLDS_TYPE, HOLDS_ANY };
#define TEXT(key) [KEY_##key] = HOLDS_TEXT
#define NUMBERS(key) [KEY_##key] = HOLDS_NUMBERS
#define TEXTS(key) [KEY_##key] = HOLDS_TEXTS
#define LIST(key) [KEY_##key] = HOLDS_LIST
#define FIELDS(key) [KEY_##key] = HOLDS_FIELDS
#define TYPE(key) [KEY_##key] = HOLDS_TYPE
#define ANY(key) [KEY_##key] = HOLDS_ANY
static const uint8_t holdings[KEY_COUNT] = {
    TEXT(sym_name), TEXT(symbol), TEXT(callee), TEXT(allocation_scheme), TEXT(link_with),
    TEXT(elf_file), TEXT(endpoint), TEXT(offset_parameter), TEXT(length_parameter),
    TEXT(size_parameter), TEXT(repeat_parameter), TEXT(fifoName), TEXT(produceLock),
    TEXT(consumeLock), TEXT(pool), TEXT(metadata), TEXT(buffer), TEXT(device_ref),
    NUMBERS(reserved_bd_ids), NUMBERS(values), NUMBERS(offsets), NUMBERS(sizes), NUMBERS(strides),
    NUMBERS(cons_dma_channels), NUMBERS(src_offsets), NUMBERS(dst_offsets), NUMBERS(bd_tags),
    NUMBERS(channel_dirs), NUMBERS(channel_indices), NUMBERS(lock_inits), NUMBERS(head_bd_ids),
    NUMBERS(repeat_counts), NUMBERS(partition), NUMBERS(data), NUMBERS(operandSegmentSizes),
    NUMBERS(case_operand_segments), NUMBERS(zeroObjects),
    TEXTS(fifoIns), TEXTS(fifoOuts), TEXTS(buffers), TEXTS(locks), TEXTS(dispatch), TEXTS(turns),
    TEXTS(from), TEXTS(to), TEXTS(link_files), TEXTS(link_merge_files),
    LIST(dimensions), LIST(pad_dimensions), LIST(dimensionsToStream), LIST(dimensionsFromStream),
    LIST(padDimensions), LIST(initValues), LIST(cons_ports), LIST(segments), LIST(dispatchPackets),
    FIELDS(controller_id), FIELDS(iteration), FIELDS(transport), FIELDS(prod_port),
    FIELDS(release_strategy), FIELDS(core_push), TYPE(elem_type), TYPE(consumer_type),
    ANY(permutation_map), ANY(name), ANY(device), ANY(items), ANY(initial_value), ANY(packet), ANY(depth), ANY(mode),
    ANY(alloc), ANY(packet_type), ANY(kind), ANY(type), ANY(event), ANY(eventA), ANY(eventB), ANY(label),
    ANY(trigger), ANY(register), ANY(field), ANY(routing),
    ANY(cases), ANY(msg), ANY(constant),
};

static const char *const enum_words[KEY_COUNT] = {
    [KEY_direction] = "S2MM MM2S",
    [KEY_action] = "Acquire Release AcquireGreaterEqual",
    [KEY_blocking] = "NonBlocking Blocking",
    [KEY_bundle] = BUNDLE_WORDS, [KEY_source_bundle] = BUNDLE_WORDS, [KEY_dest_bundle] = BUNDLE_WORDS,
    [KEY_inputDir] = BUNDLE_WORDS, [KEY_outputDir] = BUNDLE_WORDS,
    [KEY_port] = "Produce Consume",
    [KEY_drains] = "fills drains",
    [KEY_expand_mode] = "none write32 ctrlpkt",
    [KEY_func] = "mul incr decr",
    [KEY_tile_type] = "CoreTile MemTile ShimNOCTile ShimPLTile",
    [KEY_predicate] = "eq ne slt sle sgt sge ult ule ugt uge",
};
/* clang-format on */

static void *index_keys(void *table)
{
    static struct arena arena;
    for (const struct key_name *at = key_names; at < key_names + G_N_ELEMENTS(key_names); at++)
        names_intern(&arena, table, at->text, strlen(at->text))->meaning = (void *)at;
    return table;
}

enum ir_key find_key(struct slice text)
{
    static struct name_table table;
    static GOnce once = G_ONCE_INIT;
    const struct name *name = names_find(g_once(&once, index_keys, &table), text.text, text.length);
    return name ? ((const struct key_name *)name->meaning)->key : KEY_NONE;
}

static bool holds(enum holds holding, const struct ir_attr *attr)
{
    static const uint8_t kinds[] = {ATTR_INT,  ATTR_STRING, ATTR_LIST, ATTR_LIST,
                                    ATTR_LIST, ATTR_DICT,   ATTR_TYPE};
    if (holding == HOLDS_ANY || attr->kind != kinds[holding])
        return holding == HOLDS_ANY;
    if (holding == HOLDS_TEXTS)
        return ALL_BELOW(i, attr->count, attr->items[i].kind == ATTR_STRING);
    return holding != HOLDS_NUMBERS ||
           ALL_BELOW(i, attr->count,
                     attr->items[i].kind == ATTR_INT || attr->items[i].kind == ATTR_VALUE);
}

struct ir_attr conform_attr(struct mlir_parser *p, struct cursor where, enum ir_key key,
                            struct ir_attr attr)
{
    static const char *const wanted[] = {"a whole number",  "a name", "a list of whole numbers",
                                         "a list of names", "a list", "an #aie attribute",
                                         "a type"};
    if (enum_words[key]) {
        int64_t value = ir_attr_word(&attr, enum_words[key]);
        if (value < 0)
            fail_at(p, origin_at(p, where), "expected one of: %s", enum_words[key]);
        return IR_INT(value);
    }
    if (holdings[key] == HOLDS_TEXTS && attr.kind == ATTR_STRING) {
        struct ir_attr list = ir_list(p->ir, 1);
        *list.items = attr;
        return list;
    }
    if (!holds(holdings[key], &attr))
        fail_at(p, origin_at(p, where), "'%s' must be %s", ir_key_name(key), wanted[holdings[key]]);
    return attr;
}
