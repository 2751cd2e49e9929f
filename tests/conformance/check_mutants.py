"""Makes one mistake in one line of a design that passes on silicon, and scores what aiesim says.

A mutant is harmful if a nominal run with random inputs hangs or gives other bytes than the design's.
Where kernels are external, so that the bytes are unknown, it is also harmful if its construction
makes it so (mistakes.py), as it is where the harm needs another timing. No verdict enters into this.
A third of the designs, by family, are run only with --held-out.
"""

from __future__ import annotations

import argparse
import re
import tempfile
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from random import Random

import mistakes
from corpus import Report, Score, aiesim, findings, in_parallel, silicon_designs

MOST_DESCRIPTORS = 5000  # larger designs repeat the smaller ones, and cost most of the time
MOST_LINES = 1200
TRIES = 6  # at finding a line that allows a kind of mistake
TARGETS = {"errors": 95, "first": 75, "named": 92, "undone": 80}  # in percent
# A transfer that names the wrong argument can read just like a sound design with a dummy, so it is only a warning.
FLOORS = {"errors": 94, "first": 88, "named": 92, "undone": 92}
CONFIRMED = "a run with that change"


@dataclass
class Original:
    name: str
    design: mistakes.Design
    arguments: int
    results: list[bytes] | None  # None: a kernel makes them


@dataclass
class Mutant:
    original: Original
    kind: str
    mistake: mistakes.Mistake

    @property
    def name(self) -> str:
        return f"{self.original.name}-{self.kind.replace(' ', '_')}-{min(self.mistake.lines) + 1}"


def family(name: str) -> str:
    return re.sub(r"(__v\d+|__n\d+)?\.npu\d$", "", name)


def run_with_data(path: Path, arguments: int, scratch: Path) -> tuple[Report, list[bytes] | None]:
    saved = [scratch / f"{path.stem}.{index}.bin" for index in range(arguments)]
    words = [f"--set=arg{index}.init=random {index + 1}" for index in range(arguments)]
    words += [f"--set=arg{index}.save={file}" for index, file in enumerate(saved)]
    report = aiesim(path, "--nominal", "--no-mends", *words)
    results = [file.read_bytes() for file in saved if file.exists()]
    for file in saved:
        file.unlink(missing_ok=True)
    return report, results if len(results) == arguments else None


def original(row: dict[str, str], scratch: Path) -> Original | None:
    design = mistakes.Design(Path(row["folder"], "aie.mlir").read_text(encoding="utf-8"))
    sequences = design.find(r"runtime_sequence")
    if len(design.lines) > MOST_LINES or len(sequences) != 1:
        return None
    path = scratch / f"{row['design']}.mlir"
    path.write_text("\n".join(design.lines), encoding="utf-8")
    report = aiesim(path, "--no-mends")
    if report["verdict"] != "ok" or not 0 < report["totals"]["descriptors"] <= MOST_DESCRIPTORS:
        return None
    if row["external_kernel"] == "yes":
        return Original(row["design"], design, 0, None)
    arguments = design.lines[sequences[0]].count("memref<")
    return Original(row["design"], design, arguments, run_with_data(path, arguments, scratch)[1] or None)


def originals(options: argparse.Namespace, scratch: Path) -> list[Original]:
    """One design of each family."""
    families = defaultdict(list)
    for row in silicon_designs():
        if (zlib.crc32(family(row["design"]).encode()) % 3 == 0) == options.held_out:
            families[family(row["design"])].append(row)
    rows = [Random(f"{options.seed} {name}").choice(members) for name, members in families.items()]
    return [found for found in in_parallel(lambda row: original(row, scratch), rows) if found]


def mutants(designs: list[Original], options: argparse.Namespace) -> list[Mutant]:
    """Kinds take turns, so that one that few designs allow still counts; a common one gets more turns."""
    hosts = {kind: [one for one in designs if mistakes.places(one.design, kind)] for kind in mistakes.MAKERS}
    weights = [len(allowing) ** 0.5 for allowing in hosts.values()]
    made: dict[str, Mutant] = {}
    for attempt in range(20 * options.count):
        rng = Random(f"{options.seed} {attempt}")
        kind = rng.choices(list(hosts), weights)[0]
        for one in rng.choices(hosts[kind], k=TRIES):
            if mistake := mistakes.make(one.design, kind, rng.choice(mistakes.places(one.design, kind)), rng):
                mutant = Mutant(one, kind, mistake)
                made.setdefault(mutant.name, mutant)
                break
        if len(made) == options.count:
            break
    return [mutant for mutant in made.values() if options.only in mutant.name]


