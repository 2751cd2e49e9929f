#include "sim/prove/dataflow/misuse.h"

#include "sim/prove/check/checker.h"
#include "sim/prove/race/overlap.h"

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

const struct argument_part *first_part(const struct argument_account *account, enum part_sort sort)
{
    return VEC_FIND(part, account->parts, part_is(part, sort));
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

void find_transfers(const struct checker *checker, struct misuse *misuse, bool reads)
{
    VEC_FOR (transfer, checker->host_log.transfers)
        if (transfer->arg == misuse->arg && transfer->channel->sends == reads &&
            touches(transfer, misuse->part->bytes.base)) {
            misuse->other = misuse->other ? misuse->other : transfer;
            misuse->blamed = transfer;
        }
}

void blame_by_side(struct misuse *misuse, bool first)
{
    const struct host_transfer *other = misuse->other;
    if (first) {
        misuse->other = misuse->blamed;
        misuse->blamed = other;
    }
}

void report_misuse(struct checker *checker, enum fact_kind kind, const struct misuse *misuse)
{
    const struct host_transfer *blamed = misuse->blamed;
    struct fact fact = {kind, misuse->severity, .origin = blamed ? blamed->origin : NULL};
    fact.avoidable = kind == FACT_TRACE_OVER_RESULTS; /* the trace may be short */
    fact.is_inherent = !fact.avoidable;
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
    blame_by_side(&misuse, misuse.blamed && !misuse.blamed->is_trace);
    report_misuse(checker, FACT_TRACE_OVER_RESULTS, &misuse);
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
    blame_by_side(misuse, misuse->gap && misuse->gap->bytes.base < misuse->part->bytes.base);
    return true;
}

bool find_unused_argument(const struct checker *checker, struct misuse *misuse, uint64_t bytes)
{
    const struct program *program = checker->machine->program;
    struct dispatch own = program_dispatch(program, program_dispatch_of_arg(program, misuse->arg));
    for (size_t arg = own.end_arg; arg-- > own.first_arg;)
        if (misuse->accounts[arg].bytes >= bytes &&
            misuse->accounts[arg].bytes_idle == misuse->accounts[arg].bytes) {
            misuse->gap = misuse->accounts[arg].parts.items;
            misuse->gap_arg = arg;
            return true;
        }
    return false;
}

/* Results that replace each other would have fitted into the gap. A benchmark that writes its
 * output again and again has more of them than that. */
static void check_overwriting(struct checker *checker, struct misuse misuse)
{
    uint64_t lost = surplus(misuse.account, PART_REWRITTEN);
    if (find_stray(checker, &misuse, PART_REWRITTEN) &&
        (misuse.severity == SEVERITY_WARNING || lost <= misuse.account->bytes_idle ||
         (misuse.blamed->channel != misuse.other->channel &&
          find_unused_argument(checker, &misuse, lost))))
        report_misuse(checker, FACT_RESULTS_OVERWRITTEN, &misuse);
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
    if (misuse.severity == SEVERITY_ERROR || !account->bytes_idle ||
        !account->bytes_read == !account->bytes_written)
        return;
    if (!find_stray(checker, &misuse, account->bytes_read ? PART_REREAD : PART_REWRITTEN))
        misuse.blamed = transfer_before(checker, &misuse);
    report_misuse(checker, FACT_PART_LEFT_OUT, &misuse);
}

/* The fills read just enough for the whole argument, or for so many passes over it, but they read
 * some of it too often. Windows that overlap on purpose add up to that only by chance; a mirrored
 * edge does, but leaves no gap. */
static void check_uneven_reads(struct checker *checker, struct misuse misuse)
{
    const struct argument_account *account = misuse.account;
    uint64_t total = 0, as_due = 0;
    VEC_FOR (part, account->parts)
        total += part->reads * grid_size(&part->bytes);
    if (account->bytes_written || !total || total % account->bytes)
        return;
    uint64_t passes = total / account->bytes;
    VEC_FOR (part, account->parts) {
        as_due += part->reads == passes ? grid_size(&part->bytes) : 0;
        if (!misuse.part && part->reads > passes)
            misuse.part = part;
        if (!misuse.gap || part->reads < misuse.gap->reads)
            misuse.gap = part;
    }
    if (!misuse.part || (misuse.severity == SEVERITY_ERROR ? !as_due || misuse.gap->reads
                                                           : 2 * as_due < account->bytes))
        return;
    find_transfers(checker, &misuse, true);
    blame_by_side(&misuse, misuse.gap->bytes.base < misuse.part->bytes.base);
    report_misuse(checker, FACT_UNEVEN_READS, &misuse);
}

static bool is_explained(const struct checker *checker)
{
    return VEC_ANY(fact, checker->facts,
                   fact->severity != SEVERITY_WARNING ||
                       fact_finding_kind(fact->kind) == FINDING_LOST_DATA ||
                       fact_finding_kind(fact->kind) == FINDING_UNFINISHED);
}

/* Whatever is found first explains the rest. */
static void check_arguments(struct checker *checker, const struct argument_account *accounts,
                            enum severity severity)
{
    static void (*const checks[])(struct checker *, struct misuse) = {
        check_wrong_part,        check_gap,           check_overwriting,
        check_overwritten_input, check_doubled_input, check_uneven_reads};
    const struct program *program = checker->machine->program;
    for (size_t arg = 0; arg < program->args.count && !is_explained(checker); arg++) {
        struct misuse misuse = {arg, &accounts[arg], accounts, severity, .gap_arg = arg};
        check_trace(checker, misuse);
        for (size_t i = 0;
             i < G_N_ELEMENTS(checks) && program->args.items[arg].bytes && !is_explained(checker);
             i++)
            checks[i](checker, misuse);
    }
}

void check_dataflow(struct checker *checker, const struct dataflow *account, bool is_new,
                    bool is_at_rest)
{
    if (is_new)
        check_arguments(checker, account->args, SEVERITY_ERROR);
    if (is_at_rest && !is_explained(checker))
        check_leftovers(checker, account);
    if (is_new)
        check_arguments(checker, account->args, SEVERITY_WARNING);
}
