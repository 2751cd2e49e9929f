#include "fuzz/shrink.h"

#include "fuzz/case/contract.h"
#include "fuzz/case/traits.h"

#include <glib.h>
#include <string.h>

enum { MOST_OPS_FOR_PAIRS = 48 };

struct shrinker {
    struct fuzz_case *best;
    case_test *still_fails;
    void *context;
    trait_set traits;  /* of the best */
    GHashTable *tried; /* the bytes of each candidate; many edits lead to the same one */
};

/* Drops the ops that have lost their subject, and numbers the transfers afresh. */
static void tidy(struct fuzz_case *c)
{
    struct transfer_spec transfers[CASE_TRANSFERS];
    unsigned numbers[CASE_TRANSFERS] = {0}, count = 0, kept = 0;
    for (unsigned i = 0; i < c->op_count; i++) {
        struct case_op op = c->ops[i];
        if (op.kind == DO_CONFIGURE && end_exists(c, c->transfers[op.subject].end)) {
            transfers[count] = c->transfers[op.subject];
            numbers[op.subject] = ++count;
        }
        if ((op_names_transfer(&op) && !numbers[op.subject]) ||
            (op_names_end(&op) && !end_exists(c, op.subject)))
            continue;
        if (op_names_transfer(&op))
            op.subject = (uint8_t)(numbers[op.subject] - 1);
        c->ops[kept++] = op;
    }
    c->op_count = kept;
    c->transfer_count = count;
    memcpy(c->transfers, transfers, count * sizeof *transfers);
}

/* An edit takes with it the ops that it makes wrong, such as the wait for a token that is gone. */
static bool mend(struct fuzz_case *candidate)
{
    tidy(candidate);
    for (unsigned breach; (breach = first_breach(candidate)) < candidate->op_count; tidy(candidate))
        remove_ops(candidate, breach, 1);
    return keeps_contract(candidate);
}

static bool is_untried(struct shrinker *shrinker, const struct fuzz_case *c)
{
    GByteArray *bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const guint8 *)c, offsetof(struct fuzz_case, transfers));
    g_byte_array_append(bytes, (const guint8 *)c->transfers,
                        c->transfer_count * (guint)sizeof *c->transfers);
    g_byte_array_append(bytes, (const guint8 *)c->ops, c->op_count * (guint)sizeof *c->ops);
    g_byte_array_append(bytes, (const guint8 *)&c->probe, sizeof c->probe);
    return g_hash_table_add(shrinker->tried, g_byte_array_free_to_bytes(bytes));
}

/* With a new trait it may fail for another cause, and then the first would be lost. */
static bool try_case(struct shrinker *shrinker, struct fuzz_case *candidate)
{
    if (!mend(candidate) || case_traits(candidate) & ~shrinker->traits ||
        !is_untried(shrinker, candidate) || !shrinker->still_fails(shrinker->context, candidate))
        return false;
    shrinker->traits = case_traits(candidate);
    *shrinker->best = *candidate;
    return true;
}

static bool remove_stretches(struct shrinker *shrinker)
{
    bool progress = false;
    for (unsigned length = shrinker->best->op_count / 2 + 1; length; length /= 2)
        for (unsigned last = shrinker->best->op_count; last; last -= MIN(last, length)) {
            struct fuzz_case candidate = *shrinker->best;
            unsigned first = last - MIN(last, length);
            if (first >= candidate.op_count)
                continue;
            remove_ops(&candidate, first, last - first);
            progress |=
                candidate.op_count < shrinker->best->op_count && try_case(shrinker, &candidate);
        }
    return progress;
}

/* A transfer can often go only with the one that it feeds, or with one that keeps the ids alike. */
static bool remove_pairs(struct shrinker *shrinker)
{
    const struct fuzz_case *best = shrinker->best;
    for (unsigned second = best->op_count; best->op_count <= MOST_OPS_FOR_PAIRS && second--;)
        for (unsigned first = second; first--;) {
            struct fuzz_case candidate = *best;
            remove_ops(&candidate, second, 1);
            if (first >= candidate.op_count || candidate.op_count == best->op_count)
                continue;
            remove_ops(&candidate, first, 1);
            if (best->ops[first].kind <= DO_START &&
                best->ops[second].kind == best->ops[first].kind && try_case(shrinker, &candidate))
                return true;
        }
    return false;
}

static bool try_edits(struct shrinker *shrinker, edit *change, unsigned places)
{
    bool progress = false;
    struct fuzz_case candidate = *shrinker->best;
    for (unsigned place = 0; place < places; place++)
        if (change(&candidate, place)) {
            progress |= try_case(shrinker, &candidate);
            candidate = *shrinker->best;
        }
    return progress;
}

/* The edits that take away the most come first. */
static bool shrink_once(struct shrinker *shrinker)
{
    const struct fuzz_case *best = shrinker->best;
    if (best->probe.acquires)
        return try_edits(shrinker, lower_probe_count, PROBE_EDITS);
    bool progress = try_edits(shrinker, remove_stream, CASE_STREAMS);
    progress |= try_edits(shrinker, make_end_static, CASE_ENDS);
    progress |= try_edits(shrinker, reverse_stream, CASE_STREAMS);
    progress |= try_edits(shrinker, simplify_option, OPTION_EDITS);
    progress |= remove_stretches(shrinker);
    progress |= try_edits(shrinker, remove_program, CASE_ENDS);
    progress |= try_edits(shrinker, remove_packets, CASE_STREAMS);
    progress |= try_edits(shrinker, move_to_shim, CASE_ENDS);
    progress |= try_edits(shrinker, move_to_even_channel, CASE_ENDS);
    progress |= try_edits(shrinker, simplify_op, best->op_count * OP_EDITS);
    progress |= try_edits(shrinker, simplify_transfer, best->transfer_count * TRANSFER_EDITS);
    return progress || try_edits(shrinker, merge_ends, CASE_ENDS * CASE_ENDS) ||
           try_edits(shrinker, remove_and_lower_ids, best->op_count) ||
           try_edits(shrinker, restart_earlier, best->op_count) || remove_pairs(shrinker);
}

void shrink_case(struct fuzz_case *c, case_test *still_fails, void *context)
{
    g_autoptr(GHashTable) tried =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    struct shrinker shrinker = {c, still_fails, context, case_traits(c), tried};
    /* A compiler that fails on anything at all is shown up by one more run. */
    struct fuzz_case empty = {.device = case_device(&aie2p), .unit = 4, .dispatches = 1};
    if (try_case(&shrinker, &empty))
        return;
    while (shrink_once(&shrinker))
        continue;
}
