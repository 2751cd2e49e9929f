#include "fuzz/reproducer.h"

#include "driver/output.h"
#include "fuzz/case/print.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

const char *reproducer_path(struct arena *arena, const char *out, const struct find *find)
{
    g_autoptr(GString) name = g_string_new(failure_name(find->kind));
    for (trait_set left = find->traits; left; left &= left - 1)
        g_string_append_printf(name, "_%s", trait_name((enum case_trait)__builtin_ctz(left)));
    g_autofree char *path = g_build_filename(out, name->str, NULL);
    return arena_strdup(arena, path);
}

const char *describe_traits(struct arena *arena, trait_set traits)
{
    g_autoptr(GString) text = g_string_new(traits ? "" : "ordinary tasks");
    for (trait_set left = traits; left; left &= left - 1)
        g_string_append_printf(text, "%s%s",
                               left == traits      ? ""
                               : left & (left - 1) ? ", "
                                                   : " and ",
                               trait_description((enum case_trait)__builtin_ctz(left)));
    return arena_strdup(arena, text->str);
}

static void append_compile_settings(GString *out, const struct fuzz_case *c,
                                    enum allocator allocator)
{
    g_string_append_printf(out, "\n[compile]\nallocator = %s\n",
                           allocator == ALLOCATOR_SAFE ? "safe" : "upstream");
    if (c->probe.acquires)
        g_string_append(out, "skip_fifo_checks = true\n");
    if (c->unenforced)
        g_string_append(out, "enforce_queue_depth = false\n");
    if (c->reclaims)
        g_string_append(out, "reclaim_bds = true\n");
    unsigned arg = FIRST_SCALAR_ARG;
    for (const struct case_op *op = c->ops; op < c->ops + c->op_count; op++)
        if (op->kind == DO_BEGIN && op->flags & REGION_RUN_TIME)
            g_string_append_printf(out, "\n[arg%u]\nvalue = %u\n", arg++, op->count);
}

static bool writes_to_host(const struct case_bytes *bytes)
{
    return bytes->output && memcmp(bytes->output, bytes->zeros, bytes->output_bytes) != 0;
}

static GString *scenario_text(const struct fuzz_campaign *campaign, const struct find *find,
                              const struct fuzz_trial *trial, struct arena *arena)
{
    const struct fuzz_case *c = &find->smallest;
    GString *out = g_string_new(NULL);
    g_string_printf(out,
                    "; %s, with %s:\n; %s\n"
                    "; Shrunk by aiesim fuzz from case %" PRIu64 " of seed %" PRIu64 ".\n\n"
                    "[design]\nmlir = design.mlir\n%s",
                    failure_name(find->kind), describe_traits(arena, find->traits), trial->message,
                    find->index, campaign->seed,
                    trial->external.accepted ? "insts = insts.bin\n" : "");
    if (!campaign->subject.external)
        append_compile_settings(out, c, campaign->subject.allocator);
    g_string_append_printf(out, "\n[run]\ndispatches = %u\n", c->dispatches);
    if (c->slow_cores)
        g_string_append_printf(out, "\n[kernels]\nslow_kernel = %d\n", SLOW_KERNEL_CYCLES);
    if (writes_to_host(&trial->bytes) || find->kind == FINDING_WRONG_DATA)
        g_string_append(
            out, "\n[arg0]\ninit = iota 1\n\n[arg1]\ninit = fill 0\nexpect = file expected.bin\n");
    return out;
}

static bool put(const char *folder, const char *name, const void *bytes, size_t size,
                struct findings *findings)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return write_output(path, bytes, size, NULL, findings);
}

const char *write_reproducer(const struct fuzz_campaign *campaign, const struct find *find,
                             const char *folder, struct findings *findings)
{
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        refuse_input(findings, NULL, "cannot make the folder %s: %s", folder, g_strerror(errno));
        return NULL;
    }
    struct fuzz_trial trial = run_trial(findings->arena, &find->smallest, &campaign->subject);
    if (trial.outcome != OUTCOME_FAILED)
        trial.message = "the failure did not come again, so the compiler's output varies";
    g_autoptr(GString) scenario = scenario_text(campaign, find, &trial, findings->arena);
    const struct external_run *run = &trial.external;
    bool written =
        put(folder, "design.mlir", trial.mlir, strlen(trial.mlir), findings) &&
        (!strstr(scenario->str, "expected.bin") ||
         put(folder, "expected.bin", trial.bytes.output, trial.bytes.output_bytes, findings)) &&
        (!run->accepted || put(folder, "insts.bin", run->bytes, run->size, findings)) &&
        (!campaign->subject.external ||
         put(folder, "compiler.log", run->log, strlen(run->log), findings)) &&
        put(folder, "scenario.ini", scenario->str, scenario->len, findings);
    return written ? trial.message : NULL;
}
