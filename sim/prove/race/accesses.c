/* Holds each access against the earlier ones that it overlaps. */
#include "model/rng.h"
#include "sim/prove/race/overlap.h"
#include "sim/prove/race/races.h"

/* Words `from` to `to` - 1 of a footprint, the last of them at `step`. */
struct footprint_pass {
    struct footprint *footprint;
    uint64_t from, to, step;
};

static bool has_definite_writer(const struct footprint *footprint)
{
    return VEC_ANY(rival, footprint->rivals, (*rival)->kind == ACCESS_WRITE && (*rival)->touched);
}

/* A kernel is given whole buffers, and no one knows which bytes it reads or writes. It must be the
 * writer of a buffer that nothing else writes, and it must touch some byte of what it is given. */
enum clash { CLASH_NONE, CLASH_PERHAPS, CLASH_CERTAIN };

static enum clash clash_with_kernel(const struct footprint *kernel, const struct footprint *other)
{
    if (other->kind != ACCESS_WRITE && has_definite_writer(kernel))
        return CLASH_NONE;
    bool covered = other->first_byte <= kernel->first_byte && other->last_byte >= kernel->last_byte;
    return covered && other->kind != ACCESS_KERNEL ? CLASH_CERTAIN : CLASH_PERHAPS;
}

static enum clash clash_of(const struct footprint *a, const struct footprint *b)
{
    enum clash clash = a->kind == ACCESS_KERNEL   ? clash_with_kernel(a, b)
                       : b->kind == ACCESS_KERNEL ? clash_with_kernel(b, a)
                                                  : CLASH_CERTAIN;
    return a->sparse || b->sparse ? MIN(clash, CLASH_PERHAPS) : clash;
}

/* A read that is sure to come first may be sure to get the wrong bytes. Only a task that the
 * sequence has started, on bytes that were there, is known to be meant to. */
static bool may_want_later_write(const struct footprint *earlier)
{
    bool is_task =
        earlier->actor->kind == ACTOR_CHANNEL && as_channel(earlier->actor)->task.from_sequence;
    return earlier->kind != ACCESS_WRITE && !(is_task && has_definite_writer(earlier));
}

/* It has read what nobody had written, or a parameter before the sequence first sets it. */
static bool reads_too_early(const struct footprint *earlier, const struct footprint *later)
{
    return earlier->kind == ACCESS_READ && later->kind == ACCESS_WRITE && !later->last_step &&
           (later->actor->kind == ACTOR_CONTROLLER || !has_definite_writer(earlier));
}

static void report_race(struct races *races, const struct footprint *earlier,
                        const struct footprint *later, uint64_t word, enum clash clash,
                        struct hold hold)
{
    const struct footprint *reader = earlier->kind == ACCESS_WRITE ? later : earlier,
                           *writer = reader == later ? earlier : later;
    enum severity severity = clash != CLASH_CERTAIN         ? SEVERITY_WARNING
                             : races->machine->has_unknowns ? SEVERITY_UNDECIDED
                                                            : SEVERITY_ERROR;
    struct fact *fact =
        checker_add(races->checker,
                    FACT(DATA_RACE, severity, true, .origin = reader->origin,
                         .replay = {.holds = true, .hold = hold, .from_clocks = true}),
                    DETAIL(reader->actor, .race = {reader, writer, earlier, word}));
    if (fact)
        fact->reads_too_early = reads_too_early(earlier, later);
    if (fact && clash != CLASH_CERTAIN)
        assumptions_add(&races->checker->assumptions, ASSUME_SEPARATE_BYTES);
    if (fact && earlier->actor->kind == ACTOR_CHANNEL &&
        as_channel(earlier->actor)->task.from_sequence)
        suspect_wait(fact, as_channel(earlier->actor), &as_channel(earlier->actor)->task);
}

/* The words of the rival that are not known to be over. */
static struct pattern_span unordered_part(const struct footprint *rival, uint64_t known)
{
    if (rival->at_once || known < rival->earlier_end)
        return (struct pattern_span){&rival->pattern, 0, rival->pattern.length};
    return (struct pattern_span){&rival->pattern, known - MIN(known, rival->first_step),
                                 rival->last_step - rival->first_step};
}

enum {
    MOST_REPORTS = 256,    /* far more than are shown; past it a run only spends time on repeats */
    MOST_SPLITS = 1 << 16, /* a transfer that is ordered word by word is split at each */
    PROBES = 4,            /* of a cache that a core fills to about a half */
    RIVALS_PER_STEP = 8,   /* looking at so many takes as long as one step of the chip */
};

