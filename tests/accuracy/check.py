"""Prints predicted against measured, and fails below the targets.

Usage: check.py FOLDER. The scenarios, their traces and the plot are left in FOLDER.
"""

from __future__ import annotations

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

import plot
from rows import EXPLAINED, GEMM, LONG, MORE_GEMM, ON_CHIP, SOURCES, VERDICT, Row, all_rows
from runs import Run


class Result(NamedTuple):
    row: Row
    predicted: float | str

    @property
    def difference(self) -> float:
        return float(self.predicted) - float(self.row.measured)

    @property
    def error(self) -> float:
        return self.difference / float(self.row.measured)


def predict(row: Row, folder: Path) -> Result:
    if row.design:
        (folder / f"{row.id}.mlir").write_text(row.design, encoding="utf-8")
    runs = []
    for number, scenario in enumerate(row.scenarios, 1):
        path = folder / (f"{row.id}-{number}.ini" if len(row.scenarios) > 1 else f"{row.id}.ini")
        path.write_text(f"; {row.what}: {SOURCES[row.source]}\n{scenario}", encoding="utf-8")
        runs.append(Run(path))
    return Result(row, row.read(*runs))


def print_rows(results: list[Result]) -> None:
    print(f"{'':4} {'':34} {'measured':>13} {'predicted':>13} {'':6} {'error':>7}  source")
    for result in results:
        row = result.row
        if row.kind == VERDICT:
            values, error = [row.measured, result.predicted], ""
        else:
            values = [f"{value:.5g}" for value in (row.measured, result.predicted)]
            error = f"{result.error:+.1%}"
        mark = f"  * {row.unsteady}" if row.unsteady else ""
        print(f"{row.id:4} {row.what:34} {values[0]:>13} {values[1]:>13} {row.unit:6} {error:>7}  {row.source}{mark}")
    print("* silicon does not repeat itself\n")
    for name, address in SOURCES.items():
        print(f"{name:14} {address}")


def sizes(results: list[Result]) -> list[float]:
    return [100 * abs(result.error) for result in results]


def targets_met(kinds: dict[str, list[Result]], verdicts: list[Result]) -> bool:
    timed = [result for kind in kinds if kind != MORE_GEMM for result in kinds[kind]]
    steady_long = [result for result in kinds[LONG] if not result.row.unsteady]
    wrong = sum(got not in (row.measured, EXPLAINED.get(row.id)) for row, got in verdicts)
    targets = [
        (f"median error of {len(timed)} timing rows, %", median(sizes(timed)), 10),
        ("worst long contiguous transfer without a *, %", max(sizes(steady_long)), 10),
        ("worst on-chip row, cycles", max(abs(result.difference) for result in kinds[ON_CHIP]), 3),
        ("worst GEMM, %", max(sizes(kinds[GEMM])), 25),
        ("median GEMM, %", median(sizes(kinds[GEMM])), 12),
        ("worst further GEMM shape, %", max(sizes(kinds[MORE_GEMM])), 25),
        (f"verdicts of {len(verdicts)} that differ, besides {', '.join(EXPLAINED)}", wrong, 0),
    ]
    for what, value, most in targets:
        print(f"{what}: {value:.3g} (target {most}){' MISSED' * (value > most)}")
    return all(value <= most for _, value, most in targets)


def main() -> int:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda row: predict(row, folder), all_rows()))
    kinds: dict[str, list[Result]] = {}
    for result in results:
        kinds.setdefault(result.row.kind, []).append(result)
    verdicts = kinds.pop(VERDICT)

    print_rows(results)
    print(f"\n{'':26} rows  median   worst")
    for kind, members in kinds.items():
        print(f"{kind:26} {len(members):4} {median(sizes(members)):6.1f}% {max(sizes(members)):6.1f}%")
    print()
    lanes = {
        kind: [plot.Point(result.row.id, result.error, not result.row.unsteady) for result in members]
        for kind, members in kinds.items()
    }
    (folder / "accuracy.svg").write_text(plot.svg(lanes), encoding="utf-8")
    return 0 if targets_met(kinds, verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
