/* A tile's control port: it takes control packets word by word, and answers reads. */
#include "sim/chip/steps.h"

struct control_port *control_port_at(struct machine *machine, struct tile_state *tile)
{
    if (tile->control_port)
        return tile->control_port;
    struct control_port *port = tile->control_port = ARENA_NEW(machine->arena, struct control_port);
    machine_add_actor(machine, &port->actor, control_port_actor(tile->at));
    port->actor.inspects_words = true;
    port->actor.phase = PHASE_LOAD;
    port->net =
        (struct net){.source = &port->actor, .pace = machine->cost.core_pace, .tile = tile->at};
    port->tap = (struct tap){.net = &machine->no_net,
                             .sink = &port->actor,
                             .pace = machine->cost.core_pace,
                             .tile = tile->at};
    actor_wake(machine, &port->actor);
    return port;
}

static void reply(struct machine *machine, struct control_port *port, unsigned words)
{
    struct tile at = port->tap.tile;
    port->reply[0] = packet_header(at, 0, field_get(COMMAND_REPLY_ID, port->command));
    port->reply_known[0] = WORD_KNOWN;
    for (unsigned i = 0; i < words; i++) {
        bool known = mmio_read(machine, tile_address(at, address_offset(port->offset + 4 * i)),
                               &port->reply[i + 1]);
        port->reply_known[i + 1] = known ? WORD_KNOWN : 0;
    }
    port->reply_words = (uint8_t)(words + 1);
    stream_open_send(&port->actor, &port->net, port->reply_words);
}

static void take_command(struct machine *machine, struct control_port *port)
{
    port->command = port->word;
    port->expects_command = false;
    port->offset = field_get(COMMAND_OFFSET, port->word);
    unsigned words = field_get(COMMAND_WORDS, port->word) + 1;
    if (field_get(COMMAND_OPERATION, port->word) == COMMAND_READ)
        reply(machine, port, words);
    else
        port->words_due = words;
}

static void take_word(struct machine *machine, struct control_port *port)
{
    const struct packet *packet = packet_at(port->tap.net, port->tap.taken - 1);
    struct actor *source = packet ? packet->source : NULL;
    machine->write_origin =
        source && source->kind == ACTOR_CHANNEL ? as_channel(source)->task.origin : NULL;
    machine->seen.steered_by_data = true;
    INTERFERES(machine, INTERFERENCE_CONTROL_PACKET);
    if (packet && packet->start + 1 == port->tap.taken) {
        port->words_due = 0;
        port->expects_command = true;
        if (packet->has_header)
            return;
    }
    if (!port->word_known) {
        UNMODELLED(machine, UNMODELLED_CONTROL_PACKET, machine->write_origin,
                   .tile = port->tap.tile);
        machine->seen.needs_data = machine->halted = true;
    } else if (port->words_due) {
        port->words_due--;
        mmio_write(machine, &port->actor,
                   tile_address(port->tap.tile, address_offset(port->offset)), port->word);
        port->offset += 4;
        if (machine->routes_stale)
            routes_compile(machine);
    } else if (port->expects_command) {
        take_command(machine, port);
    } else {
        /* Packets may follow each other without a TLAST, padded with zeros. */
        port->expects_command = port->word != 0;
    }
}

bool control_port_step(struct machine *machine, struct control_port *port)
{
    if (port->actor.phase == PHASE_LOAD) {
        stream_open_receive(machine, &port->actor, &port->tap, 1);
    } else if (port->actor.phase == PHASE_ACT) {
        port->actor.phase = PHASE_LOAD;
        take_word(machine, port);
    } else {
        return false;
    }
    return true;
}
