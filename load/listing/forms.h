/* The steps of a listing, described once for the printer and the parser. */
#ifndef AIESIM_LOAD_LISTING_FORMS_H
#define AIESIM_LOAD_LISTING_FORMS_H

#include "model/bd.h"
#include "model/insn.h"
#include "model/ports.h"

/* A step's fields are runs of bits in these words, or for a BD in the BD's own. */
enum { AT_VALUE, AT_MASK, AT_ADDRESS, AT_REG_WORD, AT_EXTRA };
struct step_operands {
    uint32_t words[BD_WORDS];
};

enum field_style {
    STYLE_NUMBER,
    STYLE_HEX,
    STYLE_FLAG,     /* its name alone means 1 */
    STYLE_SIGNED,   /* a lock operand */
    STYLE_PLUS_ONE, /* the register holds one less */
    STYLE_WIDE,     /* this word and the next */
    STYLE_SLAVE,    /* a slave port */
    STYLE_CHOICE,   /* its name alone means `choice` */
    STYLE_BARE,     /* hex, with no name before it */
    STYLE_WHOLE,    /* hex; stands in for the word's other fields when they miss a bit */
};

struct bits {
    uint8_t word;
    uint32_t mask;
};

struct field {
    const char *name;
    struct bits at;
    enum field_style style;
    bool always;        /* printed even when it has its preset */
    bool required;      /* implies `always` */
    struct bits enable; /* a flag that giving this field sets, unless the flag is given too */
    uint32_t choice;
    size_t in_tile; /* if not 0, the offset of its mask in a tile_spec */
    enum { ANY_MODE, CIRCUIT_MODE, PACKET_MODE } mode;
    uint32_t packet_bit; /* tells the two apart */
};

/* What follows the verb. */
enum place { PLACE_NONE, PLACE_TILE, PLACE_INDEX, PLACE_CHANNEL, PLACE_MASTER, PLACE_SLAVE };

struct form {
    const char *verb;
    enum opcode op; /* OP_WRITE stands for a masked write too, if the form has a mask */
    enum place place;
    enum reg_kind reg;
    unsigned tiles;             /* a bit for each kind that has the register */
    const struct field *fields; /* ending in one with no name; NULL for a BD and a block */
    struct step_operands preset;
};

/* An instruction is printed in the first form that can hold all of it. The last has no verb. */
extern const struct form forms[];
#define BD_FORM (&forms[0])

/* A copy of a form, with what depends on the tile filled in. */
struct tile_form {
    struct form form;
    struct field fields[BD_FIELD_COUNT + 1];
};
const struct form *form_on(const struct tile_spec *tile, const struct form *form,
                           struct tile_form *room);

struct step_operands operands_of(const struct insn *insn);
struct insn insn_of(enum opcode op, const struct step_operands *operands);

#endif
