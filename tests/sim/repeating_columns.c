#include "tests/sim/repeating.h"

/* Columns of cores that each fold `inner` objects of a broadcast into one result. */
struct shape {
    unsigned columns, rows, words, parts, depth, inner, outer, tasks;
    bool strided;
    unsigned period; /* if not 0, a core counts up to this in its memory, and then works twice */
    enum { SOUND, STARVED, RACY, OVERRUN } flaw;
};

static struct shape draw_shape(struct rng *rng)
{
    static const unsigned sizes[] = {4, 16, 64, 256, 512};
    struct shape shape = {.columns = between(rng, 1, 3), .rows = between(rng, 1, 4)};
    shape.words = sizes[rng_below(rng, G_N_ELEMENTS(sizes))];
    shape.parts = between(rng, 1, 2);
    shape.depth = between(rng, 1, 3);
    shape.inner = rng_below(rng, 3) ? between(rng, 20, 70) : between(rng, 1, 3);
    shape.outer = between(rng, 150, 400) / shape.inner;
    shape.tasks = between(rng, 1, 3);
    shape.strided = rng_below(rng, 2) && shape.inner * shape.outer <= 1023;
    shape.flaw = rng_below(rng, 4) ? SOUND : between(rng, STARVED, OVERRUN);
    shape.period = rng_below(rng, 2) ? between(rng, 2, 5) : 0;
    return shape;
}

static char *counting_in_memory(const struct shape *shape, unsigned column, unsigned row,
                                const char *work)
{
    if (!shape->period)
        return g_strdup(work);
    return g_strdup_printf(
        "%%was = memref.load %%count%u_%u[%%c0] : memref<1xi32>\n"
        "%%zero = arith.constant 0 : i32\n%%one = arith.constant 1 : i32\n"
        "%%period = arith.constant %u : i32\n%%next = arith.addi %%was, %%one : i32\n"
        "%%wraps = arith.cmpi eq, %%next, %%period : i32\n"
        "%%now = arith.select %%wraps, %%zero, %%next : i32\n"
        "memref.store %%now, %%count%u_%u[%%c0] : memref<1xi32>\nscf.if %%wraps {\n%s}\n%s",
        column, row, shape->period, column, row, work, work);
}

static void print_core(GString *text, const struct shape *shape, unsigned column, unsigned row)
{
    unsigned words = shape->words;
    g_autofree char *call = g_strdup_printf(
        "func.call @fold(%%x, %%y) : (memref<%uxi32>, memref<%uxi32>) -> ()\n", words, words);
    g_autofree char *use = counting_in_memory(shape, column, row, call);
    g_autofree char *release =
        g_strdup_printf("aie.objectfifo.release @feed%u(Consume, 1)\n", column);
    bool racy = shape->flaw == RACY && row == shape->rows - 1;
    g_string_append_printf(
        text,
        "%%count%u_%u = aie.buffer(%%core%u_%u) : memref<1xi32> = dense<0>\n"
        "aie.core(%%core%u_%u) {\n"
        "%%c0 = arith.constant 0 : index\n%%c1 = arith.constant 1 : index\n"
        "%%inner = arith.constant %u : index\n%%ever = arith.constant 4294967295 : index\n"
        "scf.for %%n = %%c0 to %%ever step %%c1 {\n"
        "%%y = aie.objectfifo.acquire @part%u_%u(Produce, 1) : memref<%uxi32>\n"
        "scf.for %%k = %%c0 to %%inner step %%c1 {\n"
        "%%x = aie.objectfifo.acquire @feed%u(Consume, 1) : memref<%uxi32>\n%s%s}\n"
        "aie.objectfifo.release @part%u_%u(Produce, 1)\n}\naie.end\n}\n",
        column, row, column, row, column, row, shape->inner, column, row, words, column, words,
        racy ? release : use, racy ? use : release, column, row);
}

