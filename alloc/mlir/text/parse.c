/* Files, regions, blocks and ops. */
#include "alloc/passes.h"

#include "alloc/mlir/text/parser.h"

enum { MAX_IR_MEBIBYTES = 768, MAX_ALIAS_ITEMS = 1 << 16 };

struct ir_attr *draft_attr(struct mlir_parser *p, const struct draft *draft, enum ir_key key)
{
    for (size_t i = p->attrs.count; i > draft->attrs; i--)
        if (p->attrs.items[i - 1].key == key)
            return &p->attrs.items[i - 1];
    return NULL;
}

static size_t result_count(struct mlir_parser *p, const struct draft *draft)
{
    int8_t results = draft->spec->syntax->results;
    if (draft->spec->kind == IR_FIFO_ACQUIRE)
        return (size_t)CLAMP(ir_attr_int(draft_attr(p, draft, KEY_size), 0), 0, MAX_OP_PARTS + 1);
    return results == AS_TYPED ? p->types.count - draft->types : (size_t)results;
}

static const struct ir_type *result_type(const struct ir_op *op, const struct ir_type *written)
{
    if (op->kind == IR_LOAD && written->kind == TYPE_MEMREF)
        return written->element;
    bool compares = op->kind == IR_CMPI || (op->kind == IR_UNKNOWN && ir_get(op, KEY_predicate));
    return compares && written->kind != TYPE_VECTOR ? &ir_i1 : written;
}

/* The results have the last of the types that were written. One type may serve them all. */
static void type_results(struct mlir_parser *p, const struct draft *draft, struct ir_op *op)
{
    size_t types = p->types.count - draft->types;
    bool is_typed = op->kind >= IR_FUNC || op->kind == IR_UNKNOWN || op->kind == IR_BUFFER ||
                    op->kind == IR_EXTERNAL_BUFFER || op->kind == IR_FIFO_ACQUIRE ||
                    op->kind == IR_GET_STREAM || op->kind == IR_GET_CASCADE ||
                    op->kind == IR_BD_POOL_POP || op->kind == IR_READ_PARAMETER;
    for (size_t i = 0; is_typed && i < op->result_count; i++) {
        const struct ir_type *type = op->kind == IR_UNKNOWN ? &ir_other : &ir_index;
        if (types)
            type = p->types.items[p->types.count - MIN(op->result_count - i, types)];
        op->results[i].type = result_type(op, type);
    }
}

static void adopt_regions(struct mlir_parser *p, const struct draft *draft, struct ir_op *op)
{
    for (size_t i = 0; i < p->regions.count - draft->regions; i++) {
        op->regions[i].first = p->regions.items[draft->regions + i].first;
        op->regions[i].last = p->regions.items[draft->regions + i].last;
        IR_FOR_BLOCKS (block, &op->regions[i])
            block->region = &op->regions[i];
    }
}

static void describe_unknown(struct mlir_parser *p, const struct draft *draft, struct ir_op *op)
{
    static const enum ir_key kept[] = {KEY_predicate, KEY_permutation_map};
    ir_set(p->ir, op, KEY_name, IR_STRING(draft->spec->name));
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (draft_attr(p, draft, kept[i]))
            ir_set(p->ir, op, kept[i], *draft_attr(p, draft, kept[i]));
}

static struct ir_op *build_op(struct mlir_parser *p, const struct draft *draft,
                              size_t named_results)
{
    struct ir *ir = p->ir;
    const struct op_spec *spec = draft->spec;
    size_t operands = p->operands.count - draft->operands, attrs = p->attrs.count - draft->attrs;
    size_t results = MAX(named_results, result_count(p, draft));
    size_t regions = MAX(p->regions.count - draft->regions, spec->regions);
    size_t successors = p->successors.count - draft->successors;
    if ((operands | results | regions | successors) > MAX_OP_PARTS)
        fail_at(p, draft->origin, "an op has at most %d operands, results, regions or successors",
                MAX_OP_PARTS);
    struct ir_op *op = ir_create(ir, (enum ir_kind)spec->kind, draft->origin, (unsigned)operands,
                                 (unsigned)results, (unsigned)regions);
    op->mark = (void *)spec;
    for (size_t i = 0; i < operands; i++)
        op->operands[i] = p->operands.items[draft->operands + i];
    if (successors) {
        op->successor_count = (uint16_t)successors;
        op->successors = arena_copy(ir->arena, p->successors.items + draft->successors,
                                    successors * sizeof *op->successors);
    }
    if (attrs && op->kind != IR_UNKNOWN) {
        op->attr_capacity =
            (uint16_t)(MIN(attrs, KEY_COUNT) + (op->kind == IR_DMA_BD)); /* its id */
        op->attrs = ARENA_ARRAY(ir_op_arena(ir), struct ir_attr, op->attr_capacity);
        for (size_t i = draft->attrs; i < p->attrs.count; i++)
            ir_set(ir, op, p->attrs.items[i].key, p->attrs.items[i]);
    }
    if (op->kind == IR_UNKNOWN)
        describe_unknown(p, draft, op);
    adopt_regions(p, draft, op);
    type_results(p, draft, op);
    return op;
}

