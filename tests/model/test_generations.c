/* What every description must obey, and a generation that is added as data alone. */
#include "model/bd.h"
#include "model/stream.h"
#include "tests/model/made_up.h"
#include "tests/support/job.h"
#include "tests/support/test.h"

/* The linker takes this list in place of the product's. */
const struct generation *const generations[] = {&aie2, &aie2p, &made_up, NULL};

static bool is_power_of_two(uint32_t number)
{
    return __builtin_popcount(number) == 1;
}

static bool has_register(const struct tile_spec *tile, struct reg reg)
{
    struct reg found = reg_decode(tile, reg_offset(tile, reg));
    return memcmp(&found, &reg, sizeof reg) == 0;
}

static void check_bd_fields(const struct tile_spec *tile)
{
    uint32_t words[BD_WORDS] = {0};
    for (enum bd_field field = 0; field < BD_FIELD_COUNT; field++) {
        assert_in_range(tile->bd[field].word, 0, tile->bd_words - 1);
        assert_int_equal(bd_get(tile, words, field), 0); /* no two overlap */
        bd_set(tile, words, field, UINT32_MAX);
    }
    assert_true(bd_field_max(tile, BD_NEXT) >= tile->bds - 1U);
    assert_true(field_get(tile->queue_bd, UINT32_MAX) >= tile->bds - 1U);
    assert_int_equal(tile->queue_bd & (tile->queue_repeat | tile->queue_token), 0);
    assert_int_equal(field_get(tile->queue_repeat, UINT32_MAX), MAX_REPEAT);
    assert_int_equal(field_get(tile->lock_value, UINT32_MAX), LOCK_MAX);
}

static void check_tile(const struct tile_spec *tile)
{
    bool is_shim = tile->kind == TILE_SHIM;
    assert_in_range(tile->channels, 1, is_shim ? MAX_SHIM_CHANNELS : MAX_CHANNELS);
    assert_in_range(tile->bds, 1, is_shim ? MAX_SHIM_BDS : MAX_BDS);
    assert_in_range(tile->bd_words, 1, BD_WORDS);
    assert_in_range(tile->locks, 1, MAX_LOCKS);
    assert_in_range(tile->queue_depth, 1, MAX_QUEUE_DEPTH);
    assert_true(is_power_of_two(tile->queue_depth));
    assert_true(is_shim || is_power_of_two(tile->memory_bytes));
    check_bd_fields(tile);
    assert_true(
        has_register(tile, (struct reg){REG_BD, S2MM, tile->bds - 1U, tile->bd_words - 1U}));
    assert_true(has_register(tile, (struct reg){REG_QUEUE, MM2S, tile->channels - 1U, 0}));
    assert_true(has_register(tile, (struct reg){REG_LOCK, S2MM, tile->locks - 1U, 0}));
    for (enum port_side side = MASTER; side <= SLAVE; side++)
        for (enum bundle bundle = 0; bundle < BUNDLE_COUNT; bundle++) {
            struct port_range range = tile->ports->ranges[side][bundle];
            assert_in_range(range.first + range.count, 0, MAX_PORTS);
        }
}

TEST(every_description_keeps_within_what_the_code_assumes)
{
    FOR_EACH_GENERATION (generation) {
        const struct tile_spec *const *tiles = generation->tiles;
        for (enum tile_kind kind = 0; kind < TILE_KINDS; kind++) {
            assert_int_equal(tiles[kind]->kind, kind);
            check_tile(tiles[kind]);
        }
        assert_true(tiles[TILE_CORE]->memory_bytes <= tiles[TILE_MEM]->memory_bytes);
        /* The firmware patches one whole word and the low half of the next. */
        const struct bd_place *shim = tiles[TILE_SHIM]->bd;
        assert_int_equal(shim[BD_ADDRESS].mask, UINT32_MAX);
        assert_int_equal(shim[BD_ADDRESS_HIGH].mask, 0xFFFF);
        assert_int_equal(shim[BD_ADDRESS_HIGH].word, shim[BD_ADDRESS].word + 1);
        assert_ptr_equal(device_find(generation->name)->generation, generation);
        for (const struct device *npu = generation->devices; npu->is_npu; npu++) {
            assert_in_range(npu->columns, 1, NPU_MAX_COLUMNS);
            assert_in_range(npu->rows, npu->mem_rows + 2, NPU_MAX_ROWS);
            assert_int_equal(npu->rows, npu_of(generation)->rows);
            assert_int_equal(npu->mem_rows, npu_of(generation)->mem_rows);
        }
    }
}

