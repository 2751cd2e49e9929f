#include "sim/prove/dataflow/history.h"

#include "model/rng.h"
#include "sim/prove/check/checker.h"

#include <string.h>

enum { PARAMETER_BYTES = 32 }; /* a core that only reads so few is fetching parameters */

struct stream_history *history_of(struct data_history *history, const struct actor *actor)
{
    while (history->actors.count <= actor->index)
        *VEC_ADD(&history->arena, history->actors) = NULL;
    struct stream_history **slot = &history->actors.items[actor->index];
    return *slot ? *slot : (*slot = ARENA_NEW(&history->arena, struct stream_history));
}

static struct memory_history *memory_in(struct data_history *history, struct memory_history **slot,
                                        int arg)
{
    if (!*slot) {
        *slot = ARENA_NEW(&history->arena, struct memory_history);
        (*slot)->id = (int)history->memories.count;
        (*slot)->arg = arg;
        *VEC_ADD(&history->arena, history->memories) = *slot;
    }
    return *slot;
}

static struct memory_history *memory_of_tile(struct data_history *history, struct tile tile)
{
    return memory_in(history, &history->tiles[tile_index(tile)], -1);
}

static struct data_place *add_place(struct data_history *history, struct data_place model,
                                    struct tile tile)
{
    struct data_place *place = arena_copy(&history->arena, &model, sizeof model);
    place->first = place->pattern.base;
    place->last = MAX(place->first, pattern_last(&place->pattern, place->pattern.length));
    place->first_touch = place->memory->touches.count;
    place->dispatch = history->machine->controller.dispatch;
    if (place->memory->arg < 0)
        place->buffer =
            image_buffer_at(history->machine->image, tile, (uint32_t)(4 * place->first));
    *VEC_ADD(&history->arena, place->memory->places) = place;
    return place;
}

static guint hash_place(gconstpointer key)
{
    const struct data_place *place = key;
    return (guint)hash_mix(place->actor->id, place->pattern.base << 20 ^ place->pattern.length);
}

static gboolean is_same_place(gconstpointer left, gconstpointer right)
{
    const struct data_place *a = left, *b = right;
    return a->actor == b->actor && a->memory == b->memory && a->kind == b->kind &&
           a->sparse == b->sparse && a->acquire == b->acquire && a->release == b->release &&
           a->pattern.base == b->pattern.base && a->pattern.length == b->pattern.length &&
           (a->actor->kind == ACTOR_CORE ||
            memcmp(a->pattern.of, b->pattern.of, sizeof a->pattern.of) == 0);
}

static struct data_place *place_in_tile(struct data_history *history,
                                        const struct data_place *model, struct tile tile)
{
    struct data_place *place = g_hash_table_lookup(history->tile_places, model);
    if (!place) {
        place = add_place(history, *model, tile);
        g_hash_table_add(history->tile_places, place);
    }
    return place;
}

/* NULL if the BD names no memory that is known. */
static struct data_place *place_of_transfer(struct data_history *history,
                                            const struct channel *channel)
{
    const struct transfer *transfer = channel->transfer;
    struct data_place model = {.actor = &channel->actor,
                               .kind = channel->sends ? ACCESS_READ : ACCESS_WRITE,
                               .pattern = transfer->pattern,
                               .origin = transfer->origin};
    if (transfer->acquire && transfer->release && transfer->acquire_op.kind == LOCK_TAKE &&
        transfer->acquire_op.value == transfer->release_value) {
        model.acquire = transfer->acquire;
        model.release = transfer->release;
    }
    struct tile tile = channel->tile->at;
    if (channel->tile->kind == TILE_SHIM) {
        if ((size_t)transfer->arg >= history->machine->program->args.count)
            return NULL;
        model.memory = memory_in(history, &history->args[transfer->arg], transfer->arg);
        return add_place(history, model, tile);
    }
    descriptor_window(history->machine, channel, model.pattern.base, &tile);
    model.pattern.base %= channel->tile->spec->memory_bytes / 4;
    model.memory = memory_of_tile(history, tile);
    return place_in_tile(history, &model, tile);
}

