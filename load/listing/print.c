/* An instruction as one line of a listing. */
#include "load/listing.h"
#include "load/listing/forms.h"

#include <inttypes.h>
#include <string.h>

enum { SHORTEST_RUN = 3 };

/* An instruction, taken apart. */
struct printed_step {
    struct tile tile;
    const struct tile_spec *spec;
    struct reg reg;
    uint32_t masked; /* the bits that a masked write changes */
    bool placed;     /* the tile and register exist */
    struct step_operands operands;
};

static struct printed_step step_of(const struct device *device, const struct insn *insn)
{
    struct printed_step step = {address_tile(insn->address), .operands = operands_of(insn)};
    bool syncs = insn->op == OP_SYNC;
    step.masked = insn->op == OP_MASK_WRITE ? insn->mask : 0;
    step.tile = syncs ? insn->sync.first : step.tile;
    step.spec = device_tile(device, step.tile.row);
    step.reg = syncs ? (struct reg){REG_UNKNOWN, insn->sync.direction, .index = insn->sync.channel}
                     : reg_decode(step.spec, address_offset(insn->address));
    step.placed =
        step.tile.col < NPU_MAX_COLUMNS && step.tile.row < device->rows &&
        (!syncs || (insn->sync.direction <= MM2S && insn->sync.channel < step.spec->channels));
    return step;
}

static bool in_mode(const struct field *field, const struct step_operands *operands)
{
    return field->mode == ANY_MODE ||
           (field->mode == PACKET_MODE) == !!(operands->words[AT_VALUE] & field->packet_bit);
}

/* The bits that differ from the preset and that no field would print. */
static struct step_operands bits_missed(const struct field *fields,
                                        const struct step_operands *operands,
                                        const struct step_operands *preset, bool with_whole)
{
    struct step_operands missed;
    for (size_t i = 0; i < BD_WORDS; i++)
        missed.words[i] = operands->words[i] ^ preset->words[i];
    for (const struct field *field = fields; field->name; field++) {
        if (!in_mode(field, operands) || (field->style == STYLE_WHOLE && !with_whole))
            continue;
        missed.words[field->at.word] &= ~field->at.mask;
        missed.words[field->enable.word] &= ~field->enable.mask;
        if (field->style == STYLE_WIDE)
            missed.words[field->at.word + 1] = 0;
    }
    return missed;
}

static bool fields_hold(const struct field *fields, const struct step_operands *operands,
                        const struct step_operands *preset)
{
    struct step_operands missed = bits_missed(fields, operands, preset, true);
    return memcmp(&missed, &(struct step_operands){0}, sizeof missed) == 0;
}

static void print_port(GString *text, const struct tile_spec *tile, enum port_side side,
                       unsigned index)
{
    struct port port = port_at(tile, side, index);
    if (port.bundle == BUNDLE_COUNT)
        g_string_append_printf(text, "%u", index);
    else
        g_string_append_printf(text, "%s:%u", bundle_name(port.bundle), port.channel);
}

static void print_field(GString *text, const struct field *field, const struct printed_step *step)
{
    const uint32_t *word = &step->operands.words[field->at.word];
    uint32_t value = field_get(field->at.mask, *word);
    if (field->style == STYLE_BARE) {
        g_string_append_printf(text, " 0x%08X", value);
        return;
    }
    g_string_append_c(text, ' ');
    g_string_append(text, field->name);
    if (field->style == STYLE_CHOICE || (field->style == STYLE_FLAG && value))
        return;
    g_string_append_c(text, '=');
    if (field->style == STYLE_HEX || field->style == STYLE_WHOLE)
        g_string_append_printf(text, "0x%X", value);
    else if (field->style == STYLE_SIGNED)
        g_string_append_printf(text, "%d", lock_operand(value));
    else if (field->style == STYLE_WIDE)
        g_string_append_printf(text, "%" PRIu64, (uint64_t)word[1] << 32 | value);
    else if (field->style == STYLE_SLAVE)
        print_port(text, step->spec, SLAVE, value);
    else
        g_string_append_printf(text, "%u", value + (field->style == STYLE_PLUS_ONE));
}

static bool differs(struct bits bits, const struct step_operands *a, const struct step_operands *b)
{
    return (a->words[bits.word] ^ b->words[bits.word]) & bits.mask;
}

