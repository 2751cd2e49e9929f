/* Draws a sequence: it proposes ops at random, and keeps those that the contract allows. */
#include "fuzz/case/contract.h"
#include "fuzz/case/generate.h"

#include <glib.h>

enum {
    FEW_TRANSFERS = 8,
    LEAST_PLANNED = 22,
    MOST_PLANNED = 66, /* transfers, before those that bring the case to an end */
    SPARE_OPS = 100,
    LONGEST_TOP_UP = 99, /* unlike a long repeat, so that a miscount of one cannot cancel out */
    MOST_MISSES = 8,
    NO_TRANSFER = CASE_TRANSFERS,
};

struct author {
    struct fuzz_case *c;
    struct dice *dice;
    struct contract contract;
    uint8_t ends[CASE_ENDS]; /* those that the sequence drives */
    unsigned end_count;
    unsigned token_odds;
    unsigned hidden_from; /* transfers from here on were declared in the open region */
    bool hidden[CASE_TRANSFERS];
};

static bool try_op(struct author *author, enum case_op_kind kind, unsigned subject, unsigned flags,
                   unsigned count)
{
    struct fuzz_case *c = author->c;
    if (c->op_count >= CASE_OPS - DEEPEST_NESTING) /* the rest is for the ends of regions */
        return false;
    c->ops[c->op_count] =
        (struct case_op){(uint8_t)kind, (uint8_t)flags, (uint8_t)subject, (uint16_t)count};
    if (!contract_step(&author->contract, &c->ops[c->op_count]))
        return false;
    c->op_count++;
    return true;
}

static unsigned any_end(struct author *author)
{
    return author->ends[roll(author->dice, author->end_count)];
}

/* A recent transfer that passes the test, or NO_TRANSFER. */
typedef bool transfer_test(const struct author *author, unsigned transfer, unsigned argument);

static unsigned pick_transfer(struct author *author, transfer_test *test, unsigned argument)
{
    unsigned found = NO_TRANSFER;
    for (unsigned number = author->c->transfer_count; number--;)
        if (!author->hidden[number] && test(author, number, argument)) {
            found = number;
            if (one_in(author->dice, 2))
                break;
        }
    return found;
}

static bool is_awaitable(const struct author *author, unsigned number, unsigned end)
{
    const struct transfer_spec *transfer = &author->c->transfers[number];
    return transfer->end == end && transfer->token && is_task(transfer) &&
           (!author->contract.transfers[number].freed || SOMETIMES(author->dice, LATE_AWAITS, 4));
}

static bool sends_next_token(const struct author *author, unsigned number, unsigned end)
{
    return is_awaitable(author, number, end) &&
           author->contract.transfers[number].last_push == oldest_token(&author->contract, end);
}

static bool take_token(struct author *author, unsigned end)
{
    struct dice *dice = author->dice;
    unsigned push = oldest_token(&author->contract, end);
    if (!push || author->contract.ends[end].in_doubt || !can_finish(&author->contract, end, push))
        return false;
    if (SOMETIMES(dice, WIDE_SYNCS, 2) && try_op(author, DO_SYNC, end, SYNC_WIDE, 0))
        return true;
    unsigned task =
        SOMETIMES(dice, SYNCS, 4)
            ? NO_TRANSFER
            : pick_transfer(author,
                            SOMETIMES(dice, ANY_AWAITS, 2) ? is_awaitable : sends_next_token, end);
    if (task != NO_TRANSFER)
        return try_op(author, DO_AWAIT, task, 0, 0);
    return try_op(author, DO_SYNC, end,
                  end_on_shim(author->c, end) && one_in(dice, 2) ? SYNC_BY_NAME : 0, 0);
}

static bool is_startable(const struct author *author, unsigned number, unsigned started)
{
    const struct transfer_record *record = &author->contract.transfers[number];
    return !record->freed && record->loads == author->contract.loads &&
           (record->last_push != 0) == started && author->c->transfers[number].form != FORM_COPY;
}

static bool has_room(struct author *author, unsigned end)
{
    const struct end_record *record = &author->contract.ends[end];
    unsigned depth = end_spec(author->c, end)->queue_depth;
    while (!HAS(author->dice, DEEP_QUEUES) && record->pushed >= record->finished + depth)
        if (!take_token(author, end))
            return false;
    return record->pushed <= depth || can_finish(&author->contract, end, record->pushed - depth);
}

static bool start(struct author *author, unsigned number)
{
    struct dice *dice = author->dice;
    const struct transfer_spec *transfer = &author->c->transfers[number];
    unsigned flags = transfer->form == FORM_RAW && one_in(dice, 2) ? START_BY_WRITE : 0;
    if (transfer->form != FORM_COPY && !transfer->iterates && SOMETIMES(dice, START_SETTINGS, 3))
        flags |= transfer->token && one_in(dice, 2) ? START_NO_TOKEN : START_OWN_REPEAT;
    return try_op(author, DO_START, number, flags, flags & START_OWN_REPEAT ? roll(dice, 3) : 0);
}

