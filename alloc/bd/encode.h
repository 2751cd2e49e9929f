/* The one place where a BD of the source becomes register words, each field checked. */
#ifndef AIESIM_ALLOC_BD_ENCODE_H
#define AIESIM_ALLOC_BD_ENCODE_H

#include "alloc/bd/pattern.h"
#include "alloc/mlir/ir.h"

struct bd_lock {
    const struct ir_op *use, *lock;
    int64_t value;
};

/* What has to be worked out for a BD. Its plain attributes are read from the op. */
struct bd_spec {
    const struct ir_op *op; /* a dma_bd or a dma_memcpy_nd */
    /* aie-rt encodes these: every dimension walks, and is written even where it does nothing. */
    bool is_static;
    struct tile tile;
    unsigned channel;
    const struct ir_op *buffer; /* NULL for a host buffer, whose address is patched in */
    struct access_pattern pattern;
    unsigned dimensions; /* that the source gives */
    int64_t length;      /* in elements */
    bool pads_words;     /* the innermost padding is given in words, not elements */
    const struct ir_attr *packet;
    const struct ir_attr *next; /* the id of the BD that follows, or NULL */
    struct bd_lock locks[2];    /* in the order of their ops */
};

/* `words` starts as zeros. False, with an error, if something does not fit. */
bool encode_bd(struct ir *ir, const struct bd_spec *spec, uint32_t words[BD_WORDS]);
/* The part that npu.writebd shares: burst length, cache attributes and zeros around dimensions. */
bool encode_bd_options(struct ir *ir, const struct ir_op *op, const struct tile_spec *tile,
                       uint32_t words[BD_WORDS]);
/* The elements that one run sends. */
int64_t padded_elements(const struct bd_spec *spec, unsigned dimensions);

#endif
