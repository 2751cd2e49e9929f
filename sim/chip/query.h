/* Questions about a machine, by the file that answers them. None changes what it will do. */
#ifndef AIESIM_SIM_CHIP_QUERY_H
#define AIESIM_SIM_CHIP_QUERY_H

#include "sim/chip/machine.h"

/* machine.c. What has not been used yet does not exist, and is given as NULL. */
struct actor *machine_actor(const struct machine *machine, actor_id id);
bool machine_has_contests(const struct machine *machine);
bool machine_turns_left(const struct machine *machine);
ticks machine_latest_time(const struct machine *machine);

static inline struct lock *machine_lock(const struct machine *machine, lock_id id)
{
    const struct tile_state *tile = machine->tiles[id / MAX_LOCKS];
    return tile ? &tile->locks[lock_index(id)] : NULL;
}

static inline struct channel *tile_channel(const struct tile_state *tile, struct reg reg)
{
    return tile->channels[reg.direction * MAX_CHANNELS + reg.index];
}

/* NULL unless the actor is a core whose program is known. */
static inline const struct core *actor_core(const struct actor *actor)
{
    return actor->kind == ACTOR_CORE ? as_processor(actor)->core : NULL;
}

/* NULL unless there is such an actor, and it is a channel that has loaded a BD. */
static inline const struct transfer *actor_transfer(const struct actor *actor)
{
    return actor && actor->kind == ACTOR_CHANNEL ? as_channel(actor)->transfer : NULL;
}

#define FOR_EACH_CHANNEL(name, machine)                       \
    VEC_FOR (each_, (machine)->actors)                        \
        for (const struct channel *name = as_channel(*each_); \
             name && name->actor.kind == ACTOR_CHANNEL; name = NULL)

/* mmio.c */
const struct tile_state *mmio_decode(const struct machine *machine, uint32_t address,
                                     struct reg *reg);
bool mmio_is_in_one_memory(const struct machine *machine, uint32_t address, uint32_t words);
/* False if the value is not known. */
bool mmio_read(const struct machine *machine, uint32_t address, uint32_t *value);

/* lock.c */
bool lock_allows(int value, struct lock_op op);

/* descriptor.c */
/* The lock that a BD's lock field means to this channel, or NO_LOCK if it is out of reach. */
lock_id descriptor_lock(const struct machine *machine, const struct channel *channel,
                        unsigned field);
/* The tile whose memory holds a word address of this channel; false if it is out of reach. */
bool descriptor_window(const struct machine *machine, const struct channel *channel, uint64_t word,
                       struct tile *tile);

/* host_access.c */
uint64_t host_row_words(const struct pattern *pattern); /* 0 if it is contiguous */

static inline double host_word_cycles(const struct timing *timing) /* at the full rate */
{
    return 4 / (timing->stream_bytes * timing->shim_efficiency);
}

/* channel.c */
unsigned channel_queue_size(const struct machine *machine, const struct channel *channel);
unsigned channel_tokens_coming(const struct channel *channel);
uint32_t channel_status(const struct channel *channel);

static inline bool channel_busy(const struct channel *channel)
{
    return channel->tasks_begun != channel->tasks_ended;
}

static inline bool channel_was_killed(const struct channel *channel)
{
    return channel->killed && channel->killed == channel->tasks_begun;
}

static inline uint64_t channel_tokens_left(const struct channel *channel)
{
    return channel->tokens.count - channel->tokens_taken + channel_tokens_coming(channel);
}

/* chain.c: what a channel has still to do, as the registers stand. */
struct bd_chain chain_from(const struct channel *channel, unsigned bd);
/* The first unfinished task that has still to load the BD, or NULL. */
const struct task *chain_needs(const struct channel *channel, unsigned bd);
uint64_t chain_words_left(const struct channel *channel); /* of the running task; or ENDLESS */
bool chain_is_loaded(const struct channel *channel);
bool chain_releases(const struct machine *machine, const struct channel *channel, uint64_t bds,
                    const struct lock *lock);
bool chain_may_release(const struct machine *machine, const struct channel *channel,
                       const struct lock *lock);

/* token.c */
const struct token *token_oldest(const struct channel *channel); /* arrived or not; or NULL */
bool token_ready(const struct channel *channel);
/* The arbiter whose packet holds the channel's oldest token up, or NULL. */
struct arbiter *token_obstacle(const struct machine *machine, const struct channel *channel);