def is_harmful(mutant: Mutant, path: Path) -> bool:
    one, harm = mutant.original, mutant.mistake.harm
    if harm == "racy" or (harm == "certain" and one.results is None):
        return True
    report, results = run_with_data(path, one.arguments if one.results else 0, path.parent)
    if report["verdict"] == "rejected":
        return harm == "certain"
    hangs = any(error["kind"] == "deadlock" for error in findings(report, "error"))
    return hangs or (one.results is not None and results != one.results)


def undoes(mistake: mistakes.Mistake, error: Report) -> bool:
    """The first change that the hint offers is on the mistaken line, and has the right number."""
    offer = error["hint"].split(", or ")[0]
    line = re.search(r"at line (\d+)", offer)
    if (int(line[1]) if line else error["line"] or 0) - 1 not in mistake.blame:
        return False
    return mistake.was is None or str(mistake.was) in re.findall(r"(?<!line )\b\d+\b", offer)


def judge(mutant: Mutant, folder: Path) -> dict[str, bool]:
    """For each target that applies to the mutant, whether it is met."""
    path = folder / f"{mutant.name}.mlir"
    path.write_text(mutant.original.design.mutated(mutant.mistake), encoding="utf-8")
    if not is_harmful(mutant, path):
        path.unlink()
        return {}
    report = aiesim(path)
    if report["verdict"] in ("crash", "timeout"):
        return {"errors": False, "survived": False}
    error = next(iter(findings(report, "error")), None)
    if not error:
        return {"errors": False, "first": False, "named": False}
    lines = [(place.get("line") or 0) - 1 for place in [error, *error["notes"]]]
    met = {"errors": True, "first": lines[0] in mutant.mistake.blame, "named": bool(mutant.mistake.blame & set(lines))}
    return met | ({"undone": undoes(mutant.mistake, error)} if CONFIRMED in (error["hint"] or "") else {})


def tally(outcomes: list[dict[str, bool]], target: str) -> tuple[int, int]:
    met = [outcome[target] for outcome in outcomes if target in outcome]
    return sum(met), len(met)


def print_table(made: list[Mutant], outcomes: list[dict[str, bool]]) -> None:
    print(f"{'':28}{'harmful':>8}" + "".join(f"{target:>8}" for target in TARGETS) + f"{'mends':>8}")
    for kind in [*mistakes.MAKERS, "all"]:
        own = [outcome for mutant, outcome in zip(made, outcomes) if outcome and kind in (mutant.kind, "all")]
        if own:
            cells = [len(own), *(tally(own, target)[0] for target in TARGETS), tally(own, "undone")[1]]
            print(f"{kind:28}" + "".join(f"{cell:8}" for cell in cells))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", help="the folder of corpora; it comes before the options")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1350, help="mutants to make, harmful or not")
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--only", default="", help="run the mutants whose name contains this")
    parser.add_argument("--keep", type=Path, help="leave the harmful mutants in this folder, and list the misses")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory() as scratch:
        made = mutants(originals(options, Path(scratch)), options)
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        outcomes = in_parallel(lambda mutant: judge(mutant, folder), made)
    for mutant, outcome in zip(made, outcomes):
        if options.keep and (missed := [target for target, met in outcome.items() if not met]):
            blame = ",".join(str(line + 1) for line in sorted(mutant.mistake.blame))
            print(f"{folder / mutant.name}.mlir misses {','.join(missed)} lines {blame} was {mutant.mistake.was}")
    print_table(made, outcomes)
    score = Score()
    crashed = {one.name: "no verdict" if "survived" in outcome else None for one, outcome in zip(made, outcomes)}
    score.count("mutants that get a verdict", crashed)
    for target, percent in TARGETS.items():
        met, of = tally(outcomes, target)
        print(f"{target}: {met} of {of}, {100 * met / max(of, 1):.1f}% (target {percent}%, floor {FLOORS[target]}%)")
        score.missed |= 100 * met < FLOORS[target] * of or not (of or options.only)
    score.finish()


if __name__ == "__main__":
    main()
