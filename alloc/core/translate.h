/* Translates a core's ops into a graph. */
#ifndef AIESIM_ALLOC_CORE_TRANSLATE_H
#define AIESIM_ALLOC_CORE_TRANSLATE_H

#include "alloc/core/graph.h"
#include "alloc/mlir/ir.h"

/* What an IR value stands for. */
struct value_binding {
    struct core_node *value; /* of a memref: the address of its first element */
    /* The rest is for memrefs. Sizes and strides count elements; those that the type gives win. */
    struct core_node *base; /* where its offset counts from */
    struct group *group;
    struct core_node **sizes, **strides;
    unsigned rank; /* of those two */
};

/* Where a terminator's values go. */
struct join {
    struct block *block;
    const struct ir_value *values;
    struct value_binding *bindings;
    unsigned count;
};

/* The blocks of one IR region. */
struct labels {
    struct join *joins; /* by index; with no block until something leads there */
    uint32_t *ways_in;
    uint32_t count;
    VEC(const struct ir_block *) waiting;
};

/* The ways out of the IR region being translated. Each may be NULL. */
struct exits {
    struct join *yield, *back;    /* `back` is where scf.condition goes while it holds */
    struct core_node *next_index; /* an scf.for yields this before its own values */
    struct labels *labels;
};

struct call {
    const struct ir_op *function;
    const struct call *caller;
};

struct translator {
    struct ir *ir;
    struct ir_op *device;
    struct arena *device_arena; /* holds the groups */
    GHashTable *kernels;        /* name to 1 + index */
    uint32_t group_count;
    size_t private_bytes;
    bool is_refused;

    /* Of the core at hand. */
    GHashTable *bindings;    /* value to its struct value_binding */
    GHashTable *variable_of; /* memref that is kept in a register, to 1 + its index */
    GHashTable *masked;      /* values that only selects on loop counters use */
    struct arena *arena;     /* freed once its program is made */
    struct graph *graph;
    struct block *block; /* NULL after a terminator */
    const struct ir_op *op;
    const struct call *calls;     /* being inlined */
    struct core_node **variables; /* their present values; copied when one changes */
    unsigned variable_count, depth;
    int64_t uncharged_ops;
    bool has_guessed_op; /* among those: one whose work is not known */
};

typedef void op_translator(struct translator *t, const struct ir_op *op);

/* translate.c */
void translate_core(struct translator *t, const struct ir_op *core);
void translate_op(struct translator *t, const struct ir_op *op, const struct exits *exits);
const struct value_binding *binding_of(struct translator *t, struct ir_value *value);
void bind_value(struct translator *t, const struct ir_value *value, struct value_binding binding);
bool yields(struct translator *t, const struct ir_op *op, struct core_node *value); /* true */
struct core_node *operand(struct translator *t, const struct ir_op *op, unsigned index);
struct core_node *attribute(struct translator *t, const struct ir_attr *attr, int64_t fallback);
struct core_node *constant(struct translator *t, int64_t number);
struct core_node *append(struct translator *t, struct core_node node);
struct core_node *calculate(struct translator *t, struct core_node node);
struct core_node *wide(struct translator *t, enum core_op op, struct core_node *a,
                       struct core_node *b);
void charge_ops(struct translator *t);
void act(struct translator *t, struct core_node action);
void stop(struct translator *t, const char *format, ...) G_GNUC_PRINTF(2, 3);
void refuse(struct translator *t, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* control.c */
void translate_blocks(struct translator *t, const struct ir_region *region,
                      const struct exits *exits);
void translate_control(struct translator *t, const struct ir_op *op, const struct exits *exits);
void translate_inline(struct translator *t, const struct ir_op *call, const struct ir_op *function);
/* Opens a loop of `trips` trips and returns its index. */
struct core_node *open_loop(struct translator *t, struct core_node *trips, struct block **exit);
void close_loop(struct translator *t, struct core_node *index, struct block *exit);

/* arithmetic.c. Each is false if the op is not one that it can compute. */
bool translate_arithmetic(struct translator *t, const struct ir_op *op);
bool translate_float(struct translator *t, const struct ir_op *op);

/* memrefs.c */
struct group *group_create(struct translator *t);
struct value_binding bind_buffer(struct translator *t, const struct ir_op *op);
struct value_binding choose_memref(struct translator *t, const struct ir_type *type,
                                   struct core_node *condition, struct value_binding a,
                                   struct value_binding b);
struct core_node *memref_size(struct translator *t, const struct value_binding *memref,
                              const struct ir_type *type, unsigned dimension);
struct core_node *memref_stride(struct translator *t, const struct value_binding *memref,
                                const struct ir_type *type, unsigned dimension);
void set_rank(struct translator *t, struct value_binding *memref, unsigned rank);
struct core_node *element_bytes(struct translator *t, const struct ir_type *type);
/* The address after `count` steps of `stride` elements. */
struct core_node *step_address(struct translator *t, const struct ir_type *type,
                               struct core_node *address, struct core_node *count,
                               struct core_node *stride);
void translate_view(struct translator *t, const struct ir_op *op);

/* accesses.c */
void translate_access(struct translator *t, const struct ir_op *op);
/* The vector that the op loads or stores, or NULL. Its memref is operand `writes`. */
const struct ir_type *vector_access(const struct ir_op *op, bool *writes);
bool translate_vector_access(struct translator *t, const struct ir_op *op);
void touch_memref(struct translator *t, struct ir_value *memref, unsigned mode);

/* actions.c */
void check_reach(struct translator *t, struct tile tile, const char *what, const char *name);
struct core_node *lock_constant(struct translator *t, struct tile tile, int64_t index,
                                const char *name);
struct core_node *bind_lock(struct translator *t, const struct ir_op *lock);
op_translator translate_use_lock, translate_transfer, translate_queue_use;

/* kernels.c */
op_translator translate_call, translate_opaque;
void bind_unknown_results(struct translator *t, const struct ir_op *op, const char *what);

/* stand_ins.c */
void call_stand_in(struct translator *t, const struct ir_op *op);

#endif
