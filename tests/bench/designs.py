"""Designs of any size, each hard on a different part of the simulator."""

from __future__ import annotations

from collections.abc import Iterable

COLUMNS, CORE_ROWS = 8, 4
CONSTANTS = """%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%one = arith.constant 1 : i32
%forever = arith.constant 9223372036854775807 : index"""


def buffer(words: int) -> str:
    return f"memref<{words}xi32>"


def device(parts: Iterable[str], steps: Iterable[str], words: int) -> str:
    tiles = [f"%t{c}_{r} = aie.tile({c}, {r})" for c in range(COLUMNS) for r in range(2 + CORE_ROWS)]
    sequence = f"aie.runtime_sequence(%in: {buffer(words)}, %out: {buffer(words)}) {{"
    return "\n".join(["module { aie.device(npu2) {", *tiles, *parts, sequence, *steps, "} } }\n"])


def fifo(name: str, source: str, sink: str, words: int) -> str:
    return f"aie.objectfifo @{name}(%{source}, {{%{sink}}}, 2 : i32) : !aie.objectfifo<{buffer(words)}>"


def link(first: str, second: str) -> str:
    return f"aie.objectfifo.link [@{first}] -> [@{second}] ([] [])"


def core(tile: str, body: str) -> str:
    loop = f"scf.for %round = %c0 to %forever step %c1 {{\n{body}\n}}"
    return f"aie.core(%{tile}) {{\n{CONSTANTS}\n{loop}\naie.end\n}}"


def stage(tile: str, source: str, sink: str, words: int, work: str) -> str:
    return core(
        tile,
        f"""%x = aie.objectfifo.acquire @{source}(Consume, 1) : {buffer(words)}
%y = aie.objectfifo.acquire @{sink}(Produce, 1) : {buffer(words)}
{work}
aie.objectfifo.release @{source}(Consume, 1)
aie.objectfifo.release @{sink}(Produce, 1)""",
    )


def start(task: str, channel: str, argument: str, whole: int, offset: int, words: int) -> str:
    """A task on %out sends a token."""
    return f"""%{task} = aiex.dma_configure_task_for @{channel} {{
  aie.dma_bd(%{argument} : {buffer(whole)} offset = {offset} len = {words})
  aie.end
}}{" {issue_token = true}" * (argument == "out")}
aiex.dma_start_task(%{task})"""


def finish(fill: str, drain: str) -> str:
    return f"aiex.dma_await_task(%{drain})\naiex.dma_free_task(%{fill})"


def stream_through(first: str, last: str, words: int, passes: int = 1, lost: int = 0) -> Iterable[str]:
    for turn in range(passes):
        yield start(f"fill{turn}", first, "in", words, 0, words - lost)
        yield start(f"drain{turn}", last, "out", words, 0, words)
        yield finish(f"fill{turn}", f"drain{turn}")


def pipeline(stages: int, objects: int, words: int = 256, lost: int = 0) -> str:
    """Cores in a row, each calling a kernel. It hangs if the input lacks `lost` objects."""
    cores = [f"t{n * 3 % COLUMNS}_{2 + n // COLUMNS}" for n in range(stages)]
    tiles = ["t0_0", *cores, "t1_0"]
    signature = f"({buffer(words)}, {buffer(words)})"
    call = f"func.call @kernel(%x, %y) : {signature} -> ()"
    parts = [f"func.func private @kernel{signature}"]
    parts += [fifo(f"f{n}", tiles[n], tiles[n + 1], words) for n in range(stages + 1)]
    parts += [stage(tile, f"f{n}", f"f{n + 1}", words, call) for n, tile in enumerate(cores)]
    steps = stream_through("f0", f"f{stages}", objects * words, lost=lost * words)
    return device(parts, steps, objects * words)


def relay(column: int, words: int) -> list[str]:
    shim, mem, up, down = f"t{column}_0", f"t{column}_1", f"in{column}", f"out{column}"
    return [fifo(up, shim, mem, words), fifo(down, mem, shim, words), link(up, down)]


def passthrough(objects: int, words: int, passes: int = 1) -> str:
    """Two hops: from the host to a mem tile, and back."""
    steps = stream_through("in0", "out0", objects * words, passes)
    return device(relay(0, words), steps, objects * words)


