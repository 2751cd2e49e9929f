"""Each mistake in the IRON examples leads with a Python line that is to blame, and each twin is ok.

It reads located.mlir. Where AIESIM_PYTHON names a Python that has IRON, it runs design.py too.
"""

import configparser
import os
import re
import subprocess
import sys

from corpus import shared


# What the hint must say, in IRON's words.
HINTS = {"bypass-too-shallow": "of line 49 with cons(depth=6)", "bypass-depth-ignored": "cons(depth=7)",
         "jit-drain-not-awaited": "wait=True", "jit-group-freed-early": "give that transfer wait=True",
         "placed-shared-bd": "another use of its bd_id"}


def fault_of(folder, name):
    record = configparser.ConfigParser()
    record.read(folder / "expect.ini")
    case = record["case"]
    done = subprocess.run([os.environ["AIESIM"], folder / name], capture_output=True, text=True, check=False)
    text = done.stdout + done.stderr
    if case["kind"] == "none":
        return "" if done.returncode == 0 and "warning" not in text else text
    first = re.search(r"^(.*?):(\d+)(?::\d+)?: error: .*\n *\d+ \| (.*)", text, re.MULTILINE)
    source = (folder / "design.py").read_text().splitlines()
    holds = (first and first[1].endswith("design.py") and first[2] in case["blame"].split(", ")
             and source[int(first[2]) - 1].strip() == first[3] and HINTS.get(folder.name, "") in text)
    return "" if holds else f"expected design.py:{case['blame']}\n{text}"


def main():
    folders = sorted(path.parent for path in (shared() / "iron").glob("*/expect.ini"))
    failures = 0
    for name in ["located.mlir"] + ["design.py"] * bool(os.environ.get("AIESIM_PYTHON")):
        faults = {folder: fault for folder in folders if (fault := fault_of(folder, name))}
        for folder, fault in faults.items():
            print(f"{folder / name}: {fault}")
        print(f"{name}: {len(folders) - len(faults)} of {len(folders)} hold")
        failures += len(faults)
    if not os.environ.get("AIESIM_PYTHON"):
        print("design.py: not run, since AIESIM_PYTHON is not set")
    return failures > 0 or not folders


if __name__ == "__main__":
    sys.exit(main())
