/* A job's profile, for people and for programs. */
#include "driver/report/printer.h"

#include "driver/job/stages.h"
#include "sim/chip/core/core.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_LINES = 8 };
#define ALIKE_SHARE 0.1 /* an actor that is busier by more than this may be the limit */

#define SHARE_NAME(id, name) name,
static const char *const share_names[SHARE_COUNT] = {SHARES(SHARE_NAME)};

static const struct {
    const char *name, *words;
} bounds[BOUND_COUNT] = {
    [BOUND_KERNEL] = {"kernel", "computing"},
    [BOUND_HOST] = {"host", "host memory"},
    [BOUND_CONTROLLER] = {"controller", "the controller"},
    [BOUND_STREAM] = {"stream", "moving data on the chip"},
    [BOUND_FAR_END] = {"far-end", "waiting for far ends"},
};

struct traffic {
    const char *name;
    uint64_t bytes;
    double rate, peak; /* GB/s */
};

static double share_of_run(const struct job *job, uint64_t cycles)
{
    return (double)cycles / (double)MAX(job->profile.ended - job->profile.begun, 1);
}

static double rate_of(const struct job *job, uint64_t bytes)
{
    return share_of_run(job, bytes) * job->options.timing.clock_mhz / 1000;
}

static struct traffic traffic_of(const struct job *job, enum direction direction)
{
    const struct timing *timing = &job->options.timing;
    struct traffic traffic = {.name = direction == MM2S ? "reads" : "writes"};
    VEC_FOR (actor, job->profile.actors)
        if (actor_kind(actor->actor) == ACTOR_CHANNEL && actor_tile(actor->actor).row == 0 &&
            actor_direction(actor->actor) == direction)
            traffic.bytes += actor->bytes;
    traffic.rate = rate_of(job, traffic.bytes);
    traffic.peak = (direction == MM2S ? timing->host_read_bytes : timing->host_write_bytes) *
                   timing->clock_mhz / 1000;
    return traffic;
}

char *profile_verdict(const struct job *job)
{
    const struct path_line *culprit = job->profile.culprit;
    if (!culprit)
        return g_strdup(job->profile.complete ? "the dispatch takes no time"
                                              : "no profile: the dispatch did not run to its end");
    bool guessed = culprit->cause == CAUSE_KERNEL && culprit->detail != NO_KERNEL &&
                   cost_source(job, culprit->detail) == COST_GUESSED;
    const char *rivals = job->profile.rivals;
    return g_strdup_printf("bound by %s%s%s%s", culprit->text,
                           guessed ? ", whose cost is a default" : "",
                           *rivals ? ", together with " : "", rivals);
}

/* Of one kind, for one family of fifos, and about as busy. */
static bool are_alike(const struct job *job, const char *const *families, size_t a, size_t b)
{
    const struct actor_profile *first = &job->profile.actors.items[a],
                               *second = &job->profile.actors.items[b];
    const struct device *device = job->program.device;
    enum actor_kind kind = actor_kind(first->actor);
    if (kind != actor_kind(second->actor) ||
        fabs(share_of_run(job, first->cycles[SHARE_BUSY]) -
             share_of_run(job, second->cycles[SHARE_BUSY])) > ALIKE_SHARE)
        return false;
    return kind == ACTOR_CORE ||
           (kind == ACTOR_CHANNEL &&
            actor_direction(first->actor) == actor_direction(second->actor) &&
            device_tile_kind(device, actor_tile(first->actor).row) ==
                device_tile_kind(device, actor_tile(second->actor).row) &&
            (first->name || second->name ? strcmp(families[a], families[b]) == 0 : true));
}

