#include "load/listing/forms.h"

#include <glib.h>

#define ALL UINT32_MAX
#define BY_TILE 0 /* form_on() fills it in */
#define BYTE(n) BITS(8 * (n) + 7, 8 * (n))
#define SHIM (1U << TILE_SHIM)
#define MEM (1U << TILE_MEM)
#define CORE (1U << TILE_CORE)
#define ANY (SHIM | MEM | CORE)

/* clang-format off */
#define FIELDS(...) .fields = (const struct field[]){__VA_ARGS__, {0}}
#define VALUE(mask)         {AT_VALUE, mask}
#define OF(name)            VALUE(BY_TILE), .in_tile = offsetof(struct tile_spec, name)
#define NUMBER(text, at)    {text, at, .style = STYLE_NUMBER}
#define NEEDED(text, at)    {text, at, .required = true}
#define SHOWN(text, at)     {text, at, .always = true}
#define FLAG(text, at)      {text, at, .style = STYLE_FLAG}
#define SECOND(text, mask)  {text, {AT_MASK, mask}, .style = STYLE_NUMBER}
#define BARE(text, word)    {text, {word, ALL}, STYLE_BARE, .required = true}
#define MASK                {"mask", {AT_MASK, ALL}, STYLE_HEX, .enable = {AT_EXTRA, 1}}
#define OR_WHOLE            {"value", {AT_VALUE, ALL}, .style = STYLE_WHOLE}, MASK
#define BUFFER              {"arg", {AT_EXTRA, ALL}, .required = true}, \
                            {"offset", {AT_VALUE, ALL}, .style = STYLE_WIDE}
#define RANGE               SECOND("columns", BYTE(0)), SECOND("rows", BYTE(1))
#define LOCK_OPERAND        {"value", {AT_REG_WORD, LOCK_REQUEST_VALUE}, STYLE_SIGNED, .required = true}
#define ONE_TILE            .preset = {{[AT_MASK] = 0x0101}}

