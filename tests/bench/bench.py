"""Times aiesim against its baselines and targets. The status is 1 if a timed command fails."""

from __future__ import annotations

import argparse
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import comparisons
import features
import growth
from measure import Failed, Stopwatch
from table import Row, markdown
from workshop import Missing, Workshop

Section = Callable[[Workshop], Iterator[Row]]
SECTIONS: dict[str, Section] = {
    "simulate": comparisons.simulate,
    "prove": comparisons.prove,
    "compile": comparisons.compiler,
    "fuzz": comparisons.fuzz,
    "start-up": comparisons.start_up,
    "corpora": comparisons.corpora,
    "viewer": comparisons.viewer,
    "hard-shapes": growth.hard_shapes,
    "data": comparisons.data,
    "interfaces": comparisons.interfaces,
    "sequences": growth.sequences,
    "shapes": growth.shapes,
    "features": features.features,
}


@dataclass
class Outcome:
    rows: list[Row] = field(default_factory=list)
    skipped: bool = False
    failed: bool = False


def run(section: Section, shop: Workshop) -> Outcome:
    outcome = Outcome()
    print(section.__doc__, flush=True)
    try:
        for row in section(shop):
            print(row.line(), flush=True)
            outcome.rows.append(row)
    except Missing as reason:
        print(f"  skipped: {reason}")
        outcome.skipped = True
    except Failed as reason:
        print(f"  FAILED: {reason}")
        outcome.failed = True
    return outcome


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores, {model[1] if model else os.uname().machine}"


def rewrite(page: Path, outcomes: dict[str, Outcome], clock: str) -> None:
    """Replaces each of the page's tables whose section ran to its end."""
    text = page.read_text()
    for name, outcome in outcomes.items():
        if not outcome.skipped and not outcome.failed:
            title = str(SECTIONS[name].__doc__)
            old = re.search(rf"^### {re.escape(title)}\n\n(\|.*\n)*", text, re.MULTILINE)
            text = text.replace(old[0], markdown(title, outcome.rows)) if old else text
    page.write_text(re.sub(r"(?m)^Hardware: .*", f"Hardware: {hardware()}. Clock: {clock}.", text))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--processor-time", action="store_true", help="steadier on a busy machine")
    parser.add_argument("--update", type=Path, metavar="PAGE", help="rewrite the tables of this page")
    options = parser.parse_args()
    for name in set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section '{name}'; there are {', '.join(SECTIONS)}")

    build = options.build.resolve()
    with tempfile.TemporaryDirectory() as folder:
        watch = Stopwatch(build / "bench/stopwatch", Path(folder), options.processor_time)
        shop = Workshop(build, options.shared.resolve(), watch)
        outcomes = {name: run(SECTIONS[name], shop) for name in options.sections or SECTIONS}
    if options.update:
        rewrite(options.update, outcomes, "processor time" if options.processor_time else "wall time")

    rows = [row for outcome in outcomes.values() for row in outcome.rows]
    skipped = [name for name, outcome in outcomes.items() if outcome.skipped]
    failed = [name for name, outcome in outcomes.items() if outcome.failed]
    print(f"{len(rows)} cases on {hardware()}; {sum(row.missed() for row in rows)} miss a target")
    print(f"skipped: {', '.join(skipped) or 'nothing'}; failed: {', '.join(failed) or 'nothing'}")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
