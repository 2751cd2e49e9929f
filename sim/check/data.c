/* Holds the host's buffers against what the scenario expects in them. */
#include "sim/check/checker.h"

#include <inttypes.h>
#include <string.h>

struct tally {
    uint64_t count, first;
};

static void add(struct tally *tally, uint64_t index)
{
    tally->first = tally->count++ ? tally->first : index;
}

static const char *element_text(struct checker *checker, struct element_type type,
                                const uint8_t *bytes, uint64_t size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, MIN(size, sizeof value));
    if (type.kind == ELEMENT_UNSIGNED)
        return TEXT(checker, "%" PRIu64, value);
    if (type.kind != ELEMENT_INTEGER || size >= sizeof value)
        return TEXT(checker, "0x%" PRIX64, value);
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    return TEXT(checker, "%" PRId64, (int64_t)(value ^ sign) - (int64_t)sign);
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
    struct tally wrong = {0}, unknown = {0}, untouched = {0};
    for (uint64_t at = 0; at < bytes; at += size) {
        uint64_t length = MIN(size, bytes - at);
        if (!memory_known(memory, at, length))
            add(memory->known[at / 4] & WORD_UNTOUCHED ? &untouched : &unknown, at / size);
        else if (memcmp(memory->bytes + at, data->expect + at, length) != 0)
            add(&wrong, at / size);
    }
    const char *name = name_host_buffer(checker, arg);
    uint64_t elements = (bytes + size - 1) / size, at = wrong.first * size,
             length = MIN(size, bytes - at);
    if (wrong.count)
        checker_report(checker, FINDING_WRONG_DATA, SEVERITY_ERROR, false, NULL,
                       data->expect_origin,
                       "%s differs in %" PRIu64 " of %s; the first is element %" PRIu64
                       ", which is %s and should be %s",
                       name, wrong.count, name_count(checker, elements, "element"), wrong.first,
                       element_text(checker, type, memory->bytes + at, length),
                       element_text(checker, type, data->expect + at, length));
    else if (untouched.count)
        checker_report(
            checker, FINDING_WRONG_DATA, SEVERITY_ERROR, false, NULL, data->expect_origin,
            "nothing writes %" PRIu64 " of the %s expected in %s; the first is element %" PRIu64,
            untouched.count, name_count(checker, elements, "element"), name, untouched.first);
    else
        checker_report(
            checker, FINDING_UNMODELLED, SEVERITY_UNDECIDED, false, NULL, data->expect_origin,
            "%s cannot be checked from element %" PRIu64 ": %" PRIu64
            " of its %s come from an external "
            "kernel, or from memory that was given no contents",
            name, unknown.first, unknown.count, name_count(checker, elements, "element"));
}

void check_data(struct checker *checker)
{
    const struct machine *machine = checker->machine;
    for (size_t arg = 0;
         machine->with_data && machine->options->data && arg < machine->program->args.count; arg++)
        if (machine->options->data[arg].expect)
            check_buffer(checker, arg, &machine->options->data[arg]);
}
