/* The registers that each golden physical.mlir comes to must be those of its config.bin. */
#include "alloc/compile.h"
#include "model/stream.h"
#include "tests/support/npu.h"

#include <stdio.h>
#include <string.h>

/* What the writes leave in each register. A queue holds a digest of its pushes, in order. */
static void apply(GHashTable *registers, uint32_t address, uint32_t value, uint32_t mask)
{
    struct reg reg = reg_at(REAL_NPU, address);
    uint32_t old = GPOINTER_TO_UINT(g_hash_table_lookup(registers, GUINT_TO_POINTER(address)));
    /* The driver ends a start by writing 1 under an empty mask; config.bin drops the mask. */
    if (reg.kind == REG_CONTROL && value == 1)
        return;
    value = reg.kind == REG_QUEUE ? old * 0x01000193 + value + 1 : (old & ~mask) | (value & mask);
    if (reg.kind != REG_CORE_CONTROL && reg.kind < REG_MONITOR)
        g_hash_table_insert(registers, GUINT_TO_POINTER(address), GUINT_TO_POINTER(value));
}

static GHashTable *replay(const struct insn_list *config)
{
    GHashTable *registers = g_hash_table_new(NULL, NULL);
    VEC_FOR (insn, *config) {
        struct stores stores = insn_stores(insn);
        for (uint32_t i = 0; i < stores.count; i++)
            apply(registers, insn->address + 4 * i, stores.words[i], stores.mask);
    }
    return registers;
}

static bool covers(GHashTable *left, GHashTable *right, const char *path, const char *side)
{
    GHashTableIter iterator;
    gpointer address, value;
    g_hash_table_iter_init(&iterator, left);
    while (g_hash_table_iter_next(&iterator, &address, &value)) {
        gpointer other = g_hash_table_lookup(right, address);
        if (other != value) {
            printf("  %s: register 0x%08X is 0x%X %s, not 0x%X\n", path, GPOINTER_TO_UINT(address),
                   GPOINTER_TO_UINT(value), side, GPOINTER_TO_UINT(other));
            return false;
        }
    }
    return true;
}

struct tally {
    unsigned compared, equal;
    size_t registers;
};

static void compare(const char *path, const struct image *image, struct findings *findings,
                    struct tally *tally)
{
    g_autofree char *bytes = NULL;
    gsize size;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        return;
    struct word_span span = {(const uint32_t *)bytes, size / 4,
                             .file = &(struct source_file){.path = path}};
    struct stream stream;
    tally->compared++;
    if (!stream_decode(&span, false, &stream, findings))
        return;
    g_autoptr(GHashTable) theirs = replay(&stream.insns), ours = replay(&image->config);
    tally->equal += covers(theirs, ours, path, "upstream") && covers(ours, theirs, path, "here");
    tally->registers += g_hash_table_size(ours);
}

static void check_design(const char *folder, struct tally *tally)
{
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    struct program program = {0};
    struct compile_options options = {.instructions = &(struct insn_list){0}};
    g_autofree char *text = NULL;
    const char *path = arena_printf(&arena, "%s/physical.mlir", folder);
    if (g_file_get_contents(path, &text, NULL, NULL)) {
        if (compile_mlir(&(struct source_file){path, text}, &options, &program, &findings)) {
            compare(arena_printf(&arena, "%s/config.bin", folder), program.boot, &findings, tally);
            VEC_FOR (image, program.images)
                compare(arena_printf(&arena, "%s/config.%s.bin", folder, image->name), image,
                        &findings, tally);
        } else {
            const struct finding *error = findings.list.items[findings.list.count - 1];
            printf("  %s:%u: refused: %s\n", path, error->origin->line, error->message);
            tally->compared++;
        }
    }
    arena_free(&arena);
}

int main(int argc, char **argv)
{
    g_autofree char *designs = g_build_filename(argc > 1 ? argv[1] : ".", "golden/designs", NULL);
    g_autoptr(GDir) entries = g_dir_open(designs, 0, NULL);
    struct tally tally = {0};
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *folder = g_build_filename(designs, name, NULL);
        check_design(folder, &tally);
    }
    printf("configurations equal to config.bin: %u of %u (%zu registers)\n", tally.equal,
           tally.compared, tally.registers);
    return !tally.compared || tally.equal != tally.compared;
}
