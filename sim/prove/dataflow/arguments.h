/* Counts how often each part of each host buffer is read and written. */
#ifndef AIESIM_SIM_PROVE_DATAFLOW_ARGUMENTS_H
#define AIESIM_SIM_PROVE_DATAFLOW_ARGUMENTS_H

#include "sim/chip/query.h"
#include "sim/dataflow.h"

struct checker;

/* One run of a shim BD. */
struct host_transfer {
    const struct channel *channel;
    const struct origin *origin;
    struct pattern pattern;
    uint64_t words_before; /* the channel's count */
    uint64_t words;        /* that it has moved; all of them for a trace, which is not simulated */
    uint8_t arg;
    bool is_trace;
};

struct host_log {
    VEC(struct host_transfer) transfers;
    bool is_open, overflowed;
};

void host_log_add(struct host_log *log, struct arena *arena, const struct channel *channel);
/* Closes the checker's log. The accounts, by argument, outlive the run. */
struct argument_account *account_for_arguments(struct checker *checker);

#endif
