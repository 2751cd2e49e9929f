#include "fuzz/case/contract.h"

#include <glib.h>

static void add_push(struct end_record *end, unsigned units, bool token)
{
    end->units = (uint16_t)MIN(end->units + units, (unsigned)ENDLESS_UNITS);
    end->pushes[++end->pushed] = (struct promised_push){end->units, token};
    end->waited_since = false;
}

static void start_static_programs(struct contract *contract)
{
    for (unsigned end = 0; end < CASE_ENDS; end++)
        if (end_exists(contract->c, end) && end_at(contract->c, end)->program)
            add_push(&contract->ends[end], end_is_endless(contract->c, end) ? ENDLESS_UNITS : 1,
                     false);
}

void contract_init(struct contract *contract, const struct fuzz_case *c)
{
    *contract = (struct contract){.c = c};
    start_static_programs(contract);
}

static unsigned units_matched(const struct contract *contract, unsigned stream)
{
    return MIN(contract->ends[end_number(stream, S2MM)].units,
               contract->ends[end_number(stream, MM2S)].units);
}

/* Nothing is counted on the room in streams and buffers. */
bool can_finish(const struct contract *contract, unsigned end, unsigned push)
{
    const struct end_record *record = &contract->ends[end];
    const struct case_stream *stream = &contract->c->streams[end / 2];
    if (push <= record->finished)
        return true;
    unsigned units = units_matched(contract, end / 2), through = record->pushes[push].through;
    if (stream->partner != NO_STREAM)
        units = MIN(units, units_matched(contract, stream->partner));
    return !contract->broken[end / 2] && through != ENDLESS_UNITS &&
           through <= units - units % stream->burst;
}

static void note_sent(struct contract *contract, unsigned stream, unsigned units)
{
    struct end_record *sender = &contract->ends[end_number(stream, MM2S)];
    while (sender->finished < sender->pushed &&
           sender->pushes[sender->finished + 1].through <= units)
        sender->finished++;
}

static void note_finished(struct contract *contract, unsigned end, unsigned push)
{
    struct end_record *record = &contract->ends[end];
    for (unsigned other = 0; other < CASE_ENDS; other++)
        contract->ends[other].waited_since = true;
    if (push <= record->finished)
        return;
    record->finished = (uint8_t)push;
    record->units_done = record->pushes[push].through;
    if (end_direction(end) == MM2S)
        return;
    note_sent(contract, end / 2, record->units_done);
    if (contract->c->streams[end / 2].partner != NO_STREAM)
        note_sent(contract, contract->c->streams[end / 2].partner, record->units_done);
}

unsigned oldest_token(const struct contract *contract, unsigned end)
{
    const struct end_record *record = &contract->ends[end];
    for (unsigned push = record->tokens_past + 1U; push <= record->pushed; push++)
        if (record->pushes[push].token)
            return push;
    return 0;
}

bool transfer_is_over(const struct contract *contract, unsigned transfer)
{
    return contract->transfers[transfer].last_push <=
           contract->ends[contract->c->transfers[transfer].end].finished;
}

static bool is_idle(const struct end_record *end)
{
    return end->finished == end->pushed;
}

/* Ids that the author chooses must not collide with one another. */
static bool claim_id(struct contract *contract, unsigned number)
{
    const struct fuzz_case *c = contract->c;
    const struct transfer_spec *claimant = &c->transfers[number];
    for (unsigned other = 0; other < c->transfer_count; other++) {
        const struct transfer_spec *holder = &c->transfers[other];
        struct transfer_record *record = &contract->transfers[other];
        if (!record->holds_id || holder->id != claimant->id ||
            !tile_equal(end_at(c, holder->end)->tile, end_at(c, claimant->end)->tile))
            continue;
        if (is_task(holder) || !transfer_is_over(contract, other))
            return false;
        record->holds_id = false;
    }
    return true;
}

