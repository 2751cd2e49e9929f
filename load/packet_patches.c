/* Host addresses in control packets. For X.bin, AMD's operator library lists them in X_meta.json.
 */
#include "load/assembly.h"

#include <jansson.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* An entry names the low word of a shim BD's address, which the high word follows. */
static bool apply_patch(struct assembly *assembly, json_t *entry, uint32_t *words, size_t count)
{
    json_int_t at, arg, offset;
    if (json_unpack(entry, "{sI sI sI}", "offset", &at, "xrt_arg_idx", &arg, "bo_offset",
                    &offset) ||
        at < 0 || at % 4 || (uint64_t)at / 4 + 2 > count || arg < 0 || arg >= MAX_HOST_BUFFERS ||
        (uint64_t)offset > UINT32_MAX)
        return false;
    uint64_t address =
        host_address((uint32_t)((size_t)arg + assembly->first_arg), (uint64_t)offset);
    words[at / 4] = (uint32_t)address;
    words[at / 4 + 1] = (words[at / 4 + 1] & ~(uint32_t)UINT16_MAX) | (uint32_t)(address >> 32);
    add_unsized_buffers(assembly->arena, assembly->program, (size_t)arg + 1);
    return true;
}

const char *packet_patches_path(struct arena *arena, const char *path)
{
    if (!g_str_has_suffix(path, ".bin"))
        return NULL;
    path = arena_printf(arena, "%.*s_meta.json", (int)(strlen(path) - strlen(".bin")), path);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? path : NULL;
}

bool patch_packets(struct assembly *assembly, const struct word_span *packets, size_t arg)
{
    const char *path = packet_patches_path(assembly->arena, packets->file->path);
    if (!path)
        return true;
    const struct input_file *file = file_read(path, NULL, assembly->findings);
    if (!file)
        return false;
    g_autoptr(json_t) table = json_loadb((const char *)file->bytes, file->size, 0, NULL);
    json_t *entries = json_object_get(table, "ctrl_pkt_patch_info");
    uint32_t *words = arena_copy(assembly->arena, packets->words, 4 * packets->count);
    size_t done = 0;
    while (done < json_array_size(entries) &&
           apply_patch(assembly, json_array_get(entries, done), words, packets->count))
        done++;
    if (!json_is_array(entries) || done < json_array_size(entries))
        return refuse_input(assembly->findings, file_origin(assembly->arena, file),
                            "expected a list ctrl_pkt_patch_info, each entry with an offset within "
                            "the packets, an xrt_arg_idx and a bo_offset");
    assembly->program->args.items[arg].contents = (const uint8_t *)words;
    findings_assume(assembly->findings, "the host puts addresses into them as %s says", path);
    return true;
}
