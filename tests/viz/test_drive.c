/* Works the viewer with keys and mouse, and reads what it then shows. */
#include "model/rng.h"
#include "tests/support/test.h"
#include "tests/viz/stage.h"
#include "viz/commands.h"
#include "viz/loader.h"
#include "viz/panes/panes.h"
#include "viz/words.h"

#include <glib/gstdio.h>
#include <math.h>

#define PASSING "scenarios/add-one/scenario.ini"
#define BROADCAST "scenarios/broadcast-deadlock/scenario.ini"
#define DROPPED "scenarios/dropped-pushes/scenario.ini"
#define OVERWRITTEN "scenarios/overwritten-bds/scenario.ini"
#define RACE "scenarios/queue-overflow.ini"

static const int sizes[][2] = {{1024, 640}, {1280, 720}, {1920, 1080}};

TEST(each_kind_of_design_opens_on_what_matters)
{
    static const char *const cases[][3] = {
        {PASSING, "No error under any timing", "words"},
        {DROPPED, "push dropped", "overflow"},
        {OVERWRITTEN, "bd-reuse", "under MM2S"},
        {BROADCAST, "Culprit", "WHO WAITS FOR WHOM"},
        {"scenarios/arbiter-deadlock/scenario.ini", "Culprit", "arbiter"},
        {"scenarios/wrong-bank.ini", "invalid-bd", "BD out of reach"},
        {RACE, "Witness", "push dropped"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        for (size_t size = 1; size < G_N_ELEMENTS(sizes); size++) {
            struct stage *stage = stage_open(cases[index][0], sizes[size][0], sizes[size][1]);
            stage_find(stage, cases[index][1]);
            stage_find(stage, cases[index][2]);
            const struct view *view = &stage->view;
            assert_true(view->from <= (double)view->run->start);
            assert_true(view->from + view->span >= (double)view->recording->end);
            stage_close(stage);
        }
}

static void check_every_finding(const char *path, const int size[2])
{
    struct stage *stage = stage_open(path, size[0], size[1]);
    stage_check_layout(stage);
    for (size_t next = 0; next < MIN(stage->view.session->job->findings.list.count, 3); next++) {
        stage_type(stage, "n");
        stage_check_layout(stage);
    }
    stage_key(stage, SDLK_END, false);
    stage_check_layout(stage);
    stage_close(stage);
}

TEST(no_text_overlaps_in_any_example)
{
    g_autoptr(GDir) folder = g_dir_open("scenarios", 0, NULL);
    size_t checked = 0;
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(
            "scenarios", name, g_str_has_suffix(name, ".ini") ? NULL : "scenario.ini", NULL);
        g_autofree char *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, NULL) || strstr(text, "= rejected"))
            continue;
        for (size_t size = 0; size < G_N_ELEMENTS(sizes); size++)
            check_every_finding(path, sizes[size]);
        checked++;
    }
    assert_true(checked > 10);
}

TEST(following_waiters_leads_from_the_controller_to_the_symptom)
{
    struct stage *stage = stage_open(BROADCAST, 1920, 1080);
    const struct finding *finding = stage->view.finding;
    assert_int_equal(stage->view.actor, finding_actor(finding));
    assert_true(finding->chain.count > 3);
    stage_type(stage, "c");
    for (size_t link = 1; link < finding->chain.count; link++) {
        stage_key(stage, SDLK_RETURN, false);
        assert_int_equal(stage->view.actor, finding->chain.items[link].actor);
    }
    stage_click(stage, stage_find(stage, "controller  "));
    assert_int_equal(stage->view.actor, finding->chain.items[1].actor);
    stage_click(stage, stage_find(stage, "starved by"));
    assert_int_equal(stage->view.actor, finding->chain.items[2].actor);
    stage_click(stage, stage_find(stage, "Symptom"));
    assert_int_equal(stage->view.actor, finding_actor(finding));
    stage_close(stage);
}

TEST(the_culprit_is_the_line_that_the_command_blames)
{
    struct stage *stage = stage_open("scenarios/lock-starts-empty/scenario.ini", 1920, 1080);
    struct point culprit = stage_find(stage, "Culprit"), symptom = stage_find(stage, "Symptom");
    assert_true(stage_find(stage, "line 7: %room = aie.lock").y == culprit.y);
    assert_true(culprit.y < symptom.y);
    assert_true(stage_shows(stage, "SYMPTOM") && !stage_shows(stage, "CULPRIT"));
    stage_type(stage, "c");
    assert_int_not_equal(stage->view.origin->line, 7);
    stage_click(stage, culprit);
    assert_int_equal(stage->view.origin->line, 7);
    stage_close(stage);

    stage = stage_open(DROPPED, 1920, 1080);
    assert_true(stage_shows(stage, "CULPRIT") && !stage_shows(stage, "Symptom"));
    stage_close(stage);
}

