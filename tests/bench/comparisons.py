"""The sections that hold aiesim against a baseline."""

from __future__ import annotations

import json
import os
import statistics
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import designs
from measure import Cost
from table import Figure, Row, as_fast, as_long, duration, memory, spent, versus
from workshop import Missing, Workshop

MIB = 1 << 20
ANY_VERDICT = (0, 1, 3, 4)
SCENARIOS = Path(__file__).resolve().parents[2] / "scenarios"
# Upstream's compiler takes this many times as long on a small design as the yardstick on none.
UPSTREAM_PER_YARDSTICK = 2.5


def simulate(shop: Workshop) -> Iterator[Row]:
    """Simulation: the 4096 GEMM"""
    gemm = shop.gemm(4096)
    nominal, plain, full, systemc = shop.watch.medians(
        shop.aiesim(*gemm, "--nominal"),
        shop.aiesim(*gemm, "--nominal", "--set=run.every_step=true"),
        shop.aiesim(*gemm, prints="(proved)"),
        shop.systemc(),
        seconds=4,
    )
    for case, ours, target in (
        ("`--nominal`", nominal, 10),
        ("the same with `run.every_step`", plain, 2.5),
        ("full verdict", full, 3),
    ):
        yield versus(case, ours, "SystemC", systemc, as_fast(ours, systemc, target))
    for case, device, columns, cycles in (("kernels of 100 cycles", "npu2", 8, 100), ("npu1", "npu1", 4, 2400)):
        command = shop.aiesim(*shop.gemm(4096, device, cycles), prints="(proved)")
        full, systemc = shop.watch.medians(command, shop.systemc(columns, cycles), seconds=1.5)
        yield versus(f"full verdict, {case}", full, "SystemC", systemc, as_fast(full, systemc))


def prove(shop: Workshop) -> Iterator[Row]:
    """Every timing"""
    two, eight, unsafe, spin = shop.watch.medians(
        shop.aiesim(shop.shared("peers/pipeline_2col.mlir"), prints="(proved)"),
        shop.aiesim(shop.shared("peers/pipeline_8col.mlir"), prints="(proved)"),
        shop.aiesim(shop.shared("peers/pipeline_8col_unsafe.mlir"), "--strict", statuses=(4,)),
        shop.spin(),
        seconds=2,
    )
    yield versus("2 columns, proved", two, "SPIN", spin, as_fast(two, spin, 50))
    yield versus("8 columns, proved", eight, "2 columns", two, as_long(eight, two, 6))
    yield versus("8 columns, a race under `--strict`", unsafe, "2 columns", two, as_long(unsafe, two))


def compiler(shop: Workshop) -> Iterator[Row]:
    """Compiling"""
    yardstick = shop.yardstick(shop.unpacked("tasks_10k.generic.mlir"))
    design = shop.unpacked("tasks_10k.mlir")
    for allocator in ("upstream", "safe"):
        command = shop.aiesim("compile", design, "-o", "insts.bin", "--allocator", allocator)
        ours, theirs = shop.watch.medians(command, yardstick, seconds=2.5)
        case = f"10,000 tasks, `--allocator {allocator}`"
        yield versus(case, ours, "mlir-opt", theirs, as_fast(ours, theirs, 10), memory(ours, 40))


def start_up(shop: Workshop) -> Iterator[Row]:
    """Start-up"""
    for case, command, at_most in (
        ("full verdict, `add-one/design.mlir`", shop.aiesim(SCENARIOS / "add-one/design.mlir"), 5),
        ("full verdict with data, `relay.ini`", shop.aiesim(SCENARIOS / "relay.ini"), 5),
        ("a deadlock and its mend, `iron-hang`", shop.aiesim(SCENARIOS / "iron-hang"), None),
    ):
        ours, empty = shop.watch.medians(command, shop.baseline("empty"))
        yield versus(case, ours, "empty C program", empty, as_long(ours, empty, at_most))


