#include "sim/prove/ahead.h"

#include <string.h>

enum { POLL_US = 10000 }; /* too short a wait for a person to notice */

struct early_run {
    struct early_run *next;
    struct run_plan asked;
    struct arena kept; /* stands in for the plan's arena, which belongs to the asking thread */
    gint cancelled;
    const char *stage; /* of its progress, and */
    gint thousandths;
    GThread *thread;
    GAsyncQueue *result;
};

static void keep_progress(void *context, const char *stage, double done)
{
    struct early_run *early = context;
    g_atomic_pointer_set(&early->stage, stage);
    g_atomic_int_set(&early->thousandths, (gint)(done * 1000));
}

static void *make_run(void *context)
{
    struct early_run *early = context;
    struct run_plan plan = early->asked;
    plan.arena = &early->kept;
    plan.options.progress = keep_progress;
    plan.options.progress_context = early;
    plan.options.cancelled = &early->cancelled;
    g_async_queue_push(early->result, run_make(&plan));
    return NULL;
}

/* Bytes are compared so that no field can be forgotten. Unequal padding would only cost time. */
static struct early_run **find_link(const struct run_plan *plan)
{
    struct early_run **link = &plan->ahead->begun;
    while (*link && memcmp((const char *)&(*link)->asked, (const char *)plan, sizeof *plan) != 0)
        link = &(*link)->next;
    return link;
}

void run_ahead(const struct run_plan *plan)
{
    unsigned threads = plan->options.threads ? plan->options.threads : g_get_num_processors();
    /* With data, a run calls the user's stand-ins. The asking thread often waits, so it is not
     * counted. */
    if (!plan->ahead || threads == 1 || plan->ahead->count >= threads || plan->with_data ||
        plan->observer || *find_link(plan))
        return;
    struct early_run *early = g_new0(struct early_run, 1);
    memcpy(&early->asked, plan, sizeof *plan);
    early->result = g_async_queue_new();
    early->thread = g_thread_try_new("run", make_run, early, NULL);
    if (!early->thread) {
        g_async_queue_unref(early->result);
        g_free(early);
        return;
    }
    early->next = plan->ahead->begun;
    plan->ahead->begun = early;
    plan->ahead->count++;
}

static struct run *finish(struct early_run **link)
{
    struct early_run *early = *link;
    const struct run_plan *asked = &early->asked;
    struct run *run;
    while (!(run = g_async_queue_timeout_pop(early->result, POLL_US))) {
        const char *stage = g_atomic_pointer_get(&early->stage);
        if (is_cancelled(&asked->options))
            g_atomic_int_set(&early->cancelled, true);
        else if (stage && asked->options.progress)
            asked->options.progress(asked->options.progress_context, stage,
                                    g_atomic_int_get(&early->thousandths) / 1000.0);
    }
    g_thread_join(early->thread);
    g_async_queue_unref(early->result);
    arena_adopt(asked->arena, &early->kept);
    run->plan.arena = run->checker.arena = asked->arena;
    run->plan.options.progress = asked->options.progress;
    run->plan.options.progress_context = asked->options.progress_context;
    run->plan.options.cancelled = asked->options.cancelled;
    *link = early->next;
    asked->ahead->count--;
    g_free(early);
    return run;
}

struct run *runs_ahead_take(const struct run_plan *plan)
{
    struct early_run **link = plan->ahead ? find_link(plan) : NULL;
    return link && *link ? finish(link) : NULL;
}

void run_abandon(const struct run_plan *plan)
{
    struct early_run **link = plan->ahead ? find_link(plan) : NULL;
    if (!link || !*link)
        return;
    g_atomic_int_set(&(*link)->cancelled, true);
    run_free(finish(link));
}

void runs_ahead_drop(struct runs_ahead *ahead)
{
    while (ahead->begun)
        run_abandon(&ahead->begun->asked);
}
