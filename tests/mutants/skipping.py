"""Builds the test of skipping once for each deliberate mistake, and checks that it fails.

Usage: skipping.py FOLDER 'COMPILE COMMAND' 'LINK INPUTS'. The patched copies go in FOLDER.
"""

import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from run import Mutant, build, read_mutants

# A mistake can corrupt the machine so that a step never ends, which fails the test too.
MOST_SECONDS = 60  # the test takes a few


def outcome(mutant: Mutant, folder: Path) -> str:
    mutant.old, mutant.new = (text.replace("\\n", "\n") for text in (mutant.old, mutant.new))
    program = build(mutant, folder, shlex.split(sys.argv[2]), shlex.split(sys.argv[3]), "sim/run/skip")
    try:
        test = subprocess.run([program], capture_output=True, env={"CMOCKA_TEST_ABORT": "1"}, timeout=MOST_SECONDS)
    except subprocess.TimeoutExpired:
        return "caught: the test hangs"
    return "caught" if test.returncode else "MISSED"


def main() -> int:
    folder, mutants = Path(sys.argv[1]), read_mutants("skipping.txt")
    folder.mkdir(parents=True, exist_ok=True)
    if outcome(replace(mutants[0], new=mutants[0].old), folder) != "MISSED":
        sys.exit("the test fails with no mistake")
    caught = 0
    for mutant in mutants:
        seen = outcome(mutant, folder)
        print(f"{mutant.name:62} {seen}", flush=True)
        caught += seen != "MISSED"
    print(f"{caught} of {len(mutants)} mistakes caught")
    return caught < len(mutants)


if __name__ == "__main__":
    sys.exit(main())
