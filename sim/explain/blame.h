/* The parts of a deadlock's finding. */
#ifndef AIESIM_SIM_EXPLAIN_BLAME_H
#define AIESIM_SIM_EXPLAIN_BLAME_H

#include "sim/explain/notes.h"

/* Each blame_ function adds notes and the hint, and returns the cause as a clause. */

/* blame_locks.c */
const char *blame_cycle(const struct story *story);
const char *blame_arbiter(const struct story *story, const struct arbiter *arbiter);
const char *blame_passed_lock(const struct story *story, const struct chain_link *link);
const char *blame_unreleased_lock(const struct story *story, const struct chain_link *link);

/* blame_tasks.c */
const char *blame_endless_chain(const struct story *story, const struct channel *channel);
const char *blame_idle_channel(const struct story *story, const struct channel *channel);
const char *blame_unrouted(const struct story *story, const struct actor *actor);
const char *blame_unrouted_token(const struct story *story, const struct channel *channel);
/* How far its task gets. That is a note; or, if the finding is at that task, it is returned. */
const char *count_awaited(const struct story *story, const struct channel *channel);

/* wait_chain.c */
/* One sentence on a link, and the line that it is about. */
struct wait_link wait_chain_describe(const struct story *story, const struct chain_link *link);
/* Gives the finding every link, and marks as minor those that only pass the wait on. */
void wait_chain_attach(const struct story *story, const struct deadlock *chain);

#endif
