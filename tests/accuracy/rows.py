"""Published measurements of silicon, each with the scenario that rebuilds it and how to read it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import designs
from designs import MARKER, READ, WRITE
from gemm import Gemm, mlir
from runs import Run

EMU = "https://github.com/FIM43-Redeye/xdna-emu"
IGNITE = "https://github.com/jdominick05/ignite-xdna"
AIE = "https://github.com/Xilinx/mlir-aie"
SOURCES = {
    "emu-sizes": f"{EMU} data/hw-shim-throughput-2026-05-25.csv",
    "emu-tasks": f"{EMU} findings of 2026-05-25 and 2026-05-27",
    "emu-control": f"{EMU} findings of 2026-05-04 and 2026-05-10",
    "emu-chip": f"{EMU} findings of 2026-06-27, 2026-07-14, 2026-07-15 and 2026-08-03",
    "ignite-writes": f"{IGNITE} results/aie/ctrl_packet_vs_write32_phoenix_desktop2_*.log",
    "ignite-copies": f"{IGNITE} results/aie/dispatch_floor_npu.log and docs/SILICON.md",
    "ignite-gemm": f"{IGNITE} results/aie/int8_matmul_sweep_npu.log",
    "artlite": "https://github.com/artlite-project/artlite reference/data-movement.md",
    "xdna-engine": "https://github.com/atassis/xdna-engine docs/data-movement-thesis.md",
    "aie-atb": f"{AIE} programming_examples/ml/block_datatypes/gemm_asymmetric_tile_buffering",
    "aie-2381": f"{AIE}/issues/2381",
    "aie-2559": f"{AIE}/pull/2559",
    "aie-3026": f"{AIE}/pull/3026",
    "aie-3734": f"{AIE}/pull/3734",
    "aie-tokens": f"{AIE} a comment in one revision of DmaQueueModel.h",
    "air-1826": "https://github.com/Xilinx/mlir-air/pull/1826",
    "xrt-8075": "https://github.com/Xilinx/XRT/pull/8075",
}

SHORT, LONG, STRIDED = "short shim task", "long contiguous transfer", "other host traffic"
CONTROLLER, ON_CHIP, DISPATCH = "controller", "on chip", "dispatch"
GEMM, MORE_GEMM, VERDICT = "GEMM", "further GEMM shapes", "verdict"

# Why silicon gives no one figure to aim at.
FIRST_TASK = "a channel's first task scatters by about 600 cycles"
TWO_MODES = "two modes, 908 cycles apart on average"
BY_HOST = "45 to 110 us, by host and driver"
BY_MACHINE = "47 to 57 GB/s, by machine and design"

# Verdicts that differ from silicon's, for a reason that docs/timing.md gives.
EXPLAINED = {"B10": "fault"}


@dataclass(frozen=True)
class Row:
    id: str
    kind: str
    what: str
    measured: float | str
    unit: str
    source: str
    scenarios: list[str]
    read: Callable[..., float | str]  # takes a Run for each scenario
    design: str = ""  # MLIR, which the scenarios name as ID.mlir
    unsteady: str = ""


def host_us(run: Run) -> float:
    return run.time("host_us")


def task_cycles(channel: str, index: int) -> Callable[[Run], float]:
    return lambda run: run.tasks(channel)[index].cycles


def task_gap(channel: str, index: int) -> Callable[[Run], float]:
    return lambda run: run.tasks(channel)[index + 1].start - run.tasks(channel)[index].end


def shim_task_rows() -> list[Row]:
    rows = [
        Row(name, LONG if words >= 4096 else SHORT, f"{channel[9:13]} of {words} words", cycles,
            "cycles", "emu-sizes", [designs.round_trip(words)], task_cycles(channel, 0),
            unsteady=FIRST_TASK if channel == READ and words < 4096 else "")
        for name, channel, words, cycles in [
            ("S01", READ, 8, 1854), ("S02", WRITE, 8, 830), ("S03", READ, 256, 838),
            ("S04", WRITE, 256, 726), ("S05", READ, 2048, 3421), ("S08", WRITE, 4096, 4261),
            ("S09", READ, 8192, 9121), ("S11", READ, 16384, 17963), ("S12", WRITE, 16384, 16525),
        ]
    ]  # fmt: skip
    return rows + [
        Row(name, kind, what, cycles, "cycles", "emu-tasks", [designs.task_train(count)], read,
            unsteady=TWO_MODES if cycles < 0 else "")
        for name, kind, what, count, read, cycles in [
            ("K01", SHORT, "a lone MM2S task", 1, task_cycles(READ, 0), 1654),
            ("K02", SHORT, "a lone S2MM task", 1, task_cycles(WRITE, 0), 584),
            ("K03", SHORT, "MM2S task 1 of 8", 8, task_cycles(READ, 0), 1739),
            ("K04", SHORT, "MM2S task 2 of 8", 8, task_cycles(READ, 1), 804),
            ("K05", SHORT, "MM2S task 8 of 8", 8, task_cycles(READ, 7), 369),
            ("K06", SHORT, "S2MM task 5 of 8", 8, task_cycles(WRITE, 4), 248),
            ("K07", CONTROLLER, "gap between S2MM tasks", 8, task_gap(WRITE, 5), 2876),
            ("K08", SHORT, "gap after MM2S task 1", 8, task_gap(READ, 0), -433),
        ]
    ]  # fmt: skip


def slope(name: str, what: str, cost: float, device: str, step: str) -> Row:
    """What one more instruction adds to a run of them."""
    unit, key = ("cycles", "cycles") if device == "traced" else ("us", "array_us")
    source = "emu-control" if device == "traced" else "artlite"
    pair = [designs.repeated(device, count, step) for count in (1, 4)]
    return Row(name, CONTROLLER, what, cost, unit, source, pair,
               lambda few, many: (many.time(key) - few.time(key)) / 3)  # fmt: skip


def between_markers(index: int) -> Callable[[Run], float]:
    return lambda run: run.instructions("lock")[index + 1].end - run.instructions("lock")[index].end


def last_sync_us(run: Run) -> float:
    return run.instructions("sync")[-1].cycles * run.time("array_us") / run.time("cycles")


def controller_rows() -> list[Row]:
    bd, marked = "bd shim 0,0 0 length=8", [designs.marked_copy()]
    return [
        slope("I01", "a write", 100.5, "traced", MARKER),
        slope("I02", "a block write of 8 words", 203, "traced", bd),
        slope("I03", "a masked write", 210, "traced", f"{MARKER} mask=1"),
        Row("I04", CONTROLLER, "issuing one task", 1056, "cycles", "emu-control", marked, between_markers(0)),
        Row("I05", CONTROLLER, "the first sync", 9631, "cycles", "emu-control", marked, between_markers(2)),
        *(
            Row(name, CONTROLLER, f"dispatch of {count} writes", us, "us", "ignite-writes",
                [designs.repeated("npu1", count, MARKER)], host_us)
            for name, count, us in [("I06", 64, 141.6), ("I07", 1024, 208.3), ("I09", 16384, 1328.5)]
        ),
        slope("I10", "npu2: writing a BD", 0.08, "npu2", bd),
        slope("I11", "npu2: a push", 0.15, "npu2", f"push {READ} bd=0"),
        Row("I12", CONTROLLER, "npu2: a sync, token there", 0.3, "us", "artlite", [designs.late_sync()], last_sync_us),
        Row("I13", CONTROLLER, "npu2: push to token", 2.3, "us", "artlite",
            [designs.fill_and_wait(count) for count in (8, 16)],
            lambda few, many: (many.time("array_us") - few.time("array_us")) / 8),
        *(
            Row(name, DISPATCH, "npu2: an empty dispatch", us, "us", source,
                [designs.repeated("npu2", 1, MARKER)], host_us, unsteady=BY_HOST)
            for name, us, source in [("H01", 109.5, "xrt-8075"), ("H02", 45, "aie-2381")]
        ),
    ]  # fmt: skip


def words_sent(run: Run) -> int:
    return sum(move.words for move in run.slices("mem 0,1 MM2S 0", "moving"))


def burst_gap(run: Run) -> float:
    """From the last word of the first BD to the first word of the second."""
    moves = run.slices("mem 0,1 S2MM 0", "moving")
    last = next(i for i in range(len(moves)) if sum(move.words for move in moves[: i + 1]) == 16)
    return moves[last + 1].start - moves[last].end


def on_chip_rows() -> list[Row]:
    return [
        Row("C01", ON_CHIP, "lock to end of 256 words", 258, "cycles", "emu-chip", [designs.strided_send()],
            lambda run: run.tasks("mem 0,1 MM2S 0")[0].end - run.instructions("lock")[0].end),
        # At a word a cycle, the cycles until back-pressure are the words taken beyond the route's own.
        Row("C02", ON_CHIP, "lock stall to back-pressure", 15, "cycles", "emu-chip",
            [designs.stalled_receiver(loaded) for loaded in (True, False)],
            lambda stalled, absent: words_sent(stalled) - words_sent(absent)),
        Row("C03", ON_CHIP, "gap between two BDs", 1, "cycles", "emu-chip", [designs.marked_copy()], burst_gap),
    ]  # fmt: skip


def bandwidth_rows() -> list[Row]:
    mebi, reads, rows_4k_apart = 1 << 20, ["MM2S"], "d0_wrap=64 d1_step=1024"
    copies = [
        Row(name, kind, what, us, "us", source, [scenario], host_us)
        for name, kind, what, us, source, scenario in [
            ("D01", DISPATCH, "copy of 4 KiB", 178, "ignite-copies", designs.copy("npu1", 1, 1, 1024)),
            ("D02", DISPATCH, "copy of 256 KiB", 209.2, "ignite-copies", designs.copy("npu1", 1, 1, 65536)),
            ("D05", LONG, "copy of 16 MiB", 2608, "ignite-copies", designs.copy("npu1", 1, 1, 4 * mebi)),
            ("D06", LONG, "copy of 64 MiB, 4 channels", 2388.5, "ignite-copies", designs.copy("npu1", 2, 2, 16 * mebi)),
            ("D16", LONG, "npu2: copy with AxCache 0", 2417, "aie-2559", designs.copy("npu2", 8, 2, 16 * mebi, "axcache=0")),
        ]
    ]  # fmt: skip
    return copies + [
        Row(name, kind, f"npu2: {what}", rate, "GB/s", source, [scenario], Run.rate,
            unsteady=BY_MACHINE if source == "xdna-engine" else "")
        for name, kind, what, rate, source, scenario in [
            ("D07", LONG, "one channel reads", 13.8, "artlite", designs.flood(1, 1, reads)),
            ("D10", LONG, "8 channels read", 55, "artlite", designs.flood(8, 1, reads)),
            ("D11", LONG, "16 channels read", 57, "artlite", designs.flood(8, 2, reads)),
            ("D12", LONG, "all read and write", 76, "artlite", designs.flood(8, 2, ["MM2S", "S2MM"])),
            ("D13", STRIDED, "rows 4 KiB apart", 15, "artlite", designs.flood(8, 1, reads, rows_4k_apart)),
            ("D15", LONG, "reads, another machine", 47, "xdna-engine", designs.flood(8, 1, reads)),
        ]
    ]  # fmt: skip


def gemm_scenario(name: str, matmul: int, zero: int) -> str:
    return f"[design]\nmlir = {name}.mlir\n[kernels]\nmatmul = {matmul}\nzero = {zero}\n[run]\nnominal = true\n"


def gemm_row(name: str, shape: str, tile: str, element: str, us: float) -> Row:
    """Kernel cycles were counted for two int8 tiles. Other kernels are scaled by their work."""
    height, depth, width, m, k, n = map(int, f"{shape}x{tile}".split("x"))
    matmul, zero = (2388, 783) if n == 64 else (1263, 400)
    gemm = Gemm((height, depth, width), (m, k, n), (element, "i32" if element == "i8" else "f32"))
    scenario = gemm_scenario(name, matmul * m * k // 4096, zero * m // 64)
    return Row(name, GEMM if name[0] == "G" else MORE_GEMM, f"{shape} by {tile} {element}", us, "us",
               "ignite-gemm", [scenario], host_us, mlir(gemm))  # fmt: skip


def gemm_rows() -> list[Row]:
    asymmetric = Gemm((4096, 4096, 2048), (128, 64, 128), ("bf16", "bf16"), "npu2", 8, (8, 4))
    at_peak = gemm_scenario("G13", 32 * 64 * 128 // 512, 128 * 128 // 32)  # its cycles are not published
    rows = [gemm_row(*row) for row in [
        ("G01", "512x512x512", "64x64x32", "i8", 273.2),
        ("G04", "2048x2048x2048", "64x64x32", "i8", 7237.7),
        ("G05", "4096x2048x2048", "64x64x32", "i8", 14394.5),
        ("G06", "512x512x2048", "64x64x64", "i8", 422.0),
        ("G07", "1024x1024x1024", "64x64x64", "i8", 605.9),
        ("G09", "4096x2048x2048", "64x64x64", "i8", 7458.1),
        ("G10", "128x4096x4096", "16x64x32", "i8", 7337.9),
        ("G11", "128x4096x4096", "16x64x32", "bf16", 7213.4),
        ("X01", "512x512x2048", "64x64x32", "i8", 538.4),
        ("X02", "1024x1024x1024", "64x64x32", "i8", 782.7),
        ("X03", "2048x2048x2048", "64x128x32", "i8", 6162.1),
        ("X04", "2048x2048x2048", "128x64x32", "i8", 5381.0),
        ("X05", "256x4096x4096", "32x64x32", "i8", 8249.4),
        ("X06", "2048x4096x4096", "64x64x32", "i8", 33560.0),
        ("X07", "128x4096x4096", "16x64x64", "i8", 3934.8),
        ("X08", "2048x4096x4096", "64x64x64", "i8", 21053.8),
        ("X09", "1024x1024x1024", "64x64x32", "bf16", 1145.1),
        ("X10", "2048x2048x2048", "64x64x32", "bf16", 9675.3),
        ("X11", "2048x4096x4096", "64x64x32", "bf16", 38152.4),
    ]]  # fmt: skip
    return rows + [
        Row("G13", GEMM, "npu2: 4096x4096x2048 bfp16", 24.3, "TFLOPS", "aie-atb",
            [at_peak + "[timing]\npower_mode = turbo\n"],
            lambda run: 2 * 4096 * 4096 * 2048 / host_us(run) / 1e6, mlir(asymmetric))
    ]  # fmt: skip


def outcome(run: Run) -> str:
    if run.hangs:
        return "hang"
    return "pass" if run.report["verdict"] == "ok" else str(run.report["verdict"])


def longest_burst(*runs: Run) -> str:
    return f"{max((n for n, run in enumerate(runs, 1) if not run.hangs), default=0)} tasks"


def share_written(run: Run) -> str:
    return f"{outcome(run)} at {run.report['totals']['shim_s2mm_bytes'] / (16 * 4096):.1%}"


def sync_order(run: Run) -> str:
    return "early" if run.instructions("sync")[1].end < run.tasks(READ)[2].end else "in time"


def channel_errors(run: Run) -> str:
    errors = sum(finding["kind"] == "invalid-bd" for finding in run.report["findings"])
    return f"{outcome(run)}, {errors} error"


def verdict_rows() -> list[Row]:
    def kept(name: str) -> list[str]:
        folder = Path(__file__).parents[2] / "scenarios" / "silicon"
        return [next(folder.glob(f"{name}-*.ini")).read_text(encoding="utf-8")]

    bursts = [designs.feed_burst(count) for count in range(1, 17)]
    return [
        Row(name, VERDICT, what, measured, "", source, scenarios, read)
        for name, what, measured, source, scenarios, read in [
            ("B01", "14 pushes, no polls", "hang", "aie-3734", kept("b01"), outcome),
            ("B02", "14 pushes, with polls", "pass", "aie-3734", kept("b02"), outcome),
            ("B03", "pushes in batches of 8", "pass", "aie-3026", kept("b03"), outcome),
            ("B04", "longest burst that ends", "6 tasks", "air-1826", bursts, longest_burst),
            ("B05", "output of a burst of 16", "hang at 37.5%", "air-1826", bursts[-1:], share_written),
            ("B06", "sync after a stale token", "early", "aie-tokens", [designs.stale_token()], sync_order),
            ("B07", "8 tokens, none awaited", "pass", "emu-chip", kept("b07"), outcome),
            ("B08", "a push of a cleared BD", "pass, 1 error", "emu-chip", kept("b08"), channel_errors),
            ("B10", "BD ids past 15", "hang", "emu-tasks", [designs.task_train(16)], outcome),
        ]
    ]  # fmt: skip


def all_rows() -> list[Row]:
    rows = shim_task_rows() + controller_rows() + on_chip_rows() + bandwidth_rows() + gemm_rows()
    return sorted(rows, key=lambda row: row.id) + verdict_rows()
