/* Designs in which two or three senders feed one reader in rounds. Sound ones are proved without
 * going through their orders, so each condition of that proof has a mistake here that breaks it. */
#include "tests/oracle/draft.h"
#include "tests/support/aie2_fields.h"

#define MEM TILE(0, 1)
#define DRAIN RECEIVER(TILE(0, 0), 0)
#define SIDE_DRAIN RECEIVER(TILE(0, 0), 1)
#define FULL tile_lock(MEM, 0)

enum { READER_BD = 8, DRAIN_BD = 8, SIDE_BD = 9, SIDE_ID = 11 };
enum gather_style { BY_HEADER, BY_CIRCUIT, IN_ORDER };

struct gather {
    struct draft *draft;
    enum gather_style style;
    unsigned senders, words;
    bool reads_alike, has_ring, has_side;
};

static actor_id sender(unsigned i)
{
    return SENDER(TILE(i, 0), 0);
}

/* With a ring, the last sender is a core tile's, and the sequence gives it a unit for each packet.
 */
static actor_id sender_of(const struct gather *gather, unsigned i)
{
    return gather->has_ring && i + 1 == gather->senders ? SENDER(TILE(0, 2), 0) : sender(i);
}

static struct rig_bd sender_bd(const struct gather *gather, unsigned i, unsigned round)
{
    return (struct rig_bd){.address =
                               gather->reads_alike ? 0 : (int32_t)((round * 3 + i) * gather->words),
                           .length = gather->words,
                           .packet = gather->style != BY_CIRCUIT,
                           .packet_id = i,
                           .out_of_order_id = slips(gather->draft, 16) ? 0 : i};
}

static void wire_senders(const struct gather *gather)
{
    struct draft *draft = gather->draft;
    for (unsigned i = 0; i < gather->senders; i++) {
        bool is_circuit = gather->style == BY_CIRCUIT;
        rig_route(draft->rig, sender_of(gather, i),
                  gather->style == IN_ORDER ? DRAIN : RECEIVER(MEM, is_circuit ? 2 * i : 0),
                  ROUTE(.direct = is_circuit, .packet = !is_circuit, .packet_id = i,
                        .keeps_header = gather->style == BY_HEADER));
        if (gather->style != IN_ORDER)
            rig_bd(draft->rig, MEM, i,
                   BD(.address = (int32_t)(i * gather->words), .length = gather->words,
                      .release = {slips(draft, 16) ? 2 : 1, FULL}));
    }
    if (!gather->has_ring)
        return;
    struct rig_bd ring = sender_bd(gather, gather->senders - 1, 0);
    ring.chains = true;
    ring.acquire = (struct rig_lock_use){1, tile_lock(TILE(0, 2), 0)};
    rig_fill(draft->rig, TILE(0, 2), (uint32_t)ring.address, gather->words, 1);
    rig_task(draft->rig, SENDER(TILE(0, 2), 0), 0, &ring, 0);
}

static void start_receivers(const struct gather *gather, unsigned rounds)
{
    struct rig *rig = gather->draft->rig;
    if (gather->style == BY_HEADER)
        rig_push(rig, RECEIVER(MEM, 0), 0, rounds * gather->senders - slips(gather->draft, 16), 0);
    for (unsigned i = 0; gather->style == BY_CIRCUIT && i < gather->senders; i++)
        rig_push(rig, RECEIVER(MEM, 2 * i), i, rounds, 0);
}

static void start_senders(const struct gather *gather, unsigned round)
{
    struct rig *rig = gather->draft->rig;
    for (unsigned i = 0; i < gather->senders; i++) {
        struct rig_bd bd = sender_bd(gather, i, round);
        if (sender_of(gather, i) == sender(i))
            rig_task(rig, sender(i), 0, &bd, 0);
        else
            rig_set_lock(rig, tile_lock(TILE(0, 2), 0), 1);
    }
}

static void run_round(const struct gather *gather, unsigned round, bool starts_receivers)
{
    struct draft *draft = gather->draft;
    uint32_t words = gather->senders * gather->words;
    bool is_side_early = one_in(draft, 2);
    const struct rig_bd *side = BD(.arg = 1, .address = 64, .length = 4);
    if (gather->has_side && is_side_early)
        rig_task(draft->rig, SIDE_DRAIN, SIDE_BD, side, QUEUE_TOKEN);
    if (gather->has_side)
        rig_task(draft->rig, SENDER(TILE(0, 0), 1), 1,
                 BD(.length = 4, .packet = true, .packet_id = SIDE_ID), 0);
    if (starts_receivers)
        start_receivers(gather, 1);
    start_senders(gather, round);
    rig_task(draft->rig, DRAIN, DRAIN_BD + 2 * round,
             BD(.arg = 1, .address = (int32_t)(round * words), .length = words), QUEUE_TOKEN);
    if (round + 1 < draft->rounds && slips(draft, 4))
        draft->phases++;
    else
        for (draft->phases++; draft->phases; draft->phases--)
            rig_sync(draft->rig, DRAIN);
    if (gather->has_side && !is_side_early)
        rig_task(draft->rig, SIDE_DRAIN, SIDE_BD, side, QUEUE_TOKEN);
    if (gather->has_side)
        rig_sync(draft->rig, SIDE_DRAIN);
}

void draft_gather(struct draft *draft)
{
    struct rig *rig = draft->rig;
    struct gather gather = {.draft = draft};
    gather.style = one_in(draft, 2) ? BY_HEADER : pick(draft, BY_CIRCUIT, IN_ORDER);
    gather.senders = 2 + one_in(draft, 4);
    gather.words = pick(draft, 1, 2);
    gather.reads_alike = one_in(draft, 2);
    gather.has_ring = one_in(draft, 4);
    gather.has_side = gather.style != BY_CIRCUIT && one_in(draft, 3);
    draft->rounds = pick(draft, 1, 2);
    rig->options.timing.switch_words = rig->options.timing.last_switch_words = 2;
    wire_senders(&gather);
    if (gather.has_side) /* through the same arbiter of the shim's switch */
        rig_route(rig, SENDER(TILE(0, 0), 1), SIDE_DRAIN,
                  ROUTE(.packet = true, .packet_id = SIDE_ID));
    if (gather.style != IN_ORDER) {
        rig_route(rig, SENDER(MEM, 0), DRAIN, ROUTE(.direct = true));
        rig_task(rig, SENDER(MEM, 0), READER_BD,
                 BD(.length = gather.senders * gather.words, THEN(READER_BD),
                    .acquire = {(int)gather.senders - slips(draft, 8), FULL}),
                 0);
    }
    if (gather.style == BY_HEADER)
        rig_control(rig, RECEIVER(MEM, 0), CONTROL_OUT_OF_ORDER, 1);
    bool is_static = rig->options.dispatches == 1 && one_in(draft, 2);
    if (is_static)
        start_receivers(&gather, draft->rounds);
    rig_sequence(rig);
    for (unsigned round = 0; round < draft->rounds; round++)
        run_round(&gather, round, !is_static);
}
