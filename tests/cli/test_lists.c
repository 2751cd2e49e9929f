/* Lists of dispatches, and a scenario's probes. */
#include "tests/support/command.h"
#include "tests/support/test.h"

#define LAYER "aiesim scenarios/layer/design.mlir "
#define COMPILE                                                                    \
    "for s in load add; do aiesim compile scenarios/layer/design.mlir --sequence " \
    "$s -o $s.bin; done; "

SCRATCH_TEST(each_dispatch_meets_what_the_one_before_leaves)
{
    CHECK_EXAMPLES(
        {LAYER "--sequence load,add,add", 0, "(proved); each of the 3 dispatches works"},
        {LAYER "--sequence add,load", 1, "deadlock: in dispatch 1 (@add)"},
        {LAYER "--sequence load,add,load,add", 1, "@bias is sent 2 objects, and 1 is taken"},
        {LAYER "--sequence load,add,load", 0, "warning: unfinished: in dispatch 3 (@load)"},
        {LAYER "--sequence load,add --dispatches 2", 1, "in dispatch 4 (@add)"},
        {LAYER "--sequence load,add --dispatches 9 --lose-state 1", 0, "any number of dispatches"},
        {LAYER "--sequence load,add,add --lose-state 3", 1, "lost its state before dispatch 3"},
        {"aiesim scenarios/layer --set 'arg2.expect=iota 7'", 1, "in dispatch 2 (@add), arg2 (y)"},
        {"aiesim scenarios/core-ends/design.mlir --dispatches 3 --lose-state all", 0, "ok: "},
        {"aiesim scenarios/core-ends/design.mlir --sequence main,main", 1,
         "for dispatch 2 (@main), this loop"});
}

SCRATCH_TEST(files_of_instructions_run_in_the_order_given)
{
    CHECK_EXAMPLES({COMPILE LAYER "load.bin add.bin add.bin --sequence load,add,add", 0,
                    "3: add.bin with arg3"},
                   {LAYER "add.bin load.bin --sequence add,load", 1, "in dispatch 1 (add.bin)"},
                   {LAYER "load.bin add.bin --sequence add,load", 1, "mismatch"},
                   {LAYER "load.bin add.bin", 2, "which of @load, @add each file"},
                   {LAYER "add.bin --sequence load,add", 2, "2 sequences are named for 1 stream"},
                   {"aiesim load.bin add.bin", 0, "(partial)"},
                   {"aiesim load.bin add.bin --lose-state 2", 2, "needs the configuration"});
}

/* Each device keeps a vector in its mem tile, and gives it back on demand. */
#define KEEPER(name)                                                                               \
    "aie.device(npu2) @" name " { %s = aie.tile(0, 0) %m = aie.tile(0, 1)\n"                       \
    "%kept = aie.buffer(%m) {address = 0 : i32} : !m\n"                                            \
    "aie.flow(%s, DMA : 0, %m, DMA : 0) aie.flow(%m, DMA : 0, %s, DMA : 0)\n"                      \
    "aie.runtime_sequence @put(%x : !m) {\n"                                                       \
    "%a = aiex.dma_configure_task(%s, MM2S, 0) { aie.dma_bd(%x : !m) aie.end }\n"                  \
    "%b = aiex.dma_configure_task(%m, S2MM, 0) { aie.dma_bd(%kept : !m) aie.end } {issue_token}\n" \
    "aiex.dma_start_task(%a) aiex.dma_start_task(%b) aiex.dma_await_task(%b) }\n"                  \
    "aie.runtime_sequence @get(%y : !m) {\n"                                                       \
    "%a = aiex.dma_configure_task(%m, MM2S, 0) { aie.dma_bd(%kept : !m) aie.end }\n"               \
    "%b = aiex.dma_configure_task(%s, S2MM, 0) { aie.dma_bd(%y : !m) aie.end } {issue_token}\n"    \
    "aiex.dma_start_task(%a) aiex.dma_start_task(%b) aiex.dma_await_task(%b) } }\n"
#define KEEP "aiesim keep.mlir "
#define DATA " --set arg0.init=iota --set arg1.expect=iota"

SCRATCH_TEST(memories_outlast_another_configuration_but_not_a_loss)
{
    put_file("keep.mlir", "!m = memref<16xi32>\n" KEEPER("a") KEEPER("b"));
    CHECK_EXAMPLES(
        {KEEP "--sequence a:put,a:get" DATA, 0, "ok: "},
        {KEEP "--sequence a:put,b:get" DATA, 0, "between two configurations"},
        {KEEP "--sequence a:put,a:get --lose-state 2", 1, "in dispatch 2 (@a:get)"},
        {KEEP "--sequence a:put,a:get --lose-state 2 --nominal" DATA, 3, "cannot be checked"});
}

