/* A file in memory, and what its content says that it is. */
#ifndef AIESIM_LOAD_FILE_H
#define AIESIM_LOAD_FILE_H

#include "model/stream.h"

#include <sys/stat.h>

enum { MAX_FILE_BYTES = 256 << 20 };

enum file_kind {
    FILE_UNKNOWN,
    FILE_SCENARIO,
    FILE_MLIR,
    FILE_STREAM, /* instructions or a config.bin: any version, binary or hex text */
    FILE_ELF,
    FILE_XCLBIN,
    FILE_PDI,
    FILE_CDO,
    FILE_CONTROL_PACKETS,
    FILE_CORE_ELF,
};

struct input_file {
    /* The text of a scenario, MLIR or hex file ends in a NUL, and is UTF-8 with no BOM. */
    struct source_file source;
    enum file_kind kind;
    const uint8_t *bytes; /* all of the file, aligned to 8 and followed by a NUL */
    size_t size;
    double modified;        /* seconds since 1970; 0 for bytes that come from no file */
    struct word_span words; /* its whole words, or those that its hex text spells */
};

static inline double modified_at(const struct stat *status)
{
    return (double)status->st_mtim.tv_sec + 1e-9 * (double)status->st_mtim.tv_nsec;
}

/* Reads any file, pipe or device up to the limit. NULL after a refusal at `named_at`, which may be
 * NULL. An unknown kind is not refused here. Everything lives in the findings' arena. */
const struct input_file *file_read(const char *path, const struct origin *named_at,
                                   struct findings *findings);
/* The same for bytes that are in the arena, with a NUL after them. */
struct input_file *file_recognise(const char *path, const uint8_t *bytes, size_t size,
                                  struct findings *findings);

/* Whether the start of a regular file promises MLIR or an NPU format, without reading it all. */
bool file_looks_useful(const char *path);

/* The whole words among `size` bytes at `offset`. False if the file does not hold those bytes. */
bool file_span(struct arena *arena, const struct input_file *file, uint64_t offset, uint64_t size,
               struct word_span *span);

/* Says what a file of no known kind seems to be, and returns false. */
bool refuse_unknown_file(const struct input_file *file, struct findings *findings);
/* "an instruction stream", "MLIR" and so on. */
const char *file_kind_name(enum file_kind kind);
/* The file as a whole. */
const struct origin *file_origin(struct arena *arena, const struct input_file *file);

#endif
