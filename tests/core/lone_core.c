#include "tests/core/lone_core.h"

#include "sim/explain/explain.h"

#include <inttypes.h>
#include <string.h>

static const char device_start[] =
    "aie.device(npu2) { %t = aie.tile(1, 3) %tw = aie.tile(0, 3) %te = aie.tile(2, 3) "
    "%a = aie.buffer(%t) {sym_name = \"a\", address = 0 : i32} : memref<64xi32> "
    "%b = aie.buffer(%t) {sym_name = \"b\", address = 256 : i32} : memref<64xi32> "
    "%p = aie.buffer(%t) {sym_name = \"p\", address = 512 : i32} : memref<4xi32> "
    "%s = aie.buffer(%t) {sym_name = \"s\", address = 1024 : i32} : memref<16xi32> "
    "%bytes = aie.buffer(%t) {address = 4096 : i32} : memref<64xi8> "
    "%west = aie.buffer(%tw) {sym_name = \"west\", address = 2048 : i32} : memref<4xi32> "
    "%east = aie.buffer(%te) {sym_name = \"east\", address = 2048 : i32} : memref<4xi32> "
    "%l0 = aie.lock(%t, 0) {sym_name = \"l0\"} %l1 = aie.lock(%t, 1) %l2 = aie.lock(%t, 2) "
    "%l3 = aie.lock(%t, 3) %l4 = aie.lock(%tw, 4) %l5 = aie.lock(%te, 5) "
    "func.func private @k(memref<64xi32>) func.func private @slow(memref<4xi32>) "
    "func.func private @answer(i32) -> i32 "
    "%forever = arith.constant 9223372036854775807 : index %c64 = arith.constant 64 : index ";

static const char device_end[] =
    "aie.mem(%t) { aie.dma_start(S2MM, 0, ^first, ^end) "
    "^first: aie.dma_bd(%a : memref<64xi32>) {bd_tag = 7 : i32} aie.next_bd ^second "
    "^second: aie.dma_bd(%b : memref<64xi32>) {bd_tag = 8 : i32} aie.next_bd ^first ^end: aie.end "
    "} "
    "aie.runtime_sequence() { aiex.npu.rtp_write(@p, 0, 1) } }";

bool lone_core_compile(struct lone_core *lone, const char *body, const char *beside)
{
    g_autoptr(GString) text = g_string_new(device_start);
    for (int i = 0; i <= 8; i++)
        g_string_append_printf(text, "%%c%d = arith.constant %d : index ", i, i);
    for (int i = 0; i <= 3; i++)
        g_string_append_printf(text, "%%i%d = arith.constant %d : i32 ", i, i);
    g_string_append_printf(text, "aie.core(%%t) {\n%s\naie.end }\n%s\n%s", body,
                           beside ? beside : "", device_end);
    lone->findings.arena = &lone->arena;
    lone->source = (struct source_file){"core.mlir", arena_strdup(&lone->arena, text->str)};
    lone->options.instructions = ARENA_NEW(&lone->arena, struct insn_list);
    if (!compile_mlir(&lone->source, &lone->options, &lone->program, &lone->findings))
        return false;
    for (size_t i = 0; i < lone->program.kernels.count; i++)
        lone->kernel_cycles[i] = strcmp(lone->program.kernels.items[i], "slow") ? 100 : 1000;
    return true;
}

struct runner lone_core_start(struct lone_core *lone, struct core_environment environment)
{
    const struct image_core *core = lone->program.images.items[0].cores.items;
    environment.arena = &lone->arena;
    environment.memories = ARENA_NEW(&lone->arena, struct tile_memories);
    environment.memories->arena = &lone->arena;
    environment.memories->device = lone->program.device;
    environment.kernel_cycles = lone->kernel_cycles;
    environment.op_cycles = 1;
    return (struct runner){mlir_core_create(&environment, core->code),
                           tile_memory(environment.memories, core->tile)};
}

const char *describe_action(struct arena *arena, const struct core_action *action)
{
    static const char *const names[] = {"acquire", "equal", "release", "write", "poll",     "put",
                                        "get",     "busy",  "end",     "out",   "undecided"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < action->access_count; i++) {
        const struct core_access *access = &action->accesses[i];
        g_string_append_printf(text, "%c%u+%u%s ", "RWK"[access->kind], access -> address,
                               access -> bytes, access -> sparse ? "~" : "");
    }
    if (action->cycles)
        g_string_append_printf(text, "%" PRIu64 ": ", action->cycles);
    g_string_append(text, action->spins ? "spin" : names[action->kind]);
    if (action->kind <= CORE_RELEASE)
        g_string_append_printf(text, " %u %d", lock_index(action->lock), action->value);
    else if (action->kind <= CORE_POLL)
        g_string_append_printf(text, " %x %x %x", action->address, action->value, action->mask);
    else if (action->kind <= CORE_GET)
        g_string_append_printf(text, " %u%s", action->words, action->cascade ? " cascade" : "");
    else if (action->stop)
        g_string_append_printf(
            text, "%s: core 1,3 %s",
            action->stop->source == FROM_LOAD || action->stop->source == FROM_STREAM ? " for data"
                                                                                     : "",
            explain_core_stop(arena, action->stop));
    return arena_strdup(arena, text->str);
}
