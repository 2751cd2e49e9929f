/* Opens the window, draws a frame whenever something has changed, and watches the input files. */
#include "viz/window.h"

#include "viz/input.h"
#include "viz/panes/panes.h"
#include "viz/words.h"

#include <SDL.h>
#include <math.h>

enum { FRAME_MS = 16, WATCH_MS = 250, PATIENCE_MS = 400 };

bool display_prepare(struct view *view, const char *font, int width, int height, double scale,
                     struct findings *findings)
{
    struct ui *ui = &view->ui;
    if (scale != ui->canvas.scale) {
        fonts_close(ui->fonts);
        ui->fonts = fonts_open(font, scale);
    }
    if (!ui->fonts && font)
        return refuse_input(findings, NULL, "--font: %s cannot be read as a font", font);
    if (!ui->fonts)
        return refuse_input(findings, NULL,
                            "no font was found: install one (Debian: fonts-dejavu-core), or name a "
                            "TrueType file with --font FILE");
    if (width != ui->canvas.width || height != ui->canvas.height || scale != ui->canvas.scale) {
        canvas_resize(&ui->canvas, width, height, scale);
        view->source.reveal = view->listing.reveal = view->channels.reveal = true;
    }
    return true;
}

bool display_connect(struct findings *findings)
{
    /* Left to itself, SDL settles for drivers whose windows nobody can see. */
    SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER,
                            g_getenv("WAYLAND_DISPLAY") ? "wayland,x11" : "x11", SDL_HINT_OVERRIDE);
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return refuse_input(findings, NULL,
                            "there is no display to open a window on; --screenshot FILE.png draws "
                            "a picture without one");
    /* X11 takes pixels as they are, which spares loading OpenGL. */
    if (g_str_equal(SDL_GetCurrentVideoDriver(), "x11"))
        SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    return true;
}

static double screen_scale(const SDL_Rect *screen)
{
    float dots = 96;
    SDL_GetDisplayDPI(0, NULL, &dots, NULL);
    double fitting = MIN(screen->w / 1280.0, screen->h / 720.0);
    bool scales_itself = !g_str_equal(SDL_GetCurrentVideoDriver(), "x11");
    return scales_itself ? 1 : MAX(floor(MIN(dots / 96.0, fitting) * 2) / 2, 1);
}

static bool open_window(struct window *window)
{
    const struct display_options *options = window->options;
    SDL_Rect screen = {0, 0, 1280, 720};
    SDL_GetDisplayUsableBounds(0, &screen);
    double scale = window->scale = options->scale > 0 ? options->scale : screen_scale(&screen);
    double width = options->width ? options->width * scale : MIN(1600 * scale, screen.w);
    double height = options->height ? options->height * scale : MIN(940 * scale, screen.h);
    window->handle =
        SDL_CreateWindow("aiesim", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, (int)width,
                         (int)height, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (window->handle)
        SDL_SetWindowMinimumSize(window->handle, (int)(LEAST_WIDTH * scale),
                                 (int)(LEAST_HEIGHT * scale));
    return window->handle;
}

static void set_title(struct window *window, struct view *view)
{
    g_autofree char *title = g_utf8_make_valid(
        ui_format(&view->ui, "%s: %s%s - %s at cycle %s - aiesim", input_title(view),
                  verdict_name(view->session->verdict), view->run->witnessed ? " (witness)" : "",
                  actor_title(view, view->actor), ui_number(&view->ui, view->cursor)),
        -1);
    SDL_SetWindowTitle(window->handle, title);
}

static bool present(struct window *window)
{
    struct view *view = window->view;
    SDL_Surface *surface =
        window->handle || open_window(window) ? SDL_GetWindowSurface(window->handle) : NULL;
    if (!surface)
        return refuse_input(window->findings, NULL, "cannot draw in a window: %s", SDL_GetError());
    int units;
    SDL_GetWindowSize(window->handle, &units, NULL);
    if (!display_prepare(view, window->options->font, surface->w, surface->h,
                         window->scale * surface->w / units, window->findings))
        return false;
    draw_frame(view);
    SDL_ConvertPixels(surface->w, surface->h, SDL_PIXELFORMAT_ARGB8888, view->ui.canvas.pixels,
                      surface->w * 4, surface->format->format, surface->pixels, surface->pitch);
    SDL_UpdateWindowSurface(window->handle);
    if (view->session && !view->playing)
        set_title(window, view);
    return true;
}

struct session *window_load(struct window *window)
{
    struct session *session = loader_take(&window->loader, PATIENCE_MS);
    for (; !session && present(window); session = loader_take(&window->loader, WATCH_MS))
        for (SDL_Event event; SDL_PollEvent(&event);)
            if (event.type == SDL_QUIT ||
                (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_q))
                return NULL;
    return session;
}

/* A change counts once it has stood for one look, so that a file being written is left alone. */
static void watch_inputs(struct window *window)
{
    uint64_t stamp = session_stamp(window->view->session, window->view->request);
    if (stamp != window->stamp && stamp == window->pending_stamp) {
        window->stamp = stamp;
        window->view->wants_reload = true;
    }
    window->pending_stamp = stamp;
}

/* Returns whether there is something new to show. */
static bool tend_reload(struct window *window)
{
    struct view *view = window->view;
    struct session *session = loader_take(&window->loader, 0);
    if (session == view->session)
        view_extend(view);
    else if (session)
        view_reload(view, session);
    if (!view->wants_reload || window->loader.thread)
        return session;
    view->wants_reload = false;
    view->notice = "Reloading…";
    loader_start(&window->loader, false);
    return true;
}

/* A click may change what is under the pointer, so a frame comes before the next one. */
static bool take_events(struct window *window, int wait)
{
    SDL_Event event;
    if (!SDL_WaitEventTimeout(&event, wait))
        return false;
    do
        input_handle(window->view, &event, 1 / window->scale);
    while (event.type != SDL_MOUSEBUTTONUP && SDL_PollEvent(&event));
    return true;
}

bool window_run(struct window *window)
{
    struct view *view = window->view;
    window->stamp = session_stamp(view->session, view->request);
    bool works = present(window);
    uint64_t ticked = SDL_GetTicks64(), watched = ticked;
    while (works && !view->quitting) {
        bool animating = view->playing || view->fall < 1;
        bool changed =
            take_events(window, animating || window->loader.thread ? FRAME_MS : WATCH_MS);
        uint64_t now = SDL_GetTicks64();
        changed |= view_tick(view, animating ? (double)(now - ticked) / 1000 : 0);
        ticked = now;
        if (now - watched >= WATCH_MS) {
            watched = now;
            watch_inputs(window);
        }
        if (tend_reload(window) || changed)
            works = present(window);
    }
    return works;
}
