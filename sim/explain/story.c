/* The narrator: it hands each fact to the function that words its kind. */
#include "sim/explain/story.h"

#include "sim/explain/explain.h"

bool points_at(const struct story *story, const struct origin *origin)
{
    return VEC_ANY(note, story->finding->notes, note->origin == origin) || !origin;
}

void note_unknowns(const struct story *story)
{
    if (story->machine->has_unknowns)
        NOTE(story, NULL,
             "whether that can happen depends on %s; give the design's MLIR to settle it",
             story->machine->image ? "what the cores do"
                                   : "what is at the far end of the channels");
    else
        NOTE(story, NULL,
             "external kernels that wait for each other on the cascade may rule that out");
}

static struct finding *tell(struct arena *arena, const struct machine *machine,
                            const struct fact *fact, const struct fact_detail *detail)
{
#define LIST_TELLER(id, name, finding) tell_##name,
    static void (*const tellers[])(const struct story *) = {FACT_KINDS(LIST_TELLER)};
    struct finding *finding = ARENA_NEW(arena, struct finding);
    finding->kind = fact_finding_kind(fact->kind);
    finding->origin = fact->origin;
    finding->actor = fact->actor;
    finding->channel = NO_ACTOR;
    tellers[fact->kind](&(struct story){arena, machine, finding, fact, detail});
    g_assert(finding->message);
    return finding;
}

static bool tell_again(struct arena *arena, const struct machine *machine, const struct fact *fact,
                       const struct actor *actor, const struct origin *origin)
{
    const struct story *story = &(struct story){arena, machine, fact->words, fact, NULL};
    if (points_at(story, origin))
        return false;
    NOTE(story, origin, "the same holds here for %s", name_actor(story, actor));
    return true;
}

const struct narrator english = {tell, tell_again};
