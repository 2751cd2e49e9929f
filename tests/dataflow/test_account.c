/* Holds the account, which moves no data, against runs that move real bytes. */
#include "model/rng.h"
#include "tests/support/command.h"
#include "tests/support/test.h"

#include <stdbool.h>

enum { DESIGNS = 60, WORDS = 4096, PADDING = 8, UNTOUCHED = WORDS };

/* Objects are split among the cores, which copy them, and are joined again. */
struct seeded_design {
    unsigned cores, object, rounds;
    enum { PLAIN, PACKETS, PADDED_INPUT, PADDED_OUTPUT, STYLES } style; /* padding needs one core */
};

static unsigned padding(struct seeded_design design, unsigned style)
{
    return design.style == style ? PADDING : 0;
}

static unsigned all_padding(struct seeded_design design)
{
    return padding(design, PADDED_INPUT) + padding(design, PADDED_OUTPUT);
}

static void append_fifo(GString *text, const char *head, unsigned depth, unsigned words,
                        const char *attributes)
{
    g_string_append_printf(text,
                           "aie.objectfifo @%s, %u : i32) %s : !aie.objectfifo<memref<%uxi32>>\n",
                           head, depth, attributes, words);
}

static const char packets[] = "{transport = #aie.transport<dma, packet = #aie.packet_info<>>}",
                  padded[] = "{padDimensions = #aie<bd_pad_layout_array[<const_pad_before = 3, "
                             "const_pad_after = 5>]>}";

static unsigned pick(struct rng *rng, unsigned least, unsigned most)
{
    return least + (unsigned)rng_below(rng, most - least + 1);
}

static void append_core(GString *text, struct rng *rng, struct seeded_design design, unsigned i)
{
    unsigned words = design.object + padding(design, PADDED_INPUT);
    g_autofree char *type = g_strdup_printf("memref<%uxi32>", words);
    g_autofree char *shuffle = g_strdup_printf(
        "dimensionsToStream [<size = 4, stride = 1>, <size = %u, stride = 4>]", words / 4);
    g_string_append_printf(text, "%%core%u = aie.tile(0, %u)\n", i, 2 + i);
    g_autofree char *row =
        g_strdup_printf("dimensionsToStream [<size = %u, stride = 1>]", design.object);
    const char *route = design.style == PACKETS ? packets : "";
    bool pads = design.style == PADDED_INPUT;
    g_autofree char *in = g_strdup_printf("in%u(%%mem %s, {%%core%u}", i,
                                          pads              ? row
                                          : pick(rng, 0, 1) ? shuffle
                                                            : "",
                                          i);
    g_autofree char *out =
        g_strdup_printf("out%u(%%core%u %s, {%%mem}", i, i, pick(rng, 0, 1) ? shuffle : "");
    append_fifo(text, in, pick(rng, 1, 3), words, pads ? padded : route);
    append_fifo(text, out, 2, words, route);
    g_string_append_printf(
        text,
        "aie.core(%%core%u) {\n"
        "%%c0 = arith.constant 0 : index %%c1 = arith.constant 1 : index\n"
        "%%many = arith.constant 100000000 : index %%words = arith.constant %u : index\n"
        "scf.for %%n = %%c0 to %%many step %%c1 {\n"
        "%%x = aie.objectfifo.acquire @in%u(Consume, 1) : %s\n"
        "%%y = aie.objectfifo.acquire @out%u(Produce, 1) : %s\n"
        "scf.for %%i = %%c0 to %%words step %%c1 {\n"
        "%%v = memref.load %%x[%%i] : %s memref.store %%v, %%y[%%i] : %s }\n"
        "aie.objectfifo.release @in%u(Consume, 1) aie.objectfifo.release @out%u(Produce, 1) }\n"
        "aie.end }\n",
        i, words, i, type, i, type, type, type, i, i);
}

/* The fill leaves out word 0, whose value is that of padding, and may come back to the same words.
 * The drain leaves gaps, in any order of dimensions. */
static void append_sequence(GString *text, struct rng *rng, struct seeded_design design)
{
    unsigned rows = design.cores * design.object / 4, strides[3];
    unsigned sizes[] = {design.rounds, rows + all_padding(design) / 4, 4};
    for (unsigned i = 0, first = pick(rng, 0, 2), step = pick(rng, 1, 2); i < 3; i++) {
        strides[(first + i) % 3] = step;
        step = step * sizes[(first + i) % 3] + pick(rng, 0, 1) * pick(rng, 1, 3);
    }
    const char *copy = "aiex.npu.dma_memcpy_nd(%%%s[0, 0, 0, %u][1, %u, %u, %u][0, %u, %u, %u]) "
                       "{id = %u, metadata = @%s} : memref<64x64xi32>\n";
    g_string_append(text, "aie.runtime_sequence(%X: memref<64x64xi32>, %Y: memref<64x64xi32>) {\n");
    g_string_append_printf(text, copy, "X", pick(rng, 1, 99), sizes[0], rows, sizes[2],
                           pick(rng, 1, 200), pick(rng, 1, 64), pick(rng, 1, 3), 0, "in");
    g_string_append_printf(text, copy, "Y", pick(rng, 0, 3), sizes[0], sizes[1], sizes[2],
                           strides[0], strides[1], strides[2], 1, "out");
    g_string_append(text, "aiex.npu.dma_wait {symbol = @out} } }\n");
}

