/* xclbins. Of their sections only the AIE partition matters: its width, and its PDIs. */
#include "load/binary/product.h"

#include <string.h>

/* Byte offsets and sizes. */
enum { SECTION_COUNT = 448, SECTION_TABLE = 456, SECTION_BYTES = 40 };
enum { SECTION_OFFSET = 24, SECTION_SIZE = 32, KIND_AIE_PARTITION = 32 };
enum { PARTITION_WIDTH = 32, PARTITION_STARTS = 40, PARTITION_PDIS = 120, PARTITION_BYTES = 128 };
enum { PDI_RECORD_BYTES = 96, PDI_RECORD_IMAGE = 16 };

struct file_region {
    uint64_t offset, size;
};

/* The caller has checked that the file holds these bytes. */
static uint64_t number_at(const struct input_file *file, uint64_t offset, size_t bytes)
{
    uint64_t number = 0;
    memcpy(&number, file->bytes + offset, bytes);
    return number;
}

/* An array is a count, then an offset from the start of the section. */
static bool array_at(const struct input_file *file, struct file_region section, uint64_t at,
                     uint64_t item_bytes, struct file_region *array, struct findings *findings)
{
    uint64_t size = number_at(file, at, 4) * item_bytes, offset = number_at(file, at + 4, 4);
    *array = (struct file_region){section.offset + offset, size};
    return offset + size <= section.size ||
           refuse_word(findings, &file->words, at / 4,
                       "the xclbin is damaged: this array lies outside the AIE partition");
}

static bool read_partition(struct product *product, struct file_region section,
                           struct findings *findings)
{
    const struct input_file *file = product->file;
    struct file_region starts, records, image;
    if (section.size < PARTITION_BYTES)
        return refuse_word(findings, &file->words, section.offset / 4,
                           "the xclbin is damaged: its AIE partition is too short");
    product->columns = (unsigned)number_at(file, section.offset + PARTITION_WIDTH, 2);
    if (!array_at(file, section, section.offset + PARTITION_STARTS, 2, &starts, findings) ||
        !array_at(file, section, section.offset + PARTITION_PDIS, PDI_RECORD_BYTES, &records,
                  findings))
        return false;
    for (uint64_t i = 0; i < MIN(starts.size / 2, NPU_MAX_COLUMNS); i++)
        *VEC_ADD(findings->arena, product->start_columns) =
            (unsigned)number_at(file, starts.offset + 2 * i, 2);
    if (records.size == 0)
        return refuse_word(findings, &file->words, (section.offset + PARTITION_PDIS) / 4,
                           "the xclbin holds no PDI");
    for (uint32_t i = 0; i < records.size / PDI_RECORD_BYTES; i++) {
        uint64_t at = records.offset + (uint64_t)i * PDI_RECORD_BYTES + PDI_RECORD_IMAGE;
        struct word_span pdi;
        if (!array_at(file, section, at, 1, &image, findings) ||
            !product_part(product, "a PDI", image.offset, image.size, at, &pdi, findings) ||
            !read_pdi(product, &pdi, findings))
            return false;
        product_name_pdi(product, i, findings->arena);
    }
    return true;
}

bool read_xclbin(struct product *product, struct findings *findings)
{
    const struct input_file *file = product->file;
    uint64_t count = file->size >= SECTION_TABLE ? number_at(file, SECTION_COUNT, 4) : 0;
    if (SECTION_TABLE + count * SECTION_BYTES > file->size)
        return refuse_word(findings, &file->words, MIN(SECTION_COUNT, file->size) / 4,
                           "the xclbin is truncated or damaged: its table of sections does not "
                           "fit in its %zu bytes",
                           file->size);
    for (uint64_t at = SECTION_TABLE; count; count--, at += SECTION_BYTES) {
        if (number_at(file, at, 4) != KIND_AIE_PARTITION)
            continue;
        struct file_region section = {number_at(file, at + SECTION_OFFSET, 8),
                                      number_at(file, at + SECTION_SIZE, 8)};
        struct word_span unused;
        return product_part(product, "the AIE partition", section.offset, section.size, at, &unused,
                            findings) &&
               read_partition(product, section, findings);
    }
    return refuse_input(findings, file_origin(findings->arena, file),
                        "the xclbin has no AIE partition, so it is not for an NPU");
}
