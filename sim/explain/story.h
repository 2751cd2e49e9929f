/* One finding while it is being worded, and who words which fact. */
#ifndef AIESIM_SIM_EXPLAIN_STORY_H
#define AIESIM_SIM_EXPLAIN_STORY_H

#include "model/iron_words.h"
#include "sim/prove/check/deadlock.h"

struct story {
    struct arena *arena;
    const struct machine *machine;
    struct finding *finding;
    const struct fact *fact;
    const struct fact_detail *detail;
};

#define TEXT(story, ...) arena_printf((story)->arena, __VA_ARGS__)
#define HEADLINE(story, ...) ((story)->finding->message = TEXT(story, __VA_ARGS__))
#define IN_WORDS(story, ...) in_words_of((story)->fact->origin, __VA_ARGS__)
#define NOTE(story, origin, ...) \
    finding_note(&(struct findings){.arena = (story)->arena}, (story)->finding, origin, __VA_ARGS__)

static inline bool is_guess(const struct story *story)
{
    return story->fact->severity == SEVERITY_UNDECIDED;
}

/* story.c */
/* Whether a note is at that place already, or there is no place. */
bool points_at(const struct story *story, const struct origin *origin);
void note_unknowns(const struct story *story);

/* names.c: things in the user's words. */
const char *name_actor(const struct story *story,
                       const struct actor *actor); /* @out (shim 0,0 S2MM 0) */
const char *name_actor_id(const struct story *story, actor_id actor);
const char *name_briefly(const struct story *story, const struct actor *actor); /* @out */
const char *name_lock(const struct story *story, lock_id lock);
const char *name_host_buffer(const struct story *story, size_t arg);
const char *name_count(const struct story *story, uint64_t count,
                       const char *noun); /* 1 word, 2 words */

/* One for each kind of fact: tell_full_queue and so on. Each sets the headline. */
#define DECLARE_TELLER(id, name, finding) void tell_##name(const struct story *story);
FACT_KINDS(DECLARE_TELLER)

#endif
