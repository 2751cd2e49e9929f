/* What a binary build product holds: instruction streams, configurations and control packets. */
#ifndef AIESIM_LOAD_BINARY_PRODUCT_H
#define AIESIM_LOAD_BINARY_PRODUCT_H

#include "load/file.h"

/* For one file. Past them a small file could ask for any amount of work. */
enum { MAX_PARTS = 4096, MAX_CONFIG_COMMANDS = 2 << 20, MAX_CONFIG_WORDS = 64 << 20 };

struct product_stream {
    const char *section;           /* in an ELF; else NULL */
    const char *kernel, *sequence; /* in a full ELF; else NULL */
    struct stream stream;
    struct word_span packets; /* the control packets that an ELF keeps for it */
};

/* A PDI or a CDO. */
struct configuration {
    const char *name; /* "pdi.N" in a container; else NULL */
    uint32_t id;      /* in a full ELF, what a load names; in an xclbin, its position */
    struct insn_list writes;
    const struct origin *origin;
};

struct product {
    const struct input_file *file;
    VEC(struct product_stream) streams;
    VEC(struct configuration) configurations;
    struct word_span packets;       /* of a file that holds nothing else */
    const struct core_binary *core; /* of a core's ELF */
    bool is_full_elf;
    unsigned columns; /* of the partition; 0 if the file does not say */
    VEC(unsigned) start_columns;

    size_t commands, words_written, words_read; /* so far, against the limits */
};

/* NULL after a refusal, which a file of text or of no known kind gets too. */
const struct product *product_read(const struct input_file *file, struct findings *findings);

struct control_packet {
    size_t word; /* where its stream header lies */
    uint32_t header, command;
    const uint32_t *data;
    unsigned data_words;
};

/* Steps through packets that a reader has accepted. `*next` starts at 0. */
bool control_packet_next(const struct word_span *span, size_t *next, struct control_packet *packet);

/* The readers of the single formats. Each `is_` or `are_` needs only the start of a span. */
bool is_legacy_stream(const struct word_span *span);
bool is_cdo(const struct word_span *span);
bool is_pdi(const struct word_span *span);
bool are_control_packets(const struct word_span *span);

bool read_stream(struct product *product, const struct word_span *span, struct findings *findings);
bool read_legacy_stream(const struct word_span *span, struct stream *stream,
                        struct findings *findings);
bool read_cdo(struct product *product, const struct word_span *span, struct findings *findings);
/* `run_bytes` of runs follow the CDO's header, and then the data of their block writes. */
bool read_transformed_cdo(struct product *product, const struct word_span *span, size_t run_bytes,
                          struct findings *findings);
bool read_pdi(struct product *product, const struct word_span *span, struct findings *findings);
bool read_xclbin(struct product *product, struct findings *findings);
bool read_elf(struct product *product, struct findings *findings);
bool read_core_elf(struct product *product, struct findings *findings);
/* The core that such an ELF is for, by its name. */
bool core_elf_tile(const char *path, struct tile *tile);
/* Replaces the product's file, whose header is sound, by one with no compressed section. */
bool decompress_elf(struct product *product, struct findings *findings);
bool check_control_packets(const struct word_span *span, struct findings *findings);

/* The part of a container that `what` names. It is refused if it lies outside the file, or if the
 * parts so far are too many or overlap. `named_at` is the byte that gives its place. */
bool product_part(struct product *product, const char *what, uint64_t offset, uint64_t size,
                  uint64_t named_at, struct word_span *span, struct findings *findings);
/* Gives a PDI that was just read from a container its id and name. */
void product_name_pdi(struct product *product, uint32_t id, struct arena *arena);

#endif
