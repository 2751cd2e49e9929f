/* What changes a machine, by the file that holds it. */
#ifndef AIESIM_SIM_CHIP_STEPS_H
#define AIESIM_SIM_CHIP_STEPS_H

#include "sim/chip/query.h"

/* machine.c. These make the thing if it has not been used yet. */
struct tile_state *machine_tile(struct machine *machine, struct tile at);
struct channel *machine_channel(struct machine *machine, struct tile_state *tile,
                                enum direction direction, unsigned number);
void machine_add_actor(struct machine *machine, struct actor *actor, actor_id id);
struct contest *machine_contest(const struct machine *machine, uint32_t resource); /* or NULL */
void machine_load_image(struct machine *machine, const struct image *image, bool loses_memory);
/* Gives the dispatch's host buffers what earlier dispatches have written in their places. */
void machine_hand_on_buffers(struct machine *machine, struct dispatch dispatch);

static inline struct lock *machine_use_lock(struct machine *machine, lock_id id)
{
    struct lock *locks = machine->locks[id / MAX_LOCKS];
    return &(locks ? locks : machine_tile(machine, lock_tile(id))->locks)[lock_index(id)];
}

static inline void machine_notify(struct machine *machine, const struct notice *notice)
{
    machine->rare_events++;
    machine->monitor.notify(machine->monitor.context, notice);
}

#define NOTIFY(machine, ...) machine_notify(machine, &(struct notice){.kind = __VA_ARGS__})
#define INTERFERES(machine, how) NOTIFY(machine, NOTICE_INTERFERENCE, .interference = (how))
#define ASSUME(machine, what) NOTIFY(machine, NOTICE_ASSUMPTION, .assumption = (what))
#define UNMODELLED(machine, ...) \
    NOTIFY(machine, NOTICE_UNMODELLED, .unmodelled = {.kind = __VA_ARGS__})

static inline void machine_emit(struct machine *machine, const struct event *event)
{
    for (unsigned i = 0; i < machine->observer_count; i++)
        if (machine->observers[i].wants & EVENT_BIT(event->kind))
            machine->observers[i].notify(machine->observers[i].context, event);
}

#define WANTED(machine, event_kind) G_UNLIKELY(EVENT_BIT(event_kind) & (machine)->wants)
#define EMIT(machine, event_kind, who, ...)                                        \
    do {                                                                           \
        (machine)->rare_events += !(EVENT_BIT(event_kind) & STEADY_EVENTS);        \
        if (WANTED(machine, event_kind))                                           \
            machine_emit(machine, &(struct event){.kind = event_kind,              \
                                                  .actor = (who)->id,              \
                                                  .subject = (who),                \
                                                  .cycle = to_cycles((who)->time), \
                                                  __VA_ARGS__});                   \
    } while (0)

/* actor.c: what differs between kinds of actor. Every step of an actor goes through these. */

/* Takes one step that moves no words. False if it must wait; it is woken when that may be over. */
bool actor_step(struct machine *machine, struct actor *actor);
/* The same, but it may go on with further steps that are due by `horizon`. */
bool actor_run(struct machine *machine, struct actor *actor, ticks horizon);
/* `count` words of its transfer, which `left` still includes. Without data there are no buffers. */
void actor_read_words(struct machine *machine, struct actor *actor, uint32_t *data, uint8_t *known,
                      uint64_t count);
void actor_write_words(struct machine *machine, struct actor *actor, const uint32_t *data,
                       const uint8_t *known, uint64_t count);
void actor_transfer_done(struct machine *machine, struct actor *actor);
void actor_set_hold(struct machine *machine, struct actor *actor, uint64_t hold);
/* Takes it off whatever it waits for or moves, and leaves it idle. */
void actor_abandon(struct machine *machine, struct actor *actor);

static inline void actor_wake(struct machine *machine, struct actor *actor)
{
    if (actor->awake)
        return;
    actor->awake = true;
    actor->next_awake = machine->awake;
    machine->awake = actor;
}

/* mmio.c: the one way to change a register. */
void mmio_write(struct machine *machine, struct actor *writer, uint32_t address, uint32_t value);
/* Writes of the controller, from `address` on. The mask is of the last word. */
void mmio_store(struct machine *machine, uint32_t address, struct stores stores);
/* Makes the channel or core that a register belongs to, so that a wait on it has one to name. */
void mmio_prepare_poll(struct machine *machine, uint32_t address);
/* Makes the tile too. NULL if no NPU has it. */
struct tile_state *mmio_use_tile(struct machine *machine, uint32_t address);

/* lock.c. The first two park the actor and return false if it cannot be done yet. */
bool lock_acquire(struct machine *machine, struct actor *actor, struct lock *lock,
                  struct lock_op op);
bool lock_release(struct machine *machine, struct actor *actor, struct lock *lock, int32_t value);
void lock_set(struct machine *machine, struct actor *actor, struct lock *lock, int32_t value);
void lock_park(struct lock *lock, struct actor *actor);
void lock_unpark(struct lock *lock, struct actor *actor);
void contest_take_turn(struct machine *machine, struct contest *contest, uint16_t party,
                       struct lock_op op, int before);

