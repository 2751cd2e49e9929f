#include "cli/progress.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

enum { QUIET_US = G_USEC_PER_SEC, REDRAW_US = G_USEC_PER_SEC / 10 };

static void show(void *context, const char *stage, double done)
{
    struct progress *progress = context;
    int64_t now = g_get_monotonic_time();
    if (now < progress->next_due)
        return;
    progress->next_due = now + REDRAW_US;
    progress->shown = true;
    fprintf(stderr, "\r%s: %.0f%% (%.0f s)\033[K", stage, 100 * CLAMP(done, 0, 1),
            (double)(now - progress->began) / G_USEC_PER_SEC);
}

void progress_attach(struct progress *progress, struct aiesim_job *job)
{
    *progress = (struct progress){.began = g_get_monotonic_time()};
    progress->next_due = progress->began + QUIET_US;
    if (isatty(STDERR_FILENO))
        aiesim_on_progress(job, show, progress);
}

void progress_clear(struct progress *progress)
{
    if (progress->shown)
        fputs("\r\033[K", stderr);
}
