#include "fuzz/case/probe.h"

#include "fuzz/case/text.h"

/* More than a route holds, so that a sender cannot finish on the room in the stream. */
#define OBJECT "memref<256xi32>"
#define FLAG_ACQUIRE "      %flag = aie.objectfifo.acquire @done(Produce, 1) : " OBJECT
#define FLAG_RELEASE "      aie.objectfifo.release @done(Produce, 1)"
enum { OBJECT_WORDS = 256, OPS_A_TRANSFER = 3 };

struct fifo_probe draw_probe(struct rng *rng)
{
    struct fifo_probe probe = {.acquires = (uint8_t)(1 + rng_below(rng, 3))};
    probe.releases =
        (uint8_t)(rng_below(rng, 2) ? probe.acquires : rng_below(rng, probe.acquires + 2U));
    probe.trips = (uint8_t)(rng_below(rng, 4) ? 1 + rng_below(rng, 12) : 0);
    probe.iterations = (uint8_t)rng_below(rng, 5);
    probe.core_fills = rng_below(rng, 2);
    return probe;
}

unsigned probe_size(const struct fifo_probe *probe)
{
    return OPS_A_TRANSFER * (probe->trips ? 2 : 1);
}

/* What the lowering gives a core, whatever is declared. */
static unsigned depth_of(const struct fifo_probe *probe)
{
    return probe->acquires + 1U;
}

static unsigned objects_moved(const struct fifo_probe *probe)
{
    return probe->iterations ? probe->iterations * depth_of(probe)
           : probe->trips    ? MAX((unsigned)probe->trips * probe->releases, 1)
                             : 2 * depth_of(probe);
}

static void print_core(struct case_text *text, const struct fifo_probe *probe)
{
    const char *port = probe->core_fills ? "Produce" : "Consume";
    text_put(text, "    aie.core(%core) {\n"
                   "      %zero = arith.constant 0 : index\n"
                   "      %one = arith.constant 1 : index\n");
    text_put(text,
             probe->trips ? "      %trips = arith.constant $ : index\n"
                          : "      %trips = arith.constant 9223372036854775807 : index\n",
             probe->trips);
    text_put(text,
             "      scf.for %trip = %zero to %trips step %one {\n"
             "        %objects:$ = aie.objectfifo.acquire @data(~, $) : " OBJECT,
             probe->acquires, port, probe->acquires);
    for (unsigned i = 1; i < probe->acquires; i++)
        text_put(text, ", " OBJECT);
    if (probe->releases)
        text_put(text, "\n        aie.objectfifo.release @data(~, $)", port, probe->releases);
    /* Else such a loop would spin with no lock in it, until the simulator gave up. */
    if (!probe->trips && !probe->releases)
        text_put(text, "\n  " FLAG_ACQUIRE "\n  " FLAG_RELEASE);
    text_put(text,
             probe->trips ? "\n      }\n" FLAG_ACQUIRE "\n" FLAG_RELEASE "\n" : "\n      }\n");
    text_put(text, "      aie.end\n    }\n");
}

static void print_transfer(struct case_text *text, const char *name, unsigned words)
{
    text_put(text,
             "      %~_task = aiex.dma_configure_task_for @~ {\n"
             "        aie.dma_bd(%~ : memref<$xi32> offset = 0 len = $)\n"
             "        aie.end\n"
             "      } {issue_token = true}\n"
             "      aiex.dma_start_task(%~_task)\n"
             "      aiex.dma_await_task(%~_task)\n",
             name, name, name, words, words, name, name);
}

const char *print_probe(struct arena *arena, const struct fifo_probe *probe)
{
    struct case_text text = {.arena = arena};
    unsigned words = objects_moved(probe) * OBJECT_WORDS;
    text_put(&text,
             "module {\n  aie.device(npu2_1col) {\n"
             "    %shim = aie.tile(0, 0)\n    %core = aie.tile(0, 2)\n"
             "    aie.objectfifo @data(~, $ : i32)",
             probe->core_fills ? "%core, {%shim}" : "%shim, {%core}", depth_of(probe));
    if (probe->iterations)
        text_put(&text, " {iter_count = $ : i32}", probe->iterations);
    text_put(&text, " : !aie.objectfifo<" OBJECT ">\n");
    if (probe->trips || !probe->releases)
        text_put(&text,
                 "    aie.objectfifo @done(%core, {%shim}, 1 : i32) : !aie.objectfifo<" OBJECT
                 ">\n");
    print_core(&text, probe);
    text_put(&text, "    aie.runtime_sequence(%data: memref<$xi32>, %done: " OBJECT ") {\n", words);
    print_transfer(&text, "data", words);
    if (probe->trips)
        print_transfer(&text, "done", OBJECT_WORDS);
    text_put(&text, "    }\n  }\n}\n");
    return text.bytes;
}
