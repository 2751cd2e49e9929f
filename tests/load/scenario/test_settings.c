/* Scenario files and --set: what is read, and what is refused. */
#include "load/scenario/keys.h"
#include "tests/support/test.h"

struct reading {
    struct arena arena;
    struct findings findings;
    struct settings settings;
    struct source_file file;
    bool good;
};

static void read_text(struct reading *reading, const char *text)
{
    *reading = (struct reading){.settings = settings_defaults(), .file = {"dir/s.ini", text}};
    reading->findings.arena = &reading->arena;
    reading->good = settings_read(&reading->settings, &reading->file, &reading->findings);
}

static const struct finding *only_error(const struct reading *reading)
{
    g_assert(reading->findings.list.count == 1 && reading->findings.list.items);
    return reading->findings.list.items[0];
}

TEST(every_type_of_value_is_stored)
{
    struct reading reading;
    read_text(&reading, "[scenario]\nformat = 1\n"
                        "[design]\nmlir = a.mlir\ninsts = /b.bin\ndevice = npu1\n"
                        "[compile]\nallocator = safe\nenforce_queue_depth = no\n"
                        "[depths]\n@in = 3\n[kernels]\nConv = 2e3\n"
                        "[arg2]\ninit = iota -4 2\nexpect = fill 0.5\nsize = 64\nvalue = -9\n"
                        "[scratchpad]\n31 = -1\n"
                        "[run]\ndispatches = 3\njitter = 18446744073709551615\norder = 1,0\n"
                        "hold = core 0,2 at 5 until controller at 9\n"
                        "[timing]\npush = 12.5\n"
                        "[report]\nallow = deadlock@a.mlir:7\nallow = bd-reuse\n"
                        "[expect]\nverdict = race\nfindings = deadlock, bad-token\n"
                        "[shim 1,0 S2MM 1]\nrate = 0.5\nafter = shim 0,0 MM2S 0\n"
                        "[sequence]\nbd shim 0,0 1 length=4 ; four\n");
    assert_true(reading.good);
    const struct settings *settings = &reading.settings;
    assert_string_equal(settings->mlir.text, "dir/a.mlir");
    assert_string_equal(settings->insts.text, "/b.bin");
    assert_int_equal(settings->compile.allocator, ALLOCATOR_SAFE);
    assert_false(settings->compile.enforce_queue_depth);
    assert_string_equal(settings->depths.items[0].name, "in");
    assert_string_equal(settings->kernels.items[0].name, "Conv");
    assert_int_equal(settings->kernels.items[0].value, 2000);
    assert_int_equal(settings->args.count, 1);
    assert_int_equal(settings->args.items[0].init.whole_first, -4);
    assert_int_equal(settings->args.items[0].init.whole_step, 2);
    assert_true(settings->args.items[0].expect.first == 0.5);
    assert_string_equal(settings->compile.scalars.items[0].name, "arg2");
    assert_int_equal(settings->parameters.items->word, 31);
    assert_int_equal(settings->parameters.items->values.items[0], -1);
    assert_int_equal(settings->run.dispatches, 3);
    assert_int_equal(settings->run.jitter, UINT64_MAX);
    assert_int_equal(settings->holds.items[0].actor, core_actor((struct tile){0, 2}));
    assert_int_equal(settings->holds.items[0].other_step, 9);
    assert_true(settings->timing.items[0].value == 12.5);
    assert_int_equal(settings->allowed.count, 2);
    assert_int_equal(settings->allowed.items[0].line, 7);
    assert_int_equal(settings->expect.verdict - 1, VERDICT_RACE);
    assert_int_equal(settings->expect.findings,
                     KINDS_GIVEN | 1U << FINDING_DEADLOCK | 1U << FINDING_BAD_TOKEN);
    assert_int_equal(settings->far_ends.items[0].after, channel_actor((struct tile){0}, MM2S, 0));
    assert_int_equal(settings->far_ends.items[0].words, UINT64_MAX);
    assert_string_equal(settings->steps.items[0].text, "bd shim 0,0 1 length=4");
    assert_int_equal(settings->steps.items[0].origin->line, 38);
    arena_free(&reading.arena);
}

