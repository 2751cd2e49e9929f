/* Lays a sliced graph out as a core program. */
#include "alloc/core/graph.h"

enum { THREADED_JUMPS = 8 };

struct emitter {
    struct graph *graph;
    uint8_t version;
    const struct core_pause **pauses;
    VEC(struct core_node *) by_register;
    VEC(struct core_insn) code;
    block_list targets; /* until the code is complete, a jump names its target by its place here */
};

static void give_register(struct emitter *emitter, struct core_node *node)
{
    node->reg = (uint32_t)emitter->by_register.count + FIRST_REGISTER;
    *VEC_ADD(emitter->graph->arena, emitter->by_register) = node;
}

static void number_block(struct emitter *emitter, const struct block *block)
{
    for (uint32_t i = 0; i < block->phi_count; i++)
        if (block->phis[i]->needed & LEAN)
            give_register(emitter, block->phis[i]);
    FOR_NODES (node, block)
        if (node->needed & LEAN && node->op <= DO_LOAD && node != emitter->graph->unknown)
            give_register(emitter, node);
}

static uint32_t register_of(struct emitter *emitter, struct core_node *node)
{
    if (!node || is_number(node, 0))
        return REGISTER_ZERO;
    if (node == emitter->graph->unknown || !(node->needed & emitter->version))
        return REGISTER_UNKNOWN;
    if (!node->reg)
        give_register(emitter, node);
    return node->reg;
}

static struct core_insn *add(struct emitter *emitter, struct core_insn insn)
{
    struct core_insn *added = VEC_ADD(emitter->graph->arena, emitter->code);
    *added = insn;
    return added;
}

static void emit_node(struct emitter *emitter, struct core_node *node)
{
    struct core_node *result = node->op == DO_INHERIT ? node->other : node;
    if (!(result->needed & emitter->version) || result == emitter->graph->unknown)
        return;
    struct core_insn insn = {node->op, node->bits, node->mode, .origin = node->origin};
    insn.result = register_of(emitter, node->op <= DO_LOAD ? result : NULL);
    insn.a = register_of(emitter, node->in[0]);
    insn.b = register_of(emitter, node->in[1]);
    insn.c = register_of(emitter, node->in[2]);
    if (node->op == DO_UNKNOWN || node->op == DO_STOP)
        insn.text = node->text;
    else if (node->op >= DO_ACQUIRE)
        insn.pause = emitter->pauses[node->block->order];
    else if (node->op == DO_CHARGE)
        insn.kernel = (uint32_t)node->number;
    else if (node->op == DO_CALL || node->op == DO_PASS)
        insn.call = node->call;
    else if (node->op >= DO_LOAD)
        insn.group = group_root(node->group)->id;
    add(emitter, insn);
}

static bool is_emitted(const struct emitter *emitter, const struct block *block)
{
    return !block->region || block->region->needed & emitter->version;
}

static uint32_t target(struct emitter *emitter, struct block *block)
{
    while (!is_emitted(emitter, block))
        block = block->region->exit;
    *VEC_ADD(emitter->graph->arena, emitter->targets) = block;
    return (uint32_t)emitter->targets.count;
}

static void emit_move(struct emitter *emitter, struct core_node *to, struct core_node *from)
{
    uint32_t result = register_of(emitter, to), source = register_of(emitter, from);
    add(emitter, (struct core_insn){DO_MOVE, .result = result, .a = source});
}

/* An argument that is itself one of the phis is first put aside. */
static void emit_arguments(struct emitter *emitter, const struct block *block)
{
    const struct block *next = block->to[0];
    struct core_node **aside = NULL;
    for (uint32_t i = 0; i < next->phi_count; i++) {
        struct core_node *argument = block->arguments[i];
        if (!(next->phis[i]->needed & emitter->version) || argument->op != NODE_PHI ||
            argument->block != next || argument->number >= i)
            continue;
        if (!aside)
            aside = ARENA_ARRAY(emitter->graph->arena, struct core_node *, next->phi_count);
        aside[i] = node_constant(emitter->graph, 1);
        aside[i]->needed = emitter->version;
        emit_move(emitter, aside[i], argument);
    }
    for (uint32_t i = 0; i < next->phi_count; i++)
        if (next->phis[i]->needed & emitter->version && next->phis[i] != block->arguments[i])
            emit_move(emitter, next->phis[i], aside && aside[i] ? aside[i] : block->arguments[i]);
}

