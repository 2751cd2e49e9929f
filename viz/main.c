/* aiesim-viz, which `aiesim view` runs: a window, a screenshot or the viewer's own timings. */
#include "driver/output.h"
#include "driver/report.h"
#include "driver/report/progress.h"
#include "load/scenario/values.h"
#include "viz/panes/panes.h"
#include "viz/timings.h"
#include "viz/window.h"

#include <SDL.h>
#include <math.h>

enum { LARGEST_SIDE = 8192 };

struct arguments {
    char *screenshot, *at, *size, *font;
    gboolean timings;
    struct display_options display;
    guint64 cycle;
};

static bool read_size(const char *text, struct display_options *display)
{
    g_auto(GStrv) parts = g_strsplit(text, "x", 2);
    guint64 width, height;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[0], 10, LEAST_WIDTH, LARGEST_SIDE, &width, NULL) ||
        !g_ascii_string_to_unsigned(parts[1], 10, LEAST_HEIGHT, LARGEST_SIDE, &height, NULL))
        return false;
    display->width = (int)width;
    display->height = (int)height;
    return true;
}

static bool check_arguments(struct arguments *arguments, struct findings *findings)
{
    struct display_options *display = &arguments->display;
    display->font = arguments->font;
    if (arguments->screenshot && !has_extension(arguments->screenshot, ".png"))
        return refuse_input(findings, NULL, "a screenshot is FILE.png, not '%s'",
                            arguments->screenshot);
    if (arguments->screenshot && is_same_file(arguments->screenshot, arguments->font))
        return refuse_input(findings, NULL, "%s is the font, and will not be overwritten",
                            arguments->font);
    if (arguments->at &&
        !g_ascii_string_to_unsigned(arguments->at, 10, 0, UINT64_MAX, &arguments->cycle, NULL))
        return refuse_input(findings, NULL, "--at wants a cycle, not '%s'", arguments->at);
    if (arguments->size && !read_size(arguments->size, display))
        return refuse_input(findings, NULL, "--size wants WIDTHxHEIGHT, from %dx%d to %dx%d",
                            LEAST_WIDTH, LEAST_HEIGHT, LARGEST_SIDE, LARGEST_SIDE);
    if (display->scale != 0 && !(display->scale >= 1 && display->scale <= 4))
        return refuse_input(findings, NULL, "--scale wants a number from 1 to 4");
    if (MAX(display->width, display->height) * display->scale > LARGEST_SIDE)
        return refuse_input(findings, NULL, "--size times --scale is more than %d pixels",
                            LARGEST_SIDE);
    return true;
}

static struct session *await_news(struct loader *loader)
{
    struct progress_line *progress = progress_begin();
    progress_report(progress, "simulating", 0);
    struct session *session = loader_take(loader, UINT_MAX);
    progress_end(progress);
    return session;
}

static bool prepare_picture(struct window *window)
{
    const struct display_options *display = window->options;
    double scale = MAX(display->scale, 1);
    int width = (int)lround((display->width ? display->width : 1600) * scale);
    int height = (int)lround((display->height ? display->height : 900) * scale);
    return display_prepare(window->view, display->font, width, height, scale, window->findings);
}

static bool draw_without_window(struct window *window, const struct arguments *arguments,
                                gint64 started)
{
    struct view *view = window->view;
    struct findings *findings = window->findings;
    view->fall = 1;
    draw_frame(view);
    gint64 first_frame = g_get_monotonic_time() - started;
    if (await_news(&window->loader))
        view_extend(view);
    if (arguments->screenshot && !write_output_with(arguments->screenshot, canvas_write_png,
                                                    &view->ui.canvas, NULL, findings))
        return false;
    if (arguments->timings)
        timings_print(view, first_frame, g_get_monotonic_time() - started);
    return true;
}

/* Returns the exit status. */
static int show(struct window *window, const struct arguments *arguments, gint64 started)
{
    struct view *view = window->view;
    const struct request *request = view->request;
    struct findings *findings = window->findings;
    bool windowed = !arguments->screenshot && !arguments->timings;
    if (windowed && !display_connect(findings))
        return report_findings(request, findings);
    loader_start(&window->loader, !arguments->screenshot && !arguments->at);
    if (!windowed && !prepare_picture(window))
        return report_findings(request, findings);
    struct session *session = windowed ? window_load(window) : await_news(&window->loader);
    if (!session)
        return findings->list.count ? report_findings(request, findings) : 0;
    view->session = session;
    if (session->verdict == VERDICT_REJECTED)
        return report_findings(request, &session->job->findings);
    view_open(view, session);
    if (arguments->at)
        view_seek(view, arguments->cycle);
    if (!(windowed ? window_run(window) : draw_without_window(window, arguments, started)))
        return report_findings(request, findings);
    if (request->json && !arguments->timings)
        puts(aiesim_json(view->session->whole));
    return 0;
}

static int run(struct request *request, const struct arguments *arguments, gint64 started,
               struct findings *findings)
{
    request->output = arguments->screenshot;
    struct view view = {0};
    view_init(&view, request);
    struct window window = {.options = &arguments->display,
                            .view = &view,
                            .findings = findings,
                            .loader = {.request = request}};
    int status = show(&window, arguments, started);
    SDL_DestroyWindow(window.handle);
    if (!loader_stop(&window.loader)) {
        fflush(stdout);
        _Exit(status);
    }
    view_free(&view);
    return status;
}

int main(int argc, char **argv)
{
    gint64 started = g_get_monotonic_time();
    report_lack_of_memory(argv);
    struct arguments arguments = {0};
    const GOptionEntry options[] = {
        {"screenshot", 0, 0, G_OPTION_ARG_FILENAME, &arguments.screenshot,
         "write a picture instead of opening a window", "FILE.png"},
        {"at", 0, 0, G_OPTION_ARG_STRING, &arguments.at,
         "put the cursor there, not at the first finding", "CYCLE"},
        {"size", 0, 0, G_OPTION_ARG_STRING, &arguments.size, "of the window or the picture",
         "WIDTHxHEIGHT"},
        {"scale", 0, 0, G_OPTION_ARG_DOUBLE, &arguments.display.scale,
         "draw everything this many times as large", "FACTOR"},
        {"font", 0, 0, G_OPTION_ARG_FILENAME, &arguments.font, "use this font for all text",
         "FILE"},
        {"timings", 0, 0, G_OPTION_ARG_NONE, &arguments.timings,
         "print how long frames and seeks take, as JSON, with no window", NULL},
        {0},
    };
    const struct usage usage = {
        .command = "view",
        .operands = "INPUT...",
        .summary = "Shows a run: the array, its queues, a timeline and the program.",
        .epilogue = "In the window, ? lists the keys.",
        .offers = OPTIONS_DESIGN | OPTIONS_RUN | OPTIONS_REPORT,
        .options = options,
    };
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    struct request request = {0};
    int status = 0;
    if (!request_parse(&request, &usage, argc, argv, &findings) ||
        !check_arguments(&arguments, &findings))
        status = report_findings(&request, &findings);
    else if (!request.answered)
        status = run(&request, &arguments, started, &findings);
    SDL_Quit();
    g_free(arguments.screenshot);
    g_free(arguments.at);
    g_free(arguments.size);
    g_free(arguments.font);
    arena_free(&arena);
    return status;
}
