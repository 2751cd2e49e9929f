"""The sections that run a generated input, and one a tenth of its size."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path

import designs
from measure import Command
from table import Figure, Row, as_long, memory, spent, versus
from workshop import Workshop

LINEAR = 12
Pair = tuple[Path, Path]


def pair(shop: Workshop, design: Callable[[int], str], size: int, suffix: str = "mlir") -> Pair:
    return shop.write(f"large.{suffix}", design(size)), shop.write(f"small.{suffix}", design(size // 10))


def compared(shop: Workshop, case: str, *commands: Command) -> Row:
    large, small = shop.watch.medians(*commands)
    figures = as_long(large, small, LINEAR), Figure(large.mib / small.mib, "× the memory", at_most=LINEAR)
    return Row(case, spent(large), f"a tenth: {spent(small)}", figures)


def grow(shop: Workshop, case: str, inputs: Pair, *words: str, status: int = 0) -> Row:
    """`words` come before the input, so the first may name a command."""
    return compared(shop, case, *(shop.aiesim(*words, path, statuses=(status,)) for path in inputs))


def both_ways(shop: Workshop, case: str, inputs: Pair, *words: str) -> Iterator[Row]:
    yield grow(shop, f"{case}, `--nominal`", inputs, "--nominal", *words)
    yield grow(shop, f"{case}, full verdict", inputs, *words)


def hard_shapes(shop: Workshop) -> Iterator[Row]:
    """Long sequences, full verdict"""
    for shape, case in (("strided", "20,000 strips of a matrix"), ("weights", "20,000 reads of the same weights")):
        design = shop.shape(shape, 20_000)
        commands = (shop.aiesim(design, *words, statuses=(0, 1)) for words in ((), ("--nominal",)))
        full, nominal = shop.watch.medians(*commands)
        yield versus(case, full, "`--nominal`", nominal, as_long(full, nominal, 5))
    for shape, size, case in (("devices", 300, "300 devices"), ("layers", 5000, "5,000 loads of 8 devices")):
        commands = (shop.aiesim(shop.shape(shape, count), statuses=(0, 1)) for count in (size, size // 10))
        large, small = shop.watch.medians(*commands)
        yield versus(case, large, "a tenth", small, as_long(large, small, LINEAR), memory(large, 512))


def sequences(shop: Workshop) -> Iterator[Row]:
    """Growth: sequences of 100,000 tasks"""
    count = 100_000
    inputs = pair(shop, lambda size: designs.tasks(size, awaited=False), count)
    yield grow(shop, "`compile --reclaim-bds`", inputs, "compile", "--reclaim-bds", "-o", "insts.bin")
    inputs = pair(shop, designs.tasks, count)
    yield grow(shop, "`compile`", inputs, "compile", "-o", "insts.bin")
    yield from both_ways(shop, "MLIR", inputs)
    streams = inputs[0].with_suffix(".bin"), inputs[1].with_suffix(".bin")
    for design, stream in zip(inputs, streams):
        shop.watch.once(shop.aiesim("compile", design, "-o", stream))
    yield grow(shop, "`dump`", streams, "dump")
    yield grow(shop, "instructions alone, `--nominal`", streams, "--nominal")
    yield grow(shop, "instructions alone, full verdict", streams, status=3)
    yield grow(shop, "tiles of a matrix, full verdict", pair(shop, designs.tiles, count))
    yield from both_ways(shop, "scenario", pair(shop, designs.steps_alone, count, "ini"))
    racy = pair(shop, lambda size: designs.steps_alone(size, early_free=True), count, "ini")
    yield grow(shop, "scenario with a race at its end", racy, "--strict", status=4)
    yield grow(shop, "scenario, `--nominal --profile`", racy, "--nominal", "--profile")


def shapes(shop: Workshop) -> Iterator[Row]:
    """Growth: long runs"""
    inputs = pair(shop, lambda stages: designs.pipeline(stages, 5000), 30)
    yield from both_ways(shop, "30 stages, against 3", inputs)
    inputs = pair(shop, lambda objects: designs.pipeline(30, objects), 5000)
    yield from both_ways(shop, "5,000 objects through 30 stages", inputs)
    yield from both_ways(shop, "the same as packets", inputs, "--set=compile.packet_fifos=true")
    for option in ("--trace=trace.json", "--trace=trace.vcd"):
        yield grow(shop, f"30 stages, `--nominal {option}`", inputs, "--nominal", option)
    inputs = pair(shop, lambda objects: designs.pipeline(30, objects, lost=1), 5000)
    yield grow(shop, "30 stages, a deadlock and its mend", inputs, status=1)
    inputs = pair(shop, lambda objects: designs.passthrough(objects, 1), 500_000)
    yield from both_ways(shop, "500,000 objects of one word", inputs)
    yield from both_ways(shop, "the same with data", inputs, "--set=arg0.init=iota", "--set=arg1.expect=iota")
    yield from both_ways(shop, "100,000 packets that merge", pair(shop, designs.merge, 100_000))
    inputs = pair(shop, designs.scalar, 16_000)
    yield from both_ways(shop, "a scalar loop over 4 million words", inputs)
    yield from both_ways(shop, "the same with data", inputs, "--set=arg0.init=iota", "--set=arg1.expect=iota 1")
    inputs = pair(shop, lambda objects: designs.pipeline(30, objects), 5000)
    yield grow(shop, "30 stages, `--nominal --profile`", inputs, "--nominal", "--profile")
