/* An image in the making. */
#ifndef AIESIM_ALLOC_DESIGN_BUILDER_H
#define AIESIM_ALLOC_DESIGN_BUILDER_H

#include "alloc/design/programs.h"

/* What the switchboxes and shim muxes have set up on one tile. */
struct switch_setup {
    const struct ir_op *masters[MAX_PORTS]; /* the connect or masterset that drives each */
    const struct ir_op *rules[MAX_PORTS];   /* the packet_rules of each slave */
    uint8_t circuits[MAX_PORTS];            /* how many masters each slave feeds */
    bool muxed[2][2];                       /* by direction and channel */
};

struct image_builder {
    struct ir *ir;
    struct ir_op *device;
    struct image *image;
    struct switch_setup **switches; /* by tile; NULL where nothing is set up */
    size_t flow_pairs;
};

/* Appends a write of one register to the configuration. */
struct insn *add_write(struct image_builder *builder, const struct ir_op *op, struct tile tile,
                       struct reg reg, uint32_t value);

struct port op_port(const struct ir_op *op, enum ir_key bundle, enum ir_key channel);
bool refuse_port(struct ir *ir, const struct ir_op *op, struct tile tile, enum port_side side,
                 struct port port);
/* Whether the packets of a flow or masterset still have their header when they leave by `port`. */
bool keeps_header(const struct ir_op *op, struct tile tile, struct port port);

bool configure_switches(struct image_builder *builder);
bool add_direct_flows(struct image_builder *builder);
bool add_cascades(struct image_builder *builder);
void add_names(struct image_builder *builder);

/* The DMA channel whose circuit feeds a receiving one, or NO_ACTOR; and whether it feeds others. */
actor_id circuit_source(const struct image_builder *builder, actor_id receiver, bool *is_broadcast);

#endif
