/* Gives the rig a core, by writing its script as MLIR and compiling that. */
#include "tests/support/rig.h"

#include "alloc/compile.h"

enum { CORE_WORDS = 16384, CORE_LOCK_COUNT = 16, ENDLESS_TURNS = 0x7FFFFFFF };

static void print_work(GString *text, const struct script_op *op, unsigned n)
{
    g_string_append_printf(text,
                           "%%words%u = arith.constant %u : index\n"
                           "scf.for %%i = %%zero to %%words%u step %%one {\n"
                           "%%from = arith.constant %u : index\n"
                           "%%to = arith.constant %u : index\n"
                           "%%value = arith.constant %d : i32\n"
                           "%%target = arith.addi %%to, %%i : index\n",
                           n, op->words, n, op->from, op->to, op->value);
    if (op->kind == SCRIPT_COPY)
        g_string_append_printf(text,
                               "%%source = arith.addi %%from, %%i : index\n"
                               "%%word = memref.load %%memory[%%source] : memref<%dxi32>\n"
                               "%%sum = arith.addi %%word, %%value : i32\n",
                               CORE_WORDS);
    g_string_append_printf(text, "memref.store %%%s, %%memory[%%target] : memref<%dxi32>\n}\n",
                           op->kind == SCRIPT_COPY ? "sum" : "value", CORE_WORDS);
}

void rig_core_body(struct rig *rig, struct tile tile, const char *body)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "module { aie.device(%s) {\n%%tile = aie.tile(%u, %u)\n"
                    "%%memory = aie.buffer(%%tile) {address = 0 : i32, sym_name = \"memory\"}"
                    " : memref<%dxi32>\n",
                    rig->program.device->name, tile.col, tile.row, CORE_WORDS);
    for (unsigned lock = 0; lock < CORE_LOCK_COUNT; lock++)
        g_string_append_printf(text, "%%lock%u = aie.lock(%%tile, %u)\n", lock, lock);
    g_string_append_printf(text,
                           "aie.core(%%tile) {\n%%zero = arith.constant 0 : index\n"
                           "%%one = arith.constant 1 : index\n%%port = arith.constant 0 : i32\n"
                           "%s\naie.end\n}\n} }\n",
                           body);
    struct source_file *file = ARENA_NEW(&rig->arena, struct source_file);
    struct findings findings = {.arena = &rig->arena};
    struct program program = {0};
    *file = (struct source_file){"core", arena_strdup(&rig->arena, text->str)};
    if (!compile_mlir(file, &(struct compile_options){0}, &program, &findings))
        g_error("%s\n%s", text->str, findings.list.items[0]->message);
    *VEC_ADD(&rig->arena, rig->image->cores) = program.boot->cores.items[0];
}

void rig_core(struct rig *rig, const struct script *script)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "%%turns = arith.constant %u : index\n"
                    "scf.for %%turn = %%zero to %%turns step %%one {\n",
                    script->turns == FOREVER ? ENDLESS_TURNS : script->turns);
    for (unsigned n = 0; n < script->count; n++) {
        const struct script_op *op = &script->ops[n];
        if (op->kind == SCRIPT_COPY || op->kind == SCRIPT_FILL)
            print_work(text, op, n);
        else
            g_string_append_printf(text, "aie.use_lock(%%lock%u, %s, %d)\n", op->lock,
                                   op->kind == SCRIPT_ACQUIRE ? "AcquireGreaterEqual" : "Release",
                                   op->value);
    }
    rig_core_body(rig, script->tile, g_string_append_c(text, '}')->str);
    *VEC_ADD(&rig->arena, rig->scripts) = *script;
}
