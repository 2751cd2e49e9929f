/* Instructions as text, one a line: what `aiesim dump` prints and a scenario's [sequence] reads.
 *
 *   bd shim 0,0 3 length=256 d0_wrap=16 next=4     BD_FIELDS; valid=1 unless given
 *   patch shim 0,0 3 arg=1 offset=1024
 *   push shim 0,0 S2MM 0 bd=3 repeat=1 token
 *   sync shim 0,0 S2MM 0
 *   poll shim 0,0 MM2S 1 idle                      or: space
 *   lock mem 0,1 5 value=2
 *   write 0x0001D214 0x80000001                    raw: also maskwrite, maskpoll, blockwrite
 *
 * Steps and the iteration wrap are true counts, though their registers hold one less. */
#ifndef AIESIM_LOAD_LISTING_H
#define AIESIM_LOAD_LISTING_H

#include "model/finding.h"
#include "model/insn.h"

enum { MAX_LISTING_BYTES = 512 << 20 }; /* in the arena, past which no block is expanded */

/* Appends the instruction's text, with no newline. */
void listing_print(GString *text, const struct device *device, const struct insn *insn);

/* Reads one line with no comment, in any letter case, and appends its instruction. */
bool listing_parse(const struct device *device, const char *line, const struct origin *origin,
                   struct insn_list *insns, struct findings *findings);

/* For steps of the caller's own: reads "NAME=VALUE ..." fields into the BD_WORDS of a BD. */
bool listing_parse_bd(const char *fields, const struct tile_spec *tile, uint32_t *words,
                      const struct origin *origin, struct findings *findings);

#endif
