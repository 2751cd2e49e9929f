/* The changes that an edit is made of. */
#ifndef AIESIM_ALLOC_EDIT_APPLY_H
#define AIESIM_ALLOC_EDIT_APPLY_H

#include "alloc/edit.h"
#include "alloc/mlir/ir.h"

/* Ops are numbered in the order of ir_walk, from 1, so that an edit applies to a fresh parse. */
enum { ADDED_OP = 0 }; /* the one that the edit's last CHANGE_ADD made */

struct ir_change {
    enum {
        CHANGE_ATTRIBUTE, /* attr, with its key */
        CHANGE_OPERAND,   /* operand `slot` becomes the result of `other`, or its `argument` */
        CHANGE_CONSTANT,  /* operand `slot` becomes attr.integer */
        CHANGE_SUCCESSOR, /* it goes on to the block of `other` */
        CHANGE_ERASE,
        CHANGE_MOVE, /* before or `after` `other` */
        CHANGE_ADD,  /* likewise, an `added` with `slot` operands and the attributes of `op` */
    } kind;
    uint32_t op, other, slot, argument;
    bool after;
    enum ir_kind added;
    struct ir_attr attr;
};

void apply_edit(struct ir *ir, const struct edit *edit);

#endif