TEST(one_key_switches_between_a_witness_and_the_nominal_run)
{
    struct stage *stage = stage_open(RACE, 1280, 720);
    assert_true(stage_shows(stage, "push dropped"));
    stage_type(stage, "r");
    stage_key(stage, SDLK_END, false);
    assert_false(stage_shows(stage, "push dropped"));
    stage_click(stage, stage_find(stage, "Witness"));
    assert_true(stage_shows(stage, "push dropped"));
    stage_close(stage);
    stage = stage_open("scenarios/await-out-of-order.ini", 1280, 720);
    assert_true(stage_shows(stage, "held"));
    stage_close(stage);
}

TEST(a_dropped_push_falls_when_time_passes_it)
{
    struct stage *stage = stage_open(DROPPED, 1280, 720);
    uint64_t dropped_at = stage->view.cursor;
    stage_key(stage, SDLK_LEFT, true);
    assert_false(stage_shows(stage, "push dropped"));
    stage_key(stage, SDLK_RIGHT, true);
    assert_int_equal(stage->view.cursor, dropped_at);
    assert_true(stage_shows(stage, "push dropped") && stage->view.fall == 0);
    assert_true(view_tick(&stage->view, 1));
    assert_false(view_tick(&stage->view, 1));
    stage_close(stage);
}

TEST(time_steps_by_instruction_and_event_and_plays)
{
    struct stage *stage = stage_open(PASSING, 1280, 720);
    struct view *view = &stage->view;
    const struct insn_list *sequence = &view->session->job->program.sequence;
    stage_key(stage, SDLK_HOME, false);
    for (size_t index = 0; index < sequence->count; index++, stage_type(stage, "]"))
        assert_ptr_equal(view_insn(view), &sequence->items[index]);
    for (size_t index = sequence->count; index--;) {
        stage_type(stage, "[");
        assert_ptr_equal(view_insn(view), &sequence->items[index]);
    }
    uint64_t start = view->cursor;
    stage_key(stage, SDLK_RIGHT, false);
    assert_true(view->cursor > start);
    stage_key(stage, SDLK_LEFT, false);
    assert_int_equal(view->cursor, start);

    stage_key(stage, SDLK_SPACE, false);
    view_tick(view, 1);
    uint64_t first_second = view->cursor - start;
    stage_type(stage, ">");
    view_tick(view, 1);
    assert_in_range(view->cursor - start, 3 * first_second, 3 * first_second + 3);
    view_tick(view, 100);
    assert_int_equal(view->cursor, view->recording->end);
    assert_false(view->playing);
    stage_close(stage);
}

TEST(the_timeline_zooms_pans_scrubs_and_measures)
{
    struct stage *stage = stage_open(PASSING, 1280, 720);
    struct view *view = &stage->view;
    struct point lane = {900, stage_find(stage, "shim 0,0 MM2S 0").y};
    struct point further = {1000, lane.y};
    stage_click(stage, lane);
    uint64_t clicked = view->cursor;
    assert_int_equal(view->actor, channel_actor((struct tile){0, 0}, MM2S, 0));

    double span = view->span;
    stage_wheel(stage, lane, 3);
    assert_true(view->span < span / 2);
    stage_click(stage, lane);
    assert_in_range(view->cursor, clicked - 1, clicked + 1);
    stage_drag(stage, lane, further, SDL_BUTTON_LEFT);
    stage_click(stage, further);
    assert_in_range(view->cursor, clicked - 1, clicked + 1);

    stage_drag(stage, further, lane, SDL_BUTTON_RIGHT);
    assert_in_range(view->mark, clicked - 1, clicked + 1);
    uint64_t measured = view->mark - view->cursor;
    stage_find(stage, duration_text(view, measured));
    stage_type(stage, "f");
    assert_true(fabs(view->span / (double)measured - 1) < 0.1);
    stage_type(stage, "mf");
    assert_true(view->span == span);
    stage_type(stage, "wwda");
    assert_true(view->span < span / 2);

    double ruler = stage_find(stage, " rows").y, bar = stage_find(stage, "Timeline").y;
    stage_drag(stage, (struct point){900, ruler}, (struct point){700, ruler}, SDL_BUTTON_LEFT);
    assert_true((double)view->cursor < view->from + view->span / 4);
    stage_drag(stage, (struct point){900, bar}, (struct point){1279, bar}, SDL_BUTTON_LEFT);
    assert_int_equal(view->cursor, view->recording->end);
    stage_close(stage);
}