def scalar(objects: int, words: int = 256) -> str:
    """A core that adds one to each number, in a loop of its own."""
    work = f"""%words = arith.constant {words} : index
scf.for %i = %c0 to %words step %c1 {{
  %old = memref.load %x[%i] : {buffer(words)}
  %new = arith.addi %old, %one : i32
  memref.store %new, %y[%i] : {buffer(words)}
}}"""
    parts = [fifo("up", "t0_0", "t0_2", words), fifo("down", "t0_2", "t0_0", words)]
    parts.append(stage("t0_2", "up", "down", words, work))
    return device(parts, stream_through("up", "down", objects * words), objects * words)


def packet_sender(number: int, words: int, packets: int) -> str:
    tile, header = f"t0_{2 + number}", f"#aie.packet_info<pkt_type = 0, pkt_id = {number}>"
    return f"""%data{number} = aie.buffer(%{tile}) : {buffer(words)}
%empty{number} = aie.lock(%{tile}, 0) {{init = 1 : i32}}
%full{number} = aie.lock(%{tile}, 1) {{init = 0 : i32}}
aie.packet_flow({number}) {{
  aie.packet_source<%{tile}, DMA : 0>
  aie.packet_dest<%t0_0, DMA : 0>
}}
aie.core(%{tile}) {{
  {CONSTANTS}
  %packets = arith.constant {packets} : index
  scf.for %packet = %c0 to %packets step %c1 {{
    aie.use_lock(%empty{number}, AcquireGreaterEqual, %one)
    func.call @kernel(%data{number}) : ({buffer(words)}) -> ()
    aie.use_lock(%full{number}, Release, %one)
  }}
  aie.end
}}
aie.mem(%{tile}) {{
  %one = arith.constant 1 : i32
  aie.dma_start(MM2S, 0, ^send, ^end)
^send:
  aie.use_lock(%full{number}, AcquireGreaterEqual, %one)
  aie.dma_bd(%data{number} : {buffer(words)} offset = 0 len = {words}) {{packet = {header}}}
  aie.use_lock(%empty{number}, Release, %one)
  aie.next_bd ^send
^end:
  aie.end
}}"""


def merge(packets: int, words: int = 16) -> str:
    """Four cores whose packets meet on the way to one shim channel."""
    parts = [f"func.func private @kernel({buffer(words)})"]
    parts += ["aie.shim_dma_allocation @merged(%t0_0, S2MM, 0)"]
    parts += [packet_sender(number, words, packets // CORE_ROWS) for number in range(CORE_ROWS)]
    total = packets * words
    steps = [start("drain", "merged", "out", total, 0, total), "aiex.dma_await_task(%drain)"]
    return device(parts, steps, total)


def tasks(count: int, awaited: bool = True, words: int = 256) -> str:
    """Fills and drains over all columns, awaited a round later. If not, BD ids must be reclaimed."""
    pairs = count // 2
    steps = []
    for n in range(pairs + COLUMNS):
        if n < pairs:
            place = (pairs * words, n * words, words)
            steps.append(start(f"fill{n}", f"in{n % COLUMNS}", "in", *place))
            drain = start(f"drain{n}", f"out{n % COLUMNS}", "out", *place)
            quiet = not awaited and n < pairs - COLUMNS
            steps.append(drain.replace(" {issue_token = true}", "") if quiet else drain)
        if n >= (COLUMNS if awaited else pairs):
            steps.append(finish(f"fill{n - COLUMNS}", f"drain{n - COLUMNS}"))
    parts = [part for column in range(COLUMNS) for part in relay(column, words)]
    return device(parts, steps, pairs * words)


def steps_alone(count: int, early_free: bool = False) -> str:
    """A scenario with no design. With `early_free`, its last task may overwrite a BD in use."""
    fill = "configure {0} shim 0,0 MM2S 0 arg=0 length=256 token\nstart {0}\n"
    last = f"{fill.format('early')}free early\n{fill.format('late')}await late\n" * early_free
    return f"[sequence]\nloop {count}\n{fill.format('fill')}await fill\nend\n{last}"
