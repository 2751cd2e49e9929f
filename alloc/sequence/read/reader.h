/* Turns the ops of a runtime sequence into steps, by running them. The IR is left as it is. */
#ifndef AIESIM_ALLOC_SEQUENCE_READ_READER_H
#define AIESIM_ALLOC_SEQUENCE_READ_READER_H

#include "alloc/bd/encode.h"
#include "alloc/bd/pattern.h"
#include "alloc/sequence/channel.h"
#include "alloc/sequence/paths.h"

enum { MAX_SEQUENCE_WORK = 1 << 24, MAX_RUN_DEPTH = 16 };

enum { SCRATCHPAD_ENTRIES = 32 };

enum value_kind {
    VALUE_UNSET, /* defined outside the sequence */
    VALUE_OPAQUE,
    VALUE_NUMBER,
    VALUE_HOST,   /* `number` bytes into host buffer `index` */
    VALUE_TASK,   /* task `index` */
    VALUE_TILE,   /* declaration `index` of its tile */
    VALUE_STATIC, /* stands for `alias`: a buffer, lock or global */
};

struct value {
    uint8_t kind;
    bool runtime; /* a compiler would not know it */
    bool missing; /* and neither do we: it depends on argument `index` */
    uint32_t index;
    union {
        int64_t number;
        struct ir_value *alias;
    };
};

struct sequence_reader {
    struct ir *ir;
    const struct device *device;
    struct ir_op *root;
    struct sequence *sequence;
    struct value *values;         /* by ir_value id */
    VEC(struct value) in_transit; /* from a yield to where it leads */
    size_t work;
    bool failed;
    bool has_left_view; /* a transfer has, and one warning is enough */
    bool saw_runtime;   /* the current op has read a run-time value */

    /* The first reading knows no run-time value and makes an outline. If it met any, a second
     * reading runs the sequence as the host would, and follows the outline with `cursor`. */
    struct outline *outline;
    bool outlining, needs_values, rolled;
    uint32_t cursor;
    const struct ir_op *pinned_bd, *unpinned_bd, *while_op;

    struct ir_op *configured; /* the device of the aiex.configure being read */
    const struct ir_op *callers[MAX_RUN_DEPTH];
    unsigned depth;
    struct pieces pieces; /* of the BD being read */
    struct id_stack *pools;
    struct copy_ids *copy_ids;
    uint32_t host_buffers; /* among the arguments */
    VEC(uint32_t) packets; /* the words of the control packets so far */
    size_t packets_sent;
};

/* In the first reading, the numbers of such an op are placeholders that must not be judged. */
static inline bool has_placeholders(const struct sequence_reader *reader)
{
    return reader->outlining && reader->saw_runtime;
}

/* ---- values.c. After an error these give harmless results; only the first is reported. ---- */

