/* One line of a listing as an instruction. */
#include "load/listing.h"
#include "load/listing/forms.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_BLOCK_WORDS = 1 << 18, LONGEST_QUOTE = 40 };

struct step_parser {
    const char *at;
    const struct origin *origin;
    struct findings *findings;
    const struct tile_spec *tile;
    const struct device *device;
};

struct word {
    const char *text;
    int length;
};

static bool at_end(struct step_parser *parser)
{
    parser->at += strspn(parser->at, " \t\r");
    return !*parser->at;
}

static bool take_char(struct step_parser *parser, char wanted)
{
    bool found = !at_end(parser) && *parser->at == wanted;
    parser->at += found;
    return found;
}

static struct word take_word(struct step_parser *parser)
{
    at_end(parser);
    struct word word = {parser->at, 0};
    while (word.length < LONGEST_QUOTE &&
           (g_ascii_isalnum(*parser->at) || *parser->at == '_' || *parser->at == '-'))
        parser->at++, word.length++;
    return word;
}

/* Hyphens and underscores are alike. */
static bool word_is(struct word word, const char *name)
{
    for (int i = 0; i < word.length; i++)
        if (g_ascii_tolower(word.text[i]) != g_ascii_tolower(name[i]) &&
            !(name[i] && strchr("-_", word.text[i]) && strchr("-_", name[i])))
            return false;
    return !name[word.length];
}

static bool expected(struct step_parser *parser, const char *wanted)
{
    if (at_end(parser))
        return refuse_input(parser->findings, parser->origin, "expected %s at the end of the line",
                            wanted);
    return refuse_input(parser->findings, parser->origin, "expected %s at '%.*s'", wanted,
                        LONGEST_QUOTE, parser->at);
}

static bool take_number(struct step_parser *parser, const char *name, int64_t least, uint64_t most,
                        uint64_t *number)
{
    at_end(parser);
    const char *start = parser->at, *digits = start + (*start == '-');
    bool hex = digits[0] == '0' && g_ascii_tolower(digits[1]) == 'x';
    char *end;
    errno = 0;
    uint64_t size = g_ascii_strtoull(digits, &end, hex ? 16 : 10);
    if (!g_ascii_isdigit(*digits) || g_ascii_isalnum(*end) || *end == '.')
        return expected(parser, arena_printf(parser->findings->arena, "a number for %s", name));
    bool fits = start != digits ? least < 0 && size <= (uint64_t)-least
                                : size <= most && (least < 0 || size >= (uint64_t)least);
    if (errno == ERANGE || !fits)
        return refuse_input(parser->findings, parser->origin,
                            "%s is %.*s; it must be from %" PRId64 " to %" PRIu64, name,
                            (int)MIN(end - start, LONGEST_QUOTE), start, least, most);
    parser->at = end;
    *number = start != digits ? -size : size;
    return true;
}

static bool take_port(struct step_parser *parser, enum port_side side, uint64_t *index)
{
    struct step_parser before = *parser;
    struct word name = take_word(parser);
    struct port port = {0};
    while (port.bundle < BUNDLE_COUNT && !word_is(name, bundle_name(port.bundle)))
        port.bundle++;
    if (port.bundle == BUNDLE_COUNT || !take_char(parser, ':')) {
        *parser = before;
        uint32_t most = field_get(parser->tile->master_slave, UINT32_MAX);
        return g_ascii_isdigit(*name.text) ? take_number(parser, "the port", 0, most, index)
                                           : expected(parser, "a port such as DMA:0 or South:1");
    }
    if (!take_number(parser, "the port", 0, MAX_PORTS, index))
        return false;
    port.channel = (unsigned)*index;
    int found = port_index(parser->tile, side, port);
    *index = (uint64_t)found;
    return found >= 0 ||
           refuse_input(parser->findings, parser->origin, "a %s tile has no %s port %s:%u",
                        parser->tile->name, side == MASTER ? "master" : "slave",
                        bundle_name(port.bundle), port.channel);
}

/* The name of the tile's kind may be left out. */
static bool take_tile(struct step_parser *parser, struct tile *tile)
{
    struct step_parser before = *parser;
    struct word name = take_word(parser);
    enum tile_kind named = 0;
    while (named < TILE_KINDS && !word_is(name, parser->device->generation->tiles[named]->name))
        named++;
    if (named == TILE_KINDS)
        *parser = before;
    uint64_t column = 0, row = 0;
    if (at_end(parser) || !g_ascii_isdigit(*parser->at))
        return expected(parser, "a tile such as shim 0,0");
    if (!take_number(parser, "the column", 0, NPU_MAX_COLUMNS - 1, &column) ||
        (!take_char(parser, ',') && !expected(parser, "a comma and the row")) ||
        !take_number(parser, "the row", 0, parser->device->rows - 1U, &row))
        return false;
    *tile = (struct tile){(uint8_t)column, (uint8_t)row};
    parser->tile = device_tile(parser->device, tile->row);
    return named == TILE_KINDS || named == parser->tile->kind ||
           refuse_input(parser->findings, parser->origin, "row %u holds %s tiles, not %s tiles",
                        tile->row, parser->tile->name,
                        parser->device->generation->tiles[named]->name);
}

