/* aiesim fuzz, as a user meets it. */
#include "tests/support/command.h"
#include "tests/support/test.h"

#define OUR_COMPILER "\"$AIESIM compile {mlir} -o {insts}"

static json_int_t count_at(json_t *root, const char *path)
{
    assert_true(json_is_integer(json_at(root, path)));
    return json_integer_value(json_at(root, path));
}

SCRATCH_TEST(the_safe_allocator_survives_a_short_campaign)
{
    g_auto(ran) run = run_shell("aiesim fuzz --seed 7 --cases 3000 --json");
    assert_int_equal(run.status, 0);
    assert_int_equal(count_at(run.json, "cases"), 3000);
    assert_int_equal(json_array_size(json_at(run.json, "finds")), 0);
    assert_true(count_at(run.json, "outcomes.passed") > 2400);
    assert_int_equal(count_at(run.json, "outcomes.undecided"), 0);
    assert_true(count_at(run.json, "hangs_confirmed") > 0);
    assert_in_range(count_at(run.json, "needless_polls"), 1, count_at(run.json, "polls") - 1);
    const char *situation;
    json_t *cases;
    json_object_foreach (json_at(run.json, "situations"), situation, cases)
        if (!json_integer_value(cases))
            fail_msg("no case had %s", situation);
    assert_false(g_file_test("fuzz-finds", G_FILE_TEST_EXISTS));
}

static void check_replays(json_t *report)
{
    size_t i;
    json_t *find;
    assert_true(json_array_size(json_at(report, "finds")) > 0);
    json_array_foreach (json_at(report, "finds"), i, find) {
        if (g_str_equal(json_text_at(find, "kind"), "mismatch")) /* only the case shows it */
            continue;
        g_auto(ran) replay =
            run_shell("aiesim --json '%s'/scenario.ini", json_text_at(find, "path"));
        g_autofree char *error = g_strdup_printf("\"kind\": \"%s\", \"severity\": \"error\"",
                                                 json_text_at(find, "kind"));
        assert_contains(replay.out, error);
    }
}

SCRATCH_TEST(upstream_finds_are_small_and_replay)
{
    static const char *const causes[] = {"bd-reuse_copy", "bd-reuse_twin-tile",
                                         "bd-reuse_second-dispatch", "bd-reuse_skipped-load"};
    g_auto(ran) run =
        run_shell("aiesim fuzz --allocator upstream --cases 1500 --json --out 'my finds'");
    assert_int_equal(run.status, 1);
    size_t small = 0, i;
    json_t *find;
    json_array_foreach (json_at(run.json, "finds"), i, find)
        for (size_t cause = 0; cause < G_N_ELEMENTS(causes); cause++)
            small += g_str_has_suffix(json_text_at(find, "path"), causes[cause]) &&
                     count_at(find, "ops") <= 12;
    assert_int_equal(small, G_N_ELEMENTS(causes));
    check_replays(run.json);
}

SCRATCH_TEST(results_do_not_depend_on_jobs)
{
    g_auto(ran) one = run_shell(
        "aiesim fuzz --allocator upstream --cases 300 --json --jobs 1; mv fuzz-finds one");
    g_auto(ran) five = run_shell(
        "aiesim fuzz --allocator upstream --cases 300 --json --jobs 5; diff -r one fuzz-finds >&2");
    assert_int_equal(five.status, 0);
    json_object_del(one.json, "seconds");
    json_object_del(five.json, "seconds");
    assert_true(json_array_size(json_at(one.json, "finds")) > 0);
    assert_true(json_equal(one.json, five.json));
}

SCRATCH_TEST(shards_add_up_to_the_campaign)
{
    static const char *const counts[] = {"cases", "transfers", "polls", "outcomes.refused"};
    g_auto(ran) whole = run_shell("aiesim fuzz --cases 200 --json");
    for (int first = 0; first <= 1; first++) {
        json_int_t sums[G_N_ELEMENTS(counts)] = {0};
        for (int shard = first; shard < first + 3; shard++) {
            g_auto(ran) part = run_shell("aiesim fuzz --cases 200 --json --shard %d/3", shard);
            for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
                sums[i] += count_at(part.json, counts[i]);
        }
        for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
            assert_int_equal(sums[i], count_at(whole.json, counts[i]));
    }
}

SCRATCH_TEST(an_interrupt_keeps_the_finds)
{
    g_auto(ran) run =
        run_shell("\"$AIESIM\" fuzz --allocator upstream --seconds 600 --json & "
                  "until [ -d fuzz-finds ]; do sleep 0.05; done; kill -INT $!; wait $!");
    assert_int_equal(run.status, 1);
    assert_true(json_array_size(json_at(run.json, "finds")) > 0);
    check_replays(run.json);
}

SCRATCH_TEST(another_compiler_is_judged_by_its_instructions)
{
    g_auto(ran) sound = run_shell("aiesim fuzz --cases 60 --json --compiler " OUR_COMPILER "\"");
    assert_int_equal(sound.status, 0);
    assert_true(count_at(sound.json, "outcomes.passed") > 40);
    g_auto(ran) unsound = run_shell(
        "aiesim fuzz --cases 16 --finds 1 --json --dialect 2026-08 --compiler " OUR_COMPILER
        " --allocator upstream\"");
    assert_int_equal(unsound.status, 1);
    check_replays(unsound.json);
    g_auto(ran) kept = run_shell("grep -q 'insts = insts.bin' '%s'/scenario.ini",
                                 json_text_at(unsound.json, "finds.0.path"));
    assert_int_equal(kept.status, 0);
}

