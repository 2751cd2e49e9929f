"""Upstream's pass tests must be accepted or refused as upstream does, at the same line."""

from __future__ import annotations

import re
import tempfile
from pathlib import Path

from corpus import Score, aiesim_with_values, cause, findings, in_parallel, read_table, shared

CAUSES = Path(__file__).with_name("pass_exceptions.tsv")
AIE2_DEVICE = re.compile(r"aie\.device\s*\((npu|xcve)")
# A task, up to the place of its attributes, where it has none. A BD has one level of braces at most.
BARE_TASK = re.compile(
    r"(dma_configure_task\w*[^{]*\{(?:[^{}]|\{[^{}]*\})*\}|dma_start_bd_chain[^=]*?(?:\bon \(.*\)|\bfor @\w+\b))"
    r"(?!\s*\{)"
)
# Where a run-time length must agree with the sizes.
VALUES = {
    "dma-tasks-to-npu/runtime-len": ["arg1.value=4096"],
    "dma-tasks-to-npu/runtime-stride": ["arg1.value=512", "arg2.value=1"],
}


def upstream_lines(case: Path) -> set[int]:
    errors = case.with_name(case.name + ".err.txt")
    text = errors.read_text(encoding="utf-8") if errors.exists() else ""
    return {int(line) for line in re.findall(r"\.mlir\S*?:(\d+):\d+: error", text)}


def source_of(case: Path) -> Path:
    return case.with_name(case.name + ".mlir")


def options(flags: str) -> list[str]:
    verifies = "objectfifo-verify" in flags or "stateful-transform" in flags
    settings = {
        "compile.skip_fifo_checks=true": not verifies or "skip-verify=true" in flags,
        "compile.whole_bds=true": "dma-tasks-to-npu" in flags and "decompose" not in flags,
        "compile.packet_fifos=true": "packet-sw-objFifos=true" in flags,
    }
    words = ["--allocator", "upstream", "--no-enforce-queue-depth"]
    for setting, wanted in settings.items():
        words += ["--set", setting] * wanted
    return words


def first_refusal(source: Path, words: list[str]) -> dict[str, object] | None:
    """Upstream compiles every sequence of a file, and aiesim one at a time."""
    text = re.sub(r"//.*", "", source.read_text(encoding="utf-8"))
    names = re.findall(r"aie\.runtime_sequence\s*@(\w+)", text)
    choices = [["--set", f"design.sequence={name}"] for name in names] if len(names) > 1 else [[]]
    if len(names) > 1 and re.search(r"aie\.runtime_sequence\s*\(", text):
        choices.append([])
    with tempfile.TemporaryDirectory() as folder:
        for choice in choices:
            output = Path(folder, "out")
            report = aiesim_with_values("compile", source, "-o", output, *words, *choice)
            if report["verdict"] not in ("ok", "undecided"):
                return report
    return None


def refusal_of(case: Path, row: dict[str, str]) -> dict[str, object] | None:
    """Tests of the passes before the lowering await tasks that issue no token, which the lowering
    refuses. They are compiled again with a token on each task, on the same lines."""
    words = options(row["flags"]) + [f"--set={value}" for value in VALUES.get(row["case"], [])]
    report = first_refusal(source_of(case), words)
    if not report or "issues no token" not in cause(report) or "dma-tasks-to-npu" in row["flags"]:
        return report
    text = re.sub(r"//.*", "", source_of(case).read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "with_tokens.mlir")
        source.write_text(BARE_TASK.sub(r"\1 {issue_token = true}", text), encoding="utf-8")
        return first_refusal(source, words)


def difference(row: dict[str, str]) -> str | None:
    case = shared() / "golden" / "passes" / row["case"]
    expected = upstream_lines(case)
    report = refusal_of(case, row)
    if report is None:
        return f"accepted, but upstream refuses line {min(expected)}" if expected else None
    lines = {finding.get("line") for finding in findings(report, "error")}
    if lines & expected:
        return None
    theirs = f"refuses line {min(expected)}" if expected else "accepts"
    return f"upstream {theirs}; here, line {min(lines, default=0)} is {cause(report)}"


def main() -> None:
    folder = shared() / "golden" / "passes"
    rows = [
        row
        for row in read_table(folder / "index.tsv")
        if AIE2_DEVICE.search(source_of(folder / row["case"]).read_text(encoding="utf-8"))
    ]
    causes = {case: row["cause"] for row in read_table(CAUSES) for case in row["cases"].split()}
    problems = dict(zip((row["case"] for row in rows), in_parallel(difference, rows)))
    differing = {case for case, problem in problems.items() if problem}
    print(f"as upstream, at the same line: {len(rows) - len(differing)} of {len(rows)}")
    for case in sorted(differing & causes.keys()):
        print(f"  {case}: {causes[case]}")
    for case in causes:
        problem = problems[case] or ""
        stale = "agrees now: remove it from the exceptions" if not problem else None
        problems[case] = problem if re.search("crash|timeout", problem) else stale
    score = Score()
    score.count("pass tests as upstream, or listed with a cause", problems)
    score.finish()


if __name__ == "__main__":
    main()
