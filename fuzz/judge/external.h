/* Somebody else's compiler, run as a process of its own and never through a shell. */
#ifndef AIESIM_FUZZ_JUDGE_EXTERNAL_H
#define AIESIM_FUZZ_JUDGE_EXTERNAL_H

#include "fuzz/judge/failure.h"
#include "model/insn.h"

#include <stdatomic.h>

struct external_compiler {
    const char *command;
    char **words; /* with {mlir} and {insts} still in them */
    double seconds;
    const atomic_bool *stop; /* once it is set, every run is killed */
    char *scratch;           /* a folder for the files of its runs */
};

/* False, with an error, if the command cannot be used. Close it either way. */
bool external_open(struct external_compiler *compiler, const char *command, double seconds,
                   const atomic_bool *stop, struct findings *findings);
void external_close(struct external_compiler *compiler);

struct external_run {
    bool interrupted, broke;
    failure_kind failure; /* if it broke */
    const char *message;  /* unless it is accepted */
    const char *log;      /* the start of what it printed */
    bool accepted;
    const uint8_t *bytes;
    size_t size;
    struct insn_list instructions;
};

/* Several threads may call it at once. */
struct external_run run_external(struct arena *arena, const struct external_compiler *compiler,
                                 const char *mlir);

/* What the command's words before the first option or file print for --version; or NULL. */
const char *external_version(struct arena *arena, const struct external_compiler *compiler);

#endif
