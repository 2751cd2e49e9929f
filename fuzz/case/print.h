/* A case as MLIR that mlir-aie accepts. */
#ifndef AIESIM_FUZZ_CASE_PRINT_H
#define AIESIM_FUZZ_CASE_PRINT_H

#include "fuzz/case/case.h"
#include "fuzz/case/text.h"

enum { FIRST_SCALAR_ARG = 2 }; /* then one for each run-time region, in order */

const char *print_case(struct arena *arena, const struct fuzz_case *c);

/* ---- Shared by the printer's own files ---- */

struct case_printer {
    struct case_text text;
    const struct fuzz_case *c;
    struct case_layout layout;
    const char *indent;
};

struct short_name {
    char text[16];
};

/* "%shim0", "%mem0" or "%core0_2"; and "@in0" or "@out0" for an end on a shim. */
struct short_name tile_name(struct tile tile);
struct short_name end_symbol(unsigned end);
/* The operand of a dma_bd: "%input : memref<16xi32>". */
void print_buffer(struct case_printer *printer, unsigned end);
void print_sequence(struct case_printer *printer);

#endif
