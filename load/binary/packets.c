/* Control packets, as they lie in the host buffer that a shim channel sends them from. */
#include "load/binary/product.h"
#include "model/registers.h"

#define HEADER_FIELDS (HEADER_PARITY | HEADER_COLUMN | HEADER_ROW | HEADER_TYPE | HEADER_ID)
#define COMMAND_FIELDS \
    (HEADER_PARITY | COMMAND_REPLY_ID | COMMAND_OPERATION | COMMAND_WORDS | (COMMAND_OFFSET & ~3U))

/* A zero word has even parity, so between packets it can only be padding. */
static size_t skip_padding(const struct word_span *span, size_t at)
{
    while (at < span->count && span->words[at] == 0)
        at++;
    return at;
}

static bool is_header(uint32_t word, uint32_t fields)
{
    return __builtin_parity(word) && !(word & ~fields);
}

static bool starts_packet(const struct word_span *span, size_t at)
{
    return at + 2 <= span->count && is_header(span->words[at], HEADER_FIELDS) &&
           is_header(span->words[at + 1], COMMAND_FIELDS) &&
           field_get(COMMAND_OPERATION, span->words[at + 1]) <= COMMAND_WRITE_AND_REPLY;
}

bool control_packet_next(const struct word_span *span, size_t *next, struct control_packet *packet)
{
    size_t at = *next = skip_padding(span, *next);
    if (!starts_packet(span, at))
        return false;
    uint32_t command = span->words[at + 1];
    bool reads = field_get(COMMAND_OPERATION, command) == COMMAND_READ;
    *packet = (struct control_packet){at, span->words[at], command, span->words + at + 2,
                                      reads ? 0 : field_get(COMMAND_WORDS, command) + 1};
    *next = at + 2 + packet->data_words;
    return true;
}

/* The format has no signature, so a few good packets in a row stand for one. */
bool are_control_packets(const struct word_span *span)
{
    enum { CONVINCING = 8 };
    struct control_packet packet;
    size_t next = 0, count = 0;
    while (count < CONVINCING && control_packet_next(span, &next, &packet))
        count++;
    return starts_packet(span, 0) && (count == CONVINCING || next >= span->count);
}

bool check_control_packets(const struct word_span *span, struct findings *findings)
{
    struct control_packet packet;
    size_t next = 0;
    while (control_packet_next(span, &next, &packet))
        if (next > span->count)
            return refuse_word(findings, span, packet.word, "the last control packet is truncated");
    return next == span->count ||
           refuse_word(findings, span, next,
                       "expected the two headers of a control packet, each of odd parity");
}
