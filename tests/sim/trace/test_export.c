/* The Perfetto and VCD files: their form, what they hold, and names that are awkward in both. */
#include "load/listing.h"
#include "sim/observe/trace/export.h"
#include "tests/sim/trace/recorded.h"
#include "tests/support/test.h"

#include <glib/gstdio.h>
#include <jansson.h>
#include <stdlib.h>

#define AWKWARD "a \"größe\" \\ $end\t入力"

/* Twelve pushes on the channel with that name, of which some are dropped. */
static struct recorded *open_awkward(const char *name)
{
    struct recorded *recorded = recorded_open("scenarios/dropped-pushes/scenario.ini", 0);
    VEC_FOR (image, recorded->job.program.images) {
        VEC_FOR (channel, image->channels)
            if (g_strcmp0(channel->name, "a") == 0)
                channel->name = name;
        VEC_FOR (lock, image->locks)
            lock->name = name;
    }
    return recorded;
}

static char *exported(struct recorded *recorded, void (*write)(FILE *, const struct trace *))
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    write(out, &(struct trace){recorded->recording, &recorded->job.program, &recorded->job.findings,
                               listing_print});
    assert_int_equal(fclose(out), 0);
    recorded_free(recorded);
    return text;
}

static json_t *exported_json(struct recorded *recorded)
{
    g_autofree char *text = exported(recorded, trace_write_json);
    json_error_t error;
    json_t *trace = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    if (!trace)
        fail_msg("line %d: %s", error.line, error.text);
    return trace;
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static int64_t cycles_of(const json_t *event, const char *key)
{
    return (int64_t)(json_number_value(json_object_get(event, key)) * 1000 + 0.5);
}

static size_t count_events(const json_t *trace, const char *phase, const char *name)
{
    size_t index, count = 0;
    const json_t *event;
    json_array_foreach (json_object_get(trace, "traceEvents"), index, event) {
        const json_t *named = *phase == 'M' ? json_object_get(event, "args") : event;
        count += g_str_equal(text_of(event, "ph"), phase) && strstr(text_of(named, "name"), name);
    }
    return count;
}

static size_t slices_around(const json_t *events, const json_t *point)
{
    size_t index, count = 0;
    const json_t *slice;
    int64_t at = cycles_of(point, "ts");
    json_array_foreach (events, index, slice)
        count += g_str_equal(text_of(slice, "ph"), "X") &&
                 json_equal(json_object_get(slice, "tid"), json_object_get(point, "tid")) &&
                 cycles_of(slice, "ts") <= at &&
                 at < cycles_of(slice, "ts") + cycles_of(slice, "dur");
    return count;
}

TEST(json_follows_the_trace_event_format)
{
    json_t *trace = exported_json(recorded_open("scenarios/add-one/scenario.ini", 0));
    json_t *events = json_object_get(trace, "traceEvents"), *event;
    size_t index;
    json_array_foreach (events, index, event) {
        const char *phase, *name;
        int process, thread;
        double time;
        assert_int_equal(json_unpack(event, "{s:s,s:s,s:i,s:i,s:F}", "ph", &phase, "name", &name,
                                     "pid", &process, "tid", &thread, "ts", &time),
                         0);
        assert_non_null(strstr("MXCsfi", phase));
        /* Slices of one thread do not overlap, and each end of an arrow lies in one. */
        if (strstr("Xsf", phase))
            assert_int_equal(slices_around(events, event), 1);
    }
    assert_int_equal(count_events(trace, "M", "shim 0,0 MM2S 0 @in"), 1);
    assert_true(count_events(trace, "C", "shim 0,0 MM2S 0 queue") > 0);
    assert_true(count_events(trace, "X", "sync shim 0,0 S2MM 0") > 0);
    assert_true(count_events(trace, "s", "push") >= 2);
    assert_true(count_events(trace, "s", "token") >= 1);
    assert_int_equal(count_events(trace, "s", ""), count_events(trace, "f", ""));
    json_decref(trace);
}

TEST(json_keeps_names_as_text_and_marks_what_went_wrong)
{
    json_t *trace = exported_json(open_awkward(AWKWARD));
    assert_int_equal(count_events(trace, "M", "@" AWKWARD), 2);
    assert_true(count_events(trace, "C", "@" AWKWARD) > 0);
    assert_true(count_events(trace, "i", "dropped push") > 0);
    assert_true(count_events(trace, "i", "error: dropped-push") > 0);
    json_decref(trace);
    trace = exported_json(open_awkward("bad \xFF byte"));
    assert_int_equal(count_events(trace, "M", "@bad \uFFFD byte"), 2);
    json_decref(trace);
}

/* The file as GTKWave's own tools write it back. */
static char *through_gtkwave(const char *text)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *vcd = g_build_filename(folder, "run.vcd", NULL);
    g_autofree char *fst = g_build_filename(folder, "run.fst", NULL);
    assert_true(g_file_set_contents(vcd, text, -1, NULL));
    char *commands[][4] = {{"vcd2fst", vcd, fst, NULL}, {"fst2vcd", fst, NULL}};
    char *output = NULL;
    for (size_t step = 0; step < G_N_ELEMENTS(commands); step++) {
        int status;
        g_clear_pointer(&output, g_free);
        assert_true(g_spawn_sync(NULL, commands[step], NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                                 &output, NULL, &status, NULL));
        assert_int_equal(status, 0);
    }
    g_remove(vcd);
    g_remove(fst);
    g_remove(folder);
    return output;
}

