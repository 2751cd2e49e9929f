#include "tests/isa/assembler.h"

#include "model/isa/table.h"
#include "model/registers.h"

#include <stdlib.h>
#include <string.h>

enum { NOP_SLOT = SLOT_KINDS - 1 };

struct assembler {
    const struct isa *isa;
    GHashTable *labels; /* to 1 + the address */
};

static uint64_t field_bits(const struct isa_operand *operand, uint64_t field)
{
    return (field & ((UINT64_C(1) << operand->width) - 1)) << operand->low |
           (field >> operand->width & ((UINT64_C(1) << operand->upper_width) - 1))
               << operand->upper_low;
}

/* Each of these three returns the rest of the text, or NULL if it does not fit. */
static const char *take_register(const struct register_run *run, const char *text, uint64_t *field)
{
    for (; run->name; run++)
        for (unsigned i = 0; i < run->count; i++) {
            g_autofree char *name = g_strdup_printf(run->is_numbered ? "%s%u" : "%s", run->name,
                                                    run->first + i * run->step);
            *field = run->code + i * run->code_step;
            if (g_str_has_prefix(text, name) && !g_ascii_isalnum(text[strlen(name)]))
                return text + strlen(name);
        }
    return NULL;
}

static const char *take_immediate(const struct assembler *assembler,
                                  const struct isa_operand *operand, const char *text,
                                  uint64_t *field)
{
    char *rest;
    int64_t number = strtoll(text, &rest, 0);
    if (rest == text) {
        rest += strcspn(text, ",]");
        g_autofree char *label = g_strndup(text, (size_t)(rest - text));
        number = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(assembler->labels, label)) - 1;
        if (number < 0)
            return NULL;
    }
    int64_t span = INT64_C(1) << (operand->width + operand->upper_width);
    int64_t least = operand->type == OPERAND_UNSIGNED ? 0
                    : operand->type == OPERAND_SIGNED ? -span / 2
                                                      : -span;
    int64_t units = (int32_t)number / operand->detail;
    *field = (uint64_t)units;
    return number % operand->detail == 0 && units >= least && units < least + span ? rest : NULL;
}

static bool fit_syntax(const struct assembler *assembler, const struct isa_form *form,
                       const char *syntax, const char *text, uint64_t *bits)
{
    while (*syntax && *syntax != '$' && *syntax != '<')
        if (*syntax++ != *text++)
            return false;
    if (*syntax == '$') {
        const struct isa_operand *operand = &form->operands[syntax[1] - '0'];
        uint64_t field = 0;
        text = operand->type == OPERAND_REGISTER
                   ? take_register(assembler->isa->classes[operand->detail], text, &field)
                   : take_immediate(assembler, operand, text, &field);
        if (!text || !fit_syntax(assembler, form, syntax + 2, text, bits))
            return false;
        *bits |= field_bits(operand, field);
        return true;
    }
    for (uint64_t bit = 0; *syntax && bit < 2; bit++) {
        const char *choice = strchr(syntax, bit ? '|' : ':') + 1;
        size_t length = strcspn(choice, "|>");
        if (strncmp(text, choice, length) == 0 &&
            fit_syntax(assembler, form, strchr(syntax, '>') + 1, text + length, bits)) {
            *bits |= bit << strtoul(syntax + 1, NULL, 10);
            return true;
        }
    }
    return !*syntax && !*text;
}

/* Returns the kind of slot that it goes in. */
static unsigned assemble_instruction(const struct assembler *assembler, const char *text,
                                     uint64_t *slots)
{
    for (unsigned kind = 0; kind < SLOT_KINDS; kind++)
        for (size_t i = 0; i < assembler->isa->slots[kind].count; i++) {
            const struct isa_form *form = &assembler->isa->slots[kind].forms[i];
            uint64_t bits = form->match;
            if (fit_syntax(assembler, form, form->syntax, text, &bits)) {
                slots[kind] = bits;
                return kind;
            }
        }
    g_error("%s has no instruction `%s`", assembler->isa->name, text);
}

static bundle_bits assemble_bundle(const struct assembler *assembler, const char *line)
{
    const struct isa *isa = assembler->isa;
    uint64_t slots[SLOT_KINDS];
    for (unsigned kind = 0; kind < SLOT_KINDS; kind++)
        slots[kind] = isa->slots[kind].forms->match;
    unsigned filled = 0;
    g_auto(GStrv) instructions = g_strsplit(line, ";", 0);
    for (char **text = instructions; *text; text++) {
        unsigned kind = assemble_instruction(assembler, g_strstrip(*text), slots);
        if (filled >> kind & 1)
            g_error("two instructions need one slot in `%s`", line);
        filled |= kind == NOP_SLOT ? 0 : 1U << kind;
    }
    for (size_t i = 0; i < isa->format_count; i++) {
        const struct bundle_format *format = &isa->formats[i];
        bundle_bits bits = format->match;
        unsigned missing = filled;
        for (unsigned kind = 0; kind < SLOT_KINDS; kind++)
            if (format->slot_at[kind]) {
                bits |= (bundle_bits)slots[kind] << format->slot_at[kind];
                missing &= ~(1U << kind);
            }
        if (format->size == ISA_LONGEST_BUNDLE && !missing)
            return bits;
    }
    g_error("no bundle has the slots of `%s`", line);
}

static size_t bundles_in(const char *line)
{
    return g_str_has_prefix(line, "nop*") ? strtoul(line + strlen("nop*"), NULL, 10)
                                          : *line && !g_str_has_suffix(line, ":");
}

struct blob assemble(struct arena *arena, const struct generation *generation, const char *source)
{
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct assembler assembler = {generation->isa, labels};
    g_auto(GStrv) lines = g_strsplit(source, "\n", 0);
    size_t size = 0;
    for (char **line = lines; *line; line++) {
        if (g_str_has_suffix(g_strstrip(*line), ":"))
            g_hash_table_insert(labels, g_strndup(*line, strlen(*line) - 1),
                                GSIZE_TO_POINTER(size + 1));
        size += ISA_LONGEST_BUNDLE * bundles_in(*line);
    }
    struct blob program = {arena_alloc(arena, size), .capacity = size};
    for (char **line = lines; *line; line++)
        for (size_t i = 0; i < bundles_in(*line); i++, program.size += ISA_LONGEST_BUNDLE) {
            bundle_bits bits =
                assemble_bundle(&assembler, g_str_has_prefix(*line, "nop*") ? "nop" : *line);
            memcpy(program.bytes + program.size, &bits, sizeof bits);
        }
    return program;
}

const char *steps_loading(struct arena *arena, struct tile tile, struct blob program)
{
    g_autoptr(GString) steps = g_string_new(NULL);
    g_string_printf(steps, "blockwrite %#x", tile_address(tile, 0x20000));
    for (size_t at = 0; at + 4 <= program.size; at += 4) {
        uint32_t word;
        memcpy(&word, program.bytes + at, sizeof word);
        g_string_append_printf(steps, " %#x", word);
    }
    return arena_printf(arena, "%s\ncore-control %u,%u enable\n", steps->str, tile.col, tile.row);
}
