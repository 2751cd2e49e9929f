/* [setup] and [sequence]: the Program that they make, and what is refused. */
#include "driver/job.h"
#include "model/bd.h"
#include "tests/support/job.h"
#include "tests/support/npu.h"
#include "tests/support/test.h"

static bool open_text(struct job *job, const char *text)
{
    job_init(job);
    return job_open_text(job, "s.ini", text);
}

static const struct insn *nth(const struct job *job, enum opcode op, unsigned index)
{
    VEC_FOR (insn, job->program.sequence)
        if (insn->op == op && index-- == 0)
            return insn;
    return NULL;
}

TEST(loops_unroll_and_offsets_advance)
{
    struct job job;
    assert_true(
        open_text(&job, "[sequence]\nloop 2\nloop 3\n"
                        "Configure T shim 1,0 MM2S 1 arg=2 offset=8 offset_step=64 length=4 token\n"
                        "start t\nawait T\nend\nend\n"));
    assert_int_equal(nth(&job, OP_PATCH, 5)->patch.offset, 8 + 5 * 64);
    assert_int_equal(nth(&job, OP_SYNC, 5)->origin->line, 6);
    assert_null(nth(&job, OP_SYNC, 6));
    assert_int_equal(job.program.args.count, 3);
    assert_int_equal(job.program.far_ends.count, 1);
    assert_int_equal(job.program.far_ends.items[0].channel,
                     channel_actor((struct tile){1, 0}, MM2S, 1));
    job_free(&job);
}

TEST(then_chains_bds)
{
    struct job job;
    assert_true(open_text(&job,
                          "[sequence]\n"
                          "configure t shim 0,0 S2MM 0 length=4 then length=8 id=9\nstart t\n"));
    const uint32_t *head = nth(&job, OP_BLOCK_WRITE, 0)->block.words;
    const uint32_t *tail = nth(&job, OP_BLOCK_WRITE, 1)->block.words;
    assert_int_equal(bd_get(SHIM_SPEC, head, BD_USE_NEXT), 1);
    assert_int_equal(bd_get(SHIM_SPEC, head, BD_NEXT), 9);
    assert_int_equal(bd_get(SHIM_SPEC, tail, BD_LENGTH), 8);
    assert_int_equal(bd_get(SHIM_SPEC, tail, BD_USE_NEXT), 0);
    job_free(&job);
}

TEST(raw_pushes_get_no_polls_and_routed_shims_no_far_end)
{
    struct job job;
    assert_true(open_text(&job, "[setup]\nmux shim 0,0 mm2s1=1\n"
                                "flow shim 0,0 MM2S 0 -> mem 0,1 S2MM 0 packet=3 keep_header\n"
                                "[sequence]\nloop 9\npush shim 0,0 MM2S 0 bd=0\nend\n"
                                "push shim 0,0 MM2S 1 bd=0\n"));
    assert_int_equal(job.program.sequence.count, 10);
    assert_int_equal(job.program.far_ends.count, 0);
    const struct direct_flow *flow =
        &job.program.boot->flows.items[job.program.boot->flows.count - 1];
    assert_true(flow->is_packet && flow->keeps_header);
    assert_int_equal(flow->packet_id, 3);
    job_free(&job);
}

#define TASK "[sequence]\nconfigure t shim 0,0 MM2S 0 length=4 "
#define STEP "\n[sequence]\npush shim 0,0 MM2S 0 bd=0\n"
#define FLOW "flow shim 0,0 MM2S 0 -> mem 0,1 S2MM 0"

TEST(mistakes_are_refused_at_their_line)
{
    static const struct {
        const char *text, *message;
        uint32_t line;
    } cases[] = {
        {"[sequence]\nconfigure shim 0,0", "expected a channel", 2},
        {TASK "repeat=-1", "expected repeat=N", 2},
        {TASK "offset=2", "multiple of 4", 2},
        {TASK "next=1", "'then'", 2},
        {TASK "lenght=1", "lenght", 2},
        {"[sequence]\nconfigure t mem 0,1 MM2S 0 arg=0", "only a shim", 2},
        {TASK "\nstart u", "the choices are t", 3},
        {TASK "\nawait u", "no task named 'u'", 3},
        {TASK "\nfree u", "no task named 'u'", 3},
        {TASK "\nstrat t", "strat", 3},
        {"[sequence]\nloop 0\nend", "at least 1", 2},
        {"[sequence]\nloop 2", "no 'end'", 2},
        {"[sequence]\nend", "closes a 'loop'", 2},
        {"[sequence]\nloop 999999999999\nend", "unrolls to over", 3},
        {"[sequence]\nloop 1\nloop 1\nloop 1\nloop 1\nloop 1\nloop 1\nloop 1\nloop 1\nloop 1",
         "nest", 10},
        {"[sequence]\n" FLOW, "belongs in [setup]", 2},
        {"[sequence]\npatch shim 0,0 0 arg=5000", "at most 1024", 2},
        {"[design]\ndevice = npu3" STEP, "not an NPU", 2},
        {"[design]\ndevice = npu1\n[sequence]\nsync shim 5,0 MM2S 0", "npu1 has no tile 5,0", 4},
        {"[setup]\nsync shim 0,0 MM2S 0" STEP, "belongs in [sequence]", 2},
        {"[setup]\ntokens 0" STEP, "expected a tile", 2},
        {"[setup]\nflow shim 0,0 MM2S 0 mem 0,1 S2MM 0" STEP, "expected ->", 2},
        {"[setup]\nflow shim 0,0 S2MM 0 -> mem 0,1 S2MM 0" STEP, "from an MM2S", 2},
        {"[setup]\n" FLOW " packet=32" STEP, "0 to 31", 2},
        {"[setup]\n" FLOW "\n" FLOW STEP, "already fed at line 2", 3},
        {"[setup]\n" FLOW "\n[shim 0,0 MM2S 0]" STEP, "cannot have a far end", 3},
        {"[shim 0,0 MM2S 0]\nafter = shim 1,0 S2MM 0" STEP, "no far end to wait for", 1},
        {"[shim 0,0 MM2S 0]\nahead = 1" STEP, "needs 'after'", 1},
        {"[design]\ndevice = npu1\n[shim 7,0 MM2S 0]" STEP, "npu1 has no shim 7,0", 3},
        {"[depths]\nin = 2" STEP, "needs MLIR", 2},
        {"[arg3]\nsize = 4" STEP, "no argument 3", 2},
        {"[arg0]\nsave = x\n" TASK, "set arg0.size", 2},
        {"[arg0]\nsize = 1e10\ninit = iota\n" TASK, "data is simulated for up to", 2},
        {"[design]\nmlir = scenarios/add-one/design.mlir\n" TASK, "stands alone", 4},
        {"[design]\nmlir = scenarios/add-one/design.mlir\n[setup]\n" FLOW, "stands alone", 4},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct job job;
        if (open_text(&job, cases[i].text))
            fail_msg("accepted:\n%s", cases[i].text);
        const struct finding *error = job.findings.list.items[job.findings.list.count - 1];
        assert_contains(error->message, cases[i].message);
        assert_int_equal(error->origin->line, cases[i].line);
        job_free(&job);
    }
}
