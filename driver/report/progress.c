#include "driver/report/progress.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { QUIET_US = G_USEC_PER_SEC, REDRAW_US = G_USEC_PER_SEC / 10 };

struct progress_line {
    GThread *thread; /* NULL without a terminal */
    GMutex mutex;
    GCond ending;
    bool has_ended;
    const char *stage;
    double done;
};

static void *keep_drawing(void *context)
{
    struct progress_line *line = context;
    int64_t began = g_get_monotonic_time(), due = began + QUIET_US;
    bool shown = false;
    g_mutex_lock(&line->mutex);
    while (!line->has_ended)
        if (!g_cond_wait_until(&line->ending, &line->mutex, due)) {
            fprintf(stderr, "\r%s", line->stage);
            if (line->done > 0)
                fprintf(stderr, ": %.0f%%", 100 * MIN(line->done, 1));
            fprintf(stderr, " (%.0f s)\033[K", (double)(due - began) / G_USEC_PER_SEC);
            due = g_get_monotonic_time() + REDRAW_US;
            shown = true;
        }
    g_mutex_unlock(&line->mutex);
    if (shown)
        fputs("\r\033[K", stderr);
    return NULL;
}

struct progress_line *progress_begin(void)
{
    struct progress_line *line = g_new0(struct progress_line, 1);
    g_mutex_init(&line->mutex);
    g_cond_init(&line->ending);
    line->stage = "working";
    if (isatty(STDERR_FILENO))
        line->thread = g_thread_try_new("progress", keep_drawing, line, NULL);
    return line;
}

void progress_report(void *context, const char *stage, double done)
{
    struct progress_line *line = context;
    g_mutex_lock(&line->mutex);
    line->stage = stage;
    line->done = done;
    g_mutex_unlock(&line->mutex);
}

void progress_end(struct progress_line *line)
{
    g_mutex_lock(&line->mutex);
    line->has_ended = true;
    g_cond_signal(&line->ending);
    g_mutex_unlock(&line->mutex);
    if (line->thread)
        g_thread_join(line->thread);
    g_mutex_clear(&line->mutex);
    g_cond_clear(&line->ending);
    g_free(line);
}
