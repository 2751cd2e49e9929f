/* Judges the accounts of the host's buffers. */
#include "sim/prove/check/checker.h"
#include "sim/prove/dataflow/grids.h"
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

static void blame_by_side(struct misuse *misuse, bool first)
{
    const struct host_transfer *other = misuse->other;
    if (first) {
        misuse->other = misuse->blamed;
        misuse->blamed = other;
    }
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
    blame_by_side(&misuse, misuse.blamed && !misuse.blamed->is_trace);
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
    blame_by_side(misuse, misuse->gap && misuse->gap->bytes.base < misuse->part->bytes.base);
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
                              struct misuse misuse, enum severity severity)
{
    uint64_t lost = surplus(misuse.account, PART_REWRITTEN);
    if (find_stray(checker, &misuse, PART_REWRITTEN) &&
        (severity == SEVERITY_WARNING || lost <= misuse.account->bytes_idle ||
         (misuse.blamed->channel != misuse.other->channel &&
          find_unused_argument(checker, accounts, &misuse, lost))))
        report(checker, FACT(RESULTS_OVERWRITTEN, severity, .is_inherent = true), &misuse);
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

/* The fills read just enough for the whole argument, or for so many passes over it, but they read
 * some of it too often. Windows that overlap on purpose add up to that only by chance; a mirrored
 * edge does, but leaves no gap. */
static void check_uneven_reads(struct checker *checker, const struct argument_account *accounts,
                               struct misuse misuse, enum severity severity)
{
    const struct argument_account *account = &accounts[misuse.arg];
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
    if (!misuse.part ||
        (severity == SEVERITY_ERROR ? !as_due || misuse.gap->reads : 2 * as_due < account->bytes))
        return;
    find_transfers(checker, &misuse, true);
    blame_by_side(&misuse, misuse.gap->bytes.base < misuse.part->bytes.base);
    report(checker, FACT(UNEVEN_READS, severity, .is_inherent = true), &misuse);
}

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
static void check_wrong_part(struct checker *checker, const struct argument_account *accounts,
                             struct misuse misuse)
{
    const struct program *program = checker->machine->program;
    for (size_t arg = 0; arg < program->args.count; arg++)
        for (int reads = 0; reads < 2 && could_be_confused(program, arg, misuse.arg); reads++) {
            misuse.part = surplus_for(misuse.account, &accounts[arg], reads);
            if (!misuse.part)
                continue;
            misuse.gap_arg = arg;
            misuse.gap = accounts[arg].parts.items + (misuse.part - misuse.account->parts.items);
            find_transfers(checker, &misuse, reads);
            blame_by_side(&misuse, arg < misuse.arg);
            report(checker, FACT(WRONG_PART, SEVERITY_ERROR, .is_inherent = true), &misuse);
            return;
        }
}

/* Whether an untouched argument has the very type of this one, and no other could be meant. A
 * design that keeps the three arguments of older host code to work in place has two dummies. */
static bool find_only_twin(const struct checker *checker, const struct argument_account *accounts,
                           struct misuse *misuse)
{
    const struct program *program = checker->machine->program;
    unsigned twins = 0;
    for (size_t arg = 0; arg < program->args.count; arg++)
        if (could_be_confused(program, arg, misuse->arg) &&
            accounts[arg].bytes_idle == accounts[arg].bytes) {
            misuse->gap_arg = arg;
            twins++;
        }
    return twins == 1;
}

/* If not, what is both read and written may be scratch space, or state. */
static bool has_results_only_in_place(const struct checker *checker,
                                      const struct argument_account *accounts, size_t own)
{
    for (size_t arg = 0; arg < checker->machine->program->args.count; arg++)
        VEC_FOR (part, accounts[arg].parts)
            if (part->writes > (arg == own ? part->reads : 0))
                return false;
    return true;
}

/* One argument does the work of two, while another is untouched. Inputs usually come first. */
static void check_wrong_argument(struct checker *checker, const struct argument_account *accounts,
                                 struct misuse misuse, enum severity severity)
{
    const struct argument_account *account = misuse.account;
    bool is_plain;
    misuse.part = first_part(account, PART_IN_PLACE);
    if (misuse.part && find_unused_argument(checker, accounts, &misuse, account->bytes_written)) {
        find_transfers(checker, &misuse, true);
        misuse.other = misuse.blamed;
        find_transfers(checker, &misuse, false);
        is_plain = find_only_twin(checker, accounts, &misuse) &&
                   has_results_only_in_place(checker, accounts, misuse.arg);
    } else if (account->parts.count == 1 && (misuse.part = first_part(account, PART_REREAD)) &&
               find_unused_argument(checker, accounts, &misuse, account->bytes)) {
        find_transfers(checker, &misuse, true);
        const struct actor *core = first_core_after(misuse.blamed->channel);
        is_plain = find_only_twin(checker, accounts, &misuse) && core &&
                   core == first_core_after(misuse.other->channel);
        if (misuse.blamed->channel == misuse.other->channel ||
            accounts[misuse.gap_arg].bytes != account->bytes)
            return;
    } else {
        return;
    }
    blame_by_side(&misuse, misuse.gap_arg < misuse.arg);
    if (is_plain || severity == SEVERITY_WARNING)
        report(checker, FACT(WRONG_ARGUMENT, severity, .is_inherent = is_plain), &misuse);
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
static void check_arguments(struct checker *checker, const struct argument_account *accounts,
                            enum severity severity)
{
    static void (*const checks[])(struct checker *, const struct argument_account *, struct misuse,
                                  enum severity) = {check_overwriting, check_wrong_argument,
                                                    check_uneven_reads};
    const struct program *program = checker->machine->program;
    for (size_t arg = 0; arg < program->args.count && !is_explained(checker); arg++) {
        struct misuse misuse = {arg, &accounts[arg], .gap_arg = arg};
        if (severity == SEVERITY_ERROR)
            check_trace(checker, misuse);
        if (!program->args.items[arg].bytes)
            continue;
        if (severity == SEVERITY_ERROR)
            check_wrong_part(checker, accounts, misuse);
        else
            check_gap(checker, misuse);
        for (size_t i = 0; i < G_N_ELEMENTS(checks) && !is_explained(checker); i++)
            checks[i](checker, accounts, misuse, severity);
    }
}

void check_dataflow(struct checker *checker, const struct dataflow *account, bool is_at_rest)
{
    check_arguments(checker, account->args, SEVERITY_ERROR);
    if (is_at_rest && !is_explained(checker))
        check_leftovers(checker, account);
    check_arguments(checker, account->args, SEVERITY_WARNING);
}
