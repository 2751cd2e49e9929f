/* Reading and setting attributes, and the symbols that they declare. */
#include "alloc/mlir/ir.h"

#include <string.h>

/* One of the ops that have borne a name. Looking checks that it still does, and where it is. */
struct bearer {
    struct ir_op *op;
    struct bearer *next;
    uint32_t age; /* the newest has the highest */
};

struct symbol_table {
    struct name_table names;
    /* Many devices may use one name. A search files the bearers of other devices here. */
    struct name_table filed;
    uint32_t bearers;
};

struct filing_key {
    const struct name *name;
    const struct ir_op *device;
};

const char *ir_key_name(enum ir_key key)
{
#define KEY_NAME(name) #name,
    static const char *const names[] = {"", IR_KEYS(KEY_NAME)};
    return names[key];
}

const struct ir_attr *ir_field(const struct ir_attr *dictionary, enum ir_key key)
{
    for (uint32_t i = 0; i < ir_count(dictionary); i++)
        if (dictionary->items[i].key == key)
            return &dictionary->items[i];
    return NULL;
}

const struct ir_attr *ir_item(const struct ir_attr *list, size_t index)
{
    return index < ir_count(list) ? &list->items[index] : NULL;
}

bool ir_attr_fold(const struct ir_attr *attr, int64_t *number)
{
    if (!attr || attr->kind != ATTR_INT)
        return attr && attr->kind == ATTR_VALUE && ir_fold(attr->value, number);
    *number = attr->integer;
    return true;
}

const char *ir_attr_string(const struct ir_attr *attr)
{
    return attr && attr->kind == ATTR_STRING ? attr->string : NULL;
}

struct ir_value *ir_attr_value(const struct ir_attr *attr)
{
    return attr && attr->kind == ATTR_VALUE ? ir_resolve(attr->value) : NULL;
}

int ir_attr_word(const struct ir_attr *attr, const char *words)
{
    const char *word = ir_attr_string(attr);
    word = !word ? "" : g_ascii_strcasecmp(word, "Ctrl") == 0 ? "TileControl" : word;
    size_t length = strlen(word);
    for (int index = 0; attr && *words; index++) {
        const char *end = strchrnul(words, ' ');
        if (attr->kind == ATTR_INT
                ? attr->integer == index
                : (size_t)(end - words) == length && g_ascii_strncasecmp(words, word, length) == 0)
            return index;
        words = end + (*end != 0);
    }
    return -1;
}

const uint32_t *ir_dense_words(struct ir *ir, const struct ir_dense *dense,
                               const struct ir_type *type, uint32_t *count)
{
    size_t size = dense->is_splat ? ir_type_bytes(type) : dense->size;
    *count = (uint32_t)((size + 3) / 4);
    uint32_t *words = ARENA_ARRAY(ir->arena, uint32_t, *count);
    for (size_t at = 0; dense->size && at < size; at += dense->size)
        memcpy((char *)words + at, dense->bytes, MIN(dense->size, size - at));
    return words;
}

struct ir_attr ir_list(struct ir *ir, size_t count)
{
    return (struct ir_attr){.kind = ATTR_LIST,
                            .count = (uint32_t)count,
                            .items = ARENA_ARRAY(ir_op_arena(ir), struct ir_attr, count)};
}

struct ir_attr ir_pair(struct ir *ir, enum ir_key a, int64_t first, enum ir_key b, int64_t second)
{
    struct ir_attr pair = ir_list(ir, 2);
    pair.kind = ATTR_DICT;
    pair.items[0] = (struct ir_attr){.key = (uint16_t)a, .kind = ATTR_INT, .integer = first};
    pair.items[1] = (struct ir_attr){.key = (uint16_t)b, .kind = ATTR_INT, .integer = second};
    return pair;
}

static void declare_symbol(struct ir *ir, struct ir_op *op, const char *text)
{
    if (!ir->symbols)
        ir->symbols = ARENA_NEW(ir->arena, struct symbol_table);
    struct name *name = names_intern(ir->arena, &ir->symbols->names, text, strlen(text));
    struct bearer *bearer = ARENA_NEW(ir->arena, struct bearer);
    *bearer = (struct bearer){op, name->meaning, ir->symbols->bearers++};
    name->meaning = bearer;
}

void ir_set(struct ir *ir, struct ir_op *op, enum ir_key key, struct ir_attr attr)
{
    struct ir_attr *slot = (struct ir_attr *)ir_get(op, key);
    if (!slot && op->attr_count == op->attr_capacity) {
        op->attr_capacity = (uint16_t)(op->attr_count + op->attr_count / 2 + 2);
        struct ir_attr *grown = ARENA_ARRAY(ir_op_arena(ir), struct ir_attr, op->attr_capacity);
        for (unsigned i = 0; i < op->attr_count; i++)
            grown[i] = op->attrs[i];
        op->attrs = grown;
    }
    attr.key = (uint16_t)key;
    op->key_bits |= ir_key_bit(key);
    ir->given[key] = true;
    *(slot ? slot : &op->attrs[op->attr_count++]) = attr;
    if (key == KEY_sym_name && attr.kind == ATTR_STRING)
        declare_symbol(ir, op, attr.string);
}

void ir_unset(struct ir_op *op, enum ir_key key)
{
    struct ir_attr *slot = (struct ir_attr *)ir_get(op, key);
    if (slot)
        *slot = op->attrs[--op->attr_count];
}

static void file_bearer(const struct ir *ir, struct bearer *bearer, struct filing_key key)
{
    struct name *file =
        names_intern(ir->arena, &ir->symbols->filed, (const char *)&key, sizeof key);
    bearer->next = file->meaning;
    file->meaning = bearer;
}

/* The highest rank wins, and then the newest. Older files repeat a fifo's name on a global. */
static unsigned rank_of(const struct ir *ir, const struct ir_op *op, const struct name *name)
{
    if (!op->block || op->kind == IR_SEGMENT || g_strcmp0(ir_sym_name(op), name->text) != 0)
        return 0;
    return ir_parent(op) == ir->module ? 1 : op->kind == IR_GLOBAL ? 2 : 3;
}

struct ir_op *ir_symbol(const struct ir *ir, const struct ir_op *from, const char *name)
{
    struct name *entry =
        name && ir->symbols ? names_find(&ir->symbols->names, name, strlen(name)) : NULL;
    if (!entry)
        return NULL;
    struct filing_key here = {entry, from->kind == IR_DEVICE ? from : ir_ancestor(from, IR_DEVICE)};
    struct name *file = ir->symbols->filed.count
                            ? names_find(&ir->symbols->filed, (const char *)&here, sizeof here)
                            : NULL;
    struct ir_op *best = NULL;
    uint64_t best_score = UINT32_MAX;
    for (struct name *list = entry; list; list = list == entry ? file : NULL)
        for (struct bearer **link = (struct bearer **)&list->meaning, *bearer; (bearer = *link);) {
            const struct ir_op *device = ir_ancestor(bearer->op, IR_DEVICE);
            if (device && device != here.device) {
                *link = bearer->next;
                file_bearer(ir, bearer, (struct filing_key){entry, device});
                continue;
            }
            link = &bearer->next;
            uint64_t score = (uint64_t)rank_of(ir, bearer->op, entry) << 32 | bearer->age;
            if (score > best_score &&
                (device == here.device || ir_parent(bearer->op) == ir->module)) {
                best = bearer->op;
                best_score = score;
            }
        }
    return best;
}
