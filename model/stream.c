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

/* Word positions in an op. 0 stands for a field that it lacks. */
struct layout {
    uint8_t words; /* at least */
    uint8_t size, address, operand;
};

struct op_format {
    enum opcode op;
    struct layout in[2]; /* by version */
};

/* clang-format off */
#define BOTH(...) {{__VA_ARGS__}, {__VA_ARGS__}}
static const struct op_format op_formats[CODE_COUNT] = {
    [CODE_WRITE]             = {OP_WRITE,             {{6, 5, 2, 4}, {3, 0, 1, 2}}},
    [CODE_BLOCK_WRITE]       = {OP_BLOCK_WRITE,       {{4, 3, 2, 4}, {3, 2, 1, 3}}},
    [CODE_MASK_WRITE]        = {OP_MASK_WRITE,        {{7, 6, 2, 4}, {4, 0, 1, 2}}},
    [CODE_MASK_POLL]         = {OP_MASK_POLL,         {{7, 6, 2, 4}, {4, 0, 1, 2}}},
    [CODE_BUSY_POLL]         = {OP_MASK_POLL,         {{7, 6, 2, 4}, {4, 0, 1, 2}}},
    [CODE_PATCH]             = {OP_PATCH,             {{12, 1, 6, 8}, {6, 1, 2, 3}}},
    [CODE_SYNC]              = {OP_SYNC,              BOTH(4, 1, 0, 2)},
    [CODE_MERGE_SYNC]        = {OP_MERGE_SYNC,        BOTH(4, 1, 0, 2)},
    [CODE_PREEMPT]           = {OP_PREEMPT,           BOTH(1, 0, 0, 0)},
    [CODE_LOAD_PDI]          = {OP_LOAD_PDI,          BOTH(4, 0, 2, 1)},
    [CODE_CREATE_SCRATCHPAD] = {OP_CREATE_SCRATCHPAD, BOTH(4, 0, 0, 1)},
    [CODE_UPDATE]            = {OP_UPDATE,            BOTH(3, 0, 2, 1)},
    [CODE_NOOP]              = {OP_NOTHING,           BOTH(1, 0, 0, 0)},
    [CODE_PROGRAM_LOAD_MARK] = {OP_NOTHING,           BOTH(2, 0, 0, 1)},
    [CODE_READ_REGISTERS]    = {OP_NOTHING,           BOTH(4, 1, 0, 0)},
    [CODE_TIMER]             = {OP_NOTHING,           BOTH(3, 1, 0, 2)},
    [CODE_MARKER]            = {OP_NOTHING,           BOTH(3, 1, 0, 2)},
    [CODE_UPDATE_TABLE]      = {OP_UNKNOWN,           BOTH(2, 0, 0, 0)},
    [CODE_UPDATE_SCRATCHPAD] = {OP_UNKNOWN,           BOTH(1, 0, 0, 0)},
};
static const struct op_format custom_format = {OP_UNKNOWN, BOTH(2, 1, 0, 0)};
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