static bool take_register(struct step_parser *parser, const struct form *form, struct reg *reg)
{
    const struct tile_spec *spec = parser->tile;
    uint64_t index = 0;
    bool good = true;
    if (form->place == PLACE_CHANNEL) {
        struct step_parser before = *parser;
        struct word word = take_word(parser);
        reg->direction = word_is(word, "MM2S") ? MM2S : S2MM;
        if (!word_is(word, direction_name(reg->direction)))
            return expected(&before, "S2MM or MM2S");
        good = take_number(parser, "the channel", 0, spec->channels - 1U, &index);
    } else if (form->place == PLACE_INDEX) {
        good = form->reg == REG_BD ? take_number(parser, "the BD", 0, spec->bds - 1U, &index)
                                   : take_number(parser, "the lock", 0, spec->locks - 1U, &index);
    } else if (form->place != PLACE_TILE) {
        good = take_port(parser, form->place == PLACE_MASTER ? MASTER : SLAVE, &index);
    }
    reg->index = (uint32_t)index;
    return good;
}

/* Yields the field's bits as the register holds them. */
static bool take_value(struct step_parser *parser, const struct field *field, uint64_t *value)
{
    uint64_t most = field_get(field->at.mask, UINT32_MAX);
    *value = field->style == STYLE_CHOICE ? field->choice : 1;
    if (field->style == STYLE_CHOICE)
        return true;
    if (field->style != STYLE_BARE && !take_char(parser, '='))
        return field->style == STYLE_FLAG ||
               expected(parser, arena_printf(parser->findings->arena, "= after %s", field->name));
    switch (field->style) {
    case STYLE_SLAVE:
        return take_port(parser, SLAVE, value);
    case STYLE_SIGNED:
        return take_number(parser, field->name, -LOCK_MAX - 1, LOCK_MAX, value);
    case STYLE_WIDE:
        return take_number(parser, field->name, 0, UINT64_MAX, value);
    case STYLE_PLUS_ONE:
        if (!take_number(parser, field->name, 1, most + 1, value))
            return false;
        --*value;
        return true;
    default:
        return take_number(parser, field->name, 0, most, value);
    }
}

/* The next bare field that has not been given, or the one that the next word names. */
static const struct field *take_name(struct step_parser *parser, const struct field *fields,
                                     const struct step_operands *given)
{
    for (const struct field *field = fields; field->name; field++)
        if (field->style == STYLE_BARE && !given->words[field->at.word])
            return field;
    struct step_parser before = *parser;
    struct word name = take_word(parser);
    for (const struct field *field = fields; field->name; field++)
        if (field->style != STYLE_BARE && word_is(name, field->name))
            return field;
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct field *field = fields; field->name; field++)
        if (field->style != STYLE_BARE)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "one of ", field->name);
    expected(&before, names->len ? names->str : "the end of the line");
    return NULL;
}

static bool take_fields(struct step_parser *parser, const struct field *fields,
                        struct step_operands *operands)
{
    struct step_operands given = {0}, enabled = {0};
    while (!at_end(parser)) {
        const struct field *field = take_name(parser, fields, &given);
        uint64_t value;
        if (!field || !take_value(parser, field, &value))
            return false;
        if (given.words[field->at.word] & field->at.mask)
            return refuse_input(parser->findings, parser->origin,
                                "%s sets bits that this line has set already", field->name);
        uint32_t *word = &operands->words[field->at.word];
        *word = (*word & ~field->at.mask) | field_put(field->at.mask, (uint32_t)value);
        if (field->style == STYLE_WIDE)
            word[1] = (uint32_t)(value >> 32);
        given.words[field->at.word] |= field->at.mask;
        enabled.words[field->enable.word] |= field->enable.mask;
    }
    for (size_t i = 0; i < BD_WORDS; i++)
        operands->words[i] |= enabled.words[i] & ~given.words[i];
    for (const struct field *field = fields; field->name; field++)
        if (field->required && !(given.words[field->at.word] & field->at.mask))
            return expected(parser,
                            fields->style == STYLE_CHOICE ? "idle, space or a mask" : field->name);
    return true;
}

