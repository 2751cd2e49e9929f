/* Buffer descriptor fields. Values are as the registers hold them: words, steps minus 1. */
#ifndef AIESIM_MODEL_BD_H
#define AIESIM_MODEL_BD_H

#include "model/registers.h"

enum { BD_WORDS = 8 };

/* clang-format off */
#define BD_AT(word, high, low) {word, BITS(high, low)}
#define BD_ABSENT {0, 0}
#define BD_FIELDS(X) /*                         shim              mem               core */ \
    X(LENGTH,            "length",            BD_AT(0, 31,  0), BD_AT(0, 16,  0), BD_AT(0, 13,  0)) \
    X(ADDRESS,           "address",           BD_AT(1, 31,  0), BD_AT(1, 18,  0), BD_AT(0, 27, 14)) \
    X(ADDRESS_HIGH,      "address_high",      BD_AT(2, 15,  0), BD_ABSENT,        BD_ABSENT)        \
    X(PACKET,            "packet",            BD_AT(2, 30, 30), BD_AT(0, 31, 31), BD_AT(1, 30, 30)) \
    X(PACKET_ID,         "packet_id",         BD_AT(2, 23, 19), BD_AT(0, 27, 23), BD_AT(1, 23, 19)) \
    X(PACKET_TYPE,       "packet_type",       BD_AT(2, 18, 16), BD_AT(0, 30, 28), BD_AT(1, 18, 16)) \
    X(OUT_OF_ORDER_ID,   "out_of_order_id",   BD_AT(2, 29, 24), BD_AT(0, 22, 17), BD_AT(1, 29, 24)) \
    X(D0_STEP,           "d0_step",           BD_AT(3, 19,  0), BD_AT(2, 16,  0), BD_AT(2, 12,  0)) \
    X(D1_STEP,           "d1_step",           BD_AT(4, 19,  0), BD_AT(3, 16,  0), BD_AT(2, 25, 13)) \
    X(D2_STEP,           "d2_step",           BD_AT(5, 19,  0), BD_AT(4, 16,  0), BD_AT(3, 12,  0)) \
    X(D3_STEP,           "d3_step",           BD_ABSENT,        BD_AT(5, 16,  0), BD_ABSENT)        \
    X(D0_WRAP,           "d0_wrap",           BD_AT(3, 29, 20), BD_AT(2, 26, 17), BD_AT(3, 20, 13)) \
    X(D1_WRAP,           "d1_wrap",           BD_AT(4, 29, 20), BD_AT(3, 26, 17), BD_AT(3, 28, 21)) \
    X(D2_WRAP,           "d2_wrap",           BD_ABSENT,        BD_AT(4, 26, 17), BD_ABSENT)        \
    X(D0_PAD_BEFORE,     "d0_pad_before",     BD_ABSENT,        BD_AT(1, 31, 26), BD_ABSENT)        \
    X(D1_PAD_BEFORE,     "d1_pad_before",     BD_ABSENT,        BD_AT(3, 31, 27), BD_ABSENT)        \
    X(D2_PAD_BEFORE,     "d2_pad_before",     BD_ABSENT,        BD_AT(4, 30, 27), BD_ABSENT)        \
    X(D0_PAD_AFTER,      "d0_pad_after",      BD_ABSENT,        BD_AT(5, 22, 17), BD_ABSENT)        \
    X(D1_PAD_AFTER,      "d1_pad_after",      BD_ABSENT,        BD_AT(5, 27, 23), BD_ABSENT)        \
    X(D2_PAD_AFTER,      "d2_pad_after",      BD_ABSENT,        BD_AT(5, 31, 28), BD_ABSENT)        \
    X(ITERATION_STEP,    "iteration_step",    BD_AT(6, 19,  0), BD_AT(6, 16,  0), BD_AT(4, 12,  0)) \
    X(ITERATION_WRAP,    "iteration_wrap",    BD_AT(6, 25, 20), BD_AT(6, 22, 17), BD_AT(4, 18, 13)) \
    X(ITERATION_CURRENT, "iteration_current", BD_AT(6, 31, 26), BD_AT(6, 28, 23), BD_AT(4, 24, 19)) \
    X(COMPRESSION,       "compression",       BD_ABSENT,        BD_AT(4, 31, 31), BD_AT(1, 31, 31)) \
    X(NO_TLAST,          "no_tlast",          BD_AT(7, 31, 31), BD_AT(2, 31, 31), BD_AT(5, 31, 31)) \
    X(NEXT,              "next",              BD_AT(7, 30, 27), BD_AT(1, 25, 20), BD_AT(5, 30, 27)) \
    X(USE_NEXT,          "use_next",          BD_AT(7, 26, 26), BD_AT(1, 19, 19), BD_AT(5, 26, 26)) \
    X(VALID,             "valid",             BD_AT(7, 25, 25), BD_AT(7, 31, 31), BD_AT(5, 25, 25)) \
    X(ACQUIRE,           "acquire",           BD_AT(7, 12, 12), BD_AT(7, 15, 15), BD_AT(5, 12, 12)) \
    X(ACQUIRE_LOCK,      "acquire_lock",      BD_AT(7,  3,  0), BD_AT(7,  7,  0), BD_AT(5,  3,  0)) \
    X(ACQUIRE_VALUE,     "acquire_value",     BD_AT(7, 11,  5), BD_AT(7, 14,  8), BD_AT(5, 11,  5)) \
    X(RELEASE_LOCK,      "release_lock",      BD_AT(7, 16, 13), BD_AT(7, 23, 16), BD_AT(5, 16, 13)) \
    X(RELEASE_VALUE,     "release_value",     BD_AT(7, 24, 18), BD_AT(7, 30, 24), BD_AT(5, 24, 18)) \
    X(BURST,             "burst",             BD_AT(4, 31, 30), BD_ABSENT,        BD_ABSENT)        \
    X(SECURE,            "secure",            BD_AT(3, 30, 30), BD_ABSENT,        BD_ABSENT)        \
    X(SMID,              "smid",              BD_AT(5, 31, 28), BD_ABSENT,        BD_ABSENT)        \
    X(AXCACHE,           "axcache",           BD_AT(5, 27, 24), BD_ABSENT,        BD_ABSENT)        \
    X(AXQOS,             "axqos",             BD_AT(5, 23, 20), BD_ABSENT,        BD_ABSENT)