static size_t pink_pixels(const struct stage *stage)
{
    const struct canvas *canvas = &stage->view.ui.canvas;
    size_t count = 0;
    for (int pixel = 0; pixel < canvas->width * canvas->height; pixel++)
        count += canvas->pixels[pixel] == INK_PINK;
    return count;
}

TEST(the_critical_path_is_marked_across_the_timeline_if_the_dispatch_ends)
{
    struct stage *stage = stage_open(PASSING, 1280, 720);
    assert_int_equal(pink_pixels(stage), 0);
    stage_click(stage, stage_find(stage, "Path"));
    stage_find(stage, "Critical path of");
    stage_check_layout(stage);
    assert_true(pink_pixels(stage) > 1800); /* three pixels deep, and as wide as the dispatch */
    stage_close(stage);
    stage = stage_open(BROADCAST, 1280, 720);
    stage_type(stage, "k");
    stage_find(stage, "no critical path");
    stage_close(stage);
}

TEST(rows_are_filtered_by_name_and_chosen_by_key)
{
    struct stage *stage = stage_open(BROADCAST, 1280, 720);
    size_t all = stage->view.rows.count;
    stage_type(stage, "/@OUTq");
    stage_find(stage, "No row");
    stage_key(stage, SDLK_BACKSPACE, false);
    stage_key(stage, SDLK_RETURN, false);
    assert_int_equal(stage->view.rows.count, 2);
    stage_key(stage, SDLK_DOWN, false);
    assert_string_equal(actor_name(&stage->view, stage->view.actor), "@out");
    stage_key(stage, SDLK_ESCAPE, false);
    assert_int_equal(stage->view.rows.count, all);
    assert_false(stage->view.quitting);
    stage_close(stage);
}

TEST(the_program_and_the_other_panes_lead_to_each_other)
{
    struct stage *stage = stage_open(PASSING, 1920, 1080);
    struct view *view = &stage->view;
    stage_click(stage, stage_find(stage, "aiex.dma_await_task"));
    assert_int_equal(view_insn(view)->op, OP_SYNC);
    assert_string_equal(actor_name(view, view->actor), "@out");
    stage_click(stage, stage_find(stage, "push"));
    assert_int_equal(view_insn(view)->op, OP_WRITE);
    assert_int_equal(view->origin->line, view_insn(view)->origin->line);
    stage_click(stage, stage_find(stage, "aie.objectfifo.acquire"));
    assert_int_equal(actor_kind(view->actor), ACTOR_CORE);
    assert_true(stage_shows(stage, "LOCKS"));
    stage_click(stage, stage_find(stage, "memref.store"));
    stage_find(stage, "Nothing in this run");
    stage_close(stage);
}

TEST(bds_are_chosen_by_key_or_by_their_task)
{
    struct stage *stage = stage_open(DROPPED, 1280, 720);
    struct channel_state channel =
        channel_at(stage->view.recording, stage->view.actor, stage->view.cursor);
    stage_click(stage, stage_find(stage, "push dropped"));
    assert_int_equal(stage->view.bd, channel.dropped->bd);
    stage_find(stage, "256 words");
    stage_type(stage, "bbB");
    assert_int_equal(stage->view.bd, channel.dropped->bd + 1);
    stage_close(stage);
}

TEST(the_help_lists_every_key_and_panes_can_be_resized)
{
    struct stage *stage = stage_open(BROADCAST, 1024, 640);
    stage_type(stage, "?");
    for (size_t index = 0; index < command_count; index++)
        stage_find(stage, commands[index].help);
    stage_key(stage, SDLK_ESCAPE, false);
    assert_false(stage_shows(stage, "Keys and mouse"));
    for (enum pane pane = PANE_DIAGNOSIS; pane <= PANE_TIMELINE; pane++) {
        stage_key(stage, SDLK_TAB, false);
        assert_int_equal(stage_shows(stage, "Queues"), pane == PANE_QUEUES);
        stage_check_layout(stage);
    }
    stage_click(stage, stage_find(stage, "Timeline"));
    struct point title = stage_find(stage, "Timeline");
    struct point divider = {title.x, title.y - PANE_HEADER / 2.0 - 3};
    stage_drag(stage, divider, (struct point){divider.x, divider.y - 50}, SDL_BUTTON_LEFT);
    assert_true(stage_find(stage, "Timeline").y < title.y - 40);
    stage_check_layout(stage);
    stage_close(stage);
}

