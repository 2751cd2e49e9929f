#include "load/folder/scan.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct folder_scan {
    struct build_folder *folder;
    const struct origin *named_at;
    struct findings *findings;
    size_t files, first_total;
};

size_t name_likeness(const char *a, const char *b)
{
    size_t longest = 0;
    for (; *a; a++)
        for (const char *other = b; *other; other++) {
            size_t length = 0;
            while (a[length] && a[length] == other[length])
                length++;
            longest = MAX(longest, length);
            other += length ? length - 1 : 0;
        }
    return longest;
}

const char *join_path(struct arena *arena, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return arena_strdup(arena, g_str_has_prefix(path, "./") ? path + 2 : path);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool list_folder(const char *path, struct entry_names *names, const struct origin *named_at,
                 struct findings *findings)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        return refuse_input(findings, named_at, "cannot read %s: %s", path, g_strerror(errno));
    for (const char *name; (name = g_dir_read_name(folder));) {
        if (names->count == MAX_FOLDER_ENTRIES)
            return refuse_input(findings, named_at, "%s has more than the limit of %d entries",
                                path, MAX_FOLDER_ENTRIES);
        *VEC_ADD(findings->arena, *names) = arena_strdup(findings->arena, name);
    }
    VEC_SORT(*names, compare_names);
    return true;
}

static bool is_project(const char *name)
{
    return g_str_has_suffix(name, ".prj") || strcmp(name, "air_project") == 0;
}

/* Once a core is compiled, aiecc replaces its body with the name of its ELF. */
static bool has_emptied_cores(const char *text)
{
    for (const char *end = text; (end = strstr(end, "} {elf_file")); end++) {
        const char *last = end;
        while (last > text &&
               (g_ascii_isspace(last[-1]) || g_ascii_isalpha(last[-1]) || last[-1] == '.'))
            last--;
        if (last > text && last[-1] == '{')
            return true;
    }
    return false;
}

/* Later stages have more of what the chip was given, until the cores' bodies are dropped. */
static int rank_mlir(const char *text, const char *name)
{
    bool has_sequence =
        strstr(text, "runtime_sequence") || strstr(text, "aiex.npu.") || strstr(text, "aiex.ipu.");
    bool routed = strstr(text, "aie.switchbox") && !strstr(text, "aie.flow");
    bool is_physical = g_str_has_suffix(name, "physical.mlir");
    bool usual = is_physical || g_str_has_suffix(name, "input_with_addresses.mlir");
    return 64 * has_sequence + 32 * !has_emptied_cores(text) + 16 * routed + 8 * usual +
           4 * !!strstr(text, "address =") + 2 * !strstr(text, "address_patch") + is_physical;
}

/* A stream that loads PDIs calls the others. aiecc's own copies lie in its project folder. */
static int rank_instructions(const struct input *input, const char *name)
{
    return 16 * (input->product && input->product->is_full_elf) +
           8 * (input->summary && input->summary->ops[OP_LOAD_PDI]) + 4 * !strchr(name, '/') +
           2 * !!strstr(name, "inst") + (!input->file || input->file->kind == FILE_STREAM);
}

static int rank_config(const struct input *input)
{
    static const int ranks[] = {
        [FILE_XCLBIN] = 4, [FILE_PDI] = 3, [FILE_CDO] = 2, [FILE_STREAM] = 1};
    return ranks[input->file->kind];
}

/* A damaged file stays a candidate, so that if it is picked the user learns what is wrong. */
static void consider(struct folder_scan *scan, const char *path, const char *name)
{
    struct findings quiet = {.arena = scan->findings->arena};
    struct candidate candidate = {path, name, .input.file = file_read(path, NULL, &quiet)};
    struct input *input = &candidate.input;
    const struct input_file *file = input->file;
    if (!file) {
        input->role = g_str_has_suffix(name, ".mlir") ? ROLE_MLIR : ROLE_INSTRUCTIONS;
    } else if (file->kind == FILE_MLIR) {
        if (!strstr(file->source.text, "aie.device") && !strstr(file->source.text, "AIE.device"))
            return;
        input->role = ROLE_MLIR;
        candidate.rank = rank_mlir(file->source.text, name);
    } else if (!input_read(input, file, ROLE_ANY, &quiet)) {
        if (file->kind == FILE_CONTROL_PACKETS || file->kind <= FILE_SCENARIO)
            return;
        input->role =
            file->kind == FILE_STREAM || file->kind == FILE_ELF ? ROLE_INSTRUCTIONS : ROLE_CONFIG;
    }
    if (input->role == ROLE_INSTRUCTIONS)
        candidate.rank = rank_instructions(input, name);
    else if (input->role == ROLE_CONFIG && file)
        candidate.rank = rank_config(input);
    *VEC_ADD(scan->findings->arena, scan->folder->of[input->role]) = candidate;
}

