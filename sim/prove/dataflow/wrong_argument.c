/* One argument does the work of another that has the same type. */
#include "sim/prove/check/checker.h"
#include "sim/prove/dataflow/grids.h"
#include "sim/prove/dataflow/misuse.h"

static uint32_t uses_in(const struct argument_part *part, bool reads)
{
    return reads ? part->reads : part->writes;
}

static bool could_be_confused(const struct program *program, size_t first, size_t second)
{
    const struct host_buffer *a = &program->args.items[first], *b = &program->args.items[second];
    return a->bytes == b->bytes && a->element.kind == b->element.kind &&
           a->element.bytes == b->element.bytes &&
           program_dispatch_of_arg(program, first) == program_dispatch_of_arg(program, second);
}

/* The first part of `own` that has just the reads, or the writes, that `other` lacks in the same
 * place, where both would otherwise be used evenly. Or NULL. */
static const struct argument_part *surplus_for(const struct argument_account *own,
                                               const struct argument_account *other, bool reads)
{
    if (own->bytes_idle || own->parts.count < 2 || own->parts.count != other->parts.count)
        return NULL;
    const struct argument_part *a = own->parts.items, *b = other->parts.items, *most = a;
    for (size_t i = 1; i < own->parts.count; i++) {
        if (!grids_equal(&a[i].bytes, &b[i].bytes) ||
            uses_in(&a[i], reads) + uses_in(&b[i], reads) !=
                uses_in(a, reads) + uses_in(b, reads) ||
            uses_in(&a[i], !reads) != uses_in(a, !reads) ||
            uses_in(&b[i], !reads) != uses_in(b, !reads))
            return NULL;
        most = uses_in(&a[i], reads) > uses_in(most, reads) ? &a[i] : most;
    }
    uint64_t bytes = 0;
    VEC_FOR (part, own->parts)
        bytes += uses_in(part, reads) == uses_in(most, reads) ? grid_size(&part->bytes) : 0;
    return bytes < own->bytes && (other->bytes_idle || 2 * bytes <= own->bytes) ? most : NULL;
}

/* One of the transfers that tile an argument names its neighbour. */
void check_wrong_part(struct checker *checker, struct misuse misuse)
{
    const struct program *program = checker->machine->program;
    for (size_t arg = 0; arg < program->args.count; arg++)
        for (int reads = 0; reads < 2 && could_be_confused(program, arg, misuse.arg); reads++) {
            misuse.part = surplus_for(misuse.account, &misuse.accounts[arg], reads);
            if (!misuse.part)
                continue;
            misuse.gap_arg = arg;
            misuse.gap =
                misuse.accounts[arg].parts.items + (misuse.part - misuse.account->parts.items);
            find_transfers(checker, &misuse, reads);
            blame_by_side(&misuse, arg < misuse.arg);
            report_misuse(checker, FACT_WRONG_PART, &misuse);
            return;
        }
}

/* Of the untouched arguments, one of this very type is the likeliest to be meant. */
static void prefer_twin(const struct checker *checker, struct misuse *misuse)
{
    const struct program *program = checker->machine->program;
    for (size_t arg = 0; arg < program->args.count; arg++)
        if (could_be_confused(program, arg, misuse->arg) &&
            misuse->accounts[arg].bytes_idle == misuse->accounts[arg].bytes)
            misuse->gap_arg = arg;
}

static void report_wrong_argument(struct checker *checker, struct misuse *misuse)
{
    blame_by_side(misuse, misuse->gap_arg < misuse->arg); /* inputs usually come first */
    report_misuse(checker, FACT_WRONG_ARGUMENT, misuse);
}

/* Like the next, never an error: the untouched argument may be a dummy that host code needs. */
void check_overwritten_input(struct checker *checker, struct misuse misuse)
{
    if (misuse.severity == SEVERITY_ERROR)
        return;
    misuse.part = first_part(misuse.account, PART_IN_PLACE);
    if (!misuse.part || !find_unused_argument(checker, &misuse, misuse.account->bytes_written))
        return;
    find_transfers(checker, &misuse, true);
    misuse.other = misuse.blamed;
    find_transfers(checker, &misuse, false);
    prefer_twin(checker, &misuse);
    report_wrong_argument(checker, &misuse);
}

void check_doubled_input(struct checker *checker, struct misuse misuse)
{
    if (misuse.severity == SEVERITY_ERROR)
        return;
    const struct argument_account *account = misuse.account;
    misuse.part = account->parts.count == 1 ? first_part(account, PART_REREAD) : NULL;
    if (!misuse.part || !find_unused_argument(checker, &misuse, account->bytes))
        return;
    find_transfers(checker, &misuse, true);
    prefer_twin(checker, &misuse);
    if (misuse.other->channel != misuse.blamed->channel &&
        misuse.accounts[misuse.gap_arg].bytes == account->bytes)
        report_wrong_argument(checker, &misuse);
}
