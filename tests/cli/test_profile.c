/* --profile, --sweep and the timing model's settings, as a user meets them. */
#include "tests/support/command.h"
#include "tests/support/test.h"

#include <math.h>

#define HOST_BOUND "scenarios/profile/host.ini"

static double number_at(json_t *root, const char *path)
{
    assert_true(json_is_number(json_at(root, path)));
    return json_number_value(json_at(root, path));
}

static void assert_near(double value, double wanted, double share)
{
    if (fabs(value - wanted) > fabs(wanted) * share)
        fail_msg("%g is not within %g%% of %g", value, 100 * share, wanted);
}

static json_t *actor_in(json_t *report, const char *name)
{
    size_t i;
    json_t *actor;
    json_array_foreach (json_at(report, "profile.actors"), i, actor)
        if (strcmp(json_text_at(actor, "actor"), name) == 0)
            return actor;
    fail_msg("the profile has no %s", name);
    return NULL;
}

/* Eight shims of npu2 each read 1 MiB, from offsets `apart` bytes from each other. */
static void put_readers(const char *fields, unsigned apart)
{
    g_autoptr(GString) text = g_string_new("[sequence]\n");
    for (unsigned col = 0; col < 8; col++)
        g_string_append_printf(text,
                               "configure t%u shim %u,0 MM2S 0 offset=%u length=262144 %s token\n"
                               "start t%u\n",
                               col, col, col * apart, fields, col);
    for (unsigned col = 0; col < 8; col++)
        g_string_append_printf(text, "await t%u\n[shim %u,0 MM2S 0]\nblock = 1024\n[sequence]\n",
                               col, col);
    put_file("readers.ini", text->str);
}

SCRATCH_TEST(the_profile_names_what_a_design_was_built_to_be_bound_by)
{
    static const char *const cases[][3] = {
        {"scenarios/profile/kernel.ini", "kernel", "bound by kernel filter ("},
        {HOST_BOUND, "host", "bound by host reads of @tiles: rows of 64 bytes"},
        {"scenarios/profile/controller.ini", "controller", "bound by the controller: waking"},
        {"scenarios/profile/controller.ini --set timing.patch=9000", "controller",
         "the controller: issuing instructions ("},
        {"scenarios/profile/controller.ini --set timing.read_latency=1e5", "host",
         "the latency of each task ("},
        {"scenarios/profile/filter.mlir --set kernels.default=9000", "kernel",
         "filter, whose cost is a default"},
        {"scenarios/add-one/design.mlir --set timing.core_op=50", "kernel",
         "bound by the cores' own code"},
        {"scenarios/too-slow.ini", "far-end", "bound by the far end of shim 0,0 S2MM 0"},
        {"readers.ini", "host", "share host memory's bandwidth, cut by 64-byte bursts"},
        {"on-chip.ini", "stream", "bound by the stream of mem 0,1 MM2S 0"},
    };
    put_readers("axcache=0", 0);
    put_file("on-chip.ini",
             "[setup]\nflow mem 0,1 MM2S 0 -> mem 1,1 S2MM 0\n"
             "bd mem 1,1 0 address=0x20000 length=65536 next=0\npush mem 1,1 S2MM 0 bd=0\n"
             "[sequence]\nbd mem 0,1 0 address=0x20000 length=65536\n"
             "push mem 0,1 MM2S 0 bd=0 repeat=3\npoll mem 0,1 MM2S 0 idle\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(ran) text = run_shell("aiesim %s --profile", cases[i][0]);
        if (!strstr(text.out, cases[i][2]))
            fail_msg("%s should say \"%s\":\n%s%s", cases[i][0], cases[i][2], text.out, text.err);
        g_auto(ran) run = run_shell("aiesim %s --profile --json", cases[i][0]);
        assert_string_equal(json_text_at(run.json, "profile.bound"), cases[i][1]);
        assert_true(number_at(run.json, "profile.share") > 0.8);
    }
}

