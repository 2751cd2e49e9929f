/* Judges the accounts of the host's buffers. */
#include "sim/prove/check/checker.h"
#include "sim/prove/dataflow/objects.h"
#include "sim/prove/race/overlap.h"

enum part_sort { PART_IDLE, PART_REWRITTEN, PART_REREAD, PART_IN_PLACE, PART_TRACED_OVER };

static bool part_is(const struct argument_part *part, enum part_sort sort)
{
    switch (sort) {
    case PART_IDLE:
        return part_is_idle(part);
    case PART_REWRITTEN: /* a read may have come between the writes */
        return part->writes > 1 && !part->reads;
    case PART_REREAD:
        return part->reads > 1 && !part->writes;
    case PART_IN_PLACE:
        return part->reads && part->writes;
    case PART_TRACED_OVER:
        return part->is_trace && part->writes;
    }
    g_assert_not_reached();
}

static const struct argument_part *first_part(const struct argument_account *account,
                                              enum part_sort sort)
{
    VEC_FOR (part, account->parts)
        if (part_is(part, sort))
            return part;
    return NULL;
}

/* The bytes that are moved beyond the first time. */
static uint64_t surplus(const struct argument_account *account, enum part_sort sort)
{
    uint64_t bytes = 0;
    VEC_FOR (part, account->parts)
        if (part_is(part, sort))
            bytes += (part->reads + part->writes - 1) * grid_size(&part->bytes);
    return bytes;
}

static bool touches(const struct host_transfer *transfer, uint64_t byte)
{
    struct pattern one = {byte / 4, 1, 1, {{.step = 1}}};
    uint64_t word, work = 0;
    return stretches_overlap((struct pattern_span){&transfer->pattern, 0, transfer->words},
                             (struct pattern_span){&one, 0, 1}, &word, &work);
}

/* The first and the last transfer, in that direction, of the first byte of the part. */
static void find_transfers(const struct checker *checker, struct misuse *misuse, bool reads)
{
    VEC_FOR (transfer, checker->host_log.transfers)
        if (transfer->arg == misuse->arg && transfer->channel->sends == reads &&
            touches(transfer, misuse->part->bytes.base)) {
            misuse->other = misuse->other ? misuse->other : transfer;
            misuse->blamed = transfer;
        }
}

static void blame_the_other(struct misuse *misuse)
{
    const struct host_transfer *other = misuse->other;
    misuse->other = misuse->blamed;
    misuse->blamed = other;
}

static void report(struct checker *checker, struct fact fact, const struct misuse *misuse)
{
    const struct host_transfer *blamed = misuse->blamed;
    fact.origin = blamed ? blamed->origin : NULL;
    struct fact *added = checker_add(
        checker, fact, DETAIL(blamed ? &blamed->channel->actor : NULL, .misuse = misuse));
    if (added) /* whose account this is */
        added->dispatch = program_dispatch_of_arg(checker->machine->program, misuse->arg);
}

static void check_trace(struct checker *checker, struct misuse misuse)
{
    misuse.part = first_part(misuse.account, PART_TRACED_OVER);
    if (!misuse.part)
        return;
    find_transfers(checker, &misuse, false);
    if (misuse.blamed && !misuse.blamed->is_trace)
        blame_the_other(&misuse);
    report(checker, FACT(TRACE_OVER_RESULTS, SEVERITY_ERROR, true), &misuse);
}

/* Transfers are mostly written in the order of their places, so of two that meet, the one on the
 * side of the gap has strayed. */
static bool find_stray(const struct checker *checker, struct misuse *misuse, enum part_sort sort)
{
    misuse->part = first_part(misuse->account, sort);
    misuse->gap = first_part(misuse->account, PART_IDLE);
    if (!misuse->part)
        return false;
    find_transfers(checker, misuse, sort == PART_REREAD);
    if (misuse->gap && misuse->gap->bytes.base < misuse->part->bytes.base)
        blame_the_other(misuse);
    return true;
}

/* An argument that nothing touches, and that is large enough. IRON designs often have a dummy. */
static bool find_unused_argument(const struct checker *checker,
                                 const struct argument_account *accounts, struct misuse *misuse,
                                 uint64_t bytes)
{
    const struct program *program = checker->machine->program;
    struct dispatch own = program_dispatch(program, program_dispatch_of_arg(program, misuse->arg));
    for (size_t arg = own.end_arg; arg-- > own.first_arg;)
        if (accounts[arg].bytes >= bytes && accounts[arg].bytes_idle == accounts[arg].bytes) {
            misuse->gap = accounts[arg].parts.items;
            misuse->gap_arg = arg;
            return true;
        }
    return false;
}