TEST(files_as_people_save_them_read_alike)
{
    g_autofree char *padding = g_strnfill(5000, ' ');
    g_autofree char *long_line = g_strdup_printf(
        "[run]\ndispatches =%s16\n;%s x = 1\n[design]\nmlir = é b.mlir\n", padding, padding);
    const char *const texts[] = {
        "[run]\ndispatches = 16\n[design]\nmlir = é b.mlir",
        "\xEF\xBB\xBF[run]\r\ndispatches = 16\r\n\r\n[design]\r\nmlir = é b.mlir\r\n",
        "[run]\rdispatches = 16\r[design]\rmlir = é b.mlir\r",
        "  [ run ]\n\tterse = on\n\t\tdispatches=16\n  [design]\n    mlir = é b.mlir  \n",
        "# one\n[RUN] ; two\nDispatches = 0x10 # three\n[Design]# 4\nMLIR = \"é b.mlir\" ; five\n",
        "[run]\ndispatches: '016'\n[design]\nmlir: 'é b.mlir'\n",
        "[run]\n\u00A0dispatches =\u00A016\u00A0; x\n[design]\nmlir = é b.mlir",
        long_line,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        struct reading reading;
        read_text(&reading, texts[i]);
        assert_true(reading.good);
        assert_int_equal(reading.settings.run.dispatches, 16);
        assert_string_equal(reading.settings.mlir.text, "dir/é b.mlir");
        arena_free(&reading.arena);
    }
}

TEST(comment_marks_inside_quotes_and_words_are_kept)
{
    struct reading reading;
    read_text(&reading, "[design]\nmlir = \"a ;b #c\" ; it's\ninsts = it's#1 ; it's\n"
                        "[arg0]\ninit = file 'x #y.npy'\n");
    assert_string_equal(reading.settings.mlir.text, "dir/a ;b #c");
    assert_string_equal(reading.settings.insts.text, "dir/it's#1");
    assert_string_equal(reading.settings.args.items[0].init.path, "dir/x #y.npy");
    arena_free(&reading.arena);
}

