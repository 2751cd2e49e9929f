#include "load/scenario/npy.h"

#include <inttypes.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, LENGTH_AT = MAGIC_BYTES + 2, HEADER_ALIGNMENT = 64 };

bool is_npy(struct byte_span file)
{
    return file.size >= MAGIC_BYTES && memcmp(file.bytes, magic, MAGIC_BYTES) == 0;
}

/* What follows 'KEY': in the header's dictionary, or "". */
static const char *entry(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static bool read_shape(const char *shape, uint64_t *elements, unsigned *long_axes)
{
    *elements = 1;
    *long_axes = 0;
    if (*shape++ != '(')
        return false;
    while (g_ascii_isdigit(*(shape += strspn(shape, ", L")))) {
        char *end;
        uint64_t extent = g_ascii_strtoull(shape, &end, 10);
        if (__builtin_mul_overflow(*elements, extent, elements))
            return false;
        *long_axes += extent > 1;
        shape = end;
    }
    return *shape == ')';
}

static const char *take_header(struct arena *arena, struct byte_span *file)
{
    if (file->size < LENGTH_AT + 4)
        return NULL;
    size_t length_bytes = file->bytes[MAGIC_BYTES] == 1 ? 2 : 4, start = LENGTH_AT + length_bytes;
    uint32_t length = 0;
    memcpy(&length, file->bytes + LENGTH_AT, length_bytes);
    if (length > file->size - start)
        return NULL;
    const char *header = arena_strndup(arena, (const char *)file->bytes + start, length);
    file->bytes += start + length;
    file->size -= start + length;
    return header;
}

bool npy_unwrap(struct byte_span *file, struct npy_array *array, const struct origin *origin,
                struct findings *findings)
{
    const char *header = take_header(findings->arena, file);
    uint64_t elements, bytes;
    unsigned long_axes;
    if (!header || !read_shape(entry(header, "shape"), &elements, &long_axes))
        return refuse_input(findings, origin, "the .npy header is cut short or damaged");
    const char *type = entry(header, "descr");
    type = arena_strndup(findings->arena, type, strcspn(type, "'\""));
    guint64 width;
    if (strlen(type) < 3 || !strchr("<|=", type[0]) || !strchr("iufbcV", type[1]) ||
        !g_ascii_string_to_unsigned(type + 2, 10, 1, 16, &width, NULL))
        return refuse_input(findings, origin,
                            "the array's dtype is '%s'; it must be little-endian numbers", type);
    if (g_str_has_prefix(entry(header, "fortran_order"), "True") && long_axes > 1)
        return refuse_input(findings, origin,
                            "the array is in Fortran order; save numpy.ascontiguousarray of it");
    *array = (struct npy_array){
        arena_printf(findings->arena, "%" PRIu64 " elements of %s", elements, type), type[1],
        (unsigned)width};
    if (__builtin_mul_overflow(elements, width, &bytes) || bytes != file->size)
        return refuse_input(findings, origin,
                            "the .npy header promises %s, but %" PRIu64 " bytes follow it",
                            array->holds, file->size);
    return true;
}

bool npy_suits(const struct npy_array *array, struct element_type element)
{
    /* NumPy has no bf16: ml_dtypes saves it as V2, and others as 16-bit words. */
    const char *letters = element.kind == ELEMENT_FLOAT    ? "f"
                          : element.kind == ELEMENT_BFLOAT ? "iuV"
                                                           : "iub";
    return element.kind == ELEMENT_OPAQUE ||
           (array->bytes == element.bytes && strchr(letters, array->letter));
}

const char *npy_type_name(struct arena *arena, const struct npy_array *array)
{
    static const char letters[] = "iufcV";
    static const char *const names[] = {"int", "uint", "float", "complex", "void"};
    const char *letter = strchr(letters, array->letter);
    return letter ? arena_printf(arena, "%s%u", names[letter - letters], 8 * array->bytes) : "bool";
}

struct byte_span npy_wrap(struct arena *arena, struct byte_span data, struct element_type element)
{
    if (element.kind == ELEMENT_OPAQUE || data.size % element.bytes)
        element = (struct element_type){ELEMENT_UNSIGNED, 1};
    int letter = element.kind == ELEMENT_INTEGER ? 'i' : element.kind == ELEMENT_FLOAT ? 'f' : 'u';
    const char *header =
        arena_printf(arena, "{'descr': '<%c%u', 'fortran_order': False, 'shape': (%" PRIu64 ",), }",
                     letter, element.bytes, data.size / element.bytes);
    size_t text_at = LENGTH_AT + 2, length = strlen(header);
    size_t data_at = (text_at + length + HEADER_ALIGNMENT) / HEADER_ALIGNMENT * HEADER_ALIGNMENT;
    uint8_t *file = arena_alloc(arena, data_at + data.size);
    memcpy(file, magic, MAGIC_BYTES);
    file[MAGIC_BYTES] = 1;
    file[LENGTH_AT] = (uint8_t)(data_at - text_at);
    g_snprintf((char *)file + text_at, data_at - text_at, "%-*s", (int)(data_at - text_at), header);
    file[data_at - 1] = '\n';
    memcpy(file + data_at, data.bytes, data.size);
    return (struct byte_span){file, data_at + data.size};
}
