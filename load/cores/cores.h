/* Gives a Program's cores their machine code, as the files of this folder share the work. */
#ifndef AIESIM_LOAD_CORES_CORES_H
#define AIESIM_LOAD_CORES_CORES_H

#include "load/assembly.h"
#include "load/cores/loaded.h"

/* A plan, for all the cores that are alike. */
struct shared_plan {
    const struct code_setting *setting;
    bool knows_neighbours;
    struct parameter_values values;
    const struct code_setting *blind; /* without parameters, where they make no difference */
    const struct code_plan *plan;
    struct code_kernels kernels;
    bool is_named, is_timed, is_reported;
};

struct planned_core {
    struct image_core *core;
    const struct core_binary *binary;
    struct shared_plan *shared;
    struct core_code *code;
    bool waits_for_zero; /* its MLIR body does */
};

struct core_loader {
    struct assembly *assembly;
    struct arena *arena;
    const struct device *device;
    bool has_mlir;
    bool is_laid_out; /* the MLIR gives the buffers' addresses, and so the locks' ids too */
    uint64_t bundles_left;
    size_t first_finding;
    bool *elf_is_used; /* for each of the inputs' */
    VEC(struct shared_plan *) plans;
    VEC(struct kernel_time) kernel_times;

    /* Of the image in hand. */
    struct image *image;
    struct loaded_array *array;
    VEC(struct planned_core) cores;
};

/* built.c. What the build puts in the core tiles for the image, or NULL if that is not among the
 * inputs. `*same_layout`: its BDs have the addresses and locks that the image has. */
struct loaded_array *built_array(struct core_loader *loader, const struct config_parts *parts,
                                 bool *same_layout);

/* plans.c. Fills in `cores`. */
void plan_cores(struct core_loader *loader);

/* body.c */
enum body_likeness { BODY_ALIKE, BODY_OTHER_LOCK_IDS, BODY_DIFFERS };
/* Holds the code against the core's MLIR body, and takes lines and the names of kernels from that.
 * A difference is reported if it `reports`. */
enum body_likeness match_body(struct core_loader *loader, struct planned_core *core, bool reports);

/* kernels.c. Names the functions that nothing else has named, and adds up the kernels' times. */
void time_kernels(struct core_loader *loader, struct planned_core *core);

/* faults.c. Reports what only the code shows. */
void report_code_faults(struct core_loader *loader, const struct planned_core *core);

#endif
