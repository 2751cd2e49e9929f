/* Buffer descriptors: their fields, their chains, and what writes leave in them. */
#ifndef AIESIM_MODEL_BD_H
#define AIESIM_MODEL_BD_H

#include "model/insn.h"
#include "model/registers.h"

extern const char *const bd_field_names[BD_FIELD_COUNT];

/* An absent field reads 0 and ignores writes. A value is cut to the field's width. */
static inline uint32_t bd_get(const struct tile_spec *tile, const uint32_t *words,
                              enum bd_field field)
{
    struct bd_place place = tile->bd[field];
    return place.mask ? field_get(place.mask, words[place.word]) : 0;
}

static inline void bd_set(const struct tile_spec *tile, uint32_t *words, enum bd_field field,
                          uint32_t value)
{
    struct bd_place place = tile->bd[field];
    if (place.mask)
        words[place.word] = (words[place.word] & ~place.mask) | field_put(place.mask, value);
}

static inline uint32_t bd_field_max(const struct tile_spec *tile, enum bd_field field)
{
    uint32_t mask = tile->bd[field].mask;
    return mask ? field_get(mask, mask) : 0;
}

/* The register holds one less than the true step or count (AM025). */
static inline bool bd_field_is_biased(enum bd_field field)
{
    return (field >= BD_D0_STEP && field <= BD_D3_STEP) || field == BD_ITERATION_STEP ||
           field == BD_ITERATION_WRAP;
}

/* Replays the stores that fall in one BD, from its word `first` on. Returns how many that is. */
static inline uint32_t bd_store(const struct tile_spec *tile, uint32_t *words, uint32_t first,
                                struct stores stores)
{
    uint32_t count = 0;
    for (uint32_t word = first; word < tile->bd_words && count < stores.count; word++)
        words[word] = (words[word] & ~stores.mask) | (stores.words[count++] & stores.mask);
    return count;
}

/* Writing the same iteration word again still rewinds a position that may have moved on. */
static inline bool bd_is_changed_by(const struct tile_spec *tile, const uint32_t *words,
                                    uint32_t word, uint32_t value)
{
    return words[word] != value ||
           (word == tile->bd[BD_ITERATION_CURRENT].word && bd_get(tile, words, BD_ITERATION_WRAP));
}

/* A walk along a chain, which visits each BD once. */
struct bd_chain {
    const struct tile_spec *tile;
    unsigned next;
    uint64_t reach;      /* a bit for each BD that it may enter, such as channel_bds() */
    bool heeds_valid;    /* it stops after an invalid BD, as a channel does */
    bool endless;        /* it has come back to a BD */
    uint64_t bds, words; /* a bit for each BD so far, and the sum of their lengths */
};

static inline struct bd_chain bd_chain_from(const struct tile_spec *tile, unsigned first)
{
    return (struct bd_chain){tile, first, .reach = (UINT64_C(1) << tile->bds) - 1};
}

static inline bool bd_chain_goes_on(const struct bd_chain *chain)
{
    return chain->next < MAX_BDS && (chain->reach & ~chain->bds) >> chain->next & 1;
}

/* `words` are those of the BD `chain->next`. */
static inline void bd_chain_step(struct bd_chain *chain, const uint32_t *words)
{
    const struct tile_spec *tile = chain->tile;
    chain->bds |= UINT64_C(1) << chain->next;
    chain->words += bd_get(tile, words, BD_LENGTH);
    bool links =
        bd_get(tile, words, BD_USE_NEXT) && (!chain->heeds_valid || bd_get(tile, words, BD_VALID));
    chain->next = links ? bd_get(tile, words, BD_NEXT) : MAX_BDS;
    chain->endless = chain->next < MAX_BDS && chain->bds >> chain->next & 1;
}

/* The whole walk, where the tile's BDs lie in one array. */
static inline struct bd_chain bd_chain_walk(struct bd_chain chain, const uint32_t (*bds)[BD_WORDS])
{
    while (bd_chain_goes_on(&chain))
        bd_chain_step(&chain, bds[chain.next]);
    return chain;
}

/* What mlir-aie gives a shim BD that names none (AIEDmaToNpu.cpp). */
enum { DEFAULT_AXCACHE = 2 };
/* BD_BURST holds how many times the shortest burst is doubled (AM025, Burst_Length). */
enum { SHORTEST_BURST_BYTES = 64 };

/* 0 bytes means the longest. -1 if the generation has no such burst. */
static inline int burst_code(const struct generation *generation, int64_t bytes)
{
    int code = generation->longest_burst_code;
    while (code >= 0 && bytes && bytes != SHORTEST_BURST_BYTES << code)
        code--;
    return code;
}

#endif
