#include "tests/load/fixture.h"

#include "load/listing.h"

int fixture_open(void **state)
{
    struct fixture *fixture = *state = g_new0(struct fixture, 1);
    fixture->findings.arena = &fixture->arena;
    return 0;
}

int fixture_close(void **state)
{
    arena_free(*state);
    g_free(*state);
    return 0;
}

const char *take_messages(struct findings *findings)
{
    g_autoptr(GString) text = g_string_new(NULL);
    VEC_FOR (finding, findings->list) {
        g_string_append_printf(text, "%s: %s\n", severity_name((*finding)->severity),
                               (*finding)->message);
        VEC_FOR (note, (*finding)->notes)
            g_string_append_printf(text, "%s\n", note->message);
    }
    VEC_FOR (assumption, findings->assumptions)
        g_string_append_printf(text, "%s\n", *assumption);
    *findings = (struct findings){.arena = findings->arena};
    return arena_strdup(findings->arena, text->str);
}

const char *listing_of(struct arena *arena, const struct insn_list *insns)
{
    g_autoptr(GString) text = g_string_new(NULL);
    VEC_FOR (insn, *insns) {
        listing_print(text, insn);
        g_string_append_c(text, '\n');
    }
    return arena_strdup(arena, text->str);
}

struct blob sample_named(struct arena *arena, const char *name)
{
    const struct sample *sample = make_samples(arena);
    while (sample->name && strcmp(sample->name, name) != 0)
        sample++;
    assert_non_null(sample->name);
    return sample->blob;
}