/* The index of the first word of `ours` that `theirs` touches too; `ours.to` if there is none. */
static uint64_t first_shared(struct pattern_span ours, struct pattern_span theirs, uint64_t *word,
                             uint64_t *work)
{
    if (!stretches_overlap(ours, theirs, word, work))
        return ours.to;
    while (ours.to - ours.from > 1) {
        struct pattern_span half = {ours.pattern, ours.from, ours.from + (ours.to - ours.from) / 2};
        if (stretches_overlap(half, theirs, word, work))
            ours.to = half.to;
        else
            ours.from = half.to;
    }
    stretches_overlap(ours, theirs, word, work);
    return ours.from;
}

/* The witness keeps the rival just short of the word, until we have touched it. */
static struct hold hold_to_flip(struct races *races, struct footprint_pass access,
                                const struct footprint *rival, uint64_t known, uint64_t word)
{
    const struct footprint *footprint = access.footprint;
    uint64_t hold_at = known;
    if (known >= rival->earlier_end) {
        struct pattern one = {word, 1, 1, {{.step = 1}}};
        hold_at =
            rival->first_step +
            (rival->at_once ? 0
                            : first_shared(unordered_part(rival, known),
                                           (struct pattern_span){&one, 0, 1}, &word, races->work));
    }
    return (struct hold){rival->actor->id, footprint->actor->id, hold_at, access.step};
}

static struct footprint_pass up_to(struct footprint_pass access, uint64_t to)
{
    return (struct footprint_pass){access.footprint, access.from, to,
                                   access.step - (access.to - to)};
}

/* Words move in bulk: first at their sender, then at each sink in turn. So the rival may have been
 * seen to move words that can move only after we have taken our word `index`. Leaves those out of
 * its unordered part, unless that stands for an earlier pass too. */
static struct pattern_span without_later_words(const struct footprint *rival, uint64_t known,
                                               const struct footprint *ours, uint64_t index)
{
    struct pattern_span theirs = unordered_part(rival, known);
    const struct actor *us = ours->actor, *them = rival->actor;
    if (ours->at_once || rival->at_once || !us->in || net_in_use(them) != us->in->net ||
        rival->last_step != them->steps || known < rival->earlier_end)
        return theirs;
    uint64_t position = us->in->taken - (ours->pattern.length - us->left - index - 1);
    uint64_t free_until = position + lead_over(them, us->in) - 1, moved = stream_position(them);
    theirs.to -= MIN(theirs.to - theirs.from, moved - MIN(moved, free_until));
    return theirs;
}

/* Returns where the access must stop, for what its actor knows to be brought up to date. */
static G_GNUC_NO_INLINE uint64_t examine(struct races *races, struct footprint_pass access,
                                         const struct footprint *rival)
{
    const struct footprint *footprint = access.footprint;
    uint64_t known = races_known(races, footprint->actor, rival->actor);
    if (rival->last_step <= known)
        return access.to;
    /* A flag is raced for on purpose, and its reader learns that the write has happened. */
    if (footprint->is_flag)
        clocks_meet(&races->clocks, footprint->actor, rival->actor, rival->last_step);
    enum clash clash =
        footprint->is_flag || rival->is_flag ? CLASH_NONE : clash_of(footprint, rival);
    if (clash == CLASH_NONE || races->reports == MOST_REPORTS ||
        (races->only_early_reads && !may_want_later_write(rival)))
        return access.to;
    races->unordered_pairs++;
    if (races_put_off(races, rival->actor))
        return access.to;
    /* A skip takes a long transfer further, but not its steps. */
    if (races->checker->lazy && races->checker->lazy->skipper.skipped &&
        races_can_judge(races, rival->actor))
        races->checker->doubts_skip = true;
    uint64_t word,
        index = first_shared((struct pattern_span){&footprint->pattern, access.from, access.to},
                             unordered_part(rival, known), &word, races->work);
    if (index == access.to || !races_can_judge(races, rival->actor))
        return access.to;
    if (!footprint->at_once && index > access.from && races->splits++ < MOST_SPLITS)
        return index;
    struct pattern one = {word, 1, 1, {{.step = 1}}};
    struct pattern_span theirs = without_later_words(rival, known, footprint, index);
    if (!footprint->at_once &&
        !stretches_overlap((struct pattern_span){&one, 0, 1}, theirs, &word, races->work))
        return index + 1;
    races->reports++;
    report_race(races, rival, footprint, word, clash,
                hold_to_flip(races, footprint->at_once ? access : up_to(access, index + 1), rival,
                             known, word));
    return access.to;
}

