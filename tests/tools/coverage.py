"""Prints line coverage by folder from gcov's counts. Usage: coverage.py OBJECTS [FOLDER...]

A FOLDER is listed file by file, with the lines that never ran.
"""

from __future__ import annotations

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

REQUIRED = ("model", "alloc", "sim", "load", "driver")
REPORTED = (*REQUIRED, "cli", "fuzz", "viz")
TARGET_PERCENT = 90


def lines_by_file(objects: Path) -> dict[str, dict[int, bool]]:
    notes = [str(path) for path in objects.rglob("*.gcno")]
    output = subprocess.run(
        ["gcov", "--json-format", "--stdout", *notes], capture_output=True, text=True, check=True
    ).stdout
    ran: dict[str, dict[int, bool]] = defaultdict(lambda: defaultdict(bool))
    for unit in output.splitlines():
        for file in json.loads(unit)["files"]:
            for line in file["lines"]:
                ran[str(Path(file["file"]))][line["line_number"]] |= line["count"] > 0
    return {name: lines for name, lines in ran.items() if Path(name).exists()}


def main() -> int:
    files = lines_by_file(Path(sys.argv[1]))
    for name, lines in sorted(files.items()):
        missed = sorted(number for number, ran in lines.items() if not ran)
        if missed and name.startswith(tuple(sys.argv[2:])):
            print(f"{name}: {' '.join(map(str, missed))}")
    status = 0
    for folder in REPORTED:
        ran = [r for name in files if name.startswith(f"{folder}/") for r in files[name].values()]
        if not ran:
            continue
        percent = 100 * sum(ran) / len(ran)
        short = folder in REQUIRED and percent < TARGET_PERCENT
        print(f"{folder:8}{percent:5.1f}% of {len(ran):6} lines{'  below the target' * short}")
        status |= short
    return status


if __name__ == "__main__":
    sys.exit(main())
