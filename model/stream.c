/* Codes and layouts are aie-rt's (xaie_txn.h) and aiebu's (aie2_blob_preprocessor_input.cpp); the
 * marker is known from real files only. The bias is mlir-aie's (AIETargetNPU.cpp). */
#include "model/stream.h"

#include "model/registers.h"

#include <string.h>

_Static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "words are used where they lie in the file");

enum {
    CODE_WRITE = 0,
    CODE_BLOCK_WRITE = 1,
    CODE_MASK_WRITE = 3,
    CODE_MASK_POLL = 4,
    CODE_NOOP = 5,
    CODE_PREEMPT = 6,
    CODE_BUSY_POLL = 7,
    CODE_LOAD_PDI = 8,
    CODE_PROGRAM_LOAD_MARK = 9,
    CODE_CREATE_SCRATCHPAD = 10,
    CODE_UPDATE_TABLE = 11,
    CODE_UPDATE = 12,
    CODE_UPDATE_SCRATCHPAD = 13,
    CODE_SYNC = 128, /* from here on, the second word is the op's size */
    CODE_PATCH = 129,
    CODE_READ_REGISTERS = 130,
    CODE_TIMER = 131,
    CODE_MERGE_SYNC = 132,
    CODE_MARKER = 134,
    CODE_COUNT,
};

enum { HEADER_WORDS = 4, FIRST_BIASED_ARG = 5, MERGE_SYNC_TAG = 17 };
#define HOST_BIAS 0x80000000U

static const uint32_t version_halves[] = {[STREAM_0_1] = 0x0100, [STREAM_1_0] = 0x0001};

struct layout {
    uint8_t words; /* at least */
    uint8_t size;  /* the word that holds the op's size, or 0 */
    struct insn_part parts[7];
};

struct op_format {
    enum opcode op;
    struct layout in[2]; /* by version */
};

/* clang-format off */
#define IN(words, size, ...) {words, size, {__VA_ARGS__}}
#define BOTH(...) {IN(__VA_ARGS__), IN(__VA_ARGS__)}
#define WORD(member, word) INSN_PART(member, 4, word, 0)
#define BYTE(member, word, byte) INSN_PART(member, 1, word, byte)
#define CODE BYTE(value, 0, 0)
#define MASKED {IN(7, 6, WORD(address, 2), WORD(value, 4), WORD(mask, 5)), \
                IN(4, 0, WORD(address, 1), WORD(value, 2), WORD(mask, 3))}
static const struct op_format op_formats[CODE_COUNT] = {
    [CODE_WRITE]             = {OP_WRITE,       {IN(6, 5, WORD(address, 2), WORD(value, 4)), IN(3, 0, WORD(address, 1), WORD(value, 2))}},
    [CODE_BLOCK_WRITE]       = {OP_BLOCK_WRITE, {IN(4, 3, WORD(address, 2)), IN(3, 2, WORD(address, 1))}},
    [CODE_MASK_WRITE]        = {OP_MASK_WRITE,  MASKED},
    [CODE_MASK_POLL]         = {OP_MASK_POLL,   MASKED},
    [CODE_BUSY_POLL]         = {OP_MASK_POLL,   MASKED},
    [CODE_PATCH]             = {OP_PATCH,       {IN(12, 1, WORD(address, 6), WORD(patch.arg, 8), INSN_PART(patch.offset, 8, 10, 0)),
                                                 IN(6, 1, WORD(address, 2), BYTE(patch.arg, 3, 0), INSN_PART(patch.offset, 8, 4, 0))}},
    [CODE_SYNC]              = {OP_SYNC,        BOTH(4, 1, BYTE(sync.direction, 2, 0), BYTE(sync.first.row, 2, 1), BYTE(sync.first.col, 2, 2),
                                                     BYTE(sync.rows, 3, 1), BYTE(sync.columns, 3, 2), BYTE(sync.channel, 3, 3))},
    [CODE_MERGE_SYNC]        = {OP_MERGE_SYNC,  BOTH(4, 1, BYTE(value, 2, 0), BYTE(mask, 2, 1))},
    [CODE_PREEMPT]           = {OP_PREEMPT,     BOTH(1, 0, BYTE(value, 0, 1))},
    [CODE_LOAD_PDI]          = {OP_LOAD_PDI,    BOTH(4, 0, INSN_PART(value, 2, 0, 2), WORD(mask, 1), WORD(address, 2))},
    [CODE_CREATE_SCRATCHPAD] = {OP_CREATE_SCRATCHPAD, BOTH(4, 0, BYTE(mask, 0, 1), WORD(value, 1))},
    [CODE_UPDATE]            = {OP_UPDATE,      BOTH(3, 0, BYTE(update.index, 0, 1), BYTE(update.function, 0, 2), WORD(update.operand, 1), WORD(address, 2))},
    [CODE_NOOP]              = {OP_NOTHING,     BOTH(1, 0, CODE)},
    [CODE_PROGRAM_LOAD_MARK] = {OP_NOTHING,     BOTH(2, 0, CODE, WORD(mask, 1))},
    [CODE_READ_REGISTERS]    = {OP_NOTHING,     BOTH(4, 1, CODE)},
    [CODE_TIMER]             = {OP_NOTHING,     BOTH(3, 1, CODE, WORD(mask, 2))},
    [CODE_MARKER]            = {OP_NOTHING,     BOTH(3, 1, CODE, WORD(mask, 2))},
    [CODE_UPDATE_TABLE]      = {OP_UNKNOWN,     BOTH(2, 0, CODE)},
    [CODE_UPDATE_SCRATCHPAD] = {OP_UNKNOWN,     BOTH(1, 0, CODE)},
};
static const struct op_format custom_format = {OP_UNKNOWN, BOTH(2, 1, CODE)};
/* clang-format on */

