/* Turns the settings of a trace unit into register values. */
#include "alloc/layout/trace.h"

enum {
    SLOTS_A_WORD = 4,
    EVENT_SLOTS = 8,
    PORT_IS_MASTER = 0x20,
    START_SHIFT = 16,
    STOP_SHIFT = 24
};

struct encoder {
    struct ir *ir;
    struct trace_setup *trace;
    const struct ir_op *op; /* the setting at hand */
};

uint32_t unit_register(enum trace_unit unit, uint32_t offset)
{
    static const uint32_t bases[TRACE_UNITS] = {0x34000, 0x14000, 0x34000, 0x94000};
    if (offset < PORT_SELECTION)
        return bases[unit] + offset;
    return (unit == UNIT_MEM_TILE ? 0xB0F00 : 0x3FF00) + offset - PORT_SELECTION;
}

enum trace_unit find_unit(enum tile_kind tile, const struct ir_attr *packet_type)
{
    if (tile != TILE_CORE)
        return tile == TILE_SHIM ? UNIT_SHIM : UNIT_MEM_TILE;
    return ir_attr_word(packet_type, "core mem") == UNIT_MEMORY ? UNIT_MEMORY : UNIT_CORE;
}

static int64_t known(const struct encoder *encoder, int64_t number, const char *what)
{
    if (number < 0)
        ir_warn(encoder->ir, encoder->op, "this trace unit has no such %s; 0 is written for it",
                what);
    return MAX(number, 0);
}

static int64_t event_of(const struct encoder *encoder, const struct ir_attr *event)
{
    const char *name = ir_attr_string(event);
    return known(encoder, name ? event_number(encoder->trace->unit, name) : ir_attr_int(event, -1),
                 "event");
}

static const struct ir_attr *item_of(const struct encoder *encoder, size_t index)
{
    return ir_item(ir_get(encoder->op, KEY_items), index);
}

static unsigned slot_of(const struct encoder *encoder, int64_t slots)
{
    int64_t slot = ir_attr_int(item_of(encoder, 0), -1);
    return (unsigned)known(encoder, slot < slots ? slot : -1, "slot");
}

/* The fields of one register share a write, which stands where the first of them does. */
static void set_field(const struct encoder *encoder, uint32_t offset, unsigned shift, int64_t value)
{
    struct trace_setup *trace = encoder->trace;
    VEC_FOR (write, trace->writes)
        if (write->offset == offset) {
            write->value |= (uint32_t)value << shift;
            return;
        }
    *VEC_ADD(encoder->ir->arena, trace->writes) =
        (struct trace_write){offset, (uint32_t)value << shift, encoder->op->origin};
}

static void set_slot(const struct encoder *encoder, uint32_t offset, unsigned slot, int64_t value)
{
    set_field(encoder, offset + 4 * (slot / SLOTS_A_WORD), 8 * (slot % SLOTS_A_WORD), value);
}

/* The third combination takes the first two as its inputs, and has no fields for them. */
static void encode_combination(const struct encoder *encoder)
{
    unsigned slot = slot_of(encoder, 3);
    if (slot < 2) {
        set_slot(encoder, COMBO_INPUTS, 2 * slot, event_of(encoder, item_of(encoder, 1)));
        set_slot(encoder, COMBO_INPUTS, 2 * slot + 1, event_of(encoder, item_of(encoder, 3)));
    }
    int logic = ir_attr_word(item_of(encoder, 2), "AND AND_NOT OR OR_NOT");
    set_slot(encoder, COMBO_CONTROL, slot, known(encoder, logic, "logic"));
}

static void encode_edge(const struct encoder *encoder)
{
    int64_t trigger = ir_attr_word(ir_get(encoder->op, KEY_trigger), "NONE RISING FALLING BOTH");
    trigger = known(encoder, trigger, "trigger");
    set_field(encoder, EDGE_CONTROL, 16 * slot_of(encoder, 2),
              event_of(encoder, ir_get(encoder->op, KEY_event)) | trigger << 9);
}

static void encode_boundary(const struct encoder *encoder, bool starts)
{
    const struct trace_setup *trace = encoder->trace;
    const struct ir_attr *broadcast = ir_get(encoder->op, KEY_broadcast);
    int64_t event;
    if (!broadcast)
        event = event_of(encoder, ir_get(encoder->op, KEY_event));
    else if (trace->is_on_exit)
        event = event_number(trace->unit, starts ? "USER_EVENT_1" : "USER_EVENT_0");
    else
        event = broadcast_event(trace->unit, ir_attr_int(broadcast, 0));
    set_field(encoder, TRACE_CONTROL, starts ? START_SHIFT : STOP_SHIFT, event);
}

static void encode_packet(const struct encoder *encoder)
{
    set_field(encoder, TRACE_PACKET, 0,
              encoder->trace->packet_id | field_put(HEADER_TYPE, encoder->trace->unit));
}