/* The acquire that a BD or a lock request encodes. */
static inline struct lock_op lock_acquire_op(int operand)
{
    return (struct lock_op){operand < 0 ? LOCK_TAKE : LOCK_TAKE_EQUAL, abs(operand)};
}

/* descriptor.c */
const struct transfer *descriptor_decode(struct machine *machine, struct channel *channel,
                                         unsigned bd);
void descriptor_iterate(struct machine *machine, struct channel *channel, unsigned bd);

static inline void descriptor_forget(struct tile_state *tile, unsigned bd)
{
    if (tile->transfers[bd])
        tile->transfers[bd]->reader = NULL;
}

/* host_access.c: sets a shim transfer's pace and load, and the load of those that it crowds. */
void host_slow_down(struct timing *timing, double factor);
void host_access_time(struct machine *machine, const struct channel *channel,
                      struct transfer *transfer);

/* payload.c: a channel's words, to and from memory. */
void payload_read(struct machine *machine, struct channel *channel, uint32_t *data, uint8_t *known,
                  uint64_t count);
void payload_write(struct machine *machine, struct channel *channel, const uint32_t *data,
                   const uint8_t *known, uint64_t count);
/* From the lowest to the highest word that a moving actor touches. The memories of a row of tiles
 * lie end to end, since one transfer can cross from a mem tile's into its neighbour's. */
struct payload_span {
    int space; /* the row, or -1 less the host buffer; 0 unless it is a channel that touches one */
    uint64_t first, last;
};
struct payload_span payload_span(const struct machine *machine, const struct actor *actor);
void payload_forget(struct machine *machine, const struct channel *channel,
                    const struct transfer *transfer);

/* channel.c */
void channel_push(struct machine *machine, struct actor *writer, struct channel *channel,
                  uint32_t value);
void channel_control(struct machine *machine, struct actor *writer, struct channel *channel,
                     uint32_t value);
void channel_reset(struct machine *machine, struct channel *channel);
bool channel_run(struct machine *machine, struct channel *channel, ticks horizon);
bool channel_step(struct machine *machine, struct channel *channel);
void channel_transfer_done(struct machine *machine, struct channel *channel);

/* token.c */
bool token_send(struct machine *machine, struct channel *channel);  /* false: its FIFO is full */
ticks token_take(struct machine *machine, struct channel *channel); /* when it had arrived */
void tokens_move_on(struct machine *machine, ticks time);

/* stream.c */
void stream_open_send(struct actor *actor, struct net *net, uint64_t words);
void stream_open_receive(struct machine *machine, struct actor *actor, struct tap *tap,
                         uint64_t words);
/* The sink has loaded a BD of that many words, which opens its intake. */
void stream_expect(struct machine *machine, struct tap *tap, uint64_t words);
void stream_refresh(struct machine *machine, struct actor *actor); /* its hold or phase changed */
void stream_send(struct machine *machine, struct net *net, uint64_t words, ticks done);
void stream_take(struct machine *machine, struct tap *tap, uint64_t words);
/* Makes the other sinks of a broadcast take what they must for this tap to get `words` more. */
void stream_drag_siblings(struct machine *machine, const struct tap *tap, uint64_t words);
void stream_deliver(struct machine *machine, struct net *net);
void stream_settle(struct machine *machine); /* lets every net do what it now can */
/* Whether two sinks that its words reach now write the same memory. */
bool stream_sinks_overlap(const struct machine *machine, const struct net *net);
void stream_relieve(struct machine *machine, struct net *net); /* it has more room than it had */
/* Makes room for `words` more in the net's data, and gives their index. */
size_t stream_reserve(struct machine *machine, struct net *net, uint64_t words);

/* packet.c */
void packet_begin(struct machine *machine, struct net *net, struct packet packet);
void junction_wake(struct machine *machine, struct junction *junction);
void junctions_run(struct machine *machine);

/* routes.c */
struct switch_state *routes_switch(struct machine *machine, struct tile_state *tile);
void routes_compile(struct machine *machine);

/* reach.c: who can send to whom, following packets through junctions. */
void reach_update(struct machine *machine);

/* processor.c */
struct processor *processor_at(struct machine *machine, struct tile_state *tile);
void processor_install(struct machine *machine, const struct image_core *source);
void processor_control(struct machine *machine, struct actor *writer, struct processor *processor,
                       uint32_t value);
bool processor_run(struct machine *machine, struct processor *processor, ticks horizon);
bool processor_step(struct machine *machine, struct processor *processor);

/* control_port.c */
struct control_port *control_port_at(struct machine *machine, struct tile_state *tile);
bool control_port_step(struct machine *machine, struct control_port *port);

/* far_end.c */
void far_ends_create(struct machine *machine);
void far_end_assume(struct machine *machine, struct channel *channel);
bool far_end_step(struct machine *machine, struct far_actor *far);
void far_end_block_done(struct machine *machine, struct far_actor *far);

/* controller.c */
bool controller_step(struct machine *machine);

#endif
