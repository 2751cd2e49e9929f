#include "tests/core/random_body.h"

#include "model/rng.h"

enum { SCOPE_LIMIT = 256, DEPTH_LIMIT = 4 };

/* Values are named %vN. Those in scope are i32; `steers` if no DMA's data went into them. */
struct writer {
    GString *text;
    struct rng rng;
    struct {
        unsigned name;
        bool steers;
    } scope[SCOPE_LIMIT];
    unsigned count, names;
    bool is_silent, is_flat;
};

#define SAY(w, ...) g_string_append_printf((w)->text, __VA_ARGS__)

static unsigned below(struct writer *w, unsigned bound)
{
    return rng_below(&w->rng, bound);
}

static unsigned in_scope(struct writer *w, unsigned name, bool steers)
{
    unsigned at = w->count < SCOPE_LIMIT ? w->count++ : SCOPE_LIMIT - 1;
    w->scope[at].name = name;
    w->scope[at].steers = steers;
    return name;
}

static unsigned number(struct writer *w, int value)
{
    SAY(w, "%%v%u = arith.constant %d : i32\n", w->names, value);
    return w->names++;
}

static unsigned pick(struct writer *w, bool must_steer)
{
    for (unsigned tries = 0; tries < 4 && w->count; tries++) {
        unsigned at = w->count - 1 - below(w, below(w, w->count) + 1);
        if (w->scope[at].steers || !must_steer)
            return w->scope[at].name;
    }
    return number(w, (int)below(w, 9) - 2);
}

static unsigned binary(struct writer *w, const char *op, unsigned a, unsigned b)
{
    SAY(w, "%%v%u = arith.%s %%v%u, %%v%u : i32\n", w->names, op, a, b);
    return w->names++;
}

static unsigned cast(struct writer *w, const char *op, unsigned value, const char *from,
                     const char *to)
{
    SAY(w, "%%v%u = arith.%s %%v%u : %s to %s\n", w->names, op, value, from, to);
    return w->names++;
}

static unsigned masked(struct writer *w, bool must_steer, int mask)
{
    unsigned value = pick(w, must_steer);
    return binary(w, "andi", value, number(w, mask));
}

static unsigned condition(struct writer *w, bool must_steer)
{
    static const char *const tests[] = {"cmpi eq,",  "cmpi ne,",  "cmpi slt,", "cmpi sle,",
                                        "cmpi sgt,", "cmpi sge,", "cmpi ult,", "cmpi ule,",
                                        "cmpi ugt,", "cmpi uge,"};
    unsigned a = pick(w, must_steer), b = pick(w, must_steer);
    return binary(w, tests[below(w, G_N_ELEMENTS(tests))], a, b);
}

static void write_arithmetic(struct writer *w)
{
    static const char *const plain[] = {"addi", "subi",  "muli",  "andi",  "ori",
                                        "xori", "minsi", "maxsi", "minui", "maxui"};
    static const char *const by_constant[] = {"divsi",     "divui",     "remsi",      "remui",
                                              "ceildivsi", "ceildivui", "floordivsi", "shli",
                                              "shrsi",     "shrui"};
    bool steers = below(w, 2);
    unsigned a = pick(w, steers), b = pick(w, steers), kind = below(w, 10), result;
    if (kind < 5) {
        result = binary(w, plain[below(w, 10)], a, b);
    } else if (kind < 8) {
        b = number(w, 1 + (int)below(w, 5));
        result = binary(w, by_constant[below(w, 10)], a, b);
    } else if (kind == 8) {
        a = cast(w, "trunci", a, "i32", "i8");
        result = cast(w, below(w, 2) ? "extsi" : "extui", a, "i8", "i32");
    } else {
        unsigned choice = condition(w, steers);
        SAY(w, "%%v%u = arith.select %%v%u, %%v%u, %%v%u : i32\n", result = w->names++, choice, a,
            b);
    }
    in_scope(w, result, steers);
}

/* Loop indices are below 8, so this stays within 64 elements. */
static unsigned element(struct writer *w, const unsigned *indices, unsigned depth)
{
    if (!depth || !below(w, 4))
        return cast(w, "index_cast", masked(w, below(w, 2), 63), "i32", "index");
    unsigned row = indices[below(w, depth)], column = indices[below(w, depth)];
    if (below(w, 3) == 0)
        row = binary(w, "subi", number(w, 7), row);
    row = binary(w, "muli", row, number(w, (int)below(w, 9)));
    return cast(w, "index_cast", binary(w, "addi", row, column), "i32", "index");
}

static void write_access(struct writer *w, const unsigned *indices, unsigned depth)
{
    const char *buffer = below(w, 2) ? "%a" : "%b";
    unsigned kind = below(w, 16), at = element(w, indices, depth), slot = below(w, 4);
    unsigned value = pick(w, kind == 0);
    if (kind == 0 && !w->is_silent)
        SAY(w, "memref.store %%v%u, %%s[%%c%u] : memref<16xi32>\n", value, slot);
    else if (kind == 1)
        SAY(w, "func.call @k(%s) : (memref<64xi32>) -> ()\n", buffer);
    else if (kind == 2)
        SAY(w, "%%v%u = memref.load %%s[%%c%u] : memref<16xi32>\n", in_scope(w, w->names++, true),
            slot);
    else if (kind == 3)
        SAY(w, "%%v%u = memref.load %%p[%%c%u] : memref<4xi32>\n", in_scope(w, w->names++, true),
            slot);
    else if (kind < 10)
        SAY(w, "%%v%u = memref.load %s[%%v%u] : memref<64xi32>\n", in_scope(w, w->names++, false),
            buffer, at);
    else
        SAY(w, "memref.store %%v%u, %s[%%v%u] : memref<64xi32>\n", value, buffer, at);
}

