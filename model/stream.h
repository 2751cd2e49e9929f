/* Transaction streams, versions 0.1 and 1.0: instructions as the firmware is given them. */
#ifndef AIESIM_MODEL_STREAM_H
#define AIESIM_MODEL_STREAM_H

#include "model/finding.h"
#include "model/insn.h"

/* A run of words, and where it lies in its file. */
struct word_span {
    const uint32_t *words;
    size_t count;
    const struct source_file *file;
    size_t offset;         /* bytes before the first word */
    const uint32_t *lines; /* for words that were read from text, the line of each; else NULL */
};

struct origin word_origin(const struct word_span *span, size_t word);
/* Refuses the input at that word, and returns false. */
bool refuse_word(struct findings *findings, const struct word_span *span, size_t word,
                 const char *format, ...) G_GNUC_PRINTF(4, 5);

enum { MAX_STREAM_OPS = 5 << 20 }; /* a million tasks, and what is judged in seconds */

enum stream_version { STREAM_0_1, STREAM_1_0, STREAM_LEGACY };

struct stream_format {
    enum stream_version version;
    /* Patches of the sixth buffer and later hold their true offset, as in a full ELF. Otherwise
     * they hold 2 GiB more, which the firmware adds by itself for the first five. */
    bool unbiased;
};

struct stream {
    enum stream_version version;
    const struct generation *generation; /* as the header claims */
    uint8_t columns; /* of the compiler's device, used or not; 0 in a legacy stream */
    size_t ops;      /* as encoded. Only a legacy op can become several instructions */
    struct insn_list insns;
};

bool is_stream_header(uint32_t first_word);

/* Block writes point into the span's words. `mask` holds the second operand of a MERGE_SYNC
 * (columns), LOAD_PDI (size), CREATE_SCRATCHPAD (usage) or NOTHING (timer id). */
bool stream_decode(const struct word_span *span, bool unbiased, struct stream *stream,
                   struct findings *findings);

/* A zeroed format is what mlir-aie writes to insts.bin today. Legacy streams are not written. */
struct word_span stream_encode(struct arena *arena, const struct device *device,
                               const struct insn_list *insns, struct stream_format format);

#endif
