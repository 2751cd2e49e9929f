/* A small mutable IR in the shape of MLIR. ops.h gives the form of each op. */
#ifndef AIESIM_ALLOC_MLIR_IR_H
#define AIESIM_ALLOC_MLIR_IR_H

#include "alloc/compile.h"
#include "alloc/mlir/names.h"
#include "alloc/mlir/ops.h"

enum ir_type_kind {
    TYPE_OTHER,
    TYPE_INDEX,
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_BFLOAT,
    TYPE_MEMREF,
    TYPE_VECTOR, /* tensors too */
};

#define IR_DYNAMIC INT64_MIN /* a `?` */

/* Types are not unique: compare them with ir_type_equal. */
struct ir_type {
    enum ir_type_kind kind;
    bool is_unsigned;
    uint32_t bits;                 /* of a scalar or of one element; 0 if not known */
    uint32_t rank;                 /* the rest is for memrefs and vectors */
    const struct ir_type *element; /* a scalar, or a vector in a memref of vectors */
    const int64_t *shape;
    int64_t elements;       /* their product, or IR_DYNAMIC */
    const int64_t *strides; /* of a strided layout, else NULL */
    int64_t offset;         /* of a strided layout */
};

enum { PACKET_IDS = 32 };

extern const struct ir_type ir_other, ir_index, ir_i1, ir_i32, ir_i64;

struct ir_value {
    struct ir_op *op;       /* whose result it is; NULL for a block argument */
    struct ir_block *block; /* whose argument it is */
    const struct ir_type *type;
    const char *name;             /* as written, without the %; or NULL */
    struct ir_value *replacement; /* see ir_replace */
    bool is_acyclic;              /* the parser has found that it does not depend on itself */
    uint32_t id;                  /* below ir->value_count: an index for a pass's own tables */
};

/* The elements' little-endian bytes. A splat holds one element. */
struct ir_dense {
    const uint8_t *bytes;
    size_t size;
    bool is_splat;
};

enum attr_kind {
    ATTR_OTHER,
    ATTR_INT,
    ATTR_VALUE,
    ATTR_FLOAT,
    ATTR_STRING, /* also symbols, without the @, and bare words */
    ATTR_TYPE,
    ATTR_DENSE,
    ATTR_LIST,
    ATTR_DICT,
};

struct ir_attr {
    uint16_t key;   /* enum ir_key; KEY_NONE in a list */
    uint8_t kind;   /* enum attr_kind */
    uint32_t count; /* of items; 0 for other kinds, so a loop over them is always safe */
    union {
        int64_t integer;
        struct ir_value *value; /* read it with ir_attr_value */
        double real;
        const char *string;
        const struct ir_type *type;
        const struct ir_dense *dense;
        struct ir_attr *items;
    };
};

struct ir_region {
    struct ir_op *op;
    struct ir_block *first, *last;
};

struct ir_block {
    struct ir_region *region;
    struct ir_block *next;
    struct ir_op *first, *last;
    struct ir_value *args;
    uint32_t arg_count;
    uint32_t index; /* its place in the region, from 0 */
};

struct ir_successor {
    struct ir_block *block;
    struct ir_value **operands; /* read each through ir_resolve */
    uint32_t operand_count;
};

struct ir_op {
    enum ir_kind kind;
    uint16_t operand_count, result_count, region_count, successor_count;
    uint16_t attr_count, attr_capacity;
    uint64_t key_bits;      /* of all that it has had: most questions are for a key that it lacks */
    struct ir_block *block; /* NULL until it is inserted, and after it is erased */
    struct ir_op *prev, *next;
    const struct origin *origin;
    struct ir_value **operands; /* read them with ir_operand */
    struct ir_value *results;
    struct ir_attr *attrs;
    struct ir_region *regions;
    struct ir_successor *successors;
    void *mark; /* for the running pass; it may hold what an earlier one left */
};

/* What every pass is given. */
struct ir {
    struct arena *arena;
    struct findings *findings;
    const struct compile_options *options;
    struct program *program;     /* for its gaps and kernels */
    const struct device *device; /* of the aie.device being worked on */
    struct ir_op *module;
    uint32_t value_count;
    uint32_t created[IR_KIND_COUNT]; /* ops that began as that kind; if none did, a walk is saved */
    bool given[KEY_COUNT];           /* some op has had that attribute */
    struct symbol_table *symbols;
    struct arena *op_arena; /* for ops, blocks and attributes, which no Program needs; or NULL */
};

static inline struct arena *ir_op_arena(const struct ir *ir)
{
    return ir->op_arena ? ir->op_arena : ir->arena;
}

