/* Loads each dispatch of a list as it would be loaded alone, and joins them into one Program. */
#include "load/assembly.h"
#include "load/scenario/values.h"

#include <string.h>

enum { MAX_DISPATCHES = 256, MAX_LIST_MIB = 2048, MAX_LISTED_INSTRUCTIONS = 1 << 24 /* 512 MiB */ };

struct dispatch_list {
    const struct inputs *inputs;
    const struct compile_options *options;
    struct findings *findings;
    struct arena *arena;
    const char **names; /* as in "a", or "device:a" */
    VEC(const struct input *) streams;
    size_t name_count, count;
    bool loses_state[MAX_DISPATCHES];
    struct assembly *parts;
    unsigned arguments; /* of the parts that are loaded so far */
    size_t buffers;

    struct program *program;
    struct insn_list given; /* the instructions as their files have them */
    const char *loaded;     /* the name of the image that the dispatches so far leave */
};

static bool count_dispatches(struct dispatch_list *list)
{
    const char *text = list->options->sequence;
    VEC_FOR (input, list->inputs->binaries)
        if (input->role == ROLE_INSTRUCTIONS)
            *VEC_ADD(list->arena, list->streams) = input;
    list->names = split_words(list->arena, text ? text : "", ",");
    list->name_count = g_strv_length((char **)list->names);
    size_t names = list->name_count, files = list->streams.count;
    list->count = MAX(MAX(names, files), 1);
    if (text && !names)
        return refuse_input(list->findings, NULL, "'%s' names no sequence", text);
    if (files && list->options->instructions)
        return refuse_input(
            list->findings, NULL,
            "the scenario's [sequence] and %s both hold instructions; give one of them",
            list->streams.items[0]->file->source.path);
    if (names > 1 && files != names &&
        (files ? files > 1 || !list->streams.items[0]->product->is_full_elf
               : list->options->instructions != NULL))
        return refuse_input(
            list->findings, NULL,
            "%zu sequences are named for %zu stream%s of instructions; give one for each", names,
            MAX(files, 1), plural(MAX(files, 1)));
    if (list->count > 1 && list->options->for_output)
        return refuse_input(list->findings, NULL, "one sequence is compiled at a time");
    return list->count <= MAX_DISPATCHES ||
           refuse_input(list->findings, NULL, "a list is limited to %d dispatches", MAX_DISPATCHES);
}

static bool read_losses(struct dispatch_list *list)
{
    const char *text = list->options->for_output ? NULL : list->options->loses_state;
    if (text && same_name(text, "all")) {
        memset(list->loses_state, true, sizeof list->loses_state);
        return true;
    }
    for (const char **word = split_words(list->arena, text ? text : "", ","); *word; word++) {
        int64_t number;
        if (!parse_whole(*word, &number) || number < 1 || number > (int64_t)list->count)
            return refuse_input(list->findings, NULL,
                                "run.lose_state must be 'all', or places in the list of dispatches "
                                "from 1 to %zu, not '%s'",
                                list->count, *word);
        list->loses_state[number - 1] = true;
    }
    return true;
}

static const char *name_at(const struct dispatch_list *list, size_t index)
{
    return list->name_count ? list->names[index % list->name_count] : NULL;
}

static struct assembly part_at(const struct dispatch_list *list, size_t index)
{
    struct assembly part = {list->inputs, *list->options, ARENA_NEW(list->arena, struct program),
                            list->findings, .arena = list->arena};
    const char *name = name_at(list, index), *colon = name ? strchr(name, ':') : NULL;
    part.instructions =
        list->streams.count ? list->streams.items[index % list->streams.count] : NULL;
    part.options.sequence = !colon ? name : colon[1] ? colon + 1 : NULL;
    if (colon && colon > name)
        part.options.device = arena_strndup(list->arena, name, (size_t)(colon - name));
    part.options.is_listed = list->count > 1;
    part.options.redispatched |= list->count > 1;
    part.options.first_argument = list->arguments;
    part.first_arg = list->buffers;
    return part;
}

/* Scalars and control packets make each dispatch of one sequence differ. */
static const struct assembly *same_part_before(const struct dispatch_list *list, size_t index)
{
    const struct assembly *part = &list->parts[index];
    for (size_t i = 0; i < index && !list->options->scalars.count; i++) {
        const struct assembly *other = &list->parts[i];
        bool is_same = !VEC_ANY(buffer, other->program->args, buffer->contents) &&
                       g_strcmp0(name_at(list, i), name_at(list, index)) == 0 &&
                       (!part->instructions || strcmp(part->instructions->file->source.path,
                                                      other->instructions->file->source.path) == 0);
        if (is_same)
            return other;
    }
    return NULL;
}