static void start_earlier(struct author *author, bool started)
{
    unsigned number = pick_transfer(author, is_startable, started);
    if (number != NO_TRANSFER && has_room(author, author->c->transfers[number].end))
        start(author, number);
}

static bool is_freeable(const struct author *author, unsigned number, unsigned again)
{
    const struct transfer_record *record = &author->contract.transfers[number];
    return is_task(&author->c->transfers[number]) && record->freed == again &&
           transfer_is_over(&author->contract, number) &&
           (!record->awaited || HAS(author->dice, LATE_FREES));
}

/* An estimate, which keeps most cases from being refused for want of ids. */
static unsigned ids_held(const struct author *author, struct tile tile)
{
    const struct fuzz_case *c = author->c;
    unsigned held = 0;
    for (unsigned number = 0; number < c->transfer_count; number++) {
        const struct transfer_record *record = &author->contract.transfers[number];
        const struct transfer_spec *transfer = &c->transfers[number];
        if (record->freed || !tile_equal(end_at(c, transfer->end)->tile, tile))
            continue;
        bool is_over = transfer_is_over(&author->contract, number);
        bool goes_back = (is_over && (!is_task(transfer) ||
                                      (record->awaited && !HAS(author->dice, LATE_FREES)) ||
                                      record->loads != author->contract.loads)) ||
                         (c->reclaims && record->last_push && !HAS(author->dice, RESTARTS));
        if (!goes_back)
            held += ids_taken(c, transfer);
    }
    return held;
}

static void drain(struct author *author, unsigned end)
{
    const struct end_record *record = &author->contract.ends[end];
    while (record->finished < record->pushed && take_token(author, end))
        continue;
    if (record->finished < record->pushed && HAS(author->dice, POLLS))
        try_op(author, DO_POLL, end, 0, 0);
}

static void free_finished(struct author *author, struct tile tile)
{
    for (unsigned number = author->hidden_from; number < author->c->transfer_count; number++)
        if (!author->hidden[number] && is_freeable(author, number, false) &&
            tile_equal(end_at(author->c, author->c->transfers[number].end)->tile, tile))
            try_op(author, DO_FREE, number, 0, 0);
}

static bool has_ids_for(struct author *author, const struct transfer_spec *transfer)
{
    struct tile tile = end_at(author->c, transfer->end)->tile;
    unsigned ids = (unsigned)__builtin_popcountll(end_bds(author->c, transfer->end)) - 2U +
                   (author->c->reclaims ? 6 : 0);
    if (ids_held(author, tile) + ids_taken(author->c, transfer) <= ids)
        return true;
    for (unsigned i = 0; i < author->end_count; i++)
        if (one_in(author->dice, 2))
            drain(author, author->ends[i]);
    free_finished(author, tile);
    return ids_held(author, tile) + ids_taken(author->c, transfer) <= ids;
}

/* Adds the transfer with its start, or leaves no trace of it. */
static bool add_transfer(struct author *author, struct transfer_spec transfer, bool starts)
{
    struct fuzz_case *c = author->c;
    if (c->transfer_count == CASE_TRANSFERS)
        return false;
    unsigned number = c->transfer_count++;
    c->transfers[number] = transfer;
    if (try_op(author, DO_CONFIGURE, number, 0, 0)) {
        if (!starts || start(author, number))
            return true;
        c->op_count--;
    }
    author->contract.transfers[number] = (struct transfer_record){0};
    c->transfer_count--;
    return false;
}

static void add_any_transfer(struct author *author)
{
    unsigned end = any_end(author);
    const struct end_record *ends = author->contract.ends;
    /* Often the end that has moved less, so that the other's pushes can finish. */
    if ((one_in(author->dice, 2) || ends[end].units == ENDLESS_UNITS) &&
        ends[end ^ 1].units < ends[end].units)
        end ^= 1;
    struct transfer_spec transfer = draw_transfer(author->c, author->dice, end);
    transfer.token = one_in(author->dice, author->token_odds) ||
                     (transfer.form == FORM_COPY && end_direction(end) == S2MM);
    if (ends[end].units != ENDLESS_UNITS && has_ids_for(author, &transfer) && has_room(author, end))
        add_transfer(author, transfer,
                     transfer.form == FORM_COPY || !SOMETIMES(author->dice, LATE_STARTS, 4));
}

static bool last_push_has_token(const struct end_record *record)
{
    return record->finished == record->pushed || record->pushes[record->pushed].token;
}

