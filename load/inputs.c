/* Gives each file that the user names its role. */
#include "load/load.h"

#include <string.h>

/* Only a runtime sequence waits, or knows of host buffers. */
static bool is_surely_sequence(const struct insn_summary *summary)
{
    return summary->ops[OP_SYNC] || summary->ops[OP_MERGE_SYNC] || summary->ops[OP_PATCH] ||
           summary->ops[OP_LOAD_PDI] || summary->ops[OP_MASK_POLL];
}

static enum role role_of_stream(const struct input *input)
{
    if (is_surely_sequence(input->summary))
        return ROLE_INSTRUCTIONS;
    /* Plain writes could be either, so here the name counts. */
    g_autofree char *name = g_path_get_basename(input->file->source.path);
    if (strcasestr(name, "inst"))
        return ROLE_INSTRUCTIONS;
    return strcasestr(name, "config") || input->summary->masters_enabled ||
                   input->summary->cores_enabled
               ? ROLE_CONFIG
               : ROLE_INSTRUCTIONS;
}

static bool refuse_role(const struct input_file *file, const char *is, enum role wanted,
                        struct findings *findings)
{
    static const char *const needs[] = {
        [ROLE_MLIR] = "MLIR is",
        [ROLE_INSTRUCTIONS] = "instructions are",
        [ROLE_CONFIG] = "a configuration is",
    };
    return refuse_input(findings, file_origin(findings->arena, file), "this is %s, where %s needed",
                        is, needs[wanted]);
}

bool input_read(struct input *input, const struct input_file *file, enum role role,
                struct findings *findings)
{
    *input = (struct input){file, .product = product_read(file, findings)};
    if (!input->product)
        return false;
    if (file->kind != FILE_STREAM) {
        input->role = file->kind == FILE_ELF               ? ROLE_INSTRUCTIONS
                      : file->kind == FILE_CONTROL_PACKETS ? ROLE_ANY
                                                           : ROLE_CONFIG;
        return role == ROLE_ANY || role == input->role ||
               refuse_role(file, file_kind_name(file->kind), role, findings);
    }
    const struct stream *stream = &input->product->streams.items->stream;
    input->summary = summary_of(findings->arena, npu_of(stream->generation), &stream->insns);
    input->role = role == ROLE_ANY ? role_of_stream(input) : role;
    return input->role != ROLE_CONFIG || !is_surely_sequence(input->summary) ||
           refuse_role(file, "a runtime sequence (it waits, or patches addresses)", role, findings);
}

static bool take_only(const struct input_file **slot, const struct input_file *file,
                      struct findings *findings)
{
    if (*slot)
        return refuse_input(findings, NULL, "%s and %s are both %s; give one of them",
                            (*slot)->source.path, file->source.path,
                            file->kind == FILE_MLIR ? "MLIR" : "scenarios");
    *slot = file;
    return true;
}

static bool add_core_elf(struct inputs *inputs, const struct input_file *file,
                         struct findings *findings)
{
    if (!core_elf_tile(file->source.path, &(struct tile){0}))
        return refuse_input(
            findings, file_origin(findings->arena, file),
            "only its name can say which core this program is for, as in core_0_2.elf");
    const struct product *product = product_read(file, findings);
    *VEC_ADD(findings->arena, inputs->considered) = file->source.path;
    if (product)
        *VEC_ADD(findings->arena, inputs->core_elfs) = (struct core_elf){.binary = product->core};
    return product != NULL;
}

bool inputs_add_file(struct inputs *inputs, const struct input_file *file, enum role role,
                     struct findings *findings)
{
    if (file->kind == FILE_UNKNOWN)
        return refuse_unknown_file(file, findings);
    if (file->kind == FILE_SCENARIO && role == ROLE_ANY)
        return take_only(&inputs->scenario, file, findings);
    if (file->kind == FILE_MLIR && (role == ROLE_ANY || role == ROLE_MLIR))
        return take_only(&inputs->mlir, file, findings);
    if (role == ROLE_MLIR || file->kind == FILE_MLIR || file->kind == FILE_SCENARIO)
        return refuse_role(file, file_kind_name(file->kind), role, findings);
    if (file->kind == FILE_CORE_ELF)
        return role == ROLE_ANY ? add_core_elf(inputs, file, findings)
                                : refuse_role(file, file_kind_name(file->kind), role, findings);
    struct input input;
    if (!input_read(&input, file, role, findings))
        return false;
    *VEC_ADD(findings->arena, inputs->binaries) = input;
    return true;
}