/* One row, with the mean of the actor and of the later ones that are like it. */
static void paint_row(struct report_printer *printer, const struct job *job,
                      const char *const *families, size_t first, bool *is_shown)
{
    const struct actor_profile *actors = job->profile.actors.items;
    struct actor_profile sum = actors[first];
    unsigned count = 1;
    bool has_one_name = true;
    for (size_t i = first + 1; i < job->profile.actors.count; i++) {
        if (is_shown[i] || !are_alike(job, families, first, i))
            continue;
        is_shown[i] = true;
        count++;
        for (enum share share = 0; share < SHARE_COUNT; share++)
            sum.cycles[share] += actors[i].cycles[share];
        sum.bytes += actors[i].bytes;
        sum.most_queued = MAX(sum.most_queued, actors[i].most_queued);
        has_one_name &= g_strcmp0(sum.name, actors[i].name) == 0;
    }
    g_autoptr(GString) label = g_string_new(actor_text(job->program.device, sum.actor).text);
    if (count > 1)
        g_string_append_printf(label, " and %u more", count - 1);
    paint(printer, NULL, "  %-28s", label->str);
    for (enum share share = 0; share < SHARE_COUNT; share++)
        paint(printer, NULL, " %6.1f%%", 100 * share_of_run(job, sum.cycles[share]) / count);
    if (actor_kind(sum.actor) == ACTOR_CHANNEL)
        paint(printer, NULL, " %6.2f %5u", rate_of(job, sum.bytes) / count, sum.most_queued);
    if (sum.name)
        paint(printer, NULL, "  @%s", has_one_name ? sum.name : families[first] + 1);
    paint(printer, NULL, "\n");
}

static void paint_actors(struct report_printer *printer, const struct job *job)
{
    static const enum actor_kind order[] = {ACTOR_CONTROLLER, ACTOR_CORE, ACTOR_CHANNEL,
                                            ACTOR_CONTROL_PORT, ACTOR_FAR_END};
    const struct profile *profile = &job->profile;
    size_t count = profile->actors.count;
    struct arena arena = {0};
    const char **families = ARENA_ARRAY(&arena, const char *, count);
    bool *is_shown = ARENA_ARRAY(&arena, bool, count);
    for (size_t i = 0; i < count; i++)
        families[i] = profile_family(&arena, profile, &profile->actors.items[i]);
    paint(printer, NULL, "%-30s    busy starved  pushed waiting    idle   GB/s queue\n",
          "share of the time:");
    for (size_t kind = 0; kind < G_N_ELEMENTS(order); kind++)
        for (size_t i = 0; i < count; i++)
            if (!is_shown[i] && actor_kind(profile->actors.items[i].actor) == order[kind])
                paint_row(printer, job, families, i, is_shown);
    arena_free(&arena);
}

static void paint_bds(struct report_printer *printer, const struct profile *profile)
{
    const char *lead = "most BDs in use: ";
    for (enum tile_kind kind = 0; kind < TILE_KINDS; kind++) {
        unsigned fullest = 0, most = 0;
        for (unsigned tile = 0; tile < TILE_LIMIT; tile++)
            if (profile->most_bds[tile] > most &&
                device_tile_kind(profile->device, tile_at(tile).row) == kind)
                most = profile->most_bds[fullest = tile];
        if (!most)
            continue;
        paint(printer, NULL, "%s%u of %u on %s", lead, most,
              profile->device->generation->tiles[kind]->bds,
              tile_text(profile->device, tile_at(fullest)).text);
        lead = "; ";
    }
    if (*lead == ';')
        paint(printer, NULL, "\n");
}

static void paint_traffic(struct report_printer *printer, struct traffic traffic)
{
    paint(printer, NULL, "host %s: %" PRIu64 " bytes at %.2f GB/s, %.0f%% of the peak of %.1f\n",
          traffic.name, traffic.bytes, traffic.rate, 100 * traffic.rate / traffic.peak,
          traffic.peak);
}

static void paint_path(struct report_printer *printer, const struct job *job)
{
    const struct profile *profile = &job->profile;
    uint64_t rest = profile->ended - profile->begun;
    paint(printer, NULL, "critical path, %" PRIu64 " cycles:\n", rest);
    for (size_t i = 0; i < MIN(profile->lines.count, MOST_LINES); i++) {
        const struct path_line *line = &profile->lines.items[i];
        if (share_of_run(job, line->cycles) < 0.005)
            break;
        paint(printer, NULL, "  %5.1f%%  %s\n", 100 * share_of_run(job, line->cycles), line->text);
        rest -= line->cycles;
    }
    if (share_of_run(job, rest) >= 0.0005)
        paint(printer, NULL, "  %5.1f%%  the rest\n", 100 * share_of_run(job, rest));
}

static double gain_of(const struct job *job)
{
    return (double)*job->result.dispatch_cycles / (double)MAX(job->next_limit->cycles, 1);
}

