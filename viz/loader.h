/* Judges and records a design on a thread of its own, so that the window keeps answering. */
#ifndef AIESIM_VIZ_LOADER_H
#define AIESIM_VIZ_LOADER_H

#include "viz/session.h"

struct loader {
    const struct request *request;
    GThread *thread; /* NULL while it is idle */
    GAsyncQueue *news;
    bool hurries;
    struct session *session;
    bool has_given; /* the session */
    struct recording *whole;
};

/* If it hurries, it gives a long run's session with only the opening recorded, and goes on. */
void loader_start(struct loader *loader, bool hurries);
/* The session, each time that there is news of it within that time; else NULL. */
struct session *loader_take(struct loader *loader, unsigned milliseconds);
/* Cancels what is under way. A session that it has given is still the caller's to free. False if
 * the thread does not end, since it waits for a pipe or a script. */
bool loader_stop(struct loader *loader);

#endif