static void write_statements(struct writer *w, unsigned *indices, unsigned depth, unsigned nesting);

/* Returns the value that the arm yields. Below a choice made on data, nothing acts. */
static unsigned write_arm(struct writer *w, unsigned *indices, unsigned depth, unsigned nesting,
                          bool steers)
{
    bool was_silent = w->is_silent;
    w->is_silent |= !steers || !below(w, 3);
    write_statements(w, indices, depth, nesting + 1);
    w->is_silent = was_silent;
    return pick(w, steers);
}

static void write_if(struct writer *w, unsigned *indices, unsigned depth, unsigned nesting)
{
    bool steers = below(w, 2);
    unsigned test = condition(w, steers), name = w->names++, count = w->count;
    if (w->is_flat)
        SAY(w, "cf.cond_br %%v%u, ^arm%u_0, ^arm%u_1\n", test, name, name);
    else
        SAY(w, "%%v%u = scf.if %%v%u -> i32 {\n", name, test);
    for (unsigned arm = 0; arm < 2; arm++) {
        if (w->is_flat)
            SAY(w, "^arm%u_%u:\n", name, arm);
        unsigned value = write_arm(w, indices, depth, nesting, steers);
        if (w->is_flat)
            SAY(w, "cf.br ^join%u(%%v%u : i32)\n", name, value);
        else
            SAY(w, "scf.yield %%v%u : i32 }%s\n", value, arm ? "" : " else {");
        w->count = count;
    }
    if (w->is_flat)
        SAY(w, "^join%u(%%v%u: i32):\n", name, name);
    in_scope(w, name, steers);
}

/* A flat loop may also be left from its end. */
static void close_flat_loop(struct writer *w, unsigned name, unsigned index, unsigned step,
                            unsigned value, bool steers)
{
    unsigned next = binary(w, "addi", index, step);
    if (below(w, 4))
        SAY(w, "cf.br");
    else
        SAY(w, "cf.cond_br %%v%u, ^exit%u(%%v%u : i32),", condition(w, steers), name, value);
    SAY(w, " ^head%u(%%v%u, %%v%u : i32, i32)\n^exit%u(%%v%u: i32):\n", name, next, value, name,
        name);
}

static void write_loop(struct writer *w, unsigned *indices, unsigned depth, unsigned nesting)
{
    bool steers = below(w, 5);
    unsigned first = number(w, (int)below(w, 2)), step = number(w, below(w, 4) ? 1 : 2);
    unsigned bound = below(w, 2) ? number(w, (int)below(w, 9)) : masked(w, steers, 7);
    unsigned start = pick(w, steers), name = w->names++, count = w->count;
    unsigned index = indices[depth] = in_scope(w, w->names++, true),
             carried = in_scope(w, w->names++, steers);
    if (w->is_flat) {
        SAY(w, "cf.br ^head%u(%%v%u, %%v%u : i32, i32)\n^head%u(%%v%u: i32, %%v%u: i32):\n", name,
            first, start, name, index, carried);
        unsigned test = binary(w, "cmpi slt,", index, bound);
        SAY(w, "cf.cond_br %%v%u, ^body%u, ^exit%u(%%v%u : i32)\n^body%u:\n", test, name, name,
            carried, name);
    } else {
        SAY(w,
            "%%v%u = scf.for %%v%u = %%v%u to %%v%u step %%v%u iter_args(%%v%u = %%v%u) -> i32 : "
            "i32 {\n",
            name, index, first, bound, step, carried, start);
    }
    unsigned value = write_arm(w, indices, depth + 1, nesting, steers);
    if (w->is_flat)
        close_flat_loop(w, name, index, step, value, steers);
    else
        SAY(w, "scf.yield %%v%u : i32 }\n", value);
    w->count = count;
    in_scope(w, name, steers);
}

static void write_statements(struct writer *w, unsigned *indices, unsigned depth, unsigned nesting)
{
    for (unsigned left = 1 + below(w, 5); left; left--) {
        unsigned kind = below(w, nesting < DEPTH_LIMIT ? 11 : 8);
        if (kind < 2 && !w->is_silent) {
            unsigned value = binary(w, "addi", masked(w, true, 7), number(w, 1));
            SAY(w, "aie.use_lock(%%l%u, %s, %%v%u)\n", below(w, 4),
                kind ? "Release" : "AcquireGreaterEqual", value);
        } else if (kind < 5) {
            write_access(w, indices, depth);
        } else if (kind < 8) {
            write_arithmetic(w);
        } else {
            (kind == 8 ? write_if : write_loop)(w, indices, depth, nesting);
        }
    }
}

const char *random_body(struct arena *arena, uint64_t seed)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct writer writer = {text, {seed}, .is_flat = seed & 1};
    unsigned indices[DEPTH_LIMIT + 1];
    g_string_append(
        text, "cf.br ^again(%c0 : index) ^again(%round: index):\n"
              "%more = arith.cmpi slt, %round, %c64 : index cf.cond_br %more, ^go, ^stop ^go:\n");
    write_statements(&writer, indices, 0, 0);
    g_string_append(text,
                    "aie.use_lock(%l0, Release, 1)\n"
                    "%next = arith.addi %round, %c1 : index cf.br ^again(%next : index) ^stop:");
    return arena_strdup(arena, text->str);
}