void paint_profile(struct report_printer *printer, const struct job *job)
{
    const struct profile *profile = &job->profile;
    g_autofree char *verdict = profile_verdict(job);
    if (job->program.dispatches.count)
        paint(printer, NULL, "dispatch 1, the only one that is profiled: ");
    if (!profile->culprit) {
        paint(printer, NULL, "%s\n", verdict);
        return;
    }
    paint(printer, NULL, "%s (%s is %.0f%% of the critical path)\n", verdict,
          bounds[profile->bound].words, 100 * share_of_run(job, profile->bound_cycles));
    const struct next_limit *next = job->next_limit;
    if (next)
        paint(printer, NULL, "%s: %" PRIu64 " cycles, %.2f times as fast, bound by %s\n",
              next->change, next->cycles, gain_of(job), next->profile.culprit->text);
    if (job->options.timing.dispatch_us > job_array_us(job))
        paint(printer, NULL, "the host's %.0f us around each dispatch outweigh all of this\n",
              job->options.timing.dispatch_us);
    paint_path(printer, job);
    paint_kernels(printer, job);
    paint_actors(printer, job);
    paint_bds(printer, profile);
    paint_traffic(printer, traffic_of(job, MM2S));
    paint_traffic(printer, traffic_of(job, S2MM));
}

static json_t *next_json(const struct job *job)
{
    const struct next_limit *next = job->next_limit;
    return next ? json_pack("{so so sf ss so}", "change", json_text(next->change), "cycles",
                            json_count(next->cycles), "gain", gain_of(job), "bound",
                            bounds[next->profile.bound].name, "message",
                            json_text(next->profile.culprit->text))
                : json_null();
}

static json_t *shares_json(const struct job *job, const struct actor_profile *actor)
{
    json_t *item =
        json_pack("{so so sI sf si}", "actor", json_actor(job->program.device, actor->actor),
                  "name", json_text(actor->name), "bytes", (json_int_t)actor->bytes, "gb_per_s",
                  rate_of(job, actor->bytes), "most_queued", (int)actor->most_queued);
    for (enum share share = 0; share < SHARE_COUNT; share++)
        json_object_set_new(item, share_names[share],
                            json_real(share_of_run(job, actor->cycles[share])));
    return item;
}

static json_t *bds_json(const struct profile *profile)
{
    json_t *tiles = json_object();
    for (unsigned tile = 0; tile < TILE_LIMIT; tile++)
        if (profile->most_bds[tile])
            json_object_set_new(tiles, tile_text(profile->device, tile_at(tile)).text,
                                json_integer(profile->most_bds[tile]));
    return tiles;
}

static json_t *traffic_json(struct traffic traffic)
{
    return json_pack("{sI sf sf}", "bytes", (json_int_t)traffic.bytes, "gb_per_s", traffic.rate,
                     "peak_gb_per_s", traffic.peak);
}

static json_t *line_json(const struct job *job, const struct path_line *line)
{
    return json_pack("{ss so so sI sf}", "bound", bounds[line->bound].name, "subject",
                     json_text(line->subject), "message", json_text(line->text), "cycles",
                     (json_int_t)line->cycles, "share", share_of_run(job, line->cycles));
}

json_t *profile_json(const struct job *job)
{
    const struct profile *profile = &job->profile;
    g_autofree char *verdict = profile_verdict(job);
    if (!profile->culprit)
        return json_pack("{sn ss}", "bound", "message", verdict);
    json_t *defaults = json_array();
    VEC_FOR (kernel, job->program.kernels)
        if (cost_source(job, (size_t)(kernel - job->program.kernels.items)) == COST_GUESSED)
            json_array_append_new(defaults, json_text(*kernel));
    return json_pack("{ss so sf so so so so so so so so}", "bound", bounds[profile->bound].name,
                     "message", json_text(verdict), "share",
                     share_of_run(job, profile->bound_cycles), "next", next_json(job),
                     "critical_path", JSON_LIST(line, profile->lines, line_json(job, line)),
                     "default_kernels", defaults, "kernels", kernels_json(job), "host_reads",
                     traffic_json(traffic_of(job, MM2S)), "host_writes",
                     traffic_json(traffic_of(job, S2MM)), "most_bds", bds_json(profile), "actors",
                     JSON_LIST(actor, profile->actors, shares_json(job, actor)));
}
