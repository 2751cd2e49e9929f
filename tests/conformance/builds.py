"""Machine code against public builds: builds.py SHARED BUILDS LIST_LOCKS [locks|trace|times|verdicts|hangs]...

BUILDS holds each file that cores/programs.tsv or cores/times.tsv names, as OWNER/NAME/COMMIT/PATH with
eight digits of the commit. Of the traced rows of times.tsv it holds the `source` too.
"""

import math
import statistics
import subprocess
import sys
from pathlib import Path

from corpus import Score, aiesim, cause, findings, in_parallel, read_table, shared

BUILDS, LIST_LOCKS = Path(sys.argv[2]), sys.argv[3]
PROGRAMS = {row["name"]: row for row in read_table(shared() / "cores" / "programs.tsv")}
TIMES = {row["name"]: row for row in read_table(shared() / "cores" / "times.tsv")}
PASS_WORDS = ("PASS", "pass", "bit-exact", "equal to", "identical", "timed on", "traced on", "prebuilt demo")

# These files hold a second configuration, in a BOOT section that no driver loads. The table lists that one.
LISTED_FROM_BOOT_SECTION = "riallto-"


def place(row, path):
    return BUILDS / row["repository"] / row["commit"][:8] / path


def files(row):
    return [place(row, path) for path in row["paths"].split()]


def binaries(row):
    return [path for path in files(row) if path.suffix != ".mlir"]


def is_users(row):
    claim = row["silicon"]
    return row["repository"] != "amd/DynamicDispatch" and "FastFlowLM" not in claim and not claim.startswith("shipped")


def users_sets():
    """Those with a stream."""
    return [row for row in PROGRAMS.values() if is_users(row) and len(binaries(row)) > 1]


def list_locks(row, tile, count):
    words = [LIST_LOCKS, str(count), *tile.split(","), *binaries(row)]
    stack, *lines = subprocess.run(words, capture_output=True, text=True, check=True).stdout.splitlines()
    return stack, [(*map(int, line.split()[:4]), line.split()[4]) for line in lines]


def lock_run_problem(run):
    wanted = run["actions"].split()
    stack, locks = list_locks(PROGRAMS[run["name"]], run["tile"], len(wanted))
    found = []
    for least, most, _, unbounded, operation in locks:
        # The table starts counting at the first bundle, not before it.
        least, most = (least, most) if found else (least - 1, most - 1)
        found.append(f"{'?' if unbounded else least if least == most else f'{least}..{most}'}:{operation}")
    if found != wanted:
        return next((f"{a} in place of {b}" for a, b in zip(found, wanted) if a != b), "another length")
    return None if stack == run["stack_bytes"] else f"a stack of {stack}"


def check_locks(score):
    runs = read_table(shared() / "cores" / "lock-runs.tsv")
    runs = [run for run in runs if not run["name"].startswith(LISTED_FROM_BOOT_SECTION)]
    names = [f"{run['name']} {run['tile']}" for run in runs]
    score.count("cores whose locks, bundles and stack are as listed", dict(zip(names, map(lock_run_problem, runs))))


def trace_frames(path):
    """(events, cycles to them, times) for each frame of an event-time trace (AM020; mlir-aie's parse.py)."""
    words = [line for number, line in enumerate(path.read_text().split()) if number % 8]
    data, at, last = bytes.fromhex("".join(word.zfill(8) for word in words)), 0, (0, 0)
    # Leading bits and their count, bytes in all, and bits of the events.
    forms = [(0b0, 1, 1, 3), (0b100, 3, 2, 3), (0b101, 3, 3, 3), (0b1100, 4, 2, 8), (0b110100, 6, 3, 8),
             (0b110101, 6, 4, 8), (0b1110, 4, 1, 0), (0b110110, 6, 2, 0)]
    while at < len(data):
        form = next((form for form in forms if data[at] >> (8 - form[1]) == form[0]), None)
        if not form:
            at += 8 if data[at] & 0xFB == 0xF0 else 4 if data[at] >> 2 == 0b110111 else 1
            continue
        _, lead, size, event_bits = form
        count_bits = 8 * size - lead - event_bits
        value = int.from_bytes(data[at:at + size], "big")
        events, count = value >> count_bits & ((1 << event_bits) - 1), value & ((1 << count_bits) - 1)
        at += size
        if event_bits:
            last = (1 << events if event_bits == 3 else events, count + 1)
        yield (*last, 1 if event_bits else count)


