/* The listing of the core programs that a list of writes loads. */
#include "driver/report/dump.h"

#include "driver/text.h"
#include "model/isa/binary.h"

#include <string.h>

/* Where a listing goes: a file, or a JSON array of cores. */
struct code_sink {
    FILE *out;
    json_t *cores, *bundles;
};

static void put_line(struct code_sink *sink, const struct core_binary *binary, uint32_t address,
                     const char *text)
{
    const char *function = core_binary_function(binary, address);
    if (!sink->out) {
        json_array_append_new(sink->bundles,
                              json_pack("{si ss so}", "address", (int)address, "text", text,
                                        "function", json_text(function)));
        return;
    }
    g_autofree char *label = function ? g_strescape(function, NULL) : NULL;
    if (label)
        fprintf(sink->out, "%s:\n", label);
    fprintf(sink->out, "  0x%04X  %s\n", address, text);
}

/* Chess leaves bytes that are not code between functions, so after a jump and its delay slots the
 * listing goes on where the next jump could land. */
static void list_bundles(struct code_sink *sink, const struct core_binary *binary,
                         const struct isa *isa)
{
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned bundles_left = 0;
    for (uint32_t at = 0; at < binary->text_size; g_string_truncate(text, 0)) {
        struct isa_bundle bundle;
        enum isa_decoding decoding =
            isa_decode(isa, binary->text + at, binary->text_size - at, &bundle, text);
        bool is_valid = decoding == ISA_DECODED;
        put_line(sink, binary, at,
                 is_valid                  ? text->str
                 : decoding == ISA_CUT_OFF ? "(cut off)"
                                           : "(not an instruction)");
        at += is_valid ? bundle.size : 1;
        if (!is_valid || (bundles_left && --bundles_left == 0))
            at += -at % ISA_TARGET_ALIGNMENT;
        else if (ANY_BELOW(i, bundle.count,
                           bundle.instructions[i].op == ISA_JUMP ||
                               bundle.instructions[i].op == ISA_RETURN))
            bundles_left = ISA_DELAY_SLOTS;
    }
}

static const struct core_binary *first_alike(const struct core_binaries *binaries,
                                             const struct core_binary *binary)
{
    for (struct core_binary *const *other = binaries->of;; other++)
        if (*other && (*other)->text_size == binary->text_size &&
            memcmp((*other)->text, binary->text, binary->text_size) == 0)
            return *other;
}

static void list_core(struct code_sink *sink, const struct core_binary *binary,
                      const struct core_binary *alike, const char *part)
{
    bool has_code = core_binary_has_code(binary);
    const struct generation *generation = core_binary_generation(binary);
    const struct isa *isa = generation->isa;
    struct tile_text tile = tile_text(generation->devices, binary->tile),
                     other = tile_text(generation->devices, alike->tile);
    if (binary->tile.row == 0) /* an ELF whose name does not say */
        tile = (struct tile_text){"a core"};
    if (sink->out) {
        g_autofree char *escaped = part ? g_strescape(part, NULL) : NULL;
        fprintf(sink->out, "\n; %s%s%s: %u bytes", tile.text, part ? " of " : "",
                part ? escaped : "", binary->text_size);
        fprintf(sink->out,
                !has_code         ? ", all zeros\n"
                : alike != binary ? ", the same as %s\n"
                                  : " of %s code\n",
                alike != binary ? other.text : isa_name(isa));
    } else {
        sink->bundles = json_array();
        json_array_append_new(
            sink->cores,
            json_pack("{ss so si ss? ss? so}", "core", tile.text, "part", json_text(part), "bytes",
                      (int)binary->text_size, "isa", has_code ? isa_name(isa) : NULL, "same_as",
                      alike != binary ? other.text : NULL, "bundles", sink->bundles));
    }
    if (has_code && alike == binary)
        list_bundles(sink, binary, isa);
}

static void list_loaded(struct code_sink *sink, const struct insn_list *insns, const char *part)
{
    struct arena arena = {0};
    struct core_binaries binaries = {.device = device_find(aie2p.name)};
    VEC_FOR (insn, *insns)
        core_binaries_write(&binaries, &arena, insn);
    for (unsigned i = 0; i < TILE_LIMIT; i++)
        if (binaries.of[i] && binaries.of[i]->text_size)
            list_core(sink, binaries.of[i], first_alike(&binaries, binaries.of[i]), part);
    arena_free(&arena);
}

static void list_product(struct code_sink *sink, const struct product *product)
{
    if (product->core)
        list_core(sink, product->core, product->core, NULL);
    VEC_FOR (configuration, product->configurations)
        list_loaded(sink, &configuration->writes, configuration->name);
    VEC_FOR (stream, product->streams)
        list_loaded(sink, &stream->stream.insns, stream->section);
}

void dump_code_text(FILE *out, const struct product *product)
{
    fprintf(out, "; the core programs of %s\n", product->file->source.path);
    list_product(&(struct code_sink){.out = out}, product);
}

json_t *dump_code_json(const struct product *product)
{
    struct code_sink sink = {.cores = json_array()};
    list_product(&sink, product);
    return sink.cores;
}
