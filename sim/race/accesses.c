/* Holds each access against the earlier ones that it overlaps. */
#include "sim/check/leads.h"
#include "sim/race/overlap.h"
#include "sim/race/races.h"

#include <inttypes.h>

/* Words `from` to `to` - 1 of a footprint, the last of them at `step`. */
struct access {
    struct footprint *footprint;
    uint64_t from, to, step;
};

static const struct named_buffer *buffer_at(const struct checker *checker, uint64_t word)
{
    struct place place = place_of(word);
    return place.on_host
               ? NULL
               : image_buffer_at(checker->machine->image, place.tile, (uint32_t)place.byte);
}

static const char *name_place(struct checker *checker, uint64_t word, const struct origin **origin)
{
    struct place place = place_of(word);
    const struct named_buffer *buffer = buffer_at(checker, word);
    *origin = buffer ? buffer->origin : NULL;
    if (place.on_host)
        return TEXT(checker, "byte %" PRIu64 " of %s", place.byte,
                    name_host_buffer(checker, place.arg));
    if (buffer && buffer->name)
        return TEXT(checker, "byte %" PRIu64 " of @%s", place.byte - buffer->address, buffer->name);
    return TEXT(checker, "address 0x%" PRIX64 " of tile %u,%u", place.byte, place.tile.col,
                place.tile.row);
}

