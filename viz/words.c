/* Turns actors, locks, instructions and samples into words. */
#include "viz/words.h"

#include "driver/report.h"
#include "load/listing.h"
#include "sim/chip/core/core.h"

#include <string.h>

const char *actor_name(struct view *view, actor_id actor)
{
    const struct named_channel *named = recorded_channel(view->recording, actor);
    return named ? ui_format(&view->ui, "@%s", named->name) : "";
}

const char *actor_title(struct view *view, actor_id actor)
{
    const char *name = actor_name(view, actor);
    return ui_format(&view->ui, "%s%s%s", actor_text(view->recording->device, actor).text,
                     *name ? " " : "", name);
}

const char *actor_part(struct view *view, actor_id actor)
{
    if (actor_kind(actor) == ACTOR_CHANNEL)
        return ui_format(&view->ui, "%s %u", direction_name(actor_direction(actor)),
                         actor_channel(actor));
    return actor_kind(actor) == ACTOR_CORE ? "core" : actor_title(view, actor);
}

const char *tile_title(struct view *view, struct tile tile)
{
    return arena_strdup(&view->ui.arena, tile_text(view->recording->device, tile).text);
}

const char *lock_name(struct view *view, lock_id lock)
{
    if (is_far_end_lock(lock))
        return "another far end";
    const struct named_lock *named = recorded_lock(view->recording, lock);
    return named ? ui_format(&view->ui, "@%s", named->name)
                 : ui_format(&view->ui, "lock %u", lock_index(lock));
}

const char *lock_meaning(struct view *view, lock_id lock, bool one)
{
    const struct named_lock *named = recorded_lock(view->recording, lock);
    if (!named || !named->fifo || named->counts == COUNTS_UNKNOWN)
        return NULL;
    const char *things = named->counts == COUNTS_FREE_OBJECTS ? (one ? "a free slot" : "free slots")
                                                              : (one ? "an object" : "objects");
    return ui_format(&view->ui, "%s of @%s", things, named->fifo);
}

const char *insn_text(struct view *view, const struct insn *insn)
{
    g_autoptr(GString) text = g_string_new(NULL);
    listing_print(text, view->recording->device, insn);
    return arena_strndup(&view->ui.arena, text->str, MIN(text->len, 400));
}

static const char *without_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

const char *origin_text(struct view *view, const struct origin *origin)
{
    struct origin line = session_place(view->session, origin);
    line.column = line.line ? 0 : line.column;
    g_autoptr(GString) text = g_string_new(NULL);
    origin_append(text, line.file ? &line : NULL);
    return arena_strdup(&view->ui.arena, without_folder(text->str));
}

const char *line_text(struct view *view, const struct origin *origin)
{
    struct origin place = session_place(view->session, origin);
    const struct source_lines *lines =
        place.line && place.file->text ? session_lines(view->session, place.file) : NULL;
    if (!lines || place.line > lines->starts.count)
        return origin_text(view, origin);
    const char *code = lines->starts.items[place.line - 1];
    code += strspn(code, " \t");
    return ui_format(&view->ui, "line %u: %.*s", place.line, (int)strcspn(code, "\r\n"), code);
}

static const char *with_subject(struct view *view, const struct sample *sample, const char *words)
{
    if (sample->subject >= ACTOR_LIMIT)
        return activities[sample->activity].name;
    return ui_format(&view->ui, "%s %s", words, actor_title(view, sample->subject));
}

static const char *activity_text(struct view *view, actor_id actor, const struct sample *sample)
{
    const struct program *program = &view->session->job->program;
    switch (sample->activity) {
    case ACTIVITY_LOCK: {
        const char *wanted = lock_meaning(view, sample->subject, sample->wanted == 1);
        return wanted ? ui_format(&view->ui, "waits for %s", wanted)
                      : ui_format(&view->ui, "waits on %s", lock_name(view, sample->subject));
    }
    case ACTIVITY_PUSHED_BACK:
        return with_subject(view, sample, "pushed back by");
    case ACTIVITY_ARBITER:
        return with_subject(view, sample, "waits for an arbiter held by");
    case ACTIVITY_TOKEN:
        return with_subject(view, sample, "waits for a token from");
    case ACTIVITY_POLL:
        return with_subject(view, sample, "polls");
    case ACTIVITY_COMPUTING:
        return sample->kernel < program->kernels.count ? program->kernels.items[sample->kernel]
                                                       : "computing";
    case ACTIVITY_EXECUTING:
        return sample->insn < program->sequence.count
                   ? insn_text(view, &program->sequence.items[sample->insn])
                   : "executing";
    case ACTIVITY_MOVING:
        if (actor_kind(actor) == ACTOR_CHANNEL)
            return ui_format(&view->ui, "moving BD %u", sample->bd);
        return "moving";
    default:
        return activities[sample->activity].name;
    }
}

const char *sample_text(struct view *view, actor_id actor, const struct sample *sample)
{
    const char *text = activity_text(view, actor, sample);
    if (actor_kind(actor) != ACTOR_CORE || !sample->pc)
        return text;
    return ui_format(&view->ui, "%s, %s 0x%04X", text,
                     sample->activity == ACTIVITY_COMPUTING ? "up to" : "at", sample->pc);
}

const char *duration_text(struct view *view, uint64_t cycles)
{
    double micro = (double)cycles / view->session->job->options.timing.clock_mhz;
    return ui_format(&view->ui, "%s cycle%s (%.2f %s)", ui_number(&view->ui, cycles),
                     plural(cycles), micro < 1000 ? micro : micro / 1000,
                     micro < 1000 ? "µs" : "ms");
}

/* Names such as design.mlir say little, so the first input is given with its folder. */
const char *input_title(struct view *view)
{
    const char *title = view->request->script.count ? *view->request->script.items : NULL;
    VEC_FOR (input, view->request->inputs) {
        const char *name = without_folder(*input);
        if (!title && name > *input)
            for (name--; name > *input && name[-1] != '/';)
                name--;
        title = title ? ui_format(&view->ui, "%s + %s", title, name) : name;
    }
    return title ? title : "";
}
