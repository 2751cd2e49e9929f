/* The places in memory that each actor touches. A design returns to the same few again and again,
 * so each is made once, with a list of the others that it overlaps. */
#ifndef AIESIM_SIM_PROVE_RACE_FOOTPRINTS_H
#define AIESIM_SIM_PROVE_RACE_FOOTPRINTS_H

#include "sim/chip/query.h"

/* All memories share one space of word addresses: mem tiles side by side, as their windows see
 * them, then core tiles, then host buffers. */
uint64_t tile_word(const struct machine *machine, struct tile tile, uint64_t word);
/* Arguments that lie in one another count as the one that begins first. */
uint64_t host_word(const struct machine *machine, size_t arg, uint64_t word);

struct word_place {
    bool on_host;
    size_t arg;
    struct tile tile;
    uint64_t byte;
};
struct word_place place_of(const struct machine *machine, uint64_t word);

static inline size_t outermost_arg(const struct machine *machine, size_t arg)
{
    return place_of(machine, host_word(machine, arg, 0)).arg;
}

const struct named_buffer *buffer_at_word(const struct machine *machine,
                                          uint64_t word); /* or NULL */

struct footprint {
    uint64_t last_step;   /* of the latest word touched; 0 if there is none */
    uint64_t first_step;  /* the step before word 0 of the latest pass */
    uint64_t earlier_end; /* the last step of the pass before */
    const struct actor *actor;
    const struct origin *origin;
    uint16_t actor_index;
    bool touched, is_dropped;
    bool at_once;                   /* in one step, not word by word */
    VEC(struct footprint *) rivals; /* they overlap it, and not both only read */

    /* With its actor, what makes it this one. */
    uint64_t first_byte, last_byte;
    unsigned width_class;
    enum access_kind kind;
    bool sparse;  /* some of it may be untouched */
    bool is_flag; /* a core waits for a write to it */
    struct pattern pattern;
};

/* Footprints of like width are searched together, so one wide one does not widen every search. */
enum { WIDTH_CLASSES = 16 };
enum { TREE_WORK = 16 }; /* a lookup takes as long as so many steps of the chip */

struct footprints {
    const struct machine *machine;
    uint64_t *work;
    uint64_t host_work; /* what of it has gone into finding rivals on the host */
    GTree *tree;
    VEC(struct footprint *) on_host;
    uint64_t widest[2][2][WIDTH_CLASSES]; /* in bytes; by on_host, by whether it only reads */
};

void footprints_init(struct footprints *footprints, const struct machine *machine, uint64_t *work);
void footprints_free(struct footprints *footprints);
/* Finds or makes the one like `model`, whose byte range may be left 0 to have it worked out. */
struct footprint *footprints_find(struct footprints *footprints, struct footprint model);
void footprints_forget_steps(struct footprints *footprints, bool and_touches);

#endif
