/* Whether it can matter in which order packets win arbiters, and releases reach a lock that one
 * actor takes from. docs/proofs.md has the argument. */
#ifndef AIESIM_SIM_PROVE_RACE_MERGES_H
#define AIESIM_SIM_PROVE_RACE_MERGES_H

#include "sim/prove/race/traffic.h"

/* Reports packets whose bytes land in each other's place if they come in the other order. */
void merges_check_landing(struct traffic_log *traffic, bool has_finished);
/* For a run that has come to rest: every other order of its free turns does the same. */
bool merges_are_harmless(struct traffic_log *traffic);

/* packet_routes.c */
bool packet_is_bound_for(struct arena *arena, const struct sent_packet *packet,
                         const struct actor *sink);
/* If receivers get ready, the packets that have arrived do so in every order. */
bool packets_never_block(const struct traffic_log *traffic);

#endif
