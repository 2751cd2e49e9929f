/* Holds the engine against a judge on many seeded designs, and shrinks those they disagree on.
 *
 * ORACLE_CASES and ORACLE_SEED in the environment set the number of designs and the first seed.
 * With ORACLE_CASES=1 the design is printed whatever comes of it. */
#ifndef AIESIM_TESTS_ORACLE_CAMPAIGN_H
#define AIESIM_TESTS_ORACLE_CAMPAIGN_H

#include "tests/oracle/generate.h"

enum { STEP_LIMIT = 200000 }; /* the rig keeps every event, also of a design that never ends */

struct ruling {
    bool skipped;          /* the judge could not decide, so the design does not count */
    const char *complaint; /* NULL: they agree */
    const char *detail;    /* may be NULL. Both live as long as the rig */
    unsigned tally;        /* a bit for each of the campaign's counts that the design adds to */
};

enum { CAMPAIGN_TALLIES = 16 };

struct campaign {
    enum design_size size;
    unsigned cases;
    struct ruling (*judge)(struct rig *rig, uint64_t seed);
    const char *const *tally_names; /* ends with NULL */

    unsigned skipped, disagreements, tallies[CAMPAIGN_TALLIES];
};

/* Prints the counts. `cases` becomes the number that were judged. */
void campaign_run(struct campaign *campaign);
/* Judges one design, and adds it to the counts. */
void campaign_try(struct campaign *campaign, uint64_t seed);

/* The KIND_BITs of the errors that the rig's last run found. A wait for a token that never comes
 * counts as a deadlock too. */
uint32_t error_kinds(const struct rig *rig);
bool races_replay(struct rig *rig);
bool reports_a_swap(const struct rig *rig, enum severity severity); /* of two packets */
const char *kinds_text(struct rig *rig, uint32_t kinds);

#endif
