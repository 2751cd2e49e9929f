#include "fuzz/reproducer.h"

#include "driver/output.h"
#include "fuzz/case/print.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

const char *reproducer_path(struct arena *arena, const char *out, const struct find *find)
{
    g_autoptr(GString) name = g_string_new(failure_name(find->trial.kind));
    FOR_EACH_TRAIT (left, telling_traits(find->traits))
        g_string_append_printf(name, "_%s", first_trait(left)->name);
    g_autofree char *path = g_build_filename(out, name->str, NULL);
    return arena_strdup(arena, path);
}

const char *describe_traits(struct arena *arena, trait_set traits)
{
    traits = telling_traits(traits);
    g_autoptr(GString) text = g_string_new(traits ? "" : "ordinary tasks");
    FOR_EACH_TRAIT (left, traits)
        g_string_append_printf(text, "%s%s",
                               left == traits      ? ""
                               : left & (left - 1) ? ", "
                                                   : " and ",
                               first_trait(left)->description);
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

static GString *scenario_text(const struct fuzz_campaign *campaign, const struct find *find,
                              struct arena *arena)
{
    const struct fuzz_trial *trial = &find->trial;
    const struct fuzz_case *c = &find->smallest;
    GString *out = g_string_new(NULL);
    g_string_printf(out,
                    "; %s, with %s:\n; %s\n"
                    "; Shrunk by aiesim fuzz from case %" PRIu64 " of seed %" PRIu64 ".\n\n"
                    "[design]\nmlir = design.mlir\n%s",
                    failure_name(find->trial.kind), describe_traits(arena, find->traits),
                    trial->message, find->index, campaign->seed,
                    trial->external.accepted ? "insts = insts.bin\n" : "");
    if (!campaign->subject.external)
        append_compile_settings(out, c, campaign->subject.allocator);
    g_string_append_printf(
        out, "\n[run]\nstrict = true\nignore_lost_data = true\ndispatches = %u\n", c->dispatches);
    if (c->slow_cores)
        g_string_append_printf(out, "\n[kernels]\nslow_kernel = %d\n", SLOW_KERNEL_CYCLES);
    const struct case_bytes *bytes = &trial->bytes;
    if ((bytes->output && memcmp(bytes->output, bytes->zeros, bytes->output_bytes) != 0) ||
        find->trial.kind == FINDING_WRONG_DATA)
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

static const char *expectation(const struct find *find)
{
    if (find->trial.kind == FAILURE_FALSE_HANG)
        return "The objectFIFO checks foretell a hang only where the design hangs at every timing.";
    if (find->traits & TRAIT(TOKENLESS))
        return "An error or a warning, since the last await may get no token.";
    if (find->trial.kind == FAILURE_REFUSAL)
        return "Instructions. The sequence has ids to spare, frees each task at most once and "
               "only\n"
               "when it is over, and waits only for tokens that come.";
    return "Instructions that run to their end at every timing, and move the words that the MLIR\n"
           "names, in its order; or else an error or a warning that names the hazard.";
}

static void append_block(GString *out, const char *title, const char *language, const char *text)
{
    g_string_append_printf(out, "\n## %s\n\n```%s\n%s%s```\n", title, language, text,
                           g_str_has_suffix(text, "\n") ? "" : "\n");
}

static const char *command_line(struct arena *arena, const struct subject *subject)
{
    if (!subject->external)
        return "aiesim compile scenario.ini -o insts.bin";
    g_autoptr(GString) command = g_string_new(subject->external->command);
    g_string_replace(command, "{mlir}", "design.mlir", 0);
    g_string_replace(command, "{insts}", "insts.bin", 0);
    return arena_strdup(arena, command->str);
}

static void append_outcome(GString *out, const struct find *find)
{
    const struct fuzz_trial *trial = &find->trial;
    g_string_append(out, "\n## Got\n\n```\n");
    if (trial->line)
        g_string_append_printf(out, "design.mlir:%u: ", trial->line);
    g_string_append_printf(out, "%s: %s\n", failure_name(trial->kind), trial->message);
    if (trial->wrong_word && trial->wrong_word != trial->message)
        g_string_append_printf(out, "%s\n", trial->wrong_word);
    g_string_append(out, "```\n");
    if (trial->kind < FINDING_KIND_COUNT)
        g_string_append_printf(out,
                               "\nThis comes from aiesim " AIESIM_VERSION ", not from an NPU, with "
                               "%u dispatch%s. `aiesim scenario.ini` simulates it again.\n",
                               find->smallest.dispatches,
                               find->smallest.dispatches > 1 ? "es" : "");
}

static GString *report_text(const struct fuzz_campaign *campaign, const struct find *find,
                            struct arena *arena)
{
    const char *log = find->trial.external.log;
    GString *out = g_string_new(NULL);
    g_string_printf(out, "# %s, with %s\n", failure_name(find->trial.kind),
                    describe_traits(arena, find->traits));
    append_block(out, "Command", "sh", command_line(arena, &campaign->subject));
    append_block(out, "Version", "", campaign->version);
    append_block(out, "Input (design.mlir)", "mlir", find->trial.mlir);
    g_string_append_printf(out, "\n## Expected\n\n%s\n", expectation(find));
    append_outcome(out, find);
    if (log && *log)
        append_block(out, "The compiler's messages", "", log);
    return out;
}

bool write_reproducer(const struct fuzz_campaign *campaign, const struct find *find,
                      const char *folder, struct findings *findings)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return refuse_input(findings, NULL, "cannot make the folder %s: %s", folder,
                            g_strerror(errno));
    g_autoptr(GString) scenario = scenario_text(campaign, find, findings->arena);
    g_autoptr(GString) report = report_text(campaign, find, findings->arena);
    const struct fuzz_trial *trial = &find->trial;
    const struct external_run *run = &trial->external;
    return put(folder, "design.mlir", trial->mlir, strlen(trial->mlir), findings) &&
           (!strstr(scenario->str, "expected.bin") ||
            put(folder, "expected.bin", trial->bytes.output, trial->bytes.output_bytes,
                findings)) &&
           (!run->accepted || put(folder, "insts.bin", run->bytes, run->size, findings)) &&
           (!campaign->subject.external ||
            put(folder, "compiler.log", run->log, strlen(run->log), findings)) &&
           put(folder, "report.md", report->str, report->len, findings) &&
           put(folder, "scenario.ini", scenario->str, scenario->len, findings);
}