TEST(mistakes_are_refused_at_their_line)
{
    g_autofree char *name = g_strnfill(400, 'k');
    g_autofree char *long_key = g_strdup_printf("[kernels]\n%s = 1", name);
    const struct {
        const char *text, *message;
    } cases[] = {
        {"\n[desing]", "did you mean 'design'?"},
        {"\n[zzzzzzzz]", "the choices are scenario, design"},
        {"\n[shim 0,0 MM2S 2]", "not a channel"},
        {"\n[run", "between [ and ]"},
        {"\nmlir = a", "before any section"},
        {"[run]\ndispatchs = 2", "did you mean 'dispatches'?"},
        {"[run]\nallocator = safe", "it belongs in [compile]"},
        {"[timing]\nqqqq = 1", "[timing] has no key 'qqqq'"},
        {"[run]\nnominal", "expected KEY = VALUE"},
        {"[run]\nnominal = maybe", "true or false"},
        {"[run]\ndispatches =", "has no value"},
        {"[run]\ndispatches = 0", "from 1 to 100000"},
        {"[run]\ndispatches = 2.000", "whole number"},
        {"[run]\ndispatches = 2,400", "whole number"},
        {"[run]\nmax_steps = -1", "0 or more"},
        {"[run]\nmax_steps = 99999999999999999999", "whole number"},
        {"[run]\nhold = core 0,2 at 5", "until controller"},
        {"[run]\nhold = core 0,2 at -5 until controller at 1", "until controller"},
        {"[timing]\nstream_bytes = 0", "from 0.001"},
        {"[timing]\npush = -1", "from 0"},
        {"[timing]\npush = nan", "a number"},
        {"[timing]\npush = 1e300", "to 1000000000"},
        {"[compile]\nallocator = save", "did you mean 'safe'?"},
        {"[expect]\nfindings = dedlock", "did you mean 'deadlock'?"},
        {"[report]\nallow = deadlock@a.mlir:x", "KIND[@FILE:LINE]"},
        {"[report]\nallow = no-thing", "not a kind of finding"},
        {"[arg0]\ninit = fill", "fill N"},
        {"[arg0]\ninit = random 0.5", "random [SEED]"},
        {"[arg0]\ninit = iota one", "iota [FIRST"},
        {"[scratchpad]\n32 = 1", "0 to 31"},
        {"[scenario]\nformat = 2", "reads up to format 1"},
        {"[shim 0,0 MM2S 0]\nafter = core 0,2", "a channel"},
        {long_key, "a key may be at most"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct reading reading;
        read_text(&reading, cases[i].text);
        assert_false(reading.good);
        assert_contains(only_error(&reading)->message, cases[i].message);
        assert_int_equal(only_error(&reading)->origin->line, 2);
        arena_free(&reading.arena);
    }
}

TEST(a_key_is_given_once_in_a_file_and_overridden_by_set)
{
    struct reading reading;
    read_text(&reading, "[run]\nmax_steps = 1\n[design]\n[RUN]\nMax-Steps = 2\n");
    assert_contains(only_error(&reading)->message, "already given at line 2");
    assert_true(settings_assign(&reading.settings, "run.max_steps = 3", &reading.findings));
    assert_int_equal(reading.settings.run.max_steps, 3);
    assert_true(settings_assign(&reading.settings, "arg1.value=1", &reading.findings));
    assert_true(settings_assign(&reading.settings, "arg1.value=2", &reading.findings));
    assert_int_equal(reading.settings.compile.scalars.count, 1);
    assert_int_equal(reading.settings.compile.scalars.items[0].value, 2);
    assert_false(settings_assign(&reading.settings, "max_steps=3.5", &reading.findings));
    arena_free(&reading.arena);
}

TEST(a_reproducer_of_the_first_release_keeps_the_fuzzers_rules)
{
    const struct {
        const char *text;
        bool is_strict, ignores_loss;
    } cases[] = {
        {"; bd-reuse\n; Shrunk by aiesim fuzz from case 7 of seed 1.\n\n[run]\ndispatches = 1\n",
         true, true},
        {"; Found and shrunk by aiesim fuzz; see docs/fuzzing.md.\r\n[run]\r\nstrict = no\r\n",
         false, true},
        {"; My own scenario.\n[run]\ndispatches = 1\n", false, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct reading reading;
        read_text(&reading, cases[i].text);
        assert_true(reading.good);
        assert_int_equal(reading.settings.strict, cases[i].is_strict);
        assert_int_equal(reading.settings.run.ignores_loss, cases[i].ignores_loss);
        arena_free(&reading.arena);
    }
}

TEST(a_copy_is_independent)
{
    struct reading reading;
    read_text(&reading, "[arg0]\nsize = 4\n[depths]\nin = 2\n");
    struct settings copy = settings_copy(&reading.arena, &reading.settings);
    assert_true(settings_assign(&copy, "arg0.size=8", &reading.findings));
    assert_true(settings_assign(&copy, "depths.in=5", &reading.findings));
    assert_int_equal(reading.settings.args.items[0].size, 4);
    assert_int_equal(reading.settings.depths.count, 1);
    struct compile_options options = settings_compile_options(&reading.arena, &copy);
    assert_int_equal(options.fifo_depths.count, 1);
    assert_int_equal(options.fifo_depths.items[0].value, 5);
    arena_free(&reading.arena);
}

TEST(every_timing_default_is_within_its_range)
{
    size_t checked = 0;
    FOR_EACH_KEY (listed) {
        struct key key;
        if (listed->type != KEY_TIMING)
            continue;
        assert_true(key_find(SECTION_TIMING, listed->name, &key, NULL, NULL));
        FOR_EACH_GENERATION (generation) {
            struct timing timing = generation->timing->defaults;
            double value = *timing_value(&timing, key.offset);
            if (value < key.least || value > key.most)
                fail_msg("timing.%s cannot be set to its default", key.name);
        }
        checked++;
    }
    assert_int_equal(checked, sizeof(struct timing) / sizeof(double));
}
