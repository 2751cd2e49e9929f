"""What the conformance checks share: the corpora, running aiesim, and counting against targets."""

from __future__ import annotations

import csv
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NoReturn, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Report = dict[str, Any]

STATUSES = {"ok": 0, "fault": 1, "rejected": 2, "undecided": 3, "race": 4}


def shared() -> Path:
    """The folder of corpora, which is every check's one argument."""
    return Path(sys.argv[1])


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def silicon_designs() -> list[dict[str, str]]:
    """The rows of the golden index that pass on hardware; "folder" is added to each."""
    designs = shared() / "golden" / "designs"
    return [
        row | {"folder": str(designs / row["design"])}
        for row in read_table(designs / "index.tsv")
        if row["on_silicon"] == "yes" and row["xfail"] == "no"
    ]


def aiesim(*words: str | Path, timeout: float = 60) -> Report:
    """The JSON report, plus "status". A crash or a hang has the verdict "crash" or "timeout"."""
    command = [os.environ.get("AIESIM", "build/aiesim"), *map(str, words), "--json"]
    try:
        done = subprocess.run(command, capture_output=True, timeout=timeout, check=False)
    except subprocess.TimeoutExpired:
        return {"verdict": "timeout", "findings": [], "status": None}
    if done.returncode not in STATUSES.values() or not done.stdout:
        return {"verdict": "crash", "findings": [], "status": done.returncode}
    report: Report = json.loads(done.stdout)
    return report | {"status": done.returncode}


def aiesim_with_values(*words: str | Path, value: int = 4) -> Report:
    """The same, with `value` for each run-time scalar that the sequence asks for."""
    report = aiesim(*words)
    asked = re.search(r"\[(arg\d+)\] value", cause(report))
    if not asked:
        return report
    return aiesim_with_values(*words, f"--set={asked[1]}.value={value}", value=value)


def findings(report: Report, *severities: str) -> list[Report]:
    return [finding for finding in report["findings"] if finding["severity"] in severities]


def cause(report: Report) -> str:
    """One line on why the verdict is what it is."""
    first = findings(report, "error") or findings(report, "undecided")
    detail = f": {first[0]['kind']}: {first[0]['message']}" if first else ""
    return f"{report.get('verdict')}{detail}"


def in_parallel(work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))


class Score:
    """Prints counts with their exceptions, and remembers whether any target was missed."""

    def __init__(self) -> None:
        self.missed = False

    def count(self, what: str, problems: dict[str, str | None], at_least: int | None = None) -> None:
        """`problems` maps each case to None or to what is wrong. By default all must be right."""
        good = sum(problem is None for problem in problems.values())
        target = len(problems) if at_least is None else at_least
        met = bool(problems) and good >= target
        print(f"{what}: {good} of {len(problems)} (target {target}){'' if met else ' MISSED'}")
        for name, problem in problems.items():
            if problem is not None:
                print(f"  {name}: {problem}")
        self.missed |= not met

    def finish(self) -> NoReturn:
        sys.exit(int(self.missed))