/* The ops that began as a kind from `first` to `last`. */
size_t ir_created(const struct ir *ir, enum ir_kind first, enum ir_kind last);

/* These loops allow the current item to be erased. An op inserted just after it is not visited. */
#define IR_FOR_OPS(op, in_block)                                  \
    for (struct ir_op *op = (in_block)->first, *op##_next = NULL; \
         op && ((op##_next = op->next), true); op = op##_next)
#define IR_FOR_KIND(op, parent, kind)                                           \
    for (struct ir_op *op = ir_first(ir_body(parent), kind), *op##_next = NULL; \
         op && ((op##_next = op->next), true); op = ir_next_of(op##_next, kind))
#define IR_FOR_BLOCKS(block, in_region) \
    for (struct ir_block *block = (in_region)->first; block; block = block->next)

/* As VEC_ANY and VEC_ALL: over the ops of a block, and over `root` and all that is inside it. */
#define IR_SEARCH(op, first, next, condition)       \
    ({                                              \
        struct ir_op *op = (struct ir_op *)(first); \
        while (op && !(condition))                  \
            op = (next);                            \
        op != NULL;                                 \
    })
#define IR_ANY_OP(op, block, condition) IR_SEARCH(op, (block)->first, op->next, condition)
#define IR_ALL_OPS(op, block, condition) (!IR_ANY_OP(op, block, !(condition)))
#define IR_ANY_WITHIN(op, root, condition) IR_SEARCH(op, root, ir_walk(root, op), condition)

/* A table with an item for each tile_slot. */
#define TILE_TABLE(ir, type) ARENA_ARRAY((ir)->arena, type, tile_slots((ir)->device))

/* ---- Reading ---- */

static inline struct ir_value *ir_resolve(struct ir_value *value)
{
    while (value->replacement)
        value = value->replacement;
    return value;
}

static inline struct ir_value *ir_operand(const struct ir_op *op, unsigned index)
{
    return ir_resolve(op->operands[index]);
}

/* The op that defines an operand, if it is of that kind; else NULL. */
static inline struct ir_op *ir_operand_op(const struct ir_op *op, unsigned index, enum ir_kind kind)
{
    struct ir_op *source = ir_operand(op, index)->op;
    return source && source->kind == kind ? source : NULL;
}

/* The first block of the first region. Only a function's declaration has a region but no body. */
static inline struct ir_block *ir_body(const struct ir_op *op)
{
    return op->regions[0].first;
}

/* The op whose result it is, or whose block's argument. */
static inline struct ir_op *ir_definer(const struct ir_value *value)
{
    return value->op ? value->op : value->block->region->op;
}

static inline struct ir_op *ir_parent(const struct ir_op *op)
{
    return op->block ? op->block->region->op : NULL;
}

/* For a walk. Ops lie in memory nearly in its order, but not so nearly that the processor sees it.
 */
static inline void ir_look_ahead(const struct ir_op *op)
{
    enum { AHEAD = 4096, CACHE_LINE = 64, BYTES_PER_OP = 4 * CACHE_LINE };
    for (size_t line = AHEAD; line < AHEAD + BYTES_PER_OP; line += CACHE_LINE)
        __builtin_prefetch((const char *)op + line);
}

struct ir_op *ir_ancestor(const struct ir_op *op, enum ir_kind kind); /* or NULL */
struct ir_op *ir_next_of(struct ir_op *from, enum ir_kind kind);      /* it, a later one or NULL */
#define ir_first(block, kind) ir_next_of((block)->first, kind)
/* The op of `block` that is `op` or holds it; or NULL. */
struct ir_op *ir_within(const struct ir_block *block, const struct ir_op *op);
bool ir_is_inside(const struct ir_op *op, const struct ir_op *ancestor); /* or is it */
/* The op after `op` among all those inside `root`, parents first; start with op = root. */
struct ir_op *ir_walk(const struct ir_op *root, const struct ir_op *op);
const char *ir_op_name(const struct ir_op *op);
/* Whether its name starts with one of the prefixes. */
#define IR_NAMED(op, ...) ir_has_prefix(op, (const char *const[]){__VA_ARGS__, NULL})
bool ir_has_prefix(const struct ir_op *op, const char *const *prefixes);
const char *ir_key_name(enum ir_key key);

/* The op with that sym_name in the device around `from` (or `from` itself), else in the module. */
struct ir_op *ir_symbol(const struct ir *ir, const struct ir_op *from, const char *name);
/* The coordinates of a tile, or of the tile of a buffer, lock or core. False if it has none yet. */
bool ir_tile(struct ir_value *value, struct tile *tile);
/* The same for an op's first operand, where the design is placed and verified. */
struct tile ir_op_tile(const struct ir_op *op);
#define op_slot(ir, op) tile_slot((ir)->device, ir_op_tile(op))
#define op_tile_spec(ir, op) device_tile((ir)->device, ir_op_tile(op).row)

bool ir_type_equal(const struct ir_type *a, const struct ir_type *b);
bool is_float(const struct ir_type *type);        /* of a format that aiesim computes with */
unsigned scalar_bits(const struct ir_type *type); /* 0 unless a register can hold the type */
/* Of one element in memory: mlir-aie gives each whole bytes, an i4 too. */
static inline uint32_t ir_stored_bits(const struct ir_type *type)
{
    return (type->bits + 7) / 8 * 8;
}

/* 0 where the shape or the element is not known. */
uint64_t ir_type_bytes(const struct ir_type *type);
struct element_type ir_element_type(const struct ir_type *type);

/* ---- Attributes. Those that take an attribute accept NULL, and fail or fall back on it. ---- */

static inline uint64_t ir_key_bit(enum ir_key key)
{
    return UINT64_C(1) << key % 64;
}

static inline const struct ir_attr *ir_get(const struct ir_op *op, enum ir_key key)
{
    if (op->key_bits & ir_key_bit(key))
        for (const struct ir_attr *attr = op->attrs; attr < op->attrs + op->attr_count; attr++)
            if (attr->key == key)
                return attr;
    return NULL;
}

const struct ir_attr *ir_field(const struct ir_attr *dictionary, enum ir_key key);
const struct ir_attr *ir_item(const struct ir_attr *list, size_t index);
bool ir_attr_fold(const struct ir_attr *attr, int64_t *number);
const char *ir_attr_string(const struct ir_attr *attr);
struct ir_value *ir_attr_value(const struct ir_attr *attr);
/* The place of its word among `words`, or its number if that is one of theirs; else -1. */
int ir_attr_word(const struct ir_attr *attr, const char *words);

static inline uint32_t ir_count(const struct ir_attr *list)
{
    return list ? list->count : 0;
}

static inline int64_t ir_attr_int(const struct ir_attr *attr, int64_t fallback)
{
    if (!attr || attr->kind == ATTR_INT)
        return attr ? attr->integer : fallback;
    int64_t number;
    return ir_attr_fold(attr, &number) ? number : fallback;
}

static inline int64_t ir_get_int(const struct ir_op *op, enum ir_key key, int64_t fallback)
{
    return ir_attr_int(ir_get(op, key), fallback);
}

static inline bool ir_get_flag(const struct ir_op *op, enum ir_key key)
{
    return ir_get_int(op, key, 0) != 0;
}

static inline const char *ir_get_string(const struct ir_op *op, enum ir_key key)
{
    return ir_attr_string(ir_get(op, key));
}

#define ir_sym_name(op) ir_get_string(op, KEY_sym_name)
#define ir_get_symbol(ir, op, key) ir_symbol(ir, op, ir_get_string(op, key))
#define ir_get_count(op, key) ir_count(ir_get(op, key))
#define ir_field_int(dictionary, key, fallback) ir_attr_int(ir_field(dictionary, key), fallback)
#define ir_item_int(list, index, fallback) ir_attr_int(ir_item(list, index), fallback)

/* The contents of a `type` that starts as `dense`, padded to whole words. */
const uint32_t *ir_dense_words(struct ir *ir, const struct ir_dense *dense,
                               const struct ir_type *type, uint32_t *count);

#define IR_INT(n) ((struct ir_attr){.kind = ATTR_INT, .integer = (n)})
#define IR_STRING(s) ((struct ir_attr){.kind = ATTR_STRING, .string = (s)})
#define IR_VALUE(v) ((struct ir_attr){.kind = ATTR_VALUE, .value = (v)})
#define IR_TYPE(t) ((struct ir_attr){.kind = ATTR_TYPE, .type = (t)})
struct ir_attr ir_list(struct ir *ir, size_t count); /* fill in its items */
struct ir_attr ir_pair(struct ir *ir, enum ir_key a, int64_t first, enum ir_key b, int64_t second);

/* Strings and items are not copied. Setting may move the op's attributes. */
void ir_set(struct ir *ir, struct ir_op *op, enum ir_key key, struct ir_attr attr);
void ir_unset(struct ir_op *op, enum ir_key key);

static inline void ir_set_int(struct ir *ir, struct ir_op *op, enum ir_key key, int64_t number)
{
    ir_set(ir, op, key, IR_INT(number));
}

/* ---- Integers. A value is held sign-extended from its width, but an i1 is 0 or 1. ---- */

int64_t ir_wrap(const struct ir_type *type, int64_t number);
/* An op from IR_ADDI to IR_CMPI, in the terms of model/core_compute.h. */
struct calculation {
    uint8_t op, mode;
};
struct calculation ir_calculation(const struct ir_op *op);
/* Computes an op from IR_ADDI to IR_BITCAST. False for others, and for a division by zero. */
bool ir_evaluate(const struct ir_op *op, const int64_t *operands, int64_t *result);
/* A list of values that count as constants, such as the counters of unrolled loops. */
struct ir_known {
    const struct ir_value *value;
    int64_t number;
    const struct ir_known *outer;
};
/* True if the value is a constant, or a short calculation on constants. */
bool ir_fold_with(struct ir_value *value, const struct ir_known *known, int64_t *number);
static inline bool ir_fold(struct ir_value *value, int64_t *number)
{
    return ir_fold_with(value, NULL, number);
}
/* A loop with this many trips is meant to run for ever: IRON once wrote 0xFFFFFF for that. */
enum { FOREVER_TRIPS = (1 << 24) - 2 };
/* Of an scf.for, from its lower bound, upper bound and positive step. */
int64_t ir_loop_trips(const int64_t bounds[3]);

/* ---- Building ---- */

/* A loose op. Its results have type index, and its regions no block, until you say otherwise. */
struct ir_op *ir_create(struct ir *ir, enum ir_kind kind, const struct origin *origin,
                        unsigned operands, unsigned results, unsigned regions);
/* The same with no regions, on the operands that are listed. */
#define IR_MAKE(ir, kind, origin, results, ...) \
    ir_create_on(ir, kind, origin, results, (struct ir_value *[]){__VA_ARGS__, NULL})
struct ir_op *ir_create_on(struct ir *ir, enum ir_kind kind, const struct origin *origin,
                           unsigned results, struct ir_value *const *operands);
/* A loose op with the same operands and attributes, and as many regions, which are empty. */
struct ir_op *ir_copy(struct ir *ir, const struct ir_op *op);
void ir_init_value(struct ir *ir, struct ir_value *value, const struct ir_type *type);
/* A loose constant. */
struct ir_op *ir_constant(struct ir *ir, const struct origin *origin, const struct ir_type *type,
                          int64_t number);
/* The device's aie.tile at `tile`; one is added at its start if there is none. */
struct ir_value *ir_tile_value(struct ir *ir, struct ir_op *device, struct tile tile);
struct ir_block *ir_add_block(struct ir *ir, struct ir_region *region, unsigned args);
void ir_link_block(struct ir_region *region, struct ir_block *block);
void ir_add_successor(struct ir *ir, struct ir_op *op, struct ir_block *block);

/* Each takes a loose op, and returns it. */
struct ir_op *ir_append(struct ir_block *block, struct ir_op *op);
struct ir_op *ir_prepend(struct ir_block *block, struct ir_op *op);
struct ir_op *ir_insert_before(struct ir_op *anchor, struct ir_op *op);
struct ir_op *ir_insert_after(struct ir_op *anchor, struct ir_op *op);
void ir_erase(struct ir_op *op); /* makes it loose; it can be inserted again */

/* Adds ops in order, each before `next`, with its origin. */
struct op_builder {
    struct ir *ir;
    struct ir_op *next;
};
struct ir_value *build_constant(struct op_builder at, const struct ir_type *type, int64_t number);
/* An op of one operand, or of two if there is a `second`. */
struct ir_value *build_value(struct op_builder at, enum ir_kind kind, const struct ir_type *type,
                             struct ir_value *first, struct ir_value *second);

/* Every use of `value` now reads `replacement`, at no cost. There are no use lists. */
static inline void ir_replace(struct ir_value *value, struct ir_value *replacement)
{
    if (ir_resolve(replacement) != value)
        value->replacement = replacement;
}

/* ---- Reporting ---- */

/* An error of kind compile at the op; returns false. */
#define ir_error(ir, op, ...) refuse_design((ir)->findings, (op)->origin, __VA_ARGS__)
#define ir_warn(ir, op, ...) \
    findings_add((ir)->findings, FINDING_COMPILE, SEVERITY_WARNING, (op)->origin, __VA_ARGS__)
#define ir_latest_finding(ir) ((ir)->findings->list.items[(ir)->findings->list.count - 1])
/* A note on the latest finding; returns false. */
bool ir_note(struct ir *ir, const struct ir_op *op, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Something that is not modelled and could matter. */
#define ir_gap(ir, op, ...)                       \
    (*VEC_ADD((ir)->arena, (ir)->program->gaps) = \
         (struct gap){arena_printf((ir)->arena, __VA_ARGS__), (op)->origin})

#endif