static struct touch_index add_touch(struct data_history *history, struct data_touch touch)
{
    struct memory_history *memory = touch.place->memory;
    *VEC_ADD(&history->arena, memory->touches) = touch;
    return (struct touch_index){memory, memory->touches.count - 1};
}

static bool extends(const struct data_touch *last, const struct data_touch *next)
{
    return last->place == next->place && last->to == next->from && last->sender == next->sender &&
           last->position + (last->to - last->from) == next->position;
}

static void add_move(struct data_history *history, const struct channel *channel,
                     struct data_touch touch)
{
    struct stream_history *own = history_of(history, &channel->actor);
    const struct transfer *transfer = channel->transfer;
    if (own->decoded[transfer->bd].serial != transfer->serial) {
        own->decoded[transfer->bd].serial = transfer->serial;
        own->decoded[transfer->bd].place = place_of_transfer(history, channel);
    }
    struct data_place *place = own->decoded[transfer->bd].place;
    if (!place || touch.from == touch.to)
        return;
    touch.place = place;
    place->words = MAX(place->words, touch.to);
    if (own->open.memory && extends(touch_at(own->open), &touch)) {
        place->memory->touches.items[own->open.index].to = touch.to;
        return;
    }
    own->open = add_touch(history, touch);
    struct stream_history *sender = touch.sender ? history_of(history, touch.sender) : NULL;
    if (channel->sends)
        *VEC_ADD(&history->arena, own->sends) = own->open;
    else if (sender)
        *VEC_ADD(&history->arena, sender->receipts) = own->open;
}

static void on_send(struct data_history *history, const struct channel *channel, uint32_t words)
{
    const struct transfer *transfer = channel->transfer;
    uint32_t to = transfer->length - (uint32_t)channel->actor.left - transfer->has_header;
    words = MIN(words, to);
    add_move(history, channel,
             (struct data_touch){.from = to - words,
                                 .to = to,
                                 .position = channel->actor.words - words,
                                 .sender = &channel->actor});
}

/* Words that have waited in a FIFO can be of several packets. */
static void on_receive(struct data_history *history, const struct channel *channel,
                       const struct event *event)
{
    const struct tap *tap = &channel->tap;
    uint32_t end = channel->transfer->length - (uint32_t)channel->actor.left;
    for (uint32_t left = (uint32_t)event->value, words; left; left -= words) {
        uint64_t at = tap->taken - left;
        const struct packet *packet = packet_at(tap->net, at);
        words = packet ? (uint32_t)MIN(left, packet->end - at) : left;
        add_move(history, channel,
                 (struct data_touch){.from = end - left,
                                     .to = end - left + words,
                                     .position = packet ? packet->source_start + at - packet->start
                                                        : event->sender_words - left,
                                     .sender = packet ? packet->source : tap->net->source});
    }
}

static const struct data_place *place_of_access(struct data_history *history,
                                                const struct actor *core,
                                                const struct core_access *access)
{
    uint64_t first = access->address / 4, words = (access->address + access->bytes + 3) / 4 - first;
    struct data_place model = {.actor = core,
                               .memory = memory_of_tile(history, access->tile),
                               .kind = access->kind,
                               .pattern = {first, words, 1, {{.step = 1}}},
                               .words = words,
                               .sparse = access->sparse,
                               .origin = access->origin};
    return place_in_tile(history, &model, access->tile);
}

static bool is_call(const struct core_action *action)
{
    return ANY_BELOW(i, action->access_count,
                     action->accesses[i].kind != ACCESS_READ ||
                         action->accesses[i].bytes > PARAMETER_BYTES);
}

/* Machine code has a stack and data of its own, and loads whole vectors past the ends of what it
 * needs. So it counts as a kernel that is given the buffers which it touches. */
