/* Notes that lead from where a fault shows to the lines that may have caused it. */
#ifndef AIESIM_SIM_CHECK_LEADS_H
#define AIESIM_SIM_CHECK_LEADS_H

#include "sim/check/checker.h"

/* Whether a note is at that place already, or there is no place. */
bool finding_points_at(const struct finding *finding, const struct origin *origin);
uint32_t lock_address(const struct machine *machine, const struct lock *lock);
int lock_initial_value(const struct machine *machine, const struct lock *lock);

/* Where a hand-written lock is declared, used in an unusual way, and last set by the sequence. */
void lead_to_lock(struct checker *checker, struct finding *finding, const struct lock *lock);
void lead_to_releases(struct checker *checker, struct finding *finding, const struct lock *lock);
/* Where the sequence wrote the channel's present BD, and the BD that leads to it. */
void lead_to_bd(struct checker *checker, struct finding *finding, const struct channel *channel);
void lead_to_earlier_task(struct checker *checker, struct finding *finding,
                          const struct channel *channel);
/* The PDI load that cuts a task off, and the last wait since its start. */
void lead_to_ending(struct checker *checker, struct finding *finding, const struct task *task);
void lead_to_pause(struct checker *checker, struct finding *finding, struct actor *actor);
void lead_to_skipped_load(struct checker *checker, struct finding *finding);
/* The locks and resets that should have kept two actors apart. */
void lead_to_guards(struct checker *checker, struct finding *finding, struct actor *a,
                    struct actor *b);
/* For a channel that has a task or a route but not both: its flow, and who lacks the other. */
void lead_to_loose_ends(struct checker *checker, struct finding *finding, struct channel *channel);
void lead_to_packet_flows(struct checker *checker, struct finding *finding, struct actor *source);
/* What is out of the ordinary about an actor in a wait chain, and `next`, whom it waits for. */
void lead_to_oddities(struct checker *checker, struct finding *finding, struct actor *actor,
                      struct actor *next);
void lead_to_untaken_token(struct checker *checker, struct finding *finding);

/* odd_tasks.c: false if no task stands out from several others, and none is left unstarted. */
bool lead_to_odd_task(struct checker *checker, struct finding *finding,
                      const struct channel *channel);

#endif