static void write_design(struct rng *rng, struct seeded_design design)
{
    g_autoptr(GString) text =
        g_string_new("aie.device(npu2) { %shim = aie.tile(0, 0) %mem = aie.tile(0, 1)\n");
    unsigned words = design.cores * design.object;
    bool pads = design.style == PADDED_OUTPUT;
    g_autofree char *out =
        pads ? g_strdup_printf("out(%%mem dimensionsToStream [<size = %u, stride = 1>], {%%shim}",
                               words)
             : g_strdup("out(%mem, {%shim}");
    append_fifo(text, "in(%shim, {%mem}", 2, words, design.style == PACKETS ? packets : "");
    append_fifo(text, out, 2, words + all_padding(design), pads ? padded : "");
    for (unsigned i = 0; i < design.cores; i++)
        append_core(text, rng, design, i);
    if (design.cores == 1)
        g_string_append(text, "aie.objectfifo.link [@in] -> [@in0]([] [])\n"
                              "aie.objectfifo.link [@out0] -> [@out]([] [])\n");
    else
        g_string_append_printf(text,
                               "aie.objectfifo.link [@in] -> [@in0, @in1]([] [0, %u])\n"
                               "aie.objectfifo.link [@out0, @out1] -> [@out]([0, %u] [])\n",
                               design.object, design.object);
    append_sequence(text, rng, design);
    put_file("design.mlir", text->str);
}

static unsigned number(json_t *root, const char *path)
{
    assert_true(json_is_integer(json_at(root, path)));
    return (unsigned)json_integer_value(json_at(root, path));
}

static void add_bytes(json_t *part, size_t dimension, size_t byte, unsigned times, unsigned *words)
{
    json_t *size = json_array_get(json_at(part, "sizes"), dimension);
    size_t stride = (size_t)json_integer_value(json_array_get(json_at(part, "strides"), dimension));
    assert_in_range(byte, 0, 4 * WORDS - 1);
    if (!size && byte % 4 == 0)
        words[byte / 4] += times;
    for (size_t i = 0; i < (size_t)json_integer_value(size); i++)
        add_bytes(part, dimension + 1, byte + i * stride, times, words);
}

/* For each word, the sum of `key` over the parts that hold it; with no key, how many do. */
static unsigned *tally(json_t *report, const char *path, const char *key)
{
    unsigned *words = g_new0(unsigned, WORDS);
    size_t i;
    json_t *part;
    json_array_foreach (json_at(report, path), i, part)
        add_bytes(part, 0, number(part, "offset"), key ? number(part, key) : 1, words);
    return words;
}

/* Each word of the input holds its own index, so the output says where every word has gone. */
static void compare(json_t *account, const uint32_t *output, struct seeded_design design)
{
    g_autofree unsigned *reads = tally(account, "arguments.0.parts", "reads");
    g_autofree unsigned *writes = tally(account, "arguments.1.parts", "writes");
    g_autofree unsigned *parts = tally(account, "arguments.0.parts", NULL);
    g_autofree unsigned *from = tally(account, "calls.0.operands.0.from", NULL);
    g_autofree unsigned *to = tally(account, "calls.0.operands.1.to", NULL);
    unsigned copies[WORDS + 1] = {0}, copied_by_call[WORDS + 1] = {0};
    for (size_t i = 0; i < WORDS; i++) {
        assert_int_equal(writes[i], output[i] != UNTOUCHED);
        copies[output[i]]++;
        copied_by_call[output[i]] |= to[i];
    }
    assert_false(copied_by_call[UNTOUCHED]);
    assert_int_equal(copies[0], design.rounds * all_padding(design));
    assert_int_equal(copied_by_call[0], design.style == PADDED_INPUT);
    copies[0] = copied_by_call[0] = 0;
    for (size_t i = 0; i < WORDS; i++) {
        assert_int_equal(parts[i], 1);
        assert_int_equal(reads[i], copies[i]);
        assert_int_equal(from[i], copied_by_call[i]);
    }
    unsigned words = 0;
    for (size_t i = 0; i < WORDS; i++)
        words += to[i];
    assert_int_equal(words, design.object + padding(design, PADDED_INPUT));
    assert_int_equal(4 * words, number(account, "fifos.0.object_bytes"));
}

SCRATCH_TEST(the_account_agrees_with_real_bytes)
{
    for (uint64_t seed = 1; seed <= DESIGNS; seed++) {
        struct rng rng = {seed};
        struct seeded_design design = {.style = seed % STYLES, .object = 8 * pick(&rng, 1, 4)};
        design.cores = design.style >= PADDED_INPUT ? 1 : pick(&rng, 1, 2);
        design.rounds = pick(&rng, 1, 6);
        write_design(&rng, design);
        g_auto(ran) real = run_shell("aiesim design.mlir --nominal --set arg0.init=iota --set "
                                     "'arg1.init=fill %d' --set arg1.save=out.bin",
                                     UNTOUCHED);
        g_auto(ran) told = run_shell("aiesim design.mlir --json --call 0,%u:%u",
                                     pick(&rng, 2, design.cores + 1), pick(&rng, 1, design.rounds));
        if (real.status || told.status)
            fail_msg("seed %u:\n%s%s", (unsigned)seed, real.out, told.out);
        g_autofree char *output = NULL;
        assert_true(g_file_get_contents("out.bin", &output, NULL, NULL));
        compare(json_at(told.json, "dataflow"), (const uint32_t *)(void *)output, design);
        assert_int_equal(json_array_size(json_at(told.json, "dataflow.fifos")),
                         2 + 2 * design.cores);
        size_t i;
        json_t *fifo;
        json_array_foreach (json_at(told.json, "dataflow.fifos"), i, fifo) {
            assert_int_equal(number(fifo, "sent"), design.rounds);
            assert_int_equal(number(fifo, "taken"), design.rounds);
        }
    }
}
