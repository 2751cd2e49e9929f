/* Shorthands for writing a generation's description. */
#ifndef AIESIM_MODEL_GENERATIONS_DESCRIBE_H
#define AIESIM_MODEL_GENERATIONS_DESCRIBE_H

#include "model/ports.h"
#include "model/timing.h"

/* clang-format off */
#define AT(word, high, low) {word, BITS(high, low)}
#define ABSENT {0, 0}
#define SHIM_PLACE(id, shim, mem, core) [BD_##id] = shim,
#define MEM_PLACE(id, shim, mem, core) [BD_##id] = mem,
#define CORE_PLACE(id, shim, mem, core) [BD_##id] = core,

#define ONE(kind, base) {kind, S2MM, base, 1, 4, 1}
#define RANGE(kind, base, end) {kind, S2MM, base, ((end) - (base)) / 4, 4, 1}
#define CHANNELS(direction, count, control, status) \
    {REG_CONTROL, direction, control, count, 8, 1}, {REG_QUEUE, direction, (control) + 4, count, 8, 1}, \
    {REG_STATUS, direction, status, count, 4, 1}
#define SWITCH(base, masters, slaves) \
    {REG_MASTER, S2MM, base, masters, 4, 1}, {REG_SLAVE, S2MM, (base) + 0x100, slaves, 4, 1}, \
    {REG_SLOT, S2MM, (base) + 0x200, slaves, 16, 4}, {REG_MERGE, S2MM, (base) + 0x800, 2, 16, 3}, \
    RANGE(REG_MONITOR, (base) + 0xF00, (base) + 0xF40)
/* clang-format on */

#endif
