"""Builds aiesim once for each deliberate allocator bug, and checks that `aiesim fuzz` finds it.

Usage: run.py FOLDER 'COMPILE COMMAND' 'LINK INPUTS'. The patched copies go in FOLDER.
"""

import json
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

MOST_CASES = 20_000


@dataclass
class Mutant:
    name: str
    file: str
    old: str
    new: str


def read_mutants(name: str = "mutants.txt") -> list[Mutant]:
    entries = Path(__file__).with_name(name).read_text().strip().split("\n\n")
    return [Mutant(*entry.splitlines()) for entry in entries if not entry.startswith("#")]


def build(mutant: Mutant, folder: Path, compile_command: list[str], inputs: list[str],
          sources: str = "alloc/sequence") -> Path:
    source = Path(sources, mutant.file).read_text()
    if source.count(mutant.old) != 1:
        sys.exit(f"{mutant.name}: {mutant.file} has '{mutant.old}' {source.count(mutant.old)} times")
    copy, program = folder / Path(mutant.file).name, folder / "aiesim"
    copy.write_text(source.replace(mutant.old, mutant.new))
    # The copy defines all that the original does, so the library's own is never linked.
    subprocess.run([*compile_command, "-w", copy, *inputs, "-o", program], check=True)
    return program


def is_caught(mutant: Mutant, program: Path) -> bool:
    options = ["--cases", str(MOST_CASES), "--finds", "1", "--json", "--out", program.parent / "finds"]
    report = json.loads(subprocess.run([program, "fuzz", *options], stdout=subprocess.PIPE).stdout)
    first = min(report["finds"], key=lambda find: find["case"], default=None)
    outcome = f"{first['kind']} in {first['ops']} ops, case {first['case']}" if first else "MISSED"
    print(f"{mutant.name:58} {outcome}", flush=True)
    return first is not None


def main() -> int:
    folder, mutants = Path(sys.argv[1]), read_mutants()
    folder.mkdir(parents=True, exist_ok=True)
    commands = shlex.split(sys.argv[2]), shlex.split(sys.argv[3])
    caught = sum(is_caught(mutant, build(mutant, folder, *commands)) for mutant in mutants)
    print(f"{caught} of {len(mutants)} bugs caught within {MOST_CASES:,} cases")
    return caught < len(mutants)


if __name__ == "__main__":
    sys.exit(main())
