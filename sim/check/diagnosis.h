/* The explanation of a deadlock, while it is being worked out. */
#ifndef AIESIM_SIM_CHECK_DIAGNOSIS_H
#define AIESIM_SIM_CHECK_DIAGNOSIS_H

#include "sim/check/leads.h"
#include "sim/check/wait_chain.h"

struct diagnosis {
    struct checker *checker;
    struct wait_chain chain;
    const char *cause;
    bool is_guess;         /* something that is not known could end the wait */
    struct finding *draft; /* collects the notes, the hint and the mends */
};

#define SAY(diagnosis, origin, ...) \
    NOTE((diagnosis)->checker, (diagnosis)->draft, origin, __VA_ARGS__)

static inline void mend(struct diagnosis *diagnosis, struct mend mend)
{
    checker_mend(diagnosis->checker, diagnosis->draft, mend);
}

/* The next instruction that writes the address, if the sequence could go on. */
static inline const struct insn *later_write(const struct machine *machine, uint32_t address)
{
    const struct insn_list *sequence = &machine->program->sequence;
    for (size_t i = machine->controller.pc; i < sequence->count; i++)
        if (sequence->items[i].op == OP_WRITE && sequence->items[i].address == address)
            return &sequence->items[i];
    return NULL;
}

static inline uint32_t address_of(const struct machine *machine, struct tile tile, struct reg reg)
{
    return reg_address(machine->program->device, tile, reg);
}

/* blame_locks.c */
void blame_cycle(struct diagnosis *diagnosis);
void blame_arbiter(struct diagnosis *diagnosis, const struct arbiter *arbiter);
bool kernel_may_act(const struct machine *machine, struct tile near, bool own_tile_only);
void blame_lock(struct diagnosis *diagnosis, const struct link *link);

/* blame_tasks.c */
void blame_endless_chain(struct diagnosis *diagnosis, const struct channel *channel);
void count_awaited_words(struct diagnosis *diagnosis, struct channel *channel);
void blame_idle_channel(struct diagnosis *diagnosis, struct channel *channel);
void blame_missing_token(struct diagnosis *diagnosis, struct channel *channel);

#endif