/* Whether MLIR can say it, and the tile can do it. */
static bool is_well_formed(const struct fuzz_case *c, const struct transfer_spec *transfer)
{
    enum tile_kind tile = end_spec(c, transfer->end)->kind;
    bool is_large = transfer->units > LONGEST_BD || needs_cutting(c, transfer);
    if (transfer->shape >= SHAPE_CUBE && bd_words(c, transfer) % 4)
        return false;
    if (is_padded(transfer))
        return tile == TILE_MEM && end_direction(transfer->end) == MM2S && !transfer->iterates;
    return tile == TILE_SHIM || (transfer->shape != SHAPE_SPARSE && !is_large);
}

static bool configure(struct contract *contract, unsigned number)
{
    bool has_id = contract->c->transfers[number].id != NO_ID;
    if (!is_well_formed(contract->c, &contract->c->transfers[number]) ||
        (has_id && !claim_id(contract, number)))
        return false;
    contract->transfers[number] =
        (struct transfer_record){.loads = contract->loads, .configured = true, .holds_id = has_id};
    return true;
}

static bool inbox_is_being_read(const struct contract *contract, unsigned receiver)
{
    const struct fuzz_case *c = contract->c;
    for (unsigned end = MM2S; end < CASE_ENDS; end += 2)
        if (contract->ends[end].last_inbox_read > contract->ends[end].finished &&
            tile_equal(end_at(c, end)->tile, end_at(c, receiver)->tile))
            return true;
    return false;
}

static bool is_free_of_races(const struct contract *contract, const struct transfer_spec *transfer)
{
    if (end_direction(transfer->end) == S2MM)
        return !inbox_is_being_read(contract, transfer->end);
    if (transfer->inbox == NO_STREAM)
        return true;
    const struct end_record *writer = &contract->ends[end_number(transfer->inbox, S2MM)];
    return contract->c->dispatches == 1 && is_idle(writer) && !writer->inbox_spoilt;
}

static bool may_start(const struct contract *contract, unsigned number)
{
    const struct transfer_spec *transfer = &contract->c->transfers[number];
    const struct transfer_record *record = &contract->transfers[number];
    if (record->freed || record->loads != contract->loads || contract->broken[transfer->end / 2])
        return false;
    if (!is_task(transfer) &&
        (!record->holds_id || (transfer->form == FORM_COPY && record->last_push)))
        return false;
    /* A reset can leave a lock taken, or a BD's count of iterations anywhere. */
    if ((transfer->locked || transfer->iterates) && contract->ends[transfer->end].was_reset)
        return false;
    /* Two endless ends would never come to rest. */
    if (transfer->cyclic && contract->ends[transfer->end ^ 1].units == ENDLESS_UNITS)
        return false;
    return is_free_of_races(contract, transfer);
}

static bool start(struct contract *contract, const struct case_op *op)
{
    const struct transfer_spec *transfer = &contract->c->transfers[op->subject];
    struct end_record *end = &contract->ends[transfer->end];
    unsigned runs = start_runs(contract->c, op);
    bool is_cut = needs_cutting(contract->c, transfer);
    unsigned most = is_cut ? most_iterations(contract->c, transfer->end) : MAX_REPEAT + 1;
    unsigned last = end->pushed + (runs + most - 1) / most;
    unsigned units = transfer->cyclic ? ENDLESS_UNITS : (unsigned)transfer->bds * transfer->units;
    bool overflows = !transfer->cyclic && end->units != ENDLESS_UNITS &&
                     end->units + runs * units >= ENDLESS_UNITS;
    unsigned room = end_spec(contract->c, transfer->end)->queue_depth + 1U;
    /* A poll for room has to return without the help of any later push. */
    if (!may_start(contract, op->subject) || last >= MOST_PUSHES || overflows ||
        (last > room && !can_finish(contract, transfer->end, last - room)))
        return false;
    for (; runs > most; runs -= most)
        add_push(end, most * units, false);
    add_push(end, runs * units, start_has_token(contract->c, op));
    struct transfer_record *record = &contract->transfers[op->subject];
    record->last_push = end->pushed;
    record->starts++;
    record->awaited = false;
    end->was_cut |= is_cut;
    if (!is_task(transfer))
        end->last_raw = end->pushed;
    if (transfer->inbox != NO_STREAM)
        end->last_inbox_read = end->pushed;
    return true;
}

