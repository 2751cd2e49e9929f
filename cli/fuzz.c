/* aiesim fuzz: random sequences through an allocator, judged by the simulator. */
#include "cli/commands.h"
#include "driver/report.h"
#include "fuzz/reproducer.h"
#include "fuzz/summary.h"

#include <inttypes.h>
#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_SECONDS = 10,
    DEFAULT_COMPILER_SECONDS = 10,
    HEAP_KEPT = 16 << 20,
    MOST_JOBS = 1024,
    MOST_SECONDS = 1000000000
};

/* As typed. */
struct fuzz_words {
    char *seed, *cases, *seconds, *finds, *jobs, *shard, *out, *allocator, *dialect, *compiler,
        *compiler_seconds;
};

struct fuzz_run {
    struct fuzz_campaign campaign;
    struct external_compiler external;
    const char *out;
    struct findings findings;
    bool progress_shown;
};

/* A signal handler has no other way to reach its campaign. */
static atomic_bool *volatile stop_flag;

static void stop_campaign(int number G_GNUC_UNUSED)
{
    *stop_flag = true;
}

static bool read_count(struct findings *findings, const char *option, const char *text,
                       uint64_t least, uint64_t most, uint64_t *count)
{
    return !text || g_ascii_string_to_unsigned(text, 10, least, most, count, NULL) ||
           refuse_input(findings, NULL,
                        "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
                        least, most, text);
}

static bool read_seconds(struct findings *findings, const char *option, const char *text,
                         double *seconds)
{
    char *rest = NULL;
    if (text)
        *seconds = g_ascii_strtod(text, &rest);
    return !text || (!*rest && *seconds > 0 && *seconds <= MOST_SECONDS) ||
           refuse_input(findings, NULL, "%s takes a number above 0, not '%s'", option, text);
}

static bool read_shard(struct findings *findings, const char *text, struct fuzz_campaign *campaign)
{
    g_auto(GStrv) parts = g_strsplit(text ? text : "0/1", "/", 2);
    uint64_t shard, shards;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, INT32_MAX, &shards, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 0, shards, &shard, NULL))
        return refuse_input(findings, NULL,
                            "--shard takes I/N, as in 3/8, with I at most N; not '%s'", text);
    /* Shard N is shard 0, so that counting from 0 and from 1 both cover the campaign. */
    campaign->shard = (unsigned)(shard % shards);
    campaign->shards = (unsigned)shards;
    return true;
}

static bool read_subject(struct fuzz_run *run, const struct fuzz_words *words)
{
    struct findings *findings = &run->findings;
    struct subject *subject = &run->campaign.subject;
    subject->allocator =
        g_strcmp0(words->allocator, "upstream") == 0 ? ALLOCATOR_UPSTREAM : ALLOCATOR_SAFE;
    if (words->allocator && subject->allocator == ALLOCATOR_SAFE &&
        strcmp(words->allocator, "safe") != 0)
        return refuse_input(findings, NULL, "--allocator takes upstream or safe, not '%s'",
                            words->allocator);
    if (words->dialect && strcmp(words->dialect, "2026-08") != 0 &&
        strcmp(words->dialect, "latest") != 0)
        return refuse_input(findings, NULL, "--dialect takes 2026-08 or latest, not '%s'",
                            words->dialect);
    run->campaign.barred = g_strcmp0(words->dialect, "2026-08") == 0 ? NEWER_THAN_AUGUST : 0;
    if (!words->compiler)
        return !words->compiler_seconds ||
               refuse_input(findings, NULL, "--compiler-seconds needs --compiler");
    if (words->allocator)
        return refuse_input(findings, NULL,
                            "--allocator and --compiler each choose what is tested; give one");
    double seconds = DEFAULT_COMPILER_SECONDS;
    run->campaign.barred |= NEEDS_OPTIONS;
    subject->external = &run->external;
    return read_seconds(findings, "--compiler-seconds", words->compiler_seconds, &seconds) &&
           external_open(&run->external, words->compiler, seconds, &run->campaign.stop, findings);
}