static void emit_branch(struct emitter *emitter, const struct block *block)
{
    struct core_insn insn = {block->loop ? DO_COUNT : DO_BRANCH, .origin = block->origin};
    insn.a = register_of(emitter, block->condition);
    insn.b = target(emitter, block->to[1]);
    if (block->region && block->region->escape)
        insn.c = target(emitter, block->region->escape);
    add(emitter, insn);
}

static void emit_block(struct emitter *emitter, struct block *block, struct block *next)
{
    size_t count = emitter->code.count;
    if (count && emitter->code.items[count - 1].op == DO_JUMP &&
        emitter->targets.items[emitter->code.items[count - 1].b - 1] == block)
        emitter->code.count--;
    block->position = (uint32_t)emitter->code.count;
    FOR_NODES (node, block)
        emit_node(emitter, node);
    if (block->condition)
        emit_branch(emitter, block);
    else if (block->arguments)
        emit_arguments(emitter, block);
    if (next)
        add(emitter,
            (struct core_insn){DO_JUMP, .b = target(emitter, next), .origin = block->origin});
}

static void resolve_jumps(const struct emitter *emitter)
{
    VEC_FOR (insn, emitter->code) {
        if (insn->op < DO_JUMP || insn->op > DO_COUNT)
            continue;
        insn->b = emitter->targets.items[insn->b - 1]->position;
        if (insn->c)
            insn->c = emitter->targets.items[insn->c - 1]->position;
    }
    VEC_FOR (insn, emitter->code)
        for (unsigned hops = 0; insn->op >= DO_JUMP && insn->op <= DO_COUNT &&
                                emitter->code.items[insn->b].op == DO_JUMP && hops < THREADED_JUMPS;
             hops++)
            insn->b = emitter->code.items[insn->b].b;
}

static const struct core_insn *emit_code(struct emitter *emitter, enum code_version version,
                                         struct arena *arena)
{
    emitter->version = (uint8_t)version;
    emitter->code.count = emitter->targets.count = 0;
    VEC_FOR (block, emitter->graph->blocks)
        if (is_emitted(emitter, *block))
            emit_block(emitter, *block, (*block)->to[0]);
    VEC_FOR (region, emitter->graph->regions)
        if ((*region)->escape && (*region)->needed & version)
            emit_block(emitter, (*region)->escape, (*region)->exit);
    resolve_jumps(emitter);
    return arena_copy(arena, emitter->code.items, emitter->code.count * sizeof(struct core_insn));
}

static void emit_tables(const struct emitter *emitter, struct core_program *program,
                        struct arena *arena)
{
    const struct graph *graph = emitter->graph;
    program->register_count = (uint32_t)emitter->by_register.count + FIRST_REGISTER;
    struct core_value *registers = ARENA_ARRAY(arena, struct core_value, program->register_count);
    registers[REGISTER_UNKNOWN].cause = 1;
    VEC_FOR (node, emitter->by_register)
        registers[(*node)->reg].number = is_constant(*node) ? (*node)->number : 0;
    program->registers = registers;

    struct core_buffer *buffers = ARENA_ARRAY(arena, struct core_buffer, graph->buffers.count);
    VEC_FOR (buffer, graph->buffers) {
        const struct group *group = group_root(buffer->group);
        buffer->buffer.group = group->id;
        buffer->buffer.is_state = group->steers && group->is_stored;
        buffers[program->buffer_count++] = buffer->buffer;
    }
    program->buffers = buffers;
    program->lock_count = (uint32_t)graph->locks.count;
    program->locks = arena_copy(arena, graph->locks.items, graph->locks.count * sizeof(lock_id));
}

const struct core_program *emit_program(struct graph *graph, struct arena *arena)
{
    struct emitter emitter = {.graph = graph};
    VEC_FOR (block, graph->blocks)
        number_block(&emitter, *block);
    emitter.pauses =
        find_pauses(graph, emitter.by_register.items, emitter.by_register.count, arena);
    if (!spend(graph, 0))
        return NULL;
    struct core_program *program = ARENA_NEW(arena, struct core_program);
    program->tile = graph->tile;
    program->may_hide_locks = graph->may_hide_locks;
    program->awaits_flag = graph->awaits_flag;
    program->start.releases = graph->entry->releases;
    program->lean = emit_code(&emitter, LEAN, arena);
    program->lean_count = (uint32_t)emitter.code.count;
    program->full = emit_code(&emitter, FULL, arena);
    emit_tables(&emitter, program, arena);
    return program;
}
