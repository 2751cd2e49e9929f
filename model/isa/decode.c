#include "model/isa/table.h"

#include <stdlib.h>
#include <string.h>

/* A register and its run, or an immediate. */
struct operand_value {
    const struct register_run *run;
    int64_t number;
};

const char *isa_name(const struct isa *isa)
{
    return isa->name;
}

static uint64_t low_bits(uint64_t bits, unsigned width)
{
    return bits & ((UINT64_C(1) << width) - 1);
}

static bool find_register(const struct register_run *run, unsigned code,
                          struct operand_value *value)
{
    for (; run->name; run++) {
        unsigned distance = code - run->code;
        if (distance < (unsigned)run->count * run->code_step && distance % run->code_step == 0) {
            *value =
                (struct operand_value){run, run->first + distance / run->code_step * run->step};
            return true;
        }
    }
    return false;
}

static bool read_operand(const struct isa *isa, const struct isa_operand *operand, uint64_t bits,
                         struct operand_value *value)
{
    unsigned width = operand->width + operand->upper_width;
    int64_t field =
        (int64_t)(low_bits(bits >> operand->low, operand->width) |
                  low_bits(bits >> operand->upper_low, operand->upper_width) << operand->width);
    if (operand->type == OPERAND_REGISTER)
        return find_register(isa->classes[operand->detail], (unsigned)field, value);
    if (operand->type == OPERAND_NEGATIVE ||
        (operand->type == OPERAND_SIGNED && field >> (width - 1)))
        field -= INT64_C(1) << width;
    *value = (struct operand_value){NULL, field * operand->detail};
    return true;
}

static const struct isa_form *find_form(const struct isa *isa, const struct isa_slot *slot,
                                        uint64_t bits, struct operand_value *values)
{
    for (const struct isa_form *form = slot->forms; form < slot->forms + slot->count; form++) {
        bool fits = (bits & form->mask) == form->match;
        for (unsigned i = 0; fits && i < MOST_OPERANDS && form->operands[i].role; i++)
            fits = read_operand(isa, &form->operands[i], bits, &values[i]);
        if (fits)
            return form;
    }
    return NULL;
}

static uint8_t scalar_of(const struct isa_operand *operand, struct operand_value value)
{
    if (operand->type == OPERAND_FIXED)
        return operand->detail;
    if (!value.run)
        return CORE_IMMEDIATE;
    return value.run->scalar == CORE_UNTRACKED ? CORE_UNTRACKED
                                               : (uint8_t)(value.run->scalar + value.number);
}

static struct isa_instruction instruction_of(const struct isa *isa, const struct isa_form *form,
                                             const struct operand_value *values)
{
    struct isa_instruction made = {form->op,       form->addressing,         form->bytes,
                                   form->latency,  CORE_UNTRACKED,           CORE_IMMEDIATE,
                                   CORE_IMMEDIATE, .pointer = CORE_UNTRACKED};
    uint8_t *places[] = {[ROLE_DST] = &made.dst,
                         [ROLE_DST_PAIR] = &made.dst,
                         [ROLE_A] = &made.a,
                         [ROLE_B] = &made.b,
                         [ROLE_PTR] = &made.pointer};
    for (unsigned i = 0; i < MOST_OPERANDS && form->operands[i].role; i++) {
        const struct isa_operand *operand = &form->operands[i];
        if (operand->role == ROLE_TEXT)
            continue;
        *places[operand->role] = scalar_of(operand, values[i]);
        if (*places[operand->role] == CORE_IMMEDIATE)
            made.immediate = (uint32_t)values[i].number;
        made.writes_pair |= operand->role == ROLE_DST_PAIR;
    }
    if (made.addressing >= AT_FIFO && isa->fifo_level != CORE_UNTRACKED)
        made.dst = (uint8_t)(isa->fifo_level + made.pointer - CORE_P0);
    return made;
}

static void print_operand(GString *text, struct operand_value value)
{
    if (value.run)
        g_string_append(text, value.run->name);
    if (!value.run || value.run->is_numbered)
        g_string_append_printf(text, "%d", (int)value.number);
}

static void print_form(GString *text, const struct isa_form *form, uint64_t bits,
                       const struct operand_value *values)
{
    for (const char *at = form->syntax; *at; at++) {
        if (*at == '$') {
            print_operand(text, values[*++at - '0']);
        } else if (*at == '<') {
            const char *choice = strchr(at, bits >> strtoul(at + 1, NULL, 10) & 1 ? '|' : ':') + 1;
            g_string_append_len(text, choice, (gssize)strcspn(choice, "|>"));
            at = strchr(at, '>');
        } else {
            g_string_append_c(text, *at);
        }
    }
}

/* The low bits give the size, so they can tell a bundle that is cut off from one that is wrong. */
static enum isa_decoding why_no_format(const struct isa *isa, bundle_bits bits, size_t size)
{
    enum { SIZE_BITS = 0xF };
    for (size_t i = 0; i < isa->format_count; i++)
        if (!((bits ^ isa->formats[i].match) & isa->formats[i].mask & SIZE_BITS))
            return isa->formats[i].size > size ? ISA_CUT_OFF : ISA_INVALID;
    return ISA_INVALID;
}

enum isa_decoding isa_decode(const struct isa *isa, const uint8_t *bytes, size_t size,
                             struct isa_bundle *bundle, GString *text)
{
    bundle_bits bits = 0;
    if (size == 0)
        return ISA_CUT_OFF;
    memcpy(&bits, bytes, MIN(size, sizeof bits));
    const struct bundle_format *format = isa->formats, *end = format + isa->format_count;
    while (format < end && (bits & format->mask) != format->match)
        format++;
    if (format == end || format->size > size)
        return why_no_format(isa, bits, size);
    bundle->size = format->size;
    bundle->count = 0;
    for (unsigned kind = 0, printed = 0; kind < SLOT_KINDS; kind++) {
        if (!format->slot_at[kind])
            continue;
        struct operand_value values[MOST_OPERANDS] = {0};
        uint64_t slot = low_bits((uint64_t)(bits >> format->slot_at[kind]), isa->slots[kind].width);
        const struct isa_form *form = find_form(isa, &isa->slots[kind], slot, values);
        if (!form)
            return ISA_INVALID;
        if (form->op != ISA_NOTHING)
            bundle->instructions[bundle->count++] = instruction_of(isa, form, values);
        if (text)
            print_form(printed++ ? g_string_append(text, "; ") : text, form, slot, values);
    }
    return ISA_DECODED;
}