static bool has_definite_writer(const struct footprint *footprint)
{
    VEC_FOR (rival, footprint->rivals)
        if ((*rival)->kind == ACCESS_WRITE && (*rival)->touched)
            return true;
    return false;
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

static const char *verb(const struct footprint *footprint)
{
    return footprint->kind == ACCESS_READ    ? "reads"
           : footprint->kind == ACCESS_WRITE ? "writes"
                                             : "runs a kernel on";
}

static bool is_bare_task(struct actor *actor)
{
    const struct channel *channel = as_channel(actor);
    return actor->kind == ACTOR_CHANNEL && channel->task.from_sequence && channel->transfer &&
           !channel->transfer->acquire;
}

static const char *advice(const struct footprint *a, const struct footprint *b,
                          const struct named_buffer *buffer)
{
    if (a->actor->kind == ACTOR_CONTROLLER || b->actor->kind == ACTOR_CONTROLLER)
        return "cores do not wait for the sequence: read a run-time parameter only after acquiring "
               "data or a lock that is provided after the write, and write it again only after "
               "awaiting the results";
    if (place_of(a->pattern.base).on_host || (is_bare_task(a->actor) && is_bare_task(b->actor)))
        return "wait for the one transfer before starting the other, or let them use different "
               "bytes";
    if (buffer && buffer->fifo)
        return "touch an object only between its acquire and its release, and leave the fifo's "
               "locks and channels alone while it runs";
    return "let the locks start with one credit for each buffer, give each writer and reader its "
           "own pair of them, and let both sides go round the buffers in the same order";
}

static void report_race(struct races *races, const struct footprint *earlier,
                        const struct footprint *later, uint64_t word, enum clash clash,
                        struct hold hold)
{
    struct checker *checker = races->checker;
    const struct footprint *reader = earlier->kind == ACCESS_WRITE ? later : earlier,
                           *writer = reader == later ? earlier : later;
    const struct origin *declared;
    const char *place = name_place(checker, word, &declared);
    struct incident *incident = checker_report(checker, FINDING_DATA_RACE,
                                               clash != CLASH_CERTAIN         ? SEVERITY_WARNING
                                               : races->machine->has_unknowns ? SEVERITY_UNDECIDED
                                                                              : SEVERITY_ERROR,
                                               true, reader->actor, reader->origin,
                                               "%s %s %s, and nothing orders that against %s",
                                               name_actor(checker, reader->actor), verb(reader),
                                               place, name_actor(checker, writer->actor));
    if (!incident)
        return;
    NOTE(checker, incident->finding, writer->origin, "%s %s the same bytes here",
         name_briefly(checker, writer->actor), verb(writer));
    if (declared && declared != writer->origin && declared != reader->origin)
        NOTE(checker, incident->finding, declared, "the buffer is declared here");
    lead_to_guards(checker, incident->finding, reader->actor, writer->actor);
    if (races->machine->has_unknowns)
        note_unknowns(checker, incident->finding);
    if (clash != CLASH_CERTAIN) {
        NOTE(checker, incident->finding, NULL,
             "which bytes the core really touches is not known, so this may be harmless");
        findings_assume(
            &checker->findings,
            "where a data race is only a warning, the two sides keep to different bytes");
    }
    incident->finding->hint = advice(earlier, later, buffer_at(checker, word));
    incident->hold = hold;
    incident->from_clocks = true;
    if (earlier->actor->kind == ACTOR_CHANNEL && as_channel(earlier->actor)->in_sequence)
        suspect_wait(incident, as_channel(earlier->actor), &as_channel(earlier->actor)->task);
}

/* The words of the rival that are not known to be over. */
static struct stretch unordered_part(const struct footprint *rival, uint64_t known)
{
    if (rival->at_once || known < rival->earlier_end)
        return (struct stretch){&rival->pattern, 0, rival->pattern.length};
    return (struct stretch){&rival->pattern, known - MIN(known, rival->first_step),
                            rival->last_step - rival->first_step};
}

enum { MOST_REPORTS = 256, MOST_SPLITS = 1 << 16, PROBES = 4 };

/* The index of the first word of `ours` that `theirs` touches too; `ours.to` if there is none. */
static uint64_t first_shared(struct stretch ours, struct stretch theirs, uint64_t *word,
                             uint64_t *work)
{
    if (!stretches_overlap(ours, theirs, word, work))
        return ours.to;
    while (ours.to - ours.from > 1) {
        struct stretch half = {ours.pattern, ours.from, ours.from + (ours.to - ours.from) / 2};
        if (stretches_overlap(half, theirs, word, work))
            ours.to = half.to;
        else
            ours.from = half.to;
    }
    stretches_overlap(ours, theirs, word, work);
    return ours.from;
}

/* The witness keeps the rival just short of the word, until we have touched it. */
static struct hold hold_to_flip(struct races *races, struct access access,
                                const struct footprint *rival, uint64_t known, uint64_t word)
{
    const struct footprint *footprint = access.footprint;
    uint64_t hold_at = known;
    if (known >= rival->earlier_end) {
        struct pattern one = {word, 1, 1, {{.step = 1}}};
        hold_at = rival->first_step + (rival->at_once ? 0
                                                      : first_shared(unordered_part(rival, known),
                                                                     (struct stretch){&one, 0, 1},
                                                                     &word, &races->machine->work));
    }
    return (struct hold){rival->actor->id, footprint->actor->id, hold_at, access.step};
}

static struct access up_to(struct access access, uint64_t to)
{
    return (struct access){access.footprint, access.from, to, access.step - (access.to - to)};
}

/* Returns where the access must stop, for what its actor knows to be brought up to date. */
static G_GNUC_NO_INLINE uint64_t examine(struct races *races, struct access access,
                                         const struct footprint *rival, uint64_t known)
{
    struct machine *machine = races->machine;
    const struct footprint *footprint = access.footprint;
    /* A flag is raced for on purpose, and its reader learns that the write has happened. */
    if (footprint->is_flag)
        clocks_meet(&races->clocks, footprint->actor, rival->actor, rival->last_step);
    enum clash clash =
        footprint->is_flag || rival->is_flag ? CLASH_NONE : clash_of(footprint, rival);
    if (clash == CLASH_NONE || races->reports == MOST_REPORTS)
        return access.to;
    machine->novelty++;
    /* A skip takes a long transfer further, but not its steps. */
    if (machine->work_skipped && races->is_lazy && races_can_judge(races, rival->actor))
        machine->doubts_skip = true;
    uint64_t word,
        index = first_shared((struct stretch){&footprint->pattern, access.from, access.to},
                             unordered_part(rival, known), &word, &machine->work);
    if (index == access.to || !races_can_judge(races, rival->actor))
        return access.to;
    if (!footprint->at_once && index > access.from && races->splits++ < MOST_SPLITS)
        return index;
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
    for (unsigned d = 0; d < footprint->pattern.dimensions; d++)
        if (footprint->pattern.of[d].before || footprint->pattern.of[d].after)
            return 1;
    return MIN(bytes, footprint->pattern.length * 4);
}

static G_GNUC_NO_INLINE void check_written(struct races *races, const struct footprint *footprint)
{
    if (footprint->kind != ACCESS_READ || footprint->sparse ||
        place_of(footprint->pattern.base).on_host || races->machine->has_unknowns)
        return;
    uint64_t written = 0;
    VEC_FOR (rival, footprint->rivals)
        written += (*rival)->touched ? shared_bytes(footprint, *rival) : 0;
    if (written >= distinct_bytes(footprint))
        return;
    struct checker *checker = races->checker;
    const struct origin *declared;
    const char *place = name_place(checker, footprint->pattern.base, &declared);
    struct incident *incident = checker_report(
        checker, FINDING_DATA_RACE, SEVERITY_WARNING, false, footprint->actor, footprint->origin,
        "%s reads bytes that nobody has written: %s of those from %s on",
        name_actor(checker, footprint->actor), written ? "some" : "all", place);
    if (!incident)
        return;
    if (declared)
        NOTE(checker, incident->finding, declared, "the buffer is declared here");
    lead_to_guards(checker, incident->finding, footprint->actor, &races->machine->controller.actor);
}

/* The chip does not mind, and some designs span their buffers on purpose. */
static G_GNUC_NO_INLINE void check_within_buffer(struct races *races,
                                                 const struct footprint *footprint)
{
    struct checker *checker = races->checker;
    const struct named_buffer *buffer = buffer_at(checker, footprint->first_byte / 4);
    if (!buffer || footprint->sparse || footprint->actor->kind == ACTOR_CONTROLLER)
        return;
    uint64_t reach = place_of(footprint->first_byte / 4).byte - buffer->address +
                     footprint->last_byte + 1 - footprint->first_byte / 4 * 4;
    if (reach <= (buffer->bytes + UINT64_C(3)) / 4 * 4)
        return;
    struct incident *incident = checker_report(
        checker, FINDING_OUT_OF_BOUNDS, SEVERITY_WARNING, false, footprint->actor,
        footprint->origin,
        "%s runs past the end of @%s: it reaches %" PRIu64 " bytes into a buffer of %u",
        name_actor(checker, footprint->actor), buffer->name, reach, buffer->bytes);
    if (incident)
        NOTE(checker, incident->finding, buffer->origin,
             "the buffer is declared here; what lies behind it is up to the compiler");
}

/* Returns how far it got: at least one word. */
static inline uint64_t perform(struct races *races, struct access access)
{
    struct footprint *footprint = access.footprint;
    const struct clock *clock = clock_of(&races->clocks, footprint->actor);
    VEC_FOR (item, footprint->rivals) {
        const struct footprint *rival = *item;
        uint64_t known = clocks_known(&races->clocks, clock, rival->actor);
        if (G_UNLIKELY(rival->last_step > known) && rival->actor != footprint->actor && access.step)
            access = up_to(access, examine(races, access, rival, known));
    }
    races->machine->work += footprint->rivals.count / 8;
    if (G_UNLIKELY(!footprint->touched)) {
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
                                                                struct channel *channel)
{
    const struct transfer *transfer = channel->transfer;
    struct footprint model = {.actor = &channel->actor,
                              .kind = channel->sends ? ACCESS_READ : ACCESS_WRITE,
                              .pattern = transfer->pattern};
    struct tile tile;
    if (channel->tile->kind == TILE_SHIM) {
        if (transfer->arg < 0 || (channel->sends && !races->host_written[transfer->arg]))
            return NULL;
        model.pattern.base = host_word((size_t)transfer->arg, model.pattern.base);
    } else {
        descriptor_window(races->machine, channel, model.pattern.base, &tile);
        model.pattern.base = tile_word(tile, model.pattern.base % (MEM_WINDOW_BYTES / 4));
    }
    struct footprint *footprint = footprints_find(&races->footprints, model);
    footprint->origin = transfer->origin;
    return footprint;
}

uint64_t access_by_channel(struct races *races, struct channel *channel, uint64_t from, uint64_t to,
                           uint64_t step)
{
    struct cached_footprint *cached =
        &races_history(races, &channel->actor)->cache[channel->bd % CACHED_FOOTPRINTS];
    if (G_UNLIKELY(cached->key != channel->transfer->serial))
        *cached = (struct cached_footprint){channel->transfer->serial,
                                            footprint_of_transfer(races, channel)};
    return cached->footprint ? perform(races, (struct access){cached->footprint, from, to, step})
                             : to;
}

static struct footprint *footprint_of_range(struct races *races, struct actor *actor,
                                            const struct core_access *access)
{
    uint64_t first = tile_word(access->tile, 0) * 4 + access->address,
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

void access_by_core(struct races *races, struct actor *core, const struct core_access *access)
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
    perform(races,
            (struct access){cached->footprint, 0, cached->footprint->pattern.length, core->steps});
}

void access_by_writer(struct races *races, struct actor *writer, uint32_t address, uint32_t words,
                      uint64_t step, const struct origin *origin)
{
    struct tile tile = address_tile(address);
    if (tile.col >= NPU_MAX_COLUMNS || tile.row >= NPU_ROWS || !words ||
        address_offset(address) >= tile_specs[npu_tile_kind(tile.row)].memory_bytes)
        return;
    struct core_access access = {
        .kind = ACCESS_WRITE, .tile = tile, .address = address_offset(address), .bytes = 4 * words};
    struct footprint *footprint = footprint_of_range(races, writer, &access);
    footprint->origin = origin;
    perform(races, (struct access){footprint, 0, words, step});
}