enum { SIDE = 4, OBJECT = SIDE * SIDE, OBJECTS = 6, WORDS = OBJECTS * OBJECT };

/* Objects go up through the upper row of mem tiles, which transposes them. A core adds 1000, and
 * they come down through the lower row. One task sends each, so the queue fills. */
/* clang-format off */
#define FILL(n, offset) \
    "  %fill" #n " = aiex.dma_configure_task_for @in {\n" \
    "    aie.dma_bd(%words : !all offset = " #offset " len = 16) aie.end }\n" \
    "  aiex.dma_start_task(%fill" #n ")\n"
static const char design[] =
    "!object = memref<16xi32> !all = memref<96xi32>\n"
    "aie.device(npu9) {\n"
    "%shim = aie.tile(1, 0) %low = aie.tile(1, 1) %high = aie.tile(1, 2) %core = aie.tile(1, 3)\n"
    "aie.objectfifo @in(%shim, {%high}, 2 : i32) : !aie.objectfifo<!object>\n"
    "aie.objectfifo @turned(%high dimensionsToStream [<size = 4, stride = 1>, <size = 4, stride = 4>],\n"
    "  {%core}, 2 : i32) : !aie.objectfifo<!object>\n"
    "aie.objectfifo @down(%core, {%low}, 2 : i32) : !aie.objectfifo<!object>\n"
    "aie.objectfifo @out(%low, {%shim}, 2 : i32) : !aie.objectfifo<!object>\n"
    "aie.objectfifo.link [@in] -> [@turned]([] [])\n"
    "aie.objectfifo.link [@down] -> [@out]([] [])\n"
    "aie.core(%core) {\n"
    "  %c0 = arith.constant 0 : index %c1 = arith.constant 1 : index\n"
    "  %c16 = arith.constant 16 : index %ever = arith.constant 9223372036854775807 : index\n"
    "  %more = arith.constant 1000 : i32\n"
    "  scf.for %round = %c0 to %ever step %c1 {\n"
    "    %from = aie.objectfifo.acquire @turned(Consume, 1) : !object\n"
    "    %to = aie.objectfifo.acquire @down(Produce, 1) : !object\n"
    "    scf.for %i = %c0 to %c16 step %c1 {\n"
    "      %word = memref.load %from[%i] : !object %sum = arith.addi %word, %more : i32\n"
    "      memref.store %sum, %to[%i] : !object }\n"
    "    aie.objectfifo.release @turned(Consume, 1) aie.objectfifo.release @down(Produce, 1) }\n"
    "  aie.end }\n"
    "aie.runtime_sequence(%words : !all, %sums : !all) {\n"
    "  %drain = aiex.dma_configure_task_for @out {\n"
    "    aie.dma_bd(%sums : !all offset = 0 len = 32) aie.next_bd ^rest\n"
    "    ^rest: aie.dma_bd(%sums : !all offset = 32 len = 64) aie.end } {issue_token = true}\n"
    "  aiex.dma_start_task(%drain)\n"
    FILL(0, 0) FILL(1, 16) FILL(2, 32) FILL(3, 48) FILL(4, 64) FILL(5, 80)
    "  aiex.dma_await_task(%drain) } }\n";
/* clang-format on */

static void add_input(struct job *job, const char *name, const void *bytes, size_t size)
{
    const struct input_file *file = file_from_bytes(name, bytes, size, &job->findings);
    assert_true(file && inputs_add_file(&job->inputs, file, ROLE_ANY, &job->findings));
}

static void open_or_fail(struct job *job, const char *name, const char *text)
{
    if (!job_open_text(job, name, text))
        fail_msg("%s", job->findings.list.items[0]->message);
}

