/* How each op is written, in every spelling that it has had. */
#include "alloc/mlir/text/parser.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* clang-format off */
#define K(key) KEY_##key
#define ROUTE_KEYS {K(source_bundle), K(source_channel), K(dest_bundle), K(dest_channel)}
#define PORT_KEYS {K(bundle), K(channel)}
#define ENDPOINT {"S(Z)E S", {K(sym_name), K(drains), K(pool)}}
#define FIFO_ACCESS "S({E,}I)", {K(symbol), K(port), K(size)}
#define MASKED {"{(N,N,N)}", {K(address), K(value), K(mask)}, {K(address), K(value), K(mask)}}
#define SYNC_KEYS {K(column), K(row), K(direction), K(channel), K(column_num), K(row_num)}
#define TASK_CLAUSES "{repeat N U}{bd_id N U}G"
#define VIEW_KEYS {K(offsets), K(sizes), K(strides)}
#define TRACE_ITEM {"", .parse = parse_trace_item}

static const struct op_syntax syntaxes[RAW_KIND_END] = {
    [IR_UNKNOWN] = {"W", .parse = parse_unknown},
    [IR_MODULE] = {"{S}G", {K(name)}},
    [IR_DEVICE] = {"(A){S}G", {K(device), K(sym_name)}},
    [IR_TILE] = {"(I,I)", {K(col), K(row)}, .results = 1},
    [IR_LOGICAL_TILE] = {"<E>({?}{I},{?}{I})", {K(tile_type), K(col), K(row)}, .results = 1},
    [IR_BUFFER] = {"{S}(Z)T{=A}", {K(sym_name), K(initial_value)}, .results = 1},
    [IR_EXTERNAL_BUFFER] = {"{S}", {K(sym_name)}, .results = 1},
    [IR_LOCK] = {"{S}(Z{,I})", {K(sym_name), K(lockID)}, .results = 1},
    [IR_USE_LOCK] = {"(K,E{,N}{,E})", {K(action), K(value), K(blocking)}},
    [IR_CORE] = {"(Z)G"},
    [IR_MEM] = {"(Z)G"}, [IR_MEMTILE_DMA] = {"(Z)G"}, [IR_SHIM_DMA] = {"(Z)G"},
    [IR_DMA_START] = {"(E,{I}{S},B,B{,repeat_count=I})", {K(direction), K(channel), K(endpoint), K(repeat_count)}},
    [RAW_DMA] = {"EI", {K(direction), K(channel)}, .parse = parse_dma},
    [IR_DMA_BD] = {"M", .parse = parse_dma_bd},
    [RAW_BD_PACKET] = {"(I,I)", {K(packet_type), K(packet_id)}},
    [IR_NEXT_BD] = {"B"},
    [IR_CORE_PUSH] = {"(E:I){bd_id N}{repeat N}", {K(direction), K(channel), K(bd_id), K(repeat_count)}},
    [IR_CORE_POLL] = {"(E:I)", {K(direction), K(channel)}},
    [RAW_GET_BUFFER] = {"S", {K(symbol)}, .results = 1},

    [IR_FLOW] = {"(Z,E:I,Z,E:I){via X}", ROUTE_KEYS},
    [IR_PACKET_FLOW] = {"(I{,mask=I}){via X}G{via X}", {K(id), K(mask)}},
    [IR_PACKET_SOURCE] = {"<Z,E:I>", PORT_KEYS}, [IR_PACKET_DEST] = {"<Z,E:I>", PORT_KEYS},
    [IR_SWITCHBOX] = {"(Z)G"}, [IR_SHIM_MUX] = {"(Z)G"},
    [IR_CONNECT] = {"<E:I,E:I>", ROUTE_KEYS},
    [IR_AMSEL] = {"<I>(I)", {K(arbiterID), K(msel)}, .results = 1},
    [IR_MASTERSET] = {"(E:I,W)", PORT_KEYS},
    [IR_PACKET_RULES] = {"(E:I)G", PORT_KEYS},
    [IR_RULE] = {"(I,I,V)", {K(mask), K(value)}},
    [RAW_WIRE] = {"(V:E,V:E)", {K(source_bundle), K(dest_bundle)}},
    [RAW_MULTICAST] = {"(Z,E:I)G", PORT_KEYS}, [RAW_MULTI_DEST] = {"<Z,E:I>", PORT_KEYS},
    [RAW_BROADCAST] = {"(Z,E:I)G", PORT_KEYS}, [RAW_BROADCAST_DEST] = {"<Z,E:I>", PORT_KEYS},
    [RAW_BROADCAST_ID] = {"(I)G", {K(id)}},
    [IR_PUT_STREAM] = {"(VU,VU)"}, [IR_GET_STREAM] = {"(VU)", .results = 1},
    [IR_PUT_CASCADE] = {"(VU)"}, [IR_GET_CASCADE] = {"()", .results = 1},
    [IR_CASCADE_FLOW] = {"(Z,Z)"},
    [IR_CONFIGURE_CASCADE] = {"(Z,E,E)", {K(inputDir), K(outputDir)}},
    [IR_SHIM_ALLOCATION] = {"S({Z,}E,I{,I}{,A})", {K(sym_name), K(direction), K(channel), K(col), K(packet)}},

    [IR_FIFO] = {"ZW", .needs = {K(sym_name), K(depth), K(elem_type)}, .parse = parse_fifo},
    [IR_FIFO_LINK] = {"A->A{(}{A}{,}{A}{)}", {K(fifoIns), K(fifoOuts), K(src_offsets), K(dst_offsets)}},
    [IR_FIFO_ALLOCATE] = {"S(Z)", {K(symbol)}},
    [IR_FIFO_EXTERNAL] = {"ZW", .needs = {K(symbol)}, .parse = parse_external_buffers},
    [IR_FIFO_ACQUIRE] = {FIFO_ACCESS, .results = AS_TYPED},
    [IR_FIFO_RELEASE] = {FIFO_ACCESS},
    [RAW_ACCESS] = {"V[I]", {K(index)}, .results = 1},
    [IR_POOL] = {"S(Z)Y{G}", {K(sym_name), K(elem_type)}, {K(depth)}},
    [IR_SEGMENT] = {"{S}", {K(sym_name)}, {K(offset), K(size)}},
    [IR_CORE_ENDPOINT] = ENDPOINT, [IR_DMA_ENDPOINT] = ENDPOINT,
    [IR_ROUTE_ENDPOINT] = {"S(Z)E", {K(sym_name), K(bundle)}},
    [IR_ROUTE] = {"from A to A", {K(from), K(to)}},
    [IR_REARM_BINDING] = {"S{channels(WU)}{locks(WU)}", {K(sym_name)}, {K(channel_dirs), K(channel_indices), K(lock_inits)}},

    [IR_SEQUENCE] = {"{S}{P}G", {K(sym_name)}},
    [IR_CONFIGURE_TASK] = {"(Z,E,I{,A})" TASK_CLAUSES, {K(direction), K(channel), K(packet), K(repeat_count), K(bd_id_val)}, .results = 1},
    [IR_CONFIGURE_TASK_FOR] = {"S" TASK_CLAUSES, {K(symbol), K(repeat_count), K(bd_id_val)}, .results = 1},
    [IR_START_TASK] = {"(V){repeat N}", {K(repeat_count)}},
    [IR_AWAIT_TASK] = {"(V)"}, [IR_FREE_TASK] = {"(V)"},
    [IR_BD_CHAIN] = {"S{P}G", {K(sym_name)}},
    [IR_START_CHAIN] = {"S(W)U on(Z,E,I)", {K(callee), K(direction), K(channel)}, .results = 1},
    [IR_START_CHAIN_FOR] = {"S(W)U for S", {K(callee), K(symbol)}, .results = 1},
    [IR_BD_POOL_POP] = {"(I,I){partition[L)}", {K(column), K(row), K(partition)}, .results = 1},
    [IR_BD_POOL_PUSH] = {"(I,I){partition[L)}bd_id N", {K(column), K(row), K(partition), K(bd_id)}},
    [IR_MEMCPY_ND] = {"({I,I,}M A A A{,packet=A})", {K(col), K(col), K(offsets), K(sizes), K(strides), K(packet)}, {K(id), K(metadata)}},
    [IR_DMA_WAIT] = {"", .needs = {K(symbol)}},
    [IR_WRITE32] = {"{(N,N)}", {K(address), K(value)}, {K(address), K(value)}},
    [IR_MASKWRITE32] = MASKED, [IR_MASKPOLL] = MASKED,
    [IR_BLOCKWRITE] = {"(M)", .needs = {K(address)}},
    [IR_BLOCKWRITE_VALUES] = {"(NU)values L", {K(address), K(values)}},
    [IR_SYNC] = {"{(N,N,N,N,N,N)}", SYNC_KEYS, SYNC_KEYS},
    [IR_PUSH_QUEUE] = {"{(I,I,E:I)}{bd_id N}{repeat N}", {K(column), K(row), K(direction), K(channel), K(bd_id), K(repeat_count)}, {K(bd_id)}},
    [IR_RTP_WRITE] = {"({I,I,}{S,}I,N)", {K(col), K(col), K(buffer), K(index), K(value)}, {K(buffer)}},
    [IR_ADDRESS_PATCH] = {"{(NU)}{addr NU}", {K(arg_plus), K(addr)}, {K(addr), K(arg_idx), K(arg_plus)}},
    [IR_SET_LOCK] = {"(K,NU)", {K(value)}},
    [IR_CHANNEL_RESET] = {"(Z,E,I)", {K(direction), K(channel)}},
    [IR_CHANNEL_RESET_FOR] = {"(S)", {K(symbol)}},
    [IR_CORE_RESET] = {"(Z)"},
    [IR_CONTROL_PACKET] = {"", .needs = {K(address)}},
    [IR_ASSERT_FIELD] = {"(N)", {K(value)}, {K(max)}},
    [IR_ASSERT_DIVISIBLE] = {"(N)", {K(value)}, {K(divisor)}},
    [IR_CONFIGURE] = {"S G", {K(symbol)}},
    [IR_RUN] = {"S(W)", {K(callee)}},
    [IR_WRITE_CONFIG] = {"S", {K(symbol)}}, [IR_WRITE_TEARDOWN] = {"S", {K(symbol)}},
    [IR_PARAMETER] = {"S Y", {K(sym_name), K(elem_type)}},
    [IR_READ_PARAMETER] = {"S", {K(symbol)}, .results = 1},
    [IR_CREATE_SCRATCHPAD] = {"", .needs = {K(size)}},
    [IR_UPDATE_SCRATCHPAD] = {"{<E>}", {K(func)}, {K(state_table_idx), K(address)}},

    [IR_TRACE] = {"SZG", {K(sym_name)}, .parse = parse_trace_body},
    [IR_TRACE_CONFIG] = {"SZG", {K(sym_name)}, .parse = parse_trace_body},
    [IR_TRACE_MODE] = TRACE_ITEM, [IR_TRACE_EVENT] = TRACE_ITEM, [IR_TRACE_PACKET] = TRACE_ITEM,
    [IR_TRACE_PORT] = TRACE_ITEM, [IR_TRACE_START] = TRACE_ITEM, [IR_TRACE_STOP] = TRACE_ITEM,
    [IR_TRACE_COMBO] = TRACE_ITEM, [IR_TRACE_EDGE] = TRACE_ITEM, [IR_TRACE_REG] = TRACE_ITEM,
    [IR_TRACE_HOST_CONFIG] = TRACE_ITEM,
    [IR_TRACE_START_CONFIG] = {"S", {K(symbol)}},
    [IR_EVENT] = {"W", .parse = parse_unknown},

    [IR_FUNC] = {"SG", {K(sym_name)}, .parse = parse_function},
    [IR_CALL] = {"S(W)", {K(callee)}, .results = AS_TYPED},
    [IR_RETURN] = {"W", .parse = parse_yield}, [IR_YIELD] = {"W", .parse = parse_yield},
    [IR_FOR] = {"VVVWG", .results = AS_TYPED, .parse = parse_for},
    [IR_IF] = {"VGG", .results = AS_TYPED, .parse = parse_if},
    [IR_WHILE] = {"WGG", .results = AS_TYPED, .parse = parse_while},
    [IR_CONDITION] = {"VW", .parse = parse_condition},
    [IR_INDEX_SWITCH] = {"VG", .needs = {K(cases)}, .results = AS_TYPED, .parse = parse_index_switch},
    [IR_EXECUTE_REGION] = {"G", .results = AS_TYPED, .parse = parse_execute_region},
    [IR_BR] = {"B"},
    [IR_COND_BR] = {"V,B,B"},
    [IR_SWITCH] = {"VB", .needs = {K(cases)}, .parse = parse_switch},
    [IR_ASSERT] = {"V,A", {K(msg)}},
    [IR_CONSTANT] = {"A", {K(value)}, .results = 1, .parse = parse_constant},
    [IR_CMPI] = {"E,V,V", {K(predicate)}, .results = 1},
    [IR_SELECT] = {"V,V,V", .results = 1},
    [IR_GLOBAL] = {"{A}{constant}S Y{=A}", {K(label), K(sym_name), K(elem_type), K(initial_value)}},
    [IR_GET_GLOBAL] = {"S", {K(symbol)}, .results = 1},
    [IR_ALLOC] = {"(W){[W]}", .results = 1},
    [IR_LOAD] = {"M[W]", .results = 1},
    [IR_STORE] = {"V,M[W]"},
    [IR_COPY] = {"M,M"},
    [IR_SUBVIEW] = {"M A A A", VIEW_KEYS, .results = 1},
    [IR_REINTERPRET_CAST] = {"M to offset:A,sizes:A,strides:A", VIEW_KEYS, .results = 1},
    [IR_VIEW] = {"M[V][W]", .results = 1},
    [IR_MEMREF_CAST] = {"M", .results = 1, .parse = parse_memref_cast},
};

