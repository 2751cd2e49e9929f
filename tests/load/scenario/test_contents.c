/* Host buffer contents: generated in each element type, and read from .npy files. */
#include "load/scenario/contents.h"
#include "load/scenario/keys.h"
#include "tests/support/test.h"

static bool make(struct findings *findings, const char *type, const char *init, uint64_t size,
                 struct byte_span *bytes)
{
    struct settings settings = settings_defaults();
    assert_true(settings_set(&settings, "arg0", "type", type, NULL, findings));
    assert_true(settings_set(&settings, "arg0", "init", init, NULL, findings));
    struct host_buffer buffer = {.bytes = size,
                                 .element = element_type_at(settings.args.items->type)};
    return contents_make(&settings.args.items->init, 0, &buffer, bytes, findings);
}

TEST(values_are_made_in_the_element_type)
{
    static const struct {
        const char *type, *init;
        uint8_t bytes[8];
    } cases[] = {
        {"i8", "iota 254", {254, 255, 0, 1, 2, 3, 4, 5}},
        {"i16", "iota 1 -1", {1, 0, 0, 0, 0xFF, 0xFF, 0xFE, 0xFF}},
        {"i32", "iota", {0, 0, 0, 0, 1, 0, 0, 0}},
        {"u32", "fill 0xDEADBEEF", {0xEF, 0xBE, 0xAD, 0xDE, 0xEF, 0xBE, 0xAD, 0xDE}},
        {"i64", "fill 9007199254740993", {1, 0, 0, 0, 0, 0, 0x20, 0}},
        {"f32", "iota 1 0.5", {0, 0, 0x80, 0x3F, 0, 0, 0xC0, 0x3F}},
        {"f64", "fill -2", {0, 0, 0, 0, 0, 0, 0, 0xC0}},
        {"f16", "iota 0 1.5", {0, 0, 0, 0x3E, 0, 0x42, 0x80, 0x44}},
        {"f16", "iota 65504 1e5", {0xFF, 0x7B, 0, 0x7C, 0, 0x7C, 0, 0x7C}},
        {"bf16", "iota 256", {0x80, 0x43, 0x80, 0x43, 0x81, 0x43, 0x82, 0x43}},
    };
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct byte_span bytes;
        assert_true(make(&findings, cases[i].type, cases[i].init, 8, &bytes));
        assert_int_equal(bytes.size, 8);
        assert_memory_equal(bytes.bytes, cases[i].bytes, 8);
    }
    arena_free(&arena);
}

TEST(random_follows_its_seed_and_keeps_reals_small)
{
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    struct byte_span first, again, other;
    assert_true(make(&findings, "f32", "random 1", 256, &first));
    assert_true(make(&findings, "f32", "random 1", 256, &again));
    assert_true(make(&findings, "f32", "random 2", 256, &other));
    assert_memory_equal(first.bytes, again.bytes, 256);
    assert_memory_not_equal(first.bytes, other.bytes, 256);
    for (size_t i = 0; i < 64; i++) {
        float value = ((const float *)first.bytes)[i];
        assert_true(value >= -1 && value < 1);
    }
    arena_free(&arena);
}

TEST(values_that_do_not_fit_are_refused)
{
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    struct byte_span bytes;
    assert_false(make(&findings, "i8", "fill 256", 8, &bytes));
    assert_false(make(&findings, "i32", "fill 1.5", 8, &bytes));
    assert_false(make(&findings, "i32", "fill 1", 0, &bytes));
    assert_contains(findings.list.items[2]->message, "set arg0.size");
    arena_free(&arena);
}

static const char *unwrap_error(struct findings *findings, const char *header, size_t data_bytes)
{
    size_t length = strlen(header);
    uint8_t *file = arena_alloc(findings->arena, 13 + length + data_bytes);
    memcpy(file, "\x93NUMPY\x02", sizeof "\x93NUMPY\x02");
    file[8] = (uint8_t)length;
    memcpy(file + 12, header, length + 1);
    struct byte_span span = {file, 12 + length + data_bytes};
    struct npy_array described;
    if (!npy_unwrap(&span, &described, NULL, findings))
        return findings->list.items[findings->list.count - 1]->message;
    assert_int_equal(span.size, data_bytes);
    return described.holds;
}

TEST(npy_headers_are_checked)
{
    static const struct {
        const char *header, *message;
    } cases[] = {
        {"{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), }", "6 elements of <i2"},
        {"{'shape': (1, 3), 'fortran_order': True, 'descr': '<f4'}", "3 elements of <f4"},
        {"{'descr': '<i2', 'fortran_order': True, 'shape': (2, 3), }", "Fortran order"},
        {"{'descr': '>i2', 'fortran_order': False, 'shape': (6,), }", "little-endian"},
        {"{'descr': '|O', 'fortran_order': False, 'shape': (6,), }", "little-endian"},
        {"{'descr': '<i4', 'fortran_order': False, 'shape': (6,), }", "but 12 bytes follow"},
        {"{'descr': '<i4', 'shape': (4294967296, 4294967296), }", "damaged"},
        {"{'descr': '<i4'}", "damaged"},
    };
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(unwrap_error(&findings, cases[i].header, 12), cases[i].message);
    arena_free(&arena);
}

TEST(a_saved_npy_reads_back_and_no_prefix_of_it_does)
{
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    static const uint8_t data[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    struct byte_span file = npy_wrap(&arena, (struct byte_span){data, sizeof data},
                                     (struct element_type){ELEMENT_FLOAT, 4});
    assert_true(is_npy(file));
    assert_int_equal((file.size - sizeof data) % 64, 0);
    struct npy_array described;
    for (uint64_t size = 0; size < file.size; size++)
        assert_false(
            npy_unwrap(&(struct byte_span){file.bytes, size}, &described, NULL, &findings));
    assert_true(npy_unwrap(&file, &described, NULL, &findings));
    assert_string_equal(described.holds, "2 elements of <f4");
    assert_memory_equal(file.bytes, data, sizeof data);
    arena_free(&arena);
}