/* clang-format on */

/* ADDRESS counts bytes on a shim, whose low two bits are ignored, and words elsewhere. */
#define BD_FIELD_ENUM(id, name, shim, mem, core) BD_##id,
enum bd_field { BD_FIELDS(BD_FIELD_ENUM) BD_FIELD_COUNT };

struct bd_field_spec {
    const char *name;
    struct {
        uint8_t word;
        uint32_t mask; /* 0: this kind of tile has no such field */
    } at[TILE_KINDS];
};

extern const struct bd_field_spec bd_fields[BD_FIELD_COUNT];

/* An absent field reads 0 and ignores writes. A value is cut to the field's width. */
static inline uint32_t bd_get(enum tile_kind tile, const uint32_t *words, enum bd_field field)
{
    uint32_t mask = bd_fields[field].at[tile].mask;
    return mask ? field_get(mask, words[bd_fields[field].at[tile].word]) : 0;
}

static inline void bd_set(enum tile_kind tile, uint32_t *words, enum bd_field field, uint32_t value)
{
    uint32_t mask = bd_fields[field].at[tile].mask;
    uint32_t *word = &words[bd_fields[field].at[tile].word];
    if (mask)
        *word = (*word & ~mask) | field_put(mask, value);
}

/* What the compiler gives a shim BD that names neither. */
enum { DEFAULT_AXCACHE = 2 };
/* BD_BURST holds how many times the shortest burst is doubled. */
enum { SHORTEST_BURST_BYTES = 64 };

static inline uint32_t longest_burst_code(enum arch arch)
{
    return arch == ARCH_AIE2 ? 2 : 3;
}

/* 0 bytes means the longest. -1 if the device has no such burst. */
static inline int burst_code(enum arch arch, int64_t bytes)
{
    int code = (int)longest_burst_code(arch);
    while (code >= 0 && bytes && bytes != SHORTEST_BURST_BYTES << code)
        code--;
    return code;
}

static inline uint32_t bd_field_max(enum tile_kind tile, enum bd_field field)
{
    uint32_t mask = bd_fields[field].at[tile].mask;
    return mask ? field_get(mask, mask) : 0;
}

#endif
