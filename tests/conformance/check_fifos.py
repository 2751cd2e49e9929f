"""Designs as their authors wrote them, against what the real compiler made of them.

Designs with very large buffers are compared by verdict alone, unless --all-bytes follows the folder.
"""

from __future__ import annotations

import math
import re
import sys
import tempfile
from pathlib import Path

from corpus import Report, Score, aiesim, cause, in_parallel, read_table, shared

MOST_ELEMENTS = math.inf if "--all-bytes" in sys.argv else 1 << 20
SETTINGS = {
    "--alloc-scheme=basic-sequential": "sequential_addresses=true",
    "--packet-sw-objFifos": "packet_fifos=true",
    "--generate-ctrl-pkt-overlay": "control_overlay=true",
    "--cores-per-col 2": "cores_per_column=2",
}


def options(folder: Path) -> list[str]:
    """What stands for the design's aiecc flags, and for the age of the golden compiler."""
    notes = (folder / "expect.txt").read_text(encoding="utf-8")
    words = ["--allocator", "upstream", "--no-enforce-queue-depth"]
    for flag, setting in SETTINGS.items():
        if flag in notes:
            words += ["--set", f"compile.{setting}"]
    return words


def is_placed(folder: Path) -> bool:
    return not re.search(r"logical_tile<\w+>\([^)]*\?", (folder / "aie.mlir").read_text("utf-8"))


def compare_instructions(folder: Path) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "insts.bin"
        report = aiesim("compile", folder / "aie.mlir", "-o", output, *options(folder))
        if not output.exists():
            return cause(report)
        ours, golden = output.read_bytes(), (folder / "insts.bin").read_bytes()
        if ours == golden:
            return None
        aiesim("compile", folder / "physical.mlir", "-o", output, *options(folder))
        same = output.read_bytes() == ours
    notes = (folder / "expect.txt").read_text(encoding="utf-8")
    flag = re.search("--expand-load-pdis|--load-pdi-to-ctrl-pkt", notes)
    stage = "as from physical.mlir, so the sequence passes differ" if same else "the lowering differs"
    return f"{len(ours)} bytes for {len(golden)}: " + (f"built with {flag[0]}" if flag else stage)


def count_buffers(folder: Path) -> int:
    """How many host buffers to fill and compare."""
    text = (folder / "aie.mlir").read_text("utf-8")
    signatures = re.findall(r"runtime_sequence[^(]*\(([^)]*)\)", text)
    shapes = re.findall(r"memref<((?:\d+x)+)", " ".join(signatures))
    if sum(math.prod(map(int, shape.split("x")[:-1])) for shape in shapes) > MOST_ELEMENTS:
        return 0
    return min((signature.count("memref<") for signature in signatures), default=0)


def run(buffers: int, *words: str | Path) -> tuple[Report, dict[str, bytes]]:
    """The report, and what each host buffer holds afterwards, given the same arbitrary input."""
    with tempfile.TemporaryDirectory() as scratch:
        settings = []
        for index in range(buffers):
            settings += ["--set", f"arg{index}.init=iota {index}"]
            settings += ["--set", f"arg{index}.save={scratch}/{index}.bin"]
        report = aiesim(*words, *settings)
        return report, {path.name: path.read_bytes() for path in Path(scratch).iterdir()}


def compare_runs(folder: Path) -> str | None:
    buffers = count_buffers(folder)
    ours, our_bytes = run(buffers, folder / "aie.mlir", *options(folder))
    golden, golden_bytes = run(buffers, folder / "physical.mlir", folder / "insts.bin")
    if ours["verdict"] != golden["verdict"] or ours["verdict"] in ("crash", "timeout"):
        return f"aie.mlir: {cause(ours)}; physical.mlir: {cause(golden)}"
    different = [n for n in our_bytes | golden_bytes if our_bytes.get(n) != golden_bytes.get(n)]
    return f"the outputs differ: {', '.join(sorted(different))}" if different else None


def run_example(path: Path) -> str | None:
    has_scalar = re.search(r"runtime_sequence\(([^)]*), %\w+: (?:i32|index)\)", path.read_text("utf-8"))
    scalar = ["--set", f"arg{has_scalar[1].count(':')}.value=3"] if has_scalar else []
    report = aiesim(path, *scalar, "--set", "scratchpad.0=0x30000")
    return None if report["verdict"] == "ok" else cause(report)


def main() -> None:
    designs = shared() / "golden" / "designs"
    folders = [designs / row["design"] for row in read_table(designs / "index.tsv")]
    folders = [folder for folder in folders if (folder / "insts.bin").exists()]
    names = [folder.name for folder in folders]
    score = Score()
    differences = dict(zip(names, in_parallel(compare_instructions, folders)))
    for what, placed in (("placed", True), ("unplaced", False)):
        group = {f.name: differences[f.name] for f in folders if is_placed(f) == placed}
        score.count(f"{what} aie.mlir gives insts.bin", group, math.ceil(0.9 * len(group)))
    runs = dict(zip(names, in_parallel(compare_runs, folders)))
    score.count("aie.mlir runs as physical.mlir does", runs, math.ceil(0.97 * len(runs)))
    examples = sorted((shared() / "reference" / "examples").glob("*.mlir"))
    score.count("examples that run", {path.name: run_example(path) for path in examples})
    score.finish()


if __name__ == "__main__":
    main()
