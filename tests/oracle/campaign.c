/* The loop over seeds, the shrinker, and a design in print. */
#include "tests/oracle/campaign.h"

#include "load/listing.h"
#include "tests/oracle/plain.h"
#include "tests/support/npu.h"

#include <stdio.h>
#include <string.h>

enum { DESIGNS_PRINTED = 3 };

uint32_t error_kinds(const struct rig *rig)
{
    uint32_t kinds = 0;
    VEC_FOR (finding, rig->findings.list)
        if ((*finding)->severity == SEVERITY_ERROR)
            kinds |= KIND_BIT((*finding)->kind);
    return kinds | (kinds & KIND_BIT(FINDING_BAD_TOKEN) ? KIND_BIT(FINDING_DEADLOCK) : 0);
}

const char *kinds_text(struct rig *rig, uint32_t kinds)
{
    const char *text = kinds ? "" : " no error";
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if (kinds & KIND_BIT(kind))
            text = arena_printf(&rig->arena, "%s %s", text, finding_kind_name(kind));
    return text;
}

bool races_replay(struct rig *rig)
{
    VEC_FOR (finding, rig->findings.list)
        if ((*finding)->severity == SEVERITY_ERROR && !rig_replays(rig, *finding))
            return false;
    return true;
}

bool reports_a_swap(const struct rig *rig, enum severity severity)
{
    VEC_FOR (finding, rig->findings.list)
        if ((*finding)->severity == severity && strstr((*finding)->message, "land where"))
            return true;
    return false;
}

static bool sets_a_switch(const struct insn *insn)
{
    enum reg_kind kind = reg_at(REAL_NPU, insn->address).kind;
    return insn->op == OP_WRITE && kind >= REG_MASTER && kind <= REG_DEMUX;
}

static void print_insns(const char *title, const struct insn_list *list)
{
    g_autoptr(GString) text = g_string_new(NULL);
    VEC_FOR (insn, *list) {
        if (sets_a_switch(insn))
            continue;
        g_string_append_printf(text, "%5u  ", insn->origin->line);
        listing_print(text, REAL_NPU, insn);
        g_string_append_c(text, '\n');
    }
    printf("%s:\n%s", title, text->str);
}

static void print_fabric(const struct rig *rig)
{
    g_autofree struct plain *plain = g_new(struct plain, 1);
    struct plain_state state;
    plain_start(plain, rig, NULL, &state);
    for (unsigned i = 0; i < plain->junction_count; i++) {
        const struct plain_junction *junction = &plain->junctions[i];
        if (junction->sender != NO_ACTOR)
            printf("  %s", actor_text(REAL_NPU, junction->sender).text);
        else
            printf("  wire %u", junction->wire);
        for (const struct plain_route *route = junction->routes;
             route < junction->routes + junction->route_count; route++) {
            if (junction->packet)
                printf(" [id %u, arbiter %u]", route->id, route->arbiter);
            for (uint32_t rest = route->wires; rest; rest &= rest - 1) {
                const struct plain_wire *wire = &plain->wires[__builtin_ctz(rest)];
                printf(" -> wire %d (%u words%s) %s", __builtin_ctz(rest), wire->capacity,
                       wire->drops_header ? ", no header" : "",
                       wire->receiver == NO_ACTOR ? "" : actor_text(REAL_NPU, wire->receiver).text);
            }
        }
        putchar('\n');
    }
}

static void print_design(struct rig *rig)
{
    const struct timing *timing = &rig->options.timing;
    printf("%s, %u dispatches, %zu direct flows; words: switch %g, last %g, intake %g\n",
           rig->program.device->name, rig->options.dispatches, rig->image->flows.count,
           timing->switch_words, timing->last_switch_words, timing->intake_words);
    print_fabric(rig);
    VEC_FOR (script, rig->scripts) {
        static const char *const verbs[] = {"acquire", "release", "copy", "fill"};
        printf("  %s, %u turns:", actor_text(REAL_NPU, core_actor(script->tile)).text,
               script->turns);
        for (const struct script_op *op = script->ops; op < script->ops + script->count; op++)
            if (op->words)
                printf(" %s %u words %u to %u;", verbs[op->kind], op->words, op->from, op->to);
            else
                printf(" %s lock %u;", verbs[op->kind], op->lock);
        putchar('\n');
    }
    print_insns("configuration", &rig->image->config);
    print_insns("sequence", &rig->program.sequence);
    printf("%s\n", rig_report(rig));
}

static bool still_disagree(const struct campaign *campaign, struct rig *rig, uint64_t seed,
                           const char *complaint)
{
    struct ruling ruling = campaign->judge(rig, seed);
    return ruling.complaint && strcmp(ruling.complaint, complaint) == 0;
}

/* Drops every instruction that the complaint can do without. A patch goes with its BD. */
static void shrink(const struct campaign *campaign, struct rig *rig, uint64_t seed,
                   const char *complaint)
{
    struct insn_list *list = &rig->program.sequence;
    for (size_t end = list->count; end > 0;) {
        size_t count = list->items[end - 1].op == OP_PATCH ? 2 : 1;
        struct insn_list whole = *list;
        end -= count;
        list->items = arena_copy(&rig->arena, whole.items, whole.count * sizeof *whole.items);
        list->count -= count;
        memmove(list->items + end, list->items + end + count,
                (list->count - end) * sizeof *list->items);
        if (list->count && still_disagree(campaign, rig, seed, complaint))
            end = list->count;
        else
            *list = whole;
    }
}

static uint64_t from_environment(const char *name, uint64_t otherwise)
{
    const char *text = g_getenv(name);
    return text ? g_ascii_strtoull(text, NULL, 0) : otherwise;
}

void campaign_try(struct campaign *campaign, uint64_t seed)
{
    struct rig *rig = generate_design(seed, campaign->size);
    struct ruling ruling = campaign->judge(rig, seed);
    campaign->skipped += ruling.skipped;
    for (unsigned i = 0; campaign->tally_names[i]; i++)
        campaign->tallies[i] += ruling.tally >> i & 1;
    if (ruling.complaint)
        printf("seed %" G_GUINT64_FORMAT ": %s (%s)\n", seed, ruling.complaint, ruling.detail);
    if (ruling.complaint && campaign->disagreements++ < DESIGNS_PRINTED) {
        shrink(campaign, rig, seed, ruling.complaint);
        printf("shrunk (%s): ", campaign->judge(rig, seed).detail);
        print_design(rig);
    } else if (campaign->cases == 1) {
        print_design(rig);
    }
    fflush(stdout);
    rig_free(rig);
}

void campaign_run(struct campaign *campaign)
{
    uint64_t first = from_environment("ORACLE_SEED", 0);
    campaign->cases = (unsigned)from_environment("ORACLE_CASES", campaign->cases);
    for (uint64_t seed = first; seed - first - campaign->skipped < campaign->cases; seed++)
        campaign_try(campaign, seed);
    printf("%u designs, %u disagreements (%u more skipped)\n", campaign->cases,
           campaign->disagreements, campaign->skipped);
    for (unsigned i = 0; campaign->tally_names[i]; i++)
        printf("%8u %s\n", campaign->tallies[i], campaign->tally_names[i]);
}
