/* Makes small build products of every binary format. Offsets are spelled out, not shared with the
 * readers. Steps are a listing, one a line. */
#ifndef AIESIM_TESTS_LOAD_PRODUCTS_H
#define AIESIM_TESTS_LOAD_PRODUCTS_H

#include "model/stream.h"

struct blob {
    uint8_t *bytes;
    size_t size, capacity;
};

struct elf_section {
    const char *name;
    struct blob content;
    const char *kernel; /* mangled; makes the file a full ELF. Its sequence is "run" */
};

/* Shim 0,0 sends 16 words to mem 0,1, which sends them back. */
extern const char loopback_config[], loopback_steps[];

struct insn_list parse_steps(struct arena *arena, const char *steps);
struct blob blob_of(struct arena *arena, const void *bytes, size_t size);
#define WORDS(arena, ...) \
    blob_of(arena, (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}))
void set_word(struct blob blob, size_t byte, uint32_t word);

struct blob make_stream(struct arena *arena, const char *device, enum stream_version version,
                        const char *steps);
struct blob make_legacy_stream(struct arena *arena, struct blob ops);
struct blob make_hex(struct arena *arena, struct blob words);
struct blob make_raw_cdo(struct arena *arena, struct blob commands);
struct blob make_cdo(struct arena *arena, const char *steps);
/* With `run_bytes`, the PDI is marked as transformed. */
struct blob make_pdi(struct arena *arena, struct blob cdo, uint32_t run_bytes);
struct blob make_xclbin(struct arena *arena, unsigned width, const struct blob *pdis, size_t count);
struct blob make_elf(struct arena *arena, const struct elf_section *sections, size_t count);
/* Each writes one word, so takes 12 bytes. */
struct blob make_packets(struct arena *arena, size_t count);

struct sample {
    const char *name;
    struct blob blob;
};

/* One good file of each format. The last has no name. */
const struct sample *make_samples(struct arena *arena);

#endif
