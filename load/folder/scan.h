/* The files of a build folder that could be simulated, ranked. */
#ifndef AIESIM_LOAD_FOLDER_SCAN_H
#define AIESIM_LOAD_FOLDER_SCAN_H

#include "load/load.h"

enum { MAX_FOLDER_ENTRIES = 100000, MAX_FOLDER_FILES = 512, MAX_FOLDER_BYTES = 512 << 20 };

struct candidate {
    const char *path;
    const char *name;   /* within the folder */
    struct input input; /* no product for MLIR or a damaged file; no file if it cannot be read */
    int rank;           /* among those of its role; the truest is highest */
};

NAMED_VEC(candidates, struct candidate);

struct build_folder {
    const char *path;
    const char *sort; /* "IRON cache entry", "aiecc project" or "build folder" */
    struct candidates of[ROLE_CONFIG + 1];
    const char *inner_build; /* a subfolder that has something, if the folder itself has not */
};

bool scan_folder(struct build_folder *folder, const char *path, const struct origin *named_at,
                 struct findings *findings);

NAMED_VEC(entry_names, const char *);
/* In order, so that no choice depends on the file system. */
bool list_folder(const char *path, struct entry_names *names, const struct origin *named_at,
                 struct findings *findings);
const char *join_path(struct arena *arena, const char *folder, const char *name);

/* The length of the longest run of characters in both names. */
size_t name_likeness(const char *a, const char *b);

#endif
