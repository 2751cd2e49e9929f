/* Switchboxes and shim muxes, as register writes. */
#include "alloc/design/builder.h"

struct switchbox {
    struct image_builder *builder;
    struct tile tile;
    const struct tile_spec *spec;
    struct switch_setup *state;
};

struct port op_port(const struct ir_op *op, enum ir_key bundle, enum ir_key channel)
{
    return (struct port){(enum bundle)ir_get_int(op, bundle, 0),
                         (unsigned)MIN((uint64_t)ir_get_int(op, channel, 0), INT_MAX)};
}

bool refuse_port(struct ir *ir, const struct ir_op *op, struct tile tile, enum port_side side,
                 struct port port)
{
    return ir_error(ir, op, "%s tile %u,%u has no %s port %s : %u",
                    device_tile(ir->device, tile.row)->name, tile.col, tile.row,
                    side == SLAVE ? "source" : "destination", bundle_name(port.bundle),
                    port.channel);
}

static bool find_port(const struct switchbox *box, const struct ir_op *op, enum port_side side,
                      struct port port, uint32_t *index)
{
    int found = port_index(box->spec, side, port);
    *index = (uint32_t)found;
    return found >= 0 || refuse_port(box->builder->ir, op, box->tile, side, port);
}

static void write_port(const struct switchbox *box, const struct ir_op *op, enum reg_kind kind,
                       uint32_t index, uint32_t value)
{
    add_write(box->builder, op, box->tile, (struct reg){kind, .index = index},
              box->spec->port_enable | value);
}

static bool claim_master(const struct switchbox *box, const struct ir_op *op, struct port port,
                         uint32_t *index)
{
    if (!find_port(box, op, MASTER, port, index))
        return false;
    const struct ir_op *earlier = box->state->masters[*index];
    box->state->masters[*index] = op;
    return !earlier ||
           ir_error(box->builder->ir, op, "%s : %u of this switch is driven twice",
                    bundle_name(port.bundle), port.channel) ||
           ir_note(box->builder->ir, earlier, "it is first driven here");
}

static bool refuse_mixed_slave(const struct switchbox *box, const struct ir_op *op)
{
    return ir_error(box->builder->ir, op,
                    "a source port has either circuits or one set of packet rules");
}

static bool connect(const struct switchbox *box, const struct ir_op *op)
{
    uint32_t slave, master;
    if (!find_port(box, op, SLAVE, op_port(op, KEY_source_bundle, KEY_source_channel), &slave) ||
        !claim_master(box, op, op_port(op, KEY_dest_bundle, KEY_dest_channel), &master))
        return false;
    if (box->state->rules[slave])
        return refuse_mixed_slave(box, op);
    box->state->circuits[slave]++;
    write_port(box, op, REG_MASTER, master, field_put(box->spec->master_slave, slave));
    write_port(box, op, REG_SLAVE, slave, 0);
    return true;
}

static bool read_amsel(const struct switchbox *box, const struct ir_op *user, unsigned operand,
                       uint32_t *arbiter, uint32_t *select)
{
    const struct ir_op *amsel = ir_operand_op(user, operand, IR_AMSEL);
    if (!amsel)
        return ir_error(box->builder->ir, user, "%s needs the result of an aie.amsel",
                        ir_op_name(user));
    int64_t id = ir_get_int(amsel, KEY_arbiterID, 0), msel = ir_get_int(amsel, KEY_msel, 0);
    if (id < 0 || id >= ARBITERS || msel < 0 || msel >= SELECTS)
        return ir_error(box->builder->ir, amsel, "a switch has %d arbiters, each with %d selects",
                        ARBITERS, SELECTS);
    *arbiter = (uint32_t)id;
    *select = (uint32_t)msel;
    return true;
}

bool keeps_header(const struct ir_op *op, struct tile tile, struct port port)
{
    bool leads_to_memory =
        port.bundle == BUNDLE_DMA || (tile.row == 0 && port.bundle == BUNDLE_SOUTH);
    return ir_get_int(op, KEY_keep_pkt_header, !leads_to_memory) != 0;
}

