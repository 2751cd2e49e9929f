/* The steps of the engine, by the file that holds them. */
#ifndef AIESIM_SIM_ENGINE_ENGINE_H
#define AIESIM_SIM_ENGINE_ENGINE_H

#include "sim/engine/machine.h"

/* actor.c: what differs between kinds of actor. */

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

/* mmio.c: the one way to change or look at a register. */
void mmio_write(struct machine *machine, struct actor *writer, uint32_t address, uint32_t value);
void mmio_mask_write(struct machine *machine, struct actor *writer, uint32_t address,
                     uint32_t value, uint32_t mask);
/* Carries out a write, block write or masked write of the controller. */
void mmio_apply(struct machine *machine, const struct insn *insn);
/* Has no effects. False if the value is not known. */
bool mmio_read(struct machine *machine, uint32_t address, uint32_t *value);
/* NULL if the address is outside the device. */
struct tile_state *mmio_decode(struct machine *machine, uint32_t address, struct reg *reg);

/* lock.c */
bool lock_allows(int value, struct lock_op op);
/* Each parks the actor and returns false if it cannot be done yet. */
bool lock_acquire(struct machine *machine, struct actor *actor, struct lock *lock,
                  struct lock_op op);
bool lock_release(struct machine *machine, struct actor *actor, struct lock *lock, int32_t value);
void lock_set(struct machine *machine, struct actor *actor, struct lock *lock, int32_t value);
void lock_park(struct lock *lock, struct actor *actor);
void lock_unpark(struct lock *lock, struct actor *actor);
void contest_take_turn(struct machine *machine, struct contest *contest, uint16_t party,
                       struct lock_op op, int before);

static inline struct lock *machine_lock(struct machine *machine, lock_id id)
{
    struct tile_state *tile = machine->tiles[id / MAX_LOCKS];
    return &(tile ? tile : machine_tile(machine, lock_tile(id)))->locks[lock_index(id)];
}

/* The acquire that a BD or a lock request encodes. */
static inline struct lock_op lock_acquire_op(int operand)
{
    return (struct lock_op){operand < 0 ? LOCK_TAKE : LOCK_TAKE_EQUAL, abs(operand)};
}

/* descriptor.c */
const struct transfer *descriptor_decode(struct machine *machine, struct channel *channel,
                                         unsigned bd);
void descriptor_forget(struct machine *machine, struct tile_state *tile, unsigned bd);
void descriptor_iterate(struct machine *machine, struct channel *channel, unsigned bd);
/* The lock that a BD's lock field means to this channel, or NULL if it is out of reach. */
struct lock *descriptor_lock(struct machine *machine, const struct channel *channel,
                             unsigned field);
/* The tile whose memory holds a word address of this channel; false if it is out of reach. */
bool descriptor_window(const struct machine *machine, const struct channel *channel, uint64_t word,
                       struct tile *tile);

/* host_access.c */
/* Sets a shim transfer's pace and load, from its pattern and its BD. */
void host_access_time(const struct machine *machine, const struct channel *channel,
                      struct transfer *transfer);
uint64_t host_row_words(const struct pattern *pattern); /* 0 if it is contiguous */

static inline double host_word_cycles(const struct timing *timing) /* at the full rate */
{
    return 4 / (timing->stream_bytes * timing->shim_efficiency);
}

/* payload.c: a channel's words, to and from memory. */
void payload_read(struct machine *machine, struct channel *channel, uint32_t *data, uint8_t *known,
                  uint64_t count);
void payload_write(struct machine *machine, struct channel *channel, const uint32_t *data,
                   const uint8_t *known, uint64_t count);
void payload_forget(struct machine *machine, const struct channel *channel,
                    const struct transfer *transfer);

/* channel.c */
unsigned channel_queue_size(const struct machine *machine, const struct channel *channel);
void channel_push(struct machine *machine, struct actor *writer, struct channel *channel,
                  uint32_t value);
