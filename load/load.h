/* From files and folders, in any order, to a Program. */
#ifndef AIESIM_LOAD_LOAD_H
#define AIESIM_LOAD_LOAD_H

#include "alloc/compile.h"
#include "load/binary/product.h"
#include "load/summary.h"

/* Instructions and a config.bin share one format. ROLE_ANY tells them apart by what they do. */
enum role { ROLE_ANY, ROLE_MLIR, ROLE_INSTRUCTIONS, ROLE_CONFIG };

struct input {
    const struct input_file *file;
    const struct product *product;
    enum role role;                     /* ROLE_ANY only for control packets */
    const struct insn_summary *summary; /* of a file of one stream; else NULL */
};

struct core_elf {
    const struct core_binary *binary;
    bool is_stray; /* it lay near the build, so it counts only if the configuration has its code */
};

/* Starts zeroed. */
struct inputs {
    const struct input_file *scenario, *mlir;
    const struct input_file *source; /* from a folder: the MLIR that `mlir` was lowered from */
    NAMED_VEC(input_list, struct input) binaries;
    VEC(struct core_elf) core_elfs;
    const char *choice; /* after a folder: a sentence that says which files were taken, and why */
    VEC(const char *) considered; /* the paths of all that was read to make that choice */
    /* From a folder: configurations to hold against its MLIR, or to stand in if that is refused. */
    struct input_list fallback;
};

static inline bool inputs_have_design(const struct inputs *inputs)
{
    return inputs->mlir || inputs->binaries.count;
}

/* Adds a file, or the truest combination in a folder. A scenario is only noted: the caller reads
 * it, and adds the files that it names with their roles. `named_at` may be NULL. */
bool inputs_add(struct inputs *inputs, const char *path, enum role role,
                const struct origin *named_at, struct findings *findings);
bool inputs_add_file(struct inputs *inputs, const struct input_file *file, enum role role,
                     struct findings *findings);

/* Adds the cores' ELFs that lie beside the files that were taken from a folder. */
void inputs_find_core_elfs(struct inputs *inputs, struct findings *findings);

/* Reads a binary file, and settles its role. */
bool input_read(struct input *input, const struct input_file *file, enum role role,
                struct findings *findings);

/* The host buffer that instructions send to just the length of these packets, or -1. */
int packets_buffer(const struct insn_summary *summary, const struct word_span *packets);

/* The file that lists the host addresses for the packets at `path`, or NULL. */
const char *packet_patches_path(struct arena *arena, const char *path);

/* Gives the program at least `count` host buffers. */
void add_unsized_buffers(struct arena *arena, struct program *program, size_t count);

/* The newest entry of $NPU_CACHE_HOME or ~/.npu/cache, or NULL after a refusal. */
const char *latest_cache_entry(struct findings *findings);

/* Builds the Program, through compile_mlir if there is MLIR. `options->instructions` may hold a
 * scenario's own steps, which then stand in for a file of instructions. Without MLIR,
 * `options->device` may name the NPU or one of an xclbin's PDIs, and `options->sequence` a stream
 * of a full ELF. Several names in it, or several files of instructions, make a list of dispatches.
 */
bool inputs_load(const struct inputs *inputs, const struct compile_options *options,
                 struct program *program, struct findings *findings);
/* The same from MLIR alone, with no word of what the run leaves out. */
bool inputs_compile(const struct input_file *mlir, const struct compile_options *options,
                    struct program *program, struct findings *findings);

#endif
