/* The command line, as a user meets it. */
#include "tests/support/command.h"
#include "tests/support/test.h"

#define GOOD "scenarios/add-one/design.mlir"
#define HUNG "scenarios/iron-hang/design.mlir"

SCRATCH_TEST(statuses_follow_verdicts)
{
    CHECK_EXAMPLES(
        {"aiesim " GOOD, 0, "ok: every timing examined"},
        {"aiesim " GOOD " --nominal", 0, "the sequence was compiled here"},
        {"aiesim - <" GOOD, 0, "ok: "}, {"aiesim " HUNG, 1, "fault: 1 error"},
        {"aiesim " GOOD " --set run.max_steps=5", 3, "undecided: "},
        {"aiesim scenarios/early-parameter/design.mlir", 4, "race: "},
        {"aiesim scenarios/core-ends/design.mlir --dispatches=2", 1, "deadlock"},
        {"aiesim " HUNG " --set expect.verdict=ok", 1, "expected the verdict ok, not fault"},
        {"aiesim " GOOD " --set expect.findings=deadlock", 1,
         "expected a finding of kind deadlock"},
        {"aiesim " GOOD " --set expect.warnings=deadlock", 1, "expected a warning"},
        {"aiesim " GOOD " --set expect.coverage=sampled", 1, "expected the coverage sampled"},
        {"aiesim " GOOD " --set expect.mentions=zebra", 1, "mentions 'zebra'"},
        {"aiesim scenarios/core-ends/scenario.ini --set expect.findings=none", 1,
         "expected no finding"},
        {"aiesim " GOOD " --set expect.verdict=rejected --set run.x=1", 2, "no key 'x'"});
}

SCRATCH_TEST(bad_usage_is_rejected_as_text_and_as_json)
{
    static const struct example cases[] = {
        {"", 2, "no input"},
        {"--nominl " GOOD, 2, "did you mean '--nominal'?"},
        {"-z", 2, "--help lists them"},
        {"--nominal=false " GOOD, 2, "takes no value"},
        {"--dispatches many " GOOD, 2, "whole number"},
        {"--set", 2, "--set"},
        {"--set nominal " GOOD, 2, "SECTION.KEY=VALUE"},
        {"-- -absent.mlir", 2, "-absent.mlir"},
        {"compil " GOOD, 2, "did you mean 'compile'?"},
        {"--trace run.txt " GOOD, 2, "FILE.vcd"},
        {"--set kernels.subtrcat=1 " HUNG, 2, "did you mean 'subtract'?"},
        {"--set 'run.hold=core 7,2 at 1 until controller at 1' " GOOD, 2, "does not have"},
        {"empty.ini", 2, "nothing to run"},
        {"compile", 2, "no input"},
        {"compile " GOOD " -o absent/insts.bin", 2, "cannot write absent/insts.bin"},
        {"init scenarios/copy.ini", 2, "a scenario already"},
        {"keys --brief", 2, "no option --brief"},
    };
    put_file("empty.ini", "[run]\nnominal = true\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(ran) text = run_shell("aiesim %s", cases[i].line);
        assert_int_equal(text.status, cases[i].status);
        assert_contains(text.err, cases[i].says);
        assert_string_equal(text.out, "");
        g_auto(ran) json = run_shell("aiesim --json %s", cases[i].line);
        assert_int_equal(json.status, cases[i].status);
        assert_string_equal(json_text_at(json.json, "verdict"), "rejected");
        assert_contains(json_text_at(json.json, "findings.0.message"), cases[i].says);
    }
}

SCRATCH_TEST(help_version_and_keys)
{
    CHECK_EXAMPLES({"aiesim --help", 0, "--no-enforce-queue-depth"},
                   {"aiesim compile -h", 0, "-o, --output FILE"},
                   {"aiesim init --help --json", 0, "{\"help\": \"Usage: aiesim init"},
                   {"aiesim --version", 0, "aiesim " AIESIM_VERSION},
                   {"aiesim --version --json", 0, "{\"version\""},
                   {"aiesim keys", 0, "stream_bytes = N"},
                   {"aiesim keys --json", 0, "\"key\": \"reclaim_bds\""},
                   {"aiesim keys >/dev/full", 2, "cannot write the output"},
                   {"cp \"$AIESIM\" alone && ./alone view " GOOD, 2, "cannot run the viewer"});
}

SCRATCH_TEST(the_page_of_keys_is_current)
{
    g_auto(ran) run = run_shell("aiesim keys --markdown | diff - scenarios/../docs/keys.md");
    if (run.status != 0)
        fail_msg("run 'make update-docs':\n%s", run.out);
}

