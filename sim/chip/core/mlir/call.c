/* Calls a kernel's stand-in on the core's own memory. */
#include "model/rng.h"
#include "model/stand_in.h"
#include "sim/chip/core/mlir/state.h"

#include <string.h>

/* Which arguments a stand-in writes is not declared. So unknown bytes are given garbage, as they
 * have on the chip, and a word that holds something else afterwards is known. */
static uint8_t garbage_at(uint64_t address)
{
    return (uint8_t)(hash_mix(1, address) >> 56 | 0x40);
}

static void strew_garbage(struct memory *memory, uint64_t first, uint64_t end)
{
    for (uint64_t at = first; at < end; at++)
        if (!(memory->known[at / 4] >> at % 4 & 1))
            memory->bytes[at] = garbage_at(at);
}

static void mark_written(struct memory *memory, uint64_t first, uint64_t end)
{
    for (uint64_t at = first; at < end; at++)
        if (!(memory->known[at / 4] >> at % 4 & 1) && memory->bytes[at] != garbage_at(at)) {
            uint64_t from = MAX(first, at / 4 * 4);
            memory_mark(memory, from, MIN(end, at / 4 * 4 + 4) - from, true);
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
