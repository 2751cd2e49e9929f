"""Compiled instructions against mlir-aie's own, byte for byte."""

from __future__ import annotations

import gzip
import hashlib
import math
import re
import struct
import tempfile
from dataclasses import dataclass
from pathlib import Path

from corpus import Score, aiesim_with_values, cause, in_parallel, read_table, shared

AS_UPSTREAM = ("--allocator", "upstream", "--no-enforce-queue-depth")
AS_SAFE = ("--allocator", "safe", "--no-enforce-queue-depth")
SEQUENCE_PASSES = ("assign-runtime", "decompose", "dma-t", "lower-", "materialize", "unroll")
CONTROLLER_ID_WRITE = re.compile(rb"\x03\0{7}.{4}\0{4}.{4}\0\x1f\0\0\x1c\0\0\0", re.DOTALL)
OWN_WINDOW = "a mem tile task's address has its window's base, which August's omits on npu1"
# The golden was made with an aiecc flag that rewrites the sequence afterwards.
REWRITING_FLAGS = ("--expand-load-pdis", "--load-pdi-to-ctrl-pkt", "--get-ctrlpkt")


@dataclass
class Case:
    name: str
    source: Path
    golden: Path
    choice: tuple[str, ...]


def compiled(source: Path, *options: str) -> bytes | str:
    """The instructions, or why there are none."""
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "insts.bin"
        report = aiesim_with_values("compile", source, "-o", output, *options)
        return output.read_bytes() if output.exists() else cause(report)


def words(stream: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(stream) // 4}I", stream)


def difference(ours: bytes | str, theirs: bytes) -> str | None:
    if isinstance(ours, str):
        return ours
    if ours == theirs:
        return None
    if len(ours) != len(theirs):
        return f"{len(ours)} bytes against {len(theirs)}"
    pairs = [(a, b) for a, b in zip(words(ours), words(theirs)) if a != b]
    if all(a - b == 0x20000 for a, b in pairs):
        return OWN_WINDOW
    return f"{len(pairs)} words differ, the first {pairs[0][0]:#x} against {pairs[0][1]:#x}"


def flags(case: Case) -> list[str]:
    line = re.search(r"aiecc flags: (.*)", (case.source.parent / "expect.txt").read_text())
    return line[1].split() if line else []


def against_golden(case: Case) -> str | None:
    options = [*AS_UPSTREAM, *case.choice]
    if "--get-full-elf" in flags(case):
        options.append("--full-elf")
    problem = difference(compiled(case.source, *options), case.golden.read_bytes())
    rewriting = [flag for flag in flags(case) if flag in REWRITING_FLAGS]
    if problem and rewriting:
        return f"{problem}; the golden was made with {rewriting[0]}"
    if problem and "aiex.configure" in case.source.read_text():
        return f"{problem}; ids restart at a PDI load, and in the golden's mlir-aie they do not"
    return problem


def safe_against_upstream(case: Case) -> str | None:
    upstream = compiled(case.source, *AS_UPSTREAM, *case.choice)
    if isinstance(upstream, str):
        return None
    problem = difference(compiled(case.source, *AS_SAFE, *case.choice), upstream)
    if problem:
        report = aiesim_with_values("compile", case.source, "--explain", *AS_SAFE, *case.choice)
        messages = (finding["message"] for finding in report["findings"])
        problem = next((text for text in messages if "dispatch" in text), problem)
    return problem


def cases(pattern: str) -> list[Case]:
    found = []
    for golden in sorted((shared() / "golden" / "designs").glob(f"*/{pattern}")):
        names = golden.name.split(".")[1:-1]
        choice = [f"--set=design.{key}={name}" for key, name in zip(("device", "sequence"), names)]
        name = ".".join([golden.parent.name, *names])
        found.append(Case(name, golden.parent / "physical.mlir", golden, tuple(choice)))
    return found


def without_controller_ids(stream: bytes | str) -> bytes | str:
    """A pass that runs alone knows no controller ids. The header's counts go with them."""
    return stream if isinstance(stream, str) else CONTROLLER_ID_WRITE.sub(b"", stream[16:])


def before_and_after(row: dict[str, str]) -> tuple[bytes | str, bytes | str]:
    """A pass's input, and the output that upstream made of it, both compiled here."""
    case = shared() / "golden" / "passes" / row["case"]
    before, after = (case.with_name(case.name + end) for end in (".mlir", ".out.mlir"))
    return (
        without_controller_ids(compiled(before, *AS_UPSTREAM)),
        without_controller_ids(compiled(after, *AS_UPSTREAM)),
    )


def pass_outputs() -> dict[str, str | None]:
    rows = [
        row
        for row in read_table(shared() / "golden" / "passes" / "index.tsv")
        if row["case"].startswith(SEQUENCE_PASSES) and row["outputs"] == ".out.mlir"
    ]
    problems = {
        row["case"]: difference(before, after)
        for row, (before, after) in zip(rows, in_parallel(before_and_after, rows))
        if isinstance(before, bytes) and isinstance(after, bytes)
    }
    return {case: None if problem == OWN_WINDOW else problem for case, problem in problems.items()}


def large_sequence() -> str | None:
    peers = shared() / "peers"
    wanted = re.findall(r"\b[0-9a-f]{64}\b", (peers / "README.md").read_text())
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch) / "tasks_10k.mlir"
        source.write_bytes(gzip.decompress((peers / "tasks_10k.mlir.gz").read_bytes()))
        stream = compiled(source, *AS_UPSTREAM)
    if isinstance(stream, str):
        return stream
    return None if hashlib.sha256(stream).hexdigest() in wanted else "another SHA-256"


def main() -> None:
    score = Score()
    main_sequences = cases("insts.bin")
    for what, chosen, check in (
        ("insts.bin from physical.mlir", main_sequences, against_golden),
        ("further sequences", cases("insts.*.bin"), against_golden),
        ("the safe allocator gives the same bytes", main_sequences, safe_against_upstream),
    ):
        problems = dict(zip((case.name for case in chosen), in_parallel(check, chosen)))
        score.count(what, problems, math.ceil(0.95 * len(chosen)))
    outputs = pass_outputs()
    score.count("a pass's input and output compile alike", outputs, math.ceil(0.95 * len(outputs)))
    score.count("tasks_10k", {"tasks_10k": large_sequence()})
    score.finish()


if __name__ == "__main__":
    main()
