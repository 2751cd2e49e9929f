/* Finds the ELFs that aiecc leaves for each core. */
#include "load/folder/scan.h"
#include "model/isa/binary.h"

/* Of one folder: a whole array for each of 16 devices. */
enum { MAX_CORE_ELFS = 512 };

static void add_from(struct inputs *inputs, const char *folder, bool is_stray,
                     struct findings *findings)
{
    struct entry_names names = {0};
    list_folder(folder, &names, NULL, &(struct findings){.arena = findings->arena});
    VEC_KEEP(name, names, core_elf_tile(*name, &(struct tile){0}));
    names.count = MIN(names.count, MAX_CORE_ELFS);
    VEC_FOR (name, names) {
        const char *path = join_path(findings->arena, folder, *name);
        struct findings quiet = {.arena = findings->arena};
        const struct input_file *file =
            g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read(path, NULL, &quiet) : NULL;
        const struct product *product =
            file && file->kind == FILE_CORE_ELF ? product_read(file, &quiet) : NULL;
        *VEC_ADD(findings->arena, inputs->considered) = path;
        if (product)
            *VEC_ADD(findings->arena, inputs->core_elfs) =
                (struct core_elf){product->core, is_stray};
        else if (!is_stray)
            findings_assume(findings, "%s is not used: %s", path,
                            quiet.list.count ? quiet.list.items[0]->message
                                             : "it is not a core's program");
    }
}

/* Those in a project folder are its own. Older compilers leave them in the folder that they run in,
 * where the next build overwrites them. */
void inputs_find_core_elfs(struct inputs *inputs, struct findings *findings)
{
    g_autofree char *own = inputs->mlir ? g_path_get_dirname(inputs->mlir->source.path) : NULL;
    g_autofree char *near = inputs->binaries.count
                                ? g_path_get_dirname(inputs->binaries.items->file->source.path)
                                : NULL;
    g_autofree char *whole = own ? g_canonicalize_filename(own, NULL) : NULL;
    if (own)
        add_from(inputs, own, !g_str_has_suffix(whole, ".prj"), findings);
    if (near && g_strcmp0(near, own) != 0)
        add_from(inputs, near, true, findings);
}