static struct core_access as_kernel(const struct machine *machine, struct core_access access)
{
    const struct named_buffer *buffer =
        image_buffer_at(machine->image, access.tile, access.address);
    access.sparse |= access.kind == ACCESS_READ;
    access.kind = ACCESS_KERNEL;
    access.address = buffer ? buffer->address : access.address;
    access.bytes = buffer ? buffer->bytes : access.bytes;
    return access;
}

static void on_compute(struct data_history *history, const struct actor *core,
                       const struct core_action *action)
{
    uint32_t call = is_call(action) ? ++history_of(history, core)->calls : 0;
    for (uint32_t i = 0; i < action->access_count; i++) {
        struct core_access access = actor_core(core)->ops->is_machine_code
                                        ? as_kernel(history->machine, action->accesses[i])
                                        : action->accesses[i];
        if (!access.bytes)
            continue;
        const struct data_place *place = place_of_access(history, core, &access);
        add_touch(history, (struct data_touch){.place = place,
                                               .to = (uint32_t)place->words,
                                               .call = call,
                                               .kernel = action->kernel,
                                               .origin = access.origin});
        holdings_check(history, place, access.origin);
    }
}

static void on_preset(struct data_history *history, const struct event *event)
{
    uint64_t word = (uint64_t)event->value / 4;
    struct memory_history *memory = memory_of_tile(history, event->tile);
    if (!history->machine->configuring) {
        *VEC_ADD(&history->arena, memory->parameters) =
            (struct parameter_write){word, memory->touches.count, event->origin};
        return;
    }
    struct used_grids *presets = &memory->presets;
    struct grid *last = presets->count ? &presets->items[presets->count - 1].grid : NULL;
    if (last && last->base + grid_size(last) == word)
        *last = grid_of_range(last->base, grid_size(last) + 1);
    else
        *VEC_ADD(&history->arena, *presets) =
            (struct used_grid){grid_of_range(word, 1), {.writes = 1}};
}

static void on_event(void *context, const struct event *event)
{
    struct data_history *history = context;
    const struct actor *actor = event->subject;
    if (event->kind == EV_COMPUTE)
        on_compute(history, actor, event->core_action);
    else if (event->kind == EV_MEMORY_WRITE)
        on_preset(history, event);
    else if (event->kind != EV_MOVE)
        holdings_change(history, event);
    else if (actor->kind == ACTOR_CHANNEL && as_channel(actor)->sends)
        on_send(history, as_channel(actor), (uint32_t)event->value);
    else if (actor->kind == ACTOR_CHANNEL && !as_channel(actor)->awaits_header)
        on_receive(history, as_channel(actor), event);
}

struct observer history_watch(struct data_history *history, struct checker *checker)
{
    history->checker = checker;
    history->machine = checker->machine;
    history->tile_places = g_hash_table_new(hash_place, is_same_place);
    return (struct observer){EVENT_BIT(EV_MOVE) | EVENT_BIT(EV_COMPUTE) | EVENT_BIT(EV_ACQUIRE) |
                                 EVENT_BIT(EV_RELEASE) | EVENT_BIT(EV_MEMORY_WRITE) |
                                 EVENT_BIT(EV_IMAGE),
                             on_event, history};
}

/* Of two cores that give the same words to kernels, the first to do so makes them. */
static void find_partners(struct data_place *place)
{
    VEC_FOR (item, place->memory->places) {
        const struct data_place *other = *item;
        if (other->actor == place->actor || !places_meet(place, other))
            continue;
        bool writes = other->kind == ACCESS_KERNEL
                          ? place->kind == ACCESS_READ || (place->kind == ACCESS_KERNEL &&
                                                           other->first_touch < place->first_touch)
                          : other->kind == ACCESS_WRITE;
        *(writes ? &place->is_fed : &place->is_drained) = true;
    }
}

void history_close(struct data_history *history)
{
    VEC_FOR (memory, history->memories)
        VEC_FOR (place, (*memory)->places)
            if ((*place)->actor->kind == ACTOR_CORE)
                find_partners(*place);
}

void history_free(struct data_history *history)
{
    g_hash_table_unref(history->tile_places);
    arena_free(&history->arena);
}