/* The units that all the ends of a stream, and of its partner, have to reach. */
static unsigned stream_target(const struct author *author, unsigned number)
{
    const struct case_stream *stream = &author->c->streams[number];
    unsigned target = 0;
    for (unsigned end = 0; end < CASE_ENDS; end++) {
        const struct end_record *record = &author->contract.ends[end];
        if ((end / 2 == number || end / 2 == stream->partner) && record->units != ENDLESS_UNITS)
            target = MAX(target,
                         record->units +
                             (end_direction(end) == S2MM && !last_push_has_token(record) ? 1U : 0));
    }
    return (target + stream->burst - 1) / stream->burst * stream->burst;
}

static void top_up(struct author *author, unsigned end, unsigned target)
{
    const struct end_record *record = &author->contract.ends[end];
    /* The id that a copy draws may be taken. */
    for (unsigned misses = 0; record->units < target && misses < MOST_MISSES;) {
        struct transfer_spec transfer = plain_transfer(author->c, author->dice, end);
        unsigned most = is_task(&transfer) ? LONGEST_TOP_UP : most_iterations(author->c, end) - 1;
        transfer.repeat = (uint16_t)MIN(target - record->units - 1, most);
        transfer.token = true;
        has_ids_for(author, &transfer);
        has_room(author, end);
        if (!add_transfer(author, transfer, true))
            misses += is_task(&transfer) ? MOST_MISSES : 1;
    }
}

/* Evens out every stream, and waits for all that goes to the host. */
static void settle(struct author *author)
{
    feature_set features = author->dice->features;
    author->dice->features &= ~FEATURE(START_SETTINGS);
    unsigned targets[CASE_STREAMS];
    for (unsigned stream = 0; stream < CASE_STREAMS; stream++)
        targets[stream] = end_exists(author->c, 2 * stream) ? stream_target(author, stream) : 0;
    for (unsigned pass = 0; pass < 3; pass++)
        for (unsigned i = 0; i < author->end_count; i++)
            top_up(author, author->ends[i], targets[author->ends[i] / 2]);
    for (unsigned i = 0; i < author->end_count; i++) {
        unsigned end = author->ends[i];
        if (end_direction(end) == S2MM && end_on_shim(author->c, end))
            drain(author, end);
    }
    author->dice->features = features;
}

static void take_all_tokens(struct author *author)
{
    for (unsigned i = 0; i < author->end_count; i++)
        while (take_token(author, author->ends[i]))
            continue;
}

static void poll_until_idle(struct author *author)
{
    for (unsigned i = 0; HAS(author->dice, POLLS) && i < author->end_count; i++)
        try_op(author, DO_POLL, author->ends[i], 0, 0);
}

static void reload(struct author *author)
{
    settle(author);
    if (!SOMETIMES(author->dice, LEFTOVERS, 2))
        take_all_tokens(author);
    try_op(author, DO_RELOAD, 0, 0, 0);
}

static void reset(struct author *author)
{
    unsigned end = any_end(author);
    if (one_in(author->dice, 4)) {
        end ^= 1;
    } else if (!one_in(author->dice, 4)) {
        drain(author, end);
        while (take_token(author, end))
            continue;
    }
    bool was_endless = author->contract.ends[end].units == ENDLESS_UNITS;
    if (try_op(author, DO_RESET, end, 0, 0) && was_endless && end_is_endless(author->c, end) &&
        author->end_count < CASE_ENDS)
        author->ends[author->end_count++] = (uint8_t)end;
}

/* A second free does harm only between two tasks that can get the id, so it often comes with them.
 */
static void free_any(struct author *author)
{
    unsigned number = pick_transfer(author, is_freeable, SOMETIMES(author->dice, EXTRA_FREES, 24));
    if (number == NO_TRANSFER ||
        (!author->contract.transfers[number].last_push && !one_in(author->dice, 4)) ||
        !try_op(author, DO_FREE, number, 0, 0) || !HAS(author->dice, EXTRA_FREES) ||
        !one_in(author->dice, author->dice->small ? 1 : 12))
        return;
    add_any_transfer(author);
    try_op(author, DO_FREE, number, 0, 0);
    add_any_transfer(author);
}

static void add_plain_move(struct author *author)
{
    static const uint8_t poll_bounds[] = {0, 1, 2, 4, 4};
    struct dice *dice = author->dice;
    unsigned move = roll(dice, 20);
    if (move < 8)
        add_any_transfer(author);
    else if (move < 11)
        take_token(author, any_end(author));
    else if (move < 15)
        free_any(author);
    else if (move < 17 && HAS(dice, RESTARTS))
        start_earlier(author, true);
    else if (move < 19)
        start_earlier(author, false);
    else if (HAS(dice, POLLS))
        try_op(author, DO_POLL, any_end(author), 0, poll_bounds[roll(dice, sizeof poll_bounds)]);
}