static const struct op_syntax plain = {""}, binary = {"V,V{overflow X}{exact}", .results = 1},
    cast = {"V{overflow X}{nneg}", .results = 1},
    index_compare = {"E(V,V)", {K(predicate)}, .results = 1},
    affine_for = {"VVVWG", .results = AS_TYPED, .parse = parse_affine_for},
    affine_apply = {"V", .results = 1, .parse = parse_affine_apply},
    affine_load = {"MW", .results = 1, .parse = parse_affine_access},
    affine_store = {"VMW", .parse = parse_affine_access};

struct op_name {
    const char *text;
    uint16_t kind;
    const struct op_syntax *syntax; /* if not that of its kind */
};

#define AS(text, kind, syntax) {text, kind, syntax},
#define OP(text, kind) AS(text, kind, NULL)
#define CANONICAL(id, text) OP(text, IR_##id)

static const struct op_name op_names[] = {
    IR_OPS(CANONICAL)
    OP("module", IR_MODULE) OP("return", IR_RETURN) OP("call", IR_CALL) OP("assert", IR_ASSERT) OP("aie.debug", IR_EVENT)
    OP("aie.dma", RAW_DMA) OP("aie.dma_bd_packet", RAW_BD_PACKET) OP("aie.wire", RAW_WIRE)
    OP("aie.get_buffer", RAW_GET_BUFFER) OP("aie.objectfifo.subview.access", RAW_ACCESS)
    OP("aiex.multicast", RAW_MULTICAST) OP("aiex.multi_dest", RAW_MULTI_DEST)
    OP("aiex.broadcast_packet", RAW_BROADCAST) OP("aiex.bp_id", RAW_BROADCAST_ID)
    OP("aiex.bp_dest", RAW_BROADCAST_DEST) OP("aie.objectfifo.flow", IR_ROUTE)
    OP("aie.objectfifo.dangling_endpoint", IR_ROUTE_ENDPOINT) OP("aiex.runtime_sequence", IR_SEQUENCE)
    OP("aiex.npu.shimtile_push_queue", IR_PUSH_QUEUE) OP("aiex.npu.writebd_shimtile", IR_WRITEBD)
    OP("memref.alloca", IR_ALLOC) OP("memref.collapse_shape", IR_MEMREF_CAST)
    OP("memref.expand_shape", IR_MEMREF_CAST) OP("memref.memory_space_cast", IR_MEMREF_CAST)
    OP("memref.assume_alignment", IR_MEMREF_CAST) OP("affine.yield", IR_YIELD)
    AS("affine.for", IR_FOR, &affine_for) AS("affine.apply", RAW_AFFINE_APPLY, &affine_apply)
    AS("affine.min", RAW_AFFINE_MIN, &affine_apply) AS("affine.max", RAW_AFFINE_MAX, &affine_apply)
    AS("affine.load", IR_LOAD, &affine_load) AS("affine.store", IR_STORE, &affine_store)
    OP("index.constant", IR_CONSTANT) OP("index.bool.constant", IR_CONSTANT)
    OP("index.add", IR_ADDI) OP("index.sub", IR_SUBI) OP("index.mul", IR_MULI)
    OP("index.divs", IR_DIVSI) OP("index.divu", IR_DIVUI) OP("index.rems", IR_REMSI)
    OP("index.remu", IR_REMUI) OP("index.ceildivs", IR_CEILDIVSI) OP("index.ceildivu", IR_CEILDIVUI)
    OP("index.floordivs", IR_FLOORDIVSI) OP("index.and", IR_ANDI) OP("index.or", IR_ORI)
    OP("index.xor", IR_XORI) OP("index.shl", IR_SHLI) OP("index.shrs", IR_SHRSI)
    OP("index.shru", IR_SHRUI) OP("index.mins", IR_MINSI) OP("index.maxs", IR_MAXSI)
    OP("index.minu", IR_MINUI) OP("index.maxu", IR_MAXUI) OP("index.casts", IR_INDEX_CAST)
    OP("index.castu", IR_INDEX_CASTUI) AS("index.cmp", IR_CMPI, &index_compare)
};
/* clang-format on */

