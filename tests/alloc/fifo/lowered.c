/* The account of a compiled design. */
#include "tests/alloc/fifo/lowered.h"

#include "load/listing.h"
#include "tests/support/npu.h"
#include "tests/support/test.h"

#include <stdio.h>

static unsigned line_of(const struct origin *origin)
{
    return origin ? origin->line : 0;
}

static void tell_findings(GString *text, const struct findings *findings)
{
    VEC_FOR (assumption, findings->assumptions)
        g_string_append_printf(text, "assumed: %s\n", *assumption);
    VEC_FOR (finding, findings->list) {
        g_string_append_printf(text, "%s %u: %s\n", severity_name((*finding)->severity),
                               line_of((*finding)->origin), (*finding)->message);
        VEC_FOR (note, (*finding)->notes)
            g_string_append_printf(text, "note %u: %s\n", line_of(note->origin), note->message);
    }
}

static void tell_end(GString *text, const char *before, struct flow_end end)
{
    g_string_append_printf(text, "%s %u,%u %s %u", before, end.tile.col, end.tile.row,
                           bundle_name(end.port.bundle), end.port.channel);
}

static void tell_steps(GString *text, const struct insn_list *steps)
{
    VEC_FOR (insn, *steps) {
        listing_print(text, REAL_NPU, insn);
        g_string_append_printf(text, " ; line %u\n", line_of(insn->origin));
    }
}

static void tell_image(GString *text, const struct image *image)
{
    VEC_FOR (buffer, image->buffers)
        g_string_append_printf(text, "buffer %s %u,%u at %u of @%s\n", buffer->name,
                               buffer->tile.col, buffer->tile.row, buffer->address,
                               buffer->fifo ? buffer->fifo : "");
    VEC_FOR (lock, image->locks)
        g_string_append_printf(text, "name %s is lock %u\n", lock->name, lock_index(lock->lock));
    VEC_FOR (flow, image->flows) {
        tell_end(text, "flow", flow->from);
        tell_end(text, " to", flow->to);
        if (flow->is_packet)
            g_string_append_printf(text, " id %u%s", flow->packet_id,
                                   flow->keeps_header ? " kept" : "");
        g_string_append_c(text, '\n');
    }
    tell_steps(text, &image->config);
}

static void tell(GString *text, const char *source, const struct compile_options *options)
{
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    struct program program = {0};
    struct source_file file = {"test.mlir", source};
    bool is_accepted = compile_mlir(&file, options, &program, &findings);
    tell_findings(text, &findings);
    if (is_accepted) {
        g_string_append(text, "accepted\n");
        VEC_FOR (gap, program.gaps)
            g_string_append_printf(text, "gap %u: %s\n", line_of(gap->origin), gap->message);
        VEC_FOR (arg, program.args)
            g_string_append_printf(text, "argument of %lu bytes\n", arg->bytes);
        tell_image(text, program.boot);
        tell_steps(text, &program.sequence);
    }
    arena_free(&arena);
}

static bool holds(const struct lowering_case *test, const char *account)
{
    g_auto(GStrv) parts = g_strsplit(test->expected, "|", -1);
    const char *rest = account;
    for (char **part = parts; *part; part++) {
        if (**part == '!' ? !strstr(account, *part + 1) : (rest = strstr(rest, *part)) != NULL)
            continue;
        fprintf(stderr, "\"%s\" does not hold of\n%s\nwhich gives\n%s\n", *part, test->ops,
                account);
        return false;
    }
    return true;
}

void check_lowering(const char *prelude, const struct compile_options *options,
                    const struct lowering_case *cases, size_t count)
{
    size_t failures = 0;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *source = g_strdup_printf("!m = memref<16xi32> aie.device(npu2) { %s\n%s }",
                                                  prelude, cases[i].ops);
        g_autoptr(GString) account = g_string_new(NULL);
        tell(account, source, options);
        failures += !holds(&cases[i], account->str);
    }
    assert_int_equal(failures, 0);
}
