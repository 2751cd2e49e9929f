#include "tests/load/fixture.h"

#include "load/listing.h"
#include "tests/support/command.h"
#include "tests/support/npu.h"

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

int scratch_fixture_open(void **state)
{
    return fixture_open(state) || enter_scratch(&((struct fixture *)*state)->scratch);
}

int scratch_fixture_close(void **state)
{
    return leave_scratch(&((struct fixture *)*state)->scratch) || fixture_close(state);
}

void put_blob(const char *path, struct blob blob)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    assert_true(g_file_set_contents_full(path, (const char *)blob.bytes, (gssize)blob.size,
                                         G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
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
        listing_print(text, REAL_NPU, insn);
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
