/* What the user is looking at, and the ways of changing it. */
#ifndef AIESIM_VIZ_VIEW_H
#define AIESIM_VIZ_VIEW_H

#include "sim/observe/trace/state.h"
#include "viz/draw/ui.h"
#include "viz/session.h"

enum pane {
    PANE_NONE,
    PANE_DIAGNOSIS,
    PANE_PROGRAM,
    PANE_ARRAY,
    PANE_QUEUES,
    PANE_TIMELINE,
    PANE_DATAFLOW /* only ever enlarged */
};
enum { NO_BD = MAX_BDS, FILTER_BYTES = 64 };

struct view {
    struct ui ui;
    const struct request *request;
    struct session *session;
    struct session *refused; /* a reload that failed; the old session stays */
    struct recorded_run *run;
    const struct recording *recording;

    const struct finding *finding;    /* or NULL */
    const struct critical_path *path; /* NULL unless it is being shown */
    uint64_t cursor, mark;            /* the mark may be NOT_YET */
    actor_id actor;
    struct tile tile;
    unsigned bd;                 /* or NO_BD, for the one that matters most */
    const struct origin *origin; /* the source line to keep in sight, or NULL */

    double from, span; /* the cycles that the timeline shows */
    VEC(actor_id) rows;
    char filter[FILTER_BYTES];

    bool is_touched; /* by a key, a click or the wheel */
    bool playing, helping, filtering, whole_array, wants_reload, quitting;
    double speed, play_carry;
    double fall; /* how far a dropped push has fallen, from 0 to 1 */
    const char *notice;
    enum pane enlarged;
    double side_share, timeline_share; /* of the window; 0 until the user drags a divider */
    struct scroll diagnosis, source, listing, channels, tables, timeline, arguments, fifos;
    struct hit held; /* what the mouse button went down on */
};

static inline const struct tile_spec *view_tile_spec(const struct view *view, struct tile tile)
{
    return device_tile(view->recording->device, tile.row);
}

/* A tile's core, then its channels up to CORE_SLOT, then its control port. */
static inline actor_id tile_actor(struct tile tile, unsigned place)
{
    return (actor_id)(channel_actor(tile, S2MM, 0) +
                      (place ? place - (place <= CORE_SLOT) : CORE_SLOT));
}

/* A view has no session until it is opened, at the first finding. It then owns the session. */
void view_init(struct view *view, const struct request *request);
void view_open(struct view *view, struct session *session);
void view_free(struct view *view);
/* The whole run has taken the place of its opening. */
void view_extend(struct view *view);
/* Takes a newer session of the same request, in place of the old one unless it was refused. */
void view_reload(struct view *view, struct session *session);
/* Moves playback and animation on. Returns whether anything moved. */
bool view_tick(struct view *view, double seconds);

void view_seek(struct view *view, uint64_t cycle);
void view_select(struct view *view, actor_id actor);
void view_select_tile(struct view *view, struct tile tile);
/* Selects whatever the actor waits for. */
void view_follow(struct view *view, actor_id actor);
void view_show_finding(struct view *view, const struct finding *finding);
void view_show_origin(struct view *view, const struct origin *origin);
void view_show_witness(struct view *view, bool witness);
void view_show_path(struct view *view, bool shown);
void view_list_rows(struct view *view);

/* The timeline. `about` is the cycle that stays in place. */
void view_zoom(struct view *view, double factor, double about);
void view_pan(struct view *view, double cycles);
void view_fit(struct view *view);

/* The finding, once it has happened in the run being shown; else NULL. */
const struct finding *view_evident_finding(const struct view *view);
/* The actor at which it shows, or NO_ACTOR. That is its culprit, unless it has `shown_at`. */
actor_id finding_actor(const struct finding *finding);
/* The actor's place in a finding's wait chain, from 1; or 0. */
size_t finding_link(const struct finding *finding, actor_id actor);
/* The controller's instruction at the cursor, or NULL. */
const struct insn *view_insn(const struct view *view);
/* The line that the actor is at, or that made its task or declares it; or NULL. */
const struct origin *view_actor_origin(const struct view *view, actor_id actor);

#endif
