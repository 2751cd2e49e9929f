/* aiesim dump: instructions, a configuration or control packets, decoded. */
#include "driver/report/dump.h"
#include "cli/commands.h"
#include "driver/report.h"

static int dump(const struct request *request, enum dump_detail detail, bool only_code,
                struct findings *findings)
{
    if (request->inputs.count != 1) {
        refuse_input(findings, NULL, "dump takes one file, and was given %zu",
                     request->inputs.count);
        return report_findings(request, findings);
    }
    const struct input_file *file = file_read(*request->inputs.items, NULL, findings);
    const struct product *product = file ? product_read(file, findings) : NULL;
    if (!product)
        return report_findings(request, findings);
    only_code |= product->core != NULL;
    if (request->json) {
        json_t *object = findings_json(findings);
        dump_json(object, product, detail);
        if (only_code)
            json_object_set_new(object, "cores", dump_code_json(product));
        print_json(object);
    } else if (only_code) {
        dump_code_text(stdout, product);
    } else {
        dump_text(stdout, product, detail);
    }
    return VERDICT_OK;
}

int dump_command(int argc, char **argv)
{
    gboolean summary = FALSE, full = FALSE, code = FALSE;
    const GOptionEntry options[] = {
        {"summary", 0, 0, G_OPTION_ARG_NONE, &summary, "print the counts, and no steps", NULL},
        {"full", 0, 0, G_OPTION_ARG_NONE, &full, "print the words of core programs too", NULL},
        {"code", 0, 0, G_OPTION_ARG_NONE, &code, "list the cores' machine code, and no steps",
         NULL},
        {0},
    };
    const struct usage usage = {
        .command = "dump",
        .operands = "FILE",
        .summary = "Decodes an instruction stream, config.bin, xclbin, PDI, CDO, ELF or file of\n"
                   "control packets. A scenario's [sequence] reads the steps that it prints.",
        .options = options,
    };
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    struct request request;
    int status = VERDICT_OK;
    if (!request_parse(&request, &usage, argc, argv, &findings))
        status = report_findings(&request, &findings);
    else if (!request.answered)
        status = dump(&request,
                      summary || code ? DUMP_SUMMARY
                      : full          ? DUMP_FULL
                                      : DUMP_STEPS,
                      code, &findings);
    arena_free(&arena);
    return status;
}
