/* The hazards that a compiler has warned of. Failing in such a way breaks no promise. */
#ifndef AIESIM_FUZZ_JUDGE_EXCUSES_H
#define AIESIM_FUZZ_JUDGE_EXCUSES_H

#include "fuzz/case/case.h"
#include "model/finding.h"
#include "model/program.h"

struct excuses {
    uint32_t full_queue, early_wait, reuse; /* a bit for each end */
    const struct program *program;          /* whose unproven reuses are excused too; or NULL */
    unsigned warnings;
};

struct excuses excuses_of_findings(const struct fuzz_case *c, const struct program *program,
                                   const struct findings *findings);
/* Another compiler's warnings have only their words, so each counts for every channel. */
struct excuses excuses_of_log(const char *log);

bool is_excused(const struct excuses *excuses, const struct fuzz_case *c,
                const struct finding *error, bool follows_excused);

#endif