static void check_bytes(struct job *job)
{
    uint32_t input[WORDS];
    for (uint32_t i = 0; i < WORDS; i++)
        input[i] = 7 * i;
    struct host_data data[] = {{.init = (const uint8_t *)input, .init_bytes = sizeof input},
                               {.keep = true}};
    job->options.data = data;
    struct sim_result result = simulate(&job->program, &job->options, NULL, &job->findings);
    if (findings_verdict(&job->findings) != VERDICT_OK)
        fail_msg("%s", job->findings.list.items[0]->message);
    assert_int_equal(result.coverage, COVERAGE_PROVED);
    uint32_t output[WORDS];
    memcpy(output, result.buffers[1].bytes, sizeof output);
    for (uint32_t i = 0; i < WORDS; i++)
        assert_int_equal(output[i],
                         input[i - i % OBJECT + i % SIDE * SIDE + i % OBJECT / SIDE] + 1000);
}

TEST(a_design_compiles_and_runs_on_the_made_up_generation)
{
    struct job job, rebuilt;
    job_init(&job);
    open_or_fail(&job, "design.mlir", design);
    assert_ptr_equal(job.program.device->generation, &made_up);
    check_bytes(&job);

    /* The drain's first BD, spelled out apart from the description: 32 words, then BD 1. */
    const struct insn *bd = job.program.sequence.items;
    assert_int_equal(bd->address, 1 << 25 | 0x9000);
    assert_int_equal(bd->block.words[3], 32 << 2 | 1);
    assert_int_equal(bd->block.words[4] & 7, 1);

    struct word_span stream = stream_encode(&job.arena, job.program.device, &job.program.sequence,
                                            (struct stream_format){0});
    assert_int_equal(stream.words[0] >> 16, 5 << 8 | 9);
    job_init(&rebuilt);
    add_input(&rebuilt, "insts.bin", stream.words, 4 * stream.count);
    open_or_fail(&rebuilt, "design.mlir", design);
    assert_false(rebuilt.compiled_here);
    check_bytes(&rebuilt);
    job_free(&rebuilt);
    job_free(&job);
}

/* One task runs and two wait, so the fourth push is dropped. On npu2 all four would fit. */
TEST(its_queues_and_rows_are_its_own_in_scenarios_and_findings)
{
    struct job job;
    job_init(&job);
    open_or_fail(&job, "s.ini",
                 "[design]\ndevice = npu9\n[sequence]\n"
                 "bd mem 0,2 31 length=4 address=0x10000 acquire_lock=32 acquire_value=-1\n"
                 "loop 4\n  push mem 0,2 MM2S 3 bd=31\nend\n");
    assert_int_equal(job_judge(&job), VERDICT_FAULT);
    const struct finding *dropped = job.findings.list.items[0];
    assert_int_equal(dropped->kind, FINDING_DROPPED_PUSH);
    assert_contains(dropped->message, "mem 0,2 MM2S 3");
    assert_contains(dropped->notes.items[0].message, "2 slots");
    job_free(&job);
}

/* Bytes go through the switch registers to the upper mem tile of column 0, which stores them in
 * its eastern neighbour, and come back from there. */
TEST(its_switches_and_windows_are_decoded_from_its_description)
{
    struct job job;
    job_init(&job);
    open_or_fail(&job, "s.ini",
                 "[design]\ndevice = npu9\n[setup]\n"
                 "mux shim 0,0 mm2s0=1\n"
                 "slave shim 0,0 South:1 enable\nmaster shim 0,0 North:0 enable from=South:1\n"
                 "slave mem 0,1 South:0 enable\nmaster mem 0,1 North:0 enable from=South:0\n"
                 "slave mem 0,2 South:0 enable\nmaster mem 0,2 DMA:3 enable from=South:0\n"
                 "flow mem 1,2 MM2S 0 -> shim 1,0 S2MM 0\n"
                 "bd mem 0,2 20 address=0x20040 length=64 release_lock=69 release_value=1\n"
                 "bd mem 1,2 21 address=0x10040 length=64 acquire_lock=37 acquire_value=-1\n"
                 "push mem 0,2 S2MM 3 bd=20\npush mem 1,2 MM2S 0 bd=21\n"
                 "[sequence]\n"
                 "configure fill shim 0,0 MM2S 0 arg=0 length=64\n"
                 "configure drain shim 1,0 S2MM 0 arg=1 length=64 token\n"
                 "start fill\nstart drain\nawait drain\n"
                 "[arg0]\nsize = 256\ninit = random 7\n[arg1]\nsize = 256\nexpect = random 7\n"
                 "[run]\ndispatches = 1\n");
    if (job_judge(&job) != VERDICT_OK)
        fail_msg("%s", job.findings.list.items[0]->message);
    assert_int_equal(job.result.totals.shim_s2mm_bytes, 256);
    job_free(&job);
}

