#include "load/file.h"

#include "load/recognise.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { HEAD_BYTES = 4096, PIPE_CHUNK = 64 << 10 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

const struct origin *file_origin(struct arena *arena, const struct input_file *file)
{
    struct origin *origin = ARENA_NEW(arena, struct origin);
    origin->file = &file->source;
    return origin;
}

/* The bytes as UTF-8 with no BOM, or NULL. Windows PowerShell redirects output as UTF-16. */
static const char *text_of(struct arena *arena, const uint8_t *bytes, size_t size)
{
    const char *text = (const char *)bytes;
    if (g_str_has_prefix(text, "\xFF\xFE")) {
        g_autofree char *converted =
            g_utf16_to_utf8((const gunichar2 *)bytes + 1, (glong)size / 2 - 1, NULL, NULL, NULL);
        return converted ? arena_strdup(arena, converted) : NULL;
    }
    return g_str_has_prefix(text, "\xEF\xBB\xBF") ? text + 3 : text;
}

/* A NUL would hide the rest of a text from its reader. */
static bool check_no_nul(const struct input_file *file, struct findings *findings)
{
    size_t length = strlen((const char *)file->bytes);
    if (length == file->size || file->bytes[0] == 0xFF)
        return true;
    struct origin *origin = ARENA_NEW(findings->arena, struct origin);
    *origin = (struct origin){&file->source, .line = 1};
    for (size_t i = 0; i < length; i++)
        origin->line += file->bytes[i] == '\n';
    return refuse_input(findings, origin, "this line holds a NUL byte, so the text is damaged");
}

struct input_file *file_recognise(const char *path, const uint8_t *bytes, size_t size,
                                  struct findings *findings)
{
    struct input_file *file = ARENA_NEW(findings->arena, struct input_file);
    *file = (struct input_file){
        .source.path = arena_strdup(findings->arena, path),
        .kind = recognise_binary(bytes, size),
        .bytes = bytes,
        .size = size,
        .words = {(const uint32_t *)bytes, size / 4, .file = &file->source},
    };
    const char *text = file->kind == FILE_UNKNOWN ? text_of(findings->arena, bytes, size) : NULL;
    if (!text || g_str_has_prefix(text, "ML\xEFR"))
        return file;
    bool is_hex = is_hex_text(text);
    file->kind = is_hex ? FILE_STREAM : recognise_text(text, path);
    if (file->kind == FILE_UNKNOWN)
        return file;
    file->source.text = text;
    if (!check_no_nul(file, findings) || (is_hex && !read_hex_text(file, findings)))
        return NULL;
    if (is_hex)
        file->kind = recognise_binary((const uint8_t *)file->words.words, 4 * file->words.count);
    return file;
}

static const struct input_file *refuse_reading(const char *path, const char *reason,
                                               const struct origin *named_at,
                                               struct findings *findings)
{
    refuse_input(findings, named_at, "cannot read %s: %s", path, reason);
    return NULL;
}

const struct input_file *file_read(const char *path, const struct origin *named_at,
                                   struct findings *findings)
{
    g_autoptr(FILE) stream = fopen(path, "rb");
    struct stat status;
    if (!stream || fstat(fileno(stream), &status) != 0)
        return refuse_reading(path, g_strerror(errno), named_at, findings);
    /* A file of known size takes one turn; a pipe doubles its room until it ends. */
    size_t size = 0, room = status.st_size > 0 ? (size_t)status.st_size : PIPE_CHUNK;
    uint8_t *bytes = NULL;
    for (; room <= MAX_FILE_BYTES; room *= 2) {
        uint8_t *grown = arena_alloc(findings->arena, room + 1);
        bytes = size ? memcpy(grown, bytes, size) : grown;
        size += fread(bytes + size, 1, room + 1 - size, stream);
        if (ferror(stream))
            return refuse_reading(path, g_strerror(errno), named_at, findings);
        if (size > room)
            continue;
        struct input_file *file = file_recognise(path, bytes, size, findings);
        if (file)
            file->modified = modified_at(&status);
        return file;
    }
    const char *reason = arena_printf(findings->arena, "it is larger than the limit of %d MiB",
                                      MAX_FILE_BYTES >> 20);
    return refuse_reading(path, reason, named_at, findings);
}

bool file_looks_useful(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    g_autoptr(FILE) stream = fopen(path, "rb");
    _Alignas(uint32_t) uint8_t head[HEAD_BYTES + 1] = {0};
    size_t size = stream ? fread(head, 1, HEAD_BYTES, stream) : 0;
    struct arena arena = {0};
    const char *text = text_of(&arena, head, size);
    enum file_kind kind = recognise_binary(head, size);
    bool useful = (kind != FILE_UNKNOWN && kind != FILE_CORE_ELF) ||
                  (text && (is_hex_text(text) || recognise_text(text, path) == FILE_MLIR));
    arena_free(&arena);
    return useful;
}

bool file_span(struct arena *arena, const struct input_file *file, uint64_t offset, uint64_t size,
               struct word_span *span)
{
    if (offset > file->size || size > file->size - offset)
        return false;
    const void *bytes = file->bytes + offset;
    *span = (struct word_span){offset % 4 ? arena_copy(arena, bytes, size) : bytes, size / 4,
                               &file->source, .offset = offset};
    return true;
}

bool refuse_unknown_file(const struct input_file *file, struct findings *findings)
{
    return refuse_input(findings, file_origin(findings->arena, file), "%s",
                        describe_unknown(file->bytes, file->size));
}

const char *file_kind_name(enum file_kind kind)
{
    static const char *const names[] = {
        [FILE_UNKNOWN] = "a file of no known kind",
        [FILE_SCENARIO] = "a scenario",
        [FILE_MLIR] = "MLIR",
        [FILE_STREAM] = "an instruction stream",
        [FILE_ELF] = "an NPU ELF",
        [FILE_XCLBIN] = "an xclbin",
        [FILE_PDI] = "a PDI",
        [FILE_CDO] = "a CDO",
        [FILE_CONTROL_PACKETS] = "control packets",
        [FILE_CORE_ELF] = "a core's program",
    };
    return names[kind];
}
