/* Runs every example in scenarios/, and the replay of each race that they show. */
#include "model/finding.h"
#include "tests/support/command.h"
#include "tests/support/test.h"

static GStrv scenario_paths(void)
{
    g_auto(ran) listing = run_shell("find scenarios -name '*.ini' | sort");
    return g_strsplit(g_strchomp(listing.out), "\n", 0);
}

static bool shows(json_t *report, const char *kind)
{
    size_t i;
    json_t *finding;
    json_array_foreach (json_at(report, "findings"), i, finding)
        if (strcmp(json_text_at(finding, "kind"), kind) == 0)
            return true;
    return false;
}

TEST(every_scenario_ends_as_it_expects_and_every_kind_is_shown)
{
    g_auto(GStrv) paths = scenario_paths();
    bool seen[FINDING_KIND_COUNT] = {0};
    unsigned failures = 0;
    for (char **path = paths; *path; path++) {
        g_auto(ran) run = run_shell("aiesim %s --json", *path);
        if (run.status != 0 || !json_is_true(json_at(run.json, "expect.holds"))) {
            print_error("%s: %s\n", *path, run.out);
            failures++;
        }
        for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
            seen[kind] |= shows(run.json, finding_kind_name(kind));
    }
    assert_int_equal(failures, 0);
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if (!seen[kind])
            fail_msg("no scenario shows %s", finding_kind_name(kind));
}

TEST(the_replay_that_a_report_prints_shows_the_race)
{
    static const char *const races[][2] = {
        {"queue-overflow", "dropped-push"},
        {"host-race", "data-race"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(races); i++) {
        g_auto(ran) calm = run_shell("aiesim scenarios/%s.ini --nominal --json", races[i][0]);
        assert_string_equal(json_text_at(calm.json, "verdict"), "ok");
        g_auto(ran) replay = run_shell(
            "eval \"$(aiesim scenarios/%s.ini | sed -n 's/^  replay: //p' | head -1) --json\"",
            races[i][0]);
        assert_string_equal(json_text_at(replay.json, "verdict"), "fault");
        assert_true(shows(replay.json, races[i][1]));
    }
}

/* These files are as release 0.1.0 wrote or shipped them, and are never edited. */
#define STORED "tests/cli/format-1/"

TEST(files_of_format_1_keep_their_meaning)
{
    CHECK_EXAMPLES({"aiesim " STORED "relay.ini", 0, "[expect] holds"},
                   {"aiesim " STORED "await-out-of-order.ini --strict", 0, "[expect] holds"},
                   {"aiesim " STORED "reproducer.ini", 4, "race: 1 error;"},
                   {"aiesim " STORED "design.mlir --set compile.allocator=upstream", 1, "fault:"});

    g_auto(ran) stored = run_shell("xargs -n 1 <" STORED "keys.txt");
    g_auto(ran) current = run_shell("aiesim keys --json");
    g_auto(GStrv) keys = g_strsplit(g_strchomp(stored.out), "\n", 0);
    assert_true(g_strv_length(keys) > 1);
    for (char **key = keys; *key; key++) {
        g_auto(GStrv) parts = g_strsplit(*key, ".", 2);
        g_autofree char *listed =
            g_strdup_printf("\"section\": \"%s\", \"key\": \"%s\"", parts[0], parts[1]);
        if (!strstr(current.out, listed))
            fail_msg("%s is no longer a key", *key);
    }
}
