/* Decodes each test vector of the cores' instructions, and compares its text. */
#include "model/isa/isa.h"

#include <stdio.h>
#include <string.h>

static bool decodes_as_listed(const struct isa *isa, const char *hex, const char *listed)
{
    uint8_t bytes[ISA_LONGEST_BUNDLE];
    size_t size = MIN(strlen(hex) / 2, sizeof bytes);
    for (size_t i = 0; i < size; i++)
        bytes[i] =
            (uint8_t)(g_ascii_xdigit_value(hex[2 * i]) * 16 + g_ascii_xdigit_value(hex[2 * i + 1]));
    g_autoptr(GString) text = g_string_new(NULL);
    struct isa_bundle bundle;
    if (isa_decode(isa, bytes, size, &bundle, text) == ISA_DECODED && bundle.size == size &&
        strcmp(text->str, listed) == 0)
        return true;
    printf("%s %s gives `%s`, not `%s`\n", isa_name(isa), hex, text->str, listed);
    return false;
}

static bool check_vectors(const char *shared, const char *name, const struct isa *isa)
{
    g_autofree char *path = g_build_filename(shared, "cores", name, NULL), *table = NULL;
    if (!g_file_get_contents(path, &table, NULL, NULL)) {
        printf("cannot read %s\n", path);
        return false;
    }
    g_auto(GStrv) rows = g_strsplit(g_strchomp(table), "\n", 0);
    unsigned count = 0, right = 0;
    for (char **row = rows + 1; *row; row++, count++) {
        g_auto(GStrv) columns = g_strsplit(*row, "\t", 0);
        right += decodes_as_listed(isa, columns[0], columns[1]);
    }
    printf("%s: %u of %u vectors decode as listed\n", isa_name(isa), right, count);
    return count && right == count;
}

int main(int argc, char **argv)
{
    const char *shared = argc > 1 ? argv[1] : ".";
    bool first = check_vectors(shared, "aie2-vectors.tsv", aie2.isa);
    return !(check_vectors(shared, "aie2p-vectors.tsv", aie2p.isa) && first);
}
