/* What the readers of containers share. */
#include "load/binary/product.h"

#include <inttypes.h>

bool read_stream(struct product *product, const struct word_span *span, struct findings *findings)
{
    struct stream *stream = &VEC_ADD(findings->arena, product->streams)->stream;
    if (is_legacy_stream(span))
        return read_legacy_stream(span, stream, findings);
    return stream_decode(span, product->is_full_elf, stream, findings);
}

bool product_part(struct product *product, const char *what, uint64_t offset, uint64_t size,
                  uint64_t named_at, struct word_span *span, struct findings *findings)
{
    const struct input_file *file = product->file;
    if (!file_span(findings->arena, file, offset, size, span))
        return refuse_word(findings, &file->words, named_at / 4,
                           "the file is truncated or damaged: %s is said to be %" PRIu64
                           " bytes at byte %" PRIu64 ", and the file has %zu",
                           what, size, offset, file->size);
    /* Parts nest two deep at most: a PDI in a section. */
    product->words_read += span->count;
    if (product->words_read > 2 * file->words.count)
        return refuse_word(findings, &file->words, named_at / 4, "%s overlaps other parts", what);
    if (product->streams.count + product->configurations.count >= MAX_PARTS)
        return refuse_word(findings, &file->words, named_at / 4,
                           "the file holds more than the limit of %d streams and PDIs", MAX_PARTS);
    return true;
}

void product_name_pdi(struct product *product, uint32_t id, struct arena *arena)
{
    struct configuration *last = &product->configurations.items[product->configurations.count - 1];
    last->id = id;
    last->name = arena_printf(arena, "pdi.%u", id);
}
