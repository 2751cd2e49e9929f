#include "load/scenario/contents.h"

#include "load/file.h"
#include "model/core_compute.h"
#include "model/rng.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

struct element_type buffer_element(const struct host_buffer *buffer)
{
    struct element_type element = buffer->element;
    bool usable = element.kind != ELEMENT_OPAQUE && element.bytes && element.bytes <= 8;
    return usable ? element : (struct element_type){ELEMENT_INTEGER, 4};
}

static bool is_real(struct element_type element)
{
    return element.kind == ELEMENT_FLOAT || element.kind == ELEMENT_BFLOAT;
}

/* Rounds to the nearest, and a tie to the even. A bfloat goes by way of a float, as on a host. */
static uint64_t real_bits(struct element_type element, double value)
{
    if (element.kind != ELEMENT_BFLOAT)
        return float_bits(element.bytes == 8   ? AS_F64
                          : element.bytes == 4 ? AS_F32
                                               : AS_F16,
                          value);
    uint32_t single = (uint32_t)float_bits(AS_F32, value);
    return (single + 0x7FFF + (single >> 16 & 1)) >> 16;
}

static inline uint64_t element_bits(const struct contents *contents, struct element_type element,
                                    uint64_t index, struct rng *rng)
{
    if (contents->kind == CONTENTS_RANDOM)
        return is_real(element) ? real_bits(element, rng_below(rng, 1U << 24) * 0x1p-23 - 1)
                                : rng_next(rng);
    return is_real(element)
               ? real_bits(element, contents->first + (double)index * contents->step)
               : (uint64_t)contents->whole_first + index * (uint64_t)contents->whole_step;
}

static struct byte_span generate(struct arena *arena, const struct contents *contents,
                                 struct element_type element, uint64_t size)
{
    /* Each element is stored as 8 bytes, whose surplus the next one overwrites. */
    uint8_t *bytes = arena_alloc(arena, size + sizeof(uint64_t));
    struct rng rng = {(uint64_t)contents->whole_first};
    const struct contents recipe = *contents; /* a copy, which the stores cannot alias */
    for (uint64_t at = 0, index = 0; at < size; at += element.bytes, index++) {
        uint64_t bits = element_bits(&recipe, element, index, &rng);
        memcpy(bytes + at, &bits, sizeof bits);
    }
    return (struct byte_span){bytes, size};
}

const char *element_name(struct arena *arena, struct element_type element)
{
    static const char *const prefixes[] = {[ELEMENT_INTEGER] = "i",
                                           [ELEMENT_UNSIGNED] = "u",
                                           [ELEMENT_FLOAT] = "f",
                                           [ELEMENT_BFLOAT] = "bf"};
    return arena_printf(arena, "%s%u", prefixes[element.kind], 8U * element.bytes);
}

static bool check_array(const struct contents *contents, unsigned arg,
                        const struct host_buffer *buffer, const struct npy_array *array,
                        struct findings *findings)
{
    return buffer->is_untyped || npy_suits(array, buffer->element) ||
           refuse_input(findings, contents->origin,
                        "%s is %s (%s), but argument %u is %s; convert the array, or if the "
                        "design takes its bytes as they are, give its type as arg%u.type",
                        contents->path, npy_type_name(findings->arena, array), array->holds, arg,
                        element_name(findings->arena, buffer->element), arg);
}

static bool read_contents(const struct contents *contents, unsigned arg, struct host_buffer *buffer,
                          struct byte_span *bytes, struct findings *findings)
{
    const struct input_file *file = file_read(contents->path, contents->origin, findings);
    if (!file)
        return false;
    *bytes = (struct byte_span){file->bytes, file->size};
    struct npy_array array = {.holds = "raw"};
    if (is_npy(*bytes) &&
        !(npy_unwrap(bytes, &array, file_origin(findings->arena, file), findings) &&
          check_array(contents, arg, buffer, &array, findings)))
        return false;
    if (!bytes->size)
        return refuse_input(findings, contents->origin, "%s holds no data", contents->path);
    if (!buffer->bytes)
        buffer->bytes = bytes->size;
    if (bytes->size > buffer->bytes)
        return refuse_input(findings, contents->origin,
                            "%s holds %" PRIu64 " bytes (%s), but argument %u has %" PRIu64
                            "; if the host allocates more, set arg%u.size",
                            contents->path, bytes->size, array.holds, arg, buffer->bytes, arg);
    if (bytes->size < buffer->bytes)
        findings_add(findings, FINDING_INPUT, SEVERITY_WARNING, contents->origin,
                     "%s (%s) covers only the first %" PRIu64 " of the %" PRIu64
                     " bytes of argument %u",
                     contents->path, array.holds, bytes->size, buffer->bytes, arg);
    return true;
}

static bool fits(const struct contents *contents, struct element_type element)
{
    int64_t span = element.bytes < 8 ? (int64_t)1 << 8 * element.bytes : 0;
    return contents->is_whole &&
           (contents->kind == CONTENTS_RANDOM || !span ||
            (contents->whole_first >= -span / 2 && contents->whole_first < span));
}

bool contents_make(const struct contents *contents, unsigned arg, struct host_buffer *buffer,
                   struct byte_span *bytes, struct findings *findings)
{
    *bytes = (struct byte_span){0};
    if (contents->kind == CONTENTS_NONE)
        return true;
    if (contents->kind == CONTENTS_FILE)
        return read_contents(contents, arg, buffer, bytes, findings);
    struct element_type element = buffer_element(buffer);
    if (!buffer->bytes)
        return refuse_input(findings, contents->origin,
                            "the size of argument %u is not known; set arg%u.size", arg, arg);
    if (!is_real(element) && !fits(contents, element))
        return refuse_input(findings, contents->origin,
                            "argument %u holds %u-bit integers, which cannot have this value; "
                            "arg%u.type names another type",
                            arg, element.bytes * 8U, arg);
    *bytes = generate(findings->arena, contents, element, buffer->bytes);
    return true;
}
