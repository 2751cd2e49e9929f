/* Sequences that mlir-aie's allocator accepts and gets wrong, which the simulator has to catch; and
 * one that it warns of, which the simulator has to clear. */
#include "sim/sim.h"
#include "tests/alloc/sequence/notation.h"
#include "tests/support/test.h"

#define LOOPING_DMA                                                                              \
    "aie.memtile_dma(%t0_1) { aie.dma(MM2S, 0) [{ aie.dma_bd(%block : memref<64xi32>, 0, 8) }] " \
    "aie.end }"

struct judged {
    struct arena arena;
    struct findings findings;
    struct sim_result result;
};

/* Each channel that no flow feeds gets a far end, as slow as a busy core. */
static void add_far_ends(struct arena *arena, struct program *program)
{
    static const struct tile tiles[] = {{0, 0}, {1, 0}, {0, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(tiles) * 4; i++)
        *VEC_ADD(arena, program->far_ends) =
            (struct far_end){.channel = channel_actor(tiles[i / 4], i / 2 % 2, i % 2),
                             .words = tiles[i / 4].row ? 1024 : UINT64_MAX,
                             .delay = 100000,
                             .block = 8,
                             .stall = 100000,
                             .after = NO_ACTOR};
}

static void judge(struct judged *judged, const struct sequence_case *c, bool with_far_ends)
{
    *judged = (struct judged){.findings = {.arena = &judged->arena}};
    g_autofree char *text = sequence_case_mlir(c);
    struct source_file source = {"design.mlir", text};
    struct compile_options compile = {.allocator = ALLOCATOR_UPSTREAM,
                                      .enforce_queue_depth = !(c->flags & UNENFORCED)};
    struct program program = {0};
    if (!compile_mlir(&source, &compile, &program, &judged->findings))
        fail_msg("%s is refused: %s", c->name, judged->findings.list.items[0]->message);
    if (with_far_ends)
        add_far_ends(&judged->arena, &program);
    struct sim_options options = {.timing = aie2p.timing->defaults,
                                  .ignores_loss = true,
                                  .dispatches = c->flags & TWICE ? 2 : 1};
    judged->result = simulate(&program, &options, NULL, &judged->findings);
}

static bool has_error(const struct findings *findings, const char *kind)
{
    VEC_FOR (item, findings->list)
        if ((*item)->severity == SEVERITY_ERROR &&
            strcmp(finding_kind_name((*item)->kind), kind) == 0)
            return true;
    return false;
}

TEST(each_blind_spot_is_caught)
{
    static const struct sequence_case cases[] = {
        {"U1", "copy m0 #0; go A m1", .outcome = "bd-reuse"},
        {"U1, by writebd", "writebd m0 #0; push m0 #0; go A m1", .outcome = "bd-reuse"},
        {"U2", "cfg A m0; free A; go B m0; free A; go C m1", .outcome = "bd-reuse"},
        {"U3", "go A m0 tok; go X m0 tok; sync m0; free A; go B m1; await A; go C s0",
         .outcome = "bd-reuse"},
        {"U4", "go A m0 tok; await A; go B m0 tok", .outcome = "bd-reuse", .flags = TWICE},
        {"U4, with B over in time", "go A m0 tok; await A; go B m0 tok; poll m0 0x78003C",
         .outcome = "bad-token", .flags = TWICE},
        {"U5", "4*go _ m0", .outcome = "bd-reuse", .flags = TWICE},
        {"U6", "load @a; go A m0; load @a; go B m1", .outcome = "bd-reuse",
         .outside = OTHER_DEVICE("a", "")},
        {"U7", "cfg R m0 #9; raw m0 #9 tok; go A m0 tok; await A; go B m1", .outcome = "bd-reuse"},
        {"U8", "go A m0 tok; load @a; await A", .outcome = "deadlock",
         .outside = OTHER_DEVICE("a", "")},
        {"U8, by a reset", "go A m0@0,1 tok; reset m0@0,1; await A", .outcome = "deadlock"},
        {"U9", "go A m0 tok; go N m0@1,0 tok; wide m0; await A", .outcome = "bad-token"},
        {"U10", "go A m0@0,1 tok; await A", .outcome = "deadlock", .in_device = LOOPING_DMA},
        {"U10, by a cyclic task", "go L m0@0,1 loop; go A m0@0,1 tok; await A",
         .outcome = "deadlock"},
        {"U11", "go A m0; go B m1 twin", .outcome = "bd-reuse",
         .in_device = "%twin0_0 = aie.tile(0, 0)"},
        {"U12", "go A s0; go B s0; 4*go _ s0; poll s0 0x400000; free B; cfg C m1",
         .outcome = "dropped-push", .flags = UNENFORCED},
        {"U12, its reuse", "go A s0; go B s0 r1; 4*go _ s0; poll s0 0x400000; free B; cfg C m1",
         .outcome = "bd-reuse", .flags = UNENFORCED},
        {"U12, sending", "go A m0; go B m0; 4*go _ m0; poll m0 0x400000; free B; cfg C m1",
         .outcome = "dropped-push", .flags = UNENFORCED},
    };
    unsigned missed = 0;
    for (const struct sequence_case *c = cases; c < cases + G_N_ELEMENTS(cases); c++) {
        struct judged judged;
        judge(&judged, c, true);
        if (!has_error(&judged.findings, c->outcome)) {
            print_error("%s has no %s\n", c->name, c->outcome);
            VEC_FOR (item, judged.findings.list)
                print_error("  %s: %s\n", finding_kind_name((*item)->kind), (*item)->message);
            missed++;
        }
        arena_free(&judged.arena);
    }
    assert_int_equal(missed, 0);
}

TEST(awaiting_the_output_makes_freeing_the_input_safe)
{
    struct sequence_case c = {"C4", "go I m0; go O s0 tok; await O; free I; go J m0",
                              .in_device = "aie.flow(%t0_0, DMA : 0, %t0_0, DMA : 0)"};
    struct judged judged;
    judge(&judged, &c, false);
    assert_contains(judged.findings.list.items[0]->message, "this rewrites BD 0");
    assert_int_equal(findings_verdict(&judged.findings), VERDICT_OK);
    assert_int_equal(judged.result.coverage, COVERAGE_PROVED);
    arena_free(&judged.arena);

    c.in_device = NULL; /* the output no longer depends on the input */
    judge(&judged, &c, true);
    assert_true(has_error(&judged.findings, "bd-reuse"));
    arena_free(&judged.arena);
}
