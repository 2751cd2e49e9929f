"""Times whole processes side by side."""

from __future__ import annotations

import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

FEWEST_ROUNDS, MOST_ROUNDS = 5, 201


class Failed(Exception):
    """A command did not do the work that was to be timed."""


@dataclass(frozen=True)
class Command:
    words: tuple[str | Path, ...]
    statuses: tuple[int, ...] = (0,)
    prints: str = ""


@dataclass(frozen=True)
class Cost:
    seconds: float
    mib: float
    outputs: tuple[str, ...]


@dataclass(frozen=True)
class Stopwatch:
    program: Path
    folder: Path
    processor_time: bool

    def once(self, command: Command) -> Cost:
        log = self.folder / "output.txt"
        words = [self.program, log, *command.words]
        done = subprocess.run(words, cwd=self.folder, capture_output=True, check=False)
        if done.returncode:
            raise Failed(f"cannot run {command.words[0]}")
        status, elapsed, processor, kib = done.stdout.split()
        output = log.read_text(errors="replace") if log.stat().st_size < 1 << 20 else ""
        if int(status) not in command.statuses or command.prints not in output:
            line = " ".join(map(str, command.words))
            raise Failed(f"status {int(status)} from {line}\n{output[-600:]}")
        return Cost(float(processor if self.processor_time else elapsed), int(kib) / 1024, (output,))

    def medians(self, *commands: Command, seconds: float = 0.4) -> list[Cost]:
        """Runs the commands in turn, round after round, so that all meet the same machine."""
        rounds: list[list[Cost]] = []
        end = time.monotonic() + seconds
        while len(rounds) < FEWEST_ROUNDS or (time.monotonic() < end and len(rounds) < MOST_ROUNDS):
            rounds.append([self.once(command) for command in commands])
        return [
            Cost(
                statistics.median(run.seconds for run in runs),
                max(run.mib for run in runs),
                tuple(run.outputs[0] for run in runs),
            )
            for runs in zip(*rounds)
        ]
