/* The audit of queues and tokens. */
#include "alloc/sequence/audit_state.h"

static struct audit_channel *audit_channel(struct audit *audit, struct dma_channel channel)
{
    return &audit_tile(audit, channel.tile)->channels[channel_slot(channel)];
}

bool audit_never_drains(struct audit *audit, struct dma_channel channel)
{
    return audit_channel(audit, channel)->endless;
}

bool refuse_behind_loop(struct lowering *lowering, struct dma_channel channel,
                        const struct origin *push, const struct origin *loop)
{
    struct finding *error =
        findings_add(lowering->findings, FINDING_COMPILE, SEVERITY_ERROR, push,
                     "this task never runs: it is queued on %s behind a BD chain that never ends",
                     channel_text(lowering->device, channel).text);
    finding_note(lowering->findings, error, loop, "that chain is started here");
    error->hint = "give that chain an end, or reset the channel first";
    return false;
}

static void finish_through(struct audit_channel *channel, uint32_t push)
{
    channel->finished = MAX(channel->finished, push);
    if (push) {
        channel->static_pushes = 0;
        channel->caught_up = true;
    }
}

void audit_poll(struct audit *audit, struct dma_channel on, const struct insn *poll)
{
    struct audit_channel *channel = audit_channel(audit, on);
    uint32_t left = poll_bound(audit->lowering->device, poll);
    if (!left) {
        finish_through(channel, channel->pushed);
        channel->static_pushes = 0;
        channel->caught_up = true;
    } else if (channel->pushed < left) {
        channel->static_pushes = MIN(channel->static_pushes, left - channel->pushed);
    } else if (channel->pushed - left >= channel->maybe_dropped) {
        /* Were one of the newest pushes dropped, an older one could be left in its place. */
        finish_through(channel, channel->pushed - left);
        channel->static_pushes = 0;
    }
}

static void emit_poll(struct audit *audit, struct dma_channel channel, uint32_t mask,
                      enum insertion why, const struct origin *origin)
{
    struct insn poll = status_poll(audit->lowering->device, channel, mask, why, origin);
    audit_poll(audit, channel, &poll);
    *VEC_ADD(audit->lowering->arena, *audit->lowering->out) = poll;
}

bool catch_up(struct audit *audit, struct audit_tile *tile, unsigned slot, enum reg_kind written,
              const struct origin *origin)
{
    struct lowering *lowering = audit->lowering;
    const struct tile_constraints *constraints =
        audit->constraints[tile_slot(lowering->device, tile->tile)];
    struct audit_channel *channel = &tile->channels[slot];
    if (!constraints || !constraints->leftovers[slot].bds || channel->caught_up)
        return true;
    struct dma_channel on = slot_channel(tile->tile, slot);
    bool endless = constraints->leftovers[slot].endless;
    /* A poll for idleness behind a static program could hang the very first dispatch. */
    if (!endless && !channel->static_pushes && !channel->pushed &&
        channel_can_be_polled(lowering->device, on)) {
        EXPLAIN(lowering, origin,
                "poll until %s is idle: the dispatch before this one may have left work on it",
                channel_text(lowering->device, on).text);
        emit_poll(audit, on, status_busy(tile->spec), FOR_BD_RECLAIM, origin);
        return true;
    }
    /* Raw writes to a chain that never ends are the user's way of setting it up each time. */
    if (!lowering->sequence->options.redispatched ||
        (endless && written == REG_BD && current_step(lowering)->kind == STEP_RAW))
        return true;
    if (!endless && written == REG_QUEUE) {
        if (!channel->pushed)
            channel->static_pushes =
                tile->spec->queue_depth + 1U; /* a push needs only room, so assume none */
        return true;
    }
    struct finding *error = findings_add(
        lowering->findings, FINDING_COMPILE, SEVERITY_ERROR, origin,
        "in a second dispatch this meets work that the first left on %s, and no poll can wait "
        "for that",
        channel_text(lowering->device, on).text);
    finding_note(lowering->findings, error, constraints->leftovers[slot].origin,
                 "this push is not known to be over when the sequence ends");
    return false;
}

/* The running task has left the queue, so a push is safe behind as many as the queue holds. */
static void make_room(struct audit *audit, struct audit_channel *channel, struct dma_channel on,
                      const struct origin *origin)
{
    struct lowering *lowering = audit->lowering;
    uint32_t ahead = channel->pushed - channel->finished + channel->static_pushes;
    if (ahead <= queue_depth(lowering->device, on))
        return;
    struct step push = {.channel = on, .origin = origin};
    guard_push(lowering->sequence, &push, ahead);
    if (!push.guarded) {
        channel->maybe_dropped = channel->pushed + 1;
        return;
    }
    EXPLAIN(lowering, origin,
            "poll for room in the queue of %s: with raw and static pushes, %u may be ahead",
            channel_text(lowering->device, on).text, ahead);
    emit_poll(audit, on, status_queue_full(channel_tile(lowering->device, on)), FOR_QUEUE_SPACE,
              origin);
}

