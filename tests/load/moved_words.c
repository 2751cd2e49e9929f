#include "tests/load/moved_words.h"

#include "model/bd.h"
#include "tests/support/aie2_fields.h"

#include <string.h>

struct plain_bd {
    uint32_t words[BD_WORDS];
    uint64_t host; /* the buffer, plus 1, above the patched word address; or 0 */
};

/* A BD that the instructions do not write is the configuration's: some word moves. */
static uint32_t length_of(const struct tile_spec *spec, const uint32_t *words)
{
    return bd_get(spec, words, BD_VALID) ? bd_get(spec, words, BD_LENGTH) : 1;
}

static void run_bd(const struct tile_spec *spec, struct plain_bd *bd, uint64_t *digest)
{
    uint32_t position = bd_get(spec, bd->words, BD_ITERATION_CURRENT);
    uint32_t positions = bd_get(spec, bd->words, BD_ITERATION_WRAP) + 1;
    uint64_t base =
        (bd->host ? bd->host : bd_get(spec, bd->words, BD_ADDRESS)) +
        (uint64_t)(position % positions) * (bd_get(spec, bd->words, BD_ITERATION_STEP) + 1);
    bd_set(spec, bd->words, BD_ITERATION_CURRENT, (position + 1) % positions);
    uint32_t wraps[4] = {0}, steps[4] = {0}, digits[4] = {0};
    for (unsigned d = 0; d < spec->dimensions; d++) {
        wraps[d] = d + 1 < spec->dimensions ? bd_get(spec, bd->words, BD_D0_WRAP + d) : 0;
        steps[d] = bd_get(spec, bd->words, BD_D0_STEP + d) + 1;
    }
    for (uint32_t left = length_of(spec, bd->words); left; left--) {
        uint64_t word = base;
        for (unsigned d = 0; d < 4; d++)
            word += (uint64_t)digits[d] * steps[d];
        *digest = ((*digest ^ *digest >> 29) + word + 1) * UINT64_C(0x9E3779B97F4A7C15);
        for (unsigned d = 0; ++digits[d] == wraps[d]; d++)
            digits[d] = 0;
    }
}

static bool run_task(const struct tile_spec *spec, struct plain_bd *bds, uint32_t command,
                     uint64_t *digest, uint64_t *left)
{
    for (uint32_t run = 0; run <= field_get(QUEUE_REPEAT, command); run++) {
        uint64_t seen = 0;
        for (uint32_t id = field_get(spec->queue_bd, command);
             id < spec->bds && !(seen >> id & 1);) {
            uint32_t *words = bds[id].words;
            if (__builtin_sub_overflow(*left, length_of(spec, words), left))
                return false;
            seen |= UINT64_C(1) << id;
            run_bd(spec, &bds[id], digest);
            id = bd_get(spec, words, BD_USE_NEXT) ? bd_get(spec, words, BD_NEXT) : id;
        }
    }
    return true;
}

bool list_moved_words(const struct device *device, const struct insn_list *insns, uint64_t most,
                      struct moved_words *moved)
{
    static struct plain_bd all[TILE_LIMIT * MAX_BDS];
    memset(all, 0, sizeof all);
    uint64_t left = most;
    memset(moved, 0, sizeof *moved);
    VEC_FOR (insn, *insns) {
        struct tile tile = address_tile(insn->address);
        const struct tile_spec *spec = device_tile(device, tile.row);
        struct plain_bd *bds = &all[(size_t)tile_index(tile) * MAX_BDS];
        struct stores stores = insn_stores(insn);
        if (insn->op == OP_PATCH && reg_at(device, insn->address).kind == REG_BD)
            bds[reg_at(device, insn->address).index].host =
                (insn->patch.arg + UINT64_C(1)) << 48 | insn->patch.offset / 4;
        for (uint32_t i = 0; i < stores.count; i++) {
            struct reg reg = reg_at(device, insn->address + 4 * i);
            if (reg.kind == REG_BD) {
                uint32_t *word = &bds[reg.index].words[reg.word];
                *word = (*word & ~stores.mask) | (stores.words[i] & stores.mask);
            } else if (reg.kind == REG_QUEUE &&
                       !run_task(spec, bds, stores.words[i],
                                 &moved->digests[channel_actor(tile, reg.direction, reg.index)],
                                 &left)) {
                return false;
            }
        }
    }
    moved->words = most - left;
    return true;
}
