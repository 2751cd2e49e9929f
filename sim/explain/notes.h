/* Notes that lead from where a fault shows to the lines that may have caused it. */
#ifndef AIESIM_SIM_EXPLAIN_NOTES_H
#define AIESIM_SIM_EXPLAIN_NOTES_H

#include "sim/dataflow.h"
#include "sim/explain/story.h"

/* Where a hand-written lock is declared, used in an unusual way, and last set by the sequence. */
void note_lock(const struct story *story, const struct lock *lock);
void note_releases(const struct story *story, const struct lock *lock);
/* Where the sequence wrote the channel's present BD, and the BD that leads to it. */
void note_bd(const struct story *story, const struct channel *channel);
/* The PDI load that cuts a task off, and the last wait since its start. */
void note_ending(const struct story *story, const struct task *task);
void note_pause(const struct story *story, const struct actor *actor);
/* The locks and resets that should have kept two actors apart. */
void note_guards(const struct story *story, const struct actor *a, const struct actor *b);
/* What is out of the ordinary about an actor in a wait chain, and `next`, whom it waits for. */
void note_oddities(const struct story *story, const struct actor *actor, const struct actor *next);
void note_untaken_token(const struct story *story);

/* arguments.c: the part of the argument that no transfer touches, if there is one. */
void note_gap(const struct story *story, const struct dataflow *account, size_t arg);
/* Returns the hint for channels that count on one pair of locks. */
const char *blame_shared_locks(const struct story *story, bool of_fifo);

#endif
