#include "tests/alloc/mlir/printing.h"

#include "tests/support/test.h"

#include <inttypes.h>

static void write_type(GString *out, const struct ir_type *type)
{
    static const char *const kinds[] = {"?", "index", "i", "f", "bf", "memref", "vector"};
    g_string_append_printf(out, "%s%s", type->is_unsigned && !type->element ? "u" : "",
                           kinds[type->kind]);
    for (uint32_t i = 0; i < type->rank; i++)
        g_string_append_printf(out, " %" PRId64, MAX(type->shape[i], -1));
    if (type->element)
        write_type(g_string_append_c(out, ' '), type->element);
    else if (type->kind != TYPE_INDEX && type->bits)
        g_string_append_printf(out, "%u", type->bits);
}

static void write_value(GString *out, struct ir_value *value, bool is_first)
{
    int64_t number;
    g_string_append(out, is_first ? "" : ",");
    value = ir_resolve(value);
    if (ir_fold(value, &number))
        g_string_append_printf(out, "%" PRId64, number);
    else
        g_string_append_printf(out, "%%%s", value->name ? value->name : "");
}

static void write_attr(GString *out, const struct ir_attr *attr);

static void write_fields(GString *out, const struct ir_attr *fields, size_t count)
{
    const char *separator = "{";
    for (unsigned key = 1; key < KEY_COUNT; key++)
        for (size_t i = 0; i < count; i++)
            if (fields[i].key == key && key < KEY_operandSegmentSizes) {
                g_string_append_printf(out, "%s%s=", separator, ir_key_name(key));
                write_attr(out, &fields[i]);
                separator = " ";
            }
    g_string_append(out, *separator == ' ' ? "}" : "");
}

static void write_attr(GString *out, const struct ir_attr *attr)
{
    if (attr->kind == ATTR_INT)
        g_string_append_printf(out, "%" PRId64, attr->integer);
    else if (attr->kind == ATTR_VALUE)
        write_value(out, attr->value, true);
    else if (attr->kind == ATTR_FLOAT)
        g_string_append_printf(out, "%g", attr->real);
    else if (attr->kind == ATTR_STRING)
        g_string_append(out, attr->string);
    else if (attr->kind == ATTR_TYPE)
        write_type(out, attr->type);
    else if (attr->kind == ATTR_DICT)
        write_fields(out, attr->items, attr->count);
    for (size_t i = 0; attr->kind == ATTR_DENSE && i < attr->dense->size; i++)
        g_string_append_printf(out, "%02x", attr->dense->bytes[i]);
    if (attr->kind != ATTR_LIST)
        return;
    g_string_append_c(out, '[');
    for (uint32_t i = 0; i < attr->count; i++)
        write_attr(g_string_append(out, i ? "," : ""), &attr->items[i]);
    g_string_append_c(out, ']');
}

static void write_op(GString *out, const struct ir_op *op)
{
    g_string_append_printf(out, "%s(", ir_op_name(op));
    for (unsigned i = 0; i < op->operand_count; i++)
        write_value(out, op->operands[i], i == 0);
    g_string_append_c(out, ')');
    write_fields(out, op->attrs, op->kind == IR_UNKNOWN ? 0 : op->attr_count);
    for (unsigned i = 0; i < op->successor_count; i++) {
        g_string_append_printf(out, "^%u", op->successors[i].block->index);
        for (unsigned j = 0; j < op->successors[i].operand_count; j++)
            write_value(out, op->successors[i].operands[j], false);
    }
    for (unsigned i = 0; i < op->region_count; i++) {
        g_string_append_c(out, '[');
        IR_FOR_BLOCKS (block, &op->regions[i]) {
            g_string_append(out, block->index ? "|" : "");
            IR_FOR_OPS (inner, block)
                if (inner->kind != IR_CONSTANT || ir_get(inner, KEY_value)->kind != ATTR_INT)
                    write_op(out, inner);
        }
        g_string_append_c(out, ']');
    }
    for (unsigned i = 0; i < op->result_count; i++)
        if (op->results[i].type->kind != TYPE_INDEX)
            write_type(g_string_append_c(out, ':'), op->results[i].type);
    g_string_append_c(out, ';');
}

const char *print_op(struct arena *arena, const struct ir_op *op)
{
    g_autoptr(GString) out = g_string_new(NULL);
    write_op(out, op);
    return arena_strdup(arena, out->str);
}

static const char *parse_into(struct ir *ir, struct arena *arena, const char *text)
{
    struct source_file *source = ARENA_NEW(arena, struct source_file);
    *source = (struct source_file){.path = "test.mlir", .text = text};
    *ir = (struct ir){.arena = arena, .findings = ARENA_NEW(arena, struct findings)};
    ir->findings->arena = arena;
    if (mlir_parse(ir, source))
        return NULL;
    const struct finding *error = ir->findings->list.items[0];
    return arena_printf(arena, "%u:%u: %s", error->origin->line, error->origin->column,
                        error->message);
}

const char *parse_and_print(struct arena *arena, const char *text)
{
    struct ir ir;
    const char *error = parse_into(&ir, arena, text);
    return error ? error : print_op(arena, ir.module);
}

struct ir parse_text(struct arena *arena, const char *text)
{
    struct ir ir;
    const char *error = parse_into(&ir, arena, text);
    if (error)
        fail_msg("%s\nin: %s", error, text);
    return ir;
}
