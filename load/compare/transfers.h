/* Whether two lists of tasks move the same words in the same order, however they are cut. */
#ifndef AIESIM_LOAD_COMPARE_TRANSFERS_H
#define AIESIM_LOAD_COMPARE_TRANSFERS_H

#include "load/compare/pushes.h"

/* Rows that a comparison may walk: about a second's work. Tasks that are alike take none. */
enum { MAX_ROWS_COMPARED = 1 << 25 };

/* Where one of the lists stands at the first difference. */
struct transfer_place {
    const struct pushed_task *task; /* the last one, if the list has ended; NULL if it is empty */
    const struct pushed_bd *bd;     /* NULL if the list has ended */
    uint64_t byte;                  /* in the BD's host buffer, if it has one */
    uint64_t words;                 /* of the whole list */
};

struct transfer_difference {
    uint64_t word; /* so many are alike */
    struct transfer_place of[2];
};

enum transfer_likeness { TRANSFERS_ALIKE, TRANSFERS_DIFFER, TRANSFERS_TOO_LONG };

/* Both lists are of channels of this kind of tile. Compilers lay a tile's memory out in different
 * ways, so there only lengths and strides count. `rows` adds up the work, and starts at 0. */
enum transfer_likeness compare_transfers(const struct tile_spec *tile, const struct pushed_tasks *a,
                                         const struct pushed_tasks *b, uint64_t *rows,
                                         struct transfer_difference *difference);

#endif
