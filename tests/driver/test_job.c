/* Jobs as the viewer and the fuzzer use them: opened from text, judged, and run again. */
#include "driver/job.h"
#include "tests/support/job.h"
#include "tests/support/test.h"

#include <stdio.h>

static void count_event(void *context, const struct event *event G_GNUC_UNUSED)
{
    ++*(unsigned *)context;
}

TEST(a_rerun_takes_a_replay_and_leaves_the_job_alone)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents("scenarios/queue-overflow.ini", &text, NULL, NULL));
    struct job job;
    job_init(&job);
    assert_true(job_open_text(&job, "s.ini", text));
    assert_int_equal(job_judge(&job), VERDICT_RACE);
    const struct finding *race = job.findings.list.items[0];
    assert_int_equal(race->kind, FINDING_DROPPED_PUSH);

    struct arena arena = {0};
    struct findings replayed = {.arena = &arena}, calm = replayed, refused = replayed;
    unsigned drops = 0;
    struct observer observer = {EVENT_BIT(EV_PUSH_DROPPED), count_event, &drops};
    const char *extra[] = {"run.nominal=true", race->replay.items[0]};
    job_rerun(&job, extra, 2, &observer, &replayed);
    assert_int_equal(findings_verdict(&replayed), VERDICT_FAULT);
    assert_true(drops > 0);

    assert_int_equal(job_rerun(&job, extra, 1, NULL, &calm).cycles, job.result.cycles);
    assert_int_equal(findings_verdict(&calm), VERDICT_OK);
    job_rerun(&job, (const char *[]){"kernels.absent=1"}, 1, NULL, &refused);
    assert_int_equal(findings_verdict(&refused), VERDICT_REJECTED);
    arena_free(&arena);
    job_free(&job);
}

TEST(settings_made_beforehand_hold_and_a_trace_shares_the_observer)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents("scenarios/add-one/design.mlir", &text, NULL, NULL));
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *trace = g_build_filename(folder, "run.vcd", NULL);
    struct job job;
    job_init(&job);
    job.settings.run.nominal = true;
    job.settings.profile = true;
    job.settings.trace.text = trace;
    assert_true(job_open_text(&job, "a.mlir", text));
    assert_int_equal(job_judge(&job), VERDICT_OK);
    assert_int_equal(job.result.coverage, COVERAGE_NOMINAL);
    assert_true(job.profile.complete);
    assert_int_equal(remove(trace), 0);
    assert_int_equal(remove(folder), 0);
    job_free(&job);
}