TEST(the_python_behind_a_design_is_shown_in_its_place)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *text = NULL;
    g_autofree char *design = g_build_filename(folder, "aie.mlir", NULL);
    g_autofree char *script = g_build_filename(folder, "made.py", NULL);
    assert_true(g_file_get_contents("scenarios/iron-hang/design.mlir", &text, NULL, NULL));
    g_autoptr(GString) located = g_string_new(text);
    g_string_replace(located, "xbf16>>", "xbf16>> loc(\"made.py\":2:0)", 1);
    assert_true(g_file_set_contents(design, located->str, -1, NULL));
    assert_true(g_file_set_contents(script, "import aie\nrows = ObjectFifo()\n", -1, NULL));
    struct stage *stage = stage_open(design, 1280, 720);
    stage_find(stage, "made.py:2");
    stage_find(stage, "ObjectFifo");
    g_remove(script);
    stage_key(stage, SDLK_F5, false);
    stage_find(stage, "aie.mlir:8");
    assert_false(stage_shows(stage, "ObjectFifo"));
    stage_close(stage);
    g_remove(design);
    g_remove(folder);
}

TEST(a_reload_takes_a_good_input_and_survives_a_bad_one)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "a \"größe\".ini", NULL);
    const char *good = "[sequence]\nconfigure a shim 0,0 MM2S 0 arg=0 length=64 token\nstart a\n"
                       "await a\n";
    assert_true(g_file_set_contents(path, good, -1, NULL));
    struct stage *stage = stage_open(path, 1280, 720);
    uint64_t stamp = session_stamp(stage->view.session, &stage->request);
    stage_key(stage, SDLK_END, false);
    stage_key(stage, SDLK_F5, false);
    assert_int_equal(stage->view.cursor, stage->view.recording->end);

    assert_true(g_file_set_contents(path, "[sequence]\nfrobnicate \xFF\n", -1, NULL));
    assert_int_not_equal(session_stamp(stage->view.session, &stage->request), stamp);
    stage_key(stage, SDLK_F5, false);
    stage_find(stage, "refused");
    assert_true(g_file_set_contents(path, "[sequence]\nsync shim 0,0 S2MM 0\n", -1, NULL));
    stage_key(stage, SDLK_F5, false);
    stage_find(stage, "FAULT");
    assert_false(stage_shows(stage, "refused"));
    stage_close(stage);
    g_remove(path);
    g_remove(folder);
}

TEST(a_full_array_fits_and_a_hang_in_it_gets_the_room)
{
    for (size_t size = 0; size < G_N_ELEMENTS(sizes); size++) {
        struct stage *stage = stage_open_full_array(-1, sizes[size]);
        stage_check_layout(stage);
        stage_click(stage, stage_find(stage, "7,5"));
        assert_int_equal(stage->view.actor, core_actor((struct tile){7, 5}));
        stage_check_layout(stage);
        stage_close(stage);

        stage = stage_open_full_array(5, sizes[size]);
        assert_int_equal(stage->view.actor, channel_actor((struct tile){5, 0}, MM2S, 0));
        assert_false(stage_shows(stage, "7,5"));
        stage_check_layout(stage);
        stage_click(stage, stage_find(stage, "Whole array"));
        assert_true(stage_shows(stage, "7,5"));
        stage_check_layout(stage);
        stage_close(stage);
    }
}

static struct point anywhere(struct rng *rng)
{
    return (struct point){rng_below(rng, 1024), rng_below(rng, 640)};
}

static void act_at_random(struct stage *stage, struct rng *rng)
{
    const struct key_command *command = &commands[rng_below(rng, (uint32_t)command_count)];
    const char *key = command->keys[command->keys[1] ? rng_below(rng, 2) : 0];
    struct point at = anywhere(rng);
    switch (rng_below(rng, 6)) {
    case 0:
        stage_drag(stage, at, anywhere(rng),
                   rng_below(rng, 2) ? SDL_BUTTON_LEFT : SDL_BUTTON_RIGHT);
        break;
    case 1:
        stage_wheel(stage, at, (float)rng_below(rng, 41) - 20);
        break;
    case 2:
    case 3:
        stage_click(stage, at);
        break;
    default:
        command_press(&stage->view, key);
        view_tick(&stage->view, 0.5);
    }
}

