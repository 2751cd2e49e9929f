/* What the parts of the plain model ask of each other. */
#ifndef AIESIM_TESTS_ORACLE_PLAIN_PARTS_H
#define AIESIM_TESTS_ORACLE_PLAIN_PARTS_H

#include "tests/oracle/plain.h"

#define MODE_RESET BIT(0)
#define MODE_OUT_OF_ORDER BIT(1)
#define MODE_FINISH_ON_TLAST BIT(2)

/* One step in the making. */
struct move {
    struct plain *plain;
    struct plain_state *state;
    struct plain_effect *effect;
};

struct stream_word {
    uint16_t marks; /* WORD_* */
    struct plain_value data;
};

struct plain_channel *channel_state(struct move *move, actor_id channel);
uint8_t *lock_state(struct move *move, lock_id lock);
bool try_acquire(struct move *move, lock_id lock, int units);
void release_lock(struct move *move, lock_id lock, int units);
const uint32_t *bd_words(struct move *move, struct tile tile, unsigned bd);
uint16_t *bd_version(struct move *move, struct tile tile, unsigned bd);
void store_bd(struct move *move, struct tile tile, unsigned bd, const uint32_t *words);
void note_access(struct move *move, struct plain_access access);
void store_word(struct move *move, unsigned space, uint32_t address, struct plain_value value);
void raise_error(struct move *move, enum finding_kind kind);

void build_fabric(struct plain *plain);
bool plain_send(struct move *move, actor_id sender, struct stream_word word);
bool plain_receive(struct move *move, actor_id receiver, struct stream_word *word);
bool plain_junction_step(struct move *move, unsigned junction);
bool tokens_arrive(const struct plain *plain, struct tile tile, unsigned controller_id);

void plain_channel_push(struct move *move, actor_id actor, uint32_t value);
bool plain_channel_will_load(struct move *move, actor_id actor, unsigned bd);
unsigned plain_channel_intake(struct move *move, actor_id actor);
bool plain_channel_step(struct move *move, actor_id actor);

bool plain_execute(struct move *move, const struct insn *insn);
bool plain_controller_step(struct move *move);

#endif