const struct form forms[] = {
    {"bd", OP_BLOCK_WRITE, PLACE_INDEX, REG_BD, .tiles = ANY},
    {"patch", OP_PATCH, PLACE_INDEX, REG_BD, SHIM, FIELDS(BUFFER)},
    {"push", OP_WRITE, PLACE_CHANNEL, REG_QUEUE, ANY, FIELDS(
        NEEDED("bd", OF(queue_bd)), NUMBER("repeat", OF(queue_repeat)), FLAG("token", OF(queue_token)), OR_WHOLE)},
    {"sync", OP_SYNC, PLACE_CHANNEL, REG_UNKNOWN, ANY, FIELDS(RANGE), ONE_TILE},
    {"control", OP_WRITE, PLACE_CHANNEL, REG_CONTROL, ANY, FIELDS(
        NUMBER("controller_id", OF(control_controller_id)), FLAG("reset", OF(control_reset)),
        FLAG("pause_stream", OF(control_pause_stream)), FLAG("out_of_order", OF(control_out_of_order)),
        FLAG("compression", OF(control_compression)),
        NUMBER("finish_on_tlast", OF(control_finish_on_tlast)), OR_WHOLE)},
    {"poll", OP_MASK_POLL, PLACE_CHANNEL, REG_STATUS, ANY, FIELDS(
        {"idle", {AT_MASK, ALL}, .style = STYLE_CHOICE},
        {"space", {AT_MASK, ALL}, .style = STYLE_CHOICE},
        {"value", {AT_VALUE, ALL}, .style = STYLE_HEX},
        {"mask", {AT_MASK, ALL}, STYLE_HEX, .required = true})},
    {"lock", OP_WRITE, PLACE_INDEX, REG_LOCK, ANY, FIELDS(NEEDED("value", OF(lock_value)), MASK)},
    {"assert-queue", OP_ASSERT, PLACE_CHANNEL, REG_STATUS, ANY,
        FIELDS(NEEDED("tasks", OF(status_queue_size)))},
    {"assert-overflow", OP_ASSERT, PLACE_CHANNEL, REG_STATUS, ANY,
        FIELDS(NEEDED("flag", OF(status_flags[FLAG_OVERFLOW])))},
    {"assert-lock", OP_ASSERT, PLACE_INDEX, REG_LOCK, ANY,
        FIELDS(NEEDED("value", OF(lock_value)))},
    {"acquire", OP_MASK_POLL, PLACE_INDEX, REG_LOCK_REQUEST, ANY, FIELDS(LOCK_OPERAND),
        {{[AT_VALUE] = 1, [AT_MASK] = 1, [AT_REG_WORD] = LOCK_REQUEST_ACQUIRE}}},
    {"release", OP_MASK_POLL, PLACE_INDEX, REG_LOCK_REQUEST, ANY, FIELDS(LOCK_OPERAND),
        {{[AT_VALUE] = 1, [AT_MASK] = 1}}},
    {"bd-word", OP_WRITE, PLACE_INDEX, REG_BD, ANY, FIELDS(
        {"word", {AT_REG_WORD, BD_WORDS - 1}, .required = true},
        {"value", {AT_VALUE, ALL}, STYLE_HEX, .required = true}, MASK)},
    {"master", OP_WRITE, PLACE_MASTER, REG_MASTER, ANY, FIELDS(
        FLAG("enable", OF(port_enable)), FLAG("packet", OF(port_packet)),
        {"from", OF(master_slave), .style = STYLE_SLAVE, .always = true, .mode = CIRCUIT_MODE},
        {"arbiter", OF(master_arbiter), .always = true, .mode = PACKET_MODE},
        {"selects", OF(master_selects), .style = STYLE_HEX, .mode = PACKET_MODE},
        FLAG("drop_header", OF(master_drop_header)), OR_WHOLE)},
    {"slave", OP_WRITE, PLACE_SLAVE, REG_SLAVE, ANY, FIELDS(
        FLAG("enable", OF(port_enable)), FLAG("packet", OF(port_packet)), OR_WHOLE)},
    {"slot", OP_WRITE, PLACE_SLAVE, REG_SLOT, ANY, FIELDS(
        {"rule", {AT_REG_WORD, SLOTS - 1}, .always = true}, FLAG("enable", OF(slot_enable)),
        SHOWN("id", OF(slot_id)), {"id_mask", OF(slot_mask), .style = STYLE_HEX, .always = true},
        SHOWN("arbiter", OF(slot_arbiter)), SHOWN("select", OF(slot_select)), OR_WHOLE)},
    {"mux", OP_WRITE, PLACE_TILE, REG_MUX, SHIM, FIELDS(
        NUMBER("mm2s0", VALUE(BY_TILE)), NUMBER("mm2s1", VALUE(BY_TILE)), OR_WHOLE)},
    {"demux", OP_WRITE, PLACE_TILE, REG_DEMUX, SHIM, FIELDS(
        NUMBER("s2mm0", VALUE(BY_TILE)), NUMBER("s2mm1", VALUE(BY_TILE)), OR_WHOLE)},
    {"core-control", OP_WRITE, PLACE_TILE, REG_CORE_CONTROL, CORE, FIELDS(
        FLAG("enable", OF(core_enable)), FLAG("reset", OF(core_reset)), OR_WHOLE)},

    {"merge-sync", OP_MERGE_SYNC, FIELDS(NEEDED("tokens", VALUE(BYTE(0))), SECOND("columns", BYTE(0)))},
    {"load-pdi", OP_LOAD_PDI, FIELDS(NEEDED("id", VALUE(BITS(15, 0))), SECOND("size", ALL),
        {"address", {AT_ADDRESS, ALL}, .style = STYLE_HEX})},
    {"scratchpad", OP_CREATE_SCRATCHPAD, FIELDS(NEEDED("bytes", VALUE(ALL)), SECOND("usage", BYTE(0)))},
    {"update", OP_UPDATE, FIELDS(BARE("address", AT_ADDRESS),
        {"index", {AT_MASK, BYTE(0)}, .required = true}, SECOND("function", BYTE(1)),
        NEEDED("operand", VALUE(ALL)))},
    {"preempt", OP_PREEMPT, FIELDS(SHOWN("level", VALUE(BYTE(0))))},
    {"delay", OP_DELAY, FIELDS(NEEDED("cycles", VALUE(ALL)))},
    {"nothing", OP_NOTHING, FIELDS(SHOWN("code", VALUE(ALL)), SECOND("id", ALL))},
    {"unknown", OP_UNKNOWN, FIELDS(SHOWN("code", VALUE(ALL)))},

    {"write", OP_WRITE, FIELDS(BARE("address", AT_ADDRESS), BARE("value", AT_VALUE))},
    {"maskwrite", OP_MASK_WRITE, FIELDS(
        BARE("address", AT_ADDRESS), BARE("value", AT_VALUE), BARE("mask", AT_MASK)),
        {{[AT_EXTRA] = 1}}},
    {"maskpoll", OP_MASK_POLL, FIELDS(
        BARE("address", AT_ADDRESS), BARE("value", AT_VALUE), BARE("mask", AT_MASK))},
    {"blockwrite", OP_BLOCK_WRITE, .place = PLACE_NONE},
    {"patch-at", OP_PATCH, FIELDS(BARE("address", AT_ADDRESS), BUFFER)},
    {"sync-at", OP_SYNC, FIELDS(SHOWN("column", VALUE(BYTE(0))), SHOWN("row", VALUE(BYTE(1))),
        SHOWN("direction", VALUE(BYTE(2))), SHOWN("channel", VALUE(BYTE(3))), RANGE), ONE_TILE},
    {0},
};
/* clang-format on */

