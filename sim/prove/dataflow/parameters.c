/* A parameter with the wrong index is lost, and the core goes on with the word's initial value. */
#include "sim/prove/check/checker.h"
#include "sim/prove/dataflow/history.h"

enum { MOST_PARAMETERS = 256 }; /* words; more are data, of which a core may need only some */

struct parameter_word {
    const struct data_place *load;
    const struct parameter_write *write, *replaced; /* the latest, and one that it made void */
    unsigned stores;
};

/* False unless all that is done to the buffer is known, and is done by cores. */
static bool add_accesses(const struct memory_history *memory, const struct named_buffer *buffer,
                         struct parameter_word *words)
{
    uint64_t first = buffer->address / 4, end = first + buffer->bytes / 4;
    VEC_FOR (touch, memory->touches) {
        const struct data_place *place = touch->place;
        if (place->first >= end || place->last < first)
            continue;
        if (place->actor->kind != ACTOR_CORE || place->kind == ACCESS_KERNEL || place->sparse)
            return false;
        for (uint64_t at = MAX(place->first, first); at < MIN(place->last + 1, end); at++)
            if (place->kind == ACCESS_READ)
                words[at - first].load = place;
            else
                words[at - first].stores++;
    }
    VEC_FOR (write, memory->parameters) {
        if (write->word < first || write->word >= end)
            continue;
        struct parameter_word *word = &words[write->word - first];
        if (word->write && word->write->touches_before == write->touches_before)
            word->replaced = word->write;
        word->write = write;
    }
    return true;
}

/* Just one write is in vain, and just one word that is loaded has none. A core may store its own
 * default once; what it stores again is its state. */
static bool check_buffer(struct data_history *history, const struct memory_history *memory,
                         const struct named_buffer *buffer)
{
    struct parameter_word words[MOST_PARAMETERS] = {0};
    if (buffer->bytes > sizeof(uint32_t) * MOST_PARAMETERS || !add_accesses(memory, buffer, words))
        return false;
    struct wrong_parameter wrong = {0};
    unsigned unset = 0, wasted = 0;
    for (const struct parameter_word *word = words; word < words + buffer->bytes / 4; word++)
        if (word->load && !word->write && word->stores <= 1) {
            unset++;
            wrong.load = word->load;
            wrong.unset = buffer->address / 4 + (uint64_t)(word - words);
        } else if (word->write && (!word->load || word->replaced)) {
            wasted++;
            /* Parameters are mostly written in the order of their indices. */
            bool is_earlier = word->replaced && unset;
            wrong.write = is_earlier ? word->replaced : word->write;
            wrong.twin = is_earlier ? word->write : word->replaced;
        }
    if (unset != 1 || wasted != 1)
        return false;
    checker_add(
        history->checker,
        FACT(WRONG_PARAMETER, SEVERITY_ERROR, .is_inherent = true, .origin = wrong.write->origin),
        DETAIL(wrong.load->actor, .parameter = &wrong));
    return true;
}

static bool has_parameters(const struct memory_history *memory, const struct named_buffer *buffer)
{
    return VEC_ANY(write, memory->parameters, 4 * write->word - buffer->address < buffer->bytes);
}

void check_parameters(struct data_history *history)
{
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    VEC_FOR (memory, history->memories)
        VEC_FOR (place, (*memory)->places) {
            const struct named_buffer *buffer = (*place)->buffer;
            if (is_certain_load(*place) && g_hash_table_add(checked, (void *)buffer) &&
                has_parameters(*memory, buffer) && check_buffer(history, *memory, buffer))
                return;
        }
}
