"""`aiesim FOLDER` on each set in wild/, held against what its authors saw on hardware."""

from __future__ import annotations

from pathlib import Path

from corpus import Report, Score, aiesim, cause, findings, in_parallel, read_table, shared

WILD = shared() / "wild"
VERDICTS = ("ok", "fault", "race", "undecided")
REFUSALS = {"truncated-stream": "truncated", "amd-transformed-pdi": "no instructions"}
SIGNS_OF_PASSING = ("pass", "ran on", "bit-exact", "identical", "shipped", "hardware t", "dumps")
STALE = "triton-square"  # its MLIR is not that of the ELF that ran: see check_mismatches.c
RACY = "qwen3-down-last-column-wait"


def has_verdict(name: str, report: Report) -> str | None:
    if name in REFUSALS:
        good = report["verdict"] == "rejected" and REFUSALS[name] in cause(report)
    else:
        good = report["verdict"] in VERDICTS
    return None if good else cause(report)


def is_decided(report: Report) -> str | None:
    if any("MLIR cannot be used" in found["message"] for found in findings(report, "warning")):
        return f"its MLIR was refused: {report['findings'][0]['message']}"
    return None if report["verdict"] in ("ok", "fault", "race") else cause(report)


def names_the_race(report: Report) -> str | None:
    hazards = findings(report, "error", "undecided")
    return None if any(found["kind"] == "bd-reuse" for found in hazards) else cause(report)


def is_read(path: Path) -> str | None:
    report = aiesim("--nominal", path)
    if report["verdict"] == "rejected" and report["findings"][0]["kind"] == "compile":
        print(f"  {path.relative_to(WILD)} is read, and does not compile: {cause(report)}")
        return None
    return None if report["verdict"] in VERDICTS else cause(report)


def main() -> None:
    rows = read_table(WILD / "index.tsv")
    names = [row["name"] for row in rows]
    reports = dict(zip(names, in_parallel(lambda name: aiesim(WILD / name), names)))
    verdicts = [report["verdict"] for report in reports.values()]
    print(", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in sorted(set(verdicts))))
    score = Score()
    score.count("sets with a verdict", {name: has_verdict(name, reports[name]) for name in names})
    passing = [
        row["name"]
        for row in rows
        if any(sign in row["silicon_evidence"].lower() for sign in SIGNS_OF_PASSING)
        and row["name"] != STALE
    ]
    score.count(
        "sets that pass on silicon and are no fault",
        {n: cause(reports[n]) if reports[n]["verdict"] == "fault" else None for n in passing},
    )
    with_mlir = [row["name"] for row in rows if ".mlir" in row["files"]]
    decided = {name: is_decided(reports[name]) for name in with_mlir}
    score.count("sets with MLIR that are decided", decided, -(-4 * len(decided) // 5))
    score.count("the known race is named", {RACY: names_the_race(reports[RACY])})
    files = sorted(WILD.glob("*/*.mlir"))
    problems = in_parallel(is_read, files)
    score.count(
        "MLIR files that are read", {str(f.relative_to(WILD)): p for f, p in zip(files, problems)}
    )
    score.finish()


if __name__ == "__main__":
    main()