TEST(random_use_keeps_the_view_on_the_run_and_the_text_apart)
{
    static const char *const paths[] = {BROADCAST, DROPPED, RACE, "scenarios/relay.ini"};
    struct rng rng = {3};
    for (size_t index = 0; index < G_N_ELEMENTS(paths); index++) {
        struct stage *stage = stage_open(paths[index], 1024, 640);
        struct view *view = &stage->view;
        for (int action = 0; action < 100; action++) {
            act_at_random(stage, &rng);
            assert_true(view->cursor <= view->recording->end);
            assert_true(view->from < (double)view->recording->end && view->from + view->span > 0);
            view->helping = false;
            view->ui.pointer.at = (struct point){-1, -1};
            stage_check_layout(stage);
        }
        stage_close(stage);
    }
}

static uint32_t pixel_at(const struct stage *stage, struct point at)
{
    const struct canvas *canvas = &stage->view.ui.canvas;
    return canvas->pixels[(int)at.y * canvas->width + (int)at.x];
}

TEST(the_dataflow_pane_maps_arguments_and_shows_each_fifos_fill)
{
    struct stage *stage = stage_open("scenarios/overwritten-results.ini", 1280, 720);
    stage_type(stage, "g");
    stage_find(stage, "written twice");
    stage_find(stage, "never touched");
    struct point title = stage_find(stage, "8,192 bytes");
    assert_int_not_equal(pixel_at(stage, (struct point){title.x, title.y + 30}),
                         pixel_at(stage, (struct point){title.x, title.y + 110}));
    stage_close(stage);

    stage = stage_open("scenarios/tiles/scenario.ini", 1024, 640);
    stage_type(stage, "g");
    stage_find(stage, "4 sent, 4 taken, 0 left");
    stage_check_layout(stage);
    uint64_t cursor = stage->view.cursor;
    struct point fifo = stage_find(stage, "@in to core");
    stage_click(stage, (struct point){fifo.x, fifo.y + 20});
    assert_true(stage->view.cursor < cursor);
    stage_type(stage, "g");
    assert_false(stage_shows(stage, "4 sent"));
    stage_close(stage);
}

TEST(a_core_that_runs_machine_code_shows_where_it_stands)
{
    struct stage *stage = stage_open("scenarios/stack-overrun.ini", 1280, 720);
    view_select(&stage->view, core_actor((struct tile){0, 2}));
    view_seek(&stage->view, 1);
    stage_check_layout(stage);
    stage_find(stage, "up to 0x0060"); /* the bundle that releases the lock */
    stage_key(stage, SDLK_END, false);
    stage_find(stage, "ended, at 0x0070");
    stage_close(stage);
}

TEST(a_long_run_is_shown_before_it_is_recorded)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "long.ini", NULL);
    assert_true(g_file_set_contents(path,
                                    "[run]\nnominal = true\n[sequence]\nloop 20000\nconfigure t "
                                    "shim 0,0 S2MM 0 length=4 token\n"
                                    "start t\nawait t\nend\n",
                                    -1, NULL));
    struct stage *stage = stage_open(PASSING, 1280, 720);
    struct view *view = &stage->view;
    struct request request = {.inputs = {(const char *[]){path}, 1, 1}};
    struct loader loader = {.request = &request};
    loader_start(&loader, true);
    view_reload(view, loader_take(&loader, UINT_MAX));
    view->notice = NULL;
    stage_check_layout(stage);
    stage_find(stage, "the rest is being recorded");
    stage_key(stage, SDLK_END, false);
    uint64_t cursor = view->cursor;
    assert_ptr_equal(loader_take(&loader, UINT_MAX), view->session);
    view_extend(view);
    stage_check_layout(stage);
    assert_false(stage_shows(stage, "being recorded"));
    assert_int_equal(view->cursor, cursor);
    assert_true(view->recording->end > cursor);

    loader_start(&loader, true);
    while (!loader_stop(&loader))
        continue;
    assert_null(loader.thread);
    assert_int_equal(g_remove(path) + g_remove(folder), 0);
    stage_close(stage);
}
