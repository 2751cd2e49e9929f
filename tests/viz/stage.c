#include "tests/viz/stage.h"

#include "tests/support/test.h"
#include "viz/input.h"
#include "viz/panes/panes.h"
#include "viz/window.h"

static struct session *session_open(const struct request *request)
{
    struct session *session = session_new(request);
    if (session_judge(session))
        session_show(session, session_record(session, 0), false);
    return session;
}

struct stage *stage_open(const char *path, int width, int height)
{
    struct stage *stage = g_new0(struct stage, 1);
    stage->path = g_strdup(path);
    stage->request.inputs.items = &stage->path;
    stage->request.inputs.count = 1;
    struct session *session = session_open(&stage->request);
    if (session->verdict == VERDICT_REJECTED)
        fail_msg("%s: %s", path, session->job->findings.list.items[0]->message);
    view_init(&stage->view, &stage->request);
    view_open(&stage->view, session);
    assert_true(display_prepare(&stage->view, NULL, width, height, 1, &session->job->findings));
    view_tick(&stage->view, 10);
    draw_frame(&stage->view);
    return stage;
}

void stage_close(struct stage *stage)
{
    view_free(&stage->view);
    g_free((char *)stage->path);
    g_free(stage);
}

static void send(struct stage *stage, SDL_Event event)
{
    input_handle(&stage->view, &event, 1);
    if (stage->view.wants_reload)
        view_reload(&stage->view, session_open(&stage->request));
    stage->view.wants_reload = false;
    draw_frame(&stage->view);
}

void stage_type(struct stage *stage, const char *characters)
{
    for (; *characters; characters++)
        send(stage, (SDL_Event){.text = {SDL_TEXTINPUT, .text = {*characters}}});
}

void stage_key(struct stage *stage, SDL_Keycode key, bool shift)
{
    send(stage,
         (SDL_Event){.key = {SDL_KEYDOWN, .keysym = {.sym = key, .mod = shift ? KMOD_LSHIFT : 0}}});
    send(stage, (SDL_Event){.key = {SDL_KEYUP, .keysym = {.sym = key}}});
}

void stage_move(struct stage *stage, struct point to)
{
    send(stage, (SDL_Event){.motion = {SDL_MOUSEMOTION, .x = (int)to.x, .y = (int)to.y}});
}

void stage_drag(struct stage *stage, struct point from, struct point to, uint8_t button)
{
    send(stage, (SDL_Event){.button = {SDL_MOUSEBUTTONDOWN, .button = button, .x = (int)from.x,
                                       .y = (int)from.y}});
    stage_move(stage, (struct point){(from.x + to.x) / 2, (from.y + to.y) / 2});
    stage_move(stage, to);
    send(stage, (SDL_Event){SDL_MOUSEBUTTONUP});
    send(stage, (SDL_Event){.window = {SDL_WINDOWEVENT, .event = SDL_WINDOWEVENT_LEAVE}});
}

void stage_click(struct stage *stage, struct point at)
{
    stage_drag(stage, at, at, SDL_BUTTON_LEFT);
}

void stage_wheel(struct stage *stage, struct point at, float turn)
{
    stage_move(stage, at);
    send(stage, (SDL_Event){.wheel = {SDL_MOUSEWHEEL, .preciseY = turn}});
}

static const struct shown_text *last_with(const struct stage *stage, const char *part)
{
    const struct shown_text *found = NULL;
    VEC_FOR (shown, stage->view.ui.texts)
        if (strstr(shown->text, part))
            found = shown;
    return found;
}

bool stage_shows(const struct stage *stage, const char *part)
{
    return last_with(stage, part);
}

struct point stage_find(const struct stage *stage, const char *part)
{
    const struct shown_text *found = last_with(stage, part);
    if (!found)
        fail_msg("%s does not show \"%s\"", stage->path, part);
    return found ? box_centre(found->box) : (struct point){0};
}

void stage_check_layout(struct stage *stage)
{
    stage->view.fall = 1;
    draw_frame(&stage->view);
    const struct ui *ui = &stage->view.ui;
    VEC_FOR (shown, ui->texts) {
        struct box inside = box_meet(shown->box, canvas_bounds(&ui->canvas));
        if (inside.w < shown->box.w - 0.5 || inside.h < shown->box.h - 0.5)
            fail_msg("%s: \"%s\" leaves the window", stage->path, shown->text);
        for (const struct shown_text *other = ui->texts.items; other < shown; other++) {
            struct box both = box_meet(shown->box, other->box);
            if (both.w > 0.5 && both.h > 0.5)
                fail_msg("%s at %d: \"%s\" overlaps \"%s\" at %.0f,%.0f", stage->path,
                         ui->canvas.width, shown->text, other->text, both.x, both.y);
        }
    }
}
