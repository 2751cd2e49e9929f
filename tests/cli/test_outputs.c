/* No output replaces an input, and nothing is left half done. */
#include "driver/output.h"
#include "tests/support/command.h"
#include "tests/support/test.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define GOOD "scenarios/add-one/design.mlir"
#define KEPT "is an input, and will not be overwritten"

SCRATCH_TEST(no_output_replaces_what_the_run_reads)
{
    CHECK_EXAMPLES(
        {"aiesim " GOOD " --set arg0.init=iota --set arg1.save=sums.bin && cp sums.bin kept && "
         "ln -s sums.bin soft.json && ln sums.bin hard && mkdir b && cp " GOOD " b/aie.mlir && "
         "cp " GOOD " b/input_physical.mlir && cp " GOOD " a.png",
         0, "ok: "},
        {"aiesim " GOOD " --set 'arg1.expect=file sums.bin' --set arg1.save=sums.bin", 2, KEPT},
        {"aiesim " GOOD " --set 'arg0.init=file sums.bin' --set arg1.save=b/../hard", 2, KEPT},
        {"aiesim " GOOD " --set 'arg0.init=file hard' --trace soft.json", 2, KEPT},
        {"aiesim compile " GOOD " --set 'arg0.init=file soft.json' -o sums.bin", 2, KEPT},
        {"aiesim compile b -o b/aie.mlir", 2, KEPT}, {"aiesim compile - -o a.png <a.png", 2, KEPT},
        {"aiesim compile a.png -o - >>a.png", 2, KEPT},
        {"aiesim " GOOD " --set arg0.save=new --set arg1.save=b/../new", 2, "two outputs"},
        {"cmp sums.bin kept && cmp a.png " GOOD " && cmp b/aie.mlir " GOOD " && test ! -e new", 0,
         ""});
}

SCRATCH_TEST(nor_does_one_replace_what_an_input_names)
{
    put_file("p.ini", "[sequence]\nnothing\n");
    put_file("s.py", "kept\n");
    put_file("x_meta.json", "{}");
    CHECK_EXAMPLES({"mkdir d && mv s.py d && sed 's|aie.tile(0, 2)|& loc(\"s.py\":1:0)|' " GOOD
                    " >d/a.mlir; "
                    "aiesim compile d/a.mlir -o d/s.py",
                    2, KEPT},
                   {"aiesim d/a.mlir --set arg1.save=d/../d/s.py", 2, KEPT},
                   {"aiesim compile p.ini -o x.bin; aiesim x.bin --trace x_meta.json", 2, KEPT},
                   {"cat d/s.py x_meta.json", 0, "kept\n{}"});
}

SCRATCH_TEST(the_runs_of_a_sweep_do_not_write_one_file)
{
#define SWEEP "aiesim " GOOD " --set arg0.init=iota --sweep depths.in="
    CHECK_EXAMPLES({SWEEP "1,2 --set arg1.save=out", 2, "makes 2 runs, and each would write out"},
                   {SWEEP "1,2 --trace t.vcd", 2, "each would write t.vcd"},
                   {"test ! -e out && test ! -e t.vcd", 0, ""},
                   {SWEEP "2 --set arg1.save=out && test -s out", 0, "ok"});
}

SCRATCH_TEST(a_dash_is_standard_output)
{
    CHECK_EXAMPLES(
        {"aiesim compile " GOOD " -o file && aiesim compile " GOOD " -o - | cmp - file", 0, ""},
        {"aiesim init " GOOD " -o -", 0, "[design]"},
        {"aiesim compile " GOOD " -o - --json", 2, "cannot share standard output"},
        {"aiesim compile " GOOD " -o - >/dev/full", 2, "cannot write the output"},
        {"aiesim " GOOD " --set arg1.save=-", 2, "carries the report"}, {"test ! -e ./-", 0, ""});
}

static void write_with_interrupt(FILE *out, const void *context)
{
    fputs("first ", out);
    raise(*(const int *)context);
    fputs("second", out);
}

SCRATCH_TEST(an_interrupt_leaves_no_draft)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        pid_t child = fork();
        if (child == 0) {
            signal(signals[i], SIG_DFL);
            write_output_with("out", write_with_interrupt, &signals[i], NULL, NULL);
            _exit(0);
        }
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == signals[i]);
        g_auto(ran) left = run_shell("ls out* && cat out && rm out");
        assert_string_equal(left.out, "out\nfirst second");
    }
}

SCRATCH_TEST(an_input_that_asks_for_absurd_memory_does_not_get_it)
{
    put_file("tokens.ini", "[sequence]\nbd shim 0,0 0 length=1\npatch shim 0,0 0 arg=0\nloop 1000\n"
                           "push shim 0,0 MM2S 0 bd=0 token\npoll shim 0,0 MM2S 0 idle\nend\n"
                           "sync shim 0,0 MM2S 0\n");
    CHECK_EXAMPLES(
        {"aiesim tokens.ini --nominal --dispatches 100000 --set run.max_mib=8", 3,
         "more than 8 MiB of memory"},
        {"(echo '[sequence]'; for i in $(seq 0 99); do echo patch shim 0,0 0 arg=$i; done; "
         "for i in $(seq 0 99); do printf '[arg%s]\\nsize=268435456\\ninit=iota\\n' $i; done) "
         ">big.ini; aiesim big.ini",
         2, "up to 1024 MiB in all"});
}

SCRATCH_TEST(lack_of_memory_has_a_report)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); /* it cannot start under a limit on address space */
#endif
#define GREEDY "ulimit -v 100000; aiesim " GOOD " --set arg0.size=200000000 --set arg0.init=iota"
    CHECK_EXAMPLES({GREEDY, 3, "aiesim: undecided: limit: out of memory"});
    g_auto(ran) run = run_shell(GREEDY " --json"), usual = run_shell("aiesim absent.mlir --json");
    assert_int_equal(run.status, 3);
    assert_string_equal(json_text_at(run.json, "verdict"), "undecided");
    const char *key;
    json_t *value;
    json_object_foreach (json_at(usual.json, "findings.0"), key, value)
        assert_non_null(json_object_get(json_at(run.json, "findings.0"), key));
}

SCRATCH_TEST(an_array_has_the_type_of_its_argument)
{
#define SAVE(type) \
    "aiesim " GOOD " --set arg0.init=iota --set arg0.type=" type " --set arg0.save=" type ".npy"
#define GIVE(type) "aiesim " GOOD " --set 'arg0.init=file " type ".npy'"
    CHECK_EXAMPLES(
        {SAVE("f32") " && " SAVE("u32") " && " SAVE("i16") " && " SAVE("f16"), 0, "ok: "},
        {GIVE("f32"), 2, "is float32 (1024 elements of <f4), but argument 0 is i32"},
        {GIVE("i16"), 2, "is int16"},
        {"aiesim " GOOD " --set 'arg1.expect=file f32.npy'", 2, "argument 1 is i32"},
        {GIVE("u32") " --set 'arg1.expect=iota 1'", 0, "ok: "},
        {GIVE("f32") " --set arg0.type=f32", 0, "ok: "},
        {GIVE("i16") " --set arg0.type=bf16", 0, "ok: "},
        {GIVE("f16") " --set arg0.type=bf16", 2, "argument 0 is bf16"},
        {GIVE("u32") " --set arg0.type=f32", 2, "is uint32"},
        {"aiesim compile " GOOD " -o insts.bin && aiesim insts.bin --set 'arg0.init=file f32.npy'",
         0, "ok: "});
}