static struct bits bd_bits(const struct tile_spec *tile, enum bd_field field)
{
    return (struct bits){tile->bd[field].word, tile->bd[field].mask};
}

static enum field_style bd_style(enum bd_field field, uint32_t mask)
{
    if (bd_field_is_biased(field))
        return STYLE_PLUS_ONE;
    if (field == BD_ACQUIRE_VALUE || field == BD_RELEASE_VALUE)
        return STYLE_SIGNED;
    if (field == BD_ADDRESS || field == BD_ADDRESS_HIGH)
        return STYLE_HEX;
    return __builtin_popcount(mask) == 1 ? STYLE_FLAG : STYLE_NUMBER;
}

static void list_bd_fields(const struct tile_spec *tile, struct field *field)
{
    for (enum bd_field id = 0; id < BD_FIELD_COUNT; id++) {
        struct bits at = bd_bits(tile, id);
        if (!at.mask)
            continue;
        *field = (struct field){bd_field_names[id], at, bd_style(id, at.mask),
                                .always = id == BD_LENGTH};
        if (id == BD_NEXT)
            field->enable = bd_bits(tile, BD_USE_NEXT);
        else if (id == BD_PACKET_ID)
            field->enable = bd_bits(tile, BD_PACKET);
        else if (id == BD_ACQUIRE_LOCK || id == BD_ACQUIRE_VALUE)
            field->enable = bd_bits(tile, BD_ACQUIRE);
        field++;
    }
    *field = (struct field){0};
}

const struct form *form_on(const struct tile_spec *tile, const struct form *form,
                           struct tile_form *room)
{
    room->form = *form;
    room->form.fields = room->fields;
    if (form->op == OP_BLOCK_WRITE) {
        bd_set(tile, room->form.preset.words, BD_VALID, 1);
        list_bd_fields(tile, room->fields);
        return &room->form;
    }
    if (form->op == OP_PATCH)
        room->form.preset.words[AT_REG_WORD] = tile->bd[BD_ADDRESS].word;
    for (size_t i = 0; (room->fields[i] = form->fields[i]).name; i++) {
        struct field *field = &room->fields[i];
        if (field->in_tile)
            field->at.mask = G_STRUCT_MEMBER(const uint32_t, tile, field->in_tile);
        else if (field->at.mask == BY_TILE)
            field->at.mask = tile->ports->shim_dma[form->reg == REG_MUX ? MM2S : S2MM][i].mux_field;
        if (field->style == STYLE_CHOICE) /* a poll's idle, then its space */
            field->choice = i == 0 ? status_busy(tile) : status_queue_full(tile);
        field->packet_bit = tile->port_packet;
    }
    if (form->op == OP_ASSERT)
        room->form.preset.words[AT_MASK] = room->fields->at.mask;
    return &room->form;
}

/* clang-format off */
static const struct insn_part *parts_of(enum opcode op)
{
    static const struct insn_part
        patch[] = {INSN_PART(patch.offset, 8, AT_VALUE, 0), INSN_PART(patch.arg, 4, AT_EXTRA, 0), {0}},
        sync[] = {INSN_PART(sync.first, 2, AT_VALUE, 0), INSN_PART(sync.direction, 1, AT_VALUE, 2),
                  INSN_PART(sync.channel, 1, AT_VALUE, 3), INSN_PART(sync.columns, 1, AT_MASK, 0),
                  INSN_PART(sync.rows, 1, AT_MASK, 1), {0}},
        update[] = {INSN_PART(update.operand, 4, AT_VALUE, 0), INSN_PART(update.index, 1, AT_MASK, 0),
                    INSN_PART(update.function, 1, AT_MASK, 1), {0}},
        others[] = {INSN_PART(value, 4, AT_VALUE, 0), INSN_PART(mask, 4, AT_MASK, 0), {0}};
    return op == OP_PATCH ? patch : op == OP_SYNC ? sync : op == OP_UPDATE ? update : others;
}
/* clang-format on */

struct step_operands operands_of(const struct insn *insn)
{
    struct step_operands out = {
        {[AT_ADDRESS] = insn->address, [AT_EXTRA] = insn->op == OP_MASK_WRITE}};
    insn_pack(insn, parts_of(insn->op), out.words);
    if (insn->op == OP_WRITE)
        out.words[AT_MASK] = 0;
    return out;
}

struct insn insn_of(enum opcode op, const struct step_operands *operands)
{
    bool is_masked = op == OP_WRITE && operands->words[AT_EXTRA];
    struct insn insn = {is_masked ? OP_MASK_WRITE : (uint8_t)op,
                        .address = operands->words[AT_ADDRESS]};
    insn_unpack(&insn, parts_of(op), operands->words);
    return insn;
}