/* Considers the named files of the subfolder `prefix`. */
static bool scan_files(struct folder_scan *scan, const char *prefix,
                       const struct entry_names *names)
{
    struct arena *arena = scan->findings->arena;
    VEC_FOR (entry, *names) {
        const char *name = join_path(arena, prefix, *entry),
                   *path = join_path(arena, scan->folder->path, name);
        if (!file_looks_useful(path))
            continue;
        if (++scan->files > MAX_FOLDER_FILES || arena->total - scan->first_total > MAX_FOLDER_BYTES)
            return refuse_input(scan->findings, scan->named_at,
                                "%s has more than the limit of %d build products or %d MiB; name "
                                "the files themselves",
                                scan->folder->path, MAX_FOLDER_FILES, MAX_FOLDER_BYTES >> 20);
        consider(scan, path, name);
    }
    return true;
}

static bool scan_subfolder(struct folder_scan *scan, const char *name, struct entry_names *names)
{
    const char *path = join_path(scan->findings->arena, scan->folder->path, name);
    return !g_file_test(path, G_FILE_TEST_IS_DIR) ||
           (list_folder(path, names, scan->named_at, scan->findings) &&
            scan_files(scan, name, names));
}

static bool belongs_to(const char *name, const char *project, const struct entry_names *neighbours)
{
    return !VEC_ANY(other, *neighbours,
                    is_project(*other) && strcmp(*other, project) != 0 &&
                        name_likeness(name, *other) >= name_likeness(name, project));
}

/* aiecc leaves the instructions and the xclbin beside its project folder. */
static bool scan_beside(struct folder_scan *scan, const char *project)
{
    struct build_folder *folder = scan->folder;
    struct arena *arena = scan->findings->arena;
    struct findings quiet = {.arena = arena};
    struct entry_names all = {0}, own = {0};
    list_folder(join_path(arena, folder->path, ".."), &all, NULL, &quiet);
    if (all.count > MAX_FOLDER_FILES)
        return true;
    VEC_FOR (name, all)
        if (!g_str_has_suffix(*name, ".mlir") && belongs_to(*name, project, &all))
            *VEC_ADD(arena, own) = *name;
    return scan_files(scan, "..", &own);
}

static bool holds_products(struct arena *arena, const char *path)
{
    struct findings quiet = {.arena = arena};
    struct entry_names names = {0};
    list_folder(path, &names, NULL, &quiet);
    return VEC_ANY(name, names, file_looks_useful(join_path(arena, path, *name)));
}

static bool has_entry(const struct entry_names *names, const char *name)
{
    return names->count && bsearch((const void *)&name, (const void *)names->items, names->count,
                                   sizeof *names->items, compare_names);
}

bool scan_folder(struct build_folder *folder, const char *path, const struct origin *named_at,
                 struct findings *findings)
{
    *folder = (struct build_folder){path, .sort = "build folder"};
    struct folder_scan scan = {folder, named_at, findings, .first_total = findings->arena->total};
    struct entry_names names = {0};
    if (!list_folder(path, &names, named_at, findings) || !scan_files(&scan, "", &names))
        return false;
    VEC_FOR (name, names)
        if (is_project(*name) && !scan_subfolder(&scan, *name, &(struct entry_names){0}))
            return false;
    const char *build = join_path(findings->arena, path, "build");
    if (!folder->of[ROLE_INSTRUCTIONS].count && holds_products(findings->arena, build))
        folder->inner_build = build;
    if (has_entry(&names, ".lock") && has_entry(&names, "aie.mlir"))
        folder->sort = "IRON cache entry";
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *own_name = g_path_get_basename(whole);
    if (!is_project(own_name))
        return true;
    folder->sort = "aiecc project";
    return folder->of[ROLE_INSTRUCTIONS].count || scan_beside(&scan, own_name);
}

const char *latest_cache_entry(struct findings *findings)
{
    const char *home = g_getenv("NPU_CACHE_HOME"), *newest = NULL;
    const char *cache =
        home && *home ? home : join_path(findings->arena, g_get_home_dir(), ".npu/cache");
    struct entry_names names = {0};
    if (!list_folder(cache, &names, NULL, findings))
        return NULL;
    double newest_time = 0;
    VEC_FOR (name, names) {
        const char *path = join_path(findings->arena, cache, *name);
        struct stat status;
        if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
            continue;
        double time = modified_at(&status);
        if ((!newest || time > newest_time) && holds_products(findings->arena, path)) {
            newest = path;
            newest_time = time;
        }
    }
    if (!newest)
        refuse_input(findings, NULL, "the cache %s holds no compiled design", cache);
    return newest;
}
