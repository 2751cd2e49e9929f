/* No build may differ from its own MLIR, and a changed transfer in its instructions must. */
#include "load/compare/mismatch.h"
#include "load/load.h"
#include "model/bd.h"
#include "model/rng.h"
#include "tests/load/moved_words.h"
#include "tests/support/aie2_fields.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHANGES_A_BUILD = 3, LEAST_CHANGES = 1000, TRIES = 200, SEED = 12 };
enum { MOST_WORDS = 8 << 20 }; /* that are listed one at a time; larger builds are not changed */
enum change { LENGTH, OFFSET, STRIDE, REPEAT, CHANNEL, ARGUMENT, CHANGES };

static const char *const change_names[] = {"length",       "offset",  "stride",
                                           "repeat count", "channel", "argument"};
/* Its ELF moves 64 times the bytes of its MLIR, in objects of twice the size. */
static const char stale_build[] = "triton-square";

struct mismatch_tally {
    unsigned builds, wrong, too_large, harmless, alarms, moved[CHANGES], found[CHANGES];
};

static bool change_field(struct arena *arena, const struct tile_spec *spec, struct insn *insn,
                         enum bd_field field, struct rng *rng)
{
    if (insn->op != OP_BLOCK_WRITE || insn->block.count < spec->bd_words)
        return false;
    uint32_t *words = arena_copy(arena, insn->block.words, 4 * (size_t)insn->block.count);
    uint32_t value = bd_get(spec, words, field), by = 1 + rng_below(rng, 4);
    bd_set(spec, words, field, value >= by && rng_below(rng, 2) ? value - by : value + by);
    insn->block.words = words;
    return true;
}

static bool change(struct arena *arena, const struct device *device, struct insn *insn,
                   enum change kind, struct rng *rng)
{
    static const enum bd_field strides[] = {BD_D0_STEP, BD_D1_STEP, BD_D2_STEP, BD_ITERATION_STEP};
    struct tile tile = address_tile(insn->address);
    const struct tile_spec *spec = device_tile(device, tile.row);
    struct reg reg = reg_at(device, insn->address);
    bool pushes = insn->op == OP_WRITE && reg.kind == REG_QUEUE;
    if (kind == LENGTH || kind == STRIDE)
        return reg.kind == REG_BD && !reg.word &&
               change_field(arena, spec, insn,
                            kind == LENGTH ? BD_LENGTH : strides[rng_below(rng, 4)], rng);
    if (kind == OFFSET && insn->op == OP_PATCH)
        insn->patch.offset += UINT64_C(4) << rng_below(rng, 12);
    else if (kind == ARGUMENT && insn->op == OP_PATCH)
        insn->patch.arg = (insn->patch.arg + 1 + rng_below(rng, 4)) % 5;
    else if (kind == REPEAT && pushes)
        insn->value ^= field_put(QUEUE_REPEAT, 1U << rng_below(rng, 2));
    else if (kind == CHANNEL && pushes)
        insn->address =
            reg_address(device, tile, (struct reg){REG_QUEUE, reg.direction, reg.index ^ 1, 0});
    else
        return false;
    return true;
}

static void try_changes(const char *path, const struct program *program, struct arena *arena,
                        struct mismatch_tally *tally)
{
    struct moved_words before, after;
    struct rng rng = {SEED + g_str_hash(strrchr(path, '/'))};
    const struct insn_list *insns = &program->sequence;
    if (!list_moved_words(program->device, insns, MOST_WORDS, &before)) {
        tally->too_large++;
        return;
    }
    for (unsigned made = 0; insns->count && made < CHANGES_A_BUILD; made++) {
        enum change kind = (enum change)rng_below(&rng, CHANGES);
        struct insn *insn = NULL, original;
        for (unsigned tries = 0; !insn && tries < TRIES; tries++) {
            insn = &insns->items[rng_below(&rng, (uint32_t)insns->count)];
            original = *insn;
            insn = change(arena, program->device, insn, kind, &rng) ? insn : NULL;
        }
        if (!insn)
            continue;
        bool moves_others = !list_moved_words(program->device, insns, before.words, &after) ||
                            memcmp(before.digests, after.digests, sizeof before.digests) != 0;
        bool placed_otherwise, found = match_transfers(program, insns, "changed", &placed_otherwise,
                                                       &(struct findings){.arena = arena});
        tally->moved[kind] += moves_others;
        tally->found[kind] += moves_others && found;
        tally->harmless += !moves_others;
        tally->alarms += !moves_others && found;
        if (found != moves_others)
            printf("  %s: the %s of instruction %td: %s\n", path, change_names[kind],
                   insn - insns->items, found ? "found, though the same words move" : "missed");
        *insn = original;
    }
}

static void check_build(const char *path, bool changes, struct mismatch_tally *tally)
{
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    struct inputs inputs = {0};
    struct program program = {0};
    if (inputs_add(&inputs, path, ROLE_ANY, NULL, &findings) && inputs.mlir &&
        inputs_load(&inputs, &(struct compile_options){0}, &program, &findings)) {
        bool differs = false;
        VEC_FOR (finding, findings.list)
            if ((*finding)->kind == FINDING_MISMATCH && (*finding)->severity != SEVERITY_WARNING) {
                printf("  %s: %s\n", path, (*finding)->message);
                differs = true;
            }
        tally->builds++;
        tally->wrong += differs != g_str_has_suffix(path, stale_build);
        if (changes && inputs.binaries.count && !program.written.refusal)
            try_changes(path, &program, &arena, tally);
    }
    arena_free(&arena);
}

static void check_corpus(const char *shared, const char *corpus, bool changes,
                         struct mismatch_tally *tally)
{
    g_autofree char *folder = g_build_filename(shared, corpus, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        check_build(path, changes, tally);
    }
}

int main(int argc, char **argv)
{
    struct mismatch_tally tally = {0};
    check_corpus(argc > 1 ? argv[1] : ".", "golden/designs", true, &tally);
    check_corpus(argc > 1 ? argv[1] : ".", "wild", false, &tally);
    printf("builds that agree with their MLIR, or are known not to: %u of %u\n",
           tally.builds - tally.wrong, tally.builds);
    unsigned moved = 0, found = 0;
    for (enum change kind = 0; kind < CHANGES; kind++) {
        printf("  %s: %u of %u\n", change_names[kind], tally.found[kind], tally.moved[kind]);
        moved += tally.moved[kind];
        found += tally.found[kind];
    }
    printf("changes that move other words and are found: %u of %u (target 99%%); %u builds are too "
           "large to list\n",
           found, moved, tally.too_large);
    printf("changes that move the same words and are passed: %u of %u\n",
           tally.harmless - tally.alarms, tally.harmless);
    return tally.wrong || tally.alarms || moved < LEAST_CHANGES || 100 * found < 99 * moved;
}
