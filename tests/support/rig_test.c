/* Assertions on a rig. A failed one prints the findings. */
#include "tests/support/rig_test.h"

struct rig *rig_with_args(void)
{
    struct rig *rig = rig_create("npu1");
    rig_arg(rig, ARG_WORDS, IN);
    rig_arg(rig, ARG_WORDS, UNTOUCHED);
    return rig;
}

struct rig *rig_with_route(actor_id from, actor_id to)
{
    struct rig *rig = rig_with_args();
    rig_route(rig, from, to, ROUTE(.lane = 0));
    return rig;
}

struct rig *rig_loopback(void)
{
    struct rig *rig = rig_with_route(SHIM_OUT, SHIM_IN);
    rig_sequence(rig);
    return rig;
}

uint32_t rig_collect(struct rig *rig, uint32_t words)
{
    rig_task(rig, SHIM_IN, 15, BD(.arg = OUTPUT, .length = words), QUEUE_TOKEN);
    return rig_sync(rig, SHIM_IN);
}

size_t rig_count_events(const struct rig *rig, enum event_kind kind, actor_id actor)
{
    size_t count = 0;
    VEC_FOR (event, rig->events)
        count += event->kind == kind && event->actor == actor;
    return count;
}

void expect_verdict(struct rig *rig, enum verdict verdict)
{
    enum verdict found = rig_run(rig);
    if (found != verdict)
        fail_msg("%s, not %s:\n%s", verdict_name(found), verdict_name(verdict), rig_report(rig));
}

void expect_clean(struct rig *rig)
{
    expect_verdict(rig, VERDICT_OK);
    VEC_FOR (finding, rig->findings.list)
        if ((*finding)->severity != SEVERITY_NOTE)
            fail_msg("not clean:\n%s", rig_report(rig));
}

static const struct finding *expect_finding(struct rig *rig, enum verdict verdict,
                                            enum finding_kind kind, uint32_t line)
{
    expect_verdict(rig, verdict);
    const struct finding *finding =
        rig_finding(rig, kind, verdict == VERDICT_OK ? SEVERITY_WARNING : SEVERITY_ERROR);
    /* Of a deadlock, the wait is asked for. */
    const struct origin *origin = !finding            ? NULL
                                  : finding->shown_at ? finding->shown_at
                                                      : finding->origin;
    if (!finding || (line && (!origin || origin->line != line)))
        fail_msg("no %s at line %u:\n%s", finding_kind_name(kind), line, rig_report(rig));
    return finding;
}

const struct finding *expect_warning(struct rig *rig, enum finding_kind kind, uint32_t line)
{
    return expect_finding(rig, VERDICT_OK, kind, line);
}

const struct finding *expect_fault(struct rig *rig, enum finding_kind kind, uint32_t line)
{
    return expect_finding(rig, VERDICT_FAULT, kind, line);
}

const struct finding *expect_race(struct rig *rig, enum finding_kind kind, uint32_t line)
{
    rig->options.nominal = false;
    const struct finding *finding = expect_finding(rig, VERDICT_RACE, kind, line);
    if (!rig_replays(rig, finding))
        fail_msg("the race does not replay:\n%s", rig_report(rig));
    return finding;
}

void expect_proved(struct rig *rig, enum verdict verdict)
{
    rig->options.nominal = false;
    expect_verdict(rig, verdict);
    if (rig->result.coverage != COVERAGE_PROVED)
        fail_msg("not proved: %s", rig->result.why_sampled);
}

void expect_words(const struct rig *rig, const uint32_t *words, size_t count)
{
    const struct memory *output = &rig->result.buffers[OUTPUT];
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, output->bytes + i * sizeof word, sizeof word);
        if (!memory_known(output, i * sizeof word, sizeof word))
            fail_msg("word %zu is unknown, not %u", i, words[i]);
        if (word != words[i])
            fail_msg("word %zu is %u, not %u", i, word, words[i]);
    }
}