/* Each scenario passes only if the chip reads and writes the fields where the description puts
 * them. The steps' own words are checked against numbers, so that the two cannot be wrong alike. */
static void judge_steps(struct job *job, const char *steps, enum verdict verdict)
{
    g_autofree char *text =
        g_strconcat("[design]\ndevice = npu9\n[run]\ndispatches = 1\n[sequence]\n", steps, NULL);
    job_init(job);
    open_or_fail(job, "s.ini", text);
    if (job_judge(job) != verdict)
        fail_msg("%s", job->findings.list.count ? job->findings.list.items[0]->message : "ok");
}

TEST(its_queues_locks_and_status_have_their_own_fields)
{
    struct job job;
    judge_steps(&job,
                "lock mem 0,1 0 value=2\n"
                "bd mem 0,1 5 address=0x10000 acquire_lock=32 acquire_value=-1\n"
                "push mem 0,1 MM2S 0 bd=5 repeat=2\n"
                "push mem 0,1 MM2S 0 bd=5\n"
                "delay cycles=1000\n"
                "assert-lock mem 0,1 0 value=0\n"
                "assert-queue mem 0,1 MM2S 0 tasks=1\n"
                "maskpoll 0x151300 0xA0000505 0xFFFFFFFF\n" /* running BD 5, at its lock */
                "write 0x152000 0x300\n"
                "poll mem 0,1 MM2S 0 idle\n"
                "assert-lock mem 0,1 0 value=1\n",
                VERDICT_OK);
    const struct insn *steps = job.program.sequence.items;
    assert_int_equal(steps[0].value, 2 << 8);
    assert_int_equal(steps[2].value, 2 << 24 | 5 << 4);
    assert_int_equal(steps[9].mask, 0x3C00001D);
    job_free(&job);
}

TEST(its_channels_and_cores_have_their_own_controls)
{
    struct job job;
    judge_steps(&job,
                "core-control core 0,3 reset\n"
                "maskpoll 0x338000 0x10 0xFFFFFFFF\n"
                "write 0x151200 0x40000000\n" /* in reset */
                "bd mem 0,1 5 address=0x10000\n"
                "push mem 0,1 MM2S 0 bd=5\n",
                VERDICT_FAULT);
    assert_int_equal(job.findings.list.items[0]->kind, FINDING_DROPPED_PUSH);
    job_free(&job);
}

/* A packet of four words passes a rule and loses its header. It ends a longer BD, whose count the
 * controller then pops. */
TEST(its_packet_switches_and_counts_have_their_own_fields)
{
    struct job job;
    judge_steps(&job,
                "slave core 0,3 DMA:0 enable packet\n"
                "slot core 0,3 DMA:0 rule=1 enable id=6 id_mask=0x1E arbiter=3 select=2\n"
                "master core 0,3 DMA:0 enable packet arbiter=3 selects=4 drop_header\n"
                "control core 0,3 S2MM 0 finish_on_tlast=3\n"
                "bd core 0,3 1 length=4 packet_id=7\n"
                "bd core 0,3 2 address=64 length=16\n"
                "push core 0,3 S2MM 0 bd=2\npush core 0,3 MM2S 0 bd=1\n"
                "poll core 0,3 S2MM 0 idle\n"
                "maskpoll 0x371400 0x1000B 0xFFFFFFFF\n",
                VERDICT_OK);
    const struct insn *steps = job.program.sequence.items;
    assert_int_equal(steps[1].value, 1U << 31 | 3 << 20 | 2 << 16 | 0x1E << 9 | 6);
    assert_int_equal(steps[2].value, 4 << 20 | 3 << 16 | 7);
    job_free(&job);
}
