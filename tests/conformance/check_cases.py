"""Each row of cases/index.tsv, run in a copy of its folder under limits on time, memory and files.

cases_pending.tsv lists the rows that do not hold yet. One that holds must be taken off that list.
Words after the corpora's folder pick the rows that contain them, and show their output.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from corpus import Score, in_parallel, read_table, shared

CPU_SECONDS = 5
MEMORY_BYTES = 2 << 30
FILE_BYTES = 1 << 30
WALL_SECONDS = 120  # only against a run that sleeps; a busy machine must not fail a row
PENDING = Path(__file__).with_name("cases_pending.tsv")

Row = dict[str, str]


def name(row: Row) -> str:
    return f"{row['folder']}: {row['arguments']}"


def contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def run(row: Row, folder: Path) -> subprocess.CompletedProcess[str]:
    aiesim = Path(os.environ.get("AIESIM", "build/aiesim")).resolve()
    limits = [f"--cpu={CPU_SECONDS}", f"--fsize={FILE_BYTES}", "--core=0"]
    if aiesim.parent.name != "sanitize":  # AddressSanitizer reserves terabytes
        limits.append(f"--as={MEMORY_BYTES}")
    return subprocess.run(
        ["prlimit", *limits, str(aiesim), *shlex.split(row["arguments"])],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        timeout=WALL_SECONDS,
        check=False,
    )


def output_problem(row: Row, status: int, output: str) -> str | None:
    if status < 0:
        return f"killed by signal {-status}"
    for limit in ("out of memory", "File too large"):
        if limit in output:
            return limit
    if str(status) not in row["status"].split():
        return f"the status is {status}"
    first_error = re.search(r"^.*?(?::(\d+))?(?::\d+)?: error: ", output, re.MULTILINE)
    line = first_error[1] if first_error else None
    if row["line"] != "-" and line not in row["line"].split():
        return f"the first error is at line {line}"
    if row["says"] != "-" and not re.search(row["says"], output):
        return f"it does not say {row['says']}"
    if row["never"] != "-" and re.search(row["never"], output):
        return f"it says {row['never']}"
    return None


def problem(row: Row) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        for corpus in ("golden", "wild"):
            Path(scratch, corpus).symlink_to((shared() / corpus).resolve())
        folder = Path(scratch, "cases", row["folder"])
        shutil.copytree(shared() / "cases" / row["folder"], folder, copy_function=shutil.copyfile)
        for path in [folder, *folder.rglob("*")]:
            path.chmod(0o700)
        inputs = contents(folder)
        done = run(row, folder)
        if sys.argv[2:]:
            print(f"$ {name(row)}\n{done.stdout}")
        if any(not path.exists() or path.read_bytes() != old for path, old in inputs.items()):
            return "an input was overwritten"
    return output_problem(row, done.returncode, done.stdout)


def main() -> None:
    rows = read_table(shared() / "cases" / "index.tsv")
    pending = {name(row) for row in read_table(PENDING)}
    unknown = pending - set(map(name, rows))
    rows = [row for row in rows if all(word in name(row) for word in sys.argv[2:])]
    problems = dict(zip(map(name, rows), in_parallel(problem, rows)))
    verdicts = {case: found for case, found in problems.items() if case not in pending}
    for case in sorted(pending & problems.keys()):
        if problems[case]:
            print(f"  pending: {case}: {problems[case]}")
        else:
            verdicts[case] = f"it holds now; take it off {PENDING.name}"
    verdicts |= dict.fromkeys(unknown, f"{PENDING.name} lists it, and the table does not")
    score = Score()
    score.count("cases that hold", verdicts)
    score.finish()


if __name__ == "__main__":
    main()
