/* What the controller's files share. The rest of the engine sees it through engine.h. */
#ifndef AIESIM_SIM_ENGINE_CONTROLLER_H
#define AIESIM_SIM_ENGINE_CONTROLLER_H

#include "sim/engine/engine.h"

static inline enum reg_kind target_kind(const struct insn *insn)
{
    return npu_reg_at(insn->address).kind;
}

/* controller_waits.c: each ends a wait that is no longer blocked. */
void controller_take_tokens(struct machine *machine, const struct insn *insn);
void controller_take_any_tokens(struct machine *machine, uint32_t wanted);
void controller_finish_poll(struct machine *machine, const struct insn *insn);

/* controller_patches.c */
void controller_patch(struct machine *machine, const struct insn *insn);
void controller_update(struct machine *machine, const struct insn *insn);

#endif
