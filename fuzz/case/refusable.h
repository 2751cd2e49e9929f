/* Whether a case gives a compiler any cause to refuse it. */
#ifndef AIESIM_FUZZ_CASE_REFUSABLE_H
#define AIESIM_FUZZ_CASE_REFUSABLE_H

#include "fuzz/case/case.h"

bool may_be_refused(const struct fuzz_case *c);

#endif