/* NULL for an op whose length cannot be known. */
static const struct op_format *format_of(uint32_t code)
{
    if (code < CODE_COUNT && op_formats[code].in[0].words)
        return &op_formats[code];
    return code >= CODE_SYNC ? &custom_format : NULL;
}

static uint8_t byte_of(uint32_t word, unsigned index)
{
    return (uint8_t)(word >> 8 * index);
}

static uint32_t word_of(uint32_t byte0, uint32_t byte1, uint32_t byte2, uint32_t byte3)
{
    return byte0 | byte1 << 8 | byte2 << 16 | byte3 << 24;
}

struct origin word_origin(const struct word_span *span, size_t word)
{
    if (span->lines && span->count)
        return (struct origin){span->file, .line = span->lines[MIN(word, span->count - 1)]};
    return (struct origin){span->file, .column = (uint32_t)(span->offset + 4 * word)};
}

bool refuse_word(struct findings *findings, const struct word_span *span, size_t word,
                 const char *format, ...)
{
    struct origin *origin = ARENA_NEW(findings->arena, struct origin);
    *origin = word_origin(span, word);
    va_list args;
    va_start(args, format);
    findings_vadd(findings, FINDING_INPUT, SEVERITY_ERROR, origin, format, args);
    va_end(args);
    return false;
}

static const struct generation *claimed_generation(uint32_t first_word)
{
    FOR_EACH_GENERATION (generation)
        if (generation->stream_code == byte_of(first_word, 2))
            return generation;
    return NULL;
}

bool is_stream_header(uint32_t first_word)
{
    uint32_t version = first_word & 0xFFFF;
    return (version == version_halves[STREAM_0_1] || version == version_halves[STREAM_1_0]) &&
           claimed_generation(first_word) && byte_of(first_word, 3) != 0;
}

static bool is_biased(const struct insn *insn, struct stream_format format)
{
    return insn->op == OP_PATCH && !format.unbiased && insn->patch.arg >= FIRST_BIASED_ARG;
}

static void decode_op(const uint32_t *op, size_t length, const struct op_format *op_format,
                      struct stream_format format, struct insn *insn)
{
    const struct layout *layout = &op_format->in[format.version];
    insn->op = (uint8_t)op_format->op;
    insn_unpack(insn, layout->parts, op);
    if (is_biased(insn, format) && insn->patch.offset >= HOST_BIAS)
        insn->patch.offset -= HOST_BIAS;
    if (insn->op == OP_BLOCK_WRITE) {
        insn->block.words = op + layout->words;
        insn->block.count = (uint32_t)(length - layout->words);
        insn->names_tile = format.version == STREAM_0_1 && op[1] != 0;
    }
}

static bool decode_header(const struct word_span *span, struct stream *stream,
                          struct findings *findings)
{
    const uint32_t *header = span->words;
    if (span->count && !is_stream_header(header[0]))
        return refuse_word(findings, span, 0, "0x%08X does not begin an instruction stream",
                           header[0]);
    if (span->count < HEADER_WORDS)
        return refuse_word(findings, span, span->count,
                           "the stream is truncated inside its 16-byte header");
    if (header[3] > 4 * span->count)
        return refuse_word(findings, span, 3,
                           "the stream is truncated: its header promises %u bytes, and only %zu "
                           "are there",
                           header[3], 4 * span->count);
    if (header[3] % 4 || header[3] / 4 < HEADER_WORDS + (size_t)header[2])
        return refuse_word(findings, span, 2, "the header's %u bytes cannot hold its %u ops",
                           header[3], header[2]);
    if (header[2] > MAX_STREAM_OPS)
        return refuse_word(findings, span, 2, "the stream has %u ops; the limit is %d", header[2],
                           MAX_STREAM_OPS);
    for (size_t i = header[3] / 4; i < span->count; i++)
        if (header[i] != 0)
            return refuse_word(findings, span, i,
                               "more data follows the %u bytes that the header promises",
                               header[3]);
    *stream = (struct stream){
        .version = (header[0] & 0xFFFF) == version_halves[STREAM_0_1] ? STREAM_0_1 : STREAM_1_0,
        .generation = claimed_generation(header[0]),
        .columns = byte_of(header[1], 0),
        .ops = header[2],
    };
    return true;
}

