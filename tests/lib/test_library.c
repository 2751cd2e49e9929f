/* The public header, as a program in C uses it. */
#include "lib/aiesim.h"
#include "tests/support/command.h"
#include "tests/support/test.h"

#include <string.h>

enum { ROWS = 32, DEPTH = 64, COLUMNS = 48, TILE = 16 };

static const char gemm[] = "scenarios/gemm/design.mlir";

struct kernel_counts {
    struct aiesim_job *job;
    unsigned products, cancel_at;
};

static void fill(void *context G_GNUC_UNUSED, const struct aiesim_value *arguments, size_t count,
                 const struct aiesim_value *result)
{
    assert_int_equal(count, 2);
    assert_int_equal(result->size, 0);
    assert_true(arguments[0].is_memref && !arguments[1].is_memref && arguments[1].kind == 'f');
    assert_int_equal(arguments[0].rank, 2);
    assert_int_equal(arguments[0].strides[0], TILE);
    for (size_t i = 0; i < arguments[0].size / sizeof(float); i++)
        ((float *)arguments[0].data)[i] = *(float *)arguments[1].data;
}

static void multiply(const float *a, const float *b, float *c, int rows, int depth, int columns)
{
    for (int i = 0; i < rows * columns; i++)
        for (int k = 0; k < depth; k++)
            c[i] += a[i / columns * depth + k] * b[k * columns + i % columns];
}

static void matmul(void *context, const struct aiesim_value *arguments, size_t count G_GNUC_UNUSED,
                   const struct aiesim_value *result G_GNUC_UNUSED)
{
    struct kernel_counts *counts = context;
    multiply(arguments[0].data, arguments[1].data, arguments[2].data, TILE, TILE, TILE);
    if (++counts->products == counts->cancel_at)
        aiesim_cancel(counts->job);
}

struct matrices {
    float a[ROWS * DEPTH], b[DEPTH * COLUMNS], c[ROWS * COLUMNS], product[ROWS * COLUMNS];
};

static void make_gemm(struct kernel_counts *counts, struct matrices *m)
{
    *m = (struct matrices){0};
    for (int i = 0; i < ROWS * DEPTH; i++)
        m->a[i] = (float)(i % 7 - 3);
    for (int i = 0; i < DEPTH * COLUMNS; i++)
        m->b[i] = (float)(i % 11 - 5);
    multiply(m->a, m->b, m->product, ROWS, DEPTH, COLUMNS);
    struct aiesim_job *job = counts->job = aiesim_new();
    aiesim_add_path(job, gemm);
    aiesim_add_array(job, m->a, sizeof m->a, 'f', 4, false);
    aiesim_add_array(job, m->b, sizeof m->b, 'f', 4, false);
    aiesim_add_array(job, m->c, sizeof m->c, 'f', 4, true);
    aiesim_add_kernel(job, "fill", fill, NULL);
    aiesim_add_kernel(job, "matmul", matmul, counts);
}

SCRATCH_TEST(stand_ins_give_the_product_and_each_call_is_made_once)
{
    struct kernel_counts counts = {0};
    struct matrices m;
    make_gemm(&counts, &m);
    assert_int_equal(aiesim_judge(counts.job), AIESIM_OK);
    assert_contains(aiesim_json(counts.job), "\"coverage\": \"proved\"");
    assert_memory_equal(m.c, m.product, sizeof m.c);
    assert_int_equal(counts.products, ROWS * DEPTH * COLUMNS / (TILE * TILE * TILE));
    aiesim_free(counts.job);
}

SCRATCH_TEST(a_cancelled_job_ends_early_and_writes_nothing)
{
    struct kernel_counts counts = {.cancel_at = 3};
    struct matrices m;
    make_gemm(&counts, &m);
    aiesim_set(counts.job, "arg2.save", "c.bin");
    aiesim_set(counts.job, "trace", "t.json");
    assert_int_equal(aiesim_judge(counts.job), AIESIM_UNDECIDED);
    assert_contains(aiesim_text(counts.job, false), "cancelled");
    assert_in_range(counts.products, 3, 8);
    assert_memory_equal(m.c, (float[ROWS * COLUMNS]){0}, sizeof m.c);
    assert_false(g_file_test("c.bin", G_FILE_TEST_EXISTS) ||
                 g_file_test("t.json", G_FILE_TEST_EXISTS));
    aiesim_free(counts.job);
}

struct countdown {
    struct aiesim_job *job;
    unsigned left;
};

static void count_down(void *context, const char *stage G_GNUC_UNUSED, double done G_GNUC_UNUSED)
{
    struct countdown *countdown = context;
    if (countdown->left && --countdown->left == 0)
        aiesim_cancel(countdown->job);
}

SCRATCH_TEST(a_job_can_be_cancelled_at_any_stage)
{
    static const char *const paths[] = {"scenarios/queue-overflow.ini",
                                        "scenarios/iron-hang/design.mlir",
                                        "scenarios/host-race.ini", gemm};
    unsigned cancelled = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        for (unsigned calls = 1; calls < 8; calls++) {
            struct countdown countdown = {aiesim_new(), calls};
            aiesim_add_path(countdown.job, paths[i]);
            aiesim_on_progress(countdown.job, count_down, &countdown);
            bool is_undecided = aiesim_verdict(countdown.job) == AIESIM_UNDECIDED;
            assert_int_equal(is_undecided, countdown.left == 0);
            cancelled += is_undecided;
            aiesim_free(countdown.job);
        }
    assert_true(cancelled >= G_N_ELEMENTS(paths));
}

SCRATCH_TEST(the_report_is_the_commands)
{
    struct aiesim_job *job = aiesim_new();
    aiesim_add_path(job, "scenarios/iron-hang/design.mlir");
    aiesim_set(job, "mends", "false");
    g_auto(ran) command = run_shell("aiesim scenarios/iron-hang/design.mlir --no-mends");
    assert_string_equal(aiesim_text(job, false), command.out);
    assert_int_equal(aiesim_judge(job), command.status);
    aiesim_free(job);
}

static void assert_rejected(struct aiesim_job *job, const char *words)
{
    assert_int_equal(aiesim_judge(job), AIESIM_REJECTED);
    assert_contains(aiesim_text(job, false), words);
    aiesim_free(job);
}

static struct aiesim_job *job_on(const char *path)
{
    struct aiesim_job *job = aiesim_new();
    aiesim_add_path(job, path);
    return job;
}

SCRATCH_TEST(bad_input_is_a_report)
{
    assert_rejected(aiesim_new(), "no input");
    struct aiesim_job *job = aiesim_new();
    aiesim_add_bytes(job, "mine.mlir", "module { aie.device(npu2) { ? } }", 33);
    assert_rejected(job, "mine.mlir:1:");
    aiesim_set(job = job_on(gemm), "strikt", "true");
    assert_rejected(job, "'strict'");
    float few[4] = {0};
    aiesim_add_array(job = job_on(gemm), few, sizeof few, 'f', 4, true);
    assert_rejected(job, "takes 3 arrays, and was given 1");
    aiesim_add_kernel(job = job_on(gemm), "fill", fill, NULL);
    assert_rejected(job, "kernel matmul has no stand-in");
}

SCRATCH_TEST(a_path_is_never_run)
{
    put_file("design.py", "open('ran', 'w')\n");
    assert_rejected(job_on("design.py"), "design.py");
    put_file("s.ini", "[design]\nfile = design.py\n");
    g_auto(ran) command = run_shell("aiesim s.ini; aiesim .; test ! -e ran");
    assert_int_equal(command.status, 0);
}