static bool is_shown(const struct field *field, const struct step_operands *operands,
                     const struct step_operands *assumed)
{
    if (field->style == STYLE_CHOICE)
        return operands->words[field->at.word] == field->choice;
    return field->always || field->required || differs(field->at, operands, assumed) ||
           operands->words[field->enable.word] & field->enable.mask ||
           (field->style == STYLE_WIDE && operands->words[field->at.word + 1]);
}

static void print_fields(GString *text, const struct field *fields, const struct printed_step *step,
                         const struct step_operands *preset)
{
    const struct step_operands *operands = &step->operands;
    struct step_operands missed = bits_missed(fields, operands, preset, false);
    struct step_operands assumed = *preset, printed = {0};
    for (const struct field *field = fields; field->name; field++)
        if (field->enable.mask && is_shown(field, operands, preset))
            assumed.words[field->enable.word] |= field->enable.mask;
    for (const struct field *field = fields; field->name; field++) {
        bool whole = missed.words[field->at.word] != 0;
        bool shown = is_shown(field, operands, &assumed) ||
                     (field->style == STYLE_FLAG && step->masked & field->at.mask);
        if (!shown || whole != (field->style == STYLE_WHOLE) || !in_mode(field, operands) ||
            printed.words[field->at.word] & field->at.mask)
            continue;
        printed.words[field->at.word] |= field->at.mask;
        print_field(text, field, step);
    }
}

static void print_head(GString *text, const struct form *form, const struct printed_step *step)
{
    g_string_append(text, form->verb);
    if (form->place == PLACE_NONE)
        return;
    g_string_append_printf(text, " %s %u,%u", step->spec->name, step->tile.col, step->tile.row);
    if (form->place == PLACE_CHANNEL)
        g_string_append_printf(text, " %s", direction_name(step->reg.direction));
    if (form->place == PLACE_CHANNEL || form->place == PLACE_INDEX)
        g_string_append_printf(text, " %u", step->reg.index);
    if (form->place == PLACE_MASTER || form->place == PLACE_SLAVE) {
        g_string_append_c(text, ' ');
        print_port(text, step->spec, form->place == PLACE_MASTER ? MASTER : SLAVE, step->reg.index);
    }
}

static void print_block(GString *text, const struct form *form, const struct insn *insn)
{
    g_string_append_printf(text, "%s 0x%08X", form->verb, insn->address);
    const uint32_t *words = insn->block.words;
    for (uint32_t i = 0, run; i < insn->block.count; i += run) {
        for (run = 1; i + run < insn->block.count && words[i + run] == words[i];)
            run++;
        g_string_append_printf(text, " %#x", words[i]);
        if (run >= SHORTEST_RUN)
            g_string_append_printf(text, "*%u", run);
        else
            run = 1;
    }
}

static bool print_as(GString *text, const struct form *form, const struct insn *insn,
                     struct printed_step step)
{
    if (form->op != insn->op && (form->op != OP_WRITE || insn->op != OP_MASK_WRITE))
        return false;
    struct tile_form room;
    if (form->place != PLACE_NONE) {
        if (!step.placed || step.reg.kind != form->reg || !(form->tiles >> step.spec->kind & 1))
            return false;
        form = form_on(step.spec, form, &room);
        step.operands.words[insn->op == OP_SYNC ? AT_VALUE : AT_ADDRESS] = 0;
        step.operands.words[AT_REG_WORD] = step.reg.word;
        if (insn->op == OP_BLOCK_WRITE) {
            if (step.reg.word != 0 || insn->block.count != step.spec->bd_words)
                return false;
            step.operands = (struct step_operands){0};
            memcpy(step.operands.words, insn->block.words, sizeof(uint32_t) * insn->block.count);
        }
    } else if (!form->fields) {
        print_block(text, form, insn);
        return true;
    }
    /* A form with no place is its op's last, but for the plain write. */
    bool is_last = form->place == PLACE_NONE && form->op == insn->op;
    if (!is_last && !fields_hold(form->fields, &step.operands, &form->preset))
        return false;
    print_head(text, form, &step);
    print_fields(text, form->fields, &step, &form->preset);
    return true;
}

void listing_print(GString *text, const struct device *device, const struct insn *insn)
{
    struct printed_step step = step_of(device, insn);
    const struct form *form = forms;
    while (form->verb && !print_as(text, form, insn, step))
        form++;
}
