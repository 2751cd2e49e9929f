/* What the controller's files share. The rest see it through steps.h and query.h. */
#ifndef AIESIM_SIM_CHIP_CONTROLLER_H
#define AIESIM_SIM_CHIP_CONTROLLER_H

#include "sim/chip/steps.h"

static inline enum reg_kind target_kind(const struct machine *machine, const struct insn *insn)
{
    return reg_at(machine->program->device, insn->address).kind;
}

/* controller_waits.c. The last three end a wait that is no longer blocked. */
void controller_prepare_wait(struct machine *machine, const struct insn *insn); /* at its start */
void controller_try_poll(struct machine *machine, const struct insn *insn);
void controller_take_tokens(struct machine *machine, const struct insn *insn);
void controller_take_any_tokens(struct machine *machine, uint32_t wanted);
void controller_finish_poll(struct machine *machine, const struct insn *insn);

/* controller_stores.c: carries out any instruction that writes. */
void controller_store(struct machine *machine, const struct insn *insn);

#endif
