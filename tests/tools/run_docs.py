"""Runs the commands shown in Markdown pages. Usage: run_docs.py [--update] PAGE...

Each page gets a scratch folder that holds a copy of scenarios/, with aiesim on the PATH.

- A fenced block marked `console` is one shell session: a line that starts with "$ " is a command,
  and the lines after it are its output, in full. "..." stands for any text. Cycle counts and times
  may differ. If no output is shown, the command must only not be rejected or crash.
- One marked `console needs=iron` runs only if AIESIM_PYTHON names a Python that has IRON.
- A fenced block marked `LANGUAGE title=NAME` is first saved under that name.
- A link within the project must lead to a file, and to a heading if it names one.

--update rewrites each output that no longer matches, unless the command has stopped working.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

BLOCK = re.compile(r"^```(\w+)(?: title=(\S+))?( needs=iron)?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
TIME = re.compile(r'\d[\d.,]* (?:cycles|us|ms|s)\b|"(?:cycles?|\w+_us)": [\d.]+')
VERDICT_STATUSES = (0, 1, 3, 4)
MARK = "@@status"


@dataclass
class Step:
    command: str
    shown: str
    output: str = ""
    status: int = -1

    def holds(self) -> bool:
        if not self.shown:
            return self.status in VERDICT_STATUSES
        parts = re.split(r"^ *\.\.\.\n|\.\.\.", TIME.sub("N", self.shown), flags=re.MULTILINE)
        pattern = ".*".join(map(re.escape, parts))
        return bool(re.fullmatch(pattern, TIME.sub("N", self.output), re.DOTALL))


def run_session(text: str, folder: Path) -> list[Step]:
    pieces = COMMAND.split(text)[1:]
    steps = [Step(command, shown) for command, shown in zip(pieces[::2], pieces[1::2])]
    report = f'status=$?; printf "{MARK} %s\\n" $status; (exit $status)'
    output = subprocess.run(
        ["bash", "-c", "".join(f"{step.command}\n{report}\n" for step in steps)],
        cwd=folder,
        env=os.environ | {"PATH": f"{Path(os.environ['AIESIM']).parent}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        timeout=600,
        check=False,
    ).stdout
    results = re.split(rf"{MARK} (\d+)\n", output)
    for step, printed, status in zip(steps, results[::2], results[1::2]):
        step.output, step.status = printed, int(status)
    return steps


def check_page(page: Path, folder: Path, update: bool) -> list[Step]:
    shutil.copytree("scenarios", folder / "scenarios")
    original = page.read_text(encoding="utf-8")
    steps: list[Step] = []

    def visit(block: re.Match[str]) -> str:
        language, title, needs, text = block.groups()
        if title:
            (folder / title).write_text(text, encoding="utf-8")
        if language != "console":
            return block[0]
        if needs and not os.environ.get("AIESIM_PYTHON"):
            print(f"{page}: a session was not run, since AIESIM_PYTHON is not set")
            return block[0]
        session = run_session(text, folder)
        steps.extend(session)
        for step in session:
            newly_rejected = step.status not in VERDICT_STATUSES and "error" not in step.shown
            if update and step.shown and not step.holds() and not newly_rejected:
                step.shown = step.output
        return f"```console{needs or ''}\n" + "".join(f"$ {s.command}\n{s.shown}" for s in session) + "```"

    updated = BLOCK.sub(visit, original)
    if update:
        page.write_text(updated, encoding="utf-8")
    return steps


def broken_links(page: Path) -> list[str]:
    def anchors(path: Path) -> list[str]:
        headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
        return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

    def leads(name: str, _: str, anchor: str) -> bool:
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)(\S+?)\)", page.read_text(encoding="utf-8"))
    return [link for link in links if not leads(*link.partition("#"))]


def main() -> int:
    update = "--update" in sys.argv
    count = failures = 0
    for page in (Path(word) for word in sys.argv[1:] if word != "--update"):
        with tempfile.TemporaryDirectory() as folder:
            steps = check_page(page, Path(folder), update)
        count += len(steps)
        for link in broken_links(page):
            failures += 1
            print(f"{page}: the link to {link} leads nowhere")
        for step in steps:
            if not step.holds():
                failures += 1
                print(f"{page}: $ {step.command}\nshown:\n{step.shown}", end="")
                print(f"printed, with status {step.status}:\n{step.output}")
    if failures:
        print(f"{failures} faults in the docs; `make update-docs` rewrites the output of commands")
    else:
        print(f"ok docs ({count} commands)")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