/* The last value, with its type letter, of the first variable of that name in that scope. */
static char *final_value(const char *vcd, const char *scope, const char *variable)
{
    g_autofree char *pattern =
        g_strdup_printf("(?s)module %s.*?\\$var \\w+ \\d+ (\\S+) %s ", scope, variable);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, vcd, G_REGEX_RAW, 0);
    assert_true(g_strv_length(parts) >= 3);
    g_autofree char *ending = g_strdup_printf(" %s\n", parts[1]);
    const char *end = g_strrstr(vcd, ending), *start = end;
    assert_non_null(end);
    while (start[-1] != '\n')
        start--;
    return g_strndup(start, (size_t)(end - start));
}

static char *unescaped(const char *value)
{
    GString *text = g_string_new(NULL);
    for (const char *at = value + 1; *at; at++)
        if (*at != '\\') {
            g_string_append_c(text, *at);
        } else if (*++at == 'x') {
            g_string_append_c(
                text, (char)(g_ascii_xdigit_value(at[1]) * 16 + g_ascii_xdigit_value(at[2])));
            at += 2;
        } else if (g_ascii_isdigit(*at)) {
            g_string_append_c(text, (char)((at[0] - '0') * 64 + (at[1] - '0') * 8 + at[2] - '0'));
            at += 2;
        } else {
            g_string_append_c(text, *at == 't' ? '\t' : *at);
        }
    return g_string_free(text, false);
}

TEST(gtkwave_reads_the_vcd_and_its_names)
{
    struct recorded *recorded = open_awkward(AWKWARD);
    struct channel_state last = channel_at(
        recorded->recording, channel_actor((struct tile){0, 0}, MM2S, 0), recorded->recording->end);
    assert_true(last.dropped_count > 0);
    g_autofree char *written = exported(recorded, trace_write_vcd);
    g_autofree char *read = through_gtkwave(written);

    g_autofree char *name = final_value(read, "shim_0_0_MM2S_0", "name");
    g_autofree char *text = unescaped(name);
    assert_string_equal(text, AWKWARD);
    g_autofree char *dropped = final_value(read, "shim_0_0_MM2S_0", "dropped");
    assert_int_equal(strtol(dropped + 1, NULL, 2), last.dropped_count);
    g_autofree char *activity = final_value(read, "controller", "state");
    g_autofree char *doing = unescaped(activity);
    assert_string_equal(doing, "token wait");
}

TEST(vcd_time_only_rises)
{
    g_autofree char *text = exported(recorded_open("scenarios/relay.ini", 0), trace_write_vcd);
    long last = -1, stamps = 0;
    for (const char *at = text; (at = strstr(at + 1, "\n#")); stamps++) {
        long time = strtol(at + 2, NULL, 10);
        assert_true(time > last);
        last = time;
    }
    assert_true(stamps > 30);
}
