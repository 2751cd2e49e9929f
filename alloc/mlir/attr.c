/* Reading and setting attributes, and the symbols that they declare. */
#include "alloc/mlir/ir.h"

#include <string.h>

/* One of the ops that have borne a name. Looking checks that it still does, and where it is. */
struct bearer {
    struct ir_op *op;
    struct bearer *next;
};

const char *ir_key_name(enum ir_key key)
{
#define KEY_NAME(name) #name,
    static const char *const names[] = {"", IR_KEYS(KEY_NAME)};
    return names[key];
}

static const struct ir_attr *find_key(const struct ir_attr *attrs, size_t count, enum ir_key key)
{
    for (size_t i = 0; i < count; i++)
        if (attrs[i].key == key)
            return &attrs[i];
    return NULL;
}

const struct ir_attr *ir_get(const struct ir_op *op, enum ir_key key)
{
    return find_key(op->attrs, op->attr_count, key);
}

const struct ir_attr *ir_field(const struct ir_attr *dictionary, enum ir_key key)
{
    return dictionary ? find_key(dictionary->items, dictionary->count, key) : NULL;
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

int64_t ir_attr_int(const struct ir_attr *attr, int64_t fallback)
{
    int64_t number;
    return ir_attr_fold(attr, &number) ? number : fallback;
}

const char *ir_attr_string(const struct ir_attr *attr)
{
    return attr && attr->kind == ATTR_STRING ? attr->string : NULL;
}

struct ir_value *ir_attr_value(const struct ir_attr *attr)
{
    return attr && attr->kind == ATTR_VALUE ? ir_resolve(attr->value) : NULL;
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
                            .items = ARENA_ARRAY(ir->arena, struct ir_attr, count)};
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
    struct name *name = names_intern(ir->arena, &ir->symbols, text, strlen(text));
    struct bearer *bearer = ARENA_NEW(ir->arena, struct bearer);
    *bearer = (struct bearer){op, name->meaning};
    name->meaning = bearer;
}

void ir_set(struct ir *ir, struct ir_op *op, enum ir_key key, struct ir_attr attr)
{
    struct ir_attr *slot = (struct ir_attr *)ir_get(op, key);
    if (!slot && op->attr_count == op->attr_capacity) {
        op->attr_capacity = (uint16_t)(op->attr_count + op->attr_count / 2 + 2);
        struct ir_attr *grown = ARENA_ARRAY(ir->arena, struct ir_attr, op->attr_capacity);
        for (unsigned i = 0; i < op->attr_count; i++)
            grown[i] = op->attrs[i];
        op->attrs = grown;
    }
    attr.key = (uint16_t)key;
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

struct ir_op *ir_symbol(const struct ir *ir, const struct ir_op *from, const char *name)
{
    const struct name *entry = name ? names_find(&ir->symbols, name, strlen(name)) : NULL;
    const struct ir_op *device = from->kind == IR_DEVICE ? from : ir_ancestor(from, IR_DEVICE);
    struct ir_op *in_module = NULL, *global = NULL;
    for (const struct bearer *bearer = entry ? entry->meaning : NULL; bearer;
         bearer = bearer->next) {
        struct ir_op *op = bearer->op;
        if (!op->block || g_strcmp0(ir_get_string(op, KEY_sym_name), name) != 0)
            continue;
        if (ir_parent(op) == ir->module)
            in_module = op;
        else if (ir_ancestor(op, IR_DEVICE) != device || op->kind == IR_SEGMENT)
            continue;
        else if (op->kind == IR_GLOBAL) /* older files repeat a fifo's name on one */
            global = op;
        else
            return op;
    }
    return global ? global : in_module;
}
