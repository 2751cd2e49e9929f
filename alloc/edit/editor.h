/* What the files that propose edits share. They read the MLIR as parsed, before any check. */
#ifndef AIESIM_ALLOC_EDIT_EDITOR_H
#define AIESIM_ALLOC_EDIT_EDITOR_H

#include "alloc/edit/apply.h"
#include "model/iron_words.h"

/* Why an edit is proposed, from the strongest reason to the weakest. */
enum oddness {
    UNLIKE_PEERS, /* the op breaks a pattern that the edit restores */
    OFF_BALANCE,  /* the new value follows from other numbers of the design */
    MERE_SLIP,    /* it is only one slip away */
    FAR_FETCHED,
};

NAMED_VEC(op_list, struct ir_op *);

/* It hangs on each op's mark. */
struct op_site {
    uint32_t number;
    /* For whom it works: its core, its channel's dma_start, fifo or shim allocation; or itself. */
    struct ir_op *party;
    bool is_named, party_is_named; /* by the error; the second is kept on the party */
    const struct op_list *twins;   /* of a core: all that are written alike */
    struct ir_op *last_user;       /* of an acquire's objects */
    unsigned results_used;
    size_t most_alike; /* of a party: its commonest action on one lock is written so often */
    struct written_transfer *transfer;
};

enum { RANKS = 9 };        /* from oddness, and from nearness to the lines that the errors name */
enum { MOST_PEERS = 256 }; /* each is held against all, so a larger group is left alone */

struct editor {
    struct ir *ir;
    const struct finding *error; /* the first, or the first that has a balance */
    struct op_list ops, of_kind[IR_KIND_COUNT];
    struct name_table groups;
    struct edit_list edits;
    unsigned ranked[RANKS];
};

#define TEXT(editor, ...) arena_printf((editor)->ir->arena, __VA_ARGS__)
#define FOR_KIND(op, editor, kind)           \
    VEC_FOR (each_, (editor)->of_kind[kind]) \
        for (struct ir_op *op = *each_; op; op = NULL)

static inline struct op_site *site_of(const struct ir_op *op)
{
    return op->mark;
}

static inline struct ir_op *party_of(const struct ir_op *op)
{
    return site_of(op)->party;
}

/* editor.c */
/* The ops that have been put under a key. `topic` is any string constant. */
struct op_list *group(struct editor *editor, const char *topic, const void *a, const void *b,
                      int64_t number);
void group_add(struct editor *editor, struct op_list *list, struct ir_op *op);
/* NULL if there are enough likelier edits; else the caller gives it words and changes. */
struct edit *propose(struct editor *editor, const struct ir_op *op, enum oddness oddness);
/* The same, but NULL too if that value was proposed for the op for as good a reason. */
struct edit *propose_once(struct editor *editor, struct ir_op *op, enum oddness oddness,
                          int64_t value);
void add_change(struct editor *editor, struct edit *edit, const struct ir_op *op,
                const struct ir_op *other, struct ir_change change);
void set_attribute(struct editor *editor, struct edit *edit, const struct ir_op *op,
                   enum ir_key key, struct ir_attr attr);
void set_operand(struct editor *editor, struct edit *edit, const struct ir_op *op, unsigned slot,
                 const struct ir_value *value);
/* Sets a number, and words that as "`subject` has `property` of N". NULL as for propose. */
struct edit *propose_number(struct editor *editor, const struct ir_op *op, enum oddness oddness,
                            enum ir_key key, int64_t number, const char *subject,
                            const char *property);
/* Makes operand `slot` the other value. */
void propose_operand(struct editor *editor, const struct ir_op *op, enum oddness oddness,
                     unsigned slot, const struct ir_value *other);
/* For an op that repeats the one before it. */
struct edit *propose_erasing_double(struct editor *editor, const struct ir_op *op,
                                    const char *noun);
/* `count`, scaled up or down by the error's balance; 0 where that gives no whole number. */
int64_t rebalanced(const struct editor *editor, int64_t count, bool up);
/* What a mistyped count may have been meant to be. None is 0. */
struct count_guess {
    int64_t number;
    enum oddness oddness;
};
NAMED_VEC(count_guesses, struct count_guess);
struct count_guesses guesses_for(const struct editor *editor, int64_t count);
/* Where an attribute is written, which for a task is below its BDs. */
const struct origin *attribute_origin(struct editor *editor, const struct ir_op *op,
                                      enum ir_key key);
const char *value_name(struct editor *editor, const struct ir_value *value);
const char *count_text(struct editor *editor, int64_t count, const char *noun);
struct ir_attr number_list(struct editor *editor, const int64_t *numbers, size_t count);
const char *list_text(struct editor *editor, const int64_t *numbers, size_t count);

/* twins.c: one line of Python makes the same op in many cores, so these are edited together. */
void find_twins(struct editor *editor);
struct op_list *accesses_of(struct editor *editor, const struct ir_op *core,
                            const struct ir_op *fifo);
bool stands_for_twins(const struct ir_op *op);
void extend_to_twins(struct editor *editor, struct edit *edit, const struct ir_op *op);

/* names.c */
bool is_drain(const struct ir_op *channel); /* a fifo or a shim allocation */

/* fifos.c */
int64_t object_elements(const struct ir_op *fifo); /* or 0 */
bool is_shim(const struct ir_value *tile);

typedef void proposer(struct editor *editor);
proposer propose_access_edits, propose_fifo_edits, propose_lock_edits, propose_loop_edits,
    propose_name_edits, propose_route_edits, propose_task_edits, propose_transfer_edits;

#endif