static const struct op_syntax *syntax_of(unsigned kind)
{
    if (syntaxes[kind].format)
        return &syntaxes[kind];
    return kind >= IR_ADDI && kind < IR_CMPI        ? &binary
           : kind >= IR_EXTSI && kind <= IR_BITCAST ? &cast
                                                    : &plain;
}

static struct op_spec *new_spec(struct arena *arena, const struct op_name *op)
{
    struct op_spec *spec = ARENA_NEW(arena, struct op_spec);
    spec->name = op->text;
    spec->kind = op->kind;
    spec->syntax = op->syntax ? op->syntax : syntax_of(op->kind);
    spec->is_aie = g_str_has_prefix(op->text, "aie") && op->kind != IR_UNKNOWN &&
                   spec->syntax->parse != parse_trace_item;
    derive_shape(spec);
    return spec;
}

static void *index_ops(void *table)
{
    static struct arena arena;
    for (const struct op_name *op = op_names; op < op_names + G_N_ELEMENTS(op_names); op++)
        names_intern(&arena, table, op->text, strlen(op->text))->meaning = new_spec(&arena, op);
    return table;
}

const struct op_spec *find_op(struct mlir_parser *p, struct slice text)
{
    static struct name_table table;
    static GOnce once = G_ONCE_INIT;
    struct name *name = names_find(g_once(&once, index_ops, &table), text.text, text.length);
    if (!name)
        name = names_intern(p->ir->arena, &p->op_names, text.text, text.length);
    if (name->meaning)
        return name->meaning;
    struct op_name op = {name->text, IR_UNKNOWN, NULL};
    if (g_str_has_prefix(op.text, "aiex.ipu.")) {
        const char *newer = arena_printf(&p->scratch, "aiex.npu.%s", op.text + strlen("aiex.ipu."));
        op.kind = (uint16_t)find_op(p, (struct slice){newer, text.length})->kind;
    }
    return name->meaning = new_spec(&p->scratch, &op);
}
