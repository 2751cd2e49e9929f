/* Host buffers that do not hold what the scenario expects. */
#include "sim/explain/story.h"

#include <inttypes.h>
#include <string.h>

static const char *element_text(const struct story *story, struct element_type type,
                                const uint8_t *bytes, uint64_t size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, MIN(size, sizeof value));
    if (type.kind == ELEMENT_UNSIGNED)
        return TEXT(story, "%" PRIu64, value);
    if (type.kind != ELEMENT_INTEGER || size >= sizeof value)
        return TEXT(story, "0x%" PRIX64, value);
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    return TEXT(story, "%" PRId64, (int64_t)(value ^ sign) - (int64_t)sign);
}

void tell_wrong_bytes(const struct story *story)
{
    const struct fact_detail *detail = story->detail;
    size_t arg = detail->elements.arg;
    const struct memory *memory = &story->machine->host[arg];
    const struct host_data *data = &story->machine->options->data[arg];
    struct element_type type = story->machine->program->args.items[arg].element;
    uint64_t at = detail->elements.first * detail->elements.size;
    uint64_t length = MIN(detail->elements.size, MIN(data->expect_bytes, memory->size) - at);
    HEADLINE(story,
             "%s differs in %" PRIu64 " of %s; the first is element %" PRIu64
             ", which is %s and should be %s",
             name_host_buffer(story, arg), detail->elements.count,
             name_count(story, detail->elements.total, "element"), detail->elements.first,
             element_text(story, type, memory->bytes + at, length),
             element_text(story, type, data->expect + at, length));
}

void tell_unwritten_bytes(const struct story *story)
{
    const struct fact_detail *detail = story->detail;
    HEADLINE(story,
             "nothing writes %" PRIu64 " of the %s expected in %s; the first is element %" PRIu64,
             detail->elements.count, name_count(story, detail->elements.total, "element"),
             name_host_buffer(story, detail->elements.arg), detail->elements.first);
}

void tell_unknown_bytes(const struct story *story)
{
    const struct fact_detail *detail = story->detail;
    HEADLINE(story,
             "%s cannot be checked from element %" PRIu64 ": %" PRIu64
             " of its %s come from an external kernel, or from memory that was given no contents",
             name_host_buffer(story, detail->elements.arg), detail->elements.first,
             detail->elements.count, name_count(story, detail->elements.total, "element"));
}
