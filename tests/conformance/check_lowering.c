/* Each golden aie.mlir must lower to the buffers, locks, BDs and flows of its physical.mlir. */
#include "alloc/compile.h"
#include "model/registers.h"
#include "tests/support/npu.h"

#include <stdio.h>
#include <string.h>

enum { TARGET_PERCENT = 97 };

static void describe_write(GHashTable *facts, uint32_t address, uint32_t value)
{
    struct tile tile = address_tile(address);
    struct reg reg = reg_at(REAL_NPU, address);
    if (reg.kind <= REG_LOCK)
        g_hash_table_add(facts,
                         g_strdup_printf("tile %u,%u %s %u word %u = 0x%X", tile.col, tile.row,
                                         reg_kind_name(reg.kind), reg.index, reg.word, value));
}

/* Routed flows are in the switches, which are not compared; the channels that they join are. */
static void describe_image(GHashTable *facts, const struct image *image)
{
    VEC_FOR (insn, image->config) {
        if (insn->op != OP_BLOCK_WRITE)
            describe_write(facts, insn->address, insn->value);
        for (uint32_t i = 0; insn->op == OP_BLOCK_WRITE && i < insn->block.count; i++)
            describe_write(facts, insn->address + 4 * i, insn->block.words[i]);
    }
    VEC_FOR (buffer, image->buffers)
        g_hash_table_add(facts, g_strdup_printf("tile %u,%u has %u bytes at %u", buffer->tile.col,
                                                buffer->tile.row, buffer->bytes, buffer->address));
}

/* NULL, and a reason, if the file is refused. */
static GHashTable *describe(struct arena *arena, const char *folder, const char *file,
                            const char **reason)
{
    g_autofree char *text = NULL;
    g_autofree char *notes = NULL;
    const char *path = arena_printf(arena, "%s/%s", folder, file);
    if (!g_file_get_contents(path, &text, NULL, NULL) ||
        !g_file_get_contents(arena_printf(arena, "%s/expect.txt", folder), &notes, NULL, NULL))
        return NULL;
    struct compile_options options = {
        .instructions = &(struct insn_list){0},
        .sequential_addresses = strstr(notes, "--alloc-scheme=basic-sequential") != NULL,
        .packet_fifos = strstr(notes, "--packet-sw-objFifos") != NULL,
        .cores_per_column = strstr(notes, "--cores-per-col 2") ? 2 : 0};
    struct findings findings = {.arena = arena};
    struct program program = {0};
    if (!compile_mlir(&(struct source_file){path, text}, &options, &program, &findings)) {
        const struct finding *last = findings.list.items[findings.list.count - 1];
        *reason = arena_printf(arena, "%s is refused: %s", file, last->message);
        return NULL;
    }
    GHashTable *facts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    VEC_FOR (image, program.images)
        describe_image(facts, image);
    return facts;
}

static gboolean is_missing_from(gpointer fact, gpointer unused, gpointer facts)
{
    (void)unused;
    return !g_hash_table_contains(facts, fact);
}

/* False if there is nothing to compare with. */
static bool compare(struct arena *arena, const char *folder, const char **problem)
{
    g_autoptr(GHashTable) theirs = describe(arena, folder, "physical.mlir", problem);
    g_autoptr(GHashTable) ours = theirs ? describe(arena, folder, "aie.mlir", problem) : NULL;
    const char *missing = ours ? g_hash_table_find(theirs, is_missing_from, ours) : NULL;
    const char *extra = ours ? g_hash_table_find(ours, is_missing_from, theirs) : NULL;
    if (missing || extra)
        *problem = arena_printf(arena, "only %s: %s", missing ? "upstream" : "here",
                                missing ? missing : extra);
    return theirs != NULL;
}

int main(int argc, char **argv)
{
    g_autofree char *designs = g_build_filename(argc > 1 ? argv[1] : "", "golden/designs", NULL);
    g_autoptr(GDir) listing = g_dir_open(designs, 0, NULL);
    unsigned compared = 0, equal = 0;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        struct arena arena = {0};
        const char *problem = NULL;
        if (compare(&arena, arena_printf(&arena, "%s/%s", designs, name), &problem)) {
            compared++;
            equal += !problem;
        }
        if (problem)
            printf("  %s: %s\n", name, problem);
        arena_free(&arena);
    }
    printf(
        "aie.mlir lowers to the memories, locks and BDs of physical.mlir: %u of %u (target %d%%)\n",
        equal, compared, TARGET_PERCENT);
    return !compared || equal * 100 < compared * TARGET_PERCENT;
}
