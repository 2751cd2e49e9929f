/* What the user has said about findings in advance: [expect]. */
#include "driver/job/stages.h"

#include <string.h>

const char *coverage_name(enum coverage coverage)
{
    static const char *const names[] = {"nominal", "sampled", "proved", "partial"};
    return names[coverage];
}

static uint32_t kinds_found(const struct findings *findings, enum severity worst,
                            enum severity mildest)
{
    uint32_t kinds = 0;
    VEC_FOR (item, findings->list)
        if ((*item)->severity >= worst && (*item)->severity <= mildest)
            kinds |= 1U << (*item)->kind;
    return kinds;
}

static char *unmet_kinds(uint32_t wanted, uint32_t found, const char *noun)
{
    if (wanted == KINDS_GIVEN && found)
        return g_strdup_printf("expected no %s, but there is one of kind %s", noun,
                               finding_kind_name((enum finding_kind)__builtin_ctz(found)));
    uint32_t missing = wanted & ~found & ~KINDS_GIVEN;
    return missing ? g_strdup_printf("expected a %s of kind %s", noun,
                                     finding_kind_name((enum finding_kind)__builtin_ctz(missing)))
                   : NULL;
}

static bool mentions(const struct finding *finding, const char *words)
{
    return strstr(finding->message, words) || (finding->hint && strstr(finding->hint, words)) ||
           VEC_ANY(note, finding->notes, strstr(note->message, words)) ||
           VEC_ANY(link, finding->chain, link->message && strstr(link->message, words));
}

char *unmet_expectation(const struct job *job)
{
    const struct expectation *expect = &job->settings.expect;
    const struct findings *findings = &job->findings;
    enum verdict verdict = findings_verdict(findings);
    enum verdict wanted = expect->verdict ? (enum verdict)(expect->verdict - 1) : VERDICT_OK;
    bool any_verdict = !expect->verdict && expect->findings & ~KINDS_GIVEN;
    if (!any_verdict && verdict != wanted)
        return g_strdup_printf("expected the verdict %s, not %s", verdict_name(wanted),
                               verdict_name(verdict));
    enum coverage coverage = (enum coverage)(expect->coverage - 1);
    if (expect->coverage && (!job->judged || job->result.coverage != coverage))
        return g_strdup_printf("expected the coverage %s", coverage_name(coverage));
    VEC_FOR (words, expect->mention)
        if (!VEC_ANY(item, findings->list, mentions(*item, words->text)))
            return g_strdup_printf("expected a finding that mentions '%s'", words->text);
    char *unmet = unmet_kinds(expect->findings,
                              kinds_found(findings, SEVERITY_ERROR, SEVERITY_WARNING), "finding");
    return unmet
               ? unmet
               : unmet_kinds(expect->warnings,
                             kinds_found(findings, SEVERITY_WARNING, SEVERITY_WARNING), "warning");
}

int job_status(const struct job *job)
{
    enum verdict verdict = findings_verdict(&job->findings);
    if (!job_is_test(job))
        return (int)verdict;
    g_autofree char *unmet = unmet_expectation(job);
    return !unmet ? 0 : verdict == VERDICT_OK ? VERDICT_FAULT : (int)verdict;
}
