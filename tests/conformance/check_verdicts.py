"""Verdicts on designs that pass on silicon, and on faults from the field."""

from __future__ import annotations

import configparser
import re
from collections import Counter
from pathlib import Path

from corpus import Report, Score, aiesim, cause, findings, in_parallel, shared, silicon_designs

ELEMENT_BYTES = {"8": 1, "16": 2, "32": 4, "64": 8}
# Their sequences reach past their memref types, into buffers that the host makes larger.
OVERRUN_THEIR_TYPES = {
    "py__dynamic_object_fifo__nested_loops.npu1",
    "py__dynamic_object_fifo__ping_pong.npu1",
    "py__nd_memcpy_transforms.npu1",
    "py__sync_task_complete_token.npu1",
    "py__sync_task_complete_token_bd_chaining.npu1",
}


def host_sizes(folder: Path) -> list[str]:
    """Options that give each buffer the size that the host program allocates."""
    text = (folder / "expect.txt").read_text(encoding="utf-8")
    options = []
    for arg, bits, count in re.findall(r"^arg(\d+): [a-z]+(\d+) x (\d+),", text, re.MULTILINE):
        options += ["--set", f"arg{arg}.size={ELEMENT_BYTES[bits] * int(count)}"]
    return options


def design_words(design: dict[str, str]) -> list[str | Path]:
    folder = Path(design["folder"])
    words: list[str | Path] = [folder / "physical.mlir", folder / "insts.bin"]
    return words + (list(host_sizes(folder)) if folder.name in OVERRUN_THEIR_TYPES else [])


def failed_replay(words: list[str | Path], report: Report) -> str | None:
    for finding in findings(report, "error"):
        replayed = aiesim(*words, "--nominal", *finding["replay"])
        if finding["kind"] not in [error["kind"] for error in findings(replayed, "error")]:
            return f"the replay does not show {finding['kind']}"
    return None


def unless(good: bool, report: Report) -> str | None:
    return None if good else cause(report)


