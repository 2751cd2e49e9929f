/* Times frames and seeks at every zoom, from the whole run down to a few cycles. */
#include "viz/timings.h"

#include "driver/report.h"
#include "viz/panes/panes.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

enum { ROUNDS = 15, ZOOM_STEP = 4 };

static double processor_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare_times(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* A seek is timed as the user meets it: a jump across the run, and the frame that shows it. */
static double median_ms(struct view *view, bool seeks)
{
    double times[ROUNDS];
    uint64_t start = view->run->start, length = view->recording->end - start;
    for (unsigned round = 0; round < ROUNDS; round++) {
        double before = processor_ms();
        if (seeks)
            view_seek(view, start + length / ROUNDS * (round * 7 % ROUNDS));
        draw_frame(view);
        times[round] = processor_ms() - before;
    }
    qsort(times, ROUNDS, sizeof *times, compare_times);
    return times[ROUNDS / 2];
}

void timings_print(struct view *view, gint64 first_frame_us, gint64 whole_run_us)
{
    double frame = 0, seek = 0;
    json_t *zooms = json_array();
    for (double span = 0; span != view->span; view_zoom(view, 1.0 / ZOOM_STEP, view->from)) {
        span = view->span;
        double seek_here = median_ms(view, true), frame_here = median_ms(view, false);
        json_array_append_new(zooms, json_pack("{sIsfsf}", "cycles", (json_int_t)span, "frame_ms",
                                               frame_here, "seek_ms", seek_here));
        frame = MAX(frame, frame_here);
        seek = MAX(seek, seek_here);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    print_json(json_pack("{sfsfsfsfsfsIso}", "first_frame_ms", (double)first_frame_us / 1e3,
                         "whole_run_ms", (double)whole_run_us / 1e3, "frame_ms", frame, "seek_ms",
                         seek, "peak_mib", (double)usage.ru_maxrss / 1024, "events",
                         (json_int_t)view->recording->events, "zooms", zooms));
}
