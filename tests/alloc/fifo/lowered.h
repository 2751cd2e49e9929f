/* Compiles small designs and checks a text account of what became of them. */
#ifndef AIESIM_TESTS_ALLOC_FIFO_LOWERED_H
#define AIESIM_TESTS_ALLOC_FIFO_LOWERED_H

#include "alloc/compile.h"

/* `ops` starts on line 2 of an npu2 device, with !m = memref<16xi32>. `expected` is parts of the
 * account, in order, parted by |. One that starts with ! must be nowhere in it.
 *
 * The account has a line for each finding ("error 3: ...", "note 2: ..."), gap, argument, buffer,
 * lock and flow, then the configuration and the sequence as `aiesim dump` prints them. */
struct lowering_case {
    const char *ops, *expected;
};

void check_lowering(const char *prelude, const struct compile_options *options,
                    const struct lowering_case *cases, size_t count);
#define CHECK_LOWERING(prelude, options, cases) \
    check_lowering(prelude, options, cases, G_N_ELEMENTS(cases))

/* The shim, the mem tile and three cores of column 0, of which a and b are neighbours. */
#define TILES                                                                          \
    "%s = aie.tile(0, 0) %m = aie.tile(0, 1) %a = aie.tile(0, 2) %b = aie.tile(0, 3) " \
    "%d = aie.tile(0, 5) "
#define OF_M " : !aie.objectfifo<!m> "
#define OF(elements) " : !aie.objectfifo<memref<" #elements "xi32>> "
#define FIFO(name, ends) "aie.objectfifo @" #name "(" ends ") "
#define LINK(text) "aie.objectfifo.link " text " "

#define CORE(tile, body)                                                                       \
    "aie.core(" tile ") { %c0 = arith.constant 0 : index %c1 = arith.constant 1 : index " body \
    " aie.end } "
#define TIMES(n, body)                                                                             \
    "%n" #n " = arith.constant " #n " : index scf.for %i" #n " = %c0 to %n" #n " step %c1 { " body \
    " } "
#define FOR_EVER(body)                                                                     \
    "scf.while : () -> () { %true = arith.constant true scf.condition(%true) } do { " body \
    " scf.yield } "
#define TAKE(end) "aie.objectfifo.acquire " end "1) : !m "
#define TAKE_TWO(end) "aie.objectfifo.acquire " end "2) : !m, !m "
#define GIVE(end) "aie.objectfifo.release " end "1) "
#define PASS(end) TAKE(end) GIVE(end)
#define CONSUME(name) "@" #name "(Consume, "
#define PRODUCE(name) "@" #name "(Produce, "

#define POOL(name, tile, settings) "aie.objectfifo.pool @" #name "(" tile ") {" settings "} : !m "
#define SEGMENT(name, settings) "aie.objectfifo.segment @" #name " {" settings "} "
#define HALVES "{" SEGMENT(low, "offset = 0, size = 8") SEGMENT(high, "offset = 8, size = 8") "} "
#define DMA_END(text) "aie.objectfifo.dma_endpoint " text " "
#define CORE_END(text) "aie.objectfifo.core_endpoint " text " "
#define BARE_END(text) "aie.route_endpoint " text " "
#define ROUTE(text) "aie.route from " text " "
#define PACKET "{packet = #aie.packet_info<>}"
#define PACKET_ID(id) "{packet = #aie.packet_info<pkt_id = " #id ">}"

#endif
