/* Random programs, with loops summed up and calls reused, against running every bundle. */
#include "model/rng.h"
#include "tests/isa/planned.h"
#include "tests/load/fixture.h"
#include "tests/support/parsers.h"

#include <stdlib.h>

enum { PROGRAMS = 250, ACTIONS_COMPARED = 300, DEEPEST = 3 };

struct code_writer {
    struct rng rng;
    GString *text;
    unsigned labels, statements;
    bool in_function;
};

#define LINE(writer, ...) g_string_append_printf((writer)->text, __VA_ARGS__)
#define PICK(writer, ...) \
    ((const char *[]){__VA_ARGS__})[below(writer, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))]

static unsigned below(struct code_writer *writer, size_t bound)
{
    return rng_below(&writer->rng, (uint32_t)bound);
}

static void write_block(struct code_writer *writer, unsigned depth);

/* r1 to r4 hold values, r10 and up the counters, r20 data, and r9 stays 1. */
static void write_calculation(struct code_writer *writer)
{
    unsigned to = 1 + below(writer, 4),
             from = below(writer, 2) ? 1 + below(writer, 4) : 10 + below(writer, DEEPEST);
    const char *op = PICK(writer, "add", "sub", "and", "or", "xor", "mul", "lshl", "ashl", "lt",
                          "geu", "ne", "adc");
    const char *number = PICK(writer, "0", "1", "2", "3", "-1", "-2", "-9", "7", "255", "-16");
    if (below(writer, 3))
        LINE(writer, "movx r5, #%s\n%s r%u, r%u, r5\nnop\n", number, op, to, from);
    else if (below(writer, 4))
        LINE(writer, "%s r%u, r%u, r%u\n", PICK(writer, "add", "sub", "ltu", "or"), to, to, from);
    else
        LINE(writer, "%s r%u, r%u\n", PICK(writer, "extend.s8", "extend.u16", "abs"), to, from);
}

static void write_access(struct code_writer *writer)
{
    unsigned value = 1 + below(writer, 4), word = 4 * (1 + below(writer, 2));
    switch (below(writer, 6)) {
    case 0:
        LINE(writer, "st r%u, [sp, #-%u]\n", value, word);
        break;
    case 1:
        LINE(writer, "lda r%u, [%s%u]\n", value, PICK(writer, "sp, #-", "p6, #"), word);
        break;
    case 2:
        LINE(writer, "st r%u, [p6, #%u]\n", value, word);
        break;
    case 3:
        LINE(writer, "movxm p1, #%#x\n", DMA_BUFFERS + 0x1000 * below(writer, 2) + 0x800);
        break;
    default:
        LINE(writer, "lda r20, [p0, #0]; st r20, [p1], #%s\n", PICK(writer, "4", "8", "-4"));
    }
}

static void write_loop(struct code_writer *writer, unsigned depth)
{
    unsigned label = writer->labels++, counter = 10 + depth,
             trips = 1 + below(writer, below(writer, 2) ? 6 : 40);
    unsigned kind = below(writer, depth == DEEPEST - 1 ? 4 : 3);
    if (kind == 3) {
        LINE(writer, "movxm lc, #%u\nmovxm ls, #l%u\nmovxm le, #e%u\nl%u:\n", 8 * trips, label,
             label, label);
        write_calculation(writer);
        write_access(writer);
        LINE(writer, "e%u:\nadd r%u, r%u, #1\n", label, counter, counter);
        return;
    }
    LINE(writer, "movx r%u, #%d\nl%u:\n", counter, kind ? -3 : (int)trips, label);
    write_block(writer, depth + 1);
    if (kind)
        LINE(writer, "add r%u, r%u, #1; mov r5, #%d\n%s r5, r%u, r5\njnz r5, #l%u\nnop*5\n",
             counter, counter, (int)trips - 3, kind == 1 ? "lt" : "ne", counter, label);
    else
        LINE(writer, "add r%u, r%u, #-1\njnz r%u, #l%u\nnop*5\n", counter, counter, counter, label);
}

static void write_statement(struct code_writer *writer, unsigned depth)
{
    unsigned kind = below(writer, 12), label = writer->labels++;
    if (kind < 3 && depth < DEEPEST) {
        write_loop(writer, depth);
    } else if (kind == 3) {
        LINE(writer, "%s, #s%u\nnop*5\n", PICK(writer, "jz r1", "jnz r2", "jz r6", "jz r20"),
             label);
        (below(writer, 2) ? write_calculation : write_access)(writer);
        LINE(writer, "s%u:\n", label);
    } else if (kind == 4) { /* round a ring of buffers */
        LINE(writer,
             "add r6, r6, #1; mov r5, #%u\nlt r27, r6, r5; mov r7, #0\nsel.nez r6, r6, r7, r27\n",
             2 + below(writer, 4));
    } else if (kind <= 6 && !writer->in_function) {
        LINE(writer, "rel #48, %s\n", PICK(writer, "r9", "r9", "r6", "r1"));
    } else if (kind == 7 && !writer->in_function) {
        LINE(writer, "jl #function\nnop*2\n");
        write_access(writer);
        LINE(writer, "nop*2\n");
    } else {
        (kind % 2 ? write_calculation : write_access)(writer);
    }
}