def check_trace(score):
    requests, stall = 0b01100000, 0b10000000  # as that design's sequence picks the events
    row = TIMES["lofty-loafty1-trace"]
    traced, busy = [], 0
    for events, cycles, times in trace_frames(place(row, row["source"])):
        busy += times * (cycles - bool(events & stall))
        if events & requests:
            traced.append(busy)
            busy = 0
    # The core runs ahead until it has to wait, and only then does the sequence start the trace.
    locks = list_locks(row, "1,2", 100 + len(traced))[1]
    ahead = max(range(100), key=lambda start: sum(a == b[0] for a, b in zip(traced[:100], locks[start:])))
    locks = locks[ahead:]
    problems = {
        f"interval {number}": None if (least, most, stalls) == (cycles, cycles, 0) else f"{most}+{stalls}, not {cycles}"
        for number, (cycles, (least, most, stalls, _, _)) in enumerate(zip(traced, locks))
        if number
    }
    score.count("intervals between locks that equal the trace, less its lock stalls", problems)


def check_times(score):
    rows = [row for row in TIMES.values() if row["scored"] == "yes"]
    errors = {}
    for row, report in zip(rows, in_parallel(lambda row: aiesim(*files(row), "--nominal"), rows)):
        errors[row["name"]] = error = report["host_us"] / float(row["measured_us"]) - 1
        print(f"  {row['name']:28} {report['host_us']:9.0f} us, measured {row['measured_us']:>6}  {error:+6.1%}")
    median = statistics.median(map(abs, errors.values()))
    score.count(f"a median error of {median:.1%} is within 10%", {"median": None if median <= 0.1 else "too large"})
    scalar = {name: None if abs(error) <= 0.03 else f"{error:+.1%}" for name, error in errors.items()
              if name.startswith("1bit-scalar")}
    score.count("scalar GEMMs within 3%", scalar)


def hangs(report):
    return any(finding["kind"] == "deadlock" for finding in findings(report, "error"))


def is_decided(report):
    cores = report.get("cores", [])
    return report["verdict"] in ("ok", "race", "fault") and all(core["runs"] == "machine-code" for core in cores)


def check_verdicts(score):
    rows = users_sets()
    alone = dict(zip((row["name"] for row in rows), in_parallel(lambda row: aiesim(*binaries(row), timeout=300), rows)))
    problems = {name: None if is_decided(report) else cause(report) for name, report in alone.items()}
    score.count("sets decided with known cores from their binaries", problems, math.ceil(0.9 * len(rows)))
    passing = [row["name"] for row in rows if any(word in row["silicon"] for word in PASS_WORDS)]
    problems = {name: cause(alone[name]) if alone[name]["verdict"] == "fault" else None for name in passing}
    score.count("sets that pass on silicon and are no fault", problems)


def check_hangs(score):
    rows = [row for row in users_sets() if row["has_mlir"] == "yes"]
    alone = in_parallel(lambda row: aiesim(*binaries(row), "--nominal"), rows)
    written = in_parallel(lambda row: aiesim(*files(row)[1:], "--nominal"), rows)
    problems = {
        row["name"]: None if hangs(code) == hangs(mlir) else f"{cause(code)}; from the MLIR, {cause(mlir)}"
        for row, code, mlir in zip(rows, alone, written)
        if "rejected" not in (code["verdict"], mlir["verdict"])
    }
    score.count("sets that agree with their MLIR on a hang", problems, math.ceil(0.95 * len(problems)))


def main():
    checks = {"locks": check_locks, "trace": check_trace, "times": check_times, "verdicts": check_verdicts,
              "hangs": check_hangs}
    score = Score()
    for name in sys.argv[4:] or checks:
        checks[name](score)
    score.finish()


main()
