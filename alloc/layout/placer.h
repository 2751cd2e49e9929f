/* What the placer knows of a design's tiles, and of the ties between them. */
#ifndef AIESIM_ALLOC_LAYOUT_PLACER_H
#define AIESIM_ALLOC_LAYOUT_PLACER_H

#include "alloc/layout/build.h"

enum { ANYWHERE = -1 };

enum tie_kind {
    TIE_BUFFER,  /* from a core to the owner of a buffer that it uses */
    TIE_CASCADE, /* from the sender */
    TIE_FIFO,    /* from a logical core to another, which costs no channel if they are neighbours */
};

struct tie {
    enum tie_kind kind;
    struct site *peer;
    bool is_outgoing;
};

typedef VEC(struct site *) site_list;

/* A tile op or a logical one. Arrays of two are by enum direction. */
struct site {
    struct ir_op *op;
    bool is_logical;
    enum tile_kind kind;
    int col, row;        /* as far as they are fixed */
    int channels[2];     /* that it needs wherever it goes */
    uint32_t counted[2]; /* the channels of flows that are in that count */
    int neighbours[2];   /* of its fifo ties, how many must be neighbours for lack of channels */
    VEC(struct tie) ties;
    VEC(site_list) streams; /* the far ends of each stream that starts or ends here */
};

static inline bool site_is_fixed(const struct site *site)
{
    return site->col != ANYWHERE && site->row != ANYWHERE;
}

static inline struct tile site_tile(const struct site *site)
{
    return (struct tile){(uint8_t)site->col, (uint8_t)site->row};
}

/* Fills in the needs and ties of the sites, each of which is the mark of its op. */
void find_constraints(struct ir *ir, struct ir_op *device, const site_list *logical);
int count_fifo_ties(const struct site *site, enum direction direction);

#endif
