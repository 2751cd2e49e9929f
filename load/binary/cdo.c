/* CDOs, plain and transformed: a configuration as a list of register writes. */
#include "load/binary/product.h"
#include "model/registers.h"

enum { HEADER_WORDS = 5, LENGTH_WORD = 3, CDO_MAGIC = 0x004F4443, LONG_PAYLOAD = 255 };

enum {
    CDO_MASK_POLL = 0x101,
    CDO_MASK_WRITE,
    CDO_WRITE,
    CDO_DELAY,
    CDO_BLOCK_WRITE,
    CDO_MASK_POLL_64,
    CDO_MASK_WRITE_64,
    CDO_WRITE_64,
    CDO_FILL = 0x10C,
    CDO_NOOP = 0x111,
    CDO_MARKER = 0x119,
    CDO_RUN_BASE = 0x100, /* a transformed CDO numbers its commands without this */
};

#define COMMAND_CODE BITS(15, 0)
#define COMMAND_PAYLOAD BITS(23, 16)
#define RUN_BLOCK_WORDS BITS(15, 0)
#define RUN_BLOCK_ZEROS BIT(16)

struct cdo_reader {
    struct product *product;
    const struct word_span *span;
    struct insn_list *writes;
    struct findings *findings;
};

/* A command's operands: an address, with a high word before it in the 64-bit forms, then more. */
struct command_form {
    uint32_t code;
    enum opcode op;
    uint8_t address, words;
};

