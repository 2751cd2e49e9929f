/* Judges a design on a thread of its own, so that the window keeps answering meanwhile. */
#ifndef AIESIM_VIZ_LOADER_H
#define AIESIM_VIZ_LOADER_H

#include "viz/session.h"

struct loader {
    const struct request *request;
    GThread *thread; /* NULL while it is idle */
    GAsyncQueue *results;
};

void loader_start(struct loader *loader);
/* The session, if it is ready within that time; else NULL. */
struct session *loader_take(struct loader *loader, unsigned milliseconds);

#endif