static void audit_bd_push(struct audit *audit, struct audit_tile *tile, unsigned slot, unsigned id,
                          const struct origin *origin)
{
    struct lowering *lowering = audit->lowering;
    struct audit_channel *channel = &tile->channels[slot];
    struct audit_bd *bd = &tile->bds[id];
    if (!channel->last_use)
        channel->last_use = ARENA_ARRAY(lowering->arena, uint32_t, MAX_BDS);
    channel->last_use[id] = channel->pushed;
    bd->users |= (uint16_t)(1U << slot);
    enum step_kind kind = current_step(lowering)->kind;
    if (kind == STEP_START || kind == STEP_COPY)
        return;
    bd->raw_pushed = true;
    if (!bd->origin)
        bd->origin = origin;
    if (bd->raw_written && bd->task != NO_TASK && !is_pinned(task_at(lowering, bd->task), id)) {
        audit_constraints(audit, tile->tile)->reserved |= bd_bit(id);
        audit->clash = origin;
    }
}

bool audit_push(struct audit *audit, struct audit_tile *tile, unsigned slot, uint32_t command,
                const struct origin *origin)
{
    struct lowering *lowering = audit->lowering;
    struct audit_channel *channel = &tile->channels[slot];
    struct dma_channel on = slot_channel(tile->tile, slot);
    if (channel->endless)
        return refuse_behind_loop(lowering, on, origin, channel->endless_origin);
    if (!catch_up(audit, tile, slot, REG_QUEUE, origin))
        return false;
    make_room(audit, channel, on, origin);
    channel->pushed++;
    channel->last_push = origin;
    channel->waits_at_push = audit->waits;

    unsigned head = field_get(tile->spec->queue_bd, command);
    struct bd_chain chain = bd_chain_walk(bd_chain_from(tile->spec, head), tile->words);
    const struct step *step = current_step(lowering);
    if (step->kind == STEP_START && task_at(lowering, step->task)->out_of_order)
        chain.bds |= task_bds(task_at(lowering, step->task));
    for (bd_ids ids = chain.bds; ids; ids &= ids - 1)
        audit_bd_push(audit, tile, slot, (unsigned)__builtin_ctzll(ids), origin);
    /* A header on a receiving BD does nothing; only the lowering of traces writes one. */
    channel->drains_trace = chain.bds && on.direction == S2MM && tile->bds[head].has_header &&
                            tile->bds[head].raw_pushed;
    if (chain.endless && !channel->out_of_order) {
        channel->endless = chain.bds;
        channel->endless_origin = origin;
    } else if (command & tile->spec->queue_token) {
        *VEC_ADD(lowering->arena, channel->tokens) =
            (struct audit_token){channel->pushed, current_step(lowering)};
        channel->sure_tokens++;
    }
    return true;
}

void doubt_tokens(struct audit_channel *channel, const struct origin *lost_at)
{
    if (channel->sure_tokens)
        channel->lost_at = lost_at;
    channel->sure_tokens = 0;
}

void stop_channel(struct audit_channel *channel, const struct origin *lost_at)
{
    doubt_tokens(channel, lost_at);
    channel->finished = channel->pushed;
    channel->static_pushes = 0;
    channel->endless = 0;
    channel->caught_up = true;
}

static void report_doubt(struct audit *audit, struct audit_channel *channel, struct dma_channel on,
                         const struct origin *origin)
{
    struct findings *findings = audit->lowering->findings;
    struct finding *finding =
        channel_warning(audit->lowering->sequence, COMPILE_EARLY_WAIT, on, origin,
                        "this wait may %s: a token of %s may or may not have been lost",
                        channel->sure_tokens ? "return early" : "never return",
                        channel_text(audit->lowering->device, on).text);
    finding->severity = channel->sure_tokens ? SEVERITY_WARNING : SEVERITY_ERROR;
    finding_note(findings, finding, channel->tokens.items[channel->tokens_taken].step->origin,
                 "the token is due from this push");
    finding_note(findings, finding, channel->lost_at, "this may come between");
    finding->hint = "take the token before the reset or load";
    channel->doubt_reported = true;
}

bool audit_wait(struct audit *audit, struct dma_channel on, const struct origin *origin)
{
    struct lowering *lowering = audit->lowering;
    struct audit_channel *channel = audit_channel(audit, on);
    size_t tokens = channel->tokens.count - channel->tokens_taken;
    channel->waited_on = true;
    /* A raw wait may be for a task that a core or a control packet pushed. */
    if (!tokens)
        return current_step(lowering)->kind != STEP_AWAIT ||
               refuse_await(lowering->sequence, on, origin);
    if (!channel->sure_tokens || (tokens > channel->sure_tokens && !channel->doubt_reported))
        report_doubt(audit, channel, on, origin);
    if (!channel->sure_tokens)
        return false;
    channel->sure_tokens--;
    uint32_t push = channel->tokens.items[channel->tokens_taken++].push;
    if (push > channel->finished)
        finish_through(channel, push);
    return true;
}
