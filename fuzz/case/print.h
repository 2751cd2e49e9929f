/* A case as MLIR that mlir-aie accepts. */
#ifndef AIESIM_FUZZ_CASE_PRINT_H
#define AIESIM_FUZZ_CASE_PRINT_H

#include "fuzz/case/access.h"
#include "fuzz/case/text.h"
#include "model/registers.h"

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
/* "<pkt_type = 0, pkt_id = 1>" */
void print_packet(struct case_printer *printer, unsigned end);
/* The ops that describe and start transfers. A copy is all in its start. */
void print_configure(struct case_printer *printer, const struct case_op *op);
void print_start(struct case_printer *printer, const struct case_op *op);

enum { MOST_OPERANDS = 6 };

/* The numbers that an op takes as values, each of which the sequence declares as %cN. */
struct op_operands {
    uint32_t values[MOST_OPERANDS];
    unsigned count;
};

struct op_operands transfer_operands(const struct case_printer *printer, const struct case_op *op);
uint32_t end_register(const struct fuzz_case *c, unsigned end, enum reg_kind kind);
void print_with_operands(struct case_printer *printer, const char *name,
                         struct op_operands operands);
void print_sequence(struct case_printer *printer);

#endif