/* stream.c */
uint64_t stream_room(const struct net *net);             /* with what its sinks can take */
uint64_t stream_free_space(const struct net *net);       /* in FIFOs alone */
uint64_t stream_slowest_position(const struct net *net); /* of its taps */
uint64_t stream_tap_room(const struct tap *tap);
bool stream_tap_is_full(const struct tap *tap);
uint64_t stream_available(const struct tap *tap); /* what its sink could take, of the words sent */
const struct tap *stream_laggard(const struct tap *tap); /* the sibling that keeps words from it */

/* The most words that a tap's sink can have taken beyond those of another on its net. */
uint64_t stream_lead(const struct tap *tap, const struct tap *sibling);

static inline uint64_t tap_level(const struct tap *tap)
{
    return tap->net->sent - tap->taken;
}

/* How far the net can have sent before the sink must take another word. */
static inline uint64_t tap_buffered_limit(const struct tap *tap)
{
    return tap->taken + tap->capacity + (tap->want ? MIN(tap->intake, tap->want) : tap->intake);
}

/* packet.c */
const struct packet *packet_at(const struct net *net, uint64_t position);
bool packet_ends_at(const struct net *net, uint64_t position);
bool packet_is_open(const struct net *net);
const struct rule *junction_rule(const struct junction *junction, unsigned id);
/* The rule for the packet at the head of its FIFO; NULL if there is no packet or no rule. */
const struct rule *junction_request(const struct junction *junction);
uint64_t junction_room(struct junction *junction);             /* what it could pass on */
uint64_t junction_free_space(const struct junction *junction); /* the same, into FIFOs alone */

/* processor.c */
uint32_t processor_register(const struct processor *processor); /* that its action names */
bool processor_poll_passes(const struct machine *machine, const struct processor *processor);
bool processor_unknown_near(const struct machine *machine, struct tile tile);

/* controller*.c, about the present instruction. */
bool controller_blocked(
    const struct machine *machine); /* it is a sync or poll that cannot pass yet */
/* Finds a channel of the sync that has no token; NULL if the device lacks that channel. */
bool controller_lacks_token(const struct machine *machine, struct channel **channel);
/* The lock that it sets or requests, or NULL. */
struct lock *controller_lock(const struct machine *machine, struct lock_op *op);
/* What it would write from its address on. The mask is of the last word. */
struct stores controller_stores(const struct machine *machine, uint32_t scratch[2]);
/* The cycles up to an instruction's effect, if nothing keeps it waiting. */
double controller_cost(const struct machine *machine, const struct insn *insn);
bool controller_resets_array(const struct machine *machine);
bool poll_is_steady(const struct machine *machine, const struct insn *insn);

static inline const struct insn *controller_insn(const struct machine *machine)
{
    const struct controller *controller = &machine->controller;
    return controller->pc < controller->end ? &machine->program->sequence.items[controller->pc]
                                            : NULL;
}

/* Of the whole run, which goes round the program's list as often as its options say. */
static inline unsigned machine_dispatch_count(const struct machine *machine)
{
    return machine->options->dispatches * program_dispatch_count(machine->program);
}

static inline bool controller_done(const struct machine *machine)
{
    return machine->controller.actor.phase == PHASE_IDLE;
}

/* wait.c: who could end an actor's wait. */
enum { MAX_BLOCKERS = 16 }; /* more than can reach one lock */
struct blocker {
    struct actor *actor;
    uint64_t words; /* as many as it certainly has to move */
    bool is_guess;  /* its code could not say whether it will help */
};
struct wait {
    enum wait_reason reason; /* WAIT_NONE: it can take a step */
    struct lock *lock;
    struct lock_op op;
    bool for_turn;
    struct channel *channel; /* of a sync or poll */
    struct blocker blockers[MAX_BLOCKERS];
    unsigned blocker_count;
    const struct tap *dead_end;     /* a route that ends nowhere */
    const struct junction *no_rule; /* a packet that no slot or master accepts */
    const struct arbiter *arbiter;  /* a grant in the way */
    uint64_t work;                  /* of finding all this out */
};
/* `words` is how many are asked of an actor that is moving some. */
void wait_of(const struct machine *machine, const struct actor *actor, uint64_t words,
             struct wait *wait);
/* The lock operation that the actor stands at, or NULL. */
struct lock *wait_lock(const struct machine *machine, const struct actor *actor,
                       struct lock_op *op);
/* Whether the actor, or someone that its wait chain leads to, can take a step. */
bool wait_can_end(const struct machine *machine, const struct actor *actor);

#endif