/* Where a patch's offset lies after its argument: version 0.1 gives the argument two words. */
static unsigned patch_offset_word(enum stream_version version)
{
    return version == STREAM_0_1 ? 2 : 1;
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

static void decode_patch(const uint32_t *operands, struct stream_format format, struct insn *insn)
{
    const uint32_t *offset = operands + patch_offset_word(format.version);
    insn->patch.arg = format.version == STREAM_0_1 ? operands[0] : byte_of(operands[0], 0);
    insn->patch.offset = (uint64_t)offset[1] << 32 | offset[0];
    if (!format.unbiased && insn->patch.arg >= FIRST_BIASED_ARG && insn->patch.offset >= HOST_BIAS)
        insn->patch.offset -= HOST_BIAS;
}

static void decode_op(const uint32_t *op, size_t length, const struct op_format *op_format,
                      struct stream_format format, struct insn *insn)
{
    struct layout layout = op_format->in[format.version];
    const uint32_t *operands = op + layout.operand;
    insn->op = (uint8_t)op_format->op;
    insn->address = layout.address ? op[layout.address] : 0;
    switch (op_format->op) {
    case OP_MASK_WRITE:
    case OP_MASK_POLL:
        insn->mask = operands[1];
        /* fall through */
    case OP_WRITE:
        insn->value = operands[0];
        break;
    case OP_BLOCK_WRITE:
        insn->block.words = operands;
        insn->block.count = (uint32_t)(length - layout.operand);
        insn->names_tile = format.version == STREAM_0_1 && op[1] != 0;
        break;
    case OP_SYNC:
        insn->sync.direction = byte_of(operands[0], 0);
        insn->sync.first = (struct tile){byte_of(operands[0], 2), byte_of(operands[0], 1)};
        insn->sync.rows = byte_of(operands[1], 1);
        insn->sync.columns = byte_of(operands[1], 2);
        insn->sync.channel = byte_of(operands[1], 3);
        break;
    case OP_MERGE_SYNC:
        insn->value = byte_of(operands[0], 0);
        insn->mask = byte_of(operands[0], 1);
        break;
    case OP_PATCH:
        decode_patch(operands, format, insn);
        break;
    case OP_LOAD_PDI:
        insn->value = op[0] >> 16;
        insn->mask = operands[0];
        break;
    case OP_CREATE_SCRATCHPAD:
        insn->value = operands[0];
        insn->mask = byte_of(op[0], 1);
        break;
    case OP_UPDATE:
        insn->update.index = byte_of(op[0], 1);
        insn->update.function = byte_of(op[0], 2);
        insn->update.operand = operands[0];
        break;
    case OP_PREEMPT:
        insn->value = byte_of(op[0], 1);
        break;
    case OP_DELAY:
    case OP_ASSERT:
    case OP_NOTHING:
    case OP_UNKNOWN:
        insn->value = byte_of(op[0], 0);
        insn->mask = layout.operand ? operands[0] : 0;
        break;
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
        struct layout layout = op_format->in[format.version];
        uint32_t bytes =
            layout.size && layout.size < end - at ? op[layout.size] : 4U * layout.words;
        if (bytes % 4 || bytes / 4 < layout.words)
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

static void encode_patch(const struct insn *insn, struct stream_format format, uint32_t *operands)
{
    bool biased = !format.unbiased && insn->patch.arg >= FIRST_BIASED_ARG;
    uint64_t offset = insn->patch.offset + (biased ? HOST_BIAS : 0);
    operands[0] = insn->patch.arg;
    memcpy(operands + patch_offset_word(format.version), &offset, sizeof offset);
}

/* `op` is zeroed, and `length` words long. */
static void encode_op(const struct insn *insn, struct stream_format format, uint32_t *op,
                      size_t length)
{
    op[0] = code_of(insn);
    struct layout layout = format_of(op[0])->in[format.version];
    uint32_t *operands = op + layout.operand;
    if (layout.size)
        op[layout.size] = (uint32_t)(4 * length);
    if (layout.address)
        op[layout.address] = insn->address;
    switch ((enum opcode)insn->op) {
    case OP_MASK_WRITE:
    case OP_MASK_POLL:
        operands[1] = insn->mask;
        /* fall through */
    case OP_WRITE:
        operands[0] = insn->value;
        break;
    case OP_BLOCK_WRITE:
        if (insn->names_tile && format.version == STREAM_0_1)
            op[1] = word_of(address_tile(insn->address).col, address_tile(insn->address).row, 0, 0);
        if (insn->block.count)
            memcpy(operands, insn->block.words, sizeof(uint32_t) * insn->block.count);
        break;
    case OP_SYNC:
        operands[0] = word_of(insn->sync.direction, insn->sync.first.row, insn->sync.first.col, 0);
        operands[1] = word_of(0, insn->sync.rows, insn->sync.columns, insn->sync.channel);
        break;
    case OP_MERGE_SYNC:
        operands[0] = word_of(insn->value, insn->mask, 0, MERGE_SYNC_TAG);
        break;
    case OP_PATCH:
        encode_patch(insn, format, operands);
        break;
    case OP_LOAD_PDI:
        op[0] |= insn->value << 16;
        operands[0] = insn->mask;
        break;
    case OP_CREATE_SCRATCHPAD:
        op[0] |= insn->mask << 8;
        operands[0] = insn->value;
        break;
    case OP_UPDATE:
        op[0] |= word_of(0, insn->update.index, insn->update.function, 0);
        operands[0] = insn->update.operand;
        break;
    case OP_PREEMPT:
        op[0] |= insn->value << 8;
        break;
    case OP_DELAY:
    case OP_ASSERT:
    case OP_NOTHING:
    case OP_UNKNOWN:
        if (layout.operand)
            operands[0] = insn->mask;
        break;
    }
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
        encode_op(insn, format, op, length);
        op += length;
    }
    return (struct word_span){.words = words, .count = count};
}
