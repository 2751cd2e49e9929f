/* The one table of settings. Scenario files, options, help, completion and the docs all read it. */
#ifndef AIESIM_LOAD_SCENARIO_KEYS_H
#define AIESIM_LOAD_SCENARIO_KEYS_H

#include "load/scenario/settings.h"

enum section_id {
    SECTION_SCENARIO,
    SECTION_DESIGN,
    SECTION_COMPILE,
    SECTION_DEPTHS,
    SECTION_KERNELS,
    SECTION_KERNEL_LOCKS,
    SECTION_ARG,
    SECTION_SCRATCHPAD,
    SECTION_RUN,
    SECTION_TIMING,
    SECTION_REPORT,
    SECTION_EXPECT,
    SECTION_SETUP,
    SECTION_SEQUENCE,
    SECTION_FAR_END,
    SECTION_COUNT,
};

struct section {
    const char *name, *help;
};

enum key_type {
    KEY_FLAG,     /* bool */
    KEY_UNSIGNED, /* unsigned */
    KEY_COUNT,    /* uint64_t */
    KEY_REAL,     /* double */
    KEY_CHOICE,   /* an enum, numbered from `least` */
    KEY_STRING,   /* const char * */
    KEY_TEXT,     /* struct text_setting */
    KEY_PATH,     /* struct text_setting */
    KEY_TEXTS,    /* struct text_settings */
    KEY_PATHS,    /* struct text_settings */
    KEY_NAMED,    /* struct named_settings: the key's name is the user's */
    KEY_CONTENTS, /* struct contents */
    KEY_KINDS,    /* uint32_t */
    KEY_CHANNEL,  /* actor_id */
    KEY_FORMAT,   /* the rest are stored by code of their own */
    KEY_SCALAR,
    KEY_LOCK_STEPS,
    KEY_SCRATCHPAD,
    KEY_TIMING,
    KEY_HOLD,
    KEY_ALLOW,
};

struct key {
    enum section_id section;
    enum key_type type;
    const char *name;
    size_t offset;    /* in struct settings, arg_settings, timing or far_end, by section */
    const char *form; /* what a value looks like; for a choice, the choices between bars */
    const char *help;
    double least, most; /* key_find fills in those of a timing */
    const char *option; /* its short form, --OPTION. A flag's "no-" form sets it to false */
};

extern const struct section sections[SECTION_COUNT];

/* In the order of their sections; the last has no name. */
extern const struct key setting_keys[];
#define FOR_EACH_KEY(each) for (const struct key *each = setting_keys; each->name; each++)

static inline bool key_repeats(const struct key *key)
{
    return key->type == KEY_TEXTS || key->type == KEY_PATHS || key->type == KEY_HOLD ||
           key->type == KEY_ALLOW;
}

/* Its name stands for any that the user chooses. */
static inline bool key_is_pattern(const struct key *key)
{
    return key->type == KEY_NAMED || key->type == KEY_LOCK_STEPS || key->type == KEY_SCRATCHPAD;
}

struct section_name {
    enum section_id id;
    unsigned index; /* the argument, or the channel's actor */
};

/* As "shim 0,0 MM2S 0" does, with or without "far end of"; and as "arg3" does. */
bool names_far_end(const char *name, unsigned *index);
bool names_argument(const char *name, unsigned *index);

/* Both refuse an unknown name, and suggest the nearest. */
bool section_find(const char *name, struct section_name *section, const struct origin *origin,
                  struct findings *findings);
bool key_find(enum section_id section, const char *name, struct key *key,
              const struct origin *origin, struct findings *findings);

/* The type that an arg_settings names. */
struct element_type element_type_at(int choice);

#endif