static bool token_will_come(const struct contract *contract, unsigned end)
{
    unsigned push = end < CASE_ENDS ? oldest_token(contract, end) : 0;
    return push && !contract->ends[end].in_doubt && can_finish(contract, end, push);
}

static void take_token(struct contract *contract, unsigned end)
{
    unsigned push = oldest_token(contract, end);
    contract->ends[end].tokens_past = (uint8_t)push;
    note_finished(contract, end, push);
}

/* The allocator undertakes to notice an await that may get no token, so a case may end on one. */
static bool await(struct contract *contract, unsigned number)
{
    const struct transfer_spec *transfer = &contract->c->transfers[number];
    if (!is_task(transfer) || !transfer->token)
        return false;
    if (token_will_come(contract, transfer->end)) {
        take_token(contract, transfer->end);
        contract->transfers[number].awaited = true;
        return true;
    }
    unsigned push = oldest_token(contract, transfer->end);
    /* Behind an endless chain it has to be the chain that is in the way, and not a lack of data. */
    bool is_stranded =
        push && contract->ends[transfer->end].pushes[push].through == ENDLESS_UNITS &&
        contract->ends[transfer->end ^ 1].units && contract->transfers[number].last_push == push;
    contract->waits_for_ever =
        (!push || is_stranded) && !contract->open_regions && contract_may_end(contract);
    return contract->waits_for_ever;
}

static bool free_task(struct contract *contract, unsigned number)
{
    if (!is_task(&contract->c->transfers[number]) || !transfer_is_over(contract, number))
        return false;
    contract->transfers[number].freed = true;
    contract->transfers[number].holds_id = false;
    return true;
}

static bool sync_end(struct contract *contract, const struct case_op *op)
{
    unsigned second = op->flags & SYNC_WIDE ? end_beside(contract->c, op->subject) : op->subject;
    if (!token_will_come(contract, op->subject) || !token_will_come(contract, second))
        return false;
    take_token(contract, op->subject);
    if (second != op->subject)
        take_token(contract, second);
    return true;
}

static bool poll_end(struct contract *contract, const struct case_op *op)
{
    unsigned pushed = contract->ends[op->subject].pushed;
    unsigned push = pushed - MIN(pushed, op->count);
    if (!can_finish(contract, op->subject, push) ||
        (op->count && contract->ends[op->subject].was_cut))
        return false;
    note_finished(contract, op->subject, push);
    return true;
}

static void stop_end(struct contract *contract, unsigned end)
{
    struct end_record *record = &contract->ends[end];
    record->in_doubt |= oldest_token(contract, end) != 0;
    record->tokens_past = record->finished = record->pushed;
}

static bool is_running_for_ever(const struct end_record *end)
{
    return !is_idle(end) && end->pushes[end->finished + 1].through == ENDLESS_UNITS;
}

static bool reset_end(struct contract *contract, unsigned end)
{
    struct end_record *record = &contract->ends[end], *other = &contract->ends[end ^ 1];
    bool receives = end_direction(end) == S2MM;
    bool clean = is_idle(record) ||
                 (receives ? other->units == record->units_done : is_running_for_ever(other));
    if (end_on_shim(contract->c, end) ||
        (!is_idle(record) &&
         (contract->c->dispatches > 1 || end_sends_packets(contract->c, end))) ||
        (!clean && end_on_shim(contract->c, end ^ 1) && !receives && !is_idle(other)))
        return false;
    if (clean && receives)
        record->units = record->units_done;
    contract->broken[end / 2] |= !clean;
    record->was_reset = true;
    record->inbox_spoilt |= !clean;
    other->inbox_spoilt |= !clean;
    stop_end(contract, end);
    return true;
}

static bool host_has_all_data(const struct contract *contract)
{
    for (unsigned end = S2MM; end < CASE_ENDS; end += 2)
        if (end_on_shim(contract->c, end) && !is_idle(&contract->ends[end]))
            return false;
    return true;
}

