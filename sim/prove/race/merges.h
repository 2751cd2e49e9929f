/* Whether it can matter in which order packets win arbiters, and releases reach a lock that one
 * actor takes from. docs/proofs.md has the argument. */
#ifndef AIESIM_SIM_PROVE_RACE_MERGES_H
#define AIESIM_SIM_PROVE_RACE_MERGES_H

#include "sim/prove/race/traffic.h"

enum { PAIRS_PER_STEP = 16 }; /* comparing so many takes as long as one step of the chip */

/* For a run that has come to rest: every other order of its free turns does the same. */
bool merges_are_harmless(struct traffic_log *traffic);

/* swaps.c */
/* Reports packets whose bytes land in each other's place if they come in the other order. */
void merges_check_landing(struct traffic_log *traffic, bool has_finished);
/* Suspects short packets that have been sent of being overtaken while they wait behind others. Only
 * a timed run can tell whether the FIFOs allow it. */
void merges_check_waiting(const struct traffic_log *traffic);
bool packets_hold_same_bytes(const struct machine *machine, const struct sent_packet *a,
                             const struct sent_packet *b);
bool arrivals_have_own_places(const struct arrival *a, const struct arrival *b);

/* packet_routes.c */
bool packet_is_bound_for(struct arena *arena, const struct sent_packet *packet,
                         const struct actor *sink);
/* Whether all of it can be sent before its header has won the last arbiter. */
bool packet_fits_in_fifos(struct arena *arena, const struct sent_packet *packet);
/* If receivers get ready, the packets that have arrived do so in every order. */
bool packets_never_block(const struct traffic_log *traffic);

#endif