/* A find that cannot be saved should not come to light only after hours. */
static bool check_out(struct fuzz_run *run)
{
    g_autofree char *place = g_strdup(run->out);
    while (*place && !g_file_test(place, G_FILE_TEST_EXISTS) && strcmp(place, ".") != 0) {
        g_autofree char *child = place;
        place = g_path_get_dirname(child);
    }
    return (g_file_test(place, G_FILE_TEST_IS_DIR) && access(place, W_OK) == 0) ||
           refuse_input(&run->findings, NULL,
                        "finds cannot be written under '%s'; choose another --out", run->out);
}

static bool read_words(struct fuzz_run *run, const struct fuzz_words *words,
                       const struct request *request)
{
    struct findings *findings = &run->findings;
    struct fuzz_campaign *campaign = &run->campaign;
    uint64_t jobs = g_get_num_processors(), finds = 0;
    campaign->seed = 1;
    campaign->cases = INT64_MAX;
    campaign->seconds = words->cases ? 0 : DEFAULT_SECONDS;
    run->out = words->out ? words->out : "fuzz-finds";
    if (request->inputs.count)
        return refuse_input(findings, NULL, "fuzz makes its own inputs, and was given '%s'",
                            *request->inputs.items);
    if (!read_count(findings, "--seed", words->seed, 0, INT64_MAX, &campaign->seed) ||
        !read_count(findings, "--cases", words->cases, 1, INT64_MAX, &campaign->cases) ||
        !read_count(findings, "--finds", words->finds, 1, INT32_MAX, &finds) ||
        !read_count(findings, "--jobs", words->jobs, 1, MOST_JOBS, &jobs))
        return false;
    campaign->jobs = (unsigned)jobs;
    campaign->enough_finds = finds;
    return read_seconds(findings, "--seconds", words->seconds, &campaign->seconds) &&
           read_shard(findings, words->shard, campaign) && check_out(run) &&
           read_subject(run, words);
}

static void show_progress(const struct fuzz_campaign *campaign, uint64_t cases, void *context)
{
    if (campaign->elapsed < 1)
        return;
    ((struct fuzz_run *)context)->progress_shown = true;
    fprintf(stderr, "\r%" PRIu64 " cases, %.0f a second; %zu found (%.0f s)\033[K", cases,
            (double)cases / campaign->elapsed, count_reported(&campaign->finds), campaign->elapsed);
}

/* Finds are saved as they come, so that even a killed campaign leaves them. */
static void save_finds(struct fuzz_campaign *campaign, void *context)
{
    struct fuzz_run *run = context;
    VEC_FOR (item, campaign->finds) {
        const struct find *find = *item;
        struct arena arena = {0};
        struct findings findings = {.arena = &arena};
        if (find->is_new && !find->is_duplicate && !run->findings.list.count &&
            !write_reproducer(campaign, find, reproducer_path(&arena, run->out, find), &findings)) {
            refuse_input(&run->findings, NULL, "%s", findings.list.items[0]->message);
            campaign->stop = true;
        }
        arena_free(&arena);
    }
}

/* A campaign in which nothing was compiled has shown nothing. */
static void check_something_ran(struct fuzz_run *run)
{
    const struct fuzz_campaign *campaign = &run->campaign;
    if (!campaign->subject.external || !campaign->tally.cases ||
        campaign->tally.outcomes[OUTCOME_REFUSED] < campaign->tally.cases)
        return;
    struct finding *finding =
        findings_add(&run->findings, FINDING_COMPILE, SEVERITY_UNDECIDED, NULL,
                     "the compiler refused every case, so nothing was tested");
    finding_note(&run->findings, finding, NULL, "most often: %s",
                 campaign->refusals.items[0].message);
    finding->hint = "for mlir-aie of August 2026, add --dialect 2026-08";
}

/* Another compiler is killed at the first signal, and then its files are removed, which no further
 * signal may cut short. With our own there is nothing to clear up, so a second ends the process. */