static bool set_master(const struct switchbox *box, const struct ir_op *op)
{
    struct port port = op_port(op, KEY_bundle, KEY_channel);
    uint32_t master, arbiter = 0, select = 0, selects = 0;
    if (!claim_master(box, op, port, &master))
        return false;
    for (unsigned i = 0; i < op->operand_count; i++) {
        uint32_t previous = arbiter;
        if (!read_amsel(box, op, i, &arbiter, &select))
            return false;
        if (i > 0 && arbiter != previous)
            return ir_error(box->builder->ir, op, "a destination port listens to only one arbiter");
        selects |= 1U << select;
    }
    write_port(box, op, REG_MASTER, master,
               box->spec->port_packet |
                   (keeps_header(op, box->tile, port) ? 0 : box->spec->master_drop_header) |
                   field_put(box->spec->master_arbiter, arbiter) |
                   field_put(box->spec->master_selects, selects));
    return true;
}

static bool set_rules(const struct switchbox *box, const struct ir_op *op)
{
    uint32_t slave, slot = 0, arbiter = 0, select = 0;
    if (!find_port(box, op, SLAVE, op_port(op, KEY_bundle, KEY_channel), &slave))
        return false;
    if (box->state->rules[slave] || box->state->circuits[slave])
        return refuse_mixed_slave(box, op);
    box->state->rules[slave] = op;
    write_port(box, op, REG_SLAVE, slave, box->spec->port_packet);
    IR_FOR_KIND (rule, op, IR_RULE) {
        if (slot == SLOTS)
            return ir_error(box->builder->ir, rule, "a source port has room for %d rules", SLOTS);
        if (!read_amsel(box, rule, 0, &arbiter, &select))
            return false;
        add_write(box->builder, rule, box->tile,
                  (struct reg){REG_SLOT, .index = slave, .word = slot++},
                  box->spec->slot_enable |
                      field_put(box->spec->slot_id, (uint32_t)ir_get_int(rule, KEY_value, 0)) |
                      field_put(box->spec->slot_mask, (uint32_t)ir_get_int(rule, KEY_mask, 0)) |
                      field_put(box->spec->slot_select, select) |
                      field_put(box->spec->slot_arbiter, arbiter));
    }
    return true;
}

static bool connect_mux(const struct switchbox *box, const struct ir_op *op)
{
    struct port from = op_port(op, KEY_source_bundle, KEY_source_channel),
                to = op_port(op, KEY_dest_bundle, KEY_dest_channel);
    enum direction direction = from.bundle == BUNDLE_DMA ? MM2S : S2MM;
    struct port dma = direction == MM2S ? from : to, north = direction == MM2S ? to : from;
    if (dma.bundle != BUNDLE_DMA)
        return true; /* programmable logic, which an NPU lacks: the port stays silent */
    if (box->spec->kind != TILE_SHIM || dma.channel >= box->spec->channels ||
        north.bundle != BUNDLE_NORTH ||
        north.channel != box->spec->ports->shim_dma[direction][dma.channel].south)
        return ir_error(
            box->builder->ir, op,
            "a shim mux joins MM2S 0 and 1 to North 3 and 7, and North 2 and 3 to S2MM 0 and 1");
    uint32_t field = box->spec->ports->shim_dma[direction][dma.channel].mux_field;
    struct insn *insn = add_write(box->builder, op, box->tile,
                                  (struct reg){.kind = direction == MM2S ? REG_MUX : REG_DEMUX},
                                  field_put(field, MUX_DMA));
    insn->op = OP_MASK_WRITE;
    insn->mask = field;
    box->state->muxed[direction][dma.channel] = true;
    return true;
}

static bool configure_switch(struct image_builder *builder, const struct ir_op *container)
{
    struct ir *ir = builder->ir;
    struct tile tile = ir_op_tile(container);
    struct switch_setup **state = &builder->switches[tile_slot(ir->device, tile)];
    if (!*state)
        *state = ARENA_NEW(ir->arena, struct switch_setup);
    struct switchbox box = {builder, tile, op_tile_spec(ir, container), *state};
    IR_FOR_OPS (op, ir_body(container))
        if ((op->kind == IR_CONNECT &&
             !(container->kind == IR_SHIM_MUX ? connect_mux : connect)(&box, op)) ||
            (op->kind == IR_MASTERSET && !set_master(&box, op)) ||
            (op->kind == IR_PACKET_RULES && !set_rules(&box, op)))
            return false;
    return true;
}

bool configure_switches(struct image_builder *builder)
{
    for (enum ir_kind kind = IR_SWITCHBOX; kind <= IR_SHIM_MUX; kind++)
        IR_FOR_KIND (op, builder->device, kind)
            if (!configure_switch(builder, op))
                return false;
    return true;
}
