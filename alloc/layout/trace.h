/* Trace units: the numbers of their events, and the writes that set them up. */
#ifndef AIESIM_ALLOC_LAYOUT_TRACE_H
#define AIESIM_ALLOC_LAYOUT_TRACE_H

#include "alloc/layout/build.h"

/* Numbered as the types of their packets. A core tile has the first two. */
enum trace_unit { UNIT_CORE, UNIT_MEMORY, UNIT_SHIM, UNIT_MEM_TILE, TRACE_UNITS };

/* Offsets from a unit's base. */
enum {
    TIMER_CONTROL = 0x0,
    EVENT_GENERATE = 0x8,
    EVENT_BROADCAST = 0x10,
    TRACE_CONTROL = 0xD0,
    TRACE_PACKET = 0xD4,
    TRACE_EVENTS = 0xE0,
    COMBO_INPUTS = 0x400,
    COMBO_CONTROL = 0x404,
    EDGE_CONTROL = 0x408,
    PORT_SELECTION = 0x1000, /* stands for a register of the tile's switch */
};
enum { NO_EVENT = -1, BROADCASTS = 16 };

struct trace_write {
    uint32_t offset, value; /* the offset is from the unit's base */
    const struct origin *origin;
};

/* The mark of an aie.trace or aie.trace.config. */
struct trace_setup {
    struct ir_op *op;
    struct tile tile;
    enum trace_unit unit;
    int64_t packet_id;
    bool is_on_exit; /* on the shim that sends the broadcasts, which cannot hear them */
    VEC(struct trace_write) writes;
};

/* NO_EVENT if the unit has none of that name. */
int event_number(enum trace_unit unit, const char *name);
int broadcast_event(enum trace_unit unit, int64_t broadcast);
uint32_t unit_register(enum trace_unit unit, uint32_t offset); /* its offset in the tile */
/* The unit that a packet type names, else the tile's main one. */
enum trace_unit find_unit(enum tile_kind tile, const struct ir_attr *packet_type);
/* Fills in the writes. What cannot be encoded is left as 0, with a warning. */
void encode_trace(struct ir *ir, struct trace_setup *trace);

#endif