/* Takes the transfers of the open region out of sight. False if one of them keeps its ids. */
static bool retire_region_transfers(struct author *author)
{
    const struct fuzz_case *c = author->c;
    for (unsigned number = author->hidden_from; number < c->transfer_count; number++)
        drain(author, c->transfers[number].end);
    bool frees_all = true;
    for (unsigned number = author->hidden_from; number < c->transfer_count; number++) {
        const struct transfer_record *record = &author->contract.transfers[number];
        frees_all &= !is_task(&c->transfers[number]) || !record->configured || record->freed ||
                     (record->awaited && !HAS(author->dice, LATE_FREES) &&
                      transfer_is_over(&author->contract, number)) ||
                     (!author->hidden[number] && try_op(author, DO_FREE, number, 0, 0));
        author->hidden[number] = true;
    }
    return frees_all;
}

/* The body is drawn for one trip, and gets as many as the contract and the ids allow. */
static void add_region(struct author *author)
{
    struct fuzz_case *c = author->c;
    struct dice *dice = author->dice;
    struct contract before = author->contract;
    unsigned begin = c->op_count;
    unsigned flags = (one_in(dice, 3) ? REGION_BRANCH : 0) |
                     (SOMETIMES(dice, RUN_TIME, 2) ? REGION_RUN_TIME : 0);
    if (!try_op(author, DO_BEGIN, 0, flags, 0))
        return;
    unsigned outer_from = author->hidden_from;
    author->hidden_from = c->transfer_count;
    for (unsigned moves = 1 + roll(dice, 8); moves--;)
        if (author->contract.open_regions < DEEPEST_NESTING && HAS(dice, NESTING) &&
            one_in(dice, 8))
            add_region(author);
        else
            add_plain_move(author);
    bool frees_all = retire_region_transfers(author);
    author->hidden_from = outer_from;
    c->ops[c->op_count++] = (struct case_op){.kind = DO_END};
    uint16_t *trips = &c->ops[begin].count;
    *trips = (uint16_t)(one_in(dice, 8)                       ? 0
                        : flags & REGION_BRANCH || !frees_all ? 1
                                                              : 2 + roll(dice, 4));
    for (author->contract = before; !contract_walk(&author->contract, begin, c->op_count); --*trips)
        author->contract = before;
}

static void add_move(struct author *author)
{
    struct dice *dice = author->dice;
    if (SOMETIMES(dice, REGIONS, 20))
        add_region(author);
    else if (SOMETIMES(dice, RESETS, 25))
        reset(author);
    else if (SOMETIMES(dice, LOADS, 40))
        one_in(dice, 2) ? reload(author) : (void)try_op(author, DO_LOAD, 0, 0, 0);
    else
        add_plain_move(author);
}

/* A last await that may well have no token coming, on any channel at all. */
static void add_tokenless_await(struct author *author)
{
    unsigned end = one_in(author->dice, 4) ? any_end(author) ^ 1 : any_end(author);
    for (unsigned other = 0; other < CASE_ENDS; other++)
        if (author->contract.ends[other].in_doubt ||
            (author->contract.ends[other].units == ENDLESS_UNITS &&
             !end_is_endless(author->c, other)))
            end = other;
    struct transfer_spec transfer = plain_transfer(author->c, author->dice, end);
    transfer.token = true;
    if (author->contract.ends[end].units == ENDLESS_UNITS && author->c->dispatches == 1)
        add_transfer(author, transfer, true);
    unsigned task = pick_transfer(author, is_awaitable, end);
    while (task != NO_TRANSFER && try_op(author, DO_AWAIT, task, 0, 0))
        continue;
}

bool generate_sequence(struct fuzz_case *c, struct dice *dice)
{
    struct author author = {.c = c, .dice = dice, .token_odds = 1 + roll(dice, 3)};
    contract_init(&author.contract, c);
    for (unsigned end = 0; end < CASE_ENDS; end++)
        if (end_exists(c, end) && !end_is_endless(c, end))
            author.ends[author.end_count++] = (uint8_t)end;
    if (HAS(dice, LOADS))
        try_op(&author, one_in(dice, 4) ? DO_RELOAD : DO_LOAD, 0, 0, 0);
    unsigned planned = dice->small ? 2 + roll(dice, FEW_TRANSFERS - 2)
                                   : LEAST_PLANNED + roll(dice, MOST_PLANNED - LEAST_PLANNED);
    for (unsigned moves = 4 * planned;
         moves && c->transfer_count < planned && c->op_count < CASE_OPS - SPARE_OPS; moves--)
        add_move(&author);
    settle(&author);
    if (HAS(dice, LEFTOVERS) && one_in(dice, 2))
        poll_until_idle(&author);
    if (!HAS(dice, LEFTOVERS))
        take_all_tokens(&author);
    if (HAS(dice, TOKENLESS_AWAITS))
        add_tokenless_await(&author);
    return contract_may_end(&author.contract);
}
