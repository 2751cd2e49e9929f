/* Writes a good file of each binary format into one folder, and a .npy file into another. */
#include "load/scenario/npy.h"
#include "tests/load/products.h"

static bool save(const char *folder, const char *name, const uint8_t *bytes, size_t size)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_set_contents(path, (const char *)bytes, (gssize)size, NULL);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    struct arena arena = {0};
    struct byte_span array = npy_wrap(&arena, (struct byte_span){(const uint8_t *)"12345678", 8},
                                      (struct element_type){ELEMENT_INTEGER, 4});
    bool saved = save(argv[2], "array.npy", array.bytes, array.size);
    for (const struct sample *sample = make_samples(&arena); sample->name; sample++)
        saved &= save(argv[1], sample->name, sample->blob.bytes, sample->blob.size);
    arena_free(&arena);
    return !saved;
}