static void encode_control(const struct encoder *encoder)
{
    enum ir_kind kind = encoder->op->kind;
    if (kind == IR_TRACE_START || kind == IR_TRACE_STOP)
        encode_boundary(encoder, kind == IR_TRACE_START);
    else if (kind == IR_TRACE_PACKET)
        encode_packet(encoder);
    else if (kind == IR_TRACE_MODE && encoder->trace->unit == UNIT_CORE)
        set_field(encoder, TRACE_CONTROL, 0,
                  known(encoder, ir_attr_word(item_of(encoder, 0), "Event-Time Event-PC Execution"),
                        "mode"));
}

static void encode_port(const struct encoder *encoder)
{
    const struct ir_op *op = encoder->op;
    int bundle = ir_attr_word(ir_get(op, KEY_port), BUNDLE_WORDS);
    bool is_master = ir_attr_word(ir_get(op, KEY_direction), "S2MM MM2S") == S2MM;
    struct port port = {(enum bundle)bundle, (unsigned)ir_get_int(op, KEY_channel, 0)};
    const struct tile_spec *spec = device_tile(encoder->ir->device, encoder->trace->tile.row);
    int index = bundle >= 0 ? port_index(spec, is_master ? MASTER : SLAVE, port) : -1;
    set_slot(encoder, PORT_SELECTION, slot_of(encoder, EVENT_SLOTS),
             known(encoder, index, "port") | (is_master ? PORT_IS_MASTER : 0));
}

#define FOR_SETTINGS(encoder, kind)                                                    \
    for ((encoder)->op = ir_first(ir_body((encoder)->trace->op), kind); (encoder)->op; \
         (encoder)->op = ir_next_of((encoder)->op->next, kind))

static void encode_settings(struct encoder *encoder)
{
    const struct ir_block *body = ir_body(encoder->trace->op);
    unsigned events = 0;
    FOR_SETTINGS (encoder, IR_TRACE_COMBO)
        encode_combination(encoder);
    FOR_SETTINGS (encoder, IR_TRACE_EDGE)
        encode_edge(encoder);
    encoder->op = encoder->trace->op;
    if (!ir_first(body, IR_TRACE_PACKET))
        encode_packet(encoder);
    for (encoder->op = body->first; encoder->op; encoder->op = encoder->op->next)
        encode_control(encoder);
    FOR_SETTINGS (encoder, IR_TRACE_PORT)
        encode_port(encoder);
    FOR_SETTINGS (encoder, IR_TRACE_EVENT)
        if (events < EVENT_SLOTS)
            set_slot(encoder, TRACE_EVENTS, events++, event_of(encoder, item_of(encoder, 0)));
}

struct trace_word {
    const char *name;
    uint32_t number;
};

static const struct trace_word registers[] = {
    {"Timer_Control", TIMER_CONTROL},
    {"Event_Generate", EVENT_GENERATE},
    {"Trace_Control0", TRACE_CONTROL},
    {"Trace_Control1", TRACE_PACKET},
    {"Trace_Event0", TRACE_EVENTS},
    {"Trace_Event1", TRACE_EVENTS + 4},
    {"Combo_event_inputs", COMBO_INPUTS},
    {"Combo_event_control", COMBO_CONTROL},
    {"Edge_Detection_event_control", EDGE_CONTROL},
    {"Stream_Switch_Event_Port_Selection_0", PORT_SELECTION},
    {"Stream_Switch_Event_Port_Selection_1", PORT_SELECTION + 4},
    {NULL, 0},
};

/* Each with its lowest bit. */
static const struct trace_word fields[] = {
    {"Mode", 0},
    {"Trace_Start_Event", START_SHIFT},
    {"ID", 0},
    {"Trace_Stop_Event", STOP_SHIFT},
    {"Packet_Type", 12},
    {"Reset_Event", 8},
    {"Trace_Event0", 0},
    {"Trace_Event1", 8},
    {"Trace_Event2", 16},
    {"Trace_Event3", 24},
    {"Trace_Event4", 0},
    {"Trace_Event5", 8},
    {"Trace_Event6", 16},
    {"Trace_Event7", 24},
    {NULL, 0},
};

static const struct trace_word *find_number(const struct trace_word *table, const char *name)
{
    while (table->name && g_strcmp0(table->name, name) != 0)
        table++;
    return table;
}

static void encode_register(const struct encoder *encoder)
{
    const struct ir_op *op = encoder->op;
    const struct ir_attr *value = ir_get(op, KEY_value);
    const struct trace_word *reg = find_number(registers, ir_get_string(op, KEY_register));
    const struct trace_word *field = find_number(fields, ir_get_string(op, KEY_field));
    if (!reg->name || (ir_get(op, KEY_field) && !field->name))
        ir_warn(encoder->ir, op, "aiesim does not know this trace register or field, and omits it");
    else
        set_field(encoder, reg->number, field->number,
                  ir_attr_string(value) ? event_of(encoder, value) : ir_attr_int(value, 0));
}

void encode_trace(struct ir *ir, struct trace_setup *trace)
{
    struct encoder encoder = {ir, trace, NULL};
    if (trace->op->kind == IR_TRACE)
        encode_settings(&encoder);
    FOR_SETTINGS (&encoder, IR_TRACE_REG)
        encode_register(&encoder);
}