bool listing_parse_bd(const char *fields, const struct tile_spec *tile, uint32_t *words,
                      const struct origin *origin, struct findings *findings)
{
    struct tile_form bd;
    form_on(tile, BD_FORM, &bd);
    bool good = take_fields(&(struct step_parser){fields, origin, findings, .tile = tile},
                            bd.fields, &bd.form.preset);
    memcpy(words, bd.form.preset.words, sizeof bd.form.preset.words);
    return good;
}

/* Counts the words, and stores them if there is room. WORD*N is that word N times. */
static bool take_block_words(struct step_parser parser, uint32_t *words, uint32_t *count)
{
    for (*count = 0; !at_end(&parser);) {
        uint64_t word = 0, run = 1;
        if (!take_number(&parser, "the word", 0, UINT32_MAX, &word) ||
            (take_char(&parser, '*') &&
             !take_number(&parser, "the count", 1, MAX_BLOCK_WORDS, &run)))
            return false;
        if (*count + run > MAX_BLOCK_WORDS)
            return refuse_input(parser.findings, parser.origin,
                                "the block is longer than a tile, which has %d words",
                                MAX_BLOCK_WORDS);
        for (uint32_t i = 0; words && word && i < run; i++)
            words[*count + i] = (uint32_t)word;
        *count += (uint32_t)run;
    }
    return true;
}

static bool take_block(struct step_parser *parser, struct insn *insn)
{
    struct arena *arena = parser->findings->arena;
    uint64_t address = 0;
    *insn = (struct insn){.op = OP_BLOCK_WRITE};
    if (!take_number(parser, "the address", 0, UINT32_MAX, &address) ||
        !take_block_words(*parser, NULL, &insn->block.count))
        return false;
    if (arena->total > MAX_LISTING_BYTES)
        return refuse_input(parser->findings, parser->origin,
                            "the steps so far take more than the limit of %d MiB",
                            MAX_LISTING_BYTES >> 20);
    uint32_t *words = ARENA_ARRAY(arena, uint32_t, insn->block.count);
    insn->address = (uint32_t)address;
    insn->block.words = words;
    return take_block_words(*parser, words, &insn->block.count);
}

static bool take_placed(struct step_parser *parser, const struct form *form, struct insn *insn)
{
    struct tile tile = {0};
    if (!take_tile(parser, &tile))
        return false;
    struct tile_form room;
    form = form_on(parser->tile, form, &room);
    if (!(form->tiles >> parser->tile->kind & 1))
        return refuse_input(parser->findings, parser->origin, "%s is not for a %s tile", form->verb,
                            parser->tile->name);
    struct reg reg = {.kind = form->reg};
    struct step_operands operands = form->preset;
    if (!take_register(parser, form, &reg) || !take_fields(parser, form->fields, &operands))
        return false;
    if (form->op == OP_SYNC) {
        *insn = insn_of(OP_SYNC, &operands);
        insn->sync.first = tile;
        insn->sync.direction = (uint8_t)reg.direction;
        insn->sync.channel = (uint8_t)reg.index;
        return true;
    }
    reg.word = form->op == OP_BLOCK_WRITE ? 0 : operands.words[AT_REG_WORD];
    uint32_t offset = reg_offset(parser->tile, reg);
    if (reg_decode(parser->tile, offset).kind != reg.kind)
        return refuse_input(parser->findings, parser->origin, "a %s tile has no such register",
                            parser->tile->name);
    *insn = insn_of(form->op, &operands);
    insn->address = tile_address(tile, offset);
    if (form->op == OP_BLOCK_WRITE) {
        insn->block.words = arena_copy(parser->findings->arena, &operands, sizeof operands);
        insn->block.count = parser->tile->bd_words;
    }
    return true;
}

static bool take_step(struct step_parser *parser, struct insn *insn)
{
    struct step_parser before = *parser;
    struct word verb = take_word(parser);
    const struct form *form = forms;
    while (form->verb && !word_is(verb, form->verb))
        form++;
    if (!form->verb)
        return expected(&before, "a step such as bd, patch, push, sync, poll, lock or write");
    if (form->place != PLACE_NONE)
        return take_placed(parser, form, insn);
    if (!form->fields)
        return take_block(parser, insn);
    struct step_operands operands = form->preset;
    if (!take_fields(parser, form->fields, &operands))
        return false;
    *insn = insn_of(form->op, &operands);
    return true;
}

bool listing_parse(const struct device *device, const char *line, const struct origin *origin,
                   struct insn_list *insns, struct findings *findings)
{
    struct insn insn = {0};
    if (!take_step(&(struct step_parser){line, origin, findings, device_tile(device, 0), device},
                   &insn))
        return false;
    insn.origin = origin;
    *VEC_ADD(findings->arena, *insns) = insn;
    return true;
}