bool read_error(struct sequence_reader *reader, const struct ir_op *op, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* For an error that was reported already. */
bool fail_reading(struct sequence_reader *reader);
void read_gap(struct sequence_reader *reader, const struct ir_op *op, const char *what);
bool spend_work(struct sequence_reader *reader, const struct ir_op *op, uint64_t work);

struct value value_of(const struct sequence_reader *reader, struct ir_value *value);
static inline void set_value(struct sequence_reader *reader, const struct ir_value *of,
                             struct value value)
{
    reader->values[of->id] = value;
}
/* The buffer, lock, tile or global behind a value, if it is of that kind; else NULL. */
struct ir_op *static_op(const struct sequence_reader *reader, struct ir_value *value,
                        enum ir_kind kind);

int64_t value_number(struct sequence_reader *reader, const struct ir_op *op,
                     struct ir_value *value);
int64_t attr_number(struct sequence_reader *reader, const struct ir_op *op,
                    const struct ir_attr *attr, int64_t fallback);
int64_t read_number(struct sequence_reader *reader, const struct ir_op *op, enum ir_key key,
                    int64_t fallback);
/* The same, but an error, and 0, unless it lies from 0 to `max`. */
uint32_t read_field(struct sequence_reader *reader, const struct ir_op *op, enum ir_key key,
                    uint32_t fallback, uint32_t max);

void read_arithmetic(struct sequence_reader *reader, const struct ir_op *op);
void read_view(struct sequence_reader *reader, const struct ir_op *op);

/* ---- names.c ---- */

/* Notes the controller ids of a device's tiles, and which are declared twice. */
void adopt_tiles(struct sequence_reader *reader, struct ir_op *device);
bool read_tile(struct sequence_reader *reader, const struct ir_op *op, struct ir_value *value,
               struct tile *tile);
bool read_coordinates(struct sequence_reader *reader, const struct ir_op *op, struct tile *tile);
/* {direction, channel} of `named`, on that tile. */
bool read_channel(struct sequence_reader *reader, const struct ir_op *op, const struct ir_op *named,
                  struct tile tile, struct dma_channel *channel);
struct ir_op *read_symbol(struct sequence_reader *reader, const struct ir_op *op, enum ir_key key,
                          enum ir_kind kind);
/* The shim allocation that `key` names, with its channel; NULL after an error. */
struct ir_op *read_allocation(struct sequence_reader *reader, const struct ir_op *op,
                              enum ir_key key, struct dma_channel *channel);

/* ---- packets.c ---- */

void read_control_packet(struct sequence_reader *reader, const struct ir_op *op);

/* ---- control.c ---- */

bool read_block(struct sequence_reader *reader, const struct ir_block *block);
/* Binds a block's arguments to the op's operands from `first` on, checking their types. */
bool pass_arguments(struct sequence_reader *reader, const struct ir_op *op, unsigned first,
                    const struct ir_block *block);

/* ---- loops.c, regions.c, outline.c ---- */

bool read_for(struct sequence_reader *reader, const struct ir_op *op);
bool read_if(struct sequence_reader *reader, const struct ir_op *op);
/* Any other op with regions of code, a sequence included. */
bool read_regions(struct sequence_reader *reader, const struct ir_op *op);
/* Gives the steps from `first` on what the analysis found for their counterparts in the outline. */
void follow_outline(struct sequence_reader *reader, size_t first);

/* ---- descriptor.c: what copies and tasks have in common ---- */

uint32_t element_bits(struct sequence_reader *reader, const struct ir_op *op);
void read_dimensions(struct sequence_reader *reader, const struct ir_op *op, enum ir_key key,
                     int64_t *numbers);
/* Fills reader->pieces; false if it cannot be broken up into so few. */
bool split_pattern(struct sequence_reader *reader, const struct ir_op *op,
                   const struct access_pattern *pattern, size_t limit);
bool build_bd(struct sequence_reader *reader, struct bd_spec spec, struct task_bd *bd);

/* ---- task_bds.c, large_bds.c, tasks.c, copies.c, raw_ops.c ---- */

bool read_task_bds(struct sequence_reader *reader, const struct ir_region *blocks,
                   const struct ir_attr *packet, const struct ir_attr *given_id,
                   struct dma_task *task);
/* Also checks the length against the sizes. */
void build_task_bd(struct sequence_reader *reader, const struct bd_spec *spec, struct task_bd *bd);
/* A task's only BD may become a smaller pattern, a chain of them, or slices. */
void build_only_bd(struct sequence_reader *reader, struct bd_spec spec, struct dma_task *task);
void read_task_op(struct sequence_reader *reader, const struct ir_op *op);
bool check_repeat_parameter(struct sequence_reader *reader, const struct ir_op *op,
                            struct tile tile);
void read_pool_op(struct sequence_reader *reader, const struct ir_op *op);
void read_copy(struct sequence_reader *reader, const struct ir_op *op);
/* False if the op is not one of these. */
bool read_raw_op(struct sequence_reader *reader, const struct ir_op *op);
void add_load(struct sequence_reader *reader, const struct ir_op *op, const struct ir_op *device);

/* ---- outline.c: what the readers of loops, branches and other regions share ---- */
extern const struct value unknown_number;

/* In the first reading. A scope is named by the index of its step. */
uint32_t open_outline_scope(struct sequence_reader *reader, enum step_kind kind);
void close_outline_scope(struct sequence_reader *reader, uint32_t marker, size_t middle);
uint32_t new_variable(struct sequence_reader *reader);
struct value make_unknown(struct sequence_reader *reader, struct value value, uint32_t variable);
bool join_values(struct sequence_reader *reader, const struct ir_op *op, struct value joined,
                 struct value value);

struct scope enter_scope(struct sequence_reader *reader);
/* Copies `operands` to `targets`, among which they may be themselves. */
bool pass_values(struct sequence_reader *reader, const struct ir_op *op,
                 struct ir_value *const *operands, const struct ir_value *targets, unsigned count,
                 bool runtime);

#endif
