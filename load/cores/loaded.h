/* What a configuration, and the instructions that run under it, put in the core tiles. */
#ifndef AIESIM_LOAD_CORES_LOADED_H
#define AIESIM_LOAD_CORES_LOADED_H

#include "model/core_code.h"

NAMED_VEC(code_ranges, struct code_range);

/* A word that the sequence writes, and its first value. */
struct written_word {
    uint32_t offset, value, last_value;
    bool is_known;
};

/* Addresses are offsets in the tile's memory. */
struct loaded_tile {
    struct code_ranges moved;       /* by its BDs; in order, and apart */
    struct code_ranges overwritten; /* by other cores, or by the sequence in bulk */
    struct code_ranges named;       /* the MLIR's buffers, where their addresses are the build's */
    VEC(struct written_word) words;
    uint64_t bd_hash; /* of where its BDs point and which locks they use, in any order */
    uint32_t cascade_control;
    unsigned changes; /* writes that give one of its words another value than the last */
    bool is_enabled;
    const struct insn *replaced; /* loads another program over the first */
    uint32_t bds[MAX_BDS][BD_WORDS];
};

struct loaded_array {
    struct arena *arena;
    struct core_binaries binaries;
    struct loaded_tile *tiles[TILE_LIMIT]; /* by tile_index */
};

struct loaded_array *loaded_array_create(struct arena *arena, const struct device *device);
struct loaded_tile *loaded_tile_at(struct loaded_array *array, struct tile tile);
/* Takes in a write. In the sequence, what goes to the memory of a core that has been enabled is a
 * parameter; all else there is initial data. */
void loaded_array_write(struct loaded_array *array, const struct insn *insn, bool in_sequence);

/* Ranges that overlap become one. */
void ranges_add(struct arena *arena, struct code_ranges *ranges, struct code_range range);

/* What the core's plan depends on, and the parameters' first values. It knows of the buffers and
 * parameters of its neighbours only `with_neighbours`. */
struct code_setting *setting_of(struct loaded_array *array, struct tile at, bool with_neighbours,
                                struct parameter_values *values);

#endif
