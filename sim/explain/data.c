/* Host buffers that do not hold what the scenario expects. */
#include "sim/elements.h"
#include "sim/explain/story.h"

#include <inttypes.h>
#include <string.h>

enum { MORE_ELEMENTS = 3 }; /* with the first, enough to see a stride or a swap */

static const char *element_text(const struct story *story, struct element_type type,
                                const uint8_t *bytes, uint64_t size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, MIN(size, sizeof value));
    if (type.kind == ELEMENT_OPAQUE || size != type.bytes || size > sizeof value)
        return TEXT(story, "0x%" PRIX64, value);
    if (type.kind == ELEMENT_UNSIGNED)
        return TEXT(story, "%" PRIu64, value);
    if (type.kind == ELEMENT_INTEGER)
        return TEXT(story, "%" PRId64, sign_extend(value, 8 * type.bytes));
    int digits = size == 2 ? 5 : size == 4 ? 9 : 17; /* which tell any two apart */
    return TEXT(story, "%.*g", digits, element_value(type, bytes));
}

/* "[3, 17]" in a memref of several dimensions, else the plain number. */
static const char *index_text(const struct story *story, uint64_t index)
{
    const struct host_buffer *buffer =
        &story->machine->program->args.items[story->detail->elements.arg];
    const char *text = "]";
    uint64_t rest = index, bytes = buffer->element.bytes;
    for (unsigned i = buffer->rank; i-- && buffer->shape[i] > 0;) {
        uint64_t size = (uint64_t)buffer->shape[i];
        text = TEXT(story, "%s%" PRIu64 "%s", i ? ", " : "[", rest % size, text);
        rest /= size;
        bytes *= size;
    }
    return buffer->rank > 1 && *text == '[' && bytes == buffer->bytes
               ? text
               : TEXT(story, "%" PRIu64, index);
}

void tell_wrong_bytes(const struct story *story)
{
    const struct fact_detail *detail = story->detail;
    size_t arg = detail->elements.arg;
    const struct memory *memory = &story->machine->host[arg];
    const struct host_data *data = &story->machine->options->data[arg];
    struct element_type type = story->machine->program->args.items[arg].element;
    uint64_t size = detail->elements.size, end = MIN(data->expect_bytes, memory->size);
    unsigned shown = 0;
    for (uint64_t at = detail->elements.first * size; at < end && shown <= MORE_ELEMENTS;
         at += size) {
        uint64_t length = MIN(size, end - at);
        if (!memory_known(memory, at, length) ||
            !element_differs(data, type, memory->bytes, at, length))
            continue;
        const char *index = index_text(story, at / size);
        const char *values = TEXT(story, "is %s and should be %s",
                                  element_text(story, type, memory->bytes + at, length),
                                  element_text(story, type, data->expect + at, length));
        if (shown++)
            NOTE(story, NULL, "element %s %s", index, values);
        else
            HEADLINE(story, "%s differs in %" PRIu64 " of %s; the first is element %s, which %s",
                     name_host_buffer(story, arg), detail->elements.count,
                     name_count(story, detail->elements.total, "element"), index, values);
    }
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