void channel_control(struct machine *machine, struct actor *writer, struct channel *channel,
                     uint32_t value);
void channel_reset(struct machine *machine, struct channel *channel);
unsigned channel_tokens_coming(const struct channel *channel);
uint32_t channel_status(const struct channel *channel);
bool channel_run(struct machine *machine, struct channel *channel, ticks horizon);
bool channel_step(struct machine *machine, struct channel *channel);
void channel_transfer_done(struct machine *machine, struct channel *channel);

/* chain.c: what a channel has still to do, as the registers stand. */
struct chain {
    uint64_t bds; /* a bit for each */
    uint64_t words;
    bool endless;
};
struct chain chain_from(const struct channel *channel, unsigned bd);
/* The first unfinished task that has still to load the BD, or NULL. */
const struct task *chain_needs(const struct channel *channel, unsigned bd);
uint64_t chain_words_left(const struct channel *channel); /* of the running task; or ENDLESS */
bool chain_is_loaded(const struct channel *channel);
bool chain_releases(struct machine *machine, const struct channel *channel, uint64_t bds,
                    const struct lock *lock);
bool chain_may_release(struct machine *machine, const struct channel *channel,
                       const struct lock *lock);

static inline bool channel_busy(const struct channel *channel)
{
    return channel->tasks_begun != channel->tasks_ended;
}

static inline bool channel_was_killed(const struct channel *channel)
{
    return channel->killed && channel->killed == channel->tasks_begun;
}

/* token.c */
bool token_send(struct machine *machine, struct channel *channel); /* false: its FIFO is full */
const struct token *token_oldest(const struct channel *channel);   /* arrived or not; or NULL */
bool token_ready(const struct channel *channel);
ticks token_take(struct machine *machine, struct channel *channel); /* when it had arrived */
void tokens_move_on(struct machine *machine, ticks time);
/* The arbiter whose packet holds the channel's oldest token up, or NULL. */
struct arbiter *token_obstacle(const struct machine *machine, const struct channel *channel);

/* stream.c */
void stream_open_send(struct actor *actor, struct net *net, uint64_t words);
void stream_open_receive(struct machine *machine, struct actor *actor, struct tap *tap,
                         uint64_t words);
/* The sink has loaded a BD of that many words, which opens its intake. */
void stream_expect(struct machine *machine, struct tap *tap, uint64_t words);
void stream_refresh(struct machine *machine, struct actor *actor); /* its hold or phase changed */
uint64_t stream_room(const struct net *net);       /* with what its sinks can take */
uint64_t stream_free_space(const struct net *net); /* in FIFOs alone */
uint64_t stream_tap_room(const struct tap *tap);
bool stream_tap_is_full(const struct tap *tap);
uint64_t stream_available(const struct tap *tap); /* what its sink could take, of the words sent */
const struct tap *stream_laggard(const struct tap *tap); /* the sibling that keeps words from it */
void stream_send(struct machine *machine, struct net *net, uint64_t words, ticks done);
void stream_take(struct machine *machine, struct tap *tap, uint64_t words);
void stream_deliver(struct machine *machine, struct net *net);
void stream_settle(struct machine *machine); /* lets every net do what it now can */
void stream_relieve(struct machine *machine, struct net *net); /* it has more room than it had */
/* Makes room for `words` more in the net's data, and gives their index. */
size_t stream_reserve(struct machine *machine, struct net *net, uint64_t words);

static inline uint64_t tap_level(const struct tap *tap)
{
    return tap->net->sent - tap->taken;
}

/* packet.c */
const struct packet *packet_at(const struct net *net, uint64_t position);
void packet_begin(struct machine *machine, struct net *net, struct packet packet);
bool packet_ends_at(const struct net *net, uint64_t position);
bool packet_is_open(const struct net *net);
const struct rule *junction_rule(const struct junction *junction, unsigned id);
/* The rule for the packet at the head of its FIFO; NULL if there is no packet or no rule. */
const struct rule *junction_request(const struct junction *junction);
uint64_t junction_room(struct junction *junction); /* what it could pass on */
void junction_stir(struct machine *machine, struct junction *junction);
void junctions_run(struct machine *machine);

