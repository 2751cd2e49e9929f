/* Cuts a failing case down until no single edit leaves it failing in the same way. */
#ifndef AIESIM_FUZZ_SHRINK_H
#define AIESIM_FUZZ_SHRINK_H

#include "fuzz/case/case.h"

/* Only cases that keep the contract are put to the test. */
typedef bool case_test(void *context, const struct fuzz_case *c);

void shrink_case(struct fuzz_case *c, case_test *still_fails, void *context);

#endif
