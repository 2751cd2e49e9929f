#include "viz/loader.h"

enum { OPENING_STEPS = 40000 }; /* under 10 ms, in which a full array gets well under way */
enum { STOPPING_MS = 200 };     /* a cancelled run needs far less */

/* The news is the session when its opening is ready, and the loader when all is. */
static void *load(void *context)
{
    struct loader *loader = context;
    struct session *session = loader->session;
    if (session_judge(session)) {
        if (loader->hurries && session->job->result.steps > OPENING_STEPS) {
            session_show(session, session_record(session, OPENING_STEPS), true);
            g_async_queue_push(loader->news, session);
        }
        loader->whole = session_record(session, 0);
    }
    g_async_queue_push(loader->news, loader);
    return NULL;
}

void loader_start(struct loader *loader, bool hurries)
{
    *loader = (struct loader){loader->request, .news = g_async_queue_new(), hurries,
                              session_new(loader->request)};
    loader->thread = g_thread_new("simulation", load, loader);
}

struct session *loader_take(struct loader *loader, unsigned milliseconds)
{
    const void *news =
        loader->thread ? g_async_queue_timeout_pop(loader->news, milliseconds * 1000ULL) : NULL;
    if (news == loader) {
        g_thread_join(g_steal_pointer(&loader->thread));
        g_async_queue_unref(loader->news);
        if (loader->whole)
            session_show(loader->session, loader->whole, false);
    }
    loader->has_given |= news != NULL;
    return news ? loader->session : NULL;
}

bool loader_stop(struct loader *loader)
{
    if (!loader->thread)
        return true;
    bool is_ours = !loader->has_given;
    aiesim_cancel(loader->session->whole);
    while (loader->thread)
        if (!loader_take(loader, STOPPING_MS))
            return false;
    if (is_ours)
        session_free(loader->session);
    return true;
}
