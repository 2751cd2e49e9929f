/* Judges the accounts of the host's buffers. */
#ifndef AIESIM_SIM_PROVE_DATAFLOW_MISUSE_H
#define AIESIM_SIM_PROVE_DATAFLOW_MISUSE_H

#include "sim/prove/dataflow/arguments.h"
#include "sim/prove/fact.h"

enum part_sort { PART_IDLE, PART_REWRITTEN, PART_REREAD, PART_IN_PLACE, PART_TRACED_OVER };

/* Bytes of an argument that are used in a way which looks like a mistake. */
struct misuse {
    size_t arg;
    const struct argument_account *account;
    const struct argument_account *accounts; /* of all arguments */
    enum severity severity;                  /* that is being looked for */
    const struct argument_part *part;        /* the first such */
    const struct argument_part *gap;         /* the first that is left out, or NULL */
    size_t gap_arg;                          /* whose gap that is */
    const struct host_transfer *blamed;      /* may be NULL, as may the other */
    const struct host_transfer *other;
};

/* misuse.c. After each round of the program's dispatches; the account is new only in the first. */
void check_dataflow(struct checker *checker, const struct dataflow *account, bool is_new,
                    bool is_at_rest);
const struct argument_part *first_part(const struct argument_account *account, enum part_sort sort);
/* Of the transfers of the part's first byte in that direction, the last is blamed. */
void find_transfers(const struct checker *checker, struct misuse *misuse, bool reads);
void blame_by_side(struct misuse *misuse, bool first);
/* One that nothing touches, and that is large enough. IRON designs often have a dummy. */
bool find_unused_argument(const struct checker *checker, struct misuse *misuse, uint64_t bytes);
void report_misuse(struct checker *checker, enum fact_kind kind, const struct misuse *misuse);

/* wrong_argument.c */
void check_wrong_part(struct checker *checker, struct misuse misuse);
void check_overwritten_input(struct checker *checker, struct misuse misuse);
void check_doubled_input(struct checker *checker, struct misuse misuse);

#endif