SCRATCH_TEST(every_profile_accounts_for_all_of_the_time)
{
    g_auto(ran) listing = run_shell("find scenarios/ -name '*.ini'");
    g_auto(GStrv) paths = g_strsplit(g_strchomp(listing.out), "\n", 0);
    unsigned profiled = 0;
    for (char **path = paths; *path; path++) {
        g_auto(ran) run = run_shell("aiesim %s --profile --nominal --json", *path);
        if (!json_is_string(json_at(run.json, "profile.bound")))
            continue;
        profiled++;
        size_t i;
        json_t *item;
        double cycles = 0;
        json_array_foreach (json_at(run.json, "profile.critical_path"), i, item)
            cycles += number_at(item, "cycles");
        const char *first = json_at(run.json, "list") ? "list.0.cycles" : "cycles";
        assert_true(fabs(cycles - number_at(run.json, first)) <= 1);
        json_array_foreach (json_at(run.json, "profile.actors"), i, item)
            assert_near(number_at(item, "busy") + number_at(item, "starved") +
                            number_at(item, "pushed_back") + number_at(item, "waiting") +
                            number_at(item, "idle"),
                        1, 1e-6);
    }
    assert_true(profiled >= 10);
}

SCRATCH_TEST(shares_rates_and_high_water_marks_follow_the_bottleneck)
{
    g_auto(ran) kernel = run_shell("aiesim scenarios/profile/kernel.ini --profile --json");
    assert_true(number_at(actor_in(kernel.json, "core 0,2"), "busy") > 0.95);
    assert_true(number_at(actor_in(kernel.json, "shim 0,0 MM2S 0"), "pushed_back") > 0.5);
    assert_int_equal(json_array_size(json_at(kernel.json, "profile.default_kernels")), 0);
    assert_near(number_at(kernel.json, "profile.host_reads.gb_per_s"),
                1048576 / number_at(kernel.json, "array_us") / 1000, 1e-3);

    g_auto(ran) host = run_shell("aiesim scenarios/profile/filter.mlir --profile --json");
    assert_true(number_at(actor_in(host.json, "core 0,2"), "starved") > 0.5);
    assert_string_equal(json_text_at(host.json, "profile.default_kernels.0"), "filter");

    g_auto(ran) burst =
        run_shell("aiesim scenarios/silicon/b02-burst-with-polls.ini --profile --json");
    assert_true(number_at(actor_in(burst.json, "shim 0,0 MM2S 0"), "most_queued") == 4);
    assert_true(number_at(burst.json, "profile.most_bds.shim 0,0") == 6);

    g_auto(ran) hung = run_shell("aiesim scenarios/iron-hang/design.mlir --profile");
    assert_int_equal(hung.status, 1);
    assert_non_null(strstr(hung.out, "no profile"));
}

SCRATCH_TEST(a_fifo_that_crowds_host_memory_is_named_with_the_one_on_the_path)
{
    put_file("two.ini", "[design]\ndevice = npu1\n[timing]\nhost_runs = 1\n[sequence]\n"
                        "configure a shim 0,0 MM2S 0 length=65536 d0_wrap=16 d1_step=512 token\n"
                        "configure b shim 1,0 MM2S 0 length=32768 d0_wrap=8 d1_step=512 token\n"
                        "start a\nstart b\nawait a\nawait b\n");
    g_auto(ran) run = run_shell("aiesim two.ini --profile --json");
    assert_string_equal(json_text_at(run.json, "profile.message"),
                        "bound by host reads of shim 0,0 MM2S 0: rows of 64 bytes, together with "
                        "shim 1,0 MM2S 0 (rows of 32 bytes)");
}

