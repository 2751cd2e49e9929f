/* What a core is loaded with: its machine code, its initial data, and any symbols. */
#ifndef AIESIM_MODEL_ISA_BINARY_H
#define AIESIM_MODEL_ISA_BINARY_H

#include "model/actor.h"
#include "model/insn.h"
#include "model/isa/isa.h"

/* A core sees four memories, and their locks, in this order (AM020). */
enum core_window { CORE_SOUTH, CORE_WEST, CORE_NORTH, CORE_OWN, CORE_WINDOWS };

enum {
    CORE_WINDOW_BYTES = 0x10000,
    CORE_WINDOW_LOCKS = 16,
    CORE_LOCKS_IN_REACH = CORE_WINDOWS * CORE_WINDOW_LOCKS,
    CORE_DATA_START = 0x40000,
    CORE_OWN_START = CORE_DATA_START + CORE_OWN * CORE_WINDOW_BYTES,
    CORE_DATA_END = CORE_DATA_START + CORE_WINDOWS * CORE_WINDOW_BYTES,
};

/* Addresses are as the core sees them. */
struct data_segment {
    uint32_t address, size;
    const uint8_t *bytes;
};

struct code_symbol {
    const char *name;
    uint32_t address;
};

struct core_binary {
    struct tile tile;
    const struct origin *origin;
    uint8_t *text;
    uint32_t text_size, text_capacity;
    VEC(struct data_segment) data; /* a later one covers an earlier */
    VEC(struct code_symbol) functions;
};

struct core_binaries {
    const struct device *device;
    struct core_binary *of[TILE_LIMIT]; /* by tile_index; NULL where nothing was written */
};

/* Takes in what an instruction writes to the program or data memory of a core tile. */
void core_binaries_write(struct core_binaries *binaries, struct arena *arena,
                         const struct insn *insn);
/* The bytes must lie within ISA_PROGRAM_BYTES. */
void core_binary_put_text(struct core_binary *binary, struct arena *arena, uint32_t address,
                          const void *bytes, uint32_t size);

/* False for NULL, and for a program that is all zeros. */
bool core_binary_has_code(const struct core_binary *binary);
/* The generation that its first bundles are for: the two encodings are unrelated. */
const struct generation *core_binary_generation(const struct core_binary *binary);
/* The name of the function that starts there, or NULL. */
const char *core_binary_function(const struct core_binary *binary, uint32_t address);

/* The core tile that a core sees in a window. False if there is none. */
bool core_window_tile(const struct device *device, struct tile core, enum core_window window,
                      struct tile *tile);
/* The same for the window that an address lies in. */
bool core_address_tile(const struct device *device, struct tile core, uint32_t address,
                       struct tile *tile);
/* The lock that a core means by a number, or NO_LOCK. */
lock_id core_lock(const struct device *device, struct tile core, uint32_t number);

#endif
