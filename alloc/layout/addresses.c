/* Gives buffers their addresses: spread over the banks if they fit so, else one after another. */
#include "alloc/layout/build.h"
#include "alloc/passes.h"

enum { NO_ADDRESS = -1, MAX_BANKS = 8 };

struct piece {
    struct ir_op *op;
    int64_t bytes, alignment;
    int64_t given, bank; /* what the design asks for, or NO_ADDRESS */
    int64_t seen;        /* where given instructions show it to be, or NO_ADDRESS */
    int64_t address;
};

struct tile_layout {
    const struct ir_op *tile;
    const struct tile_spec *spec;
    const char *scheme;
    int64_t stack_bytes;
    VEC(struct piece *) pieces;
    bool is_complete; /* every buffer came with its address */
};

static int64_t align(int64_t address, const struct piece *piece)
{
    return (address + piece->alignment - 1) / piece->alignment * piece->alignment;
}

static int64_t by_address(const void *piece)
{
    return ((const struct piece *)piece)->address;
}

/* Given addresses, rising; then given banks, as written; then the rest, largest first. */
static int64_t by_banked_order(const void *item)
{
    const struct piece *piece = item;
    if (piece->given != NO_ADDRESS)
        return INT64_MIN + piece->given;
    return piece->bank != NO_ADDRESS ? INT64_MIN / 2 : -piece->bytes;
}

static int64_t by_sequential_order(const void *item)
{
    const struct piece *piece = item;
    return piece->given != NO_ADDRESS ? INT64_MIN + piece->given : -piece->bytes;
}

struct banks {
    int64_t bytes, count;
    int64_t cursors[MAX_BANKS];
    int64_t next;
};

static bool put_in_bank(struct banks *banks, int64_t bank, struct piece *piece)
{
    if (bank >= banks->count)
        return false;
    piece->address = piece->given != NO_ADDRESS ? piece->given : align(banks->cursors[bank], piece);
    if (piece->address < banks->cursors[bank] ||
        piece->address + piece->bytes > (bank + 1) * banks->bytes)
        return false;
    banks->cursors[bank] = piece->address + piece->bytes;
    return true;
}

static bool put_in_next_bank(struct banks *banks, struct piece *piece)
{
    return ANY_BELOW(tried, banks->count, put_in_bank(banks, banks->next++ % banks->count, piece));
}

static bool spread_over_banks(struct ir *ir, const struct tile_layout *memory)
{
    struct banks banks = {.count = memory->spec->banks};
    banks.bytes = memory->spec->memory_bytes / banks.count;
    for (int64_t bank = 0; bank < banks.count; bank++)
        banks.cursors[bank] = MAX(bank * banks.bytes, memory->stack_bytes);
    struct piece **order = SORTED(ir->arena, memory->pieces, by_banked_order);
    for (size_t i = 0; i < memory->pieces.count; i++) {
        struct piece *piece = order[i];
        int64_t bank = piece->given != NO_ADDRESS ? piece->given / banks.bytes : piece->bank;
        if (bank == NO_ADDRESS ? !put_in_next_bank(&banks, piece)
                               : !put_in_bank(&banks, bank, piece))
            return false;
    }
    return true;
}

static void lay_in_sequence(struct ir *ir, const struct tile_layout *memory)
{
    struct piece **order = SORTED(ir->arena, memory->pieces, by_sequential_order),
                 **obstacle = order;
    int64_t next = memory->stack_bytes;
    for (size_t i = 0; i < memory->pieces.count; i++) {
        struct piece *piece = order[i];
        piece->address = piece->given;
        if (piece->given != NO_ADDRESS)
            continue;
        for (; (*obstacle)->given != NO_ADDRESS &&
               align(next, piece) + piece->bytes > (*obstacle)->given;
             obstacle++)
            next = MAX(next, (*obstacle)->given + (*obstacle)->bytes);
        piece->address = align(next, piece);
        next = piece->address + piece->bytes;
    }
}

static bool is_as_seen(const struct tile_layout *memory)
{
    return !VEC_ANY(piece, memory->pieces,
                    (*piece)->seen != NO_ADDRESS && (*piece)->seen != (*piece)->address);
}

/* Keeps what was seen where it is, and puts each other buffer into the first gap that holds it. */
static void fill_gaps(struct ir *ir, const struct tile_layout *memory)
{
    VEC_FOR (piece, memory->pieces)
        (*piece)->given = (*piece)->address = MAX((*piece)->given, (*piece)->seen);
    struct piece **order = SORTED(ir->arena, memory->pieces, by_sequential_order);
    size_t fixed = 0;
    while (fixed < memory->pieces.count && order[fixed]->given != NO_ADDRESS)
        fixed++;
    int64_t *starts = ARENA_ARRAY(ir->arena, int64_t, fixed + 1); /* of the gap before each */
    for (size_t gap = 0; gap <= fixed; gap++)
        starts[gap] = gap ? order[gap - 1]->given + order[gap - 1]->bytes : memory->stack_bytes;
    for (size_t i = fixed; i < memory->pieces.count; i++) {
        size_t gap = 0;
        order[i]->alignment = MIN(order[i]->alignment, 4);
        while (gap < fixed && align(starts[gap], order[i]) + order[i]->bytes > order[gap]->given)
            gap++;
        order[i]->address = align(starts[gap], order[i]);
        starts[gap] = order[i]->address + order[i]->bytes;
    }
}

static const char *name_of(const struct piece *piece)
{
    const char *name = ir_sym_name(piece->op);
    return name ? name : "a buffer";
}