/* Results that replace each other would have fitted into the gap. A benchmark that writes its
 * output again and again has more of them than that. */
static void check_overwriting(struct checker *checker, const struct argument_account *accounts,
                              struct misuse misuse)
{
    uint64_t lost = surplus(misuse.account, PART_REWRITTEN);
    if (find_stray(checker, &misuse, PART_REWRITTEN) &&
        (lost <= misuse.account->bytes_idle ||
         (misuse.blamed->channel != misuse.other->channel &&
          find_unused_argument(checker, accounts, &misuse, lost))))
        report(checker, FACT(RESULTS_OVERWRITTEN, SEVERITY_ERROR, .is_inherent = true), &misuse);
}

/* The transfer that begins last before the gap, or else the first. */
static const struct host_transfer *transfer_before(const struct checker *checker,
                                                   const struct misuse *misuse)
{
    const struct host_transfer *best = NULL;
    uint64_t gap = misuse->gap->bytes.base / 4;
    VEC_FOR (transfer, checker->host_log.transfers)
        if (transfer->arg == misuse->arg && !transfer->is_trace &&
            (!best || gap - transfer->pattern.base < gap - best->pattern.base))
            best = transfer;
    return best;
}

static void check_gap(struct checker *checker, struct misuse misuse)
{
    const struct argument_account *account = misuse.account;
    /* An argument that is both read and written is an arena, which may have padding. */
    if (!account->bytes_idle || !account->bytes_read == !account->bytes_written)
        return;
    if (!find_stray(checker, &misuse, account->bytes_read ? PART_REREAD : PART_REWRITTEN))
        misuse.blamed = transfer_before(checker, &misuse);
    report(checker, FACT(PART_LEFT_OUT, SEVERITY_WARNING), &misuse);
}

static void check_wrong_argument(struct checker *checker, const struct argument_account *accounts,
                                 struct misuse misuse)
{
    const struct argument_account *account = misuse.account;
    misuse.part = first_part(account, PART_IN_PLACE);
    if (misuse.part && find_unused_argument(checker, accounts, &misuse, account->bytes_written)) {
        find_transfers(checker, &misuse, true);
        find_transfers(checker, &misuse, false);
        report(checker, FACT(WRONG_ARGUMENT, SEVERITY_WARNING), &misuse);
    } else if (account->parts.count == 1 && find_stray(checker, &misuse, PART_REREAD) &&
               misuse.blamed->channel != misuse.other->channel &&
               find_unused_argument(checker, accounts, &misuse, account->bytes) &&
               accounts[misuse.gap_arg].bytes == account->bytes) {
        report(checker, FACT(WRONG_ARGUMENT, SEVERITY_WARNING), &misuse);
    }
}

static bool is_explained(const struct checker *checker)
{
    VEC_FOR (fact, checker->facts)
        if (fact->severity != SEVERITY_WARNING ||
            fact_finding_kind(fact->kind) == FINDING_LOST_DATA ||
            fact_finding_kind(fact->kind) == FINDING_UNFINISHED)
            return true;
    return false;
}

/* Whatever is found first explains the rest. */
void check_dataflow(struct checker *checker, const struct dataflow *account, bool is_at_rest)
{
    const struct program *program = checker->machine->program;
    const struct argument_account *args = account->args;
    for (size_t arg = 0; arg < program->args.count && !is_explained(checker); arg++) {
        struct misuse misuse = {arg, &args[arg], .gap_arg = arg};
        check_trace(checker, misuse);
        if (program->args.items[arg].bytes)
            check_overwriting(checker, args, misuse);
    }
    if (is_at_rest && !is_explained(checker))
        check_leftovers(checker, account);
    for (size_t arg = 0; arg < program->args.count && !is_explained(checker); arg++) {
        struct misuse misuse = {arg, &args[arg], .gap_arg = arg};
        if (!program->args.items[arg].bytes)
            continue;
        check_gap(checker, misuse);
        check_wrong_argument(checker, args, misuse);
    }
}
