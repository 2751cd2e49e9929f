"""Figures with their targets, as lines for a terminal and as Markdown."""

from __future__ import annotations

from dataclasses import dataclass

from measure import Cost

HEADINGS = ("Case", "aiesim", "Compared with", "Result", "Target")


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    def missed(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        return too_low or (self.at_most is not None and self.value > self.at_most)

    def target(self) -> str:
        if self.at_least is not None:
            return f"≥ {self.at_least:g}"
        return "" if self.at_most is None else f"≤ {self.at_most:g}"


@dataclass(frozen=True)
class Row:
    case: str
    ours: str
    theirs: str = ""
    figures: tuple[Figure, ...] = ()

    def missed(self) -> bool:
        return any(figure.missed() for figure in self.figures)

    def cells(self) -> tuple[str, ...]:
        result = ", ".join(number(figure.value) + figure.unit for figure in self.figures)
        target = ", ".join(filter(None, (figure.target() for figure in self.figures)))
        return self.case, self.ours, self.theirs, result, target + " MISSED" * self.missed()

    def line(self) -> str:
        cells = (cell.replace("`", "") for cell in self.cells())
        return "  {:<50} {:<17} {:<30} {:<34} {}".format(*cells).rstrip()


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.5 else f"{value:#.{2 if value < 9.95 else 3}g}"


def duration(seconds: float) -> str:
    return f"{number(seconds)} s" if seconds >= 1 else f"{number(seconds * 1000)} ms"


def spent(cost: Cost) -> str:
    return f"{duration(cost.seconds)}, {cost.mib:.0f} MiB"


def versus(case: str, ours: Cost, name: str, theirs: Cost, *figures: Figure) -> Row:
    return Row(case, spent(ours), f"{name}: {duration(theirs.seconds)}", figures)


def as_fast(ours: Cost, theirs: Cost, at_least: float | None = None) -> Figure:
    return Figure(theirs.seconds / ours.seconds, "× the speed", at_least=at_least)


def as_long(ours: Cost, theirs: Cost, at_most: float | None = None) -> Figure:
    return Figure(ours.seconds / theirs.seconds, "× the time", at_most=at_most)


def memory(cost: Cost, at_most: float) -> Figure:
    return Figure(cost.mib, " MiB", at_most=at_most)


def markdown(title: str, rows: list[Row]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (HEADINGS, *(row.cells() for row in rows))]
    lines.insert(1, "|---" * len(HEADINGS) + "|")
    return "\n".join([f"### {title}", "", *lines, ""])