static void print_column(GString *text, const struct shape *shape, unsigned c)
{
    g_autoptr(GString) cores = g_string_new(NULL), parts = g_string_new(NULL),
                       offsets = g_string_new(NULL);
    const char *fifo =
        "aie.objectfifo @%s%u(%%%s%u, {%s}, %u : i32) : !aie.objectfifo<memref<%uxi32>>\n";
    g_autofree char *shim = g_strdup_printf("%%shim%u", c), *mem = g_strdup_printf("%%mem%u", c);
    g_string_append_printf(text, "%s = aie.tile(%u, 0)\n%s = aie.tile(%u, 1)\n", shim, c, mem, c);
    for (unsigned r = 0; r < shape->rows; r++) {
        const char *comma = r ? ", " : "";
        g_string_append_printf(text,
                               "%%core%u_%u = aie.tile(%u, %u)\n"
                               "aie.objectfifo @part%u_%u(%%core%u_%u, {%s}, 2 : i32) : "
                               "!aie.objectfifo<memref<%uxi32>>\n",
                               c, r, c, r + 2, c, r, c, r, mem, shape->words);
        g_string_append_printf(cores, "%s%%core%u_%u", comma, c, r);
        g_string_append_printf(parts, "%s@part%u_%u", comma, c, r);
        if (shape->rows > 1)
            g_string_append_printf(offsets, "%s%u", comma, r * shape->words);
    }
    g_string_append_printf(text, fifo, "in", c, "shim", c, mem, shape->depth,
                           shape->words * shape->parts);
    g_string_append_printf(text, fifo, "feed", c, "mem", c, cores->str, shape->depth, shape->words);
    g_string_append_printf(text, fifo, "out", c, "mem", c, shim, 2, shape->words * shape->rows);
    g_string_append_printf(text,
                           "aie.objectfifo.link [@in%u] -> [@feed%u] ([] [])\naie.objectfifo.link "
                           "[%s] -> [@out%u] ([%s] [])\n",
                           c, c, parts->str, c, offsets->str);
    for (unsigned r = 0; r < shape->rows; r++)
        print_core(text, shape, c, r);
}

static void print_sequence(GString *text, const struct shape *shape)
{
    unsigned objects = shape->inner * shape->outer * shape->parts, row = shape->words,
             gap = shape->strided ? 1024 : row;
    unsigned results = shape->outer * shape->parts * shape->rows * row;
    unsigned in_size = objects * gap / (shape->flaw == OVERRUN ? 2 : 1),
             out_size = results * shape->columns * shape->tasks;
    g_string_append_printf(text,
                           "aie.runtime_sequence(%%in: memref<%uxi32>, %%out: memref<%uxi32>) {\n",
                           in_size, out_size);
    for (unsigned task = 0; task < shape->tasks; task++) {
        bool starves = shape->flaw == STARVED && task == shape->tasks - 1;
        for (unsigned c = 0; c < shape->columns; c++)
            g_string_append_printf(text,
                                   "aiex.npu.dma_memcpy_nd(%%in[0, 0, 0, 0][1, 1, %u, %u][0, 0, "
                                   "%u, 1]) {id = 0 : i64, metadata = @in%u} : memref<%uxi32>\n"
                                   "aiex.npu.dma_memcpy_nd(%%out[0, 0, 0, %u][1, 1, 1, %u][0, 0, "
                                   "0, 1]) {id = 1 : i64, metadata = @out%u} : memref<%uxi32>\n",
                                   objects - (starves ? 7 : 0), row, gap, c, in_size,
                                   (task * shape->columns + c) * results, results, c, out_size);
        for (unsigned c = 0; c < shape->columns; c++)
            g_string_append_printf(text, "aiex.npu.dma_wait {symbol = @out%u}\n", c);
    }
    g_string_append(text, "}\n");
}

char *repeating_columns(struct rng *rng)
{
    struct shape drawn = draw_shape(rng), *shape = &drawn;
    const char *device = rng_below(rng, 2) ? "npu1" : "npu2";
    GString *text = g_string_new(NULL);
    g_string_append_printf(
        text, "aie.device(%s) {\nfunc.func private @fold(memref<%uxi32>, memref<%uxi32>)\n", device,
        shape->words, shape->words);
    for (unsigned column = 0; column < shape->columns; column++)
        print_column(text, shape, column);
    print_sequence(text, shape);
    g_string_append(text, "}\n");
    return g_string_free(text, FALSE);
}
