/* Everything that a key or a button does. One table drives keys, buttons, tips and the help. */
#ifndef AIESIM_VIZ_COMMANDS_H
#define AIESIM_VIZ_COMMANDS_H

#include "viz/view.h"

/* Most commands come in pairs: the first key passes -1 and the second +1. */
struct key_command {
    const char *group; /* begins a group in the help, or NULL */
    const char *keys[2];
    const char *help;
    void (*run)(struct view *view, int direction);
};

extern const struct key_command commands[];
extern const size_t command_count;

/* `key` is a typed character, or a name such as "Left" or "Shift+Left". */
void command_press(struct view *view, const char *key);
/* What makes `box` act as the key does. `key` must last. */
struct hit command_hit(struct view *view, struct box box, const char *key, const char *tip);

#endif