static bool refuse_overflow(struct ir *ir, const struct tile_layout *memory, int64_t needed)
{
    enum { LISTED = 6 };
    struct tile tile = ir_op_tile(memory->pieces.items[0]->op);
    struct piece **order = SORTED(ir->arena, memory->pieces, by_sequential_order);
    ir_error(ir, memory->tile, "tile (%u, %u) needs %ld bytes for its %sbuffers, but has %u",
             tile.col, tile.row, needed, memory->stack_bytes ? "stack and " : "",
             memory->spec->memory_bytes);
    for (size_t i = 0; i < MIN(memory->pieces.count, LISTED); i++)
        ir_note(ir, order[i]->op, "%s takes %ld", name_of(order[i]), order[i]->bytes);
    return false;
}

/* A design that gives every address itself may overlay its buffers, if it skips mlir-aie's pass. */
static bool check_layout(struct ir *ir, const struct tile_layout *memory)
{
    struct piece **order = SORTED(ir->arena, memory->pieces, by_address);
    int64_t end = 0;
    bool has_warned = false;
    for (size_t i = 0; i < memory->pieces.count; i++) {
        const struct piece *piece = order[i];
        if (!memory->is_complete && piece->address < memory->stack_bytes)
            return ir_error(ir, piece->op, "%s lies in the core's stack, the first %ld bytes",
                            name_of(piece), memory->stack_bytes);
        if (piece->address < end && !has_warned) {
            findings_add(ir->findings, FINDING_COMPILE,
                         memory->is_complete ? SEVERITY_WARNING : SEVERITY_ERROR, piece->op->origin,
                         "%s starts at byte %ld, inside %s", name_of(piece), piece->address,
                         name_of(order[i - 1]));
            ir_note(ir, order[i - 1]->op, "which ends at byte %ld", end);
            if (!memory->is_complete)
                return false;
            has_warned = true;
        }
        end = MAX(end, piece->address + piece->bytes);
    }
    return end <= memory->spec->memory_bytes || refuse_overflow(ir, memory, end);
}

static bool lay_out(struct ir *ir, const struct tile_layout *memory)
{
    const char *scheme = memory->scheme;
    bool only_banked = g_strcmp0(scheme, "bank-aware") == 0;
    bool only_sequential =
        scheme ? strcmp(scheme, "basic-sequential") == 0 : ir->options->sequential_addresses;
    if (only_sequential || memory->is_complete || !spread_over_banks(ir, memory)) {
        if (only_banked && !memory->is_complete)
            return ir_error(ir, memory->tile,
                            "this tile asks for bank-aware addresses, but its buffers do not fit "
                            "into banks of %u bytes",
                            memory->spec->memory_bytes / memory->spec->banks);
        lay_in_sequence(ir, memory);
    }
    if (!is_as_seen(memory))
        lay_in_sequence(ir, memory);
    if (!is_as_seen(memory))
        fill_gaps(ir, memory);
    VEC_FOR (piece, memory->pieces)
        ir_set_int(ir, (*piece)->op, KEY_address, (*piece)->address);
    return check_layout(ir, memory);
}

static bool add_buffer(struct ir *ir, struct tile_layout *memory, struct ir_op *op)
{
    enum { CORE_BUS_BYTES = 32, MEM_BUS_BYTES = 4 };
    const struct tile_spec *spec = op_tile_spec(ir, op);
    const struct ir_op *tile = ir_operand(op, 0)->op;
    struct piece *piece = ARENA_NEW(ir->arena, struct piece);
    if (spec->kind == TILE_SHIM)
        return ir_error(ir, op, "a buffer must lie on a core tile or a mem tile");
    *piece = (struct piece){.op = op,
                            .bytes = (int64_t)MIN(ir_type_bytes(op->results->type), UINT32_MAX),
                            .alignment = spec->kind == TILE_MEM ? MEM_BUS_BYTES : CORE_BUS_BYTES,
                            .seen = NO_ADDRESS,
                            .given = ir_get_int(op, KEY_address, NO_ADDRESS),
                            .bank = MAX(ir_get_int(op, KEY_mem_bank, NO_ADDRESS), NO_ADDRESS)};
    if (!ir_get_int(op, KEY_aligned, true))
        piece->alignment = 1;
    if (piece->given < NO_ADDRESS || piece->given > spec->memory_bytes)
        return ir_error(ir, op, "address %ld is outside the tile's memory", piece->given);
    memory->is_complete = (memory->is_complete || !memory->tile) && piece->given != NO_ADDRESS;
    memory->tile = tile;
    memory->spec = spec;
    memory->scheme = ir_get_string(tile, KEY_allocation_scheme);
    op->mark = *VEC_ADD(ir->arena, memory->pieces) = piece;
    return true;
}

bool assign_addresses(struct ir *ir, struct ir_op *device)
{
    struct tile_layout *memories = TILE_TABLE(ir, struct tile_layout);
    IR_FOR_KIND (op, device, IR_BUFFER)
        if (!add_buffer(ir, &memories[op_slot(ir, op)], op))
            return false;
    IR_FOR_KIND (op, device, IR_CORE)
        memories[op_slot(ir, op)].stack_bytes =
            CLAMP(ir_get_int(op, KEY_stack_size, DEFAULT_STACK_BYTES), 0, INT32_MAX);
    inferred_places inferred = infer_places(ir, device, IR_BUFFER);
    VEC_FOR (seen, inferred)
        ((struct piece *)seen->op->mark)->seen = seen->place;
    return ALL_BELOW(i, tile_slots(ir->device),
                     !memories[i].pieces.count || lay_out(ir, &memories[i]));
}
