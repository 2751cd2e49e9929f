#include "sim/run/skip/snapshot.h"

#include "model/rng.h"

#include <string.h>

enum {
    LANES = 4,           /* words hashed side by side, which the host's pipeline overlaps */
    ANCIENT = INT32_MIN, /* for a time too long ago to delay anything */
};

/* The words that repeat come first, then clocks and gaps at half a word each. */
size_t snapshot_words(const struct state_map *map)
{
    size_t words = map->repeats.count + (map->clocks.count + map->gaps.count + 1) / 2;
    return (words + LANES - 1) / LANES * LANES;
}

static void put_half(char **at, int32_t value)
{
    memcpy(*at, &value, sizeof value);
    *at += sizeof value;
}

bool snapshot_take(const struct state_map *map, ticks now, ticks span, uint64_t *words)
{
    void *const *exact = map->repeats.items;
#pragma GCC unroll 8
    for (size_t i = 0, count = map->repeats.count; i < count; i++)
        memcpy(&words[i], exact[i], sizeof *words);
    char *halves = (char *)(words + map->repeats.count);
    uint64_t too_far = 0;
    const struct time_word *times = map->clocks.items;
#pragma GCC unroll 4
    for (size_t i = 0, count = map->clocks.count; i < count; i++) {
        int64_t distance = (int64_t)(*times[i].time - now);
        bool ancient = (distance < -(int64_t)span) & !*times[i].pinned;
        distance = ancient ? ANCIENT : distance;
        too_far |= (uint64_t)(distance - ANCIENT - !ancient) >> 32;
        put_half(&halves, (int32_t)distance);
    }
    const struct gap_words *gaps = map->gaps.items;
    for (size_t i = 0, count = map->gaps.count; i < count; i++) {
        uint64_t gap = *gaps[i].high - *gaps[i].low;
        too_far |= gap >> 32;
        put_half(&halves, (int32_t)gap);
    }
    return !too_far;
}

void snapshot_restore(const struct state_map *map, ticks now, ticks span, const uint64_t *words)
{
    void *const *exact = map->repeats.items;
#pragma GCC unroll 8
    for (size_t i = 0, count = map->repeats.count; i < count; i++)
        memcpy(exact[i], &words[i], sizeof *words);
    const char *halves = (const char *)(words + map->repeats.count);
    const struct time_word *times = map->clocks.items;
    ticks long_ago = now - MIN(now, span + 1);
    for (size_t i = 0, count = map->clocks.count; i < count; i++) {
        int32_t distance;
        memcpy(&distance, halves + i * sizeof distance, sizeof distance);
        ticks *time = times[i].time;
        *time = distance == ANCIENT ? MIN(*time, long_ago) : now + (ticks)(int64_t)distance;
    }
}

bool snapshot_has_setup(const struct state_map *map, const uint64_t *words)
{
    const uint64_t *const *setup = map->setup.items;
    uint64_t differences = 0, word;
#pragma GCC unroll 8
    for (size_t i = 0, count = map->setup.count; i < count; i++) {
        memcpy(&word, setup[i], sizeof word);
        differences |= word ^ words[i];
    }
    return !differences;
}

uint64_t snapshot_hash(const uint64_t *words, size_t count)
{
    /* Fletcher's sums: weak but quick, and whoever finds a match compares the words. */
    uint64_t sums[LANES] = {0}, lanes[LANES] = {0}, hash = 0;
    for (size_t i = 0; i < count; i += LANES)
#pragma GCC unroll 4
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += sums[lane] += words[i + lane];
    for (size_t lane = 0; lane < LANES; lane++)
        hash = hash_mix(hash, lanes[lane]);
    return hash;
}