SCRATCH_TEST(each_dispatch_has_its_own_parameters_and_scalars)
{
    put_file("d.mlir",
             "!m = memref<4xi32> aiex.scratchpad_parameter @n : i32 aie.device(npu2) {\n"
             "%shim = aie.tile(0, 0) aie.flow(%shim, DMA : 0, %shim, DMA : 0)\n"
             "aie.runtime_sequence @s(%from : !m, %to : memref<12xi32>, %words : i32) {\n"
             "%out = aiex.dma_configure_task(%shim, MM2S, 0) { aie.dma_bd(%from : !m) aie.end }\n"
             "%in = aiex.dma_configure_task(%shim, S2MM, 0) {\n"
             "aie.dma_bd(%to : memref<12xi32> offset = 0 len = %words) aie.end } {issue_token}\n"
             "aiex.dma_start_task(%in) aiex.dma_start_task(%out) {repeat_parameter = @n}\n"
             "aiex.dma_await_task(%in) } }");
#define TWICE "aiesim d.mlir --sequence s,s --set arg2.value=12 "
    CHECK_EXAMPLES({TWICE "--set arg5.value=8 --set scratchpad.n=2,1", 0, "ok: "},
                   {TWICE "--set arg5.value=12 --set scratchpad.n=2", 0, "ok: "},
                   {TWICE "--set arg5.value=12 --set scratchpad.n=2,1", 1, "dispatch 2 (@s)"},
                   {TWICE "--set scratchpad.n=2", 2, "--set arg5.value=N"},
                   {TWICE "--set arg5.value=8 --set arg6.value=8", 2, "6 arguments in all"},
                   {TWICE "--set arg5.value=8 --set scratchpad.n=1,2,3", 2, "3 values for 2"});
}

SCRATCH_TEST(a_list_that_cannot_be_run_is_refused)
{
    CHECK_EXAMPLES(
        {LAYER "--sequence load,ad", 2, "there is no sequence @ad"},
        {LAYER "--sequence ,", 2, "names no sequence"},
        {LAYER "--sequence load,add --lose-state 3", 2, "from 1 to 2, not '3'"},
        {LAYER "--sequence load,add --set arg2.same_as=arg1", 2, "earlier dispatch, arg0 to arg0"},
        {LAYER "--sequence $(yes add | head -128 | paste -sd,)", 2, "255 host buffers"},
        {LAYER "--sequence $(yes add | head -257 | paste -sd,)", 2, "256 dispatches"},
        {"aiesim scenarios/layer --set arg3.init=iota", 2, "no init of its own"},
        {"aiesim compile scenarios/layer/design.mlir --sequence load,add", 2, "one sequence"});
}

SCRATCH_TEST(a_list_of_one_sequence_is_judged_as_its_repeats_are)
{
    g_auto(ran) run = run_shell(
        "judge() { aiesim \"$@\" --no-mends --json | grep -o '\"\\(verdict\\|coverage\\)\": "
        "\"[a-z]*'; }; "
        "for d in scenarios/*/design.mlir; do r=$(judge $d --dispatches 3); "
        "for more in '' '--set run.every_step=true'; do "
        "[ \"${r:-none}\" = \"$(judge $d --sequence :,:,: $more)\" ] && echo -n . || echo $d; "
        "done; done");
    assert_true(strlen(run.out) > 20);
    assert_string_equal(run.out + strspn(run.out, "."), "");
}

#define PROBED(steps, words)                                                           \
    "printf '[shim 0,0 MM2S 0]\\ndelay = 9000\\n[sequence]\\nbd shim 0,0 0 length=64 " \
    "release_lock=2 release_value=1\\npatch shim 0,0 0 arg=0\\n"                       \
    "push shim 0,0 MM2S 0 bd=0\\npush shim 0,0 MM2S 0 bd=0\\n" steps "\\n' >p.ini; aiesim " words

SCRATCH_TEST(probes_see_the_array_at_their_time)
{
    CHECK_EXAMPLES(
        {PROBED("assert-lock shim 0,0 2 value=0\\ndelay cycles=50000\\n"
                "assert-queue shim 0,0 MM2S 0 tasks=0\\nassert-lock shim 0,0 2 value=2",
                "p.ini --dispatches 1"),
         0, "assertions have to hold only at the nominal timing"},
        {PROBED("assert-queue shim 0,0 MM2S 0 tasks=3", "p.ini"), 1, "p.ini:8:1: error: assertion"},
        {PROBED("assert-overflow shim 0,0 MM2S 0 flag=1", "p.ini"), 1,
         "the overflow flag of shim 0,0 MM2S 0 is 0 here, and not 1"},
        {PROBED("assert-queue shim 0,0 MM2S 0", "p.ini"), 2, "expected tasks"},
        {PROBED("assert-lock shim 7,0 0 value=0", "p.ini --device npu1"), 2, "has no tile 7,0"},
        {PROBED("delay cycles=5", "compile p.ini"), 2, "no instruction for 'delay'"});
}
