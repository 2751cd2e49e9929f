/* All that a scenario file or the command line can say, checked but not yet tied to a design. */
#ifndef AIESIM_LOAD_SCENARIO_SETTINGS_H
#define AIESIM_LOAD_SCENARIO_SETTINGS_H

#include "alloc/compile.h"
#include "sim/sim.h"

enum { SCENARIO_FORMAT = 1, MAX_ARGUMENTS = 1024 };

/* A value that is checked later, with the place where it was given. NULL text: not given. */
struct text_setting {
    const char *text;
    const struct origin *origin;
};

struct named_setting {
    const char *name;
    int64_t value;
    const struct origin *origin;
};

NAMED_VEC(named_settings, struct named_setting);

NAMED_VEC(text_settings, struct text_setting);

/* A word of the scratchpad, with one value for all dispatches or one for each. */
struct parameter_setting {
    const char *name; /* NULL: `word` says which */
    uint8_t word;
    VEC(int64_t) values;
    const struct origin *origin;
};

struct timing_setting {
    size_t offset; /* in struct timing */
    double value;
};

/* The bytes of a host buffer, as a rule for making them. */
struct contents {
    enum { CONTENTS_NONE, CONTENTS_IOTA, CONTENTS_FILL, CONTENTS_RANDOM, CONTENTS_FILE } kind;
    double first, step; /* iota and fill; `whole` holds them exactly when they are integers */
    int64_t whole_first, whole_step;
    bool is_whole;
    const char *path;
    const struct origin *origin;
};

struct arg_settings {
    unsigned index;
    const struct origin *origin;
    struct contents init, expect;
    double tolerance, relative_tolerance;
    uint64_t size; /* 0: as the design says */
    int type;      /* for element_type_at; 0: as the design says */
    struct text_setting save, same_as;
};

struct allowance {
    enum finding_kind kind; /* FINDING_KIND_COUNT: any, but then the place is a fifo */
    const char *place;      /* a file or a fifo; NULL: anywhere */
    uint32_t line;          /* 0: anywhere in the file */
    const struct origin *origin;
};

struct expectation {
    bool given;
    int verdict, coverage;        /* the enum, plus 1; 0: any */
    uint32_t findings, warnings;  /* a bit for each kind; KINDS_GIVEN once the key is set */
    struct text_settings mention; /* words that the findings must contain */
};
#define KINDS_GIVEN (1U << FINDING_KIND_COUNT)

struct settings {
    struct text_setting mlir, insts, config, folder, device, sequence;
    struct text_settings files;
    struct text_settings setup, steps; /* the lines of [setup] and [sequence] */
    VEC(struct far_end) far_ends;

    struct compile_options compile;
    bool minimal_polls, warn_bd_reuse;
    struct named_settings depths, kernels;
    VEC(struct parameter_setting) parameters;

    struct sim_options run; /* without its timing, kernel costs, data and holds */
    VEC(struct hold) holds;
    enum power_mode power_mode;
    VEC(struct timing_setting) timing;
    VEC(struct arg_settings) args;

    VEC(struct allowance) allowed;
    unsigned denied; /* 1: warnings */
    bool strict, mends, profile;
    struct text_setting trace;
    struct expectation expect;
};

struct settings settings_defaults(void);

/* A copy that can be changed without changing the original. */
struct settings settings_copy(struct arena *arena, const struct settings *settings);

struct compile_options settings_compile_options(struct arena *arena,
                                                const struct settings *settings);

static inline struct far_end willing_far_end(actor_id channel, const struct origin *origin)
{
    return (struct far_end){
        .channel = channel, .words = UINT64_MAX, .after = NO_ACTOR, .origin = origin};
}

/* The far end of `channel`, which starts as a willing one. */
struct far_end *settings_far_end(struct arena *arena, struct settings *settings, actor_id channel,
                                 const struct origin *origin);

/* Each of these allocates in the findings' arena, and on bad input adds an error and returns false.
 * A path is relative to the file of `origin`, or without one to the current folder. */
bool settings_set(struct settings *settings, const char *section, const char *key,
                  const char *value, const struct origin *origin, struct findings *findings);
/* `assignment` is SECTION.KEY=VALUE. */
bool settings_assign(struct settings *settings, const char *assignment, struct findings *findings);
bool settings_read(struct settings *settings, const struct source_file *scenario,
                   struct findings *findings);

#endif
