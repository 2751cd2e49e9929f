/* A command line, read: the inputs, the settings, and the options of one command. */
#ifndef AIESIM_DRIVER_REQUEST_H
#define AIESIM_DRIVER_REQUEST_H

#include "model/finding.h"

/* Which short forms of settings a command offers. With any of them come --set and --latest. */
enum { OPTIONS_DESIGN = 1, OPTIONS_RUN = 2, OPTIONS_REPORT = 4 };

struct usage {
    const char *command;  /* "view"; NULL for plain aiesim */
    const char *operands; /* "INPUT..." */
    const char *summary, *epilogue;
    unsigned offers;
    const GOptionEntry *options; /* the command's own, ending in a zeroed entry; or NULL */
};

struct request {
    VEC(const char *) inputs;
    VEC(const char *) settings; /* SECTION.KEY=VALUE, in order; they override a scenario's */
    const char *output; /* a file that the command itself will write; the command sets this */
    bool json, latest;
    bool answered; /* --help or --version has been printed: exit with status 0 */
};

/* `argv[0]` is skipped. On bad usage, adds an error and returns false; `json` is still set. */
bool request_parse(struct request *request, const struct usage *usage, int argc, char **argv,
                   struct findings *findings);

#endif