static void write_block(struct code_writer *writer, unsigned depth)
{
    for (unsigned count = 1 + below(writer, 4); count && writer->statements++ < 30; count--)
        write_statement(writer, depth);
}

static struct blob random_program(struct arena *arena, uint64_t seed,
                                  const struct generation *generation)
{
    g_autoptr(GString) text = g_string_new("movxm sp, #0x70040\nmovxm p0, #0x71000\nmovxm p1, "
                                           "#0x72800\nmovxm p6, #0x7E000\nmovx r9, #1\n");
    struct code_writer writer = {{seed}, .text = text};
    for (unsigned reg = 1; reg < 10 + DEEPEST; reg++)
        LINE(&writer, "add r%u, r9, #%d\n", reg, reg == 9 ? 0 : (int)below(&writer, 3) - 1);
    LINE(&writer, "st r9, [sp, #-4]\nst r9, [sp, #-8]\nst r9, [p6, #4]\nst r9, [p6, #8]\n");
    write_loop(&writer, 0);
    write_block(&writer, 0);
    LINE(&writer, "nop*7\nrel #48, r1\nrel #48, r2\ndone\nfunction:\nmov r15, r12\n");
    writer.in_function = true;
    writer.statements = 24;
    write_block(&writer, DEEPEST - 1);
    LINE(&writer, "ret lr\nmov r12, r15\nnop*4\n");
    return assemble(arena, generation, text->str);
}

/* Whether the byte may be written, or with `surely` whether it must be, within its own buffer. */
static bool writes(const struct code_action *action, uint32_t byte, bool surely)
{
    for (const struct code_access *each = action->accesses;
         each < action->accesses + action->access_count; each++)
        if (each->is_write && byte >= each->range.first && byte < each->range.end &&
            (!surely || (byte >= each->buffer.first && byte < each->buffer.end)) &&
            !(surely && (each->perhaps || each->has_gaps)))
            return true;
    return false;
}

static bool same_writes(const struct code_action *a, const struct code_action *b)
{
    for (uint32_t byte = DMA_BUFFERS; byte < DMA_BUFFERS + 0x2000; byte += 4)
        if ((writes(a, byte, true) && !writes(b, byte, false)) ||
            (writes(b, byte, true) && !writes(a, byte, false)))
            return false;
    return true;
}

/* Summing up may lose values that change in no plain way, but must never make one up. Returns
 * whether it has lost nothing. */
static bool compare_plans(const struct code_plan *summed, const struct code_plan *plain,
                          uint64_t seed)
{
    struct plan_walk first, second;
    plan_seek(summed, &first, 0);
    plan_seek(plain, &second, 0);
    bool is_exact = true;
    for (unsigned count = 0; count < ACTIONS_COMPARED; count++) {
        assert_int_equal(plan_tell(summed, &first), count);
        const struct code_action *a = plan_next(summed, &first), *b = plan_next(plain, &second);
        if (b->op == PLAN_END && !plan_is_whole(plain))
            break;
        if (a->op == PLAN_END && !plan_is_whole(summed))
            return false;
        if (a->op != b->op || a->value != b->value || a->time.least > b->time.least ||
            a->time.most < b->time.most ||
            (count < 20 && !summed->stores_blindly && !same_writes(a, b)))
            fail_msg("seed %u differs at action %u", (unsigned)seed, count);
        is_exact &= memcmp(&a->time, &b->time, sizeof a->time) == 0;
        if (a->op == PLAN_END)
            break;
    }
    return is_exact;
}

READER_TEST(summing_up_changes_no_action_time_or_write)
{
    unsigned programs = g_getenv("PROGRAMS") ? (unsigned)strtoul(g_getenv("PROGRAMS"), NULL, 10)
                                             : PROGRAMS,
             exact = 0, quicker = 0;
    for (uint64_t seed = 0; seed < programs; seed++, arena_free(arena)) {
        const struct generation *generation = generations[seed % 2];
        struct plan_request request =
            request_for(arena, generation, random_program(arena, seed, generation));
        request.most_bundles = 100000;
        const struct code_plan *summed = plan_code(arena, &request);
        request.every_bundle = true;
        request.most_actions = ACTIONS_COMPARED;
        const struct code_plan *plain = plan_code(arena, &request);
        exact += compare_plans(summed, plain, seed);
        quicker += 2 * summed->bundles_run < plain->bundles_run;
    }
    assert_in_range(exact, programs * 8 / 10, programs);
    assert_in_range(quicker, programs / 5, programs);
}

/* Some must still run, and some must be told apart as damaged. None may crash. */
READER_TEST(damaged_programs_are_followed_or_refused)
{
    struct rng rng = {16};
    unsigned undecided = 0;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++, arena_free(arena)) {
        struct blob program = random_program(arena, seed, generations[seed % 2]);
        for (unsigned changes = rng_below(&rng, 8); changes; changes--)
            program.bytes[rng_below(&rng, (uint32_t)program.size)] ^=
                (uint8_t)(1U << rng_below(&rng, 8));
        if (g_getenv("SEEDS_FOLDER"))
            put_blob(arena_printf(arena, "%s/%u", g_getenv("SEEDS_FOLDER"), (unsigned)seed),
                     program);
        undecided += try_code(program.bytes, program.size) == VERDICT_UNDECIDED;
    }
    assert_in_range(undecided, PROGRAMS / 10, PROGRAMS - 1);
}
