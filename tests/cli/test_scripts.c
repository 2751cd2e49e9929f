/* aiesim design.py, with a Python that gives set answers. Conformance has the real IRON. */
#include "tests/support/command.h"
#include "tests/support/test.h"

#include <glib/gstdio.h>

/* Each of the script's arguments names a scenario whose design it makes, or how it stops. */
static const char python[] =
    "#!/usr/bin/env python3\n"
    "import json, sys\n"
    "words = sys.argv[4:]\n"
    "stop = {'message': 'Oops', 'file': 'd.py', 'line': 2, 'lacks_results': '-late' in words,\n"
    "        'is_check': '-check' in words}\n"
    "json.dump({'designs': [open(f'scenarios/{w}/design.mlir').read() for w in words\n"
    "                       if w[0] != '-'],\n"
    "           'stop': stop if '-late' in words or '-early' in words else None}, sys.stdout)\n";

#define AIESIM "export AIESIM_PYTHON=./python; aiesim "

SCRATCH_TEST(each_design_of_a_script_is_judged)
{
    put_file("python", python);
    put_file("d.py", "first()\nsecond()\n");
    assert_int_equal(g_chmod("python", 0700), 0);
    CHECK_EXAMPLES(
        {AIESIM "d.py -- add-one", 0, "ran d.py (MLIR) on"},
        {AIESIM "d.py -- add-one iron-hang gemm", 1, "fault: the worst of 3 designs"},
        {AIESIM "d.py --json -- add-one iron-hang", 1, "\"designs\": [{\"verdict\": \"ok\""},
        {AIESIM "d.py -- add-one -late", 0, "d.py:2: warning: the script stops here"},
        {AIESIM "d.py --deny warnings -- add-one -late -check", 0,
         "assumed: d.py makes no design after line 2"},
        {AIESIM "d.py -- add-one -early", 2, "the script fails: Oops\n    2 | second()"},
        {AIESIM "d.py --strict -- early-parameter", 4, "run.races=true -- early-parameter\n"},
        {AIESIM "d.py", 2, "makes no design"}, {AIESIM "none.py", 2, "cannot read none.py"},
        {AIESIM "d.py --trace t.json -- add-one gemm", 2, "each would write t.json"},
        {AIESIM "compile d.py -o i.bin -- add-one; test -s i.bin", 0, ""},
        {AIESIM "compile d.py -o i.bin -- add-one gemm", 2, "this command takes one"},
        {AIESIM "init d.py -o s.ini -- gemm && aiesim d.py s.ini -- gemm", 0, "ok: "},
        {AIESIM "d.py -n 4", 2, "own arguments go after --"},
        {AIESIM "compile d.py -o d.py -- add-one", 2, "is an input"},
        {"AIESIM_PYTHON=./none aiesim d.py", 2, "cannot run the script with ./none"},
        {"mkdir aie; echo 'raise ImportError(\"no IRON\")' >aie/__init__.py; "
         "PYTHONPATH=. AIESIM_PYTHON= aiesim d.py",
         2, "ImportError: no IRON\n  hint: activate IRON's environment"});
}

/* Line 3 of the script is said to have made each op that `sed` finds. */
#define LOCATED(pattern, edit)    \
    "sed -E '" edit "; /" pattern \
    "/s/$/ loc(\"d.py\":3:0)/' scenarios/add-one/design.mlir >d.mlir; aiesim d.mlir"
#define NO_WAIT "/dma_await_task/d; s/ .issue_token = true./ /"
#define TASKS "^      } *$|dma_bd|dma_start"

SCRATCH_TEST(a_hint_is_in_the_words_of_the_source)
{
    CHECK_EXAMPLES({LOCATED("none", NO_WAIT), 1, "hint: let it issue a token, and wait for it"},
                   {LOCATED(TASKS, NO_WAIT), 1, "issue_token=True, and call dma_await_task on it"},
                   {LOCATED(TASKS, NO_WAIT "; s/aie.tile.0, 2./aie.logical_tile<CoreTile>(?, ?)/"),
                    1, "hint: give it wait=True"},
                   {LOCATED(TASKS "|dma_await", "s/ .issue_token = true./ /"), 2,
                    "the task of line 3 cannot be awaited"});
}
