/* The instruction stream of npu1 until June 2024: a fixed preamble, then ops with no lengths. */
#include "load/binary/product.h"
#include "model/bd.h"

enum { PREAMBLE_WORDS = 17, PREAMBLE_SECOND_WORD = 0x01000405 };
enum { LEGACY_NOOP = 0, LEGACY_TILE_BD = 1, LEGACY_WRITE = 2, LEGACY_SYNC = 3, LEGACY_SHIM_BD = 6 };

#define OP_CODE BITS(31, 24)
#define OP_COLUMN BITS(23, 16)
#define OP_ROW BITS(15, 8)
#define OP_DIRECTION BIT(0)
#define SYNC_CHANNEL BITS(31, 24)
#define SYNC_COLUMNS BITS(23, 16)
#define SYNC_ROWS BITS(15, 8)
#define SHIM_BD_COLUMNS BITS(15, 8)
#define SHIM_BD_BUFFER BITS(7, 4)
#define SHIM_BD_ID BITS(3, 0)

bool is_legacy_stream(const struct word_span *span)
{
    return span->count >= 2 && span->words[0] == PREAMBLE_WORDS &&
           span->words[1] == PREAMBLE_SECOND_WORD;
}

/* 0 for an op whose length is not known. */
static size_t op_words(uint32_t first)
{
    static const uint8_t lengths[] = {1, 9, 3, 2, 8, 3, 10, 11, 4, 9, 44, 9, 9, 3, 2, 4, 1, 1};
    uint32_t code = field_get(OP_CODE, first);
    const struct tile_spec *tile = device_tile(npu_of(&aie2), field_get(OP_ROW, first));
    if (code == LEGACY_TILE_BD && tile->kind == TILE_CORE)
        return 1U + tile->bd_words;
    return code < G_N_ELEMENTS(lengths) ? lengths[code] : 0;
}

/* One op names the BD's host buffer too, so it is a block write and a patch. */
static size_t decode_shim_bd(const uint32_t *op, struct tile shim, struct insn *insns)
{
    const uint32_t *words = op + 2;
    struct reg bd = {REG_BD, .index = field_get(SHIM_BD_ID, op[0])};
    uint32_t address = tile_address(shim, reg_offset(aie2.tiles[TILE_SHIM], bd));
    insns[0] = (struct insn){OP_BLOCK_WRITE, .address = address, .block = {words, BD_WORDS}};
    insns[1] = (struct insn){
        OP_PATCH,
        .address = address + 4,
        .patch = {bd_get(aie2.tiles[TILE_SHIM], words, BD_ADDRESS),
                  field_get(SHIM_BD_BUFFER, op[0])},
    };
    return 2;
}

/* Returns how many instructions the op became. */
static size_t decode_op(const uint32_t *op, struct insn *insns)
{
    uint32_t code = field_get(OP_CODE, op[0]);
    struct tile tile = {(uint8_t)field_get(OP_COLUMN, op[0]), (uint8_t)field_get(OP_ROW, op[0])};
    if (code == LEGACY_SHIM_BD && field_get(SHIM_BD_COLUMNS, op[0]) == 1)
        return decode_shim_bd(op, (struct tile){tile.col, 0}, insns);
    if (code == LEGACY_WRITE)
        *insns = (struct insn){OP_WRITE, .address = tile_address(tile, op[1]), .value = op[2]};
    else if (code == LEGACY_SYNC)
        *insns = (struct insn){OP_SYNC, .sync = {tile, (uint8_t)field_get(SYNC_COLUMNS, op[1]),
                                                 (uint8_t)field_get(SYNC_ROWS, op[1]),
                                                 (uint8_t)field_get(OP_DIRECTION, op[0]),
                                                 (uint8_t)field_get(SYNC_CHANNEL, op[1]), NULL}};
    else
        *insns = (struct insn){code == LEGACY_NOOP ? OP_NOTHING : OP_UNKNOWN, .value = code};
    return 1;
}

static bool count_ops(const struct word_span *span, size_t *ops, size_t *most_insns,
                      struct findings *findings)
{
    if (span->count < PREAMBLE_WORDS)
        return refuse_word(findings, span, span->count,
                           "the stream is truncated inside its preamble of %d words",
                           PREAMBLE_WORDS);
    for (size_t at = PREAMBLE_WORDS; at < span->count; at += op_words(span->words[at]), ++*ops) {
        uint32_t first = span->words[at], code = field_get(OP_CODE, first);
        if (op_words(first) == 0)
            return refuse_word(findings, span, at, "op %zu has the unknown code %u", *ops, code);
        if (op_words(first) > span->count - at)
            return refuse_word(findings, span, at, "the stream is truncated inside op %zu", *ops);
        if ((code == LEGACY_WRITE || code == LEGACY_SHIM_BD) &&
            (field_get(OP_COLUMN, first) > INT8_MAX || field_get(OP_ROW, first) > 0x1F))
            return refuse_word(findings, span, at, "op %zu names a tile that no NPU has", *ops);
        *most_insns += code == LEGACY_SHIM_BD ? 2 : 1;
        if (*most_insns > MAX_STREAM_OPS)
            return refuse_word(findings, span, at, "the stream has more than the limit of %d ops",
                               MAX_STREAM_OPS);
    }
    return true;
}

bool read_legacy_stream(const struct word_span *span, struct stream *stream,
                        struct findings *findings)
{
    *stream = (struct stream){.version = STREAM_LEGACY, .generation = &aie2};
    struct insn_list *insns = &stream->insns;
    if (!count_ops(span, &stream->ops, &insns->capacity, findings))
        return false;
    insns->items = ARENA_ARRAY(findings->arena, struct insn, insns->capacity);
    struct origin *origin = ARENA_ARRAY(findings->arena, struct origin, stream->ops);
    for (size_t at = PREAMBLE_WORDS; at < span->count; at += op_words(span->words[at]), origin++) {
        *origin = word_origin(span, at);
        for (size_t made = decode_op(span->words + at, insns->items + insns->count); made; made--)
            insns->items[insns->count++].origin = origin;
    }
    return true;
}