/* They wait on the stack of arguments, each followed by one blank for every further result. */
static void parse_result_names(struct mlir_parser *p)
{
    if (peek(p) != '%')
        return;
    size_t first = p->arguments.count;
    do {
        PUSH(p, arguments, ((struct argument){.name = scan_value_name(p)}));
        int64_t count = accept(p, ':') ? scan_integer(p) : 1;
        if (count < 1 || count > MAX_OP_PARTS || p->arguments.count - first > MAX_OP_PARTS)
            FAIL(p, "an op has 1 to %d named results", MAX_OP_PARTS);
        while (--count)
            PUSH(p, arguments, (struct argument){0});
    } while (accept(p, ','));
    expect(p, '=');
}

static void name_results(struct mlir_parser *p, struct ir_op *op, size_t first, size_t count)
{
    for (size_t i = 0, end; i < count; i = end) {
        const struct argument *names = p->arguments.items + first;
        for (end = i + 1; end < count && !names[end].name;)
            end++;
        define_values(p, names[i].name, op->results + i, (uint32_t)(end - i), op->origin);
    }
}

static const struct op_spec *parse_op_name(struct mlir_parser *p)
{
    if (peek(p) == '"') {
        const char *name = scan_string(p);
        /* The maps of generic affine ops are not read. */
        bool is_opaque = g_str_has_prefix(name, "affine.") && strcmp(name, "affine.yield") != 0;
        name = is_opaque ? arena_printf(&p->scratch, "generic %s", name) : name;
        return find_op(p, (struct slice){name, strlen(name)});
    }
    struct slice word = peek_word(p);
    const struct op_spec *spec = word.length ? find_op(p, word) : NULL;
    if (!spec || (spec->kind == IR_UNKNOWN && !strchr(spec->name, '.')))
        fail_expecting(p, "an op");
    if (spec->kind == IR_UNKNOWN && g_str_has_prefix(spec->name, "AIE"))
        FAIL(p, "%s is spelt as before 2024, which is not read", spec->name);
    advance(p, word.length);
    return spec;
}

static void check_new_function(struct mlir_parser *p, struct ir_op *op)
{
    const char *text = op->kind == IR_FUNC ? ir_sym_name(op) : NULL;
    if (!text)
        return;
    struct name *name = names_intern(&p->scratch, &p->functions, text, strlen(text));
    if (name->meaning == op->block)
        fail_at(p, op->origin, "@%s is defined twice", text);
    name->meaning = op->block;
}

static void parse_op(struct mlir_parser *p)
{
    size_t names = p->arguments.count;
    parse_result_names(p);
    bool is_generic = peek(p) == '"';
    struct draft draft = {
        NULL,           origin_at(p, p->cursor), p->operands.count,   p->attrs.count,
        p->types.count, p->regions.count,        p->successors.count, p->arguments.count};
    draft.spec = parse_op_name(p);
    const struct op_syntax *syntax = draft.spec->syntax;
    if (is_generic)
        parse_generic(p, &draft);
    else if (syntax->parse)
        syntax->parse(p, &draft);
    else
        parse_format(p, &draft, syntax->format, syntax->keys);
    parse_tail(p, &draft);
    if (peek(p) == 'l')
        parse_location(p, draft.origin);
    if (draft.spec->kind != RAW_WIRE) {
        struct ir_op *op = ir_append(p->block, build_op(p, &draft, draft.arguments - names));
        check_new_function(p, op);
        name_results(p, op, names, draft.arguments - names);
        check_shape(p, op);
    }
    p->operands.count = draft.operands;
    p->attrs.count = draft.attrs;
    p->types.count = draft.types;
    p->regions.count = draft.regions;
    p->successors.count = draft.successors;
    p->arguments.count = names;
    if ((p->ir->arena->total + (p->ir->op_arena ? p->ir->op_arena->total : 0)) >> 20 >
        MAX_IR_MEBIBYTES)
        FAIL(p, "this design needs more than %d MiB, which is the limit", MAX_IR_MEBIBYTES);
}

