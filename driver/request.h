/* A command line, read: the inputs, the settings, and the options of one command. */
#ifndef AIESIM_DRIVER_REQUEST_H
#define AIESIM_DRIVER_REQUEST_H

#include "model/stand_in.h"

/* Which short forms of settings a command offers. With any of them come --set and --latest. */
enum { OPTIONS_DESIGN = 1, OPTIONS_RUN = 2, OPTIONS_REPORT = 4 };

struct usage {
    const char *command;  /* "view"; NULL for plain aiesim */
    const char *operands; /* "INPUT..." */
    const char *summary, *epilogue;
    unsigned offers;
    const GOptionEntry *options; /* the command's own, ending in a zeroed entry; or NULL */
};

/* An input that is in memory. A NUL follows its bytes. */
struct given_text {
    const char *name, *bytes;
    size_t size;
};

/* A host buffer in the caller's memory. `letter` and `element_bytes` are as NumPy has them. */
struct given_array {
    void *bytes;
    size_t size;
    char letter;
    unsigned element_bytes;
    bool is_writable;
};

struct given_kernel {
    const char *name;
    uint64_t (*invoke)(const struct kernel_call *call, struct kernel_value *values);
    void *context;
};

/* Only a command line or a call of the library makes one, so only they can name code to run. */
struct request {
    VEC(const char *) inputs;
    VEC(const char *) settings; /* SECTION.KEY=VALUE, in order; they override a scenario's */
    const char *output; /* a file that the command itself will write; the command sets this */
    VEC(struct given_text) texts;
    VEC(struct given_array) arrays;
    VEC(struct given_kernel) kernels;
    const char *kernel_library;
    VEC(const char *) script; /* an IRON script and its arguments */
    const char *python;       /* that runs it; NULL: $AIESIM_PYTHON, or python3 */
    bool takes_several;       /* designs from it: the caller judges `job->designs` in turn */
    bool script_has_run;      /* and its design is among the texts */
    size_t sweep_runs;        /* of which this request is one; or 0 */
    bool json, latest;
    bool answered; /* --help or --version has been printed: exit with status 0 */
};

/* `argv[0]` is skipped. On bad usage, adds an error and returns false; `json` is still set. */
bool request_parse(struct request *request, const struct usage *usage, int argc, char **argv,
                   struct findings *findings);

#endif