/* routes.c */
struct switch_state {
    uint32_t masters[MAX_PORTS], slaves[MAX_PORTS], slots[MAX_PORTS][SLOTS], mux[2];
    struct junction *junctions[MAX_PORTS];
    struct net *master_nets[MAX_PORTS], *trace_nets[2];
    struct arbiter *arbiters[ARBITERS + MAX_PORTS]; /* a direct flow has one for each master */
};
struct switch_state *routes_switch(struct machine *machine, struct tile_state *tile);
void routes_compile(struct machine *machine);

/* reach.c: who can send to whom, following packets through junctions. */
void reach_survey(struct machine *machine);

/* processor.c */
struct processor *processor_at(struct machine *machine, struct tile_state *tile);
void processor_install(struct machine *machine, const struct image_core *source);
void processor_control(struct machine *machine, struct actor *writer, struct processor *processor,
                       uint32_t value);
bool processor_run(struct machine *machine, struct processor *processor, ticks horizon);
bool processor_step(struct machine *machine, struct processor *processor);
uint32_t processor_register(const struct processor *processor); /* that its action names */
bool processor_poll_passes(struct machine *machine, const struct processor *processor);
bool processor_unknown_near(const struct machine *machine, struct tile tile);

/* control_port.c */
struct control_port *control_port_at(struct machine *machine, struct tile_state *tile);
bool control_port_step(struct machine *machine, struct control_port *port);

/* far_end.c */
void far_ends_create(struct machine *machine);
void far_end_assume(struct machine *machine, struct channel *channel);
bool far_end_step(struct machine *machine, struct far_actor *far);
void far_end_block_done(struct machine *machine, struct far_actor *far);

/* controller.c */
void controller_begin_dispatch(struct machine *machine, ticks time);
bool controller_step(struct machine *machine);
/* Whether the present instruction is a sync or poll that cannot pass yet. */
bool controller_blocked(struct machine *machine);
/* Finds a channel of the present sync that has no token; NULL if the device lacks that channel. */
bool controller_lacks_token(struct machine *machine, struct channel **channel);
/* The lock that the present instruction sets or requests, or NULL. */
struct lock *controller_lock(struct machine *machine, struct lock_op *op);
bool poll_is_steady(const struct insn *insn);

static inline const struct insn *controller_insn(const struct machine *machine)
{
    const struct insn_list *sequence = &machine->program->sequence;
    return machine->controller.pc < sequence->count ? &sequence->items[machine->controller.pc]
                                                    : NULL;
}

static inline bool controller_done(const struct machine *machine)
{
    return machine->controller.actor.phase == PHASE_IDLE;
}

/* wait.c: who could end an actor's wait. */
enum { MAX_HELPERS = 16 };
struct helper {
    struct actor *actor;
    uint64_t words; /* as many as it certainly has to move */
};
struct wait {
    enum wait_reason reason; /* WAIT_NONE: it can take a step */
    struct lock *lock;
    struct lock_op op;
    bool for_turn;
    struct channel *channel; /* of a sync or poll */
    struct helper helpers[MAX_HELPERS];
    unsigned helper_count;
    const struct tap *dead_end;     /* a route that ends nowhere */
    const struct junction *no_rule; /* a packet that no slot or master accepts */
    const struct arbiter *arbiter;  /* a grant in the way */
};
/* `words` is how many are asked of an actor that is moving some. */
void wait_of(struct machine *machine, struct actor *actor, uint64_t words, struct wait *wait);
/* The lock operation that the actor stands at, or NULL. */
struct lock *wait_lock(struct machine *machine, struct actor *actor, struct lock_op *op);
/* Whether the actor, or someone that its wait chain leads to, can take a step. */
bool wait_can_end(struct machine *machine, struct actor *actor);

#endif
