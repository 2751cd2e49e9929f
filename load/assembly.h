/* A Program in the making: what the stages of inputs_load share. */
#ifndef AIESIM_LOAD_ASSEMBLY_H
#define AIESIM_LOAD_ASSEMBLY_H

#include "load/load.h"

struct assembly {
    const struct inputs *inputs;
    struct compile_options options;
    struct program *program;
    struct findings *findings;
    struct arena *arena;

    const struct input *instructions;    /* NULL if they come from MLIR or a scenario */
    const struct product_stream *stream; /* likewise */
    const struct insn_summary *summary;  /* of `options.instructions`, if there are any */

    const struct input_file *design; /* the MLIR, or the file that the boot image came from */
    unsigned width;                  /* of the partition, if a file gives it */
    unsigned configured_columns;
    size_t first_arg; /* the host buffers of the dispatches before this one */
};

/* Makes the Program of one dispatch, from `instructions` if there are any. */
bool load_dispatch(struct assembly *assembly);
/* Makes that of all the dispatches that the inputs and options name. The rest is of the first. */
bool load_dispatches(struct assembly *whole);

/* A configuration that could become an image. */
struct config_part {
    const struct input *input;
    const char *name;
    uint32_t id;
    struct insn_list writes;
    const struct insn_summary *summary;
};

NAMED_VEC(config_parts, struct config_part);

/* The program's device, or until that is chosen one with the same tiles. */
static inline const struct device *assembly_npu(const struct assembly *assembly)
{
    const struct device *chosen = assembly->program->device;
    return chosen ? chosen : npu_of(assembly->stream ? assembly->stream->stream.generation : NULL);
}

static inline bool has_full_elf(const struct assembly *assembly)
{
    return assembly->instructions && assembly->instructions->product->is_full_elf;
}

/* One build may be given in several forms; the most finished is taken. */
struct config_parts gather_configs(const struct assembly *assembly,
                                   const struct input_list *configs);
/* Makes the images of a Program that has no MLIR, from `configs` or a full ELF. */
bool images_from_binaries(struct assembly *assembly, const struct input_list *configs);
/* Whether the stream writes a whole configuration after the load at `at`, and which cores
 * it enables there. */
bool is_expanded_load(const struct device *device, const struct insn_list *insns, size_t at,
                      uint64_t *cores);
/* Lists those of `cores` that the image lacks as unknown cores that the stream will enable. Their
 * DMAs are started first, and must already count on them. */
void expect_cores(struct arena *arena, struct image *image, uint64_t cores);
/* An image for such a load. It writes nothing, and its cores wait to be enabled. `device`, if it is
 * known, gives their programs and the names. */
struct image reset_image(struct arena *arena, const struct image *device, uint64_t cores);
/* Gives such loads images that fit, in a Program made from MLIR. */
void follow_expanded_loads(struct assembly *assembly);

/* The shim channels that the stream pushes and `joined` lacks, a bit for each. */
uint32_t unjoined_channels(const struct insn_summary *stream, uint32_t joined);
bool refuse_impossible(const struct insn_summary *summary, struct findings *findings);
bool choose_device(struct assembly *assembly);
/* Refuses a stream that cannot be for this design, and warns of one that may not be. */
bool check_fit(struct assembly *assembly);

/* Gives the packets in that buffer the host addresses that a file beside theirs lists. */
bool patch_packets(struct assembly *assembly, const struct word_span *packets, size_t arg);

/* Holds the instructions, the configurations and a folder's source against the MLIR. */
void check_agreement(struct assembly *assembly);
bool check_device_names(const struct program *program, struct findings *findings);
/* Lists as assumptions or gaps what the run will not cover. */
void state_omissions(struct assembly *assembly);
void state_emptiness(struct assembly *assembly);

/* Gives the cores their machine code, where the inputs hold it and it can be followed. */
void attach_machine_code(struct assembly *assembly);

#endif
