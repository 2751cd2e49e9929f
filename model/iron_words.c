#include "model/iron_words.h"

#include <glib.h>
#include <string.h>

bool origin_is_python(const struct origin *origin)
{
    const struct origin *user = origin ? origin->user : NULL;
    return user && user->file && g_str_has_suffix(user->file->path, ".py");
}

/* Only that style leaves its tiles to the placer. */
bool origin_is_high_level(const struct origin *origin)
{
    return origin_is_python(origin) && origin->file && origin->file->text &&
           strstr(origin->file->text, "aie.logical_tile");
}

const char *in_words_of(const struct origin *origin, const char *mlir, const char *placed,
                        const char *high_level)
{
    if (high_level && origin_is_high_level(origin))
        return high_level;
    return placed && origin_is_python(origin) ? placed : mlir;
}
