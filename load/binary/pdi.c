/* PDIs: boot headers around one CDO. Offsets count words from the PDI's start. */
#include "load/binary/product.h"
#include "model/registers.h"

#include <string.h>

enum { TABLE = 4, TABLE_PARTITIONS = 3, TABLE_FIRST_PARTITION = 4, HEADER_WORDS = 32 };
enum { PARTITION_LENGTH = 1, PARTITION_DATA = 8, PARTITION_ATTRIBUTES = 9 };
enum { PARTITION_TRANSFORM = 28, PARTITION_RUN_BYTES = 29, TYPE_CDO = 2 };
#define PARTITION_TYPE BITS(26, 24)

static const uint32_t signature[TABLE] = {0xDD, 0x11223344, 0x55667788, 0x99AABBCC};

bool is_pdi(const struct word_span *span)
{
    return span->count >= TABLE && memcmp(span->words, signature, sizeof signature) == 0;
}

/* A header's last word is the complement of the sum of the others. Transforming a PDI fills in
 * words that were 0, and leaves the checksum as it was. */
static bool check_header(const struct word_span *span, size_t at, const char *what,
                         struct findings *findings)
{
    if (at + HEADER_WORDS > span->count)
        return refuse_word(findings, span, MIN(at, span->count),
                           "the PDI is truncated: its %s is missing", what);
    uint32_t sum = 0, added = 0;
    for (size_t i = 0; i < HEADER_WORDS; i++)
        sum += span->words[at + i];
    for (size_t i = PARTITION_TRANSFORM; i < HEADER_WORDS - 1; i++)
        added += span->words[at + i];
    return sum == UINT32_MAX || sum - added == UINT32_MAX ||
           refuse_word(findings, span, at, "the PDI is damaged: its %s fails its checksum", what);
}

bool read_pdi(struct product *product, const struct word_span *span, struct findings *findings)
{
    if (!is_pdi(span))
        return refuse_word(findings, span, 0, "expected the signature of a PDI");
    if (!check_header(span, TABLE, "header table", findings))
        return false;
    const uint32_t *table = span->words + TABLE;
    if (table[TABLE_PARTITIONS] != 1)
        return refuse_word(findings, span, TABLE + TABLE_PARTITIONS,
                           "the PDI has %u partitions; one for an NPU has 1",
                           table[TABLE_PARTITIONS]);
    size_t at = table[TABLE_FIRST_PARTITION];
    if (!check_header(span, at, "partition header", findings))
        return false;
    const uint32_t *partition = span->words + at;
    if (field_get(PARTITION_TYPE, partition[PARTITION_ATTRIBUTES]) != TYPE_CDO)
        return refuse_word(findings, span, at + PARTITION_ATTRIBUTES,
                           "the PDI's partition is not a CDO, so it configures no NPU");
    size_t first = partition[PARTITION_DATA], length = partition[PARTITION_LENGTH];
    bool transformed = partition[PARTITION_TRANSFORM] == 1;
    /* A transformed PDI keeps the length that it had before. */
    if (transformed && first <= span->count)
        length = span->count - first;
    if (first + length > span->count)
        return refuse_word(findings, span, at + PARTITION_LENGTH,
                           "the PDI is truncated: its header promises %zu bytes, and only %zu are "
                           "there",
                           4 * (first + length), 4 * span->count);
    struct word_span cdo = {span->words + first, length, span->file,
                            .offset = span->offset + 4 * first};
    if (transformed)
        return read_transformed_cdo(product, &cdo, partition[PARTITION_RUN_BYTES], findings);
    return read_cdo(product, &cdo, findings);
}
