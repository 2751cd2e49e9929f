/* What the author of a sequence owes the allocator. It is reasoned from the source alone: a task is
 * over once a token or a poll says so, or once the data that it sent has been received. */
#ifndef AIESIM_FUZZ_CASE_CONTRACT_H
#define AIESIM_FUZZ_CASE_CONTRACT_H

#include "fuzz/case/case.h"

enum { MOST_PUSHES = 127, ENDLESS_UNITS = 0xFFFF };

struct promised_push {
    uint16_t through; /* units that the end has moved once this is over */
    bool token;
};

/* Pushes are numbered from 1. */
struct end_record {
    struct promised_push pushes[MOST_PUSHES + 1];
    uint8_t pushed, finished;
    uint8_t tokens_past; /* no push up to this one has a token left */
    uint8_t last_raw, last_inbox_read;
    uint16_t units, units_done;
    bool in_doubt;     /* a reset or a load may have destroyed a token */
    bool waited_since; /* the sequence has waited for something since the last push */
    bool was_reset, inbox_spoilt;
    bool was_cut; /* the compiler chooses how many pushes one of its transfers takes */
};

struct transfer_record {
    uint8_t last_push;
    uint8_t loads; /* those before it was configured */
    uint8_t starts;
    bool configured, freed;
    bool awaited;  /* since its last start */
    bool holds_id; /* the one that the author chose */
};

/* It holds no pointers into itself, so a copy is a snapshot. */
struct contract {
    const struct fuzz_case *c;
    struct end_record ends[CASE_ENDS];
    struct transfer_record transfers[CASE_TRANSFERS];
    bool broken[CASE_STREAMS];    /* a reset has left an unknown number of words in the stream */
    uint8_t loads;                /* of a PDI, so far */
    const struct case_op *latest; /* that a walk has come to */
    uint8_t open_regions;
    bool waits_for_ever; /* the last op is an await that the allocator has to refuse, or warn of */
};

void contract_init(struct contract *contract, const struct fuzz_case *c);
/* Takes the op into the records if it is allowed now; else changes nothing. */
bool contract_step(struct contract *contract, const struct case_op *op);
/* The same for a stretch of the case's ops, but a failure leaves the records half changed. */
bool contract_walk(struct contract *contract, unsigned first, unsigned last);
bool contract_may_end(const struct contract *contract);
bool keeps_contract(const struct fuzz_case *c);
/* The place of the first op that is not allowed; else of the last start that keeps the host waiting
 * when the sequence ends; else the number of ops. */
unsigned first_breach(const struct fuzz_case *c);

/* The push whose token the next wait on that end would take, or 0. */
unsigned oldest_token(const struct contract *contract, unsigned end);
/* Whether the pushes so far give it all that it needs. */
bool can_finish(const struct contract *contract, unsigned end, unsigned push);
bool transfer_is_over(const struct contract *contract, unsigned transfer);

#endif