SCRATCH_TEST(json_gives_times_totals_and_inputs)
{
    g_auto(ran) run =
        run_shell("aiesim " GOOD " --json --set timing.clock_mhz=1000 --set timing.dispatch_us=7");
    double cycles = json_number_value(json_at(run.json, "cycles"));
    assert_true(cycles > 1024);
    assert_float_equal(json_number_value(json_at(run.json, "array_us")), cycles / 1000, 1e-3);
    assert_float_equal(json_number_value(json_at(run.json, "host_us")), cycles / 1000 + 7, 1e-3);
    assert_int_equal(json_integer_value(json_at(run.json, "totals.shim_s2mm_bytes")), 4096);
    assert_string_equal(json_text_at(run.json, "coverage"), "proved");
    assert_string_equal(json_text_at(run.json, "inputs.0.file"), GOOD);
}

static json_int_t cycles_with(const char *options)
{
    g_auto(ran) run = run_shell("aiesim " HUNG " --set depths.rows=4 --nominal --json %s", options);
    assert_int_equal(run.status, 0);
    return json_integer_value(json_at(run.json, "cycles"));
}

SCRATCH_TEST(kernel_costs_are_by_name_with_a_default)
{
    json_int_t both = cycles_with("--set kernels.accumulate=5000 --set kernels.SUBTRACT=5000");
    assert_int_equal(cycles_with("--set kernels.default=5000"), both);
    assert_true(cycles_with("--set kernels.subtract=10 --set kernels.default=5000") < both);
}

SCRATCH_TEST(allow_matches_kind_file_and_line)
{
    CHECK_EXAMPLES({"aiesim " HUNG " --allow deadlock", 0, "allowed error: deadlock"},
                   {"aiesim " HUNG " --allow deadlock@design.mlir:58", 0, "1 allowed finding"},
                   {"aiesim " HUNG " --allow deadlock@iron-hang/design.mlir", 0, "ok: "},
                   {"aiesim " HUNG " --allow deadlock@design.mlir:57", 1, "fault: "},
                   {"aiesim " HUNG " --allow deadlock@sign.mlir:58", 1, "fault: "},
                   {"aiesim " HUNG " --allow '@r*s'", 0, "1 allowed finding"},
                   {"aiesim " HUNG " --allow '@x*'", 2, "neither a kind of finding nor a fifo"},
                   {"aiesim " HUNG " --allow bd-reuse", 1, "fault: "});
}

SCRATCH_TEST(buffers_go_through_files)
{
    CHECK_EXAMPLES(
        {"aiesim " GOOD " --set 'arg0.init=iota 1' --set arg1.save=two.npy && head -1 two.npy", 0,
         "ok: "},
        {"tail -c +11 two.npy | head -1", 0,
         "'descr': '<i4', 'fortran_order': False, 'shape': (1024,)"},
        {"aiesim " GOOD " --set 'arg0.init=file two.npy' --set arg1.save=three.bin", 0,
         "ok: every"},
        {"aiesim " GOOD " --set 'arg0.init=iota 2' --set 'arg1.expect=file three.bin'", 0,
         "ok: every"},
        {"aiesim " GOOD " --set 'arg0.init=iota 3' --set 'arg1.expect=file three.bin'", 1,
         "wrong-data"},
        {"aiesim " GOOD " --set 'arg0.init=file three.bin' --set arg0.size=8", 2, "set arg0.size"},
        {"head -c 512 three.bin >short.bin; aiesim " GOOD
         " --set 'arg0.init=file short.bin' --set arg1.save=x",
         0, "3584 of the 4096 bytes of argument 1 are unknown, from byte 512"},
        {": >none.bin; aiesim " GOOD " --set 'arg0.init=file none.bin'", 2, "none.bin"},
        {"cp " GOOD " d.mlir; aiesim d.mlir --set arg1.save=./d.mlir", 2,
         "will not be overwritten"});
}

SCRATCH_TEST(outputs_are_whole_or_absent)
{
    CHECK_EXAMPLES(
        {"aiesim " GOOD " --trace run.json && grep -c traceEvents run.json", 0, "\n1\n"},
        {"aiesim " GOOD " --trace run.vcd && cat run.vcd", 0, "$enddefinitions"},
        {"mkdir cut; echo old >cut/t.json; (ulimit -f 1; aiesim " GOOD " --trace cut/t.json)", 2,
         "cannot write"},
        {"echo cut/* $(cat cut/t.json)", 0, "cut/t.json old"},
        {"aiesim compile scenarios/out-of-bds.ini -o never.bin; ls never.bin", 2, "No such file"},
        {"ln -s real.bin link.bin; : >real.bin; aiesim compile " GOOD
         " -o link.bin; test -s real.bin",
         0, ""},
        {"aiesim compile " GOOD " -o /dev/stdout | cmp - real.bin", 0, ""});
}

