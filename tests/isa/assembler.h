/* Assembles programs for the cores, from the tables that the decoder reads. */
#ifndef AIESIM_TESTS_ISA_ASSEMBLER_H
#define AIESIM_TESTS_ISA_ASSEMBLER_H

#include "tests/load/products.h"

/* A line is one bundle as the listing prints it, `nop*N` for N empty bundles, or `NAME:`, which
 * makes `#NAME` the address of the next. Every bundle takes 16 bytes. A mistake ends the test. */
struct blob assemble(struct arena *arena, const struct generation *generation, const char *source);
/* The steps that load a program into a core and enable it. */
const char *steps_loading(struct arena *arena, struct tile tile, struct blob program);

#endif
