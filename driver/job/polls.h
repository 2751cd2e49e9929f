/* The allocator's caution, held against what the simulator proves: its polls and its warnings. */
#ifndef AIESIM_DRIVER_JOB_POLLS_H
#define AIESIM_DRIVER_JOB_POLLS_H

#include "driver/job.h"

size_t count_inserted_polls(const struct program *program);

/* After the job is judged: says whether the design needs each poll and each warning. */
void settle_allocator_doubts(struct job *job);
/* No proof can settle them until the error is mended, and one for each free would bury it. */
void drop_doubts_behind_error(struct findings *findings);

/* Takes the polls that can never wait out of the job's program, and notes how many. */
void drop_needless_polls(struct job *job);

/* Runs a compiled design where the settings ask for it: one with polls from the safe allocator, or
 * with polls dropped. False, with the reason, if its instructions should not be written. */
bool check_compiled_polls(struct job *job);

#endif