def data(shop: Workshop) -> Iterator[Row]:
    """Moving data"""
    size, words, hops = 64 * MIB, 4096, 2
    for case, passes in (("once", 1), ("8 times", 8)):
        design = shop.write("copy.mlir", designs.passthrough(size // (4 * words), words, passes))
        ours, theirs = shop.watch.medians(
            shop.aiesim(design, "--nominal", "--set=arg0.init=iota", "--set=arg1.expect=iota"),
            shop.baseline("copy", str(size), str(hops * passes)),
            seconds=2,
        )
        case = f"64 MiB through a mem tile {case}, `--nominal`"
        yield versus(case, ours, "`memcpy` for each hop", theirs, as_fast(ours, theirs, 0.25))


def interfaces(shop: Workshop) -> Iterator[Row]:
    """Each kind of input and output, on the 2048 GEMM"""
    gemm = shop.gemm(2048)
    folder = Path(gemm[0]).parent
    insts, config = folder / "insts.bin", folder / "config.bin"
    cases: dict[str, tuple[str | Path, ...]] = {
        "full verdict, routed MLIR and instructions": gemm,
        "full verdict, source MLIR alone": (folder / "aie.mlir",),
        "full verdict, build folder": (folder,),
        "full verdict, configuration and instructions": (config, insts),
        "full verdict, instructions alone": (insts,),
        "`--nominal` with data": (*gemm, "--nominal", "--set=arg0.init=random", "--set=arg1.init=random"),
        "`--nominal --trace`, Perfetto": (*gemm, "--nominal", "--trace=trace.json"),
        "`--nominal --trace`, VCD": (*gemm, "--nominal", "--trace=trace.vcd"),
        "`compile`": ("compile", folder / "aie.mlir", "-o", "insts.bin"),
        "`dump` of the configuration": ("dump", config),
        "`--nominal --profile`": (*gemm, "--nominal", "--profile"),
    }
    for case, words in cases.items():
        ours, plain = shop.watch.medians(shop.aiesim(*words, statuses=(0, 3)), shop.aiesim(*gemm, "--nominal"))
        yield versus(case, ours, "`--nominal`", plain, as_long(ours, plain))


def corpora(shop: Workshop) -> Iterator[Row]:
    """The slowest real designs, full verdict"""
    systemc = shop.systemc()
    for name, at_most in (("golden/designs", 10), ("wild", 2)):
        folders = [path for path in shop.shared(name).iterdir() if path.is_dir()]
        inputs = folders + [path / "aie.mlir" for path in folders if (path / "aie.mlir").exists()]
        commands = {path: shop.aiesim(path, statuses=(*ANY_VERDICT, 2)) for path in inputs}
        seconds = {path: shop.watch.once(command).seconds for path, command in commands.items()}
        for path in sorted(inputs, key=lambda path: -seconds[path])[:1]:
            ours, theirs = shop.watch.medians(commands[path], systemc)
            case = f"`{path.relative_to(shop.shared(name))}`"
            yield versus(case, ours, "SystemC", theirs, as_long(ours, theirs, at_most))
        median = duration(statistics.median(seconds.values()))
        yield Row(f"the median of {len(inputs)} runs in `{name}`", median)


def reported(cost: Cost, field: str) -> float:
    """The median of a field of the JSON that the runs printed."""
    return statistics.median(float(json.loads(output)[field]) for output in cost.outputs)


def fuzz(shop: Workshop) -> Iterator[Row]:
    """Fuzzing"""
    cases = 3000
    watch = replace(shop.watch, processor_time=False)
    one, short, two = watch.medians(
        *(
            shop.aiesim("fuzz", "--json", f"--cases={count}", f"--jobs={jobs}")
            for count, jobs in ((cases, 1), (cases // 10, 1), (cases, 2))
        )
    )
    growth = Figure(one.mib / short.mib, "× the memory", at_most=1.5)
    yield Row(f"{cases:,} cases, one core", spent(one), f"a tenth: {spent(short)}", (growth,))
    if len(os.sched_getaffinity(0)) > 1:
        yield versus(f"{cases:,} cases, two cores", two, "one core", one, as_fast(two, one, 1.8))
    ours, empty = shop.watch.medians(
        shop.aiesim("fuzz", "--json", f"--cases={cases}", "--jobs=1"),
        shop.yardstick(shop.write("empty.mlir", "module {}\n")),
    )
    rate, upstream = cases / ours.seconds, 1 / (UPSTREAM_PER_YARDSTICK * empty.seconds)
    yield Row(
        f"cases of {reported(ours, 'transfers') / cases:.0f} transfers on average, one core",
        f"{rate:,.0f} a second",
        f"upstream, estimated: {upstream:.0f}",
        (Figure(rate / upstream, "× the speed", at_least=500),),
    )


def viewer(shop: Workshop) -> Iterator[Row]:
    """The viewer, on the 4096 GEMM"""
    if not (shop.build / "aiesim-viz").exists():
        raise Missing("the viewer is not built")
    large, small, verdict = shop.watch.medians(
        shop.aiesim("view", *shop.gemm(4096), "--timings", "--size=1920x1080"),
        shop.aiesim("view", *shop.gemm(512), "--timings", "--size=1920x1080"),
        shop.aiesim(*shop.gemm(4096)),
        seconds=6,
    )
    first = replace(large, seconds=reported(large, "first_frame_ms") / 1000)
    yield versus("first frame", first, "full verdict", verdict, as_long(first, verdict, 2), memory(first, 512))
    for action in ("frame", "seek"):
        ours, theirs = (replace(cost, seconds=reported(cost, f"{action}_ms") / 1000) for cost in (large, small))
        yield versus(f"a {action}, at the slowest zoom", ours, "512 GEMM", theirs, as_long(ours, theirs, 2))
