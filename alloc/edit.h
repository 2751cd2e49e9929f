/* Small changes to a design's MLIR, each of which would undo one typical mistake. */
#ifndef AIESIM_ALLOC_EDIT_H
#define AIESIM_ALLOC_EDIT_H

#include "alloc/compile.h"

enum { MOST_EDITS = 256 };

/* compile_options.edit compiles the design with it. */
struct edit {
    const struct origin *origin;
    const char *fault;            /* what is wrong there, if this is the mend */
    const char *cure;             /* an imperative */
    const struct origin *partner; /* what `fault` holds the op against, or NULL */
    bool sets_trips;
    bool restores_pattern; /* that the op's peers follow */
    unsigned rank;         /* the lower, the likelier */
    bool in_sequence;
    VEC(struct ir_change) changes;
};

NAMED_VEC(edit_list, struct edit *);

/* The likeliest first: those that make an op like its peers, and lie near what the errors name. */
struct edit_list list_edits(struct arena *arena, const struct source_file *source,
                            const struct findings *findings);

#endif
