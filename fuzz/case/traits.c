#include "fuzz/case/traits.h"

#include "fuzz/case/contract.h"

#define TRAIT_IF(condition, name) ((condition) ? TRAIT(name) : 0)

struct trait_survey {
    struct contract contract;
    trait_set traits;
    bool waited_on[CASE_ENDS];
};

static bool has_static_program(const struct fuzz_case *c, struct tile tile)
{
    for (unsigned end = 0; end < CASE_ENDS; end++) {
        const struct case_stream *stream = &c->streams[end / 2];
        if (stream->route == ROUTE_FLOW
                ? end_at(c, end)->program && tile_equal(end_at(c, end)->tile, tile)
                : stream->route && tile_equal(stream->via.tile, tile))
            return true;
    }
    return false;
}

static trait_set transfer_traits(const struct trait_survey *survey, const struct case_op *op)
{
    const struct fuzz_case *c = survey->contract.c;
    const struct transfer_spec *transfer = &c->transfers[op->subject];
    const struct transfer_record *record = &survey->contract.transfers[op->subject];
    switch (op->kind) {
    case DO_CONFIGURE:
        return TRAIT_IF(transfer->form == FORM_COPY, COPY) |
               TRAIT_IF(transfer->form == FORM_RAW, RAW_BD) |
               TRAIT_IF(is_task(transfer) && transfer->id != NO_ID, PIN) |
               TRAIT_IF(transfer->twin, TWIN) | TRAIT_IF(transfer->cyclic, CYCLE) |
               TRAIT_IF(has_static_program(c, end_at(c, transfer->end)->tile), STATIC);
    case DO_START:
        return TRAIT_IF(op->flags & START_BY_WRITE, WRITTEN_PUSH) |
               TRAIT_IF(start_runs(c, op) > MAX_REPEAT + 1, LONG_REPEAT);
    case DO_AWAIT:
        return TRAIT_IF(record->freed, LATE_AWAIT);
    default:
        return record->freed ? TRAIT(SECOND_FREE) : TRAIT_IF(record->awaited, LATE_FREE);
    }
}

static bool visit(void *context, const struct case_op *op)
{
    struct trait_survey *survey = context;
    const struct fuzz_case *c = survey->contract.c;
    if (op_names_transfer(op))
        survey->traits |= transfer_traits(survey, op);
    survey->traits |=
        TRAIT_IF(op->kind == DO_SYNC && op->flags & SYNC_WIDE, WIDE_SYNC) |
        TRAIT_IF(op->kind == DO_POLL, POLL) | TRAIT_IF(op->kind == DO_RESET, RESET) |
        TRAIT_IF(op->kind == DO_LOAD && (op != c->ops || c->dispatches > 1), SKIPPED_LOAD) |
        TRAIT_IF(op->kind == DO_RELOAD, RELOAD) |
        TRAIT_IF(op->kind == DO_BEGIN && op->flags & REGION_RUN_TIME, POOL);
    if (op->kind == DO_AWAIT || op->kind == DO_SYNC)
        survey->waited_on[op->kind == DO_SYNC ? op->subject : c->transfers[op->subject].end] = true;
    return contract_step(&survey->contract, op);
}

trait_set case_traits(const struct fuzz_case *c)
{
    struct trait_survey survey = {.traits = TRAIT_IF(c->reclaims, RECLAIM) |
                                            TRAIT_IF(c->unenforced, UNENFORCED) |
                                            TRAIT_IF(c->dispatches > 1, REDISPATCH) |
                                            TRAIT_IF(c->device->generation == &aie2, NPU1)};
    contract_init(&survey.contract, c);
    case_walk(c, 0, c->op_count, visit, &survey);
    for (unsigned end = 0; c->dispatches > 1 && end < CASE_ENDS; end++)
        survey.traits |=
            TRAIT_IF(survey.waited_on[end] && oldest_token(&survey.contract, end), SPARE_TOKEN);
    /* Each of these says more than the trait that comes with it. */
    return survey.traits & ~(TRAIT_IF(survey.traits & TRAIT(WRITTEN_PUSH), RAW_BD) |
                             TRAIT_IF(survey.traits & TRAIT(SPARE_TOKEN), REDISPATCH));
}

const char *trait_name(enum case_trait trait)
{
#define TRAIT_NAME(id, name, description) name,
    static const char *const names[] = {TRAITS(TRAIT_NAME)};
    return names[trait];
}

const char *trait_description(enum case_trait trait)
{
#define TRAIT_DESCRIPTION(id, name, description) description,
    static const char *const descriptions[] = {TRAITS(TRAIT_DESCRIPTION)};
    return descriptions[trait];
}
