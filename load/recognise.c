#include "load/recognise.h"

#include "load/binary/product.h"
#include "load/scenario/values.h"

#include <elf.h>
#include <string.h>

enum { HEX_DIGITS = 8, ELFOSABI_NPU = 69, MACHINE_AIE = 264 };

#define STARTS_WITH(bytes, size, literal) \
    ((size) >= sizeof(literal) - 1 && memcmp(bytes, literal, sizeof(literal) - 1) == 0)

enum file_kind recognise_binary(const uint8_t *bytes, size_t size)
{
    struct word_span span = {.words = (const uint32_t *)bytes, .count = size / 4};
    if ((span.count && is_stream_header(span.words[0])) || is_legacy_stream(&span))
        return FILE_STREAM;
    if (STARTS_WITH(bytes, size, ELFMAG))
        return size > EI_OSABI && bytes[EI_OSABI] == ELFOSABI_NPU ? FILE_ELF
               : size >= sizeof(Elf32_Ehdr) && ((const Elf32_Ehdr *)bytes)->e_machine == MACHINE_AIE
                   ? FILE_CORE_ELF
                   : FILE_UNKNOWN;
    if (STARTS_WITH(bytes, size, "xclbin2\0"))
        return FILE_XCLBIN;
    if (is_pdi(&span))
        return FILE_PDI;
    if (is_cdo(&span))
        return FILE_CDO;
    return are_control_packets(&span) ? FILE_CONTROL_PACKETS : FILE_UNKNOWN;
}

static bool starts_comment(const char *text)
{
    return text[0] == ';' || text[0] == '#' || (text[0] == '/' && text[1] == '/');
}

/* Passes white space and comments, and counts the lines that end on the way. */
static const char *next_token(const char *text, uint32_t *line)
{
    for (;; text++) {
        if (starts_comment(text))
            text += strcspn(text, "\n");
        if (!g_ascii_isspace(*text))
            return text;
        *line += *text == '\n';
    }
}

/* The end of the word, or NULL if the text does not start with one. */
static const char *take_hex_word(const char *text, uint32_t *word)
{
    if (text[0] == '0' && g_ascii_tolower(text[1]) == 'x')
        text += 2;
    *word = 0;
    for (int i = 0; i < HEX_DIGITS; i++, text++) {
        if (!g_ascii_isxdigit(*text))
            return NULL;
        *word = *word << 4 | (uint32_t)(*text <= '9' ? *text - '0' : (*text | 0x20) - 'a' + 10);
    }
    return !*text || g_ascii_isspace(*text) || starts_comment(text) ? text : NULL;
}

bool is_hex_text(const char *text)
{
    uint32_t line = 0, words[2];
    for (size_t i = 0; i < G_N_ELEMENTS(words) && text; i++)
        text = take_hex_word(next_token(text, &line), &words[i]);
    if (!text)
        return false;
    /* Two words are only the headers of a control packet, which is enough. */
    return recognise_binary((const uint8_t *)words, sizeof words) != FILE_UNKNOWN;
}

bool read_hex_text(struct input_file *file, struct findings *findings)
{
    const char *text = file->source.text;
    size_t most = strlen(text) / HEX_DIGITS + 1, count = 0;
    uint32_t *words = ARENA_ARRAY(findings->arena, uint32_t, most);
    uint32_t *lines = ARENA_ARRAY(findings->arena, uint32_t, most);
    file->words = (struct word_span){words, most, &file->source, .lines = lines};
    for (uint32_t line = 1; *(text = next_token(text, &line)); count++) {
        lines[count] = line;
        text = take_hex_word(text, &words[count]);
        if (!text)
            return refuse_word(findings, &file->words, count,
                               "expected a word of eight hex digits");
    }
    file->words.count = count;
    return true;
}

enum file_kind recognise_text(const char *text, const char *path)
{
    static const char *const mlir_openings[] = {"module", "builtin.", "aie.", "func.", "%", "!"};
    uint32_t line = 0;
    const char *first = next_token(text, &line);
    if (*first == '[' && g_ascii_isalpha(first[1 + strspn(first + 1, " \t")]))
        return FILE_SCENARIO;
    first += *first == '"';
    for (size_t i = 0; i < G_N_ELEMENTS(mlir_openings); i++)
        if (g_ascii_strncasecmp(first, mlir_openings[i], strlen(mlir_openings[i])) == 0)
            return FILE_MLIR;
    /* The start says nothing, so let the name choose the reader that will explain what is wrong. */
    if (has_extension(path, ".mlir"))
        return FILE_MLIR;
    return has_extension(path, ".ini") ? FILE_SCENARIO : FILE_UNKNOWN;
}

const char *describe_unknown(const uint8_t *bytes, size_t size)
{
    static const uint8_t later_osabis[] = {64, 70, 75, 86, 105}; /* as aiebu writes them */
    if (size == 0)
        return "the file is empty";
    if (STARTS_WITH(bytes, size, ELFMAG) && size > EI_OSABI &&
        memchr(later_osabis, bytes[EI_OSABI], sizeof later_osabis))
        return "this ELF holds control code for another generation of array (aie2ps or aie4), "
               "which is not modelled";
    if (STARTS_WITH(bytes, size, ELFMAG))
        return "this ELF file holds a program for the host, not NPU instructions";
    if (STARTS_WITH(bytes, size, "ML\xEFR"))
        return "this is MLIR bytecode; print it as text with aie-opt";
    if (STARTS_WITH(bytes, size, "version https://git-lfs"))
        return "this is a Git LFS pointer; fetch the file itself with `git lfs pull`";
    return "this is not a scenario, MLIR, an instruction stream, an xclbin, a PDI, a CDO, an NPU "
           "ELF or control packets";
}