/* A case with loads begins with one, since only then is it known what the firmware loaded last. */
static bool load(struct contract *contract, const struct case_op *op)
{
    if (contract->c->ops[0].kind < DO_LOAD || contract->c->ops[0].kind > DO_RELOAD)
        return false;
    if (op->kind == DO_RELOAD) {
        if (!host_has_all_data(contract))
            return false;
        for (unsigned end = 0; end < CASE_ENDS; end++) {
            struct end_record *record = &contract->ends[end];
            stop_end(contract, end);
            record->units = record->units_done = 0;
            record->inbox_spoilt = contract->broken[end / 2] = false;
        }
        for (unsigned number = 0; number < CASE_TRANSFERS; number++)
            contract->transfers[number].holds_id = false;
        start_static_programs(contract);
    }
    contract->loads++;
    return true;
}

bool contract_step(struct contract *contract, const struct case_op *op)
{
    if (contract->waits_for_ever || (op_names_transfer(op) && op->kind != DO_CONFIGURE &&
                                     !contract->transfers[op->subject].configured))
        return false;
    switch (op->kind) {
    case DO_CONFIGURE:
        return configure(contract, op->subject);
    case DO_START:
        return start(contract, op);
    case DO_AWAIT:
        return await(contract, op->subject);
    case DO_FREE:
        return free_task(contract, op->subject);
    case DO_SYNC:
        return sync_end(contract, op);
    case DO_POLL:
        return poll_end(contract, op);
    case DO_RESET:
        return reset_end(contract, op->subject);
    case DO_LOAD:
    case DO_RELOAD:
        return !contract->open_regions && load(contract, op);
    default:
        op->kind == DO_BEGIN ? contract->open_regions++ : contract->open_regions--;
        return true;
    }
}

static bool visit(void *context, const struct case_op *op)
{
    struct contract *contract = context;
    contract->latest = op;
    return contract_step(contract, op);
}

bool contract_walk(struct contract *contract, unsigned first, unsigned last)
{
    return case_walk(contract->c, first, last, visit, contract);
}

/* Work may be left over if it ends by itself, and leaves the streams as it found them. A compiler
 * that is not told of a second dispatch may take any wait as a sign that earlier work is over. */
static bool is_ready_for_another_dispatch(const struct contract *contract, unsigned end)
{
    const struct fuzz_case *c = contract->c;
    const struct end_record *record = &contract->ends[end];
    if (end_is_endless(c, end))
        return is_running_for_ever(record) && record->pushed == record->finished + 1;
    return can_finish(contract, end, record->pushed) && record->last_raw <= record->finished &&
           end_at(c, end)->program == STATIC_NONE &&
           (is_idle(record) || (!record->was_reset && (c->announced || !record->waited_since))) &&
           (end_is_endless(c, end ^ 1) || record->units == contract->ends[end ^ 1].units);
}

bool contract_may_end(const struct contract *contract)
{
    for (unsigned end = 0; contract->c->dispatches > 1 && end < CASE_ENDS; end++)
        if (end_exists(contract->c, end) && !is_ready_for_another_dispatch(contract, end))
            return false;
    return host_has_all_data(contract);
}

bool keeps_contract(const struct fuzz_case *c)
{
    struct contract contract;
    contract_init(&contract, c);
    return contract_walk(&contract, 0, c->op_count) && contract_may_end(&contract);
}

unsigned first_breach(const struct fuzz_case *c)
{
    struct contract contract;
    contract_init(&contract, c);
    if (!contract_walk(&contract, 0, c->op_count))
        return (unsigned)(contract.latest - c->ops);
    for (unsigned place = c->op_count; place--;) {
        const struct case_op *op = &c->ops[place];
        unsigned end = op->kind == DO_START ? c->transfers[op->subject].end : MM2S;
        if (end_direction(end) == S2MM && end_on_shim(c, end) && !is_idle(&contract.ends[end]))
            return place;
    }
    return c->op_count;
}