static void stop_on_signals(struct fuzz_campaign *campaign)
{
    stop_flag = &campaign->stop;
    struct sigaction action = {.sa_handler = stop_campaign,
                               .sa_flags = SA_RESTART |
                                           (campaign->subject.external ? 0 : (int)SA_RESETHAND)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct sigaction hang_up; /* nohup's choice stands */
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

static const char *subject_version(struct fuzz_run *run)
{
    if (!run->campaign.subject.external)
        return "aiesim " AIESIM_VERSION;
    const char *version = external_version(run->findings.arena, &run->external);
    return version ? version : "unknown: the command did not answer --version";
}

static int fuzz(struct fuzz_run *run, const struct request *request)
{
    struct fuzz_campaign *campaign = &run->campaign;
    campaign->context = run;
    campaign->on_finds = save_finds;
    campaign->on_tick = isatty(STDERR_FILENO) ? show_progress : NULL;
    stop_on_signals(campaign);
    campaign->version = subject_version(run);
    /* Each case frees what the next needs, so handing it back to the kernel is wasted work. */
    mallopt(M_TRIM_THRESHOLD, HEAP_KEPT);
    mallopt(M_MMAP_THRESHOLD, HEAP_KEPT);
    campaign_run(campaign);
    if (run->progress_shown)
        fputs("\r\033[K", stderr);
    check_something_ran(run);
    enum verdict verdict = findings_verdict(&run->findings);
    verdict = verdict == VERDICT_OK && campaign->finds.count ? VERDICT_FAULT : verdict;
    if (request->json) {
        json_t *object = findings_json(&run->findings);
        json_object_set_new(object, "verdict", json_string(verdict_name(verdict)));
        summary_json(object, campaign, run->out);
        print_json(object);
    } else {
        summary_print(stdout, campaign, run->out);
        print_findings(stderr, &run->findings);
    }
    return (int)verdict;
}

int fuzz_command(int argc, char **argv)
{
    struct fuzz_words words = {0};
#define WORD(name, member, form, help)                                       \
    {                                                                        \
        name, 0, 0, G_OPTION_ARG_FILENAME, (void *)&words.member, help, form \
    }
    const GOptionEntry options[] = {
        WORD("seed", seed, "N", "fixes every case; 1 by default"),
        WORD("cases", cases, "N", "stop after this many cases, in all shards together"),
        WORD("seconds", seconds, "N", "stop after this long; 10 if --cases is not given either"),
        WORD("finds", finds, "N", "stop early once there are this many finds"),
        WORD("jobs", jobs, "N", "threads; by default one for each core. The results are the same"),
        WORD("shard", shard, "I/N", "run one of N shares of the cases; I counts from 0 or from 1"),
        WORD("out", out, "DIR", "where each find gets a folder; fuzz-finds by default"),
        WORD("allocator", allocator, "upstream|safe", "the allocator to test; safe by default"),
        WORD("compiler", compiler, "'COMMAND {mlir} {insts}'",
             "test this compiler instead; no shell is used"),
        WORD("compiler-seconds", compiler_seconds, "N", "its time for one case; 10 by default"),
        WORD("dialect", dialect, "2026-08|latest", "use only what mlir-aie of that month compiles"),
        {0},
    };
    const struct usage usage = {
        .command = "fuzz",
        .operands = "",
        .summary =
            "Compiles random runtime sequences, judges the instructions under every timing,\n"
            "and shrinks each failure to a folder that aiesim replays.",
        .epilogue =
            "Exit status: 0 with no finds, 1 with some, 2 for bad usage, and 3 if --compiler\n"
            "refused every case. Ctrl-C stops the campaign and keeps its finds.",
        .options = options,
    };
    struct arena arena = {0};
    struct fuzz_run run = {.findings = {.arena = &arena}};
    struct request request;
    int status = VERDICT_OK;
    if (!request_parse(&request, &usage, argc, argv, &run.findings) ||
        (!request.answered && !read_words(&run, &words, &request)))
        status = report_findings(&request, &run.findings);
    else if (!request.answered)
        status = fuzz(&run, &request);
    for (const GOptionEntry *option = options; option->long_name; option++)
        g_free(*(char **)option->arg_data);
    external_close(&run.external);
    campaign_free(&run.campaign);
    arena_free(&arena);
    return status;
}
