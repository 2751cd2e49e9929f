/* Sequences in a short notation, compiled by way of MLIR, and their outcome as one line of text.
 *
 * Statements are separated by ";" and numbered from 1; "3*X" is three statements.
 *   cfg A m0       configures task A ("_": unnamed) on MM2S 0 of shim 0,0; s1@0,1 is S2MM 1 of 0,1
 *   go A m0        configures and starts it. Both take: tok, x4 (a chain), #7 (pinned), r300
 *                  (repeat count), loop (a cyclic chain), twin (the tile's second declaration)
 *   start A, await A, free A       anything after the name is copied as it is
 *   copy m0, push m0, raw m0       dma_memcpy_nd, push_queue and a bare write32; take tok and #7
 *   sync m0, wide m0, wait m0      sync of one tile and of two columns; dma_wait
 *   poll m0 MASK [VALUE], reset m0@0,1, load @a, load ?, writebd m0 #7
 *   for{, for0{, if{, }else{, }    control flow on the arguments %n (3) and %flag (true)
 * Any other statement is MLIR. */
#ifndef AIESIM_TESTS_ALLOC_SEQUENCE_NOTATION_H
#define AIESIM_TESTS_ALLOC_SEQUENCE_NOTATION_H

#include "alloc/compile.h"

enum {
    SAFE = 1 << 0,
    UNENFORCED = 1 << 1,
    RECLAIM = 1 << 2,
    QUIET = 1 << 3,
    TWICE = 1 << 4, /* several dispatches must work */
    EXPLAINED = 1 << 5,
    NO_VALUES = 1 << 6,
    FLAG_FALSE = 1 << 7,
    SHOW_PUSHES = 1 << 8,
    SHOW_WORDS = 1 << 9, /* every instruction, in place of ids and polls */
    FOR_OUTPUT = 1 << 10,
};

struct sequence_case {
    const char *name, *statements;
    /* "ids 0 1" as written; "poll@5 1D228/400000"; "push 255t"; then each finding, as in
     * "warning@9 bd, note@8". A refused sequence shows only its findings. */
    const char *outcome;
    unsigned flags;
    const char *says;                /* part of some finding's message, notes or hint */
    const char *in_device, *outside; /* more MLIR */
    const char *device;              /* NULL: npu2 */
};

/* The caller frees it. */
char *sequence_case_mlir(const struct sequence_case *c);

/* Fails the running test, after printing every case whose outcome differs. */
void check_sequence_cases(const struct sequence_case *cases, size_t count);
#define CHECK_CASES(cases) check_sequence_cases(cases, G_N_ELEMENTS(cases))

#define ALL_16 "ids 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15"

/* A static program on mem tile 0,1, whose buffer is %block. `next` is ^bd or ^end. */
#define STATIC_BD(direction, id, next)                                                    \
    "aie.memtile_dma(%t0_1) { aie.dma_start(" direction ", 0, ^bd, ^end) ^bd: "           \
    "aie.dma_bd(%block : memref<64xi32>, 0, 8) {bd_id = " #id " : i32} aie.next_bd " next \
    " ^end: aie.end }\n"
#define OTHER_DEVICE(name, body)                           \
    "aie.device(npu2) @" name " { %t0_1 = aie.tile(0, 1) " \
    "%block = aie.buffer(%t0_1) : memref<64xi32> " body " }\n"

#endif