static const struct command_form *form_of(uint32_t code)
{
    static const struct command_form forms[] = {
        {CDO_WRITE, OP_WRITE, 0, 2},
        {CDO_MASK_WRITE, OP_MASK_WRITE, 0, 3},
        {CDO_BLOCK_WRITE, OP_BLOCK_WRITE, 1, 2},
        {CDO_WRITE_64, OP_WRITE, 1, 3},
        {CDO_MASK_WRITE_64, OP_MASK_WRITE, 1, 4},
        {CDO_MASK_POLL, OP_MASK_POLL, 0, 3},
        {CDO_MASK_POLL_64, OP_MASK_POLL, 1, 4},
        {CDO_FILL, OP_BLOCK_WRITE, 1, 4},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        if (forms[i].code == code)
            return &forms[i];
    return NULL;
}

bool is_cdo(const struct word_span *span)
{
    return span->count >= 2 && span->words[0] == HEADER_WORDS - 1 && span->words[1] == CDO_MAGIC;
}

static bool begin(struct cdo_reader *reader)
{
    const struct word_span *span = reader->span;
    if (!is_cdo(span) || span->count < HEADER_WORDS) {
        refuse_word(reader->findings, span, 0, "expected the 20-byte header of a CDO");
        return false;
    }
    struct arena *arena = reader->findings->arena;
    struct origin origin = word_origin(span, 0);
    struct configuration *configuration = VEC_ADD(arena, reader->product->configurations);
    configuration->origin = arena_copy(arena, &origin, sizeof origin);
    reader->writes = &configuration->writes;
    return true;
}

static bool within_limits(struct cdo_reader *reader, size_t at, size_t words)
{
    reader->product->words_written += words;
    if (++reader->product->commands > MAX_CONFIG_COMMANDS ||
        reader->product->words_written > MAX_CONFIG_WORDS)
        return refuse_word(reader->findings, reader->span, at,
                           "the file configures more than the limit of %d commands or %d words",
                           MAX_CONFIG_COMMANDS, MAX_CONFIG_WORDS);
    return true;
}

static void add(struct cdo_reader *reader, size_t at, struct insn insn)
{
    struct arena *arena = reader->findings->arena;
    struct origin origin = word_origin(reader->span, at);
    insn.origin = arena_copy(arena, &origin, sizeof origin);
    *VEC_ADD(arena, *reader->writes) = insn;
}

/* With no `words`, the block is `fill` repeated. */
static bool add_block(struct cdo_reader *reader, size_t at, uint32_t address, const uint32_t *words,
                      uint32_t count, uint32_t fill)
{
    if (!within_limits(reader, at, count))
        return false;
    if (!words) {
        uint32_t *filled = ARENA_ARRAY(reader->findings->arena, uint32_t, count);
        for (uint32_t i = 0; fill && i < count; i++)
            filled[i] = fill;
        words = filled;
    }
    add(reader, at, (struct insn){OP_BLOCK_WRITE, .address = address, .block = {words, count}});
    return true;
}

static bool add_command(struct cdo_reader *reader, size_t at, uint32_t code,
                        const uint32_t *payload, uint32_t words)
{
    const struct command_form *form = form_of(code);
    if (code == CDO_NOOP || code == CDO_DELAY || code == CDO_MARKER)
        return true;
    if (form && words < form->words)
        return refuse_word(reader->findings, reader->span, at,
                           "command 0x%X needs %u words, and has %u", code, form->words, words);
    struct insn insn = {OP_UNKNOWN, .value = code};
    if (form) {
        const uint32_t *rest = payload + form->address + 1;
        uint32_t address = payload[form->address];
        if (code == CDO_FILL)
            return add_block(reader, at, address, NULL, rest[0], rest[1]);
        if (code == CDO_BLOCK_WRITE)
            return add_block(reader, at, address, rest, words - form->words, 0);
        bool masked = form->op != OP_WRITE;
        insn = (struct insn){(uint8_t)form->op, .address = address, .value = rest[masked]};
        insn.mask = masked ? rest[0] : 0;
    }
    if (!within_limits(reader, at, 1))
        return false;
    add(reader, at, insn);
    return true;
}

bool read_cdo(struct product *product, const struct word_span *span, struct findings *findings)
{
    struct cdo_reader reader = {product, span, .findings = findings};
    if (!begin(&reader))
        return false;
    size_t end = HEADER_WORDS + (size_t)span->words[LENGTH_WORD];
    if (end > span->count)
        return refuse_word(findings, span, LENGTH_WORD,
                           "the CDO is truncated: its header promises %zu bytes, and only %zu are "
                           "there",
                           4 * end, 4 * span->count);
    for (size_t at = HEADER_WORDS; at < end;) {
        size_t payload = at + 1;
        uint32_t words = field_get(COMMAND_PAYLOAD, span->words[at]);
        if (words == LONG_PAYLOAD && payload < end)
            words = span->words[payload++];
        if (words > end - payload)
            return refuse_word(findings, span, at, "this command runs past the end of the CDO");
        if (!add_command(&reader, at, field_get(COMMAND_CODE, span->words[at]),
                         span->words + payload, words))
            return false;
        at = payload + words;
    }
    return true;
}

/* The entry is the address (two words), a byte offset in the data area, and a length. */
static bool add_run_block(struct cdo_reader *reader, size_t at, size_t data_area)
{
    const struct word_span *span = reader->span;
    const uint32_t *entry = span->words + at;
    uint32_t count = field_get(RUN_BLOCK_WORDS, entry[3]);
    if (entry[3] & RUN_BLOCK_ZEROS)
        return add_block(reader, at, entry[1], NULL, count, 0);
    /* The tool that transforms a PDI leaves the header out of its length, and so cuts as many words
     * off the last block. */
    size_t first = data_area + entry[2] / 4;
    if (entry[2] % 4 || first + count > span->count + HEADER_WORDS)
        return refuse_word(reader->findings, span, at, "this block's data lies outside the PDI");
    first = MIN(first, span->count);
    return add_block(reader, at, entry[1], span->words + first,
                     (uint32_t)MIN(count, span->count - first), 0);
}

bool read_transformed_cdo(struct product *product, const struct word_span *span, size_t run_bytes,
                          struct findings *findings)
{
    struct cdo_reader reader = {product, span, .findings = findings};
    if (!begin(&reader))
        return false;
    size_t end = HEADER_WORDS + run_bytes / 4;
    if (end > span->count)
        return refuse_word(findings, span, 0, "the commands run past the end of the PDI");
    for (size_t at = HEADER_WORDS; at < end;) {
        uint32_t code = CDO_RUN_BASE + span->words[at];
        const struct command_form *form = form_of(code);
        if (!form || form->op == OP_MASK_POLL || code == CDO_FILL)
            return refuse_word(findings, span, at, "a run has the unknown command %u",
                               span->words[at]);
        uint32_t entry_words = code == CDO_BLOCK_WRITE ? 4 : form->words;
        if (end - at < 2 || span->words[at + 1] > (end - at - 2) / entry_words)
            return refuse_word(findings, span, at, "this run goes past the end of the commands");
        uint32_t entries = span->words[at + 1];
        for (at += 2; entries; entries--, at += entry_words)
            if (code == CDO_BLOCK_WRITE
                    ? !add_run_block(&reader, at, end)
                    : !add_command(&reader, at, code, span->words + at, entry_words))
                return false;
    }
    return true;
}
