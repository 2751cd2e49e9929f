#include "fuzz/case/traits.h"

#include "fuzz/case/contract.h"

#define TRAIT_IF(condition, name) ((condition) ? TRAIT(name) : 0)

struct trait_survey {
    struct contract contract;
    trait_set traits;
    bool synced[CASE_ENDS], awaited[CASE_ENDS];
    bool was_awaited[CASE_TRANSFERS];
    bool has_copy[CASE_COLUMNS], has_task[CASE_COLUMNS]; /* on the shim */
};

static trait_set configure_traits(struct trait_survey *survey, const struct transfer_spec *transfer)
{
    const struct fuzz_case *c = survey->contract.c;
    const struct case_end *at = end_at(c, transfer->end);
    const struct tile_spec *tile = end_spec(c, transfer->end);
    bool is_copy = transfer->form == FORM_COPY, is_cut = needs_cutting(c, transfer);
    survey->has_copy[at->tile.col] |= is_copy;
    survey->has_task[at->tile.col] |= is_task(transfer) && tile->kind == TILE_SHIM;
    return TRAIT_IF(is_copy, ANY_COPY) |
           TRAIT_IF(survey->has_copy[at->tile.col] && survey->has_task[at->tile.col], COPY) |
           TRAIT_IF(is_copy && transfer->id + 1 == tile->bds, LAST_ID) |
           TRAIT_IF(transfer->form == FORM_RAW, RAW_BD) |
           TRAIT_IF(is_task(transfer) && transfer->id != NO_ID, PIN) |
           TRAIT_IF(tile->splits_bds && at->channel % 2, ODD_CHANNEL) |
           TRAIT_IF(transfer->twin, TWIN) | TRAIT_IF(transfer->cyclic, CYCLE) |
           TRAIT_IF(tile->kind != TILE_SHIM && tile_has_static_bds(c, at->tile), STATIC) |
           TRAIT_IF(transfer->iterates && !is_cut, ITERATION) |
           TRAIT_IF(is_cut && !is_copy, CUT_TASK) | TRAIT_IF(is_cut && is_copy, CUT_COPY) |
           TRAIT_IF(needs_factoring(c, transfer), WIDE_PATTERN) |
           TRAIT_IF(transfer->outer_offset, OUTER_OFFSET) | TRAIT_IF(is_padded(transfer), PADDING) |
           TRAIT_IF(transfer->locked, LOCK) | TRAIT_IF(end_sends_packets(c, transfer->end), PACKET);
}

static trait_set transfer_traits(struct trait_survey *survey, const struct case_op *op)
{
    const struct fuzz_case *c = survey->contract.c;
    const struct transfer_spec *transfer = &c->transfers[op->subject];
    const struct transfer_record *record = &survey->contract.transfers[op->subject];
    const struct end_record *end = &survey->contract.ends[transfer->end];
    unsigned token = op->kind == DO_AWAIT ? oldest_token(&survey->contract, transfer->end) : 0;
    switch (op->kind) {
    case DO_CONFIGURE:
        survey->was_awaited[op->subject] = false;
        return 0;
    case DO_START:
        return TRAIT_IF(op->flags & START_BY_WRITE, WRITTEN_PUSH) |
               TRAIT_IF(is_task(transfer) && op->flags, START_SETTING) |
               TRAIT_IF(start_runs(c, op) > MAX_REPEAT + 1, LONG_REPEAT) |
               TRAIT_IF(survey->was_awaited[op->subject], RESTART) |
               TRAIT_IF(end->pushed + needs_cutting(c, transfer) >=
                            end->finished + end_spec(c, transfer->end)->queue_depth,
                        DEEP_QUEUE);
    case DO_AWAIT:
        survey->awaited[transfer->end] = survey->was_awaited[op->subject] = true;
        return TRAIT_IF(record->freed, LATE_AWAIT) | TRAIT_IF(record->starts > 1, RESTART) |
               TRAIT_IF(record->starts <= 1 && token && token != record->last_push, OTHER_AWAIT);
    default:
        return record->freed ? TRAIT(SECOND_FREE)
                             : TRAIT_IF(survey->was_awaited[op->subject], LATE_FREE);
    }
}

static bool visit(void *context, const struct case_op *op)
{
    struct trait_survey *survey = context;
    const struct fuzz_case *c = survey->contract.c;
    if (op_names_transfer(op))
        survey->traits |= transfer_traits(survey, op);
    else
        survey->traits |=
            TRAIT_IF(op->kind == DO_SYNC && op->flags & SYNC_WIDE, WIDE_SYNC) |
            TRAIT_IF(op->kind == DO_POLL, POLL) | TRAIT_IF(op->kind == DO_RESET, RESET) |
            TRAIT_IF(op->kind == DO_LOAD && (op != c->ops || c->dispatches > 1), SKIPPED_LOAD) |
            TRAIT_IF(op->kind == DO_RELOAD, RELOAD) |
            TRAIT_IF(op->kind == DO_BEGIN && survey->contract.open_regions, NESTING) |
            TRAIT_IF(op->kind == DO_BEGIN && op->flags & REGION_RUN_TIME, POOL);
    if (op->kind == DO_SYNC)
        survey->synced[op->subject] = true;
    return contract_step(&survey->contract, op);
}

trait_set case_traits(const struct fuzz_case *c)
{
    struct trait_survey survey = {.traits = TRAIT_IF(c->reclaims, RECLAIM) |
                                            TRAIT_IF(c->unenforced, UNENFORCED) |
                                            TRAIT_IF(c->dispatches > 1, REDISPATCH) |
                                            TRAIT_IF(c->device->generation == &aie2, NPU1)};
    contract_init(&survey.contract, c);
    for (unsigned number = 0; number < c->transfer_count; number++)
        survey.traits |= configure_traits(&survey, &c->transfers[number]);
    case_walk(c, 0, c->op_count, visit, &survey);
    for (unsigned end = 0; end < CASE_ENDS; end++) {
        bool leaves_token = c->dispatches > 1 && oldest_token(&survey.contract, end);
        survey.traits |=
            TRAIT_IF(survey.synced[end] && survey.awaited[end], TASK_SYNC) |
            TRAIT_IF((survey.synced[end] || survey.awaited[end]) && leaves_token, SPARE_TOKEN);
    }
    return survey.traits | TRAIT_IF(survey.contract.waits_for_ever, TOKENLESS);
}

trait_set telling_traits(trait_set traits)
{
    return traits & ~(TRAIT_IF(traits & TRAIT(WRITTEN_PUSH), RAW_BD) |
                      TRAIT_IF(traits & TRAIT(SPARE_TOKEN), REDISPATCH) |
                      TRAIT_IF(traits & (TRAIT(COPY) | TRAIT(CUT_COPY) | TRAIT(LAST_ID) |
                                         TRAIT(OUTER_OFFSET)),
                               ANY_COPY));
}

const struct trait_spec *first_trait(trait_set traits)
{
#define TRAIT_SPEC(id, feature, name, description) {FEATURE(feature), name, description},
    static const struct trait_spec specs[] = {TRAITS(TRAIT_SPEC)};
    return &specs[__builtin_ctzll(traits)];
}