bool stream_decode(const struct word_span *span, bool unbiased, struct stream *stream,
                   struct findings *findings)
{
    if (!decode_header(span, stream, findings))
        return false;
    struct stream_format format = {stream->version, unbiased};
    struct insn *insns = ARENA_ARRAY(findings->arena, struct insn, stream->ops);
    struct origin *origins = ARENA_ARRAY(findings->arena, struct origin, stream->ops);
    size_t at = HEADER_WORDS, end = span->words[3] / 4;
    for (size_t i = 0; i < stream->ops; i++) {
        if (at == end)
            return refuse_word(findings, span, at,
                               "the stream ends after %zu of the %zu ops that its header promises",
                               i, stream->ops);
        const uint32_t *op = span->words + at;
        const struct op_format *op_format = format_of(byte_of(op[0], 0));
        if (!op_format)
            return refuse_word(findings, span, at, "op %zu has the unknown code %u", i,
                               byte_of(op[0], 0));
        const struct layout *layout = &op_format->in[format.version];
        uint32_t bytes =
            layout->size && layout->size < end - at ? op[layout->size] : 4U * layout->words;
        if (bytes % 4 || bytes / 4 < layout->words)
            return refuse_word(findings, span, at, "op %zu (code %u) cannot be %u bytes long", i,
                               byte_of(op[0], 0), bytes);
        if (bytes / 4 > end - at)
            return refuse_word(findings, span, at, "op %zu runs past the end of the stream", i);
        decode_op(op, bytes / 4, op_format, format, &insns[i]);
        origins[i] = word_origin(span, at);
        insns[i].origin = &origins[i];
        at += bytes / 4;
    }
    if (at != end)
        return refuse_word(findings, span, at,
                           "%zu bytes remain after the %zu ops that the header promises",
                           4 * (end - at), stream->ops);
    stream->insns = (struct insn_list){insns, stream->ops, stream->ops};
    return true;
}

static uint32_t code_of(const struct insn *insn)
{
    static const uint8_t codes[] = {
        [OP_WRITE] = CODE_WRITE,
        [OP_BLOCK_WRITE] = CODE_BLOCK_WRITE,
        [OP_MASK_WRITE] = CODE_MASK_WRITE,
        [OP_MASK_POLL] = CODE_MASK_POLL,
        [OP_SYNC] = CODE_SYNC,
        [OP_MERGE_SYNC] = CODE_MERGE_SYNC,
        [OP_PATCH] = CODE_PATCH,
        [OP_LOAD_PDI] = CODE_LOAD_PDI,
        [OP_CREATE_SCRATCHPAD] = CODE_CREATE_SCRATCHPAD,
        [OP_UPDATE] = CODE_UPDATE,
        [OP_PREEMPT] = CODE_PREEMPT,
    };
    if (insn->op < G_N_ELEMENTS(codes))
        return codes[insn->op];
    const struct op_format *format = format_of(insn->value);
    if (insn->value <= UINT8_MAX && format && format->op == insn->op)
        return insn->value;
    return insn->op == OP_NOTHING ? CODE_NOOP : UINT8_MAX;
}

static size_t encoded_words(const struct insn *insn, enum stream_version version)
{
    size_t data = insn->op == OP_BLOCK_WRITE ? insn->block.count : 0;
    return format_of(code_of(insn))->in[version].words + data;
}

/* `op` is zeroed, and `length` words long. */
static void encode_op(struct insn insn, struct stream_format format, uint32_t *op, size_t length)
{
    uint32_t code = code_of(&insn);
    const struct layout *layout = &format_of(code)->in[format.version];
    if (is_biased(&insn, format))
        insn.patch.offset += HOST_BIAS;
    insn_pack(&insn, layout->parts, op);
    op[0] = (op[0] & ~0xFFU) | code;
    if (layout->size)
        op[layout->size] = (uint32_t)(4 * length);
    if (insn.op == OP_MERGE_SYNC)
        op[2] |= word_of(0, 0, 0, MERGE_SYNC_TAG);
    if (insn.op == OP_BLOCK_WRITE && insn.names_tile && format.version == STREAM_0_1)
        op[1] = word_of(address_tile(insn.address).col, address_tile(insn.address).row, 0, 0);
    if (insn.op == OP_BLOCK_WRITE && insn.block.count)
        memcpy(op + layout->words, insn.block.words, sizeof(uint32_t) * insn.block.count);
}

struct word_span stream_encode(struct arena *arena, const struct device *device,
                               const struct insn_list *insns, struct stream_format format)
{
    size_t count = HEADER_WORDS;
    VEC_FOR (insn, *insns)
        count += encoded_words(insn, format.version);
    uint32_t *words = ARENA_ARRAY(arena, uint32_t, count);
    words[0] = version_halves[format.version] |
               word_of(0, 0, device->generation->stream_code, device->rows);
    words[1] = word_of(device->columns, device->mem_rows, 0, 0);
    words[2] = (uint32_t)insns->count;
    words[3] = (uint32_t)(4 * count);
    uint32_t *op = words + HEADER_WORDS;
    VEC_FOR (insn, *insns) {
        size_t length = encoded_words(insn, format.version);
        encode_op(*insn, format, op, length);
        op += length;
    }
    return (struct word_span){.words = words, .count = count};
}
