/* Turns SDL's events into commands, clicks, drags and turns of the wheel. */
#include "viz/input.h"

#include "viz/commands.h"

#include <math.h>
#include <string.h>

enum { DRAG_DISTANCE = 4 };

static void edit_filter(struct view *view, const char *typed, SDL_Keycode key)
{
    size_t length = strlen(view->filter);
    if (length + strlen(typed) < FILTER_BYTES)
        g_strlcat(view->filter, typed, FILTER_BYTES);
    if (key == SDLK_BACKSPACE && length)
        *g_utf8_prev_char(view->filter + length) = '\0';
    if (key == SDLK_ESCAPE)
        view->filter[0] = '\0';
    view->filtering = key != SDLK_ESCAPE && key != SDLK_RETURN;
    view->timeline.offset = 0;
    view_list_rows(view);
}

/* Characters arrive as text instead, which follows the keyboard's layout. */
static void press_key(struct view *view, SDL_Keysym key)
{
    const char *name = SDL_GetKeyName(key.sym);
    if (view->filtering)
        edit_filter(view, "", key.sym);
    else if (strlen(name) > 1)
        command_press(view, key.mod & KMOD_SHIFT ? ui_format(&view->ui, "Shift+%s", name) : name);
}

static void press_button(struct view *view)
{
    struct pointer *pointer = &view->ui.pointer;
    pointer->pressed_at = pointer->at;
    pointer->moved = (struct point){0, 0};
    view->filtering = false;
    view->notice = NULL;
    view->held = (struct hit){0};
    VEC_FOR (hit, view->ui.hits)
        if ((hit->click || hit->drag) && box_holds(hit->box, pointer->at))
            view->held = *hit;
    if (view->held.drag && !view->held.click)
        view->held.drag(view, &view->held);
}

static void move_pointer(struct view *view, struct point to)
{
    struct pointer *pointer = &view->ui.pointer;
    struct point from = pointer->dragging ? pointer->at : pointer->pressed_at;
    pointer->at = to;
    pointer->moved = (struct point){to.x - from.x, to.y - from.y};
    if (view->held.drag && hypot(pointer->moved.x, pointer->moved.y) >= DRAG_DISTANCE)
        pointer->dragging = true;
    if (view->held.drag && pointer->dragging)
        view->held.drag(view, &view->held);
}

static void release_button(struct view *view)
{
    struct hit held = view->held;
    bool clicked = held.click && !view->ui.pointer.dragging;
    view->held = (struct hit){0};
    view->ui.pointer.dragging = false;
    if (clicked && box_holds(held.box, view->ui.pointer.at))
        held.click(view, &held);
}

static void turn_wheel(struct view *view, struct point at, struct point turn, bool lists_only)
{
    const struct hit *found = NULL;
    VEC_FOR (hit, view->ui.hits)
        if (hit->wheel && (hit->scroll || !lists_only) && box_holds(hit->box, at))
            found = hit;
    if (found)
        found->wheel(view, found, turn);
}

void input_scroll(struct view *view, struct point at, double turn)
{
    turn_wheel(view, at, (struct point){0, turn}, true);
}

void input_handle(struct view *view, const SDL_Event *event, double unit)
{
    struct pointer *pointer = &view->ui.pointer;
    view->is_touched |= event->type == SDL_KEYDOWN || event->type == SDL_MOUSEBUTTONDOWN ||
                        event->type == SDL_MOUSEWHEEL;
    switch (event->type) {
    case SDL_KEYDOWN:
    case SDL_KEYUP:
        pointer->shift = event->key.keysym.mod & KMOD_SHIFT;
        if (event->type == SDL_KEYDOWN)
            press_key(view, event->key.keysym);
        break;
    case SDL_TEXTINPUT:
        if (view->filtering)
            edit_filter(view, event->text.text, SDLK_UNKNOWN);
        else
            command_press(view, event->text.text);
        break;
    case SDL_MOUSEMOTION:
        move_pointer(view, (struct point){event->motion.x * unit, event->motion.y * unit});
        break;
    case SDL_MOUSEBUTTONDOWN:
        pointer->at = (struct point){event->button.x * unit, event->button.y * unit};
        pointer->secondary = event->button.button == SDL_BUTTON_RIGHT;
        press_button(view);
        break;
    case SDL_MOUSEBUTTONUP:
        release_button(view);
        break;
    case SDL_MOUSEWHEEL:
        turn_wheel(view, pointer->at,
                   pointer->shift ? (struct point){-event->wheel.preciseY, 0}
                                  : (struct point){event->wheel.preciseX, event->wheel.preciseY},
                   false);
        break;
    case SDL_WINDOWEVENT:
        if (event->window.event == SDL_WINDOWEVENT_LEAVE && !pointer->dragging)
            pointer->at = (struct point){-1, -1};
        break;
    case SDL_QUIT:
        view->quitting = true;
        break;
    default:
        break;
    }
}