static uint64_t shared_bytes(const struct footprint *a, const struct footprint *b)
{
    return MIN(MIN(a->last_byte, b->last_byte) + 1 - MAX(a->first_byte, b->first_byte),
               b->pattern.length * 4);
}

static uint64_t distinct_bytes(const struct footprint *footprint)
{
    /* Padding, and steps that come back to the same words, make the length an overcount. */
    uint64_t bytes = footprint->last_byte + 1 - footprint->first_byte;
    return pattern_is_padded(&footprint->pattern) ? 1 : MIN(bytes, footprint->pattern.length * 4);
}

static G_GNUC_NO_INLINE void check_written(struct races *races, const struct footprint *footprint)
{
    if (footprint->kind != ACCESS_READ || footprint->sparse ||
        place_of(races->machine, footprint->pattern.base).on_host || races->machine->has_unknowns)
        return;
    uint64_t written = 0;
    VEC_FOR (rival, footprint->rivals)
        written += (*rival)->touched ? shared_bytes(footprint, *rival) : 0;
    if (written < distinct_bytes(footprint))
        checker_add(races->checker,
                    FACT(UNWRITTEN_READ, SEVERITY_WARNING, .origin = footprint->origin),
                    DETAIL(footprint->actor, .unwritten = {footprint->pattern.base, written > 0}));
}

/* The chip does not mind, and some designs span their buffers on purpose. */
static G_GNUC_NO_INLINE void check_within_buffer(struct races *races,
                                                 const struct footprint *footprint)
{
    const struct named_buffer *buffer = buffer_at_word(races->machine, footprint->first_byte / 4);
    if (!buffer || footprint->sparse || footprint->actor->kind == ACTOR_CONTROLLER)
        return;
    uint64_t reach = place_of(races->machine, footprint->first_byte / 4).byte - buffer->address +
                     footprint->last_byte + 1 - footprint->first_byte / 4 * 4;
    if (reach > (buffer->bytes + UINT64_C(3)) / 4 * 4)
        checker_add(races->checker,
                    FACT(BUFFER_BOUNDS, SEVERITY_WARNING, .origin = footprint->origin),
                    DETAIL(footprint->actor, .overrun = {buffer, reach}));
}

static G_GNUC_NO_INLINE void join_groups(struct races *races, const struct footprint *footprint)
{
    if (footprint->actor->kind == ACTOR_CONTROLLER)
        return;
    struct word_place place = place_of(races->machine, footprint->pattern.base);
    unsigned tile = tile_index(actor_tile(footprint->actor->id));
    if (place.on_host)
        races->groups->host_bytes += hash_mix(footprint->first_byte, footprint->last_byte);
    else
        groups_join(races->groups, tile, tile_index(place.tile));
    VEC_FOR (rival, footprint->rivals)
        if ((*rival)->actor->kind != ACTOR_CONTROLLER)
            groups_join(races->groups, tile, tile_index(actor_tile((*rival)->actor->id)));
}

static inline bool may_race(const struct races *races, const struct vector_clock *clock,
                            const struct footprint *footprint, const struct footprint *rival)
{
    return rival->last_step > clocks_known(&races->clocks, clock, rival->actor_index) &&
           rival->actor != footprint->actor;
}

/* Returns how far it got: at least one word. */
static inline uint64_t perform(struct races *races, struct footprint_pass access)
{
    struct footprint *footprint = access.footprint;
    const struct vector_clock *clock = clock_of(&races->clocks, footprint->actor);
    VEC_FOR (rival, footprint->rivals)
        if (G_UNLIKELY(may_race(races, clock, footprint, *rival)) && access.step)
            access = up_to(access, examine(races, access, *rival));
    *races->work += footprint->rivals.count / RIVALS_PER_STEP;
    if (G_UNLIKELY(!footprint->touched)) {
        join_groups(races, footprint);
        check_within_buffer(races, footprint);
        check_written(races, footprint);
    }
    footprint->touched = true;
    if (access.from == 0) {
        footprint->earlier_end = footprint->last_step;
        footprint->first_step =
            access.step - (footprint->at_once ? MIN(access.step, 1) : access.to);
    }
    footprint->last_step = access.step;
    return access.to;
}

