#include "sim/order.h"

#include <string.h>

const char *order_text(struct arena *arena, const struct contest *contests, size_t count)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        for (size_t turn = 0; turn < contests[i].count; turn++) {
            if (turn == 0)
                g_string_append_printf(text, "%s%u:", text->len ? "/" : "", contests[i].resource);
            g_string_append_printf(text, "%s%u", turn ? "," : "", contests[i].turns[turn]);
        }
    return text->len ? arena_strdup(arena, text->str) : NULL;
}

static bool take_number(const char **text, unsigned long limit, unsigned long *number)
{
    char *end;
    *number = strtoul(*text, &end, 10);
    bool valid = g_ascii_isdigit(**text) && *number < limit;
    *text = end;
    return valid;
}

bool order_parse(struct arena *arena, const char *text, const struct contest **contests,
                 size_t *count)
{
    enum { SWITCH_PARTS = TILE_LIMIT * PORT_STRIDE };
    VEC(struct contest) list = {0};
    do {
        VEC(uint16_t) turns = {0};
        unsigned long resource, party;
        if (!take_number(&text, FIRST_ARBITER + SWITCH_PARTS, &resource) || *text != ':')
            return false;
        do {
            text++;
            if (!take_number(&text, FIRST_JUNCTION + SWITCH_PARTS, &party))
                return false;
            *VEC_ADD(arena, turns) = (uint16_t)party;
        } while (*text == ',');
        *VEC_ADD(arena, list) = (struct contest){(uint32_t)resource, turns.items, turns.count, 0};
    } while (*text++ == '/');
    *contests = list.items;
    *count = list.count;
    return text[-1] == '\0';
}