/* (%a: type, %b: type) */
void parse_arguments(struct mlir_parser *p)
{
    expect(p, '(');
    while (!accept(p, ')')) {
        struct name *name = scan_value_name(p);
        expect(p, ':');
        PUSH(p, arguments, ((struct argument){name, parse_type(p)}));
        if (peek(p) == '{')
            skip_token(p);
        parse_location(p, NULL);
        if (peek(p) != ')')
            expect(p, ',');
    }
}

static void start_block(struct mlir_parser *p, struct ir_region *region, struct ir_block *block,
                        size_t arguments)
{
    ir_link_block(region, block);
    p->block = block;
    block->arg_count = (uint32_t)(p->arguments.count - arguments);
    block->args = ARENA_ARRAY(p->ir->arena, struct ir_value, block->arg_count);
    for (uint32_t i = 0; i < block->arg_count; i++) {
        const struct argument *argument = &p->arguments.items[arguments + i];
        block->args[i].block = block;
        ir_init_value(p->ir, &block->args[i], argument->type);
        /* An unknown op may mention one of its arguments twice. */
        const struct name_binding *old = argument->name->meaning;
        if (argument->type != &ir_other || !old || old->region != p->region)
            define_values(p, argument->name, &block->args[i], 1, NULL);
    }
    p->arguments.count = arguments;
}

static void parse_block_header(struct mlir_parser *p, struct ir_region *region, size_t arguments)
{
    struct cursor start = p->cursor;
    struct ir_block *block = parse_label(p);
    if (block->region)
        fail_at(p, origin_at(p, start), "this label is defined twice");
    if (peek(p) == '(')
        parse_arguments(p);
    expect(p, ':');
    start_block(p, region, block, arguments);
}

void parse_region(struct mlir_parser *p, const struct draft *draft)
{
    struct ir_region region = {0};
    struct ir_block *outer_block = p->block;
    const struct name_binding *outer_bindings = p->bindings;
    uint32_t outer_region = p->region;
    expect(p, '{');
    enter_nesting(p);
    p->region = ++p->region_count;
    if (peek(p) != '^' && (peek(p) != '}' || p->arguments.count > draft->arguments))
        start_block(p, &region, ARENA_NEW(ir_op_arena(p->ir), struct ir_block), draft->arguments);
    while (!accept(p, '}')) {
        if (!peek(p))
            fail_at(p, draft->origin, "the file ends before the '}' that closes this %s",
                    draft->spec->name);
        if (peek(p) == '^')
            parse_block_header(p, &region, draft->arguments);
        else
            parse_op(p);
    }
    close_scope(p, outer_bindings);
    p->region = outer_region;
    p->block = outer_block;
    p->depth--;
    PUSH(p, regions, region);
}

/* An alias made of aliases can be far larger than its text. */
static bool fits_in(const struct ir_attr *attr, size_t *items, unsigned depth)
{
    return ALL_BELOW(i, attr->count,
                     depth && (*items)-- && fits_in(&attr->items[i], items, depth - 1));
}

static void parse_alias(struct mlir_parser *p)
{
    struct slice text = scan_name(p);
    expect(p, '=');
    struct alias *alias = ARENA_NEW(&p->scratch, struct alias);
    alias->definition = p->cursor;
    alias->attr = *text.text == '!' ? IR_TYPE(parse_type(p)) : parse_attr(p);
    if (!fits_in(&alias->attr, &(size_t){MAX_ALIAS_ITEMS}, MAX_NESTING))
        fail_at(p, origin_at(p, alias->definition),
                "an alias is limited to %d items, nested %d deep", MAX_ALIAS_ITEMS, MAX_NESTING);
    names_intern(&p->scratch, &p->aliases, text.text, text.length)->meaning = alias;
}

static void parse_file(struct mlir_parser *p)
{
    const char *text = p->source->text;
    text += strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    p->cursor = (struct cursor){text, text, 1};
    p->ir->module = ir_create(p->ir, IR_MODULE, origin_at(p, p->cursor), 0, 0, 1);
    p->block = ir_add_block(p->ir, p->ir->module->regions, 0);
    for (skip_space(p); peek(p);) {
        if (peek(p) == '#' || peek(p) == '!')
            parse_alias(p);
        else if (strncmp(p->cursor.at, "{-#", 3) == 0)
            skip_token(p);
        else
            parse_op(p);
    }
    close_scope(p, NULL);
    check_early_uses(p);
    resolve_locations(p);
    normalize(p);
}

static bool try_to_parse(struct mlir_parser *p)
{
    if (setjmp(p->failure))
        return false;
    parse_file(p);
    return true;
}

bool mlir_parse(struct ir *ir, const struct source_file *source)
{
    struct mlir_parser p = {.ir = ir, .source = source};
    bool parsed = try_to_parse(&p);
    arena_free(&p.scratch);
    return parsed;
}
