/* Works out who can send to whom, following each packet id through the junctions. */
#include "sim/chip/steps.h"

#define ALL_IDS UINT32_MAX

struct reach_walk {
    struct machine *machine;
    const struct net *root;
};

static void note_sink(const struct reach_walk *from, struct tap *tap, uint32_t capacity,
                      bool by_packet)
{
    const struct actor *source = from->root->source;
    *(from->root->is_trace ? &tap->from_trace : &tap->from_data) = true;
    if (source && WANTED(from->machine, EV_ROUTE))
        machine_emit(from->machine,
                     &(struct event){.kind = EV_ROUTE,
                                     .actor = source->id,
                                     .other = tap->sink->id,
                                     .value = capacity,
                                     .flag = by_packet,
                                     .cycle = to_cycles(from->machine->controller.actor.time)});
}

static uint32_t ids_matching(const struct rule *rule)
{
    uint32_t ids = 0;
    for (unsigned id = 0; id <= HEADER_ID; id++)
        ids |= (uint32_t)(((id ^ rule->id) & rule->mask) == 0) << id;
    return ids;
}

static void walk(const struct reach_walk *from, struct net *net, uint32_t ids, uint32_t capacity)
{
    if (net->visited)
        return;
    net->visited = true;
    VEC_FOR (item, net->taps) {
        struct tap *tap = *item;
        if (tap->sink)
            note_sink(from, tap, capacity + tap->capacity, net->arbiter != NULL);
        if (!tap->junction)
            continue;
        uint32_t unmatched = ids;
        VEC_FOR (rule, tap->junction->rules) {
            uint32_t matched = unmatched & ids_matching(rule);
            unmatched &= ~matched;
            for (size_t i = 0; matched && i < rule->outlets.count; i++) {
                struct net *out = rule->outlets.items[i].net;
                out->arbiter->carries_data |=
                    from->root->source && from->root->source->kind != ACTOR_CONTROL_PORT;
                walk(from, out, matched, capacity + tap->capacity);
            }
        }
    }
    net->visited = false;
}

void reach_update(struct machine *machine)
{
    VEC_FOR (net, machine->nets)
        if ((*net)->arbiter)
            (*net)->arbiter->carries_data = false;
    VEC_FOR (net, machine->nets)
        if (!(*net)->arbiter)
            walk(&(struct reach_walk){machine, *net}, *net, ALL_IDS, 0);
}
