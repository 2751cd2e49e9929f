/* Finds fonts with fontconfig and turns their glyphs into coverage masks with SDL_ttf. */
#include "viz/draw/font.h"

#include "model/arena.h"

#include <SDL_ttf.h>
#include <fontconfig/fontconfig.h>
#include <math.h>

static const struct face_spec {
    const char *pattern;
    double size;
} face_specs[FACES] = {
    [FACE_TEXT] = {"DejaVu Sans,sans-serif", 12},
    [FACE_BOLD] = {"DejaVu Sans,sans-serif:bold", 12},
    [FACE_TITLE] = {"DejaVu Sans,sans-serif:bold", 15},
    [FACE_SMALL] = {"DejaVu Sans,sans-serif", 10},
    [FACE_SMALL_BOLD] = {"DejaVu Sans,sans-serif:bold", 10},
    [FACE_MONO] = {"DejaVu Sans Mono,monospace", 11},
};

enum { ASCII = 128, REPLACEMENT = 0xFFFD };

/* In device pixels. `top` is measured down from the baseline. */
struct glyph {
    int left, top, width, height, advance;
    uint8_t *coverage;
};

struct fonts {
    struct arena arena;
    double scale;
    TTF_Font *faces[FACES];
    struct glyph *ascii[FACES][ASCII];
    GHashTable *others;
};

static char *find_font(FcConfig *installed, const char *name)
{
    FcPattern *pattern = FcNameParse((const FcChar8 *)name);
    FcConfigSubstitute(installed, pattern, FcMatchPattern);
    FcDefaultSubstitute(pattern);
    FcResult result;
    FcPattern *match = FcFontMatch(installed, pattern, &result);
    FcPatternDestroy(pattern);
    if (!match)
        return NULL;
    FcChar8 *file = NULL;
    FcPatternGetString(match, FC_FILE, 0, &file);
    char *path = g_strdup((const char *)file);
    FcPatternDestroy(match);
    return path;
}

struct fonts *fonts_open(const char *path, double scale)
{
    if (TTF_Init() != 0)
        return NULL;
    struct fonts *fonts = g_new0(struct fonts, 1);
    fonts->scale = scale;
    fonts->others = g_hash_table_new(NULL, NULL);
    FcConfig *installed = path ? NULL : FcInitLoadConfigAndFonts();
    bool found = true;
    for (int face = 0; face < FACES && found; face++) {
        g_autofree char *file =
            installed ? find_font(installed, face_specs[face].pattern) : g_strdup(path);
        if (file)
            fonts->faces[face] = TTF_OpenFont(file, (int)lround(face_specs[face].size * scale));
        found = fonts->faces[face];
    }
    if (installed)
        FcConfigDestroy(installed);
    if (!found)
        fonts_close(fonts);
    return found ? fonts : NULL;
}

void fonts_close(struct fonts *fonts)
{
    if (!fonts)
        return;
    for (int face = 0; face < FACES; face++)
        TTF_CloseFont(fonts->faces[face]);
    g_hash_table_unref(fonts->others);
    arena_free(&fonts->arena);
    g_free(fonts);
    TTF_Quit();
}

double font_size(enum face face)
{
    return face_specs[face].size;
}

static struct glyph *make_glyph(struct fonts *fonts, enum face face, gunichar code)
{
    TTF_Font *font = fonts->faces[face];
    struct glyph *glyph = ARENA_NEW(&fonts->arena, struct glyph);
    int left = 0, top = 0;
    TTF_GlyphMetrics32(font, code, &left, NULL, NULL, &top, &glyph->advance);
    SDL_Surface *surface = TTF_RenderGlyph32_Blended(font, code, (SDL_Color){255, 255, 255, 255});
    if (!surface)
        return glyph;
    glyph->left = MIN(left, 0);
    glyph->top = -MAX(TTF_FontAscent(font), top);
    glyph->width = surface->w;
    glyph->height = surface->h;
    uint8_t *next = glyph->coverage =
        arena_alloc(&fonts->arena, (size_t)surface->w * (size_t)surface->h);
    for (ptrdiff_t y = 0; y < surface->h; y++) {
        const uint32_t *row = (const void *)((const char *)surface->pixels + y * surface->pitch);
        for (int x = 0; x < surface->w; x++)
            *next++ = (uint8_t)(row[x] >> 24);
    }
    SDL_FreeSurface(surface);
    return glyph;
}

/* Reads the character at `*at`, and moves past it. */
static inline const struct glyph *next_glyph(struct fonts *fonts, enum face face, const char *text,
                                             size_t length, size_t *at)
{
    gunichar code = (unsigned char)text[*at];
    if (code < ASCII) {
        ++*at;
        struct glyph **glyph = &fonts->ascii[face][MAX(code, ' ')];
        if (!*glyph)
            *glyph = make_glyph(fonts, face, MAX(code, ' '));
        return *glyph;
    }
    code = g_utf8_get_char_validated(text + *at, (gssize)(length - *at));
    bool valid = g_unichar_validate(code);
    *at += valid ? (size_t)g_unichar_to_utf8(code, NULL) : 1;
    code = valid ? code : REPLACEMENT;
    void *key = GUINT_TO_POINTER(code * FACES + face); // NOLINT(performance-no-int-to-ptr)
    if (!g_hash_table_contains(fonts->others, key))
        g_hash_table_insert(fonts->others, key, make_glyph(fonts, face, code));
    return g_hash_table_lookup(fonts->others, key);
}

size_t font_fit(struct fonts *fonts, enum face face, const char *text, size_t length, double room,
                double *width)
{
    size_t fitting = 0;
    int used = 0;
    for (size_t at = 0; at < length; fitting = at) {
        int advance = next_glyph(fonts, face, text, length, &at)->advance;
        if (used + advance > room * fonts->scale + 0.01)
            break;
        used += advance;
    }
    *width = used / fonts->scale;
    return fitting;
}

void font_draw(struct fonts *fonts, struct canvas *canvas, enum face face, struct point start,
               const char *text, size_t length, colour ink)
{
    int x = (int)lround(start.x * fonts->scale);
    int baseline = (int)lround((start.y + font_size(face) * 0.36) * fonts->scale);
    for (size_t at = 0; at < length;) {
        const struct glyph *glyph = next_glyph(fonts, face, text, length, &at);
        draw_mask(canvas, x + glyph->left, baseline + glyph->top, glyph->width, glyph->height,
                  glyph->coverage, ink);
        x += glyph->advance;
    }
}
