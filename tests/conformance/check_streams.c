/* Each golden stream is encoded again to the same bytes, and its listing reads back the same. */
#include "load/listing.h"
#include "load/load.h"
#include "tests/support/npu.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

static bool same_words(struct word_span a, struct word_span b)
{
    return a.count == b.count && memcmp(a.words, b.words, sizeof *a.words * a.count) == 0;
}

static bool through_text(const struct insn_list *insns, struct insn_list *again,
                         struct findings *findings)
{
    g_autoptr(GString) line = g_string_new(NULL);
    VEC_FOR (insn, *insns) {
        listing_print(g_string_truncate(line, 0), REAL_NPU, insn);
        if (!listing_parse(REAL_NPU, line->str, NULL, again, findings))
            return false;
        again->items[again->count - 1].names_tile = insn->names_tile;
    }
    return true;
}

static const char *problem_of(const char *path, struct findings *findings)
{
    const struct input_file *file = file_read(path, NULL, findings);
    struct input input;
    struct insn_list again = {0};
    if (!file || !input_read(&input, file, ROLE_ANY, findings) ||
        !through_text(&input.product->streams.items->stream.insns, &again, findings))
        return findings->list.items[0]->message;
    const struct stream *stream = &input.product->streams.items->stream;
    const struct device *device = device_for(stream->generation, stream->columns);
    struct stream_format format = {stream->version, false};
    struct word_span encoded = stream_encode(findings->arena, device, &stream->insns, format);
    if (!same_words(encoded, stream_encode(findings->arena, device, &again, format)))
        return "its listing reads back differently";
    bool is_config = strstr(path, "/config.") != NULL;
    if (is_config != (input.role == ROLE_CONFIG))
        return "it was given the wrong role";
    /* Some designs are compiled for a full ELF, which has no bias. */
    format.unbiased = true;
    bool exact =
        same_words(encoded, file->words) ||
        same_words(stream_encode(findings->arena, device, &stream->insns, format), file->words);
    return exact ? NULL : "it encodes to other bytes";
}

int main(int argc, char **argv)
{
    g_autofree char *pattern =
        g_strconcat(argv[argc - 1], "/golden/designs/*/{insts,config}.*bin", NULL);
    glob_t paths;
    if (glob(pattern, GLOB_BRACE, NULL, &paths) != 0)
        return 1;
    size_t good = 0, total = paths.gl_pathc;
    for (size_t i = 0; i < total; i++) {
        struct arena arena = {0};
        const char *problem = problem_of(paths.gl_pathv[i], &(struct findings){.arena = &arena});
        if (problem)
            printf("  %s: %s\n", paths.gl_pathv[i], problem);
        good += !problem;
        arena_free(&arena);
    }
    printf("golden streams that survive decoding, listing and encoding: %zu of %zu\n", good, total);
    globfree(&paths);
    return good != total;
}
