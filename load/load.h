/* From files and folders, in any order, to a Program. */
#ifndef AIESIM_LOAD_LOAD_H
#define AIESIM_LOAD_LOAD_H

#include "alloc/compile.h"
#include "load/file.h"

/* Instructions and a config.bin share one format. ROLE_ANY tells them apart by what they do. */
enum role { ROLE_ANY, ROLE_MLIR, ROLE_INSTRUCTIONS, ROLE_CONFIG };

struct input {
    const struct input_file *file;
    enum role role;
};

/* Starts zeroed. */
struct inputs {
    const struct input_file *scenario, *mlir;
    VEC(struct input) binaries;
    const char *choice; /* after a folder: a sentence that says which files were taken, and why */
};

/* Adds a file, or the truest combination in a folder. A scenario is only noted: the caller reads
 * it, and adds the files that it names with their roles. `named_at` may be NULL. */
bool inputs_add(struct inputs *inputs, const char *path, enum role role,
                const struct origin *named_at, struct findings *findings);
bool inputs_add_file(struct inputs *inputs, const struct input_file *file, enum role role,
                     struct findings *findings);

/* The newest entry of $NPU_CACHE_HOME or ~/.npu/cache, or NULL after a refusal. */
const char *latest_cache_entry(struct findings *findings);

/* Builds the Program, through compile_mlir if there is MLIR. `options->instructions` may hold a
 * scenario's own steps, which then stand in for a file of instructions. Without MLIR,
 * `options->device` may name the NPU, and `options->sequence` a stream of a full ELF. */
bool inputs_load(const struct inputs *inputs, const struct compile_options *options,
                 struct program *program, struct findings *findings);

#endif
