/* The registers that a person can read from a chip that has ended a dispatch, or hangs. */
#ifndef AIESIM_SIM_FINAL_STATE_H
#define AIESIM_SIM_FINAL_STATE_H

#include "model/program.h"

struct final_register {
    actor_id channel; /* whose status it is; NO_ACTOR for the value of `lock` */
    lock_id lock;
    uint32_t address, value;
    const char *name; /* or NULL */
};

/* Of the channels and locks that were used, in the order of their addresses. */
NAMED_VEC(final_state, struct final_register);

struct machine;
struct final_state final_state_of(const struct machine *machine, struct arena *arena);

#endif
