/* Calls a kernel's stand-in on the core's own memory. */
#include "model/stand_in.h"
#include "sim/chip/core/mlir/state.h"

#include <string.h>

/* Which arguments a stand-in writes is not declared. So unknown bytes are given garbage, as they
 * have on the chip, and a word that holds something else afterwards is known. */
static uint32_t garbage_at(uint64_t word)
{
    return (uint32_t)((word + 1) * UINT64_C(0x9E3779B97F4A7C15) >> 32) | 0x40404040;
}

/* Of that word, the bytes that lie in the range: a bit for each. */
static unsigned bytes_within(uint64_t word, uint64_t first, uint64_t end)
{
    return WORD_KNOWN << (MAX(first, 4 * word) - 4 * word) &
           WORD_KNOWN >> (4 * word + 4 - MIN(end, 4 * word + 4));
}

static uint32_t unknown_bits(const struct memory *memory, uint64_t word, unsigned bytes)
{
    return ((bytes & ~(unsigned)memory->known[word]) * 0x00204081 & 0x01010101) *
           0xFF; /* a byte for each bit */
}

static void strew_garbage(struct memory *memory, uint64_t first, uint64_t end)
{
    uint32_t *words = (uint32_t *)memory->bytes;
    for (uint64_t i = first / 4; 4 * i < end; i++)
        words[i] ^=
            (words[i] ^ garbage_at(i)) & unknown_bits(memory, i, bytes_within(i, first, end));
}

static void mark_written(struct memory *memory, uint64_t first, uint64_t end)
{
    const uint32_t *words = (const uint32_t *)memory->bytes;
    for (uint64_t i = first / 4; 4 * i < end; i++) {
        unsigned bytes = bytes_within(i, first, end);
        if ((words[i] ^ garbage_at(i)) & unknown_bits(memory, i, bytes))
            memory->known[i] |= (uint8_t)bytes;
    }
}

/* False if the argument is not known, or leaves its memory. `partly_known` is set to the memory of
 * a memref that has unknown bytes. */
static bool take_argument(struct mlir_core *core, const struct kernel_parameter *parameter,
                          struct core_value argument, struct kernel_value *value,
                          struct memory **partly_known)
{
    *partly_known = NULL;
    if (parameter->bits) {
        *value = (struct kernel_value){.number = zero_extend(argument.number, parameter->bits)};
        return !argument.cause;
    }
    int64_t address, room;
    struct memory *memory = pointed_memory(core, argument, &address, &room);
    if (!memory || address < 0 || room < 0)
        return false;
    uint64_t bytes = parameter->bytes ? parameter->bytes : (uint64_t)room;
    if ((uint64_t)address + bytes > memory->size)
        return false;
    *value = (struct kernel_value){.memory = memory->bytes + address, .bytes = bytes};
    if (!memory_known(memory, (uint64_t)address, bytes))
        *partly_known = memory;
    return true;
}

static void visit_unknown(unsigned count, const struct kernel_value *values,
                          struct memory *const *partly_known,
                          void (*visit)(struct memory *memory, uint64_t first, uint64_t end))
{
    for (unsigned i = 0; i < count; i++)
        if (partly_known[i]) {
            uint64_t first = (uint64_t)(values[i].memory - partly_known[i]->bytes);
            visit(partly_known[i], first, first + values[i].bytes);
        }
}

void run_stand_in(struct mlir_core *core, const struct core_insn *insn)
{
    if (!core->arguments)
        core->arguments =
            ARENA_ARRAY(core->environment.arena, struct core_value, MAX_KERNEL_ARGUMENTS);
    if (insn->op == DO_PASS) {
        core->arguments[insn->mode] = core->registers[insn->a];
        return;
    }
    const struct kernel_call *call = insn->call;
    unsigned count = call->count;
    struct kernel_value values[MAX_KERNEL_ARGUMENTS];
    struct memory *partly_known[MAX_KERNEL_ARGUMENTS];
    core->has_called = false;
    for (unsigned i = 0; i < count; i++)
        if (!take_argument(core, &call->parameters[i], core->arguments[i], &values[i],
                           &partly_known[i]))
            return;
    visit_unknown(count, values, partly_known, strew_garbage);
    core->returned = call->invoke(call, values);
    core->has_called = true;
    visit_unknown(count, values, partly_known, mark_written);
}