def check_silicon(score: Score) -> None:
    designs = [design for design in silicon_designs() if Path(design["folder"], "insts.bin").exists()]
    words = dict(zip((d["design"] for d in designs), in_parallel(design_words, designs)))
    nominal = dict(zip(words, in_parallel(lambda w: aiesim(*w, "--nominal"), words.values())))
    full = dict(zip(words, in_parallel(lambda w: aiesim(*w), words.values())))

    score.count(
        "silicon designs that are ok at nominal timing",
        {name: unless(r["verdict"] == "ok", r) for name, r in nominal.items()},
        422,
    )
    score.count(
        "silicon designs that are ok or undecided at nominal timing",
        {name: unless(r["verdict"] in ("ok", "undecided"), r) for name, r in nominal.items()},
    )
    score.count(
        "silicon designs that are no fault at any timing",
        {name: unless(r["verdict"] in ("ok", "undecided", "race"), r) for name, r in full.items()},
    )
    print("  verdicts:", dict(Counter(report["verdict"] for report in full.values())))
    score.count(
        "silicon designs that are decided and proved",
        {
            name: f"sampled: {r.get('why_sampled')}"
            if r.get("coverage") == "sampled"
            else unless(r["verdict"] in ("ok", "race"), r)
            for name, r in full.items()
        },
        408,
    )
    score.count(
        "silicon designs that are no race",
        {name: "a race" if r["verdict"] == "race" else None for name, r in full.items()},
        len(full) - 14,
    )
    score.count(
        "silicon designs with no warning about their first dispatch",
        {
            name: next((f["message"] for f in findings(r, "warning") if not f["dispatch"]), None)
            for name, r in full.items()
        },
        -(-len(full) * 9 // 10),
    )
    races = {name: report for name, report in full.items() if report["verdict"] == "race"}
    for name, report in races.items():
        print(f"  {name}: {cause(report)}")
    score.count(
        "races among them that replay",
        {name: failed_replay(words[name], report) for name, report in races.items()},
    )
    skipping = {name: r for name, r in nominal.items() if r["totals"]["descriptors"] > 1000}
    score.count(
        "long designs whose report is the same with nothing skipped",
        {
            name: unless(aiesim(*words[name], "--set", "run.every_step=true") == full[name], full[name])
            for name in skipping
        },
    )
    check_decided(score, full)
    check_dispatch_counts(score, words, full)


def check_decided(score: Score, full: dict[str, Report]) -> None:
    """Designs with no insts.bin of their own have their sequence compiled here."""
    reports = dict(full)
    for design in silicon_designs():
        if design["design"] not in reports:
            reports[design["design"]] = aiesim(Path(design["folder"], "physical.mlir"))
    score.count(
        "silicon designs that are decided",
        {name: unless(r["verdict"] in ("ok", "race"), r) for name, r in reports.items()},
        420,
    )


def check_dispatch_counts(score: Score, words: dict[str, list[str | Path]], full: dict[str, Report]) -> None:
    """Three dispatches stand for any number."""
    counts = {name: 3 if r.get("dispatches") == "any" else r.get("dispatches", 0) for name, r in full.items()}
    names = [name for name, count in counts.items() if count > 1]
    asked = in_parallel(lambda name: aiesim(*words[name], "--dispatches", str(counts[name])), names)
    score.count(
        "designs whose dispatches that are said to work pass when asked for",
        {name: unless(r["verdict"] == "ok", r) for name, r in zip(names, asked)},
    )


def read_case(folder: Path) -> dict[str, str]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(folder / "expect.ini", encoding="utf-8")
    return dict(parser[parser.sections()[0]]) | {"folder": str(folder), "name": folder.name}


def listed(case: dict[str, str], key: str) -> list[str]:
    return [item.strip() for item in case.get(key, "").split(",") if item.strip()]


def run_built(case: dict[str, str], twin: str) -> Report:
    folder = Path(case["folder"])
    return aiesim(folder / f"{twin}.physical.mlir", folder / f"{twin}.insts.bin", "--nominal")


def source_words(case: dict[str, str], twin: str) -> list[str | Path]:
    polls = ["--no-enforce-queue-depth"] if case["enforce_queue_depth"] == "false" else []
    return [Path(case["folder"]) / f"{twin}.mlir", "--dispatches", case["dispatches"], *polls]


def run_source(case: dict[str, str], twin: str) -> Report:
    """Or from the built files, where newer compilers mend the fault."""
    return run_built(case, twin) if case.get("only") == "lowered" else aiesim(*source_words(case, twin))


def wanted_kinds(case: dict[str, str], errors: list[Report]) -> list[str]:
    return [error["kind"] for error in errors] if case["bad"] == "any" else listed(case, "bad")


def blamed_lines(case: dict[str, str], places: list[Report]) -> set[str]:
    """As lines of bad.mlir. A line of a built file stands for those that have the same op."""
    if case.get("only") != "lowered":
        return {str(place.get("line")) for place in places}
    built, source = (Path(case["folder"], name).read_text().split("\n") for name in ("bad.physical.mlir", "bad.mlir"))
    ops = {op for place in places if place.get("line") for op in re.findall(r"aiex?\.[\w.]+", built[place["line"] - 1])}
    return {str(at + 1) for at, line in enumerate(source) if any(op in line for op in ops)}


def first_finding_problem(case: dict[str, str]) -> str | None:
    report = run_built(case, "bad")
    errors = findings(report, "error")
    return unless(bool(errors) and errors[0]["kind"] == wanted_kinds(case, errors)[0], report)


def first_line_problem(case: dict[str, str]) -> str | None:
    lines = blamed_lines(case, findings(run_source(case, "bad"), "error")[:1])
    return None if lines & set(listed(case, "blame")) else f"it leads with {sorted(lines)}"


def diagnosis_problem(case: dict[str, str]) -> str | None:
    report = run_source(case, "bad")
    errors = findings(report, "error")
    kinds, wanted = [error["kind"] for error in errors], wanted_kinds(case, errors)
    if not errors:
        return cause(report)
    if report["verdict"] != case.get("may_instead"):
        if report["verdict"] not in (["fault"] if case["bad_timing"] == "always" else ["fault", "race"]):
            return cause(report)
        if kinds[0] != wanted[0] or not set(wanted) <= set(kinds) <= set(wanted + listed(case, "may_also")):
            return f"the findings are {kinds}"
    lines = blamed_lines(case, [errors[0], *errors[0]["notes"]])
    return None if lines & set(listed(case, "blame")) else f"it blames lines {sorted(lines)}"


def good_twin_problem(report: Report) -> str | None:
    return unless(report["verdict"] == "ok", report)


def check_field(score: Score) -> None:
    cases = [read_case(folder) for folder in sorted((shared() / "field").iterdir()) if folder.is_dir()]
    certain = [c for c in cases if c["bad_timing"] == "always" and c["dispatches"] == "1"]
    certain = [c for c in certain if Path(c["folder"], "bad.physical.mlir").exists()]  # or the compiler refuses it
    score.count("field faults shown from built files", {c["name"]: first_finding_problem(c) for c in certain})
    score.count("good twins ok from built files", {c["name"]: good_twin_problem(run_built(c, "good")) for c in cases})
    score.count("field faults diagnosed from source", {c["name"]: diagnosis_problem(c) for c in cases})
    score.count("field faults blamed on the first line", {c["name"]: first_line_problem(c) for c in cases}, 24)
    score.count("good twins ok from source", {c["name"]: good_twin_problem(run_source(c, "good")) for c in cases})


def main() -> None:
    score = Score()
    check_silicon(score)
    check_field(score)
    score.finish()


if __name__ == "__main__":
    main()
