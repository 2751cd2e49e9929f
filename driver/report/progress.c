#include "driver/report/progress.h"

#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

enum { QUIET_US = G_USEC_PER_SEC, REDRAW_US = G_USEC_PER_SEC / 10 };

struct progress_line {
    GThread *thread; /* NULL without a terminal */
    GAsyncQueue *ending;
    const char *_Atomic stage;
    _Atomic double done;
};

static void *keep_drawing(void *context)
{
    struct progress_line *line = context;
    int64_t began = g_get_monotonic_time();
    uint64_t pause = QUIET_US;
    for (; !g_async_queue_timeout_pop(line->ending, pause); pause = REDRAW_US) {
        double done = line->done, waited = (double)(g_get_monotonic_time() - began);
        fprintf(stderr, "\r%s", line->stage);
        if (done > 0)
            fprintf(stderr, ": %.0f%%", 100 * MIN(done, 1));
        fprintf(stderr, " (%.0f s)\033[K", waited / G_USEC_PER_SEC);
    }
    if (pause == REDRAW_US)
        fputs("\r\033[K", stderr);
    return NULL;
}

struct progress_line *progress_begin(void)
{
    struct progress_line *line = g_new(struct progress_line, 1);
    *line = (struct progress_line){.ending = g_async_queue_new(), .stage = "working"};
    if (isatty(STDERR_FILENO))
        line->thread = g_thread_try_new("progress", keep_drawing, line, NULL);
    return line;
}

void progress_report(void *context, const char *stage, double done)
{
    struct progress_line *line = context;
    line->stage = stage;
    line->done = done;
}

void progress_end(struct progress_line *line)
{
    g_async_queue_push(line->ending, line);
    if (line->thread)
        g_thread_join(line->thread);
    g_async_queue_unref(line->ending);
    g_free(line);
}