SCRATCH_TEST(fifos_that_differ_only_in_last_numbers_share_a_line)
{
    static const char *const cases[][2] = {{"io_1_12", "of @io_*: rows"},
                                           {"ox_1", "of @io_0: rows"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(ran) run = run_shell("sed 's/@tiles/@io_0/; s/@filtered/@%s/' "
                                    "scenarios/profile/filter.mlir | aiesim - --profile",
                                    cases[i][0]);
        assert_non_null(strstr(run.out, cases[i][1]));
    }
}

SCRATCH_TEST(the_next_limit_is_what_a_run_with_the_bound_lifted_gives)
{
    g_auto(ran) run = run_shell("aiesim scenarios/profile/kernel.ini --profile --json");
    g_auto(ran) lifted =
        run_shell("aiesim scenarios/profile/kernel.ini --profile --json --set kernels.filter=1");
    assert_true(number_at(run.json, "profile.next.cycles") == number_at(lifted.json, "cycles"));
    assert_string_equal(json_text_at(run.json, "profile.next.bound"), "host");
    static const char *const bound[] = {
        HOST_BOUND, "scenarios/profile/controller.ini",
        "scenarios/profile/controller.ini --set timing.patch=9000",
        "scenarios/profile/controller.ini --set timing.read_latency=1e5",
        "scenarios/add-one/design.mlir --set timing.core_op=50"};
    for (size_t i = 0; i < G_N_ELEMENTS(bound); i++) {
        g_auto(ran) each = run_shell("aiesim %s --profile --json", bound[i]);
        assert_true(number_at(each.json, "profile.next.gain") > 1.5);
    }
}

SCRATCH_TEST(like_rows_fold_and_their_name_sets_depths)
{
    CHECK_EXAMPLES(
        {"sed -E 's/@a([01])/@a_\\1/g' scenarios/gemm/design.mlir >d.mlir; aiesim d.mlir --profile",
         0, "  core 0,2 and 1 more "},
        {"aiesim d.mlir --profile | grep -c ' and 1 more .*@a_[*]$'", 0, "2\n"},
        {"aiesim d.mlir --profile --set 'depths.@a_*=1' >all; "
         "aiesim d.mlir --profile --set depths.a_0=1 --set depths.a_1=1 | cmp - all && "
         "! aiesim d.mlir --profile | cmp -s - all",
         0, ""},
        {"aiesim d.mlir --set 'depths.x_*=1'", 2, "no such objectFIFO"});
}

SCRATCH_TEST(the_state_has_status_words_and_locks)
{
    /* The drain runs BD 1 and is starved; the words are made of the bits that aie-rt gives. */
    CHECK_EXAMPLES({"aiesim scenarios/iron-hang/design.mlir --state", 1,
                    "0x0001D220  shim 0,0 S2MM 0   0x01080012  running BD 1, waits for its stream"},
                   {"aiesim scenarios/add-one/design.mlir --state --json", 0,
                    "\"register\": \"core 0,2 lock 0\""},
                   {"aiesim scenarios/queue-overflow.ini --state --nominal "
                    "--set run.host_slowdown=50 | grep ^..0x",
                    0, "queue overflow"});
}

SCRATCH_TEST(a_design_that_bytes_steer_is_profiled_with_them)
{
    put_file("header.ini",
             "[setup]\nflow mem 0,1 MM2S 0 -> shim 0,0 S2MM 0 packet=5\n"
             "write 0x100000 5\nbd mem 0,1 0 address=0x20000 length=65537\n"
             "push mem 0,1 MM2S 0 bd=0\n[sequence]\n"
             "configure drain shim 0,0 S2MM 0 length=65536 token\nstart drain\nawait drain\n");
    g_auto(ran) run = run_shell("aiesim header.ini --profile --json");
    assert_string_equal(json_text_at(run.json, "verdict"), "ok");
    assert_true(
        g_str_has_prefix(json_text_at(run.json, "profile.message"), "bound by host writes"));
}

SCRATCH_TEST(short_rows_share_a_dram_channel_only_when_they_start_alike)
{
    static const struct {
        const char *fields;
        unsigned apart;
        double rate;
    } cases[] = {
        {"d0_wrap=64 d1_step=1024", 4096, 15},
        {"d0_wrap=128 d1_step=1024", 4096, 30},
        {"d0_wrap=64 d1_step=1024", 256, 57},
        {"d0_wrap=64 d1_step=1088", 4096, 57},
        {"burst=0", 4096, 48},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_readers(cases[i].fields, cases[i].apart);
        g_auto(ran) run = run_shell("aiesim readers.ini --profile --nominal --json");
        assert_near(number_at(run.json, "profile.host_reads.gb_per_s"), cases[i].rate, 0.07);
    }
}

SCRATCH_TEST(a_power_mode_moves_the_defaults_but_not_what_is_given)
{
    put_file("writes.ini",
             "[design]\ndevice = npu1\n[sequence]\nloop 1000\nlock shim 0,0 0 value=0\nend\n");
    g_auto(ran) run =
        run_shell("aiesim writes.ini --json --sweep timing.power_mode=performance,balanced");
    assert_near(number_at(run.json, "sweep.0.cycles"), 125000, 0.001);
    assert_near(number_at(run.json, "sweep.1.cycles"), 100500, 0.01);
    assert_near(number_at(run.json, "sweep.1.array_us"), 100500 / 1028.0, 0.01);
    assert_near(number_at(run.json, "sweep.1.host_us"),
                number_at(run.json, "sweep.1.array_us") + 155, 1e-6);
    g_auto(ran) given =
        run_shell("aiesim writes.ini --json --set timing.write=7 --set timing.clock_mhz=800");
    assert_near(number_at(given.json, "cycles"), 7000, 0);
}

SCRATCH_TEST(a_sweep_tells_slow_from_hung)
{
    g_auto(ran) run =
        run_shell("aiesim scenarios/iron-hang/design.mlir --json --sweep depths.rows=2,4,63 "
                  "--sweep kernels.subtract=100,5e8");
    static const char *const rows[][2] = {
        {"fault", "deadlock"}, {"fault", "deadlock"},   {"ok", NULL},
        {"ok", "watchdog"},    {"rejected", "compile"}, {"rejected", "compile"}};
    assert_int_equal(run.status, 1);
    assert_int_equal(json_array_size(json_at(run.json, "sweep")), G_N_ELEMENTS(rows));
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        json_t *row = json_array_get(json_at(run.json, "sweep"), i);
        assert_string_equal(json_text_at(row, "verdict"), rows[i][0]);
        assert_true(rows[i][1] ? g_str_has_prefix(json_text_at(row, "note"), rows[i][1])
                               : json_is_null(json_at(row, "note")));
    }
    assert_true(number_at(run.json, "sweep.3.array_us") > 2e6);
}

