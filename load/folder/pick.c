/* Picks the truest combination of a folder's files, or names the choices. */
#include "load/folder/scan.h"

#include <string.h>

enum { CHOICES_SHOWN = 8, TELLING_LIKENESS = 3 };

struct folder_picker {
    struct build_folder folder;
    struct inputs *inputs;
    const struct origin *named_at;
    struct findings *findings;
    GString *taken;
};

/* A stream is the same in binary and in hex. */
static bool same_content(const struct input_file *a, const struct input_file *b)
{
    if (a && b && a->kind == FILE_STREAM)
        return a->words.count == b->words.count &&
               memcmp(a->words.words, b->words.words, 4 * a->words.count) == 0;
    return a && b && a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

static struct candidates top_ranked(struct arena *arena, const struct candidates *all)
{
    struct candidates best = {0};
    VEC_FOR (candidate, *all) {
        if (best.count && candidate->rank > best.items->rank)
            best.count = 0;
        if (!best.count || candidate->rank == best.items->rank)
            *VEC_ADD(arena, best) = *candidate;
    }
    return best;
}

static void add_unless_copy(struct arena *arena, struct candidates *list,
                            const struct candidate *candidate)
{
    if (!VEC_ANY(known, *list, same_content(known->input.file, candidate->input.file)))
        *VEC_ADD(arena, *list) = *candidate;
}

static struct candidates best_of(struct arena *arena, const struct candidates *all)
{
    struct candidates top = top_ranked(arena, all), best = {0};
    VEC_FOR (candidate, top)
        add_unless_copy(arena, &best, candidate);
    return best;
}

/* The length of "NAME.prj/" at the start of its name, or 0. */
static size_t project_length(const struct candidate *candidate)
{
    const char *end = strstr(candidate->name, ".prj/");
    return end ? (size_t)(end - candidate->name) + strlen(".prj/") : 0;
}

/* Each project folder is a build of its own, however far it got. */
static struct candidates designs_of(struct arena *arena, const struct candidates *all)
{
    struct candidates designs = best_of(arena, all);
    if (!designs.count || !project_length(designs.items))
        return designs;
    VEC_FOR (candidate, *all) {
        size_t length = project_length(candidate);
        if (length && !VEC_ANY(other, *all,
                               other->rank > candidate->rank &&
                                   strncmp(other->name, candidate->name, length) == 0))
            add_unless_copy(arena, &designs, candidate);
    }
    return designs;
}

/* The only one, or the one whose name is clearly most like the stream's; else NULL. */
static const struct candidate *partner(const struct candidates *best,
                                       const struct candidate *stream)
{
    if (best->count == 1)
        return best->items;
    const struct candidate *closest = NULL;
    size_t most = TELLING_LIKENESS - 1;
    for (size_t i = 0; stream && i < best->count; i++) {
        size_t likeness = name_likeness(stream->name, best->items[i].name);
        if (likeness >= most)
            closest = likeness > most ? &best->items[i] : NULL;
        most = MAX(most, likeness);
    }
    return closest;
}

/* Copies of a stream are one build, unless their names tie them to different `others`. */
static struct candidates streams_of(struct arena *arena, const struct candidates *all,
                                    const struct candidates *others)
{
    struct candidates top = top_ranked(arena, all), streams = {0};
    VEC_FOR (stream, top) {
        const struct candidate *own = partner(others, stream);
        struct candidate *copy = NULL;
        VEC_FOR (known, streams)
            if (same_content(known->input.file, stream->input.file) &&
                (!own || !partner(others, known) || own == partner(others, known)))
                copy = known;
        if (!copy)
            *VEC_ADD(arena, streams) = *stream;
        else if (!partner(others, copy) && own)
            *copy = *stream;
    }
    return streams;
}

static void note_choice(struct folder_picker *picker, struct finding *finding,
                        const struct candidate *one, const struct candidate *other)
{
    g_autofree char *first = g_shell_quote(one->path);
    g_autofree char *second = other ? g_shell_quote(other->path) : NULL;
    finding_note(picker->findings, finding, NULL, "aiesim %s%s%s", first, second ? " " : "",
                 second ? second : "");
}

/* Each choice comes with its partner among `others`, if it has a clear one. */
static bool refuse_choices(struct folder_picker *picker, const struct candidates *choices,
                           const struct candidates *others)
{
    struct finding *finding =
        findings_add(picker->findings, FINDING_INPUT, SEVERITY_ERROR, picker->named_at,
                     "%s holds %zu builds, and nothing says which is meant; name the files of one",
                     picker->folder.path, choices->count);
    for (size_t i = 0; i < MIN(choices->count, CHOICES_SHOWN); i++)
        note_choice(picker, finding, &choices->items[i], partner(others, &choices->items[i]));
    if (choices->count > CHOICES_SHOWN)
        finding_note(picker->findings, finding, NULL, "and %zu more",
                     choices->count - CHOICES_SHOWN);
    return false;
}

static bool take(struct folder_picker *picker, const struct candidate *candidate)
{
    g_string_append_printf(picker->taken, "%s%s", picker->taken->len ? ", " : "", candidate->name);
    if (candidate->input.product) {
        *VEC_ADD(picker->findings->arena, picker->inputs->binaries) = candidate->input;
        return true;
    }
    if (candidate->input.file)
        return inputs_add_file(picker->inputs, candidate->input.file, ROLE_ANY, picker->findings);
    return file_read(candidate->path, picker->named_at, picker->findings) != NULL;
}

static bool is_blank(const struct candidate *config)
{
    const struct product *product = config->input.product;
    return product && product->configurations.count == 1 &&
           !product->configurations.items->writes.count;
}

/* The configurations that go with the stream. False if there are several to choose from. */
static bool pick_configs(struct folder_picker *picker, const struct candidate *stream,
                         struct candidates *picked)
{
    struct arena *arena = picker->findings->arena;
    struct candidates useful = {0};
    VEC_FOR (config, picker->folder.of[ROLE_CONFIG])
        if (!is_blank(config))
            *VEC_ADD(arena, useful) = *config;
    *picked = best_of(arena, &useful);
    bool loads = stream && stream->input.summary && stream->input.summary->ops[OP_LOAD_PDI];
    if (!picked->count || picked->items->input.file->kind == FILE_CDO ||
        (loads && picked->items->input.file->kind != FILE_XCLBIN))
        return true;
    const struct candidate *config = partner(picked, stream);
    if (config) {
        *picked->items = *config;
        picked->count = 1;
    }
    return config != NULL;
}

static bool take_configs(struct folder_picker *picker, const struct candidates *streams,
                         bool as_fallback)
{
    const struct candidate *stream = streams->items;
    struct candidates configs;
    if (stream && stream->input.product->is_full_elf)
        return true;
    bool is_clear = pick_configs(picker, stream, &configs);
    if (!is_clear && !as_fallback)
        return refuse_choices(picker, &configs, streams);
    VEC_FOR (config, configs) {
        if (!as_fallback && !take(picker, config))
            return false;
        if (as_fallback && is_clear && config->input.product)
            *VEC_ADD(picker->findings->arena, picker->inputs->fallback) = config->input;
        else if (as_fallback)
            findings_assume(picker->findings, "%s is not held against the MLIR: %s", config->path,
                            is_clear ? "it cannot be read" : "it is one of several configurations");
    }
    return true;
}

static void take_packets(struct folder_picker *picker, const struct insn_summary *stream)
{
    VEC_FOR (packets, picker->folder.of[ROLE_ANY])
        if (stream && packets_buffer(stream, &packets->input.product->packets) >= 0) {
            take(picker, packets);
            return;
        }
}

/* aiecc's own files, and those of the pipelines that tests print. */
static bool is_stage(const struct candidate *mlir)
{
    g_autofree char *name = g_path_get_basename(mlir->name);
    return g_str_has_prefix(name, "input") || g_str_has_prefix(name, "generated_") ||
           g_str_has_suffix(name, "physical.mlir") || strcmp(name, "npu.mlir") == 0;
}

/* What a stage was lowered from: NAME for NAME.prj, else aie.mlir, else the only file that is no
 * stage. */
static const struct input_file *source_of(const struct folder_picker *picker,
                                          const struct candidate *design)
{
    g_autofree char *folder = g_path_get_dirname(design->path);
    if (strcmp(folder, ".") == 0) {
        g_free(folder);
        folder = g_get_current_dir();
    }
    if (g_str_has_suffix(folder, ".mlir.prj")) {
        folder[strlen(folder) - strlen(".prj")] = '\0';
        return file_looks_useful(folder)
                   ? file_read(folder, NULL, &(struct findings){.arena = picker->findings->arena})
                   : NULL;
    }
    const struct input_file *source = NULL;
    size_t count = 0;
    VEC_FOR (mlir, picker->folder.of[ROLE_MLIR]) {
        if (!is_stage(design) || is_stage(mlir) || strchr(mlir->name, '/'))
            continue;
        source = mlir->input.file;
        if (strcmp(mlir->name, "aie.mlir") == 0)
            return source;
        count++;
    }
    return count == 1 ? source : NULL;
}

/* Stages are one design, and the source is held against it; any other file is a design left out. */
static void name_other_designs(const struct folder_picker *picker, GString *text)
{
    const struct inputs *inputs = picker->inputs;
    size_t count = 0;
    VEC_FOR (mlir, picker->folder.of[ROLE_MLIR])
        if (!is_stage(mlir) && !strchr(mlir->name, '/') &&
            !same_content(mlir->input.file, inputs->mlir) &&
            !same_content(mlir->input.file, inputs->source) && ++count <= CHOICES_SHOWN)
            g_string_append_printf(text, "%s%s", count == 1 ? "; not run: " : ", ", mlir->name);
    if (count > CHOICES_SHOWN)
        g_string_append_printf(text, " and %zu more", count - CHOICES_SHOWN);
}

static bool refuse_no_build(const struct folder_picker *picker)
{
    const struct candidates *configs = &picker->folder.of[ROLE_CONFIG];
    if (configs->count)
        return refuse_input(picker->findings, picker->named_at,
                            "%s holds a configuration (%s) but no instructions and no MLIR, so "
                            "there is nothing to run; `aiesim dump` can show it",
                            picker->folder.path, configs->items->name);
    return refuse_input(picker->findings, picker->named_at,
                        "%s holds no MLIR with an aie.device, and no instructions; for a cache of "
                        "builds, name one entry or use --latest",
                        picker->folder.path);
}

static bool pick(struct folder_picker *picker)
{
    struct arena *arena = picker->findings->arena;
    struct candidates designs = designs_of(arena, &picker->folder.of[ROLE_MLIR]);
    struct candidates configs = best_of(arena, &picker->folder.of[ROLE_CONFIG]);
    const struct candidates *others = designs.count ? &designs : &configs;
    struct candidates streams = streams_of(arena, &picker->folder.of[ROLE_INSTRUCTIONS], others);
    if (!streams.count && !designs.count)
        return refuse_no_build(picker);
    if (streams.count > 1)
        return refuse_choices(picker, &streams, others);
    const struct candidate *stream = streams.count ? streams.items : NULL;
    const struct candidate *design = partner(&designs, stream);
    if (designs.count && !design)
        return refuse_choices(picker, &designs, &streams);
    if ((design && !take(picker, design)) || (stream && !take(picker, stream)))
        return false;
    if (design)
        picker->inputs->source = source_of(picker, design);
    if (stream && !stream->input.product)
        return true;
    take_packets(picker, stream ? stream->input.summary : NULL);
    return take_configs(picker, &streams, design != NULL);
}

static const char *describe_choice(const struct folder_picker *picker)
{
    const struct build_folder *folder = &picker->folder;
    size_t streams = folder->of[ROLE_INSTRUCTIONS].count, designs = folder->of[ROLE_MLIR].count;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s %s: took %s", folder->sort, folder->path, picker->taken->str);
    if (designs > 1)
        g_string_append_printf(text, "; the MLIR is the closest to the chip of %zu", designs);
    if (picker->inputs->source)
        g_string_append_printf(text, "; it is held against its source, %s",
                               picker->inputs->source->source.path);
    name_other_designs(picker, text);
    if (streams > 1)
        g_string_append_printf(text, "; the instructions are the outermost of %zu", streams);
    if (!streams || !designs)
        g_string_append_printf(text, "; it has no %s", streams ? "MLIR" : "instructions");
    return arena_strdup(picker->findings->arena, text->str);
}

static bool add_folder(struct inputs *inputs, const char *path, const struct origin *named_at,
                       struct findings *findings)
{
    g_autofree char *scenario = g_build_filename(path, "scenario.ini", NULL);
    if (!inputs->scenario && g_file_test(scenario, G_FILE_TEST_IS_REGULAR))
        return inputs_add(inputs, scenario, ROLE_ANY, named_at, findings);
    g_autoptr(GString) taken = g_string_new(NULL);
    struct folder_picker picker = {.inputs = inputs, named_at, findings, taken};
    if (!scan_folder(&picker.folder, path, named_at, findings))
        return false;
    const char *inner = picker.folder.inner_build;
    if ((inner && !scan_folder(&picker.folder, inner, named_at, findings)) || !pick(&picker))
        return false;
    for (enum role role = ROLE_ANY; role <= ROLE_CONFIG; role++)
        VEC_FOR (candidate, picker.folder.of[role])
            *VEC_ADD(findings->arena, inputs->considered) = candidate->path;
    inputs_find_core_elfs(inputs, findings);
    inputs->choice = describe_choice(&picker);
    return true;
}

bool inputs_add(struct inputs *inputs, const char *path, enum role role,
                const struct origin *named_at, struct findings *findings)
{
    if (role == ROLE_ANY && g_file_test(path, G_FILE_TEST_IS_DIR))
        return add_folder(inputs, path, named_at, findings);
    const struct input_file *file = file_read(path, named_at, findings);
    return file && inputs_add_file(inputs, file, role, findings);
}