static G_GNUC_NO_INLINE struct footprint *footprint_of_transfer(struct races *races,
                                                                const struct channel *channel)
{
    const struct transfer *transfer = channel->transfer;
    struct footprint model = {.actor = &channel->actor,
                              .kind = channel->sends ? ACCESS_READ : ACCESS_WRITE,
                              .pattern = transfer->pattern};
    struct tile tile;
    if (channel->tile->kind == TILE_SHIM) {
        if (transfer->arg < 0 || (channel->sends && !races->host_written[transfer->arg]))
            return NULL;
        sweep_if_crowded(races);
        model.pattern.base = host_word(races->machine, (size_t)transfer->arg, model.pattern.base);
    } else {
        descriptor_window(races->machine, channel, model.pattern.base, &tile);
        model.pattern.base = tile_word(
            races->machine, tile, model.pattern.base % (channel->tile->spec->memory_bytes / 4));
    }
    struct footprint *footprint = footprints_find(&races->footprints, model);
    footprint->origin = transfer->origin;
    return footprint;
}

/* NULL if the transfer cannot race. */
static inline struct footprint *footprint_in_use(struct races *races, const struct channel *channel)
{
    struct cached_footprint *cached =
        &races_history(races, &channel->actor)->cache[channel->bd % CACHED_FOOTPRINTS];
    if (G_UNLIKELY(cached->key != channel->transfer->serial ||
                   (cached->footprint && cached->footprint->is_dropped)))
        *cached = (struct cached_footprint){channel->transfer->serial,
                                            footprint_of_transfer(races, channel)};
    return cached->footprint;
}

bool transfer_may_race(struct races *races, const struct channel *channel)
{
    const struct footprint *footprint = footprint_in_use(races, channel);
    const struct vector_clock *clock = clock_of(&races->clocks, &channel->actor);
    return footprint &&
           VEC_ANY(rival, footprint->rivals, may_race(races, clock, footprint, *rival));
}

uint64_t access_by_channel(struct races *races, const struct channel *channel, uint64_t from,
                           uint64_t to, uint64_t step)
{
    struct footprint *footprint = footprint_in_use(races, channel);
    return footprint ? perform(races, (struct footprint_pass){footprint, from, to, step}) : to;
}

static struct footprint *footprint_of_range(struct races *races, const struct actor *actor,
                                            const struct core_access *access)
{
    uint64_t first = tile_word(races->machine, access->tile, 0) * 4 + access->address,
             last = first + access->bytes - 1;
    return footprints_find(
        &races->footprints,
        (struct footprint){.first_byte = first,
                           .last_byte = last,
                           .actor = actor,
                           .kind = access->kind,
                           .sparse = access->sparse,
                           .is_flag = access->is_flag,
                           .at_once = true,
                           .pattern = {first / 4, last / 4 - first / 4 + 1, 1, {{.step = 1}}}});
}

static void access_by_core(struct races *races, const struct actor *core,
                           const struct core_access *access)
{
    if (!access->bytes)
        return;
    uint64_t key = (uint64_t)access->address << 40 | (uint64_t)access->bytes << 16 |
                   tile_index(access->tile) << 4 | (unsigned)access->is_flag << 3 |
                   (unsigned)access->kind << 1 | access->sparse;
    struct cached_footprint *cache = races_history(races, core)->cache;
    size_t slot = key * 0x9E3779B97F4A7C15U >> 40;
    for (unsigned probes = 0; probes < PROBES && cache[slot % CACHED_FOOTPRINTS].key != key &&
                              cache[slot % CACHED_FOOTPRINTS].key;
         probes++)
        slot++;
    struct cached_footprint *cached = &cache[slot % CACHED_FOOTPRINTS];
    if (G_UNLIKELY(cached->key != key))
        *cached = (struct cached_footprint){key, footprint_of_range(races, core, access)};
    cached->footprint->origin = access->origin;
    perform(races, (struct footprint_pass){cached->footprint, 0, cached->footprint->pattern.length,
                                           core->steps});
}

void accesses_by_core(struct races *races, const struct actor *core,
                      const struct core_action *action)
{
    for (uint32_t i = 0; i < action->access_count; i++)
        access_by_core(races, core, &action->accesses[i]);
}

void access_by_writer(struct races *races, const struct actor *writer, uint32_t address,
                      uint32_t words, uint64_t step, const struct origin *origin)
{
    struct tile tile = address_tile(address);
    if (tile.col >= NPU_MAX_COLUMNS || tile.row >= NPU_MAX_ROWS || !words ||
        address_offset(address) >=
            device_tile(races->machine->program->device, tile.row)->memory_bytes)
        return;
    struct core_access access = {
        .kind = ACCESS_WRITE, .tile = tile, .address = address_offset(address), .bytes = 4 * words};
    struct footprint *footprint = footprint_of_range(races, writer, &access);
    footprint->origin = origin;
    perform(races, (struct footprint_pass){footprint, 0, words, step});
}