SCRATCH_TEST(compiled_instructions_run_like_their_source)
{
    CHECK_EXAMPLES(
        {"aiesim compile " GOOD, 0, "-o FILE writes them"},
        {"aiesim compile " GOOD " -o insts.bin --json", 0, "\"output\": \"insts.bin\""},
        {"aiesim insts.bin " GOOD, 0, "design.mlir, insts.bin on npu2_1col\n"},
        {"aiesim compile insts.bin " GOOD, 2, "compiled already"},
        {"{ printf '[design]\\nmlir = " GOOD
         "\\n[sequence]\\n'; aiesim dump insts.bin; } >steps.ini;"
         "aiesim compile steps.ini -o again.bin && cmp insts.bin again.bin && aiesim steps.ini",
         0, "ran the steps of steps.ini"},
        {"mkdir -p cache/entry; cp " GOOD " cache/entry/aie.mlir; cp insts.bin cache/entry;"
         "NPU_CACHE_HOME=cache aiesim --latest",
         0, "cache/entry/insts.bin"});
}

SCRATCH_TEST(polls_are_settled_by_simulation)
{
    CHECK_EXAMPLES(
        {"aiesim scenarios/needless-polls.ini", 0, "needs 0 of the 4 polls"},
        {"aiesim scenarios/queue-polls.ini", 0, "is needed"},
        {"aiesim compile scenarios/needless-polls.ini --minimal-polls --json", 0,
         "\"polls\": 0, \"polls_dropped\": 4"},
        {"aiesim compile scenarios/queue-polls.ini --minimal-polls --json", 0,
         "\"polls\": 2, \"polls_dropped\": 1"},
        {"aiesim compile scenarios/poll-hangs.ini --minimal-polls --allocator upstream", 0,
         "polls are kept"},
        {"aiesim compile scenarios/poll-hangs.ini --allocator upstream", 0, "instructions"},
        {"aiesim compile scenarios/poll-hangs.ini --allocator safe", 2, "would hang the design"},
        {"aiesim compile scenarios/queue-polls.ini --allocator safe", 0, "instructions"},
        {"aiesim scenarios/early-free.ini", 0, "task second is freed here"},
        {"aiesim scenarios/early-free.ini", 0, "race: 1 error; every"},
        {"sed '/^  await/a free input' scenarios/needless-polls.ini | aiesim - --nominal | grep "
         "warning",
         0, "warning"},
        {"sed '/^  await/a free input' scenarios/needless-polls.ini | aiesim -", 0,
         "ok: every timing"});
}

SCRATCH_TEST(mends_are_offered_only_once_they_pass)
{
    CHECK_EXAMPLES(
        {"aiesim " HUNG " | grep hint", 0, "give @rows a depth of 4"},
        {"aiesim " HUNG " --set depths.rows=3", 1, "deadlock"},
        {"aiesim " HUNG " --no-mends | grep -c 'a run with\\|^fault'", 0, "1\n"},
        {"sed '/dma_bd(%numbers/s/len = 1024/len = 300/' " GOOD " | aiesim -", 1,
         "a length of 1024:"},
        {"aiesim " HUNG " --allow deadlock@design.mlir:8 | tail -1", 0, "ok:"},
        {"aiesim " HUNG " --allow deadlock@design.mlir:58 | tail -1", 0, "ok:"},
        {"sed '/dma_memcpy_nd(%from/d' scenarios/lock-starts-empty/design.mlir | aiesim - | grep "
         "-c 'give @room'",
         1, "0"});
}

SCRATCH_TEST(init_writes_a_scenario_that_runs)
{
    CHECK_EXAMPLES({"aiesim init " HUNG, 0, "accumulate = 1000\nsubtract = 1000\n"},
                   {"aiesim init " HUNG " --json", 0, "[arg1]"},
                   {"mkdir 'a b'; cp " GOOD
                    " 'a b/x #1.mlir'; aiesim init 'a b/x #1.mlir' -o 'a b/s.ini'; cat 'a b/s.ini'",
                    0, "mlir = \"x #1.mlir\""},
                   {"aiesim 'a b/s.ini'", 0, "ok: "},
                   {"aiesim init " GOOD " -o 'a b/s.ini'", 2, "will not be overwritten"},
                   {"aiesim init " HUNG " -o 'a b/t.ini' && aiesim 'a b/t.ini'", 1, "deadlock"});
}