static bool same_place(const struct origin *a, const struct origin *b)
{
    return a == b || (a && b && a->file == b->file && a->line == b->line && a->column == b->column);
}

/* Each load says the same of the configuration. */
static void drop_repeated_findings(struct findings *findings, size_t first)
{
    size_t kept = first;
    for (size_t i = first; i < findings->list.count; i++) {
        struct finding *finding = findings->list.items[i];
        if (!ANY_BELOW(k, first,
                       same_place(findings->list.items[k]->origin, finding->origin) &&
                           strcmp(findings->list.items[k]->message, finding->message) == 0))
            findings->list.items[kept++] = finding;
    }
    findings->list.count = kept;
}

static bool load_part(struct dispatch_list *list, size_t index)
{
    list->parts[index] = part_at(list, index);
    const struct assembly *same = same_part_before(list, index);
    if (same) {
        list->parts[index] = *same;
        return true;
    }
    if (index && list->arena->total >> 20 > MAX_LIST_MIB)
        return refuse_input(list->findings, NULL,
                            "the first %zu dispatches take more than the limit of %d MiB", index,
                            MAX_LIST_MIB);
    size_t first_finding = list->findings->list.count;
    bool loaded = load_dispatch(&list->parts[index]);
    if (loaded)
        drop_repeated_findings(list->findings, first_finding);
    return loaded;
}

/* Two files may give one id to different images. One then gets other high bits. */
static uint32_t join_image(struct dispatch_list *list, const struct image *image)
{
    struct program *program = list->program;
    struct image *joined = VEC_FIND(known, program->images,
                                    (uint16_t)known->pdi_id == (uint16_t)image->pdi_id &&
                                        strcmp(known->name, image->name) == 0 &&
                                        known->config.count == image->config.count &&
                                        known->flows.count == image->flows.count);
    if (!joined) {
        struct image added = *image;
        while (program_image(program, added.pdi_id))
            added.pdi_id -= 1U << 16;
        *(joined = VEC_ADD(list->arena, program->images)) = added;
    }
    VEC_FOR (core, image->cores)
        expect_cores(list->arena, joined, UINT64_C(1) << tile_index(core->tile));
    list->loaded = image->name;
    return joined->pdi_id;
}

static void add_insn(struct dispatch_list *list, struct insn insn, const struct insn *given)
{
    *VEC_ADD(list->arena, list->program->sequence) = insn;
    if (list->streams.count)
        *VEC_ADD(list->arena, list->given) = *given;
}

/* The driver loads a kernel's own PDI after a loss, and where the kernel before had another. */
static const struct image *image_to_load(const struct dispatch_list *list, size_t index)
{
    const struct image *boot = list->parts[index].program->boot;
    if (list->loses_state[index])
        return boot ? boot : list->parts->program->boot;
    const struct image *before = list->parts[(index + list->count - 1) % list->count].program->boot;
    const struct insn_list *own = &list->parts[index].program->sequence;
    bool loads_its_own = own->count && own->items->op == OP_LOAD_PDI;
    bool differs = boot && before && !loads_its_own && strcmp(boot->name, before->name) != 0 &&
                   g_strcmp0(boot->name, list->loaded) != 0;
    return differs ? boot : NULL;
}

static bool add_drivers_load(struct dispatch_list *list, size_t index, const struct origin *origin)
{
    const struct image *image = image_to_load(list, index);
    if (!image)
        return !list->loses_state[index] ||
               refuse_input(list->findings, NULL,
                            "run.lose_state needs the configuration, which is then loaded again");
    if (!list->loses_state[index])
        findings_assume(list->findings, "between two configurations the driver resets all but the "
                                        "memories, as a load of a PDI does");
    struct insn load = {OP_LOAD_PDI, list->loses_state[index] ? FOR_LOST_STATE : FOR_NEXT_KERNEL,
                        .value = join_image(list, image), .origin = origin};
    add_insn(list, load, &load);
    return true;
}

static void join_instructions(struct dispatch_list *list, const struct assembly *part)
{
    const struct insn_list *own = &part->program->sequence, *given = part->options.instructions;
    for (size_t i = 0; i < own->count; i++) {
        struct insn insn = own->items[i];
        const struct image *image =
            insn.op == OP_LOAD_PDI ? program_image(part->program, insn.value) : NULL;
        if (image)
            insn.value = join_image(list, image);
        if (insn.op == OP_PATCH)
            insn.patch.arg += (uint32_t)list->program->args.count;
        add_insn(list, insn, given && given->count == own->count ? &given->items[i] : &insn);
    }
}

