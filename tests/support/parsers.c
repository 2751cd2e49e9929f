#include "tests/support/parsers.h"

#include "driver/report/dump.h"
#include "driver/report/printer.h"
#include "load/listing.h"
#include "load/scenario/npy.h"
#include "model/isa/binary.h"
#include "tests/isa/assembler.h"
#include "tests/support/job.h"
#include "tests/support/npu.h"

enum { FEW_STEPS = 2000, FEW_DISPATCHES = 3, FEW_LINES = 256 };

static enum verdict finish(struct job *job)
{
    g_autoptr(GString) text = g_string_new(NULL);
    paint_findings(&(struct report_printer){.out = text}, &job->findings);
    json_decref(findings_json(&job->findings));
    enum verdict verdict = findings_verdict(&job->findings);
    job_free(job);
    return verdict;
}

static void run_briefly(struct job *job)
{
    struct sim_options *run = &job->settings.run;
    run->max_steps = FEW_STEPS;
    run->dispatches = MIN(run->dispatches, FEW_DISPATCHES);
    if (job_build(job, &job->settings, &job->program, &job->options, &job->findings))
        simulate(&job->program, &job->options, NULL, &job->findings);
    else
        g_assert(findings_verdict(&job->findings) != VERDICT_OK);
}

static void check_listing(const struct insn_list *insns, struct findings *findings)
{
    g_autoptr(GString) line = g_string_new(NULL);
    struct insn_list again = {0};
    for (size_t i = 0; i < MIN(insns->count, FEW_LINES); i++) {
        listing_print(g_string_truncate(line, 0), REAL_NPU, &insns->items[i]);
        if (!listing_parse(REAL_NPU, line->str, NULL, &again, findings))
            g_error("cannot read back: %s", line->str);
    }
}

enum verdict try_binary(const uint8_t *bytes, size_t size)
{
    struct job job;
    job_init(&job);
    const struct input_file *file = file_from_bytes("input", bytes, size, &job.findings);
    struct input input;
    if (!file || !input_read(&input, file, ROLE_ANY, &job.findings))
        return finish(&job);
    *VEC_ADD(&job.arena, job.inputs.binaries) = input;
    json_t *dump = json_object();
    dump_json(dump, input.product, input.product->words_written > size ? DUMP_SUMMARY : DUMP_STEPS);
    json_decref(dump);
    VEC_FOR (stream, input.product->streams)
        check_listing(&stream->stream.insns, &job.findings);
    if (input.role != ROLE_INSTRUCTIONS) {
        struct blob steps = make_stream(&job.arena, "npu2", STREAM_0_1, loopback_steps);
        inputs_add_file(&job.inputs,
                        file_from_bytes("steps", steps.bytes, steps.size, &job.findings), ROLE_ANY,
                        &job.findings);
    }
    run_briefly(&job);
    return finish(&job);
}

static void forget_files(struct contents *contents)
{
    if (contents->kind == CONTENTS_FILE)
        contents->kind = CONTENTS_NONE;
}

enum verdict try_scenario(const uint8_t *bytes, size_t size)
{
    struct job job;
    job_init(&job);
    struct byte_span array = {bytes, size};
    struct npy_array described;
    if (is_npy(array)) {
        if (npy_unwrap(&array, &described, NULL, &job.findings))
            g_assert(array.bytes >= bytes && array.bytes + array.size <= bytes + size);
        return finish(&job);
    }
    const struct input_file *file = file_from_bytes("input.ini", bytes, size, &job.findings);
    if (file && file->kind == FILE_SCENARIO &&
        settings_read(&job.settings, &file->source, &job.findings)) {
        VEC_FOR (arg, job.settings.args) {
            forget_files(&arg->init);
            forget_files(&arg->expect);
        }
        run_briefly(&job);
    }
    return finish(&job);
}

enum verdict try_mlir(const uint8_t *bytes, size_t size)
{
    struct job job;
    job_init(&job);
    job.inputs.mlir = file_from_bytes("input.mlir", bytes, size, &job.findings);
    if (job.inputs.mlir && job.inputs.mlir->kind == FILE_MLIR)
        run_briefly(&job);
    return finish(&job);
}

enum verdict try_code(const uint8_t *bytes, size_t size)
{
    struct job job;
    job_init(&job);
    struct arena *arena = &job.arena;
    struct core_binary binary = {.tile = {0, 2}};
    struct blob program = blob_of(arena, bytes, MIN(size, ISA_PROGRAM_BYTES));
    core_binary_put_text(&binary, arena, 0, program.bytes, (uint32_t)program.size);
    if (program.size < 4)
        return finish(&job);
    json_decref(dump_code_json(&(struct product){.core = &binary}));
    const char *config = arena_printf(arena, "%s\nbd core 0,2 0 address=1024 length=1024\n%s",
                                      loopback_config, steps_loading(arena, binary.tile, program));
    const char *steps =
        arena_printf(arena, "write 0x0020F000 3\n%s\nwrite 0x0020F000 5", loopback_steps);
    struct blob files[] = {
        make_cdo(arena, config),
        make_stream(arena, core_binary_generation(&binary)->name, STREAM_0_1, steps)};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        inputs_add_file(&job.inputs,
                        file_from_bytes("input", files[i].bytes, files[i].size, &job.findings),
                        ROLE_ANY, &job.findings);
    run_briefly(&job);
    return finish(&job);
}