SCRATCH_TEST(a_sweep_is_a_table_or_csv)
{
    g_auto(ran) text = run_shell("aiesim " HOST_BOUND " --profile --sweep kernels.filter=600,5000");
    assert_int_equal(text.status, 0);
    assert_true(g_regex_match_simple(
        "^kernels.filter +verdict.*\n +600 +ok .*host reads.*\n +5000 +ok .*kernel filter\n$",
        text.out, 0, 0));
    g_auto(ran) csv =
        run_shell("aiesim scenarios/too-slow.ini --csv --sweep 'shim 0,0 S2MM 0.stall=0,2e9'");
    assert_true(
        g_regex_match_simple("^\"shim 0,0 S2MM 0.stall\",verdict,cycles,array_us,host_us,note\n"
                             "0,ok,\\d+,[\\d.]+,[\\d.]+,\n2e9,ok,.*,\"watchdog: .*\"\n$",
                             csv.out, 0, 0));
}

SCRATCH_TEST(a_bad_sweep_is_refused_before_anything_runs)
{
    static const char *const cases[][2] = {
        {"--sweep kernels.filter", "SECTION.KEY=A,B,C"},
        {"--sweep kernels.filter=1,,2", "has no value"},
        {"--sweep kernels.filter=1,soon", "not 'soon'"},
        {"--sweep timing.wirte=1", "did you mean 'write'"},
        {"--sweep timing.write=1 --sweep timing.write=2", "swept twice"},
        {"--sweep timing.write=$(seq -s, 65) --sweep timing.push=$(seq -s, 65)", "up to 4096"},
        {"--csv", "goes with --sweep"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(ran) run = run_shell("aiesim " HOST_BOUND " %s", cases[i][0]);
        if (run.status != 2 || *run.out || !strstr(run.err, cases[i][1]))
            fail_msg("%s gave %d: %s%s", cases[i][0], run.status, run.out, run.err);
    }
}
