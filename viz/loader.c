#include "viz/loader.h"

static void *load(void *context)
{
    struct loader *loader = context;
    g_async_queue_push(loader->results, session_open(loader->request));
    return NULL;
}

void loader_start(struct loader *loader)
{
    loader->results = g_async_queue_new();
    loader->thread = g_thread_new("simulation", load, loader);
}

struct session *loader_take(struct loader *loader, unsigned milliseconds)
{
    struct session *session =
        loader->thread ? g_async_queue_timeout_pop(loader->results, milliseconds * 1000ULL) : NULL;
    if (session) {
        g_thread_join(g_steal_pointer(&loader->thread));
        g_async_queue_unref(loader->results);
    }
    return session;
}
