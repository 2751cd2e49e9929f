/* Builds a Program by hand, a register write at a time, and runs it through the simulator. */
#ifndef AIESIM_TESTS_SUPPORT_RIG_H
#define AIESIM_TESTS_SUPPORT_RIG_H

#include "sim/sim.h"
#include "tests/support/aie2_fields.h"

#define TILE(col, row) ((struct tile){(uint8_t)(col), (uint8_t)(row)})
#define SENDER(tile, number) channel_actor(tile, MM2S, number)
#define RECEIVER(tile, number) channel_actor(tile, S2MM, number)

enum { RIG_ARGS = 4, SCRIPT_OPS = 16, FOREVER = 0 };

/* Addresses and lengths count words. A copy adds `value` to each word; a fill stores it. */
struct script_op {
    enum { SCRIPT_ACQUIRE, SCRIPT_RELEASE, SCRIPT_COPY, SCRIPT_FILL } kind;
    unsigned lock; /* of the core's own tile */
    int value;
    uint32_t from, to, words;
};

/* A core that runs its ops `turns` times. */
struct script {
    struct tile tile;
    unsigned turns, count;
    struct script_op ops[SCRIPT_OPS];
};

struct rig {
    struct arena arena;
    struct program program;
    struct image *image;
    struct insn_list *list; /* where instructions go: the configuration, later the sequence */
    VEC(struct script) scripts;
    struct host_data data[RIG_ARGS];
    struct sim_options options;

    struct findings findings;
    struct sim_result result;
    VEC(struct event) events;
};

struct rig_lock_use {
    int value; /* 0: none. An acquire waits for at least this much, and takes it */
    lock_id lock;
};

/* A BD in plain terms: words throughout, and no biases. Zero always means "not used". */
struct rig_bd {
    unsigned arg;    /* on a shim */
    int32_t address; /* from the start of the argument, or of the tile's own memory */
    uint32_t length;
    uint32_t wrap[3], step[4], pad_before[3], pad_after[3];
    uint32_t iterations, iteration_step;
    bool packet, no_tlast, chains, invalid;
    bool acquire_equal; /* wait for exactly acquire.value, and take nothing */
    unsigned packet_id, out_of_order_id, next;
    struct rig_lock_use acquire, release;
};

#define BD(...) (&(struct rig_bd){__VA_ARGS__})
#define THEN(bd) .chains = true, .next = (bd)

/* The options start as one nominal dispatch. */
struct rig *rig_create(const char *device);
void rig_free(struct rig *rig);
/* Ends the configuration. An instruction's source line is its index in the sequence, plus 1. */
void rig_sequence(struct rig *rig);

/* Adds an argument whose word i starts as first + i. Its final bytes are kept. */
unsigned rig_arg(struct rig *rig, uint32_t words, uint32_t first);

/* Those that return a number return the line of their last instruction. */
uint32_t rig_insn(struct rig *rig, struct insn insn);
uint32_t rig_write(struct rig *rig, struct tile tile, struct reg reg, uint32_t value);
uint32_t rig_poll(struct rig *rig, struct tile tile, struct reg reg, uint32_t mask, uint32_t value);
uint32_t rig_bd(struct rig *rig, struct tile tile, unsigned bd, const struct rig_bd *fields);
/* `flags` is QUEUE_TOKEN or 0. */
uint32_t rig_push(struct rig *rig, actor_id channel, unsigned bd, unsigned runs, uint32_t flags);
uint32_t rig_sync(struct rig *rig, actor_id channel);
uint32_t rig_await_idle(struct rig *rig, actor_id channel);
uint32_t rig_await_room(struct rig *rig, actor_id channel);
uint32_t rig_set_lock(struct rig *rig, lock_id lock, unsigned value);
uint32_t rig_control(struct rig *rig, actor_id channel, uint32_t mask, uint32_t value);
uint32_t rig_reset(struct rig *rig, actor_id channel);
uint32_t rig_fill(struct rig *rig, struct tile tile, uint32_t address, uint32_t words,
                  uint32_t first);
/* Writes a BD and pushes it to run once. */
uint32_t rig_task(struct rig *rig, actor_id channel, unsigned bd, const struct rig_bd *fields,
                  uint32_t flags);
struct reg channel_reg(enum reg_kind kind, actor_id channel);

struct rig_route {
    bool direct; /* a flow of the image; otherwise it is written to the switches */
    bool packet, keeps_header;
    unsigned packet_id; /* its low two bits are also the select value */
    unsigned lane;      /* the number of the port between tiles, 0 to 3 */
    unsigned arbiter;   /* the same in every switch */
};

#define ROUTE(...) (&(struct rig_route){__VA_ARGS__})

/* Routes from one sender with one lane make a broadcast; packet routes with one lane merge. */
void rig_route(struct rig *rig, actor_id from, actor_id to, const struct rig_route *route);
void rig_route_ports(struct rig *rig, struct flow_end from, struct flow_end to,
                     const struct rig_route *route);
/* Gives the channel its row's controller id, and a route for its tokens. */
void rig_token_route(struct rig *rig, actor_id channel);

void rig_core(struct rig *rig, const struct script *script);
/* `body` is MLIR. It may use %memory, a memref<16384xi32> of the whole tile; %lock0 to %lock15;
 * %zero and %one, of type index; and %port, an i32 0. The plain model cannot run such a core. */
void rig_core_body(struct rig *rig, struct tile tile, const char *body);

/* Simulates afresh, and keeps the findings, the result and the events of the first timed run. */
enum verdict rig_run(struct rig *rig);
/* The first finding of that kind and severity, or NULL. */
const struct finding *rig_finding(const struct rig *rig, enum finding_kind kind,
                                  enum severity severity);
/* Whether a nominal run with its replay settings shows an error of the finding's kind. */
bool rig_replays(struct rig *rig, const struct finding *finding);
/* The findings and their notes, one a line. */
const char *rig_report(struct rig *rig);

#endif