static bool check_part_fits(struct dispatch_list *list, const struct program *part,
                            const struct dispatch *dispatch)
{
    struct program *program = list->program;
    if (part->device->generation != program->device->generation)
        return refuse_input(list->findings, dispatch->origin, "%s is for %s, and %s for %s",
                            dispatch->name, part->device->name, program->dispatches.items->name,
                            program->device->name);
    if (part->device->columns > program->device->columns)
        program->device = part->device;
    if (program->args.count + part->args.count > MAX_HOST_BUFFERS)
        return refuse_input(list->findings, dispatch->origin,
                            "the dispatches of a list are limited to %d host buffers in all; "
                            "--dispatches repeats a shorter list",
                            MAX_HOST_BUFFERS);
    return program->sequence.count + part->sequence.count <= MAX_LISTED_INSTRUCTIONS ||
           refuse_input(list->findings, dispatch->origin,
                        "the dispatches of a list are limited to %d instructions in all",
                        MAX_LISTED_INSTRUCTIONS);
}

static struct dispatch describe_part(const struct dispatch_list *list, size_t index)
{
    const struct assembly *part = &list->parts[index];
    const struct input_file *file = part->instructions ? part->instructions->file : NULL;
    const struct origin *origin = part->program->written.origin;
    const char *name = name_at(list, index);
    return (struct dispatch){.name = file && list->streams.count > 1 ? file->source.path
                                     : name
                                         ? arena_printf(list->arena, "@%s", name + (*name == '@'))
                                         : NULL,
                             .origin = origin || !file ? origin : file_origin(list->arena, file),
                             .first = list->program->sequence.count,
                             .first_arg = list->program->args.count};
}

static bool join_part(struct dispatch_list *list, size_t index)
{
    struct program *program = list->program;
    const struct program *part = list->parts[index].program;
    struct dispatch dispatch = describe_part(list, index);
    if (!check_part_fits(list, part, &dispatch) || !add_drivers_load(list, index, dispatch.origin))
        return false;
    join_instructions(list, &list->parts[index]);
    VEC_FOR (gap, part->gaps)
        if (!VEC_ANY(known, program->gaps,
                     same_place(known->origin, gap->origin) &&
                         strcmp(known->message, gap->message) == 0))
            *VEC_ADD(list->arena, program->gaps) = *gap;
    VEC_FOR (buffer, part->args) {
        struct host_buffer *added = VEC_ADD(list->arena, program->args);
        *added = *buffer;
        if (!added->name || g_str_has_prefix(added->name, "arg")) /* its number has changed */
            added->name = arena_printf(list->arena, "arg%zu", program->args.count - 1);
    }
    VEC_FOR (parameter, part->parameters) {
        struct named_parameter *added = VEC_ADD(list->arena, program->parameters);
        *added = *parameter;
        added->dispatch = (unsigned)index;
    }
    dispatch.end = program->sequence.count;
    dispatch.end_arg = program->args.count;
    if (list->count > 1)
        *VEC_ADD(list->arena, program->dispatches) = dispatch;
    return true;
}

static bool join_parts(struct dispatch_list *list)
{
    const struct program *first = list->parts->program;
    struct program *program = list->program;
    *program = (struct program){.device = first->device,
                                .written = first->written,
                                .is_placed_here = first->is_placed_here,
                                .kernels = first->kernels};
    VEC_EXTEND(list->arena, program->images, first->images);
    for (size_t i = 0; i < list->count; i++)
        if (!join_part(list, i))
            return false;
    program->boot = first->boot ? program_image(program, first->boot->pdi_id) : NULL;
    return true;
}

static bool check_scalars_are_used(const struct dispatch_list *list)
{
    VEC_FOR (scalar, list->options->scalars)
        if (list->arguments &&
            g_ascii_strtoull(scalar->name + strlen("arg"), NULL, 10) >= list->arguments)
            return refuse_input(list->findings, NULL,
                                "%s.value is given, but the sequences have %u arguments in all",
                                scalar->name, list->arguments);
    return true;
}

bool load_dispatches(struct assembly *whole)
{
    struct dispatch_list list = {whole->inputs, &whole->options, whole->findings, whole->arena,
                                 .program = whole->program};
    if (!count_dispatches(&list) || !read_losses(&list))
        return false;
    list.parts = ARENA_ARRAY(list.arena, struct assembly, list.count);
    for (size_t i = 0; i < list.count; i++) {
        if (!load_part(&list, i))
            return false;
        list.arguments += list.parts[i].program->argument_count;
        list.buffers += list.parts[i].program->args.count;
    }
    bool is_joined = list.count > 1 || *list.loses_state;
    *list.program = *list.parts->program;
    if (is_joined && !(check_scalars_are_used(&list) && join_parts(&list)))
        return false;
    *whole = *list.parts;
    whole->program = list.program;
    if (is_joined)
        whole->options.instructions =
            list.streams.count ? arena_copy(list.arena, &list.given, sizeof list.given) : NULL;
    return true;
}
