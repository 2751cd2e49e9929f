/* Holds the host's buffers against what the scenario expects in them. */
#include "sim/elements.h"
#include "sim/prove/check/checker.h"

#include <string.h>

struct element_tally {
    uint64_t count, first;
};

static void add(struct element_tally *tally, uint64_t index)
{
    tally->first = tally->count++ ? tally->first : index;
}

/* Whole words first: nearly always they are all known and all right. */
static bool all_match(const struct memory *memory, const uint8_t *expected, uint64_t bytes)
{
    return memcmp(memory->bytes, expected, bytes) == 0 && memory_known(memory, 0, bytes);
}

static void check_buffer(struct checker *checker, size_t arg, const struct host_data *data)
{
    const struct memory *memory = &checker->machine->host[arg];
    struct element_type type = checker->machine->program->args.items[arg].element;
    uint64_t bytes = MIN(data->expect_bytes, memory->size), size = type.bytes ? type.bytes : 4;
    if (all_match(memory, data->expect, bytes))
        return;
    struct element_tally wrong = {0}, unknown = {0}, untouched = {0};
    for (uint64_t at = 0; at < bytes; at += size) {
        uint64_t length = MIN(size, bytes - at);
        if (!memory_known(memory, at, length))
            add(memory->known[at / 4] & WORD_UNTOUCHED ? &untouched : &unknown, at / size);
        else if (element_differs(data, type, memory->bytes, at, length))
            add(&wrong, at / size);
    }
    if (!wrong.count && !untouched.count && !unknown.count)
        return;
    enum fact_kind kind = wrong.count       ? FACT_WRONG_BYTES
                          : untouched.count ? FACT_UNWRITTEN_BYTES
                                            : FACT_UNKNOWN_BYTES;
    struct element_tally found = wrong.count ? wrong : untouched.count ? untouched : unknown;
    bool is_unknown = kind == FACT_UNKNOWN_BYTES;
    struct fact *added = checker_add(
        checker,
        (struct fact){kind, is_unknown ? SEVERITY_UNDECIDED : SEVERITY_ERROR,
                      .origin = data->expect_origin, .identity = is_unknown ? arg + 1 : 0},
        DETAIL(NULL, .elements = {arg, size, (bytes + size - 1) / size, found.count, found.first}));
    const struct program *program = checker->machine->program;
    if (added) /* a list's buffers are looked at when its last dispatch is over */
        added->dispatch -=
            program_dispatch_count(program) - 1 - program_dispatch_of_arg(program, arg);
}

void check_data(struct checker *checker)
{
    const struct machine *machine = checker->machine;
    for (size_t arg = 0;
         machine->with_data && machine->options->data && arg < machine->program->args.count; arg++)
        if (machine->options->data[arg].expect)
            check_buffer(checker, arg, &machine->options->data[arg]);
}