SCRATCH_TEST(a_needless_refusal_is_one_find_and_then_avoided)
{
    put_file("picky.sh", "[ $1 != --version ] || { echo picky 1.2; exit; }\n"
                         "! grep -q npu1 $1 || { echo \"$1:2: error: no npu1 for $$\"; exit 1; }\n"
                         "exec \"$AIESIM\" compile $1 -o $2");
    g_auto(ran) run =
        run_shell("aiesim fuzz --cases 100 --json --compiler 'sh picky.sh {mlir} {insts}'");
    assert_int_equal(run.status, 1);
    assert_int_equal(json_array_size(json_at(run.json, "finds")), 1);
    assert_contains(json_text_at(run.json, "refusals.0.message"), "no npu1 for");
    assert_in_range(count_at(run.json, "refusals.0.cases"), 2, 35);
    CHECK_EXAMPLES({"cd fuzz-finds/compiler-refusal_npu1; cat report.md", 0,
                    "sh picky.sh design.mlir insts.bin"},
                   {"cat fuzz-finds/*/report.md", 0, "picky 1.2"},
                   {"cat fuzz-finds/*/report.md", 0, "aie.device(npu1_2col)"},
                   {"cat fuzz-finds/*/report.md", 0, "## Expected\n\nInstructions."},
                   {"cat fuzz-finds/*/report.md", 0, "\ndesign.mlir:2: error: no npu1"});
}

SCRATCH_TEST(a_compiler_that_moves_other_words_is_a_find)
{
    put_file("early.sh", "sed -i '/%input/s/offset = [0-9]*/offset = 0/' $1\n"
                         "exec \"$AIESIM\" compile $1 -o $2");
    CHECK_EXAMPLES(
        {"aiesim fuzz --cases 8 --finds 1 --compiler 'sh early.sh {mlir} {insts}'", 1,
         "fuzz-finds/"},
        {"cat fuzz-finds/*/report.md", 0, "should be word 1 of argument 0, but is word 0 of"});
}

SCRATCH_TEST(signals_leave_no_compiler_and_no_files)
{
    put_file("slow.sh",
             "[ $1 != --version ] || exit; echo $$ >pid.new; mv pid.new pid; exec sleep 600");
    CHECK_EXAMPLES(
        {"for signal in INT TERM HUP; do mkdir tmp; TMPDIR=tmp env --default-signal \"$AIESIM\" "
         "fuzz --jobs 1 "
         "--compiler-seconds 600 --compiler 'sh slow.sh {mlir} {insts}' & "
         "until [ -e pid ]; do sleep 0.01; done; kill -$signal $!; kill -$signal $!; wait $!; "
         "rmdir tmp && ! kill -0 $(cat pid) && rm pid || exit 9; done",
         0, "0 finds in 0 cases"});
}

SCRATCH_TEST(a_compiler_that_breaks_is_a_find)
{
    put_file("crash.sh", "echo last words; kill -SEGV $$");
    put_file("junk.sh", "echo junk >\"$2\"");
    CHECK_EXAMPLES(
        {"aiesim fuzz --cases 1 --compiler 'sh crash.sh {mlir} {insts}'", 1,
         "compiler-crash in 0 ops"},
        {"cat fuzz-finds/compiler-crash/compiler.log", 0, "last words"},
        {"aiesim fuzz --cases 1 --compiler 'sh junk.sh {mlir} {insts}'", 1, "compiler-output"},
        {"aiesim fuzz --cases 1 --compiler 'true {mlir} {insts}; touch by-a-shell'", 1,
         "compiler-output"},
        {"ls by-a-shell", 2, "No such file"},
        {"aiesim fuzz --cases 1 --compiler-seconds 0.02 --compiler 'tail -F {mlir} {insts}'", 1,
         "compiler-timeout"},
        {"aiesim fuzz --cases 3 --compiler 'false {mlir} {insts}'", 3, "refused every case"});
}

SCRATCH_TEST(bad_usage_is_refused)
{
    CHECK_EXAMPLES(
        {"aiesim fuzz --help", 0, "--shard"}, {"aiesim fuzz --seconds 0.2", 0, "0 finds in"},
        {"aiesim fuzz design.mlir", 2, "makes its own inputs"},
        {"aiesim fuzz --cases 0", 2, "--cases takes a whole number"},
        {"aiesim fuzz --jobs many --json", 2, "\"verdict\": \"rejected\""},
        {"aiesim fuzz --seconds -1", 2, "above 0"}, {"aiesim fuzz --shard 4/3", 2, "I at most N"},
        {"aiesim fuzz --allocator best", 2, "upstream or safe"},
        {"aiesim fuzz --dialect 2019", 2, "2026-08"},
        {"touch taken; aiesim fuzz --out taken/finds", 2, "cannot be written"},
        {"mkdir full; touch full/bd-reuse_copy; aiesim fuzz --allocator upstream --out full", 2,
         "cannot make the folder"},
        {"aiesim fuzz --compiler-seconds 1", 2, "needs --compiler"},
        {"aiesim fuzz --compiler 'true {mlir}'", 2, "both files"},
        {"aiesim fuzz --compiler '\"true'", 2, "cannot be split"},
        {"aiesim fuzz --compiler 'no-such-tool {mlir} {insts}'", 2, "no program named"},
        {"aiesim fuzz --allocator safe --compiler 'true {mlir} {insts}'", 2, "give one"});
}
